//! PowerShell's operators on text, as the POSIX filters that do the same.
//!
//! | Expression | Counts as |
//! | --- | --- |
//! | `$line -replace '=.*', '=***'` | `echo $line \| sed -E 's/=.*/=***/gI'` |
//! | `($line -split '=')[0]`, `$line.Split('=')[0]` | `echo $line \| cut -d = -f 1` |
//! | `(Get-Content a) -match 'x'` | `echo (Get-Content a) \| grep -iE x` |

use crate::shell::syntax::Span;
use crate::shell::syntax::powershell::{terms, tokens};

/// A value, and the command that it is passed through.
pub struct Filtered {
    pub value: Span,
    pub command: Vec<String>,
    /// The strings that say what to look for.
    pub patterns: Vec<Span>,
    /// The strings that are put in its place.
    pub replacements: Vec<Span>,
}

impl Filtered {
    fn new(value: Span, command: &[&str], patterns: Vec<Span>) -> Filtered {
        let command = command.iter().map(|word| (*word).to_owned()).collect();
        Filtered { value, command, patterns, replacements: Vec::new() }
    }

    /// `None` unless the whole of `span` is a `-replace`, or the first part of a text.
    pub fn of(text: &str, span: Span) -> Option<Filtered> {
        let text = &text[..span.end];
        if let Some((filtered, _)) = leading_field(text, span.start).filter(|(_, end)| *end == span.end) {
            return Some(filtered);
        }
        replaced(text, &tokens::words(text, span)?)
    }
}

/// The filter for the first part of a text, if that begins at `start`, and its end. Members may follow it.
pub fn leading_field(text: &str, start: usize) -> Option<(Filtered, usize)> {
    let members = terms::members(text, terms::value_end(text, start)?);
    let member = members.iter().find(|member| matches!(&*member.name, "[0]" | "substring"))?;
    let value = start..member.span.start;
    let filtered = match member.arguments.as_deref() {
        None => first_field(text, value)?,
        // `$line.Substring(0, $line.IndexOf('='))`
        Some([first, last]) if &text[first.clone()] == "0" => {
            let search = text[last.clone()].strip_prefix(&text[value.clone()])?.to_ascii_lowercase();
            let mark = tokens::literal(search.strip_prefix(".indexof(")?.strip_suffix(')')?)?;
            is_variable(&text[value.clone()]).then(|| cut(value, mark))??
        }
        Some(_) => return None,
    };
    Some((filtered, member.span.end))
}

fn cut(value: Span, delimiter: &str) -> Option<Filtered> {
    let is_plain = matches!(delimiter, "=" | ":" | "," | ";" | " ");
    is_plain.then(|| Filtered::new(value, &["cut", "-d", delimiter, "-f", "1"], Vec::new()))
}

/// The filter for the first part, if `span` is `$line -split '='` or `$line.Split('=')`.
pub fn first_field(text: &str, span: Span) -> Option<Filtered> {
    let span = tokens::unbracketed(text, span.clone()).unwrap_or(span);
    let text = &text[..span.end];
    let (value, arguments) = match &tokens::words(text, span.clone())?[..] {
        [value, operator, list] if text[operator.clone()].eq_ignore_ascii_case("-split") => {
            (value.clone(), tokens::split(text, list.clone(), b','))
        }
        [_] => {
            let last = terms::members(text, terms::value_end(text, span.start)?).pop()?;
            let is_split = last.name == "split" && last.span.end == span.end;
            (span.start..last.span.start, last.arguments.filter(|_| is_split)?)
        }
        _ => return None,
    };
    // With a count of 1, the first part is all of it.
    let is_cut = |count: &Span| text[count.clone()].parse::<u8>().is_ok_and(|count| count > 1);
    let (mark, counts) = arguments.split_first()?;
    let delimiter = tokens::literal(&text[mark.clone()])?.trim_start_matches(r"\s*").trim_end_matches(r"\s*");
    cut(value, delimiter).filter(|_| counts.iter().all(is_cut))
}

