//! What the libraries of each language do: which calls have an [`Effect`], and which build a path or pass a text on.

use super::reader::Reader;
use super::script::{MAX_EFFECTS, Script};
use super::tokens::{self, with_line_ends};
use super::value::Value;
use super::{Data, Effect, listed};
use crate::bounds::MAX_VALUES;
use crate::shell::programs::Language;
use crate::shell::shows_little;
use crate::text::paths;

pub fn is_printer(name: &str, language: Language) -> bool {
    name.contains("print") && name.len() < "blueprint".len() && name != "sprintf"
        || listed::printers(name)
        || name == "p" && language == Language::Ruby
}

/// In JavaScript, it runs the template that follows it as SQL.
pub fn is_sql_tag(name: &str) -> bool {
    matches!(name, "sql" | "$executeRaw" | "$queryRaw")
}

/// A call in the source, such as `os.path.join(a, b)` or `path.write_text(text)`.
pub struct Invocation<'a> {
    /// The name before the dot: `path` in both examples. Empty if there is none.
    pub owner: &'a str,
    /// The value before the dot.
    pub receiver: Option<&'a Value>,
    pub name: &'a str,
    pub arguments: &'a [Argument<'a>],
}

pub struct Argument<'a> {
    /// `mode` in `mode="w"`.
    pub keyword: Option<&'a str>,
    /// The name or the number that it begins with.
    pub name: Option<&'a str>,
    /// The string in `text("…")`, whatever that function is called.
    pub wrapped: Option<&'a str>,
    pub value: Value,
}

