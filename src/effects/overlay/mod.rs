//! The disk as a command finds it: the real one, with what the earlier commands of its line have done laid over it.
//!
//! An earlier command may have failed, or not have run. Whatever it would make is taken to be there, and what it would
//! remove is gone only if it must have succeeded.

mod deeds;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::rc::Rc;

pub(super) use deeds::deeds_of;
use deeds::{Deed, Effect};

use super::Step;
use super::files::NewText;
use crate::bounds::{MAX_DEEDS, MAX_LINKS};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{Entry, Files, Host, Kind, Listed};

pub struct Overlay {
    real: Rc<dyn Files>,
    /// In the order in which they happen.
    deeds: RefCell<Vec<Rc<Deed>>>,
    /// Their places in that list, by path.
    by_path: RefCell<BTreeMap<String, Vec<usize>>>,
}

/// All paths in its answers are absolute, with the links above them resolved.
#[derive(Clone)]
pub struct Disk {
    overlay: Rc<Overlay>,
    /// How many of the deeds have happened.
    known: usize,
    succeeded: Rc<[usize]>,
    failed: Option<usize>,
}

/// The files and folders that have a copy.
pub struct Copies(HashSet<String>);

/// What the line has written to a file.
pub struct Written {
    /// The oldest first, each with the command that writes it.
    pub texts: Vec<(usize, Option<NewText>)>,
    /// They were added to what the file holds now.
    pub are_added: bool,
}

impl Overlay {
    pub fn on(host: &Host) -> Rc<Overlay> {
        Rc::new(Overlay { real: host.files.clone(), deeds: RefCell::default(), by_path: RefCell::default() })
    }

    /// Returns how many deeds there are now.
    pub(super) fn add(&self, new: Vec<Deed>) -> usize {
        let (mut deeds, mut by_path) = (self.deeds.borrow_mut(), self.by_path.borrow_mut());
        for deed in new.into_iter().take(MAX_DEEDS - deeds.len()) {
            by_path.entry(deed.path.clone()).or_default().push(deeds.len());
            deeds.push(Rc::new(deed));
        }
        deeds.len()
    }

    pub(super) fn as_found_by(self: &Rc<Self>, step: Step, known: usize) -> Disk {
        let succeeded = if known == 0 { Rc::default() } else { step.prerequisites().collect() };
        Disk { overlay: self.clone(), known, succeeded, failed: step.command().after_failure }
    }
}

impl Disk {
    /// The same world, with this for its disk.
    pub fn host(&self, real: &Host) -> Host {
        if self.known == 0 { real.clone() } else { Host { files: Rc::new(self.clone()), ..real.clone() } }
    }

    /// The deeds that bear on a path, the latest first, and each as if it were done to that very path.
    fn history<'a>(&'a self, path: &'a str) -> impl Iterator<Item = Deed> + 'a {
        let latest_before = move |end: &usize| {
            let by_path = self.overlay.by_path.borrow();
            let latest = |places: &Vec<usize>| places[..places.partition_point(|place| place < end)].last().copied();
            paths::ancestors(path).filter_map(|above| latest(by_path.get(above)?)).max()
        };
        let places = std::iter::successors(latest_before(&self.known), latest_before);
        places.filter_map(move |place| self.overlay.deeds.borrow()[place].for_path(path, &*self.overlay.real))
    }

    /// The deeds at and beneath a path, the earliest first.
    fn beneath(&self, folder: &str) -> Vec<Rc<Deed>> {
        let (deeds, by_path) = (self.overlay.deeds.borrow(), self.overlay.by_path.borrow());
        let nearby = by_path.range(folder.to_owned()..).take_while(|(path, _)| path.starts_with(folder));
        let within = nearby.filter(|(path, _)| paths::is_within(path, folder));
        let mut places: Vec<usize> = within.flat_map(|(_, places)| places).copied().collect();
        places.sort_unstable();
        places.into_iter().take_while(|place| *place < self.known).map(|place| deeds[place].clone()).collect()
    }

