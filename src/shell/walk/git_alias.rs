//! The user's aliases of git. `git co -- .` is a wrapper around what it stands for, such as `git checkout -- .`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::command::{Invocation, Written};
use super::place::Place;
use super::printout::Walked;
use super::scanned::Scanned;
use crate::bounds::MAX_VALUE_BYTES;
use crate::shell::programs::{Arguments, Role};
use crate::shell::text::{Origin, Text};
use crate::shell::{Setting, listed, quote};

/// How many aliases one line is followed through. They may call each other without end.
const MAX_EXPANSIONS: usize = 64;

#[derive(Default)]
pub struct GitAliases {
    /// What the line has set with `git config`, by keys in lower case.
    set_by_line: BTreeMap<String, String>,
    expansions: usize,
}

/// What the verb at `verb` among git's arguments stands for.
pub struct Alias {
    verb: usize,
    text: String,
}

impl GitAliases {
    pub fn note_setting(&mut self, arguments: &Arguments<'_>) {
        if let [.., key, value] = arguments.operands().collect::<Vec<_>>()[..] {
            self.set_by_line.insert(key.to_lowercase(), value.to_owned());
        }
    }

    /// `None` unless these are the arguments of git, and its verb is an alias in this folder.
    pub fn find(&mut self, arguments: &Arguments<'_>, setting: Setting<'_>, folder: Option<&str>) -> Option<Alias> {
        let verb = arguments.operand_values().first().filter(|_| arguments.name == "git")?.word;
        let given = arguments.flag_values(&["-c"]);
        let text_of = |name: &str| {
            let key = Some(format!("alias.{}", name.to_lowercase())).filter(|_| !listed::git_verbs(name))?;
            let mut inline = given.iter().filter_map(|pair| pair.split_once('='));
            let inline = inline.rfind(|(name, _)| name.eq_ignore_ascii_case(&key)).map(|(_, text)| text.to_owned());
            let stored = || setting.outside.git_setting(folder.unwrap_or(setting.cwd), &key);
            inline.or_else(|| self.set_by_line.get(&key).cloned()).or_else(stored)
        };
        let mut text = text_of(arguments.words()[verb])?;
        // One alias may begin with another.
        for _ in 0..MAX_EXPANSIONS {
            let (first, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
            let Some(inner) = text_of(first).filter(|_| text.len() < MAX_VALUE_BYTES) else { break };
            text = inner + rest;
        }
        self.expansions += 1;
        Some(Alias { verb, text })
    }
}

impl Invocation<'_, '_> {
    /// Walks what the command `words` stands for, and lets patterns see that.
    /// `start_place` is where the shell was before git's own `-C`.
    pub fn git_alias(&mut self, words: &[Scanned], alias: Alias, start_place: Place, written: Written) -> Walked {
        let (before, verb, after) = (&words[..=alias.verb], &words[alias.verb + 1], &words[alias.verb + 2..]);
        let extents = words[0].extent.clone().zip(verb.extent.clone());
        let Some((git, place)) = extents.filter(|_| self.walk.git_aliases.expansions <= MAX_EXPANSIONS) else {
            self.walk.give_up();
            return Walked::default();
        };
        let made = |word: &str| Scanned::made(word, verb);
        let (mut command, start, spelling);
        if let Some(script) = alias.text.strip_prefix('!') {
            words[1..=alias.verb + 1].iter().for_each(|word| self.walk.classify(word, Some(Role::Word)));
            // Git runs it in the root of the work tree.
            let root = self.walk.place.cwd.as_ref().and_then(|cwd| self.walk.setting.outside.work_tree(cwd));
            self.walk.place.cwd = root.map(Rc::from);
            let passed_on = if after.is_empty() { "" } else { " \"$@\"" };
            let text = Text::new(&[script, passed_on].concat(), Origin::Filled { start: place.start, end: place.end });
            command = vec![made("sh"), made("-c"), verb.with_text(text), made("git")];
            (start, spelling) = (git.start, script.to_owned());
        } else {
            let parts = shell_words::split(&alias.text).unwrap_or_default();
            self.walk.place = start_place;
            command = before.iter().cloned().chain(parts.iter().map(|part| made(part))).collect();
            (start, spelling) = (place.start, parts.iter().map(|part| quote(part)).collect::<Vec<_>>().join(" "));
        }
        command.extend_from_slice(after);
        let walked = self.walk.invoke(self.source, &command, Written { anchored: false, ..written });
        self.walk.fill(start..place.end, vec![spelling]);
        walked
    }
}
