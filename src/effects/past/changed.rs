//! The files that the session has changed: as the record saw it happen, and by the history for calls that it missed.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::{Error, Moment};
use crate::effects::Call;
use crate::effects::record::subject_of;
use crate::text::paths;
use crate::world::past::Sort;

/// How far back the history is searched for the call that made a change.
const MAX_SEARCHED: usize = 5000;

pub struct ChangedFile {
    pub path: String,
    /// It differs after each further change.
    pub version: u64,
    /// When it changed, if only the history knows.
    moment: Option<Moment>,
    /// Otherwise, the place among the record's calls of the one that changed it.
    call: Option<usize>,
}

#[derive(Default)]
pub struct ChangedFiles {
    /// In path order.
    pub files: Vec<ChangedFile>,
    calls: Vec<u64>,
}

impl Call {
    pub fn changed_files(&self) -> Result<Rc<ChangedFiles>, Error> {
        if let Some(known) = self.cache.changed_files.get() {
            return Ok(known.clone());
        }
        let found = self.find_changed_files()?;
        Ok(self.cache.changed_files.get_or_init(|| Rc::new(found)).clone())
    }

    fn find_changed_files(&self) -> Result<ChangedFiles, Error> {
        let recorded = self.record.get().and_then(|record| record.changed(self));
        let edits = match self.past_edits() {
            Err(_) if recorded.is_some() => Rc::default(),
            edits => edits?,
        };
        let (has_record, recorded) = (recorded.is_some(), recorded.unwrap_or_default());
        let seen: HashSet<u64> = recorded.calls.iter().copied().collect();
        let is_seen =
            |step| has_record && self.host.past.call(step).is_ok_and(|it| seen.contains(&subject_of(&it.tool)));

        let mut files = BTreeMap::new();
        let mut add = |path: String, version, moment, call| {
            files.insert(path.clone(), ChangedFile { path, version, moment, call })
        };
        for (path, moment, is_gone) in edits.last_touches() {
            if !(is_gone && self.made_in_session(path) || is_seen(moment.step)) {
                add(path.to_owned(), moment.step as u64, Some(moment), None);
            }
        }
        // The history gets the call in hand only once it has been judged.
        let has_run = self.event.output().is_some_and(|output| !output.failed || self.command().is_some());
        if has_run && !has_record {
            let now = Moment { step: self.host.past.count()?, command: 0 };
            for file in self.writes().iter().filter(|file| paths::is_within(&file.path, self.project())) {
                add(file.path.clone(), now.step as u64, Some(now), None);
            }
        }
        let projects = [self.project(), self.session_project()].map(|it| (it, self.real_path(it)));
        for file in recorded.files {
            // Outside the project and its other work trees, only what a file tool changed counts.
            let inside =
                projects.iter().find_map(|(it, real)| Some(paths::join(it, paths::relative(&file.path, real)?)));
            let counts = || {
                edits.paths().any(|path| path == file.path)
                    || paths::parent(&file.path).is_some_and(|folder| self.is_in_session_project(folder))
            };
            if let Some(path) = inside.or_else(|| counts().then(|| file.path.clone())) {
                add(path, file.at, None, Some(file.call));
            }
        }
        Ok(ChangedFiles { files: files.into_values().collect(), calls: recorded.calls })
    }

    /// The moment of the last change to any of these files. `None` if that came before all of the history.
    pub fn last_change(&self, files: &[&ChangedFile]) -> Result<Option<Moment>, Error> {
        let by_history = files.iter().filter_map(|file| file.moment).max();
        let Some(call) = files.iter().filter_map(|file| file.call).max() else { return Ok(by_history) };
        let step = self.step_of(self.changed_files()?.calls.get(call..).unwrap_or_default())?;
        // Where the line does not name the file, the change is taken to come first, as in `make generate && make test`.
        let line_start = step.checked_sub(1).map(|step| Moment { step, command: usize::MAX });
        let is_wanted = |path: &str| files.binary_search_by_key(&path, |file| &file.path).is_ok();
        let edits = self.past_edits()?;
        let named = edits.last_touches().filter(|(path, moment, _)| moment.step == step && is_wanted(path));
        Ok(named.map(|(_, moment, _)| moment).max().max(line_start).max(by_history))
    }

    /// The step of the first of these calls, which are the record's last. If the history lacks it, that of a later one.
    fn step_of(&self, mut calls: &[u64]) -> Result<usize, Error> {
        if self.event.output().is_some() && self.may_change_files() {
            calls = calls.split_last().map_or(calls, |(_in_hand, earlier)| earlier);
        }
        let count = self.host.past.count()?;
        let (mut left, mut earliest) = (BTreeMap::<u64, usize>::new(), count);
        calls.iter().for_each(|subject| *left.entry(*subject).or_default() += 1);
        // A read has the same subject as an edit of that file.
        let may_change = |step: &usize| self.host.past.sort(*step) != Sort::Reads;
        for step in (count.saturating_sub(MAX_SEARCHED)..count).rev().filter(may_change) {
            if calls.first().is_none_or(|first| left[first] == 0) {
                break;
            }
            let past = self.host.past.call(step)?;
            let has_run = past.tool.command().is_some() || past.ending.ok() != Some(false);
            if let Some(times @ 1..) = left.get_mut(&subject_of(&past.tool)).filter(|_| has_run) {
                *times -= 1;
                earliest = step;
            }
        }
        Ok(earliest)
    }
}
