//! Reading a transcript's lines: as a stream, merged with those of its subagents, or backwards.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use super::row::{Anchor, Detail, Row};
use crate::agents::{Agent, json};
use crate::bounds::MAX_PAYLOAD;
use crate::world::event::Object;

/// A named pipe would block for ever, so it is never opened.
pub fn open(path: &Path) -> io::Result<File> {
    if path.metadata()?.is_file() { File::open(path) } else { Err(io::Error::other("it is not a regular file")) }
}

/// The row on a line; `None` if the line is damaged.
pub fn row_on(agent: &Agent, line: &[u8], detail: Detail) -> Option<Row> {
    let row = agent.transcripts.row;
    match row(line, detail).or_else(|_| row(json::mend(line).as_bytes(), detail)) {
        Ok(row) => Some(row),
        // Rows of kinds that are not known here may use the same keys for other things.
        Err(error) => (error.is_data() && serde_json::from_slice::<Object>(line).is_ok()).then(Row::default),
    }
}

/// A file's lines, one at a time. A line past the limit on payloads is cut short, and so counts as damaged.
pub struct Lines {
    reader: BufReader<File>,
    pub line: Vec<u8>,
    /// Where the line begins, and where the next does.
    pub start: u64,
    pub end: u64,
}

impl Lines {
    pub fn open(path: &Path, buffer: usize) -> io::Result<Lines> {
        Ok(Lines { reader: BufReader::with_capacity(buffer, open(path)?), line: Vec::new(), start: 0, end: 0 })
    }

    /// The next line will be the one that begins here.
    pub fn go_to(&mut self, offset: u64) -> io::Result<()> {
        self.reader.seek_relative(offset as i64 - self.end as i64)?;
        self.end = offset;
        Ok(())
    }

    /// Moves to the next line that is not blank; `false` at the end of the file.
    pub fn advance(&mut self) -> io::Result<bool> {
        loop {
            self.line.clear();
            let mut len = self.reader.by_ref().take(MAX_PAYLOAD as u64).read_until(b'\n', &mut self.line)?;
            if len == MAX_PAYLOAD && !self.line.ends_with(b"\n") {
                len += self.reader.skip_until(b'\n')?;
                self.line.push(b'\n');
            }
            (self.start, self.end) = (self.end, self.end + len as u64);
            if len == 0 || !self.line.trim_ascii().is_empty() {
                return Ok(len > 0);
            }
        }
    }

    /// The client may be in the middle of writing the last line.
    fn is_complete(&self) -> bool {
        self.line.ends_with(b"\n") || serde_json::from_slice::<IgnoredAny>(&self.line).is_ok()
    }
}

/// A row's time, found without parsing it. A row without one goes at once.
fn time_of(line: &[u8]) -> &[u8] {
    let after = memchr::memmem::find(line, b"\"timestamp\":").map_or(&[][..], |at| &line[at..]);
    after.split(|byte| *byte == b'"').nth(3).unwrap_or_default()
}

/// Gives `visit` the lines of a session's files in the order of their times, each with the index of its file, until it
/// returns `false`. Each file is read from its offset.
pub fn merged(files: &[(&Path, u64)], mut visit: impl FnMut(usize, &Lines) -> io::Result<bool>) -> io::Result<()> {
    // At its first line, if it has one.
    let open = |file: usize| -> io::Result<Option<Lines>> {
        let (path, from) = files[file];
        if path.metadata().is_ok_and(|found| found.is_file() && found.len() <= from) {
            return Ok(None);
        }
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", path.display()));
        let mut lines = Lines::open(path, 1 << 16).map_err(named)?;
        lines.go_to(from)?;
        Ok(lines.advance()?.then_some(lines))
    };
    // The files by the time of their next line. A session may have hundreds of subagents, so the file of each is
    // closed again until its first line is due.
    let mut due = BTreeMap::new();
    for file in 0..files.len() {
        due.extend(open(file)?.map(|lines| ((time_of(&lines.line).to_vec(), file), (file == 0).then_some(lines))));
    }
    while let Some(((_, file), lines)) = due.pop_first() {
        let Some(mut lines) = (if lines.is_some() { lines } else { open(file)? }) else { continue };
        if !visit(file, &lines)? {
            break;
        }
        // What the client adds to a line that it was still writing is no line of its own.
        if lines.line.ends_with(b"\n") && lines.advance()? {
            let time = if due.is_empty() { Vec::new() } else { time_of(&lines.line).to_vec() };
            due.insert((time, file), Some(lines));
        }
    }
    Ok(())
}

