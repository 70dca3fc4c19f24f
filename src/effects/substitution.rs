//! What `sed`, `perl -p` or `sd` makes of a text, if its script only substitutes and deletes.
//!
//! `s/logger.info/console.log/` turns the line `logger.info(total)` into `console.log(total)`, which neither half of the
//! script holds. `s/=.*/=/` takes the secrets out of `.env`. Whatever cannot be followed faithfully gives `None`.

use std::cell::OnceCell;

use regex::bytes::{Regex, RegexBuilder};

use super::files::search::{Syntax, to_regex};
use crate::bounds::MAX_SUBSTITUTED;
use crate::shell::programs::sed::{self, Action, Address, End};
use crate::shell::programs::{Language, Role, Value};
use crate::shell::{Command, inline};

pub struct Editor {
    pub steps: Vec<Step>,
    unit: Unit,
    /// It also inserts lines, or has a pattern that the real program may match differently.
    pub is_rough: bool,
}

/// What the steps are given at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Line,
    LineWithEnd,
    WholeText,
}

pub struct Step {
    pub lines: Lines,
    pub negated: bool,
    /// A pattern, and its replacement as the regex crate writes it. Without them, the step deletes the line.
    pub substitution: Option<(Pattern, String)>,
}

pub enum Lines {
    All,
    /// The first and the last, counted from 1.
    Numbered(usize, usize),
    Matching(Pattern),
    /// Only for a step that deletes.
    Range(Pattern, End<Pattern>),
}

/// It is compiled when a text needs it, and matches byte by byte.
pub struct Pattern {
    pub source: String,
    pub flags: String,
    regex: OnceCell<Option<Regex>>,
}

impl Editor {
    pub fn of(command: &Command) -> Option<Editor> {
        let editor = match command.usage().language {
            Some(Language::Sed) => of_sed(command),
            Some(Language::Perl) => of_perl(command),
            _ if command.program == "sd" => of_sd(command),
            _ => None,
        };
        editor.filter(|editor| !editor.steps.is_empty())
    }

    pub fn apply(&self, text: &str) -> Option<String> {
        let pieces = if self.unit == Unit::WholeText { vec![text] } else { text.split_inclusive('\n').collect() };
        let (mut result, mut open) = (String::new(), vec![None; self.steps.len()]);
        'pieces: for (piece, number) in pieces.into_iter().zip(1..) {
            let mut line = piece.strip_suffix('\n').filter(|_| self.unit == Unit::Line).unwrap_or(piece).to_owned();
            let end = &piece[line.len()..];
            for (step, open) in self.steps.iter().zip(&mut open) {
                if step.substitution.is_some() {
                    line = step.substituted(line, number).filter(|it| result.len() + it.len() <= MAX_SUBSTITUTED)?;
                } else if step.takes(&line, number, open)? {
                    continue 'pieces;
                }
            }
            result.extend([&line, end]);
        }
        Some(result)
    }
}

impl Step {
    fn on_all_lines(substitution: (Pattern, String)) -> Step {
        Step { lines: Lines::All, negated: false, substitution: Some(substitution) }
    }

    /// `open` is the line at which its range has begun, while that lasts.
    fn takes(&self, line: &str, number: usize, open: &mut Option<usize>) -> Option<bool> {
        let matches = |pattern: &Pattern| Some(pattern.regex()?.is_match(line.as_bytes()));
        let is_addressed = match &self.lines {
            Lines::All => true,
            Lines::Numbered(first, last) => number == *first || (*first..=*last).contains(&number),
            Lines::Matching(pattern) => matches(pattern)?,
            Lines::Range(first, end) => {
                let began = open.or(matches(first)?.then_some(number));
                *open = began.filter(|began| match end {
                    End::Matching(last) => number == *began || matches(last) != Some(true),
                    End::After(count) => number - began < *count,
                });
                began.is_some()
            }
        };
        Some(is_addressed != self.negated)
    }

    /// The line of this number, after the step's substitution.
    pub fn substituted(&self, line: String, number: usize) -> Option<String> {
        let (Some((pattern, new)), true) = (&self.substitution, self.takes(&line, number, &mut None)?) else {
            return Some(line);
        };
        let (mut result, mut copied) = (Vec::new(), 0);
        let most = if pattern.flags.contains('g') { usize::MAX } else { 1 };
        for groups in pattern.regex()?.captures_iter(line.as_bytes()).take(most) {
            let found = groups.get_match();
            // No line begins after the last line end.
            if found.start() == line.len() && line.ends_with('\n') && pattern.source.starts_with('^') {
                break;
            }
            result.extend(&line.as_bytes()[copied..found.start()]);
            groups.expand(new.as_bytes(), &mut result);
            copied = Some(found.end()).filter(|_| result.len() <= MAX_SUBSTITUTED)?;
        }
        result.extend(&line.as_bytes()[copied..]);
        String::from_utf8(result).ok()
    }
}

