//! `Where-Object` on a list of files or processes, as the `grep` that keeps the same ones.

use crate::shell::syntax::powershell::tokens;

/// What the objects in a pipe are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    Files,
    Processes,
}

/// A test on an object's name, as a regex for the line that `find` or `ps` prints.
struct Test {
    regex: String,
    is_negated: bool,
}

/// The command for `Where-Object` with these arguments. With a test that is not on names, every object may pass.
pub fn equivalent(arguments: &str, listed: Listed) -> Vec<String> {
    let test = words(arguments).and_then(|words| any_of(&words, listed));
    match test {
        Some(Test { regex, is_negated }) => {
            let options = if is_negated { "-viE" } else { "-iE" };
            vec!["grep".to_owned(), options.to_owned(), regex]
        }
        None => vec!["cat".to_owned()],
    }
}

/// The words of the test, with or without the braces of a block.
fn words(arguments: &str) -> Option<Vec<&str>> {
    let block = arguments.find('{').and_then(|open| arguments[open + 1..].strip_suffix('}'));
    let mut rest = block.unwrap_or(arguments).trim();
    let mut words = Vec::new();
    while !rest.is_empty() {
        let end = tokens::word_end(rest, 0).ok().filter(|end| *end > 0)?;
        words.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    Some(words)
}

/// Tests joined by `-or`, or by `-and`. Of the latter, the first that is understood stands for them all.
fn any_of(words: &[&str], listed: Listed) -> Option<Test> {
    let is_or = |word: &&str| word.eq_ignore_ascii_case("-or");
    if !words.iter().any(is_or) {
        return words.split(|word| word.eq_ignore_ascii_case("-and")).find_map(|words| comparison(words, listed));
    }
    let regex = |words| comparison(words, listed).filter(|test| !test.is_negated).map(|test| test.regex);
    let regexes: Vec<String> = words.split(is_or).map(regex).collect::<Option<_>>()?;
    Some(Test { regex: regexes.join("|"), is_negated: false })
}

/// `$_.Name -eq 'bin'`, or `Name -in bin, obj`.
fn comparison(words: &[&str], listed: Listed) -> Option<Test> {
    let [property, operator, values] = words else { return None };
    let (property, operator) = (property.to_ascii_lowercase(), operator.to_ascii_lowercase());
    let (operator, is_negated) = match operator.strip_prefix("-not") {
        Some(positive) => (positive, true),
        None if operator == "-ne" => ("eq", true),
        None => (operator.strip_prefix('-')?, false),
    };
    // What comes before the property's value in the line, and what a wildcard in it stands for.
    let (start, any) = match (property.trim_start_matches("$_."), listed) {
        ("name" | "processname", Listed::Processes) => ("", ""),
        ("name", Listed::Files) => ("(^|/)", "[^/]*"),
        ("extension", Listed::Files) => ("", "[^/]*"),
        ("fullname", Listed::Files) => ("", ".*"),
        _ => return None,
    };
    let end = if listed == Listed::Files { "$" } else { "" };
    let mut choices = Vec::new();
    for value in values.trim_start_matches(['@', '(']).trim_end_matches(')').split(',') {
        let value = literal(value.trim())?;
        choices.push(match operator {
            "eq" | "in" | "like" if !value.contains(['?', '[']) => {
                let parts: Vec<String> = value.replace('\\', "/").split('*').map(regex_syntax::escape).collect();
                format!("{start}{}{end}", parts.join(any))
            }
            // The line has the folders too, and a match in one of those must not leave a file out.
            "match" if !value.contains('^') && (!is_negated || any == ".*") => value.replace("\\\\", "/"),
            _ => return None,
        });
    }
    Some(Test { regex: choices.join("|"), is_negated })
}

/// The text of a value that has no variable in it.
fn literal(value: &str) -> Option<&str> {
    let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    let is_plain = |text: &&str| !text.trim_end_matches('$').contains(['$', '`', '(', '\'', '"']);
    inside('\'').or_else(|| inside('"').or(Some(value)).filter(is_plain))
}
