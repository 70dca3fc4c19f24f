//! The streams that come from files: those that a call names, and those that a search comes across.

use std::cell::LazyCell;
use std::io::ErrorKind;

use super::Kind;
use super::disk::{Holder, holders_beneath, is_missing, is_tracked};
use super::filters::searched;
use super::names::hunts_secrets;
use super::places::{self, Class};
use super::settings::Format;
use super::stream::{About, Guess, Stream, lines_of};
use crate::call::files::search::Search;
use crate::call::files::{Target, Via};
use crate::call::{Call, File};
use crate::host::{Entry, Visit, glob, is_ignored};
use crate::paths;

/// How many entries of folders are listed for one search, shallowest first.
const MAX_LISTED: usize = 60_000;
/// The same for a search of a whole home folder or disk, which is never approved.
const MAX_LISTED_WIDE: usize = 1_000;
/// How many of the files that it finds are read.
const MAX_READ: usize = 500;

/// A made-up setting in the file's format. In a file that was read, the real lines show whether a filter hides every
/// secret, so its name is one that any such filter would hide.
fn guess(holder: &Holder, about: About, is_sure: bool) -> Guess {
    let name = if about == About::Unseen { "NAME" } else { "API_TOKEN_PASSWORD_SECRET_KEY" };
    match holder.format() {
        Format::Key => Guess::new(About::Value, "", is_sure),
        Format::Data => Guess::new(about, &format!("{name}: "), is_sure),
        Format::Env | Format::Settings => Guess::new(about, &format!("{name}="), is_sure),
    }
}

/// Something that cannot be looked into.
pub(super) fn unseen(kind: Kind, origin: &str, is_sure: bool) -> Stream {
    Stream::new(kind, origin, Vec::new(), Some(Guess::new(About::Unseen, "NAME=", is_sure)))
}

/// A file as it would be printed. `about` says whether the call names it or comes across it.
pub(super) fn of_holder(call: &Call, holder: &Holder, about: About) -> Option<Stream> {
    let is_named = about == About::Named;
    let is_credentials = holder.class == Class::Credentials;
    let stream = |lines, guess| Some(Stream::new(Kind::File, &holder.label(call), lines, guess));
    match holder.read(call) {
        Ok(contents) if is_credentials && holder.is_shared(call, &contents) => None,
        Ok(contents) if is_credentials && is_named => stream(lines_of(&contents), Some(guess(holder, about, true))),
        Ok(contents)
            if holder.class == Class::Suspect && is_named || is_credentials && holder.format() != Format::Key =>
        {
            stream(lines_of(&contents), Some(guess(holder, about, false)))
        }
        Ok(contents) if contents.secrets.is_empty() => None,
        Ok(contents) => stream(lines_of(&contents), None),
        // A search prints nothing of a binary file, and there is nothing to print of a folder or a missing file.
        Err(error) if !is_named && (is_missing(&error) || error.kind() == ErrorKind::InvalidData) => None,
        Err(error) if holder.class == Class::Settings && is_missing(&error) => None,
        Err(error) if !is_credentials && error.kind() == ErrorKind::IsADirectory => None,
        Err(_) => stream(Vec::new(), Some(guess(holder, About::Unseen, is_credentials && is_named))),
    }
}

/// A file that the call names by this absolute path.
pub(super) fn named(call: &Call, path: &str) -> Option<Stream> {
    of_holder(call, &Holder::at(call, path)?, About::Named)
}

/// A file that is not on this disk as it will be printed: on another machine, or in git's history.
pub(super) fn elsewhere(call: &Call, name: &str) -> Option<Stream> {
    let home = call.host.files.home();
    let is_aimed = glob::is_glob(name) && places::aims_at_credentials(name, home);
    let class = if is_aimed { Class::Credentials } else { places::classify(name, home) };
    let holder = Holder { path: name.to_owned(), class };
    let guess = (class >= Class::Suspect).then(|| guess(&holder, About::Unseen, class == Class::Credentials))?;
    Some(Stream::new(Kind::File, &holder.label(call), Vec::new(), Some(guess)))
}

