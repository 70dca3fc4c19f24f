//! Which commands of a call only read. Whatever is unknown or in doubt does not.
//!
//! The table of programs judges a command's words. This adds what lies around them: its name as written, what runs
//! it, its environment, its redirections and its folder. Whether a secret would be shown is for `secrets` to say.

mod folder;
mod unknown;

use std::rc::Rc;

use super::Call;
use crate::shell::programs::{self, Arguments, Doubt, Phrase, Role, Trait, Value};
use crate::shell::{Command, Dialect, Line, Redirect, Values};
use crate::text::paths;

const MAX_BYTES: usize = 20_000;
const MAX_COMMANDS: usize = 200;
const SYSTEM_FOLDERS: [&str; 6] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"];
/// Windows has other programs of these names, which can write.
const WINDOWS_NAMESAKES: [&str; 2] = ["expand", "sort"];
const HARMLESS_DEVICES: [&str; 5] = ["/dev/null", "/dev/stdin", "/dev/zero", "/dev/random", "/dev/urandom"];

/// The commands of a call that only read.
#[derive(Debug, Default)]
pub struct Readers {
    /// Their places in the line.
    pub commands: Vec<usize>,
    /// The line defines no function, and the variables that it sets steer no program.
    pub assignments: bool,
}

impl Call {
    pub fn readers(&self) -> Rc<Readers> {
        self.once(|| self.readers_with(&[], &[]))
    }

    /// The same, with a user's own lists of commands that only read and that do not.
    pub fn readers_with(&self, add: &[Phrase], remove: &[Phrase]) -> Readers {
        let Some(script) = self.script() else { return Readers::default() };
        let line = &script.line;
        let judge = Judge { call: self, line, add, remove };
        let steers = |name: &String| programs::steers_programs(name) || self.host.files.variable(name).is_some();
        Readers {
            commands: line.peeled().map(|(index, _)| index).filter(|index| judge.command(*index).is_ok()).collect(),
            assignments: !line.defines_function && !line.assigned.iter().any(steers),
        }
    }

    /// Why a command of the call's line is not known to only read.
    pub fn doubt_about(&self, command: usize) -> Option<Doubt> {
        let Some(script) = self.script() else { return Some("it is no shell command") };
        Judge { call: self, line: &script.line, add: &[], remove: &[] }.command(command).err()
    }
}

struct Judge<'a> {
    call: &'a Call,
    line: &'a Line,
    /// The user's own lists go before the table. These only read, whatever arguments follow.
    add: &'a [Phrase],
    remove: &'a [Phrase],
}

fn require(holds: bool, doubt: Doubt) -> Result<(), Doubt> {
    if holds { Ok(()) } else { Err(doubt) }
}

