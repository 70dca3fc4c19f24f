//! The commands on shipped rules: `steerhook add`, `remove`, `eject` and `packs`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::import::{self, Imports};
use super::out::{self, BOLD, count, paint, say};
use super::target;
use crate::load::settings::{self, Editor};
use crate::load::{self, named, shipped, upgrade};
use crate::rules::packs::{self, Pack};
use crate::rules::{Entry, Origin};

/// Switch on shipped packs, or copy rule files into your rules folder
#[derive(clap::Args)]
#[command(
    after_help = "A pack stays in the program, so an upgrade brings its new rules. A file is copied with the Lua files that it needs, and a folder with its `lib/` and `programs/`.\n\nExample:\n  steerhook add git secrets\n  steerhook add --project git\n  steerhook add .claude/hookify.*.local.md"
)]
pub struct Args {
    /// Names from `steerhook packs`, names of single rules, rule files, or folders of them
    #[arg(required = true, value_name = "PACK|RULE|PATH")]
    sources: Vec<PathBuf>,
    /// Add them to this project's .claude/steerhook, for everyone who works on it
    #[arg(long)]
    project: bool,
}

/// Switch off packs that `add` switched on
#[derive(clap::Args)]
#[command(after_help = "Rules that you wrote, ejected or edited stay.\n\nExample:\n  steerhook remove cloud")]
pub struct RemoveArgs {
    /// Packs, or single rules that were added by name
    #[arg(required = true, value_name = "PACK")]
    names: Vec<String>,
    /// Remove them from this project's .claude/steerhook
    #[arg(long)]
    project: bool,
}

/// Copy a shipped rule into your rules folder, where it replaces the shipped one
#[derive(clap::Args)]
#[command(
    after_help = "The copy is yours to edit, and upgrades leave it alone. Delete it to get the shipped rule back.\n\nExample:\n  steerhook eject no-force-push"
)]
pub struct EjectArgs {
    /// Names of shipped rules
    #[arg(required = true, value_name = "RULE")]
    names: Vec<String>,
    /// Copy it into this project's .claude/steerhook, where it replaces the rule of a pack that the project adds
    #[arg(long)]
    project: bool,
}

/// A pack, or one rule of it.
struct Addition {
    pack: Pack,
    /// As it is recorded: `git`, or `git/no-force-push`.
    name: String,
}

impl Addition {
    fn named(name: &str) -> Option<Addition> {
        let one_rule = || packs::rule(name).map(|rule| (rule.pack, format!("{}/{}", rule.pack, rule.name)));
        let (pack, name) = packs::named(name).map(|pack| (pack.name, name.to_owned())).or_else(one_rule)?;
        Some(Addition { pack: packs::named(pack)?, name })
    }

    fn holds(&self, entry: &Entry) -> bool {
        entry.pack == self.pack.name && self.name.split_once('/').is_none_or(|(_, rule)| entry.name == rule)
    }
}

pub fn run(args: &Args) -> Result<()> {
    let (target, _lock) = (target::find(args.project)?, settings::lock()?);
    // Everything is checked before anything is written.
    let (mut additions, mut imports) = (Vec::new(), Imports { target: &target, prepared: Vec::new() });
    for source in &args.sources {
        let name = source.to_string_lossy();
        match Addition::named(&name) {
            // A project may well have a folder that has the name of a shipped rule.
            Some(addition) if !source.exists() || source.is_dir() || name == addition.pack.name => {
                ensure!(
                    !args.project || !shipped::approves(addition.pack.name),
                    "`{name}` approves calls, which a project may not do; each user can run `steerhook add {name}`"
                );
                additions.push(addition);
            }
            _ if source.exists() => imports.prepare(source)?,
            // The name of a rule that has a file, such as a project's.
            _ => {
                let rules = load::nameable(&super::cwd());
                match named::find(&rules, &name)[..] {
                    [entry] if let Some(rule) = entry.rule() => imports.prepare(&rule.path)?,
                    _ => bail!("`{name}` is no pack, rule or file; {}", named::advice(&rules, &name)),
                }
            }
        }
    }
    for addition in &additions {
        say(add_pack(addition, &target)?)?;
    }
    imports.copy()?;
    target::remind(&target)
}

/// Returns what to tell the user.
fn add_pack(addition @ Addition { pack, name }: &Addition, target: &Arc<Origin>) -> Result<String> {
    let had_copies = upgrade::adopt(pack.name, target)?;
    let editor = Editor::open(target)?;
    let verb = if editor.add_pack(name) { "Added" } else { "Already have" };
    editor.save()?;

    let entries = Vec::from_iter(target::rules(target).entries.into_iter().filter(|entry| addition.holds(entry)));
    let mut text = format!("{verb} {} ({})\n", paint(BOLD, name), count(entries.len(), "rule"));
    if had_copies {
        text += "  removed the unchanged copies that 0.1.0 made; the rules are now in the program\n";
    }
    text += &name_line("off, until you `steerhook enable` them", entries.iter().filter(|entry| !entry.is_on()));
    for own in entries.iter().filter(|entry| !entry.is_shipped()).filter_map(Entry::rule) {
        text += &format!("  {} replaces the shipped rule\n", out::path(&own.path));
    }
    Ok(text + &out::indented(&pack.notice()))
}

