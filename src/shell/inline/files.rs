//! The library functions that touch files, in each language.

use super::library::Invocation;
use super::listed;
use super::script::Script;
use super::value::Value;
use crate::shell::programs::{Language, Role};

impl Invocation<'_> {
    /// `None` if it is no call on a file.
    pub fn touch_files(&self, script: &mut Script<'_>) -> Option<()> {
        let open_file = match self.name {
            "write" | "writelines" | "puts" | "end" => self.receiver,
            "dump" | "safe_dump" => self.positional().nth(1),
            "print" => self.keyword("file"),
            _ => None,
        };
        if let Some(file) = open_file.and_then(|file| file.opened.clone()) {
            script.write(file, &self.argument(0));
            return Some(());
        }
        let (is_in_module, is_script) = (listed::file_modules(self.owner), script.language == Language::JavaScript);
        // A method of `Path` has the path before the dot, and its other arguments one place earlier.
        let object = self.receiver.filter(|_| !is_in_module && !is_script);
        let (mut path, second) = match object {
            Some(path) => (path.clone(), self.named_argument(0, &["mode"])),
            None => (self.named_argument(0, &["file", "path", "src"]), self.named_argument(1, &["mode", "dst"])),
        };
        let name = self.name.strip_suffix("Sync").unwrap_or(self.name);
        let (count, is_sync) = (self.arguments.len(), name != self.name);
        let role = match name {
            "write_text" | "write_bytes" => Role::Write,
            "read_text" | "read_bytes" => Role::Read,
            "unlink" | "rmdir" => Role::Delete,
            "urlretrieve" | "unpack_archive" if count > 1 => {
                path = self.argument(1);
                if name == "urlretrieve" { Role::Write } else { Role::Edit }
            }
            "to_csv" | "to_json" | "to_parquet" | "to_excel" | "savefig" | "save" | "extractall" => {
                path = Some(second.clone()).filter(|path| object.is_some() && !path.is_unknown())?;
                if name == "extractall" { Role::Edit } else { Role::Write }
            }
            // Other objects have methods of these names too.
            _ if object.is_some_and(Value::is_unknown) => return None,
            "open" if script.language == Language::Perl => {
                let in_mode = second.map(|mode| mode.trim_start_matches(['+', '<', '>', ' ']).to_owned());
                path = self.positional().nth(2).cloned().unwrap_or(in_mode);
                match second.only().filter(|mode| !mode.contains('|'))?.trim_start().as_bytes() {
                    [b'>', b'>', ..] => Role::Append,
                    [b'>', ..] | [b'+', b'>', ..] => Role::Write,
                    [b'+', b'<', ..] => Role::Edit,
                    _ => Role::Read,
                }
            }
            "open" | "fopen" if !is_script || self.receiver.is_none() || is_in_module || is_sync => opened(&second),
            "mkdir" | "makedirs" | "mkdir_p" | "touch" => Role::Create,
            "write" | "binwrite" if is_in_module && self.owner != "os" => Role::Write,
            "write" if object.is_some() && script.language == Language::Ruby => Role::Write,
            "rename" | "replace" if object.is_some() && count == 1 => Role::Move,
            _ if object.is_some() => return None,
            "new" if self.owner == "File" => opened(&second),
            "input" | "FileInput" if self.keyword("inplace").is_some() => Role::Edit,
            "readFile" | "readTextFile" | "createReadStream" | "file_get_contents" => Role::Read,
            "read" | "readlines" | "binread" if is_in_module && self.owner != "os" => Role::Read,
            "writeFile" | "writeTextFile" | "createWriteStream" | "outputFile" | "writeJson" => Role::Write,
            "file_put_contents" => Role::Write,
            "appendFile" => Role::Append,
            "truncate" if is_in_module || is_sync => Role::Edit,
            "rm" | "rm_f" | "removedirs" => Role::Delete,
            "remove" | "delete" if is_in_module => Role::Delete,
            _ if listed::tree_removers(name) => Role::Delete,
            "copyFile" | "copyfile" | "copy2" | "cp" | "copytree" | "cp_r" => Role::Target,
            "copy" if is_in_module || script.language == Language::Perl => Role::Target,
            "rename" | "mv" => Role::Move,
            "move" | "replace" if is_in_module => Role::Move,
            _ => return None,
        };
        let recursive = match name {
            // In JavaScript, a further argument holds the option `recursive`.
            "rm" | "remove" | "delete" => is_script && count > 1,
            "cp" => is_script && count > 2,
            _ => role == Role::Move || listed::tree_removers(name) || matches!(name, "copytree" | "cp_r"),
        };
        let start = script.effects.len();
        if role != Role::Target {
            script.access(&path, role, recursive, None);
        }
        if matches!(role, Role::Target | Role::Move) {
            script.access(&second, Role::Write, recursive, Some(&path));
        } else if ["write", "append", "output", "file_put"].iter().any(|verb| name.starts_with(verb)) {
            script.write(start..script.effects.len(), &second);
        }
        Some(())
    }
}

fn opened(mode: &Value) -> Role {
    let mode = mode.only().unwrap_or_default().split(':').next().unwrap_or_default();
    let is_mode = mode.chars().all(|letter| "rwaxbts+".contains(letter));
    let letters = [('x', Role::Create), ('w', Role::Write), ('a', Role::Append), ('+', Role::Edit)];
    letters.into_iter().find(|(letter, _)| is_mode && mode.contains(*letter)).map_or(Role::Read, |(_, role)| role)
}
