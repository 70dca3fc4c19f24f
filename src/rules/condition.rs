//! The tests that a call must pass: `pattern`, each of the `conditions`, `tool_matcher`, and what must have been run.

use crate::effects::Field;
use crate::text::pattern::{Error, Filter, Groups, Pattern};
use crate::world::event::Tool;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Regex,
    Contains,
    Equals,
    StartsWith,
    EndsWith,
}

/// A name, its operator, and whether it negates it.
pub type NamedOperator = (&'static str, Operator, bool);

pub const OPERATORS: [NamedOperator; 8] = [
    ("regex_match", Operator::Regex, false),
    ("not_regex_match", Operator::Regex, true),
    ("contains", Operator::Contains, false),
    ("not_contains", Operator::Contains, true),
    ("equals", Operator::Equals, false),
    ("not_equals", Operator::Equals, true),
    ("starts_with", Operator::StartsWith, false),
    ("ends_with", Operator::EndsWith, false),
];

#[derive(Debug)]
pub struct Test {
    pub field: Field,
    /// The field as the rule wrote it.
    pub name: String,
    pub operator: Operator,
    pub negated: bool,
    /// The pattern or the string, as the rule wrote it.
    pub text: String,
    /// For a string operator, the regex that means the same.
    pub pattern: Pattern,
    pub line: usize,
}

impl Test {
    pub fn pattern_for(operator: Operator, text: &str, ignore_case: bool) -> Result<Pattern, Error> {
        let (before, after) = match operator {
            Operator::Regex => return Pattern::with_case(text, ignore_case),
            Operator::Contains => ("", ""),
            Operator::Equals => ("^", "$"),
            Operator::StartsWith => ("^", ""),
            Operator::EndsWith => ("", "$"),
        };
        Pattern::with_case(&format!("{before}{}{after}", Pattern::escape(text)), false)
    }

    /// How a test of a path spells the home folder or the project, if it does so in the shell's way.
    pub fn path_prefix(&self) -> Option<&'static str> {
        let text = self.text.replace('\\', "");
        let starts_here = self.operator != Operator::Regex && text.starts_with("./") || text.starts_with("^./");
        ["~/", "$HOME/"].into_iter().find(|prefix| text.contains(prefix)).or(starts_here.then_some("./"))
    }

    /// The regex for a text of this field. With `exact`, case matters.
    pub fn regex_on(&self, field: Field, exact: bool) -> Result<&Pattern, Error> {
        let pattern = if exact { self.pattern.exact()? } else { &self.pattern };
        if field.has_lines() { pattern.by_line() } else { Ok(pattern) }
    }

    /// The words of a test such as `edit|delete`, on a field that holds kinds. They need no regex.
    pub fn kinds(&self) -> Option<impl Iterator<Item = &str>> {
        use Field::{Change, FileKind, Finding, ReadOnly, SteerhookFile};
        let on_kinds = matches!(self.field, Change | FileKind | ReadOnly | SteerhookFile | Finding(_));
        let plain = self.text.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-|".contains(&byte));
        (on_kinds && plain && matches!(self.operator, Operator::Regex | Operator::Equals)).then(|| self.text.split('|'))
    }

    /// Where the test, if it were positive, would match a plain text of this field.
    pub fn find(&self, text: &str, field: Field, exact: bool) -> Result<Option<Groups>, Error> {
        if let Some(mut kinds) = self.kinds() {
            return Ok(kinds.any(|kind| kind == text).then(|| vec![Some(0..text.len())]));
        }
        let wanted = self.text.as_str();
        let start = match self.operator {
            Operator::Regex => return self.regex_on(field, exact)?.first(text),
            Operator::Contains => memchr::memmem::find(text.as_bytes(), wanted.as_bytes()),
            Operator::Equals => (text == wanted).then_some(0),
            Operator::StartsWith => text.starts_with(wanted).then_some(0),
            Operator::EndsWith => text.strip_suffix(wanted).map(str::len),
        };
        Ok(start.map(|start| vec![Some(start..start + wanted.len())]))
    }
}

#[derive(Debug)]
pub enum ToolMatcher {
    Any,
    Names(Vec<String>),
    Regex(Box<Pattern>),
}

/// `Bash(rm:*)`, in the notation of Claude Code's permissions.
fn looks_like_permission(text: &str) -> bool {
    let Some((name, inside)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else { return false };
    let is_name = !name.is_empty() && name.chars().all(char::is_alphanumeric);
    is_name && !inside.starts_with('?') && inside.contains([' ', ':', '/'])
}

impl ToolMatcher {
    pub fn new(text: &str) -> Result<ToolMatcher, Error> {
        let names = || text.split(['|', ',', ' ']).filter(|name| !name.is_empty());
        let is_plain = text.chars().all(|c| c.is_alphanumeric() || "_-|, *".contains(c));
        if matches!(text, "" | "*") {
            Ok(ToolMatcher::Any)
        } else if is_plain && !text.contains('*') {
            Ok(ToolMatcher::Names(names().map(str::to_owned).collect()))
        } else if looks_like_permission(text) {
            Err(Error("it takes only tool names; test what is in the brackets with `pattern`".to_owned()))
        } else {
            // Among plain names, as in `Web*`, a star is a glob's. In a regex it is so after `_`: `mcp__(a|b)__*`.
            let text =
                if is_plain { Vec::from_iter(names()).join("|").replace('*', ".*") } else { text.replace("_*", "_.*") };
            Pattern::new(&text)?;
            Pattern::new(&format!("^(?:{text})$")).map(|pattern| ToolMatcher::Regex(Box::new(pattern)))
        }
    }

    pub fn matches(&self, tool: Option<&Tool>) -> Result<bool, Error> {
        let mut own_names = tool.into_iter().flat_map(Tool::names);
        match self {
            ToolMatcher::Any => Ok(true),
            ToolMatcher::Names(names) => Ok(own_names.any(|own| names.iter().any(|it| it.eq_ignore_ascii_case(own)))),
            ToolMatcher::Regex(regex) => own_names.try_fold(false, |found, own| Ok(found || regex.is_match(own)?)),
        }
    }

    pub fn filter(&self) -> Filter {
        match self {
            ToolMatcher::Any => Filter::default(),
            ToolMatcher::Names(names) => Filter::any_of(names),
            ToolMatcher::Regex(pattern) => pattern.filter().clone(),
        }
    }
}

/// "After changing X, run Y". A rule with any of these keys fires only while the requirement is not met.
#[derive(Debug, Default)]
pub struct Requirement {
    /// The paths whose change calls for the command. Without it, the command is called for once a session.
    pub after_changing: Option<Pattern>,
    pub must_run: Option<Pattern>,
    pub must_pass: Option<Pattern>,
}

impl Requirement {
    pub const KEYS: [&str; 3] = ["after_changing", "must_run", "must_pass"];

    /// Each pattern that the rule has, with its key.
    pub fn patterns(&self) -> impl Iterator<Item = (&Pattern, &'static str)> {
        let all = [&self.after_changing, &self.must_run, &self.must_pass].into_iter().zip(Requirement::KEYS);
        all.filter_map(|(pattern, key)| Some((pattern.as_ref()?, key)))
    }

    pub fn is_empty(&self) -> bool {
        self.patterns().next().is_none()
    }
}
