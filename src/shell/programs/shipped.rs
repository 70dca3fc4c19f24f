//! The table that the build made of `programs/*.yaml`. An entry is decoded when it is first asked for.
//!
//! The rows hold offsets, not pointers, so the loader has nothing to relocate when the program starts.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::entry::Entry;

pub struct Row {
    name_at: u32,
    name_length: u8,
    entry_at: u32,
    pub is_alias: bool,
}

include!(concat!(env!("OUT_DIR"), "/programs.rs"));
static NAMES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/programs.names"));
static ENTRIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/programs.entries"));

thread_local! {
    static DECODED: RefCell<BTreeMap<u32, Option<Arc<Entry>>>> = const { RefCell::new(BTreeMap::new()) };
}

pub fn row(name: &str) -> Option<&'static Row> {
    let name_of = |row: &Row| &NAMES[row.name_at as usize..][..usize::from(row.name_length)];
    // Most names differ in their first letters, where a call to `memcmp` would take longer than the comparison.
    ROWS.binary_search_by(|row| name_of(row).iter().cmp(name.as_bytes())).ok().map(|found| &ROWS[found])
}

impl Row {
    pub fn entry(&self) -> Option<Arc<Entry>> {
        let decode = || postcard::from_bytes(&ENTRIES[self.entry_at as usize..]).ok().map(Arc::new);
        DECODED.with_borrow_mut(|decoded| decoded.entry(self.entry_at).or_insert_with(decode).clone())
    }
}
