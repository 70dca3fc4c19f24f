//! The fields that hold what steerhook has worked out about a call: its losses and its secrets.
//!
//! Each is a list of kinds, such as `changes` or `token`. A rule that fires on one says what was found before
//! its own message.

use crate::effects::record::Lost;
use crate::effects::{Call, Finding, Subject};
use crate::facts::{loss, secrets};

/// The kinds of `lost`: whose work it was.
const OWNERS: [&str; 2] = ["session", "user"];

pub struct Item {
    pub kind: String,
    /// The command that it comes from.
    pub command: Option<usize>,
    /// A sentence for the message. It never holds a secret's value.
    pub summary: String,
}

pub fn of(call: &Call, subject: Subject<'_>, finding: Finding) -> Vec<Item> {
    let of_stake = |it: &loss::Stake| Item { kind: it.kind.name(), command: it.command, summary: it.summary.clone() };
    let of_lost = |it: Lost| Item { kind: OWNERS[usize::from(it.is_users)].into(), command: None, summary: it.summary };
    let of_secret = |it: &secrets::Secret| Item { kind: it.kind.name(), command: it.command, summary: it.summary() };
    match finding {
        Finding::Losses => loss::stakes(call).iter().map(of_stake).collect(),
        Finding::Lost => call.record.get().into_iter().flat_map(|record| record.lost()).map(of_lost).collect(),
        Finding::SecretsShown => secrets::shown(call).iter().map(of_secret).collect(),
        Finding::SecretsAtRisk => secrets::at_risk(call).iter().map(of_secret).collect(),
        Finding::SecretsFound => secrets::found(call, subject).iter().map(of_secret).collect(),
    }
}

/// Every kind that the field can hold.
pub fn kinds(finding: Finding) -> Vec<String> {
    match finding {
        Finding::Losses => loss::Kind::ALL.iter().map(|kind| kind.name()).collect(),
        Finding::Lost => OWNERS.map(str::to_owned).to_vec(),
        Finding::SecretsShown => secrets::Kind::SHOWN.iter().map(|kind| kind.name()).collect(),
        Finding::SecretsAtRisk => secrets::Kind::AT_RISK.iter().map(|kind| kind.name()).collect(),
        Finding::SecretsFound => secrets::Kind::FOUND.iter().map(|kind| kind.name()).collect(),
    }
}
