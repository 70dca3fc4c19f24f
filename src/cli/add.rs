//! `steerhook add` and `steerhook packs`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::out::{self, BOLD, YELLOW, count, paint};
use crate::copies::{Copies, Fate};
use crate::diagnostic::did_you_mean;
use crate::host::disk;
use crate::packs::{self, Pack};
use crate::rule::{Origin, Rule};
use crate::{hookify, lint};

/// Copy shipped packs or rule files into your rules folder
#[derive(clap::Args)]
#[command(
    after_help = "Run it again after an upgrade to refresh a pack. Files that you changed are kept.\n\nExample:\n  steerhook add git secrets\n  steerhook add .claude/hookify.*.local.md"
)]
pub struct Args {
    /// Names from `steerhook packs`, or rule files
    #[arg(required = true, value_name = "PACK|FILE")]
    sources: Vec<PathBuf>,
}

/// A rule file, and what it takes along: each new path with its bytes.
struct Import {
    rule: Rule,
    files: Vec<(PathBuf, Vec<u8>)>,
}

pub fn run(args: &Args) -> Result<bool> {
    let (folder, shipped) = (super::rules_folder()?, packs::all());
    // Everything is checked before anything is copied.
    let (mut chosen, mut imports) = (Vec::new(), Vec::<Import>::new());
    for source in &args.sources {
        match shipped.iter().find(|pack| source == pack.name.as_str()) {
            Some(pack) => chosen.push(pack),
            None if source.exists() => {
                let import = import(source, &folder)?;
                let clashes = |(path, bytes): &(PathBuf, Vec<u8>)| {
                    imports.iter().flat_map(|other| &other.files).any(|other| other.0 == *path && other.1 != *bytes)
                };
                ensure!(
                    !import.files.iter().any(clashes),
                    "two of these files have the name of {}; rename one",
                    source.display()
                );
                imports.push(import);
            }
            None => {
                let help = did_you_mean(&source.to_string_lossy(), shipped.iter().map(|pack| pack.name.as_str()));
                bail!(
                    "`{}` is neither a pack nor a file; {}",
                    source.display(),
                    help.unwrap_or_else(|| "`steerhook packs` lists the packs".to_owned())
                );
            }
        }
    }
    for pack in chosen {
        out::say(&add_pack(pack, &folder).context("cannot copy the pack")?)?;
    }
    for Import { rule, files } in &imports {
        let new: Vec<_> = files.iter().filter(|(path, _)| !path.exists()).collect();
        for (path, bytes) in &new {
            disk::save(path, bytes).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let target = files.last().map(|(path, _)| out::path(path)).unwrap_or_default();
        out::say(&format!(
            "{} {} as {target}\n{}",
            if new.is_empty() { "Already have" } else { "Added" },
            paint(BOLD, &rule.name),
            surprises(rule)
        ))?;
    }
    Ok(true)
}

/// What a user should know before relying on a rule that was written elsewhere.
pub fn surprises(rule: &Rule) -> String {
    hookify::surprises(rule)
        .iter()
        .map(|note| format!("  {} {} {note}.\n", paint(YELLOW, "note:"), out::harmless(&rule.name)))
        .collect()
}

fn import(source: &Path, folder: &Path) -> Result<Import> {
    ensure!(!source.is_dir(), "{0} is a folder; name the files in it, as in {0}/*.md", source.display());
    let origin = Arc::new(Origin { folder: folder.to_owned(), project: None });
    let rule = Rule::read(source, &origin)
        .with_context(|| format!("{} is no rule: it does not begin with a line of `---`", source.display()))?;
    let errors = if rule.enabled { lint::errors(&rule) } else { Vec::new() };
    if !errors.is_empty() {
        errors.iter().for_each(|problem| out::complain(&out::diagnostic(problem)));
        bail!("{} is broken, so nothing was added", source.display());
    }
    // Under a name that is skipped, the copy would be silently dead.
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let name =
        format!("{}{}", name.trim_start_matches(['.', '_']), if crate::rule::is_markdown(source) { "" } else { ".md" });
    let mut files = vec![(folder.join(name), std::fs::read(source)?)];
    if let Some(code) = rule.predicate.as_ref().map(|predicate| &predicate.path).filter(|code| *code != source) {
        let beside = code
            .strip_prefix(source.with_file_name(""))
            .ok()
            .filter(|rest| rest.is_relative() && rest.iter().all(|part| part != ".."));
        let beside = beside
            .with_context(|| format!("{} is not beside the rule that runs it; move it there first", code.display()))?;
        files.insert(0, (folder.join(beside), std::fs::read(code)?));
    }
    for (path, bytes) in &files {
        let is_free = path.symlink_metadata().is_err() || std::fs::read(path).is_ok_and(|present| present == *bytes);
        ensure!(is_free, "{} already exists and differs, so nothing was added; rename one of the two", path.display());
    }
    Ok(Import { rule, files })
}

fn add_pack(pack: &Pack, folder: &Path) -> std::io::Result<String> {
    let is_new = !folder.join(&pack.name).exists();
    let fates = Copies::open(folder, packs::RECORD, false).sync(&format!("{}/", pack.name), &pack.files, is_new)?;
    let verb = match () {
        () if is_new => "Added",
        () if fates.iter().any(|(_, fate)| matches!(fate, Fate::Added | Fate::Refreshed | Fate::Removed)) => {
            "Refreshed"
        }
        () => "Already have",
    };
    let mut text = format!(
        "{verb} {} ({}) in {}\n",
        paint(BOLD, &pack.name),
        count(pack.rule_count(), "rule"),
        out::path(&folder.join(&pack.name))
    );
    for (name, fate) in fates.iter().filter(|_| !is_new) {
        text += &match fate {
            Fate::Current => continue,
            Fate::Added => format!("  added {name}\n"),
            Fate::Refreshed => format!("  refreshed {name}\n"),
            Fate::Removed => format!("  removed {name}, which is no longer in the pack\n"),
            Fate::Kept => format!("  kept {name}, which you changed\n"),
            Fate::LeftOut => format!("  left out {name}, which you deleted\n"),
        };
    }
    Ok(text + &out::indented(&pack.notice))
}

pub fn list_packs(as_json: bool) -> Result<bool> {
    let (folder, shipped) = (super::rules_folder()?, packs::all());
    let is_added = |pack: &Pack| folder.join(&pack.name).is_dir();
    if as_json {
        let describe = |pack: &Pack| json!({ "name": pack.name, "rules": pack.rule_count(), "added": is_added(pack), "description": pack.summary });
        return out::json(&shipped.iter().map(describe).collect()).map(|()| true);
    }
    let row = |pack: &Pack| {
        vec![
            pack.name.clone(),
            pack.rule_count().to_string(),
            if is_added(pack) { "yes" } else { "" }.to_owned(),
            pack.summary.clone(),
        ]
    };
    out::say(
        &(out::table(&["pack", "rules", "added", "covers"], shipped.iter().map(row))
            + "\nAdd one with `steerhook add PACK`."),
    )
    .map(|()| true)
}
