//! What tells a SQLite database from other files: it has a journal beside it, and keeps its size when it loses its rows.

use std::io::Read;
use std::path::Path;

use crate::text::paths;

const MAGIC: &[u8] = b"SQLite format 3\0";
/// The rows of a larger database are not counted.
const MAX_READ: u64 = 1 << 20;
/// The first byte of a page that holds a table's rows.
const LEAF_OF_TABLE: u8 = 13;

/// The first bytes of a file, if it is a database.
fn start_of(file: &Path, most: u64) -> Option<Vec<u8>> {
    let (mut file, mut bytes) = (std::fs::File::open(file.is_file().then_some(file)?).ok()?, vec![0; 100]);
    file.read_exact(&mut bytes).ok().filter(|()| bytes.starts_with(MAGIC))?;
    file.take(most).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// The database whose journal this is, if that database is there. Only together are the two whole.
pub fn database_of(path: &str) -> Option<&str> {
    let database = ["-wal", "-shm", "-journal"].into_iter().find_map(|suffix| path.strip_suffix(suffix))?;
    start_of(&paths::to_native(database), 0).map(|_| database)
}

struct Fill {
    pages_in_use: u64,
    /// `None` in a large database.
    rows: Option<u64>,
}

fn fill_of(file: &Path) -> Option<Fill> {
    let bytes = start_of(file, MAX_READ)?;
    let number = |bytes: &[u8]| bytes.iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
    let (pages, free) = (number(&bytes[28..32]), number(&bytes[36..40]));
    let page_size = Some(number(&bytes[16..18])).filter(|size| *size >= 512).unwrap_or(1 << 16);
    // The first page has the schema.
    let leaves = bytes.chunks_exact(page_size as usize).skip(1).filter(|page| page[0] == LEAF_OF_TABLE);
    let rows = (pages * page_size <= MAX_READ).then(|| leaves.map(|page| number(&page[3..5])).sum());
    Some(Fill { pages_in_use: pages.saturating_sub(free), rows })
}

/// Whether a database has less than a third left of what its copy holds.
pub fn is_emptied(database: &Path, copy: &Path) -> bool {
    let Some(now) = fill_of(database) else { return false };
    let Some(before) = fill_of(copy) else { return false };
    3 * now.pages_in_use < before.pages_in_use
        || now.rows.zip(before.rows).is_some_and(|(now, before)| 3 * now < before)
}
