//! Scripts, lists and pipelines: what runs after what, and only if what has succeeded.

use std::collections::BTreeSet;

use super::place::Place;
use super::printout::{Printout, Walked};
use super::state::{Sink, Source, Walk};
use crate::shell::Command;
use crate::shell::line::Statement;
use crate::shell::marks::DATA;
use crate::shell::programs::Trait;
use crate::shell::syntax::{self, Joint, Pipeline, Stage, StageKind};
use crate::shell::text::Text;

impl Walk<'_> {
    /// Walks text that some command hands to a shell.
    pub fn run(&mut self, text: &Text) {
        let Some(extent) = text.extent(text.all()) else { return };
        if self.scripts_run.insert((self.scope.round, extent.start, text.as_str().to_owned())) {
            self.line.spliced |= text.is_computed(text.all());
            self.mark_code(text);
            self.nested(|walk| {
                walk.scope.requoted = true;
                walk.script(text);
            });
        }
    }

    pub fn script(&mut self, text: &Text) -> Printout {
        match syntax::parse(text.as_str(), self.scope.dialect) {
            Ok(script) => self.parsed(text, &script),
            Err(error) => self.recover(text, error),
        }
    }

    pub fn parsed(&mut self, text: &Text, script: &syntax::Script) -> Printout {
        self.line.incomplete |= script.partial;
        let all_code = self.scope.all_code;
        for comment in script.comments.iter().filter(|_| !all_code) {
            self.mark(text, comment.start + 1..comment.end, 0, DATA);
        }
        let first_function = self.functions.defined.len();
        let output = self.sequence(Source { text, expansions: &script.expansions }, &script.body);
        let proved = self.proved;
        self.unfollowed_functions(first_function);
        self.proved = proved;
        output
    }

    pub fn sequence(&mut self, source: Source<'_>, pipelines: &[Pipeline]) -> Printout {
        self.proved = self.scope.after;
        let mut output = Printout::empty();
        for list in pipelines.chunk_by(|_, next| next.joint != Joint::Then) {
            if list[0].background {
                output.append(self.subshell(|walk| walk.list(source, list)));
                self.proved = self.scope.after;
            } else {
                output.append(self.list(source, list));
            }
        }
        output
    }

    pub fn in_turn(&mut self, source: Source<'_>, bodies: &[Vec<Pipeline>]) -> Printout {
        let mut output = Printout::empty();
        for body in bodies {
            output.append(self.sequence(source, body));
        }
        output
    }

    /// Pipelines that are joined by `&&` and `||`.
    fn list(&mut self, source: Source<'_>, pipelines: &[Pipeline]) -> Printout {
        let at_start = self.scope.after;
        let outer_failure = self.scope.after_failure;
        let mut output = Printout::empty();
        let mut before_previous = self.place.clone();
        // From this moment on, assignments depend on how an earlier command went.
        let mut optional_since = None;
        for pipeline in pipelines {
            let before = self.place.clone();
            match pipeline.joint {
                Joint::Then => {}
                Joint::And => (self.scope.after, self.scope.after_failure) = (self.proved, outer_failure),
                Joint::Or => {
                    // In `cd a || b`, `b` runs only where the `cd` began.
                    self.place = before_previous.clone();
                    self.scope.after = at_start;
                    self.scope.after_failure = self.line.only_success_since(at_start, self.proved).or(outer_failure);
                    optional_since.inspect(|moment| self.variables.make_optional(*moment));
                    optional_since = Some(self.variables.moment());
                }
            }
            let commands_before = self.line.commands.len();
            let printed = self.pipeline(source, pipeline);
            if pipeline.joint == Joint::Or {
                // The line is taken to get past that `cd`. If `b` moves too, the folder is unknown.
                self.place = if self.place == before_previous { before.clone() } else { Place::default() };
                self.proved = at_start;
                output.append(printed.inexact());
            } else {
                // A line is taken to get past these, so what it assigns after them is sure.
                let prepares = |it: &Command| matches!(&*it.program, "cd" | "mkdir" | "mktemp" | "export" | "pwd");
                if !self.line.commands[commands_before..].iter().all(prepares) {
                    optional_since.get_or_insert(self.variables.moment());
                }
                output.append(printed);
            }
            before_previous = before;
        }
        optional_since.inspect(|moment| self.variables.make_optional(*moment));
        self.scope.after = at_start;
        self.scope.after_failure = outer_failure;
        output
    }

    fn pipeline(&mut self, source: Source<'_>, pipeline: &Pipeline) -> Printout {
        self.proved = self.scope.after;
        let Some(span) = source.text.extent(pipeline.span.clone()) else { return Printout::default() };
        let new = self.line.statements.len();
        let statement = match self.scope.round {
            0 => new,
            _ => *self.repeats.statements.entry((span.start, span.end)).or_insert(new),
        };
        self.line.statements.resize_with(new.max(statement + 1), Statement::default);
        self.line.statements[statement] = Statement { span, requoted: self.scope.requoted, ..Statement::default() };
        let outer = self.scope.clone();
        self.scope.statement = statement;
        self.own(source.text, pipeline.span.clone());

        let mut commands = Vec::new();
        let mut output = Printout::default();
        for (number, stage) in pipeline.stages.iter().enumerate() {
            let pipe = (number + 1 < pipeline.stages.len()).then(|| self.open_channel());
            self.scope.stdout = pipe.map_or_else(|| outer.stdout.clone(), Sink::pipe);
            let scope = self.scope.clone();
            let (printed, command) = match pipeline.stages.len() {
                1 => self.stage(source, stage),
                _ => self.subshell(|walk| walk.stage(source, stage)),
            };
            self.scope = scope;
            commands.push(command);
            match pipe {
                Some(_) => (self.scope.stdin, self.scope.piped_from, self.scope.input) = (printed, command, pipe),
                None => output = printed,
            }
        }
        self.anchor(source, pipeline, &commands);

        if pipeline.negated {
            self.proved = outer.after;
        } else if self.pipefail {
            for command in commands.iter().rev().skip(1).flatten() {
                if !self.line.commands[*command].fed {
                    self.proved = self.line.succeeded(*command, self.proved);
                }
            }
        }
        self.scope = outer;
        output
    }

    fn stage(&mut self, source: Source<'_>, stage: &Stage) -> Walked {
        match &stage.kind {
            StageKind::Simple { assignments, words } => self.simple(source, assignments, words, &stage.redirects),
            StageKind::Test { name, words, opaque } => self.test(source, stage, name, words, opaque),
            StageKind::Expression(span) => self.expressions(source).expression(span.clone(), &stage.redirects),
            StageKind::Assignment { target, value } => {
                self.expressions(source).powershell_assignment(target.clone(), value.clone());
                (Printout::empty(), None)
            }
            StageKind::Compound(compound) => {
                self.statement().compounds.extend(source.text.extent(stage.span.clone()));
                (self.nested(|walk| walk.compound(source, compound, &stage.redirects)), None)
            }
        }
    }

    /// Notes where else `^` and `$` match in the statement, besides its two ends.
    /// `commands` has the command of each stage that is a single one.
    fn anchor(&mut self, source: Source<'_>, pipeline: &Pipeline, commands: &[Option<usize>]) {
        let (text, stages) = (source.text, &pipeline.stages);
        let command = |stage: usize| commands[stage].map(|command| &self.line.commands[command]);
        // A rule on `^grep` is about searching files, which `| xargs grep` does and `| grep` does not.
        let filters = |stage: usize| command(stage).is_some_and(|c| !c.fed && c.usage.has(Trait::Filter));
        let only_shows = |stage: usize| command(stage).is_some_and(|c| matches!(&*c.program, "head" | "tail" | "tee"));
        let at_filters: BTreeSet<usize> =
            (1..stages.len()).filter(|stage| filters(*stage)).filter_map(command).map(|filter| filter.at).collect();

        let at_last = (1..stages.len()).rfind(|stage| !only_shows(*stage)).unwrap_or(0);
        // `cat a >> b` is about writing `b`, while `make > log` is still about `make`.
        let prints_text = |c: &&Command| c.usage.has(Trait::Filter) || c.usage.has(Trait::Prints);
        let saves = |c: &Command| c.redirects.iter().any(|redirect| redirect.takes(1) && redirect.writes());
        let writes_text = at_last == 0 && command(0).filter(prints_text).is_some_and(saves);
        let last = &stages[at_last];
        let mut ends = vec![last.span.end];
        for redirect in last.redirects.iter().rev().filter(|redirect| redirect.heredoc.is_none() && !writes_text) {
            if ends.last() == Some(&redirect.span.end) {
                ends.push(text.as_str()[..redirect.span.start].trim_end_matches([' ', '\t', '\\', '\n']).len());
            }
        }
        ends.retain(|end| (pipeline.span.start + 1..pipeline.span.end).contains(end));

        let statement = self.statement();
        let later_stages = stages.iter().filter(|stage| stage.span.start > pipeline.span.start);
        statement.starts.extend(later_stages.filter_map(|stage| Some(text.extent(stage.span.clone())?.start)));
        statement.starts.retain(|start| !at_filters.contains(start));
        statement.ends.extend(ends.iter().filter_map(|end| text.extent(end - 1..*end)).map(|last| last.end));
    }
}
