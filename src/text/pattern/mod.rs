//! The regex dialect of rules. A pattern is checked when it is read, and compiled when a text could match it.

mod dialect;
mod engine;
mod filter;
mod folded;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::OnceLock;

pub use dialect::Features;
use dialect::Mode;
pub use engine::Search;
pub use filter::Filter;
pub use folded::Folded;

/// Why a pattern cannot be read, or could not be run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(pub String);

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Where each group matched. Group 0 is the whole match.
pub type Groups = Vec<Option<Range<usize>>>;

/// Above this, folding a text costs more than compiling the pattern.
const MAX_FOLDED: usize = 32 * 1024;
const MAX_CACHED: usize = 256;

#[derive(Debug, Default)]
pub struct Pattern {
    source: String,
    translated: String,
    ignore_case: bool,
    features: Features,
    filter: Filter,
    opening: Vec<String>,
    engines: engine::Engines,
    permissive: Lazy<Pattern>,
    exact: Lazy<Pattern>,
    denial: Lazy<Pattern>,
    by_line: Lazy<Pattern>,
}

/// Something that is built on first use, or the reason why it cannot be.
type Lazy<T> = OnceLock<Result<Box<T>, Error>>;

fn lazily<T>(slot: &Lazy<T>, build: impl FnOnce() -> Result<T, Error>) -> Result<&T, Error> {
    slot.get_or_init(|| build().map(Box::new)).as_deref().map_err(Error::clone)
}

impl Pattern {
    pub fn new(source: &str) -> Result<Pattern, Error> {
        Pattern::with_case(source, true)
    }

    pub fn with_case(source: &str, ignore_case: bool) -> Result<Pattern, Error> {
        let (translated, features) = dialect::translate(source, Mode::Faithful);
        let outline = if features.backtracks { &dialect::translate(source, Mode::Outline).0 } else { &translated };
        let ast =
            regex_syntax::ast::parse::Parser::new().parse(outline).map_err(|error| Error(error.kind().to_string()))?;
        if source.contains(r"\p") || source.contains(r"\P") {
            let named_classes = regex_syntax::hir::translate::Translator::new().translate(outline, &ast);
            named_classes.map_err(|error| Error(engine::last_line(&error)))?;
        }
        Ok(Pattern {
            source: source.to_owned(),
            translated,
            ignore_case,
            features,
            filter: Filter::of(&ast, features),
            opening: if features.looks_behind { Vec::new() } else { filter::opening(&ast).unwrap_or_default() },
            ..Pattern::default()
        })
    }

    /// For a pattern that no rule holds and that is used again and again, so that it is compiled once.
    pub fn cached(source: &str) -> Result<Rc<Pattern>, Error> {
        thread_local!(static CACHE: RefCell<BTreeMap<String, Rc<Pattern>>> = const { RefCell::new(BTreeMap::new()) });
        CACHE.with_borrow_mut(|cache| {
            if !cache.contains_key(source) {
                if cache.len() >= MAX_CACHED {
                    cache.clear();
                }
                cache.insert(source.to_owned(), Rc::new(Pattern::new(source)?));
            }
            Ok(cache[source].clone())
        })
    }

