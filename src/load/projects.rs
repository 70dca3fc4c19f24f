//! Which projects a piece of work is in, and which checkouts are the same project.
//!
//! A project is known by its folder in the repository's main checkout. Trust, `--project` and `allow` are stored
//! under that name, so each holds in every worktree. All paths here have their links resolved.

use std::collections::BTreeSet;
use std::path::Path;

use crate::effects::Call;
use crate::effects::files::Via;
use crate::text::paths;
use crate::world::event::Change;
use crate::world::git::Repositories;
use crate::world::{Git, disk};

/// A project whose rules are read.
pub struct Project {
    /// Where the work is.
    pub root: String,
    /// The folder that is trusted: `root`, or the same folder in the main checkout.
    pub trusted: String,
}

/// A folder or a file that the work touches.
pub struct Place {
    pub real: String,
    worktree: Option<Worktree>,
}

/// A checkout that `git worktree add` made.
struct Worktree {
    root: String,
    /// The main checkout, or the repository itself if it is bare.
    main: String,
}

fn worktree_around(real: &str) -> Option<Worktree> {
    let dot_gits = paths::ancestors(real).filter_map(|it| Some((it, Path::new(it).join(".git").metadata().ok()?)));
    // Where `.git` is a file and makes no worktree, it is a submodule's, and a worktree may still be around that.
    dot_gits.take_while(|(_, dot_git)| !dot_git.is_dir()).find_map(|(root, _)| {
        let main = Repositories::default().main_root(root);
        (main != root).then(|| Worktree { root: root.to_owned(), main })
    })
}

/// `path`, which is in the folder `from`, at the same spot in the folder `to`.
fn moved(path: &str, from: &str, to: &str) -> Option<String> {
    paths::relative(path, from).map(|rest| paths::resolve(to, rest))
}

impl Place {
    pub fn at(path: &str) -> Place {
        let real = disk::real_path(path);
        Place { worktree: worktree_around(&real), real }
    }

    pub fn in_main_checkout(&self) -> String {
        let twin = self.worktree.as_ref().and_then(|worktree| moved(&self.real, &worktree.root, &worktree.main));
        twin.unwrap_or_else(|| self.real.clone())
    }

    /// The project that the folder `trusted` makes of this place, if it covers the place.
    pub fn under(&self, trusted: &str) -> Option<Project> {
        let root = match &self.worktree {
            Some(worktree) if paths::is_within(&self.in_main_checkout(), trusted) => {
                moved(trusted, &worktree.main, &worktree.root).unwrap_or_else(|| trusted.to_owned())
            }
            _ if paths::is_within(&self.real, trusted) => trusted.to_owned(),
            _ => return None,
        };
        Some(Project { root, trusted: trusted.to_owned() })
    }
}

/// The folders from `cwd` up to the root of its project: its work tree, or else the nearest folder with a `.claude`.
pub fn folders_up_from(cwd: &str) -> Vec<String> {
    let real = disk::real_path(cwd);
    let home = std::env::home_dir().map(|home| disk::real_path(&paths::from_native(&home)));
    let below_home = |folder: &&str| !home.as_deref().is_some_and(|home| paths::is_within(home, folder));
    let nearest_with = |name: &str| {
        paths::ancestors(&real).take_while(below_home).find(|folder| Path::new(folder).join(name).exists())
    };
    let root = nearest_with(".git").or_else(|| nearest_with(".claude")).unwrap_or(&real);
    paths::ancestors(&real).take_while(|folder| paths::is_within(folder, root)).map(str::to_owned).collect()
}

/// The root of the project that `cwd` is in.
pub fn root_of(cwd: &str) -> String {
    folders_up_from(cwd).pop().unwrap_or_else(|| cwd.to_owned())
}

/// The name under which settings for the project around `cwd` are stored.
pub fn name_of(cwd: &str) -> String {
    Place::at(&root_of(cwd)).in_main_checkout()
}

/// The folders in which a call does its work: those of its commands, or else the session's.
pub fn working_folders(call: &Call) -> BTreeSet<&str> {
    let commands = call.script().into_iter().flat_map(|script| &script.line.commands);
    let working = commands.filter(|command| !matches!(command.program.as_str(), "cd" | "pushd" | "popd"));
    let folders = BTreeSet::from_iter(working.map(|command| command.cwd.as_deref().unwrap_or(&call.event.cwd)));
    if folders.is_empty() { [call.event.cwd.as_str()].into() } else { folders }
}

/// Where a call's files are, without a look beneath any folder.
#[derive(Default)]
pub struct Touched {
    pub paths: BTreeSet<String>,
    /// The folders that are changed with all that they hold.
    pub trees: BTreeSet<String>,
}

impl Touched {
    pub fn by(call: &Call) -> Touched {
        let mut touched = Touched::default();
        let Some(script) = call.script() else {
            touched.paths.extend(call.files().iter().map(|file| file.path.clone()));
            return touched;
        };
        let targets = (0..script.line.commands.len()).flat_map(|command| call.targets(command));
        for target in targets.filter(|target| !target.remote) {
            let Some(path) = &target.path else { continue };
            let is_glob = |path: &str| target.glob && path.contains(['*', '?', '[']);
            let searched = path.split_once("/**").map(|(root, _)| root).filter(|root| !is_glob(root));
            if let Some(root) = searched.filter(|_| target.via == Via::Listing) {
                touched.add(root, true, target.change);
            } else if !is_glob(path) || !target.recursive && !paths::parent(path).is_some_and(is_glob) {
                touched.add(path, target.recursive, target.change);
            } else {
                target.files(call).iter().for_each(|file| touched.add(&file.path, target.recursive, target.change));
            }
        }
        touched
    }

    fn add(&mut self, path: &str, recursive: bool, change: Change) {
        let path = paths::normalize(path);
        if !recursive {
            // Many files share a folder, and each path costs several looks at the disk.
            self.paths.insert(paths::parent(&path).unwrap_or(&path).to_owned());
        } else if change == Change::Read {
            self.paths.insert(path);
        } else {
            self.trees.insert(path);
        }
    }
}
