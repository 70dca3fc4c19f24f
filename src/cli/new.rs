//! `steerhook new`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::out;
use crate::host::disk;
use crate::lua;

/// Start a rule from a template
#[derive(clap::Args)]
#[command(after_help = "Example:\n  steerhook new use-pnpm\n  steerhook new protect-main --lua")]
pub struct Args {
    /// The rule's name, which is also its file's
    name: String,
    /// Give it a Lua predicate, and set up completion for editors
    #[arg(long)]
    lua: bool,
}

const PLAIN: &str = r#"---
name: {name}
event: bash
pattern: ^old-tool\b
action: block
examples:
  block: ["old-tool build", "cd app && old-tool"]
  pass: ["echo 'old-tool is gone'"]
  instead: ["new-tool build"]
---
Use `new-tool` instead.
"#;

const WITH_LUA: &str = r#"---
name: {name}
event: bash
pattern: ship-tool
lua: {name}.lua
examples:
  block:
    - { command: "ship-tool --force", branch: main }
  pass:
    - { command: "ship-tool --force", branch: topic }
  instead:
    - { command: "ship-tool", branch: main }
---
Leave out `--force` on the main branch.
"#;

const PREDICATE: &str = r#"-- Runs only when the rule's pattern has matched. Return block(), warn(), ask() or nothing.
for _, command in ipairs(shell.find("ship-tool")) do
  if command:has_flag("-f", "--force") and git.branch() == "main" then
    return block()
  end
end
"#;

/// For lua-language-server, which most editors use.
const EDITOR_SETTINGS: &str = r#"{
  "runtime.version": "Lua 5.4",
  "runtime.path": ["lib/?.lua", "?.lua"],
  "runtime.builtin": { "io": "disable", "debug": "disable", "package": "disable" },
  "workspace.library": [".lua"]
}
"#;

pub fn run(args: &Args) -> Result<bool> {
    let name = args.name.strip_suffix(".md").unwrap_or(&args.name);
    let valid =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_. ".contains(c));
    ensure!(valid, "`{name}` cannot name a rule; use letters, digits and `-`, and begin with a letter or a digit");
    let folder = super::rules_folder()?;
    let rule = folder.join(format!("{name}.md"));
    let mut files = vec![(rule.clone(), if args.lua { WITH_LUA } else { PLAIN }.replace("{name}", name))];
    if args.lua {
        files.insert(0, (folder.join(format!("{name}.lua")), PREDICATE.to_owned()));
    }
    for (path, _) in &files {
        ensure!(path.symlink_metadata().is_err(), "{} already exists", path.display());
    }
    let mut text = String::new();
    for (path, contents) in &files {
        disk::save(path, contents.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;
        text += &format!("Created {}\n", out::path(path));
    }
    if args.lua {
        set_up_editor(&folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        text += &format!("Open {} in an editor with lua-language-server to get completion.\n", out::path(&folder));
    }
    out::say(&format!(
        "{text}Edit it, then run: steerhook test {}",
        out::harmless(&shell_words::quote(&rule.to_string_lossy()))
    ))
    .map(|()| true)
}

fn set_up_editor(folder: &Path) -> std::io::Result<()> {
    for (name, bytes) in crate::copies::embedded(&lua::BUNDLED, Path::new("")) {
        disk::save(&folder.join(".lua").join(name), bytes)?;
    }
    let settings = folder.join(".luarc.json");
    if settings.exists() { Ok(()) } else { disk::save(&settings, EDITOR_SETTINGS.as_bytes()) }
}
