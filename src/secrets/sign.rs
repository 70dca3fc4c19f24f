//! A fixed text that gives a secret away, such as `PRIVATE KEY`.
//!
//! Making a searcher costs more than searching a short output, so each is made on first use and kept.

use std::sync::OnceLock;

use memchr::memmem::Finder;

pub(super) struct Sign {
    pub text: &'static str,
    finder: OnceLock<Finder<'static>>,
}

impl Sign {
    pub const fn new(text: &'static str) -> Sign {
        Sign { text, finder: OnceLock::new() }
    }

    /// The offset that follows each occurrence.
    pub fn ends_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        let finder = self.finder.get_or_init(|| Finder::new(self.text));
        let mut end = 0;
        std::iter::from_fn(move || {
            end += finder.find(&text.as_bytes()[end..])? + self.text.len();
            Some(end)
        })
    }

    /// The offset of each occurrence.
    pub fn starts_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.ends_in(text).map(|end| end - self.text.len())
    }
}
