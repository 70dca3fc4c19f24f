//! The streams that come from git: the files that it names, their changes and history, and its own settings.

use std::collections::BTreeSet;
use std::io::ErrorKind;

use super::stream::{About, Stream};
use super::{reading, searching};
use crate::effects::Step;
use crate::effects::git::GitCommand;
use crate::facts::loss::is_tracked;
use crate::facts::secrets::Kind;
use crate::facts::secrets::files::{self, Class, Holder};
use crate::facts::secrets::text::names::hunts_secrets;
use crate::facts::secrets::text::settings::Format;
use crate::shell::Output;
use crate::text::paths;
use crate::world::{Entry, Log, Untracked, glob};

/// More commits than the start of an output can hold.
const FIRST_COMMITS: usize = 1_000;

pub fn printed_by(step: Step) -> Vec<Stream> {
    let Some(git) = &GitCommand::of(step) else { return Vec::new() };
    let is_here = !step.command().remote;
    let shows_patch = || git.has(&["-p", "-u", "--patch", "-L"]);
    let shows_no_lines = || {
        git.has(&["--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--summary"])
            || git.has(&["--quiet", "--no-patch", "-s", "--check", "-e", "-t"])
    };
    let mut streams = match git.verb {
        "show" | "diff" | "cat-file" if shows_patch() || !shows_no_lines() => named_files(git),
        "blame" | "annotate" | "grep" => named_files(git),
        "log" | "whatchanged" | "diff-tree" | "diff-index" | "diff-files" | "reflog" if shows_patch() => {
            named_files(git)
        }
        "remote" | "config" | "ls-remote" if is_here => settings(git),
        _ => return Vec::new(),
    };
    match git.verb {
        "log" | "show" | "whatchanged" if is_here && streams.is_empty() => streams = history(git),
        "diff" if is_here => streams.extend(changed_files(git)),
        _ => {}
    }
    streams
}

fn operands<'a>(git: &GitCommand<'a>) -> Vec<&'a str> {
    git.operands.iter().map(|word| word.value.as_str()).collect()
}

fn named_files(git: &GitCommand) -> Vec<Stream> {
    let call = git.step.call;
    // The first operand of `git grep` is its pattern.
    let words = operands(git).into_iter().skip(usize::from(git.verb == "grep" && !git.has(&["-e", "-f"])));
    let words = words.chain(git.arguments.flag_value(&["-L"]).filter(|_| git.verb == "log"));
    let stream = |path: String| {
        if glob::is_glob(&path) {
            return reading::elsewhere(call, &path);
        }
        let holder = Holder::at(call, &path)?;
        // A branch may have any name.
        let may_be_branch = !holder.name().contains('.') && call.host.files.entry(&path) != Some(Entry::File);
        let holder = Some(holder).filter(|holder| !(holder.class == Class::Suspect && may_be_branch))?;
        let stream = reading::of_holder(call, &holder, About::Named)?.in_part();
        Some(if has_no_diff(git, &path) { Stream::unseen(Kind::File, &stream.origin, false) } else { stream })
    };
    words.filter_map(file_in).map(|name| paths::resolve(git.step.folder(), name)).filter_map(stream).collect()
}

/// The file in `HEAD:.env` or `1,5:.env`. A pathspec that excludes names none.
fn file_in(word: &str) -> Option<&str> {
    let excludes = [":!", ":^", ":(exclude"].iter().any(|start| word.starts_with(start));
    word.rsplit([':', ')']).next().filter(|name| !excludes && !name.is_empty())
}

/// Against the index, `git diff` prints nothing of a file that git does not track. A revision may still have it.
fn has_no_diff(git: &GitCommand, path: &str) -> bool {
    let (call, folder) = (git.step.call, git.step.folder());
    let is_plain_diff = git.verb == "diff" && !git.step.command().remote && !git.has(&["--cached", "--no-index"]);
    let Some(root) = git.git().root(folder).filter(|_| is_plain_diff) else { return false };
    let is_own_path = |name: &str| {
        let place = paths::resolve(folder, name);
        let is_path = call.host.files.entry(&place).is_some() || Holder::at(call, &place).is_some();
        is_path && !name.contains(':') && !glob::is_glob(name) && paths::is_within(&place, &root)
    };
    operands(git).into_iter().all(is_own_path) && !is_tracked(call, path)
}