/// A line that names these rules, if there are any.
fn name_line<'a>(title: &str, entries: impl Iterator<Item = &'a Entry>) -> String {
    let names = Vec::from_iter(entries.map(|entry| &*entry.name)).join(", ");
    if names.is_empty() { names } else { format!("  {title}: {}\n", out::harmless(&names)) }
}

pub fn remove(args: &RemoveArgs) -> Result<()> {
    let (target, _lock) = (target::find(args.project)?, settings::lock()?);
    let before = target::rules(&target);
    let addition = |name: &String| match Addition::named(name) {
        Some(addition) => Ok(addition),
        None if named::find(&before, name).is_empty() => bail!("`{name}` is no pack; {}", named::advice(&before, name)),
        None => bail!("`{name}` is no pack; delete its file, or run `steerhook disable {name}`"),
    };
    for addition @ Addition { pack, name } in &args.names.iter().map(addition).collect::<Result<Vec<_>>>()? {
        if name == pack.name {
            upgrade::adopt(pack.name, &target)?;
        }
        let held: Vec<&Entry> = before.entries.iter().filter(|entry| addition.holds(entry)).collect();
        let editor = Editor::open(&target)?;
        let outcome = if editor.remove_pack(name) {
            super::install::note_offered(name, &target);
            editor.forget(&settings::whole_pack(name));
            held.iter().filter(|entry| entry.is_shipped()).for_each(|entry| editor.forget(&entry.name));
            format!("Removed {}.\n", paint(BOLD, name))
        } else if name == pack.name || held.is_empty() {
            format!("{name} was not added.\n")
        } else {
            bail!("`{name}` comes with its pack; run `steerhook disable {name}`, or `steerhook remove {}`", pack.name);
        };
        editor.save()?;

        let after = load::installed(&super::cwd());
        let was_held = |entry: &Entry| addition.holds(entry) || held.iter().any(|held| held.name == entry.name);
        let left = after.entries.iter().filter(|entry| entry.is_on() && was_held(entry));
        say(outcome + &name_line("still in force here (`steerhook list` says why)", left))?;
    }
    Ok(())
}

pub fn eject(args: &EjectArgs) -> Result<()> {
    let (target, _lock) = (target::find(args.project)?, settings::lock()?);
    let (present, mut copies) = (target::rules(&target), Vec::new());
    for name in &args.names {
        let shipped = packs::rule(name).with_context(|| match packs::named(name) {
            Some(_) => format!("`{name}` is a pack; name one of `steerhook list {name}`"),
            None => format!("there is no shipped rule named `{name}`; {}", named::advice(&present, name)),
        })?;
        let own = present.entries.iter().find(|entry| entry.name == shipped.name && !entry.is_shipped());
        let path = target.folder.join(format!("{}.md", shipped.name));
        let path = own.and_then(Entry::rule).map_or(path, |own| own.path.clone());
        ensure!(path.symlink_metadata().is_err(), "{} already exists", path.display());
        shipped.parse(&Arc::default()).map_or(Ok(()), |rule| import::refuse_for_project(&rule, &target))?;
        copies.push((shipped, path));
    }
    for (shipped, path) in copies {
        upgrade::adopt(shipped.pack, &target)?;
        super::save(&path, shipped.bytes)?;
        let (name, path) = (shipped.name, out::path(&path));
        say(format!("Copied {} to {path}\nEdit it, then run: steerhook test {name}", paint(BOLD, name)))?;
    }
    target::remind(&target)
}

pub fn list_packs(as_json: bool) -> Result<()> {
    let rules = load::installed(&super::cwd());
    let is_added = |pack: Pack| rules.entries.iter().any(|entry| entry.pack == pack.name);
    if as_json {
        return out::json(Value::from_iter(packs::all().map(|pack| {
            json!({
                "name": pack.name,
                "rules": pack.rules().count(),
                "added": is_added(pack),
                "description": pack.summary(),
                "notice": pack.notice(),
            })
        })));
    }
    let row = |pack: Pack| {
        let added = if is_added(pack) { "yes" } else { "" };
        vec![pack.name.to_owned(), pack.rules().count().to_string(), added.to_owned(), pack.summary()]
    };
    let table = out::table(&["pack", "rules", "added", "covers"], packs::all().map(row));
    say(table + "\nSee a pack's rules with `steerhook list PACK`, and add it with `steerhook add PACK`.")
}
