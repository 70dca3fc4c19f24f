//! What is left of a stream after a filter such as `grep`, `cut` or `head`.
//!
//! Only the common forms are tried. Any other form of a filter lets everything through.

use std::ops::Range;

use serde_json::Value;

use super::stream::{About, Guess, Stream, gives_away};
use crate::effects::files::search::{Matcher, Search, Syntax};
use crate::effects::substitution::{self, Editor, Lines};
use crate::effects::{Call, Step};
use crate::facts::secrets::text::names::{Meaning, hunts_secrets, is_secret_name, meaning};
use crate::shell::inline::{awk, jq};
use crate::shell::programs::{Arguments, Language, Role, Trait};
use crate::shell::{Command, is_in_name};

/// The stream as this command prints it, if that is no search.
pub fn apply(step: Step, arguments: &Arguments<'_>, stream: Stream) -> Stream {
    let (call, command, script) = (step.call, step.command(), arguments.with_role(Role::Pattern).next());
    let edit = |editor: Editor| editor.steps.iter().try_fold(stream.clone(), |stream, edit| sed(call, edit, stream));
    let filtered = match (command.usage().language, command.program.as_str()) {
        (Some(Language::Awk), _) => script.and_then(|program| awk(call, program, arguments, &stream)),
        (Some(Language::Jq), _) => script.and_then(|filter| jq(call, filter, &stream)),
        (Some(_), _) => Editor::of(command).and_then(edit),
        (_, "head" | "tail") => head_or_tail(command.program == "head", arguments, &stream),
        (_, "cut") => cut(arguments, &stream),
        (_, "select-object" | "format-table" | "format-list" | "format-wide") => select_object(command, &stream),
        (_, "where-object") => where_object(call, command, &stream),
        _ if arguments.usage.has(Trait::Encodes) => Some(stream.scrambled()),
        _ if command.passes_input_on() => return stream,
        _ => None,
    };
    // The table counts `tr` among these, since it mostly changes only what parts the names in a list.
    let keeps_lines = arguments.usage.has(Trait::ChoosesLines) && command.program != "tr";
    filtered.unwrap_or_else(|| Stream { is_reshaped: stream.is_reshaped || !keeps_lines, ..stream.in_part() })
}

/// awk as `grep` and as `cut -f1`.
fn awk(call: &Call, program: &str, arguments: &Arguments<'_>, stream: &Stream) -> Option<Stream> {
    // As in `-v RS=` and `{ FS = ":" }`, after which a line or a field may be any part of the text.
    let sets_separator =
        |text: &&str| text.split(|it| !is_in_name(it)).any(|name| matches!(name, "FS" | "RS" | "vFS" | "vRS"));
    if arguments.words().iter().any(sets_separator) || arguments.flag_values(&["-F"]).len() > 1 {
        return None;
    }
    let lines = awk::selection(program).map(|regex| searched(call, &search_for(regex, Syntax::Extended), stream));
    if !awk::prints_only_first_field(program) {
        return lines;
    }
    let separator = delimiter(arguments, "--field-separator").unwrap_or(" ");
    Some(lines.as_ref().unwrap_or(stream).edited(|text| text.split(separator).next().unwrap_or_default().to_owned()))
}

/// In `-d=`, the sign is the value.
fn delimiter<'a>(arguments: &'a Arguments<'_>, option: &str) -> Option<&'a str> {
    arguments.flag_value(&[option]).map(|sign| if sign.is_empty() { "=" } else { sign })
}

/// A filter that picks one part of a file, or that prints only its keys.
fn jq(call: &Call, filter: &str, stream: &Stream) -> Option<Stream> {
    let keys = jq::picked(filter)?;
    let Some(&last) = keys.last() else { return Some(stream.with(Vec::new(), None)) };
    let is_plain = meaning(&call.config.secrets, last) == Meaning::Plain && last != "env";
    let guess = stream.guess.as_ref().filter(|guess| !is_plain || guess.about == About::Value);
    let mut lines = stream.lines.to_vec();
    let text = Vec::from_iter(lines.iter().map(|line| line.text.as_str())).join("\n");
    if let Ok(whole) = serde_json::from_str::<Value>(&text) {
        let picked =
            keys.iter().try_fold(&whole, |value, key| value.get(key)).map(Value::to_string).unwrap_or_default();
        lines.iter_mut().for_each(|line| line.secrets.retain(|held| gives_away(&picked, &held.value)));
        lines.retain(|line| !line.secrets.is_empty());
    }
    Some(stream.with(lines, guess.map(|guess| Guess::value(guess.is_sure))))
}

