//! Whether a sed script only prints and edits the stream: it has no `e`, `r`, `w` or `s///w`.
//!
//! Each function takes the rest of the script and returns what follows the part that it has read. `None` means that
//! the part is not understood, or that GNU's and BSD's sed would disagree about it.

pub fn only_prints(script: &str) -> bool {
    let mut rest = script;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ';' | '{' | '}'));
        if rest.is_empty() {
            return true;
        }
        match after_addresses(rest).and_then(after_command) {
            Some(after) => rest = after,
            None => return false,
        }
    }
}

fn after_addresses(script: &str) -> Option<&str> {
    let mut rest = after_address(script)?.trim_start_matches(' ');
    if let Some(second) = rest.strip_prefix(',') {
        rest = after_address(second.trim_start_matches(' '))?;
    }
    Some(rest.trim_start_matches([' ', '\t', '!']))
}

fn after_address(script: &str) -> Option<&str> {
    let regex = match script.strip_prefix('\\') {
        Some(delimited) => delimited,
        None if script.starts_with('/') => script,
        None if script.starts_with("$((") => return after_arithmetic(script),
        None => return Some(script.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '$' | '~' | '+'))),
    };
    let (delimiter, inside) = split_delimiter(regex)?;
    Some(after_regex(inside, delimiter)?.trim_start_matches(['I', 'M']))
}

/// The shell puts a number in the place of `$((n + 5))`.
fn after_arithmetic(script: &str) -> Option<&str> {
    let (sum, rest) = script.strip_prefix("$((")?.split_once("))")?;
    sum.chars().all(|c| c.is_ascii_alphanumeric() || " _+-*$".contains(c)).then_some(rest)
}

/// Whether the script is `N,Mp`, where the shell works out the numbers.
pub fn is_computed_range<'a>(script: &'a str) -> bool {
    let after_number =
        |text: &'a str| after_arithmetic(text).or_else(|| Some(text.trim_start_matches(|c: char| c.is_ascii_digit())));
    after_number(script).and_then(|rest| after_number(rest.strip_prefix(',').unwrap_or(rest))) == Some("p")
}

fn after_command(script: &str) -> Option<&str> {
    let mut letters = script.chars();
    let (command, rest) = (letters.next()?, letters.as_str());
    match command {
        's' | 'y' => {
            let (delimiter, inside) = split_delimiter(rest)?;
            let second = if command == 's' { after_regex(inside, delimiter)? } else { after_text(inside, delimiter)? };
            let flags = after_text(second, delimiter)?;
            at_end_of_command(flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM".contains(c)))
        }
        ':' | 'b' | 't' | 'T' => {
            let label = rest.trim_start_matches(' ');
            at_end_of_command(label.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_'))
        }
        // Their text is the rest of the line.
        'a' | 'i' | 'c' => (!rest.strip_prefix('\\').unwrap_or(rest).contains(['\n', '\\'])).then_some(""),
        '{' => Some(rest),
        _ if "pPdDnNgGhHxlqQz=".contains(command) => Some(rest.trim_start_matches(|c: char| c.is_ascii_digit())),
        _ => None,
    }
}

fn at_end_of_command(script: &str) -> Option<&str> {
    let rest = script.trim_start_matches([' ', '\t']);
    (rest.is_empty() || rest.starts_with([';', '}', '\n'])).then_some(rest)
}

fn split_delimiter(script: &str) -> Option<(char, &str)> {
    let delimiter = script.chars().next().filter(|c| c.is_ascii_punctuation() && !matches!(c, '\\' | '[' | ']'))?;
    Some((delimiter, script.get(1..)?))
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
