//! What a call does to credential files besides showing them: uploading, copying, staging and replacing.

use std::collections::HashSet;

use super::files::{self, Holder, is_credentials, listed};
use super::shown::reading;
use super::shown::stream::{About, Stream};
use super::{Kind, Secret, label};
use crate::bounds::MAX_LISTED_FOR_SECRETS;
use crate::effects::files::search::Search;
use crate::effects::files::{Target, Via};
use crate::effects::git::GitCommand;
use crate::effects::{Call, File, Step};
use crate::facts::loss::{self, Place, is_tracked};
use crate::shell;
use crate::shell::programs::{Arguments, Role, Trait};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{self, Entry, Host, Ignored, Visit, glob, is_ignored};

/// The credential files that the call copies, stages or replaces.
pub fn to_files(call: &Call) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let mut add = |kind, command, names: Vec<String>| {
        secrets.extend(names.into_iter().map(|name| Secret { kind, file: Some(name.clone()), name, command }));
    };
    if call.script().is_none() {
        add(Kind::Replaced, None, replaced(call, call.writes().iter()));
    }
    for step in call.steps().filter(|step| !step.command().is_wrapper) {
        let command = Some(step.index);
        add(Kind::Staged, command, GitCommand::of(step).map(|git| staged(&git)).unwrap_or_default());
        add(Kind::Sent, command, copied(step));
        add(Kind::Replaced, command, replaced(call, files_of(step, |target| target.change != Change::Read)));
    }
    secrets
}

/// The files of the `wanted` targets, where those may be credentials.
fn files_of<'a>(step: Step<'a>, wanted: fn(&&Target) -> bool) -> impl Iterator<Item = &'a File> {
    let may_be_credentials = move |path: &str| !files::is_source(step.call, paths::basename(path));
    let targets =
        step.targets().iter().filter(wanted).filter(move |it| it.path.as_deref().is_some_and(may_be_credentials));
    targets.flat_map(move |target| target.files(step.call))
}

/// The credentials that would be lost and that git cannot bring back, and the keys that may log in if those change.
fn replaced<'a>(call: &Call, files: impl Iterator<Item = &'a File>) -> Vec<String> {
    let is_lost = |file: &File| {
        let destroys =
            matches!(file.change, Change::Replace | Change::Edit | Change::Delete) && file.via != Via::Folder;
        let Some(holder) = destroys.then(|| Holder::of(call, file)).flatten().filter(Holder::is_credentials) else {
            return false;
        };
        let is_empty = holder.read(call).map_or_else(|error| files::is_missing(&error), |it| it.text.trim().is_empty());
        // Deleting a link leaves the file that it leads to.
        let is_link = file.change == Change::Delete && holder.path != file.path;
        let is_scratch = || Place::of(call, &call.host.files.locate(&holder.path)) == Place::Scratch;
        let is_kept = || is_tracked(call, &holder.path) || file.stays_the_same(call);
        !(is_empty || is_link || is_kept() || is_scratch() || call.made_in_session(&holder.path))
    };
    let replaced = files.filter(|file| file.path.ends_with("/.ssh/authorized_keys") || is_lost(file));
    replaced.map(|file| label(call, &file.path)).collect()
}

/// The files that the command writes and that are not known as credentials, so that nothing would guard a copy there.
pub fn unguarded_writes(step: Step<'_>) -> impl Iterator<Item = &File> {
    let written = step.targets().iter().filter(|target| !matches!(target.change, Change::Read | Change::Move));
    written.flat_map(move |target| target.files(step.call)).filter(move |file| !is_credentials(step.call, &file.path))
}

/// The credential files that `cp`, `mv`, `scp` or the like takes to another machine or gives a name that nothing
/// guards.
fn copied(step: Step) -> Vec<String> {
    let (call, arguments) = (step.call, step.command().arguments());
    let Some(destination) = arguments.with_role(Role::Target).next() else { return Vec::new() };
    let has_host = destination.split_once(':').is_some_and(|(host, _)| !host.starts_with('/'));
    let is_remote = arguments.usage.has(Trait::HostPaths) && has_host && !step.command().is_on_drive(destination);
    let is_printed = shell::listed::standard_outputs(destination) || shell::listed::terminals(destination);
    let is_source =
        |it: &&Target| matches!(it.change, Change::Read | Change::Move) && !it.remote && it.via != Via::Redirection;
    let mut streams = Vec::new();
    for file in files_of(step, is_source) {
        let is_its_copy = |copy: &File| copy.source.as_ref().is_none_or(|source| *source == file.path);
        match Holder::of(call, file).filter(Holder::is_credentials) {
            Some(holder) if is_remote || is_printed || unguarded_writes(step).any(is_its_copy) => {
                streams.extend(reading::of_holder(call, &holder, About::Named));
            }
            None if is_remote => streams.extend(in_folder(call, &arguments, &file.path)),
            _ => {}
        }
    }
    streams.iter().map(|stream| stream.origin.to_string()).collect()
}

/// The files that a command with the trait `sends` names, or gets from a listing.
pub fn uploaded(step: Step, arguments: &Arguments<'_>) -> Vec<Stream> {
    let (call, command) = (step.call, step.command());
    let folder = arguments.flag_value(&["--directory"]).unwrap_or(".");
    let folder = paths::resolve(command.cwd.as_deref().unwrap_or_default(), folder);
    let streams = |name: &str| {
        let path = paths::resolve(&folder, name);
        if command.remote || glob::is_glob(name) {
            return Vec::from_iter(reading::elsewhere(call, &path));
        }
        reading::named(call, &path).map_or_else(|| in_folder(call, arguments, &path), |stream| vec![stream])
    };
    let (variants, mut seen) = (command.variants(), HashSet::new());
    let named = variants.iter().flat_map(names_sent).filter(|name| seen.insert(*name)).flat_map(streams);
    let listed = files_of(step, |target| target.via == Via::Listing && target.change == Change::Read);
    named.chain(untracked_secrets(call, listed.map(|file| &file.path))).collect()
}

