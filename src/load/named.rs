//! The rules that a command's arguments stand for: files and folders, or the names of rules and packs.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::Contents;
use super::{config, lint, project_origin, rules_folder, scan, shipped, user_origin};
use crate::rules::packs::{self, Pack, ShippedRule};
use crate::rules::set::Source;
use crate::rules::{Entry, Origin, Rule, Rules};
use crate::text::diagnostic::did_you_mean;
use crate::text::paths;
use crate::world::disk;

/// The rules in these files and folders. A file that is named must be a rule.
pub fn from_paths(paths: &[PathBuf]) -> io::Result<Rules> {
    let (mut rules, mut has_config) = (Rules::default(), false);
    for path in paths {
        path.metadata().map_err(|it| io::Error::new(it.kind(), format!("cannot read {}: {it}", path.display())))?;
        if super::is_rules_folder(path) {
            let own = super::of_user(path.to_owned());
            rules.entries.extend(own.entries);
            rules.warnings.extend(own.warnings);
            (rules.config, has_config) = (own.config, true);
            continue;
        }
        let origin = origin_of(path);
        add_entries(path, &origin, &mut rules)?;
        // The first folder that has programs or a `config.yaml` serves all the rules. A project has no say in that.
        let folder = if origin.project.is_some() { rules_folder() } else { Some(origin.folder.clone()) };
        if let Some(origin) = folder.filter(|folder| !has_config && is_configured(folder)).map(user_origin) {
            let header = Contents::support_only(&origin).into_entries(&origin, &mut rules.entries);
            rules.warnings.extend(header.warnings);
            (rules.config, has_config) = (Arc::new(header.config), true);
        }
    }
    for project in paths.iter().filter_map(|path| project_of(path)) {
        rules.add_programs_of_project(&Contents::support_only(&project_origin(&project)).header.config);
    }
    Ok(rules)
}

fn add_entries(path: &Path, origin: &Arc<Origin>, Rules { entries, warnings, .. }: &mut Rules) -> io::Result<()> {
    // A project's rule is read only if its real path shows it to be in the project.
    let path = &if origin.project.is_some() { std::path::absolute(path)? } else { path.to_owned() };
    if origin.project.is_some() && disk::is_same_place(path, &origin.folder) {
        let header = Contents::afresh(origin).into_entries(origin, entries);
        entries.extend(shipped::entries(header.shipped, origin));
        warnings.extend(header.warnings);
    } else if path.is_dir() {
        for found in scan::folder(path) {
            match found.read(path, origin) {
                Some(rule) => entries.push(rule.into()),
                None => warnings.extend(lint::passed_over_file(&path.join(found.path))),
            }
        }
    } else {
        let cause = "this file has no frontmatter; a rule begins with a line of `---`";
        entries.push(Rule::read(path, origin).unwrap_or_else(|| Rule::unreadable(path, origin, cause)).into());
    }
    Ok(())
}

/// The same, where an argument may also name a rule or a pack. A path that holds rules comes first.
pub fn from_arguments(arguments: &[PathBuf], cwd: &str) -> io::Result<Rules> {
    // A project may well have a folder of its own that is called `cloud` or `secrets`.
    let holds_rules = |folder: &Path| scan::sample(folder, &Arc::default()).any(|rule| rule.first_error().is_none());
    let is_pack = |argument: &Path| argument.to_str().and_then(packs::named).is_some() && !holds_rules(argument);
    let (names, mut paths): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(|it| !it.exists() || is_pack(it));
    // A folder's hidden names are passed over, but whoever names a project means its rules.
    let mut of_projects = Vec::from_iter(paths.iter().map(|path| path.join(".claude").join("steerhook")));
    of_projects.retain(|folder| folder.is_dir() && !paths.iter().any(|path| disk::is_same_place(path, folder)));
    paths.extend(of_projects);
    let mut rules = from_paths(&paths)?;
    if names.is_empty() {
        return Ok(rules);
    }

    let here = super::nameable(cwd);
    let (mut named, mut not_added) = (Vec::new(), Vec::new());
    for name in names.iter().map(|name| name.to_string_lossy()) {
        let (found, shipped) = (find(&here, &name), shipped_rules(&name));
        if found.is_empty() && shipped.is_empty() {
            let message = format!("`{name}` is no file, folder, rule or pack; {}", advice(&here, &name));
            return Err(io::Error::new(ErrorKind::NotFound, message));
        }
        for rule in shipped {
            if found.iter().all(|entry| entry.name != rule.name) && !not_added.contains(&rule.name) {
                not_added.push(rule.name);
            }
        }
        named.extend(found.into_iter().filter_map(|entry| here.entries.element_offset(entry)));
    }
    if paths.is_empty() {
        rules.config = here.config;
    }
    rules.entries.extend(here.entries.into_iter().zip(0..).filter(|(_, at)| named.contains(at)).map(|(it, _)| it));
    rules.entries.extend(not_added.iter().filter_map(|name| shipped::entry(name, rules_folder())));
    Ok(rules)
}

