//! Where a predicate's paths lead, and which of them it may look at.
//!
//! A user's rule may see any name, and may read within the project, the rules folder and its `reads`. A project's rule
//! arrives with a branch, so it sees only that project, and no secret there that it could put into its message.

use mlua::{Error, Result};

use crate::facts::secrets;
use crate::lua::Vm;
use crate::text::paths;
use crate::world::{self, event::Change};

fn refusal(why: String) -> Error {
    Error::runtime(format!("{why} test it first with `fs.can_read(path)`"))
}

impl Vm {
    /// For a project's rule, that project.
    pub fn confined_to(&self) -> Option<&str> {
        self.request.origin.project.as_deref()
    }

    /// The rule's own project, if the call has reached into it from elsewhere.
    fn project_elsewhere(&self) -> Option<&str> {
        self.confined_to().filter(|own| !paths::is_within(&self.call.real_path(&self.call.event.cwd), own))
    }

    pub fn project(&self) -> &str {
        self.project_elsewhere().unwrap_or_else(|| self.call.project())
    }

    pub fn absolute(&self, path: &str, base: Option<&str>) -> String {
        let expand = |path| paths::expand_home(path, self.call.host.files.home());
        let start = self.project_elsewhere().unwrap_or(&self.call.event.cwd);
        paths::join(&paths::join(start, &expand(base.unwrap_or_default())), &expand(path))
    }

    /// The same without `.` and `..`. Links stay.
    pub fn resolve(&self, path: &str, base: Option<&str>) -> String {
        paths::normalize(&self.absolute(path, base))
    }

    /// Whether a path, whose links are resolved, lies where the rule may look.
    pub fn is_in_bounds(&self, real: &str) -> bool {
        let origin = &self.request.origin;
        if let Some(project) = self.confined_to() {
            return origin.holds(project, real);
        }
        let is_in = |folder: &str| paths::is_within(real, &self.call.real_path(folder));
        is_in(self.call.project())
            || self.reads.iter().any(|folder| is_in(&self.absolute(folder, Some(self.call.project()))))
            || std::path::absolute(&origin.folder).is_ok_and(|folder| is_in(&paths::from_native(&folder)))
    }

    /// The path with its links resolved, for what shows names but no contents.
    pub fn visible(&self, path: &str) -> Result<String> {
        self.note_look_at_files();
        let real = self.call.real_path(&self.absolute(path, None));
        if self.confined_to().is_some() && !self.is_in_bounds(&real) {
            return Err(refusal(format!("a project's rule may not read {path}, which is outside the project;")));
        }
        Ok(real)
    }

    /// The same, for `fs`, which keeps a user's rule in bounds too.
    pub fn in_bounds(&self, path: &str) -> Result<String> {
        let real = self.visible(path)?;
        if self.confined_to().is_none() && !self.is_in_bounds(&real) {
            let remedy = "list its folder under `reads:`, or";
            return Err(refusal(format!("{path} is outside the project and the rules folder; {remedy}")));
        }
        Ok(real)
    }

    /// The same, for what shows a file's text.
    pub fn readable(&self, path: &str) -> Result<String> {
        self.in_bounds(path).and_then(|real| self.refuse_if_private(&real).map(|()| real))
    }

    pub fn refuse_if_private(&self, real: &str) -> Result<()> {
        let Some(project) = self.confined_to() else { return Ok(()) };
        let inside = paths::relative(real, project).unwrap_or_default();
        let is_own = paths::is_within(real, &paths::from_native(&self.request.origin.folder));
        let is_in_git = inside.split('/').any(|name| name.eq_ignore_ascii_case(".git"));
        let why = if secrets::is_credentials(&self.call, real) {
            "holds credentials"
        } else if is_in_git || inside.ends_with("settings.local.json") {
            "is private to this checkout"
        } else if !is_own && world::is_ignored(&self.call.host, real, false) {
            "git ignores"
        } else {
            return Ok(());
        };
        Err(refusal(format!("a project's rule may not read {inside}, which {why};")))
    }

    /// Whether the rule may be given text of this file that the call has brought up.
    pub fn may_see_text(&self, path: &str) -> bool {
        self.confined_to().is_none() || self.readable(path).is_ok()
    }

    /// Whether the rule may see the whole of the file in hand, of which a call may give only a part.
    pub fn may_see_whole_file(&self) -> bool {
        let Some(file) = self.file() else { return true };
        let is_given_whole = matches!(file.change, Change::Create | Change::Replace) && file.source.is_none();
        is_given_whole && self.call.event.is_before_call()
            || self.may_see_text(file.source.as_ref().unwrap_or(&file.path))
    }

    /// What `sed -i` and the like change is worked out from the lines on disk.
    pub fn may_see_edits(&self) -> bool {
        let is_from_disk = self.file().is_some_and(|file| file.from_shell && file.change == Change::Edit);
        !is_from_disk || self.may_see_whole_file()
    }

    /// The file that a project's rule names under `lua` could be any, and an error would quote from it.
    pub fn may_run_file(&self, path: &std::path::Path) -> Result<()> {
        if self.confined_to().is_none() {
            return Ok(());
        }
        let real = self.call.real_path(&paths::from_native(path));
        let rules = paths::from_native(&self.request.origin.folder);
        let is_beside_rules = paths::parent(&rules).is_some_and(|dot_claude| paths::is_within(&real, dot_claude));
        if is_beside_rules && real.ends_with(".lua") { Ok(()) } else { self.refuse_if_private(&real) }
    }
}
