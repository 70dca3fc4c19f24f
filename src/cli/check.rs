//! `steerhook check`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use super::out::{self, GREEN, RED, YELLOW, count, paint};
use crate::load::{self, lint, named, scan, upgrade};
use crate::rules::Origin;
use crate::world::disk;

/// Find every problem in rules, with its line and a remedy
#[derive(clap::Args)]
#[command(after_help = "Example:\n  steerhook check\n  steerhook check --strict .claude/steerhook")]
pub struct Args {
    /// Rule files or folders, or names of rules or packs [default: the installed rules]
    paths: Vec<PathBuf>,
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<bool> {
    let cwd = super::cwd();
    let mut sets = vec![super::rules(&args.paths, &cwd)?];
    let mut folders: Vec<PathBuf> = args.paths.iter().filter(|path| path.is_dir()).cloned().collect();
    if args.paths.is_empty() {
        // Checking runs none of a rule's code, so it needs no trust.
        sets.extend(load::untrusted(&cwd).iter().map(|project| load::of_project(project)));
        folders.push(super::rules_folder()?);
        folders.extend(load::projects_around(&cwd).iter().map(|project| load::project_origin(project).folder.clone()));
        folders.dedup_by(|one, other| disk::is_same_place(one, other));
    }
    let mut problems: Vec<_> = sets.iter().flat_map(lint::check).collect();
    // The files that are not in force as rules.
    for folder in folders {
        problems.extend(scan::folder(&folder).filter_map(|found| lint::passed_over_file(&folder.join(found.path))));
        let project = named::project_of(&folder);
        if load::is_rules_folder(&folder) || project.is_some() {
            problems.extend(upgrade::problems(&Arc::new(Origin { folder: std::path::absolute(folder)?, project })));
        }
    }
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    let (warnings, checked) = (problems.len() - errors, sets.iter().map(|rules| rules.iter().count()).sum::<usize>());

    if args.json {
        let problems: Value = problems.iter().map(out::diagnostic_json).collect();
        out::json(json!({ "rules": checked, "errors": errors, "warnings": warnings, "problems": problems }))?;
    } else {
        let summary = match (errors, warnings) {
            (0, 0) => paint(GREEN, "no problems"),
            (0, _) => paint(YELLOW, &count(warnings, "warning")),
            (_, 0) => paint(RED, &count(errors, "error")),
            _ => paint(RED, &format!("{}, {}", count(errors, "error"), count(warnings, "warning"))),
        };
        let details: String = problems.iter().map(out::diagnostic).collect();
        out::say(format!("{details}Checked {}: {summary}", count(checked, "rule")))?;
    }
    super::target::tell_of_untrusted(&cwd, &args.paths, "so what was checked there is not in force yet");
    Ok(errors == 0 && (warnings == 0 || !args.strict))
}
