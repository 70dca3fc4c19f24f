//! The literal filter: text that any match must hold, so that most patterns are never compiled.
//!
//! It must never say no to a text that matches, in any spelling of a command. Spellings only delete quoting
//! and whole words, so both sides are folded, and a needed word never reaches across punctuation.

use regex_syntax::ast::{AssertionKind, Ast, ClassPerlKind, RepetitionKind, RepetitionRange};

use super::Features;
use super::folded::{ALL, ANY, CLOSE, EDGE, Folded, fold};

/// Needs in the notation of [`super::folded`], all of which must be met. The most telling comes first.
#[derive(Debug, Clone, Default)]
pub struct Filter(Vec<String>);

impl Filter {
    pub(super) fn of(outline: &Ast, features: Features) -> Filter {
        let mut needs = needs(outline, [false; 2]);
        // An outline has the inside of a look-around in a row with its neighbours, which the text does not.
        if features.looks_ahead || features.looks_behind {
            needs.iter_mut().for_each(|need| need.retain(|mark| mark != EDGE));
        }
        let shortest_word = |need: &String| need.split_terminator(' ').map(str::len).filter(|len| *len > 1).min();
        needs.sort_by_cached_key(|need| std::cmp::Reverse(shortest_word(need)));
        Filter(needs)
    }

    /// For a text that is one of these names.
    pub fn any_of(names: &[String]) -> Filter {
        let word = |name: &String| name.chars().map_while(fold).chain([' ']).collect();
        Filter(vec![group(ANY, names.iter().map(word).collect())])
    }

    pub fn needs(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn passes(&self, folded: &Folded) -> bool {
        self.needs().all(|need| folded.meets(need))
    }
}

fn group(kind: char, mut needs: Vec<String>) -> String {
    if needs.len() == 1 { needs.remove(0) } else { format!("{kind}{}{CLOSE}", needs.concat()) }
}

fn is_optional(kind: &RepetitionKind) -> bool {
    use RepetitionRange::*;
    !matches!(kind, RepetitionKind::OneOrMore | RepetitionKind::Range(Exactly(1..) | AtLeast(1..) | Bounded(1.., _)))
}

/// Whether a letter beside a match of `ast`, `after` it or else before it, is sure to be the edge of a word.
/// `beyond` says the same of what lies on the far side of `ast`.
fn makes_edge(ast: &Ast, after: bool, beyond: bool) -> bool {
    use AssertionKind::*;
    match ast {
        Ast::Assertion(assertion) => matches!(assertion.kind, WordBoundary | StartLine | StartText | EndLine | EndText),
        Ast::ClassPerl(class) => class.kind == ClassPerlKind::Space && !class.negated,
        Ast::Literal(literal) => literal.c == ' ',
        Ast::Group(group) => makes_edge(&group.ast, after, beyond),
        Ast::Repetition(repetition) => {
            (beyond || !is_optional(&repetition.op.kind)) && makes_edge(&repetition.ast, after, false)
        }
        Ast::Concat(concat) => {
            let nearest = if after { concat.asts.last() } else { concat.asts.first() };
            nearest.is_some_and(|nearest| makes_edge(nearest, after, false))
        }
        Ast::Alternation(choice) => choice.asts.iter().all(|ast| makes_edge(ast, after, beyond)),
        _ => false,
    }
}

/// What every match of `ast` needs. `edges` says whether a word's edge comes before the match, and after it.
fn needs(ast: &Ast, edges: [bool; 2]) -> Vec<String> {
    match ast {
        Ast::Literal(_) => sequence(std::slice::from_ref(ast), edges),
        Ast::Concat(concat) => sequence(&concat.asts, edges),
        Ast::Group(group) => needs(&group.ast, edges),
        Ast::Repetition(repetition) if !is_optional(&repetition.op.kind) => needs(&repetition.ast, [false; 2]),
        Ast::Alternation(choice) => {
            let each = choice.asts.iter().map(|ast| Some(needs(ast, edges)).filter(|needs| !needs.is_empty()));
            let each: Option<Vec<_>> = each.map(|needs| Some(group(ALL, needs?))).collect();
            each.map(|each| group(ANY, each)).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn sequence(parts: &[Ast], [mut before, last]: [bool; 2]) -> Vec<String> {
    let literal = |part: &Ast| if let Ast::Literal(literal) = part { fold(literal.c) } else { None };
    let in_word = |part: &Ast| literal(part).is_some_and(|c| c.is_ascii_alphanumeric() || "_-.:".contains(c));
    let (mut found, mut end) = (Vec::new(), 0);
    for run in parts.chunk_by(|a, b| in_word(a) && in_word(b)) {
        end += run.len();
        let after = parts.get(end).map_or(last, |next| makes_edge(next, false, false));
        let word: String = run.iter().filter_map(literal).collect();
        if !word.is_empty() {
            let edge = |sure: bool, letter: Option<char>| (sure && letter?.is_ascii_alphanumeric()).then_some(EDGE);
            let (open, close) = (edge(before, word.chars().next()), edge(after, word.chars().next_back()));
            found.push(open.into_iter().chain(word.chars()).chain(close).chain([' ']).collect());
        } else if !matches!(run[0], Ast::Literal(_)) {
            found.extend(needs(&run[0], [before, after]));
        }
        before = makes_edge(&run[0], true, before);
    }
    found
}
