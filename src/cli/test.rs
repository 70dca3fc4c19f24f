//! `steerhook test`.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::explain::{self, Explanation};
use super::out::{self, BOLD, DIM, GREEN, RED, paint};
use super::target::Waiting;
use super::watch::Watch;
use crate::engine::Options;
use crate::rule::{Rules, examples};
use crate::{lint, testing};

/// Run each rule's examples
#[derive(clap::Args)]
#[command(
    after_help = "Examples run in a made-up project, and nothing is executed.\n\nExample:\n  steerhook test\n  steerhook test no-force-push.md"
)]
pub struct Args {
    /// Rule files or folders, or names of rules or packs [default: the installed rules]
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
    for (number, (expected, line, example)) in (1..).zip(&examples) {
        match watch.guard(|options| testing::fault(rules, index, *expected, example, options)) {
            None => tally.passed += 1,
            Some(fault) => {
                let place = paint(DIM, &format!("({}:{line}, example {number})", out::path(&rule.path)));
                let tried = watch.guard(|options| {
                    testing::evaluate(
                        rules,
                        Some(rule),
                        example,
                        Options { only: Some(index), explain: true, ..options },
                    )
                });
                let explanation = Explanation { rules, call: &tried.call, verdict: &tried.verdict };
                let details = format!(
                    "{}: {}\n{}\n\n{}{}",
                    expected.name(),
                    out::brief(&testing::describe(rule, example), 200),
                    out::harmless(&fault),
                    explanation.text(),
                    explain::printed(&tried.verdict),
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
    for waiting in Waiting::around(&super::cwd(), &args.paths) {
        waiting.tell("so no example of the project's was run");
    }
    Ok(failed == 0)
}
