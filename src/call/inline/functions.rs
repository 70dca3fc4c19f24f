//! The library functions that touch files or build paths, in each language.

use super::Language;
use super::value::Value;
use crate::event::Change;
use crate::paths;

/// A call in the source, such as `os.path.join(a, b)` or `path.write_text(text)`.
pub struct Invocation<'a> {
    pub language: Language,
    /// The name before the dot: `path` in both examples. Empty if there is none.
    pub owner: &'a str,
    /// The value before the dot.
    pub receiver: Option<&'a Value>,
    pub name: &'a str,
    pub arguments: &'a [Argument<'a>],
}

#[derive(Default)]
pub struct Argument<'a> {
    /// `mode` in `mode="w"`.
    pub keyword: Option<&'a str>,
    /// The name that it begins with, for when it turns out to be a parameter.
    pub name: Option<&'a str>,
    pub value: Value,
}

/// What a call does to files.
pub enum Deed {
    Changes { path: Value, change: Change, recursive: bool },
    Copies { from: Value, to: Value, recursive: bool },
    Moves { from: Value, to: Value },
    Enters(Value),
}

/// Modules whose functions take the path as their first argument. Python's `Path` has it before the dot.
const MODULES: [&str; 12] =
    ["os", "shutil", "io", "codecs", "gzip", "fileinput", "File", "IO", "FileUtils", "Dir", "Bun", "Deno"];