impl Pattern {
    fn new(source: String, flags: &str) -> Pattern {
        Pattern { source, flags: flags.to_lowercase(), regex: OnceCell::new() }
    }

    /// As sed or Perl writes it.
    fn read(written: &str, syntax: Syntax, flags: &str) -> Option<Pattern> {
        let is_perl = syntax == Syntax::Perl;
        let plain = written.replace(r"\\", "").replace(r"\$", "").replace(r"\@", "");
        let is_shared = |sign: char| sign.is_ascii_punctuation() && !"`'".contains(sign) || " twWsSbB".contains(sign);
        let is_foreign = if is_perl {
            plain.split(['$', '@']).skip(1).any(starts_name)
        } else {
            // The regex crate has escapes and lazy repetitions that sed lacks.
            plain.split('\\').skip(1).any(|rest| !rest.starts_with(is_shared))
                || syntax == Syntax::Extended && ["*?", "+?", "(?"].iter().any(|sign| written.contains(sign))
        };
        // An empty pattern repeats the last one. A number among the flags picks a later match.
        if is_foreign || written.is_empty() || !flags.chars().all(|flag| "gpiIms".contains(flag)) {
            return None;
        }
        let source = if is_perl { perl_regex(written) } else { to_regex(&written.replace(r"\t", "\t"), syntax) };
        Some(Pattern::new(source, flags))
    }

    fn regex(&self) -> Option<&Regex> {
        let has = |flag| self.flags.contains(flag);
        let compile = || {
            let mut builder = RegexBuilder::new(&self.source);
            builder.case_insensitive(has('i')).multi_line(has('m')).dot_matches_new_line(has('s'));
            builder.unicode(!self.source.is_ascii()).build().ok()
        };
        self.regex.get_or_init(compile).as_ref()
    }
}

/// The values in this role, if neither the shell nor `xargs -I` has any of them left to fill in.
fn written(command: &Command, role: Role) -> Option<Vec<&str>> {
    let text = |value: Value| {
        let text = command.args.get(value.word).filter(|word| !word.computed)?.value.get(value.offset..)?;
        (!command.fed || !text.contains("{}")).then_some(text)
    };
    command.arguments().values().filter(|value| value.role == role).map(text).collect()
}

fn of_sed(command: &Command) -> Option<Editor> {
    let (arguments, script) = (command.arguments(), written(command, Role::Pattern)?.join("\n"));
    let syntax = if arguments.has_flag(&["-E"]) { Syntax::Extended } else { Syntax::Basic };
    let (given, is_quiet) = (sed::steps(&script), arguments.has_flag(&["-n"]));
    if arguments.has_flag(&["-z", "-f", "--posix"]) || is_quiet && given.len() > 1 {
        return None;
    }
    let (mut steps, mut is_rough) = (Vec::new(), false);
    let pattern = |written| Pattern::read(written, syntax, "");
    let deleting = |lines, negated| Step { lines, negated, substitution: None };
    for sed::Step { address, negated, action } in given {
        let lines = match (address, action) {
            (_, Action::Insert(_)) if !is_quiet => {
                is_rough = true;
                continue;
            }
            (Address::Everywhere, _) => Lines::All,
            (Address::Lines(first, last), _) => Lines::Numbered(first, last),
            (Address::Regex(regex), _) => Lines::Matching(pattern(regex)?),
            (Address::Range(first, End::Matching(last)), Action::Delete) => {
                Lines::Range(pattern(first)?, End::Matching(pattern(last)?))
            }
            (Address::Range(first, End::After(count)), Action::Delete) => {
                Lines::Range(pattern(first)?, End::After(count))
            }
            _ => return None,
        };
        match action {
            // `-n /a/p` is `/a/!d`, and `-n s/a/b/p` is `/a/!d; s/a/b/`.
            Action::Print if is_quiet => steps.push(deleting(lines, !negated)),
            Action::Delete if !is_quiet => steps.push(deleting(lines, negated)),
            Action::Substitute(found) if found.flags.contains('p') == is_quiet => {
                // Of several choices that match, sed takes the longest, and the regex crate the first.
                is_rough |= found.pattern.contains('|');
                let step = substitution(found, syntax, &script)?;
                if is_quiet {
                    let matching = Lines::Matching(Pattern::read(found.pattern, syntax, found.flags)?);
                    steps.extend([deleting(lines, !negated), deleting(matching, true), step]);
                } else {
                    steps.push(Step { lines, negated, ..step });
                }
            }
            _ => return None,
        }
    }
    Some(Editor { steps, unit: Unit::Line, is_rough })
}

