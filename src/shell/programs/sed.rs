//! Reads a sed script as a list of steps.
//!
//! `/^debug/!s/on/off/g; 3d` is two: a substitution on the lines that do not match `^debug`, and the deletion of line 3.
//!
//! Each function takes one part off the front of the script. `None` means that the part is not understood, or that
//! GNU's and BSD's sed would disagree about it.

use crate::text::cursor::Cursor;

/// Its texts are as written, with their backslashes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step<'a> {
    pub address: Address<'a>,
    /// It has a `!`, and so applies to all other lines.
    pub negated: bool,
    pub action: Action<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Address<'a> {
    Everywhere,
    /// The first and the last, counted from 1.
    Lines(usize, usize),
    Regex(&'a str),
    /// From each line that matches this.
    Range(&'a str, End<&'a str>),
    /// `+N`, which only ends a range.
    Further(usize),
    Last,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End<P> {
    /// The next line that matches.
    Matching(P),
    /// So many lines later.
    After(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action<'a> {
    Print,
    Delete,
    Substitute(Substitution<'a>),
    /// `a`, `i` or `c`, with its text.
    Insert(&'a str),
    /// `w`, `W` or the `w` of a substitution, with its file.
    Write(&'a str),
    /// `r` or `R`, with its file.
    Read(&'a str),
    /// It opens a block, so its address also limits the steps that follow.
    Block,
    /// Any other that stays within the stream, such as `n` or `y`.
    Other,
    /// It runs a command or is a comment, or the rest of the script is not understood.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Substitution<'a> {
    pub pattern: &'a str,
    pub replacement: &'a str,
    pub flags: &'a str,
}

pub fn steps(script: &str) -> Vec<Step<'_>> {
    let (mut script, mut steps) = (Cursor(script), Vec::new());
    loop {
        script.take_while(|c| c.is_whitespace() || matches!(c, ';' | '}'));
        if script.is_empty() {
            return steps;
        }
        let Some(step) = step(&mut script) else {
            steps.push(Step { address: Address::Other, negated: false, action: Action::Unknown });
            return steps;
        };
        steps.push(step);
    }
}

/// Whether the script only prints and edits the stream.
pub fn only_prints(script: &str) -> bool {
    steps(script).iter().all(|step| match step.action {
        // The two seds disagree about where such a text ends.
        Action::Insert(text) => !text.contains(['\n', '\\']),
        Action::Write(_) | Action::Read(_) | Action::Unknown => false,
        _ => true,
    })
}

/// Whether the script is `N,Mp`, where the shell works out the numbers.
pub fn is_computed_range(script: &str) -> bool {
    let is_number = |text: &str| after_arithmetic(text) == Some("") || text.bytes().all(|byte| byte.is_ascii_digit());
    script.strip_suffix('p').is_some_and(|range| range.splitn(2, ',').all(is_number))
}

/// Reads what follows the `s`, and gives the rest. Perl's form is the same.
pub fn read_substitution(script: &str) -> Option<(Substitution<'_>, &str)> {
    let mut script = Cursor(script);
    let delimiter = delimiter(&mut script)?;
    let (pattern, replacement) = (delimited(&mut script, delimiter, true)?, delimited(&mut script, delimiter, false)?);
    let flags = script.take_while(|c| c.is_ascii_digit() || "gpiImM".contains(c));
    Some((Substitution { pattern, replacement, flags }, script.0))
}

fn step<'a>(script: &mut Cursor<'a>) -> Option<Step<'a>> {
    let mut lines = address(script)?;
    script.skip(" ");
    if script.eat(",") {
        script.skip(" ");
        lines = match (lines, address(script)?) {
            (Address::Lines(first, _), Address::Lines(last, _)) => Address::Lines(first, last),
            (Address::Lines(first, _), Address::Last) => Address::Lines(first, usize::MAX),
            (Address::Regex(first), Address::Regex(last)) => Address::Range(first, End::Matching(last)),
            (Address::Regex(first), Address::Further(count)) => Address::Range(first, End::After(count)),
            (Address::Regex(first), Address::Last) => Address::Range(first, End::After(usize::MAX)),
            _ => Address::Other,
        };
    }
    let negated = script.skip(" \t!").contains('!');
    Some(Step { address: lines, negated, action: action(script)? })
}

fn address<'a>(script: &mut Cursor<'a>) -> Option<Address<'a>> {
    if script.starts_with("$((") {
        script.0 = after_arithmetic(script.0)?;
        return Some(Address::Other);
    }
    if script.starts_with('/') || script.eat("\\") {
        let delimiter = delimiter(script)?;
        let regex = delimited(script, delimiter, true)?;
        return Some(if script.skip("IM").is_empty() { Address::Regex(regex) } else { Address::Other });
    }
    Some(match script.skip("0123456789$~+") {
        "" => Address::Everywhere,
        "$" => Address::Last,
        written if written.starts_with('+') => written.parse().map_or(Address::Other, Address::Further),
        written => written.parse().map_or(Address::Other, |line| Address::Lines(line, line)),
    })
}

/// The shell puts a number in the place of `$((n + 5))`.
fn after_arithmetic(script: &str) -> Option<&str> {
    let (sum, rest) = script.strip_prefix("$((")?.split_once("))")?;
    sum.chars().all(|c| c.is_ascii_alphanumeric() || " _+-*$".contains(c)).then_some(rest)
}

fn action<'a>(script: &mut Cursor<'a>) -> Option<Action<'a>> {
    Some(match script.take_char()? {
        's' => {
            let (substitution, rest) = read_substitution(script.0)?;
            script.0 = rest;
            // The flags `w` and `e` are read as the next step.
            (rest.starts_with(['w', 'e']) || is_at_end(script)).then_some(Action::Substitute(substitution))?
        }
        'y' => {
            let delimiter = delimiter(script)?;
            delimited(script, delimiter, false)?;
            delimited(script, delimiter, false)?;
            is_at_end(script).then_some(Action::Other)?
        }
        ':' | 'b' | 't' | 'T' => {
            script.skip(" ");
            script.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            is_at_end(script).then_some(Action::Other)?
        }
        'a' | 'i' | 'c' => {
            // A backslash at the end of a line carries it on.
            let mut is_escaped = false;
            let text = script.take_while(|c| {
                let goes_on = is_escaped || c != '\n';
                is_escaped = !is_escaped && c == '\\';
                goes_on
            });
            Action::Insert(text.strip_prefix('\\').unwrap_or(text))
        }
        'w' | 'W' => Action::Write(script.until('\n').trim_start()),
        'r' | 'R' => Action::Read(script.until('\n').trim_start()),
        'e' | '#' => {
            script.until('\n');
            Action::Unknown
        }
        '{' => Action::Block,
        'p' => Action::Print,
        'd' => Action::Delete,
        command => {
            script.skip("0123456789");
            "PDnNgGhHxlqQz=".contains(command).then_some(Action::Other)?
        }
    })
}

