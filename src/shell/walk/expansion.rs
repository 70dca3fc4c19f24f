//! The expansions in a word: what each stands for, and how that gets into the word and before the patterns.

use std::borrow::Cow;
use std::rc::Rc;

use super::parameters;
use super::printout::Printout;
use super::scanned::{Quoting, Scanned};
use super::state::{Expansion, Sink, Source, Walk};
use super::variables::{MADE_UP, Meaning, has_code_in_subscript};
use super::word::WordReader;
use crate::shell::marks::OUTER;
use crate::shell::syntax::{self, Span};
use crate::shell::text::{Origin, Text};
use crate::shell::{Dialect, Output, is_in_name};

impl WordReader<'_, '_> {
    /// The substitution in backticks that `rest` begins with. Returns its end.
    pub fn backticks(&mut self, rest: Span, context: Quoting) -> usize {
        let bytes = &self.source.text.as_str().as_bytes()[..rest.end];
        let (mut inner, mut from, mut at) = (Text::default(), rest.start + 1, rest.start + 1);
        while at < rest.end && bytes[at] != b'`' {
            if let [b'\\', next, ..] = bytes[at..] {
                if b"\\$`".contains(&next) || next == b'"' && context == Quoting::InQuotes {
                    inner.copy(self.source.text, from..at);
                    self.walk.mark(self.source.text, at..at + 1, 0, OUTER);
                    from = at + 1;
                }
                at += 1;
            }
            at += 1;
        }
        inner.copy(self.source.text, from..at);
        self.walk.line.incomplete |= at == rest.end;
        self.word.backticks = true;
        let span = rest.start..rest.end.min(at + 1);
        // An outer shell's substitution was walked where it was written.
        if self.source.text.is_computed(span.start..span.start + 1) {
            self.word.text.copy(self.source.text, span.clone());
        } else {
            self.substitute(span.clone(), &inner, context);
        }
        span.end
    }

    /// The expansion that `rest` begins with. Returns its end, or `None` if the `$` is only a character.
    pub fn dollar(&mut self, rest: Span, context: Quoting) -> Option<usize> {
        let (text, at) = (&self.source.text.as_str()[rest.clone()], rest.start);
        let name_len = text[1..].chars().take_while(|c| is_in_name(*c)).count();
        let len = match text.as_bytes().get(1)? {
            b'(' | b'{' | b'[' => self.expansion_len(rest),
            byte if byte.is_ascii_digit() || b"@*#?$!-".contains(byte) => 2,
            _ if name_len > 0 => 1 + name_len,
            _ => return None,
        };
        let (whole, span) = (&text[..len], at..at + len);
        let name = whole[1..].strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(&whole[1..]);
        if let Some(home) = self.walk.home().filter(|_| name == "HOME") {
            self.word.text.stand_in(home, None);
            return Some(span.end);
        }
        let end = span.end;
        match whole.as_bytes() {
            // An outer shell has expanded it already.
            _ if self.source.text.is_computed(at..at + 1) => {
                self.word.carries.append(self.walk.texts_given.get(name).cloned().unwrap_or_default());
                self.word.may_split |= context == Quoting::Bare;
                self.word.text.copy(self.source.text, span);
            }
            [_, b'(', b'(', .., b')', b')'] if is_balanced(&whole[3..len - 2]) => self.number(span, at + 3..end - 2),
            [_, b'[', ..] => self.number(span, at + 2..end),
            [_, b'(', ..] | [_, b'{', b' ' | b'\t' | b'\n' | b'|', ..] => {
                self.substitute(span.clone(), &inside(self.source.text, span, 2), context);
            }
            _ => self.parameter(span, name, context),
        }
        Some(end)
    }

    /// `$((…))` or `$[…]`.
    fn number(&mut self, span: Span, formula: Span) {
        self.walk.arithmetic(self.source, formula);
        self.expand(span, (Rc::new(Meaning::number()), Printout::default()), Quoting::Whole);
    }

