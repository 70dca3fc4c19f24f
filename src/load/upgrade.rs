//! Folders that 0.1.0 made. It copied a pack's files into the rules folder, where users could disable, delete or
//! edit each. Loading changes none of them: it works out what the user meant.

use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::folder::{Contents, File, Header};
use super::settings::{self, Editor};
use super::{lint, shipped, testing};
use crate::bounds::MAX_SMALL_FILE;
use crate::rules::packs::ShippedRule;
use crate::rules::{Origin, Rule, Rules, examples};
use crate::text::diagnostic::Diagnostic;
use crate::world::disk;

const TABLE: &str = include_str!("packs-0.1.0.txt");
const OLD_MODULE: &str = r#"require("steerhook."#;
/// How 0.1.0's `read-only` passed on its `add` and `remove` lists, and what takes the same lists today.
const OLD_READ_ONLY: &str = r#"require("steerhook.readers").approve"#;
const NEW_READ_ONLY: &str = "reading.approve";

/// A file that 0.1.0 shipped.
#[derive(Default)]
pub struct OldFile {
    /// From the rules folder.
    pub path: &'static str,
    pack: &'static str,
    name: &'static str,
    digest: &'static str,
    /// The rules that do its work today.
    successors: Vec<&'static str>,
    /// What one folder has made of it. [`Copies::among`] fills in this and the next.
    wish: Wish,
    /// Its edited copy, if that does not work and the successors stand in for it.
    broken_edit: Option<Rule>,
}

/// What the user wants of one of 0.1.0's rules.
#[derive(Clone, Copy, Default, PartialEq)]
enum Wish {
    /// The folder has no copy of its pack.
    #[default]
    None,
    /// The shipped rule.
    On,
    /// It was disabled or deleted.
    Off,
    /// The edited file, which has this position among the folder's files.
    Edited(usize),
}

/// What a user has made of a copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum OldCopy {
    /// At most its `enabled` was changed.
    Unchanged { enabled: bool },
    /// It was edited, and works.
    Edited,
    /// It is an edited `read-only`, which works once it has been [`adapted`].
    Adapted,
    /// It was edited or moved, and has an error. It is `outdated` if it uses a module of 0.1.0.
    Broken { enabled: bool, outdated: bool },
}

pub fn old_files() -> impl Iterator<Item = OldFile> {
    TABLE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut words = line.split_whitespace();
        let (path, digest) = (words.next()?, words.next()?);
        let (pack, name) = path.strip_suffix(".md")?.split_once('/')?;
        let mut successors: Vec<&str> = words.collect();
        if successors.is_empty() && name != "README" {
            successors.push(name);
        }
        Some(OldFile { path, pack, name, digest, successors, ..OldFile::default() })
    })
}

impl OldFile {
    /// Line ends do not count, since git and editors change them unasked, and nor does what `disable` wrote.
    fn is_copied_in(&self, text: &str) -> bool {
        let kept: String = text.split_inclusive('\n').filter(|line| !line.starts_with("enabled:")).collect();
        self.digest == format!("{:016x}", xxhash_rust::xxh3::xxh3_64(kept.replace('\r', "").as_bytes()))
    }

    /// Tells the user that shipped rules stand in for this edited copy, and how to settle that.
    fn report(&self, edit: &Rule, header: &mut Header<'_>) {
        let state = if shipped::approves(self.pack) { " and approves nothing" } else { "" };
        let stand_in =
            format!("the shipped `{}` stands in{state}, without your changes", self.successors.join("` and `"));
        let (path, more) = (edit.path.display(), "`steerhook check` says more");
        header.notes.push(format!("Your edited {path} does not work with this version, so {stand_in}. {more}."));

        let scope = if edit.origin.project.is_some() { " --project" } else { "" };
        let (cause, step) = match edit.text.lines().position(|line| line.contains(OLD_MODULE)) {
            Some(at) => (
                edit.error(at + 1, "it requires a `steerhook.*` module of 0.1.0, which is gone or has changed"),
                format!("run `steerhook eject{scope} {}`, and make them again in that file", self.successors.join(" ")),
            ),
            None => (
                lint::errors(edit).into_iter().next().unwrap_or_else(|| edit.error(1, "it fails on its own examples")),
                "mend this file to put it back in force".to_owned(),
            ),
        };
        let message = format!("this edited copy is not in force: {}", cause.message);
        header.warnings.push(Diagnostic { message, ..cause }.help(format!("{stand_in}; {step}")).warning());
    }
}

pub fn adapted(path: &Path, origin: &Arc<Origin>) -> Option<Rule> {
    let rule = Rule::read(path, origin)?;
    Rule::parse(rule.text.replace(OLD_READ_ONLY, NEW_READ_ONLY).as_bytes(), path, origin).or(Some(rule))
}

