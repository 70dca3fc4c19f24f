//! The names in a repository's index. Rules ask about them on everyday calls, where starting git would take longer
//! than all the rest. So the plain layouts (gitformat-index, versions 2 to 4) are read here, and git lists any other.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::rc::Rc;
use std::time::SystemTime;

use super::folder::GitFolder;
use super::run::Run;
use crate::paths;

const MAX_SIZE: u64 = 512 << 20;
const SUBMODULE_MODE: [u8; 4] = 0o160_000_u32.to_be_bytes();

#[derive(Default)]
pub struct Index {
    /// The names, one after another, and where each is. Git keeps them sorted.
    text: Vec<u8>,
    names: Vec<Range<u32>>,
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
            Ok(found) if found.is_file() && found.len() <= MAX_SIZE => {
                Stamp { path, size: found.len(), modified: found.modified()? }
            }
            Ok(_) => return Err(io::Error::other(format!("{path} is not a file of at most {} MiB", MAX_SIZE >> 20))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Rc::default()),
            Err(error) => return Err(error),
        };
        let known =
            LAST_READ.with_borrow(|last| last.as_ref().filter(|last| last.0 == stamp).map(|last| last.1.clone()));
        if let Some(index) = known {
            return Ok(index);
        }
        let hash_size = if folder.settings()?.contains("objectformat = sha256") { 32 } else { 20 };
        // The file ends in a hash of all the rest.
        let body = File::open(&stamp.path)?.take(stamp.size.saturating_sub(hash_size as u64));
        let index = match Index::decode(&mut BufReader::with_capacity(1 << 16, body), hash_size) {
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
            index.push(name.as_bytes(), details.starts_with("160000")).ok_or(io::ErrorKind::FileTooLarge)?;
        }
        Ok(index)
    }

    /// `None` for a damaged file, and for a split or sparse index, which does not hold all the names.
    fn decode(file: &mut impl BufRead, hash_size: usize) -> Option<Index> {
        let (signature, version, count) = (bytes(file)?, number(file)?, number(file)?);
        if signature != *b"DIRC" || !(2..=4).contains(&version) {
            return None;
        }
        let mut index = Index::default();
        // Ten numbers, of which the seventh is the mode; a hash; and two bytes of flags.
        let mut head = vec![0; 40 + hash_size + 2];
        let mut name = Vec::new();
        for _ in 0..count {
            file.read_exact(&mut head).ok()?;
            let has_more_flags = head[40 + hash_size] & 0x40 != 0;
            let more_flags = if has_more_flags { bytes::<2>(file)?.len() } else { 0 };
            // Version 4 says how much to cut from the name before, and then gives only the new ending.
            let cut = if version == 4 { variable_number(file)? } else { name.len() };
            name.truncate(name.len().checked_sub(cut)?);
            let size = head.len() + more_flags + file.read_until(0, &mut name).ok()?;
            name.pop().filter(|end| *end == 0)?;
            index.push(&name, head[24..28] == SUBMODULE_MODE)?;
            if version < 4 {
                file.read_exact(&mut [0; 8][..size.next_multiple_of(8) - size]).ok()?;
            }
        }
        // An extension that a reader must understand has a name in lower case.
        while !file.fill_buf().ok()?.is_empty() {
            let ([first, _, _, _], size) = (bytes(file)?, u64::from(number(file)?));
            if !first.is_ascii_uppercase() || io::copy(&mut file.by_ref().take(size), &mut io::sink()).ok()? < size {
                return None;
            }
        }
        Some(index)
    }

    /// `None` once the names take too much room.
    fn push(&mut self, name: &[u8], is_submodule: bool) -> Option<()> {
        // A file in conflict has an entry for each side.
        if self.names.last().is_some_and(|last| self.name(last) == name) {
            return Some(());
        }
        let start = self.text.len();
        self.text.extend_from_slice(name);
        self.names.push(start as u32..self.text.len() as u32);
        if is_submodule {
            self.submodules.push(String::from_utf8_lossy(name).into_owned());
        }
        (self.text.len() as u64 <= MAX_SIZE).then_some(())
    }

    fn name(&self, range: &Range<u32>) -> &[u8] {
        &self.text[range.start as usize..range.end as usize]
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

fn bytes<const N: usize>(file: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

fn number(file: &mut impl Read) -> Option<u32> {
    bytes(file).map(u32::from_be_bytes)
}

/// Seven bits a byte, the highest first. Each byte that says "more" also adds one.
fn variable_number(file: &mut impl Read) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let [byte] = bytes(file)?;
        value = value.checked_mul(128)?.checked_add(usize::from(byte & 0x7f))?;
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?;
    }
}
