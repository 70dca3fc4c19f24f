//! `steerhook test`.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::explain;
use super::out::{self, BOLD, DIM, GREEN, RED, paint};
use super::watch::Watch;
use crate::engine::Options;
use crate::load::{lint, testing};
use crate::rules::{Rule, Rules, examples};

/// Run each rule's examples
#[derive(clap::Args)]
#[command(
    after_help = "Examples run in a made-up project, and nothing is executed.\n\nExample:\n  steerhook test\n  steerhook test no-force-push.md"
)]
pub struct Args {
    /// Rule files or folders, or names of rules or packs [default: the installed rules]
    paths: Vec<PathBuf>,
}

/// For each example of the rule at `index`, nothing or the report of its failure. A broken rule has only failures.
fn try_examples(rules: &Rules, index: usize, rule: &Rule, watch: &Watch) -> Vec<Option<String>> {
    let (mut errors, examples) = (lint::errors(rule), examples::read(rule));
    errors.extend(examples.as_ref().err().cloned());
    if !errors.is_empty() {
        return errors.iter().map(|problem| Some(out::diagnostic(problem))).collect();
    }
    let (only, examples) = (Some(index), examples.unwrap_or_default());
    let outcomes = examples.iter().zip(1..).map(|((expected, line, example), number)| {
        let fault = watch.guard(|it| testing::fault(rules, rule, *expected, example, Options { only, ..it }))?;
        let tried = watch.guard(|it| testing::evaluate(rules, rule, example, Options { only, explain: true, ..it }));
        let why = explain::text(rules, &tried) + &explain::printed(&tried.verdict);
        let call = out::brief(&testing::describe(rule, example), 200);
        let details = format!("{}: {call}\n{}\n\n{}", expected.name(), out::harmless(&fault), why.trim_end());
        let place = paint(DIM, &format!("({}:{line}, example {number})", out::path(&rule.path)));
        Some(format!("{} {} {place}\n{}\n", paint(RED, "FAIL"), paint(BOLD, &rule.name), out::indented(&details)))
    });
    outcomes.collect()
}

pub fn run(args: &Args) -> Result<bool> {
    let rules = super::rules(&args.paths, &super::cwd())?;
    let of_rule = |watch: &mut Watch, index: usize| {
        let rule = rules.entries[index].rule().filter(|rule| rule.enabled)?;
        Some((rule.name.as_str(), try_examples(&rules, index, rule, watch)))
    };
    let tried: Vec<_> = (0..rules.entries.len()).into_par_iter().map_init(Watch::fatal, of_rule).flatten().collect();
    let outcomes = tried.iter().flat_map(|(_, outcomes)| outcomes);
    let failures: Vec<&str> = outcomes.clone().filter_map(Option::as_deref).collect();
    let mut text = failures.concat();

    let untested: Vec<&str> = tried.iter().filter(|(_, outcomes)| outcomes.is_empty()).map(|(name, _)| *name).collect();
    if !untested.is_empty() {
        let verb = if untested.len() == 1 { "has" } else { "have" };
        let names = out::brief(&untested.join(", "), 300);
        text += &format!("{} {verb} no examples: {names}\n", out::count(untested.len(), "rule"));
    }
    let disabled = rules.iter().count() - tried.len();
    if disabled > 0 {
        text += &format!("Not run: {}.\n", out::count(disabled, "disabled rule"));
    }
    let summary = format!("{} passed, {} failed", outcomes.count() - failures.len(), failures.len());
    out::say(text + &paint(if failures.is_empty() { GREEN } else { RED }, &summary))?;
    super::target::tell_of_untrusted(&super::cwd(), &args.paths, "so the project's examples were not run");
    Ok(failures.is_empty())
}
