//! What a call would lose for good: files with no other copy, uncommitted changes, commits on no ref.
//!
//! A command is first read for what it says, which costs next to nothing. The disk and git are asked only if it
//! deletes, replaces or discards something, and only about the paths concerned. Where they cannot answer, or an
//! earlier command of the line may change the answer, the loss is taken to be real.

mod deleting;
mod git;
mod only_copies;
mod place;
mod stake;
mod unsaved;
mod writing;

use std::rc::Rc;

pub use git::{on_branch, staging};
pub use place::Place;
pub use stake::{Kind, Stake, first_few, shown};
pub use unsaved::{
    archive_of, changes_only_by, files_at, is_tracked, is_worth_keeping, turns_saved_work_unsaved, unsaved_at,
    unsaved_in,
};

use crate::effects::Call;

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
