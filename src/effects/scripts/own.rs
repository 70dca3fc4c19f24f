//! The script files that are the agent's own: it wrote them, in this call or earlier in the session, and now runs them.
//!
//! Any other script is the team's, and is not opened. The text of `pwsh -EncodedCommand` is the agent's too.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Parser;
use crate::bounds::MAX_SCRIPTS;
use crate::effects::{Call, Script, Step};
use crate::shell::programs::{Role, Trait, Value};
use crate::shell::{self, Command, Dialect, Word};
use crate::text::paths;
use crate::world::event::{Effect, Source};

/// A file that a command runs as a script.
struct Run<'a> {
    path: String,
    /// `None` if the file itself says which shell runs it.
    dialect: Option<Dialect>,
    words: &'a [Word],
}

/// Each script as a call of its own.
pub fn scripts(call: &Call) -> Vec<Rc<Call>> {
    let mut search = Search::default();
    search.line(call, &[]);
    search.found
}

#[derive(Default)]
struct Search {
    /// The text and the words of each script so far. One that is run twice in the same way is judged once.
    seen: Vec<(String, Vec<String>)>,
    found: Vec<Rc<Call>>,
}

impl Search {
    /// `outer` are the commands that run this line as a script, the outermost first.
    fn line(&mut self, call: &Call, outer: &[Step]) {
        for step in call.steps() {
            let (runs, encoded) = (runs(step), encoded(step.command()));
            if runs.is_empty() && encoded.is_none() || self.found.len() >= MAX_SCRIPTS {
                continue;
            }
            let steps = [outer, &[step]].concat();
            runs.into_iter().for_each(|run| _ = self.open(&steps, run));
            encoded.into_iter().for_each(|text| _ = self.follow(&steps, text, Dialect::PowerShell, Vec::new()));
        }
    }

    fn open(&mut self, steps: &[Step], run: Run<'_>) -> Option<()> {
        let writer = steps.iter().rfind(|step| step.disk().written(&run.path).is_some()).or(steps.last())?;
        let text = writer.own_text(&run.path).filter(|text| !text.contains('\0'))?;
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let dialect = run.dialect.or_else(|| dialect_of(&run.path, &text, writer.call))?;
        // `bash -x` shows each command with its values filled in, as `set -x` does.
        let command = steps.last()?.command();
        let is_traced = command.usage().has(Trait::Shell) && command.arguments().has_flag(&["-x"]);
        let text = if is_traced && dialect == Dialect::Posix { format!("set -x\n{text}") } else { text };
        let parameters = std::iter::once(Word::literal(&run.path)).chain(run.words.iter().cloned()).collect();
        self.follow(steps, text, dialect, parameters)
    }

    /// Adds the script that the last of these commands runs, and those that it runs in turn.
    fn follow(&mut self, steps: &[Step], text: String, dialect: Dialect, parameters: Vec<Word>) -> Option<()> {
        let key = (text.clone(), parameters.iter().map(|word| word.value.clone()).collect());
        if self.seen.contains(&key) || self.found.len() >= MAX_SCRIPTS {
            return None;
        }
        self.seen.push(key);
        // It is the outermost call again, as if its command were this text.
        let (outermost, cwd) = (steps.first()?.call, steps.last()?.folder());
        let script = Script::new(&text, Parser::new(outermost, cwd, dialect, parameters));
        let tool = outermost.event.tool()?;
        let mut tool = tool.aimed_at(&text).unwrap_or_else(|| tool.clone());
        let folder = Some(cwd.to_owned());
        tool.effects = vec![Effect::Run { script: Source::Derived(text), dialect, folder, background: false }];
        let call = outermost.rewritten(tool);
        call.cache.script.get_or_init(|| script);
        // What it runs in turn is in the outermost call's list.
        call.cache.scripts_run.get_or_init(Vec::new);
        self.found.push(call.clone());
        self.line(&call, steps);
        Some(())
    }
}

fn runs(step: Step<'_>) -> Vec<Run<'_>> {
    let command = step.command();
    // A word that is unknown stays as written, so `> "$f"` and `bash "$f"` still name one file.
    let named = |word: &Word, dialect: Option<Dialect>, words| {
        let names = if word.candidates().is_empty() { std::slice::from_ref(&word.value) } else { word.candidates() };
        let run = |name: &String| Run { path: paths::resolve(step.folder(), &name.replace('\\', "/")), dialect, words };
        names.iter().filter(|_| !command.remote).map(run).collect()
    };
    if shell::is_script_path(&command.path.value) {
        return named(&command.path, None, &command.args);
    }
    let usage = command.usage();
    let takes_script = usage.stdin == Some(Role::Script) || usage.has(Trait::Here);
    if !takes_script || command.is_wrapper || command.only_checks_syntax() {
        return Vec::new();
    }
    let dialect = Some(if usage.has(Trait::Here) { command.dialect } else { Dialect::of_shell(&command.program) });
    let arguments = command.arguments();
    let is_code = |value: &Value| matches!(value.role, Role::File | Role::Script | Role::Line);
    let paths = match arguments.values().find(is_code).filter(|value| arguments.text(*value) != "-") {
        Some(value) if value.role == Role::File && !arguments.text(value).starts_with("<(") => {
            return named(&command.args[value.word], dialect, &command.args[value.word + 1..]);
        }
        // As in `eval "$(cat setup.sh)"`.
        Some(value) if command.args[value.word].value.starts_with(['$', '`', '<']) => {
            step.files_in(&command.args[value.word])
        }
        Some(_) => Vec::new(),
        None => step.input_files(),
    };
    paths.into_iter().map(|path| Run { path, dialect, words: &[] }).collect()
}

/// The script of `pwsh -EncodedCommand`, which is UTF-16 in Base64.
fn encoded(command: &Command) -> Option<String> {
    if Dialect::of_shell(&command.program) != Dialect::PowerShell {
        return None;
    }
    let bytes = BASE64_STANDARD.decode(command.arguments().flag_value(&["-EncodedCommand"])?).ok()?;
    let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect();
    Some(String::from_utf16_lossy(&units))
}

/// The shell that runs a file, by its first line or its extension. `None` if it is in another language.
fn dialect_of(path: &str, text: &str, call: &Call) -> Option<Dialect> {
    if let Some(first_line) = text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        let mut names = first_line.split_whitespace().map(|word| call.config.programs.name(word));
        let shell = names.find(|name| name != "env" && !name.starts_with('-'))?;
        return (call.config.programs.usage(&shell).stdin == Some(Role::Script)).then(|| Dialect::of_shell(&shell));
    }
    Some(match path.to_ascii_lowercase().rsplit_once('.') {
        Some((_, "ps1")) => Dialect::PowerShell,
        Some((_, "bat" | "cmd")) => Dialect::Cmd,
        _ => Dialect::Posix,
    })
}
