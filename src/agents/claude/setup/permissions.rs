//! The user's own `deny` and `ask` rules, from every settings file and from the client's command line.

use std::path::Path;

use serde_json::Value;

use super::{client, layers};
use crate::agents::config_folder;
use crate::agents::json::items;
use crate::agents::setup::file::SettingsFile;
use crate::text::paths;
use crate::world::event::Event;
use crate::world::{Git, Restricted, Restriction, git};

/// A file that the client ignores for a mistake counts too, since it still says what the user wants.
pub fn restrictions(event: &Event) -> Vec<Restriction> {
    let start = event.launch_dir.as_ref().unwrap_or(&event.cwd);
    let mut files: Vec<_> = layers::files(Path::new(start)).into_iter().map(|(_, file)| file).collect();
    // "Don't ask again" and `/permissions` write to the main checkout, whichever worktree the session is in.
    let repositories = git::Repositories::default();
    if let Some(root) = repositories.root(start).filter(|root| repositories.is_worktree(root)) {
        files.push(SettingsFile::read(&Path::new(&repositories.main_root(&root)).join(".claude/settings.local.json")));
    }
    let options = client::options().unwrap_or_default();
    for given in ["--settings", "--managed-settings"].into_iter().flat_map(|it| client::values_of(&options, it)) {
        let (path, is_json) = (Path::new(start).join(given), given.starts_with('{'));
        files.push(if is_json { SettingsFile::parse(&path, given.to_owned()) } else { SettingsFile::read(&path) });
    }

    let mut all = Vec::new();
    for file in files.into_iter().flatten() {
        let rules = ["deny", "ask"].into_iter().flat_map(|list| items(&file.values["permissions"][list]));
        let folder = paths::from_native(file.path.parent().unwrap_or(&file.path));
        all.extend(rules.filter_map(Value::as_str).flat_map(|rule| read(rule, &folder, event)));
    }
    for list in ["--disallowedTools", "--disallowed-tools"].into_iter().flat_map(|it| client::values_of(&options, it)) {
        all.extend(rules_in(list).flat_map(|rule| read(rule, start, event)));
    }
    all
}

/// The rules of a list that blanks or commas part, where those may also stand in a rule's brackets.
fn rules_in(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    list.split(move |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0 && matches!(letter, ' ' | ',')
    })
}

/// A rule without brackets is about one tool, for which the client applies it whatever a hook says.
fn read(rule: &str, own_folder: &str, event: &Event) -> Vec<Restriction> {
    let Some((tool, text)) = rule.trim().strip_suffix(')').and_then(|rule| rule.split_once('(')) else {
        return Vec::new();
    };
    let text = text.trim().replace("\\(", "(").replace("\\)", ")");
    let files = |reading| {
        let restricted = move |(folder, glob)| Restricted::Files { folder, glob, reading };
        places(&text, own_folder, event).into_iter().map(restricted).collect()
    };
    let all = match tool {
        "Bash" | "PowerShell" => {
            vec![Restricted::Command(text.strip_suffix(":*").map_or(text.clone(), |start| format!("{start} *")))]
        }
        "WebFetch" => Vec::from_iter(text.strip_prefix("domain:").map(|it| Restricted::Command(format!("*://{it}*")))),
        "Read" | "Grep" | "Glob" => files(true),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => files(false),
        _ => Vec::new(),
    };
    all.into_iter().map(|on| Restriction { written: rule.to_owned(), on }).collect()
}

/// Each folder that a path may begin at, with the glob from there. Clients have differed on this, so all readings count.
fn places(path: &str, own_folder: &str, event: &Event) -> Vec<(String, String)> {
    let start = event.launch_dir.as_ref().unwrap_or(&event.cwd);
    let root = paths::ancestors(start).last().unwrap_or("/");
    let home = std::env::home_dir().map(|home| paths::from_native(&home)).unwrap_or_default();
    let config = config_folder().map(|folder| paths::from_native(&folder)).unwrap_or_default();
    let from = |folders: &[&str], glob: &str| folders.iter().map(|it| ((*it).to_owned(), glob.to_owned())).collect();
    let mut places: Vec<(String, String)> = if let Some(rest) = path.strip_prefix("//") {
        match rest.split_once('/').filter(|(drive, _)| paths::is_windows(start) && drive.len() == 1) {
            Some((drive, rest)) => from(&[&format!("{}:/", drive.to_uppercase())], rest),
            None => from(&[root], rest),
        }
    } else if let Some(rest) = path.strip_prefix("~/") {
        from(&[&home], rest)
    } else if let Some(rest) = path.strip_prefix('/') {
        let project = own_folder.strip_suffix("/.claude").filter(|_| own_folder != config).unwrap_or(own_folder);
        from(&[project, start, root], rest)
    } else {
        let rest = path.strip_prefix("./").unwrap_or(path);
        [from(&[start, &event.cwd], rest), from(&[start, &event.cwd], &format!("**/{rest}"))].concat()
    };
    places.dedup();
    places
}
