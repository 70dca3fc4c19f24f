//! A search through the text of files: which files it reaches, what it looks for, and what it prints.
//!
//! `grep`, `rg`, `ag`, `ack`, `git grep` and an agent's own tool all become a [`Search`].

mod matcher;

pub use matcher::{Matcher, Syntax, to_regex};

use crate::effects::{Call, Step};
use crate::shell::programs::{self, Arguments, Role, Trait};
use crate::text::paths;
use crate::world::{event, glob};

const NOT_HIDDEN: &str = "[!.]*";

#[derive(Debug, Clone, Default)]
pub struct Search {
    /// Absolute, with globs as written. None, if it filters its input or only `xargs` gives it files.
    pub roots: Vec<String>,
    pub recursive: bool,
    pub patterns: Vec<String>,
    /// A pattern is computed or comes from a file, so `patterns` are not all.
    pub has_unknown_pattern: bool,
    pub syntax: Syntax,
    pub ignores_case: bool,
    pub whole_words: bool,
    pub whole_lines: bool,
    pub inverted: bool,
    pub only_matching: bool,
    /// How many lines it shows before and after each match.
    pub context: (usize, usize),
    pub prints: Prints,
    /// It leaves out what git ignores.
    pub respects_ignore: bool,
    pub only_tracked: bool,
    /// It is a program of the user's, whose options may mean anything.
    pub is_guessed: bool,
    skips_hidden: bool,
    /// Globs for files, each with whether it includes them. The last one that matches a file decides.
    globs: Vec<(String, bool)>,
    /// The names that it takes where none of those matches. They do not bring back the files that git ignores.
    types: Vec<String>,
    excluded_folders: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Prints {
    #[default]
    Lines,
    /// The names of the files that match.
    MatchingNames,
    OtherNames,
    /// The name of each file in its reach.
    AllNames,
    /// A count, or nothing.
    NoText,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Grep,
    GitGrep,
    Ripgrep,
    /// Also `ack`.
    Ag,
    /// Any other that the table shows to read files for a pattern.
    Other,
}

impl Search {
    /// The search that a command of the call makes, if it is one.
    pub fn of(step: Step) -> Option<Search> {
        let (call, command) = (step.call, step.command());
        let program = command.program.as_str();
        let family = match program {
            "grep" | "egrep" | "fgrep" | "zgrep" | "ugrep" => Family::Grep,
            "git" if command.args.iter().any(|word| word.value == "grep") => Family::GitGrep,
            "rg" => Family::Ripgrep,
            "ag" | "ack" => Family::Ag,
            _ if call.config.programs.is_users(program) => Family::Other,
            _ => return None,
        };
        let arguments = command.arguments();
        let usage = &arguments.usage;
        let takes = |wanted: Role| usage.operands.iter().any(|(role, _)| *role == wanted);
        let only_searches = || takes(Role::Pattern) && takes(Role::Read) && !usage.has(Trait::Computes);
        if family == Family::GitGrep && arguments.operands().next() != Some("grep")
            || family == Family::Other && !only_searches()
        {
            return None;
        }
        let mut search = Search {
            recursive: family == Family::GitGrep || usage.has(Trait::Recursive),
            is_guessed: family == Family::Other,
            prints: match usage.prints {
                Some(programs::Prints::Names) => Prints::MatchingNames,
                Some(programs::Prints::Summary | programs::Prints::Nothing) => Prints::NoText,
                _ => Prints::Lines,
            },
            syntax: match (family, program) {
                (_, "egrep") => Syntax::Extended,
                (_, "fgrep") => Syntax::Fixed,
                (Family::Grep | Family::GitGrep, _) => Syntax::Basic,
                _ => Syntax::Perl,
            },
            respects_ignore: usage.has(Trait::SkipsIgnored),
            skips_hidden: usage.has(Trait::SkipsHidden),
            only_tracked: family == Family::GitGrep,
            ..Search::default()
        };
        let mut is_smart = program == "ag";
        let mut unrestricted = 0;
        for (name, value, is_global) in arguments.usual_flags() {
            is_smart |= matches!(name, "-S" | "--smart-case");
            unrestricted += usize::from(name == "-u");
            if !is_global && (family != Family::Other || matches!(name, "-i" | "-v")) {
                search.apply(family, name, value.unwrap_or_default());
            }
        }
        search.skips_hidden &= unrestricted < 2;
        search.add_words(step, &arguments);
        search.ignores_case |= is_smart && !search.patterns.iter().any(|pattern| pattern.contains(char::is_uppercase));
        Some(search)
    }

