//! Puts what each lister prints in terms of a [`Listing`].

use std::rc::Rc;

use super::find::{self, Action};
use super::{Listing, Source, Test, or_here};
use crate::bounds::MAX_SMALL_FILE;
use crate::effects::files::name::{Name, Place};
use crate::effects::files::search::{Prints, Search};
use crate::effects::git::{GitCommand, Pathspecs};
use crate::effects::{Call, Step};
use crate::shell::Command;
use crate::shell::programs::{Arguments, Role, Trait};
use crate::text::paths;
use crate::world::git::few_paths;
use crate::world::{Ignored, Kind, Untracked};

/// `None` if the command is no lister, or what it lists is not known.
pub fn printed_by(step: Step, arguments: &Arguments) -> Option<Vec<Listing>> {
    let (command, place) = (step.command(), &Place::of(step));
    match arguments.name.as_str() {
        "find" => Some(find::listings(&command.args, arguments, place, Action::Print)).filter(|it| !it.is_empty()),
        "fd" => Some(find::of_fd(command, arguments, place)),
        "ls" if !arguments.has_flag(&["-l", "-R", "-F", "-s", "-i", "-Q"]) => {
            Some(or_here(Name::with_role(command, Role::List)).map(|root| of_ls(root, arguments, place)).collect())
        }
        _ if arguments.usage.has(Trait::Prints) => Some(
            printed_words(command)?.into_iter().flat_map(each_path).map(|it| Listing::of_name(it, place)).collect(),
        ),
        _ => of_git(&GitCommand::of(step)?, place),
    }
}

fn of_ls(root: Name, arguments: &Arguments, place: &Place) -> Listing {
    let names_hidden = root.text.contains("/.") || root.text.starts_with('.') && root.glob;
    let hidden = (!names_hidden && !arguments.has_flag(&["-a", "-A", "-f"])).then(|| Test::Name(".*".to_owned()));
    let (test, depth) =
        (Test::selecting(Vec::new(), Vec::from_iter(hidden)), usize::from(!arguments.has_flag(&["-d"])));
    let listing = Listing::new(root, place, Source::Disk(Ignored::Last), test, depth..=depth);
    Listing { names_only: depth > 0, marks_folders: arguments.has_flag(&["-p"]), ..listing }
}

/// The words of `echo`, or those of `printf`, each in its format. `None` if that is not sure to keep them apart.
fn printed_words(command: &Command) -> Option<Vec<Name>> {
    let mut words = Name::with_role(command, Role::Text);
    if command.program == "printf" && words.first()?.text.contains('%') {
        let format = words.remove(0).text;
        let (before, after) = format.split_once("%s").filter(|_| format.matches('%').count() == 1)?;
        words.iter_mut().for_each(|word| word.text = [before, &word.text, after].concat());
    }
    Some(words)
}

/// A reader may take a whole line for a path, or each of its words, as `xargs` does.
fn each_path(name: Name) -> Vec<Name> {
    let text = name.text.replace("\\n", "\n").replace("\\0", "\n");
    let words = text.lines().filter(|line| name.known && line.contains(' ')).flat_map(str::split_whitespace);
    text.lines().chain(words).filter(|it| !it.is_empty()).map(|it| Name { text: it.to_owned(), ..name }).collect()
}

/// `git ls-files`, `git diff --name-only`, or a short status whose letters are cut off.
fn of_git(git: &GitCommand, place: &Place) -> Option<Vec<Listing>> {
    let untracked = |all| Source::Untracked(if all { Untracked::WithIgnored } else { Untracked::List });
    let (sources, words) = match git.verb {
        "diff" if git.has(&["--name-only"]) => {
            let (revisions, words) = git.revisions_and_paths();
            // Against another revision, it is not known what differs.
            revisions.iter().all(|word| word.value == "HEAD").then(|| (vec![Source::Changed], words))?
        }
        "status" if git.has(&["-s", "--short", "--porcelain"]) => {
            (vec![Source::Changed, untracked(git.has(&["--ignored"]))], &git.operands[..])
        }
        "ls-files" if !git.has(&["--stage", "-t", "-v"]) => {
            let options = [
                (untracked(!git.has(&["--exclude-standard"]) || git.has(&["-i"])), ["--others", "-o"]),
                (Source::Changed, ["--modified", "-m"]),
                (Source::Deleted, ["--deleted", "-d"]),
                (Source::Tracked, ["--cached", "-c"]),
            ];
            let asked: Vec<Source> = options.iter().filter(|(_, flags)| git.has(flags)).map(|it| it.0).collect();
            (if asked.is_empty() { vec![Source::Tracked] } else { asked }, &git.operands[..])
        }
        _ => return None,
    };
    let names: Vec<Name> = words.iter().flat_map(|word| Name::all_of(word, 0)).collect();
    Some(sources.into_iter().flat_map(|source| pathspec(git.step.call, &names, place, source)).collect())
}

