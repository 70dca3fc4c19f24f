//! Which files hold credentials, judged by their paths alone. Letter case is ignored on every platform.
//!
//! Names that count in any folder are here. The places of particular programs are listed in `places.txt`.

use std::sync::LazyLock;

use super::names::is_secret_word;
use crate::paths;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Plain,
    /// A startup file or a program's settings. It counts if it holds a key.
    Settings,
    /// Its name or place hints at secrets. It counts if it holds a key, and reading it is never approved.
    Suspect,
    /// It is guarded whatever it holds.
    Credentials,
}

static PLACES: LazyLock<Vec<(&str, Class)>> = LazyLock::new(|| {
    let mut places = Vec::new();
    let mut class = Class::Plain;
    for line in include_str!("places.txt").lines() {
        match line {
            "[credentials]" => class = Class::Credentials,
            "[settings]" => class = Class::Settings,
            "[plain]" => class = Class::Plain,
            _ if line.is_empty() || line.starts_with('#') => {}
            _ => places.push((line, class)),
        }
    }
    places
});

/// Whether the file, or all that is in the folder, is credentials.
pub fn is_credential_file(path: &str, home: Option<&str>) -> bool {
    classify(path, home) == Class::Credentials
}

pub(super) fn classify(path: &str, home: Option<&str>) -> Class {
    if is_source(paths::basename(path)) {
        return Class::Plain;
    }
    let path = path.to_ascii_lowercase();
    let name = paths::basename(&path);
    if is_template(name) {
        return Class::Plain;
    }
    let by_name = classify_name(name, &path);
    classify_place(&path, home).map_or(by_name, |by_place| by_place.max(by_name))
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Source text, documents, pictures and public keys: nearly every file, so a walk asks this first.
#[rustfmt::skip]
pub(super) fn is_source(name: &str) -> bool {
    let is_source = matches!(extension(name),
        "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "vue" | "svelte" | "astro" | "css" | "scss"
        | "py" | "pyi" | "pyc" | "rb" | "erb" | "go" | "rs" | "java" | "kt" | "scala" | "swift" | "dart" | "cs" | "php"
        | "c" | "h" | "cc" | "cpp" | "hpp" | "lua" | "ex" | "exs" | "zig" | "proto" | "graphql" | "sql" | "tf"
        | "md" | "mdx" | "rst" | "html" | "svg" | "png" | "jpg" | "gif" | "map" | "snap" | "lock" | "pub");
    is_source && name != "wp-config.php"
}

pub(super) fn is_key_file(name: &str) -> bool {
    is_key_extension(extension(name))
}

fn is_key_extension(extension: &str) -> bool {
    matches!(extension, "pem" | "key" | "p8" | "p12" | "pfx" | "ppk" | "jks" | "keystore" | "kdbx" | "keytab")
}

#[rustfmt::skip]
pub(super) fn is_data(name: &str) -> bool {
    matches!(extension(name),
        "json" | "yml" | "yaml" | "toml" | "ini" | "conf" | "cfg" | "properties" | "tfvars" | "tfstate")
}

/// `.env`, `.env.local`, `prod.env` and their like.
pub(super) fn is_env_file(name: &str) -> bool {
    let has_suffix = name.strip_prefix(".env").is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    has_suffix || name.ends_with(".env") || name.starts_with(".envrc") || matches!(name, ".flaskenv" | ".dev.vars")
}

/// Teams commit files such as `.env.development` for their defaults. `.env` and `.env.local` are each person's own.
pub(super) fn may_be_shared(name: &str) -> bool {
    is_env_file(name) && name != ".env" && !name.ends_with(".local")
}

/// A pattern for a file of credentials, such as `.env.example`.
pub(super) fn is_template(name: &str) -> bool {
    // `example.com.key`, `default.tfstate` and `.env.default.local` are the real thing.
    if is_key_file(name) || matches!(extension(name), "tfstate" | "local") {
        return false;
    }
    let is_marker = |word| {
        matches!(word, "example" | "examples" | "sample" | "template" | "tmpl" | "tpl" | "dist" | "schema")
            || matches!(word, "default" | "defaults") && is_env_file(name)
    };
    name.split(|letter: char| !letter.is_ascii_alphabetic()).any(is_marker)
}

#[rustfmt::skip]
const CREDENTIAL_NAMES: [&str; 18] = [
    ".netrc", "_netrc", ".pgpass", ".my.cnf", ".mylogin.cnf", ".pypirc", ".git-credentials", ".htpasswd",
    ".vault-token", ".vault_pass", ".s3cfg", ".boto", ".dockercfg", ".secrets", ".databrickscfg", ".sentryclirc",
    "kubeconfig", "login data",
];

fn classify_name(name: &str, path: &str) -> Class {
    let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""));
    if is_key_extension(extension) {
        let is_certificate = ["cert", "chain", "crt", "bundle"].iter().any(|word| stem.contains(word))
            || stem.split(['-', '_', '.']).any(|word| word == "ca");
        let is_public = stem.contains("pub") || is_certificate && !name.contains("key") && extension == "pem";
        return if is_public { Class::Settings } else { Class::Credentials };
    }
    let is_credentials = is_env_file(name)
        || CREDENTIAL_NAMES.contains(&name)
        || matches!(extension, "tfstate" | "kubeconfig")
        || name.contains(".tfstate.")
        || ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|start| name.starts_with(start))
        || name.starts_with("ssh_host_") && name.ends_with("_key")
        || name == "environ" && path.starts_with("/proc/");
    if is_credentials {
        return Class::Credentials;
    }
    let holds_data = is_data(name) || matches!(extension, "txt" | "xml" | "csv");
    if holds_data && is_named_for_secrets(stem, extension) {
        // Translations and workflows are named for what they are about, sealed secrets are encrypted, and a test's are made up.
        let is_about = ["/locale/", "/locales/", "/i18n/", "/.github/"].iter().any(|folder| path.contains(folder))
            || ["sealed", "external", ".enc", "sops"].iter().any(|word| stem.contains(word))
            || ["test", "fake", "mock"].iter().any(|word| stem.starts_with(word));
        return if is_about { Class::Settings } else { Class::Credentials };
    }
    let last = stem.rsplit(|letter: char| !letter.is_ascii_alphabetic()).find(|word| !word.is_empty()).unwrap_or("");
    let is_copy = matches!(extension, "bak" | "old" | "orig" | "backup");
    let is_hint = is_secret_word(last) && path != "/etc/passwd"
        || matches!(last, "tokens" | "passwords" | "key" | "keys" | "env") && name != last;
    let is_suspect = is_hint && (holds_data || is_copy || extension.is_empty())
        || matches!(extension, "tfvars" | "gpg" | "ovpn")
        || matches!(name, "wp-config.php" | "auth.json" | "local.settings.json" | "sudoers" | "cookies")
        || name.starts_with('.') && name.ends_with("history")
        || name.contains(".pem.")
        || name.contains(".key.")
        || name.ends_with("_rsa")
        || path.contains("/secrets/")
        || path.contains("/.secrets/")
        || is_raw_device(path);
    if is_suspect {
        Class::Suspect
    } else if name.ends_with("profile.ps1") || matches!(name, "mcp.json" | "nuget.config") {
        Class::Settings
    } else {
        Class::Plain
    }
}

