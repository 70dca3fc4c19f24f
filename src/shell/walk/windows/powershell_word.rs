//! Reads the inside of a PowerShell argument or expression: its strings, its variables and its brackets.

use std::rc::Rc;

use crate::shell::marks::{EXPANDED, LITERAL};
use crate::shell::syntax::Span;
use crate::shell::syntax::powershell::{self, tokens};
use crate::shell::text::Text;
use crate::shell::walk::scanned::{Scanned, Standing};
use crate::shell::walk::state::{Source, Walk};
use crate::shell::walk::stream::Stream;
use crate::shell::walk::variables::Meaning;

/// The name under which a variable is kept. One of the environment has it in capitals, and any other after a `$`.
pub fn variable_name(written: &str) -> String {
    let name = written.trim_start_matches(['$', '{']).trim_end_matches('}').to_lowercase();
    match name.split_once(':') {
        Some(("env", name)) => name.to_uppercase(),
        Some((_scope, name)) => format!("${name}"),
        None => format!("${name}"),
    }
}

impl Walk<'_> {
    pub(in crate::shell::walk) fn powershell_word(&mut self, source: Source<'_>, span: Span, word: &mut Scanned) {
        let text = &source.text.as_str()[..span.end];
        if powershell::is_download(text, span.start) {
            let (meaning, output) = self.capture(&source.text.slice(span.clone()));
            return self.expand(source, span, (Rc::new(meaning), output), Standing::Whole, word);
        }
        let splatted = text[span.clone()].strip_prefix('@').and_then(|name| self.visible(&variable_name(name)));
        if let Some(items) = splatted.map(|variable| variable.meaning.clone()).filter(|items| items.complete) {
            self.known_list(source, span, items, word);
            return;
        }
        let mut at = span.start;
        while at < span.end {
            let rest = &text[at..];
            let end = tokens::part_end(text, at).unwrap_or(span.end);
            at = match rest.as_bytes() {
                _ if source.text.is_computed(at..at + 1) => self.copy_outer(source, at, word),
                [b'\'' | b'"', ..] if end > at + 1 => self.string(source, at..end, at + 1..end - 1, word),
                [b'@', b'\'' | b'"', ..] if end > at + 1 => {
                    let start = tokens::here_string_start(text, at).unwrap_or(end);
                    let body_end = text[..end.saturating_sub(3)].trim_end_matches('\r').len().max(start);
                    self.string(source, at..end, start..body_end, word)
                }
                [b'`', _, ..] => {
                    self.quoting(source, at..at + 1, word);
                    word.text.copy(source.text, at + 1..end);
                    end
                }
                [b'$' | b'@', b'(', ..] | [b'@', b'{', ..] | [b'(' | b'{', ..] => {
                    self.bracket(source, at..span.end, word)
                }
                [b'$', ..] => self.variable(source, at..span.end, Standing::Whole, word),
                _ => {
                    match rest.as_bytes()[0] {
                        b',' => word.commas.push(word.text.len()),
                        b'*' | b'?' => word.glob = true,
                        // `@options` passes on whatever that variable holds.
                        b'@' => word.unknown |= at == span.start && !rest.contains(['/', '.', '-']),
                        _ => {}
                    }
                    word.text.copy(source.text, at..end);
                    end
                }
            };
        }
        // Here `~` is the home folder in quotes as well.
        if let Some(home) = self.home().filter(|_| word.value().split(['/', '\\', ',']).next() == Some("~")) {
            let mut expanded = Text::made(home);
            expanded.copy(&word.text, 1..word.text.len());
            word.text = expanded;
            word.commas.iter_mut().for_each(|comma| *comma += home.len().saturating_sub(1));
        }
    }

    /// An outer shell's expansion stays as it is.
    fn copy_outer(&mut self, source: Source<'_>, at: usize, word: &mut Scanned) -> usize {
        let end = source.text.pieces(at..source.text.len()).next().map_or(at + 1, |(piece, _)| piece.end);
        word.text.copy(source.text, at..end);
        end
    }

    /// A string or a here-string, whose text is at `inside`. Returns its end.
    fn string(&mut self, source: Source<'_>, whole: Span, inside: Span, word: &mut Scanned) -> usize {
        let Some(text) = source.text.as_str().get(..inside.end).filter(|_| inside.end <= whole.end) else {
            self.line.incomplete = true;
            return whole.end;
        };
        let opening = &text[whole.start..inside.start];
        let (expands, is_here) = (opening.contains('"'), opening.starts_with('@'));
        let marks: &[char] = match (expands, is_here) {
            (true, true) => &['`', '$'],
            (true, false) => &['`', '$', '"'],
            (false, true) => &[],
            (false, false) => &['\''],
        };
        self.quoting(source, whole.start..inside.start, word);
        self.view(source, inside.clone(), if expands { EXPANDED } else { LITERAL });
        let mut at = inside.start;
        while at < inside.end {
            let next = text[at..].find(marks).map_or(inside.end, |found| at + found);
            Self::quoted(source, at..next, word);
            at = match text.as_bytes()[next..] {
                [] => next,
                _ if source.text.is_computed(next..next + 1) => self.copy_outer(source, next, word),
                [b'$', b'(', ..] => self.bracket(source, next..inside.end, word),
                [b'$', ..] => self.variable(source, next..inside.end, Standing::InQuotes, word),
                _ => self.escape(source, next..text.ceil_char_boundary(next + 2), word),
            };
        }
        self.quoting(source, inside.end..whole.end, word);
        whole.end
    }

    /// A backtick and what follows it, or a doubled quote mark.
    fn escape(&mut self, source: Source<'_>, span: Span, word: &mut Scanned) -> usize {
        self.quoting(source, span.start..span.start + 1, word);
        let decoded = match &source.text.as_str()[span.clone()] {
            "`n" => "\n",
            "`r" => "\r",
            "`t" => "\t",
            _ => {
                Self::quoted(source, span.start + 1..span.end, word);
                return span.end;
            }
        };
        word.text.stand_in(decoded, None);
        word.quoted.extend(source.text.written(span.clone()));
        word.quotes_white_space = true;
        span.end
    }

    /// The variable that `rest` begins with. Returns its end.
    fn variable(&mut self, source: Source<'_>, rest: Span, standing: Standing, word: &mut Scanned) -> usize {
        let text = &source.text.as_str()[..rest.end];
        let Some(end) = tokens::variable_end(text, rest.start) else {
            word.text.copy(source.text, rest.start..rest.start + 1);
            return rest.start + 1;
        };
        let name = variable_name(&text[rest.start..end]);
        let mut meaning = match name.as_str() {
            "$true" | "$false" | "$null" => {
                word.text.copy(source.text, rest.start..end);
                return end;
            }
            "$home" => self.lookup("HOME"),
            "$pwd" => self.lookup("PWD"),
            "$psitem" => self.lookup("$_"),
            _ if name.starts_with('$') => self.lookup(&name),
            _ => self.lookup_environment(&name),
        };
        if self.visible(&name).is_some_and(|variable| variable.is_array) {
            let is_whole_word = standing == Standing::Whole && word.text.len() == 0 && end == rest.end;
            if is_whole_word && meaning.complete {
                return self.known_list(source, rest, meaning, word);
            }
            Rc::make_mut(&mut meaning).complete = false;
        }
        let end = if standing == Standing::Whole { self.members(text, end, &mut meaning) } else { end };
        let carried = self.texts_given.get(&name).cloned().unwrap_or_default();
        self.expand(source, rest.start..end, (meaning, carried), standing, word);
        end
    }

    /// A variable that holds a known list stands for its items, as if they were written with commas between.
    fn known_list(&mut self, source: Source<'_>, span: Span, items: Rc<Meaning>, word: &mut Scanned) -> usize {
        let joined = Meaning { values: vec![items.values.join(",")], ..Meaning::clone(&items) };
        self.expand(source, span.clone(), (Rc::new(joined), Stream::default()), Standing::Whole, word);
        if word.text.is_computed(word.text.all()) || items.values.iter().any(|item| item.contains(',')) {
            word.unknown = true;
        } else {
            word.commas = word.value().match_indices(',').map(|(at, _)| at).collect();
            word.is_list = true;
        }
        span.end
    }

    /// Passes over the properties that follow a value at `at`, as in `$file.Name`, and returns their end.
    fn members(&mut self, text: &str, mut at: usize, meaning: &mut Rc<Meaning>) -> usize {
        while let Some(rest) = text[at..].strip_prefix('.').filter(|rest| rest.starts_with(char::is_alphabetic)) {
            let len = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
            at += 1 + len;
            match rest[..len].to_ascii_lowercase().as_str() {
                "fullname" | "path" => {}
                "length" | "count" => *meaning = Rc::default(),
                // The names of the environment's variables are not their values.
                "name" | "key"
                    if meaning.sources.iter().any(|source| self.line.commands[*source].program == "printenv") =>
                {
                    *meaning = Rc::default();
                }
                _ => *meaning = Rc::new(meaning.obscured()),
            }
        }
        if text[at..].starts_with('[') {
            *meaning = Rc::new(meaning.obscured());
        }
        at
    }

    /// The `(…)`, `$(…)`, `@(…)`, `{…}` or `@{…}` that `rest` begins with. Returns its end.
    fn bracket(&mut self, source: Source<'_>, rest: Span, word: &mut Scanned) -> usize {
        let text = &source.text.as_str()[..rest.end];
        let open = rest.start + usize::from(text[rest.start..].starts_with(['$', '@']));
        let Ok(mut end) = tokens::part_end(text, open) else {
            self.line.incomplete = true;
            word.text.copy(source.text, rest.clone());
            return rest.end;
        };
        let inside = open + 1..end - 1;
        // A method may do anything.
        self.line.incomplete |=
            open == rest.start && text[open..].starts_with('(') && text[..open].ends_with(char::is_alphanumeric);
        let (mut meaning, mut carried) = (Rc::default(), Stream::default());
        match &text[rest.start..=open] {
            // As in `HEAD@{1}` and `stash@{0}`, which are meant for git.
            "@{" if !text[inside.clone()].contains('=') && !text[inside.clone()].contains(['(', '$', ' ']) => {
                word.text.copy(source.text, rest.start..end);
                return end;
            }
            "@{" => {
                self.line.incomplete = true;
                let table = self.nested(|walk| walk.word(source, inside));
                self.classify(&table, None);
                meaning = Rc::new(self.flows_into(&table.text));
            }
            "{" => self.block(&source.text.slice(inside)),
            _ => {
                let (captured, output) = self.capture(&source.text.slice(inside));
                (meaning, carried) = (Rc::new(captured), output);
                if !text[..rest.start].ends_with('"') && !text[rest.start..].starts_with('$') {
                    end = self.members(text, end, &mut meaning);
                }
            }
        }
        self.expand(source, rest.start..end, (meaning, carried), Standing::Whole, word);
        end
    }

    /// A script block may run any number of times, with `$_` for each item of the pipe.
    fn block(&mut self, script: &Text) {
        let (moment, place) = (self.variables.moment(), self.place.clone());
        let sources = self.scope.input.map(|channel| self.writers(channel)).unwrap_or_default();
        self.set("$_", Meaning { sources, ..Meaning::default() });
        self.nested(|walk| {
            (walk.scope.input, walk.scope.piped_from, walk.scope.stdin) = (None, None, Stream::default());
            walk.script(script)
        });
        let mut changes = self.variables.undo(moment);
        changes.remove("$_");
        self.variables.merge(&[changes, Default::default()]);
        if self.place != place {
            self.place.forget();
        }
    }
}
