//! `steerhook check`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::out::{self, GREEN, RED, YELLOW, count, paint};
use crate::load::{self, lint};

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
    if args.paths.is_empty() {
        // Checking runs none of a rule's code, so it needs no trust.
        sets.extend(load::untrusted(&cwd).iter().map(|project| load::of_project(project)));
    }
    let problems: Vec<_> = sets.iter().flat_map(lint::check).collect();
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