/// What the markdown file at `path` in a rules folder is, if it came from 0.1.0. It may adapt the rule.
pub fn examine(path: &str, rule: &mut Option<Rule>, origin: &Arc<Origin>) -> Option<OldCopy> {
    let in_place = if TABLE.contains(path) { old_files().find(|old| old.path == path) } else { None };
    let Some(rule) = rule else {
        let (readme, text) = (in_place?, disk::read_text(&origin.folder.join(path), MAX_SMALL_FILE).ok()?);
        return readme.is_copied_in(&text).then_some(OldCopy::Unchanged { enabled: true });
    };
    if in_place.as_ref().is_some_and(|old| old.is_copied_in(&rule.text)) {
        return Some(OldCopy::Unchanged { enabled: rule.enabled });
    }
    let outdated = rule.text.contains(OLD_MODULE);
    let mut working = in_place.is_some().then_some(OldCopy::Edited);
    if rule.text.contains(OLD_READ_ONLY) {
        *rule = adapted(&rule.path, origin)?;
        working = Some(OldCopy::Adapted);
    }
    let has_successor = in_place.is_some() || outdated && old_files().any(|old| old.name == rule.name);
    if has_successor && is_broken(rule) { Some(OldCopy::Broken { enabled: rule.enabled, outdated }) } else { working }
}

/// Its examples may expect what it did before the edit, but none may make it fail.
fn is_broken(rule: &Rule) -> bool {
    let copy = Rule::parse(rule.text.as_bytes(), &rule.path, &rule.origin);
    let alone = Rules { entries: copy.into_iter().map(Into::into).collect(), ..Rules::default() };
    let fails = |example| !testing::evaluate(&alone, rule, example, Default::default()).verdict.failures.is_empty();
    let all = examples::read(rule).unwrap_or_default();
    // A project's files are also listed before it is trusted, when none of its code may run.
    !lint::errors(rule).is_empty() || rule.origin.project.is_none() && all.iter().any(|(_, _, example)| fails(example))
}

fn is_unchanged(file: &File<'_>) -> bool {
    matches!(file.old_copy, Some(OldCopy::Unchanged { .. }))
}

fn is_named(file: &File<'_>, name: &str) -> bool {
    file.summary.as_ref().is_some_and(|summary| summary.name == name)
}

