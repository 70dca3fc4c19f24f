//! The targets that a command's arguments and redirections name.

use super::{File, Target, Via};
use crate::call::Call;
use crate::event::{Change, Edit, Source};
use crate::host::Entry;
use crate::paths;
use crate::shell::{Line, Touch};

pub(super) fn targets(call: &Call, line: &Line, command: usize) -> Vec<Target> {
    line.commands[command].files.iter().flat_map(|touch| touched(call, touch, command)).collect()
}

pub(super) fn touched(call: &Call, touch: &Touch, command: usize) -> Vec<Target> {
    let change = if touch.writes { Change::Replace } else { Change::Read };
    let edit = |text: &str| Edit { old: None, new: Source::Derived(text.to_owned()), everywhere: false };
    let edits = touch.new_text.as_ref().map(|text| [edit(text.as_str())].into());
    let model = File { from_shell: true, command: Some(command), edits, ..File::new(change, Via::Name) };
    let target = |path: String| Target {
        change,
        via: Via::Name,
        recursive: false,
        word: path.clone(),
        path: Some(path),
        glob: false,
        remote: false,
        model: model.clone(),
        found: Default::default(),
    };
    let is_folder = || touch.path.ends_with(['/', '.']) || call.host.files.entry(&touch.path) == Some(Entry::Folder);
    if touch.entries.len() > 1 || touch.entries.len() == 1 && is_folder() {
        touch.entries.iter().map(|name| target(paths::join(&touch.path, name))).collect()
    } else {
        vec![target(touch.path.clone())]
    }
}
