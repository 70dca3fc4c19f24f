//! Reads an agent's settings file, as JSON that may have comments, as TOML, or as the JSON that opens a plugin.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use serde_json::{Value, json};

use crate::bounds::MAX_FILE;
use crate::world::disk;

/// What comes before the JSON in a plugin's file. A semicolon ends its last line, and the code follows.
const PLUGIN_OPENING: &str = "const SETTINGS: Settings = ";

pub struct SettingsFile {
    pub path: PathBuf,
    /// Always an object. A file that is missing or empty has no keys.
    pub values: Value,
    /// The file as it is on the disk.
    pub text: String,
    pub has_comments: bool,
    /// Where the JSON is in the text.
    json: Range<usize>,
}

/// JSON, with or without comments, and nothing looser.
fn syntax(allow_comments: bool) -> ParseOptions {
    ParseOptions {
        allow_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

fn invalid(path: &Path, line: Option<usize>, cause: impl std::fmt::Display) -> io::Error {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    io::Error::new(ErrorKind::InvalidData, format!("{}{line}: {cause}", path.display()))
}

fn read_text(path: &Path) -> io::Result<String> {
    match disk::read(path, MAX_FILE) {
        Ok(bytes) => String::from_utf8(bytes).map_err(|_| invalid(path, None, "it is not UTF-8")),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(String::new()),
        Err(error) => Err(invalid(path, None, error)),
    }
}

fn json_in_plugin(text: &str) -> Option<Range<usize>> {
    let start = text.find(PLUGIN_OPENING)? + PLUGIN_OPENING.len();
    Some(start..start + text[start..].find("};\n").or_else(|| text[start..].find("};\r\n"))? + 1)
}

impl SettingsFile {
    pub fn read(path: &Path) -> io::Result<SettingsFile> {
        SettingsFile::parse(path, read_text(path)?)
    }

    pub fn parse(path: &Path, text: String) -> io::Result<SettingsFile> {
        let json = if path.extension() == Some("ts".as_ref()) && !text.is_empty() {
            json_in_plugin(&text).ok_or_else(|| invalid(path, None, "it is no plugin that this steerhook wrote"))?
        } else {
            text.len() - text.trim_start_matches('\u{FEFF}').len()..text.len()
        };
        let mut file = SettingsFile { path: path.to_owned(), values: json!({}), text, has_comments: false, json };
        if file.json().trim().is_empty() {
            return Ok(file);
        }
        // Most files are plain JSON, which is much quicker to read.
        if let Ok(values) = serde_json::from_str(file.json()) {
            file.values = values;
        } else {
            file.values = file.tree()?.to_serde_value().unwrap_or(json!({}));
            file.has_comments = CstRootNode::parse(file.json(), &syntax(false)).is_err();
        }
        if !file.values.is_object() {
            return Err(invalid(path, None, "it is not a JSON object"));
        }
        Ok(file)
    }

    pub fn read_toml(path: &Path) -> io::Result<SettingsFile> {
        let text = read_text(path)?;
        let values = toml::from_str(&text).map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            invalid(path, before.map(|before| before.split('\n').count()), error.message())
        })?;
        Ok(SettingsFile { path: path.to_owned(), values, text, has_comments: false, json: 0..0 })
    }

    fn json(&self) -> &str {
        &self.text[self.json.clone()]
    }

    /// A plugin's code, whatever line ends git has given it.
    pub fn code(&self) -> String {
        self.text[self.json.end..].trim_start_matches(';').trim_start().replace('\r', "")
    }

    /// The file's text with this tree in the place of its JSON, and for a plugin with this code.
    pub fn with(&self, tree: &CstRootNode, code: Option<&str>) -> String {
        match code {
            Some(code) => format!("{PLUGIN_OPENING}{};\n\n{code}", tree.to_string().trim()),
            None => format!("{}{tree}", &self.text[..self.json.start]),
        }
    }

    /// The text as a tree that can be edited. What is not edited is printed as it was written.
    pub fn tree(&self) -> io::Result<CstRootNode> {
        CstRootNode::parse(self.json(), &syntax(true)).map_err(|error| {
            invalid(&self.path, Some(error.line_display()), format!("it is not valid JSON: {}", error.kind()))
        })
    }
}

/// The JSON files in a folder, in the order of their names.
pub fn json_files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|file| file.extension() == Some("json".as_ref())).collect()
}
