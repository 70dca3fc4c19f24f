//! Reads a text from left to right.

/// What is left of the text.
pub struct Cursor<'a>(pub &'a str);

impl std::ops::Deref for Cursor<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0
    }
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.0.split_at(len);
        self.0 = rest;
        taken
    }

    pub fn take_char(&mut self) -> Option<char> {
        self.0.chars().next().inspect(|next| _ = self.take(next.len_utf8()))
    }

    pub fn take_while(&mut self, mut wanted: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.0.find(|next| !wanted(next)).unwrap_or(self.0.len()))
    }

    /// Takes a run of any of these characters.
    pub fn skip(&mut self, characters: &str) -> &'a str {
        self.take_while(|next| characters.contains(next))
    }

    /// Takes the text before `close`, and drops `close` itself.
    pub fn until(&mut self, close: char) -> &'a str {
        let taken = self.take_while(|next| next != close);
        self.take_char();
        taken
    }

    /// Takes `prefix` if it comes next.
    pub fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }
}
