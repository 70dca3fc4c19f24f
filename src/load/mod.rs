//! Finds the rules in force: the user's own, the packs that were added, and those of the trusted projects that
//! the work is in.

pub mod config;
pub mod folder;
mod freshness;
mod in_force;
pub mod index;
pub mod lint;
pub mod named;
pub mod projects;
pub mod scan;
mod self_protection;
pub mod settings;
pub mod shipped;
pub mod testing;
pub mod trust;
pub mod upgrade;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use in_force::{Reading, Scope, for_call, in_scope, installed, nameable, of_project, of_user};
pub use named::from_paths;
pub use self_protection::ON_BY_DEFAULT;

use crate::agents;
use crate::rules::{Entry, Origin, Rule, Rules};
use crate::text::paths;
use crate::world::disk;

/// The user's rules folder. `None` only if there is no home folder.
pub fn rules_folder() -> Option<PathBuf> {
    agents::folder_from("STEERHOOK_RULES_DIR").or_else(|| Some(agents::config_folder()?.join("steerhook")))
}

pub fn is_rules_folder(path: &Path) -> bool {
    rules_folder().is_some_and(|own| disk::is_same_place(&own, path))
}

/// The origin of rules that have a user's powers.
pub fn user_origin(folder: PathBuf) -> Arc<Origin> {
    Arc::new(Origin { folder, project: None })
}

pub fn project_origin(root: &str) -> Arc<Origin> {
    Arc::new(Origin { folder: Path::new(root).join(".claude").join("steerhook"), project: Some(root.to_owned()) })
}

/// The folders from `cwd` up to the root of its project that have rules, nearest first.
pub fn projects_around(cwd: &str) -> Vec<String> {
    projects::folders_up_from(cwd).into_iter().filter(|folder| has_rules(folder)).collect()
}

/// The projects around `cwd` whose rules wait for `steerhook trust`.
pub fn untrusted(cwd: &str) -> Vec<String> {
    projects_around(cwd).into_iter().filter(|project| !trust::covers(project)).collect()
}

/// It reads little, since nothing is known about the project yet.
fn has_rules(project: &str) -> bool {
    let Ok(listing) = std::fs::read_dir(Path::new(project).join(".claude")) else { return false };
    let origin = project_origin(project);
    let has_packs = || settings::read(&origin).map_or(true, |settings| !settings.packs.is_empty());
    let has_files = || scan::sample(&origin.folder, &origin).next().is_some();
    listing.flatten().any(|entry| is_hookify_rule(&entry.path()))
        || origin.folder.exists() && !is_rules_folder(&origin.folder) && (has_packs() || has_files())
}

fn is_hookify_rule(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("hookify.") && name.ends_with(".local.md")
}

/// What is silently off among these rules, in whole sentences that quote none of their text.
pub fn notes(rules: &Rules) -> Vec<String> {
    let mut notes = rules.notes.clone();
    let doubtful = rules.entries.iter().filter(|entry| entry.doubtful && entry.is_on()).filter_map(Entry::rule);
    for rule in doubtful.filter(|rule| rule.first_error().is_none() && lint::hardly_fires(rule)) {
        notes.push(format!("{} can hardly ever fire. `steerhook check` says why.", rule.path.display()));
    }
    // hookify reads `~/.claude` only in a session that began in the home folder, though people expect more of it.
    let mut in_home = Vec::from_iter(agents::config_folder().iter().flat_map(|folder| disk::files_in(folder)));
    in_home.retain(|file| is_hookify_rule(file));
    in_home.sort();
    for rule in in_home.iter().filter_map(|file| Rule::read(file, &Arc::default())) {
        if rule.enabled && rules.entries.iter().all(|entry| entry.name != rule.name) {
            let path = paths::from_native(&rule.path);
            let word = crate::shell::quote(&path);
            notes.push(format!("{path} is not read there. `steerhook add {word}` puts it in force."));
        }
    }
    notes
}
