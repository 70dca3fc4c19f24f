//! A cache of what a rules folder holds, so that a call reads only the rules that could concern it.
//!
//! It is believed only while every file and folder has the size and times that it had. A file that had changed
//! just before it was read may change again within the same tick of the clock, so it is not believed until it has
//! been read once more, as git does. Whatever else is wrong with the cache only costs time.
//!
//! The file is a [`Stored`] and a checksum.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

use super::folder::{Contents, File, Header};
use super::freshness::{Freshness, Watched};
use crate::bounds::MAX_OWN_FILE;
use crate::rules::{Entry, Origin};
use crate::text::records;
use crate::world::disk;
use crate::world::stamp::{self, Stamps};

#[derive(Default, Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    header: Header<'a>,
    /// A [`Watched`] record for each file and folder whose change could change a verdict.
    watched: &'a [u8],
    /// A [`File`] record for every file and folder.
    files: &'a [u8],
}

/// The index's file, and a digest of all else that it depends on: the program, and whose rules they are.
fn identity(origin: &Origin) -> Option<(PathBuf, u64)> {
    let folder = std::path::absolute(&origin.folder).ok()?;
    let name = xxh3_64(folder.as_os_str().as_encoded_bytes()) ^ u64::from(origin.project.is_some());
    Some((disk::cache_folder()?.join(format!("{name:016x}.index")), stamp::of_program()? ^ name))
}

fn checksum(body: &[u8], seed: u64) -> [u8; 8] {
    (xxh3_64(body) ^ seed).to_le_bytes()
}

/// Entries borrow from the index, so it is never freed. The hook reads it once and exits.
fn read(file: &Path, seed: u64) -> Option<&'static [u8]> {
    let (body, sum) = disk::read(file, MAX_OWN_FILE).ok()?.leak().split_last_chunk()?;
    (checksum(body, seed) == *sum).then_some(body)
}

fn write(file: &Path, seed: u64, mut body: Vec<u8>) -> Option<()> {
    body.extend(checksum(&body, seed));
    let folder = file.parent()?;
    if !file.exists() {
        disk::create_private(folder).ok()?;
        disk::sweep(folder);
    }
    disk::save_private(file, &body).ok()
}

/// Adds the entries of a folder's files. `None`, with nothing added, where there can be no index.
pub fn load(origin: &Arc<Origin>, entries: &mut Vec<Entry>) -> Option<Header<'static>> {
    let stamps = Stamps::open(&origin.folder)?;
    let (file, seed) = identity(origin)?;
    let (header, new_index) = apply(origin, &stamps, read(&file, seed).unwrap_or_default(), entries);
    if let Some(body) = new_index {
        write(&file, seed, body);
    }
    Some(header)
}

/// Adds the entries, with what help the stored index can give. Also returns any index to store in its place.
pub fn apply(
    origin: &Arc<Origin>,
    stamps: &Stamps,
    stored: &'static [u8],
    entries: &mut Vec<Entry>,
) -> (Header<'static>, Option<Vec<u8>>) {
    let Stored { header, watched, files } = postcard::from_bytes(stored).unwrap_or_default();
    let count = header.file_count.min(files.len());
    let freshness = Freshness::start(&origin.folder, watched, count);
    let before = entries.len();
    entries.reserve(count + header.shipped.len());
    entries.extend(records::decode(files).filter_map(|file: File<'static>| file.into_entry(origin)));
    if freshness.finds_no_change(stamps) {
        return (header, None);
    }
    entries.truncate(before);

    let earlier = Contents { header, files: records::decode(files).collect(), faults: Vec::new() };
    let contents = Contents::read(origin, Some(stamps), earlier);
    let body = encode(&contents).filter(|body| body != stored);
    (contents.into_entries(origin, entries), body)
}

/// `None` if nothing in it could be used again.
fn encode(contents: &Contents) -> Option<Vec<u8>> {
    if contents.header.shipped.is_empty() && contents.files.iter().all(|file| file.stamp == stamp::UNSETTLED) {
        return None;
    }
    let watched = contents.files.iter().filter(|file| file.watched);
    let watched = records::encode(watched.map(|file| Watched { path: &file.path, digest: file.stamp })).ok()?;
    postcard::to_allocvec(&(&contents.header, watched, records::encode(&contents.files).ok()?)).ok()
}
