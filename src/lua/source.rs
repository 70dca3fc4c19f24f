//! Mistakes that Lua accepts but that leave a rule dead, found by looking at a predicate's words.

use super::api;
use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::rule::{Action, Predicate};

/// Names, keywords and single marks, each with its offset. A string is `"`; comments are left out.
fn tokens(code: &str) -> Vec<(usize, &str)> {
    let long_bracket = |text: &str| {
        let level = text.strip_prefix('[')?.bytes().take_while(|byte| *byte == b'=').count();
        let close = format!("]{}]", "=".repeat(level));
        text[1 + level..].starts_with('[').then(|| text.find(&close).map_or(text.len(), |at| at + close.len()))
    };
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut tokens, mut at) = (Vec::with_capacity(code.len() / 3), 0);
    while let Some(blanks) = code.as_bytes()[at..].iter().position(|byte| !byte.is_ascii_whitespace()) {
        at += blanks;
        let rest = &code[at..];
        let (first, name) = (rest.chars().next().unwrap_or_default(), rest.bytes().take_while(is_in_name).count());
        let (len, token) = if name > 0 {
            (name, &rest[..name])
        } else if let Some(comment) = rest.strip_prefix("--") {
            (2 + long_bracket(comment).or(comment.find('\n')).unwrap_or(comment.len()), "")
        } else if let Some(len) = long_bracket(rest) {
            (len, "\"")
        } else if matches!(first, '"' | '\'') {
            let mut escaped = true;
            let close = rest.find(|c| {
                let closes = !escaped && c == first;
                escaped = !escaped && c == '\\';
                closes
            });
            (close.map_or(rest.len(), |close| close + 1), "\"")
        } else {
            (first.len_utf8(), &rest[..first.len_utf8()])
        };
        tokens.extend((!token.is_empty()).then_some((at, token)));
        at += len;
    }
    tokens
}

fn problem(predicate: &Predicate, at: usize, message: String) -> Diagnostic {
    let line = predicate.code[..at].matches('\n').count();
    Diagnostic { line: predicate.line + line, ..Diagnostic::error(&predicate.path, &predicate.code, line + 1, message) }
}

/// An answer that is made and never returned, or a function that is defined while nothing is returned at all.
pub fn lost_answer(predicate: &Predicate) -> Option<Diagnostic> {
    let tokens = tokens(&predicate.code);
    let word = |n: usize| tokens.get(n).map_or("", |(_, token)| *token);
    let is_own = |name: &str| (1..tokens.len()).any(|n| word(n) == name && matches!(word(n - 1), "function" | "local"));
    let (mut blocks, mut returns, mut defined) = (Vec::new(), false, None);
    for (n, &(at, token)) in tokens.iter().enumerate() {
        let (before, at_top) = (word(n.wrapping_sub(1)), !blocks.contains(&true));
        match token {
            "function" | "if" | "do" | "repeat" => blocks.push(token == "function"),
            "end" | "until" => drop(blocks.pop()),
            "return" => returns |= at_top,
            _ => {}
        }
        if token == "function" && at_top && (before == "=" || word(n + 1) != "(") {
            defined = Some(at);
        }
        let is_statement = matches!(before, "" | "then" | "else" | "do" | "end" | ";" | ")" | "\"" | "}" | "]");
        let is_answer = || matches!(word(n + 1), "(" | "\"") && Action::ALL.iter().any(|action| action.name() == token);
        if is_statement && is_answer() && !is_own(token) {
            let help = format!("write `return {token}(…)`");
            return Some(
                problem(predicate, at, format!("`{token}` only makes an answer, and this one is not returned"))
                    .help(help),
            );
        }
    }
    let help = "end with `return` and the function's name, or a call to it".to_owned();
    defined
        .filter(|_| !returns)
        .map(|at| problem(predicate, at, "the predicate defines a function and never returns".to_owned()).help(help))
}

/// `git.brnch`, even on a path that no example takes.
pub fn misspelt_name(predicate: &Predicate) -> Option<Diagnostic> {
    let (tokens, names) = (tokens(&predicate.code), api::names());
    let is_rebound = |owner: &str| {
        tokens.windows(2).any(|pair| {
            pair[1].1 == owner && matches!(pair[0].1, "local" | "for") || pair[0].1 == owner && pair[1].1 == "in"
        })
    };
    tokens.windows(3).enumerate().find_map(|(n, three)| {
        let [(at, owner), (_, "."), (_, key)] = *three else { return None };
        let members: Vec<&str> = names.iter().filter_map(|name| name.strip_prefix(owner)?.strip_prefix('.')).collect();
        let is_field = n > 0 && tokens[n - 1].1 == "." && (n < 2 || tokens[n - 2].1 != ".");
        let help = did_you_mean(key, members.iter().copied())
            .filter(|_| !members.contains(&key) && !is_field && !is_rebound(owner))?;
        Some(problem(predicate, at, format!("`{owner}` has no `{key}`")).help(help))
    })
}
