//! The rules folder that a command writes to: the user's, or with `--project` this project's. Also what commands say
//! of a project that is not trusted.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::out::{self, harmless, say};
use crate::load::{self, projects, trust};
use crate::rules::{Origin, Rules};

pub fn find(in_project: bool) -> Result<Arc<Origin>> {
    if !in_project {
        return super::rules_folder().map(load::user_origin);
    }
    let cwd = super::cwd();
    let mut nearest = projects::folders_up_from(&cwd).into_iter().map(|root| load::project_origin(&root));
    let target = nearest.find(|it| it.folder.is_dir()).unwrap_or(load::project_origin(&projects::root_of(&cwd)));
    let is_own = load::is_rules_folder(&target.folder);
    ensure!(!is_own, "this is your home folder; run this in a project, or leave out `--project`");
    Ok(target)
}

/// The rules of this folder alone.
pub fn rules(target: &Origin) -> Rules {
    target.project.as_deref().map_or_else(|| load::of_user(target.folder.clone()), load::of_project)
}

/// Says what is left to do before a project's rules are in force.
pub fn remind(target: &Origin) -> Result<()> {
    let Some(project) = &target.project else { return Ok(()) };
    say(format!("Commit {} to share it.", out::path(&target.folder)))?;
    if !trust::covers(project) {
        return say(format!("The project's rules are read once you run `{}`.", harmless(&trust::command_for(project))));
    }
    trust::unconfirmed_among(&rules(target)).iter().try_for_each(|note| say(harmless(note)))
}

/// Names on stderr each project around `cwd` whose rules wait for trust, unless the command was given `paths`.
/// `consequence` ends the sentence.
pub fn tell_of_untrusted(cwd: &str, paths: &[PathBuf], consequence: &str) {
    for project in load::untrusted(cwd).iter().filter(|_| paths.is_empty()) {
        let (count, command) = (load::of_project(project).iter().count(), harmless(&trust::command_for(project)));
        let verb = if count == 1 { "waits" } else { "wait" };
        out::complain(format!("{} {verb} for `{command}`, {consequence}.", out::count(count, "project rule")));
    }
}
