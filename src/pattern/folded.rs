//! A text as the literal filter sees it, and the filter's notation.
//!
//! A need is a word with a space after it, or a group of needs between [`ALL`] or [`ANY`] and [`CLOSE`].

pub const ALL: char = '\x01';
pub const ANY: char = '\x02';
pub const CLOSE: char = '\x03';
/// Before or after a word: no letter or digit may touch it there.
pub const EDGE: char = '\x04';

/// Stands for every character beyond ASCII.
const FOREIGN: u8 = b'#';
const DROPPED: u8 = 0;
/// A longer text gets only a plain search.
const SHORT: usize = 4096;

/// Marks that a shell may remove, or that an escape may spell, are dropped.
const TABLE: [u8; 128] = {
    let (mut table, mut byte) = ([b' '; 128], 0);
    while byte < 128 {
        table[byte as usize] = match byte {
            b'\\' | b'\'' | b'"' | b'$' | b'\n' => DROPPED,
            b'!'..=b'~' => u8::to_ascii_lowercase(&byte),
            _ => b' ',
        };
        byte += 1;
    }
    table
};

fn bit(byte: u8) -> u128 {
    1 << (byte & 127)
}

fn folded(character: char) -> u8 {
    match character {
        // The Kelvin sign and the long s match `k` and `s` when case is ignored.
        '\u{212A}' => b'k',
        '\u{17F}' => b's',
        _ => TABLE.get(character as usize).copied().unwrap_or(FOREIGN),
    }
}

/// What a character is in a folded text; `None` if it cannot be relied on to be there.
pub fn fold(character: char) -> Option<char> {
    Some(char::from(folded(character))).filter(char::is_ascii_graphic)
}

/// A text in lower case, without the marks that a shell may remove from a word.
#[derive(Debug, Default)]
pub struct Folded {
    text: String,
    /// Where a dropped mark may have parted two words. `None` if any place may be an edge.
    gaps: Option<Vec<usize>>,
    /// A bit for each character that is surely not in it.
    lacks: u128,
    /// It has escapes that can spell any character, so nothing can be ruled out.
    opaque: bool,
}

impl Folded {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Folded {
        let mut bytes = vec![b' '];
        for text in texts {
            if text.is_ascii() {
                bytes.extend(text.bytes().map(|byte| TABLE[usize::from(byte & 127)]));
            } else {
                bytes.extend(text.chars().map(folded));
            }
            bytes.push(b' ');
        }
        let dropped = (0..bytes.len()).filter(|at| bytes[*at] == DROPPED);
        let is_short = bytes.len() <= SHORT;
        let gaps = is_short.then(|| dropped.enumerate().map(|(before, at)| at - before).collect());
        let lacks = if is_short { !bytes.iter().fold(0, |has, byte| has | bit(*byte)) } else { 0 };
        bytes.retain(|byte| *byte != DROPPED);
        Folded { text: String::from_utf8(bytes).unwrap_or_default(), gaps, lacks, opaque: false }
    }

    pub fn of_command(command: &str) -> Folded {
        let numeric =
            |at: usize| command[at + 1..].starts_with(|next: char| next.is_ascii_digit() || "xuU\\".contains(next));
        let opaque = command.contains("$'") && command.match_indices('\\').any(|(at, _)| numeric(at));
        // After `\n` or `%s`, a nested script may begin in what looks like the middle of a word.
        let has_edges = !command.contains('\\') && !command.contains("printf");
        let mut folded = Folded { opaque, ..Folded::of([command]) };
        folded.gaps.take_if(|_| !has_edges);
        folded
    }

    pub fn meets(&self, mut need: &str) -> bool {
        self.opaque || self.next(&mut need, true)
    }

    /// Takes one need off `rest`, and tries it if the answer is still `wanted`.
    fn next(&self, rest: &mut &str, wanted: bool) -> bool {
        let Some(group) = rest.strip_prefix([ALL, ANY]) else {
            let (word, after) = rest.split_at(rest.bytes().position(|byte| byte == b' ').unwrap_or(rest.len()));
            *rest = after.get(1..).unwrap_or_default();
            return wanted
                && word.bytes().all(|byte| byte == EDGE as u8 || self.lacks & bit(byte) == 0)
                && self.has(word);
        };
        let all = std::mem::replace(rest, group).starts_with(ALL);
        let mut met = all;
        while !rest.is_empty() && !rest.starts_with(CLOSE) {
            let open = wanted && met == all;
            let this = self.next(rest, open);
            met = if open { this } else { met };
        }
        *rest = rest.get(1..).unwrap_or_default();
        met
    }

    fn has(&self, needed: &str) -> bool {
        let (text, word) = (self.text.as_bytes(), needed.trim_matches(EDGE));
        let fits = |gaps: &Vec<usize>| {
            let parted = |at: usize, neighbour: usize| {
                !text[neighbour].is_ascii_alphanumeric() || gaps.binary_search(&at).is_ok()
            };
            // A script may also be joined to its option, as in `-cls`.
            let in_option = |at: usize| text[..at].iter().rfind(|byte| !byte.is_ascii_alphanumeric()) == Some(&b'-');
            (1..text.len().saturating_sub(word.len())).any(|at| {
                text[at..].starts_with(word.as_bytes())
                    && (!needed.starts_with(EDGE) || parted(at, at - 1) || in_option(at))
                    && (!needed.ends_with(EDGE) || parted(at + word.len(), at + word.len()))
            })
        };
        self.text.contains(word) && (word.len() == needed.len() || self.gaps.as_ref().is_none_or(fits))
    }
}
