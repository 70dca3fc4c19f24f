//! Whether a file is one of steerhook's own. Variables and links can put those anywhere, which no pattern could tell.

use super::{Call, File};
use crate::text::paths;

/// Where the user's rules, trust and allowances are, with links resolved.
struct Places(Vec<String>);

/// Where the links in the user's rules folder lead.
#[derive(Default)]
struct Links(Vec<String>);

/// Counts these real paths as rules too. The loader knows them already, so no call has to list the folder.
pub fn add_links(call: &Call, targets: &[String]) {
    call.once(|| Links(targets.to_vec()));
}

/// The field `steerhook_file`: `rules` for what decides which rules are in force, `program` for steerhook itself, and
/// `copies` for what `undo` needs.
pub fn kind(call: &Call, file: &File) -> Option<&'static str> {
    let path = file.path.to_ascii_lowercase();
    if is_program(&path) {
        Some("program")
    } else if is_named_as_rules(call, &path, file) || may_hold_rules(&path, file) && is_in_places(call, file) {
        Some("rules")
    } else {
        is_among_copies(call, &path, file).then_some("copies")
    }
}

/// The store, the log, or a folder that holds them.
fn is_among_copies(call: &Call, path: &str, file: &File) -> bool {
    if !path.contains("steerhook") && !file.goes_away() {
        return false;
    }
    let files = &call.host.files;
    let usual = if cfg!(windows) { "AppData/Roaming" } else { ".local/state" };
    let state = files.variable("XDG_STATE_HOME").filter(|folder| cfg!(unix) && paths::is_absolute(folder));
    let Some(state) = state.or_else(|| Some(paths::join(files.home()?, usual))) else { return false };
    ["steerhook/copies", "steerhook/log"].iter().any(|name| reaches(file, &file.path, &paths::resolve(&state, name)))
}

/// An installed copy or the plugin, and not a build in a project's `target/`.
fn is_program(path: &str) -> bool {
    let folder = paths::parent(path).map(paths::basename);
    let is_installed =
        matches!(paths::basename(path), "steerhook" | "steerhook.exe") && matches!(folder, Some("bin" | "scripts"));
    let mut below_plugins = path.split_once("/.claude/plugins/").unwrap_or_default().1.split('/');
    let in_plugin = below_plugins.any(|part| part.starts_with("steerhook"));
    is_installed || in_plugin || ["which steerhook", "command -v steerhook"].iter().any(|lookup| path.contains(lookup))
}

fn is_named_as_rules(call: &Call, path: &str, file: &File) -> bool {
    let holder = path.strip_suffix("/*").unwrap_or(path);
    let names_config =
        |path: &str| path.ends_with("/.claude") || path.trim_end_matches('}').ends_with("claude_config_dir");
    let is_own_name =
        |name: &str| name == "steerhook" || name.starts_with("steerhook-") || name.starts_with("hookify.");
    let is_own = |part: &str| paths::parent(part).is_some_and(names_config) && is_own_name(paths::basename(part));
    // A vendored project may have such a folder for its commands alone.
    let is_setting = |name: &String| is_own_name(name) || name.starts_with("settings") || name == "plugins";
    let is_vendored =
        || paths::parent(&file.path).is_some_and(|it| it != call.project() && paths::is_within(it, call.project()));
    let holds_neither =
        || is_vendored() && call.host.files.list(&file.path).is_ok_and(|names| !names.iter().any(is_setting));
    path.contains("steerhook_rules_dir")
        || path.contains("claude") && paths::ancestors(path).any(is_own)
        || names_config(holder) && file.goes_away() && !holds_neither()
}

/// Spares the writing of source files a look at the disk.
fn may_hold_rules(path: &str, file: &File) -> bool {
    file.goes_away() || [".md", ".lua", ".yaml", ".yml", ".json", "*"].iter().any(|end| path.ends_with(end))
}

fn is_in_places(call: &Call, file: &File) -> bool {
    let real = file.real_path(call);
    call.once(|| places(call)).0.iter().any(|place| reaches(file, &real, place))
}

/// Whether a change to the file at this path changes what is in that place.
fn reaches(file: &File, path: &str, place: &str) -> bool {
    paths::is_within(path, place) || file.goes_away() && paths::is_within(place, path)
}

fn places(call: &Call) -> Places {
    let files = &call.host.files;
    let folder = |name: &str| {
        let value = files.variable(name).filter(|value| !value.is_empty())?;
        Some(paths::resolve(&call.event.cwd, &paths::expand_home(&value, files.home())))
    };
    let config = folder("CLAUDE_CONFIG_DIR").or_else(|| Some(paths::join(files.home()?, ".claude")));
    let mut places = call.once(Links::default).0.clone();
    if let Some(config) = config.map(|config| call.real_path(&config)) {
        places.push(call.real_path(&paths::join(&config, "steerhook")));
        places.extend(["steerhook-trust.json", "steerhook-allowed.json"].map(|name| paths::join(&config, name)));
    }
    places.extend(folder("STEERHOOK_RULES_DIR").map(|folder| call.real_path(&folder)));
    Places(places)
}
