//! A file that a call reads or changes, and the forms of its path that rules are tried on.

use std::cell::OnceCell;
use std::rc::Rc;

use super::NewText;
use super::beneath::{Reach, UnseenFiles};
use crate::effects::Call;
use crate::text::paths;
use crate::text::pattern::Folded;
use crate::world::event::Change;
use crate::world::{Entry, Files, Kind};

#[derive(Clone, Default)]
pub struct File {
    /// Absolute and normalized.
    pub path: String,
    pub change: Change,
    pub writes: bool,
    pub via: Via,
    pub from_shell: bool,
    /// The command that touches it, by its index in the line.
    pub command: Option<usize>,
    /// The effect of the tool that names it, by its index.
    pub effect: Option<usize>,
    /// If it is a folder, what it holds goes with it.
    pub recursive: bool,
    /// What is copied, moved or linked here.
    pub source: Option<String>,
    pub moved_to: Option<String>,
    /// The path holds a value that is not known, or starts from a folder that is not.
    pub guessed: bool,
    /// As the call gave it: `..` behind a link is not the parent in the text.
    pub(super) given: String,
    /// What a listing showed it to be, which saves asking the disk again.
    pub(super) kind: Option<Kind>,
    /// A walk came to it from the folder whose path has this length, so no link lies between them.
    pub(super) walked_from: Option<usize>,
    /// Which of a folder's files a formatter takes on, or which ones it stands for as [`Via::Unseen`].
    pub(super) reach: Option<Rc<Reach>>,
    pub text: Option<NewText>,
    /// It becomes a symbolic link to this path.
    pub links_to: Option<String>,
    /// The call has changed it once already, so the disk does not show what this change starts from.
    pub(super) follows_change: bool,
    pub(super) lazy: Lazy,
}

/// How a call comes to touch a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Via {
    #[default]
    Tool,
    /// An argument names it.
    Name,
    Redirection,
    Glob,
    /// `find`, `ls` or the like gives it to the command.
    Listing,
    Patch,
    /// Inline Python or the like opens it.
    Source,
    /// It lies beneath a folder that is changed.
    Folder,
    /// It is a folder that stands for files past the bound.
    Unseen,
}

/// What is worked out on first use. A copy starts afresh, since it may get another path.
#[derive(Default)]
pub(super) struct Lazy {
    forms: OnceCell<Forms>,
    folded_paths: OnceCell<Folded>,
    pub unseen: OnceCell<Box<UnseenFiles>>,
    pub texts: OnceCell<Box<super::text::Texts>>,
}

impl Clone for Lazy {
    fn clone(&self) -> Lazy {
        Lazy::default()
    }
}

struct Forms {
    all: Vec<String>,
    /// How many of them, at the start, are what an approval may go by.
    resolved: usize,
}

impl File {
    pub(super) fn new(change: Change, via: Via) -> File {
        File { change, writes: change != Change::Read, via, ..File::default() }
    }

    /// The same change at an absolute path. A file that would be replaced or appended to is created if nothing is there.
    pub(super) fn at(&self, disk: &dyn Files, given: String, kind: Option<Kind>) -> File {
        let path = paths::normalize(&given);
        let is_new = matches!(self.change, Change::Replace | Change::Append)
            && kind.is_none()
            && !self.guessed
            && disk.entry(&path).is_none();
        File { path, given, kind, change: if is_new { Change::Create } else { self.change }, ..self.clone() }
    }

    /// Whether it is a folder or a link to one, or is written as one.
    pub fn is_folder(&self, call: &Call) -> bool {
        match self.kind {
            Some(Kind::File) => false,
            Some(Kind::Folder) => true,
            _ => self.given.ends_with('/') || call.host.files.entry(&self.given) == Some(Entry::Folder),
        }
    }

    /// As given and with links resolved, each absolute and relative to the project or to its own work tree.
    pub fn forms(&self, call: &Call) -> &[String] {
        &self.all_forms(call).all
    }

