//! Compiles a pattern for the cheapest engine that gives the same answer on the text at hand.
//!
//! A hook process compiles each pattern for one search, so compile time is what counts: a Unicode compile
//! costs about as much as the rest of the process.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, backtrack::BoundedBacktracker};
use regex_automata::util::captures::Captures;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, Input, meta};

use super::dialect::{Mode, translate};
use super::{Error, Groups, Lazy, Pattern, lazily};
use crate::bounds::MAX_BACKTRACKING;

/// After this many searches the full engine's compile has paid for itself.
const LIGHT_SEARCHES: usize = 200;
const LIGHT_TEXT: usize = 2048;

/// A text to search, and where.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    text: &'a str,
    ascii: bool,
    from: usize,
    anchored: bool,
}

impl<'a> Search<'a> {
    pub fn new(text: &'a str) -> Search<'a> {
        Search { text, ascii: text.is_ascii(), from: 0, anchored: false }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    /// As if the text began and ended there.
    pub fn slice(self, range: Range<usize>) -> Search<'a> {
        Search { text: &self.text[range], from: 0, anchored: false, ..self }
    }

    /// For a match at or after `from`. Look-behind and `^` still see the whole text.
    pub fn from(self, from: usize) -> Search<'a> {
        Search { from, anchored: false, ..self }
    }

    /// For a match that begins exactly at `at`.
    pub fn at(self, at: usize) -> Search<'a> {
        Search { from: at, anchored: true, ..self }
    }
}

#[derive(Debug, Default)]
pub struct Engines {
    /// ASCII classes and no optimisation: the quickest to compile.
    light: Lazy<BoundedBacktracker>,
    searches: AtomicUsize,
    /// With ASCII classes, then with Unicode ones.
    full: [Lazy<meta::Regex>; 2],
    fancy: [Lazy<fancy_regex::Regex>; 2],
    /// For the beginning of a text, with the states that it has built so far.
    automaton: Lazy<(DFA, Mutex<Cache>)>,
}

impl Pattern {
    /// The groups of the first match; only group 0 unless `all_groups`.
    pub(super) fn search(&self, search: Search<'_>, all_groups: bool) -> Result<Option<Groups>, Error> {
        match (self.search_once(search, all_groups)?, search.text.strip_suffix('\n')) {
            // In Python, and so in hookify, `$` also matches before a last newline.
            (None, Some(text)) if self.features.dollar => self.search_once(Search { text, ..search }, all_groups),
            (found, _) => Ok(found),
        }
    }

    fn search_once(&self, search: Search<'_>, all_groups: bool) -> Result<Option<Groups>, Error> {
        if search.from > search.text.len() {
            return Ok(None);
        }
        let unicode = !search.ascii || self.features.unicode;
        if self.features.backtracks {
            return self.search_backtracking(search, unicode);
        }
        let syntax = syntax::Config::new().case_insensitive(self.ignore_case).unicode(unicode).utf8(unicode);
        let anchored = if search.anchored { Anchored::Yes } else { Anchored::No };
        let input = Input::new(search.text).range(search.from..).anchored(anchored);
        let groups = |captures: Captures| {
            captures.is_match().then(|| captures.iter().map(|group| group.map(|span| span.range())).collect())
        };

        if search.text.len() <= LIGHT_TEXT
            && !unicode
            && let Some(light) = self.light(syntax)
        {
            let mut captures = light.create_captures();
            if light.try_search(&mut light.create_cache(), &input, &mut captures).is_ok() {
                return Ok(groups(captures));
            }
        }
        let full = lazily(&self.engines.full[usize::from(unicode)], || {
            let config = meta::Config::new().utf8_empty(unicode).onepass(false).dfa(false);
            let built = meta::Builder::new().configure(config).syntax(syntax).build(&self.translated);
            let too_large = || "it is too large to compile; lower its repeat counts".to_owned();
            built.map_err(|error| Error(error.syntax_error().map_or_else(too_large, last_line)))
        })?;
        if !all_groups {
            return Ok(full.search(&input).map(|found| vec![Some(found.range())]));
        }
        let mut captures = full.create_captures();
        full.search_captures(&input, &mut captures);
        Ok(groups(captures))
    }

    /// False only if it matches no text that begins so. `^src/generated/` could match a path that begins with `src/`,
    /// and none that begins with `docs/`. `\.ts$` could match either.
    pub fn may_match_after(&self, beginning: &str) -> bool {
        self.survives(beginning).unwrap_or(true)
    }

    /// `None` if no automaton can follow the pattern, or it gives up.
    fn survives(&self, beginning: &str) -> Option<bool> {
        let build = || {
            let syntax = syntax::Config::new().case_insensitive(self.ignore_case);
            let config = DFA::config().unicode_word_boundary(true);
            let permissive = translate(&self.source, Mode::Permissive).0;
            let dfa = DFA::builder().syntax(syntax).configure(config).build(&permissive);
            let dfa = dfa.map_err(|error| Error(error.to_string()))?;
            let cache = Mutex::new(dfa.create_cache());
            Ok((dfa, cache))
        };
        let (dfa, cache) = lazily(&self.engines.automaton, build).ok()?;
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

    /// `None` once it has had its searches, or if the pattern is too large for it.
    fn light(&self, syntax: syntax::Config) -> Option<&BoundedBacktracker> {
        let Engines { light, searches, .. } = &self.engines;
        searches.fetch_update(Relaxed, Relaxed, |count| (count < LIGHT_SEARCHES).then_some(count + 1)).ok()?;
        let build = || {
            let config = thompson::Config::new().utf8(false).nfa_size_limit(Some(1 << 18));
            let built = BoundedBacktracker::builder().syntax(syntax).thompson(config).build(&self.translated);
            built.map_err(|error| Error(error.to_string()))
        };
        lazily(light, build).ok()
    }

    fn search_backtracking(&self, search: Search<'_>, unicode: bool) -> Result<Option<Groups>, Error> {
        let regex = lazily(&self.engines.fancy[usize::from(unicode)], || {
            let mut builder = fancy_regex::RegexBuilder::new(&self.translated);
            builder.case_insensitive(self.ignore_case).backtrack_limit(MAX_BACKTRACKING).seek(true);
            if !unicode {
                builder.unicode_mode(false).bytes_mode(fancy_regex::BytesMode::Ascii);
            }
            builder.build().map_err(|error| Error(error.to_string()))
        })?;
        let input = fancy_regex::RegexInput::new(search.text).from_pos(search.from).anchored(search.anchored);
        let found = regex
            .captures_input(input)
            .map_err(|_| Error("it backtracks too much on this text; make it simpler".to_owned()))?;
        Ok(found.map(|captures| captures.iter().map(|group| group.map(Range::from)).collect()))
    }
}

/// The cause alone, without the drawing of the translated pattern above it.
pub fn last_line(error: &impl std::fmt::Display) -> String {
    error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
