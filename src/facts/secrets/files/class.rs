//! Which files hold credentials, judged by their paths alone: by a name that counts in any folder, or by a place where
//! a program keeps them. `data/secret-files.yaml` has both, and their letter case is ignored on every platform.

use super::listed::{self, CREDENTIAL_PLACES};
use crate::effects::Call;
use crate::facts::secrets::label;
use crate::facts::secrets::text::names::is_secret_word;
use crate::text::paths;
use crate::world::{disk, glob};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Plain,
    /// A pattern such as `.env.example`, or an exception of the user's. Its values are no secrets.
    Public,
    /// An app's settings, such as `config.json`. It counts if git ignores it and it holds a key.
    Local,
    /// A startup file or a program's settings. It counts if it holds a key.
    Settings,
    /// Its name or place hints at secrets. It counts if it holds a key, and reading it is never approved.
    Suspect,
    /// It is guarded whatever it holds.
    Credentials,
}

/// Whether the file, or all that is in the folder, is credentials.
pub fn is_credentials(call: &Call, path: &str) -> bool {
    classify(call, path) == Class::Credentials
}

/// The same without the user's lists.
pub fn is_credential_file(path: &str, home: Option<&str>) -> bool {
    as_shipped(path, home) == Class::Credentials
}

pub fn classify(call: &Call, path: &str) -> Class {
    let lists = &call.config.secrets;
    let class =
        if is_among(call, &lists.files, path) { Class::Credentials } else { as_shipped(path, call.host.files.home()) };
    if class != Class::Plain && is_among(call, &lists.not_files, path) { Class::Public } else { class }
}

/// Whether these lines of a `.gitignore` name the path. They start from the project, or else from `~` or the root.
fn is_among(call: &Call, lines: &[String], path: &str) -> bool {
    let names_it = |line: &&String| {
        let glob = line.trim_start_matches('!').trim_end_matches('/').trim_start_matches("./");
        let fits = |place: &str| match glob.contains('/') {
            true => glob::matches(glob.trim_start_matches('/'), place.trim_start_matches('/')),
            false => glob::matches(glob, paths::basename(place)),
        };
        paths::ancestors(&label(call, path)).any(fits) || paths::is_absolute(glob) && paths::ancestors(path).any(fits)
    };
    lines.iter().rfind(names_it).is_some_and(|line| !line.starts_with('!'))
}

/// Whether it lies among the copies that steerhook keeps, which are of keys and `.env` files too.
pub fn is_copy(path: &str) -> bool {
    let holds_it = |state: std::path::PathBuf| paths::is_within(path, &paths::from_native(&state.join("copies")));
    path.contains("/copies") && disk::state_folder().is_some_and(holds_it)
}

/// Whether a file of this name is source text, a document or a picture, wherever it lies. Nearly every file is, so a
/// walk asks this first. The user's lines can name any file.
pub fn is_source(call: &Call, name: &str) -> bool {
    call.config.secrets.files.is_empty() && has_source_name(name)
}

fn has_source_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| listed::source(extension)) && !name.ends_with("wp-config.php")
}

fn as_shipped(path: &str, home: Option<&str>) -> Class {
    if is_copy(path) {
        return Class::Credentials;
    } else if has_source_name(path) {
        return Class::Plain;
    }
    let path = path.to_ascii_lowercase();
    let name = paths::basename(&path);
    match classify_name(name, &path).max(classify_place(&path, home)) {
        Class::Plain => Class::Plain,
        _ if is_template(name) => Class::Public,
        class => class,
    }
}

/// A pattern for a file of credentials. `example.com.key`, `default.tfstate` and `.env.default.local` are the real
/// thing.
fn is_template(name: &str) -> bool {
    let is_marker = |word| listed::templates(word) || matches!(word, "default" | "defaults") && listed::env_files(name);
    let is_real = listed::keys(name) || name.ends_with(".tfstate") || name.ends_with(".local");
    !is_real && name.split(|letter: char| !letter.is_ascii_alphabetic()).any(is_marker)
}

