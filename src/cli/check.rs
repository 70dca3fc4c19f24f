//! `steerhook check`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::out::{self, GREEN, RED, YELLOW, count, paint};
use crate::lint;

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
    let rules = super::rules(&args.paths, &super::cwd())?;
    let folders = if args.paths.is_empty() {
        vec![super::rules_folder()?]
    } else {
        args.paths.iter().filter(|path| path.is_dir()).cloned().collect()
    };
    let mut problems = lint::check(&rules);
    problems.extend(folders.iter().flat_map(|folder| lint::passed_over(folder)));
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    let (warnings, checked) = (problems.len() - errors, rules.iter().count());

    if args.json {
        let problems: Value = problems.iter().map(out::diagnostic_json).collect();
        out::json(&json!({ "rules": checked, "errors": errors, "warnings": warnings, "problems": problems }))?;
    } else {
        let summary = match (errors, warnings) {
            (0, 0) => paint(GREEN, "no problems"),
            (0, _) => paint(YELLOW, &count(warnings, "warning")),
            (_, 0) => paint(RED, &count(errors, "error")),
            _ => paint(RED, &format!("{}, {}", count(errors, "error"), count(warnings, "warning"))),
        };
        out::say(&format!(
            "{}Checked {}: {summary}",
            problems.iter().map(out::diagnostic).collect::<String>(),
            count(checked, "rule")
        ))?;
    }
    Ok(errors == 0 && (warnings == 0 || !args.strict))
}
