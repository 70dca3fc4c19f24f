//! The streams that come from git: files in its history, changes to tracked files, and its own settings.

use super::disk::{Holder, is_tracked};
use super::names::hunts_secrets;
use super::places::{self, Class};
use super::settings::Format;
use super::stream::{About, Stream};
use super::{Kind, history, reading};
use crate::call::Call;
use crate::host::{Entry, Untracked, glob};
use crate::paths;
use crate::programs::Arguments;
use crate::shell::{Command, Line};

#[rustfmt::skip]
const ONLY_NAMES: [&str; 12] = [
    "--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--summary", "--quiet", "--no-patch", "-s",
    "--check", "-e", "-t",
];

pub(super) fn printed_by(call: &Call, command: &Command, arguments: &Arguments<'_>) -> Vec<Stream> {
    let operands: Vec<&str> = arguments.operands().collect();
    let Some((&verb, operands)) = operands.split_first() else { return Vec::new() };
    let folder = command.cwd.as_deref().unwrap_or(&call.event.cwd);
    let shows_patch = || arguments.has_flag(&["-p", "-u", "--patch", "-L"]);
    let prints_files = match verb {
        "show" | "diff" | "cat-file" => shows_patch() || !arguments.has_flag(&ONLY_NAMES),
        "blame" | "annotate" | "grep" => true,
        "log" | "whatchanged" | "diff-tree" | "diff-index" | "diff-files" | "reflog" => shows_patch(),
        "remote" | "config" | "ls-remote" if !command.remote => {
            return settings(call, verb, operands, arguments, folder);
        }
        _ => false,
    };
    if !prints_files {
        return Vec::new();
    }
    let lines_of_file = arguments.flag_value(&["-L"]).filter(|_| verb == "log");
    // The first operand of `git grep` is its pattern.
    let skipped = usize::from(verb == "grep" && !arguments.has_flag(&["-e", "-f"]));
    let names = operands.iter().skip(skipped).copied().chain(lines_of_file).filter_map(file_in);
    let mut streams = Vec::new();
    for path in names.map(|name| paths::resolve(folder, name)) {
        let Some(stream) = named(call, &path) else { continue };
        let is_empty = verb == "diff" && !command.remote && has_no_diff(call, &path, operands, arguments, folder);
        streams.push(if is_empty { reading::unseen(Kind::File, &stream.origin, false) } else { stream });
    }
    if matches!(verb, "log" | "show" | "whatchanged") && streams.is_empty() && !command.remote {
        streams.extend(history::printed_by(call, verb, operands, arguments, folder));
    }
    if verb == "diff" && !command.remote {
        streams.extend(changed(call, operands, arguments, folder));
    }
    streams
}

/// The file in `HEAD:.env` or `1,5:.env`. A pathspec that excludes names none.
fn file_in(word: &str) -> Option<&str> {
    let excludes = [":!", ":^", ":(exclude"].iter().any(|start| word.starts_with(start));
    word.rsplit([':', ')']).next().filter(|name| !excludes && !name.is_empty())
}

fn named(call: &Call, path: &str) -> Option<Stream> {
    if glob::is_glob(path) {
        return reading::elsewhere(call, path);
    }
    let holder = Holder::at(call, path)?;
    // A branch may have any name.
    if holder.class == Class::Suspect
        && call.host.files.entry(path) != Some(Entry::File)
        && !holder.name().contains('.')
    {
        return None;
    }
    Some(Stream { is_whole: false, ..reading::of_holder(call, &holder, About::Named)? })
}

/// Against the index, `git diff` prints nothing of a file that git does not track. A revision may still have it.
fn has_no_diff(call: &Call, path: &str, operands: &[&str], arguments: &Arguments<'_>, folder: &str) -> bool {
    let Some(root) = call.host.git.root(folder) else { return false };
    let is_own_path = |name: &&str| {
        let place = paths::resolve(folder, name);
        let is_path = call.host.files.entry(&place).is_some() || Holder::at(call, &place).is_some();
        is_path && !name.contains(':') && !glob::is_glob(name) && paths::is_within(&place, &root)
    };
    !arguments.has_flag(&["--cached", "--no-index"]) && operands.iter().all(is_own_path) && !is_tracked(call, path)
}