/// One step of `sed` or `perl -p`.
fn sed(call: &Call, step: &substitution::Step, stream: Stream) -> Option<Stream> {
    match (&step.lines, &step.substitution) {
        (Lines::All, None) if step.negated => Some(stream),
        (Lines::Numbered(from, to), None) if step.negated => at_places(&stream, from.saturating_sub(1)..*to.max(from)),
        (Lines::Matching(pattern), None) => {
            let mut search = search_for(pattern.source.trim_end_matches(".*"), Syntax::Perl);
            (search.ignores_case, search.inverted) = (pattern.flags.contains('i'), !step.negated);
            Some(searched(call, &search, &stream))
        }
        (Lines::Numbered(..), _) | (_, None) => None,
        // A line that cannot be worked out counts as shown whole.
        _ => Some(stream.edited(|line| step.substituted(line.to_owned(), 0).unwrap_or_else(|| line.to_owned()))),
    }
}

/// Keeps the lines in these places, which are known only while the stream is whole.
fn at_places(stream: &Stream, places: Range<usize>) -> Option<Stream> {
    let kept = stream.lines.iter().take(places.end).skip(places.start);
    stream.is_whole.then(|| stream.with(kept.cloned().collect(), stream.guess.clone()))
}

fn head_or_tail(is_head: bool, arguments: &Arguments<'_>, stream: &Stream) -> Option<Stream> {
    if let Some(bytes) = arguments.flag_value(&["-c", "--bytes"]) {
        let bytes: usize = bytes.parse().ok().filter(|_| is_head)?;
        return Some(stream.edited(|text| text[..text.floor_char_boundary(bytes)].to_owned()));
    }
    // `head -30` is read as the options `-3` and `-0`.
    let digits = arguments.flags().filter_map(|(name, ..)| name.strip_prefix('-'));
    let digits: String = digits.filter(|name| name.bytes().all(|byte| byte.is_ascii_digit())).collect();
    let count = arguments.flag_value(&["-n", "--lines"]).unwrap_or(if digits.is_empty() { "10" } else { &digits });
    let count: usize = count.parse().ok().filter(|_| !count.starts_with('+'))?;
    at_places(stream, if is_head { 0..count } else { stream.lines.len().saturating_sub(count)..usize::MAX })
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
    // Characters are fields with nothing between them.
    let sign = if fields.is_some() { delimiter(arguments, "--delimiter").unwrap_or("\t") } else { "" };
    let cut = |text: &str| {
        let parts = text.split(sign).skip(usize::from(sign.is_empty())).zip(1..);
        let kept = parts.filter(|(_, number)| ranges.iter().any(|range| range.contains(number)));
        if text.contains(sign) { Vec::from_iter(kept.map(|(part, _)| part)).join(sign) } else { text.to_owned() }
    };
    let is_plain = !arguments.has_flag(&["--complement", "-z"]) && arguments.flag_values(&["-d"]).len() <= 1;
    is_plain.then(|| stream.edited(cut))
}

/// `Get-ChildItem env: | Select-Object Name`
fn select_object(command: &Command, stream: &Stream) -> Option<Stream> {
    let mut properties = command.args.iter().filter(|word| !word.value.starts_with('-')).peekable();
    let are_names = properties.peek().is_some() && properties.all(|word| word.value.eq_ignore_ascii_case("name"));
    are_names.then(|| stream.with(Vec::new(), None))
}

/// `Where-Object Name -like '*PATH*'`, or one such test in a block.
fn where_object(call: &Call, command: &Command, stream: &Stream) -> Option<Stream> {
    let words = command.args.iter().flat_map(|word| word.value.split_whitespace());
    let [_, operator, pattern] = Vec::from_iter(words.filter(|word| !matches!(*word, "{" | "}")))[..] else {
        return None;
    };
    let pattern = pattern.trim_end_matches('}').trim_matches(['\'', '"']);
    let mut search = match operator.to_ascii_lowercase().as_str() {
        "-match" => search_for(pattern.trim_end_matches('$'), Syntax::Perl),
        "-like" | "-eq" => search_for(pattern.split(['*', '?']).max_by_key(|part| part.len())?, Syntax::Perl),
        _ => return None,
    };
    search.ignores_case = true;
    Some(searched(call, &search, stream))
}

