//! Selects commands by their words: a program, its first operands in order, and options in any place.
//!
//! `git push --force` matches `git -C app push -uf origin`. The table says that `-C` takes a value, so `push` is the
//! first operand, and that `-f` is a spelling of `--force`.

use std::ops::Range;

use super::arguments::{Arguments, Flag, Level};
use super::entry::Takes;
use super::{Programs, Role, Trait, unversioned, words};

/// Its text has each choice of program by its one name, and one space between words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Phrase(String);

impl Phrase {
    /// The error is the cause, in words for the phrase's author.
    pub fn parse(text: &str) -> Result<Phrase, String> {
        words::check(text)?;
        let mut words = text.split_whitespace();
        let program = words.next().unwrap_or_default();
        if program.starts_with('-') {
            return Err(format!("`{}` begins with an option: put a program first, or `*` for any", text.trim()));
        }
        let names: Vec<_> = program.split('|').map(super::name).collect();
        if names.iter().any(|name| name.is_empty()) {
            return Err(format!("`{program}` ends in a slash, so it names no program"));
        }
        Ok(Phrase(words.fold(names.join("|"), |phrase, word| phrase + " " + word)))
    }

    pub fn matches(&self, program: &str, arguments: &Arguments<'_>) -> bool {
        Phrase::rest_for(&self.0, program).is_some_and(|rest| arguments.matches(rest))
    }

    /// Its choices of program.
    pub(super) fn programs(&self) -> impl Iterator<Item = &str> {
        split_first_word(&self.0).0.split('|')
    }

    /// The words after the program, if a phrase is about this one. It takes the text of a parsed phrase, which is
    /// what the index stores.
    pub fn rest_for<'a>(phrase: &'a str, program: &str) -> Option<&'a str> {
        let (choices, rest) = split_first_word(phrase);
        let is_it = |name: &str| words::matches(choices, name, true);
        // `python` and `python3` also stand for `python3.12`.
        let is_a_version_of_it = || {
            program.ends_with(|last: char| last.is_ascii_digit())
                && (is_it(unversioned(program)) || program.split('.').next().is_some_and(is_it))
                && Programs::default().usage(program).has(Trait::Versioned)
        };
        (!program.is_empty() && is_it(program) || is_a_version_of_it()).then_some(rest)
    }
}

impl AsRef<str> for Phrase {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

fn split_first_word(phrase: &str) -> (&str, &str) {
    phrase.bytes().position(|byte| byte == b' ').map_or((phrase, ""), |space| (&phrase[..space], &phrase[space + 1..]))
}

#[derive(Clone, Copy, Default)]
struct GivenOption {
    /// The phrase's next word was the option's value.
    took_following: bool,
    /// It is an argument of the command or script that this one runs.
    is_foreign: bool,
}

/// Here a phrase comes without its program, as in `stash drop` or `-r -f`. A place is an operand's number.
impl Arguments<'_> {
    /// Whether the phrase matches in any of the spellings that the program's `short_for` gives.
    pub fn matches(&self, phrase: &str) -> bool {
        let pairs = self.levels.first().map_or(&[][..], |program| &program.entry.short_for);
        let matches_at = |first: usize| {
            let spellings = pairs.iter().filter(|(_, long)| !long.is_empty());
            let mut both_ways = spellings.flat_map(|(short, long)| [(short, long), (long, short)]);
            self.matches_from(first, phrase)
                || both_ways.any(|(given, other)| self.matches_respelt(first, phrase, given, other))
        };
        // Operands that are short for nothing may be passed over: `yarn workspace web test` is a `yarn test`.
        let lead_ins = pairs.iter().filter(|(_, long)| long.is_empty());
        matches_at(0) || lead_ins.filter_map(|(lead_in, _)| self.place_after(0, lead_in)).any(matches_at)
    }

    /// The place after these words, if they are the operands from `first` on.
    fn place_after(&self, first: usize, words: &str) -> Option<usize> {
        let next = |place, word| (place < self.operands.len() && self.is_operand(place, word)).then_some(place + 1);
        words.split(' ').try_fold(first, next)
    }

