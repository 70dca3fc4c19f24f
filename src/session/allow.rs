//! What `steerhook allow` has let through: the next call in a project that a rule would stop, or all for a while.
//!
//! The list is read only when a rule is about to stop something.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents;
use crate::bounds::MAX_SMALL_FILE;
use crate::effects::Call;
use crate::engine::verdict::Verdict;
use crate::load::{projects, settings};
use crate::rules::{Action, Rule, allow_command};
use crate::text::paths;
use crate::world::disk;

const VERSION: u64 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    pub rule: String,
    /// As [`projects::name_of`] gives it.
    pub project: String,
    /// In seconds since 1970.
    pub until: u64,
    /// It is for one call.
    pub once: bool,
    /// The id of that call, which an agent may show the hook a second time.
    pub spent_on: Option<String>,
}

pub fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

fn file() -> io::Result<PathBuf> {
    let folder = agents::config_folder().ok_or_else(|| io::Error::new(ErrorKind::NotFound, "there is no home folder"));
    Ok(folder?.join("steerhook-allowed.json"))
}

/// Those that have not run out. A damaged list allows nothing, and one of a later version is an error.
fn read() -> io::Result<Vec<Allowance>> {
    let file = file()?;
    let list: Value =
        serde_json::from_str(&disk::read_text(&file, MAX_SMALL_FILE).unwrap_or_default()).unwrap_or_default();
    disk::check_format(&file, &list)?;
    let all = Vec::<Allowance>::deserialize(&list["allowances"]).unwrap_or_default();
    Ok(all.into_iter().filter(|allowance| allowance.until > now()).collect())
}

/// Reads, changes and writes the list while other changes wait.
pub fn change<T>(change: impl FnOnce(&mut Vec<Allowance>) -> T) -> io::Result<T> {
    let _lock = settings::lock()?;
    let mut allowances = read()?;
    let outcome = change(&mut allowances);
    let text = format!("{:#}\n", json!({ "version": VERSION, "allowances": allowances }));
    disk::save_private(&file()?, text.as_bytes()).map(|()| outcome)
}

/// The repositories in which a call works or has files, by the names of their projects.
fn repositories(call: &Call) -> BTreeSet<String> {
    let mut places = BTreeSet::new();
    for part in call.with_scripts() {
        let projects::Touched { paths, trees } = projects::Touched::by(part);
        places.extend(paths.into_iter().chain(trees));
        places.extend(part.script().into_iter().flat_map(|_| projects::working_folders(part)).map(str::to_owned));
        for command in part.commands().iter().filter(|command| command.program == "git") {
            let given = command.env.iter().filter(|(name, _)| name == "GIT_DIR").map(|(_, folder)| folder.as_str());
            let folders = given.chain(command.arguments().flag_value(&["--git-dir"]));
            places.extend(
                folders.map(|folder| paths::resolve(command.cwd.as_deref().unwrap_or(&call.event.cwd), folder)),
            );
        }
    }
    let roots = places.iter().map(|place| projects::root_of(place));
    roots.filter(|root| Path::new(root).join(".git").exists()).map(|root| projects::name_of(&root)).collect()
}

/// The allowances that one event makes use of.
pub struct Claims<'a> {
    call: &'a Call,
    /// By the name of each rule that has been asked about. Empty if it is not allowed.
    answers: RefCell<BTreeMap<String, Vec<Allowance>>>,
    /// For the user, who has allowed a rule but not where the call works.
    hints: RefCell<BTreeSet<String>>,
}

impl<'a> Claims<'a> {
    pub fn new(call: &'a Call) -> Claims<'a> {
        Claims { call, answers: RefCell::default(), hints: RefCell::default() }
    }

    /// Whether the user has allowed this event past the rule. An allowance for one call is spent.
    pub fn covers(&self, rule: &Rule) -> bool {
        let mut answers = self.answers.borrow_mut();
        !answers.entry(rule.name.clone()).or_insert_with(|| self.claim(rule).unwrap_or_default()).is_empty()
    }

    /// What would let the event past the rule: one allowance for each repository that it touches. Outside any, that of
    /// the session's project or the rule's own will do.
    pub fn fitting(&self, rule: &Rule) -> Option<Vec<Allowance>> {
        let (event, mut all) = (&self.call.event, read().ok()?);
        let is_built_in = rule.path.as_os_str().is_empty();
        let is_usable = |it: &Allowance| !it.once || it.spent_on.as_ref() == event.is_repeat.then_some(&event.call_id);
        all.retain(|allowance| !is_built_in && allowance.rule == rule.name && is_usable(allowance));
        all.first()?;
        // A folder that is not known may be another repository, which only a yes to this one call can cover.
        let may_be_anywhere = self.call.commands().iter().any(|command| command.cwd.is_none() && !command.remote);
        let of =
            |project: &str| all.iter().find(|it| paths::same(&it.project, project) && (it.once || !may_be_anywhere));
        let repositories = repositories(self.call);
        if repositories.is_empty() {
            let own = [Some(&event.cwd), event.launch_dir.as_ref(), rule.origin.project.as_ref()];
            return own
                .into_iter()
                .flatten()
                .find_map(|folder| of(&projects::name_of(folder)))
                .map(|it| vec![it.clone()]);
        }
        let hint =
            |project| format!("steerhook: to let this through, run `{}` in {project}.", allow_command(&rule.name));
        self.hints.borrow_mut().extend(repositories.iter().filter(|project| of(project).is_none()).map(hint));
        repositories.iter().map(|project| of(project).cloned()).collect()
    }

    fn claim(&self, rule: &Rule) -> Option<Vec<Allowance>> {
        let mut fitting = self.fitting(rule)?;
        if self.call.event.is_repeat || fitting.iter().all(|allowance| !allowance.once) {
            return Some(fitting);
        }
        // It is spent before it is used, so that neither a parallel call nor a full disk lets it serve twice.
        let spend = |stored: &mut Vec<Allowance>| {
            let places: Vec<usize> =
                fitting.iter().map(|it| stored.iter().position(|other| other == it)).collect::<Option<_>>()?;
            for (at, allowance) in places.into_iter().zip(&mut fitting).filter(|(_, allowance)| allowance.once) {
                allowance.spent_on = Some(self.call.event.call_id.clone());
                stored[at] = allowance.clone();
            }
            Some(())
        };
        change(spend).ok().flatten().map(|()| fitting)
    }

    /// Tells the user what was let through. If another rule blocks the call anyway, nothing is spent.
    pub fn settle(&self, verdict: &mut Verdict) {
        let used: Vec<Allowance> = self.answers.take().into_values().flatten().collect();
        if self.call.event.is_repeat {
            return;
        }
        verdict.notices.extend(self.hints.take());
        if verdict.action() != Some(Action::Block) {
            let note = |allowance: &Allowance| format!("steerhook: you allowed this past `{}`.", allowance.rule);
            verdict.notices.extend(used.iter().map(note).collect::<BTreeSet<_>>());
        } else if used.iter().any(|allowance| allowance.once) {
            let give_back = |allowances: &mut Vec<Allowance>| {
                for allowance in allowances.iter_mut().filter(|allowance| used.contains(allowance)) {
                    allowance.spent_on = None;
                }
            };
            // If this fails, the user only has to allow it again.
            let _ = change(give_back);
        }
    }
}