/// The holder that a file is, by its own name or by where its link leads.
pub(super) fn holder_of(call: &Call, file: &File) -> Option<Holder> {
    if places::is_source(paths::basename(&file.path)) {
        return None;
    }
    let named = Holder::at(call, &file.path);
    if named.as_ref().is_some_and(|holder| holder.class == Class::Credentials) {
        return named;
    }
    let linked = Some(file.real_path(call)).filter(|real| *real != file.path).and_then(|real| Holder::at(call, &real));
    linked.filter(|linked| named.as_ref().is_none_or(|named| linked.class > named.class)).or(named)
}

/// What one word of a command stands for, without what lies beneath folders.
pub(super) fn of_target(call: &Call, target: &Target) -> Vec<Stream> {
    let home = call.host.files.home();
    if places::is_source(paths::basename(target.path.as_deref().unwrap_or(&target.word))) {
        return Vec::new();
    }
    if target.remote {
        return elsewhere(call, &target.word).into_iter().collect();
    }
    let is_aimed = target.glob && target.path.as_deref().is_some_and(|glob| places::aims_at_credentials(glob, home));
    let is_found = matches!(target.via, Via::Glob | Via::Listing) || target.glob;
    let about = if is_found && !is_aimed { About::Reached } else { About::Named };
    let mut streams = Vec::new();
    for file in target.files(call) {
        if target.glob && glob::is_glob(&file.path) {
            streams.extend(elsewhere(call, &file.path));
        } else if let Some(holder) = holder_of(call, file) {
            streams.extend(of_holder(call, &holder, about));
        }
    }
    // A listing that finds nothing now, and a device, have no files.
    if let Some(path) = target.path.as_deref().filter(|_| target.files(call).is_empty() && (is_aimed || !target.glob)) {
        streams.extend(elsewhere(call, path));
    }
    // In `$(npm root)/a/package.json`, the name that decides is known.
    let has_known_name = target.word.contains('$') && !paths::basename(&target.word).contains(['$', ')']);
    if is_aimed || !target.is_complete(call) && !has_known_name {
        streams.push(unseen(Kind::File, &target.word, false));
    }
    streams
}

/// What a search prints from the files beneath its folders.
pub(super) fn found_by(call: &Call, search: &Search) -> Vec<Stream> {
    if takes_only_source(search) {
        return Vec::new();
    }
    let mut streams = aimed_at_by(call, search);
    for root in search.roots.iter().filter(|root| !places::is_source(paths::basename(root))) {
        let root = &paths::normalize(root);
        if glob::is_glob(root) && call.host.files.entry(root).is_none() {
            let fixed = paths::ancestors(root).find(|above| !glob::is_glob(above)).unwrap_or(root);
            let expanded = glob::expand(&call.host, fixed, &root[fixed.len()..], MAX_LISTED_WIDE);
            let folders = expanded.matches.iter().filter(|(_, kind)| *kind != crate::host::Kind::File);
            streams.extend(folders.flat_map(|(folder, _)| found_beneath(call, search, folder)));
            if !expanded.unseen.is_empty() || places::lies_above_stores(fixed, call.host.files.home()) {
                streams.push(unseen(Kind::Search, root, false));
            }
        } else if call.host.files.entry(root) != Some(Entry::File) {
            streams.extend(found_beneath(call, search, root));
        }
    }
    streams
}

/// What comparing this folder with another may print, which is any line of any file in it.
pub(super) fn compared(call: &Call, folder: &str) -> Vec<Stream> {
    let mut everything = Search::default();
    everything.patterns = vec![String::new()];
    let is_folder = call.host.files.entry(folder) == Some(Entry::Folder);
    if is_folder { found_beneath(call, &everything, folder) } else { Vec::new() }
}

