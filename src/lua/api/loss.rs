//! `loss`.

use crate::lua::lazy::Member;

pub const LOSS: &[Member] = &[];
