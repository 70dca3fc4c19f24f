//! An event in its world, with everything that rules ask about it worked out on first use and only once.

mod field;
pub mod file_kinds;
pub mod files;
pub mod git;
mod matching;
mod memory;
pub mod overlay;
pub mod own_files;
mod pass;
pub mod past;
mod queries;
mod read_only;
pub mod record;
mod scripts;
mod sql;
pub mod substitution;

use std::any::Any;
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

pub use field::{FIELDS, Field, Finding};
pub use files::File;
pub use matching::{Found, Script, command_of};
pub use memory::Memory;
pub use pass::{Pass, Step};
pub use read_only::Vouched;
pub use scripts::is_selected;

use crate::text::paths;
use crate::text::pattern::Folded;
use crate::world::config::Config;
use crate::world::event::{Event, Kind, Tool};
use crate::world::{Host, Kept};

/// What a rule is tried on. A shell call is a command, and also each file that it touches.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Command,
    File(&'a File),
    /// Any other tool call, a call's output, a prompt, a start or a stop.
    Whole,
}

pub struct Call {
    pub event: Event,
    pub host: Host,
    pub config: Arc<Config>,
    /// It is about to run a command. Every rule's gate asks.
    pub is_shell_call: bool,
    /// It is set once the rules are known, if any of them needs it.
    pub record: OnceCell<Rc<dyn record::Record>>,
    cache: Cache,
}

/// What is worked out on first use.
#[derive(Default)]
struct Cache {
    script: OnceCell<Script>,
    scripts_run: OnceCell<Vec<Rc<Call>>>,
    sql: OnceCell<Vec<String>>,
    inline_code: OnceCell<Vec<String>>,
    pass: OnceCell<Pass>,
    files: files::Cache,
    changed_files: OnceCell<Rc<past::ChangedFiles>>,
    transcript: OnceCell<Rc<String>>,
    project: OnceCell<String>,
    session_project: OnceCell<String>,
    folded: OnceCell<Folded>,
    folded_whole: OnceCell<Folded>,
    folded_tool: OnceCell<Folded>,
    by_type: Kept,
}

impl Call {
    pub fn new(event: Event, host: Host, config: Arc<Config>) -> Rc<Call> {
        let is_shell_call = event.is_before_call() && event.tool().is_some_and(|tool| tool.command().is_some());
        Rc::new(Call { event, host, config, is_shell_call, record: OnceCell::new(), cache: Cache::default() })
    }

    /// The call's one value of this type, made on first use. Modules above this one keep their answers here.
    pub fn once<T: Any>(&self, make: impl FnOnce() -> T) -> Rc<T> {
        self.cache.by_type.once(make)
    }

    /// The same call with another input.
    pub fn rewritten(&self, tool: Tool) -> Rc<Call> {
        self.with_event(Event { kind: Kind::Tool(tool), ..self.event.clone() })
    }

    /// The same call with another output.
    pub fn with_output(&self, texts: Vec<String>) -> Rc<Call> {
        let mut event = self.event.clone();
        if let Kind::Output(_, output) = &mut event.kind {
            output.texts = texts;
        }
        self.with_event(event)
    }

    fn with_event(&self, event: Event) -> Rc<Call> {
        let call = Call::new(event, self.host.clone(), self.config.clone());
        if let Some(record) = self.record.get() {
            call.record.get_or_init(|| record.clone());
        }
        call
    }

    pub fn command(&self) -> Option<&str> {
        self.event.tool()?.command()
    }

    /// What the call is in the first place: the subject of `event: tool` and `event: all`.
    pub fn subject(&self) -> Subject<'_> {
        if self.is_shell_call {
            return Subject::Command;
        }
        let is_file_tool = |tool: &Tool| tool.path().is_some() && !tool.is_mcp();
        let is_about_file = self.event.output().is_none() && self.event.tool().is_some_and(is_file_tool);
        let file = is_about_file.then(|| self.writes().first().or(self.reads().first()));
        file.flatten().map_or(Subject::Whole, Subject::File)
    }

    pub fn project(&self) -> &str {
        self.cache.project.get_or_init(|| {
            let root = self.work_tree_of(&self.event.cwd);
            root.or_else(|| self.event.launch_dir.clone()).unwrap_or_else(|| self.event.cwd.clone())
        })
    }

    /// The project that the session was started in. Unlike [`Call::project`], it does not follow `cd`.
    pub fn session_project(&self) -> &str {
        let Some(start) = self.event.launch_dir.as_ref().filter(|it| **it != self.event.cwd) else {
            return self.project();
        };
        self.cache.session_project.get_or_init(|| self.work_tree_of(start).unwrap_or_else(|| start.clone()))
    }

    /// Some people keep their dotfiles in a repository that is their whole home. That is not the project of each folder.
    pub fn work_tree_of(&self, folder: &str) -> Option<String> {
        self.host.git.root(folder).filter(|root| Some(root.as_str()) != self.host.files.home())
    }

    /// Whether a folder really lies in the session's project, or in another work tree of its repository.
    pub fn is_in_session_project(&self, folder: &str) -> bool {
        let project = self.session_project();
        if folder == project || paths::is_within(&self.real_path(folder), &self.real_path(project)) {
            return true;
        }
        let git = &self.host.git;
        let repository = |folder: &str| git.root(folder).map(|root| self.real_path(&git.main_root(&root)));
        repository(project).is_some_and(|own| repository(&self.real_path(folder)) == Some(own))
    }

    /// With symbolic links resolved.
    pub fn real_path(&self, path: &str) -> String {
        self.host.files.real_path(path)
    }

    /// The main field, for the literal filter.
    pub fn folded<'a>(&'a self, subject: Subject<'a>) -> &'a Folded {
        let of_command = || Folded::of_spellings(self.command().unwrap_or_default(), &self.filled_texts());
        match subject {
            Subject::Command => self.cache.folded.get_or_init(of_command),
            Subject::File(file) if file.writes => file.folded_text(self),
            Subject::File(file) => file.folded_paths(self),
            Subject::Whole => self.cache.folded_whole.get_or_init(|| Folded::of(self.whole())),
        }
    }

    pub fn folded_tool(&self) -> &Folded {
        self.cache.folded_tool.get_or_init(|| Folded::of(self.event.tool().into_iter().flat_map(Tool::names)))
    }

    fn whole(&self) -> Vec<&str> {
        match &self.event.kind {
            Kind::Tool(tool) => tool.strings(),
            Kind::Output(_, output) => output.texts.iter().map(String::as_str).collect(),
            Kind::Start { source } => vec![source],
            Kind::Prompt(text) | Kind::Stop { last_message: text, .. } => vec![text],
        }
    }
}
