//! A text as the literal filter sees it.

/// Before or after a needed word: no letter or digit may touch it there. No folded text holds a backslash.
pub const EDGE: &str = r"\b";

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

fn in_ascii(character: char) -> u8 {
    match character {
        // The Kelvin sign and the long s match `k` and `s` when case is ignored.
        '\u{212A}' => b'k',
        '\u{17F}' => b's',
        _ if character.is_ascii() => character as u8,
        _ => FOREIGN,
    }
}

/// What a character is in a folded text; `None` if it cannot be relied on to be there.
pub fn fold(character: char) -> Option<char> {
    Some(char::from(TABLE[usize::from(in_ascii(character))])).filter(char::is_ascii_graphic)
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
        let (mut bytes, mut gaps) = (vec![b' '], Vec::new());
        for text in texts {
            let mut end = bytes.len();
            if text.is_ascii() {
                bytes.extend_from_slice(text.as_bytes());
            } else {
                bytes.extend(text.chars().map(in_ascii));
            }
            // It is folded in place and in one pass, since every call pays for each of its bytes here.
            let (mut at, all) = (end, bytes.as_mut_slice());
            while at < all.len() {
                all[end] = TABLE[(all[at] & 127) as usize];
                if all[end] != DROPPED {
                    end += 1;
                } else if end <= SHORT {
                    gaps.push(end);
                }
                at += 1;
            }
            bytes.truncate(end);
            bytes.push(b' ');
        }
        let is_short = bytes.len() <= SHORT;
        let lacks = if is_short { !bytes.iter().fold(0, |has, byte| has | bit(*byte)) } else { 0 };
        Folded {
            text: String::from_utf8(bytes).unwrap_or_default(),
            gaps: is_short.then_some(gaps),
            lacks,
            opaque: false,
        }
    }

    pub fn of_command(command: &str) -> Folded {
        Folded::of_spellings(command, &[])
    }

    /// A command, and the other spellings of it that hold words which it lacks.
    pub fn of_spellings(command: &str, others: &[&str]) -> Folded {
        let numeric =
            |at: usize| command[at + 1..].starts_with(|next: char| next.is_ascii_digit() || "xuU\\".contains(next));
        // PowerShell removes a backtick from a word, and cmd a caret.
        let mut unescaped = String::new();
        // Not `memchr`: its first use asks what the processor can do, which in a virtual machine takes 5% of a call.
        if command.contains('`') || command.contains('^') {
            let escaped = command.split_inclusive(' ').filter(|word| word.contains(['`', '^']));
            unescaped.extend(escaped.flat_map(|word| word.split(['`', '^'])));
        }
        let mut folded = Folded::of([command, &unescaped].into_iter().chain(others.iter().copied()));
        folded.opaque = command.contains("$'") && command.match_indices('\\').any(|(at, _)| numeric(at));
        // After `\n` or `%s`, a nested script may begin in what looks like the middle of a word.
        if command.contains('\\') || command.contains("printf") {
            folded.gaps = None;
        }
        folded
    }

    /// Whether the text holds any of the words of a need.
    pub fn meets(&self, need: &str) -> bool {
        self.opaque || need.split([' ']).any(|word| self.has(word))
    }

    fn has(&self, needed: &str) -> bool {
        let (opens, closes) = (needed.starts_with(EDGE), needed.ends_with(EDGE));
        // `trim_matches` would set up a search each time, and every rule comes here.
        let mut word = needed;
        while let Some(inner) = word.strip_prefix(EDGE).or_else(|| word.strip_suffix(EDGE)) {
            word = inner;
        }
        if word.bytes().any(|byte| self.lacks & bit(byte) != 0) || !self.text.contains(word) {
            return false;
        }
        let Some(gaps) = self.gaps.as_ref().filter(|_| opens || closes) else { return true };
        let text = self.text.as_bytes();
        let parted =
            |at: usize, neighbour: usize| !text[neighbour].is_ascii_alphanumeric() || gaps.binary_search(&at).is_ok();
        // A script may also be joined to its option, as in `-cls`.
        let in_option = |at: usize| text[..at].iter().rfind(|byte| !byte.is_ascii_alphanumeric()) == Some(&b'-');
        (1..text.len().saturating_sub(word.len())).any(|at| {
            let end = at + word.len();
            text[at..].starts_with(word.as_bytes())
                && (!opens || parted(at, at - 1) || in_option(at))
                && (!closes || parted(end, end))
        })
    }
}