    /// `$name` or `${name…}`. `inside` is what follows the `$`, without its braces.
    fn parameter(&mut self, span: Span, inside: &str, context: Quoting) {
        let (name, operation) = match inside {
            "@" | "*" => ("@", "[@]"),
            "BASH_SOURCE" | "BASH_SOURCE[0]" => ("0", ""),
            _ => inside.split_at(inside.find(|c| !is_in_name(c)).unwrap_or(inside.len())),
        };
        let mut quoting = self.quoting_of_value(context);
        let mut meaning = self.walk.lookup(name);
        if self.walk.visible(name).is_some_and(|variable| variable.is_array) {
            let all = Meaning { values: vec![meaning.values.join(" ")], ..Meaning::clone(&meaning) };
            meaning = Rc::new(if operation == "[@]" { all } else { meaning.made_unknown() });
            quoting = Quoting::Bare;
        } else if matches!(inside, "$" | "RANDOM") && is_temporary(self.word) {
            // As for `mktemp`, a stand-in keeps the folder known.
            meaning = Rc::new(Meaning::of(MADE_UP));
        } else if matches!(inside, "?" | "$" | "!") || inside.starts_with('#') {
            meaning = Rc::new(Meaning::number());
        } else if name.is_empty() || name == "@" {
            meaning = Rc::default();
        } else if !operation.is_empty() {
            meaning = Rc::new(parameters::apply(&meaning, operation));
        }
        if !operation.is_empty() && self.source.text.as_str()[span.clone()].starts_with("${") {
            // These run the value as code: `${x@P}` in bash, `${(e)x}` in zsh.
            self.walk.line.spliced |= inside.ends_with("@P") || inside.starts_with("(e");
            let mut operand = Scanned::default();
            let inside = span.start + 2..span.end;
            self.walk.nested(|walk| walk.reader(self.source, &mut operand).scan(inside, Quoting::Whole));
            Rc::make_mut(&mut meaning).draws_on(&self.walk.flows_into(&operand.text));
            if operation.trim_start_matches(':').starts_with('=') {
                self.walk.assign(name, Printout::default(), Meaning::clone(&meaning));
            }
        }
        let carried = self.walk.texts_given.get(inside).cloned().unwrap_or_default();
        self.expand(span, (meaning, carried), quoting);
    }

    /// The length of the bracketed expansion that `rest` begins with. One with no end takes all of `rest`.
    pub fn expansion_len(&mut self, rest: Span) -> usize {
        let text = &self.source.text.as_str()[rest.clone()];
        let close = match text.as_bytes()[1] {
            b'(' => ')',
            b'[' => ']',
            _ => '}',
        };
        let closed = |len: &usize| *len > 2 && text.get(..*len).is_some_and(|whole| whole.ends_with(close));
        let seen = self.source.expansions.binary_search_by_key(&rest.start, |span| span.start).ok();
        let seen = seen.map(|n| self.source.expansions[n].len()).filter(closed);
        let len = seen.or_else(|| syntax::expansion_len(text).filter(closed));
        self.walk.line.incomplete |= len.is_none();
        len.unwrap_or(text.len())
    }

    /// `<(…)` or `>(…)`, from its opening bracket on. It stands for the name of a pipe.
    pub fn process_substitution(&mut self, span: Span) -> usize {
        let inner = inside(self.source.text, span.clone(), 1);
        if self.source.text.is_computed(span.start..span.start + 1) {
            self.word.text.copy(self.source.text, span.clone());
        } else if self.source.text.as_str()[..span.start].ends_with('>') {
            let first = self.walk.line.commands.len();
            self.walk.nested_subshell(|walk| walk.script(&inner));
            let commands = &self.walk.line.commands;
            let reader = (first..commands.len()).find(|index| !commands[*index].is_wrapper);
            let meaning = Meaning { sources: reader.into_iter().collect(), ..Meaning::default() };
            self.expand(span.clone(), (Rc::new(meaning), Printout::default()), Quoting::Whole);
        } else {
            let (meaning, output) = self.walk.capture(&inner);
            let meaning = Meaning { only_sources: true, ..meaning.made_unknown() };
            self.expand(span.clone(), (Rc::new(meaning), output), Quoting::Whole);
        }
        self.walk.proved = self.walk.scope.after;
        span.end
    }

    /// Walks the script `inner`, whose output takes the place of `span` in a word.
    fn substitute(&mut self, span: Span, inner: &Text, context: Quoting) {
        let (meaning, output) = self.walk.capture(inner);
        self.expand(span, (Rc::new(meaning), output), self.quoting_of_value(context));
    }

    /// After `name=`, the shell splits no value.
    fn quoting_of_value(&self, context: Quoting) -> Quoting {
        if context == Quoting::Bare && self.word.assigns { Quoting::Whole } else { context }
    }

