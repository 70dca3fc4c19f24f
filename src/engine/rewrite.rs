//! Applies a rule's `replacement` to a call's main field.

use std::rc::Rc;

use serde_json::Value;

use super::conditions::{Trial, touches};
use super::verdict::Reason;
use crate::effects::{Call, Field, File, Found, Script, Subject, command_of};
use crate::rules::Test;
use crate::text::pattern::{Error, Groups, Replacement, Search};
use crate::world::event::{Kind, Tool};

/// `None` if something matches that cannot be changed safely, and nothing else does. `selected` are the commands that
/// the rule's other tests hold for.
pub fn by_rule(trial: &Trial<'_>, selected: Option<&[usize]>) -> Result<Option<Rc<Call>>, Reason> {
    let Trial { call, rule, .. } = trial;
    let lacking = || rule.error(rule.line_of("action"), "`rewrite` needs a `pattern` and a `replacement`");
    let (test, replacement) = rule.pattern().zip(rule.replacement.as_ref()).ok_or_else(lacking)?;
    let edit = Edit { trial, test, replacement, selected };
    let changed = match (&call.event.kind, trial.subject) {
        (Kind::Tool(_), Subject::File(file)) if file.from_shell => return Err(Reason::OtherTool),
        (Kind::Tool(tool), _) => edit.in_input(tool).map(|tool| tool.map(|tool| call.rewritten(tool))),
        (Kind::Output(_, output), _) => {
            let replace = |text: &String| test.regex_on(Field::Output, false)?.replace_all(text, replacement);
            output.texts.iter().map(replace).collect::<Result<_, _>>().map(|texts| Some(call.with_output(texts)))
        }
        _ => return Err(Reason::OtherEvent),
    };
    Ok(changed.map_err(trial.fault(test.line))?)
}

struct Edit<'a> {
    trial: &'a Trial<'a>,
    test: &'a Test,
    replacement: &'a Replacement,
    selected: Option<&'a [usize]>,
}

/// What becomes of one match in a command line.
enum Fate {
    Replace(Groups),
    /// The match is none of this rule's business.
    Leave,
    /// It should be replaced, and cannot be safely.
    Stuck,
}

