//! The functions that a line defines. A body is walked at each call, with the arguments of that call.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::builtins::PARAMETERS;
use super::command::Written;
use super::scanned::Scanned;
use super::state::{Source, Walk};
use super::variables::Meaning;
use crate::shell::syntax::{Compound, Redirect, Span};
use crate::shell::text::Text;
use crate::shell::{Command, Dialect, MAX_NESTING};

#[derive(Default)]
pub struct Functions {
    by_name: BTreeMap<String, Rc<Function>>,
    /// Those of the scripts that are being walked, in the order of their definitions.
    pub defined: Vec<Rc<Function>>,
    /// The variables that belong to the running function alone. `None` outside a function.
    pub locals: Option<BTreeSet<String>>,
}

pub struct Function {
    /// The script that defines it, and where that has expansions.
    script: Rc<(Text, Vec<Span>)>,
    definition: Compound,
    redirects: Vec<Redirect>,
    requoted: bool,
    is_running: Cell<bool>,
    /// Whether each of its calls was followed. `None` until there is one.
    is_followed: Cell<Option<bool>>,
}

/// PowerShell's names have no letter case, and a function is not seen from a shell of another language.
fn key(name: &str, dialect: Dialect) -> String {
    if dialect == Dialect::Posix { name.to_owned() } else { format!("powershell:{}", name.to_lowercase()) }
}

impl Walk<'_> {
    pub fn define_function(&mut self, source: Source<'_>, definition: &Compound, redirects: &[Redirect]) {
        let last_script = self.functions.defined.last().map(|last| last.script.clone());
        let shared = last_script.filter(|script| script.0 == *source.text);
        let function = Rc::new(Function {
            script: shared.unwrap_or_else(|| Rc::new((source.text.clone(), source.expansions.to_vec()))),
            definition: definition.clone(),
            redirects: redirects.to_vec(),
            requoted: self.scope.requoted,
            is_running: Cell::new(false),
            is_followed: Cell::new(None),
        });
        let name = definition.words.first().map_or("", |name| &source.text.as_str()[name.clone()]);
        self.functions.by_name.insert(key(name, self.scope.dialect), function.clone());
        self.functions.defined.push(function);
        self.line.defines_function = true;
    }

    /// Inside a function, makes a variable that function's own, so that it is gone when the function ends.
    pub fn make_local(&mut self, name: &str) {
        if let Some(locals) = &mut self.functions.locals {
            locals.insert(name.to_owned());
        }
    }

    pub fn function(&self, name: &Scanned) -> Option<Rc<Function>> {
        self.line.defines_function.then(|| self.functions.by_name.get(&key(name.value(), self.scope.dialect)))?.cloned()
    }

    /// Walks what a call of the function runs.
    pub fn call_function(&mut self, source: Source<'_>, function: &Function, args: &[Scanned]) {
        let is_followed = !function.is_running.get()
            && self.depth < MAX_NESTING / 2
            && self.may_repeat(function.definition.body_span().len());
        function.is_followed.set(Some(is_followed && function.is_followed.get() != Some(false)));
        if !is_followed {
            return;
        }
        let first = self.line.commands.len();
        self.nested(|walk| walk.uncertain(|walk| walk.function_body(function, Some(args))));
        // As with `retry() { "$@" || "$@"; }`, where `$@` is more than plain words.
        let rest = shifts_before_running(&self.line.commands[first..]).and_then(|shifted| args.get(shifted..));
        if let Some(words) = rest.filter(|words| !words.is_empty()) {
            self.start_at(&words[0]);
            self.nested(|walk| walk.invoke(source, words, Written::of(source.text, words.iter())));
        }
    }

    /// At the end of a script, walks its functions that may be called in ways that were not followed.
    pub fn unfollowed_functions(&mut self, first: usize) {
        while self.functions.defined.len() > first
            && let Some(function) = self.functions.defined.pop()
        {
            if function.is_followed.get() != Some(true) {
                self.nested_subshell(|walk| {
                    walk.scope.runs_later = true;
                    walk.uncertain(|walk| walk.function_body(&function, None));
                });
            }
        }
    }

    /// `args` is `None` if they are not known. Returns the function's local variables.
    fn function_body(&mut self, function: &Function, args: Option<&[Scanned]>) -> BTreeSet<String> {
        let source = Source { text: &function.script.0, expansions: &function.script.1 };
        let outer_locals = self.functions.locals.replace(PARAMETERS.into_iter().chain(["@"]).map(Into::into).collect());
        self.scope.requoted = function.requoted;
        self.begin_round();
        let declared = &function.definition.parameters;
        // A parameter may also take the items of a pipe.
        let given = args.filter(|_| self.scope.input.is_none()).map(|args| self.bound(source, declared, args));
        self.set_parameters(self.parameters_given(args));
        self.expressions(source).declare(declared, &given.unwrap_or_default());

        self.redirects(source, &function.redirects);
        function.is_running.set(true);
        self.in_turn(source, &function.definition.bodies);
        function.is_running.set(false);
        std::mem::replace(&mut self.functions.locals, outer_locals).unwrap_or_default()
    }

    /// `$0`, `$1` and so on. After a word that may be several, the places of the rest are not known.
    pub fn parameters_given(&self, args: Option<&[Scanned]>) -> Vec<Meaning> {
        let mut parameters = vec![Meaning::clone(&self.lookup("0"))];
        let mut places_are_known = args.is_some() && !self.scope.fed;
        let args = args.unwrap_or_default();
        for word in (0..args.len().max(PARAMETERS.len() - 1)).map(|place| args.get(place)) {
            let mut meaning = word.map_or_else(|| Meaning::of(""), |word| self.meaning(word));
            places_are_known &= !word.is_some_and(|word| word.may_split || word.is_list);
            if !places_are_known {
                meaning.values.retain(|value| !value.is_empty());
                (meaning.complete, meaning.only_sources) = (false, false);
            }
            places_are_known &= !meaning.glob;
            parameters.push(meaning);
        }
        parameters
    }
}

/// How many arguments a body shifts away before it runs `"$@"`. `None` if it does not run that.
fn shifts_before_running(body: &[Command]) -> Option<usize> {
    let runner = body.iter().position(|command| matches!(&*command.path.value, "$@" | "${@}" | "$*"))?;
    let shifts = body[..runner].iter().filter(|command| command.program == "shift");
    let count = |shift: &Command| shift.args.first().map_or(Ok(1), |count| count.value.parse::<u8>().map(usize::from));
    shifts.map(|shift| count(shift).ok()).sum()
}