    /// Adds the expansion at `span` to a word: its value if that is known, or else the expansion as written.
    /// `carried` is the text from the line that it may stand for.
    pub fn expand(&mut self, span: Span, (mut meaning, carried): (Rc<Meaning>, Printout), quoting: Quoting) {
        let Some(Span { start, end }) = self.source.text.extent(span.clone()) else {
            self.word.unknown = true;
            return self.word.text.copy(self.source.text, span);
        };
        let size: usize = meaning.values.iter().map(String::len).sum();
        let choices = meaning.values.len().saturating_sub(1);
        match self.walk.bytes_to_fill.checked_sub(size).zip(self.walk.choices_to_fill.checked_sub(choices)) {
            Some(left) => (self.walk.bytes_to_fill, self.walk.choices_to_fill) = left,
            None => meaning = Rc::new(meaning.made_unknown()),
        }
        self.walk.line.spliced |=
            quoting == Quoting::Whole && meaning.values.iter().any(|it| has_code_in_subscript(it));
        let inert = meaning.values.iter().all(|value| is_inert(value, self.walk.scope.dialect));
        let splits = quoting == Quoting::Bare;
        let has_blanks = meaning.values.iter().any(|value| value.contains(char::is_whitespace));
        let odd_splitting = splits && self.walk.visible("IFS").is_some();
        self.word.glob |= meaning.glob || splits && meaning.values.iter().any(|value| value.contains(['*', '?', '[']));
        self.word.was_split |= splits && has_blanks;
        // A message that is printed in place, as by `$(cat <<EOF …)`, is in the line already.
        let is_in_place = !inert && !meaning.sources.is_empty() && size < span.len();
        if !is_in_place {
            self.note_fill(start..end, &meaning.values, quoting);
        }

        let is_written = self.source.text.written(span.clone()).next().is_some();
        let written = shown(&self.source.text.as_str()[span], self.walk.scope.dialect);
        match meaning.single().filter(|_| inert && !odd_splitting) {
            Some(value) => {
                if splits && (has_blanks || value.is_empty()) {
                    self.word.splits.push(self.word.text.len()..self.word.text.len() + value.len());
                }
                self.word.quotes_white_space |= has_blanks && !splits;
                self.word.text.push(value, Origin::Filled { start, end });
            }
            None => {
                self.word.unknown |= splits && has_blanks || odd_splitting;
                self.word.may_split |=
                    splits || quoting == Quoting::Whole && self.walk.scope.dialect == Dialect::PowerShell;
                self.word.carries.append(carried);
                self.word.text.push(&written, Origin::Computed { start, end });
            }
        }
        // All the expansions in an alias have the place of its name, so there they cannot be told apart.
        if let Some(earlier) = self.walk.expansions.get(&start).filter(|_| !is_written) {
            let mut either = meaning.made_unknown();
            either.draws_on(&earlier.meaning);
            meaning = Rc::new(either);
        }
        self.walk.expansions.insert(start, Expansion { len: written.len(), meaning });
    }

    /// Notes how the values of an expansion could be written in its place, for patterns to see.
    fn note_fill(&mut self, mut span: Span, values: &[String], quoting: Quoting) {
        // Only in the outermost script is it plain which characters need a backslash.
        let may_escape = !self.walk.scope.requoted && self.walk.scope.dialect == Dialect::Posix;
        let may_quote = !self.walk.scope.requoted && self.walk.scope.dialect == Dialect::PowerShell;
        let written = |value: &String| match quoting {
            Quoting::Whole if value.contains(char::is_whitespace) => {
                (may_quote && is_inert(value, Dialect::PowerShell)).then(|| format!("'{value}'"))
            }
            _ if is_inert(value, self.walk.scope.dialect) => Some(value.clone()),
            Quoting::InQuotes if may_escape => Some(escaped(value, "\\$`\"")),
            Quoting::InHeredoc if may_escape => Some(escaped(value, "\\$`")),
            _ => None,
        };
        let values: Vec<String> = values.iter().filter_map(written).collect();
        // The items of `"${array[@]}"` are words of their own.
        let line = &self.walk.line.text;
        let is_quoted = line.get(..span.start).is_some_and(|before| before.ends_with('"'))
            && matches!(line.get(span.end - 1..span.end + 1), Some("}\"" | "@\""));
        if quoting == Quoting::Bare && is_quoted {
            span = span.start - 1..span.end + 1;
        }
        if !values.is_empty() {
            self.walk.fill(span, values);
        }
    }
}

