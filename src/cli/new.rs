//! `steerhook new`. In a template, `{name}` stands for the rule's name.

use anyhow::{Result, ensure};

use super::{out, save, target};
use crate::load::{self, settings};
use crate::lua;

/// Start a rule from a template
#[derive(clap::Args)]
#[command(after_help = "Example:\n  steerhook new use-pnpm\n  steerhook new protect-main --lua --project")]
pub struct Args {
    /// The rule's name, which is also its file's
    name: String,
    /// Give it a Lua predicate, and set up completion for editors
    #[arg(long)]
    lua: bool,
    /// Make it run a linter on the changed files, at the end of each turn
    #[arg(long, conflicts_with = "lua")]
    check: bool,
    /// Put it in this project's .claude/steerhook, for everyone who works on it
    #[arg(long)]
    project: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let name = args.name.strip_suffix(".md").unwrap_or(&args.name).trim_end();
    let valid =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
    ensure!(valid, "`{name}` cannot name a rule; use letters, digits and `-`, and begin with a letter or a digit");
    let (target, _lock) = (target::find(args.project)?, settings::lock()?);
    // A template must not take the place of a guard.
    let is_shipped = load::ON_BY_DEFAULT.contains(&name)
        || target::rules(&target).entries.iter().any(|entry| entry.is_shipped() && entry.name == name);
    ensure!(!is_shipped, "`{name}` is a shipped rule; choose another name, or run `steerhook eject {name}`");
    let templates = match args {
        Args { lua: true, .. } => {
            vec![("lua", include_str!("templates/predicate.lua")), ("md", include_str!("templates/lua.md"))]
        }
        Args { check: true, .. } => vec![("md", include_str!("templates/check.md"))],
        _ => vec![("md", include_str!("templates/plain.md"))],
    };
    let files = templates.iter().map(|(extension, text)| (target.folder.join(format!("{name}.{extension}")), text));
    for (path, _) in files.clone() {
        ensure!(path.symlink_metadata().is_err(), "{} already exists", path.display());
    }
    let mut text = String::new();
    for (path, template) in files {
        save(&path, template.replace("{name}", name))?;
        text += &format!("Created {}\n", out::path(path));
    }
    if args.lua {
        let (types, settings) = (target.folder.join(".lua"), target.folder.join(".luarc.json"));
        super::embedded(&lua::BUNDLED).iter().try_for_each(|(name, bytes)| save(&types.join(name), bytes))?;
        save(&types.join(".gitignore"), "*\n")?;
        if !settings.exists() {
            save(&settings, include_str!("templates/luarc.json"))?;
        }
        text +=
            &format!("Open {} in an editor with lua-language-server to get completion.\n", out::path(&target.folder));
    }
    out::say(format!("{text}Edit it, then run: steerhook test {}", out::harmless(&shell_words::quote(name))))?;
    target::remind(&target)
}