impl Edit<'_> {
    fn in_input(&self, tool: &Tool) -> Result<Option<Tool>, Error> {
        Ok(match (self.trial.subject, self.trial.call.script()) {
            (_, Some(script)) => self.in_code(script)?.and_then(|text| tool.aimed_at(&text)),
            (Subject::File(file), _) if file.writes => self.in_new_text(tool, file)?,
            (Subject::File(_), _) => {
                tool.aimed_at(&self.test.pattern.replace_all(tool.path().unwrap_or_default(), self.replacement)?)
            }
            _ => {
                let mut input = tool.input.clone();
                input.values_mut().try_for_each(|value| self.in_value(value))?;
                Some(tool.with_input(input))
            }
        })
    }

    fn in_value(&self, value: &mut Value) -> Result<(), Error> {
        match value {
            Value::String(text) => self.test.pattern.replace_all(text, self.replacement).map(|new| *text = new),
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.in_value(item)),
            Value::Object(object) => object.values_mut().try_for_each(|item| self.in_value(item)),
            _ => Ok(()),
        }
    }

    /// Changes only the lines that the call adds.
    fn in_new_text(&self, tool: &Tool, file: &File) -> Result<Option<Tool>, Error> {
        let (pattern, added) = (self.test.regex_on(Field::NewText, false)?, file.added_ranges(self.trial.call));
        let mut changed = Some(tool.clone());
        // Where this edit's text begins in the file's `new_text`, which has a line end between edits.
        let mut offset = 0;
        for edit in file.edits() {
            let text = tool.text(&edit.new).unwrap_or_default();
            let mut matches = pattern.all(text)?;
            matches.retain(|it| it[0].as_ref().is_some_and(|at| touches(added, &(offset + at.start..offset + at.end))));
            offset += text.len() + 1;
            if !matches.is_empty() {
                changed = changed.and_then(|tool| tool.with_text(&edit.new, &self.replacement.apply(text, &matches)));
            }
        }
        Ok(changed)
    }

    /// Changes code as written, within one local command for each match.
    fn in_code(&self, script: &Script) -> Result<Option<String>, Error> {
        let mut candidates = script.all(&self.test.pattern)?;
        candidates.sort_by_key(|found| (found.range().start, !found.as_written));
        candidates.dedup_by_key(|found| found.range().start);
        let (mut matches, mut stuck) = (Vec::new(), false);
        for found in candidates {
            match self.fate(script, found)? {
                Fate::Replace(groups) => matches.push(groups),
                Fate::Leave => {}
                Fate::Stuck => stuck = true,
            }
        }
        Ok((!stuck || !matches.is_empty()).then(|| self.replacement.apply(&script.line.text, &matches)))
    }

    fn fate(&self, script: &Script, mut found: Found) -> Result<Fate, Error> {
        let line = &script.line;
        if line.marks.is_foreign(found.range().start) || self.trial.excludes(script, found.statement)? {
            return Ok(Fate::Leave);
        }
        // The match is in a variable's value, which the line does not hold at this place.
        if found.filled {
            return Ok(Fate::Stuck);
        }
        if let Some(index) = command_of(line, &found) {
            let command = &line.commands[index];
            if command.remote || self.selected.is_some_and(|selected| !selected.contains(&index)) {
                return Ok(Fate::Leave);
            }
            let beyond = line.text.get(command.span.end..found.range().end).unwrap_or_default();
            if found.range().start < command.span.end && !beyond.trim_start_matches([' ', '\t']).is_empty() {
                let Some(groups) = self.again(&line.text[..command.span.end], found.range().start)? else {
                    let features = self.test.pattern.features();
                    return Ok(if features.joins || features.pipes { Fate::Stuck } else { Fate::Leave });
                };
                found = Found { statement: found.statement, ..Found::in_text(&line.text, groups) };
            }
        }
        // A match that takes in data is replaced only if a group carries that data over.
        if found.range().any(|at| line.marks.is_data(at) && !self.carries_over(&found, at)) {
            return Ok(Fate::Leave);
        }
        // What another spelling left out, in the match or beside it, must not be lost or end up on another word.
        let mut around = found.range().start.saturating_sub(1)..=found.range().end;
        let loses_spelling =
            !found.as_written && around.any(|at| line.marks.is_decoration(at) && !self.carries_over(&found, at));
        let is_requoted = found.statement.is_some_and(|statement| line.statements[statement].requoted);
        if loses_spelling || line.incomplete || is_requoted && self.replacement.has_quoting() {
            return Ok(Fate::Stuck);
        }
        Ok(Fate::Replace(found.groups))
    }

    /// The match at `start`, as if the line began there and ended with `text`.
    fn again(&self, text: &str, start: usize) -> Result<Option<Groups>, Error> {
        let groups = self.test.pattern.groups(Search::new(text).slice(start..text.len()).at(0))?;
        let in_line = |group: Option<std::ops::Range<usize>>| group.map(|at| start + at.start..start + at.end);
        Ok(groups.map(|groups| groups.into_iter().map(in_line).collect()))
    }

    fn carries_over(&self, found: &Found, at: usize) -> bool {
        self.replacement.groups().filter_map(|group| found.groups.get(group)?.as_ref()).any(|group| group.contains(&at))
    }
}

/// The keys that changed, one to a line.
pub fn describe(before: &Tool, after: &Tool) -> String {
    const MOST: usize = 2000;
    let changed = after.input.iter().filter(|(key, value)| before.input.get(*key) != Some(value));
    let line = |(key, value): (&String, &Value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        format!("{key}: {}{}", &text[..text.floor_char_boundary(MOST)], if text.len() > MOST { " …" } else { "" })
    };
    let removed = before.input.keys().filter(|key| !after.input.contains_key(*key));
    changed.map(line).chain(removed.map(|key| format!("{key} is removed"))).collect::<Vec<_>>().join("\n")
}
