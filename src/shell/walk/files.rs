//! The files that a command's arguments plainly name.

use std::rc::Rc;

use super::Walk;
use crate::paths;
use crate::shell::args::Arguments;
use crate::shell::usage::{Role, Trait};
use crate::shell::{Text, Touch};

impl Walk<'_> {
    /// Records a file on a command. After a `cd` to an unknown place, it is taken to be where the line began.
    pub(super) fn touch(
        &mut self,
        command: usize,
        name: &str,
        writes: bool,
        new_text: Option<Rc<Text>>,
    ) -> Option<&mut Touch> {
        let device = name.starts_with("/dev/") && !name.starts_with("/dev/shm/");
        if self.scope.remote || device || matches!(name, "" | "-") || name.starts_with(['<', '>']) {
            return None;
        }
        let path = paths::join(self.place.cwd.as_deref().unwrap_or(self.setting.cwd), name);
        let files = &mut self.line.commands[command].files;
        files.push(Touch { path, writes, new_text, entries: Vec::new() });
        files.last_mut()
    }

    pub(super) fn touch_arguments(&mut self, command: usize, arguments: &Arguments<'_>) {
        let copied = arguments.usage.has(Trait::Copies).then(|| self.scope.stdin.joined()).flatten();
        let elsewhere = |name: &str| {
            matches!(arguments.name.as_str(), "scp" | "rsync")
                && name.split('/').next().is_some_and(|host| host.contains(':'))
        };
        for value in arguments.values().filter(|value| !elsewhere(arguments.text(*value))) {
            let name = arguments.text(value);
            match value.role {
                Role::Read | Role::Patterns | Role::File => drop(self.touch(command, name, false, None)),
                Role::Write | Role::Move => drop(self.touch(command, name, true, copied.clone())),
                Role::Target => {
                    let sources = arguments.operand_values().iter().filter(|source| source.role != Role::Target);
                    if let Some(target) = self.touch(command, name, true, None) {
                        target.entries =
                            sources.map(|source| paths::basename(arguments.text(*source)).to_owned()).collect();
                    }
                }
                _ => {}
            }
        }
    }
}
