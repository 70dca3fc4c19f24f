//! A command as it is written, which its wrappers and the program that they run have in common.

use std::rc::Rc;

use super::scanned::Scanned;
use crate::shell::text::Text;

#[derive(Clone)]
pub struct Written {
    pub text: Rc<str>,
    pub word_ends: Rc<[usize]>,
    /// Where `text` begins in its script.
    pub offset: usize,
    pub prefixed: Vec<usize>,
    /// No runner has come yet, so `^` may still move on.
    pub anchored: bool,
    /// The shell itself runs the program, so that its aliases count.
    pub by_shell: bool,
}

impl Written {
    pub fn of<'a>(script: &Text, words: impl Iterator<Item = &'a Scanned> + Clone) -> Written {
        let start = words.clone().map(|word| word.span.start).min().unwrap_or(0);
        let word_ends: Rc<[usize]> = words.map(|word| word.span.end - start).collect();
        let text = &script.as_str()[start..start + word_ends.iter().max().unwrap_or(&0)];
        Written { text: text.into(), word_ends, offset: start, prefixed: Vec::new(), anchored: true, by_shell: true }
    }
}
