//! What `echo`, `printf`, `pwd` and the like print, where the line tells.

use std::rc::Rc;

use super::command::Invocation;
use super::printout::Printout;
use super::scanned::Scanned;
use super::state::Walk;
use super::variables::MADE_UP;
use super::word::decode_escape;
use crate::shell::Dialect;
use crate::shell::command::Output;
use crate::shell::line::only_inserts;
use crate::shell::programs::{Role, Trait};
use crate::shell::text::Text;
use crate::text::paths;

/// Stands in for the time in a temporary name.
const TIMESTAMP: &str = "00000000000000";

impl Invocation<'_, '_> {
    pub fn prints(&self) -> Printout {
        if let Some(path) = self.printed_path() {
            return Printout::of(Text::made(&(path + "\n")));
        }
        if self.walk.scope.dialect == Dialect::PowerShell
            && let Some(mut path) = self.powershell_path()
        {
            path.stand_in("\n", None);
            return Printout::of(path);
        }
        let begins_with_operand = self.args.first().is_some_and(|word| !word.value().starts_with('-'));
        if matches!(&*self.arguments.name, "cd" | "export") && begins_with_operand {
            return Printout::empty();
        }
        if !self.arguments.usage.has(Trait::Prints) {
            return self.passed_on();
        }
        let words: Vec<&Scanned> = self.arguments.operand_values().iter().map(|value| &self.args[value.word]).collect();
        let is_printf = self.arguments.name == "printf";
        let mut printed = Printout::of(if is_printf {
            printf(&words)
        } else {
            echo(&words, self.arguments.has_flag(&["-e"]), !self.arguments.has_flag(&["-n"]))
        });
        let converts = |template: &&Scanned| !only_inserts(template.value());
        if words.iter().any(|word| word.glob || word.unknown) || is_printf && words.first().is_some_and(converts) {
            printed = printed.inexact();
        }
        for word in words.iter().filter(|word| !word.carries.texts().is_empty()) {
            printed.append(word.carries.clone().inexact());
        }
        printed
    }

    /// What a command may print of its standard input.
    fn passed_on(&self) -> Printout {
        let mut stdin = self.walk.scope.stdin.clone();
        if self.arguments.usage.has(Trait::Computes)
            && let Some(program) = self.arguments.values().find(|value| value.role == Role::Pattern)
        {
            stdin.template = Some(Rc::new(self.args[program.word].text.clone()));
        }
        let mut operands = self.arguments.operand_values().iter();
        let reads_file = operands.any(|value| value.role == Role::Read && self.arguments.text(*value) != "-");
        let decorates = self.arguments.name == "cat" && self.arguments.flags().next().is_some();
        if self.arguments.usage.has(Trait::Copies) && !reads_file && !decorates { stdin } else { stdin.inexact() }
    }

    /// The path that a command prints, for those that lines use to find their way.
    fn printed_path(&self) -> Option<String> {
        let is_unknown = |word: &Scanned| word.glob || word.unknown || word.text.is_computed(word.text.all());
        if self.walk.scope.fed || self.walk.scope.remote || self.args.iter().any(is_unknown) {
            return None;
        }
        let words: Vec<&str> = self.args[self.arguments.globals..].iter().map(Scanned::value).collect();
        match (self.arguments.name.as_str(), &words[..]) {
            ("pwd", [] | ["-P" | "-L"]) => self.walk.place.cwd.as_deref().map(str::to_owned),
            ("dirname", [path]) => Some(paths::parent(path.trim_end_matches('/')).unwrap_or(".").to_owned()),
            ("basename", [path]) => Some(paths::basename(path).to_owned()),
            ("basename", [path, ending]) if !path.starts_with('-') => {
                let name = paths::basename(path);
                Some(name.strip_suffix(ending).unwrap_or(name).to_owned())
            }
            ("cygpath" | "wslpath", [path] | ["-u" | "-w" | "-m", path]) => Some(path.replace('\\', "/")),
            ("date", _) => self.is_timestamp(&words).then(|| TIMESTAMP.to_owned()),
            ("mktemp", _) => self.temporary_path(&words),
            ("git" | "git rev-parse", ["rev-parse", "--show-toplevel"]) => {
                self.walk.setting.outside.work_tree(self.walk.place.cwd.as_deref()?)
            }
            _ => None,
        }
    }

    /// The same for PowerShell's `Join-Path`, `Split-Path` and the like.
    fn powershell_path(&self) -> Option<Text> {
        let mut words: Vec<&Scanned> = self.arguments.values().map(|value| &self.args[value.word]).collect();
        words.sort_by_key(|word| word.span.start);
        if self.walk.scope.fed || words.iter().any(|word| !word.commas.is_empty()) {
            return None;
        }
        let cmdlet = self.walk.scope.wrappers.last().map_or("", String::as_str);
        let first = || {
            let meaning = self.walk.meaning(words[0]);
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
            ("powershell:io.path.gettemppath", 0) => format!("{}/", self.walk.lookup("TEMP").single()?),
            ("powershell:environment.getfolderpath", 1) => {
                special_folder(self.walk, words[0].value().rsplit(':').next()?)?
            }
            _ => return None,
        };
        Some(Text::made(&path))
    }

