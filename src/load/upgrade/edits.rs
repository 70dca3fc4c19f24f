//! What a user changed in a copy from 0.1.0, and the shipped rule with those changes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::copy::{OldFile, old_files};
use crate::lint;
use crate::packs::{self, ShippedRule};
use crate::rule::{Action, Rule, frontmatter};

const TABLE: &str = include_str!("parts-0.1.0.txt");

/// An edited copy that no longer works, so that shipped rules stand in for it.
pub struct EditedCopy {
    pub old: OldFile,
    pub rule: Rule,
}

/// A shipped rule with a user's changes.
pub struct StandIn {
    pub text: String,
    /// The changed parts that it could not take over.
    pub lost: Vec<String>,
    /// It is switched off, since it approves calls and what was lost may have held it back.
    pub held_back: bool,
}

/// A rule in parts: the text after the colon of each key, and the `message` and the `lua` code.
#[derive(Clone)]
struct Parts(Vec<(String, String)>);

impl Parts {
    /// `enabled` is kept track of apart, and examples fit only the rule that they were written for.
    fn of(rule: &Rule) -> Parts {
        let head = frontmatter::split(&rule.text).map(|document| document.head).unwrap_or_default();
        let mut parts = Parts(Vec::new());
        for entry in frontmatter::entries(&head, None).0 {
            if !matches!(entry.key.as_str(), "enabled" | "examples") {
                let more: String = entry.more.iter().map(|(_, line)| format!("\n{line}")).collect();
                parts.set(&entry.key, Some(&format!("{}{}", entry.inline, more.trim_end())));
            }
        }
        parts.set("message", Some(&rule.message));
        parts.set("lua", rule.predicate.as_ref().map(|predicate| predicate.code.as_str()));
        parts
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    fn set(&mut self, key: &str, value: Option<&str>) {
        match (self.0.iter().position(|(name, _)| name == key), value) {
            (Some(at), Some(value)) => self.0[at].1 = value.to_owned(),
            (Some(at), None) => drop(self.0.remove(at)),
            (None, Some(value)) => self.0.push((key.to_owned(), value.to_owned())),
            (None, None) => {}
        }
    }

    fn text(&self) -> String {
        let keys = self.0.iter().filter(|(key, _)| key != "message" && key != "lua");
        let head: String = keys.map(|(key, value)| format!("{key}: {value}\n").replacen(": \n", ":\n", 1)).collect();
        let code = self.get("lua").map(|code| format!("\n```lua predicate\n{}\n```\n", code.trim_end()));
        format!("---\n{head}---\n{}\n{}", self.get("message").unwrap_or_default(), code.unwrap_or_default())
    }

    /// Whether they make a rule without errors, whose code is no more and no less than the `lua` part.
    fn are_sound(&self) -> bool {
        let Some(rule) = Rule::parse(self.text().as_bytes(), Path::new(""), &Arc::default()) else { return false };
        let code = rule.predicate.as_ref().map(|predicate| predicate.code.trim());
        code == self.get("lua").map(str::trim) && lint::errors(&rule).is_empty()
    }
}

/// Spacing is left out, since editors change it unasked.
fn digest(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    format!("{:08x}", xxhash_rust::xxh3::xxh3_64(words.join(" ").as_bytes()) as u32)
}

impl EditedCopy {
    /// Names the shipped rules that stand in for it, and the user's changes that they lack.
    pub fn what_stands_in(&self) -> String {
        let successors = &self.old.successors;
        let stand_ins: Vec<_> = successors.iter().filter_map(|name| stand_in(packs::rule(name)?, [self])).collect();
        let state = if stand_ins.iter().any(|stand_in| stand_in.held_back) { " and approves nothing" } else { "" };
        // A key that is no rule's own is the user's text, which a notice does not quote.
        let is_key = |part: &String| part.len() <= 20 && part.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let lost = stand_ins.into_iter().flat_map(|stand_in| stand_in.lost);
        let lost: BTreeSet<String> = lost.map(|part| if is_key(&part) { part } else { "…".to_owned() }).collect();
        let changes = if lost.is_empty() {
            "with your changes".to_owned()
        } else {
            format!("without your changes to `{}`", Vec::from_iter(lost).join("`, `"))
        };
        format!("the shipped `{}` stands in{state}, {changes}", successors.join("` and `"))
    }

