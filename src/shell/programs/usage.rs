//! What a program does with its arguments, once its verb and its modes are known.

use std::sync::Arc;

use super::entry::{Entry, Facts, InFolders, Settings};
use super::{Language, Prints, Role, Trait};

/// What a cmdlet is like without the table saying so.
const OF_CMDLETS: u64 = bit(Trait::Long) | bit(Trait::Abbreviates) | bit(Trait::IgnoresCase);
/// What a program's verbs are like if the program is.
const INHERITED: u64 = OF_CMDLETS | bit(Trait::Slashes) | bit(Trait::Remote) | bit(Trait::Configured);

const fn bit(one: Trait) -> u64 {
    1 << one as u64
}

#[derive(Debug, Clone, Default)]
pub struct Usage {
    /// The table describes this program or verb.
    pub known: bool,
    /// Each role, and whether it repeats.
    pub operands: Vec<(Role, bool)>,
    pub stdin: Option<Role>,
    /// `None` if the table does not say.
    pub prints: Option<Prints>,
    pub language: Option<Language>,
    /// A bit for each [`Trait`].
    traits: u64,
    pub(super) entry: Option<Arc<Entry>>,
}

impl Usage {
    /// That of a plain prefix, such as one of the user's `wrappers`.
    pub fn prefix() -> Usage {
        Usage { known: true, operands: vec![(Role::Command, false)], traits: bit(Trait::Prefix), ..Usage::default() }
    }

    /// The usage of one of this program's verbs, which may be unknown. A program is a verb of the default usage.
    pub(super) fn of_verb(&self, entry: Option<Arc<Entry>>) -> Usage {
        let language = entry.as_ref().and_then(|entry| entry.language).or(self.language);
        let mut usage = Usage { known: entry.is_some(), language, traits: self.traits & INHERITED, ..Usage::default() };
        if let Some(entry) = &entry {
            usage.operands.extend(entry.has_verbs.then_some((Role::Verb, false)));
            usage.apply(&entry.facts);
        }
        Usage { entry, ..usage }
    }

    pub(super) fn apply(&mut self, facts: &Facts) {
        if let Some(operands) = &facts.operands {
            self.operands.clone_from(operands);
        }
        self.stdin = facts.stdin.or(self.stdin);
        self.prints = facts.prints.or(self.prints);
        for &(changed, is_given) in &facts.traits {
            self.traits = if is_given { self.traits | bit(changed) } else { self.traits & !bit(changed) };
        }
        if self.has(Trait::Cmdlet) {
            self.traits |= OF_CMDLETS;
        }
    }

    pub fn acts_as(&self) -> Option<&str> {
        self.entry.as_ref()?.acts_as.as_deref()
    }

    pub fn settings(&self) -> Option<&Settings> {
        self.entry.as_ref()?.settings.as_ref()
    }

    pub fn in_folders(&self) -> Option<&InFolders> {
        self.entry.as_ref()?.in_folders.as_ref()
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits & bit(wanted) != 0
    }
}
