//! The text that a command puts into the files that it writes, as far as the line shows it.

use std::rc::Rc;

use super::Reader;
use crate::effects::Step;
use crate::effects::files::NewText;
use crate::effects::files::name::split_expansion;
use crate::effects::files::text::{Script, edit};
use crate::effects::substitution::Editor;
use crate::shell::inline::{Insertion, insertions};
use crate::shell::programs::sed::{self, Action};
use crate::shell::programs::{Arguments, Language, Role};
use crate::shell::{Command, Printed};
use crate::text::paths;
use crate::world::event::Edit;

impl Reader<'_> {
    /// What a command of the line prints: all of it where that is known, or else what the command inserts.
    pub(super) fn output_of(&self, step: Step, printed: Option<&Printed>) -> Option<NewText> {
        printed.map_or_else(|| self.inserted_by(step), |it| NewText::new(vec![addition(it.text.as_str())], it.exact))
    }

    /// What a filter such as `sed` puts into the text that passes through it.
    pub(super) fn inserted_by(&self, step: Step) -> Option<NewText> {
        let command = step.command();
        let input = command.stdin.as_ref().map(|text| text.as_str());
        let of_sed = |step: sed::Step| match step.action {
            Action::Substitute(found) => Some(replacement(Some(found.pattern), found.replacement)),
            Action::Insert(text) => Some(replacement(None, text.strip_prefix([' ', '\n']).unwrap_or(text))),
            Action::Read("/dev/stdin") => input.map(addition),
            Action::Read(file) => {
                Some(edit(None, self.place.written(&paths::join(command.cwd.as_ref()?, file))?.text()))
            }
            _ => None,
        };
        let arguments = command.arguments();
        let edits = match (command.program.as_str(), command.usage().language) {
            (_, Some(Language::Sed)) => {
                sed::steps(&sed_script(command, &arguments)).into_iter().flat_map(of_sed).collect()
            }
            ("sd", _) if let [old, new, ..] = Vec::from_iter(arguments.operands())[..] => {
                vec![replacement(Some(old), new)]
            }
            ("ed" | "ex", _) => inserted_by_ed(input?),
            (_, Some(language @ (Language::Perl | Language::Ruby | Language::Awk))) => {
                command.texts.iter().flat_map(|(_, it)| insertions(it.as_str(), language)).map(insertion).collect()
            }
            _ => Vec::new(),
        };
        let script = script_of(step).map(Rc::new);
        (script.is_some() || !edits.is_empty()).then(|| NewText { edits: edits.into(), is_exact: false, script })
    }
}

/// The substitutions of a command that edits files in place, or that reads one file.
fn script_of(step: Step) -> Option<Script> {
    let (command, arguments) = (step.command(), step.command().arguments());
    let editor = Editor::of(command)?;
    let input = match arguments.with_role(Role::Read).collect::<Vec<_>>()[..] {
        _ if command.fed || arguments.with_role(Role::Edit).next().is_some() => None,
        [] => Some(step.input_files().pop()?),
        [name] => Some(paths::resolve(command.cwd.as_deref()?, name)),
        _ => return None,
    };
    Some(Script { editor, input })
}

pub(super) fn insertion(text: Insertion) -> Edit {
    edit(text.old.as_deref().map(str::to_owned), text.new.to_string())
}

/// The edit for a regex and its replacement, as sed, Perl or `sd` takes them.
fn replacement(pattern: Option<&str>, new: &str) -> Edit {
    insertion(Insertion::of_substitution(pattern, new))
}

fn addition(text: &str) -> Edit {
    edit(None, text.to_owned())
}

/// Its commands are those of sed, but the text of `a`, `i` and `c` goes on to a line that holds only a dot.
fn inserted_by_ed(script: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut lines = script.lines();
    while let Some(line) = lines.next() {
        match sed::steps(line.trim_start_matches(['%', ','])).first().map(|step| step.action) {
            Some(Action::Insert(_)) => edits.extend(lines.by_ref().take_while(|line| *line != ".").map(addition)),
            Some(Action::Substitute(found)) => edits.push(replacement(Some(found.pattern), found.replacement)),
            _ => {}
        }
    }
    edits
}

/// All of sed's scripts as one. Line numbers that only the shell knows, as in `"${first},${last}c text"`, are left out.
pub(super) fn sed_script(command: &Command, arguments: &Arguments<'_>) -> String {
    let mut scripts = Vec::new();
    for value in arguments.values().filter(|value| value.role == Role::Pattern) {
        let mut script = arguments.text(value);
        while command.args.get(value.word).is_some_and(|word| word.computed)
            && let Some(("" | "," | ",+", expansion, rest)) = split_expansion(script)
            && expansion.ends_with(['}', ')'])
        {
            script = rest;
        }
        scripts.push(script);
    }
    scripts.join("\n")
}