/// The same for a live session, with each complete line's row. That is empty if history has no use for it.
pub fn new_rows(
    agent: &Agent,
    files: &[(&Path, u64)],
    mut visit: impl FnMut(usize, Row, &Lines) -> io::Result<bool>,
) -> io::Result<()> {
    let finders: Vec<Finder<'_>> = agent.transcripts.row_marks.iter().map(Finder::new).collect();
    let is_marked = |text: &[u8]| finders.iter().any(|finder| finder.find(text).is_some());
    merged(files, |file, lines| {
        // A row that has a mark mostly has it near its start, which spares a search of all its output.
        let is_needed = is_marked(&lines.line[..lines.line.len().min(512)]) || is_marked(&lines.line);
        let row = is_needed.then(|| row_on(agent, &lines.line, Detail::default())).flatten();
        if lines.is_complete() { visit(file, row.unwrap_or_default(), lines) } else { Ok(true) }
    })
}

fn read_at(file: &mut File, bytes: Range<u64>) -> io::Result<Vec<u8>> {
    let mut read = vec![0; (bytes.end - bytes.start) as usize];
    file.seek(SeekFrom::Start(bytes.start))?;
    file.read_exact(&mut read)?;
    Ok(read)
}

/// The last rows of a file. The first of them may be cut.
pub fn tail(path: &Path) -> io::Result<String> {
    let mut file = open(path)?;
    let size = file.metadata()?.len();
    Ok(String::from_utf8_lossy(&read_at(&mut file, size.saturating_sub(256 << 10)..size)?).into_owned())
}

/// A hash of the bytes just before `offset`, by which to tell later that the file has only grown since.
pub fn seal(path: &Path, offset: u64) -> Option<u64> {
    let bytes = read_at(&mut open(path).ok()?, offset.saturating_sub(1024)..offset).ok()?;
    Some(xxhash_rust::xxh3::xxh3_64(&bytes))
}

/// A place within the anchor's row, searched for backwards from `from`. What is read comes off the `budget`.
pub fn find_back(path: &Path, from: u64, anchor: &Anchor, budget: &mut u64) -> io::Result<Option<u64>> {
    let Some(value) = &anchor.value else { return Ok(Some(0)) };
    let (key, value) = (format!("\"{}\"", anchor.key), format!("\"{value}\""));
    let follows_key =
        |before: &[u8]| before.trim_ascii_end().strip_suffix(b":").is_some_and(|rest| rest.ends_with(key.as_bytes()));
    // Blocks overlap by enough to hold the key and the value.
    let overlap = (key.len() + value.len() + 8) as u64;
    let (mut file, mut end, mut size, mut left) = (open(path)?, from, 8 << 10, anchor.nth);
    while end > 0 && *budget > 0 {
        let start = end.saturating_sub(size);
        let first = start.saturating_sub(overlap);
        let block = read_at(&mut file, first..from.min(end + overlap))?;
        for at in memchr::memmem::rfind_iter(&block, &value) {
            let place = first + at as u64;
            if (start..end).contains(&place) && follows_key(&block[..at]) {
                left = left.saturating_sub(1);
                if left == 0 {
                    return Ok(Some(place));
                }
            }
        }
        *budget = budget.saturating_sub(size);
        (end, size) = (start, (size * 4).min(2 << 20));
    }
    Ok(None)
}
