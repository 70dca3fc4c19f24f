//! Whether inline Python only uses a few modules such as `json` to print something about its input or a file that it names.
//!
//! An approval needs proof, which a list of the effects that were found is not. So this goes by the names alone: without
//! a module or a builtin that reaches out, Python can do no more than compute.

use super::listed;
use super::tokens::Token::{self, LineEnd, Name, Sign, Text};
use super::tokens::{self, Part};
use crate::shell::programs::Language;

pub fn only_prints(source: &str) -> bool {
    let tokens = tokens::split(source, Language::Python);
    // To Python, a carriage return ends a comment.
    !source.contains('\r') && !source.contains("\\\n") && tokens.contains(&Name("import")) && are_harmless(&tokens)
}

fn are_harmless(tokens: &[Token<'_>]) -> bool {
    tokens.iter().enumerate().all(|(at, token)| {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        let is_member = before.last() == Some(&Sign("."));
        match token {
            Name("import") => imports_pure_modules(before, after),
            Name("open") => !is_member && opens_to_read(after),
            Name("sys") => match after {
                [Sign("."), Name(member), ..] => listed::plain_in_sys(member),
                [Name("as"), ..] => false,
                _ => statement_of(before).first() == Some(&Name("import")),
            },
            Name("compile") => before.ends_with(&[Name("re"), Sign(".")]),
            // Python reads some letters beyond ASCII as plain ones, and the shell may fill in a `$`.
            Name(word) | Sign(word) if !word.is_ascii() || word.contains(['\\', '\'', '$']) => false,
            Name(name) if name.starts_with('_') => !is_member && !name.starts_with("__"),
            Name(name) => !listed::risky_in_python(name),
            // With one of these signs, the code in an f-string may end elsewhere than at the next `}`.
            Text(parts, _) => parts.iter().all(|part| match part {
                Part::Code(code) => {
                    !code.contains(['{', '#', '\\']) && are_harmless(&tokens::split(code, Language::Python))
                }
                Part::Literal(_) => true,
            }),
            Sign(_) | LineEnd => true,
        }
    })
}

fn ends_statement(token: &Token<'_>) -> bool {
    matches!(token, LineEnd | Sign(";" | ":"))
}

/// The tokens of the statement that has begun.
fn statement_of<'t>(before: &'t [Token<'t>]) -> &'t [Token<'t>] {
    before.rsplit(ends_statement).next().unwrap_or_default()
}

fn imports_pure_modules(before: &[Token<'_>], after: &[Token<'_>]) -> bool {
    let names = after.split(ends_statement).next().unwrap_or_default();
    match statement_of(before) {
        [Name("from"), Name(module)] => listed::pure_modules(module) && *module != "sys" && !names.contains(&Sign("*")),
        [] => names.split(|token| *token == Sign(",")).all(|item| match item {
            [Name(module)] | [Name(module), Name("as"), _] => listed::pure_modules(module),
            _ => false,
        }),
        _ => false,
    }
}

/// `("a.json")`, `("a.json", "r")` or `("a.json", encoding="utf-8")`.
fn opens_to_read(after: &[Token<'_>]) -> bool {
    let [Sign("("), Text(parts, path), rest @ ..] = after else { return false };
    let is_plain = parts.len() == 1 && !path.contains('\\') && !path.contains("/dev/");
    is_plain
        && matches!(
            rest,
            [Sign(")"), ..]
                | [Sign(","), Text(_, "r" | "rb"), Sign(")"), ..]
                | [Sign(","), Name("encoding"), Sign("="), _, Sign(")"), ..]
        )
}
