//! A word of a command, and what is known of its value.

/// A word after quote removal.
///
/// A word with one known value is that value: after `d=build`, `"$d/a"` is `build/a`. In any other word, the
/// expansions that have no single value stay as written.
#[derive(Debug, Clone, Default)]
pub struct Word {
    pub value: String,
    /// `value` still holds an expansion: it has several values, or an unknown one.
    pub computed: bool,
    /// It holds an unquoted `*`, `?` or `[…]`, or the item of a loop over such a word.
    pub glob: bool,
    /// An expansion with no single value stands outside quotes, so it may become several words.
    pub may_split: bool,
    /// Whatever is unknown in it is a number or the unchanged output of its `sources`, and so is no option that the line
    /// has hidden in a variable.
    pub only_sources: bool,
    /// It holds a substitution in backticks.
    pub backticks: bool,
    /// The variables from outside the line that it expands, also by way of the line's own.
    /// Those of which it shows next to nothing are left out: `${#KEY}`, `${KEY:+set}` and `${KEY:0:4}`.
    pub variables: Vec<String>,
    /// The commands whose output flows into it, by a substitution or by the line's variables.
    pub sources: Vec<usize>,
    /// The values that a computed word may have.
    pub(super) choices: Vec<String>,
    /// The shell splits each of them at its blanks.
    pub(super) splits_choices: bool,
    /// It has no value besides those.
    pub(super) complete: bool,
    /// How much of the start of `value` holds no expansion.
    pub(super) known_len: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Values<'a> {
    /// It is one of these, as `$n.ts` is in `for n in a b`.
    Known(&'a [String]),
    /// Only its start is known, as in `src/$name`.
    Unknown { prefix: &'a str },
}

impl Word {
    pub fn literal(value: &str) -> Word {
        Word { value: value.to_owned(), ..Word::default() }
    }

    pub fn values(&self) -> Values<'_> {
        if !self.computed || self.complete {
            Values::Known(self.candidates())
        } else {
            Values::Unknown { prefix: self.value.get(..self.known_len).unwrap_or_default() }
        }
    }

    /// The values that it may have. An unknown word can have some too, as `${mode:-fast}` does.
    pub fn candidates(&self) -> &[String] {
        if self.computed { &self.choices } else { std::slice::from_ref(&self.value) }
    }
}
