//! The files that the session changed or read, through tools and through the shell.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Error, Moment};
use crate::effects::files::Via;
use crate::effects::{Call, File};
use crate::shell::Command;
use crate::text::paths;
use crate::world::event::Change;
use crate::world::past::{Ending, Sort};

/// Each time that a file was touched, in order. A path is stored once, however often it comes.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Touches {
    files: Vec<Touched>,
    all: Vec<Touch>,
    /// The places in `files` by path. It is made when the first touch is added.
    #[serde(skip)]
    places: HashMap<String, u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Touched {
    path: String,
    /// The last touch that did not fail.
    latest: Option<Moment>,
    /// That touch deleted it, or moved it away.
    is_gone: bool,
    origin: Origin,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Touch {
    file: u32,
    pub step: usize,
    pub ok: Option<bool>,
}

/// What the session's touches say about where a file's contents came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Origin {
    /// It was there before.
    Older,
    /// The session wrote all of it.
    Session,
    /// The tool says that it is new, or the command would have failed if it had been there.
    New,
    /// The session made it unless it was there already, as `mkdir -p` and `touch` do.
    SessionIfNew,
    /// It was moved here, so it may be anybody's work.
    Moved,
}

type Origins = HashMap<String, Origin>;

impl Touches {
    /// The files that were or may have been touched.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.last_touches().map(|(path, ..)| path)
    }

    /// Each of those files with its last touch, and whether that took it away.
    pub(super) fn last_touches(&self) -> impl Iterator<Item = (&str, Moment, bool)> {
        self.files.iter().filter_map(|file| Some((file.path.as_str(), file.latest?, file.is_gone)))
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, index: usize) -> Option<(&str, Touch)> {
        let touch = *self.all.get(index)?;
        Some((&self.files.get(touch.file as usize)?.path, touch))
    }

    /// The entry for a path, which gets this origin if it is new.
    fn entry(&mut self, path: &str, origin: Origin) -> u32 {
        if self.places.len() < self.files.len() {
            self.places = self.files.iter().zip(0..).map(|(file, place)| (file.path.clone(), place)).collect();
        }
        *self.places.entry(path.to_owned()).or_insert_with(|| {
            self.files.push(Touched { path: path.to_owned(), latest: None, is_gone: false, origin });
            self.files.len() as u32 - 1
        })
    }

    fn add(&mut self, touched: &File, moment: Moment, ok: Option<bool>, origin: Origin) {
        let file = self.entry(&touched.path, origin);
        self.all.push(Touch { file, step: moment.step, ok });
        let file = &mut self.files[file as usize];
        if ok != Some(false) && Some(moment) >= file.latest {
            (file.latest, file.is_gone) = (Some(moment), touched.goes_away());
        }
    }
}

/// What an earlier call wrote, or read. A folder stands for its files: today's disk cannot say which of them
/// `cargo fmt` changed, nor today's git which of them `git clean` found.
fn files_named_by(call: &Call, writes: bool) -> Vec<&File> {
    if call.command().is_none() {
        return if writes { call.writes() } else { call.reads() }.iter().collect();
    }
    let steps = (0..call.commands().len()).filter_map(|index| call.step(index));
    let targets = steps.flat_map(|step| {
        let known = step.targets().iter().filter(move |it| it.via != Via::Listing || step.command().program != "git");
        known.filter(|target| (target.change != Change::Read) == writes)
    });
    targets.flat_map(|target| target.files(call)).collect()
}

fn origin(file: &File, command: Option<&Command>, ending: Ending) -> Origin {
    let runs = |program: &str| command.is_some_and(|command| command.program == program);
    let has_options = command.is_some_and(|command| command.args.iter().any(|arg| arg.value.starts_with('-')));
    let is_named = matches!(file.via, Via::Tool | Via::Name | Via::Redirection | Via::Source | Via::Patch);
    match (file.change, ending) {
        _ if !is_named || file.guessed => Origin::Older,
        (_, Ending::Overwrote) => Origin::Older,
        // git brings back what was there before.
        (Change::Replace, _) if runs("git") && file.via == Via::Name => Origin::Older,
        (Change::Replace | Change::Create, Ending::Succeeded) if file.via == Via::Tool => Origin::New,
        (Change::Replace, Ending::Succeeded | Ending::Unknown) => Origin::Session,
        (Change::Create, Ending::Succeeded) if runs("mkdir") && !has_options => Origin::New,
        (Change::Replace | Change::Create, _) => Origin::SessionIfNew,
        _ => Origin::Older,
    }
}

impl Call {
    /// What tools changed, and what shell commands changed in the project.
    pub fn past_edits(&self) -> Result<Rc<Touches>, Error> {
        self.past_touches(&format!("edits in {}", self.project()), Sort::Writes)
    }

    /// The files whose text tools and shell commands read.
    pub fn past_reads(&self) -> Result<Rc<Touches>, Error> {
        self.past_touches("reads", Sort::Reads)
    }

    fn past_touches(&self, question: &str, sort: Sort) -> Result<Rc<Touches>, Error> {
        // The lines that touched no file, by their hashes. A session repeats them, and each is parsed only once.
        let (mut idle, writes) = (HashSet::new(), sort == Sort::Writes);
        self.go_through(question, &[Sort::Runs, sort], |touches: &mut Touches, step, past| {
            let line = past.tool.command().map(|text| xxh3_64_with_seed(text.as_bytes(), xxh3_64(past.cwd.as_bytes())));
            if line.is_some_and(|line| idle.contains(&line)) {
                return Ok(());
            }
            let (ending, call) = (past.ending, self.look_back_at(past));
            let ok = match ending.ok() {
                // `sed -i … && make` has changed its file even if `make` failed, and `cat a && make` may have read it.
                _ if line.is_some() && writes => Some(true),
                Some(false) if line.is_some() => None,
                ok => ok,
            };
            let files = files_named_by(&call, writes);
            idle.extend(line.filter(|_| files.is_empty()));
            let moved: HashSet<&String> = files.iter().filter_map(|file| file.moved_to.as_ref()).collect();
            for file in &files {
                let command = file.command.and_then(|index| call.commands().get(index));
                let origin = if moved.contains(&file.path) { Origin::Moved } else { origin(file, command, ending) };
                if line.is_some() && writes && !paths::is_within(&file.path, self.project()) {
                    touches.entry(&file.path, origin);
                } else {
                    touches.add(file, Moment { step, command: command.map_or(0, |it| it.order) }, ok, origin);
                }
            }
            Ok(())
        })
    }

    /// Empty if the history is not known.
    fn origins(&self) -> Rc<Origins> {
        let all =
            || self.past_edits().unwrap_or_default().files.iter().map(|it| (it.path.clone(), it.origin)).collect();
        self.once(all)
    }

    /// Whether an earlier call of this session wrote to the file.
    pub fn written_in_session(&self, path: &str) -> bool {
        self.origins().contains_key(path)
    }

    /// Whether a file or folder is known to be this session's own work: it made it, or a folder above it.
    pub fn made_in_session(&self, path: &str) -> bool {
        let origins = self.origins();
        for place in paths::ancestors(path) {
            let is_younger = || self.host.past.is_younger_than_session(place);
            match origins.get(place) {
                Some(Origin::New) => return true,
                Some(Origin::Session) if place == path && is_younger() != Some(false) => return true,
                Some(Origin::Session | Origin::SessionIfNew) if is_younger() == Some(true) => return true,
                Some(Origin::Moved) => return false,
                _ => {}
            }
        }
        false
    }
}
