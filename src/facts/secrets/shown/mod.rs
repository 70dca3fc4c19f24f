//! Follows secrets through a call, to tell showing one from handing it to a program.
//!
//! For `KEY=$(grep STRIPE .env | cut -d= -f2); echo "$KEY"`, in the order in which the commands run:
//!
//! 1. `grep` reads `.env`, and its pattern is tried on the real lines. The one with `STRIPE_KEY` is left.
//! 2. `cut` is tried on that line, and leaves the value.
//! 3. `echo` prints a word into which the output of `cut` flows, and its own output is shown. So `STRIPE_KEY` is.
//!
//! A command that has no secret in its reach costs a look at its program's name and at the names of its files.

mod filters;
mod git;
mod printing;
pub mod reading;
mod searching;
pub mod stream;
pub mod variables;

use std::rc::Rc;

use self::stream::{About, Stream};
use self::variables::Environment;
use super::{Kind, Secret, risk};
use crate::effects::files::search::Search;
use crate::effects::{Call, Step};
use crate::shell::{Output, Word, listed};
use crate::world::event::Effect;

/// The most streams that one command passes on. One is enough for a verdict.
const MAX_STREAMS: usize = 32;

/// Where a call's secrets have gone so far.
#[derive(Default)]
pub struct Flow {
    pub shown: Vec<Secret>,
    pub sent: Vec<Secret>,
    /// Something that may be a secret is shown, or is handed to a program that may print it.
    pub has_doubt: bool,
    /// What each command that has had its turn prints.
    printed: Vec<Vec<Stream>>,
    environment: Environment,
}

impl Flow {
    pub fn of(call: &Call) -> Rc<Flow> {
        call.once(|| {
            let mut flow = Flow { printed: vec![Vec::new(); call.commands().len()], ..Flow::default() };
            match call.script() {
                Some(_) => call.steps().for_each(|step| flow.run(step)),
                None => flow.show(&printed_by_tool(call), None),
            }
            flow
        })
    }

    fn run(&mut self, step: Step) {
        let command = step.command();
        let mut streams = self.printed_by(step);
        streams.retain(Stream::may_hold_secret);
        if streams.len() > MAX_STREAMS {
            streams.sort_by_key(|stream| !stream.holds_secret());
            streams.truncate(MAX_STREAMS);
        }
        let is_tee = command.program == "tee";
        if is_tee || matches!(command.output, Output::File(_)) {
            self.save(step, &streams);
        }
        if matches!(command.output, Output::Shown) && !command.stores_input()
            || is_tee && command.args.iter().any(|word| listed::terminals(&word.value))
        {
            self.show(&streams, Some(step.index));
        }
        self.printed[step.index] = streams;
    }

    fn show(&mut self, streams: &[Stream], command: Option<usize>) {
        self.shown.extend(streams.iter().flat_map(|stream| stream.secrets(command)));
        self.has_doubt |= !streams.is_empty();
    }

    /// Only files and the whole environment count. Passing on one variable or token is what they are for.
    fn send<'a>(&mut self, step: Step, streams: impl IntoIterator<Item = &'a Stream>) {
        let streams = streams.into_iter().filter(|stream| !matches!(stream.kind, Kind::Variable | Kind::Token));
        let secrets = streams.flat_map(|stream| stream.secrets(Some(step.index)));
        self.sent.extend(secrets.map(|secret| Secret { kind: Kind::Sent, ..secret }));
    }

    /// A copy is safe only where it is guarded as well.
    fn save(&mut self, step: Step, streams: &[Stream]) {
        if !streams.is_empty() && risk::unguarded_writes(step).next().is_some() {
            self.send(step, streams.iter().filter(|stream| stream.is_from_file()));
        }
    }

    /// The secrets in a file whose whole text comes from the line, by the time that this command runs.
    fn written_to(&self, step: Step, path: &str) -> Option<Vec<Stream>> {
        let written = step.disk().written(path).filter(|written| !written.are_added)?;
        let is_known = |(writer, text): &(usize, Option<_>)| {
            text.is_some() && step.other(*writer).command().printed.is_some() || !self.printed[*writer].is_empty()
        };
        let streams = written.texts.iter().flat_map(|(writer, _)| self.printed[*writer].clone());
        written.texts.iter().all(is_known).then(|| streams.collect())
    }

    /// The secrets in the variables that a word expands, and in the output that flows into it.
    fn in_word(&self, step: Step, word: &Word) -> Vec<Stream> {
        let flowing = word.sources.iter().flat_map(|source| &self.printed[*source]);
        let flowing = flowing.filter(|_| !variables::is_name_of_setting(step, word));
        self.environment.in_word(step, word).into_iter().chain(flowing.cloned()).collect()
    }

    /// What comes down its pipe or in its heredoc. A wrapper hands that on to what it runs.
    fn input(&self, step: Step) -> Vec<Stream> {
        let readers = [step].into_iter().chain(step.wrappers());
        let mut feeders: Vec<usize> = readers.flat_map(|reader| step.line.feeders(reader.index)).collect();
        feeders.dedup();
        let mut streams: Vec<Stream> = feeders.iter().flat_map(|feeder| self.printed[*feeder].clone()).collect();
        for redirect in step.command().redirects.iter().filter(|redirect| redirect.operator.starts_with('<')) {
            let is_text = redirect.operator == "<<<" || redirect.target.value.starts_with("<(");
            let word = redirect.body.as_ref().or(is_text.then_some(&redirect.target));
            streams.extend(word.into_iter().flat_map(|word| self.in_word(step, word)));
        }
        streams
    }
}

/// What the agent's own tools for reading and searching print.
fn printed_by_tool(call: &Call) -> Vec<Stream> {
    let mut streams = Vec::new();
    for (index, effect) in call.event.tool().iter().flat_map(|tool| &tool.effects).enumerate() {
        let files = || call.reads().iter().filter(|file| file.effect == Some(index));
        let named = || files().filter_map(|file| reading::of_file(call, file, About::Named));
        match effect {
            Effect::Read { .. } => streams.extend(named()),
            Effect::Search(given) if given.shows_lines => {
                let search = Search::of_tool(call, given);
                streams.extend(named().map(|stream| filters::searched(call, &search, &stream)));
                streams.extend(searching::found_by(call, &search, false));
            }
            _ => {}
        }
    }
    streams.retain(Stream::may_hold_secret);
    streams
}
