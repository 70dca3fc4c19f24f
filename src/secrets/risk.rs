//! What a call does to credential files besides showing them: uploading, copying, staging and replacing.

use super::disk::{Holder, is_missing, is_tracked};
use super::listings::{Cache, with_holders_only};
use super::places::{self, Class, is_credential_file};
use super::stream::{About, Stream};
use super::{Kind, Secret, label, reading};
use crate::call::files::{Target, Via};
use crate::call::{Call, File};
use crate::event::Change;
use crate::host::{Entry, Host, glob};
use crate::loss::{Place, locate, staging};
use crate::paths;
use crate::programs::{Arguments, Role, Trait};
use crate::shell::{Command, Line};

/// How many entries are listed for one `git add`, before git is asked instead.
const MAX_LISTED: usize = 10_000;

/// The credential files that the call copies, stages or replaces.
pub(super) fn to_files(call: &Call) -> Vec<Secret> {
    let secret = |kind, name: String, command| Secret { kind, file: Some(name.clone()), name, command };
    let Some(script) = call.script() else {
        let replaced = call.writes().iter().filter(|file| is_replaced(call, file));
        return replaced.map(|file| secret(Kind::Replaced, label(call, &file.path), None)).collect();
    };
    let mut secrets = Vec::new();
    for (index, command) in script.line.peeled() {
        if command.program == "git" {
            secrets
                .extend(staged(call, index, command).into_iter().map(|name| secret(Kind::Staged, name, Some(index))));
        }
        let targets = call.targets(index);
        if targets.iter().all(|target| target.change == Change::Read)
            && !command.arguments().usage.has(Trait::HostPaths)
        {
            continue;
        }
        secrets.extend(copied(call, index, command).into_iter().map(|name| secret(Kind::Sent, name, Some(index))));
        let changed = targets.iter().filter(|target| target.change != Change::Read && may_be_credentials(target));
        for file in changed.flat_map(|target| target.files(call)) {
            if is_replaced(call, file) && !is_tested_first(&script.line, index, file) {
                secrets.push(secret(Kind::Replaced, label(call, &file.path), Some(index)));
            }
        }
    }
    secrets
}

fn may_be_credentials(target: &Target) -> bool {
    target.path.as_deref().is_some_and(|path| !places::is_source(paths::basename(path)))
}

/// Whether credentials that git cannot bring back would be lost, or the keys that may log in would change.
fn is_replaced(call: &Call, file: &File) -> bool {
    if file.path.ends_with("/.ssh/authorized_keys") {
        return true;
    }
    if !matches!(file.change, Change::Replace | Change::Edit | Change::Delete) || file.via == Via::Folder {
        return false;
    }
    let Some(holder) = reading::holder_of(call, file).filter(|holder| holder.class == Class::Credentials) else {
        return false;
    };
    let is_empty = match holder.read(call) {
        Ok(contents) => contents.text.trim().is_empty(),
        Err(error) => is_missing(&error),
    };
    // Deleting a link leaves the file that it leads to.
    let is_link = file.change == Change::Delete && holder.path != file.path;
    let is_scratch = || Place::of(call, &locate(call, &holder.path)) == Place::Scratch;
    !(is_empty || is_link || is_tracked(call, &holder.path) || is_scratch() || call.made_in_session(&holder.path))
}

/// `[ -f .env ] || cp .env.example .env` and `if [ ! -f .env ]; then …` replace nothing.
fn is_tested_first(line: &Line, index: usize, file: &File) -> bool {
    let tests_file = |test: usize, is_negated: bool| {
        let test = &line.commands[test];
        let words: Vec<&str> = test.args.iter().map(|word| word.value.as_str()).collect();
        let names_file = |word: &&str| test.cwd.as_deref().is_some_and(|cwd| paths::resolve(cwd, word) == file.path);
        matches!(test.program.as_str(), "test" | "[" | "[[")
            && words.contains(&"!") == is_negated
            && words.iter().any(names_file)
    };
    line.commands[index].after_failure.is_some_and(|test| tests_file(test, false))
        || line.succeeded_before(index).any(|test| tests_file(test, true))
}

/// Whether the command writes a file that is not known as credentials, so that nothing would guard a copy there.
pub(super) fn writes_unguarded_file(call: &Call, command: usize) -> bool {
    let written = call.targets(command).iter().filter(|target| !matches!(target.change, Change::Read | Change::Move));
    written.flat_map(|target| target.files(call)).any(|file| !is_credential_file(&file.path, call.host.files.home()))
}

