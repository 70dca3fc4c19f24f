//! What is left of a stream after a filter such as `grep`, `cut` or `head`.
//!
//! Only the common forms are tried. Any other form of a filter lets everything through.

use std::ops::Range;

use super::names::{hunts_secrets, is_plain_name, is_secret_name};
use super::stream::{About, Guess, Line, Stream, gives_away};
use crate::call::files::search::{Matcher, Search, Syntax};
use crate::programs::{Arguments, Role};
use crate::shell::Command;

/// The stream as this command prints it.
pub(super) fn apply(command: &Command, arguments: &Arguments<'_>, search: Option<&Search>, stream: &Stream) -> Stream {
    if let Some(search) = search {
        return searched(search, search.matcher().as_ref(), stream);
    }
    let script = || arguments.with_role(Role::Pattern);
    let filtered = match command.program.as_str() {
        "head" | "tail" => head_or_tail(&command.program, arguments, stream),
        "cut" => cut(arguments, stream),
        "awk" => script().next().and_then(|script| awk(script, arguments, stream)),
        "sed" => super::sed::apply(&script().collect::<Vec<_>>().join("\n"), arguments, stream),
        "perl" | "ruby" => arguments
            .with_role(Role::Source)
            .next()
            .and_then(|script| super::sed::apply_perl(script, arguments, stream)),
        "jq" | "yq" => script().next().and_then(|filter| super::jq::apply(filter, stream)),
        "select-object" => selects_names(command).then(|| stream.with(Vec::new(), None)),
        "where-object" => where_object(command, stream),
        "base64" | "base32" | "xxd" | "od" | "hexdump" | "rev" | "openssl" => Some(stream.scrambled()),
        "cat" | "tee" => return stream.clone(),
        _ => None,
    };
    // After `sort` and the like, a line's place is no longer known.
    filtered.unwrap_or_else(|| Stream { is_whole: false, ..stream.clone() })
}

/// Changes the text of every line, and forgets the secrets that are no longer in it.
pub(super) fn edited(stream: &Stream, edit: impl Fn(&str) -> String) -> Stream {
    let mut lines = stream.lines.to_vec();
    for line in &mut lines {
        line.text = edit(&line.text);
        line.secrets.retain(|held| gives_away(&line.text, &held.value));
    }
    let guess = stream.guess.clone().map(|guess| Guess { text: edit(&guess.text), ..guess });
    stream.with(lines, guess.filter(Guess::has_value))
}

/// Keeps the lines in these places, which are known only while the stream is whole.
pub(super) fn at_places(stream: &Stream, places: Range<usize>) -> Option<Stream> {
    let count = stream.lines.len();
    let kept = stream.lines.get(places.start.min(count)..places.end.min(count)).unwrap_or_default();
    stream.is_whole.then(|| stream.with(kept.to_vec(), stream.guess.clone()))
}

pub(super) fn searched(search: &Search, matcher: Option<&Matcher>, stream: &Stream) -> Stream {
    let hunts = search.patterns.iter().any(|pattern| hunts_secrets(pattern));
    let Some(matcher) = matcher else {
        let guess = guess_after(search, stream, true);
        return Stream { is_doubtful: stream.is_doubtful || !hunts, ..stream.with(stream.lines.to_vec(), guess) };
    };
    let (before, after) = search.context;
    let mut lines: Vec<Line> = Vec::new();
    let mut shown_until = 0;
    for (n, line) in stream.lines.iter().enumerate() {
        if matcher.is_match(&line.text) != search.inverted {
            let end = n.saturating_add(after).saturating_add(1).min(stream.lines.len());
            lines.extend_from_slice(&stream.lines[n.saturating_sub(before).max(shown_until)..end]);
            shown_until = end;
        }
    }
    let selected = stream.with(Vec::new(), guess_after(search, stream, !lines.is_empty()));
    let selected = Stream { lines: lines.into(), ..selected };
    if !search.only_matching {
        return selected;
    }
    let mut parts = edited(&selected, |text| matching_parts(matcher, text));
    // A pattern that misses the made-up line may still match the real one that it stands for.
    if selected.guess.as_ref().is_some_and(|guess| !matcher.is_match(&guess.text)) && can_take_value(search) {
        parts.guess = selected.guess;
    }
    parts
}

