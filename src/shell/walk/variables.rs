//! The line's own variables, with the shell's scoping.
//!
//! Every change is logged, so that a subshell's can be undone and those of several branches merged, in time that
//! depends only on how many there were.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::bounds::{MAX_VALUE_BYTES, MAX_VALUES};
use crate::shell::is_in_name;
use crate::shell::word::{Values, Word};

/// Stands in for the random part of a temporary name.
pub const MADE_UP: &str = "XXXXXX";

/// What an expansion or a variable stands for. The default is a value of which nothing is known.
#[derive(Debug, Clone, Default)]
pub struct Meaning {
    /// The values that it may have.
    pub values: Vec<String>,
    /// It has no others.
    pub complete: bool,
    /// The values are globs, and it is one of their matches.
    pub glob: bool,
    /// It is made of numbers, the unchanged output of `sources`, and text with no blank and no leading dash.
    pub only_sources: bool,
    /// The variables from outside the line that flow into it.
    pub variables: Vec<String>,
    /// The commands whose output flows into it.
    pub sources: Vec<usize>,
}

impl Meaning {
    pub fn of(value: &str) -> Meaning {
        Meaning { values: vec![value.to_owned()], only_sources: is_one_operand(value), ..Meaning::none() }
    }

    pub fn number() -> Meaning {
        Meaning { only_sources: true, ..Meaning::default() }
    }

    /// That of a word of another line. Which of that line's commands flow into it is left out.
    pub fn of_word(word: &Word) -> Meaning {
        Meaning {
            values: word.candidates().to_vec(),
            complete: matches!(word.values(), Values::Known(_)),
            glob: word.glob,
            variables: word.variables.clone(),
            ..Meaning::default()
        }
    }

    /// No value yet: the start of a list of alternatives.
    pub fn none() -> Meaning {
        Meaning { complete: true, only_sources: true, ..Meaning::default() }
    }

    pub fn outside(name: &str) -> Meaning {
        Meaning { variables: vec![name.to_owned()], ..Meaning::default() }
    }

    pub fn single(&self) -> Option<&str> {
        if let ([value], true) = (&self.values[..], self.complete) { Some(value) } else { None }
    }

    /// It may be `other` instead.
    pub fn or(&mut self, other: &Meaning) {
        self.complete &= other.complete;
        self.glob |= other.glob;
        self.only_sources &= other.only_sources;
        for value in &other.values {
            if self.values.len() == MAX_VALUES {
                self.complete = false;
            } else if !self.values.contains(value) {
                self.values.push(value.clone());
            }
        }
        self.draws_on(other);
    }

    /// Whatever flows into `other` flows into it too.
    pub fn draws_on(&mut self, other: &Meaning) {
        add_new(&mut self.variables, &other.variables);
        add_new(&mut self.sources, &other.sources);
    }

    /// The same values, but it may have any other too.
    pub fn or_any_other(&self) -> Meaning {
        Meaning { complete: false, only_sources: false, ..self.clone() }
    }

    /// An unknown value that is made from this one.
    pub fn made_unknown(&self) -> Meaning {
        Meaning { variables: self.variables.clone(), sources: self.sources.clone(), ..Meaning::default() }
    }

    /// Each value, followed by each of `endings`.
    pub fn append(&mut self, endings: &[impl AsRef<str>]) {
        if let [ending] = endings {
            self.values.iter_mut().for_each(|value| value.push_str(ending.as_ref()));
        } else {
            self.complete &= self.values.len() * endings.len() <= MAX_VALUES;
            let joined = self.values.iter().flat_map(|start| endings.iter().map(|end| start.clone() + end.as_ref()));
            self.values = joined.take(MAX_VALUES).collect();
        }
        if self.values.iter().map(String::len).sum::<usize>() > MAX_VALUE_BYTES {
            self.values.clear();
            self.complete = false;
        }
    }
}