impl Walk<'_> {
    /// Walks the substitutions in a formula. What it may assign becomes unknown.
    pub fn arithmetic(&mut self, source: Source<'_>, span: Span) {
        let text = &source.text.as_str()[span.clone()];
        if text.contains("++") || text.contains("--") {
            let names = text.split(|c| !is_in_name(c));
            names.filter(|name| name.starts_with(char::is_alphabetic)).for_each(|name| self.assign_unknown(name));
        }
        for (at, _) in text.match_indices('=').filter(|(at, _)| !text[at + 1..].starts_with('=')) {
            let before = text[..at].trim_end_matches([' ', '+', '-', '*', '/']);
            let name = before.rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
            if !name.is_empty() {
                self.assign_unknown(name);
            }
        }
        self.nested(|walk| walk.reader(source, &mut Scanned::default()).scan(span, Quoting::Whole));
    }

    /// Walks a script in a subshell, and returns what its output stands for and what it is known to print.
    pub fn capture(&mut self, script: &Text) -> (Meaning, Printout) {
        let channel = self.open_channel();
        // Only what is not understood inside it puts its output in doubt.
        let was_incomplete = std::mem::take(&mut self.line.incomplete);
        let output = self.nested_subshell(|walk| {
            walk.scope.redirects.clear();
            walk.scope.env.clear();
            walk.scope.stdout = Sink { output: Output::Captured, channel: Some(channel) };
            walk.script(script)
        });
        let mut meaning = Meaning { only_sources: true, ..Meaning::default() };
        if let Some(text) = output.exactly().filter(|_| !self.line.incomplete) {
            let value = text.as_str().trim_end_matches('\n');
            if !text.is_computed(text.all()) {
                meaning = Meaning::of(value);
            } else if self.scope.dialect == Dialect::PowerShell {
                // PowerShell splits no value, so `(Join-Path src $name)` has one for each that `$name` has.
                meaning = self.meaning(&Scanned { text: text.slice(0..value.len()), ..Scanned::default() });
            }
        }
        self.line.incomplete |= was_incomplete;
        meaning.sources = self.writers(channel);
        (meaning, output)
    }
}

/// Whether the word so far is a path in `/tmp`, or assigns one.
fn is_temporary(word: &Scanned) -> bool {
    word.value()[word.assignment().map_or(0, |(_, offset)| offset)..].starts_with("/tmp/")
}

/// The script between an opening of `open` bytes and the closing bracket.
fn inside(text: &Text, span: Span, open: usize) -> Text {
    let closed = text.as_str()[span.start + open..span.end].ends_with([')', '}']);
    text.slice(span.start + open..span.end - usize::from(closed))
}

/// Tells `$((1 + (2)))` from `$((cmd) | (cmd))`.
fn is_balanced(inside: &str) -> bool {
    let step =
        |depth: usize, byte| if byte == b')' { depth.checked_sub(1) } else { Some(depth + usize::from(byte == b'(')) };
    inside.bytes().try_fold(0, step) == Some(0)
}

/// Whether a value means the same when another shell reads it again.
fn is_inert(value: &str, dialect: Dialect) -> bool {
    let escape = if dialect == Dialect::Posix { '\\' } else { '^' };
    !value.starts_with('~')
        && !value.contains(['\n', ';', '&', '|', '<', '>', '(', ')', '$', '`', '\'', '"', '#', '{', escape])
}

/// An expansion as it stands in a word's value. Those of PowerShell and cmd get bash's form, so that it is plain in
/// every word where one ends: `${env:TEMP}`, `${file.Name}`, `$(Get-Date)`.
fn shown(written: &str, dialect: Dialect) -> Cow<'_, str> {
    match written.as_bytes() {
        _ if dialect == Dialect::Posix => written.into(),
        [b'(', .., b')'] => format!("${written}").into(),
        [b'(' | b'[', ..] | [b'@', b'(', ..] => format!("$({written})").into(),
        [b'$', b'(' | b'{', ..] => written.into(),
        [b'$' | b'%' | b'!', ..] if written.contains(['.', ':', '%', '!']) => {
            format!("${{{}}}", written.trim_matches(['$', '%', '!'])).into()
        }
        _ => written.into(),
    }
}

/// The value with a backslash before each of these marks. The backslash itself must be the first of them.
fn escaped(value: &str, marks: &str) -> String {
    marks.chars().fold(value.to_owned(), |text, mark| text.replace(mark, &format!("\\{mark}")))
}
