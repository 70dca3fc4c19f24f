//! The names in a repository's index. Rules ask about them on everyday calls, where starting git would take longer
//! than all the rest. So the plain layouts (gitformat-index, versions 2 to 4) are read here, and git lists any other.

use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use super::folder::GitFolder;
use super::run::Run;
use crate::host::disk;
use crate::paths;

const MAX_SIZE: u64 = 512 << 20;
const SUBMODULE_MODE: u32 = 0o160_000;

#[derive(Default)]
pub struct Index {
    /// The names, one after another, and where each is. Git keeps them sorted.
    text: Vec<u8>,
    names: Vec<Range<usize>>,
    pub submodules: Vec<String>,
}

/// Tells one state of an index file from another.
#[derive(PartialEq)]
struct Stamp {
    path: String,
    size: u64,
    modified: SystemTime,
}

thread_local! {
    static LAST_READ: RefCell<Option<(Stamp, Rc<Index>)>> = const { RefCell::new(None) };
}

impl Index {
    pub fn of(root: &str) -> io::Result<Rc<Index>> {
        let folder = GitFolder::of(root);
        let path = paths::join(&folder.own, "index");
        let stamp = match std::fs::metadata(&path) {
            Ok(found) => Stamp { path, size: found.len(), modified: found.modified()? },
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Rc::default()),
            Err(error) => return Err(error),
        };
        let known =
            LAST_READ.with_borrow(|last| last.as_ref().filter(|last| last.0 == stamp).map(|last| last.1.clone()));
        if let Some(index) = known {
            return Ok(index);
        }
        let hash_size = if folder.settings()?.contains("objectformat = sha256") { 32 } else { 20 };
        let index = match Index::decode(&disk::read(Path::new(&stamp.path), MAX_SIZE)?, hash_size) {
            Some(index) => Rc::new(index),
            None => Rc::new(Index::listed_by_git(root)?),
        };
        LAST_READ.set(Some((stamp, index.clone())));
        Ok(index)
    }

    fn listed_by_git(root: &str) -> io::Result<Index> {
        let mut index = Index::default();
        for record in Run::new(root, &["ls-files", "-z", "--stage"]).records()? {
            let (details, name) = record.split_once('\t').unwrap_or_default();
            index.push(name.as_bytes(), details.starts_with("160000"));
        }
        Ok(index)
    }

    /// `None` for a damaged file, and for a split or sparse index, which does not hold all the names.
    fn decode(bytes: &[u8], hash_size: usize) -> Option<Index> {
        let number = |at: usize| Some(u32::from_be_bytes(bytes.get(at..at + 4)?.try_into().ok()?));
        let version = number(4).filter(|version| bytes.starts_with(b"DIRC") && (2..=4).contains(version))?;
        let mut index = Index { text: Vec::with_capacity(bytes.len() / 2), ..Index::default() };
        let mut name = Vec::new();
        let mut start = 12;
        for _ in 0..number(8)? {
            // Ten numbers, of which the seventh is the mode; a hash; two or four bytes of flags; then the name.
            let flags = start + 40 + hash_size;
            let mut at = flags + if bytes.get(flags)? & 0x40 == 0 { 2 } else { 4 };
            // Version 4 says how much to cut from the name before, and then gives only the new ending.
            let cut = if version == 4 { variable_number(bytes, &mut at)? } else { name.len() };
            name.truncate(name.len().checked_sub(cut)?);
            let end = at + memchr::memchr(0, bytes.get(at..)?)?;
            name.extend_from_slice(&bytes[at..end]);
            index.push(&name, number(start + 24)? == SUBMODULE_MODE);
            start = if version == 4 { end + 1 } else { start + (end + 1 - start).next_multiple_of(8) };
        }
        // An extension that a reader must understand has a name in lower case.
        while start + hash_size < bytes.len() {
            if !bytes[start].is_ascii_uppercase() {
                return None;
            }
            start += 8 + number(start + 4)? as usize;
        }
        (start + hash_size == bytes.len()).then_some(index)
    }

    fn push(&mut self, name: &[u8], is_submodule: bool) {
        // A file in conflict has an entry for each side.
        if self.names.last().is_some_and(|last| self.name(last) == name) {
            return;
        }
        self.names.push(self.text.len()..self.text.len() + name.len());
        self.text.extend_from_slice(name);
        if is_submodule {
            self.submodules.push(String::from_utf8_lossy(name).into_owned());
        }
    }

    fn name(&self, range: &Range<usize>) -> &[u8] {
        &self.text[range.clone()]
    }

    /// The names at or beneath a path from the root.
    pub fn within(&self, path: &str) -> impl Iterator<Item = String> {
        let from = |start: &str| &self.names[self.names.partition_point(|name| self.name(name) < start.as_bytes())..];
        let itself = from(path).first().filter(|name| self.name(name) == path.as_bytes());
        let folder = if path.is_empty() { String::new() } else { format!("{path}/") };
        let beneath = from(&folder).iter().take_while(move |name| self.name(name).starts_with(folder.as_bytes()));
        itself.into_iter().chain(beneath).map(|name| String::from_utf8_lossy(self.name(name)).into_owned())
    }
}

/// Seven bits a byte, the highest first. Each byte that says "more" also adds one.
fn variable_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value = value.checked_mul(128)?.checked_add(usize::from(byte & 0x7f))?;
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?;
    }
}
