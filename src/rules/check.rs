//! The keys `check` and `timeout`: a program whose failure makes the rule fire.

use std::time::Duration;

use serde::Deserialize;

pub const FILES: &str = "{files}";
pub const MAX_SECONDS: u64 = 600;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Check {
    /// As the rule has it. A project's is trusted by this.
    pub text: String,
    pub words: Vec<String>,
    pub timeout: Duration,
}

/// What a check that has run to its end gave.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Checked {
    pub status: i32,
    #[serde(rename = "output")]
    pub stdout: String,
    pub stderr: String,
    /// From the project's root.
    #[serde(skip)]
    pub files: Vec<String>,
}

impl Check {
    /// An error is a cause and a remedy.
    pub fn parse(text: &str) -> Result<Check, (String, &'static str)> {
        const IN_SHELL: &str = r#"put it in a script, or write `sh -c 'a "$@" && b' sh {files}`"#;
        let text = text.trim();
        let words = shell_words::split(text).map_err(|error| (error.to_string(), "close the quote"))?;
        let Some(program) = words.first().filter(|program| !program.is_empty() && *program != FILES) else {
            return Err(("it names no program".to_owned(), "write a command, as in `ruff check {files}`"));
        };
        if let Some(sign) =
            shell_syntax(text, words.iter().any(|word| word.starts_with('-') && word.ends_with(['c', 'e'])))
        {
            let sign = sign.escape_debug();
            return Err((format!("it runs with no shell, so each `{sign}` would be plain text"), IN_SHELL));
        }
        if program.contains('=') && !program.contains('/') {
            return Err(("it runs with no shell, so it cannot set a variable".to_owned(), "put `env` before it"));
        }
        if words.iter().any(|word| word != FILES && word.contains(FILES)) {
            return Err((format!("`{FILES}` must be a word of its own"), IN_SHELL));
        }
        if let Some(word) = words.iter().find(|word| *word != FILES && is_meant_for_files(word)) {
            return Err((format!("nothing takes the place of `{word}`"), "write `{files}`, as a word of its own"));
        }
        Ok(Check { text: text.to_owned(), words, timeout: DEFAULT_TIMEOUT })
    }

    pub fn takes_files(&self) -> bool {
        self.words.iter().any(|word| word == FILES)
    }
}

/// As `{file}`, `{staged_files}` or `--in={path}` is, but not the `{print}` of awk or the `{}` of `find`.
fn is_meant_for_files(word: &str) -> bool {
    let value = word.rsplit('=').next().unwrap_or_default().to_ascii_lowercase();
    let name = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or_default();
    (name.contains("file") || name.contains("path")) && name.chars().all(|it| it.is_ascii_alphabetic() || it == '_')
}

/// The first character that only a shell would act on. If the check `has_script`, as in `sh -c "echo $HOME"`, a `$` in
/// double quotes is meant for that script.
fn shell_syntax(text: &str, has_script: bool) -> Option<char> {
    let (mut quote, mut characters) = (None, text.chars());
    let names_variable = |next: char| next.is_ascii_uppercase() || "{(".contains(next);
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None | Some('"'), '\\') => _ = characters.next(),
            (None, '"' | '\'') => quote = Some(character),
            (None, '|' | '&' | ';' | '<' | '>' | '$' | '`' | '*' | '\n') => return Some(character),
            (Some('"'), '$') if !has_script && characters.as_str().starts_with(names_variable) => return Some('$'),
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
    }
    None
}
