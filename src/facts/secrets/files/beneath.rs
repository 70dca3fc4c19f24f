//! Finds the files that may hold secrets beneath a folder, as a search would come to them.
//!
//! The folders and possible holders in each folder are remembered, so that a later walk costs one `stat` a folder. Only
//! names are stored. A listing is used while its folder's date is unchanged.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::class::{self, Class};
use super::{Holder, listed};
use crate::bounds::{LOOK_TIME, MAX_LARGE_FILE, MAX_LISTED_IN_TIME};
use crate::effects::Call;
use crate::text::paths;
use crate::world::{Entry, Files, Host, Ignored, Kind, Listed, Next, Visit, disk, walk};

/// Opening a folder takes about as long as listing this many entries.
const COST_OF_FOLDER: usize = 100;
const KINDS: [Kind; 3] = [Kind::File, Kind::Folder, Kind::Link];

/// Whether a folder holds other people's packages or a tool's cache.
pub fn is_foreign(folder: &str, top: &str) -> bool {
    let parent = paths::parent(folder).filter(|parent| *parent != top).unwrap_or_default();
    listed::foreign(&paths::basename(folder).to_ascii_lowercase()) || listed::foreign_below_top(paths::basename(parent))
}

/// The paths beneath a folder that may be of holders or of public files, shallowest first, and whether those are all.
/// `wanted` can leave out files and folders. With [`Ignored::Skip`], the ignored files of the other folders come last.
pub fn paths_beneath(
    call: &Call,
    folder: &str,
    limit: usize,
    ignored: Ignored,
    mut wanted: impl FnMut(&Visit) -> bool,
) -> (Vec<String>, bool) {
    let mut found = Vec::new();
    let mut visit = |visit: Visit<'_>| {
        if visit.kind != Kind::Folder {
            found.extend((!class::is_source(call, visit.name) && wanted(&visit)).then(|| visit.path.to_owned()));
        } else if visit.name == ".git" && wanted(&visit) {
            let path = paths::join(visit.path, "config");
            let is_wanted = wanted(&Visit { path: &path, name: "config", kind: Kind::File, depth: visit.depth + 1 });
            found.extend(is_wanted.then_some(path));
        } else if !is_foreign(visit.path, folder) && wanted(&visit) {
            return Next::Continue;
        }
        Next::Skip
    };
    let purpose = format!("{ignored:?} {limit}");
    let walked = with_holders_only(call, folder, &purpose, |host| walk(host, folder, limit, ignored, &mut visit));
    for path in walked.skipped.iter().filter(|path| Holder::at(call, path).is_some()) {
        visit(Visit { path, name: paths::basename(path), kind: Kind::File, depth: 1 });
    }
    (found, walked.unseen.is_empty())
}

/// The holders at or beneath a path that git tracks.
pub fn tracked_beneath(call: &Call, root: &str, path: &str) -> io::Result<Vec<Holder>> {
    let names = call.host.git.tracked(root, path)?.into_iter().filter(|name| !class::is_source(call, name));
    Ok(names.filter_map(|name| Holder::at(call, &paths::join(root, &name))).collect())
}

/// A folder's date, and each kept entry: the place of its kind in [`KINDS`], and its name.
type Listing = (SystemTime, Vec<(usize, String)>);

/// Runs `look` on a host whose folders seem to hold only folders, possible holders and git's own files. Once the time
/// is up, listing another is an error, and the next look goes on from there.
pub fn with_holders_only<T>(call: &Call, folder: &str, purpose: &str, look: impl FnOnce(&Host) -> T) -> T {
    let cache = Cache::of(call, folder, purpose);
    let files = Rc::new(HoldersOnly {
        call: call.with_output(Vec::new()),
        saved: RefCell::new(cache.load().unwrap_or_default()),
        seen: RefCell::default(),
        cost: Cell::new(0),
        until: Instant::now() + LOOK_TIME,
    });
    let answer = look(&Host { files: files.clone(), ..call.host.clone() });
    // Listing a few folders again is quicker than saving them.
    if files.cost.get() >= 8 * COST_OF_FOLDER {
        cache.save(&*files.seen.borrow());
    }
    answer
}

