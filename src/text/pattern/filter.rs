//! The literal filter: text that any match must hold, so that most patterns are never compiled.
//!
//! It must never say no to a text that matches, in any spelling of a command. Spellings only delete quoting
//! and whole words, so both sides are folded, and a needed word never reaches across punctuation.

use regex_syntax::ast::{AssertionKind, Ast, ClassPerlKind, ClassSet, ClassSetItem, RepetitionKind, RepetitionRange};

use super::Features;
use super::folded::{EDGE, Folded, fold};

/// How many needs a choice such as `git push|npm publish` gives. More would rule out little else.
const NEEDS_OF_A_CHOICE: usize = 2;

/// Words, one of which a text must hold. A word has `\b` at each end where no letter or digit may touch it.
type Need = Vec<String>;

/// Needs, all of which must be met, each with blanks between its words. The most telling comes first.
///
/// `git\s+push|npm\s+publish` has the needs `\bpush \bpublish` and `git\b npm\b`.
#[derive(Debug, Clone, Default)]
pub struct Filter(Vec<String>);

impl Filter {
    pub(super) fn of(outline: &Ast, features: Features) -> Filter {
        let needs = most_telling_first(needs(outline, [false; 2])).into_iter().map(|need| need.join(" "));
        // An outline has the inside of a look-around in a row with its neighbours, which the text does not.
        let looks_around = features.looks_ahead || features.looks_behind;
        Filter(needs.map(|need| if looks_around { need.replace(EDGE, "") } else { need }).collect())
    }

    /// For a text that is one of these names.
    pub fn any_of(names: &[String]) -> Filter {
        let words: Need = names.iter().map(|name| name.chars().map_while(fold).collect()).collect();
        Filter(vec![words.join(" ")])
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

/// A long word rules out more texts than a short one.
fn most_telling_first(mut needs: Vec<Need>) -> Vec<Need> {
    needs.sort_by_cached_key(|need| std::cmp::Reverse(need.iter().map(|word| word.replace(EDGE, "").len()).min()));
    needs
}

/// What a choice needs: the most telling word of some branch, then the second most telling of some branch.
fn choice(branches: Vec<Vec<Need>>) -> Vec<Need> {
    if branches.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let branches: Vec<Vec<Need>> = branches.into_iter().map(most_telling_first).collect();
    let count = branches.iter().map(Vec::len).max().unwrap_or(0).min(NEEDS_OF_A_CHOICE);
    let need = |n: usize| branches.iter().flat_map(|needs| needs.get(n).unwrap_or(&needs[0])).cloned().collect();
    (0..count).map(need).collect()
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
fn needs(ast: &Ast, edges: [bool; 2]) -> Vec<Need> {
    match ast {
        Ast::Literal(_) => sequence(std::slice::from_ref(ast), edges),
        Ast::Concat(concat) => sequence(&concat.asts, edges),
        Ast::Group(group) => needs(&group.ast, edges),
        Ast::Repetition(repetition) if !is_optional(&repetition.op.kind) => needs(&repetition.ast, [false; 2]),
        Ast::Alternation(branches) => choice(branches.asts.iter().map(|ast| needs(ast, edges)).collect()),
        _ => Vec::new(),
    }
}

fn sequence(parts: &[Ast], [mut before, last]: [bool; 2]) -> Vec<Need> {
    let literal = |part: &Ast| if let Ast::Literal(literal) = part { fold(literal.c) } else { None };
    let in_word = |part: &Ast| literal(part).is_some_and(|c| c.is_ascii_alphanumeric() || "_-.:".contains(c));
    let (mut found, mut end) = (Vec::new(), 0);
    for run in parts.chunk_by(|a, b| in_word(a) && in_word(b)) {
        end += run.len();
        let after = parts.get(end).map_or(last, |next| makes_edge(next, false, false));
        let word: String = run.iter().filter_map(literal).collect();
        if !word.is_empty() {
            let open = if before && word.starts_with(char::is_alphanumeric) { EDGE } else { "" };
            let close = if after && word.ends_with(char::is_alphanumeric) { EDGE } else { "" };
            found.push(vec![format!("{open}{word}{close}")]);
        } else if !matches!(run[0], Ast::Literal(_)) {
            found.extend(needs(&run[0], [before, after]));
        }
        before = makes_edge(&run[0], true, before);
    }
    found
}

/// Texts in lower case, one of which begins every match: `git` for `\bgit\s+push`, and `npm` or `yarn` for
/// `^(npm|yarn) add`. `None` if that cannot be told.
pub fn opening(ast: &Ast) -> Option<Vec<String>> {
    match ast {
        Ast::Literal(_) => opening_of_sequence(std::slice::from_ref(ast)),
        Ast::Concat(concat) => opening_of_sequence(&concat.asts),
        Ast::Group(group) => opening(&group.ast),
        Ast::Repetition(repetition) if !is_optional(&repetition.op.kind) => opening(&repetition.ast),
        Ast::Alternation(choice) => Some(choice.asts.iter().map(opening).collect::<Option<Vec<_>>>()?.concat()),
        Ast::ClassBracketed(class) if !class.negated => {
            let ClassSet::Item(ClassSetItem::Union(union)) = &class.kind else { return None };
            let letter = |item: &ClassSetItem| match item {
                ClassSetItem::Literal(literal) => plain(literal.c).map(String::from),
                _ => None,
            };
            union.items.iter().map(letter).collect()
        }
        _ => None,
    }
}

fn opening_of_sequence(parts: &[Ast]) -> Option<Vec<String>> {
    let first = parts.iter().position(|part| !matches!(part, Ast::Assertion(_) | Ast::Flags(_)))?;
    if !matches!(parts[first], Ast::Literal(_)) {
        return opening(&parts[first]);
    }
    let letter = |part: &Ast| if let Ast::Literal(literal) = part { plain(literal.c) } else { None };
    let word: String = parts[first..].iter().map_while(letter).collect();
    (!word.is_empty()).then(|| vec![word])
}

fn plain(character: char) -> Option<char> {
    character.is_ascii_graphic().then(|| character.to_ascii_lowercase())
}
