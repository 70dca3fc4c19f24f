//! The streams that come from variables: one that is printed, or the whole environment.

use std::collections::BTreeSet;

use super::reading;
use super::stream::{About, Guess, Held, Line, Stream};
use crate::effects::Step;
use crate::facts::secrets::Kind;
use crate::facts::secrets::text::names::{Meaning, hunts_secrets, is_secret_name, meaning};
use crate::facts::secrets::text::settings::secrets_of_variable;
use crate::shell::inline::{self, Data, Effect};
use crate::shell::programs::{Arguments, Language, Prints, Role, Trait};
use crate::shell::{Command, Dialect, Word, is_in_name};
use crate::text::paths;
use crate::world::glob;

pub const ENVIRONMENT: &str = "the environment";

/// What the line has done to its shell so far.
#[derive(Default)]
pub struct Environment {
    /// The secret settings that it has loaded, as with `source .env`.
    loaded: Vec<Line>,
    /// It has loaded a file that could not be read.
    has_unseen: bool,
    /// After `set -x`, the shell shows each command with its values filled in.
    is_tracing: bool,
}

impl Environment {
    pub fn load(&mut self, stream: &Stream) {
        self.loaded.extend(stream.lines.iter().filter(|line| !line.secrets.is_empty()).cloned());
        self.has_unseen |= stream.guess.as_ref().is_some_and(|guess| guess.about == About::Unseen && guess.is_sure);
    }

    /// Takes in what a command, with these secrets in its words, does to the shell.
    pub fn follow(&mut self, command: &Command, in_words: &[Stream]) {
        let turns_tracing = |sign: char| {
            let is_letter = command.args.iter().any(|word| word.value.starts_with(sign) && word.value.contains('x'));
            is_letter || command.args.windows(2).any(|two| two[0].value.starts_with(sign) && two[1].value == "xtrace")
        };
        match command.program.as_str() {
            "export" | "eval" | "env" => in_words.iter().for_each(|stream| self.load(stream)),
            "set" if command.dialect == Dialect::Posix => {
                self.is_tracing = turns_tracing('-') || self.is_tracing && !turns_tracing('+');
            }
            _ => {}
        }
    }

    /// After `set -x`, or inside `bash -xc '…'`.
    pub fn is_traced(&self, step: Step) -> bool {
        let traces = |shell: &Command| shell.usage().has(Trait::Shell) && shell.arguments().has_flag(&["-x"]);
        self.is_tracing || step.wrappers().map(Step::command).any(traces)
    }

    /// The secret variables that a word expands. `${!name}` may stand for any that the line spells out, as in
    /// `for name in A_TOKEN B_TOKEN`.
    pub fn in_word(&self, step: Step, word: &Word) -> Vec<Stream> {
        let shows_value = |rest: &str| {
            let after = rest.trim_start_matches(is_in_name);
            after.starts_with(['}', '-']) || after.starts_with(":-")
        };
        let is_indirect = word.computed && word.value.split("${!").skip(1).any(shows_value);
        let spelt = if is_indirect { &step.line.text } else { "" }.split(|letter| !is_in_name(letter));
        let spelt = spelt.filter(|name| name.len() > 3 && !name.contains(char::is_lowercase));
        let is_set = |name: &str| self.is_loaded(name) || step.call.host.files.variable(name).is_some();
        let stream = |name| self.variable(step, name).filter(|_| !is_set_in_background(step, name) || is_set(name));
        word.variables.iter().map(String::as_str).chain(spelt).filter_map(stream).collect()
    }

    fn is_loaded(&self, name: &str) -> bool {
        self.loaded.iter().flat_map(|line| &line.secrets).any(|held| held.name == name)
    }

    /// The variable's value, if that is a secret.
    fn variable(&self, step: Step, name: &str) -> Option<Stream> {
        let lists = &step.call.config.secrets;
        let is_secret = match step.call.host.files.variable(name).filter(|_| !step.command().remote) {
            Some(value) => meaning(lists, name) >= Meaning::Key || !secrets_of_variable(lists, name, &value).is_empty(),
            None => is_secret_name(lists, name),
        };
        (is_secret || self.is_loaded(name)).then(|| Stream::of_value(Kind::Variable, name, true))
    }

    /// Every variable whose name matches the glob.
    fn matching(&self, step: Step, names: &str) -> Stream {
        if step.command().remote || self.has_unseen {
            return Stream::unseen(Kind::Environment, ENVIRONMENT, true);
        }
        let (lists, upper, mut lines) = (&step.call.config.secrets, names.to_ascii_uppercase(), Vec::new());
        for (name, value) in step.call.host.files.variables() {
            if glob::matches(&upper, &name.to_ascii_uppercase()) {
                let parts = secrets_of_variable(lists, &name, &value).into_iter();
                let secrets = parts.map(|part| Held { name: name.clone(), value: value[part].to_owned() }).collect();
                lines.push(Line { text: format!("{name}={value}"), secrets });
            }
        }
        for line in &self.loaded {
            lines.push(Line { text: line.text.trim_start().trim_start_matches("export ").to_owned(), ..line.clone() });
        }
        let guess =
            (names == "*" || hunts_secrets(lists, names)).then(|| Guess::setting(About::Environment, "=", true));
        // The order of the variables is the shell's own, so `env | head` can print any.
        Stream::new(Kind::Environment, ENVIRONMENT, lines, guess).in_part()
    }