    /// The digest of each part as 0.1.0 shipped it.
    fn shipped_digests(&self) -> BTreeMap<&'static str, &'static str> {
        let row = TABLE.lines().find_map(|line| line.strip_prefix(self.old.path));
        row.unwrap_or_default().split_whitespace().filter_map(|part| part.split_once('=')).collect()
    }

    /// The parts that the user has changed, added or removed.
    fn changed(&self) -> Vec<String> {
        let (own, shipped) = (Parts::of(&self.rule), self.shipped_digests());
        let keys: BTreeSet<&str> = own.0.iter().map(|(key, _)| key.as_str()).chain(shipped.keys().copied()).collect();
        let differs = |key: &&str| own.get(key).map(digest).as_deref() != shipped.get(key).copied();
        keys.into_iter().filter(differs).map(str::to_owned).collect()
    }

    /// Whether the successor is mainly another old rule's, which this copy has no say in loosening.
    fn was_merged_into(&self, successor: &str) -> bool {
        self.old.name != successor && old_files().any(|old| old.name == successor)
    }

    /// `parts` with this copy's `key`, if that means the same there as it did in the copy.
    fn carry(&self, key: &str, parts: &Parts, successor: &str) -> Option<Parts> {
        let own = Parts::of(&self.rule);
        let was_shipped = self.shipped_digests().contains_key(key);
        let value = match key {
            // A shipped rule has a user's powers, which a project must not gain through it.
            "action" if matches!(self.rule.action(), Action::Approve | Action::Rewrite) => return None,
            "reads" if self.rule.origin.project.is_some() => return None,

            "action" if self.was_merged_into(successor) => {
                let present = parts.get(key).and_then(Action::named)?;
                (self.rule.action() >= present).then(|| Some(self.rule.action().name().to_owned()))?
            }
            "message" if self.was_merged_into(successor) => {
                Some(format!("{}\n\n{}", parts.get(key).unwrap_or_default(), self.rule.message))
            }
            _ if self.was_merged_into(successor) => return None,

            "action" => Some(self.rule.action().name().to_owned()),
            // Today's exceptions and conditions do what the old Lua did, so the user's come on top of them.
            "exclude_pattern" if !was_shipped && parts.get(key).is_some() => {
                Some(format!("{}|(?:{})", parts.get(key)?, self.rule.exclude.as_ref()?.source()))
            }
            "conditions" if !was_shipped => {
                Some(format!("{}{}", parts.get(key).unwrap_or_default(), items(own.get(key)?)?))
            }
            "tool_matcher" if was_shipped != parts.get(key).is_some() => return None,
            "message" | "description" | "exclude_pattern" | "tool_matcher" | "once" | "warn_once" | "reads" => {
                own.get(key).map(str::to_owned)
            }
            _ => return None,
        };
        let mut carried = parts.clone();
        carried.set(key, value.as_deref());
        carried.are_sound().then_some(carried)
    }
}

/// The lines of a list with one `- item` a line, indented as those of shipped rules are.
fn items(list: &str) -> Option<String> {
    let lines = list.strip_prefix('\n')?.lines();
    let first = lines.clone().find(|line| line.trim_start().starts_with('-'))?;
    let indent = &first[..first.len() - first.trim_start().len()];
    Some(lines.map(|line| format!("\n  {}", line.strip_prefix(indent).unwrap_or(line))).collect())
}

/// `None` if it stands in for none of these copies.
pub fn stand_in<'a>(shipped: ShippedRule, copies: impl IntoIterator<Item = &'a EditedCopy>) -> Option<StandIn> {
    let mut copies: Vec<_> = copies.into_iter().filter(|copy| copy.old.successors.contains(&shipped.name)).collect();
    copies.first()?;
    copies.sort_by_key(|copy| copy.was_merged_into(shipped.name));
    let (mut parts, mut lost) = (Parts::of(&shipped.parse(&Arc::default())?), Vec::new());
    for copy in copies {
        for key in copy.changed() {
            match copy.carry(&key, &parts, shipped.name) {
                Some(carried) => parts = carried,
                None => lost.push(key),
            }
        }
    }
    let held_back = parts.get("action") == Some("approve") && lost.iter().any(|key| key != "name");
    if held_back {
        parts.set("enabled", Some("false"));
    }
    Some(StandIn { text: parts.text(), lost, held_back })
}
