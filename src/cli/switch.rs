//! `steerhook enable` and `steerhook disable`.

use anyhow::{Context, Result, bail};

use super::out;
use crate::diagnostic::did_you_mean;
use crate::host::disk;
use crate::rule::{Rule, frontmatter};

#[derive(clap::Args)]
pub struct Args {
    /// Names of rules, or of a pack or folder that holds them
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
}

pub fn run(args: &Args, enabled: bool) -> Result<bool> {
    let rules = super::rules(&[], &super::cwd())?;
    let mut chosen: Vec<&Rule> = Vec::new();
    for name in &args.names {
        let by_path = |rule: &&Rule| {
            let path = rule.path.strip_prefix(&rule.origin.folder).unwrap_or(&rule.path);
            !name.is_empty() && (path.starts_with(name) || path.with_extension("") == *name)
        };
        let mut found: Vec<&Rule> = rules.iter().filter(|rule| rule.name == *name).collect();
        // A project's rule of the same name must not make the user's own hard to reach.
        if found.iter().any(|rule| rule.origin.project.is_none()) {
            found.retain(|rule| rule.origin.project.is_none());
        }
        match found[..] {
            [] => found = rules.iter().filter(by_path).collect(),
            [_] => {}
            _ => bail!(
                "several rules are named `{name}`; name one by its path in the rules folder: {}",
                found.iter().map(|rule| out::path(&rule.path)).collect::<Vec<_>>().join(", ")
            ),
        }
        if found.is_empty() {
            let help = did_you_mean(name, rules.iter().map(|rule| rule.name.as_str()));
            bail!(
                "there is no rule named `{name}`; {}",
                help.unwrap_or_else(|| "`steerhook list` shows them".to_owned())
            );
        }
        chosen.extend(found);
    }
    let word = if enabled { "enabled" } else { "disabled" };
    for rule in chosen {
        let failed = || format!("cannot change {}", rule.path.display());
        let before = std::fs::read_to_string(&rule.path).with_context(failed)?;
        let after = frontmatter::with_enabled(&before, enabled)
            .with_context(|| format!("{}: it has no frontmatter", failed()))?;
        let already =
            rule.enabled == enabled && rule.first_error().is_none_or(|problem| problem.line != rule.line_of("enabled"));
        if !already {
            disk::save(&rule.path, after.as_bytes()).with_context(failed)?;
        }
        out::say(&format!("{} is {}{word}.", out::harmless(&rule.name), if already { "already " } else { "" }))?;
    }
    Ok(true)
}
