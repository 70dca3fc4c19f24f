//! The spellings of a line that patterns are tried on, each with a map back to the line as written.
//!
//! The tidy one has no continued lines or repeated blanks. The plain one also has no quotes on code, no
//! system folder before a program, and none of git's global options. The flat one is plain, with blanks for the line
//! ends and the `;`, `&` and `|` in prose, so that `.*` can pass over a commit message to the flags after it.

use std::ops::Range;

use super::Line;
use super::marks::{DATA, ORNATE, OUTER, PROSE};

#[derive(Debug)]
pub struct Spelling {
    pub text: String,
    /// `text` with NUL for all data: a match can pass over it, but not read it.
    pub code_only: String,
    /// `text` with NUL for each `$` in data and for the dashes that begin a word there, so that a flag or a
    /// variable that is only mentioned is not one.
    pub defused: String,
    /// For each run of kept bytes, its offset here and in the line.
    runs: Vec<(usize, usize)>,
}

impl Spelling {
    pub fn tidy(line: &Line) -> Spelling {
        Spelling::new(line, line.text.as_bytes(), OUTER)
    }

    /// `None` if the line is plain already.
    pub fn plain(line: &Line) -> Option<Spelling> {
        let differs = line.marks.flags.iter().any(|flags| flags & ORNATE != 0) || !line.marks.respelt.is_empty();
        differs.then(|| Spelling::new(line, line.text.as_bytes(), OUTER | ORNATE))
    }

    /// `None` if there is nothing to flatten.
    pub fn flat(line: &Line) -> Option<Spelling> {
        let bytes = || line.text.bytes().zip(&line.marks.flags);
        let parts_prose = |(byte, flags): (u8, &u8)| flags & PROSE != 0 && b"\n;&|".contains(&byte);
        bytes().any(parts_prose).then(|| {
            let flat: Vec<u8> = bytes().map(|marked| if parts_prose(marked) { b' ' } else { marked.0 }).collect();
            Spelling::new(line, &flat, OUTER | ORNATE)
        })
    }

    fn new(line: &Line, source: &[u8], dropped: u8) -> Spelling {
        let mut out = Builder::default();
        for (range, flags) in line.marks.runs(DATA | dropped) {
            if flags == DATA {
                out.data(&source[range.clone()], range.start);
            } else if flags == 0 {
                for at in range {
                    let respelt = if dropped & ORNATE == 0 { None } else { line.marks.respelt.get(&at) };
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
            defused: ascii_repaired(out.defused),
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
    defused: Vec<u8>,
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
        self.defused.push(byte);
    }

    fn ends_in_backslash(&self) -> bool {
        self.code_only.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
    }

    fn take_back(&mut self) {
        let len = self.text.len() - 1;
        [&mut self.text, &mut self.code_only, &mut self.defused].into_iter().for_each(|bytes| bytes.truncate(len));
        self.runs.pop_if(|(here, _)| *here == len);
    }

    fn data(&mut self, bytes: &[u8], at: usize) {
        self.place(at);
        let start = self.text.len();
        self.text.extend(bytes);
        self.code_only.resize(self.text.len(), 0);
        self.defused.extend(bytes);
        let defused = &mut self.defused[start..];
        for n in memchr::memchr2_iter(b'$', b'-', bytes) {
            let in_word = n > 0 && (defused[n - 1].is_ascii_alphanumeric() || defused[n - 1] == b'-');
            let named = bytes.get(n + 1).is_some_and(|next| !next.is_ascii_whitespace());
            if named && (bytes[n] == b'$' || !in_word) {
                defused[n] = 0;
            }
        }
    }
}
