//! How a PowerShell variable gets its value: from an assignment, or as the item of a loop or of a pipe.

use super::variable::{is_on_drive, member_name, variable_name};
use super::{operators, splat, types};
use crate::shell::syntax::Span;
use crate::shell::syntax::powershell::{self, tokens};
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::state::{Source, Walk};
use crate::shell::walk::stream::Stream;
use crate::shell::walk::variables::Meaning;

impl Walk<'_> {
    /// The text and the meaning of what a variable is given: an expression, or the output of a statement.
    pub(super) fn given(&mut self, source: Source<'_>, span: Span) -> (Stream, Meaning) {
        let text = source.text.as_str();
        if !powershell::is_expression(&text[span.clone()]) || self.filtered(text, span.clone()).is_some() {
            let (meaning, output) = self.capture(&source.text.slice(span));
            return (output, meaning);
        }
        let items = self.nested(|walk| walk.items(source, span));
        let mut meaning = if items.is_empty() { Meaning::default() } else { Meaning::none() };
        let mut texts = Stream::empty();
        for item in &items {
            self.classify(item, None);
            texts.append(item.stream());
            meaning.or(&self.meaning(item));
        }
        (texts, meaning)
    }

    pub(in crate::shell::walk) fn powershell_assignment(&mut self, source: Source<'_>, target: Span, value: Span) {
        let text = source.text.as_str();
        let first_part = self.first_part(source, value.clone());
        let gives_lines = operators::gives_lines(&text[value.clone()]);
        let keys = splat::keys(text, value.clone());
        let (table, texts, meaning) = match self.table(source, value.clone()) {
            Some((parameters, meaning)) => (parameters, Stream::default(), meaning),
            None => {
                let (texts, meaning) = self.given(source, value);
                (Vec::new(), texts, meaning)
            }
        };
        self.proved = self.scope.after;
        let targets = tokens::split(text, target, b',');
        if let [only] = &targets[..] {
            let is_list = gives_lines && !meaning.complete;
            let Some(name) = self.store(&text[only.clone()], texts, meaning) else { return };
            if is_list {
                self.make_array(&name);
            }
            if let Some(first_part) = first_part {
                self.set(&member_name(&name, "0"), first_part);
            }
            if let Some(keys) = keys {
                self.set(&member_name(&name, "keys"), keys);
            }
            for (key, value) in splat::keyed_values(&table) {
                self.set(&member_name(&name, key), self.meaning(value));
            }
            if !table.is_empty() {
                self.tables.insert(name, table);
            }
            return;
        }
        // In `$name, $value = …`, each gets a part.
        for (place, target) in targets.into_iter().enumerate() {
            let part = first_part.clone().filter(|_| place == 0).unwrap_or_else(|| meaning.obscured());
            self.store(&text[target], texts.clone(), part);
        }
    }

    /// The first part of `$line -split '='`. Only a variable is followed, since it is walked once more for the rest.
    fn first_part(&mut self, source: Source<'_>, value: Span) -> Option<Meaning> {
        let text = source.text.as_str();
        let filtered = operators::first_field(text, value.clone())?;
        if !operators::is_variable(&text[filtered.value.clone()]) {
            return None;
        }
        let (meaning, _) = self.captured(|walk| walk.print(source, value, Some(filtered), &[]).0);
        Some(meaning)
    }

    /// Assigns to what stands before the `=`. Returns the variable's name if all of its value was replaced.
    fn store(&mut self, target: &str, texts: Stream, mut meaning: Meaning) -> Option<String> {
        let variable = target.find('$').and_then(|start| Some(start..tokens::variable_end(target, start)?));
        let Some(variable) = variable.filter(|_| !target.contains(['(', '{']) || target.ends_with('}')) else {
            self.line.incomplete = true;
            return None;
        };
        let name = variable_name(&target[variable.clone()]);
        if name == "$null" {
            return None;
        }
        self.line.incomplete |= is_on_drive(&target[variable.clone()]) || types::may_have_effect(target);
        // The members that were known of the old value say nothing of the new one.
        let old_table = self.tables.remove(&name).unwrap_or_default();
        let keys = splat::keyed_values(&old_table).map(|(key, _)| key);
        for member in keys.chain(["0", "keys"]).map(|member| member_name(&name, member)) {
            if self.visible(&member).is_some() {
                self.set(&member, meaning.obscured());
            }
        }
        // `$x += …`, `$x.Property = …` and `$x[0] = …` leave part of the old value.
        let is_replaced = variable.end == target.len();
        if !is_replaced {
            self.line.incomplete |= target[variable.end..].contains(['.', '[']);
            meaning.or(&self.lookup(&name));
            meaning.complete = false;
        }
        // Unless it names a scope, as `$script:x` and `$env:X` do, what a function assigns is its own.
        if is_replaced && !target.contains(':') {
            self.make_local(&name);
        }
        let is_array = meaning.complete && meaning.values.len() > 1;
        self.assign(&name, texts, meaning);
        if is_array {
            self.make_array(&name);
        } else if !name.starts_with('$') {
            self.export(&name);
        }
        is_replaced.then_some(name)
    }

    /// After `$line -match '^(\w+)='`, `$Matches` has parts of that line, and the first of them is worked out.
    pub(super) fn note_matches(&mut self, source: Source<'_>, test: Span, tested: &Scanned) {
        let text = source.text.as_str();
        let flows = self.flows_into(&tested.text);
        let first_group = operators::first_group(text, test.clone());
        if flows.sources.is_empty() && flows.variables.is_empty() || !self.uses_matches() {
            return;
        }
        let mut first = flows.clone();
        if let Some((filtered, name)) = first_group {
            (first, _) = self.captured(|walk| walk.print(source, test, Some(filtered), &[]).0);
            if let Some(name) = name {
                self.set(&member_name("$matches", name), first.clone());
            }
        }
        self.set(&member_name("$matches", "1"), first);
        self.set("$matches", flows);
    }

    fn uses_matches(&self) -> bool {
        *self.has_matches.get_or_init(|| self.line.text.to_ascii_lowercase().contains("$matches"))
    }

    /// The heading of `foreach ($item in …)`.
    pub(in crate::shell::walk) fn powershell_loop(&mut self, source: Source<'_>, variable: Span, items: Span) {
        let (texts, meaning) = self.given(source, items);
        let name = variable_name(&source.text.as_str()[variable]);
        self.make_local(&name);
        self.assign(&name, texts, meaning);
    }

    /// What `$_` stands for in a block that a pipe leads to.
    pub(super) fn piped_item(&self) -> Meaning {
        let sources = self.scope.input.map(|channel| self.writers(channel)).unwrap_or_default();
        let values = match self.pipe_origin() {
            Some(origin) if origin.program == "echo" => &origin.args[..],
            _ => &[],
        };
        if values.is_empty() {
            return Meaning { sources, ..Meaning::default() };
        }
        // As in `'bin', 'obj' | ForEach-Object { … }`, or `$files | ForEach-Object { … }`.
        let mut any = Meaning::none();
        values.iter().for_each(|word| any.or(&Meaning { sources: word.sources.clone(), ..Meaning::of_word(word) }));
        any
    }
}