fn classify_name(name: &str, path: &str) -> Class {
    let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    let holds_data = listed::data(name) || listed::tables(name);
    let mut words = stem.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let (first, last) = (words.next().unwrap_or_default(), words.next_back());
    let is_hint = |last: &str| {
        is_secret_word(last) && path != "/etc/passwd"
            || matches!(last, "tokens" | "passwords" | "key" | "keys" | "env") && name != last
    };
    let may_hold_token = holds_data || matches!(extension, "" | "bak" | "old" | "orig" | "backup");
    if listed::keys(name) {
        let is_public = listed::certificates(name) && (stem.contains("pub") || !name.contains("key"));
        if is_public { Class::Settings } else { Class::Credentials }
    } else if listed::env_files(name) || listed::credentials(name) || name == "environ" && path.starts_with("/proc/") {
        Class::Credentials
    } else if holds_data && listed::translations(path) {
        Class::Plain
    } else if holds_data && listed::named_for_secrets(name) {
        if listed::about_secrets(name) || path.contains("/.github/") { Class::Settings } else { Class::Credentials }
    } else if may_hold_token && is_hint(last.unwrap_or(first)) || listed::hints(name) || holds_anything(path) {
        Class::Suspect
    } else if listed::settings(name) {
        Class::Settings
    } else if listed::data(name) && (listed::local_first_words(first) || last.is_some_and(listed::local_last_words))
        || listed::scripts(name) && listed::scripts_of_variables(stem)
    {
        Class::Local
    } else {
        Class::Plain
    }
}

/// A folder of secrets, a disk, or a process's memory.
fn holds_anything(path: &str) -> bool {
    match path.strip_prefix("/dev/") {
        Some(name) => !(matches!(name, "null" | "zero" | "stdin" | "random" | "urandom") || name.starts_with("fd/")),
        None if path.starts_with("/proc/") => path == "/proc/kcore" || path.ends_with("/mem"),
        None => listed::hint_folders(path),
    }
}

/// Without a Windows drive, and without the `/private` that macOS puts before `/etc`.
fn from_root(path: &str) -> &str {
    let path = if path.find(":/") == Some(1) { &path[2..] } else { path };
    path.strip_prefix("/private").filter(|rest| rest.starts_with("/etc") || rest.starts_with("/var")).unwrap_or(path)
}

/// What follows the home folder in a path: the user's own, anyone else's, or one on another machine.
fn from_home<'a>(path: &'a str, home: Option<&str>) -> Option<&'a str> {
    if let Some(rest) = home.and_then(|home| paths::relative(path, &home.to_ascii_lowercase())) {
        return Some(rest);
    }
    let path = from_root(path);
    match listed::HOMES.iter().find_map(|start| path.strip_prefix(start)) {
        Some(rest) => Some(rest.split_once('/').map_or("", |(_, rest)| rest)),
        None if paths::is_absolute(path) => paths::relative(path, "/root"),
        None => Some(path),
    }
}

/// The longest place that fits decides.
fn listed_place(path: &str) -> Option<Class> {
    paths::ancestors(path).find_map(|place| match place {
        _ if listed::credential_places(place) => Some(Class::Credentials),
        _ if listed::settings_places(place) => Some(Class::Settings),
        _ => listed::plain_places(place).then_some(Class::Plain),
    })
}

fn classify_place(path: &str, home: Option<&str>) -> Class {
    let in_home = from_home(path, home).filter(|rest| listed::kept_by_programs(rest));
    let own = in_home.or(Some(from_root(path)).filter(|path| is_system(path))).and_then(listed_place);
    // Elsewhere, `.aws/` and `.npmrc` are as often a project's plain settings.
    let elsewhere = path.match_indices("/.").filter_map(|(at, _)| listed_place(&path[at + 1..]));
    match own {
        Some(class) if class != Class::Plain => class,
        None if in_home.is_some_and(|rest| rest.starts_with('.')) => Class::Settings,
        _ => elsewhere.max().map_or(Class::Plain, |class| class.min(Class::Settings)),
    }
}

