//! `Where-Object` on a list of files, processes or lines, as the `grep` that keeps the same ones.

use super::pipes::Listed;
use crate::shell::syntax::powershell::tokens;

/// A test on an object, as a regex for the line that `find` or `ps` prints.
struct Test {
    regex: String,
    is_negated: bool,
    /// It picks processes by more than their program's name.
    is_narrow: bool,
}

/// The command for `Where-Object` with these arguments. With a test that is not understood, every object may pass.
pub fn equivalent(arguments: &str, listed: Listed) -> Option<Vec<String>> {
    let block = arguments.find('{').and_then(|open| arguments[open + 1..].strip_suffix('}'));
    match any_of(block.unwrap_or(arguments), listed) {
        Some(Test { regex, is_negated, .. }) => {
            let options = if is_negated { "-viE" } else { "-iE" };
            Some(vec!["grep".to_owned(), options.to_owned(), regex])
        }
        None if listed == Listed::Other => None,
        None => Some(vec!["cat".to_owned()]),
    }
}

/// Tests joined by `-or`, or by `-and`. Of the latter, the one that lets the fewest through stands for them all.
fn any_of(text: &str, listed: Listed) -> Option<Test> {
    let words: Vec<&str> = tokens::words(text, 0..text.len())?.into_iter().map(|word| &text[word]).collect();
    let test = |words: &[&str]| match words {
        [one] => any_of(&one[tokens::unbracketed(one, 0..one.len())?], listed),
        _ => comparison(words, listed).or_else(|| narrowing(words).filter(|_| listed == Listed::Processes)),
    };
    let all_of = |words: &[&str]| {
        let tests = words.split(|word| word.eq_ignore_ascii_case("-and")).filter_map(test);
        tests.min_by_key(|test| (test.is_negated, !test.is_narrow))
    };
    // PowerShell gives `-and` no precedence, so `a -or b -and c` lets through no more than this.
    let mut choices = words.split(|word| word.eq_ignore_ascii_case("-or")).map(all_of);
    let mut any = choices.next()??;
    for choice in choices {
        let choice = choice.filter(|choice| !choice.is_negated && !any.is_negated)?;
        any.regex = format!("{}|{}", any.regex, choice.regex);
        any.is_narrow &= choice.is_narrow;
    }
    Some(any)
}

/// A test that picks some processes by their folder, their command line, their id or their age.
fn narrowing(words: &[&str]) -> Option<Test> {
    let [property, operator, value @ ..] = words else { return None };
    let property = property.to_ascii_lowercase();
    let property = property.rsplit('.').next()?;
    let value = value.first().and_then(|value| tokens::literal(value));
    let regex = match (property, operator.to_ascii_lowercase().as_str(), value) {
        // `Path -like '*node*'` is one more way to name the program.
        ("path" | "executablepath" | "commandline" | "mainwindowtitle", "-eq" | "-like" | "-match", Some(text)) => {
            Some(text.trim_matches(['*', '.'])).filter(|text| !text.is_empty())?
        }
        ("path" | "executablepath" | "commandline" | "mainwindowtitle", "-eq" | "-like" | "-match", None)
        | ("id" | "processid" | "parentprocessid", "-eq" | "-in", _)
        | ("starttime" | "creationdate", "-gt" | "-ge", _) => property,
        _ => return None,
    };
    Some(Test { regex: regex.to_owned(), is_negated: false, is_narrow: true })
}

/// `$_.Name -eq 'bin'`, or `Name -in bin, obj`.
fn comparison(words: &[&str], listed: Listed) -> Option<Test> {
    let (property, operator, values) = match *words {
        [values, operator, property] if operator.eq_ignore_ascii_case("-contains") => (property, "-in", values),
        [values, operator, property] if operator.eq_ignore_ascii_case("-notcontains") => (property, "-notin", values),
        [property, operator, values] => (property, operator, values),
        _ => return None,
    };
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
        ("$_", Listed::Values | Listed::Other) => ("^", ".*"),
        _ => return None,
    };
    let end = if listed == Listed::Processes { "" } else { "$" };
    let mut choices = Vec::new();
    for value in values.trim_start_matches(['@', '(']).trim_end_matches(')').split(',') {
        let value = tokens::literal(value.trim())?;
        choices.push(match operator {
            "eq" | "in" | "like" if !value.contains(['?', '[']) => {
                let parts: Vec<String> = value.replace('\\', "/").split('*').map(regex_syntax::escape).collect();
                format!("{start}{}{end}", parts.join(any))
            }
            // The line has the folders too, and a match in one of those must not leave a file out.
            "match" if listed != Listed::Files => value.to_owned(),
            "match" if !start.is_empty() && !is_negated && !value.contains("[^") => value.replace('^', start),
            "match" if !value.contains('^') && (!is_negated || any == ".*") => value.replace("\\\\", "/"),
            _ => return None,
        });
    }
    Some(Test { regex: choices.join("|"), is_negated, is_narrow: false })
}