    /// Agents' own tools are built on `rg --hidden`.
    pub fn of_tool(call: &Call, given: &event::Search) -> Search {
        let path = given.path.as_ref().and_then(|path| call.event.tool()?.text(path)).unwrap_or(".");
        let mut search = Search {
            roots: vec![paths::resolve(&call.event.cwd, &paths::expand_home(path, call.host.files.home()))],
            recursive: true,
            patterns: vec![given.pattern.clone()],
            syntax: Syntax::Perl,
            ignores_case: given.ignores_case,
            context: (given.context, given.context),
            prints: if given.shows_lines { Prints::Lines } else { Prints::MatchingNames },
            respects_ignore: true,
            ..Search::default()
        };
        given.globs.iter().for_each(|glob| search.add_glob(glob));
        search
    }

    /// What an archiver or a copier takes of a folder, given the globs that it is to leave out.
    pub fn of_all_but<'a>(excluded: impl Iterator<Item = &'a str>) -> Search {
        let mut search = Search::default();
        excluded.for_each(|glob| search.add_glob(&format!("!{}", glob.trim_end_matches("/*"))));
        search
    }

    pub fn shows_lines(&self) -> bool {
        self.prints == Prints::Lines
    }

    /// `None` if a pattern is not known, or cannot be read. It takes no account of `inverted`.
    pub fn matcher(&self) -> Option<Matcher> {
        if self.has_unknown_pattern || self.patterns.is_empty() {
            return None;
        }
        let (start, end) = match (self.whole_lines, self.whole_words) {
            (true, _) => ("^", "\\r?$"),
            (_, true) => ("\\b{start-half}", "\\b{end-half}"),
            _ => return Matcher::new(&self.patterns, self.syntax, self.ignores_case),
        };
        let whole = |pattern: &String| format!("{start}(?:{}){end}", to_regex(pattern, self.syntax));
        Matcher::new(&self.patterns.iter().map(whole).collect::<Vec<_>>(), Syntax::Perl, self.ignores_case)
    }

    /// The globs of which a file's name must match one. None means any name.
    pub fn name_globs(&self) -> impl Iterator<Item = &str> {
        self.includes().chain(&self.types).map(|glob| paths::basename(glob))
    }

    fn includes(&self) -> impl Iterator<Item = &String> {
        self.globs.iter().filter_map(|(glob, includes)| includes.then_some(glob))
    }

    /// Whether its options let it read this file, or enter this folder, which lies beneath a root.
    pub fn selects(&self, path: &str, is_folder: bool) -> bool {
        let name = paths::basename(path);
        let matches = |glob: &String| {
            if glob.contains('/') {
                fast_glob::glob_match(format!("**/{}", glob.trim_start_matches("./").trim_start_matches('/')), path)
            } else if glob.contains('{') {
                fast_glob::glob_match(glob, name)
            } else {
                glob::matches(glob, name)
            }
        };
        let is_hidden = self.skips_hidden && name.starts_with('.');
        if is_folder {
            return !is_hidden && !self.excluded_folders.iter().any(matches);
        }
        match self.globs.iter().rfind(|(glob, _)| matches(glob)) {
            Some((_, includes)) => *includes,
            None => self.types.iter().any(matches) || !is_hidden && self.name_globs().next().is_none(),
        }
    }

    /// Whether one of its globs names this file. `rg -g .env` searches that file even if git ignores it.
    pub fn asks_for(&self, path: &str) -> bool {
        self.includes().any(|glob| fast_glob::glob_match(paths::basename(glob), paths::basename(path)))
    }

    /// A glob as `rg` takes it, where `!` excludes.
    fn add_glob(&mut self, glob: &str) {
        let excluded = glob.strip_prefix('!');
        self.globs.push((excluded.unwrap_or(glob).to_owned(), excluded.is_none()));
        match excluded.map(|glob| glob.trim_end_matches("/**").trim_end_matches('/')) {
            Some(folder) => self.excluded_folders.push(folder.to_owned()),
            None => self.excluded_folders.retain(|folder| !glob::matches(glob, folder)),
        }
    }

