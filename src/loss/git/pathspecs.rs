//! The files that a git command's operands select (gitglossary, "pathspec").

use std::collections::BTreeSet;

use super::{GitCommand, Repository};
use crate::host::glob;
use crate::paths;
use crate::shell::{Values, Word};

/// How many entries are listed to find what the shell makes of a glob.
const MAX_LISTED: usize = 5_000;

/// All paths here lead from the root of the work tree, and the root itself is the empty path.
#[derive(Default)]
pub struct Pathspecs {
    included: Selection,
    excluded: Selection,
}

#[derive(Default)]
struct Selection {
    paths: BTreeSet<String>,
    globs: Vec<String>,
}

impl Pathspecs {
    pub fn beneath(folder: &str) -> Pathspecs {
        let mut all = Pathspecs::default();
        all.included.paths.insert(folder.to_owned());
        all
    }

    /// A word that is not known may select anything. So may a command that gets more words when it runs.
    pub fn read(git: &GitCommand, repository: &Repository, words: &[&Word]) -> Pathspecs {
        let mut specs = Pathspecs::default();
        if git.step.command().fed || git.has(&["--pathspec-from-file"]) {
            specs.included.paths.insert(String::new());
        }
        for word in words {
            match word.values() {
                Values::Known(values) => values.iter().for_each(|value| specs.add(git, repository, value, word.glob)),
                Values::Unknown { prefix } => {
                    specs.add(git, repository, &format!("{}*", if prefix.is_empty() { ":/" } else { prefix }), false)
                }
            }
        }
        // Exclusions alone are taken from everything.
        if specs.included.is_empty() && !specs.excluded.is_empty() {
            specs.included.paths.insert(String::new());
        }
        specs
    }

    fn add(&mut self, git: &GitCommand, repository: &Repository, word: &str, shell_expands: bool) {
        let call = git.step.call;
        let (magic, rest) = split_magic(word);
        let has = |long: &str, short: &[char]| {
            magic.split([',', '(', ')']).any(|name| name == long) || !magic.starts_with('(') && magic.contains(short)
        };
        let base = if has("top", &['/']) { &repository.root } else { &repository.cwd };
        let selection = if has("exclude", &['!', '^']) { &mut self.excluded } else { &mut self.included };
        let from_root = |path: &str| {
            let path = if paths::is_within(path, &repository.root) { path.to_owned() } else { call.real_path(path) };
            // Git refuses a path outside the work tree, but one that only seems so must not slip through.
            paths::relative(&path, &repository.root).unwrap_or_default().to_owned()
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

    pub fn is_empty(&self) -> bool {
        self.included.is_empty()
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

    /// Whether a word is this very path.
    pub fn names(&self, path: &str) -> bool {
        self.included.paths.contains(path)
    }
}

impl Selection {
    fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    fn matches(&self, path: &str) -> bool {
        let is_selected =
            |path: &str| self.paths.contains(path) || self.globs.iter().any(|glob| glob::matches_across(glob, path));
        self.paths.contains("") || paths::ancestors(path).any(is_selected)
    }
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
