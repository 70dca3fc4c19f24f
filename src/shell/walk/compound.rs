//! Groups, subshells, branches, loops and functions, and what each leaves behind.

use super::place::Place;
use super::scope::Sink;
use super::state::{Source, Walk};
use super::stream::Printout;
use super::variables::{Changes, Meaning};
use crate::shell::Dialect;
use crate::shell::command::Output;
use crate::shell::syntax::{self, Compound, Flow, Pipeline};

/// How many commands of a loop's condition are listed on the commands of its body.
const MAX_CONDITION: usize = 32;
/// A loop with more items is walked once, whatever it does.
const MAX_ITEMS: usize = 16;

/// Walks the compound commands of one script.
pub struct Compounds<'a, 'w> {
    pub walk: &'a mut Walk<'w>,
    pub source: Source<'a>,
}

impl Compounds<'_, '_> {
    pub fn compound(&mut self, compound: &Compound, redirects: &[syntax::Redirect]) -> Printout {
        let commands_before = self.walk.line.commands.len();
        let variable = self.heading(compound);
        let own = self.walk.redirects(self.source, redirects);

        let (before, pipefail) = (self.walk.place.clone(), self.walk.pipefail);
        let bodies = &compound.bodies;
        let output = match compound.flow {
            Flow::Group => self.walk.in_turn(self.source, bodies),
            Flow::Subshell => self.walk.subshell(|walk| walk.in_turn(self.source, bodies)),
            Flow::If => self.conditions(bodies),
            Flow::Case => self.cases(bodies),
            Flow::Loop => self.repeated(compound, variable),
            Flow::Function => {
                self.walk.define_function(self.source, compound, redirects);
                Printout::empty()
            }
        };
        let after = std::mem::replace(&mut self.walk.place, before);
        let runs_once = matches!(compound.flow, Flow::Group | Flow::Subshell);
        let output = if runs_once { output } else { output.blurred() };
        let output = self.walk.redirected(commands_before, &own, output);
        if runs_once {
            self.walk.place = after;
        } else {
            self.walk.proved = self.walk.scope.after;
            // An option is on only if it is whether or not the body has run.
            self.walk.pipefail &= pipefail;
            // A body that moves leaves the folder unknown, unless it is a loop that was followed back to its start.
            if after != self.walk.place {
                let is_back = self.walk.line.has_repeated_loop && after.cwd == self.walk.place.cwd;
                self.walk.place = after.cwd.filter(|_| is_back).map(|cwd| Place::at(&cwd)).unwrap_or_default();
            }
        }
        output
    }

    /// The words before the body. A loop's variable may be any of them, and its name is returned.
    fn heading(&mut self, compound: &Compound) -> Option<String> {
        if let (Some(items), [variable]) = (&compound.items, &compound.variables[..]) {
            return Some(self.walk.expressions(self.source).powershell_loop(variable.clone(), items.clone()));
        }
        if compound.flow != Flow::Function {
            self.walk.expressions(self.source).script_parameters(&compound.parameters);
        }
        let mut texts = Printout::default();
        let mut items = if compound.words.is_empty() { Meaning::default() } else { Meaning::none() };
        for word in self.walk.words(self.source, &compound.words) {
            self.walk.classify(&word, None);
            texts.append(word.stream());
            items.or(&self.walk.known().meaning(&word));
        }
        if let Some(folder) = &compound.beneath {
            items = self.found_beneath(folder.clone(), &items);
        }
        self.walk.opaque(self.source, &compound.opaque);
        let mut last = None;
        for variable in &compound.variables {
            let name = &self.source.text.as_str()[variable.clone()];
            let name = name.strip_prefix('%').map_or(name.to_owned(), |letter| letter.replace('%', "").to_uppercase());
            self.walk.assign(&name, texts.clone(), items.clone());
            last = Some(name);
        }
        last
    }

