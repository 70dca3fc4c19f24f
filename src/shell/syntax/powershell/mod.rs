//! Reads PowerShell: commands, pipelines, assignments, redirections and the statements that hold blocks.
//!
//! An expression is one span in the tree. The walk takes it apart with `tokens` and `terms`, and a line with anything
//! that it does not know, such as most methods, counts as not fully understood.

mod keywords;
mod parser;
pub mod terms;
pub mod tokens;

use super::tree::{Pipeline, Script, Span, Stage, StageKind};

pub use parser::parse;

/// The items of `@('a', 'b')`, which commas, semicolons or line ends part. `None` unless each is a single value.
pub fn list(text: &str, span: Span) -> Option<Vec<Span>> {
    let open = span.start + usize::from(text[span.clone()].starts_with("@("));
    let mut items = tokens::split(text, tokens::unbracketed(text, open..span.end)?, &[',', ';', '\n']);
    items.retain(|item| !item.is_empty());
    let is_value = |item: &Span| {
        let (written, has_blank) = (&text[item.clone()], tokens::split(text, item.clone(), &[' ', '\t']).len() > 1);
        written.starts_with(['\'', '"', '$', '(']) && !has_blank && is_expression(written)
    };
    items.iter().all(is_value).then_some(items)
}

/// Whether the text is one expression, and neither a command nor several statements.
pub fn is_expression(text: &str) -> bool {
    let Ok(Script { body, comments, .. }) = parse(text) else { return false };
    let [Pipeline { stages, .. }] = &body[..] else { return false };
    let [Stage { kind: StageKind::Expression(span), .. }] = &stages[..] else { return false };
    span.len() == text.len() && comments.is_empty()
}
