//! Compiles `programs/*.yaml` into the sorted table that `src/shell/programs/shipped.rs` searches.

#![allow(dead_code, reason = "the build uses only part of the files that it shares with the library")]

#[path = "../src/shell/programs/entry.rs"]
pub mod entry;
#[path = "../src/shell/programs/format.rs"]
mod format;
#[path = "../src/shell/programs/values.rs"]
mod values;
#[path = "../src/shell/programs/vocabulary.rs"]
pub mod vocabulary;
#[path = "../src/shell/programs/words.rs"]
mod words;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use entry::Entry;

pub fn compile(out: &Path) -> Result<(), Box<dyn Error>> {
    let table = read_all()?;
    let (mut names, mut entries, mut rows) = (String::new(), Vec::new(), String::new());
    for (name, entry) in &table {
        let (name_at, length, entry_at, is_alias) = (names.len(), name.len(), entries.len(), entry.same_as.is_some());
        rows += &format!(
            "Row {{ name_at: {name_at}, name_length: {length}, entry_at: {entry_at}, is_alias: {is_alias} }},\n"
        );
        names += name;
        entries.extend(postcard::to_allocvec(entry)?);
    }
    fs::write(out.join("programs.names"), names)?;
    fs::write(out.join("programs.entries"), entries)?;
    fs::write(out.join("programs.rs"), format!("static ROWS: [Row; {}] = [\n{rows}];\n", table.len()))?;
    Ok(())
}

pub fn read_all() -> Result<BTreeMap<String, Entry>, Box<dyn Error>> {
    let mut table = BTreeMap::new();
    for file in walkdir::WalkDir::new("programs").sort_by_file_name() {
        let path = file?.into_path();
        if path.extension().is_none_or(|extension| extension != "yaml") {
            continue;
        }
        let entries =
            format::parse(&fs::read_to_string(&path)?).map_err(|error| format!("{}: {error}", path.display()))?;
        for entry in entries {
            table.entry(entry.name.clone()).or_insert_with(|| Entry::named(&entry.name)).add(entry);
        }
    }
    Ok(table)
}
