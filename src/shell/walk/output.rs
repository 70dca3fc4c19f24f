//! What a command is known to print: the text that a pipe, a redirection or a substitution carries on.

use std::rc::Rc;

use super::escapes;
use super::scanned::Scanned;
use crate::shell::Text;

/// Texts from the line that may reach a reader.
#[derive(Debug, Clone, Default)]
pub struct Stream {
    texts: Rc<Vec<Rc<Text>>>,
    /// They are all that it gets, unchanged. Otherwise they have been through a filter, or among other output.
    exact: bool,
    /// The program of a filter such as `awk`, parts of which it may print.
    pub template: Option<Rc<Text>>,
}

impl Stream {
    pub fn empty() -> Stream {
        Stream { exact: true, ..Stream::default() }
    }

    pub fn of(text: Text) -> Stream {
        Stream { texts: Rc::new(vec![Rc::new(text)]), exact: true, template: None }
    }

    pub fn append(&mut self, more: Stream) {
        self.exact &= more.exact;
        self.template = more.template.or(self.template.take());
        let repeated = more.texts.last().zip(self.texts.last()).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
        if self.texts.is_empty() {
            self.texts = more.texts;
        } else if repeated {
            self.exact = false;
        } else if !more.texts.is_empty() {
            Rc::make_mut(&mut self.texts).extend(more.texts.iter().cloned());
        }
    }

    pub fn blurred(self) -> Stream {
        Stream { exact: false, ..self }
    }

    pub fn texts(&self) -> &[Rc<Text>] {
        &self.texts
    }

    /// As much as is known, as one text.
    pub fn joined(&self) -> Option<Rc<Text>> {
        match self.texts() {
            [] => None,
            [one] => Some(one.clone()),
            several => {
                let mut all = Text::default();
                several.iter().for_each(|text| all.copy(text, text.all()));
                Some(Rc::new(all))
            }
        }
    }

    pub fn exactly(&self) -> Option<Rc<Text>> {
        self.exact.then(|| self.joined()).flatten()
    }
}

/// The words with a blank between them, as `echo`, `eval` and `ssh` join them.
pub fn join<'a>(words: impl IntoIterator<Item = &'a Scanned>) -> Text {
    let (mut text, mut previous) = (Text::default(), None::<&Scanned>);
    for word in words {
        if let Some(previous) = previous {
            text.stand_in(" ", previous.extent.as_ref().map(|extent| extent.end));
        }
        text.copy(&word.text, word.text.all());
        previous = Some(word);
    }
    text
}

pub fn echo(words: &[&Scanned], escapes: bool, newline: bool) -> Text {
    let mut text = join(words.iter().copied());
    if escapes {
        let escaped = std::mem::take(&mut text);
        format(&mut text, &escaped, None);
    }
    text.stand_in(if newline { "\n" } else { "" }, None);
    text
}

pub fn printf(words: &[&Scanned]) -> Text {
    let mut text = Text::default();
    let Some((template, mut values)) = words.split_first() else { return text };
    let size: usize = words.iter().map(|word| word.text.len() + 1).sum();
    loop {
        let left = values.len();
        format(&mut text, &template.text, Some(&mut values));
        // A long template that is repeated for many values would take quadratic memory.
        if values.is_empty() || values.len() == left || text.len() > 8 * size {
            text.copy(&join(values.iter().copied()), 0..usize::MAX);
            return text;
        }
    }
}

/// Copies `template` with its escapes decoded and, given `values`, each `%s` or the like replaced.
fn format(out: &mut Text, template: &Text, mut values: Option<&mut &[&Scanned]>) {
    let source = template.as_str();
    let mut at = 0;
    while let Some(next) = source[at..].find(['\\', '%']).map(|found| at + found) {
        out.copy(template, at..next);
        let rest = &source[next..];
        let conversion = rest.bytes().skip(1).take(8).position(|byte| byte.is_ascii_alphabetic() || byte == b'%');
        at = match (escapes::decode(rest), values.as_deref_mut().filter(|_| rest.starts_with('%')).zip(conversion)) {
            (Some((decoded, len)), _) => {
                out.stand_in(decoded.encode_utf8(&mut [0; 4]), None);
                next + len
            }
            (None, Some((values, len))) if !rest.starts_with("%%") => {
                if let Some(value) = values.split_off_first() {
                    out.copy(&value.text, value.text.all());
                }
                next + len + 2
            }
            (None, percent) => {
                out.copy(template, next..next + 1);
                next + 1 + usize::from(percent.is_some())
            }
        };
    }
    out.copy(template, at..source.len());
}
