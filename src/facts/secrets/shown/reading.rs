//! The streams that come from files: those that a call names, and those that a glob or a listing stands for.

use std::io::ErrorKind;

use super::stream::{About, Guess, Stream, lines_of};
use crate::effects::files::{Target, Via};
use crate::effects::{Call, File, Step};
use crate::facts::secrets::files::{self, Class, Holder};
use crate::facts::secrets::text::settings::Format;
use crate::facts::secrets::{Kind, label};
use crate::text::paths;
use crate::world::glob;

/// A made-up line in the file's format.
fn guess(holder: &Holder, about: About, is_sure: bool) -> Option<Guess> {
    Some(match holder.format() {
        Format::Key => Guess::value(is_sure),
        Format::Data => Guess::setting(about, ": ", is_sure),
        Format::Env | Format::Settings => Guess::setting(about, "=", is_sure),
    })
}

/// A file as it would be printed. `about` says whether the call names it or comes across it.
pub fn of_holder(call: &Call, holder: &Holder, about: About) -> Option<Stream> {
    let (is_named, is_credentials) = (about == About::Named, holder.is_credentials());
    let stream = |lines, guess| Some(Stream::new(Kind::File, &label(call, &holder.path), lines, guess));
    let contents = match holder.read(call) {
        Ok(contents) => contents,
        // One that is named may be made by the same line.
        Err(error) if files::is_missing(&error) && (!is_named || holder.class <= Class::Settings) => return None,
        // A search prints nothing of a binary file.
        Err(error) if error.kind() == ErrorKind::InvalidData && !is_named => return None,
        Err(error) if error.kind() == ErrorKind::IsADirectory && !is_credentials => return None,
        Err(_) => return stream(Vec::new(), guess(holder, About::Unseen, is_credentials && is_named)),
    };
    let guess = match holder.class {
        Class::Credentials if holder.is_shared(call, &contents) => return None,
        Class::Credentials if is_named && holder.is_made_up(call, &contents) => return None,
        // It is guarded whatever it holds.
        Class::Credentials if is_named => guess(holder, about, true),
        // These may hold a secret that was not recognised, which is a reason not to approve.
        Class::Credentials if holder.format() != Format::Key => guess(holder, about, false),
        Class::Suspect if is_named => guess(holder, about, false),
        _ if contents.secrets.is_empty() => return None,
        _ => None,
    };
    stream(lines_of(&contents), guess)
}

/// The same by its absolute path.
pub fn at(call: &Call, path: &str, about: About) -> Option<Stream> {
    of_holder(call, &Holder::at(call, path)?, about)
}

/// The same for a file that may be a link.
pub fn of_file(call: &Call, file: &File, about: About) -> Option<Stream> {
    of_holder(call, &Holder::of(call, file)?, about)
}

pub fn named(call: &Call, path: &str) -> Option<Stream> {
    at(call, path, About::Named)
}

/// A credentials file that the call does not name counts only if a secret is found in it.
pub fn reached(call: &Call, holder: &Holder) -> Option<Stream> {
    of_holder(call, holder, About::Reached).filter(Stream::holds_secret)
}

/// A file that is not on this disk as it will be printed: on another machine, or in git's history.
pub fn elsewhere(call: &Call, name: &str) -> Option<Stream> {
    let is_aimed = glob::is_glob(name) && files::aims_at_credentials(call, name);
    let class = if is_aimed { Class::Credentials } else { files::classify(call, name) };
    let holder = (class >= Class::Suspect).then(|| Holder { path: name.to_owned(), class })?;
    let guess = guess(&holder, About::Unseen, holder.is_credentials());
    Some(Stream::new(Kind::File, &label(call, name), Vec::new(), guess))
}

/// What one word of a command stands for, without what lies beneath folders.
pub fn of_target(call: &Call, target: &Target) -> Vec<Stream> {
    if files::is_source(call, paths::basename(target.path.as_deref().unwrap_or(&target.word))) {
        return Vec::new();
    } else if target.remote {
        return Vec::from_iter(elsewhere(call, &target.word));
    }
    let is_aimed = target.glob && target.path.as_deref().is_some_and(|glob| files::aims_at_credentials(call, glob));
    let is_found = matches!(target.via, Via::Glob | Via::Listing) || target.glob;
    let about = if is_found && !is_aimed { About::Reached } else { About::Named };
    let stream = |file: &File| {
        if target.glob && glob::is_glob(&file.path) { elsewhere(call, &file.path) } else { of_file(call, file, about) }
    };
    let mut streams = Vec::from_iter(target.files(call).iter().filter_map(stream));
    // A listing that finds nothing now or is too large to try, and a device, have no files.
    let has_no_files = target.files(call).iter().all(|file| file.via == Via::Unseen);
    if let Some(path) = target.path.as_deref().filter(|_| has_no_files && (is_aimed || !target.glob)) {
        streams.extend(elsewhere(call, path));
    }
    // In `$(npm root)/a/package.json`, the name that decides is known.
    let has_known_name = target.word.contains('$') && !paths::basename(&target.word).contains(['$', ')']);
    if is_aimed || !target.is_complete(call) && !has_known_name {
        streams.push(Stream::unseen(Kind::File, &target.word, false));
    }
    streams
}

/// Whether it is not known what the program prints, and it has a word that may name a file with secrets.
pub fn gives_secrets_to_unknown_program(step: Step) -> bool {
    let (call, command, programs) = (step.call, step.command(), &step.call.config.programs);
    let is_unknown = !programs.knows(&command.program)
        || command.usage().prints.is_none() && programs.is_users(&command.arguments().name);
    let names_secrets = |word: &String| {
        let name = word.rsplit('=').next().unwrap_or(word);
        let path = paths::resolve(step.folder(), name);
        if glob::is_glob(name) { elsewhere(call, &path).is_some() } else { named(call, &path).is_some() }
    };
    is_unknown && !command.is_wrapper && command.args.iter().flat_map(|word| word.candidates()).any(names_secrets)
}