/// Committed keys are test data, and are redacted by their form. Asking git about them would slow every diff.
fn is_guarded_in_git(holder: &Holder) -> bool {
    holder.is_credentials() && holder.format() != Format::Key
}

/// What `git diff` prints of files that it does not name: two folders' files, or the changes to tracked credentials.
fn changed_files(git: &GitCommand) -> Vec<Stream> {
    let (call, root) = (git.step.call, git.git().root(git.step.folder()));
    let mut places = Vec::from_iter(operands(git).iter().map(|name| paths::resolve(git.step.folder(), name)));
    let is_outside = |place: &String| root.as_ref().is_none_or(|root| !paths::is_within(place, root));
    if git.has(&["--no-index"]) || places.len() == 2 && places.iter().any(is_outside) {
        return places.iter().flat_map(|place| searching::all_beneath(call, place)).collect();
    }
    let Some(root) = root else { return Vec::new() };
    places.retain(|place| call.host.files.entry(place).is_some());
    places.extend(places.is_empty().then(|| root.clone()));
    places.retain(|place| !files::is_source(call, paths::basename(place)));
    let is_modified = |holder: &Holder| {
        let name = [paths::relative(&holder.path, &root).unwrap_or(&holder.path).to_owned()];
        git.git().status(&root, &name, Untracked::Skip).map_or(true, |all| all.iter().any(|it| it.path == name[0]))
    };
    let tracked = places.iter().flat_map(|place| files::tracked_beneath(call, &root, place).unwrap_or_default());
    let stream = |holder: Holder| reading::reached(call, &holder).filter(|_| is_modified(&holder));
    tracked.filter(is_guarded_in_git).filter_map(stream).map(Stream::in_part).collect()
}

/// The credential files among the changes that `git log -p` and `git show` print. Git is asked which files those are.
fn history(git: &GitCommand) -> Vec<Stream> {
    let (call, folder) = (git.step.call, git.step.folder());
    let Some(root) = git.git().root(folder) else { return Vec::new() };
    let after_dashes = git.arguments.words().split(|word| *word == "--").nth(1).unwrap_or_default();
    let exists = |name: &str| call.host.files.entry(&paths::resolve(folder, name)).is_some();
    let (places, revisions): (Vec<String>, Vec<String>) =
        operands(git).into_iter().map(str::to_owned).partition(|name| after_dashes.contains(&&**name) || exists(name));
    // `git show HEAD:README.md` and `git log -L` print the one file that they name.
    let names_files = !revisions.is_empty() && revisions.iter().all(|name| name.contains(':'));
    let is_only_source = !places.is_empty() && places.iter().all(|name| files::is_source(call, name));
    if names_files || is_only_source || git.has(&["-L"]) {
        return Vec::new();
    }
    let from_root = |name: &String| paths::relative(&paths::resolve(folder, name), &root).map(str::to_owned);
    let places: Option<Vec<_>> = places.iter().map(|name| from_root(name).filter(|path| !path.is_empty())).collect();
    // A file that is still tracked is judged by what it holds today. One that was taken out of git held secrets.
    let stream = |name: &str| {
        let holder = Holder::at(call, &paths::join(&root, name)).filter(is_guarded_in_git)?;
        let is_current = is_tracked(call, &holder.path) || holder.may_be_shared() || holder.format() == Format::Data;
        if is_current {
            reading::reached(call, &holder).map(Stream::in_part)
        } else {
            reading::elsewhere(call, &holder.path)
        }
    };
    match git.git().logged_files(&root, &Log { options: selection(git), revisions, paths: places.unwrap_or_default() })
    {
        Ok(files) => {
            let files: BTreeSet<&str> = files.iter().map(|name| name.trim_start_matches('\n')).collect();
            files.into_iter().filter_map(stream).collect()
        }
        Err(error) if error.kind() == ErrorKind::TimedOut => {
            vec![Stream::unseen(Kind::File, "git's history, which is too long to check", true)]
        }
        // The command itself will fail in the same way, as in a repository with no commit.
        Err(_) => Vec::new(),
    }
}

