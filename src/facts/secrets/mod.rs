//! Secrets: which files, variables and texts are secret, and what a call would do with them.
//!
//! | Question | Answer |
//! | --- | --- |
//! | Would the call show a secret? | [`shown`], and [`may_show`] where a doubt counts too |
//! | Would it send, stage or replace one? | [`at_risk`] |
//! | Is one written out in the call or in its output? | [`found`], and [`redact`] to hide them |
//!
//! An answer names a secret and its file. It never holds a value.
//!
//! | Module | Job |
//! | --- | --- |
//! | `text` | What a secret looks like: by its name, by its value or by its form |
//! | `files` | Which files hold secrets, and what is in them |
//! | `shown` | Follows secrets through the commands of a line |
//! | `risk` | Sending, staging and replacing |
//! | `known`, `output` | This machine's secret values, redaction, and what a yes lets through |
//! | `found` | The secrets and the marks that are written out in an event |

mod files;
mod found;
mod known;
mod output;
mod risk;
mod shown;
mod text;

pub use files::{is_credential_file, is_credentials};
pub use found::found;
pub use output::{Agreed, MAX_NAMED, has_only_plain_words, redact, redact_unless};
pub use text::names::is_secret_name;

use std::collections::BTreeSet;

use self::shown::{Flow, reading, variables};
use crate::effects::Call;
use crate::text::paths;

/// A secret, and how a call comes to it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub kind: Kind,
    /// The variable, the setting, the file or the command, as a message would name it.
    pub name: String,
    /// The file that holds it, as a message would name it.
    pub file: Option<String>,
    /// The command that shows it or puts it at risk, by its index in the line.
    pub command: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Shown by reading a file.
    File,
    /// Shown by a search of folders.
    Search,
    /// Shown by printing one variable.
    Variable,
    /// Shown by printing the environment.
    Environment,
    /// Shown by a command that prints a token.
    Token,
    /// Uploaded, archived, or copied to a file that nothing guards.
    Sent,
    Staged,
    /// Its file is overwritten, edited or deleted.
    Replaced,
    /// Written out: a private key, a provider's token or, in output, a value that this machine holds.
    Key,
    /// Written out: a password.
    Password,
    /// A mark that stands for a redacted secret, put where the real value belongs.
    Mark,
}

impl Kind {
    pub const SHOWN: [Kind; 5] = [Kind::File, Kind::Search, Kind::Variable, Kind::Environment, Kind::Token];
    pub const AT_RISK: [Kind; 3] = [Kind::Sent, Kind::Staged, Kind::Replaced];
    pub const FOUND: [Kind; 3] = [Kind::Key, Kind::Password, Kind::Mark];

    /// The word for it in rules, which is the name of its variant.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Secret {
    fn named(kind: Kind, name: String) -> Secret {
        Secret { kind, name, file: None, command: None }
    }

    /// One sentence about it, for a message.
    pub fn summary(&self) -> String {
        let what = match &self.file {
            Some(file) if *file != self.name => format!("`{}` from `{file}`", self.name),
            _ if self.name == variables::ENVIRONMENT => self.name.clone(),
            _ => format!("`{}`", self.name),
        };
        match self.kind {
            Kind::File | Kind::Search | Kind::Variable | Kind::Environment => format!("This would show {what}."),
            Kind::Token => format!("{what} prints a secret."),
            Kind::Sent => format!("This would copy or send {what}."),
            Kind::Staged => format!("This would stage {what}."),
            Kind::Replaced => format!("This would change or remove {what}."),
            Kind::Key | Kind::Password => format!("The text holds a secret: {what}."),
            Kind::Mark => format!("The text has {what} in the place of a value."),
        }
    }
}

/// The secrets that the call would put before the model.
pub fn shown(call: &Call) -> Vec<Secret> {
    struct Shown(Vec<Secret>);
    let find = || {
        let shown = without_repeats(Flow::of(call).shown.clone());
        output::note_question(call, &shown);
        Shown(shown)
    };
    call.once(find).0.clone()
}

/// Whether the call would show a secret, or might. A call for which this holds must not be approved.
pub fn may_show(call: &Call) -> bool {
    Flow::of(call).has_doubt || call.steps().any(reading::gives_secrets_to_unknown_program)
}

/// The secrets that the call would send away, stage or replace.
pub fn at_risk(call: &Call) -> Vec<Secret> {
    struct AtRisk(Vec<Secret>);
    call.once(|| AtRisk(without_repeats([Flow::of(call).sent.clone(), risk::to_files(call)].concat()))).0.clone()
}

fn without_repeats(mut secrets: Vec<Secret>) -> Vec<Secret> {
    let mut seen = BTreeSet::new();
    secrets.retain(|secret| seen.insert((secret.kind, secret.name.clone(), secret.file.clone(), secret.command)));
    secrets
}

/// From the project or from the home folder, where it lies in one.
fn label(call: &Call, path: &str) -> String {
    let from_home = || Some(format!("~/{}", paths::relative(path, call.host.files.home()?)?));
    let from_project = paths::relative(path, call.project()).filter(|rest| !rest.is_empty());
    from_project.map(str::to_owned).or_else(from_home).unwrap_or_else(|| path.to_owned())
}