/// The position of the file in force that has a rule of this name.
fn namesake(files: &[File<'_>], name: &str) -> Option<usize> {
    files.iter().position(|file| !file.superseded && is_named(file, name))
}

/// What a folder's copies come to.
#[derive(Default)]
pub struct Copies {
    /// The packs that have at least one unchanged file.
    packs: Vec<&'static str>,
    rules: Vec<OldFile>,
}

impl Copies {
    /// Also marks the files that give way to shipped rules.
    pub fn among(files: &mut [File<'_>], origin: &Arc<Origin>) -> Copies {
        files.iter_mut().for_each(|file| file.superseded = false);
        let copies: Vec<usize> = (0..files.len()).filter(|at| files[*at].old_copy.is_some()).collect();
        if copies.is_empty() {
            return Copies::default();
        }
        let is_there = |old: &OldFile| files.iter().any(|file| is_unchanged(file) && file.path == old.path);
        let packs: Vec<&str> = old_files().filter(is_there).map(|old| old.pack).collect();
        let mut rules: Vec<OldFile> = old_files().filter(|old| !old.successors.is_empty()).collect();
        for old in &mut rules {
            let has_pack = packs.contains(&old.pack);
            let in_place = copies.iter().find(|at| files[**at].path == old.path);
            let Some(&at) = in_place.or_else(|| copies.iter().find(|at| is_named(&files[**at], old.name))) else {
                old.wish = if has_pack { Wish::Off } else { Wish::None };
                continue;
            };
            let file = &mut files[at];
            old.wish = match file.old_copy {
                Some(OldCopy::Unchanged { enabled: true }) => Wish::On,
                Some(OldCopy::Unchanged { enabled: false } | OldCopy::Broken { enabled: false, .. }) => Wish::Off,
                Some(OldCopy::Broken { outdated, .. }) if outdated || has_pack => Wish::On,
                _ => Wish::Edited(at),
            };
            file.superseded = old.wish != Wish::Edited(at);
            if file.superseded && !is_unchanged(file) {
                old.broken_edit = Rule::read(&origin.folder.join(&*file.path), origin);
            }
        }
        Copies { packs, rules }
    }

    /// The old rules whose work this shipped rule does.
    fn predecessors(&self, name: &str) -> impl Iterator<Item = &OldFile> {
        self.rules.iter().filter(move |old| old.successors.contains(&name))
    }

    /// The wishes that decide about a shipped rule: that for its namesake, or else those for all that it replaces.
    fn wishes(&self, name: &str) -> Vec<Wish> {
        let has_namesake = self.predecessors(name).any(|old| old.name == name);
        let needs_stand_in = |old: &OldFile| old.wish == Wish::On && old.broken_edit.is_some();
        let deciding = self.predecessors(name).filter(|old| !has_namesake || old.name == name || needs_stand_in(old));
        deciding.map(|old| old.wish).collect()
    }

    /// Whether the folder has any copy from this pack.
    pub fn has_any_of(&self, pack: &str) -> bool {
        self.rules.iter().any(|old| old.pack == pack && old.wish != Wish::None)
    }

    /// Whether the shipped rule counts as added.
    pub fn is_added(&self, rule: ShippedRule) -> bool {
        self.packs.contains(&rule.pack) || self.wishes(rule.name).contains(&Wish::On)
    }

    /// Whether the user had disabled or deleted what the shipped rule replaces.
    pub fn is_off(&self, rule: ShippedRule) -> bool {
        let wishes = self.wishes(rule.name);
        if wishes.is_empty() {
            // A rule that the pack has gained is off only if all the others are, as after `disable PACK`.
            let mut of_pack = self.rules.iter().filter(|old| old.pack == rule.pack);
            return self.packs.contains(&rule.pack) && of_pack.all(|old| old.wish == Wish::Off);
        }
        // A stand-in approves nothing, since the edit may have been what held it back.
        wishes.iter().all(|wish| *wish == Wish::Off)
            || self.predecessors(rule.name).any(|old| old.broken_edit.is_some() && shipped::approves(old.pack))
    }

    /// The position of the file that is in force in a shipped rule's place: its namesake, or an edited copy.
    pub fn replacement(&self, name: &str, files: &[File<'_>]) -> Option<usize> {
        let wishes = self.wishes(name);
        // In 0.1.0, the user's own rule ran beside a pack's rule of the same name.
        if wishes.contains(&Wish::On) && files.iter().any(|file| is_named(file, name) && is_unchanged(file)) {
            return None;
        }
        let edited = wishes.iter().find_map(|wish| if let Wish::Edited(at) = wish { Some(*at) } else { None });
        let is_still_needed = wishes.iter().any(|wish| matches!(wish, Wish::On | Wish::None));
        namesake(files, name).or(edited.filter(|_| !is_still_needed))
    }

    /// Reports each wish that is not met.
    pub fn report(&self, files: &[File<'_>], header: &mut Header<'_>) {
        for old in &self.rules {
            // It is settled once the user has a file for each successor, as after `eject`.
            let is_open =
                |edit: &&Rule| edit.enabled && old.successors.iter().any(|name| namesake(files, name).is_none());
            if let Some(edit) = old.broken_edit.as_ref().filter(is_open) {
                old.report(edit, header);
            }
        }
        // Where two rules have become one, only one of two different wishes can be met.
        let is_on = |name: &&str| header.shipped.iter().any(|rule| rule.summary.name == *name && !rule.was_off);
        for old in self.rules.iter().filter(|old| !old.successors.contains(&old.name)) {
            let state = match old.wish {
                Wish::Off if old.successors.iter().any(is_on) => "on",
                Wish::On if !old.successors.iter().any(is_on) => "off or replaced",
                _ => continue,
            };
            let (name, pack, successors) = (old.name, old.pack, old.successors.join("` and `"));
            header.notes.push(format!(
                "`{name}` is now part of `{successors}`, which is {state}. `steerhook add {pack}` ends this note."
            ));
        }
    }
}

/// Records a pack that 0.1.0 copied as added, with what was off, and removes its unchanged copies. `false` if the
/// folder has none. Hold the settings' lock meanwhile.
pub fn adopt(pack: &str, origin: &Arc<Origin>) -> io::Result<bool> {
    let Contents { header, files, .. } = Contents::afresh(origin);
    let unchanged = files.iter().filter(|file| is_unchanged(file)).map(|file| Path::new(&*file.path));
    let (own, others): (Vec<_>, Vec<_>) = unchanged.partition(|path| path.starts_with(pack));
    if own.is_empty() {
        return Ok(false);
    }
    let editor = Editor::open(origin)?;
    editor.add_pack(pack);
    let is_decided = |name: &str| header.settings.rules.get(name).is_some_and(|choice| choice.enabled.is_some());
    for rule in header.shipped.iter().filter(|rule| rule.summary.pack == pack && rule.was_off) {
        if !is_decided(&rule.summary.name) && !is_decided(&settings::whole_pack(pack)) {
            editor.choose(None, &rule.summary.name, "enabled", Some(&false.into()));
        }
    }
    editor.save()?;
    own.iter().try_for_each(|path| std::fs::remove_file(origin.folder.join(path)))?;
    // The folder stays if it holds anything else, and 0.1.0's record of its copies while there are any.
    let _ = std::fs::remove_dir(origin.folder.join(pack));
    if others.is_empty() {
        let _ = std::fs::remove_file(origin.folder.join(".packs.json"));
    }
    Ok(true)
}
