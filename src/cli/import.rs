//! Rules that were written elsewhere: how `add` copies them into a rules folder, and what a user should know of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::out::{self, BOLD, YELLOW, paint};
use crate::bounds::MAX_SMALL_FILE;
use crate::effects::Field;
use crate::load::{self, config, folder, lint, named, scan, settings};
use crate::rules::{self, Action, Events, Origin, Rule, packs};
use crate::shell::programs::Programs;
use crate::text::paths;
use crate::world::disk;

/// A rule with the Lua files that it needs, or one file of `lib/` or `programs/`.
pub struct Import {
    name: String,
    /// What the user should know about it.
    notes: String,
    /// Each new path with its bytes. The rule's own comes last, so that it is never there without the others.
    files: Vec<(PathBuf, Vec<u8>)>,
}

pub struct Imports<'a> {
    pub target: &'a Origin,
    pub prepared: Vec<Import>,
}

impl Imports<'_> {
    /// Checks that a rule, or each rule of a folder, works and can be copied. It writes nothing.
    pub fn prepare(&mut self, source: &Path) -> Result<()> {
        if !source.is_dir() {
            return self.push_rule(source, &named::origin_of(source).folder, Path::new(""));
        }
        let of_project = source.join(".claude").join("steerhook");
        let folder = if of_project.is_dir() { &of_project } else { source };
        let files = scan::folder(folder).filter(|found| found.kind != scan::Kind::Folder);
        let (rules, others): (Vec<_>, Vec<_>) = files.partition(|found| found.read(folder, &Arc::default()).is_some());
        for found in others {
            let (path, name) = (folder.join(&found.path), paths::from_native(&found.path));
            if found.path.starts_with("lib") || found.path.starts_with("programs") {
                let bytes = disk::read(&path, MAX_SMALL_FILE).with_context(|| format!("cannot read {name}"))?;
                let mut notes = String::new();
                if folder::describes_programs(&name) {
                    let text = String::from_utf8_lossy(&bytes);
                    Programs::default().add_file(&path, &text).map_err(anyhow::Error::msg)?;
                    notes = note("it describes programs, and can make one read-only");
                }
                self.push(Import { name, notes, files: vec![(self.target.folder.join(&found.path), bytes)] })?;
            } else if [config::FILE, settings::FILE].contains(&name.as_str()) {
                out::complain(format!("{} is not copied; carry over by hand what you want of it.", out::path(&path)));
            }
        }
        ensure!(!rules.is_empty(), "{} holds no rules", folder.display());
        let subfolder = |path: &Path| path.with_file_name("");
        rules.iter().try_for_each(|found| self.push_rule(&folder.join(&found.path), folder, &subfolder(&found.path)))
    }

    /// `home` is the rules folder that it comes from, and `subfolder` is where it goes in the target.
    fn push_rule(&mut self, source: &Path, home: &Path, subfolder: &Path) -> Result<()> {
        let library = if home.join("lib").is_dir() { home } else { &self.target.folder };
        let rule = Rule::read(source, &load::user_origin(library.to_owned()))
            .with_context(|| format!("{} is no rule: it does not begin with a line of `---`", source.display()))?;
        let errors = if rule.enabled { lint::errors(&rule) } else { Vec::new() };
        errors.iter().for_each(|problem| out::complain(out::diagnostic(problem)));
        ensure!(errors.is_empty(), "{} is broken, so nothing was added", source.display());
        refuse_for_project(&rule, self.target)?;

        let (mut files, place) = (modules(&rule, &self.target.folder)?, self.target.folder.join(subfolder));
        if let Some(code) = rule.predicate.as_ref().map(|predicate| &predicate.path).filter(|code| *code != source) {
            let beside = code.strip_prefix(source.with_file_name("")).ok();
            let Some(beside) = beside.filter(|rest| rest.is_relative() && rest.iter().all(|part| part != "..")) else {
                bail!("{} is not beside the rule that runs it; move it there first", code.display());
            };
            files.push((place.join(beside), std::fs::read(code)?));
        }
        // Under a name that is skipped, the copy would be silently dead.
        let name = source.file_name().unwrap_or_default().to_string_lossy();
        let (name, extension) =
            (name.trim_start_matches(['.', '_']), if rules::is_markdown(source) { "" } else { ".md" });
        files.push((place.join(format!("{name}{extension}")), std::fs::read(source)?));
        self.push(Import { notes: cautions(&rule), name: rule.name, files })
    }

    fn push(&mut self, import: Import) -> Result<()> {
        for (path, bytes) in &import.files {
            let is_free = path.symlink_metadata().is_err() || std::fs::read(path).is_ok_and(|it| it == *bytes);
            ensure!(
                is_free,
                "{} already exists and differs, so nothing was added; delete it to take the new one, or rename either",
                path.display()
            );
            let clashes = self.prepared.iter().flat_map(|other| &other.files).any(|it| it.0 == *path && it.1 != *bytes);
            ensure!(!clashes, "two of these files have the name of {}; rename one", path.display());
        }
        self.prepared.push(import);
        Ok(())
    }

    pub fn copy(self) -> Result<()> {
        for Import { name, notes, files } in self.prepared {
            let new: Vec<_> = files.iter().filter(|(path, _)| !path.exists()).collect();
            new.iter().try_for_each(|(path, bytes)| super::save(path, bytes))?;
            let verb = if new.is_empty() { "Already have" } else { "Added" };
            let paths = Vec::from_iter(files.iter().rev().map(|(path, _)| out::path(path))).join("\n  with ");
            out::say(format!("{verb} {} as {paths}\n{notes}", paint(BOLD, &name)))?;
        }
        Ok(())
    }
}