/// The credential files that `cp`, `mv`, `scp` or the like takes to another machine or gives a name that nothing guards.
fn copied(call: &Call, index: usize, command: &Command) -> Vec<String> {
    let arguments = command.arguments();
    let Some(destination) = arguments.with_role(Role::Target).next() else {
        return Vec::new();
    };
    let is_remote =
        arguments.usage.has(Trait::HostPaths) && destination.contains(':') && !paths::is_absolute(destination);
    let sources = call.targets(index).iter().filter(|target| matches!(target.change, Change::Read | Change::Move));
    let sources =
        sources.filter(|target| may_be_credentials(target) && !target.remote && target.via != Via::Redirection);
    let mut names = Vec::new();
    for file in sources.flat_map(|target| target.files(call)) {
        let Some(holder) = reading::holder_of(call, file).filter(|holder| holder.class == Class::Credentials) else {
            continue;
        };
        let copies = call.targets(index).iter().filter(|target| !matches!(target.change, Change::Read | Change::Move));
        let mut copies = copies
            .flat_map(|target| target.files(call))
            .filter(|copy| copy.source.as_ref().is_none_or(|source| *source == file.path));
        let is_exposed = is_remote || copies.any(|copy| !is_credential_file(&copy.path, call.host.files.home()));
        if is_exposed && reading::of_holder(call, &holder, About::Named).is_some() {
            names.push(holder.label(call));
        }
    }
    names
}

/// The files that a command with the trait `sends` names: as an operand, as an upload, or as in `-d @.env`.
pub(super) fn uploaded_by(call: &Call, command: &Command, arguments: &Arguments<'_>) -> Vec<Stream> {
    let operands = arguments.operand_values();
    // What `aws s3 cp` names last is where it copies to.
    let copies = arguments.matches("** cp|mv|sync|rsync|copy|copyto");
    let sources = &operands[..operands.len().saturating_sub(usize::from(copies))];
    // `zip` leaves out all that follows its `-x`.
    let excluded_from = command.args.iter().position(|word| word.value == "-x").unwrap_or(usize::MAX);
    let sources =
        sources.iter().filter(|value| matches!(value.role, Role::Read | Role::Word) && value.word < excluded_from);
    let uploads = arguments.flag_values(&["-T", "--upload-file", "--post-file", "--body-file", "-InFile", "-Path"]);
    let attached = command.args.iter().filter_map(|word| attached_file(&word.value));
    let names =
        sources.map(|value| arguments.text(*value)).filter(|name| !name.contains("://")).chain(uploads).chain(attached);
    let stream = |name: &str| {
        let path = paths::resolve(command.cwd.as_deref().unwrap_or_default(), name);
        let is_here = !command.remote && !glob::is_glob(name);
        if is_here { reading::named(call, &path) } else { reading::elsewhere(call, &path) }
    };
    names.filter_map(stream).collect()
}

/// The file in `@.env`, `-d@.env`, `file=@.env;type=text/plain` or `file:///home/dev/.netrc`.
fn attached_file(word: &str) -> Option<&str> {
    if let Some(path) = word.strip_prefix("file://") {
        return Some(path);
    }
    let (before, file) = word.split_once('@')?;
    let is_field = before.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=[]".contains(&byte));
    file.split(';').next().filter(|_| is_field)
}

fn staged(call: &Call, index: usize, command: &Command) -> Vec<String> {
    let arguments = command.arguments();
    let is_add = arguments.matches("add|stage");
    if !(is_add || arguments.matches("commit"))
        || command.remote
        || arguments.has_flag(&["--dry-run"])
        || is_add && arguments.has_flag(&["-n"])
    {
        return Vec::new();
    }
    let is_wanted = |path: &str| must_not_be_staged(call, path);
    let folder = command.cwd.as_deref().unwrap_or(&call.event.cwd);
    // Each set of paths has a cache of its own, and one that names only source needs none.
    let places: Vec<&str> = arguments.operands().skip(1).filter(|name| !places::is_source(name)).collect();
    let added = |host: &Host| staging::added(call, host, index, &is_wanted);
    let added = if is_add && (!places.is_empty() || arguments.operands().count() == 1) {
        let cache = Cache::of(&call.host, folder, &format!("add {}", places.join(" ")));
        with_holders_only(&call.host, &cache, MAX_LISTED, added)
    } else {
        added(&call.host)
    };
    let mut names = match added {
        Ok(paths) => paths.iter().map(|path| label(call, path)).collect(),
        Err(_) => vec!["files that could not be checked".to_owned()],
    };
    // One that is named outright counts even if it is not there yet, unless git has it and this stages its removal.
    for name in arguments.operands().skip(1).filter(|name| is_add && !name.starts_with(':')) {
        let path = paths::resolve(folder, name);
        let is_named = match call.host.files.entry(&path) {
            _ if glob::is_glob(name) => places::aims_at_credentials(&path, call.host.files.home()),
            Some(Entry::Folder) => false,
            Some(Entry::File) => is_wanted(&path),
            None => is_credential_file(&path, call.host.files.home()) && !is_tracked(call, &path),
        };
        if is_named {
            names.push(label(call, &path));
        }
    }
    names
}

fn must_not_be_staged(call: &Call, path: &str) -> bool {
    let Some(holder) = Holder::at(call, path) else { return false };
    let is_credentials = holder.class == Class::Credentials;
    // A team's defaults are meant to be committed, and so is a manifest with placeholders that git already has.
    let may_be_meant =
        places::may_be_shared(&holder.name()) || places::is_data(&holder.name()) && is_tracked(call, path);
    if is_credentials && !may_be_meant {
        return true;
    }
    match holder.read(call) {
        Ok(contents) => !contents.secrets.is_empty() && !holder.is_shared(call, &contents),
        Err(_) => is_credentials,
    }
}