    /// Whether the deed is known to leave nothing at its path.
    fn clears(&self, deed: &Deed) -> bool {
        match deed.effect {
            Effect::Removed { is_certain } => is_certain && self.succeeded.contains(&deed.command),
            Effect::Tested { succeeds_if_missing: true } => self.succeeded.contains(&deed.command),
            Effect::Tested { succeeds_if_missing: false } => self.failed == Some(deed.command),
            _ => false,
        }
    }

    /// Where a path leads by way of the line's own links. `None` if it passes through none.
    pub fn through_links(&self, path: &str, follows_last: bool) -> Option<String> {
        let real = &self.overlay.real;
        let step = |path: &String| {
            let place = real.locate(path);
            let (link, destination) = self.history(&place).find_map(|deed| match deed.effect {
                Effect::Linked { link, destination } => Some(Some((link, destination))),
                _ => self.clears(&deed).then_some(None),
            })??;
            let rest = paths::relative(&place, &link).filter(|rest| follows_last || !rest.is_empty())?;
            Some(paths::resolve(&destination, rest))
        };
        let start = (self.known > 0).then(|| paths::normalize(path));
        std::iter::successors(start, step).take(MAX_LINKS).skip(1).last()
    }

    /// The file on the real disk of which this one is a copy, or which was moved here.
    pub fn origin(&self, path: &str) -> Option<String> {
        if self.known == 0 { None } else { self.arrival(&self.real_path(path)).map(|(origin, _)| origin) }
    }

    /// The same, and whether it was moved. Every earlier command is taken to have succeeded.
    fn arrival(&self, place: &str) -> Option<(String, bool)> {
        self.history(place).find_map(|deed| match deed.effect {
            Effect::Arrived { origin, is_move, .. } => Some(Some((origin, is_move))),
            Effect::Removed { .. } | Effect::Written { change: Change::Replace, .. } => Some(None),
            _ => None,
        })?
    }

    /// The paths at or beneath these to which the line has copied, moved or packed something.
    pub fn arrivals(&self, places: &[String]) -> Vec<String> {
        let deeds = places.iter().filter(|_| self.known > 0).flat_map(|place| self.beneath(place));
        let arrivals = deeds.filter(|deed| matches!(deed.effect, Effect::Arrived { .. } | Effect::Packed(_)));
        arrivals.map(|deed| deed.path.clone()).collect()
    }

    /// The files and folders that the line has moved to these paths, by the paths that they have now.
    pub fn moved_into(&self, places: &[String]) -> Vec<String> {
        let all = self.arrivals(places).into_iter().chain(places.iter().filter(|_| self.known > 0).cloned());
        all.filter_map(|place| self.arrival(&place)).filter_map(|(origin, is_move)| is_move.then_some(origin)).collect()
    }

    /// What surely has a whole copy by now, other than in the places that are `doomed`.
    pub fn copies(&self, doomed: &[String]) -> Copies {
        let doomed = Copies(doomed.iter().filter(|_| self.known > 0).cloned().collect());
        let above_doomed: HashSet<&str> = doomed.0.iter().flat_map(|place| paths::ancestors(place)).collect();
        let deeds = self.overlay.deeds.borrow();
        let mut copies: BTreeMap<&str, &[String]> = BTreeMap::new();
        let keeps_content = |deed: &Deed| matches!(deed.effect, Effect::Tested { .. } | Effect::MadeFolder);
        for deed in deeds[..self.known].iter().filter(|deed| !keeps_content(deed)) {
            // A copy is spoilt by whatever happens to it, to a folder above it or to a file in it.
            let nearby = copies.range(deed.path.as_str()..).take_while(|(path, _)| path.starts_with(&deed.path));
            let within: Vec<&str> = nearby.map(|it| *it.0).filter(|path| paths::is_within(path, &deed.path)).collect();
            within.into_iter().chain(paths::ancestors(&deed.path)).for_each(|path| _ = copies.remove(path));
            let originals = match &deed.effect {
                Effect::Arrived { origin, is_whole: true, .. } => std::slice::from_ref(origin),
                Effect::Packed(members) => members,
                _ => continue,
            };
            if self.succeeded.contains(&deed.command) && !doomed.keep(&deed.path) && !above_doomed.contains(&*deed.path)
            {
                copies.insert(&deed.path, originals);
            }
        }
        Copies(copies.into_values().flatten().cloned().collect())
    }

