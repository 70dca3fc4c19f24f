//! Translates what Python and JavaScript users write into the syntax of the regex crates.

use crate::text::cursor::Cursor;

/// What to make of look-around and back-references.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Faithful,
    /// Without negative look-around.
    Permissive,
    /// Without anything that needs backtracking. Good for checking syntax and finding required text only.
    Outline,
    /// With `^` and `$` at the ends of each line. A `^` before a look-ahead stays the start of the text, since
    /// `^(?!…)` is how people say that a text lacks something.
    ByLine,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Features {
    pub caret: bool,
    pub dollar: bool,
    pub looks_ahead: bool,
    pub looks_behind: bool,
    /// It has a negative look-around.
    pub negates: bool,
    /// It has `^(?!`.
    pub denies_start: bool,
    /// How much of the source is an opening `^` and the negative look-aheads after it.
    pub denial_len: usize,
    /// It matches `;`, `&` or `||`, which join statements.
    pub joins: bool,
    /// It matches `|`.
    pub pipes: bool,
    pub backtracks: bool,
    /// It can name a character beyond ASCII, which may fold to one within it.
    pub unicode: bool,
    pub groups: usize,
}

pub fn translate(source: &str, mode: Mode) -> (String, Features) {
    let features = Features { unicode: !source.is_ascii(), ..Features::default() };
    let mut translator = Translator {
        rest: Cursor(source),
        out: String::new(),
        mode,
        features,
        groups: Vec::new(),
        verbose_depth: None,
    };
    translator.run();
    (translator.out, translator.features)
}

/// The length of `d83e\udd16`.
const SURROGATE_PAIR_LEN: usize = 10;

/// The character that JavaScript writes as two escapes, from what follows the first `\u`.
fn surrogate_pair(rest: &str) -> Option<char> {
    let (high, low) = rest.get(..SURROGATE_PAIR_LEN)?.split_once(r"\u")?;
    let units = [u16::from_str_radix(high, 16).ok()?, u16::from_str_radix(low, 16).ok()?];
    char::decode_utf16(units).next()?.ok().filter(|character| character.len_utf16() == 2)
}

struct Translator<'a> {
    rest: Cursor<'a>,
    out: String,
    mode: Mode,
    features: Features,
    /// For each open group, whether it is to be dropped.
    groups: Vec<bool>,
    /// While `(?x)` holds, how many groups were open around it.
    verbose_depth: Option<usize>,
}

