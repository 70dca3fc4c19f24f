//! Chooses the path by which an agent starts this program.
//!
//! A handler whose program has gone blocks every tool call, so the path must outlast a pruned cache and an upgrade.

use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::agents::folder_from;
use crate::agents::setup::lies_in;
use crate::text::paths;
use crate::world::disk;

const CACHE_VARIABLES: [&str; 4] = ["XDG_CACHE_HOME", "UV_CACHE_DIR", "npm_config_cache", "NPM_CONFIG_CACHE"];

pub struct Program {
    /// The path to register, with `/` between its parts.
    pub path: String,
    /// The running program, if it must first be copied to that path.
    pub source: Option<PathBuf>,
}

/// Where the copy goes.
pub fn copy_path() -> Option<PathBuf> {
    let base = etcetera::choose_base_strategy().ok()?;
    // On Windows the folder for data roams between machines, and that for caches is the local one.
    let folder = if cfg!(windows) { base.cache_dir() } else { base.data_dir() };
    Some(folder.join("steerhook").join("bin").join(format!("steerhook{}", std::env::consts::EXE_SUFFIX)))
}

pub fn own() -> io::Result<PathBuf> {
    std::env::current_exe()?.canonicalize()
}

impl Program {
    pub fn find() -> io::Result<Program> {
        let own = own()?;
        // A package manager keeps its link on the PATH across upgrades, as Homebrew and `uv tool` do.
        let started_as = std::env::args_os().next().map(PathBuf::from);
        let mut links = which::which_all("steerhook").into_iter().flatten().chain(started_as);
        let link = links.find(|link| link.is_absolute() && disk::is_same_place(link, &own) && lasts(link));
        let (path, source) = match (link, copy_path()) {
            (Some(link), _) if !is_cached(&own) => (link, None),
            (_, Some(copy)) if !lasts(&own) && !disk::is_same_place(&copy, &own) => (copy, Some(own)),
            _ => (own, None),
        };
        let text = path.to_str().ok_or_else(|| {
            io::Error::other(format!("{} is not UTF-8, so it cannot go into a settings file", path.display()))
        })?;
        Ok(Program { path: paths::portable(text), source })
    }

    /// Makes or refreshes the copy, in one step. Returns whether it had to.
    pub fn copy(&self) -> io::Result<bool> {
        let path = Path::new(&self.path);
        let Some(source) = self.source.as_ref().filter(|source| !same_program(source, path)) else { return Ok(false) };
        let folder = path.parent().unwrap_or(path);
        std::fs::create_dir_all(folder)?;
        let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        std::fs::copy(source, &draft)?;
        draft.persist(path)?;
        Ok(true)
    }
}

/// Whether two files hold the same bytes.
pub fn same_program(one: &Path, other: &Path) -> bool {
    disk::is_same_place(one, other)
        || matches!((disk::read(one, u64::MAX), disk::read(other, u64::MAX)), (Ok(one), Ok(other)) if one == other)
}

/// Whether a file is a script that starts the program, such as npm's, which would slow down every call.
pub fn is_launcher(file: &Path) -> bool {
    let mut start = [0; 2];
    let is_read = std::fs::File::open(file).and_then(|mut file| io::Read::read_exact(&mut file, &mut start)).is_ok();
    (is_read && start == *b"#!") || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cmd"))
}

/// A path and the folders above it, as far as the home folder, which lasts whatever its name is.
fn below_home(path: &Path) -> Vec<&Path> {
    let home = std::env::home_dir().unwrap_or_default();
    path.ancestors().take_while(|folder| !lies_in(&home, folder)).collect()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a path is in a place that gets emptied, such as those from which `npx` and `uvx` run a program.
fn is_cached(path: &Path) -> bool {
    let mut caches: Vec<PathBuf> = CACHE_VARIABLES.into_iter().filter_map(folder_from).collect();
    caches.push(std::env::temp_dir());
    below_home(path).into_iter().skip(1).any(|folder| {
        let name = name_of(folder);
        name.trim_end_matches('s').ends_with("cache")
            || name == "_npx"
            || caches.iter().any(|it| disk::is_same_place(it, folder))
    })
}

pub fn lasts(path: &Path) -> bool {
    let has_version = |name: &str| name.as_bytes().windows(3).any(|it| matches!(it, [b'0'..=b'9', b'.', b'0'..=b'9']));
    let parts = below_home(path);
    // npm's global folder is `lib/node_modules`, or `npm/node_modules` on Windows. Any other is a project's.
    let modules = parts.iter().rfind(|folder| name_of(folder) == "node_modules").and_then(|folder| folder.parent());
    let is_in_project = modules.is_some_and(|holder| !matches!(name_of(holder).as_str(), "lib" | "npm"));
    let comes_and_goes = |part: &&Path| {
        let name = name_of(part);
        // Cargo's `target` and uv's cache are tagged, and a virtual environment has its settings.
        let is_made = ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| part.join(mark).exists());
        is_made || has_version(&name) || name == "downloads"
    };
    !is_cached(path) && !is_in_project && !parts.iter().any(comes_and_goes)
}
