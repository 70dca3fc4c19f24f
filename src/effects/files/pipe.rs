//! What a pipe, a substitution or `xargs` carries from one command to the next.
//!
//! In `git ls-files | grep -v test | xargs rm`, git prints the paths of a listing, `grep` narrows that listing, and
//! `xargs` feeds it to `rm`. The table of programs says which are filters, and which of those only choose lines.

use std::rc::Rc;

use super::listing::{self, Listing, Source, find};
use super::name::{Name, Place};
use super::search::{self, Search};
use crate::bounds::MAX_SMALL_FILE;
use crate::effects::Step;
use crate::shell::programs::{Prints, Role, Trait};
use crate::shell::{Command, Word};
use crate::text::paths;
use crate::world::Files;

/// How many commands of a pipe are followed back.
const MAX_DEPTH: usize = 16;

/// The paths in what a command prints.
#[derive(Clone, Default)]
pub struct Paths {
    form: Form,
    pub(super) listings: Vec<Listing>,
    /// There are no others.
    pub(super) are_all: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Form {
    #[default]
    Unknown,
    /// The whole text of the files that are the listings' roots.
    Text,
    /// A path on each line.
    Lines,
    /// A path on each line among other things, as in `git status -s` and `grep -n`.
    Records,
}

/// What `xargs`, `find -exec`, `fd -x` or `parallel` gives to the command that it runs.
pub struct Feed {
    pub(super) paths: Paths,
    /// The word that each path takes the place of, usually `{}`.
    pub(super) placeholder: String,
    /// The paths are added to the end of the command instead.
    pub(super) appends: bool,
    /// A shell stands between, so the paths may also be its `$1`.
    pub(super) through_shell: bool,
}

impl Feed {
    pub fn lists_paths(&self) -> bool {
        !self.paths.listings.is_empty()
    }
}

impl Paths {
    fn all(form: Form, listings: Vec<Listing>) -> Paths {
        Paths { form, listings, are_all: true }
    }

    fn in_files(files: Vec<Name>, reader: Step) -> Paths {
        let place = Place::of(reader);
        let lines = |file| Listing { source: Source::Lines, ..Listing::of_name(file, &place) };
        Paths::all(Form::Text, files.into_iter().map(lines).collect())
    }

    /// For a command that takes each line for a path.
    fn into_operands(self) -> Paths {
        if self.form == Form::Records { Paths::default() } else { self }
    }

    /// The files on this machine whose text it is.
    fn into_files(self) -> Vec<String> {
        let files = self.listings.iter().filter(|file| self.form == Form::Text && !file.place.remote);
        files.map(|file| paths::resolve(&file.place.folder, &file.root.text)).collect()
    }
}

impl Step<'_> {
    /// The files whose text is its standard input, by `< file` or `cat file |`.
    pub fn input_files(self) -> Vec<String> {
        input(self, 0).into_files()
    }

    /// The same for a word such as `"$(cat file)"`.
    pub fn files_in(self, word: &Word) -> Vec<String> {
        word.sources.iter().flat_map(|source| output(self.other(*source), 0).into_files()).collect()
    }

    /// Its standard input, where that is known.
    pub fn input_text(self) -> Option<String> {
        match &self.command().stdin {
            Some(text) => Some(text.as_str().to_owned()),
            None => self.input_files().iter().map(|file| self.text_of(file)).reduce(|a, b| Some(a? + &b?))?,
        }
    }