    /// Whether `date` or `Get-Date` gives a word the time to the second, which makes a name as new as `mktemp` does.
    fn is_timestamp(&self, words: &[&str]) -> bool {
        let commands = &self.walk.line.commands;
        let Some(date) = self.walk.scope.wrapped_by.map(|index| &commands[index]) else { return false };
        let format = match (words, date.wrapped_by.map(|outer| &commands[outer].args[..])) {
            ([format], _) => format,
            ([], Some([_option, format])) => format.value.as_str(),
            _ => return false,
        };
        let has_seconds = ["%s", "%S", "mmss"].iter().any(|seconds| format.contains(seconds));
        matches!(date.output, Output::Captured) && has_seconds && !format.contains(['/', ' ', ':'])
    }

    /// A name that stands in for the one that `mktemp` makes up: in the same folder, and unlike any other.
    fn temporary_path(&self, words: &[&str]) -> Option<String> {
        let number = self.walk.line.commands.len();
        let operands: Vec<&str> =
            words.iter().copied().filter(|word| !matches!(*word, "-d" | "-q" | "--directory")).collect();
        match operands[..] {
            [] | ["-t"] | ["-t", _] => Some(format!("/tmp/tmp.{MADE_UP}{number}")),
            [suffix] if suffix.starts_with("--suffix=") => Some(format!("/tmp/tmp.{MADE_UP}{number}")),
            ["-p", folder] => Some(format!("{folder}/tmp.{MADE_UP}{number}")),
            [template] if template.contains("XXX") => Some(template.replacen("XXX", &format!("XXX{number}"), 1)),
            _ => None,
        }
    }
}

/// A folder by its name in .NET.
fn special_folder(walk: &Walk<'_>, name: &str) -> Option<String> {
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
    Some(format!("{}{rest}", walk.lookup(variable).single()?))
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

/// The words with a blank between them, as `echo`, `eval` and `ssh` join them.
pub fn join<'a>(words: impl IntoIterator<Item = &'a Scanned>, quotes_blanks: bool) -> Text {
    let (mut text, mut previous) = (Text::default(), None::<&Scanned>);
    for word in words {
        if let Some(previous) = previous {
            text.stand_in(" ", previous.extent.as_ref().map(|extent| extent.end));
        }
        let quote = if quotes_blanks && word.value().contains(' ') && !word.value().contains('"') { "\"" } else { "" };
        text.stand_in(quote, None);
        text.copy(&word.text, word.text.all());
        text.stand_in(quote, None);
        previous = Some(word);
    }
    text
}

fn echo(words: &[&Scanned], escapes: bool, newline: bool) -> Text {
    let mut text = join(words.iter().copied(), false);
    if escapes {
        let escaped = std::mem::take(&mut text);
        format(&mut text, &escaped, None);
    }
    text.stand_in(if newline { "\n" } else { "" }, None);
    text
}

fn printf(words: &[&Scanned]) -> Text {
    let mut text = Text::default();
    let Some((template, mut values)) = words.split_first() else { return text };
    let size: usize = words.iter().map(|word| word.text.len() + 1).sum();
    loop {
        let left = values.len();
        format(&mut text, &template.text, Some(&mut values));
        // A long template that is repeated for many values would take quadratic memory.
        if values.is_empty() || values.len() == left || text.len() > 8 * size {
            text.copy(&join(values.iter().copied(), false), 0..usize::MAX);
            return text;
        }
    }
}

/// Copies `template` with its escapes decoded and, given `values`, each `%s` or the like replaced.
fn format(out: &mut Text, template: &Text, mut values: Option<&mut &[&Scanned]>) {
    let source = template.as_str();
    let mut at = 0;
    while let Some(next) = source[at..].find(['\\', '%']).map(|found| at + found) {
        out.copy(template, at..next);
        let rest = &source[next..];
        let conversion = rest.bytes().skip(1).take(8).position(|byte| byte.is_ascii_alphabetic() || byte == b'%');
        at = match (decode_escape(rest), values.as_deref_mut().filter(|_| rest.starts_with('%')).zip(conversion)) {
            (Some((decoded, len)), _) => {
                out.stand_in(decoded.encode_utf8(&mut [0; 4]), None);
                next + len
            }
            (None, Some((values, len))) if !rest.starts_with("%%") => {
                if let Some(value) = values.split_off_first() {
                    out.copy(&value.text, value.text.all());
                }
                next + len + 2
            }
            (None, percent) => {
                out.copy(template, next..next + 1);
                next + 1 + usize::from(percent.is_some())
            }
        };
    }
    out.copy(template, at..source.len());
}
