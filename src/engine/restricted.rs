//! Whether a call may do something that the user's own rules in the agent deny or ask about.
//!
//! A client tries those rules on a command as it is written, and leaves the rest to its prompt. An approval skips that
//! prompt, so it must hold back for loops, globs, links and searches. To be wrong here costs only the prompt, so
//! letter case and the order of words do not count, and what is unknown may be anything.

use std::collections::BTreeSet;

use super::names;
use crate::bounds::MAX_LISTED;
use crate::effects::files::Target;
use crate::effects::files::search::Search;
use crate::effects::{Call, File, Step};
use crate::shell::programs::{Arguments, Phrase, Role};
use crate::shell::{Command, Values};
use crate::text::paths;
use crate::world::event::Change;
use crate::world::{self, Entry, Ignored, Kind, Next, Restricted, glob};

/// The first such rule, as it is written.
pub fn first_bypassed(call: &Call) -> Option<String> {
    let restrictions = call.host.kept.once(|| (call.host.restrictions)(&call.event));
    let is_met = |on: &Restricted| match on {
        Restricted::Command(pattern) => call.with_scripts().any(|part| may_run(part, pattern)),
        Restricted::Files { folder, glob, reading } => {
            let files = Files::new(call, folder, glob, *reading);
            call.with_scripts().any(|part| files.may_be_touched(part))
        }
    };
    restrictions.iter().find(|restriction| is_met(&restriction.on)).map(|restriction| restriction.written.clone())
}

/// Only `*` is special, and it stands for any text.
fn fits(pattern: &str, text: &str) -> bool {
    let plain = pattern.replace('\\', "\\\\").replace('?', "\\?").replace('[', "\\[");
    glob::matches_across(&plain.to_lowercase(), &text.to_lowercase())
}

fn may_run(call: &Call, pattern: &str) -> bool {
    let Some(line) = call.script().map(|script| &script.line) else { return false };
    let needed = pattern.strip_suffix(" *").unwrap_or(pattern);
    // A phrase knows the other spellings of options and verbs.
    let phrase = Phrase::parse(needed).ok();
    let is_it = |command: &Command, arguments: &Arguments<'_>| {
        let words = || [command.program.as_str(), &command.path.value].into_iter().chain(arguments.words().to_vec());
        let has = |wanted: &str| words().any(|word| fits(wanted, word));
        let mut wanted = needed.split_whitespace();
        let Some(program) = wanted.next() else { return true };
        let is_program = fits(program, &command.path.value) || fits(paths::basename(program), &command.program);
        let verb =
            arguments.with_role(Role::Verb).next().filter(|_| !command.args.first().is_some_and(|it| it.computed));
        let has_other_verb = verb.is_some() && wanted.clone().next().is_some_and(|it| !it.starts_with('-') && !has(it));
        let is_open =
            command.fed || command.args.iter().any(|it| it.glob || matches!(it.values(), Values::Unknown { .. }));
        command.path.computed
            || is_program && (wanted.all(has) || is_open && !has_other_verb)
            || fits(pattern, &words().skip(1).collect::<Vec<_>>().join(" "))
            || phrase.as_ref().is_some_and(|phrase| phrase.matches(&command.program, arguments))
    };
    fits(pattern, line.text.trim())
        || line.commands.iter().any(|command| {
            fits(pattern, &command.text) || command.variants().iter().any(|arguments| is_it(command, arguments))
        })
}

/// What a glob names, with all that lies beneath it.
struct Files {
    /// Where the glob begins, as it is given and with links resolved. These and the glob are in lower case.
    folders: [String; 2],
    glob: String,
    /// They may not be read either.
    reading: bool,
}

impl Files {
    fn new(call: &Call, folder: &str, glob: &str, reading: bool) -> Files {
        let parts: Vec<&str> = glob.trim_end_matches("/**").split('/').collect();
        let (names, rest) = parts.split_at(parts.iter().take_while(|part| !glob::is_glob(part)).count());
        let folder = paths::resolve(folder, &names.join("/"));
        let folders = [call.real_path(&folder), folder].map(|folder| folder.to_lowercase());
        Files { folders, glob: rest.join("/").trim_end_matches('/').to_lowercase(), reading }
    }

    fn hold(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        self.folders.iter().filter_map(|folder| paths::relative(&path, folder)).any(|rest| {
            let mut above = rest.match_indices('/').map(|(at, _)| &rest[..at]).chain([rest]);
            self.glob.is_empty() || !rest.is_empty() && above.any(|part| glob::matches(&self.glob, part))
        })
    }

