//! Reads the inside of a PowerShell argument or expression: its strings, its variables and its brackets.

use std::rc::Rc;

use super::pipes;
use super::variable::{Term, variable_name};
use crate::shell::marks::{EXPANDED, LITERAL};
use crate::shell::syntax::Span;
use crate::shell::syntax::powershell::{self, tokens};
use crate::shell::text::Text;
use crate::shell::walk::printout::Printout;
use crate::shell::walk::scanned::Quoting;
use crate::shell::walk::variables::Meaning;
use crate::shell::walk::word::WordReader;

impl WordReader<'_, '_> {
    pub fn powershell_word(&mut self, span: Span) {
        let text = &self.source.text.as_str()[..span.end];
        let passes_all = matches!(&text[span.clone()], "@args" | "$args");
        if passes_all && !self.walk.lookup("@").values.is_empty() {
            let all = self.walk.lookup("@");
            let joined = Meaning { values: vec![all.values.join(" ")], ..Meaning::clone(&all) };
            return self.expand(span, (Rc::new(joined), Printout::default()), Quoting::Bare);
        }
        let splatted = text[span.clone()].strip_prefix('@').and_then(|name| self.walk.visible(&variable_name(name)));
        if let Some(items) = splatted.map(|variable| variable.meaning.clone()).filter(|items| items.complete) {
            return self.known_list(span, &items);
        }
        let mut at = span.start;
        while at < span.end {
            at = self.part(span.start, at..span.end);
        }
        // Here `~` is the home folder in quotes as well.
        let is_in_home = self.word.value().split(['/', '\\', ',']).next() == Some("~");
        if let Some(home) = self.walk.home().filter(|_| is_in_home) {
            let mut expanded = Text::made(home);
            expanded.copy(&self.word.text, 1..self.word.text.len());
            self.word.text = expanded;
            self.word.commas.iter_mut().for_each(|comma| *comma += home.len().saturating_sub(1));
        }
    }

    /// Reads the string, variable, bracket or character that `rest` begins with, in a word that begins at `start`.
    /// Returns its end.
    fn part(&mut self, start: usize, rest: Span) -> usize {
        let (text, at) = (&self.source.text.as_str()[..rest.end], rest.start);
        if self.source.text.is_computed(at..at + 1) {
            return self.copy_outer(at);
        }
        if let Some(end) = self.walk.command_end(text, at) {
            let (meaning, carried) = self.walk.capture(&self.source.text.slice(at..end));
            let call = Term { span: at..end, meaning: Rc::new(meaning), carried, is_list: false };
            return self.term(call, rest.end, Quoting::Whole);
        }
        let (mut kept, end) = (at, tokens::part_end(text, at).unwrap_or(rest.end));
        match text.as_bytes()[at..] {
            [b'\'' | b'"', ..] if end > at + 1 => return self.string(at..end, at + 1..end - 1),
            [b'@', b'\'' | b'"', ..] if end > at + 1 => {
                let body = tokens::here_string_start(text, at).unwrap_or(end);
                let body_end = text[..end.saturating_sub(3)].trim_end_matches('\r').len().max(body);
                return self.string(at..end, body..body_end);
            }
            [b'$' | b'@', b'(', ..] | [b'@', b'{', ..] | [b'(' | b'{', ..] => {
                return self.bracket(rest, Quoting::Whole);
            }
            [b'$', ..] => return self.variable(rest, Quoting::Whole),
            [b'`', _, ..] => {
                self.quoting(at..at + 1);
                kept += 1;
            }
            [b',', ..] => self.word.commas.push(self.word.text.len()),
            [b'*' | b'?', ..] => self.word.glob = true,
            // `@options` passes on whatever that variable holds.
            [b'@', ..] => self.word.unknown |= at == start && !text[at..].contains(['/', '.', '-']),
            _ => {}
        }
        self.word.text.copy(self.source.text, kept..end);
        end
    }

    /// An outer shell's expansion stays as it is.
    fn copy_outer(&mut self, at: usize) -> usize {
        let end = self.source.text.pieces(at..self.source.text.len()).next().map_or(at + 1, |(piece, _)| piece.end);
        self.word.text.copy(self.source.text, at..end);
        end
    }

