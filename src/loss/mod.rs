//! What a call would lose for good.
