//! The streams that a search of folders comes across.
//!
//! For `grep -rn STRIPE .`, the files beneath `.` that may hold secrets are listed and read, and `STRIPE` is tried on
//! their lines. Other files are never opened.

use std::cell::LazyCell;

use super::stream::{About, Stream};
use super::{filters, reading};
use crate::bounds::{MAX_FILE, MAX_LISTED_FOR_SECRETS};
use crate::effects::files::search::{Search, Syntax};
use crate::effects::{Call, Step};
use crate::facts::secrets::files::{self, Holder};
use crate::facts::secrets::{Kind, label};
use crate::shell::Dialect;
use crate::shell::programs::{Arguments, Role, Trait};
use crate::text::paths;
use crate::world::{self, Entry, IgnoreFile, Ignored, Visit, glob, is_ignored};

/// How many entries are listed for a search of a whole home folder or disk, which is never approved.
const MAX_LISTED_WIDE: usize = 1_000;
/// How many of the files that it finds are read.
const MAX_READ: usize = 500;

/// What a command prints from the files beneath the folders that it is given.
pub fn in_folders(step: Step, arguments: &Arguments<'_>, search: Option<&Search>) -> Vec<Stream> {
    let (call, command, usage) = (step.call, step.command(), &arguments.usage);
    if let Some(search) = search {
        // The agent may have a function of this name, which runs another program.
        let is_function = command.path.value == "grep" && command.wrappers.is_empty() && command.wrapped_by.is_none();
        let is_replaced = call.event.grep_obeys_ignore_files && command.dialect == Dialect::Posix && is_function;
        return if search.recursive && !command.remote { found_by(call, search, is_replaced) } else { Vec::new() };
    }
    // A recursive reader may print any line, unless it copies or packs what it reads.
    let has = |role| arguments.with_role(role).next().is_some();
    let takes_files = usage.operands.iter().any(|(role, _)| *role == Role::Read);
    let assumed = (usage.has(Trait::CurrentFolder) && takes_files && !has(Role::Read)).then_some(".");
    let reads = has(Role::Read) || assumed.is_some();
    let prints_lines = usage.has(Trait::Recursive) && reads && !has(Role::Target) && !usage.has(Trait::Sends);
    let Some(folder) = command.cwd.as_deref().filter(|_| prints_lines) else { return Vec::new() };
    arguments.operands().chain(assumed).flat_map(|name| all_beneath(call, &paths::resolve(folder, name))).collect()
}

/// What a search prints from the files beneath its folders. With `obeys_ignore_files`, it skips what the `.gitignore`
/// files in its reach name. An older agent may not after all, so the secrets in those files are a doubt.
pub fn found_by(call: &Call, search: &Search, obeys_ignore_files: bool) -> Vec<Stream> {
    if takes_only_source(call, search) {
        return Vec::new();
    }
    // A search whose own globs ask for credentials, as `--include=.env` does, is as one that names them.
    let choices = search.name_globs().flat_map(|globs| globs.split([',', '{', '}']));
    let aimed = choices.filter(|glob| glob.len() > 3 && files::aims_at_credentials(call, glob));
    let mut streams =
        Vec::from_iter(aimed.map(|glob| filters::searched(call, search, &Stream::unseen(Kind::Search, glob, true))));
    for root in search.roots.iter().filter(|root| !files::is_source(call, paths::basename(root))) {
        let root = &paths::normalize(root);
        match call.host.files.entry(root) {
            Some(Entry::File) => {}
            None if glob::is_glob(root) => {
                let fixed = paths::ancestors(root).find(|above| !glob::is_glob(above)).unwrap_or(root);
                let expanded = glob::expand(&call.host, fixed, &root[fixed.len()..], MAX_LISTED_WIDE);
                let folders = expanded.matches.iter().filter(|(_, kind)| *kind != world::Kind::File);
                streams.extend(folders.flat_map(|(folder, _)| found_beneath(call, search, folder, obeys_ignore_files)));
                if !expanded.unseen.is_empty() || files::lies_above_stores(call, fixed) {
                    streams.push(Stream::unseen(Kind::Search, root, false));
                }
            }
            _ => streams.extend(found_beneath(call, search, root, obeys_ignore_files)),
        }
    }
    streams
}

