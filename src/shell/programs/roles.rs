//! Gives the operands their roles once all words are read, since a late option can change them: `sed s/a/b/ file -i`.

use super::arguments::{Arguments, Layout, Level, Value};
use super::entry::{Facts, Takes};
use super::{Role, Trait};

impl Arguments<'_> {
    /// `after_verbs` is the first operand that is no verb.
    pub(super) fn settle_roles(&mut self, after_verbs: usize) {
        for Level { entry, first_operand } in self.levels.clone() {
            for mode in &entry.modes {
                if mode.phrases.iter().any(|phrase| self.matches_from(first_operand, phrase)) {
                    self.apply(&mode.facts, first_operand == after_verbs);
                }
            }
        }
        self.assign_roles(after_verbs);
        if self.usage.has(Trait::DryRun) {
            self.drop_writing_roles();
        }
    }

    /// Applies a `when`. That of a program or an earlier verb leaves the operands alone.
    fn apply(&mut self, facts: &Facts, is_of_last_verb: bool) {
        let operands = self.usage.operands.clone();
        self.usage.apply(facts);
        if !is_of_last_verb {
            self.usage.operands = operands;
        }
        for option in &facts.options {
            let Takes::One(role) = option.takes else { continue };
            for n in 0..self.flags.len() {
                let is_it = option.names().any(|name| self.is_named(&self.flags[n], name));
                if let Some(value) = self.flags[n].value.as_mut().filter(|_| is_it) {
                    value.role = role;
                }
            }
        }
    }
}

impl Layout {
    fn assign_roles(&mut self, after_verbs: usize) {
        let is_cmdlet = self.usage.has(Trait::Cmdlet);
        let stands_in = |given: Role, operand: Role| match operand {
            Role::Pattern => matches!(given, Role::Pattern | Role::Patterns),
            Role::File => matches!(given, Role::Source | Role::Module | Role::File),
            Role::Target => given == Role::Target,
            _ => is_cmdlet && given == operand && given != Role::Word,
        };
        let given = || self.flags.iter().filter_map(|flag| flag.value);
        let mut roles = self.usage.operands.clone();
        roles.retain(|(operand, _)| !given().any(|value| stands_in(value.role, *operand)));

        // An operand such as `of=file` has its role by its name.
        let by_position = self.operands[after_verbs..].iter_mut().filter(|operand| operand.offset == 0);
        let by_position: Vec<&mut Value> = by_position.collect();
        let count = by_position.len();
        for (position, operand) in by_position.into_iter().enumerate() {
            operand.role = role_at(&roles, position, count);
        }
    }

    /// Takes back each role that changes a file.
    fn drop_writing_roles(&mut self) {
        let harmless = |role: Role| match role {
            Role::Edit | Role::Patch => Role::Read,
            role if role.writes() => Role::Word,
            role => role,
        };
        let of_options = self.flags.iter_mut().filter_map(|flag| flag.value.as_mut());
        for value in of_options.chain(&mut self.operands) {
            value.role = harmless(value.role);
        }
        self.usage.stdin = self.usage.stdin.map(harmless);
    }
}

/// The role of one of `count` operands. Roles after one that repeats go to the last operands: `cp a b target`.
pub fn role_at(roles: &[(Role, bool)], position: usize, count: usize) -> Role {
    let index = match roles.iter().position(|(_, repeats)| *repeats) {
        Some(repeating) if position > repeating => repeating.max(roles.len().saturating_sub(count - position)),
        _ => position,
    };
    roles.get(index).map_or(Role::Word, |(role, _)| *role)
}
