//! Reads what one rules folder holds: rules, settings, programs, and files that only look like rules.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::scan::{self, Found, Kind};
use super::settings::{self, Settings};
use super::shipped::{self, Shipped};
use super::upgrade::{self, OldCopy};
use super::{config, lint};
use crate::rules::set::{Source, Summary};
use crate::rules::{Entry, Events, Origin, Rule};
use crate::shell::programs::Programs;
use crate::text::diagnostic::Diagnostic;
use crate::text::paths;
use crate::world::config::Config;
use crate::world::disk;
use crate::world::stamp::{Stamps, UNSETTLED};

/// One file or folder.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct File<'a> {
    /// From the rules folder, with `/` between the parts.
    #[serde(borrow)]
    pub path: Cow<'a, str>,
    #[serde(with = "postcard::fixint::le")]
    pub stamp: u64,
    /// A change to it could change a verdict, so each call looks at its stamp.
    pub watched: bool,
    #[serde(borrow)]
    pub summary: Option<Summary<'a>>,
    pub old_copy: Option<OldCopy>,
    /// It is a copy from 0.1.0 whose work a shipped rule does.
    pub superseded: bool,
    /// The rule, if it has just been read.
    #[serde(skip)]
    pub rule: Option<Box<Rule>>,
}

/// All that is not about one file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Header<'a> {
    pub file_count: usize,
    pub settings: Settings,
    pub config: Config,
    #[serde(borrow)]
    pub shipped: Vec<Shipped<'a>>,
    /// What is silently off, in whole sentences.
    pub notes: Vec<String>,
    /// What `check` says of those and of lesser things. It never goes by the index.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
    /// Where the folder or its files really are, if links lead out of it.
    pub linked: Vec<String>,
}

#[derive(Default)]
pub struct Contents {
    pub header: Header<'static>,
    pub files: Vec<File<'static>>,
    pub faults: Vec<Entry>,
}

/// Whether this is one of the files beside the rules that say how they are applied.
fn is_support(path: &str) -> bool {
    [settings::FILE, config::FILE].contains(&path) || describes_programs(path)
}

pub fn describes_programs(path: &str) -> bool {
    paths::parent(path) == Some("programs") && (path.ends_with(".yaml") || path.ends_with(".yml"))
}

impl File<'static> {
    pub fn into_entry(self, origin: &Arc<Origin>) -> Option<Entry> {
        let summary = self.summary.filter(|_| !self.superseded)?;
        let mut rule = self.rule;
        if rule.is_none() && self.old_copy == Some(OldCopy::Adapted) {
            rule = upgrade::adapted(&origin.folder.join(&*self.path), origin).map(Box::new);
        }
        Some(Entry::new(summary, Source::File(self.path), origin.clone(), rule))
    }

    fn read(found: &Found, path: String, stamp: u64, origin: &Arc<Origin>) -> File<'static> {
        let mut rule = found.read(&origin.folder, origin);
        let mut file = File { stamp, watched: found.kind != Kind::Other, ..File::default() };
        if found.kind == Kind::Rule {
            file.old_copy = upgrade::examine(&path, &mut rule, origin);
        }
        if let Some(rule) = rule {
            // What could not be read may be readable next time, with no change that a stamp would show.
            file.stamp = if rule.text.is_empty() { UNSETTLED } else { stamp };
            // The lints take time, which is well spent only on what the index will keep.
            let doubtful = file.stamp == UNSETTLED || lint::hardly_fires(&rule);
            file.summary = Some(Summary { doubtful, ..Summary::of(&rule) });
            file.rule = Some(Box::new(rule));
        }
        File { path: path.into(), ..file }
    }
}

impl Contents {
    pub fn afresh(origin: &Arc<Origin>) -> Contents {
        Contents::read(origin, None, Contents::default())
    }

    /// Lists the folder, and reads the files that an `earlier` reading does not vouch for. That takes `stamps`.
    pub fn read(origin: &Arc<Origin>, stamps: Option<&Stamps>, earlier: Contents) -> Contents {
        // Taken before anything is listed or read, so that a change made meanwhile counts as recent.
        let began = SystemTime::now();
        let mut contents = Contents::default();
        let mut known: HashMap<_, _> = earlier.files.into_iter().map(|file| (file.path.clone(), file)).collect();
        for found in scan::folder(&origin.folder) {
            let path = paths::from_native(&found.path);
            if found.is_link || path.is_empty() {
                let given = std::path::absolute(origin.folder.join(&found.path)).unwrap_or_default();
                let given = paths::normalize(&paths::from_native(&given));
                contents.header.linked.extend(Some(disk::real_path(&given)).filter(|real| *real != given));
            }
            let stamp = stamps.filter(|_| found.path.to_str().is_some()).map(|stamps| stamps.of(&path));
            let stamp = stamp.filter(|stamp| stamp.is_settled(began)).map_or(UNSETTLED, |stamp| stamp.digest);
            let is_file = matches!(found.kind, Kind::Rule | Kind::Other);
            let file = match known.remove(&*path) {
                _ if is_support(&path) => {
                    let stamp = if contents.read_support(&path, origin) { stamp } else { UNSETTLED };
                    File { path: path.into(), stamp, watched: true, ..File::default() }
                }
                Some(same) if is_file && stamp != UNSETTLED && same.stamp == stamp => same,
                _ => File::read(&found, path, stamp, origin),
            };
            if file.path == "config.yml" {
                let cause = format!("it is not read; name it `{}`", config::FILE);
                contents.passed_over(Diagnostic::error(origin.folder.join(&found.path), "", 1, cause));
            } else if is_file && file.summary.is_none() {
                let Header { notes, warnings, .. } = &mut contents.header;
                report_stray(&origin.folder.join(&found.path), notes, warnings);
            }
            contents.files.push(file);
        }
        shipped::choose(&mut contents, origin, earlier.header.shipped);
        contents.header.file_count = contents.files.len();
        contents
    }

