//! What a call would lose for good.

mod stake;

use std::rc::Rc;

pub use stake::{Kind, Stake};

use crate::call::Call;

/// All that the call would lose.
pub fn stakes(call: &Call) -> Rc<Vec<Stake>> {
    call.once(Vec::new)
}

/// The values of the field `losses`.
pub fn kinds(call: &Call) -> Vec<&'static str> {
    stakes(call).iter().map(|stake| stake.kind.name()).collect()
}