/// The modules of `lib/` that the predicate requires, and those that they require, each with its new path.
fn modules(rule: &Rule, target: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let required = regex::Regex::new(r#"\brequire\b[\s(,]*["']([\w./-]+)["']"#)?;
    let mut unread: Vec<String> = rule.predicate.iter().map(|predicate| predicate.code.clone()).collect();
    let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
    while let Some(code) = unread.pop() {
        for found in required.captures_iter(&code) {
            let file = format!("lib/{}.lua", found[1].replace('.', "/"));
            let source = rule.origin.folder.join(&file);
            if source.is_file() && seen.insert(file.clone()) {
                let bytes = rule.origin.read(&source).with_context(|| format!("cannot read {}", source.display()))?;
                unread.push(String::from_utf8_lossy(&bytes).into_owned());
                files.push((target.join(file), bytes));
            }
        }
    }
    Ok(files)
}

pub fn refuse_for_project(rule: &Rule, target: &Origin) -> Result<()> {
    let is_barred = target.project.is_some() && matches!(rule.action(), Action::Approve | Action::Rewrite);
    ensure!(!is_barred, "`{}` would {}, which a project's rule may not do", rule.name, rule.action().name());
    Ok(())
}

fn note(text: &str) -> String {
    format!("  {} {}.\n", paint(YELLOW, "note:"), out::harmless(text))
}

/// What a user should know before relying on a rule that was written elsewhere, in lines.
pub fn cautions(rule: &Rule) -> String {
    let mut text = String::new();
    let mut add = |what: &str| text += &note(&format!("{} {what}", rule.name));
    if rule.enabled && rule.path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("hookify.")) {
        wider_than_hookify(rule).map(&mut add);
        if rule.action() == Action::Ask {
            add("only warned in hookify; it now asks");
        }
    }
    match rule.action() {
        Action::Approve | Action::Rewrite if rule.origin.project.is_some() => {
            add(&format!("would {}, which a project's rule may not do", rule.action().name()))
        }
        Action::Approve => add("approves calls: they skip the permission prompt"),
        Action::Rewrite => add("rewrites calls before they run"),
        _ => {}
    }
    if rule.origin.project.is_none() && packs::rule(&rule.name).is_some() {
        add("takes the place of the shipped rule of that name");
    }
    if let Some(check) = &rule.check {
        add(&format!("runs `{}` with your rights", check.text.replace('\n', "↵")));
    }
    match rule.predicate {
        Some(_) if rule.origin.project.is_some() => add("runs Lua, which can read the project's files"),
        Some(_) => add("runs Lua, which can read files, and approve or rewrite calls"),
        None => {}
    }
    text
}

/// What the rule fires on here that it did not in hookify.
fn wider_than_hookify(rule: &Rule) -> Option<&'static str> {
    let has_pattern = rule.pattern().is_some();
    let tests_new_text = rule.tests.iter().any(|test| test.field == Field::Main || test.name == "new_text");
    Some(match rule.events {
        Events::STOP if has_pattern => "never fired in hookify; its pattern now reads the agent's last message",
        Events::PROMPT if has_pattern => "never fired in hookify; its pattern now reads each prompt",
        Events::ALL if has_pattern => {
            "saw only file edits in hookify; its pattern now reads commands, prompts and last messages too"
        }
        Events::FILE if tests_new_text => {
            "never fired on Write in hookify; it now does, and on shell commands that write a file"
        }
        Events::FILE if rule.tools.is_none() => "now also fires on shell commands that write a file",
        _ => return None,
    })
}