    /// Only the `config.yaml` and the programs of a folder.
    pub fn support_only(origin: &Origin) -> Contents {
        let mut contents = Contents::default();
        let folder = origin.folder.join("programs");
        let programs = scan::folder(&folder).map(|found| format!("programs/{}", paths::from_native(&found.path)));
        for path in std::iter::once(config::FILE.to_owned()).chain(programs).filter(|path| is_support(path)) {
            contents.read_support(&path, origin);
        }
        contents
    }

    /// `false` if the file is broken.
    fn read_support(&mut self, path: &str, origin: &Origin) -> bool {
        let file = origin.folder.join(path);
        let (problem, events) = match path {
            // It makes exceptions to the guards.
            config::FILE if origin.project.is_some() => {
                let cause = "it is not read, since only your own rules folder may have one";
                self.passed_over(Diagnostic::error(file, "", 1, cause));
                return true;
            }
            config::FILE => (config::read(origin, &mut self.header.config).err(), Events::ALL),
            settings::FILE => (settings::read(origin).map(|read| self.header.settings = read).err(), Events::ALL),
            _ => (self.add_programs(&file, origin).err(), Events::BASH),
        };
        let Some(problem) = problem else { return true };
        if problem.is_error() {
            self.faults.push(fault(problem, events));
            return false;
        }
        self.header.warnings.push(problem);
        true
    }

    fn add_programs(&mut self, path: &Path, origin: &Origin) -> Result<(), Diagnostic> {
        let bytes = origin.read(path).map_err(|error| unreadable(path, error))?;
        let text = &String::from_utf8_lossy(&bytes);
        let mut own = Programs::default();
        if origin.project.is_some() && own.add_file(path, text).is_ok() {
            for name in Programs::default().add_of_project(&own) {
                let line = text.lines().position(|line| line.split([':', ' ']).next() == Some(&name));
                let cause = format!("a project may not make `{name}` read-only, or change what is known of it");
                self.passed_over(Diagnostic::error(path, text, line.unwrap_or(0) + 1, cause));
            }
        }
        Arc::make_mut(&mut self.header.config.programs).add_file(path, text)
    }

    /// Says, in the session's notice and in `check`, that something in a file has no effect.
    pub fn passed_over(&mut self, problem: Diagnostic) {
        self.header.notes.push(format!("{}: {}.", problem.path.display(), problem.message));
        self.header.warnings.push(problem.warning());
    }

    /// Adds an entry for each fault and each rule file.
    pub fn into_entries(self, origin: &Arc<Origin>, entries: &mut Vec<Entry>) -> Header<'static> {
        entries.extend(self.faults);
        entries.extend(self.files.into_iter().filter_map(|file| file.into_entry(origin)));
        self.header
    }
}

fn unreadable(path: &Path, error: std::io::Error) -> Diagnostic {
    Diagnostic::error(path, "", 1, format!("cannot read this file: {error}"))
}

/// The text of a folder's settings or its `config.yaml`. A missing file is an empty one.
pub fn text_of(path: &Path, origin: &Origin) -> Result<String, Diagnostic> {
    match origin.read(path).map(String::from_utf8) {
        Ok(Ok(text)) => Ok(text.trim_start_matches('\u{FEFF}').to_owned()),
        Ok(Err(_)) => Err(Diagnostic::error(path, "", 1, "this file is not UTF-8")),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        Err(error) => Err(unreadable(path, error)),
    }
}

/// Reports a file that is not read as a rule, if it looks like one.
pub fn report_stray(path: &Path, notes: &mut Vec<String>, warnings: &mut Vec<Diagnostic>) {
    if let Some(problem) = lint::passed_over_file(path) {
        let path = path.display();
        notes.push(format!("{path} looks like a rule, and is not read as one. `steerhook check` says why."));
        warnings.push(problem);
    }
}

/// A fault in a file that rules depend on is handled as a broken rule is.
pub fn fault(problem: Diagnostic, events: Events) -> Entry {
    let name = problem.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let path = problem.path.clone();
    Rule { name, path, enabled: true, events, guards: true, problems: vec![problem], ..Rule::default() }.into()
}
