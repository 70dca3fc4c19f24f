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
    /// `VerbFirst` with blanks for the line ends and the `;`, `&` and `|` in prose, so that `.*` can pass over a commit message to
    /// the flags after it.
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
        match form {
            Form::Written => Some(Spelling::new(line, text, OUTER)),
            Form::Plain if has(DECORATION) || !marks.respelt.is_empty() => {
                Some(Spelling::new(line, text, OUTER | DECORATION))
            }
            Form::VerbFirst if has(BEFORE_VERB) => Some(Spelling::new(line, text, OUTER | DECORATION | BEFORE_VERB)),
            Form::LaterVerb if has(PERHAPS_VALUE) => {
                Some(Spelling::new(line, text, OUTER | DECORATION | BEFORE_VERB | PERHAPS_VALUE))
            }
            Form::Flat if has(PROSE) => {
                let flatten = |(byte, flags): (&u8, &Flags)| match byte {
                    b'\n' | b';' | b'&' | b'|' if flags & PROSE != 0 => b' ',
                    _ => *byte,
                };
                let flat: Vec<u8> = text.iter().zip(&marks.flags).map(flatten).collect();
                (flat != text).then(|| Spelling::new(line, &flat, OUTER | DECORATION | BEFORE_VERB))
            }
            _ => None,
        }
    }

    fn new(line: &Line, source: &[u8], dropped: Flags) -> Spelling {
        let mut out = Builder::default();
        for (range, flags) in line.marks.runs(DATA | dropped) {
            if flags == DATA {
                out.data(&source[range.clone()], range.start);
            } else if flags == 0 {
                for at in range {
                    let respelt = if dropped & DECORATION == 0 { None } else { line.marks.respelt.get(&at) };
                    match respelt.copied().unwrap_or(source[at]) {
                        b'\n' if out.ends_in_backslash() => out.take_back(),
                        b' ' | b'\t' if out.code_only.last() == Some(&b' ') => {}
                        b'\t' => out.code(b' ', at),
                        byte => out.code(byte, at),
                    }
                }
            }
        }
        Spelling {
            text: ascii_repaired(out.text),
            code_only: ascii_repaired(out.code_only),
            without_mentions: ascii_repaired(out.without_mentions),
            runs: out.runs,
        }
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

#[derive(Default)]
struct Builder {
    text: Vec<u8>,
    code_only: Vec<u8>,
    without_mentions: Vec<u8>,
    runs: Vec<(usize, usize)>,
}

impl Builder {
    fn place(&mut self, at: usize) {
        let len = self.text.len();
        if self.runs.last().is_none_or(|(here, there)| there + len - here != at) {
            self.runs.push((len, at));
        }
    }

    fn code(&mut self, byte: u8, at: usize) {
        self.place(at);
        self.text.push(byte);
        self.code_only.push(byte);
        self.without_mentions.push(byte);
    }

    fn ends_in_backslash(&self) -> bool {
        self.code_only.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
    }

    fn take_back(&mut self) {
        let len = self.text.len() - 1;
        [&mut self.text, &mut self.code_only, &mut self.without_mentions]
            .into_iter()
            .for_each(|bytes| bytes.truncate(len));
        self.runs.pop_if(|(here, _)| *here == len);
    }

    fn data(&mut self, bytes: &[u8], at: usize) {
        self.place(at);
        let start = self.text.len();
        self.text.extend(bytes);
        self.code_only.resize(self.text.len(), 0);
        self.without_mentions.extend(bytes);
        let without_mentions = &mut self.without_mentions[start..];
        for n in memchr::memchr2_iter(b'$', b'-', bytes) {
            let in_word = n > 0 && (without_mentions[n - 1].is_ascii_alphanumeric() || without_mentions[n - 1] == b'-');
            let named = bytes.get(n + 1).is_some_and(|next| !next.is_ascii_whitespace());
            if named && (bytes[n] == b'$' || !in_word) {
                without_mentions[n] = 0;
            }
        }
    }
}
