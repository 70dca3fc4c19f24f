//! What expansions and words stand for, as far as the line and its surroundings tell.

use std::rc::Rc;

use super::scanned::{Scanned, Splitting};
use super::state::{Expansion, Source, Walk};
use super::stream::Stream;
use super::variables::{Meaning, Variable};
use crate::paths;
use crate::shell::marks::Fill;
use crate::shell::syntax::Span;
use crate::shell::text::{Origin, Text};
use crate::shell::word::Word;

/// The variables that are looked up in the environment. Each names a folder, so none holds a secret.
pub const FOLDER_VARIABLES: [&str; 16] = [
    "CLAUDE_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "TMPDIR",
    "TMP",
    "TEMP",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "SYSTEMROOT",
    "WINDIR",
    "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
];

/// Whether a value means the same when another shell reads it again.
fn is_inert(value: &str) -> bool {
    !value.contains(['\n', ';', '&', '|', '<', '>', '(', ')', '$', '`', '\'', '"', '\\', '#', '{', '~'])
}

impl Walk<'_> {
    /// The line's own variable of this name, if the present shell can see it.
    pub(super) fn visible(&self, name: &str) -> Option<&Variable> {
        let scope = &self.scope;
        let inherited = |variable: &Variable| variable.exported && variable.shell >= scope.first_local_shell;
        self.values.get(name).filter(|variable| variable.shell == scope.shell || inherited(variable))
    }

    pub(super) fn lookup(&self, name: &str) -> Rc<Meaning> {
        let Some(variable) = self.visible(name) else { return Rc::new(self.look_outside(name)) };
        // A function runs later, when the variable may hold something else.
        if self.scope.in_function || self.values.is_unsteady(name) {
            return Rc::new(Meaning { complete: false, ..Meaning::clone(&variable.meaning) });
        }
        variable.meaning.clone()
    }

    fn look_outside(&self, name: &str) -> Meaning {
        let folder = match name {
            _ if self.scope.remote => None,
            "PWD" => self.place.cwd.as_deref().map(str::to_owned),
            "OLDPWD" => self.place.previous.as_deref().map(str::to_owned),
            "HOME" => self.home().map(str::to_owned),
            _ if FOLDER_VARIABLES.contains(&name) => self.setting.outside.variable(name),
            _ => None,
        };
        match folder {
            Some(folder) => Meaning::of(&paths::portable(&folder)),
            None if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => Meaning::outside(name),
            None => Meaning::default(),
        }
    }

    /// Adds the expansion at `span` to a word: its value if that is known, or else the expansion as written.
    /// `carried` is the text from the line that it may stand for.
    pub(super) fn expand(
        &mut self,
        source: Source<'_>,
        span: Span,
        (mut meaning, carried): (Rc<Meaning>, Stream),
        splitting: Splitting,
        word: &mut Scanned,
    ) {
        let Some(Span { start, end }) = source.text.extent(span.clone()) else {
            word.unknown = true;
            return word.text.copy(source.text, span);
        };
        let size: usize = meaning.values.iter().map(String::len).sum();
        match self.bytes_to_fill.checked_sub(size) {
            Some(left) => self.bytes_to_fill = left,
            None => meaning = Rc::new(meaning.obscured()),
        }
        let inert = meaning.values.iter().all(|value| is_inert(value));
        let splits = splitting == Splitting::AtBlanks;
        let has_blanks = meaning.values.iter().any(|value| value.contains(char::is_whitespace));
        let odd_splitting = splits && self.visible("IFS").is_some();
        word.glob |= meaning.glob || splits && meaning.values.iter().any(|value| value.contains(['*', '?', '[']));
        // A message that is printed in place, as by `$(cat <<EOF …)`, is in the line already.
        let is_in_place = !inert && !meaning.sources.is_empty() && size < span.len();
        if !meaning.values.is_empty() && !is_in_place {
            let values = meaning.values.clone();
            self.line.marks.fills.insert(start, Fill { end, values, is_data: !inert, may_be_code: inert });
        }

        match meaning.single().filter(|_| inert && !odd_splitting) {
            Some(value) => {
                if splits && (has_blanks || value.is_empty()) {
                    word.splits.push(word.text.len()..word.text.len() + value.len());
                }
                word.quotes_white_space |= has_blanks && !splits;
                word.text.push(value, Origin::Filled { start, end });
            }
            None => {
                word.unknown |= splits && has_blanks || odd_splitting;
                word.carries.append(carried);
                word.text.push(&source.text.as_str()[span.clone()], Origin::Computed { start, end });
            }
        }
        self.expansions.insert(start, Expansion { len: span.len(), meaning });
    }

    /// The outside variables and the commands that flow into a text.
    pub(super) fn flows_into(&self, text: &Text) -> Meaning {
        let mut flows = Meaning::default();
        for expansion in text.expansions().filter_map(|start| self.expansions.get(&start)) {
            flows.variables.extend_from_slice(&expansion.meaning.variables);
            flows.sources.extend_from_slice(&expansion.meaning.sources);
        }
        flows.variables.sort_unstable();
        flows.variables.dedup();
        flows.sources.sort_unstable();
        flows.sources.dedup();
        flows
    }

    pub(super) fn meaning(&self, word: &Scanned) -> Meaning {
        let mut meaning = Meaning { values: vec![String::new()], complete: true, ..self.flows_into(&word.text) };
        meaning.glob = word.glob;
        for (range, origin) in word.text.pieces(word.text.all()) {
            let expansion = match origin {
                Origin::Computed { start, .. } | Origin::Filled { start, .. } => self.expansions.get(&start),
                _ => None,
            };
            meaning.glob |= expansion.is_some_and(|expansion| expansion.meaning.glob);
            if matches!(origin, Origin::Computed { .. }) {
                // A nested shell may have cut the expansion into pieces.
                let whole = expansion.filter(|expansion| expansion.len == range.len());
                meaning.complete &= whole.is_some_and(|expansion| expansion.meaning.complete);
                meaning.append(whole.map_or(&[][..], |expansion| &expansion.meaning.values));
            } else {
                meaning.append(&[&word.value()[range]]);
            }
        }
        meaning.complete &= !word.unknown;
        meaning
    }

    pub(super) fn to_word(&self, scanned: &Scanned) -> Word {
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
            word.complete = meaning.complete;
            word.choices = meaning.values;
            // A word such as `~alice` or `{1..9}` has no value that could be filled in.
            word.choices.retain(|choice| *choice != word.value);
        }
        word.variables = meaning.variables;
        word.sources = meaning.sources;
        word
    }
}
