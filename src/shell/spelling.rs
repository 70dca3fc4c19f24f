//! The spellings of a line that patterns are tried on, each with a map back to the line as written.

use std::cell::OnceCell;
use std::ops::Range;

use super::line::Line;
use super::marks::{BEFORE_VERB, DATA, DECORATION, Flags, OUTER, PERHAPS_VALUE, PROSE};

/// Each form up to `LaterVerb` leaves out what the one before it does, and more.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Without continued lines and repeated blanks.
    Written,
    /// Without quotes on code, a system folder or `.exe`.
    Plain,
    /// Without the options before a verb.
    VerbFirst,
    /// Without the words that may be those options' values.
    LaterVerb,
    /// `VerbFirst` with blanks for the line ends and the `;`, `&` and `|` in prose, so that `.*` can pass over a
    /// commit message to the flags after it.
    Flat,
}

impl Form {
    pub const ALL: [Form; 5] = [Form::Written, Form::Plain, Form::VerbFirst, Form::LaterVerb, Form::Flat];
}

/// The spellings of one line. Each is made on first use.
#[derive(Debug, Default)]
pub struct Spellings([OnceCell<Option<Spelling>>; Form::ALL.len()]);

impl Spellings {
    /// `None` if it would be the same as the form before it.
    pub fn get(&self, line: &Line, form: Form) -> Option<&Spelling> {
        self.0[form as usize].get_or_init(|| Spelling::of(line, form)).as_ref()
    }
}

#[derive(Debug)]
pub struct Spelling {
    pub text: String,
    /// `text` with NUL for all data: a match can pass over it, but not read it.
    pub code_only: String,
    /// `text` with NUL for each `$` in data and for the dashes that begin a word there, so that a flag or a
    /// variable that is only mentioned is not one.
    pub without_mentions: String,
    /// For each run of kept bytes, its offset here and in the line.
    runs: Vec<(usize, usize)>,
}

impl Spelling {
    fn of(line: &Line, form: Form) -> Option<Spelling> {
        let (text, marks) = (line.text.as_bytes(), &line.marks);
        let has = |flag: Flags| marks.flags.iter().fold(0, |all, flags| all | flags) & flag != 0;
        let without = |source: &[u8], dropped: Flags| Some(Spelling::new(line, source, OUTER | dropped));
        match form {
            Form::Written => without(text, 0),
            Form::Plain if has(DECORATION) || !marks.respelt.is_empty() => without(text, DECORATION),
            Form::VerbFirst if has(BEFORE_VERB) => without(text, DECORATION | BEFORE_VERB),
            Form::LaterVerb if has(PERHAPS_VALUE) => without(text, DECORATION | BEFORE_VERB | PERHAPS_VALUE),
            Form::Flat if has(PROSE) => {
                let flatten = |(byte, flags): (&u8, &Flags)| match byte {
                    b'\n' | b';' | b'&' | b'|' if flags & PROSE != 0 => b' ',
                    _ => *byte,
                };
                let flat: Vec<u8> = text.iter().zip(&marks.flags).map(flatten).collect();
                if flat == text { None } else { without(&flat, DECORATION | BEFORE_VERB) }
            }
            _ => None,
        }
    }

    fn new(line: &Line, source: &[u8], dropped: Flags) -> Spelling {
        let (mut kept, mut data) = (Kept::default(), Vec::new());
        for (range, flags) in line.marks.runs(DATA | dropped) {
            if flags == DATA {
                data.push(kept.text.len()..kept.text.len() + range.len());
                kept.add(&source[range.clone()], range.start);
            } else if flags == 0 {
                let code_start = data.last().map_or(0, |last| last.end);
                for at in range {
                    let respelt = if dropped & DECORATION == 0 { None } else { line.marks.respelt.get(&at) };
                    kept.add_code(respelt.copied().unwrap_or(source[at]), at, code_start);
                }
            }
        }
        let (mut code_only, mut without_mentions) = (kept.text.clone(), kept.text.clone());
        for range in data {
            code_only[range.clone()].fill(0);
            hide_mentions(&kept.text[range.clone()], &mut without_mentions[range]);
        }
        let [text, code_only, without_mentions] = [kept.text, code_only, without_mentions].map(ascii_repaired);
        Spelling { text, code_only, without_mentions, runs: kept.runs }
    }

    /// Where the byte at `at` stands in the line.
    pub fn to_line(&self, at: usize) -> usize {
        let run = self.runs.partition_point(|(here, _)| *here <= at).checked_sub(1);
        run.map_or(0, |run| self.runs[run].1 + at - self.runs[run].0)
    }

    pub fn range_to_line(&self, range: Range<usize>) -> Range<usize> {
        let start = self.to_line(range.start);
        start..if range.is_empty() { start } else { self.to_line(range.end - 1) + 1 }
    }

    /// The first kept byte at or after the line's offset `at`.
    pub fn locate(&self, at: usize) -> usize {
        let next = self.runs.partition_point(|(_, there)| *there <= at);
        let limit = self.runs.get(next).map_or(self.text.len(), |(here, _)| *here);
        let found = next.checked_sub(1).map_or(0, |run| limit.min(self.runs[run].0 + at - self.runs[run].1));
        self.text.ceil_char_boundary(found)
    }
}

/// Keeps every offset, even if an escape has spelt half a character.
fn ascii_repaired(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let chunks = error.as_bytes().utf8_chunks();
        chunks.map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())).collect()
    })
}

/// Puts NUL in a `copy` of some data for the `$` of each variable and the dashes of each option.
fn hide_mentions(data: &[u8], copy: &mut [u8]) {
    for at in memchr::memchr2_iter(b'$', b'-', data) {
        let is_in_word = at > 0 && (copy[at - 1].is_ascii_alphanumeric() || copy[at - 1] == b'-');
        let has_name = data.get(at + 1).is_some_and(|next| !next.is_ascii_whitespace());
        if has_name && (data[at] == b'$' || !is_in_word) {
            copy[at] = 0;
        }
    }
}

/// A spelling's text and runs so far.
#[derive(Default)]
struct Kept {
    text: Vec<u8>,
    runs: Vec<(usize, usize)>,
}

impl Kept {
    fn add(&mut self, bytes: &[u8], at: usize) {
        if self.runs.last().is_none_or(|(here, there)| there + self.text.len() - here != at) {
            self.runs.push((self.text.len(), at));
        }
        self.text.extend_from_slice(bytes);
    }

    /// Joins continued lines and repeated blanks. The text from `code_start` on is all code.
    fn add_code(&mut self, byte: u8, at: usize, code_start: usize) {
        let code = &self.text[code_start..];
        match byte {
            b'\n' if code.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1 => {
                self.text.pop();
                self.runs.pop_if(|(here, _)| *here == self.text.len());
            }
            b' ' | b'\t' if code.ends_with(b" ") => {}
            b'\t' => self.add(b" ", at),
            _ => self.add(&[byte], at),
        }
    }
}
