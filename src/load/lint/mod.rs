//! Every problem with a set of rules: what breaks one, and what makes one do other than its author meant.
//!
//! A warning has to be right nearly always, or it teaches people to ignore warnings. Each looks for one mistake
//! that public rules really make.

mod conditions;
mod whole_rule;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use crate::bounds::MAX_SMALL_FILE;
use crate::lua;
use crate::rules::{self, Entry, Rule, Rules, ToolMatcher, examples};
use crate::text::diagnostic::Diagnostic;
use crate::text::pattern::Pattern;
use crate::world::disk;

/// The groups of a fixed regex in a text. A test tries each lint, so one that does not compile cannot hide.
macro_rules! captures {
    ($source:literal, $text:expr) => {{
        static REGEX: std::sync::LazyLock<Option<regex::Regex>> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).ok());
        REGEX.as_ref().and_then(|regex| regex.captures($text))
    }};
}
use captures;

macro_rules! is_match {
    ($source:literal, $text:expr) => {
        $crate::load::lint::captures!($source, $text).is_some()
    };
}
use is_match;

/// The warnings about one rule.
struct Warnings<'a> {
    rule: &'a Rule,
    found: Vec<Diagnostic>,
}

impl<'a> Warnings<'a> {
    /// Those with which the rule can hardly ever fire.
    fn fatal(rule: &'a Rule) -> Warnings<'a> {
        let mut warnings = Warnings { rule, found: Vec::new() };
        rule.tests.iter().for_each(|test| conditions::find_fatal(rule, test, &mut warnings));
        whole_rule::find_fatal(rule, &mut warnings);
        warnings
    }

    fn at_line(&mut self, line: usize, message: impl Into<String>, help: impl Into<String>) {
        self.found.push(self.rule.error(line, message).help(help.into()).warning());
    }

    fn at_key(&mut self, key: &str, message: impl Into<String>, help: impl Into<String>) {
        self.at_line(self.rule.line_of(key), message, help);
    }

    /// At the line on which this piece of the rule's message stands.
    fn at_text(&mut self, text: &str, message: impl Into<String>, help: &str) {
        let before_body = self.rule.body_line - 1;
        let found = self.rule.text.lines().zip(1..).skip(before_body).find(|(line, _)| line.contains(text));
        self.at_line(found.map_or(before_body, |(_, number)| number), message, help);
    }
}

/// What keeps a rule from working, including what shows only when its patterns and its Lua are compiled.
pub fn errors(rule: &Rule) -> Vec<Diagnostic> {
    compiled(rule).into_iter().filter(Diagnostic::is_error).collect()
}

fn compiled(rule: &Rule) -> Vec<Diagnostic> {
    let mut found = rule.problems.clone();
    for (pattern, line) in patterns_of(rule) {
        if let Err(error) = pattern.compile() {
            found.push(rule.error(line, format!("cannot use this pattern: {error}")));
        }
    }
    found.extend(lua::check(rule));
    found
}

/// Each pattern of a rule, with its line.
fn patterns_of(rule: &Rule) -> Vec<(&Pattern, usize)> {
    let mut patterns: Vec<_> = rule.tests.iter().map(|test| (&test.pattern, test.line)).collect();
    patterns.extend(rule.exclude.iter().map(|pattern| (pattern, rule.line_of("exclude_pattern"))));
    if let Some(ToolMatcher::Regex(pattern)) = &rule.tools {
        patterns.push((pattern, rule.line_of("tool_matcher")));
    }
    patterns.extend(rule.requirement.patterns().map(|(pattern, key)| (pattern, rule.line_of(key))));
    patterns
}

/// Whether the rule is read and sound, and yet can hardly ever fire as its author meant.
pub fn hardly_fires(rule: &Rule) -> bool {
    !Warnings::fatal(rule).found.is_empty()
}

/// `rule` is the one at `index` among `rules`.
fn of_rule(rules: &Rules, index: usize, rule: &Rule) -> Vec<Diagnostic> {
    let (mut found, mut warnings) = (compiled(rule), Warnings::fatal(rule));
    rule.tests.iter().for_each(|test| conditions::find_loose(rule, test, &mut warnings));
    if rule.body_line > 0 {
        whole_rule::check_keys(rule, &mut warnings);
        whole_rule::check_message(rule, &mut warnings);
    }
    if !found.iter().any(Diagnostic::is_error) {
        whole_rule::check_advice(rules, index, rule, &mut warnings);
    }
    found.extend(examples::read(rule).err().into_iter().chain(warnings.found));
    found.sort_by_key(|problem| problem.line);
    // A disabled rule's faults stop no call.
    found.into_iter().map(|problem| if rule.enabled { problem } else { problem.warning() }).collect()
}

pub fn check(rules: &Rules) -> Vec<Diagnostic> {
    let problems_of = |(index, entry): (usize, &Entry)| Some(of_rule(rules, index, entry.rule()?));
    let mut found: Vec<Diagnostic> = rules.entries.par_iter().enumerate().filter_map(problems_of).flatten().collect();
    found.extend(rules.warnings.iter().cloned());
    let mut first_with_name = BTreeMap::new();
    for rule in rules.iter().filter(|rule| rule.enabled) {
        let first = *first_with_name.entry(&rule.name).or_insert(&rule.path);
        if first != &rule.path {
            let message = format!("{} has the name `{}` too", first.display(), rule.name);
            let help = "both run; rename one, so that messages and `disable` tell them apart";
            found.push(rule.error(rule.line_of("name"), message).help(help.to_owned()).warning());
        }
    }
    found
}

/// Why a file that looks like a rule is not read as one.
pub fn passed_over_file(path: &Path) -> Option<Diagnostic> {
    let extension = path.extension().and_then(|end| end.to_str()).unwrap_or_default().to_lowercase();
    if !matches!(extension.as_str(), "md" | "markdown" | "txt" | "yaml" | "yml" | "") {
        return None;
    }
    let text = disk::read_text(path, MAX_SMALL_FILE).ok().filter(|text| has_keys_of_a_rule(text))?;
    let (message, help) = if !rules::is_markdown(path) {
        ("this looks like a rule, but only `.md` files are read", "rename it to end in `.md`")
    } else if rules::frontmatter::split(&text).is_none() {
        ("this looks like a rule, but does not begin with `---`, so it is not read", "make `---` its first line")
    } else {
        return None;
    };
    Some(Diagnostic::error(path, &text, 1, message).help(help.to_owned()).warning())
}

/// It looks at the first lines only, and not into a fence further down, where a README shows an example.
fn has_keys_of_a_rule(text: &str) -> bool {
    let before_fence = text.lines().enumerate().take_while(|(at, line)| *at == 0 || !line.starts_with("```"));
    let head: Vec<&str> = before_fence.map(|(_, line)| line).take(21).collect();
    let has_any = |keys: &[&str]| keys.iter().any(|key| head.iter().any(|line| line.starts_with(key)));
    has_any(&["event:", "action:"]) && has_any(&["pattern:", "conditions:", "runs:", "after_changing:", "check:"])
}
