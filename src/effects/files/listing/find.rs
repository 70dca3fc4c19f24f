//! Reads the arguments of `find` and `fd`: their roots, and what they look for as a [`Test`].

use std::collections::HashSet;
use std::iter::Peekable;
use std::ops::Range;

use super::test::Candidate;
use super::{Listing, Source, Test, or_here};
use crate::bounds::MAX_NESTING;
use crate::effects::files::name::{Name, Place};
use crate::effects::files::search::{Matcher, Syntax, to_regex};
use crate::shell::programs::{Arguments, Role, Trait};
use crate::shell::{Command, Word};
use crate::text::paths;
use crate::world::{Ignored, Kind, glob};

/// Which of `find`'s actions the listing is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Print,
    Delete,
    /// The first, second or further `-exec`, counted from 0.
    Exec(usize),
}

/// One listing for each root. None, if `find` does not have that action.
pub fn listings(words: &[Word], arguments: &Arguments, place: &Place, action: Action) -> Vec<Listing> {
    let is_option = |word: &&Word| matches!(word.value.as_str(), "-H" | "-L" | "-P" | "-E" | "-X" | "-d" | "-s" | "-x");
    let first_root = words.iter().take_while(is_option).count();
    let is_root = |word: &&Word| !word.value.starts_with('-') && !matches!(word.value.as_str(), "(" | "!");
    let start = first_root + words[first_root..].iter().take_while(is_root).count();
    let roots = words[first_root..start].iter().flat_map(|word| Name::all_of(word, 0)).collect();

    let values = arguments.values().filter(|value| value.offset == 0).map(|value| value.word).collect();
    let left = (start..words.len()).peekable();
    let mut reader = Reader { words, arguments, values, left, action, execs: 0, has_action: false };
    let mut test = reader.choices(0);
    if !reader.has_action && action == Action::Print {
        test = Test::All(vec![test, Test::Select]);
    }
    let depths = number(arguments, "-mindepth").unwrap_or(0)..=number(arguments, "-maxdepth").unwrap_or(usize::MAX);
    let listing = |root| Listing::new(root, place, Source::Disk(Ignored::Last), test.clone(), depths.clone());
    if test.selects() { or_here(roots).map(listing).collect() } else { Vec::new() }
}

fn number(arguments: &Arguments, option: &str) -> Option<usize> {
    arguments.flag_value(&[option])?.parse().ok()
}

/// Reads the expression that follows the roots.
struct Reader<'a> {
    words: &'a [Word],
    arguments: &'a Arguments<'a>,
    /// The places of the words that are an option's value or an operand.
    values: HashSet<usize>,
    /// The places of those that are yet to be read.
    left: Peekable<Range<usize>>,
    action: Action,
    execs: usize,
    has_action: bool,
}

impl Reader<'_> {
    fn choices(&mut self, depth: usize) -> Test {
        let (mut choices, mut tests) = (Vec::new(), Vec::new());
        while let Some(at) = self.left.next() {
            match self.words[at].value.as_str() {
                ")" => break,
                "-o" | "-or" => choices.push(Test::All(std::mem::take(&mut tests))),
                "-a" | "-and" => {}
                _ => tests.push(self.single(at, depth)),
            }
        }
        if choices.is_empty() {
            return Test::All(tests);
        }
        choices.push(Test::All(tests));
        Test::Any(choices)
    }

    fn single(&mut self, at: usize, depth: usize) -> Test {
        let action = match self.words[at].value.as_str() {
            "(" if depth < MAX_NESTING => return self.choices(depth + 1),
            "!" | "-not" if depth < MAX_NESTING => {
                return self.left.next().map_or(Test::unknown(), |at| Test::Not(self.single(at, depth + 1).into()));
            }
            "-prune" => return Test::Prune,
            "-empty" => return Test::narrow(is_empty),
            "-true" | "-depth" | "-xdev" | "-mount" | "-follow" | "-noleaf" => return Test::All(Vec::new()),
            "-print" | "-print0" => Action::Print,
            "-delete" => Action::Delete,
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                self.left = (self.arguments.exec_end(at + 1) + 1..self.words.len()).peekable();
                self.execs += 1;
                Action::Exec(self.execs - 1)
            }
            option => return self.with_value(option).unwrap_or_else(Test::unknown),
        };
        self.has_action = true;
        match action {
            _ if action == self.action => Test::Select,
            Action::Exec(_) => Test::unknown(),
            _ => Test::All(Vec::new()),
        }
    }

    fn with_value(&mut self, option: &str) -> Option<Test> {
        self.has_action |= matches!(option, "-printf" | "-ls" | "-fprint" | "-fprintf" | "-fls");
        let is_value = |at: &usize| self.values.contains(at) && !matches!(&*self.words[*at].value, "(" | ")" | "!");
        let value = &self.words[self.left.next_if(is_value)?];
        Some(match (option, value.value.as_str()) {
            ("-maxdepth" | "-mindepth" | "-regextype", _) => Test::All(Vec::new()),
            _ if value.computed => return None,
            ("-name" | "-iname", glob) => name(glob, option == "-iname"),
            ("-path" | "-wholename", glob) => Test::path(glob.to_owned()),
            ("-ipath" | "-iwholename", glob) => {
                let glob = glob.to_lowercase();
                Test::narrow(move |entry| Some(glob::matches_across(&glob, &entry.printed.to_lowercase())))
            }
            ("-regex" | "-iregex", pattern) => self.regex(pattern, option == "-iregex")?,
            ("-type", "f") => Test::kind(Kind::File),
            ("-type", "d") => Test::kind(Kind::Folder),
            ("-type" | "-xtype", "l") => Test::narrow(|entry| Some(entry.kind == Kind::Link)),
            ("-inum" | "-samefile" | "-lname" | "-ilname", _) => Test::narrow(|_| None),
            _ => return None,
        })
    }

    fn regex(&self, pattern: &str, ignores_case: bool) -> Option<Test> {
        let dialect = self.arguments.flag_value(&["-regextype"]).unwrap_or_default();
        let is_extended =
            self.arguments.has_flag(&["-E"]) || dialect.ends_with("extended") || dialect.ends_with("egrep");
        // GNU and BSD disagree on these.
        if !is_extended && pattern.contains(['+', '?']) {
            return None;
        }
        let whole = format!("^(?:{})$", to_regex(pattern, if is_extended { Syntax::Extended } else { Syntax::Basic }));
        let matcher = Matcher::new(&[whole], Syntax::Perl, ignores_case)?;
        Some(Test::narrow(move |entry| Some(matcher.is_match(entry.printed))))
    }
}

