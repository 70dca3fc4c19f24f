//! What is known of a function that the line defines: its parameters, and what its calls give them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::variables::Meaning;
use crate::shell::{Dialect, syntax};

/// By name.
pub type Functions = BTreeMap<String, Function>;

#[derive(Default)]
pub struct Function {
    /// It runs its arguments as a command, as `retry() { "$@" || "$@"; }` does, after it has shifted so many away.
    pub runs_arguments_after: Option<usize>,
    /// It declares parameters, or its body uses `$@` or one of `$1` to `$9`.
    pub uses_parameters: bool,
    /// In PowerShell, the parameters that it declares.
    pub signature: Vec<Declared>,
    /// All its calls so far, taken together.
    pub calls: Option<Calls>,
}

pub struct Declared {
    /// In lower case, and without the `$`.
    pub name: String,
    /// It takes no value.
    pub is_switch: bool,
}

pub struct Calls {
    /// One that is left out is empty.
    pub parameters: Vec<Meaning>,
    /// `None` unless they all run in one known folder.
    pub cwd: Option<Rc<str>>,
}

impl Function {
    pub fn is_given_parameters(&self) -> bool {
        self.uses_parameters && self.calls.is_some()
    }

    pub fn add_call(&mut self, mut call: Calls) {
        if let Some(earlier) = self.calls.take() {
            call.parameters.iter_mut().zip(&earlier.parameters).for_each(|(now, before)| now.or(before));
            call.cwd.take_if(|cwd| earlier.cwd.as_ref() != Some(cwd));
        }
        self.calls = Some(call);
    }
}

/// The names that a whole line may assign. A function's body is walked before most of those assignments are.
#[derive(Default)]
pub struct Assignments {
    pub counts: BTreeMap<String, usize>,
    /// Those that it assigns somewhere without `local`.
    pub not_local: BTreeSet<String>,
}

impl Assignments {
    pub fn of(line: &str, dialect: Dialect) -> Assignments {
        let mut all = Assignments::default();
        for statement in line.split([';', '&', '\n']) {
            let is_local = statement.rsplit("{ ").next().is_some_and(|last| last.trim_start().starts_with("local "));
            for name in syntax::assigned_names(statement, dialect) {
                if !is_local {
                    all.not_local.insert(name.clone());
                }
                *all.counts.entry(name).or_default() += 1;
            }
        }
        all
    }
}
