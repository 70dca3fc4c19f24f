//! The working folder, as `cd`, `pushd` and `popd` move it.

use std::rc::Rc;

use crate::bounds::MAX_PATH;
use crate::shell::word::Word;
use crate::text::paths;

type Folder = Option<Rc<str>>;

/// Each folder is `None` when it is unknown.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Place {
    pub cwd: Folder,
    pub previous: Folder,
    /// Only the top of the `pushd` stack is kept.
    pushed: Folder,
}

impl Place {
    pub fn at(cwd: &str) -> Place {
        Place { cwd: paths::is_absolute(cwd).then(|| paths::normalize(cwd).into()), ..Place::default() }
    }

    pub fn enter(&mut self, word: &Word) {
        let folder = &word.value;
        let known = !word.computed && !word.glob && (self.cwd.is_some() || paths::is_absolute(folder));
        let base = self.cwd.as_deref().unwrap_or_default();
        let next = known.then(|| paths::resolve(base, folder)).filter(|path| path.len() <= MAX_PATH);
        self.previous = std::mem::replace(&mut self.cwd, next.map(Rc::from));
    }

    /// Follows `cd`, `pushd` or `popd`.
    pub fn follow(&mut self, program: &str, args: &[Word], home: Folder) {
        let target = args.iter().find(|arg| arg.value == "-" || !arg.value.starts_with('-'));
        if program == "pushd" {
            self.pushed = self.cwd.clone();
        }
        match (program, target) {
            ("popd", _) => self.previous = std::mem::replace(&mut self.cwd, self.pushed.take()),
            (_, Some(word)) if word.value == "-" => std::mem::swap(&mut self.cwd, &mut self.previous),
            (_, Some(word)) => self.enter(word),
            ("cd", None) => self.previous = std::mem::replace(&mut self.cwd, home),
            _ => *self = Place::default(),
        }
    }
}