fn matching_parts(matcher: &Matcher, text: &str) -> String {
    let mut parts = String::new();
    let mut rest = text;
    // Going on from the end of a match would let `^` match there.
    while let Some(found) = matcher.find(rest).filter(|found| parts.is_empty() || found.start > 0) {
        parts.push_str(&String::from_utf8_lossy(&rest.as_bytes()[found.clone()]));
        parts.push('\n');
        let after = rest.get(found.end..).filter(|_| found.end > 0);
        let Some(after) = after else { break };
        rest = after;
    }
    parts
}

/// `KEY=.*` and `sk-\w+` can print a value. `^[A-Z_]*=` and `API_KEY` cannot.
fn can_take_value(search: &Search) -> bool {
    search.patterns.iter().any(|pattern| pattern.contains(['*', '+', '{']) && !pattern.ends_with('='))
}

/// What a search makes of the made-up line, going by what its patterns ask for.
fn guess_after(search: &Search, stream: &Stream, has_real_match: bool) -> Option<Guess> {
    let guess = stream.guess.clone()?;
    let hunts = search.patterns.iter().any(|pattern| hunts_secrets(pattern));
    let doubt = Some(Guess { is_sure: false, ..guess.clone() });
    if guess.about == About::Value || search.inverted || search.has_unknown_pattern {
        return Some(guess);
    }
    if !search.patterns.is_empty() && search.patterns.iter().all(|pattern| asks_for_plain_settings(pattern)) {
        let reaches_further = search.context != (0, 0) && guess.about == About::Unseen;
        return reaches_further.then_some(guess);
    }
    match guess.about {
        About::Value | About::Unseen => Some(guess),
        About::Named | About::Environment if hunts => Some(guess),
        About::Named => doubt,
        About::Reached if hunts || has_real_match => doubt,
        About::Reached | About::Environment => None,
    }
}

/// `^THEME=`, `PORT` and `^(HOST|PORT)=` do. `STRIPE` and `^DB_` may be the start of any name.
fn asks_for_plain_settings(pattern: &str) -> bool {
    let ends_names = pattern.ends_with(")=");
    pattern.split('|').all(|choice| {
        let name = choice.trim_matches(['^', '(', ')', '\\', '=', ':', '"']);
        let is_whole_name = choice.trim_end_matches(['\\', ')']).ends_with('=') || ends_names;
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_start = name.ends_with('_') && !is_whole_name;
        let is_address = ["URL", "URI"].contains(&name.to_ascii_uppercase().as_str());
        is_name
            && !is_start
            && !is_address
            && !is_secret_name(name)
            && (is_plain_name(name) || is_whole_name && !hunts_secrets(name))
    })
}

fn head_or_tail(program: &str, arguments: &Arguments<'_>, stream: &Stream) -> Option<Stream> {
    if let Some(bytes) = arguments.flag_value(&["-c", "--bytes"]) {
        let bytes: usize = bytes.parse().ok().filter(|_| program == "head")?;
        return Some(edited(stream, |text| text[..text.floor_char_boundary(bytes)].to_owned()));
    }
    // `head -30` is read as the options `-3` and `-0`.
    let digits = arguments.flags().filter_map(|(name, ..)| name.strip_prefix('-'));
    let digits: String = digits.filter(|name| name.bytes().all(|byte| byte.is_ascii_digit())).collect();
    let count = arguments.flag_value(&["-n", "--lines"]).unwrap_or(if digits.is_empty() { "10" } else { &digits });
    let count: usize = count.parse().ok().filter(|_| !count.starts_with('+'))?;
    let total = stream.lines.len();
    at_places(stream, if program == "head" { 0..count } else { total.saturating_sub(count)..total })
}