struct HoldersOnly {
    call: Rc<Call>,
    saved: RefCell<HashMap<String, Listing>>,
    /// What to save for the next call. A sequence of pairs is stored just as a map is.
    seen: RefCell<Vec<(String, Listing)>>,
    /// How much had to be listed, counted in entries.
    cost: Cell<usize>,
    until: Instant,
}

impl HoldersOnly {
    fn list_anew(&self, folder: &str) -> io::Result<Vec<(usize, String)>> {
        let is_kept = |Listed { name, kind }: &Listed| {
            let is_holder = || class::classify(&self.call, &paths::join(folder, name)) != Class::Plain;
            *kind == Kind::Folder
                || matches!(&**name, ".git" | ".gitignore")
                || !class::is_source(&self.call, name) && is_holder()
        };
        let entries = self.call.host.files.entries(folder, MAX_LISTED_IN_TIME)?;
        self.cost.set(self.cost.get() + COST_OF_FOLDER + entries.len());
        if entries.len() == MAX_LISTED_IN_TIME {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        let place_of = |kind| KINDS.iter().position(|known| *known == kind).unwrap_or(0);
        Ok(entries.into_iter().filter(is_kept).map(|entry| (place_of(entry.kind), entry.name)).collect())
    }
}

impl Files for HoldersOnly {
    fn entries(&self, folder: &str, limit: usize) -> io::Result<Vec<Listed>> {
        if Instant::now() >= self.until {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        let date = settled_date(&self.call, folder);
        let saved = self.saved.borrow_mut().remove(folder).filter(|(saved_at, _)| Some(*saved_at) == date);
        let kept = saved.map_or_else(|| self.list_anew(folder), |(_, kept)| Ok(kept))?;
        let listed = |(kind, name): &(usize, String)| Listed { name: name.clone(), kind: KINDS[kind % KINDS.len()] };
        let entries = kept.iter().take(limit).map(listed).collect();
        self.seen.borrow_mut().extend(date.map(|date| (folder.to_owned(), (date, kept))));
        Ok(entries)
    }

    fn home(&self) -> Option<&str> {
        self.call.host.files.home()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.call.host.files.variable(name)
    }

    fn variables(&self) -> Vec<(String, String)> {
        self.call.host.files.variables()
    }

    fn real_path(&self, path: &str) -> String {
        self.call.real_path(path)
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        self.call.host.files.entry(path)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.call.host.files.read(path)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.call.host.files.list(path)
    }
}

/// A file of the cache, for what was found beneath one folder. One that is damaged or unwritable loses only time. It is
/// `None` where nothing is kept, as in the made-up world of examples.
pub struct Cache(Option<PathBuf>);

impl Cache {
    /// What counts as a holder depends on the version, the home folder and the user's lists, so the name does too.
    pub fn of(call: &Call, folder: &str, purpose: &str) -> Cache {
        let (files, lists) = (&call.host.files, &call.config.secrets);
        let key = format!("{} {:?} {lists:?} {folder} {purpose}", env!("CARGO_PKG_VERSION"), files.home());
        let name = format!("folders/{:032x}", xxhash_rust::xxh3::xxh3_128(key.as_bytes()));
        let is_on_disk = files.changed_at(folder).is_some();
        Cache(disk::cache_folder().filter(|_| is_on_disk).map(|cache| cache.join(name)))
    }

    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = disk::read(self.0.as_ref()?, MAX_LARGE_FILE).ok()?;
        let (checksum, body) = bytes.split_first_chunk()?;
        let is_whole = u64::from_le_bytes(*checksum) == xxhash_rust::xxh3::xxh3_64(body);
        if is_whole { postcard::from_bytes(body).ok() } else { None }
    }

    pub fn save(&self, value: &impl Serialize) {
        let (Some(path), Ok(body)) = (&self.0, postcard::to_allocvec(value)) else { return };
        disk::keep(path, &[&xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes(), &body[..]].concat());
    }
}

/// When a folder's entries last changed, unless that was just now: a second change within one tick of the file system's
/// clock would leave the date as it is.
pub fn settled_date(call: &Call, folder: &str) -> Option<SystemTime> {
    let date = call.host.files.changed_at(folder)?;
    let is_coarse = date.duration_since(SystemTime::UNIX_EPOCH).ok()?.subsec_nanos() == 0;
    (date.elapsed().ok()? > Duration::from_millis(if is_coarse { 2_000 } else { 30 })).then_some(date)
}