/// The rules of the pack with this name, or else the one shipped rule.
fn shipped_rules(name: &str) -> Vec<ShippedRule> {
    packs::named(name).map_or_else(|| packs::rule(name).into_iter().collect(), |pack| pack.rules().collect())
}

/// The rules with this name; or else those in this pack, or at this path in their folder.
pub fn find<'a>(rules: &'a Rules, name: &str) -> Vec<&'a Entry> {
    let is_at = |entry: &Entry| match &entry.source {
        Source::File(path) => Path::new(&**path).starts_with(name) || Path::new(&**path).with_extension("") == *name,
        _ => false,
    };
    // An ejected rule keeps its pack.
    let is_in_pack = |entry: &Entry| {
        entry.pack == name || name.trim_end_matches(".md").split_once('/') == Some((&entry.pack, &entry.name))
    };
    let is_file = |entry: &Entry| entry.rule().is_some_and(|rule| disk::is_same_place(&rule.path, Path::new(name)));
    // A project's rule of the same name must not make the user's own hard to reach.
    let tries: [&dyn Fn(&&Entry) -> bool; 4] = [
        &|entry| entry.name == name && entry.origin.project.is_none(),
        &|entry| entry.name == name,
        &|entry| !name.is_empty() && (is_in_pack(entry) || is_at(entry)),
        &|entry| Path::new(name).is_file() && is_file(entry),
    ];
    let mut found = tries.into_iter().map(|test| Vec::from_iter(rules.entries.iter().filter(test)));
    found.find(|entries| !entries.is_empty()).unwrap_or_default()
}

/// What to say about a name that [`find`] does not know.
pub fn advice(rules: &Rules, name: &str) -> String {
    if let Some(ShippedRule { pack, .. }) = shipped_rules(name).first() {
        return format!("it is shipped, and `steerhook add {pack}` adds it");
    }
    let shipped = packs::all().map(|pack| pack.name).chain(packs::all().flat_map(Pack::rules).map(|rule| rule.name));
    let known = rules.entries.iter().map(|entry| &*entry.name).chain(Vec::from_iter(shipped));
    did_you_mean(name, known).unwrap_or("`steerhook list` shows the rules, and `steerhook packs` the packs".into())
}

/// Whose rule, or folder of rules, lies at this path.
pub fn origin_of(path: &Path) -> Arc<Origin> {
    project_of(path).map_or_else(|| user_origin(folder_for(path)), |root| project_origin(&root))
}

/// The project whose `.claude` holds this rule or folder of rules. The user's own folder is no project's.
pub fn project_of(path: &Path) -> Option<String> {
    let given = paths::normalize(&paths::from_native(&std::path::absolute(path).ok()?));
    let real = disk::real_path(&given);
    let is_rules = |part: &&str| {
        let name = paths::basename(part);
        paths::parent(part).map(paths::basename) == Some(".claude")
            && (name == "steerhook" || name.starts_with("hookify."))
    };
    let root = paths::parent(paths::parent(paths::ancestors(&given).chain(paths::ancestors(&real)).find(is_rules)?)?)?;
    let homes = [rules_folder(), std::env::home_dir().map(|home| home.join(".claude/steerhook"))];
    let is_users = homes.iter().flatten().any(|own| disk::is_same_place(own, &project_origin(root).folder));
    if is_users { None } else { Some(disk::real_path(root)) }
}

fn is_configured(folder: &Path) -> bool {
    folder.join("programs").is_dir() || folder.join(config::FILE).exists()
}

/// The folder whose `lib/`, `programs/` and `config.yaml` serve a draft: its own, or else the installed one.
pub fn folder_for(path: &Path) -> PathBuf {
    let parent = path.parent().filter(|parent| parent != &"").unwrap_or(Path::new("."));
    let own = if path.is_dir() { path } else { parent };
    let Some(installed) = rules_folder().and_then(|folder| folder.canonicalize().ok()) else { return own.to_owned() };
    let is_installed = path.canonicalize().is_ok_and(|real| real.starts_with(&installed));
    if !is_installed && (own.join("lib").is_dir() || is_configured(own)) { own.to_owned() } else { installed }
}
