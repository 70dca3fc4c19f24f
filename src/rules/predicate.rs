//! Finds a rule's Lua code: in a fenced block, in the key `lua`, or in a file that the key names.

use std::path::{Path, PathBuf};

use super::frontmatter::Entry;
use super::{Origin, Rule};
use crate::text::diagnostic::Diagnostic;

#[derive(Debug, Clone)]
pub struct Predicate {
    pub code: String,
    /// The file that holds the code, and the line on which it begins.
    pub path: PathBuf,
    pub line: usize,
}

impl Predicate {
    pub fn read(origin: &Origin, path: &Path) -> Result<Predicate, String> {
        let bytes = origin.read(path).map_err(|error| error.to_string())?;
        let code = std::str::from_utf8(&bytes).map_err(|_| "it is not UTF-8")?;
        Ok(Predicate { code: code.trim_start_matches('\u{FEFF}').to_owned(), path: path.to_owned(), line: 1 })
    }
}

/// The marks of a code fence, and the words after them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let info = line.trim_start_matches(line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?);
    line.strip_suffix(info).filter(|marks| marks.len() >= 3 && !info.contains('`')).map(|marks| (marks, info))
}

/// Makes the block that is fenced as `lua predicate` the rule's predicate, and the rest of the body its message.
pub fn read_body(rule: &mut Rule, body: &str) {
    let lines: Vec<&str> = body.split_inclusive('\n').collect();
    let (mut message, mut next) = (String::new(), 0);
    while let Some(line) = lines.get(next) {
        let start = next;
        next += 1;
        let Some((opening, info)) = fence(line) else {
            message.push_str(line);
            continue;
        };
        let closes =
            |line: &str| fence(line).is_some_and(|(marks, info)| marks.starts_with(opening) && info.is_empty());
        let end = (next..lines.len()).find(|at| closes(lines[*at]));
        next = end.map_or(lines.len(), |end| end + 1);
        if !info.split_whitespace().map(str::to_lowercase).eq(["lua", "predicate"]) {
            message.extend(lines[start..next].iter().copied());
            continue;
        }
        let line = rule.body_line + start;
        if end.is_none() {
            rule.problems.push(rule.error(line, "this predicate's fence is never closed"));
        }
        if rule.predicate.is_some() {
            rule.problems.push(rule.fault(line, "this rule already has a predicate", "join the two into one"));
        }
        let code = lines[start + 1..end.unwrap_or(next)].concat();
        rule.predicate.get_or_insert(Predicate { code, path: rule.path.clone(), line: line + 1 });
    }
    rule.message = message.trim().to_owned();
}

pub fn from_key(rule: &Rule, entry: &Entry<'_>, code: String) -> Result<Predicate, Diagnostic> {
    let name = super::frontmatter::without_comment(&code);
    let names_file = name.to_lowercase().ends_with(".lua")
        && !name.contains(['\n', '(', '=', '"', '\''])
        && !name.starts_with("return ");
    if !names_file {
        let line = entry.line + usize::from(entry.is_block_scalar() || entry.inline.is_empty());
        return Ok(Predicate { code, path: rule.path.clone(), line });
    }
    let mut path = rule.path.with_file_name("").join(name);
    // A rule that is a link into someone's dotfiles has its code beside the real file.
    if !path.exists() {
        let beside_real = rule.path.canonicalize().map(|real| real.with_file_name("").join(name));
        path = beside_real.ok().filter(|path| path.exists()).unwrap_or(path);
    }
    let fault = |cause| rule.error(entry.line, format!("cannot read {}: {cause}", path.display()));
    Predicate::read(&rule.origin, &path).map_err(fault)
}
