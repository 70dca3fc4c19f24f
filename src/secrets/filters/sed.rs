//! Tries the `sed` scripts that agents use on settings: `-n 10,20p`, `-n '/^NAME=/p'` and `s/=.*/=***/`.

use regex::RegexBuilder;

use super::search::selected;
use super::{at_places, edited};
use crate::call::files::search::{Syntax, to_regex};
use crate::programs::Arguments;
use crate::secrets::shown::stream::Stream;

/// `None` for any other script.
pub fn apply(script: &str, arguments: &Arguments<'_>, stream: &Stream) -> Option<Stream> {
    let is_extended = arguments.has_flag(&["-E", "-r", "--regexp-extended"]);
    let syntax = if is_extended { Syntax::Extended } else { Syntax::Basic };
    let script = script.trim();
    if arguments.has_flag(&["-n", "--quiet", "--silent"]) {
        return printed(script, syntax, stream);
    }
    let mut stream = stream.clone();
    let mut rest = script;
    while !rest.is_empty() {
        let after = match parts::<1>(rest) {
            Some(([pattern], after)) if rest.starts_with('/') => {
                stream = selected(pattern, syntax, true, &stream);
                after.strip_prefix('d')?
            }
            _ => {
                let (substitution, after) = Substitution::read(rest)?;
                stream = substitution.apply(syntax, &stream)?;
                after
            }
        };
        rest = after.trim_start_matches([';', '\n', ' ']);
    }
    Some(stream)
}

/// The same for `perl -pe 's/…/…/'` and `perl -ne 'print if /…/'`.
pub fn apply_perl(script: &str, arguments: &Arguments<'_>, stream: &Stream) -> Option<Stream> {
    let script = script.trim().trim_end_matches(';');
    if arguments.has_flag(&["-p"]) {
        let (substitution, "") = Substitution::read(script)? else { return None };
        let replacement = substitution.replacement.replace("$&", "&").replace('$', "\\");
        return Substitution { replacement: &replacement, ..substitution }.apply(Syntax::Perl, stream);
    }
    let (printed, test) = script.strip_prefix("print")?.split_once(" if ")?;
    let ([pattern], "") = parts::<1>(test.strip_prefix('m').unwrap_or(test))? else { return None };
    let lines = selected(pattern, Syntax::Perl, false, stream);
    if printed.trim_matches([' ', '"']).trim_end_matches("\\n") != "$1" {
        return Some(lines);
    }
    let whole_line = format!("^.*?(?:{pattern}).*");
    Substitution { pattern: &whole_line, replacement: "\\1", flags: "" }.apply(Syntax::Perl, &lines)
}

/// With `-n`, only what one `p` prints.
fn printed(script: &str, syntax: Syntax, stream: &Stream) -> Option<Stream> {
    if script.starts_with('/') {
        let ([pattern], after) = parts::<1>(script)?;
        return (after == "p").then(|| selected(pattern, syntax, false, stream));
    }
    if let Some((substitution, "")) = Substitution::read(script) {
        let lines = selected(substitution.pattern.trim_end_matches(".*"), syntax, false, stream);
        return substitution.apply(syntax, &lines);
    }
    let places = script.strip_suffix('p')?;
    let (first, last) = places.split_once(',').unwrap_or((places, places));
    at_places(stream, first.parse::<usize>().ok()?.saturating_sub(1)..last.parse().ok()?)
}

/// The `N` parts between the delimiters with which the text begins, and what follows them.
fn parts<const N: usize>(text: &str) -> Option<([&str; N], &str)> {
    let delimiter = text.chars().next()?;
    let mut rest = &text[delimiter.len_utf8()..];
    let mut parts = [""; N];
    for part in &mut parts {
        let (end, _) = rest.match_indices(delimiter).find(|(at, _)| !rest[..*at].ends_with('\\'))?;
        *part = &rest[..end];
        rest = &rest[end + delimiter.len_utf8()..];
    }
    Some((parts, rest))
}

struct Substitution<'a> {
    pattern: &'a str,
    replacement: &'a str,
    flags: &'a str,
}

impl Substitution<'_> {
    fn read(script: &str) -> Option<(Substitution<'_>, &str)> {
        let ([pattern, replacement], after) = parts::<2>(script.strip_prefix('s')?)?;
        let rest = after.trim_start_matches(['g', 'i', 'I', 'p']);
        Some((Substitution { pattern, replacement, flags: &after[..after.len() - rest.len()] }, rest))
    }

    fn apply(&self, syntax: Syntax, stream: &Stream) -> Option<Stream> {
        let mut builder = RegexBuilder::new(&to_regex(self.pattern, syntax));
        let regex = builder.case_insensitive(self.flags.contains(['i', 'I'])).build().ok()?;
        let mut replacement = self.replacement.replace('$', "$$").replace('&', "${0}");
        for group in 1..=9 {
            replacement = replacement.replace(&format!("\\{group}"), &format!("${{{group}}}"));
        }
        let limit = if self.flags.contains('g') { 0 } else { 1 };
        Some(edited(stream, |text| regex.replacen(text, limit, &replacement).into_owned()))
    }
}