    /// Whether the path is not there now, and the line makes it or a folder above it out of nothing.
    pub fn is_new(&self, place: &str) -> bool {
        let mut missing = paths::ancestors(place).take_while(|above| self.overlay.real.entry(above).is_none());
        self.known > 0
            && missing.any(|above| self.entry(above).is_some())
            && self.arrival(place).is_none_or(|(_, is_move)| !is_move)
    }

    /// `None` if the line has not written to the file.
    pub fn written(&self, path: &str) -> Option<Written> {
        let place = Some(path).filter(|_| self.known > 0).map(|path| self.real_path(path))?;
        let (mut texts, mut are_added) = (Vec::new(), true);
        for deed in self.history(&place).take_while(|deed| !matches!(deed.effect, Effect::Arrived { .. })) {
            let Effect::Written { change, text } = deed.effect else { continue };
            texts.push((deed.command, text));
            if change == Change::Replace {
                are_added = false;
                break;
            }
        }
        texts.reverse();
        (!texts.is_empty()).then_some(Written { texts, are_added })
    }
}

impl Copies {
    pub fn keep(&self, file: &str) -> bool {
        !self.0.is_empty() && paths::ancestors(file).any(|above| self.0.contains(above))
    }
}

impl Files for Disk {
    fn home(&self) -> Option<&str> {
        self.overlay.real.home()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.overlay.real.variable(name)
    }

    fn variables(&self) -> Vec<(String, String)> {
        self.overlay.real.variables()
    }

    fn real_path(&self, path: &str) -> String {
        self.overlay.real.real_path(self.through_links(path, true).as_deref().unwrap_or(path))
    }

    fn entry(&self, path: &str) -> Option<Entry> {
        let real = &self.overlay.real;
        if self.known == 0 {
            return real.entry(path);
        }
        let place = self.real_path(path);
        let found = self.history(&place).find_map(|deed| match &deed.effect {
            Effect::MadeFolder => Some(Some(Entry::Folder)),
            Effect::Arrived { origin, .. } => Some(real.entry(origin).or(Some(Entry::File))),
            Effect::Written { change: Change::Edit, .. } => None,
            Effect::Written { .. } | Effect::Packed(_) => Some(Some(Entry::File)),
            _ => self.clears(&deed).then_some(None),
        });
        found.unwrap_or_else(|| real.entry(&place))
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.read_at_most(path, crate::bounds::MAX_FILE)
    }

    fn read_at_most(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let before =
            || self.overlay.real.read_at_most(&self.origin(path).unwrap_or_else(|| self.real_path(path)), limit);
        match self.written(path) {
            None => before(),
            Some(written) if written.texts.iter().any(|(_, text)| text.is_none()) => Err(io::ErrorKind::Other.into()),
            Some(written) if written.are_added => Ok([before().unwrap_or_default(), written.text().into()].concat()),
            Some(written) => Ok(written.text().into()),
        }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Ok(self.entries(folder, usize::MAX)?.into_iter().map(|entry| entry.name).collect())
    }

    fn entries(&self, folder: &str, limit: usize) -> io::Result<Vec<Listed>> {
        let (real, place) = (&self.overlay.real, self.real_path(folder));
        let (own, deeds, origin) = (real.entries(&place, limit), self.beneath(&place), self.origin(&place));
        if deeds.is_empty() && origin.is_none() {
            return own;
        }
        let arrived = origin.and_then(|origin| real.entries(&origin, limit).ok());
        let mut all: BTreeMap<String, Kind> =
            own.into_iter().chain(arrived).flatten().map(|entry| (entry.name, entry.kind)).collect();
        for deed in deeds.iter().filter(|deed| paths::parent(&deed.path) == Some(&place)) {
            let name = paths::basename(&deed.path).to_owned();
            match self.entry(&deed.path) {
                _ if matches!(deed.effect, Effect::Linked { .. }) => all.insert(name, Kind::Link),
                Some(entry) => Some(*all.entry(name).or_insert(entry.into())),
                None => all.remove(&name),
            };
        }
        Ok(all.into_iter().take(limit).map(|(name, kind)| Listed { name, kind }).collect())
    }
}
