//! What someone probably meant by a name that the API does not have.

use super::types;
use crate::text::diagnostic::did_you_mean;

/// The right form of a name that people guess.
fn meant_by(guess: &str) -> Option<&'static str> {
    Some(match guess {
        "call.command" => "input.command",
        "call.tool_name" => "call.tool",
        "call.tool_input" | "call.input" => "input",
        "call.path" | "call.file" => "call.file_path",
        "call.content" | "call.text" => "call.new_text",
        "call.user_prompt" => "call.prompt",
        "call.args" => "call.matched[1].args",
        "call.program" => "call.matched[1].program",
        "call.commands_run" => "session.commands()",
        "call.files_changed" => "session.edits()",
        "call.files_read" => "session.reads()",
        "command.name" | "command.cmd" => "command.program",
        "command.command" => "command.text",
        "command.argv" | "command.arguments" => "command.args",
        "command.verb" => "command:subcommand()",
        "command.options" => "command:flags()",
        "git.current_branch" => "git.branch()",
        "git.dirty" => "git.is_dirty()",
        "re.match" | "re.search" => "re.test(pattern, text)",
        "re.find" => "re.captures(pattern, text)",
        "re.gsub" => "re.replace(pattern, text, replacement)",
        _ => return None,
    })
}

/// A name of the API as it is written in code: a function with its brackets, and a method with its colon.
pub fn as_written(name: &str) -> String {
    match types::named(name).and_then(|definition| definition.parameters.as_ref()) {
        Some(_) => format!("{}()", name.replace("command.", "command:")),
        None => name.to_owned(),
    }
}

/// What to do about `owner.key`, which does not exist.
pub fn for_member(owner: &str, key: &str) -> String {
    let own: Vec<&str> = types::members(owner).collect();
    let guessed = meant_by(&format!("{owner}.{key}")).map(|meant| format!("use `{meant}`"));
    if let Some(help) = guessed.or_else(|| did_you_mean(key, own.iter().copied())) {
        return help;
    }
    let elsewhere = types::ALL.iter().filter(|other| !other.owner().is_empty() && other.key() == key);
    let elsewhere: Vec<String> = elsewhere.map(|other| format!("`{}`", as_written(&other.name))).collect();
    if elsewhere.is_empty() { format!("it has {}", own.join(", ")) } else { format!("use {}", elsewhere.join(" or ")) }
}

/// What is wrong with a name that was given as an option's, if anything.
pub fn for_flag(name: &str) -> Option<String> {
    let dashes = if name.chars().count() == 1 { "-" } else { "--" };
    (!name.starts_with(['-', '+', '/'])).then(|| format!("an option's name has its dashes; write \"{dashes}{name}\""))
}

/// What to do about a global that does not exist.
pub fn for_global(name: &str) -> Option<String> {
    const CLOSED: [&str; 9] =
        ["io", "debug", "package", "load", "loadfile", "dofile", "execute", "popen", "collectgarbage"];
    if CLOSED.contains(&name) {
        return Some(format!("a predicate has no `{name}`; use `fs`, `git`, `env` and `require`"));
    }
    let in_call = types::named(&format!("call.{name}")).map(|_| format!("use `call.{name}`"));
    let in_input = || (name == "command").then(|| "use `input.command`, or a command from `call.matched`".to_owned());
    in_call.or_else(in_input).or_else(|| did_you_mean(name, types::globals()))
}

/// What is wrong with a glob, if anything.
pub fn for_glob(glob: &str) -> Option<String> {
    fast_glob::validate(glob).err().map(|error| format!("`{glob}` is not a valid glob: {error}"))
}
