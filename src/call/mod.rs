//! An event in its world, with everything that rules ask about it worked out on first use and only once.

mod field;
mod file;
mod matching;
mod memory;
mod past;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

pub use field::{FIELDS, Field};
pub use file::File;
pub use matching::{Found, Script};
pub use memory::Memory;

use crate::event::{Event, Kind, Shape, Tool};
use crate::host::Host;
use crate::pattern::Folded;
use crate::shell::{self, Line, Setting};

/// What a rule is tried on. A shell call is a command, and also each file that it touches.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Command,
    File(&'a File),
    /// Any other tool call, a prompt or a stop.
    Whole,
}

pub struct Call {
    pub event: Event,
    pub host: Host,
    pub wrappers: Rc<[String]>,
    script: OnceCell<Script>,
    files: OnceCell<Vec<File>>,
    project: OnceCell<String>,
    real_paths: RefCell<BTreeMap<String, String>>,
    folded: OnceCell<Folded>,
    folded_tool: OnceCell<Folded>,
    deeds: OnceCell<past::Deeds>,
    transcript: OnceCell<Rc<String>>,
}

impl Call {
    pub fn new(event: Event, host: Host, wrappers: Rc<[String]>) -> Rc<Call> {
        let (script, files, project, real_paths, folded, folded_tool, deeds, transcript) = Default::default();
        Rc::new(Call {
            event,
            host,
            wrappers,
            script,
            files,
            project,
            real_paths,
            folded,
            folded_tool,
            deeds,
            transcript,
        })
    }

    /// The same call with another input.
    pub fn rewritten(&self, tool: Tool) -> Rc<Call> {
        Call::new(Event { kind: Kind::Tool(tool), ..self.event.clone() }, self.host.clone(), self.wrappers.clone())
    }

    pub fn command(&self) -> Option<&str> {
        self.event.tool()?.command()
    }

    pub fn parse(&self, command: &str, cwd: &str) -> Line {
        Line::parse(command, Setting { cwd, home: self.host.files.home(), wrappers: &self.wrappers })
    }

    pub fn script(&self) -> Option<&Script> {
        let command = self.command()?;
        Some(self.script.get_or_init(|| match self.event.tool().map(|tool| tool.shape) {
            Some(Shape::Shell { posix: true, .. }) => Script::new(self.parse(command, &self.event.cwd)),
            _ => Script::new(Line::plain(command)),
        }))
    }

    pub fn nests_too_deep(&self) -> bool {
        let suspect = self.command().is_some_and(|command| shell::may_nest_too_deep(command, &self.wrappers));
        let script = if suspect { self.script() } else { self.script.get() };
        script.is_some_and(|script| script.line.too_deep)
    }

    pub fn files(&self) -> &[File] {
        self.files.get_or_init(|| file::touched(self))
    }

    /// What the call is in the first place: the subject of `event: tool` and `event: all`.
    pub fn subject(&self) -> Subject<'_> {
        match self.event.tool() {
            Some(tool) if tool.command().is_some() => Subject::Command,
            Some(tool) if tool.path().is_some() => self.files().first().map_or(Subject::Whole, Subject::File),
            _ => Subject::Whole,
        }
    }

    pub fn project(&self) -> &str {
        self.project.get_or_init(|| {
            let root = self.host.git.root(&self.event.cwd);
            root.or_else(|| self.event.launch_dir.clone()).unwrap_or_else(|| self.event.cwd.clone())
        })
    }

    /// With symbolic links resolved. Rules ask about the same few folders again and again.
    pub fn real_path(&self, path: &str) -> String {
        const MAX_KEPT: usize = 256;
        let mut known = self.real_paths.borrow_mut();
        known.get(path).cloned().unwrap_or_else(|| {
            let real = self.host.files.real_path(path);
            if known.len() < MAX_KEPT {
                known.insert(path.to_owned(), real.clone());
            }
            real
        })
    }

    /// The main field, for the literal filter.
    pub fn folded<'a>(&'a self, subject: Subject<'a>) -> &'a Folded {
        match subject {
            Subject::Command => self.folded.get_or_init(|| Folded::of_command(self.command().unwrap_or_default())),
            Subject::File(file) if file.writes => file.folded_text(self),
            Subject::File(file) => file.folded_paths(self),
            Subject::Whole => self.folded.get_or_init(|| Folded::of(self.whole())),
        }
    }

    pub fn folded_tool(&self) -> &Folded {
        self.folded_tool.get_or_init(|| Folded::of(self.event.tool().into_iter().flat_map(Tool::names)))
    }

    fn whole(&self) -> Vec<&str> {
        match &self.event.kind {
            Kind::Tool(tool) => tool.strings(),
            Kind::Prompt(text) | Kind::Stop { last_message: text, .. } => vec![text],
        }
    }
}
