//! The scripts that a call runs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::{Call, Script};
use crate::event::{Dialect, Effect};
use crate::paths;
use crate::shell::{self, Line, Outside, Setting};

mod branch;

pub use branch::Branch;

#[derive(Default)]
pub struct Cache {
    script: OnceCell<Script>,
}

impl Outside for Call {
    fn variable(&self, name: &str) -> Option<String> {
        let given = self.host.files.variable(name).filter(|folder| !folder.is_empty());
        match name {
            "CLAUDE_PROJECT_DIR" | "GEMINI_PROJECT_DIR" => {
                Some(self.event.launch_dir.clone().or(given).unwrap_or_else(|| self.project().to_owned()))
            }
            // An agent's sandbox sets it for commands only.
            "TMPDIR" => given.or_else(|| Some("/tmp/".to_owned())),
            _ => given,
        }
    }

    fn work_tree(&self, folder: &str) -> Option<String> {
        self.host.git.root(folder)
    }
}

impl Call {
    pub fn parse(&self, command: &str, cwd: &str) -> Line {
        self.parse_as(command, cwd, Dialect::Posix)
    }

    pub fn parse_as(&self, command: &str, cwd: &str, dialect: Dialect) -> Line {
        if dialect != Dialect::Posix {
            return Line::plain(command);
        }
        let home = self.host.files.home();
        shell::parse(command, Setting { dialect, cwd, home, programs: &self.programs, outside: self })
    }

    pub fn script(&self) -> Option<&Script> {
        let command = self.command()?;
        let Effect::Run { dialect, folder, .. } = self.event.tool()?.effects.first()? else { return None };
        Some(self.script_cache.script.get_or_init(|| {
            let cwd = paths::resolve(&self.event.cwd, folder.as_deref().unwrap_or("."));
            Script::new(self.parse_as(command, &cwd, *dialect))
        }))
    }

    pub fn scripts_run(&self) -> &[Rc<Call>] {
        &[]
    }

    pub fn nests_too_deep(&self) -> bool {
        let suspect = self.command().is_some_and(|command| shell::may_nest_too_deep(command, &self.programs.wrappers));
        let script = if suspect { self.script() } else { self.script_cache.script.get() };
        script.is_some_and(|script| script.line.too_deep)
    }
}
