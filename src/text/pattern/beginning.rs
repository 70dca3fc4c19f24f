//! Whether a pattern could match a text of which only the beginning is known.
//!
//! `^src/generated/` could match a path that begins with `src/`, and none that begins with `docs/`. `\.ts$` could match
//! either.

use std::sync::Mutex;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::{start, syntax};

use super::Pattern;
use super::dialect::{Mode, translate};

/// With the states that it has built so far.
pub type Automaton = (DFA, Mutex<Cache>);

impl Pattern {
    /// False only if it matches no text that begins so.
    pub fn may_match_after(&self, beginning: &str) -> bool {
        self.survives(beginning).unwrap_or(true)
    }

    /// `None` if no automaton can follow the pattern, or it gives up.
    fn survives(&self, beginning: &str) -> Option<bool> {
        let build = || {
            let syntax = syntax::Config::new().case_insensitive(self.ignore_case);
            let config = DFA::config().unicode_word_boundary(true);
            let permissive = translate(&self.source, Mode::Permissive).0;
            let dfa = DFA::builder().syntax(syntax).configure(config).build(&permissive).ok()?;
            let cache = Mutex::new(dfa.create_cache());
            Some(Box::new((dfa, cache)))
        };
        let (dfa, cache) = self.automaton.get_or_init(build).as_deref()?;
        let mut cache = cache.lock().ok()?;
        let mut state = dfa.start_state(&mut cache, &start::Config::new()).ok()?;
        for byte in beginning.bytes() {
            state = dfa.next_state(&mut cache, state, byte).ok()?;
            if state.is_match() || state.is_quit() {
                return Some(true);
            }
        }
        Some(!state.is_dead())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_anchor_rules_a_beginning_out() {
        let may_match = |pattern, beginning| Pattern::new(pattern).unwrap().may_match_after(beginning);
        assert!(may_match("^src/generated/", "SRC/") && may_match("^src/", "src/a/b/"));
        assert!(may_match(r"\.ts$", "docs/") && may_match("(^|/)gen/", "docs/") && may_match(r"^(a)\1", "aa/"));
        assert!(!may_match("^src/generated/", "src/assets/") && !may_match(r"^(src|lib)/.*\.ts$", "docs/"));
    }
}
