//! What every match of a pattern begins with: `git` for `\bgit\s+push`, and `npm` or `yarn` for `^(npm|yarn) add`.

use regex_syntax::ast::{Ast, ClassSet, ClassSetItem};

use super::filter::is_optional;

/// Texts in lower case, one of which begins every match. `None` if that cannot be told.
pub fn of(ast: &Ast) -> Option<Vec<String>> {
    match ast {
        Ast::Literal(_) => sequence(std::slice::from_ref(ast)),
        Ast::Concat(concat) => sequence(&concat.asts),
        Ast::Group(group) => of(&group.ast),
        Ast::Repetition(repetition) if !is_optional(&repetition.op.kind) => of(&repetition.ast),
        Ast::Alternation(choice) => Some(choice.asts.iter().map(of).collect::<Option<Vec<_>>>()?.concat()),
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

fn sequence(parts: &[Ast]) -> Option<Vec<String>> {
    let first = parts.iter().position(|part| !matches!(part, Ast::Assertion(_) | Ast::Flags(_)))?;
    if !matches!(parts[first], Ast::Literal(_)) {
        return of(&parts[first]);
    }
    let letter = |part: &Ast| if let Ast::Literal(literal) = part { plain(literal.c) } else { None };
    let word: String = parts[first..].iter().map_while(letter).collect();
    (!word.is_empty()).then(|| vec![word])
}

fn plain(character: char) -> Option<char> {
    character.is_ascii_graphic().then(|| character.to_ascii_lowercase())
}
