//! The one pass over a line: each command in its turn, on the disk as the earlier ones leave it.
//!
//! For `mkdir out && cp a.txt out && cat out/*`:
//!
//! 1. `mkdir` has the target `out`, which the overlay then has as a folder.
//! 2. So the target of `cp` is `out/a.txt`, and the overlay notes that this is a copy of `a.txt`.
//! 3. So the glob of `cat` stands for `out/a.txt`, and reads what `a.txt` holds now.
//!
//! File rules, losses, secrets and approval only ask a [`Step`]. The pass goes no further than they do.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::io;
use std::rc::Rc;

use super::Call;
use super::files::{self, Target};
use super::overlay::{self, Disk, Overlay};
use crate::bounds::{MAX_EARLIER, MAX_VALUES};
use crate::shell::{Command, Line, Output, Word};
use crate::text::{paths, quoted};
use crate::world::event::Change;

pub struct Pass {
    /// The line's commands by their index, in the order in which they run.
    turns: Vec<usize>,
    targets: Vec<OnceCell<Vec<Target>>>,
    overlay: Rc<Overlay>,
    /// What each turn so far starts from.
    starts: RefCell<Vec<Start>>,
}

#[derive(Clone, Default)]
struct Start {
    /// How many deeds the overlay has by then.
    deeds: usize,
    /// Where the latest `cd` may have led, as `cd "$d"` does in a loop.
    folders: Rc<[String]>,
}

/// One command of a line.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub call: &'a Call,
    pub line: &'a Line,
    pub index: usize,
    pass: &'a Pass,
}

impl Pass {
    pub fn new(call: &Call, line: &Line) -> Pass {
        let mut turns: Vec<usize> = (0..line.commands.len()).collect();
        turns.sort_by_key(|index| line.commands[*index].order);
        let (targets, overlay) = (turns.iter().map(|_| OnceCell::new()).collect(), Overlay::on(&call.host));
        Pass { turns, targets, overlay, starts: RefCell::new(vec![Start::default()]) }
    }

    pub fn step<'a>(&'a self, call: &'a Call, line: &'a Line, index: usize) -> Step<'a> {
        Step { call, line, index, pass: self }
    }
}

impl Call {
    /// A command of the call's own line.
    pub fn step(&self, index: usize) -> Option<Step<'_>> {
        let line = &self.script()?.line;
        line.commands.get(index)?;
        Some(self.cache.pass.get_or_init(|| Pass::new(self, line)).step(self, line, index))
    }

    /// All of them, in the order in which they run.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.step(0).into_iter().flat_map(|first| first.pass.turns.iter().map(move |index| first.other(*index)))
    }
}

