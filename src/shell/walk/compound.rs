//! Groups, subshells, branches, loops and functions, and what each leaves behind.

use super::place::Place;
use super::printout::Printout;
use super::state::{Sink, Source, Walk};
use super::variables::{Changes, Meaning};
use crate::shell::Dialect;
use crate::shell::programs::Role;
use crate::shell::syntax::{self, Compound, Flow, Pipeline, Span};

/// How many commands of a loop's condition are listed on the commands of its body.
const MAX_CONDITION: usize = 32;
/// A loop with more items is walked once, whatever it does.
const MAX_ITEMS: usize = 16;

impl Walk<'_> {
    pub fn compound(&mut self, source: Source<'_>, compound: &Compound, redirects: &[syntax::Redirect]) -> Printout {
        let commands_before = self.line.commands.len();
        let variable = self.heading(source, compound);
        let own = self.redirects(source, redirects);

        let (before, pipefail) = (self.place.clone(), self.pipefail);
        let bodies = &compound.bodies;
        let output = match compound.flow {
            Flow::Group => self.in_turn(source, bodies),
            Flow::Subshell => self.subshell(|walk| walk.in_turn(source, bodies)),
            Flow::If => self.conditions(source, bodies),
            Flow::Case => {
                let (mut output, mut branches) = (Printout::empty(), vec![Changes::new()]);
                branches.extend(bodies.iter().map(|body| self.branch(source, body, &mut output)));
                self.variables.merge(&branches);
                output
            }
            Flow::Loop => self.repeated(source, compound, variable),
            Flow::Function => {
                self.define_function(source, compound, redirects);
                Printout::empty()
            }
        };
        let after = std::mem::replace(&mut self.place, before);
        let runs_once = matches!(compound.flow, Flow::Group | Flow::Subshell);
        let output = if runs_once { output } else { output.inexact() };
        let output = self.redirected(commands_before, &own, output);
        if runs_once {
            self.place = after;
        } else {
            self.proved = self.scope.after;
            // An option is on only if it is whether or not the body has run.
            self.pipefail &= pipefail;
            // A body that moves leaves the folder unknown, unless it is a loop that was followed back to its start.
            if after != self.place {
                let is_back = self.line.has_repeated_loop && after.cwd == self.place.cwd;
                self.place = after.cwd.filter(|_| is_back).map(|cwd| Place::at(&cwd)).unwrap_or_default();
            }
        }
        output
    }

    /// The words before the body. A loop's variable may be any of them, and its name is returned.
    fn heading(&mut self, source: Source<'_>, compound: &Compound) -> Option<String> {
        if let (Some(items), [variable]) = (&compound.items, &compound.variables[..]) {
            let (texts, meaning) = self.expressions(source).given(items.clone());
            return Some(self.expressions(source).assign_local(variable.clone(), texts, meaning));
        }
        if compound.flow != Flow::Function {
            self.expressions(source).script_parameters(&compound.parameters);
        }
        let words = self.words(source, &compound.words);
        let (texts, mut items) = self.any_of(&words);
        if let Some(folder) = &compound.beneath {
            items = self.found_beneath(source, folder.clone(), &items);
        } else if compound.words.is_empty() && !compound.variables.is_empty() && self.scope.dialect == Dialect::Posix {
            // `for f; do` is `for f in "$@"; do`.
            items = Meaning::clone(&self.lookup("@"));
            items.values.retain(|value| !value.is_empty());
            items.complete &= !items.values.is_empty() && !self.scope.fed;
        }
        self.opaque(source, &compound.opaque);
        let mut last = None;
        for variable in &compound.variables {
            let name = &source.text.as_str()[variable.clone()];
            let name = name.strip_prefix('%').map_or(name.to_owned(), |letter| letter.replace('%', "").to_uppercase());
            self.assign(&name, texts.clone().inexact(), items.clone());
            last = Some(name);
        }
        last
    }

    /// The items of cmd's `for /r FOLDER %f in (NAMES)`.
    fn found_beneath(&mut self, source: Source<'_>, folder: Span, names: &Meaning) -> Meaning {
        let mut items = Meaning::of(".");
        if !folder.is_empty() {
            let folder = self.word(source, folder);
            self.classify(&folder, Some(Role::Dir));
            items = self.meaning(&folder);
        }
        items.append(&["/**/"]);
        items.append(&names.values);
        Meaning { complete: items.complete && names.complete, glob: true, ..items }
    }

    fn repeated(&mut self, source: Source<'_>, compound: &Compound, variable: Option<String>) -> Printout {
        let moment = self.variables.moment();
        let text = source.text.as_str().get(compound.body_span()).unwrap_or_default();
        // The body is usually walked once, but its second round sees what the first one assigned.
        for name in syntax::assigned_names(text, self.scope.dialect) {
            if name == "shift" {
                self.forget_parameters();
            }
            self.variables.doubt(&name);
        }
        let output = match (variable.filter(|name| self.needs_a_round_per_item(name, text)), &compound.bodies[..]) {
            (Some(name), bodies) => self.round_per_item(source, &name, bodies),
            (None, [condition, body]) => {
                let first = self.line.commands.len();
                let mut output = self.condition(source, condition);
                let commands = (first..self.line.commands.len()).take(MAX_CONDITION);
                self.scope.repeats_while = Some(commands.collect());
                output.append(self.sequence(source, body));
                output
            }
            (None, bodies) => self.in_turn(source, bodies),
        };
        self.variables.make_optional(moment);
        output
    }

    /// A command has one folder, so a loop that may enter each of its items is walked for each.
    fn needs_a_round_per_item(&mut self, variable: &str, body: &str) -> bool {
        let items = self.lookup(variable);
        let moves = |word: &str| matches!(word, "cd" | "pushd" | "-C") || word.ends_with("-Location");
        items.complete
            && !items.glob
            && (2..=MAX_ITEMS).contains(&items.values.len())
            && body.split([' ', '\t', '\n', ';', '&', '(', '{']).any(moves)
            && self.may_repeat(body.len() * items.values.len())
    }

    fn round_per_item(&mut self, source: Source<'_>, variable: &str, bodies: &[Vec<Pipeline>]) -> Printout {
        let (items, mut output) = (Meaning::clone(&self.lookup(variable)), Printout::empty());
        self.line.has_repeated_loop = true;
        for item in &items.values {
            self.begin_round();
            self.set(variable, Meaning { values: vec![item.clone()], ..items.clone() });
            // A round may be cut short.
            let moment = self.variables.moment();
            output.append(self.in_turn(source, bodies));
            self.variables.make_optional(moment);
        }
        self.set(variable, items);
        output
    }

    /// Each condition is followed by its branch. A last body by itself is the `else`.
    fn conditions(&mut self, source: Source<'_>, bodies: &[Vec<Pipeline>]) -> Printout {
        let outer = self.scope.after;
        let mut output = Printout::empty();
        let mut branches = Vec::new();
        let mut failed = self.scope.after_failure;
        for arm in bodies.chunks(2) {
            self.scope.after_failure = failed;
            if let [condition, _] = arm {
                output.append(self.condition(source, condition));
                self.scope.after = self.proved;
                let last = self.line.commands.len().checked_sub(1);
                match &condition[..] {
                    [only] if only.negated && only.stages.len() == 1 => self.scope.after_failure = last,
                    [_] => failed = self.line.only_success_since(outer, self.proved),
                    _ => {}
                }
            }
            branches.push(self.branch(source, &arm[arm.len() - 1], &mut output));
            self.scope.after = outer;
        }
        if bodies.len().is_multiple_of(2) {
            branches.push(Changes::new());
        }
        self.variables.merge(&branches);
        output
    }

    /// PowerShell tests what a condition prints, and does not show it.
    fn condition(&mut self, source: Source<'_>, condition: &[Pipeline]) -> Printout {
        let stdout = self.scope.stdout.clone();
        if self.scope.dialect == Dialect::PowerShell {
            self.scope.stdout = Sink::NOWHERE;
        }
        let output = self.sequence(source, condition);
        self.scope.stdout = stdout;
        output
    }

    fn branch(&mut self, source: Source<'_>, body: &[Pipeline], output: &mut Printout) -> Changes {
        let moment = self.variables.moment();
        output.append(self.sequence(source, body));
        self.variables.undo(moment)
    }
}
