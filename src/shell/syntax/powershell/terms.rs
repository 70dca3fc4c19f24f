//! A value with what follows it, as in `$file.Name.Trim()`, and the calls into .NET that are read as commands.

use super::tokens;
use crate::shell::listed;
use crate::shell::syntax::tree::Span;

/// Past these, a value is unknown. Each bracket in a chain looks at the members after it, which would be quadratic.
pub const MAX_MEMBERS: usize = 32;

/// `.Name`, `.Trim()` or `[0]`.
pub struct Member {
    pub span: Span,
    /// In lower case and without the dot. An index keeps its brackets.
    pub name: String,
    /// `None` unless it is a method.
    pub arguments: Option<Vec<Span>>,
}

/// `[IO.File]::Delete($path)` or `$file.Delete()`, as the words of a command.
pub struct Call {
    /// `[IO.File]::Delete` or `.Delete`, and then the arguments.
    pub words: Vec<Span>,
    pub end: usize,
}

/// The first members that follow a value which ends at `at`.
pub fn members(text: &str, at: usize) -> Vec<Member> {
    std::iter::successors(member(text, at), |last| member(text, last.span.end)).take(MAX_MEMBERS).collect()
}

fn member(text: &str, at: usize) -> Option<Member> {
    if let Some(rest) = text[at..].strip_prefix('[') {
        let len = rest.find(|c: char| !c.is_alphanumeric() && !"$_-.'\"".contains(c))?;
        let span = at..at + len + 2;
        return rest[len..].starts_with(']').then(|| Member { name: text[span.clone()].into(), span, arguments: None });
    }
    let rest = text[at..].strip_prefix('.').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let len = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    let (name, name_end) = (rest[..len].to_ascii_lowercase(), at + 1 + len);
    Some(match arguments(text, name_end) {
        Some((arguments, end)) => Member { span: at..end, name, arguments: Some(arguments) },
        None => Member { span: at..name_end, name, arguments: None },
    })
}

/// The arguments in the brackets that open at `open`, and their end.
fn arguments(text: &str, open: usize) -> Option<(Vec<Span>, usize)> {
    if !text[open..].starts_with('(') {
        return None;
    }
    let end = tokens::part_end(text, open).ok()?;
    let mut arguments = tokens::split(text, open + 1..end - 1, &[',']);
    arguments.retain(|argument| !argument.is_empty());
    Some((arguments, end))
}

/// The call that begins at `start`: the last method of a chain that is read as a command, or else a static call.
/// Members may follow it.
pub fn call(text: &str, start: usize) -> Option<Call> {
    let object_end = match text.as_bytes()[start..] {
        [b'$' | b'@', b'(', ..] => tokens::part_end(text, start + 1).ok()?,
        [b'$', ..] => tokens::variable_end(text, start)?,
        [b'(', ..] => tokens::part_end(text, start).ok()?,
        _ => static_call(text, start)?.end,
    };
    let is_command = |member: &Member| member.arguments.is_some() && listed::command_methods(&member.name);
    let Some(method) = members(text, object_end).into_iter().rfind(is_command) else { return static_call(text, start) };
    let dot = method.span.start;
    let mut words = vec![dot..dot + 1 + method.name.len(), start..dot];
    words.extend(method.arguments?);
    Some(Call { words, end: method.span.end })
}

fn static_call(text: &str, start: usize) -> Option<Call> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '.';
    let method = text[start..].strip_prefix('[')?.trim_start_matches(is_in_name).strip_prefix("]::")?;
    let open = text.len() - method.trim_start_matches(is_in_name).len();
    let (mut words, end) = arguments(text, open)?;
    words.insert(0, start..open);
    Some(Call { words, end })
}

/// Whether this is the first of a [`Call`]'s words.
pub fn names_call(word: &str) -> bool {
    word.starts_with('[')
        || word.strip_prefix('.').is_some_and(|name| listed::command_methods(&name.to_ascii_lowercase()))
}