    /// Only with links resolved, and relative only to the project.
    pub fn resolved_forms(&self, call: &Call) -> &[String] {
        let forms = self.all_forms(call);
        &forms.all[..forms.resolved]
    }

    pub fn folded_paths(&self, call: &Call) -> &Folded {
        self.lazy.folded_paths.get_or_init(|| Folded::of(self.forms(call).iter().map(String::as_str)))
    }

    /// Where the path leads, if that is elsewhere. A link above the project changes nothing.
    pub fn link_target(&self, call: &Call) -> Option<String> {
        let real = self.real_path(call);
        let inside =
            paths::relative(&real, &call.real_path(call.project())).map(|rest| paths::resolve(call.project(), rest));
        Some(inside.unwrap_or(real)).filter(|target| *target != self.path)
    }

    /// Whether it is deleted or moved away.
    pub fn goes_away(&self) -> bool {
        matches!(self.change, Change::Delete | Change::Move)
    }

    /// Whether the change is to a link at its path, and not to what that leads to.
    pub(super) fn takes_link(&self) -> bool {
        self.goes_away() || self.links_to.is_some()
    }

    /// The file that it really reaches, with links resolved. `rm link` leaves what the link leads to.
    pub fn real_path(&self, call: &Call) -> String {
        let is_no_link = matches!(self.kind, Some(Kind::File | Kind::Folder)) && self.given == self.path;
        match self.walked_from {
            Some(length) if is_no_link => {
                paths::join(&call.real_path(&self.path[..length]), self.path[length..].trim_start_matches('/'))
            }
            _ if is_no_link || self.takes_link() => call.host.files.locate(&self.given),
            _ => call.real_path(&self.given),
        }
    }

    /// Whether it gets just what it holds already: from an equal file, or from where the line has put it aside.
    pub fn stays_the_same(&self, call: &Call) -> bool {
        let (Some(source), Some(step)) = (&self.source, self.command.and_then(|command| call.step(command))) else {
            return false;
        };
        let (disk, read) = (step.disk(), |path: &str| call.host.files.read(path).ok());
        // Only after commands that change nothing is the source known to be as it is now.
        let is_as_now = || step.earlier().all(|earlier| call.doubt_about(earlier.index).is_none());
        disk.origin(source) == Some(self.real_path(call)) && disk.written(source).is_none()
            || is_as_now() && read(source).is_some_and(|text| Some(text) == read(&self.path))
    }

    fn all_forms(&self, call: &Call) -> &Forms {
        self.lazy.forms.get_or_init(|| {
            let real = self.real_path(call);
            let is_link = || self.takes_link() && call.real_path(&real) != real;
            let ending = if self.is_folder(call) && !is_link() { "/" } else { "" };
            let mut all: Vec<String> = Vec::new();
            let mut add = |forms: &[Option<&str>]| {
                for form in forms.iter().flatten().filter(|form| !form.is_empty()) {
                    let form = [*form, if form.ends_with('/') { "" } else { ending }].concat();
                    all.extend(Some(form).filter(|form| !all.contains(form)));
                }
                all.len()
            };
            let resolved = add(&[Some(&real), paths::relative(&real, &call.real_path(call.project()))]);
            let folder = self.walked_from.map(|length| &self.path[..length]).or(paths::parent(&self.path));
            add(&[in_work_tree(call, folder, &self.path)]);
            if real != self.path {
                let in_project = paths::relative(&self.path, call.project());
                add(&[Some(&self.path), in_project, in_work_tree(call, paths::parent(&real), &real)]);
            }
            add(&[Some(self.given.as_str()).filter(|given| given.contains('\\'))]);
            Forms { all, resolved }
        })
    }
}

/// A path from the root of the work tree that holds a folder above it.
fn in_work_tree<'a>(call: &Call, folder: Option<&str>, path: &'a str) -> Option<&'a str> {
    let (folder, mut work_trees) = (folder?, call.cache.files.work_trees.borrow_mut());
    let root = work_trees.entry(folder.to_owned()).or_insert_with(|| call.host.git.root(folder));
    paths::relative(path, root.as_ref()?)
}
