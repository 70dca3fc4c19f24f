//! The earlier names, until their callers have moved.

use super::{Arguments, Programs, Trait, Usage};

#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    Inline,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Kind {
    Switch(Effect),
}

pub mod rows {
    pub fn row(name: &str) -> Option<&'static str> {
        let row = crate::programs::shipped::row(name)?;
        Some(if row.may_write { "write" } else { "" })
    }
}

impl Usage {
    pub fn of(name: &str) -> Usage {
        Programs::default().usage(name)
    }

    pub fn read(_: &str) -> Usage {
        Usage::prefix()
    }

    pub fn option(&self, _: &str) -> Option<Kind> {
        self.has(Trait::Shell).then_some(Kind::Switch(Effect::Inline))
    }
}

impl<'a> Arguments<'a> {
    pub fn read(program: &str, words: Vec<&'a str>) -> Arguments<'a> {
        Programs::default().read(program, words)
    }

    pub fn with_usage(program: &str, usage: Usage, words: Vec<&'a str>) -> Arguments<'a> {
        Programs::default().read_as(usage, program, words)
    }
}