impl Invocation<'_> {
    /// Notes its effects, and gives what it returns, as far as that is known.
    pub fn run(&self, script: &mut Script<'_>) -> Value {
        let start = script.effects.len();
        if self.touch_files(script).is_some() {
            let mut file = Value::default();
            file.opened = Some(start..script.effects.len());
            return file;
        }
        self.act(script);
        self.settings(script).unwrap_or_else(|| self.path().with([&self.passed_on()]))
    }

    pub fn positional(&self) -> impl Iterator<Item = &Value> {
        self.arguments.iter().filter(|argument| argument.keyword.is_none()).map(|argument| &argument.value)
    }

    pub fn argument(&self, position: usize) -> Value {
        self.positional().nth(position).cloned().unwrap_or_default()
    }

    pub fn keyword(&self, keyword: &str) -> Option<&Value> {
        self.arguments.iter().find(|argument| argument.keyword == Some(keyword)).map(|argument| &argument.value)
    }

    /// An argument that may also be given by one of these keywords.
    pub fn named_argument(&self, position: usize, keywords: &[&str]) -> Value {
        keywords.iter().find_map(|keyword| self.keyword(keyword)).cloned().unwrap_or_else(|| self.argument(position))
    }

    fn all_arguments(&self) -> Value {
        Value::default().with(self.arguments.iter().map(|argument| &argument.value))
    }

    /// Its effects on anything but files.
    fn act(&self, script: &mut Script<'_>) {
        let (name, first) = (self.name, self.argument(0));

        if is_printer(name, script.language)
            || listed::outputs(self.owner)
            || name.ends_with("dump") && self.arguments.len() > 1
        {
            script.show(&self.all_arguments());
        } else if let Some(list) =
            self.receiver.filter(|_| self.arguments.iter().any(|it| it.name.is_some_and(listed::outputs)))
        {
            script.show(list);
        }
        let takes_sql = name.trim_start_matches('$').starts_with("exec") || matches!(name, "query" | "prepare" | "raw");
        if self.receiver.is_some() && takes_sql || is_sql_tag(name) {
            let wrapped = self.arguments.first().and_then(|it| it.wrapped).filter(|_| first.is_unknown());
            let queries = wrapped
                .map_or_else(|| first.clone(), Value::text)
                .words()
                .into_iter()
                .filter(|sql| &*sql.text != super::UNKNOWN);
            script.effects.extend(queries.map(|sql| Effect::Query(with_line_ends(&sql.text))));
        }
        match name {
            "chdir" => script.folder = Some(script.placed(&first)),
            "append" | "push" if self.receiver.is_some() => {
                script.add_to(self.owner, &Value::list(&[first.with([&self.all_arguments()])]))
            }
            "extend" if self.receiver.is_some() => script.add_to(self.owner, &first),
            "insert" | "splice" if self.receiver.is_some() => {
                self.positional().skip(1).for_each(|it| script.add_to(self.owner, it))
            }
            "eval" | "exec" if self.receiver.is_none() && (name == "eval" || script.language == Language::Python) => {
                let source = with_line_ends(first.only().unwrap_or_default());
                // One that evaluates itself is not read without end.
                if !std::mem::replace(&mut script.is_evaluating, true) {
                    Reader::new(&tokens::split(&source, script.language), script).items("");
                    script.is_evaluating = false;
                }
            }
            _ => self.spawn(script),
        }
    }

    /// `run(["git", "status"])`, `spawn("git", ["status"])`, `system("git", "status")` or `system("git status")`.
    pub fn spawn(&self, script: &mut Script<'_>) {
        if !script.may_spawn || !listed::spawners(self.name) || script.effects.len() > MAX_EFFECTS {
            return;
        }
        let first = self.named_argument(0, &["args"]);
        let is_word =
            |value: &&Value| value.items.is_some() || script.language != Language::JavaScript && !value.is_unknown();
        let given = std::iter::once(&first).chain(self.positional().skip(1).take_while(is_word));
        let choices: Vec<_> = given.flat_map(Value::parts).map(Value::words).collect();
        let asks_for_shell = ["shell=T", "shell = T", "shell:"].iter().any(|sign| script.source.contains(sign));
        let count = choices.iter().map(Vec::len).max().filter(|_| !first.part(0).is_unknown());
        for turn in 0..count.unwrap_or_default().min(MAX_VALUES) {
            let words = choices.iter().map(|words| words[turn % words.len()].clone()).collect();
            script.effects.push(Effect::Spawn { words, has_shell: asks_for_shell });
        }
    }

    /// What it returns, if it loads a table of settings or takes something from one.
    fn settings(&self, script: &Script<'_>) -> Option<Value> {
        let first = self.argument(0);
        let file = || Data::Settings(self.named_argument(0, &["dotenv_path"]).only().unwrap_or(".env").into());
        // The table stands before the dot, or is the argument as in `Object.keys(process.env)`.
        let table = self.receiver.into_iter().chain([&first]).find(|value| value.is_settings);
        let values = Value::default().with(table);
        Some(match (self.name, table) {
            ("dotenv_values" | "parse_ini_file", _) => Value::settings(file()),
            ("config", _) if self.owner == "dotenv" => Value::settings(Data::Settings(".env".into())),
            ("parse" | "load", _) if self.owner == "Dotenv" => Value::settings(file()),
            ("getenv", _) if self.arguments.is_empty() => Value::settings(Data::Environment),
            ("getenv", _) => script.setting(&Value::settings(Data::Environment), &first),
            (_, None) if self.arguments.is_empty() => {
                Some(script.property(self.owner, self.receiver, self.name)).filter(|it| it.is_settings)?
            }
            (_, None) => return None,
            ("get" | "fetch" | "pop" | "setdefault", Some(table)) => script.setting(table, &first),
            ("items" | "entries", _) => Value::list(&[Value::list(&[Value::default(), values])]),
            ("values", _) => Value::list(&[values]),
            ("keys" | "list" | "sorted" | "set" | "join", _) => Value::default(),
            ("dict" | "copy" | "toObject" | "to_h" | "assign", Some(table)) => table.clone(),
            _ => return None,
        })
    }

    /// A value with the texts and the secrets that go into its result.
    fn passed_on(&self) -> Value {
        let receiver = self.receiver.cloned().unwrap_or_default();
        let replaced = |whole: Value| whole.with([&self.argument(1).in_place_of(&self.argument(0))]);
        let numbers: Vec<&str> = self.arguments.iter().filter_map(|argument| argument.name).collect();
        match (self.name, &numbers[..]) {
            ("sub" | "subn" | "str_replace" | "preg_replace", _) if self.arguments.len() > 2 => {
                replaced(self.argument(2))
            }
            ("replace" | "replaceAll" | "sub" | "gsub", _) => replaced(receiver),
            ("slice" | "substring" | "substr", ["0", length]) if shows_little(length) => receiver.holding([]),
            ("map", _) if self.receiver.is_some() => receiver.holding([]).with([&self.all_arguments()]),
            (name, _) if listed::formatters(name) => receiver.with([&self.all_arguments()]),
            (name, _) if listed::measures(name) => Value::default(),
            _ => receiver,
        }
    }

    /// The string or the list that the call builds, if it is one that does.
    fn path(&self) -> Value {
        let (receiver, first) = (self.receiver.cloned().unwrap_or_default(), self.argument(0));
        let joined = |start: Value| self.positional().fold(start, |path, part| path.joined(part));
        let is_function = receiver.is_unknown() && receiver.items.is_none();
        let built = match self.name {
            "Path" | "PurePath" | "PosixPath" | "Pathname" => joined(Value::text(".")),
            "new" if self.owner == "Pathname" => first,
            "join" | "resolve" if matches!(self.owner, "path" | "File" | "") && is_function => joined(Value::text(".")),
            "joinpath" => joined(receiver),
            "cwd" | "getcwd" | "pwd" => Value::text("."),
            "home" | "homedir" => Value::text("~"),
            "gettempdir" | "tmpdir" => Value::text("/tmp"),
            "mkdtemp" | "mktemp" | "mktmpdir" if self.keyword("dir").is_none() => Value::text("/tmp/tmp.XXXXXX"),
            "dirname" => parent(&first),
            "glob" | "iglob" | "globSync" if is_function && self.owner != "Path" => first.any_item().as_glob(),
            "glob" => receiver.joined(&first).as_glob(),
            "rglob" => receiver.joined(&Value::text("**")).joined(&first).as_glob(),
            "walk" if self.owner == "os" => {
                let (folder, names) = (first.joined(&Value::text("**")).as_glob(), Value::text("*").as_glob());
                Value::list(&[Value::list(&[folder, names.clone(), names])])
            }
            "format" => receiver.filled('{', &['}'], |position, name| match self.keyword(name) {
                Some(value) => value.clone(),
                None => self.argument(name.parse().unwrap_or(position)),
            }),
            "iterdir" => receiver.joined(&Value::text("*")).as_glob(),
            "listdir" | "readdirSync" => Value::text("*").as_glob(),
            "with_name" => parent(&receiver).joined(&first),
            "with_suffix" => receiver.map(without_suffix).followed_by(&first),
            "split" if self.owner == "shlex" => first,
            "split" if self.arguments.is_empty() || first.only() == Some(" ") => receiver.split_at_blanks(),
            name if is_function && listed::keep_argument(name) => first,
            name if listed::keep_receiver(name) => receiver,
            _ => Value::default(),
        };
        built.holding([])
    }
}

pub fn parent(path: &Value) -> Value {
    path.map(|path| paths::normalize(&format!("{path}/..")))
}

fn without_suffix(path: &str) -> String {
    let suffix = paths::basename(path).rfind('.').filter(|dot| *dot > 0).map(|dot| &paths::basename(path)[dot..]);
    path.strip_suffix(suffix.unwrap_or_default()).unwrap_or(path).to_owned()
}