/// Whether this is `git credential fill` for a login that the line has just stored, or for a test's server.
pub(super) fn fills_in_test_login(line: &Line, index: usize) -> bool {
    let host_of = |index: usize, verb: &str| {
        let command = &line.commands[index];
        if command.program != "git" || !command.arguments().matches(verb) {
            return None;
        }
        let writer = command.piped_from.map(|writer| &*line.commands[writer].text);
        let request = writer.or(command.stdin.as_ref().map(|text| text.as_str()))?;
        request.split_once("host=")?.1.split(['\\', '\n', '\'', '"']).next()
    };
    let Some(host) = host_of(index, "credential fill") else { return false };
    matches!(host.split(':').next(), Some("localhost" | "127.0.0.1" | "example.com"))
        || (0..index).any(|earlier| host_of(earlier, "credential approve") == Some(host))
}

/// What `git diff` prints of files that it does not name: two folders' files, or the changes to tracked credentials.
fn changed(call: &Call, operands: &[&str], arguments: &Arguments<'_>, folder: &str) -> Vec<Stream> {
    let root = call.host.git.root(folder);
    let places: Vec<String> = operands.iter().map(|name| paths::resolve(folder, name)).collect();
    let is_outside = |place: &String| root.as_ref().is_none_or(|root| !paths::is_within(place, root));
    if arguments.has_flag(&["--no-index"]) || places.len() == 2 && places.iter().any(is_outside) {
        return places.iter().flat_map(|place| reading::compared(call, place)).collect();
    }
    let Some(root) = root else { return Vec::new() };
    let existing: Vec<&String> = places.iter().filter(|place| call.host.files.entry(place).is_some()).collect();
    let scopes = if existing.is_empty() { vec![&root] } else { existing };
    let mut streams = Vec::new();
    for scope in scopes.into_iter().filter(|scope| !places::is_source(paths::basename(scope))) {
        for name in call.host.git.tracked(&root, scope).unwrap_or_default() {
            if places::is_source(paths::basename(&name)) {
                continue;
            }
            let holder = Holder::at(call, &paths::resolve(&root, &name));
            // Tracked keys are test data, and asking git about them would slow every diff.
            let Some(holder) = holder.filter(|it| it.class == Class::Credentials && it.format() != Format::Key) else {
                continue;
            };
            let stream = reading::of_holder(call, &holder, About::Reached);
            let stream =
                stream.filter(|stream| !stream.secrets(None).is_empty() && is_modified(call, &root, &holder.path));
            streams.extend(stream.map(|stream| Stream { is_whole: false, ..stream }));
        }
    }
    streams
}

fn is_modified(call: &Call, root: &str, path: &str) -> bool {
    let name = paths::relative(path, root).unwrap_or(path).to_owned();
    let changes = call.host.git.status(root, std::slice::from_ref(&name), Untracked::Skip);
    changes.map_or(true, |changes| changes.iter().any(|change| change.path == name))
}

/// The lines of git's settings that `git remote -v` or `git config` prints.
fn settings(call: &Call, verb: &str, operands: &[&str], arguments: &Arguments<'_>, folder: &str) -> Vec<Stream> {
    let wanted = match (verb, operands) {
        ("remote", []) if arguments.has_flag(&["-v", "--verbose"]) => "url",
        ("remote", ["show" | "get-url", ..]) => "url",
        ("ls-remote", _) if arguments.has_flag(&["--get-url"]) => "url",
        ("config", _) if arguments.has_flag(&["--name-only", "--unset", "--unset-all", "--remove-section"]) => {
            return Vec::new();
        }
        ("config", [] | ["list"]) => "",
        ("config", [_, ..]) if arguments.has_flag(&["--get-regexp"]) => "",
        ("config", [key] | ["get", key]) => key.rsplit('.').next().unwrap_or(key),
        _ => return Vec::new(),
    };
    let wanted = wanted.to_ascii_lowercase();
    let repository = call.host.git.root(folder).filter(|_| !arguments.has_flag(&["--global", "--system"]));
    let own = repository.map(|root| paths::join(&call.host.git.main_root(&root), ".git/config"));
    let home = call.host.files.home().filter(|_| !arguments.has_flag(&["--local"]));
    let users =
        home.into_iter().flat_map(|home| [".gitconfig", ".config/git/config"].map(|name| paths::join(home, name)));
    let mut streams = Vec::new();
    for path in own.into_iter().chain(users) {
        let Some(whole) = reading::of_holder(call, &Holder { path, class: Class::Settings }, About::Named) else {
            continue;
        };
        let is_wanted =
            |text: &str| text.split('=').next().is_some_and(|key| key.to_ascii_lowercase().contains(&wanted));
        streams.push(whole.with(whole.lines.iter().filter(|line| is_wanted(&line.text)).cloned().collect(), None));
    }
    // Settings also come from included files and from the environment.
    if hunts_secrets(&wanted) && wanted != "signingkey" || wanted == "extraheader" {
        streams.push(reading::unseen(Kind::File, "git's settings", false));
    }
    streams
}
