//! Applies a rule's `replacement` to a call's main field.

use serde_json::Value;

use super::conditions::Trial;
use crate::call::{Found, Script};
use crate::diagnostic::Diagnostic;
use crate::event::{Effect, Source, Tool};
use crate::pattern::{self, Pattern, Replacement};

/// `None` if some code matches that cannot be changed safely, and nothing else does.
pub fn by_pattern(trial: &Trial<'_>) -> Result<Option<Tool>, Diagnostic> {
    let rule = trial.rule;
    let (Some(test), Some(replacement), Some(tool)) = (rule.pattern(), &rule.replacement, trial.call.event.tool())
    else {
        return Err(rule.error(rule.line_of("action"), "`rewrite` needs a `pattern` and a `replacement`"));
    };
    let fault = trial.fault(test.line);
    if let Some(script) = trial.call.script() {
        let changed = in_code(trial, script, &test.pattern, replacement).map_err(fault)?;
        return Ok(changed.and_then(|text| tool.aimed_at(&text)));
    }
    let sources: Vec<&Source> = match tool.effects.first() {
        Some(Effect::Write { edits, .. }) => edits.iter().map(|edit| &edit.new).collect(),
        Some(_) => tool.main_source().into_iter().collect(),
        None => {
            let mut input = tool.input.clone();
            input.values_mut().try_for_each(|value| replace_in(value, &test.pattern, replacement)).map_err(fault)?;
            return Ok(Some(tool.with_input(input)));
        }
    };
    let mut changed = tool.clone();
    for source in sources {
        let Some(text) = tool.text(source) else { continue };
        let replaced = test.pattern.replace_all(text, replacement).map_err(&fault)?;
        match changed.with_text(source, &replaced) {
            Some(next) => changed = next,
            None => return Ok(None),
        }
    }
    Ok(Some(changed))
}

fn replace_in(value: &mut Value, pattern: &Pattern, replacement: &Replacement) -> Result<(), pattern::Error> {
    match value {
        Value::String(text) => pattern.replace_all(text, replacement).map(|replaced| *text = replaced),
        Value::Array(items) => items.iter_mut().try_for_each(|item| replace_in(item, pattern, replacement)),
        Value::Object(object) => object.values_mut().try_for_each(|item| replace_in(item, pattern, replacement)),
        _ => Ok(()),
    }
}

/// Changes code as written. A match that takes in data is replaced only if a group carries that data over.
fn in_code(
    trial: &Trial<'_>,
    script: &Script,
    pattern: &Pattern,
    replacement: &Replacement,
) -> Result<Option<String>, pattern::Error> {
    let line = &script.line;
    let carries_over = |found: &Found, at: usize| {
        replacement.groups().filter_map(|group| found.groups.get(group)?.as_ref()).any(|group| group.contains(&at))
    };
    let keeps_data = |found: &Found| found.range().all(|at| !line.marks.is_data(at) || carries_over(found, at));
    // What another spelling left out, in the match or beside it, must not be lost or end up on another word.
    let keeps_spelling = |found: &Found| {
        let mut around = found.range().start.saturating_sub(1)..=found.range().end;
        found.as_written || around.all(|at| !line.marks.is_ornate(at) || carries_over(found, at))
    };
    let breaks_quotes = |found: &Found| {
        replacement.has_quoting() && found.statement.is_some_and(|statement| line.statements[statement].requoted)
    };
    let mut candidates = Vec::new();
    script.each(pattern, |found| candidates.push(found))?;
    candidates.sort_by_key(|found| (found.range().start, !found.as_written));
    candidates.dedup_by_key(|found| found.range().start);
    let (mut matches, mut stuck) = (Vec::new(), false);
    for found in candidates {
        if keeps_data(&found)
            && !line.marks.is_foreign(found.range().start)
            && !trial.excludes(script, found.statement)?
        {
            let safe = keeps_spelling(&found) && !line.incomplete && !breaks_quotes(&found);
            stuck |= !safe;
            matches.extend(safe.then_some(found.groups));
        }
    }
    Ok((!stuck || !matches.is_empty()).then(|| replacement.apply(&line.text, &matches)))
}

/// The keys that changed, one to a line.
pub fn describe(before: &Tool, after: &Tool) -> String {
    const MOST: usize = 2000;
    let changed = after.input.iter().filter(|(key, value)| before.input.get(*key) != Some(value));
    let line = |(key, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        format!("{key}: {}{}", &text[..text.floor_char_boundary(MOST)], if text.len() > MOST { " …" } else { "" })
    };
    changed.map(line).collect::<Vec<_>>().join("\n")
}
