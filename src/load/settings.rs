//! `steerhook.json` in a rules folder: the packs that are added, and what `enable`, `disable` and `set` decided.
//!
//! ```json
//! {
//!   "version": 1,
//!   "packs": ["git", "cloud"],
//!   "rules": { "no-force-push": { "action": "ask" } },
//!   "projects": { "/home/ada/shop": { "cloud/*": { "enabled": false } } }
//! }
//! ```

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::folder::text_of;
use crate::agents;
use crate::agents::json::{entries, items, property, property_or, put};
use crate::rules::set::{Choice, Entry};
use crate::rules::{Origin, packs};
use crate::text::diagnostic::{Diagnostic, nearest};
use crate::world::disk;

pub const FILE: &str = "steerhook.json";
const VERSION: u64 = 1;

/// By a rule's name, or by `PACK/*`.
pub type Choices = BTreeMap<String, Choice>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Whole packs, and single rules as `PACK/NAME`.
    pub packs: Vec<String>,
    pub rules: Choices,
    /// By the project's folder in its main checkout, with links resolved.
    pub projects: BTreeMap<String, Choices>,
}

pub fn whole_pack(pack: &str) -> String {
    format!("{pack}/*")
}

/// The choices that name a rule: first that for its pack, and then its own.
pub fn for_rule(choices: &Choices, entry: &Entry) -> impl Iterator<Item = Choice> + use<> {
    let for_pack = if entry.pack.is_empty() { None } else { choices.get(&whole_pack(&entry.pack)) };
    for_pack.copied().into_iter().chain(choices.get(&*entry.name).copied())
}

/// Puts these choices on the rules that they name.
pub fn apply<'a>(choices: &Choices, entries: impl IntoIterator<Item = &'a mut Entry>, for_project: bool) {
    for entry in entries.into_iter().take_while(|_| !choices.is_empty()) {
        for_rule(choices, entry).for_each(|choice| entry.choose(choice, for_project));
    }
}

/// Refuses settings, or a list of trusted projects, in a later format than the one known.
pub fn check_version(path: &Path, text: &str, value: &Value, known: u64) -> Result<(), Diagnostic> {
    let Some(version) = value["version"].as_u64().filter(|version| *version > known) else { return Ok(()) };
    let problem = Diagnostic::error(path, text, 1, format!("this file has format {version}, from a newer steerhook"));
    Err(problem.help("upgrade steerhook".to_owned()))
}

fn parse(path: &Path, text: &str) -> Result<Settings, Diagnostic> {
    let damaged = |line, cause: String| {
        Diagnostic::error(path, text, line, format!("these settings are damaged: {cause}"))
            .help("mend the file, or remove it and add your packs again".to_owned())
    };
    let line_of = |name: &str| text.lines().position(|it| it.contains(&format!("\"{name}\""))).map_or(1, |at| at + 1);
    let document = CstRootNode::parse(text, &ParseOptions::default())
        .map_err(|error| damaged(error.line_display(), error.kind().to_string()))?;
    let Some(value) = document.to_serde_value() else { return Ok(Settings::default()) };
    check_version(path, text, &value, VERSION)?;
    if !value.is_object() {
        return Err(damaged(1, "they are not a JSON object".to_owned()));
    }
    // A misspelt name would leave rules off without a word.
    if let Some((name, meant)) = misspelling(&value) {
        let problem = damaged(line_of(&name), format!("`{name}` means nothing here"));
        return Err(problem.help(format!("did you mean `{meant}`?")));
    }
    let settings = serde_json::from_value(value).map_err(|error| error.to_string());
    settings.map_err(|cause| damaged(line_of(cause.split(['`', '"']).nth(1).unwrap_or_default()), cause))
}