    /// A string or a here-string, whose text is at `inside`. Returns its end.
    fn string(&mut self, whole: Span, inside: Span) -> usize {
        let Some(text) = self.source.text.as_str().get(..inside.end).filter(|_| inside.end <= whole.end) else {
            self.walk.line.incomplete = true;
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
        self.quoting(whole.start..inside.start);
        self.view(inside.clone(), if expands { EXPANDED } else { LITERAL });
        let mut at = inside.start;
        while at < inside.end {
            let next = text[at..].find(marks).map_or(inside.end, |found| at + found);
            self.quoted(at..next);
            at = match text.as_bytes()[next..] {
                [] => next,
                _ if self.source.text.is_computed(next..next + 1) => self.copy_outer(next),
                [b'$', b'(', ..] => self.bracket(next..inside.end, Quoting::InQuotes),
                [b'$', ..] => self.variable(next..inside.end, Quoting::InQuotes),
                _ => self.escape(next..text.ceil_char_boundary(next + 2)),
            };
        }
        self.quoting(inside.end..whole.end);
        whole.end
    }

    /// A backtick and what follows it, or a doubled quote mark.
    fn escape(&mut self, span: Span) -> usize {
        self.quoting(span.start..span.start + 1);
        let decoded = match &self.source.text.as_str()[span.clone()] {
            "`n" => "\n",
            "`r" => "\r",
            "`t" => "\t",
            _ => {
                self.quoted(span.start + 1..span.end);
                return span.end;
            }
        };
        self.word.text.stand_in(decoded, None);
        self.word.quoted.extend(self.source.text.written(span.clone()));
        self.word.quotes_white_space = true;
        span.end
    }

    /// The `(…)`, `$(…)`, `@(…)`, `{…}` or `@{…}` that `rest` begins with. Returns its end.
    fn bracket(&mut self, rest: Span, quoting: Quoting) -> usize {
        let text = &self.source.text.as_str()[..rest.end];
        let open = rest.start + usize::from(text[rest.start..].starts_with(['$', '@']));
        let Ok(end) = tokens::part_end(text, open) else {
            self.walk.line.incomplete = true;
            self.word.text.copy(self.source.text, rest.clone());
            return rest.end;
        };
        let inside = open + 1..end - 1;
        // A method may do anything, and its name may be a string or a value: `$file.'Delete'()`.
        let follows_name = text[..open].ends_with(|c: char| c.is_alphanumeric() || "_'\")}]".contains(c));
        self.walk.line.incomplete |= open == rest.start && text[open..].starts_with('(') && follows_name;
        let span = rest.start..end;
        let meaning = match &text[rest.start..=open] {
            // As in `HEAD@{1}` and `stash@{0}`, which are meant for git.
            "@{" if !text[inside.clone()].contains(['=', '(', '$', ' ']) => {
                self.word.text.copy(self.source.text, span);
                return end;
            }
            "@{" => {
                self.walk.line.incomplete = true;
                let table = self.walk.nested(|walk| walk.word(self.source, inside));
                self.walk.classify(&table, None);
                self.walk.flows_into(&table.text)
            }
            "{" => {
                self.block(&self.source.text.slice(inside));
                // A block cannot turn out to be an option.
                Meaning { only_sources: true, ..Meaning::default() }
            }
            _ => {
                let is_list = powershell::list(text, span.clone()).is_some_and(|items| items.len() > 1);
                let value = if is_list { span.clone() } else { tokens::trimmed(text, inside) };
                let (carried, meaning) = self.walk.expressions(self.source).given(value);
                return self.term(Term { span, meaning: Rc::new(meaning), carried, is_list }, rest.end, quoting);
            }
        };
        self.expand(span, (Rc::new(meaning), Printout::default()), quoting);
        end
    }

    /// A script block may run any number of times, with `$_` for each item of the pipe.
    fn block(&mut self, script: &Text) {
        self.walk.uncertain(|walk| {
            walk.set("$_", pipes::piped_item(walk));
            walk.nested(|walk| {
                (walk.scope.input, walk.scope.piped_from, walk.scope.stdin) = (None, None, Printout::default());
                walk.script(script)
            });
            ["$_".to_owned()].into()
        });
    }
}