    /// Whether the operands from `first` on are `given`, and the phrase would match with `other` in its place.
    /// In both, `*` is a word that is none of the program's verbs: `pnpm build` is `pnpm run build`, but `pnpm add`
    /// is not `pnpm run add`.
    fn matches_respelt(&self, first: usize, mut phrase: &str, given: &str, other: &str) -> bool {
        let Some(after_given) = self.place_after(first, given) else { return false };
        let last = self.words[self.operands[after_given - 1].word];
        for word in other.split(' ') {
            if phrase.is_empty() || phrase.starts_with('-') {
                break;
            }
            let (wanted, rest) = split_first_word(phrase);
            if !words::matches(wanted, if word == "*" { last } else { word }, true) {
                return false;
            }
            phrase = rest;
        }
        let is_verb = || Programs::default().knows(&format!("{} {last}", self.levels[0].entry.name));
        !(given.ends_with('*') && is_verb()) && self.matches_from(after_given, phrase)
    }

    pub(super) fn matches_from(&self, first: usize, phrase: &str) -> bool {
        self.matches_among(first..self.operands.len(), phrase)
    }

    /// Whether the phrase's options are given, and its other words begin the operands in these places.
    pub(super) fn matches_among(&self, places: Range<usize>, phrase: &str) -> bool {
        let is_option = |word: &str| {
            word.len() > 1 && (word.starts_with('-') || word.starts_with('/') && self.usage.has(Trait::Slashes))
        };
        // Most phrases name an operand that the command does not have, which is quick to see.
        let first = phrase.split_ascii_whitespace().find(|word| *word != "**").filter(|word| !is_option(word));
        if first.is_some_and(|word| !places.clone().any(|place| self.is_operand(place, word))) {
            return false;
        }
        let (mut operands, mut has_foreign_option) = (Vec::new(), false);
        let mut rest = phrase.split_ascii_whitespace().peekable();
        while let Some(word) = rest.next() {
            if !is_option(word) {
                operands.push(word);
                continue;
            }
            let following = rest.peek().copied().filter(|next| !is_option(next) && *next != "**");
            let Some(found) = self.find_option(word, following) else { return false };
            has_foreign_option |= found.is_foreign;
            rest.next_if(|_| found.took_following);
        }
        // An option of the command or script that this one runs counts only if the phrase names that too.
        let names_what_is_run = || {
            let own_operands = self.operands.iter().filter(|operand| Some(operand.word) < self.handed_over).count();
            places.start + operands.len() > own_operands || self.with_role(Role::Module).next().is_some()
        };
        (!has_foreign_option || names_what_is_run()) && (operands.is_empty() || self.operands_begin(places, &operands))
    }

    /// Finds `-f`, `-rf`, `-d|-D`, `--method=DELETE|PUT` or `--method DELETE`.
    fn find_option(&self, word: &str, following: Option<&str>) -> Option<GivenOption> {
        let (names, value) = word.split_once('=').map_or((word, None), |(names, value)| (names, Some(value)));
        names.split('|').find_map(|name| {
            if name == "--" {
                return self.dashes.map(|_| GivenOption::default());
            }
            let is_bundle =
                value.is_none() && name.len() > 2 && !name.starts_with("--") && !self.usage.has(Trait::Long);
            let as_bundle = || self.find_bundle(name.strip_prefix('-').filter(|_| is_bundle)?, following);
            self.find_named(name, value, following).or_else(as_bundle)
        })
    }

    /// Finds each of the letters. After one that takes a value, the rest is that value, as in `-XDELETE`.
    fn find_bundle(&self, letters: &str, following: Option<&str>) -> Option<GivenOption> {
        let mut letters = letters.chars();
        loop {
            let (name, rest) = (format!("-{}", letters.next()?), letters.as_str());
            if rest.is_empty() {
                return self.find_named(&name, None, following);
            }
            if self.flags_named(&[&name]).next()?.takes.is_some_and(|takes| takes != Takes::Nothing) {
                return self.find_named(&name, Some(rest), None);
            }
        }
    }