    fn apply(&mut self, family: Family, option: &str, value: &str) {
        use Family::{Ag, GitGrep, Grep, Ripgrep};
        // A number that is not known may be any.
        let lines = value.parse().unwrap_or(usize::from(u16::MAX));
        match (family, option) {
            (_, "-i" | "--ignore-case") => self.ignores_case = true,
            (_, "-v" | "--invert-match") => self.inverted = true,
            (_, "-w" | "--word-regexp") => self.whole_words = true,
            (_, "-x" | "--line-regexp") => self.whole_lines = true,
            (_, "-o" | "--only-matching") => self.only_matching = true,
            (_, "-F" | "--fixed-strings") | (Ag, "-Q" | "--literal") => self.syntax = Syntax::Fixed,
            (_, "-P" | "--perl-regexp") => self.syntax = Syntax::Perl,
            (Grep | GitGrep, "-G") => self.syntax = Syntax::Basic,
            (GitGrep, "--not") | (_, "--no-fixed-strings" | "--no-word-regexp") => self.has_unknown_pattern = true,
            (Grep | GitGrep, "-E" | "--extended-regexp") => self.syntax = Syntax::Extended,

            (_, "-A" | "--after-context") => self.context.1 = lines,
            (_, "-B" | "--before-context") => self.context.0 = lines,
            (_, "-C" | "--context" | "--passthru" | "--null-data") => self.context = (lines, lines),
            (Grep, "-z") | (GitGrep, "-W" | "-p") | (Ripgrep, "-U") => self.context = (lines, lines),
            // `grep -12` is read as `-1` and `-2`.
            (Grep | GitGrep, _) if let Ok(digit) = option.trim_start_matches('-').parse::<usize>() => {
                let lines = self.context.0.saturating_mul(10).saturating_add(digit);
                self.context = (lines, lines);
            }
            (_, "-l" | "--files-with-matches" | "--name-only") => self.prints = Prints::MatchingNames,
            (_, "--files-without-match") | (Grep | GitGrep | Ag, "-L") => self.prints = Prints::OtherNames,
            (Ripgrep, "--files") => self.prints = Prints::AllNames,
            (_, "-c" | "--count" | "--count-matches" | "-q" | "--quiet" | "--silent") => self.prints = Prints::NoText,

            (Grep, "--include") => self.globs.push((value.to_owned(), true)),
            (Grep, "--exclude") => {
                // If the first such option excludes, `grep` also takes the files that none of them names.
                self.types.extend(self.globs.is_empty().then(|| "*".to_owned()));
                self.globs.push((value.to_owned(), false));
            }
            (Grep, "--exclude-dir") | (Ag, "--ignore-dir") => {
                self.excluded_folders.push(value.trim_end_matches('/').to_owned())
            }
            (Ripgrep, "-g") => self.add_glob(value),
            (Ripgrep, "--iglob") if !value.starts_with('!') => {
                self.types.push(NOT_HIDDEN.to_owned());
                self.add_glob(&value.to_lowercase());
            }
            (Ripgrep, "-t") => self.types.extend(type_globs(value)),
            (Ripgrep, "--type-add") => self.types.push("*".to_owned()),
            (Ripgrep, "--json") => self.prints = Prints::Lines,
            (GitGrep, "--untracked") => (self.only_tracked, self.respects_ignore) = (false, true),
            (GitGrep, "--no-index" | "--no-exclude-standard") => {
                (self.only_tracked, self.respects_ignore) = (false, false)
            }
            _ => {}
        }
    }

    /// Takes the patterns and the roots from the words that have those roles.
    fn add_words(&mut self, step: Step, arguments: &Arguments) {
        let (call, command, folder) = (step.call, step.command(), step.folder());
        let is_git = command.program == "git";
        for value in arguments.values() {
            let (text, word) = (arguments.text(value), &command.args[value.word]);
            let is_operand = || arguments.operand_values().iter().any(|operand| operand.word == value.word);
            match value.role {
                Role::Pattern if self.prints == Prints::AllNames => self.roots.push(paths::join(folder, text)),
                Role::Pattern if !word.computed => self.patterns.push(text.to_owned()),
                Role::Pattern | Role::Patterns => self.has_unknown_pattern = true,
                // Git's further operands are revisions and pathspecs.
                Role::Read | Role::Word if is_git && text.starts_with('*') => self.add_glob(text),
                Role::Read | Role::Word if is_git => {
                    let path = paths::join(folder, text);
                    if (word.glob || text.contains('*') || call.host.files.entry(&path).is_some()) && is_operand() {
                        self.roots.push(path);
                    }
                }
                Role::Read if text != "-" && !(command.fed && text == "{}") => {
                    self.roots.push(paths::join(folder, text))
                }
                _ => {}
            }
        }
        let has_input = command.piped_from.is_some()
            || command.stdin.is_some()
            || command.redirects.iter().any(|redirect| redirect.reads());
        let filters_input = has_input && !is_git && !command.program.contains("grep");
        if self.roots.is_empty() && self.recursive && !command.fed && !filters_input {
            self.roots.push(folder.to_owned());
        }
    }
}

/// The names that `rg --type` stands for. A type that is not known may be any file that is not hidden.
fn type_globs(name: &str) -> Vec<String> {
    let all = ignore::types::TypesBuilder::new().add_defaults().definitions();
    all.iter().find(|known| known.name() == name).map_or(vec![NOT_HIDDEN.to_owned()], |known| known.globs().to_vec())
}
