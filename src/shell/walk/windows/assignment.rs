//! How a PowerShell variable gets its value: from an assignment, as the item of a loop, or as a parameter.

use super::expression::{Expressions, names_other_type};
use super::variable::{is_on_drive, variable_name};
use crate::shell::syntax::powershell::{self, tokens};
use crate::shell::syntax::{Parameter, Span};
use crate::shell::walk::printout::Printout;
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::state::{Source, Walk};
use crate::shell::walk::variables::Meaning;

/// A larger table is data, and no list of parameters.
const MAX_ENTRIES: usize = 32;
/// Past these, no argument is matched to its parameter.
const MAX_DECLARED: usize = 64;

impl Expressions<'_, '_> {
    /// The text and the meaning of what a variable is given: an expression, or the output of a statement.
    pub fn given(&mut self, span: Span) -> (Printout, Meaning) {
        let text = self.source.text.as_str();
        if !powershell::is_expression(&text[span.clone()]) {
            let (meaning, output) = self.walk.capture(&self.source.text.slice(span));
            return (output, meaning);
        }
        let items = self.walk.nested(|walk| walk.expressions(self.source).items(span));
        self.walk.any_of(&items)
    }

    /// The parameters that a table stands for, as in `$options = @{ Path = 'dist' }; Remove-Item @options`, and an
    /// unknown value that may be any of its keys or values. `None` if it is no plain table.
    fn table(&mut self, span: Span) -> Option<(Vec<Scanned>, Meaning)> {
        let (mut words, mut meaning) = (Vec::new(), Meaning::default());
        for (key, value) in entries(self.source.text.as_str(), span)? {
            // A bare word is a command here.
            self.walk.line.incomplete |= !powershell::is_expression(&self.source.text.as_str()[value.clone()]);
            let value = self.value(value);
            self.walk.classify(&value, None);
            meaning.or(&Meaning::of(key));
            meaning.or(&self.walk.meaning(&value));
            let parameter = Scanned::made(&format!("-{key}"), &value);
            match value.value().to_ascii_lowercase().as_str() {
                "$false" => {}
                "$true" => words.push(parameter),
                _ => words.extend([parameter, value]),
            }
        }
        Some((words, meaning))
    }

    pub fn powershell_assignment(&mut self, target: Span, value: Span) {
        let text = self.source.text.as_str();
        let (table, (texts, meaning)) = match self.table(value.clone()) {
            Some((parameters, meaning)) => (parameters, (Printout::default(), meaning)),
            None => (Vec::new(), self.given(value)),
        };
        self.walk.proved = self.walk.scope.after;
        let targets = tokens::split(text, target, &[',']);
        // In `$name, $value = …`, each gets a part.
        let meaning = if targets.len() > 1 { meaning.made_unknown() } else { meaning };
        targets.into_iter().for_each(|target| self.store(&text[target], texts.clone(), meaning.clone(), &table));
    }

    /// Assigns to what stands before the `=`.
    fn store(&mut self, target: &str, texts: Printout, mut meaning: Meaning, table: &[Scanned]) {
        let variable = target.find('$').and_then(|start| Some(start..tokens::variable_end(target, start)?));
        let Some(variable) = variable.filter(|_| !target.contains(['(', '{']) || target.ends_with('}')) else {
            self.walk.line.incomplete = true;
            return;
        };
        let name = variable_name(&target[variable.clone()]);
        if name == "$null" {
            return;
        }
        self.walk.line.incomplete |= is_on_drive(&target[variable.clone()]) || names_other_type(target);
        self.walk.tables.remove(&name);
        // `$x += …`, `$x.Property = …` and `$x[0] = …` leave part of the old value.
        let is_replaced = variable.end == target.len();
        if !is_replaced {
            self.walk.line.incomplete |= target[variable.end..].contains(['.', '[']);
            meaning.or(&self.walk.lookup(&name));
            meaning.complete = false;
        } else if !table.is_empty() {
            self.walk.tables.insert(name.clone(), table.to_vec());
        }
        // Unless it names a scope, as `$script:x` and `$env:X` do, what a function assigns is its own.
        if is_replaced && !target.contains(':') {
            self.walk.make_local(&name);
        }
        let is_array = meaning.complete && meaning.values.len() > 1;
        self.walk.assign(&name, texts, meaning);
        if is_array {
            self.walk.make_array(&name);
        } else if !name.starts_with('$') {
            self.walk.export(&name);
        }
    }

    /// Assigns to the variable of a `foreach`, or to a parameter. Returns its name.
    pub fn assign_local(&mut self, variable: Span, texts: Printout, meaning: Meaning) -> String {
        let name = variable_name(&self.source.text.as_str()[variable]);
        self.walk.make_local(&name);
        self.walk.assign(&name, texts, meaning);
        name
    }