    fn may_be_touched(&self, call: &Call) -> bool {
        let counts = |change: Change| self.reading || change != Change::Read;
        let files = call.writes().iter().chain(if self.reading { call.reads() } else { &[] });
        let is_unknown = |target: &Target| counts(target.change) && !target.remote && !target.is_complete(call);
        let may_touch = |step: Step| {
            let may_name = (self.reading || !call.readers().commands.contains(&step.index)) && !step.command().remote;
            step.targets().iter().any(is_unknown)
                || may_name && self.are_named(step)
                || self.reading && (self.are_searched(step) || self.are_shown_by_git(call, step.command()))
        };
        call.steps().any(may_touch) || files.into_iter().any(|file| self.are_reached(call, file))
    }

    /// Not every program is in the table, so any word may be a path, also after `--file=` or `HEAD:`.
    fn are_named(&self, step: Step) -> bool {
        let words = step.command().args.iter().flat_map(|word| word.candidates());
        let mut names = words.flat_map(|word| [word.as_str(), word.rsplit(['=', ':', '@']).next().unwrap_or(word)]);
        let is_held = |path: &str| self.hold(&paths::normalize(path)) || self.hold(&step.call.real_path(path));
        names.any(|name| !name.is_empty() && is_held(&paths::join(step.folder(), name)))
    }

    /// A search that names no folder goes through its own.
    fn are_searched(&self, step: Step) -> bool {
        let Some(search) = Search::of(step).filter(|search| search.recursive) else { return false };
        let (call, follows_links) = (step.call, step.command().arguments().has_flag(names::FOLLOWING_OPTIONS));
        let named = call.reads().iter().filter(|file| file.command == Some(step.index)).map(|file| &file.path);
        let roots: BTreeSet<String> = search.roots.iter().chain(named).map(|root| call.real_path(root)).collect();
        roots.iter().any(|root| self.hold(root) || self.lie_beneath(call, root, Some(&search), follows_links))
    }

    fn are_reached(&self, call: &Call, file: &File) -> bool {
        let real = file.real_path(call);
        let is_searched = || !file.writes && file.command.and_then(|at| Search::of(call.step(at)?)).is_some();
        self.hold(&file.path)
            || self.hold(&real)
            || file.recursive
                && file.is_folder(call)
                && !is_searched()
                && self.lie_beneath(call, &real, None, !file.writes)
    }

    fn lie_beneath(&self, call: &Call, folder: &str, search: Option<&Search>, follows_links: bool) -> bool {
        let may_lead_there = |path: &str| {
            let path = path.to_lowercase();
            self.folders.iter().any(|own| paths::is_within(own, &path) || paths::is_within(&path, own))
        };
        if !follows_links && !may_lead_there(folder) {
            return false;
        }
        let skips = search.is_some_and(|it| it.respects_ignore) && !world::is_ignored(&call.host, folder, true);
        let (ignored, mut is_found) = (if skips { Ignored::Skip } else { Ignored::Include }, false);
        let walked = world::walk(&call.host, folder, MAX_LISTED, ignored, |entry| {
            if is_found || search.is_some_and(|search| !search.selects(entry.path, entry.kind != Kind::File)) {
                return Next::Skip;
            }
            is_found = self.hold(entry.path);
            if follows_links && entry.kind == Kind::Link {
                let real = call.real_path(entry.path);
                let leads_out = !paths::is_within(&real, folder) && call.host.files.entry(&real) == Some(Entry::Folder);
                is_found |= leads_out || self.hold(&real);
            }
            if follows_links || may_lead_there(entry.path) { Next::Continue } else { Next::Skip }
        });
        is_found || !walked.unseen.is_empty()
    }

    /// `git diff` and its like show the text of tracked files that they do not name.
    fn are_shown_by_git(&self, call: &Call, command: &Command) -> bool {
        let arguments = command.arguments();
        let only_names = arguments.has_flag(names::GIT_NAMING_OPTIONS);
        let shows_text = arguments.has_flag(names::GIT_PATCH_OPTIONS)
            || arguments.matches("status --verbose|-v")
            || arguments.operands().next().is_some_and(names::git_showing_verbs) && !only_names;
        if command.program != "git" || command.remote || !shows_text {
            return false;
        }
        let Some(folder) = command.cwd.as_deref() else { return true };
        let Some(root) = call.host.git.root(folder) else { return false };
        // Before `--`, a word may be a branch or a pattern.
        let named = arguments.words().iter().skip_while(|word| **word != "--").skip(1);
        let mut scopes: Vec<String> = named.map(|name| paths::resolve(folder, name)).collect();
        if scopes.is_empty() || scopes.iter().any(|path| call.host.files.entry(path).is_none()) {
            scopes = vec![root.clone()];
        }
        scopes.iter().any(|scope| {
            let tracked = call.host.git.tracked(&root, scope);
            tracked.map_or(true, |files| files.iter().any(|file| self.hold(&paths::join(&root, file))))
        })
    }
}