pub fn search_for(pattern: &str, syntax: Syntax) -> Search {
    let mut search = Search::default();
    (search.patterns, search.syntax) = (vec![pattern.to_owned()], syntax);
    search
}

/// Whether one of its patterns is looking for secrets.
pub fn hunts(call: &Call, search: &Search) -> bool {
    search.patterns.iter().any(|pattern| hunts_secrets(&call.config.secrets, pattern))
}

/// What a search, such as `grep -A2 STRIPE`, prints of a stream.
pub fn searched(call: &Call, search: &Search, stream: &Stream) -> Stream {
    matched(call, search, search.matcher().as_ref(), stream)
}

/// The same with its patterns compiled. Without a `matcher` they could not be read, and any line may match.
pub fn matched(call: &Call, search: &Search, matcher: Option<&Matcher>, stream: &Stream) -> Stream {
    let Some(matcher) = matcher else {
        let is_doubtful = stream.is_doubtful || !hunts(call, search);
        return Stream { guess: guess_after(call, search, stream, true), is_doubtful, ..stream.clone().in_part() };
    };
    let ((before, after), mut lines, mut shown_until) = (search.context, Vec::new(), 0);
    for (n, _) in stream.lines.iter().enumerate().filter(|(_, line)| matcher.is_match(&line.text) != search.inverted) {
        let end = (n + 1).saturating_add(after).min(stream.lines.len());
        lines.extend_from_slice(&stream.lines[n.saturating_sub(before).max(shown_until)..end]);
        shown_until = end;
    }
    let mut guess = guess_after(call, search, stream, !lines.is_empty());
    // After `grep -v SECRET .env`, the real lines show whether any secret is left.
    if let Some(guess) = guess.as_mut().filter(|guess| search.inverted && guess.about == About::Named) {
        guess.is_sure &= !(hunts(call, search) && matcher.is_match(&guess.text));
    }
    let selected = stream.with(lines, guess);
    if !search.only_matching {
        return selected;
    }
    let parts = selected.edited(|text| matcher.matching_parts(text));
    // A pattern that misses the made-up line may still print a value of the real one that it stands for, as `KEY=.*`
    // and `sk-\w+` may. `^[A-Z_]*=` and `API_KEY` cannot.
    let takes_value = search.patterns.iter().any(|it| it.contains(['*', '+', '{']) && !it.ends_with('='));
    let missed = selected.guess.filter(|guess| takes_value && !matcher.is_match(&guess.text));
    Stream { guess: missed.or(parts.guess), ..parts }
}

/// What a search makes of the made-up line, going by what its patterns ask for.
fn guess_after(call: &Call, search: &Search, stream: &Stream, has_real_match: bool) -> Option<Guess> {
    let guess = stream.guess.clone()?;
    let doubt = Some(Guess { is_sure: false, ..guess.clone() });
    let is_plain = || !search.patterns.is_empty() && search.patterns.iter().all(|it| asks_for_plain_settings(call, it));
    match guess.about {
        About::Value => Some(guess),
        _ if search.inverted || search.has_unknown_pattern => Some(guess),
        About::Unseen if search.context != (0, 0) => Some(guess),
        _ if is_plain() => None,
        About::Unseen => Some(guess),
        // The lines that match say for themselves whether they hold a secret.
        About::Named if has_real_match => doubt,
        About::Named | About::Environment if hunts(call, search) => Some(guess),
        About::Named => doubt,
        About::Reached if has_real_match || hunts(call, search) => doubt,
        About::Reached | About::Environment => None,
    }
}

/// `^THEME=`, `PORT` and `^(HOST|PORT)=` do. `STRIPE` and `^DB_` may be the start of any name.
fn asks_for_plain_settings(call: &Call, pattern: &str) -> bool {
    let lists = &call.config.secrets;
    pattern.split('|').all(|choice| {
        let name = choice.trim_matches(['^', '(', ')', '\\', '=', ':', '"']);
        let is_whole_name = choice.trim_end_matches(['\\', ')']).ends_with('=') || pattern.ends_with(")=");
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let is_address = ["URL", "URI"].contains(&name.to_ascii_uppercase().as_str());
        let is_plain = meaning(lists, name) == Meaning::Plain && (is_whole_name || !name.ends_with('_'));
        let is_harmless = is_plain || is_whole_name && !hunts_secrets(lists, name);
        is_name && is_harmless && !is_address && !is_secret_name(lists, name)
    })
}
