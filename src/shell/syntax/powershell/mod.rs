//! Reads PowerShell: commands, pipelines, assignments, redirections and the statements that hold blocks.
//!
//! Expressions are not taken apart. The walk looks inside one for strings, variables and brackets, and a line with
//! anything more, such as a method call, counts as not fully understood.

mod calls;
mod keywords;
mod parser;
mod pipelines;
pub mod tokens;

pub use calls::is_download;

use super::tree::{Error, Script};

pub fn parse(text: &str) -> Result<Script, Error> {
    let mut parser = parser::Parser::new(text);
    let body = parser.statements()?;
    if !parser.rest().is_empty() {
        return Err(Error::Syntax);
    }
    // PowerShell takes typographic quotes for quotes, and passes on what follows `--%` unread.
    let partial = parser.partial || text.contains(['‘', '’', '‚', '‛', '“', '”', '„']) || text.contains(" --% ");
    Ok(Script { body, comments: parser.comments, expansions: Vec::new(), partial })
}
