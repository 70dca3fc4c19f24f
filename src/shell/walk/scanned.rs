//! A word as the walk has read it.

use std::rc::Rc;

use super::output::Stream;
use crate::shell::syntax::Span;
use crate::shell::{Text, Word};

/// Beyond this a word with braces counts as computed.
const MAX_BRACE_WORDS: usize = 256;

/// A word, with what it takes to mark it once its role is known. Ranges in the line unless they say otherwise.
#[derive(Debug, Clone, Default)]
pub struct Scanned {
    pub text: Text,
    pub glob: bool,
    /// In its own script.
    pub span: Span,
    pub extent: Option<Span>,
    /// What the substitutions in it print, and what the variables in it were given.
    pub carries: Stream,
    /// Its last quoted substitution in `text`, if what that prints is known.
    pub printed: Option<(Span, Rc<Text>)>,
    /// Its value is unknown for another reason than an expansion in `text`.
    pub unknown: bool,
    pub quoted: Vec<Span>,
    pub quoting: Vec<Span>,
    pub quotes_white_space: bool,
    /// The unquoted `{`, `,` and `}` in `text`.
    pub braces: Vec<usize>,
}

impl Scanned {
    pub fn value(&self) -> &str {
        self.text.as_str()
    }

    pub fn to_word(&self) -> Word {
        let computed = self.unknown || self.text.is_computed(self.text.all());
        Word { value: self.value().to_owned(), computed, glob: self.glob, printed: self.printed.clone() }
    }

    /// The word from `offset` on, and whatever it carries.
    pub fn stream_from(&self, offset: usize) -> Stream {
        let mut stream = Stream::of(self.text.slice(offset..self.text.len()));
        if !self.carries.texts().is_empty() {
            stream.append(self.carries.clone().blurred());
        }
        stream
    }

    pub fn stream(&self) -> Stream {
        self.stream_from(0)
    }

    /// The words that `a{b,c}` stands for.
    pub fn expand_braces(mut self, out: &mut Vec<Scanned>) {
        let mut pending = vec![(self.text.clone(), std::mem::take(&mut self.braces))];
        let mut texts = Vec::new();
        while let Some((text, braces)) = pending.pop() {
            let byte = |n: &usize| text.as_str().as_bytes()[braces[*n]];
            let group = (0..braces.len()).filter(|n| byte(n) == b'}').find_map(|close| {
                let open = (0..close).rfind(|n| byte(n) != b',').filter(|n| byte(n) == b'{')?;
                (close > open + 1 || text.as_str()[braces[open]..braces[close]].contains("..")).then_some((open, close))
            });
            match group {
                None => texts.push(text),
                Some((open, close))
                    if close > open + 1
                        && texts.len() + pending.len() + close - open <= MAX_BRACE_WORDS
                        && text.len() < 4096 =>
                {
                    for choice in braces[open..=close].windows(2).rev() {
                        let mut one = text.slice(0..braces[open]);
                        one.copy(&text, choice[0] + 1..choice[1]);
                        one.copy(&text, braces[close] + 1..text.len());
                        let later = braces[close + 1..].iter().map(|at| at - (text.len() - one.len()));
                        let braces = braces[..open].iter().copied().chain(later).collect();
                        pending.push((one, braces));
                    }
                }
                Some(_) => return out.push(Scanned { unknown: true, ..self }),
            }
        }
        out.extend(texts.into_iter().map(|text| Scanned { text, ..self.clone() }));
    }

    pub fn has_braces(&self) -> bool {
        self.braces.len() > 1
    }

    pub fn is_plainly_a_path(&self) -> bool {
        let value = self.value();
        let first = value.split(' ').next().unwrap_or_default();
        let extension = value
            .rsplit_once('.')
            .is_some_and(|(_, end)| end.len() <= 5 && end.bytes().all(|b| b.is_ascii_alphanumeric()));
        let rooted = first.starts_with(['/', '~', '$']) || first.starts_with("./") || first.starts_with("../");
        let sentence = value.contains(['\n', '\t', ';', '|', '<', '>'])
            || [" -", " /", " ~", "&&"].iter().any(|s| value.contains(s));
        let several_parts = value.matches('/').count() > 1;
        first.contains('/') && !sentence && (extension || rooted && several_parts)
    }
}
