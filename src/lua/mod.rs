//! Lua predicates, and the only module that knows `mlua`.
//!
//! Each run gets a new VM, so no rule can change what another sees and each has its own limits. Everything in
//! the API is made on first use. The limits here give a good message in the ordinary case; only the process's
//! deadline is a guarantee, since a script can also hang inside one library call.

// Imports run up this list, never down.
mod types;

mod hints;

mod chunk;
mod context;

mod errors;

mod lazy;

mod json;

mod api;

mod answer;
mod sandbox;

mod check;

mod run;

pub use answer::{Answer, Listed, Rewritten};
pub use check::check;
use context::Context;
pub use context::Notes;
pub use run::{Request, run};
pub use sandbox::skip_clean_up;
pub use types::BUNDLED;
