//! The files that a command's arguments plainly name.

use std::rc::Rc;

use super::Walk;
use crate::paths;
use crate::programs::Arguments;
use crate::programs::{Role, Trait};
use crate::shell::{Text, Touch};

impl Walk<'_> {
    /// What a name stands for, where the line makes that plain: `$PWD/a`, or `$f` in `for f in a b`.
    fn meanings(&self, name: &str) -> Vec<String> {
        const MAX_VALUES: usize = 32;
        let known = [("$(pwd)", "."), ("`pwd`", "."), ("$(mktemp)", "/tmp/tmp"), ("$(mktemp -d)", "/tmp/tmp")];
        if let Some(plain) =
            known.iter().find_map(|(start, value)| Some(format!("{value}{}", name.strip_prefix(start)?)))
        {
            return vec![plain];
        }
        let (variable, rest) = match (name.strip_prefix("${"), name.strip_prefix('$')) {
            (Some(braced), _) => braced.split_once('}').unwrap_or_default(),
            (_, Some(bare)) => {
                bare.split_at(bare.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(bare.len()))
            }
            // `.env*` also stands for `.env`.
            _ => {
                let stem = name.strip_suffix('*').filter(|stem| stem.ends_with(char::is_alphanumeric));
                return std::iter::once(name).chain(stem).map(str::to_owned).collect();
            }
        };
        let given = self.variables.get(variable).map(|values| values.texts()).unwrap_or_default();
        let is_plain =
            |text: &Rc<Text>| text.len() < 4096 && !text.is_computed(text.all()) && !text.as_str().contains('\n');
        match (variable, given.len()) {
            (_, 1..=MAX_VALUES) if given.iter().all(is_plain) => {
                given.iter().map(|text| format!("{}{rest}", text.as_str())).collect()
            }
            ("PWD", 0) => vec![format!(".{rest}")],
            ("TMPDIR", 0) => vec![format!("/tmp{rest}")],
            _ => vec![name.to_owned()],
        }
    }

    /// Records a file on a command. After a `cd` to an unknown place, it is taken to be where the line began.
    pub(super) fn touch(
        &mut self,
        command: usize,
        name: &str,
        writes: bool,
        new_text: Option<Rc<Text>>,
    ) -> &mut [Touch] {
        let is_file = |name: &String| {
            let device = name.starts_with("/dev/") && !name.starts_with("/dev/shm/");
            !(self.scope.remote || device || matches!(name.as_str(), "" | "-") || name.starts_with(['<', '>']))
        };
        let folder = self.place.cwd.as_deref().unwrap_or(self.setting.cwd);
        let touch = |name: String| Touch {
            path: paths::join(folder, &name),
            writes,
            new_text: new_text.clone(),
            entries: Vec::new(),
        };
        let touched: Vec<Touch> = self.meanings(name).into_iter().filter(is_file).map(touch).collect();
        let files = &mut self.line.commands[command].files;
        let before = files.len();
        files.extend(touched);
        &mut files[before..]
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
                Role::Read | Role::Patterns | Role::File => _ = self.touch(command, name, false, None),
                Role::Write | Role::Move => _ = self.touch(command, name, true, copied.clone()),
                Role::Target => {
                    let sources = arguments.operand_values().iter().filter(|source| source.role != Role::Target);
                    for target in self.touch(command, name, true, None) {
                        target.entries =
                            sources.clone().map(|source| paths::basename(arguments.text(*source)).to_owned()).collect();
                    }
                }
                _ => {}
            }
        }
    }
}