/// Whether a command ends here, but for blanks.
fn is_at_end(script: &mut Cursor<'_>) -> bool {
    script.skip(" \t");
    script.is_empty() || script.starts_with([';', '}', '\n'])
}

fn delimiter(script: &mut Cursor<'_>) -> Option<char> {
    script.take_char().filter(|c| c.is_ascii_punctuation() && !matches!(c, '\\' | '[' | ']'))
}

/// Takes a text and the delimiter that closes it, and gives the text.
fn delimited<'a>(script: &mut Cursor<'a>, delimiter: char, is_regex: bool) -> Option<&'a str> {
    let rest = after_delimited(script.0, delimiter, is_regex)?;
    script.take(script.len() - rest.len()).strip_suffix(delimiter)
}

/// After the delimiter that closes a text on one line.
pub fn after_text(script: &str, delimiter: char) -> Option<&str> {
    after_delimited(script, delimiter, false)
}

/// The same for a regex, where a delimiter in `[…]` does not close it.
pub fn after_regex(script: &str, delimiter: char) -> Option<&str> {
    after_delimited(script, delimiter, true)
}

fn after_delimited(script: &str, delimiter: char, has_brackets: bool) -> Option<&str> {
    let mut rest = script.chars();
    loop {
        match rest.next()? {
            '\n' => return None,
            '\\' => _ = rest.next(),
            '[' if has_brackets => rest = after_brackets(rest.as_str())?.chars(),
            other if other == delimiter => return Some(rest.as_str()),
            _ => {}
        }
    }
}

fn after_brackets(inside: &str) -> Option<&str> {
    let inside = inside.strip_prefix('^').unwrap_or(inside);
    let mut rest = inside.strip_prefix(']').unwrap_or(inside);
    loop {
        rest = rest.get(rest.find(['[', ']'])?..)?;
        if let Some(after) = rest.strip_prefix(']') {
            return Some(after);
        }
        rest = match rest.strip_prefix("[:") {
            Some(class) => class.trim_start_matches(|c: char| c.is_ascii_alphabetic()).strip_prefix(":]")?,
            None if rest.starts_with("[.") || rest.starts_with("[=") => return None,
            None => rest.get(1..)?,
        };
    }
}
