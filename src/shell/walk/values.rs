//! What expansions and words stand for, as far as the line and its surroundings tell.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::printout::Printout;
use super::scanned::Scanned;
use super::state::Walk;
use super::variables::{Meaning, Variable, is_one_operand};
use crate::shell::text::{Origin, Text};
use crate::shell::{Dialect, Word, listed, syntax};
use crate::text::paths;

impl Walk<'_> {
    /// The line's own variable of this name, if the present shell can see it.
    pub fn visible(&self, name: &str) -> Option<&Variable> {
        let scope = &self.scope;
        let inherited = |variable: &Variable| variable.exported && variable.shell >= scope.first_local_shell;
        self.variables.get(name).filter(|variable| variable.shell == scope.shell || inherited(variable))
    }

    pub fn lookup(&self, name: &str) -> Rc<Meaning> {
        let Some(variable) = self.visible(name) else {
            return Rc::new(match self.named_folder(name) {
                Some(folder) => Meaning::of(&paths::portable(&folder)),
                None if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => Meaning::outside(name),
                None => Meaning::default(),
            });
        };
        // By the time that a trap runs, the variable may hold something else.
        if self.scope.runs_later && self.may_change_before_call(name) {
            return Rc::new(variable.meaning.or_any_other());
        }
        variable.meaning.clone()
    }

    fn may_change_before_call(&self, name: &str) -> bool {
        let count = || {
            let mut counts = BTreeMap::new();
            for name in syntax::assigned_names(&self.line.text, self.setting.dialect) {
                *counts.entry(name).or_default() += 1;
            }
            counts
        };
        let is_local = self.functions.locals.as_ref().is_some_and(|locals| locals.contains(name));
        name != "$_" && !is_local && self.assignments.get_or_init(count).get(name) != Some(&1)
    }

    /// The value of a variable from outside the line that names a folder. No other is looked up, as it may be a secret.
    fn named_folder(&self, variable: &str) -> Option<String> {
        let (outside, home) = (self.setting.outside, self.home().unwrap_or_default());
        let (drive, home_path) = home.split_at(home.find('/').unwrap_or(0));
        let usual_on_windows = match variable {
            _ if self.scope.remote => return None,
            "PWD" => return self.place.cwd.as_deref().map(str::to_owned),
            "OLDPWD" => return self.place.previous.as_deref().map(str::to_owned),
            "HOME" => return self.home().map(str::to_owned),
            _ if listed::folder_variables(variable) => return outside.variable(variable),
            "USERPROFILE" => home.to_owned(),
            "TEMP" | "TMP" if drive.is_empty() => "/tmp".to_owned(),
            "TEMP" | "TMP" => format!("{home}/AppData/Local/Temp"),
            "HOMEDRIVE" => drive.to_owned(),
            "HOMEPATH" => home_path.to_owned(),
            "APPDATA" => format!("{home}/AppData/Roaming"),
            "LOCALAPPDATA" => format!("{home}/AppData/Local"),
            "PROGRAMDATA" => "C:/ProgramData".to_owned(),
            "PROGRAMFILES" => "C:/Program Files".to_owned(),
            "PROGRAMFILES(X86)" => "C:/Program Files (x86)".to_owned(),
            "SYSTEMDRIVE" => "C:".to_owned(),
            "SYSTEMROOT" | "WINDIR" => "C:/Windows".to_owned(),
            _ => return outside.project_folder(variable),
        };
        // An agent may start its hooks with fewer variables than its shell has.
        let is_usual = self.scope.dialect != Dialect::Posix || !drive.is_empty() || variable == "USERPROFILE";
        outside.variable(variable).or((is_usual && home.contains('/')).then_some(usual_on_windows))
    }

    /// What `~` and `$HOME` stand for.
    pub fn home(&self) -> Option<&str> {
        match self.variables.get("HOME") {
            _ if self.scope.remote => None,
            Some(assigned) => assigned.meaning.single(),
            None => self.setting.home,
        }
    }

    /// The file that is being read, if the line is a script's.
    pub fn script_path(&self) -> Option<&str> {
        self.setting.parameters.first().filter(|_| self.scope.shell == 0).map(|path| path.value.as_str())
    }

    /// The outside variables and the commands that flow into a text.
    pub fn flows_into(&self, text: &Text) -> Meaning {
        let variables: BTreeSet<&String> = self.expansions_in(text).flat_map(|it| &it.variables).collect();
        let sources: BTreeSet<usize> = self.expansions_in(text).flat_map(|it| &it.sources).copied().collect();
        let variables = variables.into_iter().cloned().collect();
        Meaning { variables, sources: sources.into_iter().collect(), ..Meaning::default() }
    }

    fn expansions_in(&self, text: &Text) -> impl Iterator<Item = &Meaning> {
        text.expansions().filter_map(|start| Some(&*self.expansions.get(&start)?.meaning))
    }

    /// Whether all that is unknown in a word is a number or the unchanged output of a command.
    fn expands_only_sources(&self, word: &Scanned) -> bool {
        let is_plain = |(_, origin)| match origin {
            Origin::Computed { start, .. } => self.expansions.get(&start).is_some_and(|it| it.meaning.only_sources),
            _ => true,
        };
        !word.unknown && word.text.pieces(word.text.all()).all(is_plain)
    }

    pub fn meaning(&self, word: &Scanned) -> Meaning {
        let mut meaning =
            Meaning { values: vec![String::new()], complete: !word.unknown, ..self.flows_into(&word.text) };
        meaning.glob = word.glob || self.expansions_in(&word.text).any(|expansion| expansion.glob);
        meaning.only_sources = self.expands_only_sources(word);
        for (range, origin) in word.text.pieces(word.text.all()) {
            let piece = &word.value()[range.clone()];
            if let Origin::Computed { start, .. } = origin {
                // A nested shell may have cut the expansion into pieces.
                let whole = self.expansions.get(&start).filter(|expansion| expansion.len == piece.len());
                meaning.complete &= whole.is_some_and(|expansion| expansion.meaning.complete);
                meaning.append(whole.map_or(&[][..], |expansion| &expansion.meaning.values));
            } else {
                meaning.only_sources &=
                    is_one_operand(piece) || range.start > 0 && !piece.contains(char::is_whitespace);
                meaning.append(&[piece]);
            }
        }
        meaning
    }

    /// The texts and the meaning of a variable that gets each of these words in turn, or all of them as a list.
    pub fn any_of(&mut self, words: &[Scanned]) -> (Printout, Meaning) {
        let mut texts = Printout::empty();
        let mut meaning = if words.is_empty() { Meaning::default() } else { Meaning::none() };
        for word in words {
            self.classify(word, None);
            texts.append(word.printout());
            meaning.or(&self.meaning(word));
        }
        (texts, meaning)
    }

    /// As `to_word`, for a word that may be a path, in which PowerShell and cmd take a backslash for a slash.
    pub fn to_path(&self, scanned: &Scanned) -> Word {
        let mut word = self.to_word(scanned);
        if self.scope.dialect != Dialect::Posix {
            for value in word.choices.iter_mut().chain([&mut word.value]).filter(|value| value.contains('\\')) {
                // A share keeps the two that it begins with.
                *value = value.replace('\\', "/");
                if value.starts_with("//") {
                    value.replace_range(..2, "\\\\");
                }
            }
        }
        word
    }

    pub fn to_word(&self, scanned: &Scanned) -> Word {
        let mut word = Word { glob: scanned.glob, backticks: scanned.backticks, ..Word::literal(scanned.value()) };
        if !scanned.unknown && scanned.text.expansions().next().is_none() {
            return word;
        }
        let mut meaning = self.meaning(scanned);
        if meaning.single().is_some() {
            word.value = meaning.values.remove(0);
        } else {
            let mut pieces = scanned.text.pieces(scanned.text.all());
            let first_unknown = pieces.find(|(_, origin)| matches!(origin, Origin::Computed { .. }));
            word.known_len = first_unknown.map_or(0, |(range, _)| range.start);
            word.computed = true;
            word.may_split = scanned.may_split;
            word.only_sources = self.expands_only_sources(scanned);
            word.complete = meaning.complete;
            word.choices = meaning.values;
            word.splits_choices = scanned.was_split;
            // A word such as `~alice` or `{1..9}` has no value that could be filled in.
            word.choices.retain(|choice| *choice != word.value);
        }
        word.variables = meaning.variables;
        word.sources = meaning.sources;
        word
    }
}
