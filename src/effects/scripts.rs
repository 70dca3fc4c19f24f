//! The command line that a call runs, its commands, and the scripts that those run.

mod own;

use std::cell::LazyCell;
use std::rc::Rc;
use std::sync::Arc;

use super::{Call, Script};
use crate::shell::programs::Phrase;
use crate::shell::{self, Command, Line, Outside, Setting, Word};
use crate::text::paths;
use crate::world::config::Config;
use crate::world::event::{Dialect, Effect};
use crate::world::{GitSettings, Host};

const PROJECT_VARIABLES: &str = include_str!("../../data/project-variables.txt");

/// What reading a line needs of a call. A script keeps it, to read itself again with its values filled in.
pub struct Parser {
    host: Host,
    config: Arc<Config>,
    /// Where the agent was started, or else where it is now.
    session_folder: String,
    was_started_there: bool,
    cwd: String,
    dialect: Dialect,
    /// For a script in a file, its path and then the words that it is run with.
    parameters: Vec<Word>,
}

impl Parser {
    fn new(call: &Call, cwd: &str, dialect: Dialect, parameters: Vec<Word>) -> Parser {
        let (host, config, started_in) = (call.host.clone(), call.config.clone(), call.event.launch_dir.as_ref());
        let (session_folder, was_started_there) = (started_in.unwrap_or(&call.event.cwd).clone(), started_in.is_some());
        Parser { host, config, session_folder, was_started_there, cwd: cwd.to_owned(), dialect, parameters }
    }

    pub fn parse(&self, command: &str) -> Line {
        let (home, programs, parameters) = (self.host.files.home(), &self.config.programs, &self.parameters);
        let setting = Setting { dialect: self.dialect, cwd: &self.cwd, home, programs, parameters, outside: self };
        shell::parse(command, setting)
    }
}

impl Outside for Parser {
    fn variable(&self, name: &str) -> Option<String> {
        let given = self.host.files.variable(name).filter(|folder| !folder.is_empty());
        // An agent's sandbox sets it for commands only.
        given.or_else(|| (name == "TMPDIR").then(|| "/tmp/".to_owned()))
    }

    fn project_folder(&self, variable: &str) -> Option<String> {
        PROJECT_VARIABLES.lines().find(|known| *known == variable)?;
        if self.was_started_there {
            return Some(self.session_folder.clone());
        }
        self.variable(variable).or_else(|| self.work_tree(&self.session_folder))
    }

    fn git_setting(&self, folder: &str, key: &str) -> Option<String> {
        GitSettings::of(&self.host, folder).get(key).map(str::to_owned)
    }

    fn work_tree(&self, folder: &str) -> Option<String> {
        // Outside a repository the command fails, and the session's folder is what the line means.
        let session = || paths::is_within(folder, &self.session_folder).then(|| self.session_folder.clone());
        self.host.git.root(folder).or_else(session)
    }
}

/// Whether any of the phrases selects the command, with any of the values that its words take.
/// A phrase that names a script also selects the shell or the interpreter that runs it.
pub fn is_selected(command: &Command, phrases: impl IntoIterator<Item: AsRef<str>>) -> bool {
    let variants = LazyCell::new(|| command.variants());
    phrases.into_iter().any(|phrase| {
        let rest = Phrase::rest_for(phrase.as_ref(), &command.program);
        let rest_for_script = || Phrase::rest_for(phrase.as_ref(), &command.script.as_ref()?.name);
        rest.is_some_and(|rest| variants.iter().any(|arguments| arguments.matches(rest)))
            || rest_for_script().is_some_and(|rest| command.script_arguments().is_some_and(|given| given.matches(rest)))
    })
}

impl Call {
    /// Reads a bash line.
    pub fn parse(&self, command: &str, cwd: &str) -> Line {
        Parser::new(self, cwd, Dialect::Posix, Vec::new()).parse(command)
    }

    /// The call's own command line.
    pub fn script(&self) -> Option<&Script> {
        if let Some(script) = self.cache.script.get() {
            return Some(script);
        }
        let command = self.command()?;
        let Effect::Run { dialect, folder, .. } = self.event.tool()?.effects.first()? else { return None };
        let cwd = paths::resolve(&self.event.cwd, folder.as_deref().unwrap_or("."));
        Some(self.cache.script.get_or_init(|| Script::new(command, Parser::new(self, &cwd, *dialect, Vec::new()))))
    }

    /// Every command that would run, wrappers included.
    pub fn commands(&self) -> &[Command] {
        self.script().map_or(&[], |script| &script.line.commands)
    }

    /// The command with its known values filled in. These texts can hold words that the command does not.
    pub(super) fn filled_texts(&self) -> Vec<&str> {
        if self.unparsed_bash().is_some_and(|command| !shell::may_have_values(command, &self.config.programs)) {
            return Vec::new();
        }
        self.script().map(|script| script.filled_texts().collect()).unwrap_or_default()
    }

    /// This call, and each of its [scripts](Call::scripts_run).
    pub fn with_scripts(&self) -> impl Iterator<Item = &Call> {
        std::iter::once(self).chain(self.scripts_run().iter().map(|script| &**script))
    }

    /// The shell scripts that this call runs and that it or its session wrote, each as a call of its own.
    pub fn scripts_run(&self) -> &[Rc<Call>] {
        self.cache.scripts_run.get_or_init(|| match self.unparsed_bash() {
            Some(command) if !shell::may_run_script(command, &self.config.programs) => Vec::new(),
            _ => own::scripts(self),
        })
    }

    /// A bash line that nothing has parsed yet. A glance at its words answers many questions sooner than parsing would.
    fn unparsed_bash(&self) -> Option<&str> {
        let is_bash = matches!(self.event.tool()?.effects.first()?, Effect::Run { dialect: Dialect::Posix, .. });
        self.command().filter(|_| is_bash && self.cache.script.get().is_none())
    }

    pub fn nests_too_deep(&self) -> bool {
        let is_suspect =
            self.unparsed_bash().is_none_or(|command| shell::may_nest_too_deep(command, &self.config.programs));
        is_suspect && self.script().is_some_and(|script| script.line.too_deep)
    }
}