    /// What a file holds by the time that it runs.
    pub fn text_of(self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&self.disk().read(path).ok()?).into_owned())
    }

    /// As much of that as the agent wrote, in this line or in its session. Any other file is the team's, and is not opened.
    pub fn own_text(self, path: &str) -> Option<String> {
        let (disk, call) = (self.disk(), self.call);
        let (written, origin) = (disk.written(path), disk.origin(path));
        let origin = origin.as_deref().unwrap_or(path);
        let is_kept = written.as_ref().is_none_or(|written| written.are_added);
        let is_own = is_kept && call.host.files.entry(origin).is_some() && call.written_in_session(origin);
        let before =
            is_own.then(|| call.host.files.read_at_most(origin, MAX_SMALL_FILE).ok()).flatten().unwrap_or_default();
        let text = String::from_utf8_lossy(&before).into_owned() + &written.map(|it| it.text()).unwrap_or_default();
        (!text.is_empty()).then_some(text)
    }

    /// The paths in `$(find …)`, or in a variable that a loop or `read` fills from them.
    pub fn paths_in(self, word: &Word) -> Option<Paths> {
        let [source] = word.sources[..] else { return None };
        let source = self.other(source);
        let paths = if source.command().stores_input() { fed_by(source, 0) } else { output(source, 0) };
        Some(paths.into_operands()).filter(|paths| !paths.listings.is_empty())
    }

    /// The `xargs`, `find` or the like that gives it more words.
    pub fn feeder(self) -> Option<Self> {
        self.wrappers().find(|wrapper| wrapper.command().arguments().usage.has(Trait::Feeds))
    }

    /// `None` if nothing feeds it.
    pub fn feed(self) -> Option<Feed> {
        feed(self, 0)
    }
}

fn feed(step: Step, depth: usize) -> Option<Feed> {
    let command = Some(step.command()).filter(|command| command.fed)?;
    let feeder = step.feeder()?;
    let between: Vec<Step> = step.wrappers().take_while(|wrapper| wrapper.index != feeder.index).collect();
    let through_shell = between.iter().any(|wrapper| !wrapper.command().is_wrapper);

    let arguments = feeder.command().arguments();
    let is_find = arguments.name == "find";
    let listings = if is_find {
        let others = &step.line.commands[feeder.index..between.last().unwrap_or(&step).index];
        let earlier = others.iter().filter(|other| other.wrapped_by == Some(feeder.index)).count();
        Some(find::listings(&feeder.command().args, &arguments, &Place::of(feeder), find::Action::Exec(earlier)))
    } else {
        listing::printed_by(feeder, &arguments)
    };
    let named = arguments.flag_value(&["-I", "-J"]).filter(|_| listings.is_none());
    let placeholder = named.unwrap_or("{}").to_owned();
    let is_placed = command.args.iter().any(|word| word.value.contains(&placeholder) || word.value.contains("{.}"));
    let appends = !is_placed && !through_shell && named.is_none() && !is_find;
    let paths = listings.map_or_else(|| fed_by(feeder, depth), |listings| Paths::all(Form::Lines, listings));
    Some(Feed { paths, placeholder, appends, through_shell })
}

/// The paths that a command takes from its standard input, from a file, or after the `:::` of `parallel`.
fn fed_by(reader: Step, depth: usize) -> Paths {
    let (command, place, given) = (reader.command(), Place::of(reader), given(reader, depth));
    let names: Vec<Name> = match (command.args.iter().position(|word| word.value == ":::"), &command.stdin) {
        (Some(at), _) => command.args[at + 1..].iter().flat_map(|word| Name::all_of(word, 0)).collect(),
        (_, Some(text)) if given.form == Form::Unknown => {
            text.as_str().split_whitespace().map(Name::as_written).collect()
        }
        _ => return given.into_operands(),
    };
    Paths::all(Form::Lines, names.into_iter().map(|name| Listing::of_name(name, &place)).collect())
}

/// The files that it names, or else its standard input.
fn given(step: Step, depth: usize) -> Paths {
    let files = Name::with_role(step.command(), Role::Read);
    if files.iter().all(|file| file.text == "-") { input(step, depth) } else { Paths::in_files(files, step) }
}

