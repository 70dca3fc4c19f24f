//! Every problem with a set of rules: what breaks one, and what makes one do other than its author meant.
//!
//! A warning has to be right nearly always, or it teaches people to ignore warnings. Each looks for one mistake
//! that public rules really make.

mod messages;
mod patterns;

use std::collections::BTreeMap;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::host::disk;
use crate::lua;
use crate::pattern::Pattern;
use crate::rule::{self, Rule, Rules, ToolMatcher, examples};

/// The groups of a fixed regex in a text. A test tries each lint, so one that does not compile cannot hide.
macro_rules! looks_like {
    ($source:literal, $text:expr) => {{
        static REGEX: std::sync::LazyLock<Option<regex::Regex>> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).ok());
        REGEX.as_ref().and_then(|regex| regex.captures($text))
    }};
}
use looks_like;

fn warning(rule: &Rule, line: usize, message: impl Into<String>, help: impl Into<String>) -> Option<Diagnostic> {
    Some(rule.error(line, message).help(help.into()).warning())
}

/// What keeps a rule from working, including what shows only when its patterns and its Lua are compiled.
pub fn errors(rule: &Rule) -> Vec<Diagnostic> {
    compiled(rule).into_iter().filter(Diagnostic::is_error).collect()
}

fn compiled(rule: &Rule) -> Vec<Diagnostic> {
    let matcher = if let Some(ToolMatcher::Regex(pattern)) = &rule.tools { Some(&**pattern) } else { None };
    let keyed = [(rule.exclude.as_ref(), "exclude_pattern"), (matcher, "tool_matcher")];
    let keyed = keyed.into_iter().filter_map(|(pattern, key)| Some((pattern?, key))).chain(rule.duty.patterns());
    let keyed = keyed.map(|(pattern, key)| (pattern, rule.line_of(key)));
    let compile = |(pattern, line): (&Pattern, usize)| {
        pattern.compile().err().map(|error| rule.error(line, format!("cannot use this pattern: {error}")))
    };
    let patterns = rule.tests.iter().map(|test| (&test.pattern, test.line)).chain(keyed).filter_map(compile);
    rule.problems.iter().cloned().chain(patterns).chain(lua::check(rule)).collect()
}

/// Whether the rule is read and sound, and yet can hardly ever fire as its author meant.
pub fn hardly_fires(rule: &Rule) -> bool {
    rule.tests.iter().any(|test| patterns::DEAD.iter().any(|lint| lint(rule, test).is_some()))
        || messages::DEAD.iter().any(|lint| lint(rule).is_some())
}

fn of_rule(rules: &Rules, index: usize, rule: &Rule) -> Vec<Diagnostic> {
    let mut found = compiled(rule);
    let works = !found.iter().any(Diagnostic::is_error);
    found.extend(examples::read(rule).err());
    found.extend(
        rule.tests
            .iter()
            .flat_map(|test| patterns::DEAD.iter().chain(&patterns::LOOSE).filter_map(move |lint| lint(rule, test))),
    );
    if rule.body_line > 0 {
        found.extend(messages::DEAD.iter().chain(&messages::OTHERS).filter_map(|lint| lint(rule)));
    }
    if works {
        found.extend(messages::catches_own_advice(rules, index, rule));
    }
    found.sort_by_key(|problem| problem.line);
    // A disabled rule's faults stop no call.
    found.into_iter().map(|problem| if rule.enabled { problem } else { problem.warning() }).collect()
}

pub fn check(rules: &Rules) -> Vec<Diagnostic> {
    use rayon::prelude::*;
    let each =
        rules.entries.par_iter().enumerate().filter_map(|(index, entry)| Some(of_rule(rules, index, entry.rule()?)));
    let mut found: Vec<Diagnostic> = each.flatten().collect();
    let mut named = BTreeMap::new();
    for rule in rules.iter().filter(|rule| rule.enabled) {
        let first = *named.entry(&rule.name).or_insert(&rule.path);
        if first != &rule.path {
            let message = format!("{} has the name `{}` too", first.display(), rule.name);
            found.extend(warning(
                rule,
                rule.line_of("name"),
                message,
                "both run; rename one, so that messages and `disable` tell them apart",
            ));
        }
    }
    found
}

/// Files in a rules folder that look like rules and are never read as such.
pub fn passed_over(folder: &Path) -> Vec<Diagnostic> {
    let listed = |entry: &walkdir::DirEntry| entry.depth() == 0 || !crate::load::scan::is_skipped(entry.path());
    let files =
        walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(listed).flatten();
    files.filter_map(|entry| passed_over_file(entry.path())).collect()
}

/// Why a file that looks like a rule is not read as one.
pub fn passed_over_file(path: &Path) -> Option<Diagnostic> {
    let extension = path.extension().and_then(|end| end.to_str()).unwrap_or_default().to_lowercase();
    let candidate = matches!(extension.as_str(), "md" | "markdown" | "txt" | "yaml" | "yml" | "");
    let text = candidate.then(|| disk::read_text(path, rule::MAX_FILE).ok())??;
    let has_key = |key: &str| {
        text.lines()
            .skip(1)
            .take_while(|line| !line.starts_with("```"))
            .take(20)
            .chain(text.lines().take(1))
            .any(|line| line.starts_with(key))
    };
    let (message, help) = match (rule::is_markdown(path), rule::frontmatter::split(&text).is_some()) {
        _ if !(has_key("event:") || has_key("action:"))
            || !["pattern:", "conditions:", "runs:", "after_changing:"].into_iter().any(has_key) =>
        {
            return None;
        }
        (true, true) => return None,
        (true, false) => {
            ("this looks like a rule, but does not begin with `---`, so it is not read", "make `---` its first line")
        }
        (false, _) => ("this looks like a rule, but only `.md` files are read", "rename it to end in `.md`"),
    };
    Some(Diagnostic::error(path, &text, 1, message).help(help.to_owned()).warning())
}