/// Any line of any file in a folder, which comparing it with another may print.
pub fn all_beneath(call: &Call, folder: &str) -> Vec<Stream> {
    let is_folder = call.host.files.entry(folder) == Some(Entry::Folder);
    if is_folder { found_beneath(call, &filters::search_for("", Syntax::default()), folder, false) } else { Vec::new() }
}

fn found_beneath(call: &Call, search: &Search, folder: &str, obeys_ignore_files: bool) -> Vec<Stream> {
    let (hunts, folder) = (filters::hunts(call, search), &call.real_path(folder));
    let is_wide = files::lies_above_stores(call, folder);
    // A folder that is named outright is searched even if git ignores it.
    let skips_ignored = search.respects_ignore && !is_ignored(&call.host, folder, true);
    let (holders, is_complete) = if let Some(root) = call.host.git.root(folder).filter(|_| search.only_tracked) {
        let tracked = files::tracked_beneath(call, &root, folder);
        let is_complete = tracked.is_ok();
        (tracked.into_iter().flatten().filter(|holder| search.selects(&holder.path, false)).collect(), is_complete)
    } else {
        let limit = if is_wide { MAX_LISTED_WIDE } else { MAX_LISTED_FOR_SECRETS };
        let ignored = if skips_ignored { Ignored::Skip } else { Ignored::Last };
        let selects = |visit: &Visit| search.selects(visit.path, visit.kind == world::Kind::Folder);
        let (paths, is_complete) = files::paths_beneath(call, folder, limit, ignored, selects);
        (Vec::from_iter(paths.iter().filter_map(|path| Holder::at(call, path))), is_complete)
    };
    let (matcher, mut streams) = (LazyCell::new(|| search.matcher()), Vec::new());
    for holder in holders.iter().take(MAX_READ) {
        // Nearly every search misses nearly every such file, and that is quicker to see than where its secrets are.
        let misses = |text: String| text.is_empty() || matcher.as_ref().is_some_and(|matcher| !matcher.is_match(&text));
        if !hunts && !search.inverted && holder.text(call, MAX_FILE).is_ok_and(misses) {
            continue;
        }
        let Some(whole) = reading::of_holder(call, holder, About::Reached) else { continue };
        let stream = Stream { kind: Kind::Search, ..filters::matched(call, search, matcher.as_ref(), &whole) };
        let is_out_of_reach =
            || skips_ignored && !search.asks_for(&holder.path) && is_ignored(&call.host, &holder.path, false);
        if stream.may_hold_secret() && !is_out_of_reach() {
            let is_skipped = obeys_ignore_files && is_ignored_from(call, folder, &holder.path);
            streams.push(if is_skipped { Stream::unseen(Kind::Search, &stream.origin, false) } else { stream });
        }
    }
    // Size alone is no reason to ask, but a home folder is known to hold secrets.
    if is_wide || search.is_guessed && !holders.is_empty() || !is_complete || holders.len() > MAX_READ {
        streams.push(Stream::unseen(Kind::Search, &label(call, folder), hunts && is_wide));
    }
    streams
}

/// Whether a `.gitignore` in this folder, or between it and the file, names the file.
fn is_ignored_from(call: &Call, top: &str, path: &str) -> bool {
    let folders = paths::ancestors(path).skip(1).take_while(|folder| paths::is_within(folder, top));
    let read = |folder| IgnoreFile::read(&call.host, &paths::join(folder, ".gitignore"), folder);
    folders.filter_map(read).any(|file| file.covers(path, false))
}

/// `--include='*.go'` and `-g '*.{ts,tsx}'` need no look at the disk.
pub fn takes_only_source(call: &Call, search: &Search) -> bool {
    let is_source = |glob: &str| match glob.strip_suffix('}').and_then(|glob| glob.split_once('{')) {
        Some((start, endings)) => endings.split(',').all(|ending| files::is_source(call, &[start, ending].concat())),
        None => files::is_source(call, glob),
    };
    search.name_globs().next().is_some() && search.name_globs().all(is_source)
}