/// A value, and then one `-replace` or several.
fn replaced(text: &str, words: &[Span]) -> Option<Filtered> {
    let (value, steps) = words.split_first().filter(|(_, steps)| !steps.is_empty())?;
    let mut filtered = Filtered::new(value.clone(), &["sed", "-E"], Vec::new());
    for step in steps.chunks(2) {
        let [operator, list] = step else { return None };
        let flags = match text[operator.clone()].to_ascii_lowercase().as_str() {
            "-replace" | "-ireplace" => "gI",
            "-creplace" => "g",
            _ => return None,
        };
        let strings = tokens::split(text, list.clone(), b',');
        let script = match strings.iter().map(|span| tokens::literal(&text[span.clone()])).collect::<Vec<_>>()[..] {
            [pattern] => substitution(pattern?, "", flags)?,
            [pattern, replacement] => substitution(pattern?, replacement?, flags)?,
            _ => return None,
        };
        filtered.command.extend(["-e".to_owned(), script]);
        filtered.patterns.push(strings[0].clone());
        filtered.replacements.extend(strings.get(1).cloned());
    }
    Some(filtered)
}

/// For `$line -match '…'`, the filter that prints the pattern's first group, and that group's name if it has one.
pub fn first_group(text: &str, span: Span) -> Option<(Filtered, Option<&str>)> {
    let [value, _operator, pattern] = <[Span; 3]>::try_from(tokens::words(text, span)?).ok()?;
    let regex = tokens::literal(&text[pattern]).filter(|_| is_variable(&text[value.clone()]))?;
    let (before, group) = regex.split_once('(')?;
    let name = group.strip_prefix("?<").and_then(|rest| rest.split_once('>')).map(|(name, _)| name);
    // .NET numbers the named groups last.
    if name.is_some() && regex.matches('(').count() > regex.matches("(?").count() {
        return None;
    }
    let start = if before.starts_with('^') || group.starts_with('^') { "" } else { "^.*?" };
    let script = substitution(&format!("{start}{regex}.*"), "$1", "Ip")?;
    Some((Filtered::new(value, &["sed", "-n", "-E", "-e", &script], Vec::new()), name))
}

/// Whether a value runs no command, so that it can be walked a second time.
pub fn is_variable(value: &str) -> bool {
    !value.replace("()", "").contains(['(', '{'])
}

/// sed's `s` command for a pattern and a replacement of .NET.
fn substitution(pattern: &str, replacement: &str, flags: &str) -> Option<String> {
    let mut pattern = pattern.to_owned();
    let mut replacement = replacement.replace('\\', r"\\").replace('&', r"\&");
    // sed cannot look behind, but it can put back what it has matched.
    if let Some(rest) = pattern.strip_prefix("(?<=").filter(|_| !replacement.contains('$')) {
        (pattern, replacement) = (format!("({rest}"), format!("$1{replacement}"));
    }
    for group in 1..=9 {
        let reference = format!(r"\{group}");
        replacement =
            replacement.replace(&format!("${{{group}}}"), &reference).replace(&format!("${group}"), &reference);
    }
    // What is left, such as `$&` or `$_`, may stand for any part of the text.
    if replacement.contains('$') {
        return None;
    }
    let mark = "/#,@".chars().find(|mark| !pattern.contains(*mark) && !replacement.contains(*mark))?;
    Some(format!("s{mark}{pattern}{mark}{replacement}{mark}{flags}"))
}

/// On a list of lines, a comparison is no test: it keeps the lines that pass.
pub fn passing_lines(text: &str, span: Span) -> Option<Filtered> {
    let [value, operator, other] = <[Span; 3]>::try_from(tokens::words(text, span)?).ok()?;
    let operator = text[operator].to_ascii_lowercase();
    let literal = tokens::literal(&text[other.clone()]);
    let options = if operator.starts_with("-not") { "-viE" } else { "-iE" };
    let regex = match (operator.as_str(), literal) {
        ("-match" | "-notmatch", Some(regex)) => regex.to_owned(),
        ("-like" | "-notlike" | "-eq", Some(glob)) if !glob.contains(['?', '[']) => {
            format!("^{}$", glob.split('*').map(regex_syntax::escape).collect::<Vec<_>>().join(".*"))
        }
        ("-match" | "-notmatch" | "-like" | "-notlike" | "-ne" | "-gt" | "-ge" | "-lt" | "-le", _) => {
            return Some(Filtered::new(value, &["cat"], vec![other]));
        }
        _ => return None,
    };
    Some(Filtered::new(value, &["grep", options, "-e", &regex], vec![other]))
}

/// Whether a statement gives a list of lines, and not one text.
pub fn gives_lines(statement: &str) -> bool {
    let statement = statement.trim_start_matches(['@', '(']).to_ascii_lowercase();
    statement.starts_with(char::is_alphabetic) && !statement.contains(" -raw") && !statement.contains("out-string")
}