fn of_perl(command: &Command) -> Option<Editor> {
    let options = command.args.iter().filter_map(|word| word.value.strip_prefix('-'));
    // What follows `-i` in its word is the ending of a backup.
    let letters: String = options.filter_map(|option| option.split('i').next()).collect();
    let unit = match letters.replace(['e', 'E', 'w', '-'], "").as_str() {
        "p" => Unit::LineWithEnd,
        "lp" | "pl" => Unit::Line,
        "0p" | "0777p" | "p0" | "p0777" => Unit::WholeText,
        _ => return None,
    };
    let script = written(command, Role::Source)?.join("\n");
    let (mut steps, mut rest) = (Vec::new(), script.trim());
    while !rest.is_empty() {
        let (pattern, replacement, after) = inline::perl_substitution(rest.strip_prefix('s')?)?;
        let (flags, next) = after.split_once(';').unwrap_or((after, ""));
        // Perl's `$` also matches before a last line end. The regex crate's does so only if it matches before each.
        let flags = &[flags.trim_end(), if unit == Unit::WholeText { "" } else { "m" }].concat();
        if !flags.contains('m') && pattern.replace(r"\$", "").contains('$') {
            return None;
        }
        let found = sed::Substitution { pattern, replacement, flags };
        steps.push(substitution(found, Syntax::Perl, rest)?);
        rest = next.trim_start();
    }
    Some(Editor { steps, unit, is_rough: false })
}

fn of_sd(command: &Command) -> Option<Editor> {
    let [pattern, new] = written(command, Role::Text)?[..] else { return None };
    let (source, new) = match command.arguments().flags().count() {
        0 => (pattern.to_owned(), new.replace(r"\n", "\n").replace(r"\t", "\t")),
        1 if command.arguments().has_flag(&["-F"]) => (regex::escape(pattern), new.replace('$', "$$")),
        _ => return None,
    };
    let is_rough = new.contains('\\');
    Some(Editor { steps: vec![Step::on_all_lines((Pattern::new(source, "gm"), new))], unit: Unit::WholeText, is_rough })
}

fn substitution(found: sed::Substitution<'_>, syntax: Syntax, script: &str) -> Option<Step> {
    // In `s|a\|b|c|`, programs disagree about whether the escaped sign is itself or an operator.
    let pattern = found.pattern;
    let is_delimiter = |sign| pattern.contains(&format!("\\{sign}")) && script.contains(&format!("s{sign}{pattern}"));
    let pattern = Pattern::read(pattern, syntax, found.flags).filter(|_| !"|.+*?^$".chars().any(is_delimiter))?;
    Some(Step::on_all_lines((pattern, replacement(found.replacement, syntax == Syntax::Perl)?)))
}

/// What stands between `\Q` and `\E` is plain text, and so are `\<` and `\>`.
fn perl_regex(pattern: &str) -> String {
    let pattern = pattern.replace(r"\\", r"\x5C").replace(r"\<", "<").replace(r"\>", ">");
    let (start, rest) = pattern.split_once(r"\Q").unwrap_or((&pattern, ""));
    let parts = rest.split(r"\Q").map(|part| part.split_once(r"\E").unwrap_or((part, "")));
    parts.fold(start.to_owned(), |all, (plain, rest)| all + &regex::escape(plain) + rest)
}

fn starts_name(text: &str) -> bool {
    text.starts_with(|letter: char| letter.is_alphanumeric() || "_{".contains(letter))
}

/// As the regex crate writes it.
fn replacement(text: &str, is_perl: bool) -> Option<String> {
    let mut result = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        let is_sign = letter == '\\' || letter == '$' && is_perl;
        match (letter, if is_sign { Some(letters.next()?) } else { None }) {
            (_, Some(group @ '1'..='9')) => result.push_str(&format!("${{{group}}}")),
            ('\\', Some('n')) => result.push('\n'),
            ('\\', Some('t')) => result.push('\t'),
            ('\\', Some('$')) | ('$', None) => result.push_str("$$"),
            ('\\', Some(sign)) if !sign.is_alphanumeric() => result.push(sign),
            ('&', None) if !is_perl => result.push_str("${0}"),
            ('$', Some('&')) => result.push_str("${0}"),
            ('$', Some('{')) if letters.as_str().starts_with(|next: char| next.is_ascii_digit()) => {
                result.push_str("${")
            }
            // A variable, or an escape such as `\U`, which changes the case of what follows.
            (_, Some(_)) => return None,
            ('@', _) if is_perl && starts_name(letters.as_str()) => return None,
            _ => result.push(letter),
        }
    }
    Some(result)
}
