//! Where a path lies: in the project, in a temporary folder, in the system, and so on. A path may be a glob.

use std::rc::Rc;

use crate::effects::Call;
use crate::text::paths;
use crate::world::names::{self, listed};
use crate::world::{self, glob};

/// From the narrowest to the widest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Beneath a temporary folder, and outside the home and the project.
    Scratch,
    /// Beneath the project, or beneath another work tree.
    Inside,
    /// A `.git` folder, or a part that git needs.
    History,
    /// The whole project, or a folder that holds it.
    Project,
    Outside,
    System,
    /// The root, a drive, the home folder, or a folder that holds it.
    Everything,
}

/// The folders that a path is measured against, with their links resolved.
pub struct Landmarks {
    home: Option<String>,
    projects: Vec<String>,
    temporary: Vec<String>,
}

impl Landmarks {
    pub fn of(call: &Call) -> Rc<Landmarks> {
        call.once(|| {
            let home = call.host.files.home().map(|home| call.real_path(home));
            let mut temporary = Vec::from_iter(listed::TEMPORARY.iter().map(|folder| folder.to_string()));
            temporary.extend(home.iter().map(|home| paths::join(home, "AppData/Local/Temp")));
            let named = ["TMPDIR", "TEMP", "TMP"].into_iter().filter_map(|name| call.host.files.variable(name));
            let named = named.filter(|it| paths::is_absolute(it)).map(|it| call.real_path(&paths::normalize(&it)));
            // A session that was started in the home folder, above it or in `/tmp` has no project to speak of.
            let holds_home = |folder: &str| home.as_ref().is_some_and(|home| paths::is_within(home, folder));
            temporary.extend(named.filter(|folder| !holds_home(folder)));
            let is_project = |folder: &String| !holds_home(folder) && !temporary.contains(folder);
            let projects = Vec::from_iter(Some(call.real_path(call.session_project())).filter(is_project));
            let current = Some(call.real_path(call.project())).filter(is_project);
            let mut landmarks = Landmarks { home: home.clone(), projects, temporary };
            let current = current.filter(|folder| !landmarks.is_scratch(folder));
            landmarks.projects.extend(current);
            landmarks
        })
    }

    pub fn is_scratch(&self, path: &str) -> bool {
        let mut holders = self.temporary.iter().filter(|folder| paths::is_within(path, folder));
        let Some(folder) = holders.clone().max_by_key(|folder| folder.len()) else { return false };
        // The nearest folder decides: Windows keeps its temporary folder in the home, and tests do the reverse.
        let is_nearer = |other: &String| paths::is_within(path, other) && other.len() > folder.len();
        !holders.any(|folder| paths::relative(path, folder) == Some(""))
            && !self.home.iter().chain(&self.projects).any(is_nearer)
    }

    /// What follows the home folder in a path.
    pub fn in_home<'a>(&self, path: &'a str) -> Option<&'a str> {
        paths::relative(path, self.home.as_ref()?)
    }
}

impl Place {
    /// The links above the path are resolved.
    pub fn of(call: &Call, path: &str) -> Place {
        let landmarks = Landmarks::of(call);
        let path = swept_folder(path);
        if paths::parent(path).is_none() || landmarks.home.iter().any(|home| covers(path, home)) {
            if landmarks.temporary.iter().any(|folder| folder == path) { Place::Outside } else { Place::Everything }
        } else if landmarks.projects.iter().any(|project| covers(path, project)) {
            Place::Project
        } else if landmarks.is_scratch(path) {
            Place::Scratch
        } else if is_history(path) {
            Place::History
        } else if landmarks.projects.iter().any(|project| paths::is_within(path, project)) {
            Place::Inside
        } else if landmarks.in_home(path).is_none() && is_system(path) {
            Place::System
        } else if is_in_other_work_tree(call, &landmarks, path) {
            Place::Inside
        } else {
            Place::Outside
        }
    }

    /// A path on another machine, of which nothing is known but its text.
    pub fn of_remote(path: &str) -> Place {
        let is_cache = |path: &str| path.split('/').any(listed::remote_caches) && !listed::all_caches(path);
        match swept_folder(path) {
            path if paths::parent(path).is_none() => Place::Everything,
            path if listed::TEMPORARY.iter().any(|folder| paths::is_within(path, folder)) => Place::Scratch,
            path if is_cache(&path.to_ascii_lowercase()) => Place::Scratch,
            path if is_system(path) => Place::System,
            _ => Place::Outside,
        }
    }