    fn find_named(&self, name: &str, value: Option<&str>, following: Option<&str>) -> Option<GivenOption> {
        self.flags_named(&[name]).find_map(|flag| {
            let has_value = flag.value.is_some() && matches!(flag.takes, None | Some(Takes::One(_) | Takes::Two(..)));
            let following = following.filter(|_| value.is_none() && has_value);
            let fits = match value.or(following) {
                Some(wanted) => self.assumed_value(flag).is_some_and(|given| words::matches(wanted, given, true)),
                None => !self.is_switched_off(flag),
            };
            let is_foreign = self.handed_over.is_some_and(|first| flag.word >= first);
            fits.then_some(GivenOption { took_following: following.is_some(), is_foreign })
        })
    }

    /// `--force=false`, `--dry-run=none` and `-Confirm:$false` are as good as absent.
    fn is_switched_off(&self, flag: &Flag) -> bool {
        matches!(flag.takes, None | Some(Takes::Nothing | Takes::Joined))
            && flag.value.is_some_and(|value| words::matches("false|$false|none", self.text(value), true))
    }

    /// Whether the operands in these places begin with these words. `**` stands for any number of them.
    fn operands_begin(&self, places: Range<usize>, wanted: &[&str]) -> bool {
        // The places that the next word may be compared with, in order.
        let mut open = vec![places.start];
        for word in wanted {
            let Some(&earliest) = open.first() else { return false };
            if *word == "**" {
                open = (earliest..=places.end).collect();
                continue;
            }
            let mut untried = 0;
            for mut place in std::mem::take(&mut open) {
                while (untried..places.end).contains(&place) {
                    untried = place + 1;
                    open.extend(self.is_operand(place, word).then_some(place + 1));
                    place += usize::from(self.may_be_passed_over(place));
                }
            }
        }
        !open.is_empty()
    }

    fn is_operand(&self, place: usize, word: &str) -> bool {
        let text = self.words[self.operands[place].word];
        let is_respelt = |other: &str| other != text && words::matches(word, other, true);
        words::matches(word, text, true)
            || match self.levels.iter().find(|level| level.first_operand == place + 1) {
                None => is_respelt(plain_path(text)),
                Some(verb) => {
                    let aliases = verb.entry.aliases.iter().map(String::as_str);
                    verb.entry.name.rsplit(' ').take(1).chain(aliases).any(is_respelt)
                }
            }
    }

    /// Whether a phrase may leave out this operand and go on with the next.
    fn may_be_passed_over(&self, place: usize) -> bool {
        let operand = self.operands[place];
        // In `acme --region eu delete`, nothing says whether `eu` is the verb or the option's value.
        let expects_verb = |last: &Level| place >= last.first_operand && self.usage.operands == [(Role::Verb, false)];
        let may_be_a_value = self.levels.last().is_none_or(expects_verb) && self.follows_unlisted_option(operand.word);
        // `make ENV=prod deploy` makes `deploy`. After a verb, such a word is an operand like any other.
        let is_name = |(name, _): (&str, &str)| !name.is_empty() && name.chars().all(crate::shell::is_in_name);
        let is_assignment = self.words[operand.word].split_once('=').is_some_and(is_name);
        let is_setting = operand.role == Role::Word && self.levels.len() <= 1 && is_assignment;
        // Files that have the same role have no order: `git add .` also matches `git add a.ts .`.
        let is_one_of_several =
            operand.role.is_path() && self.operands.get(place + 1).is_some_and(|next| next.role == operand.role);
        may_be_a_value || is_setting || is_one_of_several || self.usage.has(Trait::Goals)
    }
}

/// `./dist/` is `dist`, and `./` is `.`.
fn plain_path(text: &str) -> &str {
    let shorter = text.trim_end_matches('/');
    if shorter.is_empty() { text } else { shorter.strip_prefix("./").unwrap_or(shorter) }
}