    pub fn escape(text: &str) -> String {
        regex::escape(text)
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn features(&self) -> Features {
        self.features
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    /// The texts, one of which every match begins with. Empty if that is not known.
    pub fn opening(&self) -> &[String] {
        &self.opening
    }

    /// The same pattern without its negative look-around.
    pub fn permissive(&self) -> Result<&Pattern, Error> {
        lazily(&self.permissive, || self.in_mode(Mode::Permissive))
    }

    /// The same pattern for a text of many lines, where `^` and `$` match at the ends of each.
    pub fn by_line(&self) -> Result<&Pattern, Error> {
        let has_anchor = self.features.caret || self.features.dollar;
        if has_anchor { lazily(&self.by_line, || self.in_mode(Mode::ByLine)) } else { Ok(self) }
    }

    fn in_mode(&self, mode: Mode) -> Result<Pattern, Error> {
        Pattern::with_case(&dialect::translate(&self.source, mode).0, self.ignore_case)
    }

    /// The negative look-aheads that it opens with, as in `^(?!…)`, alone.
    pub fn denial(&self) -> Result<&Pattern, Error> {
        lazily(&self.denial, || Pattern::with_case(&self.source[..self.features.denial_len], self.ignore_case))
    }

    /// The same pattern, sensitive to case.
    pub fn exact(&self) -> Result<&Pattern, Error> {
        if self.ignore_case { lazily(&self.exact, || Pattern::with_case(&self.source, false)) } else { Ok(self) }
    }

    /// Finds the faults that only a compile shows.
    pub fn compile(&self) -> Result<(), Error> {
        self.find(Search::new("é")).map(drop)
    }

    pub fn find(&self, search: Search<'_>) -> Result<Option<Range<usize>>, Error> {
        Ok(self.search(search, false)?.and_then(|mut groups| groups.swap_remove(0)))
    }

    pub fn groups(&self, search: Search<'_>) -> Result<Option<Groups>, Error> {
        self.search(search, true)
    }

    /// The first match in `text`, without a compile where the filter rules one out.
    pub fn first(&self, text: &str) -> Result<Option<Groups>, Error> {
        let hopeless = !self.filter.is_empty() && text.len() <= MAX_FOLDED && !self.filter.passes(&Folded::of([text]));
        if hopeless { Ok(None) } else { self.groups(Search::new(text)) }
    }

    pub fn is_match(&self, text: &str) -> Result<bool, Error> {
        Ok(self.first(text)?.is_some())
    }

    /// The first match that `wanted` takes. One that is turned down may overlap it.
    pub fn first_where(&self, text: &str, wanted: impl Fn(&Range<usize>) -> bool) -> Result<Option<Groups>, Error> {
        let (search, mut next) = (Search::new(text), self.first(text)?);
        while let Some(groups) = next {
            let whole = groups[0].clone().unwrap_or_default();
            if wanted(&whole) {
                return Ok(Some(groups));
            }
            // Going on from the match's last line keeps the search linear.
            let last_line = text[whole.clone()].trim_end().rfind('\n').map_or(whole.end, |at| whole.start + at + 1);
            next = self.groups(search.from(last_line.max(next_char(text, whole.start))))?;
        }
        Ok(None)
    }

    /// Every match, left to right and without overlap.
    pub fn all(&self, text: &str) -> Result<Vec<Groups>, Error> {
        let (search, mut from, mut all) = (Search::new(text), 0, Vec::new());
        while let Some(groups) = self.groups(search.from(from))? {
            let whole = groups[0].clone().unwrap_or_default();
            from = if whole.is_empty() { next_char(text, whole.end) } else { whole.end };
            all.push(groups);
        }
        Ok(all)
    }

    pub fn replace_all(&self, text: &str, replacement: &Replacement) -> Result<String, Error> {
        Ok(replacement.apply(text, &self.all(text)?))
    }
}

/// The regex that a text such as `src/**/*.ts` stands for, if it looks like a glob of paths.
pub fn regex_for_glob(text: &str) -> Option<String> {
    let is_glob =
        text.starts_with('*') || ["**/", "/**", "/*."].iter().any(|sign| text.contains(sign)) || text.ends_with("/*");
    if !is_glob || text.contains(['\\', '(', '^', '$', '|', ' ', '[']) {
        return None;
    }
    let names = |part: &str| {
        part.split('*').map(|piece| piece.replace('.', r"\.").replace('?', "[^/]")).collect::<Vec<_>>().join("[^/]*")
    };
    let folders = |part: &str| part.split("**").map(names).collect::<Vec<_>>().join(".*");
    let body = text.trim_start_matches("./").split("**/").map(folders).collect::<Vec<_>>().join("(.*/)?");
    let body = body.replace('{', "(").replace(',', "|").replace('}', ")");
    let regex = format!("{}{body}$", if text.contains('/') { "^" } else { "(^|/)" });
    Some(regex.replace("^(.*/)?", "(^|/)").replace("(^|/)[^/]*", "").replace(".*$", ""))
}

/// Where the character after the one at `at` begins; past the end if there is none.
pub fn next_char(text: &str, at: usize) -> usize {
    if at < text.len() { text.ceil_char_boundary(at + 1) } else { at + 1 }
}

/// Text in which `$1` or `${1}` names a group. Any other `$` is itself, so that `$HOME` can be written.
/// It is kept as parts, each a group and the text after it.
#[derive(Debug, Clone)]
pub struct Replacement(Vec<(Option<usize>, String)>);

impl Replacement {
    pub fn new(text: &str) -> Replacement {
        let after_dollar = |piece: &str| {
            let braced = piece.strip_prefix('{').and_then(|inner| inner.split_once('}'));
            let (digits, rest) = braced.unwrap_or(piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count()));
            let group = digits.parse().ok().filter(|_| !digits.starts_with('+'));
            (group, if group.is_some() { rest.to_owned() } else { format!("${piece}") })
        };
        let mut pieces = text.split('$');
        let first = pieces.next().map(|first| (None, first.to_owned()));
        Replacement(first.into_iter().chain(pieces.map(after_dollar)).collect())
    }

    pub fn groups(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|(group, _)| *group)
    }

    /// Whether a shell would read some of it differently inside quotes.
    pub fn has_quoting(&self) -> bool {
        self.0.iter().any(|(_, literal)| literal.contains(['"', '\'', '\\', '`', '$']))
    }

    /// `text` with each of these matches replaced. They are in order; one that overlaps another is left out.
    pub fn apply(&self, text: &str, matches: &[Groups]) -> String {
        let (mut out, mut copied) = (String::new(), 0);
        for groups in matches {
            let Some(whole) = groups[0].clone().filter(|whole| whole.start >= copied) else { continue };
            out.push_str(&text[copied..whole.start]);
            for (group, literal) in &self.0 {
                out.extend(group.and_then(|group| groups.get(group)?.clone()).map(|range| &text[range]));
                out.push_str(literal);
            }
            copied = whole.end;
        }
        out + &text[copied..]
    }
}

#[cfg(test)]
mod tests;
