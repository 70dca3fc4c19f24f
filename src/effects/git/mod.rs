//! A git command, with its words read once: [`Op`] says what it does to the work tree and the index.

mod head;
mod op;
mod pathspecs;

pub use op::{Op, Version};
pub use pathspecs::{Pathspecs, is_excluded};

use super::Step;
use crate::shell::programs::Arguments;
use crate::shell::{Values, Word};
use crate::world::{Git, GitSettings};

pub struct GitCommand<'a> {
    pub step: Step<'a>,
    pub arguments: Arguments<'a>,
    pub verb: &'a str,
    /// Those after the verb.
    pub operands: Vec<&'a Word>,
    /// How many of the operands stand before `--`, if there is one.
    before_dashes: Option<usize>,
}

impl<'a> GitCommand<'a> {
    pub fn of(step: Step<'a>) -> Option<GitCommand<'a>> {
        let command = Some(step.command()).filter(|command| command.program == "git")?;
        let arguments = command.arguments();
        let (verb, rest) = arguments.operand_values().split_first()?;
        let dashes = command.args.iter().position(|word| word.value == "--");
        let before_dashes = dashes.map(|dashes| rest.iter().filter(|operand| operand.word < dashes).count());
        let operands = rest.iter().map(|operand| &command.args[operand.word]).collect();
        Some(GitCommand { step, verb: &command.args[verb.word].value, operands, before_dashes, arguments })
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        self.arguments.has_flag(flags)
    }

    /// Whether it has no option besides these, and git's own for the folder and the pager.
    fn has_only(&self, allowed: &[&str]) -> bool {
        let present = allowed.iter().chain(&["-C", "--no-pager"]).filter(|flag| self.has(&[flag]));
        self.arguments.flags().count() <= present.count()
    }

    pub fn operand(&self, position: usize) -> Option<&'a str> {
        self.operands.get(position).map(|word| word.value.as_str())
    }

    pub fn first(&self) -> Option<&'a str> {
        self.operand(0)
    }

    pub fn git(&self) -> &'a dyn Git {
        &*self.step.call.host.git
    }

    fn has_ref(&self, root: &str, kind: &str, name: &str) -> bool {
        self.git().has_ref(root, &format!("refs/{kind}/{name}")).unwrap_or(false)
    }

    /// Whether it gets more paths when it runs.
    fn gets_paths(&self) -> bool {
        self.step.command().fed || self.has(&["--pathspec-from-file"])
    }

    pub fn earlier(&self) -> impl DoubleEndedIterator<Item = GitCommand<'a>> {
        self.step.earlier().filter_map(GitCommand::of)
    }

    /// Whether a setting is on, by `git -c` or in the user's or the repository's files.
    pub fn is_on(&self, key: &str) -> Option<bool> {
        let settings = self.arguments.flags().filter(|(name, _, is_global)| *is_global && *name == "-c");
        let given = settings.filter_map(|(_, setting, _)| setting?.split_once('=').or(Some((setting?, "true"))));
        let value = match given.filter(|(name, _)| name.eq_ignore_ascii_case(key)).last() {
            Some((_, value)) => value.to_owned(),
            None => GitSettings::of(&self.step.call.host, self.step.folder()).get(key)?.to_owned(),
        };
        Some(!matches!(value.to_ascii_lowercase().as_str(), "false" | "no" | "off" | "0" | ""))
    }

    /// What these of its operands select, if it runs in `cwd` of the work tree `root`. A word that is not known may
    /// select anything, and so may a command that gets more words when it runs.
    pub fn pathspecs(&self, root: &str, cwd: &str, words: &[&Word]) -> Pathspecs {
        const EVERYTHING: &str = ":/";
        let call = self.step.call;
        let mut specs = Pathspecs::new(root, cwd);
        if self.gets_paths() {
            specs.add(call, EVERYTHING, false);
        }
        for word in words {
            match word.values() {
                Values::Known(values) => values.iter().for_each(|value| specs.add(call, value, word.glob)),
                Values::Unknown { prefix: "" } => specs.add(call, EVERYTHING, false),
                Values::Unknown { prefix } => specs.add(call, &format!("{prefix}*"), false),
            }
        }
        specs
    }
}