    fn repeated(&mut self, compound: &Compound, variable: Option<String>) -> Printout {
        let moment = self.walk.variables.moment();
        let text = self.source.text.as_str().get(compound.body_span()).unwrap_or_default();
        // The body is usually walked once, but its second round sees what the first one assigned.
        for name in syntax::assigned_names(text, self.walk.scope.dialect) {
            if name == "shift" {
                self.walk.forget_parameters();
            }
            self.walk.variables.doubt(&name);
        }
        let output = match (variable.filter(|name| self.needs_a_round_per_item(name, text)), &compound.bodies[..]) {
            (Some(name), bodies) => self.round_per_item(&name, bodies),
            (None, [condition, body]) => {
                let first = self.walk.line.commands.len();
                let mut output = self.condition(condition);
                let commands = (first..self.walk.line.commands.len()).take(MAX_CONDITION);
                self.walk.scope.repeats_while = Some(commands.collect());
                output.append(self.walk.sequence(self.source, body));
                output
            }
            (None, bodies) => self.walk.in_turn(self.source, bodies),
        };
        self.walk.variables.make_optional(moment);
        output
    }

    /// A command has one folder, so a loop that may enter each of its items is walked for each.
    fn needs_a_round_per_item(&mut self, variable: &str, body: &str) -> bool {
        let items = self.walk.known().lookup(variable);
        let moves = |word: &str| matches!(word, "cd" | "pushd" | "-C") || word.ends_with("-Location");
        items.complete
            && !items.glob
            && (2..=MAX_ITEMS).contains(&items.values.len())
            && body.split([' ', '\t', '\n', ';', '&', '(', '{']).any(moves)
            && self.walk.may_repeat(body.len() * items.values.len())
    }

    fn round_per_item(&mut self, variable: &str, bodies: &[Vec<Pipeline>]) -> Printout {
        let (items, mut output) = (Meaning::clone(&self.walk.known().lookup(variable)), Printout::empty());
        self.walk.line.has_repeated_loop = true;
        for item in &items.values {
            self.walk.begin_round();
            self.walk.set(variable, Meaning { values: vec![item.clone()], ..items.clone() });
            // A round may be cut short.
            let moment = self.walk.variables.moment();
            output.append(self.walk.in_turn(self.source, bodies));
            self.walk.variables.make_optional(moment);
        }
        self.walk.set(variable, items);
        output
    }

    /// Each condition is followed by its branch. A last body by itself is the `else`.
    fn conditions(&mut self, bodies: &[Vec<Pipeline>]) -> Printout {
        let outer = self.walk.scope.after;
        let mut output = Printout::empty();
        let mut branches = Vec::new();
        let mut failed = self.walk.scope.after_failure;
        for arm in bodies.chunks(2) {
            self.walk.scope.after_failure = failed;
            if let [condition, _] = arm {
                output.append(self.condition(condition));
                self.walk.scope.after = self.walk.proved;
                let last = self.walk.line.commands.len().checked_sub(1);
                match &condition[..] {
                    [only] if only.negated && only.stages.len() == 1 => self.walk.scope.after_failure = last,
                    [_] => failed = self.walk.line.only_success_since(outer, self.walk.proved),
                    _ => {}
                }
            }
            branches.push(self.branch(&arm[arm.len() - 1], &mut output));
            self.walk.scope.after = outer;
        }
        if bodies.len().is_multiple_of(2) {
            branches.push(Changes::new());
        }
        self.walk.variables.merge(&branches);
        output
    }

    /// PowerShell tests what a condition prints, and does not show it.
    fn condition(&mut self, condition: &[Pipeline]) -> Printout {
        let stdout = self.walk.scope.stdout.clone();
        if self.walk.scope.dialect == Dialect::PowerShell {
            self.walk.scope.stdout = Sink::Other(Output::Discarded);
        }
        let output = self.walk.sequence(self.source, condition);
        self.walk.scope.stdout = stdout;
        output
    }

    fn cases(&mut self, bodies: &[Vec<Pipeline>]) -> Printout {
        let mut output = Printout::empty();
        let mut branches = vec![Changes::new()];
        branches.extend(bodies.iter().map(|body| self.branch(body, &mut output)));
        self.walk.variables.merge(&branches);
        output
    }

    fn branch(&mut self, body: &[Pipeline], output: &mut Printout) -> Changes {
        let moment = self.walk.variables.moment();
        output.append(self.walk.sequence(self.source, body));
        self.walk.variables.undo(moment)
    }
}
