//! The functions that a line defines, and what its calls give them.
//!
//! A function's body is walked where it is defined, which is before any call. So a line that calls one with
//! arguments is walked twice, and the second walk knows the calls that the first one met.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::function::Calls;
use super::scanned::Scanned;
use super::state::{Source, Walk};
use super::stream::Stream;
use super::variables::Meaning;
use super::windows::signature;
use crate::shell::Dialect;
use crate::shell::command::Command;
use crate::shell::syntax::Compound;

/// `$1` to `$9`. In a list of parameters, `$@` comes after them.
const MAX_PARAMETERS: usize = 9;

impl Walk<'_> {
    /// `$1` to `$9`, or `$@`, inside a function.
    pub(super) fn function_parameter(&self, name: &str) -> Meaning {
        let place = if name == "@" {
            Some(MAX_PARAMETERS)
        } else {
            name.parse::<usize>().ok().and_then(|n| n.checked_sub(1)).filter(|n| *n < MAX_PARAMETERS)
        };
        place.and_then(|place| self.function_parameters.get(place)).cloned().unwrap_or_default()
    }

    pub(super) fn define_function(&mut self, source: Source<'_>, compound: &Compound) -> Stream {
        self.line.defines_function = true;
        self.scope.runs_later = true;
        let text = source.text.as_str();
        let name = self.function_name(compound.words.first().map_or("", |name| &text[name.clone()])).into_owned();

        let mut parameters = Vec::new();
        let first_walk = self.functions_of_first_walk.get(&name);
        if let Some(calls) = first_walk.and_then(|function| function.calls.as_ref()) {
            parameters.clone_from(&calls.parameters);
            // `"$@"` as a whole command is followed where the function is called.
            if first_walk.is_some_and(|function| function.runs_arguments_after.is_some()) {
                parameters.truncate(MAX_PARAMETERS);
            }
            match &calls.cwd {
                Some(cwd) => self.place.cwd = Some(cwd.clone()),
                // A relative path could then be any file.
                None => parameters.iter_mut().for_each(|parameter| parameter.complete = false),
            }
        }
        let (first_command, moment) = (self.line.commands.len(), self.variables.moment());
        let outer_locals = self.locals.replace(BTreeSet::new());
        self.declare(source, &compound.parameters, &parameters);
        if !compound.parameters.is_empty() {
            parameters.clear();
        }
        let outer = std::mem::replace(&mut self.function_parameters, parameters);
        let output = self.in_turn(source, &compound.bodies);
        self.function_parameters = outer;
        let locals = std::mem::replace(&mut self.locals, outer_locals);
        self.variables.end_function(moment, &locals.unwrap_or_default());

        let mut body = compound.bodies.iter().flatten().map(|pipeline| &text[pipeline.span.clone()]);
        let function = self.functions.entry(name).or_default();
        function.uses_parameters |= !compound.parameters.is_empty() || body.any(has_parameter);
        function.signature = signature(text, &compound.parameters);
        function.runs_arguments_after = shifts_before_running(&self.line.commands[first_command..]);
        output
    }

    /// Inside a function, makes a variable that function's own, so that it is gone when the function ends.
    pub(super) fn make_local(&mut self, name: &str) {
        if let Some(locals) = &mut self.locals {
            locals.insert(name.to_owned());
        }
    }

    fn function_name<'n>(&self, written: &'n str) -> Cow<'n, str> {
        if self.scope.dialect == Dialect::PowerShell { written.to_lowercase().into() } else { written.into() }
    }

    pub(super) fn is_function(&self, name: &Scanned) -> bool {
        self.functions.contains_key(&*self.function_name(name.value()))
    }

    /// If these words call a function that runs its arguments, how many of them come before that command.
    pub(super) fn words_before_wrapped(&self, words: &[Scanned]) -> Option<usize> {
        let shifted = self.functions.get(words[0].value())?.runs_arguments_after?;
        (shifted < words.len()).then(|| shifted + 1)
    }

    /// Notes the call, if these words are one. Returns whether they are.
    pub(super) fn note_function_call(&mut self, words: &[Scanned]) -> bool {
        let name = self.function_name(words[0].value());
        let Some(function) = self.functions.get(&*name) else { return false };
        let mut parameters = match &function.signature[..] {
            [] => self.parameters_given(&words[1..]),
            signature => self.bound(signature, &words[1..]),
        };
        // The second walk numbers its commands afresh.
        for parameter in &mut parameters {
            parameter.sources.clear();
            parameter.only_sources = false;
        }
        let call = Calls { parameters, cwd: self.place.cwd.clone() };
        self.functions.entry(name.into_owned()).or_default().add_call(call);
        true
    }

    fn parameters_given(&self, args: &[Scanned]) -> Vec<Meaning> {
        let mut parameters = Vec::new();
        let mut places_are_known = !self.scope.fed;
        for number in 0..MAX_PARAMETERS {
            let mut meaning = args.get(number).map_or_else(|| Meaning::of(""), |word| self.meaning(word));
            places_are_known &= !args.get(number).is_some_and(|word| word.may_split || word.is_list);
            meaning.complete &= places_are_known;
            places_are_known &= !meaning.glob;
            parameters.push(meaning);
        }
        parameters.push(self.all_given(args));
        parameters
    }

    /// What `$@` stands for: the arguments with a blank between them. It is known only if none has a blank of its own.
    fn all_given(&self, args: &[Scanned]) -> Meaning {
        let mut all = Meaning { complete: !self.scope.fed, ..Meaning::of("") };
        for (place, word) in args.iter().enumerate() {
            let meaning = self.meaning(word);
            if place > 0 {
                all.append(&[" "]);
            }
            all.append(&meaning.values);
            all.complete &= meaning.complete && !meaning.values.iter().any(|value| value.contains(char::is_whitespace));
            all.glob |= meaning.glob;
            all.draws_on(&meaning);
        }
        all
    }
}

fn has_parameter(text: &str) -> bool {
    let is_numbered = |name: &str| name.trim_start_matches('{').starts_with(|c| matches!(c, '1'..='9' | '@' | '*'));
    text.contains("@args") || text.split('$').skip(1).any(|name| is_numbered(name) || name.starts_with("args"))
}

/// How many arguments a body shifts away before it runs `"$@"`. `None` if it does not run that.
fn shifts_before_running(body: &[Command]) -> Option<usize> {
    let runner = body.iter().position(|command| matches!(&*command.path.value, "$@" | "${@}" | "$*"))?;
    let shifts = body[..runner].iter().filter(|command| command.program == "shift");
    shifts
        .map(|shift| shift.args.first().map_or(Some(1), |count| count.value.parse::<u8>().ok().map(usize::from)))
        .sum()
}
