//! `steerhook trust` and `steerhook untrust`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::out::{self, BOLD, RED, count, paint};
use crate::load::projects::Place;
use crate::load::{self, trust::List};
use crate::rules::Rules;
use crate::text::paths;
use crate::world::disk;
use crate::world::git::{Git, Repositories};

#[derive(clap::Args)]
pub struct Args {
    /// The project [default: the nearest folder with rules of its own, or else this one]
    dir: Option<PathBuf>,
}

fn project(args: &Args) -> String {
    let cwd = super::cwd();
    let named = args.dir.as_ref().map(|dir| paths::join(&cwd, &paths::from_native(dir)));
    disk::real_path(&named.or_else(|| load::projects_around(&cwd).into_iter().next()).unwrap_or(cwd))
}

fn checks_of(rules: &Rules) -> BTreeSet<String> {
    rules.iter().filter_map(|rule| Some(rule.check.as_ref()?.text.clone())).collect()
}

/// A check that was trusted on another branch stays trusted for as long as a worktree has it.
fn checks_in_every_worktree(project: &str) -> BTreeSet<String> {
    let git = Repositories::default();
    let Some(root) = git.root(project) else { return BTreeSet::new() };
    let trees = git.worktrees(&root).unwrap_or_default().into_iter().chain([git.main_root(&root)]);
    let inner = paths::relative(project, &root).unwrap_or_default();
    trees.flat_map(|tree| checks_of(&load::of_project(&paths::resolve(&tree, inner)))).collect()
}

pub fn grant(args: &Args) -> Result<()> {
    let project = project(args);
    ensure!(Path::new(&project).is_dir(), "{project} is not a folder");
    let (rules, name) = (load::of_project(&project), Place::at(&project).in_main_checkout());
    let (checks, in_use) = (checks_of(&rules), checks_in_every_worktree(&project));
    let is_new = List::change(|list| {
        let trusted = list.checks.entry(name.clone()).or_default();
        let has_new_checks = !checks.is_subset(trusted);
        trusted.retain(|check| in_use.contains(check));
        trusted.extend(checks);
        list.projects.insert(name) || has_new_checks
    })
    .context("cannot change the list of trusted projects")?;
    let (verb, number) = (if is_new { "Trusted" } else { "Already trusting" }, count(rules.iter().count(), "rule"));
    let mut text = format!("{verb} {}, which has {number}.\n", paint(BOLD, &out::path(&project)));
    let (shipped, own): (Vec<_>, Vec<_>) = rules.entries.iter().partition(|entry| entry.is_shipped());
    for pack in shipped.chunk_by(|one, other| one.pack == other.pack) {
        text += &format!("  {} from the shipped pack {}\n", count(pack.len(), "rule"), pack[0].pack);
    }
    for rule in own.iter().filter_map(|entry| entry.rule()) {
        text += &super::import::cautions(rule);
        if let Some(problem) = rule.first_error().filter(|_| rule.enabled) {
            text += &format!("  {} {}\n", paint(RED, "broken:"), out::harmless(&problem.to_string()));
        }
    }
    text += "Its .claude/steerhook/ and .claude/hookify.*.local.md are read as they stand at each call, ";
    text += "in each worktree of its repository. They cannot approve or rewrite a call, ";
    out::say(text + "and a check that is new or has changed waits for you to run this again.")
}

pub fn revoke(args: &Args) -> Result<()> {
    let project = project(args);
    let place = Place::at(&project);
    let name = place.in_main_checkout();
    let is_it = |trusted: &String| paths::same(&Place::at(trusted).in_main_checkout(), &name);
    let (own, others): (Vec<_>, Vec<_>) =
        List::read().map_err(anyhow::Error::msg)?.projects.into_iter().partition(is_it);
    let mut text = if own.is_empty() {
        format!("{} was not trusted.\n", out::path(&project))
    } else {
        List::change(|list| list.projects.retain(|trusted| !own.contains(trusted)))
            .context("cannot change the list of trusted projects")?;
        format!("No longer trusting {}.\n", out::path(&project))
    };
    for outer in others.iter().filter(|outer| place.under(outer).is_some()) {
        text += &format!("The rules of {} still apply there.\n", out::path(outer));
    }
    out::say(text)
}
