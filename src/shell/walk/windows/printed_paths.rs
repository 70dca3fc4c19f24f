//! The paths that PowerShell's commands print, with which a line finds its way: `Join-Path`, `Split-Path` and the like.

use crate::shell::text::Text;
use crate::shell::walk::command::Invocation;
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::values::Known;
use crate::shell::walk::variables::MADE_UP;
use crate::text::paths;

impl Invocation<'_, '_> {
    /// `None` for any other command, or if the path is not known.
    pub fn powershell_path(&self) -> Option<Text> {
        let mut words: Vec<&Scanned> = self.arguments.values().map(|value| &self.args[value.word]).collect();
        words.sort_by_key(|word| word.span.start);
        if self.walk.scope.fed || words.iter().any(|word| !word.commas.is_empty()) {
            return None;
        }
        let (known, cmdlet) = (self.walk.known(), self.walk.scope.wrappers.last().map_or("", String::as_str));
        let first = || {
            let meaning = known.meaning(words[0]);
            let path = meaning.single().filter(|_| !meaning.glob)?.replace('\\', "/");
            Some(if path.len() > "C:/".len() { path.trim_end_matches('/').to_owned() } else { path })
        };
        let resolved = || Some(paths::resolve(self.walk.place.cwd.as_deref()?, &first()?));
        let path = match (self.arguments.name.as_str(), words.len()) {
            ("join-path", 2..) => return joined(&words),
            ("mkdir" | "touch", 1) if cmdlet.starts_with("new-") => return joined(&words),
            _ if self.walk.scope.remote => return None,
            ("resolve-path", 1..) => resolved()?,
            ("ls", 1) if cmdlet == "get-item" => resolved()?,
            ("split-path", 1..) if self.arguments.has_flag(&["-Leaf"]) => paths::basename(&first()?).to_owned(),
            ("split-path", 1..) if self.arguments.flags().count() == 0 || self.arguments.matches("-Parent|-Path") => {
                paths::parent(&first()?)?.to_owned()
            }
            // Where it is installed is not known, but its name is.
            ("which", 1..) => format!("/usr/bin/{}", first().filter(|name| !name.contains(['/', '*']))?),
            ("new-guid" | "get-random", 0) => MADE_UP.to_owned(),
            ("get-random", _) => first().map(|_| MADE_UP.to_owned())?,
            ("powershell:io.path.gettemppath", 0) => format!("{}/", known.lookup("TEMP").single()?),
            ("powershell:environment.getfolderpath", 1) => {
                special_folder(&known, words[0].value().rsplit(':').next()?)?
            }
            _ => return None,
        };
        Some(Text::made(&path))
    }
}

/// A folder by its name in .NET.
fn special_folder(known: &Known<'_>, name: &str) -> Option<String> {
    let (variable, rest) = match name.to_ascii_lowercase().as_str() {
        "userprofile" => ("USERPROFILE", ""),
        "desktop" | "desktopdirectory" => ("USERPROFILE", "/Desktop"),
        "mydocuments" | "personal" => ("USERPROFILE", "/Documents"),
        "mypictures" => ("USERPROFILE", "/Pictures"),
        "applicationdata" => ("APPDATA", ""),
        "localapplicationdata" => ("LOCALAPPDATA", ""),
        "commonapplicationdata" => ("PROGRAMDATA", ""),
        "programfiles" => ("PROGRAMFILES", ""),
        "windows" => ("WINDIR", ""),
        "system" => ("WINDIR", "/System32"),
        _ => return None,
    };
    Some(format!("{}{rest}", known.lookup(variable).single()?))
}

/// The parts with a slash between them. What is not known of one stays as written.
fn joined(parts: &[&Scanned]) -> Option<Text> {
    let mut path = Text::default();
    for part in parts {
        if path.len() > 0 && !path.as_str().ends_with(['/', '\\']) {
            path.stand_in("/", None);
        }
        path.copy(&part.text, part.text.all());
    }
    parts.iter().all(|part| !part.unknown).then_some(path)
}
