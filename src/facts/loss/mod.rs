//! What a call would lose for good: files with no other copy, uncommitted changes, commits on no ref.
//!
//! A command is first read for what it says, which costs next to nothing. The disk and git are asked only if it
//! deletes, replaces or discards something, and only about the paths concerned. Where they cannot answer, or an
//! earlier command of the line may change the answer, the loss is taken to be real.

mod deleting;
mod git;
mod only_copies;
mod place;
mod unsaved;
mod writing;

use std::rc::Rc;

use self::only_copies::is_disposable;
use crate::effects::Call;
use crate::effects::record::Work;
use crate::text::{paths, quoted};

pub use git::{on_branch, staging};
pub use place::Place;
pub use unsaved::{
    archive_of, changes_only_by, files_at, is_tracked, is_worth_keeping, turns_saved_work_unsaved, unsaved_at,
    unsaved_in,
};

/// All that the call would lose.
pub fn stakes(call: &Call) -> Rc<Vec<Stake>> {
    call.once(|| {
        let mut stakes = if call.script().is_none() { writing::by_tool(call) } else { Vec::new() };
        for step in call.steps() {
            let found = [git::stakes(step), deleting::stakes(step), writing::stakes(step)];
            stakes.extend(found.into_iter().flatten().map(|stake| Stake { command: Some(step.index), ..stake }));
        }
        stakes
    })
}

/// What would be lost if these absolute paths were deleted, with all that lies beneath them.
pub fn at(call: &Call, paths: &[String]) -> Option<Stake> {
    let located = paths.iter().map(|path| call.host.files.locate(path));
    let kept: Vec<String> = located.filter(|path| Place::of(call, path) != Place::Scratch).collect();
    only_copies::stake(call, Kind::Files, only_copies::at(call, &kept))
}

/// How many of its items a summary names.
const NAMED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The whole system or the home folder is deleted.
    Everything,
    /// The whole project is deleted.
    Project,
    /// A `.git` folder is deleted, or a file that git needs is written directly.
    History,
    /// Something is deleted that is neither in the project nor a scratch file.
    Outside,
    /// A tree is deleted whose path is only known when the command runs.
    Unknown,
    /// Files that have no other copy are deleted.
    Files,
    /// A key, a dotfile, an `.env` or a document that has no other copy is overwritten.
    Replaced,
    /// The home folder, the project or the like is moved away.
    Moved,
    /// A file of the operating system is changed.
    System,
    /// A disk device is written to.
    Disk,
    /// Git discards or overwrites uncommitted work.
    Changes,
    /// Commits are left on no ref.
    Commits,
    /// A stash is dropped.
    Stash,
}

impl Kind {
    pub const ALL: [Kind; 13] = [
        Kind::Everything,
        Kind::Project,
        Kind::History,
        Kind::Outside,
        Kind::Unknown,
        Kind::Files,
        Kind::Replaced,
        Kind::Moved,
        Kind::System,
        Kind::Disk,
        Kind::Changes,
        Kind::Commits,
        Kind::Stash,
    ];

    /// The word for it in rules, which is the name of its variant.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Debug, Clone)]
pub struct Stake {
    pub kind: Kind,
    /// Which command of the line loses it.
    pub command: Option<usize>,
    /// The files, commits or stashes. Empty where they are not known.
    pub items: Vec<String>,
    pub summary: String,
    /// The same items, as far as a copy of them can be kept.
    pub work: Vec<Work>,
}

/// Whether the call may take this, since it is the session's own and a copy is kept.
pub fn may_go(call: &Call, work: &Work) -> bool {
    call.event.is_before_call() && call.record.get().is_some_and(|record| record.lets_go(call, work))
}

/// What is lost with one item, and with `#` items.
#[derive(Clone, Copy)]
pub struct Noun {
    pub one: &'static str,
    pub many: &'static str,
}

impl Stake {
    /// `None` if there are no items. Reads "This would lose 5 stashes: a, b, c and 2 more."
    pub fn of(kind: Kind, noun: Noun, items: Vec<String>) -> Option<Stake> {
        let counted = if items.len() == 1 { noun.one } else { &noun.many.replace('#', &items.len().to_string()) };
        (!items.is_empty()).then(|| Stake::of_deed(kind, &format!("lose {counted}:"), items))
    }

    /// The same for absolute paths, without those that [may go](may_go).
    pub fn of_files(call: &Call, kind: Kind, noun: Noun, mut files: Vec<String>) -> Option<Stake> {
        files.retain(|file| !is_disposable(call, file) && !may_go(call, &Work::File(file.clone())));
        let stake = Stake::of(kind, noun, files.iter().map(|file| shown(call, file)).collect())?;
        Some(Stake { work: files.into_iter().map(Work::File).collect(), ..stake })
    }

    /// For what is too much whatever it holds. Reads "This would move away `.git`."
    pub fn of_deed(kind: Kind, deed: &str, items: Vec<String>) -> Stake {
        let summary = format!("This would {deed} {}.", first_few(&items));
        Stake { items, ..Stake::described(kind, summary) }
    }

    pub fn described(kind: Kind, summary: String) -> Stake {
        Stake { kind, command: None, items: Vec::new(), summary, work: Vec::new() }
    }

    /// A look that failed, or that cannot be trusted, leaves the guard standing.
    pub fn unseen(kind: Kind, cause: impl std::fmt::Display) -> Stake {
        Stake::described(kind, format!("What this would lose is not known: {cause}."))
    }
}

pub fn first_few(items: &[String]) -> String {
    let named: Vec<String> = items.iter().take(NAMED).map(|item| quoted(item)).collect();
    match items.len().saturating_sub(NAMED) {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

/// A path as a message gives it: from the project or the home folder, where it lies in one.
pub fn shown(call: &Call, path: &str) -> String {
    let from = |folder: &str| paths::relative(path, &call.real_path(folder)).filter(|rest| !rest.is_empty());
    let in_home = || Some(format!("~/{}", from(call.host.files.home()?)?));
    from(call.project()).map(str::to_owned).or_else(in_home).unwrap_or_else(|| path.to_owned())
}
