//! What programs do with their arguments: the shipped table, and what the user has added to it.

mod arguments;
pub mod rows;
pub mod usage;

pub use arguments::{Arguments, Value};
pub use usage::{Effect, Kind, Role, Trait, Usage};

/// The programs that are known here.
#[derive(Debug, Clone, Default)]
pub struct Programs {
    /// The user's plain prefixes, each of one or more words.
    pub wrappers: Vec<String>,
}