impl Translator<'_> {
    fn run(&mut self) {
        let (source, is_by_line) = (self.rest.0, self.mode == Mode::ByLine);
        let mut in_denial = source.trim_start_matches("(?i)").trim_start_matches("(?s)").starts_with("^(?!");
        while let Some(next) = self.rest.take_char() {
            let is_escape_of = |letters: &[char]| next == '\\' && self.rest.starts_with(letters);
            self.features.caret |= next == '^' || is_escape_of(&['A']);
            self.features.dollar |= next == '$' || is_escape_of(&['Z', 'z']);
            self.features.denies_start |= next == '^' && self.rest.starts_with("(?!");
            self.features.joins |= matches!(next, '&' | ';') || next == '\\' && self.rest.starts_with(r"|\|");
            self.features.pipes |= is_escape_of(&['|']);
            match next {
                '\\' => self.escape(false),
                '[' => self.class(),
                '(' => self.group(),
                ')' => {
                    self.out.push_str(if self.groups.pop() == Some(true) { "){0})" } else { ")" });
                    self.verbose_depth.take_if(|depth| *depth > self.groups.len());
                }
                // A comment may hold any sign, such as a `[` that is never closed.
                '#' if self.verbose_depth.is_some() => _ = self.rest.take_while(|next| next != '\n'),
                '{' => self.brace(),
                '}' => self.out.push_str(r"\}"),
                '*' | '+' | '?' => self.quantifier(next.encode_utf8(&mut [0; 4])),
                '^' if is_by_line && !self.rest.starts_with("(?!") && !self.rest.starts_with("(?=") => {
                    self.out.push_str("(?mR:^)");
                }
                '$' if is_by_line => self.out.push_str("(?mR:$)"),
                other => self.out.push(other),
            }
            if in_denial && self.features.negates && self.groups.is_empty() && !self.rest.starts_with("(?!") {
                (self.features.denial_len, in_denial) = (source.len() - self.rest.len(), false);
            }
        }
    }

    fn quantifier(&mut self, text: &str) {
        self.out.push_str(text);
        if self.rest.eat("?") {
            self.out.push('?');
        } else if self.rest.eat("+") {
            self.backtracking("+", "");
        }
    }

    /// Writes what needs the backtracking engine, or what stands for it in an outline.
    fn backtracking(&mut self, text: &str, outline: &str) {
        self.features.backtracks = true;
        self.out.push_str(if self.mode == Mode::Outline { outline } else { text });
    }

    fn named_reference(&mut self, close: char) {
        let name = self.rest.until(close);
        self.backtracking(&format!(r"\k<{name}>"), "(?:)");
    }

    /// A brace that begins no count is itself, and `{,3}` is `{0,3}`.
    fn brace(&mut self) {
        let mut after = Cursor(self.rest.0);
        let count = after.skip("0123456789,");
        if !after.eat("}") || count.matches(',').count() > 1 || matches!(count, "" | ",") {
            return self.out.push_str(r"\{");
        }
        self.rest = after;
        self.quantifier(&format!("{{{}{count}}}", if count.starts_with(',') { "0" } else { "" }));
    }

    fn group(&mut self) {
        if self.rest.eat("?#") {
            self.rest.until(')');
            return;
        }
        if self.rest.eat("?P=") {
            return self.named_reference(')');
        }
        let around = ["?=", "?!", "?<=", "?<!"].into_iter().find(|opening| self.rest.eat(opening));
        let negative = around.is_some_and(|opening| opening.ends_with('!'));
        let dropped = negative && matches!(self.mode, Mode::Permissive | Mode::Outline);
        self.groups.push(dropped);
        self.features.negates |= negative;
        self.features.looks_behind |= around.is_some_and(|opening| opening.contains('<'));
        self.features.looks_ahead |= around.is_some_and(|opening| !opening.contains('<'));
        match around {
            _ if dropped => self.out.push_str("(?:(?:"),
            Some(opening) => self.backtracking(&format!("({opening}"), "(?:"),
            None if self.rest.eat("?>") => self.backtracking("(?>", "(?:"),
            None if self.rest.eat("?(") => {
                let condition = self.rest.until(')');
                self.backtracking(&format!("(?({condition})"), "(?:|");
            }
            None if !self.rest.starts_with("?P<") && !self.rest.starts_with("?<") && self.rest.eat("?") => self.flags(),
            None => {
                self.features.groups += 1;
                self.out.push_str(if self.rest.eat("?") { "(?" } else { "(" });
            }
        }
    }

    /// Python's `(?a)` and `(?u)` choose between ASCII and Unicode classes; here classes are always Unicode.
    fn flags(&mut self) {
        let written = self.rest.take_while(|next| next.is_ascii_lowercase() || next == '-');
        let flags = written.replace(['a', 'u'], "");
        if let Some((before, _)) = flags.split_once('x') {
            let depth = self.groups.len() - usize::from(self.rest.starts_with(')'));
            self.verbose_depth = (!before.contains('-')).then_some(depth);
        }
        if !written.is_empty() && matches!(flags.as_str(), "" | "-") && self.rest.eat(")") {
            self.groups.pop();
        } else {
            self.out.extend(["(?", flags.trim_end_matches('-')]);
        }
    }

    fn escape(&mut self, in_class: bool) {
        let Some(next) = self.rest.take_char() else { return self.out.push('\\') };
        match next {
            '<' | '>' => self.out.push(next),
            'b' if in_class => self.out.push_str(r"\x08"),
            'e' => self.out.push_str(r"\x1B"),
            'h' if in_class => self.out.push_str(r"\x20\t"),
            'h' => self.out.push_str(r"[\x20\t]"),
            'Z' => self.out.push_str(r"\z"),
            '0' => {
                let len = self.rest.bytes().take(2).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
                let code = u8::from_str_radix(self.rest.take(len), 8).unwrap_or(0);
                self.out.push_str(&format!(r"\x{code:02X}"));
            }
            '1'..='9' if !in_class => self.backtracking(&format!(r"\{next}"), "(?:)"),
            'k' if self.rest.eat("<") => self.named_reference('>'),
            'u' if let Some(character) = surrogate_pair(&self.rest) => {
                self.rest.take(SURROGATE_PAIR_LEN);
                self.features.unicode = true;
                self.out.push(character);
            }
            'p' | 'P' | 'x' | 'u' | 'U' => {
                self.features.unicode |= next != 'x' || !self.rest.starts_with(|digit| ('0'..='7').contains(&digit));
                self.out.extend(['\\', next]);
                if self.rest.eat("{") {
                    self.out.extend(["{", self.rest.until('}'), "}"]);
                }
            }
            _ if next.is_ascii() => self.out.extend(['\\', next]),
            _ => self.out.push(next),
        }
    }

    /// Classes neither nest nor intersect, and a dash beside `\w` is a dash.
    fn class(&mut self) {
        if self.rest.starts_with("^]") && !self.rest[2..].split('[').next().is_some_and(|rest| rest.contains(']')) {
            self.rest.take(2);
            return self.out.push_str(r"[\s\S]");
        }
        self.out.push_str(if self.rest.eat("^") { "[^" } else { "[" });
        let is_set =
            |text: &str| text.starts_with('\\') && text[1..].starts_with(['w', 'W', 'd', 'D', 's', 'S', 'p', 'P']);
        let (mut first, mut can_range, mut in_range) = (true, false, false);
        loop {
            let set = is_set(&self.rest);
            let Some(next) = self.rest.take_char() else { return };
            let posix = next == '['
                && self.rest.starts_with(':')
                && self.rest.split(']').next().is_some_and(|name| name.len() > 2 && name.ends_with(':'));
            match next {
                ']' if !first => return self.out.push(']'),
                '-' if can_range && !is_set(&self.rest) && !self.rest.starts_with(']') => {
                    self.out.push('-');
                    (can_range, in_range) = (false, true);
                    continue;
                }
                '\\' => self.escape(true),
                '[' if posix => self.out.extend(["[", self.rest.until(']'), "]"]),
                '[' | ']' | '&' | '~' | '-' | '^' | '#' => self.out.extend(['\\', next]),
                ' ' => self.out.push_str(r"\x20"),
                other => self.out.push(other),
            }
            (first, can_range, in_range) = (false, !set && !posix && !in_range, false);
        }
    }
}
