//! What a few lines of Python, Node, Ruby, Perl or PHP plainly print.

use super::environment::Environment;
use super::stream::Stream;
use crate::programs::{Arguments, Role};
use crate::shell::Command;

const PRINTS: [&str; 9] = ["print", "console.", "stdout", "puts", "echo ", "var_dump", "pp ", "p ENV", "say "];
const ENVIRONMENTS: [&str; 5] = ["os.environ", "process.env", "getenv", "ENV", "Deno.env"];
const TESTS_BEFORE: [&str; 9] = ["!", "bool(", "len(", "Boolean(", "typeof ", "keys(", "list(", "sorted(", " in "];
const TESTS_AFTER: [&str; 9] = [" is ", "==", "!=", "?", " if ", ".length", "[:4]", "[:8]", ".keys()"];

/// Each statement of the command's source that prints, from where it begins to.
pub(super) fn printing_statements<'a>(
    command: &'a Command,
    arguments: &Arguments<'_>,
) -> impl Iterator<Item = &'a str> {
    let prints_result = command.program == "node" && arguments.has_flag(&["-p", "--print"]);
    let sources = command.texts.iter().filter(|(role, _)| *role == Role::Source);
    sources.flat_map(|(_, source)| source.as_str().split(['\n', ';'])).filter_map(move |statement| {
        let start = if prints_result { 0 } else { PRINTS.iter().filter_map(|sign| statement.find(sign)).min()? };
        Some(&statement[start..])
    })
}

/// The variables that a printing statement names. One that it only tests or measures is not printed.
pub(super) fn variables_in(statement: &str, command: &Command, environment: &Environment<'_>) -> Option<Stream> {
    let (before, after) = ENVIRONMENTS.iter().find_map(|name| statement.split_once(name))?;
    let is_tested = TESTS_AFTER.iter().any(|sign| after.contains(sign))
        || TESTS_BEFORE.iter().any(|sign| before.trim_end_matches("os.").ends_with(sign));
    if is_tested || before.ends_with(|letter: char| letter.is_alphanumeric() || "_'\"".contains(letter)) {
        return None;
    }
    if after.is_empty() || after.starts_with([')', ',']) {
        return Some(environment.whole(command, "*"));
    }
    let name =
        after.strip_prefix(".get").unwrap_or(after).strip_prefix(['.', '(', '[', '{'])?.trim_start_matches(['\'', '"']);
    environment.variable(name.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?, command)
}
