//! What a command is given in another language: the files that inline Python, JavaScript, Ruby, Perl or awk opens,
//! and the queries that go to a database.
//!
//! This is no interpreter. It reads the source from top to bottom, and follows literal paths through variables,
//! loops and the parameters of the script's own functions to the calls in [`functions`]. So it finds `a.ts` in:
//!
//! ```python
//! def edit(path): Path(path).write_text("…")
//! for name in ["a"]: edit(f"{name}.ts")
//! ```

mod functions;
mod queries;
mod reader;
mod script;
mod sql;
mod tokens;
mod value;
mod variables;

use super::files::name::Name;
use crate::event::Change;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    Ruby,
    Perl,
    Awk,
}

impl Language {
    pub fn of(program: &str) -> Option<Language> {
        Some(match program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.') {
            "python" | "pypy" | "py" | "ipython" | "manage.py" | "django-admin" | "django" => Language::Python,
            "node" | "nodejs" | "tsx" | "ts-node" | "bun" | "deno" | "mongo" | "mongosh" => Language::JavaScript,
            "ruby" | "rails" => Language::Ruby,
            // PHP's variables and strings are close enough to Perl's.
            "perl" | "php" | "artisan" => Language::Perl,
            "awk" | "gawk" | "mawk" | "nawk" => Language::Awk,
            _ => return None,
        })
    }
}

/// One thing that the source does to a file.
pub struct Access {
    pub name: Name,
    pub change: Change,
    pub recursive: bool,
    /// What is copied or moved here.
    pub source: Option<Name>,
}

/// `arguments` are the script's own, which it finds in `sys.argv` and the like.
pub fn accesses(source: &str, language: Language, arguments: &[&str]) -> Vec<Access> {
    reader::read(&tokens::split(source, language), language, arguments)
}