fn is_named_for_secrets(stem: &str, extension: &str) -> bool {
    let last = stem.rsplit(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or(stem);
    let is_google_key = stem.starts_with("client_secret")
        || stem.contains("firebase-adminsdk")
        || stem.replace(['-', '_'], "").contains("serviceaccount");
    matches!(last, "secret" | "secrets" | "credentials")
        || stem.starts_with("secrets.")
        || extension == "json" && is_google_key
}

/// A disk or a process's memory, which holds everything.
fn is_raw_device(path: &str) -> bool {
    match path.strip_prefix("/dev/") {
        Some(name) => !(matches!(name, "null" | "zero" | "stdin" | "random" | "urandom") || name.starts_with("fd/")),
        None => path == "/proc/kcore" || path.starts_with("/proc/") && path.ends_with("/mem"),
    }
}

/// Without a Windows drive, and without the `/private` that macOS puts before `/etc`.
fn from_root(path: &str) -> &str {
    let path = path.split_once(":/").filter(|(drive, _)| drive.len() == 1).map_or(path, |_| &path[2..]);
    path.strip_prefix("/private").filter(|rest| rest.starts_with("/etc") || rest.starts_with("/var")).unwrap_or(path)
}

/// What follows the home folder in a path: the user's own, anyone else's, or one on another machine.
fn from_home<'a>(path: &'a str, home: Option<&str>) -> Option<&'a str> {
    if let Some(rest) = home.and_then(|home| paths::relative(path, &home.to_ascii_lowercase())) {
        return Some(rest);
    }
    let path = from_root(path);
    let from_user =
        ["/home/", "/users/", "/c/users/", "/mnt/c/users/", "~"].iter().find_map(|at| path.strip_prefix(at));
    match from_user {
        Some(rest) => Some(rest.split_once('/').map_or("", |(_, rest)| rest)),
        None if paths::is_absolute(path) => paths::relative(path, "/root"),
        None => Some(path),
    }
}