impl Judge<'_> {
    fn command(&self, index: usize) -> Result<(), Doubt> {
        let (line, command) = (self.line, &self.line.commands[index]);
        require(line.text.len() <= MAX_BYTES && line.commands.len() <= MAX_COMMANDS, "the line is too long")?;
        require(!line.incomplete, "the line is not fully understood")?;
        require(!line.has_repeated_loop, "a loop changes its folder")?;
        require(command.dialect != Dialect::Cmd, "cmd looks for a program in the current folder first")?;
        require(!command.remote, "it runs on another machine")?;
        require(self.is_named_plainly(command), "its name may stand for another program")?;
        require(!self.names_a_share(command), "Windows would log in to the machine that it names")?;

        let arguments = command.arguments();
        let is_among = |phrases: &[Phrase]| phrases.iter().any(|phrase| phrase.matches(&command.program, &arguments));
        require(!is_among(self.remove), "it is in the list `remove`")?;
        if !is_among(self.add) {
            self.words(index, &arguments)?;
            self.folder(command, &arguments)?;
        }

        let is_plain = |(name, value): &(String, String)| {
            programs::is_plain_setting(name, value) || name == "IFS" && command.program == "read"
        };
        require(command.env.iter().all(is_plain), "a variable in front of it may change what it does")?;
        require(command.redirects.iter().all(|redirect| is_harmless(redirect)), "a redirection may write or connect")?;
        command.wrapped_by.map_or(Ok(()), |wrapper| self.command(wrapper))
    }

    /// `\\host\share`, or `//host/share` on Windows.
    fn names_a_share(&self, command: &Command) -> bool {
        let is_on_windows = command.dialect != Dialect::Posix || paths::is_windows(&self.call.event.cwd);
        let is_share = |text: &String| {
            // The path may be joined to its option, or follow a provider, as in `-Path:` and `FileSystem::`.
            let text = text.replace('\\', "/");
            let path = if text.starts_with('-') { text.split_once(['=', ':']) } else { text.split_once("::") };
            let rest = path.map_or(text.as_str(), |(_, path)| path).strip_prefix("//");
            rest.is_some_and(|rest| rest.starts_with(|first: char| first.is_alphanumeric() || "?.[".contains(first)))
        };
        let words = command.args.iter().chain(command.redirects.iter().map(|redirect| &redirect.target));
        is_on_windows && words.flat_map(|word| word.candidates().iter().chain([&word.value])).any(is_share)
    }

    fn is_named_plainly(&self, command: &Command) -> bool {
        let is_cmdlet =
            |command: &Command| command.dialect == Dialect::PowerShell && command.usage().has(Trait::Cmdlet);
        if is_cmdlet(command) {
            return !command.path.computed && !command.path.value.contains(['/', '\\', '.']);
        }
        let stands_for_a_cmdlet = command.wrapped_by.is_some_and(|wrapper| is_cmdlet(&self.line.commands[wrapper]));
        let is_namesake =
            command.dialect == Dialect::PowerShell && WINDOWS_NAMESAKES.contains(&command.program.as_str());
        stands_for_a_cmdlet || !is_namesake && has_plain_path(command)
    }

    fn runs_a_command(&self, index: usize) -> bool {
        self.line.commands.iter().any(|inner| inner.wrapped_by == Some(index))
    }

    /// Judges one way in which a command's words may turn out.
    fn arguments(&self, index: usize, arguments: &Arguments<'_>) -> Result<(), Doubt> {
        arguments.doubt().map_or(Ok(()), Err)?;
        let runs = |value: Value| matches!(value.role, Role::Command | Role::Exec | Role::Script | Role::Line);
        let runs_more = arguments.values().any(runs);
        require(!runs_more || self.runs_a_command(index), "what it runs is not known")?;
        let mut files = arguments.values().filter(|value| value.role.reads());
        require(!files.any(|file| is_device(arguments.text(file))), "it reads a device")?;
        require(!arguments.usage.has(Trait::Remote) || !runs_more, "it runs something on another machine")
    }
}

/// `./ls`, `LS` and `ls.cmd` count as `ls` for a guard, but need not be that program.
fn has_plain_path(command: &Command) -> bool {
    let (folder, name) = command.path.value.rsplit_once('/').unzip();
    let (is_in_place, name) =
        (folder.is_none_or(|it| SYSTEM_FOLDERS.contains(&it)), name.unwrap_or(&command.path.value));
    is_in_place && !command.path.computed && !name.contains(['@', '$']) && programs::plain_name(name) == name
}

fn is_harmless(redirect: &Redirect) -> bool {
    match redirect.target.values() {
        _ if redirect.writes() => false,
        _ if !redirect.reads() => true,
        Values::Known(files) => !files.iter().any(|file| is_device(file)),
        Values::Unknown { prefix } => prefix.is_empty() && redirect.target.value.starts_with("<("),
    }
}

/// A disk, a terminal, or a connection as in `< /dev/tcp/…`.
fn is_device(path: &str) -> bool {
    path.starts_with("/dev/") && !path.starts_with("/dev/fd/") && !HARMLESS_DEVICES.contains(&path)
}
