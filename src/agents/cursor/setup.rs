//! Registration with Cursor.

use super::{ANY_TOOL, CURSOR, narrower_hook};
use crate::agents::setup::{FLAT, Setup, Timeout, work_tree};

pub const SETUP: Setup = Setup {
    user_file: "hooks.json",
    project_file: ".cursor/hooks.json",
    // The default is not documented.
    timeout: Timeout { default: 30, ..FLAT.timeout },
    registered: |cwd| {
        let files = CURSOR.readable_files(work_tree(cwd).unwrap_or(cwd));
        files.iter().flat_map(|(scope, file)| CURSOR.registered_in(file, *scope, None)).collect()
    },
    findings: |_| CURSOR.unreadable_settings().into_iter().collect(),
    narrower_hook: |event| event.tool().filter(|_| event.hook == ANY_TOOL).and_then(narrower_hook),
    ..FLAT
};