fn listed(path: &str) -> Option<Class> {
    let fits = PLACES.iter().filter(|(place, _)| paths::is_within(path, place));
    fits.max_by_key(|(place, _)| place.len()).map(|(_, class)| *class)
}

fn classify_place(path: &str, home: Option<&str>) -> Option<Class> {
    let is_store = |rest: &&str| rest.starts_with('.') || rest.starts_with("library/") || rest.starts_with("appdata/");
    let in_home = from_home(path, home).filter(is_store);
    let own = match in_home {
        Some(rest) => listed(rest),
        None => Some(from_root(path)).filter(|path| is_system(path)).and_then(listed),
    };
    if own.is_some_and(|class| class != Class::Plain) {
        return own;
    }
    // Elsewhere, `.aws/` and `.npmrc` are as often a project's plain settings.
    let elsewhere = path.match_indices("/.").filter_map(|(at, _)| listed(&path[at + 1..])).max();
    let elsewhere = elsewhere.map(|class| class.min(Class::Settings));
    let is_unknown_dotfile = own.is_none() && in_home.is_some_and(|rest| rest.starts_with('.'));
    if is_unknown_dotfile { Some(Class::Settings) } else { elsewhere }
}

fn is_system(path: &str) -> bool {
    ["/etc", "/run", "/var/run", "/library", "/windows"].iter().any(|folder| paths::is_within(path, folder))
}

/// Whether a folder has well-known stores of credentials beneath it, as a home folder, `~/.config` and `/etc` have.
pub(super) fn lies_above_stores(folder: &str, home: Option<&str>) -> bool {
    let is_above_home = home.is_some_and(|home| paths::is_within(home, folder));
    let folder = folder.to_ascii_lowercase();
    let rest = from_home(&folder, home).unwrap_or(from_root(&folder));
    if is_above_home || matches!(rest, "" | "/" | "/home" | "/users") || paths::is_within(rest, "/proc") {
        return true;
    }
    let may_be_listed = rest.starts_with(['.', '/']) || rest.starts_with("library") || rest.starts_with("appdata");
    may_be_listed && PLACES.iter().any(|(place, class)| *class == Class::Credentials && paths::is_within(place, rest))
}

/// Whether a glob is aimed at credentials, as `.en*` and `~/.a*/*` are, and `*` and `*.json` are not.
pub(super) fn aims_at_credentials(glob: &str, home: Option<&str>) -> bool {
    let glob = glob.to_ascii_lowercase();
    let name = paths::basename(&glob);
    if is_credential_file(&glob.replace('*', ""), home) || is_credential_file(&glob.replace(['*', '?'], "x"), home) {
        return true;
    }
    let samples: &[&str] = if name.starts_with('.') {
        &[".env", ".env.local", ".env.production", ".netrc"]
    } else if name.matches(char::is_alphabetic).count() >= 2 {
        &["id_rsa", "id_ed25519", "credentials", "0.pem", "0.key"]
    } else {
        &[]
    };
    if samples.iter().any(|sample| fast_glob::glob_match(name, sample)) {
        return true;
    }
    let rest = from_home(&glob, home).unwrap_or(&glob);
    let matches = |place: &str| fast_glob::glob_match(rest, place) || fast_glob::glob_match(rest, format!("{place}/x"));
    if rest.starts_with("/proc/") {
        return matches("/proc/1/environ") || matches("/proc/self/environ");
    }
    // `*` leaves hidden names out, so only a glob that spells the dot reaches into a home's stores.
    (rest.starts_with('.') || is_system(rest))
        && PLACES.iter().any(|(place, class)| *class == Class::Credentials && matches(place))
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
        let class = |path| classify(path, Some("/h"));
        assert_eq!(class("/h/.ssh/deploy"), Class::Credentials);
        assert_eq!(class("/h/.ssh/config.d/office"), Class::Plain);
        assert_eq!(class("/h/.npmrc"), Class::Credentials);
        assert_eq!(class("/h/app/.npmrc"), Class::Settings);
        assert_eq!(class("/h/app/.aws/task.json"), Class::Settings);
    }

    #[test]
    fn every_listed_place_is_in_lower_case() {
        assert!(PLACES.iter().all(|(place, _)| *place == place.to_lowercase() && !place.ends_with('/')));
    }
}