    /// What `env`, `printenv`, `set` and their like print; `None` for any other command.
    pub fn printed_by(&self, step: Step, arguments: &Arguments<'_>) -> Option<Vec<Stream>> {
        let (command, program) = (step.command(), step.command().program.as_str());
        if !matches!(program, "env" | "printenv" | "set" | "export" | "declare" | "typeset") {
            return (arguments.usage.prints == Some(Prints::Environment)).then(|| filled_in_by(step));
        }
        let operands: Vec<&str> = arguments.operands().collect();
        let prints_others = arguments.has_flag(&["-f", "-F", "-i", "--ignore-environment", "--help", "--version"]);
        match (program, &operands[..]) {
            ("set", [start]) if command.dialect == Dialect::Cmd && !start.contains('=') => {
                Some(vec![self.matching(step, &format!("{start}*"))])
            }
            ("set", _) if !command.args.is_empty() => None,
            // `export $(cat .env)` has operands when it runs.
            (_, []) if !prints_others && !command.is_wrapper => Some(vec![self.matching(step, "*")]),
            ("printenv", names) => Some(self.each(step, names)),
            ("declare" | "typeset", names) if arguments.has_flag(&["-p"]) => Some(self.each(step, names)),
            _ => None,
        }
    }

    fn each(&self, step: Step, names: &[&str]) -> Vec<Stream> {
        let computed = step.command().args.iter().filter(|word| word.computed).flat_map(|word| word.candidates());
        let names = names.iter().copied().chain(computed.map(String::as_str)).filter(|name| !name.contains('$'));
        // A glob comes from PowerShell's `Get-ChildItem env:AWS_*`.
        let stream =
            |name| if glob::is_glob(name) { Some(self.matching(step, name)) } else { self.variable(step, name) };
        names.filter_map(stream).collect()
    }

    /// The variables and settings that inline source prints. One that it only tests or measures is not printed.
    pub fn printed_by_source(&self, step: Step) -> Vec<Stream> {
        let stream = |data| match (data, step.command().cwd.as_deref()) {
            (Data::Input, _) => None,
            (Data::Environment, _) => Some(self.matching(step, "*")),
            (Data::Variable(name), _) => self.variable(step, &name),
            (Data::Settings(file), Some(folder)) => reading::named(step.call, &paths::resolve(folder, &file)),
            (Data::Settings(file), None) => reading::elsewhere(step.call, &file),
        };
        // Most sources name no settings, and need not be read.
        let names_settings = |source: &&str| ["env", "ENV", "_ini_"].iter().any(|sign| source.contains(sign));
        shown_by_source(step.command(), names_settings).into_iter().filter_map(stream).collect()
    }
}

/// What the `wanted` ones among a command's inline sources, and its programs for awk or jq, print.
pub fn shown_by_source(command: &Command, wanted: fn(&&str) -> bool) -> BTreeSet<Data> {
    let sources = command.texts.iter().filter(|(role, _)| *role != Role::Query).map(|(_, source)| source.as_str());
    let jq = (command.usage().language == Some(Language::Jq)).then(|| command.arguments());
    let filters = jq.iter().flat_map(|arguments| arguments.with_role(Role::Pattern));
    let effects = sources.chain(filters).filter(wanted).flat_map(|source| inline::effects(command, source));
    effects.filter_map(|effect| if let Effect::Shows(data) = effect { Some(data) } else { None }).collect()
}

/// What a program such as `docker compose config` prints, which fills in values from the `.env` of its folder.
fn filled_in_by(step: Step) -> Vec<Stream> {
    let file = step.command().cwd.as_deref().map(|folder| paths::join(folder, ".env"));
    let values = file.and_then(|file| reading::at(step.call, &file, About::Reached));
    let doubt = Stream::unseen(Kind::Environment, ENVIRONMENT, false);
    values.map(|values| Stream { kind: Kind::Environment, ..values }).into_iter().chain([doubt]).collect()
}

/// After `IFS='=' read name value`, a word that expands only `$name` has no value in it.
pub fn is_name_of_setting(step: Step, word: &Word) -> bool {
    let splits = |command: &&Command| {
        command.program == "read" && command.env.iter().any(|(name, value)| name == "IFS" && value == "=")
    };
    step.line.commands.iter().filter(splits).any(|read| {
        let [name, _, ..] = read.arguments().operands().collect::<Vec<_>>()[..] else { return false };
        let is_name = |rest: &str| rest.trim_start_matches('{').split(|it| !is_in_name(it)).next() == Some(name);
        word.value.split('$').skip(1).all(|rest| is_name(rest) || rest.starts_with("{#"))
    })
}

/// After `KEY=$(…) && serve &`, a later `$KEY` is meant to be the line's own value, though it is in fact empty.
fn is_set_in_background(step: Step, name: &str) -> bool {
    let earlier = step.line.statements.iter().filter_map(|it| step.line.text.get(it.span.start..step.command().at));
    let mut lists = earlier.filter_map(|text| text.strip_prefix(name)?.strip_prefix('=')?.split([';', '\n']).next());
    lists.any(|list| list.contains(" & ") || list.ends_with(" &"))
}

/// `${API_KEY:0:4}` shows too little to ask about, and too much to approve.
pub fn takes_start_of_secret(step: Step, word: &Word) -> bool {
    let mut names = word.value.split("${").skip(1).filter_map(|rest| rest.split_once(":0:"));
    word.computed && names.any(|(name, _)| is_secret_name(&step.call.config.secrets, name))
}