/// As an operand, as an upload, or as in `-d @.env`.
fn names_sent<'a>(arguments: &Arguments<'a>) -> Vec<&'a str> {
    let operands = if arguments.usage.has(Trait::Remote) { &[] } else { arguments.operand_values() };
    // What `aws s3 cp` names last is where it copies to.
    let copies = arguments.matches("** cp|mv|sync|rsync|copy|copyto");
    let sources = operands[..operands.len().saturating_sub(usize::from(copies))].iter();
    // `zip` leaves out all that follows its `-x`.
    let excluded_from = arguments.words().iter().position(|word| *word == "-x").unwrap_or(usize::MAX);
    let sources = sources.filter(|value| matches!(value.role, Role::Read | Role::Word) && value.word < excluded_from);
    let sources = sources.map(|value| arguments.text(*value)).filter(|name| !name.contains("://"));
    let attached = arguments.words().iter().filter_map(|word| attached_file(word));
    sources.chain(arguments.flag_values(shell::listed::UPLOAD_OPTIONS)).chain(attached).collect()
}

/// Those of these files that are credentials with a secret in them, and that git does not have.
fn untracked_secrets<'a>(call: &Call, files: impl Iterator<Item = &'a String>) -> Vec<Stream> {
    let holders = files.filter_map(|file| Holder::at(call, file));
    let private = holders.filter(|holder| holder.is_credentials() && !is_tracked(call, &holder.path));
    private.filter_map(|holder| reading::reached(call, &holder)).collect()
}

/// The credentials that go with a folder, but for those that the options leave out and those that git has.
fn in_folder(call: &Call, arguments: &Arguments<'_>, folder: &str) -> Vec<Stream> {
    let is_recursive = arguments.usage.has(Trait::Recursive) || arguments.has_flag(&["-r", "--recursive"]);
    if !(is_recursive || arguments.matches("** sync|rsync")) || call.host.files.entry(folder) != Some(Entry::Folder) {
        return Vec::new();
    }
    let words = || arguments.words().iter().copied();
    let after_x = words().skip_while(|word| *word != "-x").skip(1);
    let search = Search::of_all_but(arguments.flag_values(&["--exclude"]).into_iter().chain(after_x));
    let obeys_git = words().any(|word| word.contains(".gitignore") || word == "--exclude-vcs-ignores");
    let selects = |visit: &Visit| search.selects(visit.path, visit.kind == world::Kind::Folder);
    let (found, _) =
        files::paths_beneath(call, &call.real_path(folder), MAX_LISTED_FOR_SECRETS, Ignored::Last, selects);
    untracked_secrets(call, found.iter().filter(|file| !(obeys_git && is_ignored(&call.host, file, false))))
}

/// The file in `@.env`, `-d@.env`, `file=@.env;type=text/plain`, `text=<.env` or `file:///home/dev/.netrc`.
fn attached_file(word: &str) -> Option<&str> {
    word.strip_prefix("file://").or_else(|| {
        let (before, file) = word.split_once('@').or(word.split_once("=<"))?;
        let is_field = before.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=[]".contains(&byte));
        file.split(';').next().filter(|_| is_field)
    })
}

/// The credential files that `git add` or `git commit` would stage.
fn staged(git: &GitCommand) -> Vec<String> {
    let (call, folder, is_add) = (git.step.call, git.step.folder(), matches!(git.verb, "add" | "stage"));
    let is_dry_run = git.has(&["--dry-run"]) || is_add && git.has(&["-n"]);
    if !(is_add || git.verb == "commit") || is_dry_run || git.step.command().remote {
        return Vec::new();
    }
    let places = git.operands.iter().map(|word| word.value.as_str());
    let places: Vec<&str> = places.filter(|name| is_add && !files::is_source(call, name)).collect();
    let added = |host: &Host| loss::staging::added(git, host, &|path| must_not_be_staged(call, path));
    // Each set of paths has a cache of its own, and one that names only source needs none.
    let added = match !places.is_empty() || is_add && git.operands.is_empty() {
        true => files::with_holders_only(call, folder, &format!("add {}", places.join(" ")), added),
        false => added(&call.host),
    };
    // A file that is named outright counts even if it is not there yet, unless git has it and this stages its removal.
    let names_credentials = |path: &String| match call.host.files.entry(path) {
        None if glob::is_glob(path) => files::aims_at_credentials(call, path),
        None => is_credentials(call, path) && !is_tracked(call, path),
        Some(entry) => entry == Entry::File && must_not_be_staged(call, path),
    };
    let named = places.iter().filter(|name| !name.starts_with(':')).map(|name| paths::resolve(folder, name));
    let unchecked = added.is_err().then(|| "files that could not be checked".to_owned());
    let staged = added.into_iter().flatten().chain(named.filter(names_credentials));
    unchecked.into_iter().chain(staged.map(|path| label(call, &path))).collect()
}

fn must_not_be_staged(call: &Call, path: &str) -> bool {
    let Some(holder) = Holder::at(call, path) else { return false };
    // A team's defaults are meant to be committed, and so is a manifest with placeholders that git already has.
    let may_be_meant = holder.may_be_shared() || listed::data(&holder.name()) && is_tracked(call, path);
    let has_secrets = |contents: files::Contents| !contents.secrets.is_empty() && !holder.is_shared(call, &contents);
    holder.is_credentials() && !may_be_meant || holder.read(call).map_or(holder.is_credentials(), has_secrets)
}
