//! The literal filter: text that any match must hold, so that most patterns are never compiled.
//!
//! It must never say no to a text that matches, in any spelling of a command. Spellings only delete quoting
//! and whole words, so both sides are [`Folded`], and a required word never reaches across punctuation.

use regex_syntax::ast::{Ast, RepetitionKind, RepetitionRange};
use serde::{Deserialize, Serialize};

/// Stands for every character beyond ASCII.
const FOREIGN: u8 = b'#';
/// Bounds how far alternatives are multiplied out.
const MAX_CLAUSES: usize = 9;

/// What a character is in a required word; `None` if it can be in none.
fn fold(character: char) -> Option<u8> {
    match character {
        // The Kelvin sign and the long s match `k` and `s` when case is ignored.
        '\u{212A}' => Some(b'k'),
        '\u{17F}' => Some(b's'),
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' | '.' | ':' => Some(character.to_ascii_lowercase() as u8),
        _ => (!character.is_ascii()).then_some(FOREIGN),
    }
}

/// A text in lower case, without the marks that a shell may remove from a word.
#[derive(Debug, Default)]
pub struct Folded {
    text: String,
    /// It has escapes that can spell any character, so nothing can be ruled out.
    opaque: bool,
}

impl Folded {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Folded {
        const DROPPED: u8 = 0;
        let table: [u8; 128] = std::array::from_fn(|byte| match byte as u8 {
            b'\\' | b'\'' | b'"' | b'$' | b'\n' => DROPPED,
            byte => fold(char::from(byte)).unwrap_or(b' '),
        });
        let mut folded = Vec::new();
        for text in texts {
            if text.is_ascii() {
                folded.extend(text.bytes().map(|byte| table[usize::from(byte & 127)]));
            } else {
                folded.extend(text.chars().map(|c| table.get(c as usize).copied().or(fold(c)).unwrap_or(b' ')));
            }
        }
        folded.retain(|byte| *byte != DROPPED);
        Folded { text: String::from_utf8(folded).unwrap_or_default(), opaque: false }
    }

    pub fn of_command(command: &str) -> Folded {
        let numeric =
            |at: usize| command[at + 1..].starts_with(|next: char| next.is_ascii_digit() || "xuU\\".contains(next));
        let opaque = command.contains("$'") && command.match_indices('\\').any(|(at, _)| numeric(at));
        Folded { opaque, ..Folded::of([command]) }
    }
}

/// Clauses joined by spaces, all of which must hold; in each, words joined by `|`, one of which must occur.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter(String);

impl Filter {
    pub(super) fn of(ast: &Ast) -> Filter {
        Filter(required(ast).join(" "))
    }

    pub fn and(&mut self, other: &Filter) {
        if !self.0.is_empty() && !other.0.is_empty() {
            self.0.push(' ');
        }
        self.0.push_str(&other.0);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn passes(&self, folded: &Folded) -> bool {
        folded.opaque || self.0.split(' ').all(|clause| clause.split('|').any(|word| folded.text.contains(word)))
    }
}

/// The clauses that a match of `ast` satisfies, the most telling first.
fn required(ast: &Ast) -> Vec<String> {
    let mut clauses = match ast {
        Ast::Literal(_) => sequence(std::slice::from_ref(ast)),
        Ast::Concat(concat) => sequence(&concat.asts),
        Ast::Group(group) => required(&group.ast),
        Ast::Repetition(repetition) => match repetition.op.kind {
            RepetitionKind::OneOrMore
            | RepetitionKind::Range(
                RepetitionRange::Exactly(1..) | RepetitionRange::AtLeast(1..) | RepetitionRange::Bounded(1.., _),
            ) => required(&repetition.ast),
            _ => Vec::new(),
        },
        Ast::Alternation(choice) => choice.asts.iter().map(required).reduce(either).unwrap_or_default(),
        _ => Vec::new(),
    };
    clauses.sort_by_key(|clause| std::cmp::Reverse(clause.split('|').map(str::len).min()));
    clauses
}

fn sequence(parts: &[Ast]) -> Vec<String> {
    let (mut clauses, mut word) = (Vec::new(), String::new());
    for part in parts {
        let letter = if let Ast::Literal(literal) = part { fold(literal.c) } else { None };
        match letter {
            Some(letter) => word.push(char::from(letter)),
            None => clauses.push(std::mem::take(&mut word)),
        }
        if !matches!(part, Ast::Literal(_)) {
            clauses.extend(required(part));
        }
    }
    clauses.push(word);
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

/// `(a and b) or c` is `(a or c) and (b or c)`. Leaving a clause out only lets more through.
fn either(left: Vec<String>, right: Vec<String>) -> Vec<String> {
    let pairs = left.iter().flat_map(|a| right.iter().take(3).map(move |b| format!("{a}|{b}")));
    pairs.take(MAX_CLAUSES).collect()
}