impl<'a> Step<'a> {
    pub fn command(self) -> &'a Command {
        &self.line.commands[self.index]
    }

    pub fn other(self, index: usize) -> Step<'a> {
        Step { index, ..self }
    }

    /// Where it runs. After a `cd` to an unknown folder, this is where the line began.
    pub fn folder(self) -> &'a str {
        self.command().cwd.as_deref().unwrap_or(&self.call.event.cwd)
    }

    /// Where else it may run, if its folder is not known.
    pub fn possible_folders(self) -> Rc<[String]> {
        if self.command().cwd.is_some() || self.command().remote { Rc::default() } else { self.start().folders }
    }

    /// What it says that it reads and changes, its redirections included.
    pub fn targets(self) -> &'a [Target] {
        self.pass.targets[self.index].get_or_init(|| files::targets_of(self))
    }

    /// The paths that it changes in this way, where they are known.
    pub fn paths(self, change: Change) -> impl Iterator<Item = String> {
        let targets = self.targets().iter().filter(move |target| target.change == change && !target.remote);
        targets.filter_map(|target| target.path.as_deref().map(paths::normalize))
    }

    /// The disk as it finds it.
    pub fn disk(self) -> Disk {
        self.pass.overlay.as_found_by(self, self.start().deeds)
    }

    /// Its place among the turns.
    fn turn(self) -> usize {
        self.pass.turns.partition_point(|it| (self.line.commands[*it].order, *it) < (self.command().order, self.index))
    }

    /// Takes the pass up to this command.
    fn start(self) -> Start {
        let (pass, turn) = (self.pass, self.turn());
        while pass.starts.borrow().len() <= turn {
            let step = self.other(pass.turns[pass.starts.borrow().len() - 1]);
            let deeds = pass.overlay.add(overlay::deeds_of(step));
            let folders = step.folders_after().unwrap_or_else(|| step.start().folders);
            pass.starts.borrow_mut().push(Start { deeds, folders });
        }
        pass.starts.borrow()[turn].clone()
    }

    fn folders_after(self) -> Option<Rc<[String]>> {
        let command = Some(self.command()).filter(|command| matches!(&*command.program, "cd" | "pushd"))?;
        let word = command.args.last()?;
        let from = command.cwd.as_deref().map_or_else(|| self.start().folders, |cwd| [cwd.to_owned()].into());
        // In `cd a || cd b`, the second starts where the first did.
        let failed = command.after_failure.map(|failed| self.other(failed).folder().to_owned());
        let from: BTreeSet<&String> = from.iter().chain(&failed).collect();
        let each = from.iter().flat_map(|from| word.candidates().iter().map(|name| paths::resolve(from, name)));
        Some(each.take(MAX_VALUES).collect())
    }

    /// The nearest commands that may run before this one, in their order and without wrappers.
    pub fn earlier(self) -> impl DoubleEndedIterator<Item = Step<'a>> {
        let turn = self.turn();
        let nearest = &self.pass.turns[turn.saturating_sub(MAX_EARLIER)..turn];
        nearest.iter().map(move |index| self.other(*index)).filter(|step| !step.command().is_wrapper)
    }

    /// Whether [`Step::earlier`] leaves some out.
    pub fn is_far_into_line(self) -> bool {
        self.turn() > MAX_EARLIER
    }

    /// The commands that must have succeeded for this one to run, the nearest first.
    pub fn prerequisites(self) -> impl Iterator<Item = usize> {
        self.line.succeeded_before(self.index).take(MAX_EARLIER)
    }

    pub fn depends_on(self, other: Step) -> bool {
        self.prerequisites().any(|index| index == other.index)
    }

    /// The commands that run it, the innermost first: a wrapper, a shell, or `find`.
    pub fn wrappers(self) -> impl Iterator<Item = Step<'a>> {
        self.chain(|command| command.wrapped_by)
    }

    /// The commands whose output comes to this one through a pipe, the nearest first.
    pub fn upstream(self) -> impl Iterator<Item = Step<'a>> {
        self.chain(|command| command.piped_from)
    }

    /// The commands that this one's output is piped through, the nearest first.
    pub fn downstream(self) -> impl Iterator<Item = Step<'a>> {
        self.chain(|command| if let Output::Piped(next) = command.output { Some(next) } else { None })
    }

    fn chain(self, next: fn(&Command) -> Option<usize>) -> impl Iterator<Item = Step<'a>> {
        let next = move |step: &Step<'a>| next(step.command()).map(|index| step.other(index));
        std::iter::successors(next(&self), next).take(MAX_EARLIER)
    }

    /// The commands that give a word its value, as `git diff` and `head` do in `$(git diff --name-only | head)`.
    pub fn sources_of(self, word: &'a Word) -> impl Iterator<Item = Step<'a>> {
        word.sources.iter().map(move |&index| self.other(index)).flat_map(|last| last.upstream().chain([last]))
    }

    /// The error for an earlier command that may change what a later one finds.
    pub fn runs_first(self) -> io::Error {
        io::Error::other(format!("{} runs first", quoted(&self.command().text)))
    }

    /// In `cd missing; rm -r *` the `cd` fails, and the command runs wherever the line began.
    pub fn follows_failed_cd(self) -> bool {
        let is_unchecked_cd = |step: Step| step.command().program == "cd" && !self.depends_on(step);
        self.folder() != self.call.event.cwd
            && self.earlier().next().is_some()
            && self.earlier().all(is_unchecked_cd)
            && self.call.host.files.entry(self.folder()).is_none()
    }
}