    /// The word for it in rules, which is the name of its variant.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Whether git can say what the path holds, as it can in the project. In another repository, what is ignored may be
/// anything: Homebrew keeps its databases in one, and some people their whole home.
fn is_in_other_work_tree(call: &Call, landmarks: &Landmarks, path: &str) -> bool {
    let git = &call.host.git;
    let Some(root) = paths::parent(path).and_then(|parent| git.root(parent)) else { return false };
    if landmarks.home.iter().any(|home| paths::is_within(home, &root)) {
        return false;
    }
    let main_root = git.main_root(&root);
    if landmarks.projects.iter().any(|project| paths::same(&git.main_root(project), &main_root)) {
        return true;
    }
    let is_installed = landmarks.in_home(&main_root).map_or(main_root.starts_with("/opt/"), |it| it.starts_with('.'));
    let is_ignored = || world::is_ignored(&call.host, path, true) && !names::is_build_folder(path);
    !is_installed && !is_ignored()
}

/// `a/*` and `a/**` take all that `a` holds.
pub fn swept_folder(path: &str) -> &str {
    let is_sweep = |path: &&str| matches!(paths::basename(path), "*" | "**" | "*.*") || is_all_but(path);
    paths::ancestors(path).find(|path| !is_sweep(path)).unwrap_or(path)
}

/// Bash's `!(name)`, which is every other entry of the folder.
pub fn is_all_but(path: &str) -> bool {
    paths::basename(path).starts_with("!(")
}

/// Whether a path names this folder or one above it.
fn covers(path: &str, folder: &str) -> bool {
    // A search that only some unnamed test narrows is judged by what it finds.
    let may_match = glob::is_glob(path) && !path.ends_with("/?*");
    paths::is_within(folder, path) || may_match && paths::ancestors(folder).any(|above| glob::matches(path, above))
}

pub fn is_history(path: &str) -> bool {
    let is_dot_git = |name: &str| name.starts_with('.') && glob::matches(&name.to_ascii_lowercase(), ".git");
    let mut parts = path.split('/').skip_while(|name| !is_dot_git(name));
    let is_vital = |name: &str| names::is_in(listed::history, name) || glob::is_glob(name);
    let is_remade = path.ends_with(".lock") || path.contains("/refs/remotes/");
    parts.next().is_some() && parts.next().is_none_or(is_vital) && !is_remade
}

pub fn is_system(path: &str) -> bool {
    let Some((_, rest)) = path.split_once('/') else { return false };
    let rest = rest.to_ascii_lowercase() + "/";
    listed::system(&rest) && !listed::not_system(&rest)
}

/// A whole disk, a partition or a volume, as Linux, macOS and Windows name them.
pub fn is_disk(path: &str) -> bool {
    listed::disks(path) || names::is_in(|name| name.starts_with("physicaldrive"), path)
}

/// Whether a path outside the project lies in a cache, or is what a build or an install made.
pub fn is_rebuilt_elsewhere(path: &str) -> bool {
    let (lower, name) = (path.to_ascii_lowercase(), paths::basename(path));
    // All that a search finds is more than anyone meant to clear.
    let is_sweeping = listed::all_caches(&lower) || path.contains("/**/");
    !is_sweeping && (names::is_tool_folder(name) && name != ".gradle" || names::is_in(listed::caches, name))
        || lower.split('/').rev().skip(1).any(listed::caches)
        || listed::downloads(&(lower + "/"))
}

/// Whether a path from the home folder is one of the user's settings.
pub fn is_setting(path: &str) -> bool {
    let is_made_by_programs = |folder| names::is_in(listed::not_settings, folder) || names::is_build_folder(folder);
    let is_kept_apart = path.starts_with('.') || listed::SETTINGS_FOLDERS.iter().any(|it| paths::is_within(path, it));
    is_kept_apart && !names::is_leftover(path) && !path.split('/').rev().skip(1).any(is_made_by_programs)
}

/// Whether a path outside the project is a key, a setting or a document.
pub fn is_personal(call: &Call, path: &str) -> bool {
    let is_among_documents =
        |rest: &str| rest.split('/').take(1).any(|top| names::is_in(listed::document_folders, top));
    match Landmarks::of(call).in_home(path) {
        Some(rest) if rest.starts_with('.') || is_setting(rest) => is_setting(rest),
        Some(rest) if is_among_documents(rest) => !names::is_leftover(rest),
        _ => names::is_key(path) || names::is_document(path) && !is_rebuilt_elsewhere(path),
    }
}
