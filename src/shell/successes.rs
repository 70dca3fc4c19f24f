//! Lists of commands that are known to have succeeded. They share their earlier links, so that a chain of a thousand
//! `&&` takes a thousand links and not half a million.

#[derive(Debug, Clone, Copy)]
pub struct Success {
    pub command: usize,
    pub earlier: Successes,
}

/// Such a list, by the place of its last link in the line.
pub type Successes = Option<usize>;
