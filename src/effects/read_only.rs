//! Which commands of a call only read. Whatever is unknown or in doubt does not.
//!
//! The table of programs judges a command's words. This adds what lies around them: its name as written, what runs
//! it, its environment, its redirections and its folder. Whether a secret would be shown is for `secrets` to say.

mod unknown;

use std::rc::Rc;

use super::Call;
use crate::bounds::MAX_SMALL_FILE;
use crate::shell::programs::{self, Arguments, Doubt, Phrase, Role, Settings, Trait, Value};
use crate::shell::{Command, Dialect, Line, Redirect, Values, listed};
use crate::text::paths;

const MAX_BYTES: usize = 20_000;
const MAX_COMMANDS: usize = 200;
/// Of a folder that Python runs in.
const MAX_ENTRIES: usize = 200;

/// The part of a line that only reads, or that a predicate approves.
#[derive(Debug, Default, Clone)]
pub struct Vouched {
    /// By their places in the line.
    pub commands: Vec<usize>,
    /// It includes whatever variables and functions the line defines.
    pub assignments: bool,
}

impl Call {
    /// The commands that only read. Assignments count as such if they define no function and steer no program.
    pub fn readers(&self) -> Rc<Vouched> {
        self.once(|| self.readers_with(&[], &[]))
    }

    /// The same, with a user's own lists of commands that only read and that do not.
    pub fn readers_with(&self, add: &[Phrase], remove: &[Phrase]) -> Vouched {
        let Some(script) = self.script() else { return Vouched::default() };
        let line = &script.line;
        let judge = Judge { call: self, line, add, remove };
        let steers = |name: &String| programs::steers_programs(name) || self.host.files.variable(name).is_some();
        Vouched {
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
        let is_namesake = command.dialect == Dialect::PowerShell && listed::windows_namesakes(&command.program);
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
    let (is_in_place, name) = (folder.is_none_or(listed::trusted_folders), name.unwrap_or(&command.path.value));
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
    path.starts_with("/dev/") && !listed::harmless_devices(path)
}

/// Where a command may run and still only read.
///
/// `git status` runs the programs that its repository's settings name, and so do many other tools. The user chose to
/// work in the session's project. Of any other folder, nothing is known.
impl Judge<'_> {
    fn folder(&self, command: &Command, arguments: &Arguments<'_>) -> Result<(), Doubt> {
        let Some(folder) = command.cwd.as_deref() else {
            return require(command.is_wrapper || arguments.is_safe_with_any_words(), "its folder is not known");
        };
        let is_risky = arguments.usage.settings().is_some_and(|settings| self.are_risky(settings, folder));
        require(!is_risky, "its settings may make it write or run something")?;
        if arguments.usage.has(Trait::CreatesMissing) {
            let exists = |file: &str| self.call.host.files.entry(&paths::resolve(folder, file)).is_some();
            require(arguments.with_role(Role::Read).all(exists), "it would create the file")?;
        }
        if !arguments.usage.has(Trait::Configured) || self.call.is_in_session_project(folder) {
            return Ok(());
        }
        let is_plain = match arguments.name.split(' ').next() {
            Some("git") => self.git_runs_nothing(&self.call.real_path(folder), arguments),
            Some("python") => self.holds_no_python(folder),
            _ => false,
        };
        require(is_plain, "outside the session's project, it may run programs that are configured there")
    }

    fn are_risky(&self, settings: &Settings, folder: &str) -> bool {
        let files = paths::ancestors(folder).flat_map(|at| settings.files.iter().map(|name| paths::join(at, name)));
        let is_risky = |text: String| settings.risky.iter().any(|risky| text.contains(risky));
        let mut present = files.filter(|file| self.call.host.files.entry(file).is_some());
        present.any(|file| self.text_of(&file).is_none_or(is_risky))
    }

    /// `None` if the file cannot be read whole.
    fn text_of(&self, file: &str) -> Option<String> {
        let bytes = self.call.host.files.read_at_most(file, MAX_SMALL_FILE).ok()?;
        ((bytes.len() as u64) < MAX_SMALL_FILE).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Python looks for each module in its folder first.
    fn holds_no_python(&self, folder: &str) -> bool {
        let files = &self.call.host.files;
        let is_module = |name: &str| {
            [".py", ".pyc", ".so", ".pyd"].iter().any(|ending| name.ends_with(ending))
                || files.entry(&paths::join(&paths::join(folder, name), "__init__.py")).is_some()
        };
        match files.entries(folder, MAX_ENTRIES) {
            Ok(entries) => entries.len() < MAX_ENTRIES && !entries.iter().any(|entry| is_module(&entry.name)),
            Err(error) => error.kind() == std::io::ErrorKind::NotFound,
        }
    }

    fn git_runs_nothing(&self, folder: &str, arguments: &Arguments<'_>) -> bool {
        let files = &self.call.host.files;
        let Some(root) = self.call.host.git.root(folder) else {
            // A folder that holds `HEAD` is a bare repository.
            return paths::ancestors(folder).all(|at| files.entry(&paths::join(at, "HEAD")).is_none());
        };
        // A look at the work tree also runs hooks, and whatever each nested repository configures.
        arguments.usage.has(Trait::HistoryOnly)
            && self.text_of(&paths::join(&root, ".git/config")).is_some_and(|text| are_plain(&text.to_lowercase()))
    }
}

fn are_plain(settings: &str) -> bool {
    let mut section = "";
    settings.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';'])).all(|line| {
        if let Some((header, after)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = header.split(' ').next().unwrap_or(header);
            return after.is_empty();
        }
        let key = line.split('=').next().unwrap_or(line).trim_end();
        !key.contains('.') && listed::plain_git_settings(&format!("{section}.{key}"))
    })
}
