//! `secrets`.

use crate::lua::lazy::Member;

pub const SECRETS: &[Member] = &[];
