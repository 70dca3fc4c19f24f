//! Work that has gone, and the sentence that says so.

use serde::{Deserialize, Serialize};

use super::gone::Suspect;
use crate::effects::Call;
use crate::effects::record::Lost;
use crate::facts::loss::{first_few, shown};
use crate::session::copies::Version;
use crate::session::copies::restore::KeptRef;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gone {
    #[serde(flatten)]
    pub what: What,
    pub is_users: bool,
    /// The session's own work goes without a word, unless a guard would have stopped that.
    pub is_told: bool,
    /// The file had changed since its copy was made, as a large one may within a turn.
    #[serde(skip)]
    pub has_older_copy: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum What {
    File { path: String, copy: Option<Version>, is_overwritten: bool },
    Ref(KeptRef),
}

impl Gone {
    pub(super) fn of_file(suspect: &Suspect, copy: Option<Version>, is_overwritten: bool, is_told: bool) -> Gone {
        let is_older = |copy: &Version| match suspect.before.digest() {
            Some(digest) => digest != copy.digest(),
            None => suspect.before.stamp != Some(copy.stamp),
        };
        let has_older_copy = copy.as_ref().is_some_and(is_older);
        let what = What::File { path: suspect.path.clone(), copy, is_overwritten };
        Gone { what, is_users: is_told && suspect.before.is_users(), is_told, has_older_copy }
    }

    pub(super) fn of_ref(kept: KeptRef, is_users: bool) -> Gone {
        Gone { what: What::Ref(kept), is_users, is_told: true, has_older_copy: false }
    }

    /// Its absolute path, or words such as `branch trial`.
    pub fn name(&self) -> String {
        match &self.what {
            What::File { path, .. } => path.clone(),
            What::Ref(kept) => kept.title(),
        }
    }

    fn is_kept(&self) -> bool {
        !matches!(self.what, What::File { copy: None, .. })
    }

    fn is_overwritten(&self) -> bool {
        matches!(self.what, What::File { is_overwritten: true, .. })
    }
}

/// A sentence for the user's work and one for the session's, and the same for work that has no copy.
pub fn sentences(call: &Call, gone: &[Gone]) -> Vec<Lost> {
    let sentence = |(is_users, is_kept): (bool, bool)| {
        let group: Vec<&Gone> =
            gone.iter().filter(|it| it.is_told && (it.is_users, it.is_kept()) == (is_users, is_kept)).collect();
        let deed = match group.iter().filter(|it| it.is_overwritten()).count() {
            0 => "deleted",
            count if count == group.len() => "wrote over",
            _ => "deleted or wrote over",
        };
        let whose = if is_users { "the user's unsaved work" } else { "the session's own work" };
        let name = |gone: &&Gone| match &gone.what {
            What::Ref(kept) if kept.name != "HEAD" && kept.comeback().is_ok_and(|new| new != *kept) => {
                shown(call, &format!("commits of {}", kept.title()))
            }
            _ => shown(call, &gone.name()),
        };
        let names: Vec<String> = group.iter().map(name).collect();
        let remedy = match group.iter().any(|it| it.has_older_copy) {
            _ if !is_kept => "no copy of it could be kept",
            true => "`steerhook undo` brings it back without its latest changes",
            false => "`steerhook undo` brings it back",
        };
        let summary = format!("This call {deed} {whose} in {}, and {remedy}.", first_few(&names));
        (!group.is_empty()).then_some(Lost { is_users, summary })
    };
    [(true, true), (true, false), (false, true), (false, false)].into_iter().filter_map(sentence).collect()
}
