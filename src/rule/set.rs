//! The rules in force. A file whose gate is known is not read until a call gets through that gate.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Gate, Origin, Rule};
use crate::programs::Programs;

/// A set of rules, in the order that they apply.
#[derive(Debug, Default)]
pub struct Rules {
    pub(crate) entries: Vec<Entry>,
    pub(crate) programs: Arc<Programs>,
}

#[derive(Debug)]
pub struct Entry {
    pub gate: Gate,
    /// From the origin's folder.
    path: &'static Path,
    origin: Arc<Origin>,
    rule: OnceLock<Option<Box<Rule>>>,
}

impl Entry {
    #[cfg(unix)]
    pub fn unread(path: &'static Path, origin: Arc<Origin>, gate: Gate) -> Entry {
        Entry { gate, path, origin, rule: OnceLock::new() }
    }

    pub fn rule(&self) -> Option<&Rule> {
        self.rule.get_or_init(|| Rule::read(&self.origin.folder.join(self.path), &self.origin).map(Box::new)).as_deref()
    }
}

impl From<Rule> for Entry {
    fn from(rule: Rule) -> Entry {
        let (gate, origin) = (Gate::of(Some(&rule)), rule.origin.clone());
        Entry { gate, path: Path::new(""), origin, rule: OnceLock::from(Some(Box::new(rule))) }
    }
}

impl Rules {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.entries.iter().filter_map(Entry::rule)
    }
}
