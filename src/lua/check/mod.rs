//! Mistakes that Lua accepts and that leave a rule dead, found without running anything.
//!
//! A warning has to be right nearly always, so whatever cannot be told from the code alone is let be.

mod names;
mod scopes;
mod search;
mod shapes;
mod values;

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::errors;
use crate::rules::{Predicate, Rule};
use crate::text::diagnostic::Diagnostic;
use search::{Findings, search};

/// What is wrong with a rule's predicate and with the user's modules that it requires.
pub fn check(rule: &Rule) -> Vec<Diagnostic> {
    let mut found = Findings { modules: Vec::from_iter(rule.predicate.clone()), ..Findings::default() };
    let mut seen = BTreeSet::new();
    while let Some(source) = found.modules.pop() {
        if !seen.insert(source.path.clone()) {
            continue;
        }
        let chunks = RefCell::default();
        match errors::load(&mlua::Lua::new(), &chunks, &source) {
            Ok(_) => search(&source, rule, seen.len() == 1, &mut found),
            Err(error) => found.problems.push(errors::diagnose(&error, &chunks.borrow(), &source)),
        }
    }
    // A module may set a global for the predicate.
    let undefined = found.undefined.into_iter().filter(|(name, _)| !found.globals.contains(name));
    found.problems.into_iter().chain(found.lost_answers).chain(undefined.map(|(_, problem)| problem)).collect()
}

/// Why a predicate came to no answer, if that is a mistake: one was made and not returned, or nothing is.
pub fn lost_answer(rule: &Rule, predicate: &Predicate) -> Option<Diagnostic> {
    let mut found = Findings::default();
    search(predicate, rule, true, &mut found);
    found.lost_answers.into_iter().next()
}

/// Whether the code looks as if it ended in a function's definition, and so is worth a parse.
pub fn ends_in_function(code: &str) -> bool {
    let opens_statement = |line: &&str| line.starts_with(char::is_alphabetic) && !line.starts_with("end");
    let last = code.lines().rfind(opens_statement).unwrap_or_default();
    last.contains("function") && !last.starts_with("return")
}