/// The files of `source` that git's pathspecs select. With none, all beneath the current folder.
pub fn pathspec(call: &Call, names: &[Name], place: &Place, source: Source) -> Vec<Listing> {
    let root = call.host.git.root(&place.folder).unwrap_or_else(|| place.folder.to_string());
    let mut specs = Pathspecs::new(&root, &place.folder);
    names.iter().for_each(|name| specs.add(call, &name.starred(), name.glob));
    let specs = specs.or_here();
    let starts = specs.starts();
    let asked: Rc<[String]> = few_paths(&starts).into_iter().map(str::to_owned).collect();

    let narrow_or_broad = if specs.has_globs() { Test::Narrow } else { Test::Broad };
    let mut tests =
        vec![narrow_or_broad(Rc::new(move |entry| Some(specs.matches(paths::relative(entry.path, &specs.root)?))))];
    // Git names an untracked folder, but never a tracked one.
    if !matches!(source, Source::Untracked(_)) {
        tests.push(Test::broad(|entry| Some(entry.kind != Kind::Folder)));
    }
    let test = Test::selecting(tests, Vec::new());
    let listing = |start: &String| {
        let start = Name::from_place(&paths::resolve(&root, start), place);
        Listing { asked: asked.clone(), ..Listing::new(start, place, source, test.clone(), 0..=usize::MAX) }
    };
    starts.iter().map(listing).collect()
}

/// The files in which a search finds something, among those that it is `fed`, if any.
pub fn searched(step: Step, search: &Search, fed: Option<Vec<Listing>>) -> Vec<Listing> {
    if let Some(mut listings) = fed {
        let found = is_found_by(search);
        listings.iter_mut().for_each(|listing| listing.test.require(&found));
        return listings;
    }
    let (place, options) = (Place::of(step), search.clone());
    let is_out_of_reach = Test::broad(move |entry| {
        Some(!entry.relative.is_empty() && !options.selects(entry.path, entry.kind == Kind::Folder))
    });
    let test = Test::selecting(vec![Test::kind(Kind::File), is_found_by(search)], vec![is_out_of_reach]);
    let on_disk = Source::Disk(if search.respects_ignore { Ignored::Skip } else { Ignored::Last });
    let source = if search.only_tracked { Source::Tracked } else { on_disk };
    let listing = |root: &String| {
        let text = Name::from_place(root, &place).text;
        let root = Name { glob: text.contains(['*', '?']), ..Name::as_written(&text) };
        Listing::new(root, &place, source, test.clone(), 0..=if search.recursive { usize::MAX } else { 0 })
    };
    search.roots.iter().map(listing).collect()
}

/// The test that a search would print a file's name.
fn is_found_by(search: &Search) -> Test {
    let (prints, matcher) = (search.prints, search.matcher().filter(|_| !search.inverted));
    Test::narrow(move |entry| {
        if prints == Prints::AllNames {
            return Some(true);
        }
        let (matcher, budget) = (matcher.as_ref()?, &entry.call.cache.files.searched);
        let bytes = entry.call.host.files.read_at_most(entry.path, MAX_SMALL_FILE.min(budget.limit() as u64)).ok()?;
        budget.spend(bytes.len());
        Some(matcher.is_match(&String::from_utf8_lossy(&bytes)) != (prints == Prints::OtherNames))
    })
}
