//! The files that a git command's operands select (gitglossary, "pathspec").
//!
//! In the folder `web`, the operands `src '*.css' :!src/old` select `web/src` and every `.css` file beneath `web`,
//! less `web/src/old`.

use std::collections::BTreeSet;

use crate::bounds::MAX_LISTED;
use crate::effects::Call;
use crate::text::paths;
use crate::world::glob;

/// All paths here lead from the root of the work tree, and the root itself is the empty path.
pub struct Pathspecs {
    pub root: String,
    /// Where git runs. This and the root are absolute.
    cwd: String,
    included: Selection,
    excluded: Selection,
}

#[derive(Default)]
struct Selection {
    paths: BTreeSet<String>,
    globs: Vec<String>,
}

impl Pathspecs {
    /// Selects nothing yet.
    pub fn new(root: &str, cwd: &str) -> Pathspecs {
        let (root, cwd) = (root.to_owned(), cwd.to_owned());
        Pathspecs { root, cwd, included: Selection::default(), excluded: Selection::default() }
    }

    /// Selects a whole folder, unless an operand has selected something.
    pub fn or_beneath(mut self, folder: &str) -> Pathspecs {
        if self.included.paths.is_empty() {
            self.included.paths.insert(folder.to_owned());
        }
        self
    }

    /// The same for the folder where git runs.
    pub fn or_here(self) -> Pathspecs {
        let here = paths::relative(&self.cwd, &self.root).unwrap_or_default().to_owned();
        self.or_beneath(&here)
    }

    /// Adds one operand. `shell_expands` says that it holds a glob outside quotes.
    pub fn add(&mut self, call: &Call, word: &str, shell_expands: bool) {
        let (magic, rest) = split_magic(word);
        let has = |long: &str, short: &[char]| {
            magic.split([',', '(', ')']).any(|name| name == long) || !magic.starts_with('(') && magic.contains(short)
        };
        let base = if has("top", &['/']) { &self.root } else { &self.cwd };
        let selection = if has("exclude", &['!', '^']) { &mut self.excluded } else { &mut self.included };
        let from_root = |path: &str| {
            let path = if paths::is_within(path, &self.root) { path.to_owned() } else { call.real_path(path) };
            // Git refuses a path outside the work tree, but one that only seems so must not slip through.
            paths::relative(&path, &self.root).unwrap_or_default().to_owned()
        };
        if shell_expands && magic.is_empty() && !paths::is_absolute(rest) {
            let expanded = glob::expand(&call.host, base, rest, MAX_LISTED);
            if !expanded.matches.is_empty() && expanded.unseen.is_empty() {
                selection.paths.extend(expanded.matches.iter().map(|(path, _)| from_root(&paths::normalize(path))));
                return;
            }
        }
        let path = from_root(&paths::resolve(base, rest));
        if has("icase", &[]) {
            selection.paths.insert(String::new());
        } else if glob::is_glob(&path) && !has("literal", &[]) {
            selection.globs.push(path.clone());
        }
        selection.paths.insert(path);
    }

    /// Whether it has no operand at all.
    pub fn is_empty(&self) -> bool {
        self.included.paths.is_empty() && self.excluded.paths.is_empty()
    }

    pub fn has_globs(&self) -> bool {
        !self.included.globs.is_empty()
    }

    /// The files and folders beneath which all matches lie.
    pub fn starts(&self) -> Vec<String> {
        let start = |path: &String| {
            let is_plain = |path: &&str| !glob::is_glob(path);
            paths::ancestors(path).find(is_plain).unwrap_or_default().to_owned()
        };
        Vec::from_iter(self.included.paths.iter().map(start).collect::<BTreeSet<String>>())
    }

    pub fn matches(&self, path: &str) -> bool {
        let path = path.trim_end_matches('/');
        self.included.matches(path) && !self.excluded.matches(path)
    }

    /// The paths that are included by name.
    pub fn named(&self) -> impl Iterator<Item = &String> {
        self.included.paths.iter()
    }
}

impl Selection {
    fn matches(&self, path: &str) -> bool {
        let is_selected =
            |path: &str| self.paths.contains(path) || self.globs.iter().any(|glob| glob::matches_across(glob, path));
        self.paths.contains("") || paths::ancestors(path).any(is_selected)
    }
}

/// Whether a pattern of `git clean --exclude` names this relative path, or a folder above it.
pub fn is_excluded(patterns: &[impl AsRef<str>], path: &str) -> bool {
    let mut names = paths::ancestors(path.trim_end_matches('/')).flat_map(|path| [path, paths::basename(path)]);
    names.any(|name| patterns.iter().any(|pattern| glob::matches(pattern.as_ref().trim_matches('/'), name)))
}

/// Splits `:(exclude)dist` into `(exclude)` and `dist`, and `:!dist` into `!` and `dist`.
fn split_magic(word: &str) -> (&str, &str) {
    let Some(rest) = word.strip_prefix(':') else { return ("", word) };
    let end = match rest.find(')') {
        Some(close) if rest.starts_with('(') => close + 1,
        _ => rest.find(|c| !matches!(c, '/' | '!' | '^')).unwrap_or(rest.len()),
    };
    let (magic, path) = rest.split_at(end);
    (magic, path.strip_prefix(':').unwrap_or(path))
}