fn is_system(path: &str) -> bool {
    ["/etc", "/run", "/var/run", "/library", "/windows"].iter().any(|folder| paths::is_within(path, folder))
}

/// Whether a folder has well-known stores of credentials beneath it, as a home folder, `~/.config` and `/etc` have.
pub fn lies_above_stores(call: &Call, folder: &str) -> bool {
    let (home, lower) = (call.host.files.home(), folder.to_ascii_lowercase());
    let rest = from_home(&lower, home).unwrap_or(from_root(&lower));
    let may_be_listed = rest.starts_with(['.', '/']) || rest.starts_with("library") || rest.starts_with("appdata");
    home.is_some_and(|home| paths::is_within(home, folder))
        || matches!(rest, "" | "/" | "/home" | "/users")
        || paths::is_within(rest, "/proc")
        || may_be_listed && CREDENTIAL_PLACES.iter().any(|place| paths::is_within(place, rest))
}

/// Whether a glob is aimed at credentials, as `.en*` and `~/.a*/*` are, and `*` and `*.json` are not.
pub fn aims_at_credentials(call: &Call, glob: &str) -> bool {
    let lower = glob.to_ascii_lowercase();
    let (name, rest) = (paths::basename(&lower), from_home(&lower, call.host.files.home()).unwrap_or(&lower));
    // `*` leaves hidden names out, so only a glob that spells the dot reaches those.
    let is_hidden = name.starts_with('.');
    let is_narrow = is_hidden || name.matches(char::is_alphabetic).count() >= 2;
    let finds = |sample: &&str| sample.starts_with('.') == is_hidden && fast_glob::glob_match(name, sample);
    let reaches =
        |place: &&str| fast_glob::glob_match(rest, place) || fast_glob::glob_match(rest, format!("{place}/x"));
    is_credentials(call, &glob.replace('*', ""))
        || is_credentials(call, &glob.replace(['*', '?'], "x"))
        || is_narrow && listed::SAMPLES.iter().any(finds)
        || rest.starts_with("/proc/") && ["/proc/1/environ", "/proc/self/environ"].iter().any(reaches)
        || (rest.starts_with('.') || is_system(rest)) && CREDENTIAL_PLACES.iter().any(reaches)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stores_are_known_on_every_platform() {
        let windows = Some("C:/Users/Dev");
        assert!(is_credential_file("C:/Users/Dev/AppData/Roaming/GitHub CLI/hosts.yml", windows));
        assert!(is_credential_file("c:/users/dev/.SSH/deploy", windows));
        assert!(is_credential_file("/Users/dev/Library/Keychains/login.keychain-db", None));
        assert!(is_credential_file("/private/etc/master.passwd", None));
        assert!(!is_credential_file("C:/Users/Dev/AppData/Roaming/Code/User/keybindings.json", windows));
    }

    #[test]
    fn the_longest_place_decides_and_a_project_is_no_home() {
        let class = |path| classify_place(path, Some("/h"));
        assert_eq!(class("/h/.ssh/deploy"), Class::Credentials);
        assert_eq!(class("/h/.ssh/config.d/office"), Class::Plain);
        assert_eq!(class("/h/.npmrc"), Class::Credentials);
        assert_eq!(class("/h/app/.npmrc"), Class::Settings);
        assert_eq!(class("/h/app/.aws/task.json"), Class::Settings);
    }

    #[test]
    fn every_listed_place_is_in_lower_case() {
        let places = [CREDENTIAL_PLACES, listed::SETTINGS_PLACES, listed::PLAIN_PLACES].concat();
        assert!(places.iter().all(|place| *place == place.to_lowercase() && !place.ends_with('/')));
    }
}
