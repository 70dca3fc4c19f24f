//! The functions that a line defines, and what its calls give them.
//!
//! A function's body is walked where it is defined, which is before any call. So a line that calls one with
//! arguments is walked twice, and the second walk knows the calls that the first one met.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::scanned::Scanned;
use super::state::{Source, Walk};
use super::stream::Stream;
use super::variables::Meaning;
use crate::shell::command::Command;
use crate::shell::syntax::Compound;

/// `$1` to `$9`.
const MAX_PARAMETERS: usize = 9;

/// By name.
pub type Functions = BTreeMap<String, Function>;

#[derive(Default)]
pub struct Function {
    /// It runs its arguments as a command, as `retry() { "$@" || "$@"; }` does, after it has shifted so many away.
    runs_arguments_after: Option<usize>,
    /// Its body uses one of `$1` to `$9`.
    uses_parameters: bool,
    /// All its calls so far, taken together.
    calls: Option<Calls>,
}

struct Calls {
    parameters: Vec<Meaning>,
    /// `None` unless they all run in one known folder.
    cwd: Option<Rc<str>>,
}

impl Function {
    pub fn is_given_parameters(&self) -> bool {
        self.uses_parameters && self.calls.is_some()
    }
}

impl Walk<'_> {
    pub(super) fn define_function(&mut self, source: Source<'_>, compound: &Compound) -> Stream {
        self.line.defines_function = true;
        self.scope.runs_later = true;
        let text = source.text.as_str();
        let name = compound.words.first().map_or("", |name| &text[name.clone()]);

        let mut parameters = Vec::new();
        if let Some(calls) = self.functions_of_first_walk.get(name).and_then(|function| function.calls.as_ref()) {
            parameters.clone_from(&calls.parameters);
            match &calls.cwd {
                Some(cwd) => self.place.cwd = Some(cwd.clone()),
                // A relative path could then be any file.
                None => parameters.iter_mut().for_each(|parameter| parameter.complete = false),
            }
        }
        let (first_command, moment) = (self.line.commands.len(), self.variables.moment());
        let outer = std::mem::replace(&mut self.function_parameters, parameters);
        let output = self.in_turn(source, &compound.bodies);
        self.function_parameters = outer;
        self.variables.make_unsteady(moment);

        let mut body = compound.bodies.iter().flatten().map(|pipeline| &text[pipeline.span.clone()]);
        let function = self.functions.entry(name.to_owned()).or_default();
        function.uses_parameters |= body.any(has_parameter);
        function.runs_arguments_after = shifts_before_running(&self.line.commands[first_command..]);
        output
    }

    /// If these words call a function that runs its arguments, how many of them come before that command.
    pub(super) fn words_before_wrapped(&self, words: &[Scanned]) -> Option<usize> {
        let shifted = self.functions.get(words[0].value())?.runs_arguments_after?;
        (shifted < words.len()).then(|| shifted + 1)
    }

    /// Notes the call, if these words are one. Returns whether they are.
    pub(super) fn note_function_call(&mut self, words: &[Scanned]) -> bool {
        if !self.functions.contains_key(words[0].value()) {
            return false;
        }
        let mut calls = Calls { parameters: self.parameters_given(&words[1..]), cwd: self.place.cwd.clone() };
        let function = self.functions.entry(words[0].value().to_owned()).or_default();
        if let Some(earlier) = function.calls.take() {
            calls.parameters.iter_mut().zip(&earlier.parameters).for_each(|(now, before)| now.or(before));
            calls.cwd.take_if(|cwd| earlier.cwd.as_ref() != Some(cwd));
        }
        function.calls = Some(calls);
        true
    }

    fn parameters_given(&self, args: &[Scanned]) -> Vec<Meaning> {
        let mut parameters = Vec::new();
        let mut places_are_known = !self.scope.fed;
        for number in 0..MAX_PARAMETERS {
            let mut meaning = args.get(number).map_or_else(|| Meaning::of(""), |word| self.meaning(word));
            places_are_known &= !args.get(number).is_some_and(|word| word.may_split);
            meaning.complete &= places_are_known;
            places_are_known &= !meaning.glob;
            // The second walk numbers its commands afresh.
            meaning.sources.clear();
            meaning.only_sources = false;
            parameters.push(meaning);
        }
        parameters
    }
}

fn has_parameter(text: &str) -> bool {
    text.split('$').skip(1).any(|name| name.trim_start_matches('{').starts_with(|c| ('1'..='9').contains(&c)))
}

/// How many arguments a body shifts away before it runs `"$@"`. `None` if it does not run that.
fn shifts_before_running(body: &[Command]) -> Option<usize> {
    let runner = body.iter().position(|command| matches!(&*command.path.value, "$@" | "${@}" | "$*"))?;
    let shifts = body[..runner].iter().filter(|command| command.program == "shift");
    shifts
        .map(|shift| shift.args.first().map_or(Some(1), |count| count.value.parse::<u8>().ok().map(usize::from)))
        .sum()
}