/// Whether a text such as `a[$(command)]` would run a command where bash takes it for a number or a variable's name.
pub fn has_code_in_subscript(text: &str) -> bool {
    let (bytes, mut depth) = (text.as_bytes(), 0usize);
    (1..bytes.len()).any(|at| {
        match bytes[at] {
            b'[' if depth > 0 || is_in_name(bytes[at - 1].into()) => depth += 1,
            b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > 0 && matches!(bytes[at..], [b'`', ..] | [b'$', b'(' | b'{', ..])
    })
}

pub fn is_one_operand(text: &str) -> bool {
    !text.starts_with('-') && !text.contains(char::is_whitespace)
}

fn add_new<T: PartialEq + Clone>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if list.len() < MAX_VALUES && !list.contains(item) {
            list.push(item.clone());
        }
    }
}

#[derive(Debug, Clone)]
pub struct Variable {
    pub meaning: Rc<Meaning>,
    /// Its values are the items of one array, and not alternatives.
    pub is_array: bool,
    pub exported: bool,
    /// How many shells deep it was set.
    pub shell: usize,
}

/// The variables that one branch of the line changed, as it left them.
pub type Changes = BTreeMap<String, Variable>;

#[derive(Debug, Default)]
pub struct Variables {
    now: BTreeMap<String, Variable>,
    /// Each name that was set, with what it held before.
    log: Vec<(String, Option<Variable>)>,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.now.get(name)
    }

    pub fn set(&mut self, name: &str, variable: Variable) {
        let before = self.now.insert(name.to_owned(), variable);
        self.log.push((name.to_owned(), before));
    }

    /// Changes a variable, if there is one of this name.
    pub fn change(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        if let Some(mut variable) = self.get(name).cloned() {
            change(&mut variable);
            self.set(name, variable);
        }
    }

    /// Keeps a variable's values, but only as candidates.
    pub fn doubt(&mut self, name: &str) {
        if self.get(name).is_some_and(|variable| variable.meaning.complete) {
            self.change(name, |variable| variable.meaning = Rc::new(variable.meaning.or_any_other()));
        }
    }

    /// The present place in the log.
    pub fn moment(&self) -> usize {
        self.log.len()
    }

    /// Goes back to an earlier moment, and returns what had changed since.
    pub fn undo(&mut self, moment: usize) -> Changes {
        let mut changes = Changes::new();
        for (name, before) in self.log.split_off(moment.min(self.log.len())).into_iter().rev() {
            let latest = match before {
                Some(before) => self.now.insert(name.clone(), before),
                None => self.now.remove(&name),
            };
            if let Some(latest) = latest {
                changes.entry(name).or_insert(latest);
            }
        }
        changes
    }

    /// Gives these variables back what they held at that moment, and leaves the others as they are.
    pub fn restore<'n>(&mut self, moment: usize, names: impl Iterator<Item = &'n str>) {
        let mut changes = self.undo(moment);
        names.for_each(|name| drop(changes.remove(name)));
        self.merge(&[changes]);
    }

    /// Exactly one of these branches was taken.
    pub fn merge(&mut self, branches: &[Changes]) {
        let mut merged: BTreeMap<&str, (Variable, usize)> = BTreeMap::new();
        for (name, variable) in branches.iter().flatten() {
            let (all, count) = merged.entry(name).or_insert_with(|| (variable.clone(), 0));
            all.or(variable);
            *count += 1;
        }
        for (name, (mut variable, count)) in merged {
            if count < branches.len() {
                match self.get(name) {
                    Some(before) => variable.or(before),
                    None => Rc::make_mut(&mut variable.meaning).or(&Meaning::outside(name)),
                }
            }
            self.set(name, variable);
        }
    }

    /// What has changed since that moment may or may not have happened.
    pub fn make_optional(&mut self, moment: usize) {
        let changes = self.undo(moment);
        self.merge(&[changes, Changes::new()]);
    }
}

impl Variable {
    fn or(&mut self, other: &Variable) {
        if !Rc::ptr_eq(&self.meaning, &other.meaning) {
            let meaning = Rc::make_mut(&mut self.meaning);
            meaning.or(&other.meaning);
            meaning.complete &= !self.is_array && !other.is_array;
        }
    }
}
