//! What a filter of jq or yq prints: which part of its input, and what from elsewhere.

use super::{Data, is_in_name, listed};

/// Whether it looks neither at the environment nor at other files.
pub fn stays_in_its_input(filter: &str) -> bool {
    uses(filter, listed::RISKY_IN_JQ).is_empty()
}

/// What `env` and `$ENV.NAME` print.
pub(super) fn shown(filter: &str) -> Vec<Data> {
    let data = |after: &str| match after.strip_prefix('.').and_then(|rest| rest.split(|it| !is_in_name(it)).next()) {
        Some(name) => Some(Data::Variable(name.into())),
        None => (picked(filter) != Some(Vec::new())).then_some(Data::Environment),
    };
    uses(filter, &["env", "ENV"]).into_iter().filter_map(data).collect()
}

/// The keys that lead to the one part of its input that it prints anything of. There are none if it prints no values,
/// as `keys` does. `None` if it may print any part.
pub fn picked(filter: &str) -> Option<Vec<&str>> {
    let stages: Vec<&str> = filter.split('|').map(|stage| stage.trim().trim_end_matches("[]")).collect();
    let is_one_pipeline = !filter.contains([',', '$', '(']) && !filter.contains("//");
    let is_summary = |stage: &&str| matches!(*stage, "keys" | "keys_unsorted" | "length" | "type" | "empty" | "paths");
    if is_one_pipeline && stages.iter().any(is_summary) {
        return Some(Vec::new());
    }
    // A later stage sees only what the first one picked.
    let keys: Vec<&str> = stages[0].strip_prefix('.')?.split('.').map(|key| key.trim_matches('"')).collect();
    keys.iter()
        .all(|key| !key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || "_-".contains(it)))
        .then_some(keys)
}

/// What follows each use of one of these builtins.
fn uses<'a>(filter: &'a str, names: &[&str]) -> Vec<&'a str> {
    // With `\(…)` a string holds code, and a comment may hold a quote. Otherwise every second part is only text.
    let step = if filter.contains(['\\', '#']) { 1 } else { 2 };
    let mut found = Vec::new();
    for code in filter.split('"').step_by(step) {
        for (at, name) in names.iter().flat_map(|name| code.match_indices(name)) {
            let (before, after) = (&code[..at], &code[at + name.len()..]);
            let is_key = before.trim_end().ends_with(['{', ',']) && after.trim_start().starts_with(':');
            let is_other = before.ends_with(|it| is_in_name(it) || it == '.') || after.starts_with(is_in_name);
            found.extend((!is_key && !is_other).then_some(after));
        }
    }
    found
}
