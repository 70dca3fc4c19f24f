//! The fields `sql` and `inline_code`: what a call gives to a database or an interpreter, in a form that a short
//! pattern can judge.

use super::sql;
use crate::effects::{Call, Step};
use crate::shell::inline::{self, Effect};
use crate::shell::programs::{Language, Role};
use crate::shell::{Output, listed};
use crate::text::paths;

/// A script that runs SQL holds one of these.
const QUERYING: [&str; 6] = ["exec", "query", ".prepare(", ".raw(", ".sql(", "sql`"];

/// Whether database tools take their SQL under such a key, as one text or as a list.
fn is_sql_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    key.starts_with("sql") || matches!(&*key, "query" | "queries" | "statement" | "statements")
}

impl Call {
    /// Each SQL statement that the call would run, in the plain form of [`super::sql`].
    pub fn sql(&self) -> &[String] {
        self.cache.sql.get_or_init(|| match self.script() {
            Some(_) => self.steps().flat_map(Step::statements).collect(),
            None => {
                let input = self.event.tool().into_iter().flat_map(|tool| &tool.input);
                let values = input.filter(|(key, _)| is_sql_key(key)).map(|(_, value)| value);
                let items = values.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
                sql::statements(items.filter_map(|item| item.as_str()), sql::Client::default())
            }
        })
    }

    /// Each inline script, without its comments, the text of its strings, and spaces that divide no names.
    pub fn inline_code(&self) -> &[String] {
        let scripts = self.commands().iter().flat_map(|command| {
            let language = command.usage().language.filter(|it| !matches!(it, Language::Awk | Language::Sed));
            command.texts.iter().filter_map(move |(_, source)| Some(inline::bare(source.as_str(), language?)))
        });
        self.cache.inline_code.get_or_init(|| scripts.collect())
    }
}

impl Step<'_> {
    /// The SQL statements that it runs.
    pub fn statements(self) -> Vec<String> {
        let (line, command) = (self.line, self.command());
        // `manage.py dbshell` takes SQL, and `manage.py shell` Python.
        let takes_sql =
            || !command.program.starts_with("mongo") && command.texts.iter().any(|(role, _)| *role == Role::Query);
        if command.usage().language.is_some() && !takes_sql() {
            // Most scripts run no SQL, and need not be read.
            let may_query = |it: &&str| QUERYING.iter().any(|word| it.contains(word)) && !it.contains(":memory:");
            let sources = command.texts.iter().map(|(_, source)| source.as_str()).filter(may_query);
            let queries =
                sources.flat_map(|source| inline::effects(command, source)).filter_map(|effect| match effect {
                    Effect::Query(sql) => Some(sql.replace(inline::UNKNOWN, " value ")),
                    _ => None,
                });
            return sql::statements(queries, sql::Client::default());
        }
        // Every command comes by here, so most are passed over before their arguments are read.
        let has_input = command.piped_from.is_some_and(|source| line.commands[source].program == "cat")
            || command.redirects.iter().any(|redirect| redirect.reads());
        if command.texts.is_empty()
            && !has_input
            && !command.args.iter().any(|word| word.value.ends_with(".sql") || word.value.contains(":8123"))
        {
            return Vec::new();
        }
        let arguments = command.arguments();
        let mut texts: Vec<String> = Vec::new();
        if command.program == "curl" && arguments.with_role(Role::Url).any(|url| url.contains(":8123")) {
            // That is ClickHouse's port.
            texts.extend(arguments.flag_values(&["--data", "--data-*"]).into_iter().map(str::to_owned));
        }
        let queries = command.texts.iter().filter(|(role, _)| *role == Role::Query);
        texts.extend(queries.map(|(_, query)| query.as_str().to_owned()));
        if arguments.usage.stdin == Some(Role::Query) {
            let files = arguments.with_role(Role::Read).map(|file| paths::resolve(self.folder(), file));
            texts.extend(files.chain(self.input_files()).filter_map(|file| self.own_text(&file)));
        }

        if texts.is_empty()
            || listed::redis_clients(&arguments.name)
            || arguments.operands().next().is_some_and(|database| self.is_scratch_database(database, &texts))
            || arguments.has_flag(&["--dry-run", "--dry_run"])
        {
            return Vec::new();
        }

        let runs_result =
            matches!(command.output, Output::Piped(next) if line.commands[next].program == command.program);
        sql::statements(texts, sql::Client { is_mysql: listed::mysql_clients(&command.program), runs_result })
    }

    /// It is in memory, or a file right in `/tmp`, and these texts attach no other.
    fn is_scratch_database(self, name: &str, texts: &[String]) -> bool {
        let command = self.command();
        let is_file = matches!(&*command.program, "sqlite3" | "duckdb") && !command.remote && !name.contains('$');
        let attaches = texts.iter().any(|text| text.to_ascii_lowercase().contains("attach "));
        !attaches && (name == ":memory:" || is_file && paths::parent(name) == Some("/tmp"))
    }
}
