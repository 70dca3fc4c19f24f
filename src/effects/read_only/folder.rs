//! Where a command may run and still only read.
//!
//! `git status` runs the programs that its repository's settings name, and so do many other tools. The user chose to
//! work in the session's project. Of any other folder, nothing is known.

use super::{Judge, require};
use crate::bounds::MAX_SMALL_FILE;
use crate::shell::Command;
use crate::shell::programs::{Arguments, Doubt, Role, Settings, Trait};
use crate::text::paths;

const MAX_ENTRIES: usize = 200;
/// What `git init` and `git clone` write, and a user's name. None of these names a program.
const PLAIN_SETTINGS: [(&str, &str); 5] = [
    ("core", "repositoryformatversion filemode bare logallrefupdates ignorecase precomposeunicode symlinks autocrlf"),
    ("remote", "url pushurl fetch gh-resolved"),
    ("branch", "remote merge rebase vscode-merge-base"),
    ("user", "name email"),
    ("pull", "rebase ff"),
];

impl Judge<'_> {
    pub(super) fn folder(&self, command: &Command, arguments: &Arguments<'_>) -> Result<(), Doubt> {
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
        files
            .filter(|file| self.call.host.files.entry(file).is_some())
            .any(|file| self.text_of(&file).is_none_or(is_risky))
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
        PLAIN_SETTINGS.iter().any(|(name, keys)| *name == section && keys.split(' ').any(|plain| plain == key))
    })
}