/// A key or a pack that is nearly a known one, and that known one. Any other may be a newer version's.
fn misspelling(settings: &Value) -> Option<(String, &'static str)> {
    let near = |name: &str, known: &[&'static str]| {
        let meant = nearest(&name.trim().to_lowercase(), known.iter().copied(), 1)?;
        (!known.contains(&name)).then(|| (name.to_owned(), meant))
    };
    let in_keys = |object: &Value, known: &[&'static str]| object.as_object()?.keys().find_map(|key| near(key, known));
    let pack_names: Vec<&str> = packs::all().map(|pack| pack.name).collect();
    let mut added = items(&settings["packs"]).filter_map(Value::as_str);
    let values = |object| entries(object).map(|(_, value)| value);
    let places = std::iter::once(&settings["rules"]).chain(values(&settings["projects"]));
    in_keys(settings, &["version", "packs", "rules", "projects"])
        .or_else(|| added.find_map(|name| near(name, &pack_names)))
        .or_else(|| places.flat_map(values).find_map(|choice| in_keys(choice, &["enabled", "action"])))
}

pub fn read(origin: &Origin) -> Result<Settings, Diagnostic> {
    let path = origin.folder.join(FILE);
    parse(&path, &text_of(&path, origin)?)
}

/// Other commands that change rules, settings or trust wait until this is dropped.
pub fn lock() -> io::Result<File> {
    let folder = agents::config_folder().or_else(super::rules_folder);
    let folder = folder.ok_or_else(|| io::Error::new(ErrorKind::NotFound, "there is no home folder"))?;
    std::fs::create_dir_all(&folder)?;
    let lock = disk::private_file().open(folder.join(".steerhook.lock"))?;
    lock.lock()?;
    Ok(lock)
}

/// The file, open for changes that keep its comments and its layout. Hold the [`lock`] meanwhile.
pub struct Editor {
    path: PathBuf,
    document: CstRootNode,
    unchanged: String,
}

impl Editor {
    pub fn open(origin: &Origin) -> io::Result<Editor> {
        let path = origin.folder.join(FILE);
        let refuse = |problem: Diagnostic| io::Error::other(problem.to_string());
        let mut text = text_of(&path, origin).map_err(refuse)?;
        parse(&path, &text).map_err(refuse)?;
        if text.trim().is_empty() {
            text = format!("{{\n  \"version\": {VERSION}\n}}\n");
        }
        let document = CstRootNode::parse(&text, &ParseOptions::default()).map_err(io::Error::other)?;
        Ok(Editor { path, document, unchanged: text })
    }

    /// `false` if it was there already.
    pub fn add_pack(&self, name: &str) -> bool {
        let packs = property_or(&self.document.object_value_or_set(), "packs", &json!([])).array_value_or_set();
        let is_new = packs.elements().iter().all(|pack| pack.to_serde_value() != Some(name.into()));
        if is_new {
            packs.append(name.into());
        }
        is_new
    }

    /// Removes a pack with any single rules of it, or one such rule. `false` if there was nothing to remove.
    pub fn remove_pack(&self, name: &str) -> bool {
        let packs = property(&self.document.object_value_or_set(), "packs").and_then(|packs| packs.array_value());
        let mut added = packs.map_or(Vec::new(), |packs| packs.elements());
        added.retain(|pack| {
            let listed = pack.as_string_lit().and_then(|text| text.decoded_value().ok()).unwrap_or_default();
            listed == name || listed.split('/').next() == Some(name)
        });
        added.iter().for_each(|pack| pack.clone().remove());
        !added.is_empty()
    }

    /// Sets `enabled` or `action` for a rule or `PACK/*`, in one project or everywhere. `None` takes it back.
    pub fn choose(&self, project: Option<&str>, name: &str, key: &str, value: Option<&Value>) {
        let place = project.map_or(vec!["rules"], |project| vec!["projects", project]);
        put(&self.document.object_value_or_set(), &[&place[..], &[name, key]].concat(), value);
    }

    /// Takes back what was chosen for a rule or `PACK/*` everywhere.
    pub fn forget(&self, name: &str) {
        put(&self.document.object_value_or_set(), &["rules", name], None);
    }

    pub fn save(self) -> io::Result<()> {
        let text = self.document.to_string();
        if text == self.unchanged {
            return Ok(());
        }
        disk::save(&self.path, text.as_bytes())
            .map_err(|error| io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path.display())))
    }
}