fn input(step: Step, depth: usize) -> Paths {
    let command = step.command();
    // In `ssh host bash < setup.sh`, the file is opened for `ssh`.
    let mut readers = std::iter::once(step).chain(step.wrappers().take(1).filter(|_| command.remote));
    let writer = match readers.find_map(|it| Some((it, it.command().redirects.iter().rfind(|it| it.reads())?))) {
        Some((_, redirect)) if redirect.target.value.starts_with("<(") => redirect.target.sources.first().copied(),
        Some((reader, redirect)) => {
            let opener = reader.wrappers().next().filter(|_| reader.command().remote).unwrap_or(reader);
            return Paths::in_files(Name::all_of(&redirect.target, 0), opener);
        }
        None => command.piped_from,
    };
    writer.filter(|_| depth < MAX_DEPTH).map(|writer| output(step.other(writer), depth + 1)).unwrap_or_default()
}

fn output(step: Step, depth: usize) -> Paths {
    let (command, arguments) = (step.command(), step.command().arguments());
    let (usage, search) = (&arguments.usage, Search::of(step));
    if let Some(search) = search.as_ref().filter(|search| !search.roots.is_empty() || command.fed) {
        let fed = feed(step, depth + 1).map(|feed| feed.paths);
        let are_all = fed.as_ref().is_none_or(|paths| paths.are_all);
        let form = match search.prints {
            search::Prints::Lines if are_all && !search.only_matching => Form::Records,
            search::Prints::Lines | search::Prints::NoText => return Paths::default(),
            _ => Form::Lines,
        };
        Paths { form, listings: listing::searched(step, search, fed.map(|paths| paths.listings)), are_all }
    } else if let Some(listings) = listing::printed_by(step, &arguments) {
        Paths::all(if arguments.name == "git status" { Form::Records } else { Form::Lines }, listings)
    } else if command.passes_input_on() {
        given(step, depth)
    } else if usage.has(Trait::Filter) && matches!(usage.prints, Some(Prints::Content | Prints::Matches)) {
        filtered(given(step, depth), step.command(), search.as_ref())
    } else {
        Paths::default()
    }
}

/// What is left after a filter. Only a search is tried on the paths, and any other filter may let them all through.
fn filtered(mut paths: Paths, filter: &Command, search: Option<&Search>) -> Paths {
    if paths.form == Form::Unknown {
        return paths;
    }
    let only_chooses =
        search.map_or(filter.arguments().usage.has(Trait::ChoosesLines), |it| it.shows_lines() && !it.only_matching);
    let narrowing = search.filter(|search| only_chooses && search.context == (0, 0));
    let test = narrowing.and_then(|search| Some((Rc::new(search.matcher()?), search.inverted)));
    let mentions = |sign: &str| filter.args.iter().any(|word| word.value.replace('\\', "").contains(sign));
    if paths.form != Form::Records {
        // After a filter that rewrites its lines, a pattern is not about the paths as they were listed.
        paths.listings.iter_mut().filter(|_| paths.are_all).for_each(|listing| listing.filters.extend(test.clone()));
        return Paths { form: Form::Lines, are_all: paths.are_all && only_chooses, ..paths };
    }
    if mentions("??") {
        // Whether `awk '$1 != "??"'` or `sed '/^??/d'` keeps the untracked files or the others is not worked out.
        let is_inverted = search.map(|search| search.inverted).or((!mentions("!") && !mentions("/d")).then_some(false));
        paths.listings.retain(|listing| is_inverted.is_none_or(|it| it == (listing.source == Source::Changed)));
    } else if !mentions("^") && !mentions(" ") {
        // Of a status, it is then about the names, and not about the letters before them.
        let of_status =
            paths.listings.iter_mut().filter(|it| matches!(it.source, Source::Changed | Source::Untracked(_)));
        of_status.for_each(|listing| listing.filters.extend(test.clone()));
    }
    // Whatever rewrites records is there to cut the paths out of them.
    Paths::all(if only_chooses { Form::Records } else { Form::Lines }, paths.listings)
}
