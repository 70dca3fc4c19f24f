//! The field `file_kind`: whether a file holds tests, or the settings of a linter or a type checker. It goes by the
//! names in `data/file-kinds.yaml`, and by `tests` in `config.yaml`.

use super::{Call, File};
use crate::text::paths;
use crate::world::IgnoreFile;

mod names {
    include!(concat!(env!("OUT_DIR"), "/file-kinds.rs"));
}

pub const ALL: [&str; 5] = ["test", "near_tests", "source_with_tests", "checker_settings", "shared_settings"];

/// A link also has the kinds of its target.
pub fn of(call: &Call, file: &File) -> impl Iterator<Item = &'static str> {
    let target = file.link_target(call);
    ALL.into_iter().filter(move |kind| target.iter().chain([&file.path]).any(|path| has(call, path, kind)))
}

pub fn has(call: &Call, path: &str, kind: &str) -> bool {
    let (lists, lower) = (&call.config.tests, path.to_ascii_lowercase());
    let is_in = |list: &[String]| {
        !list.is_empty() && IgnoreFile::of(list.iter().map(String::as_str), call.project()).covers(path, false)
    };
    let name = paths::basename(&lower).trim_start_matches('.');
    let is_read = name.rsplit_once('.').is_none_or(|(_, extension)| names::settings_extensions(extension));
    let is_named = match kind {
        "test" => names::tests(paths::basename(path)) && !names::test_data(name) || is_in(&lists.files),
        "near_tests" => name.contains('.') && names::near_tests(&lower),
        "source_with_tests" => names::source_with_tests(name),
        "checker_settings" => is_read && names::checker_settings(name) || is_in(&lists.settings),
        _ => is_read && names::shared_settings(name),
    };
    is_named && !is_in(if kind.ends_with("_settings") { &lists.not_settings } else { &lists.not_files })
}
