//! `steerhook test`.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::out::{self, BOLD, DIM, GREEN, RED, paint};
use super::watch::Watch;
use crate::rule::{Rules, examples};
use crate::{lint, testing};

/// Run each rule's examples
#[derive(clap::Args)]
#[command(
    after_help = "Examples run in a made-up project, and nothing is executed.\n\nExample:\n  steerhook test\n  steerhook test no-force-push.md"
)]
pub struct Args {
    /// Rule files or folders [default: the installed rules]
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    /// The report of each failure.
    failed: Vec<String>,
    untested: Option<String>,
    disabled: bool,
}

fn of_rule(rules: &Rules, index: usize, watch: &Watch) -> Option<Tally> {
    let rule = rules.entries[index].rule()?;
    if !rule.enabled {
        return Some(Tally { disabled: true, ..Tally::default() });
    }
    let (examples, mut broken) = (examples::read(rule), lint::errors(rule));
    let examples = examples.unwrap_or_else(|problem| (broken.push(problem), Vec::new()).1);
    if !broken.is_empty() {
        return Some(Tally { failed: broken.iter().map(out::diagnostic).collect(), ..Tally::default() });
    }
    let mut tally = Tally { untested: examples.is_empty().then(|| rule.name.clone()), ..Tally::default() };
    for (expected, line, example) in &examples {
        match watch.guard(|options| testing::fault(rules, index, *expected, example, options)) {
            None => tally.passed += 1,
            Some(fault) => {
                let place = paint(DIM, &format!("({}:{line})", out::path(&rule.path)));
                let details = format!(
                    "{}: {}\n{}",
                    expected.name(),
                    out::brief(&testing::describe(rule, example), 200),
                    out::harmless(&fault)
                );
                tally.failed.push(format!(
                    "{} {} {place}\n{}\n",
                    paint(RED, "FAIL"),
                    paint(BOLD, &rule.name),
                    out::indented(&details)
                ));
            }
        }
    }
    Some(tally)
}

pub fn run(args: &Args) -> Result<bool> {
    let rules = super::rules(&args.paths, &super::cwd())?;
    let tallies: Vec<Tally> = (0..rules.entries.len())
        .into_par_iter()
        .map_init(Watch::fatal, |watch, index| of_rule(&rules, index, watch))
        .flatten()
        .collect();
    let mut text: String = tallies.iter().flat_map(|tally| &tally.failed).map(String::as_str).collect();
    let untested: Vec<&str> = tallies.iter().filter_map(|tally| tally.untested.as_deref()).collect();
    if !untested.is_empty() {
        text += &format!(
            "{} no examples: {}\n",
            if untested.len() == 1 { "1 rule has".to_owned() } else { format!("{} rules have", untested.len()) },
            out::brief(&untested.join(", "), 300)
        );
    }
    let disabled = tallies.iter().filter(|tally| tally.disabled).count();
    if disabled > 0 {
        text += &format!("Not run: {}.\n", out::count(disabled, "disabled rule"));
    }
    let (passed, failed) =
        tallies.iter().fold((0, 0), |(passed, failed), tally| (passed + tally.passed, failed + tally.failed.len()));
    out::say(&(text + &paint(if failed == 0 { GREEN } else { RED }, &format!("{passed} passed, {failed} failed"))))?;
    Ok(failed == 0)
}