fn cut(arguments: &Arguments<'_>, stream: &Stream) -> Option<Stream> {
    let fields = arguments.flag_value(&["-f", "--fields"]);
    let list = fields.or_else(|| arguments.flag_value(&["-c", "-b", "--characters", "--bytes"]))?;
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let first = if first.is_empty() { 1 } else { first.parse().ok()? };
        Some(first..=if last.is_empty() { usize::MAX } else { last.parse().ok()? })
    };
    let ranges = list.split(',').map(range).collect::<Option<Vec<_>>>()?;
    if arguments.has_flag(&["--complement"]) {
        return None;
    }
    let is_kept = |n: usize| ranges.iter().any(|range| range.contains(&(n + 1)));
    if fields.is_none() {
        return Some(edited(stream, |text| {
            text.chars().enumerate().filter(|(n, _)| is_kept(*n)).map(|(_, c)| c).collect()
        }));
    }
    // In `-d=`, the sign is the value.
    let delimiter =
        arguments.flag_value(&["-d", "--delimiter"]).map_or("\t", |sign| if sign.is_empty() { "=" } else { sign });
    Some(edited(stream, |text| {
        if !text.contains(delimiter) {
            return text.to_owned();
        }
        let kept: Vec<&str> =
            text.split(delimiter).enumerate().filter(|(n, _)| is_kept(*n)).map(|(_, field)| field).collect();
        kept.join(delimiter)
    }))
}

/// A script that prints no field but the first, and at most the length of others.
fn awk(script: &str, arguments: &Arguments<'_>, stream: &Stream) -> Option<Stream> {
    let given = arguments.flag_value(&["-F", "--field-separator"]);
    let separator = given.map_or(" ", |sign| if sign.is_empty() { "=" } else { sign });
    let action = script.split_once('{')?.1.replace(' ', "");
    let mut action = action.strip_suffix('}')?.to_owned();
    for harmless in ["length($2)", "length($0)", "($2?", "$2==", "$2!=", "print$1"] {
        action = action.replace(harmless, if harmless == "print$1" { "PRINT$1" } else { "" });
    }
    let prints_line = action.contains("print;") || action.contains("print}") || action.ends_with("print");
    let only_first =
        action.split('$').skip(1).all(|rest| rest.starts_with('1') && !rest[1..].starts_with(char::is_numeric));
    let is_simple = only_first && !prints_line && script.matches('{').count() == 1;
    is_simple.then(|| edited(stream, |text| text.split(separator).next().unwrap_or_default().to_owned()))
}

/// `Get-ChildItem env: | Select-Object Name`
fn selects_names(command: &Command) -> bool {
    let mut properties = command.args.iter().filter(|word| !word.value.starts_with('-')).peekable();
    properties.peek().is_some() && properties.all(|word| word.value.eq_ignore_ascii_case("name"))
}

/// `Where-Object Name -like '*PATH*'`, or one such test in a block.
fn where_object(command: &Command, stream: &Stream) -> Option<Stream> {
    let words: Vec<&str> = command.args.iter().flat_map(|word| word.value.split_whitespace()).collect();
    let words: Vec<&str> = words.into_iter().filter(|word| !matches!(*word, "{" | "}")).collect();
    let [_, operator, pattern] = words[..] else { return None };
    let pattern = pattern.trim_end_matches('}').trim_matches(['\'', '"']);
    let pattern = match operator.to_ascii_lowercase().as_str() {
        "-match" => pattern.trim_end_matches('$'),
        "-like" | "-eq" => pattern.split(['*', '?']).max_by_key(|part| part.len())?,
        _ => return None,
    };
    Some(matching(&[pattern], stream))
}

/// The lines that match one of these regexes in any letter case.
pub(super) fn matching(patterns: &[&str], stream: &Stream) -> Stream {
    let mut search = Search::default();
    search.patterns = patterns.iter().map(|pattern| (*pattern).to_owned()).collect();
    search.syntax = Syntax::Perl;
    search.ignores_case = true;
    searched(&search, search.matcher().as_ref(), stream)
}
