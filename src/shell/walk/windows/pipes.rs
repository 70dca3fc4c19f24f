//! What the objects in a PowerShell pipe are, and which of them `Where-Object` keeps.

use crate::shell::syntax::powershell::tokens::{self, is_among};
use crate::shell::walk::state::Walk;
use crate::shell::walk::variables::Meaning;
use crate::shell::{Command, Line};

/// How many filters a list is followed through.
const MAX_FILTERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    Files,
    Processes,
    /// Texts that the line spells out, as in `'bin', 'obj' | …`.
    Values,
    Other,
}

/// The first command of the pipe that ends with `writer`, if only filters have come after it.
pub fn origin(line: &Line, writer: usize) -> Option<&Command> {
    let chain = std::iter::successors(line.commands.get(writer), |command| line.commands.get(command.piped_from?));
    // Where one of these cmdlets equals a POSIX program, it passes on some of the items that it gets.
    let is_filter = |command: &Command| {
        is_among("sort head tail where-object", &command.program)
            || command.wrappers.last().is_some_and(|it| is_among("where-object select-object foreach-object", it))
    };
    chain.take(MAX_FILTERS).find(|command| !is_filter(command))
}

/// The command whose output is in the present pipe, also by way of a variable, as in `$files | Remove-Item`.
pub fn piped_list(walk: &Walk<'_>) -> Option<(usize, Listed)> {
    let listed_by = |writer| match origin(&walk.line, writer).map(|origin| origin.program.as_str()) {
        Some("ls" | "find") => Listed::Files,
        Some("ps" | "pgrep") => Listed::Processes,
        Some("echo") => Listed::Values,
        _ => Listed::Other,
    };
    let writer = walk.scope.piped_from?;
    let echo = &walk.line.commands[writer];
    if let ("echo", [variable]) = (&*echo.program, &echo.args[..])
        && let [source] = variable.sources[..]
        && variable.only_sources
        && let listed @ (Listed::Files | Listed::Processes) = listed_by(source)
    {
        return Some((source, listed));
    }
    Some((writer, listed_by(writer)))
}

/// What `$_` stands for in a block that a pipe leads to.
pub fn piped_item(walk: &Walk<'_>) -> Meaning {
    let first = walk.scope.piped_from.and_then(|writer| origin(&walk.line, writer));
    let Some(echo) = first.filter(|first| first.program == "echo" && !first.args.is_empty()) else {
        let sources = walk.scope.input.map(|channel| walk.writers(channel)).unwrap_or_default();
        return Meaning { sources, ..Meaning::default() };
    };
    // As in `'bin', 'obj' | ForEach-Object { … }`, or `$files | ForEach-Object { … }`.
    let mut any = Meaning::none();
    echo.args.iter().for_each(|word| any.or(&Meaning { sources: word.sources.clone(), ..Meaning::of_word(word) }));
    any
}

/// The `grep` that keeps what `Where-Object` does with these arguments. A test that is not understood keeps all.
pub fn filter(arguments: &str, listed: Listed) -> Option<Vec<String>> {
    let block = arguments.find('{').and_then(|open| arguments[open + 1..].strip_suffix('}'));
    match any_of(block.unwrap_or(arguments), listed) {
        Some(test) => Some(vec!["grep".into(), if test.is_negated { "-viE" } else { "-iE" }.into(), test.regex]),
        None => (listed != Listed::Other).then(|| vec!["cat".into()]),
    }
}

/// A test on an object, as a regex for the line that `find` or `ps` prints.
struct Test {
    regex: String,
    is_negated: bool,
    /// It picks processes by more than their program's name.
    is_narrow: bool,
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
    let property = property.rsplit('.').next()?;
    let is = |properties, operators| is_among(properties, property) && is_among(operators, operator);
    let is_by_text = is("path executablepath commandline mainwindowtitle", "-eq -like -match");
    let is_by_number = is("id processid parentprocessid", "-eq -in") || is("starttime creationdate", "-gt -ge");
    let regex = match value.first().and_then(|value| tokens::literal(value)) {
        // `Path -like '*node*'` is one more way to name the program.
        Some(text) if is_by_text => Some(text.trim_matches(['*', '.'])).filter(|text| !text.is_empty())?,
        _ => (is_by_text || is_by_number).then_some(property)?,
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