impl Invocation<'_> {
    fn argument(&self, position: usize) -> Value {
        let positional = self.arguments.iter().filter(|argument| argument.keyword.is_none()).nth(position);
        positional.map(|argument| argument.value.clone()).unwrap_or_default()
    }

    fn keyword(&self, keyword: &str) -> Option<&Value> {
        self.arguments.iter().find(|argument| argument.keyword == Some(keyword)).map(|argument| &argument.value)
    }

    pub fn deed(&self) -> Option<Deed> {
        let is_in_module = MODULES.contains(&self.owner);
        match self.receiver {
            Some(path) if !is_in_module && self.language != Language::JavaScript => self.method(path),
            _ if self.language == Language::Perl && self.name == "open" => self.perl_open(),
            _ => self.function(is_in_module),
        }
    }

    fn function(&self, is_in_module: bool) -> Option<Deed> {
        let path = self.keyword("file").cloned().unwrap_or_else(|| self.argument(0));
        let changes = |change, recursive| Some(Deed::Changes { path: path.clone(), change, recursive });
        let copies = |recursive| Some(Deed::Copies { from: path.clone(), to: self.argument(1), recursive });
        let is_script = self.language == Language::JavaScript;
        match self.name.strip_suffix("Sync").unwrap_or(self.name) {
            "open" | "fopen" if self.receiver.is_none() || is_in_module || self.name == "openSync" => {
                changes(opened(self.keyword("mode").unwrap_or(&self.argument(1))), false)
            }
            "new" if self.owner == "File" => changes(opened(&self.argument(1)), false),
            "input" | "FileInput" if self.keyword("inplace").is_some() => changes(Change::Edit, false),
            "readFile" | "readTextFile" | "createReadStream" | "file_get_contents" => changes(Change::Read, false),
            "read" | "readlines" | "binread" if is_in_module && self.owner != "os" => changes(Change::Read, false),
            "writeFile" | "writeTextFile" | "createWriteStream" | "outputFile" | "writeJson" | "file_put_contents" => {
                changes(Change::Replace, false)
            }
            "write" | "binwrite" if is_in_module && self.owner != "os" => changes(Change::Replace, false),
            "appendFile" => changes(Change::Append, false),
            "truncate" if is_in_module || self.name == "truncateSync" => changes(Change::Edit, false),
            "mkdir" | "makedirs" | "mkdir_p" | "touch" => changes(Change::Create, false),
            "unlink" | "rmdir" | "removedirs" | "rm_f" => changes(Change::Delete, false),
            // A second argument holds the option `recursive`.
            "rm" => changes(Change::Delete, is_script && self.arguments.len() > 1),
            "remove" | "delete" if is_in_module => changes(Change::Delete, is_script && self.arguments.len() > 1),
            "rmtree" | "rm_r" | "rm_rf" | "remove_tree" | "remove_dir" | "rimraf" => changes(Change::Delete, true),
            "copyFile" | "copyfile" | "copy2" => copies(false),
            "copy" if is_in_module || self.language == Language::Perl => copies(false),
            "cp" => copies(is_script && self.arguments.len() > 2),
            "copytree" | "cp_r" => copies(true),
            "rename" | "mv" => Some(Deed::Moves { from: path, to: self.argument(1) }),
            "move" | "replace" if is_in_module => Some(Deed::Moves { from: path, to: self.argument(1) }),
            "chdir" => Some(Deed::Enters(path)),
            _ => None,
        }
    }

    /// A method of `Path` or `Pathname`, or one that saves its object to a file.
    fn method(&self, receiver: &Value) -> Option<Deed> {
        let changes = |path: &Value, change| Some(Deed::Changes { path: path.clone(), change, recursive: false });
        let first = self.argument(0);
        match self.name {
            "write_text" | "write_bytes" => changes(receiver, Change::Replace),
            "read_text" | "read_bytes" => changes(receiver, Change::Read),
            "unlink" | "rmdir" => changes(receiver, Change::Delete),
            "to_csv" | "to_json" | "to_parquet" | "to_excel" | "savefig" | "save" if !first.is_unknown() => {
                changes(&first, Change::Replace)
            }
            // Other objects have methods of these names too.
            _ if receiver.is_unknown() => None,
            "open" => changes(receiver, opened(self.keyword("mode").unwrap_or(&first))),
            "write" if self.language == Language::Ruby => changes(receiver, Change::Replace),
            "touch" | "mkdir" => changes(receiver, Change::Create),
            "rename" | "replace" if self.arguments.len() == 1 => {
                Some(Deed::Moves { from: receiver.clone(), to: first })
            }
            _ => None,
        }
    }

    /// `open(my $out, ">", $path)` or `open(OUT, ">path")`.
    fn perl_open(&self) -> Option<Deed> {
        let mode = self.argument(1);
        let change = match mode.only()?.trim_start() {
            mode if mode.contains('|') => return None,
            mode if mode.starts_with(">>") => Change::Append,
            mode if mode.starts_with('>') || mode.starts_with("+>") => Change::Replace,
            mode if mode.starts_with("+<") => Change::Edit,
            _ => Change::Read,
        };
        let in_mode = || mode.map(|mode| mode.trim_start_matches(['+', '<', '>', ' ']).to_owned());
        let path = if self.arguments.len() > 2 { self.argument(2) } else { in_mode() };
        Some(Deed::Changes { path, change, recursive: false })
    }

    /// The path that the call builds, if it is one that does.
    pub fn value(&self) -> Value {
        let receiver = self.receiver.cloned().unwrap_or_default();
        let first = self.argument(0);
        let joined = |start: Value| self.arguments.iter().fold(start, |path, part| path.joined(&part.value));
        let parent = |path: &Value| path.map(|path| paths::normalize(&format!("{path}/..")));
        let is_function = receiver.is_unknown();
        match self.name {
            "Path" | "PurePath" | "PosixPath" | "Pathname" => joined(Value::text(".")),
            "new" if self.owner == "Pathname" => first,
            "join" | "resolve" if matches!(self.owner, "path" | "File" | "require" | "") && is_function => {
                joined(Value::text("."))
            }
            "joinpath" => joined(receiver),
            "cwd" | "getcwd" | "pwd" => Value::text("."),
            "home" | "homedir" | "HOME" => Value::text("~"),
            "get" | "getenv" if first.only() == Some("HOME") => Value::text("~"),
            "gettempdir" | "tmpdir" => Value::text("/tmp"),
            "mkdtemp" | "mktemp" | "mktmpdir" if self.keyword("dir").is_none() => Value::text("/tmp/tmp.XXXXXX"),
            "dirname" => parent(&first),
            "parent" => parent(&receiver),
            "glob" | "iglob" | "globSync" if is_function && self.owner != "Path" => first.as_glob(),
            "glob" => receiver.joined(&first).as_glob(),
            "rglob" => receiver.joined(&Value::text("**")).joined(&first).as_glob(),
            "walk" if self.owner == "os" => first.joined(&Value::default()),
            "format" => {
                receiver.map(|text| text.split('{').next().unwrap_or(text).to_owned()).followed_by(&Value::default())
            }
            "iterdir" => receiver.joined(&Value::text("*")).as_glob(),
            "listdir" | "readdirSync" => Value::text("*").as_glob(),
            "with_name" => parent(&receiver).joined(&first),
            "with_suffix" => receiver.map(without_suffix).followed_by(&first),
            "str" | "String" | "enumerate" | "sorted" | "list" | "expanduser" | "expand_path" | "abspath"
            | "realpath" | "normpath" | "entries" | "keys"
                if is_function =>
            {
                first
            }
            "resolve" | "absolute" | "expanduser" | "as_posix" | "items" | "keys" | "strip" | "trim" | "toString" => {
                receiver
            }
            _ => Value::default(),
        }
    }
}

fn opened(mode: &Value) -> Change {
    let mode = mode.only().unwrap_or_default().split(':').next().unwrap_or_default();
    match mode {
        _ if !mode.chars().all(|letter| "rwaxbts+".contains(letter)) => Change::Read,
        _ if mode.contains('x') => Change::Create,
        _ if mode.contains('w') => Change::Replace,
        _ if mode.contains('a') => Change::Append,
        _ if mode.contains('+') => Change::Edit,
        _ => Change::Read,
    }
}

fn without_suffix(path: &str) -> String {
    let suffix = paths::basename(path).rfind('.').filter(|dot| *dot > 0).map(|dot| &paths::basename(path)[dot..]);
    path.strip_suffix(suffix.unwrap_or_default()).unwrap_or(path).to_owned()
}