    /// A `param(…)` outside any function. At the top of a script's file, it takes the words that the script is run with.
    pub fn script_parameters(&mut self, parameters: &[Parameter]) {
        let args = self.walk.setting.parameters.get(1..).filter(|_| self.walk.depth == 1);
        let with_meaning = args.map(|args| args.iter().map(|word| (word.value.as_str(), Meaning::of_word(word))));
        let given = with_meaning.and_then(|args| bind(self.source.text.as_str(), parameters, args));
        self.declare(parameters, &given.unwrap_or_default());
    }

    /// Gives each parameter its value, or its default where it may have been left out.
    pub fn declare(&mut self, parameters: &[Parameter], given: &[Meaning]) {
        let text = self.source.text.as_str();
        for (place, parameter) in parameters.iter().enumerate() {
            // As in `[ValidateScript({ … })]`.
            if text[parameter.attributes.clone()].contains('{') {
                self.walk.word(self.source, parameter.attributes.clone());
            }
            let mut meaning = given.get(place).cloned().unwrap_or_default();
            if let Some(default) = &parameter.default {
                let (_, default) = self.given(default.clone());
                if !meaning.complete || meaning.values.iter().any(String::is_empty) {
                    meaning.values.retain(|value| !value.is_empty());
                    meaning.or(&default);
                }
            }
            self.assign_local(parameter.name.clone(), Printout::default(), meaning);
        }
    }
}

impl Walk<'_> {
    /// The words that `@options` stands for, if that variable holds a table.
    pub fn splatted(&self, word: &Scanned) -> Option<Vec<Scanned>> {
        let table = self.tables.get(&variable_name(word.value().strip_prefix('@')?))?;
        let moved = |entry: &Scanned| Scanned { span: word.span.clone(), extent: word.extent.clone(), ..entry.clone() };
        Some(table.iter().map(moved).collect())
    }

    /// What a call gives to each parameter of a function.
    pub fn bound(&self, source: Source<'_>, parameters: &[Parameter], args: &[Scanned]) -> Vec<Meaning> {
        let with_meaning = args.iter().map(|word| {
            let mut any_item = Meaning::none();
            word.clone().items().iter().for_each(|item| any_item.or(&self.meaning(item)));
            (word.value(), any_item)
        });
        bind(source.text.as_str(), parameters, with_meaning).unwrap_or_default()
    }
}

/// The keys and values of `@{ … }`, if each key is plain and each value is one word.
fn entries(text: &str, span: Span) -> Option<Vec<(&str, Span)>> {
    let open = span.end - text[span.clone()].trim_start_matches("[ordered]").strip_prefix("@{")?.len() - 1;
    let close = tokens::part_end(text, open).ok().filter(|end| *end == span.end)? - 1;
    let entry = |entry: Span| {
        let (key, value) = text[entry.clone()].split_once('=')?;
        let (key, value) = (key.trim_end().trim_matches(['\'', '"']), value.trim_start());
        let is_plain = !key.contains(['$', '`', '(', '{', '[']) && tokens::is_word(value);
        is_plain.then(|| (key, entry.end - value.len()..entry.end))
    };
    let parts = tokens::split(text, open + 1..close, &[';', '\n']).into_iter().filter(|part| !part.is_empty());
    parts.map(entry).collect::<Option<Vec<_>>>().filter(|entries| entries.len() <= MAX_ENTRIES)
}

/// What each parameter gets from these arguments: by its name, or else by its place.
/// `None` if an argument fits no parameter, or may stand for several.
fn bind<'a>(
    text: &str,
    declared: &[Parameter],
    mut args: impl Iterator<Item = (&'a str, Meaning)>,
) -> Option<Vec<Meaning>> {
    let declared = declared.iter().take(MAX_DECLARED);
    let names: Vec<String> = declared.clone().map(|it| variable_name(&text[it.name.clone()])).collect();
    let switches: Vec<bool> =
        declared.map(|it| text[it.attributes.clone()].to_lowercase().contains("[switch]")).collect();
    // A switch takes no value, not even by its place.
    let mut named: Vec<_> = switches.iter().map(|is_switch| is_switch.then(Meaning::default)).collect();
    let mut unnamed = Vec::new();
    while let Some((word, meaning)) = args.next() {
        if word.starts_with('@') {
            return None;
        } else if let Some(option) = word.strip_prefix('-') {
            let wanted = format!("${}", option.split(':').next()?.to_lowercase());
            let whole = names.iter().position(|name| *name == wanted);
            let place = whole.or_else(|| names.iter().position(|name| name.starts_with(&wanted)))?;
            named[place] =
                Some(if switches[place] || option.contains(':') { Meaning::default() } else { args.next()?.1 });
        } else {
            unnamed.push(meaning);
        }
    }
    let mut unnamed = unnamed.into_iter();
    Some(named.into_iter().map(|given| given.or_else(|| unnamed.next()).unwrap_or_else(|| Meaning::of(""))).collect())
}