fn found_beneath(call: &Call, search: &Search, folder: &str) -> Vec<Stream> {
    let hunts = search.patterns.iter().any(|pattern| hunts_secrets(pattern));
    let folder = call.real_path(folder);
    let is_wide = places::lies_above_stores(&folder, call.host.files.home());
    let selects = |visit: &Visit| search.selects(visit.path, visit.kind == crate::host::Kind::Folder);
    let limit = if is_wide { MAX_LISTED_WIDE } else { MAX_LISTED };
    let beneath = holders_beneath(call, &folder, "search", limit, selects);
    let matcher = LazyCell::new(|| search.matcher());
    let mut streams = Vec::new();
    for holder in beneath.holders.iter().take(MAX_READ) {
        // Nearly every search misses nearly every such file, and that is quicker to see than where its secrets are.
        let misses = |text: String| text.is_empty() || matcher.as_ref().is_some_and(|matcher| !matcher.is_match(&text));
        if !hunts && !search.inverted && holder.text(call).is_ok_and(misses) {
            continue;
        }
        let Some(whole) = of_holder(call, holder, About::Reached) else { continue };
        let stream = Stream { kind: Kind::Search, ..searched(search, matcher.as_ref(), &whole) };
        // Asking git's files is the dearest test, so it comes last.
        let is_left_out = || {
            search.only_tracked && !is_tracked(call, &holder.path)
                || search.respects_ignore && is_left_to_ignore(call, search, &holder.path)
        };
        if stream.may_hold_secret() && !is_left_out() {
            streams.push(stream);
        }
    }
    if is_wide || !beneath.is_complete || beneath.holders.len() > MAX_READ {
        streams.push(unseen(Kind::Search, &super::label(call, &folder), hunts));
    }
    streams
}

/// `rg -g .env` searches that file even if git ignores it.
fn is_left_to_ignore(call: &Call, search: &Search, path: &str) -> bool {
    let is_asked_for = search.name_globs().any(|glob| fast_glob::glob_match(glob, paths::basename(path)));
    let is_in_ignored_folder = || paths::parent(path).is_some_and(|folder| is_ignored(&call.host, folder, true));
    if is_asked_for { is_in_ignored_folder() } else { is_ignored(&call.host, path, false) }
}

/// `--include='*.go'` and `-g '*.{ts,tsx}'` need no look at the disk.
pub(super) fn takes_only_source(search: &Search) -> bool {
    let is_source = |glob: &str| match glob.strip_suffix('}').and_then(|glob| glob.split_once('{')) {
        Some((start, endings)) => endings.split(',').all(|ending| places::is_source(&[start, ending].concat())),
        None => places::is_source(glob),
    };
    search.name_globs().next().is_some() && search.name_globs().all(is_source)
}

/// A search whose own globs ask for credentials, as `--include=.env` does, is as one that names them.
fn aimed_at_by(call: &Call, search: &Search) -> Vec<Stream> {
    let choices = search.name_globs().flat_map(|globs| globs.split([',', '{', '}']));
    let aimed = choices.filter(|glob| glob.len() > 3 && places::aims_at_credentials(glob, call.host.files.home()));
    let unseen = |glob| searched(search, search.matcher().as_ref(), &unseen(Kind::Search, glob, true));
    aimed.map(unseen).collect()
}

/// Whether a program of which it is not known what it prints has a word that may name a file with secrets.
pub(super) fn is_given_to_unknown_program(call: &Call) -> bool {
    let commands = call.script().into_iter().flat_map(|script| script.line.peeled());
    commands.map(|(_, command)| command).any(|command| {
        let is_unknown = !call.programs.knows(&command.program)
            || call.programs.is_users(&command.arguments().name) && command.usage().prints.is_none();
        let names_secrets = |word: &String| {
            let name = word.rsplit('=').next().unwrap_or(word);
            let path = paths::resolve(command.cwd.as_deref().unwrap_or(&call.event.cwd), name);
            let stream = if glob::is_glob(name) { elsewhere(call, &path) } else { named(call, &path) };
            stream.is_some()
        };
        is_unknown && command.args.iter().flat_map(|word| word.candidates()).any(names_secrets)
    })
}