fn name(glob: &str, ignores_case: bool) -> Test {
    if !ignores_case {
        return Test::Name(glob.to_owned());
    }
    let glob = glob.to_lowercase();
    Test::narrow(move |entry| Some(glob::matches(&glob, &paths::basename(entry.printed).to_lowercase())))
}

fn is_empty(entry: &Candidate) -> Option<bool> {
    let files = &entry.call.host.files;
    match entry.kind {
        Kind::Folder => Some(files.entries(entry.path, 1).ok()?.is_empty()),
        _ => Some(files.read_at_most(entry.path, 0).is_ok()),
    }
}

pub fn of_fd(command: &Command, arguments: &Arguments, place: &Place) -> Vec<Listing> {
    let pattern = arguments.with_role(Role::Pattern).next().filter(|pattern| !matches!(*pattern, "" | "."));
    let mut tests = Vec::from_iter(pattern.map(|pattern| fd_pattern(pattern, arguments).unwrap_or(Test::unknown())));
    let each = |option: &str, test: fn(&str) -> Test| arguments.flag_values(&[option]).into_iter().map(test).collect();
    let endings: Vec<Test> = each("--extension", |ending| Test::Name(format!("*.{}", ending.trim_start_matches('.'))));
    let kinds = each("--type", |kind| match kind {
        "f" | "file" => Test::kind(Kind::File),
        "d" | "dir" | "directory" => Test::kind(Kind::Folder),
        _ => Test::unknown(),
    });
    for mut choices in [endings, kinds] {
        tests.extend(if choices.len() > 1 { Some(Test::Any(choices)) } else { choices.pop() });
    }
    let mut left_out = each("--exclude", Test::at_any_depth);
    left_out.extend(arguments.usage.has(Trait::SkipsHidden).then(|| Test::Name(".*".to_owned())));

    let source = Source::Disk(if arguments.usage.has(Trait::SkipsIgnored) { Ignored::Skip } else { Ignored::Last });
    let (test, depths) = (Test::selecting(tests, left_out), 1..=number(arguments, "--max-depth").unwrap_or(usize::MAX));
    let listing = |root| Listing::new(root, place, source, test.clone(), depths.clone());
    or_here(Name::with_role(command, Role::List)).map(listing).collect()
}

/// `None` if it is about the whole path, or may hold a variable.
fn fd_pattern(pattern: &str, arguments: &Arguments) -> Option<Test> {
    let has = |option| arguments.has_flag(&[option]);
    let ignores_case = !pattern.contains(char::is_uppercase) && !has("-s") || has("-i");
    if has("--full-path") || has("--glob") {
        return (!has("--full-path") && !pattern.contains('{')).then(|| name(pattern, ignores_case));
    }
    if pattern.trim_end_matches('$').contains('$') {
        return None;
    }
    let syntax = if has("--fixed-strings") { Syntax::Fixed } else { Syntax::Perl };
    let matcher = Matcher::new(&[pattern.to_owned()], syntax, ignores_case)?;
    Some(Test::narrow(move |entry| Some(matcher.is_match(paths::basename(entry.printed)))))
}
