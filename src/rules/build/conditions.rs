//! Reads a rule's `conditions`, in each of the ways that people write them.

use super::{Builder, KEYS, Outcome};
use crate::effects::{FIELDS, Field, Finding};
use crate::rules::condition::NamedOperator;
use crate::rules::frontmatter::{self, Entry};
use crate::rules::{Action, Events, OPERATORS, Test, validate, yaml};
use crate::text::diagnostic::{did_you_mean, remedy};

impl Builder {
    pub(super) fn conditions(&mut self, entry: &Entry<'_>) -> Outcome {
        let in_brackets = |text: &str| text.trim_start_matches([' ', '\t', '-']).starts_with(['[', '{']);
        let mut items = entry.more.iter().map(|(_, line)| line.trim_start()).filter(|line| line.starts_with("- "));
        if in_brackets(entry.inline) || items.any(in_brackets) {
            return self.bracketed_conditions(entry);
        }
        if !frontmatter::without_comment(entry.inline).is_empty() {
            return Err(self.rule.error(entry.line, "`conditions` takes a list, each item beginning with `- field:`"));
        }
        for (line, parts) in self.read(entry, entry.maps())? {
            let read = |part: &Entry<'_>| {
                if matches!(part.key.as_str(), "pattern" | "value") { part.verbatim() } else { part.text() }
            };
            let parts: Result<Vec<_>, _> =
                parts.iter().map(|part| Ok((part.key.clone(), part.line, self.read(part, read(part))?))).collect();
            let outcome = parts.and_then(|parts| self.condition(line, &parts));
            self.rule.problems.extend(outcome.err());
        }
        Ok(())
    }

    fn bracketed_conditions(&mut self, entry: &Entry<'_>) -> Outcome {
        let value = self.read(entry, entry.value())?;
        let maps =
            value.as_array().and_then(|items| items.iter().map(|item| item.as_object()).collect::<Option<Vec<_>>>());
        for map in maps.ok_or_else(|| self.rule.error(entry.line, "`conditions` takes a list of maps"))? {
            // YAML reads the `\b` of a double-quoted pattern as a backspace, which nobody means.
            let text = |value| yaml::text(value).unwrap_or_default().replace('\x08', r"\b");
            let parts: Vec<_> = map.iter().map(|(key, value)| (key.to_lowercase(), entry.line, text(value))).collect();
            let outcome = self.condition(entry.line, &parts);
            self.rule.problems.extend(outcome.err());
        }
        Ok(())
    }

    fn condition(&mut self, line: usize, parts: &[(String, usize, String)]) -> Outcome {
        const PARTS: [&str; 4] = ["field", "operator", "pattern", "value"];
        for (n, (key, line, _)) in parts.iter().enumerate() {
            if PARTS.contains(&key.as_str()) {
                if parts[..n].iter().any(|(earlier, ..)| earlier == key) {
                    let problem = self.rule.error(*line, format!("`{key}` is given twice"));
                    return Err(problem.help("begin each condition with `- `".to_owned()));
                }
                continue;
            }
            let problem =
                self.rule.error(*line, format!("`{key}` is not a key of a condition")).help(did_you_mean(key, PARTS));
            if KEYS.contains(&key.as_str()) && !matches!(key.as_str(), "name" | "description") {
                self.action_unread |= key == "action";
                return Err(problem.help("it is a key of the rule; remove its indent".to_owned()));
            }
            if problem.help.is_some() {
                return Err(problem);
            }
            self.rule.unknown_key.get_or_insert_with(|| key.clone());
            self.rule.problems.push(problem.help("it is ignored".to_owned()).warning());
        }
        let part =
            |key: &str| parts.iter().find(|(known, ..)| known == key).map(|(_, line, text)| (*line, text.as_str()));
        let lacks = |key: &str| self.rule.error(line, format!("this condition has no `{key}`"));
        let (field_line, name) = part("field").ok_or_else(|| lacks("field"))?;
        let (pattern_line, text) = part("pattern").or(part("value")).ok_or_else(|| lacks("pattern"))?;
        let (operator_line, operator) = part("operator").unwrap_or((line, OPERATORS[0].0));

        let Some(operator) = OPERATORS.into_iter().find(|(name, ..)| name.eq_ignore_ascii_case(operator)) else {
            let help = remedy(operator, &OPERATORS.map(|(name, ..)| name), "use one of");
            return Err(self.rule.fault(operator_line, &format!("`{operator}` is not an operator"), &help));
        };
        let events = self.rule.events;
        // Outside their own events, these names are left to the keys of a tool's input.
        let field = match Field::named(name) {
            Field::Output | Field::Finding(Finding::Lost) if !events.any(Events::OUTPUT) => Field::Input,
            Field::Source if !events.any(Events::START) => Field::Input,
            Field::ReadOnly if !events.any(Events::BASH) => Field::Input,
            field => field,
        };
        if !events.have(field, name) {
            let fields = FIELDS.iter().filter(|(name, field)| events.have(*field, name)).map(|(name, _)| *name);
            let message = format!("a `{}` event has no field `{name}`", events.names().join("` or `"));
            return Err(self.rule.fault(field_line, &message, &remedy(name, &Vec::from_iter(fields), "it has")));
        }
        self.test(field, name, operator, text, pattern_line)
    }

    pub(super) fn test(&mut self, field: Field, name: &str, how: NamedOperator, text: &str, line: usize) -> Outcome {
        let (_, operator, negated) = how;
        let ignore_case = negated || self.rule.action != Some(Action::Approve);
        let pattern = Test::pattern_for(operator, text, ignore_case)
            .map_err(|error| self.bad_regex(line, "pattern", text, &error))?;
        let test = Test { field, name: name.to_owned(), operator, negated, text: text.to_owned(), pattern, line };
        let problem = validate::unknown_kind(&self.rule, &test);
        self.rule.tests.push(test);
        problem.map_or(Ok(()), Err)
    }
}
