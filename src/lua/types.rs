//! The API as the type definitions in `lua/types/` describe it. They are the one list of its names.
//!
//! They are read on first use, which an ordinary run of a predicate never comes to.

use std::sync::LazyLock;

/// The type definitions and the bundled modules as source, for editors.
pub static BUNDLED: include_dir::Dir<'_> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/lua");

/// What may stay of the base library.
pub const BASE: &str = "_G _VERSION assert error getmetatable ipairs next pairs pcall rawequal rawget rawlen rawset \
    select string table tonumber tostring type xpcall";

/// A global, a field or a function.
#[derive(Debug, Default)]
pub struct Definition {
    /// `block`, `git.branch` or, for a member of a class, `command.args`.
    pub name: String,
    /// For a function, its parameters as written.
    pub parameters: Option<String>,
    /// Its type, or that of a function's first result. It ends in `?` if it may be nil.
    pub holds: String,
    pub about: String,
}

impl Definition {
    /// `git` for `git.branch`. It is empty for a global.
    pub fn owner(&self) -> &str {
        self.name.split_once('.').map_or("", |(owner, _)| owner)
    }

    /// `branch` for `git.branch`.
    pub fn key(&self) -> &str {
        self.name.split_once('.').map_or(&self.name, |(_, key)| key)
    }
}

pub static ALL: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let files = BUNDLED.get_dir("types").into_iter().flat_map(|folder| folder.files());
    files.filter_map(|file| file.contents_utf8()).flat_map(read).collect()
});

pub fn named(name: &str) -> Option<&'static Definition> {
    ALL.iter().find(|definition| definition.name == name)
}

pub fn members(owner: &str) -> impl Iterator<Item = &'static str> {
    ALL.iter().filter(move |definition| definition.owner() == owner).map(Definition::key)
}

/// The name under which the members of a type such as `steerhook.Command?` stand.
pub fn owner_of(holds: &str) -> Option<String> {
    let class = holds.trim_end_matches('?').strip_prefix("steerhook.")?;
    class.chars().all(char::is_alphanumeric).then(|| class.to_lowercase())
}

/// A type and the words after it. Inside brackets a type may hold blanks.
fn split_type(text: &str) -> (&str, &str) {
    let (mut depth, mut quoted) = (0, false);
    for (at, character) in text.char_indices() {
        match character {
            '"' => quoted = !quoted,
            _ if quoted => {}
            '{' | '<' | '(' => depth += 1,
            '}' | '>' | ')' => depth -= 1,
            ' ' if depth == 0 && !text[..at].ends_with(':') => return (&text[..at], &text[at + 1..]),
            _ => {}
        }
    }
    (text, "")
}

fn read(text: &str) -> Vec<Definition> {
    let (mut all, mut class, mut next) = (Vec::new(), String::new(), Definition::default());
    for line in text.lines() {
        let (tag, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        match tag {
            "---@class" => class = owner_of(first).unwrap_or_default(),
            "---@field" => {
                let (holds, about) = split_type(after);
                let optional = if first.ends_with('?') { "?" } else { "" };
                let name = format!("{class}.{}", first.trim_end_matches('?'));
                let (holds, about) = (format!("{holds}{optional}"), about.to_owned());
                all.push(Definition { name, parameters: None, holds, about });
            }
            "---@param" if !split_type(after).1.is_empty() => {
                next.about += &format!(" `{}`: {}", first.trim_end_matches('?'), split_type(after).1);
            }
            "---@return" | "---@type" if next.holds.is_empty() => split_type(rest).0.clone_into(&mut next.holds),
            "function" => {
                let (name, parameters) = rest.trim_end_matches(") end").split_once('(').unwrap_or_default();
                next.parameters = Some(parameters.to_owned());
                all.push(Definition { name: name.replace(':', "."), ..std::mem::take(&mut next) });
            }
            _ if tag.starts_with("---@") => {}
            _ if tag.starts_with("---") => next.about += &format!(" {}", &line[3..]),
            _ if rest == "= {}" => all.push(Definition { name: tag.to_owned(), ..std::mem::take(&mut next) }),
            _ => next = Definition::default(),
        }
    }
    all
}

/// Every global that a predicate has.
pub fn globals() -> impl Iterator<Item = &'static str> {
    members("").chain(BASE.split(' ')).chain(["setmetatable", "math", "utf8", "coroutine", "os", "_ENV"])
}
