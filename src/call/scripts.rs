//! The scripts that a call runs.

use std::cell::OnceCell;

use super::{Call, Script};
use crate::event::{Dialect, Effect};
use crate::shell::{self, Line, Setting};

#[derive(Default)]
pub struct Cache {
    script: OnceCell<Script>,
}

impl Call {
    pub fn parse(&self, command: &str, cwd: &str) -> Line {
        Line::parse(command, Setting { cwd, home: self.host.files.home(), programs: &self.programs })
    }

    pub fn script(&self) -> Option<&Script> {
        let command = self.command()?;
        Some(self.script_cache.script.get_or_init(|| match self.event.tool().and_then(|tool| tool.effects.first()) {
            Some(Effect::Run { dialect: Dialect::Posix, .. }) => Script::new(self.parse(command, &self.event.cwd)),
            _ => Script::new(Line::plain(command)),
        }))
    }

    pub fn nests_too_deep(&self) -> bool {
        let suspect = self.command().is_some_and(|command| shell::may_nest_too_deep(command, &self.programs.wrappers));
        let script = if suspect { self.script() } else { self.script_cache.script.get() };
        script.is_some_and(|script| script.line.too_deep)
    }
}
