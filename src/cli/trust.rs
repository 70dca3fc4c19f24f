//! `steerhook trust` and `steerhook untrust`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::out::{self, BOLD, RED, count, paint};
use crate::host::{Git, disk, git};
use crate::load::{self, trust::List};
use crate::paths;

#[derive(clap::Args)]
pub struct Args {
    /// The project [default: the nearest folder with rules of its own, or else this one]
    dir: Option<PathBuf>,
}

/// The folders from `cwd` up to the root of its work tree that have rules, with links resolved.
pub fn projects_around(cwd: &str) -> Vec<String> {
    let real = disk::real_path(cwd);
    let root = git::Repositories.root(&real).unwrap_or_else(|| real.clone());
    let inside = paths::ancestors(&real).take_while(|folder| paths::is_within(folder, &root));
    inside.filter(|folder| !load::of_project(folder).entries.is_empty()).map(str::to_owned).collect()
}

fn project(args: &Args) -> String {
    let cwd = super::cwd();
    let named = args.dir.as_ref().map(|dir| paths::join(&cwd, &paths::from_native(dir)));
    disk::real_path(&named.or_else(|| projects_around(&cwd).into_iter().next()).unwrap_or(cwd))
}

pub fn grant(args: &Args) -> Result<bool> {
    let project = project(args);
    ensure!(Path::new(&project).is_dir(), "{project} is not a folder");
    let is_new = List::change(|projects| projects.insert(project.clone()))
        .context("cannot change the list of trusted projects")?;
    let rules = load::of_project(&project);
    let shown = paint(BOLD, &out::path(Path::new(&project)));
    let mut text = format!(
        "{} {shown}, which has {}.\n",
        if is_new { "Trusted" } else { "Already trusting" },
        count(rules.iter().count(), "rule")
    );
    for rule in rules.iter() {
        text += &super::add::surprises(rule);
        text.extend(
            rule.first_error()
                .filter(|_| rule.enabled)
                .map(|problem| format!("  {} {}\n", paint(RED, "broken:"), out::harmless(&problem.to_string()))),
        );
    }
    out::say(&(text + "Its .claude/steerhook/*.md and .claude/hookify.*.local.md are read as they stand at each call."))
        .map(|()| true)
}

pub fn revoke(args: &Args) -> Result<bool> {
    let (project, list) = (project(args), List::read().map_err(anyhow::Error::msg)?);
    let shown = |project: &str| out::path(Path::new(project));
    let mut text = if list.projects.contains(&project) {
        List::change(|projects| projects.remove(&project)).context("cannot change the list of trusted projects")?;
        format!("No longer trusting {}.\n", shown(&project))
    } else {
        format!("{} was not trusted.\n", shown(&project))
    };
    text.extend(
        list.around(&project)
            .filter(|outer| *outer != project)
            .map(|outer| format!("The rules of {} still apply there.\n", shown(outer))),
    );
    out::say(&text).map(|()| true)
}
