//! A test of a path, on a folder that stands for files past the bound of a look.
//!
//! `^src/generated/` cannot match beneath `assets/`, which settles it at no cost. `\.ts$` can, so the names of the files
//! there are listed and tried. If they are too many even for that, a guard holds.

use super::conditions::{Trial, try_any};
use crate::effects::files::Via;
use crate::effects::{Field, File, Subject};
use crate::rules::Test;
use crate::text::pattern;

impl<'a> Trial<'a> {
    fn unseen_folder(&self) -> Option<&'a File> {
        match self.subject {
            Subject::File(file) if file.via == Via::Unseen && !self.strict => Some(file),
            _ => None,
        }
    }

    /// Whether the test holds for one of the files that the subject stands for, or must be taken to.
    pub fn holds_beneath(&self, test: &Test) -> Result<bool, pattern::Error> {
        let is_on_path = !test.negated && test.field.on(self.call, self.subject) == Field::FilePath;
        let Some(folder) = self.unseen_folder().filter(|_| is_on_path) else { return Ok(false) };
        let mut forms = self.texts(test).unwrap_or_default();
        // The project and the work tree have no path of their own from themselves.
        if folder.holds_root(self.call) {
            forms.push("".into());
        }
        forms.retain(|form| test.pattern.may_match_after(form));
        if forms.is_empty() {
            return Ok(false);
        }
        let unseen = folder.unseen_files(self.call);
        if unseen.is_partial && self.rule.guards {
            return Ok(true);
        }
        // The filter knows nothing of a path that is respelt with `~/` or `./`.
        if test.path_prefix().is_none() && !test.pattern.filter().passes(folder.folded_unseen_paths(self.call)) {
            return Ok(false);
        }
        let paths = forms.iter().flat_map(|form| unseen.paths.iter().map(move |rest| [form, rest.as_str()].concat()));
        try_any(paths, |path| Ok(test.find(&path, Field::FilePath, false)?.is_some()))
    }

    /// Why a rule fires on a folder whose own path it may not match.
    pub fn remark_on_unseen(&self) -> Option<String> {
        let folder = self.unseen_folder().filter(|folder| self.call.host.files.entry(&folder.path).is_some())?;
        let folder = crate::text::quoted(&folder.path);
        Some(format!("This call reaches too many files to judge one by one, and this rule may cover some in {folder}."))
    }
}