/// The options that choose the commits. No other is passed on to git.
fn selection(git: &GitCommand) -> Vec<String> {
    let short_count = git.arguments.words().iter().find_map(|word| word.strip_prefix('-')?.parse::<usize>().ok());
    let count = git.arguments.flag_value(&["--max-count"]).and_then(|count| count.parse().ok()).or(short_count);
    // The client or `head` cuts the output short, so the agent sees only its start.
    let is_cut_short = matches!(git.step.command().output, Output::Shown)
        || git.step.downstream().next().is_some_and(|reader| reader.command().program == "head");
    let count = count.into_iter().chain((is_cut_short && !git.has(&["--reverse"])).then_some(FIRST_COMMITS)).min();
    let mut options = Vec::from_iter(count.map(|count| format!("--max-count={count}")));
    // This comes after the count, which would undo it.
    options.extend((git.verb == "show").then(|| "--no-walk".to_owned()));
    let flags = ["--all", "--branches", "--remotes", "--first-parent", "--no-merges", "--pickaxe-regex", "-i"];
    options.extend(flags.into_iter().filter(|name| git.has(&[name])).map(str::to_owned));
    for start in ["--skip=", "--since=", "--until=", "--author=", "--grep=", "-S", "-G"] {
        let values = git.arguments.flag_values(&[start.trim_end_matches('=')]);
        options.extend(values.iter().filter(|value| !value.is_empty()).map(|value| format!("{start}{value}")));
    }
    options
}

/// The lines of git's settings that `git remote -v` or `git config` prints. A remote's address may hold a token.
fn settings(git: &GitCommand) -> Vec<Stream> {
    let call = git.step.call;
    let wanted = match (git.verb, &operands(git)[..]) {
        ("remote", []) if git.has(&["-v", "--verbose"]) => "url",
        ("remote", ["show" | "get-url", ..]) => "url",
        ("ls-remote", _) if git.has(&["--get-url"]) => "url",
        ("config", _) if git.has(&["--name-only", "--unset", "--unset-all", "--remove-section"]) => return Vec::new(),
        ("config", [] | ["list"]) => "",
        ("config", _) if git.has(&["--get-regexp"]) => "",
        ("config", [key] | ["get", key]) => &key.rsplit('.').next().unwrap_or(key).to_ascii_lowercase(),
        _ => return Vec::new(),
    };
    let repository = git.git().root(git.step.folder()).filter(|_| !git.has(&["--global", "--system"]));
    let mut files = Vec::from_iter(repository.map(|root| paths::join(&git.git().main_root(&root), ".git/config")));
    if let Some(home) = call.host.files.home().filter(|_| !git.has(&["--local"])) {
        files.extend([".gitconfig", ".config/git/config"].map(|name| paths::join(home, name)));
    }
    let is_wanted = |text: &str| text.split('=').next().is_some_and(|key| key.to_ascii_lowercase().contains(wanted));
    let stream = |path| {
        let whole = reading::of_holder(call, &Holder { path, class: Class::Settings }, About::Named)?;
        Some(whole.with(whole.lines.iter().filter(|line| is_wanted(&line.text)).cloned().collect(), None))
    };
    // Settings also come from included files and from the environment.
    let is_secret = hunts_secrets(&call.config.secrets, wanted) && wanted != "signingkey" || wanted == "extraheader";
    let unseen = is_secret.then(|| Stream::unseen(Kind::File, "git's settings", false));
    files.into_iter().filter_map(stream).chain(unseen).collect()
}

/// Whether this is `git credential fill` for a login that the line has just stored, or for a test's server.
pub fn fills_in_test_login(step: Step) -> bool {
    let Some(host) = host_of_login(step, "fill") else { return false };
    matches!(host.split(':').next(), Some("localhost" | "127.0.0.1" | "example.com"))
        || step.earlier().any(|earlier| host_of_login(earlier, "approve") == Some(host))
}

fn host_of_login<'a>(step: Step<'a>, action: &str) -> Option<&'a str> {
    GitCommand::of(step).filter(|git| git.verb == "credential" && git.first() == Some(action))?;
    let writer = step.upstream().next().map(|writer| &*writer.command().text);
    let request = writer.or(step.command().stdin.as_ref().map(|text| text.as_str()))?;
    request.split_once("host=")?.1.split(['\\', '\n', '\'', '"']).next()
}
