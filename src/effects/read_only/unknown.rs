//! Words whose value the line does not give: globs, substitutions, and what `xargs` or `find -exec` add.
//!
//! Such a word could be `-delete`, a second file for `uniq` to write, or the name of a key. So it is accepted only
//! where that cannot be. In `git diff $(git merge-base HEAD main)` it is the output of a command that prints a hash.

use super::{Judge, require};
use crate::bounds::MAX_VALUES;
use crate::effects::Step;
use crate::shell::programs::{self, Arguments, Doubt, Prints, Role, Trait, Value};
use crate::shell::{Command, Values, Word};
use crate::world::glob;

/// Stands for an operand that is only known when the command runs.
const SOME_NAME: &str = "name";
const MAX_LISTED: usize = 5000;
const UNKNOWN_SCRIPT: Doubt = "its verb or its script is not known";
const UNKNOWN_FILES: Doubt = "which files it shows is not known";

fn is_unknown(word: &Word) -> bool {
    matches!(word.values(), Values::Unknown { .. })
}

/// `<(sort a)` is the name of a pipe, and `sort a` is a command of the line.
fn is_pipe(word: &Word) -> bool {
    word.computed && word.value.starts_with("<(") && word.value.ends_with(')')
}

impl Judge<'_> {
    /// Judges each way in which a command's words may turn out.
    pub(super) fn words(&self, index: usize, arguments: &Arguments<'_>) -> Result<(), Doubt> {
        let command = &self.line.commands[index];
        let is_indirect = |word: &Word| word.computed && word.value.contains("${!");
        require(!command.args.iter().any(is_indirect), "which variable it expands is not known")?;
        let is_literal = !command.fed && !command.args.iter().any(|word| word.computed || word.glob);
        if is_literal || !arguments.may_only_read() || arguments.is_safe_with_any_words() {
            return self.arguments(index, arguments);
        }

        // The words of a command that it runs are judged with that command.
        let inner = arguments.values().filter(|value| matches!(value.role, Role::Command | Role::Exec));
        let end =
            |first: Value| if first.role == Role::Exec { arguments.exec_end(first.word) } else { command.args.len() };
        let inner: Vec<_> = inner.map(|first| first.word..end(first)).collect();
        let own_words = command.args.iter().enumerate().filter(|(at, _)| !inner.iter().any(|words| words.contains(at)));
        let (mut may_grow, mut variants) = (command.fed, 1usize);
        for (at, word) in own_words.filter(|(_, word)| !is_pipe(word)) {
            if is_unknown(word) {
                self.unknown_word(index, arguments, at)?;
            } else if word.glob {
                self.glob(command, word)?;
            }
            may_grow |= word.glob || is_unknown(word) && word.may_split;
            variants = variants.saturating_mul(word.candidates().len().max(1));
        }
        let is_source = |value: &Value| matches!(value.role, Role::Source | Role::Query);
        require(arguments.values().filter(is_source).all(|value| !command.args[value.word].computed), UNKNOWN_SCRIPT)?;
        require(variants <= MAX_VALUES, "its words have too many values")?;
        if command.fed {
            self.fed(index, arguments)?;
        }

        // A word with known values is judged by those, not as it is written.
        let has_values = command.args.iter().any(|word| word.computed && !word.candidates().is_empty());
        let written = usize::from(has_values && !command.args.iter().any(is_unknown));
        for variant in command.variants().iter().skip(written) {
            self.arguments(index, variant)?;
            if may_grow && inner.is_empty() {
                let longer = variant.words().iter().copied().chain([SOME_NAME, SOME_NAME]).collect();
                self.arguments(index, &self.call.config.programs.read(&command.program, longer))?;
            }
        }
        Ok(())
    }

    fn unknown_word(&self, index: usize, arguments: &Arguments<'_>, at: usize) -> Result<(), Doubt> {
        let word = &self.line.commands[index].args[at];
        let Values::Unknown { prefix } = word.values() else { return Ok(()) };
        let is_printed =
            arguments.usage.has(Trait::Prints) && (at > 0 || !prefix.is_empty() && !prefix.starts_with('-'));
        if is_printed || arguments.name == "sed" && programs::is_computed_range(&word.value) {
            return Ok(());
        }
        let value = arguments.values().find(|value| value.word == at && value.offset <= prefix.len());
        let value = value.ok_or("an option's name is not known")?;
        require(may_be_unknown(arguments, value), UNKNOWN_SCRIPT)?;

        let is_plain = word.only_sources && word.sources.iter().all(|source| self.prints_plain_words(*source));
        let is_value_of_option = !arguments.operand_values().iter().any(|operand| operand.word == at);
        let cannot_be_option = !word.may_split && (is_value_of_option || !prefix.is_empty());
        // It names no file to show and no folder to work in.
        let is_mere_text = matches!(value.role, Role::Text | Role::Pattern | Role::List);
        require(is_plain || cannot_be_option && is_mere_text, "a word may turn out to be an option")?;

        let prints_folder =
            |source: &usize| self.line.commands[*source].arguments().usage.prints == Some(Prints::Folder);
        let is_in_tools_folder = is_plain && !word.sources.is_empty() && word.sources.iter().all(prints_folder);
        let is_tools_file = is_in_tools_folder && !word.value.contains("..");
        let shows_it = value.role.reads() && shows_content(arguments);
        require(!shows_it || is_tools_file || self.knows_its_files(index), UNKNOWN_FILES)
    }

    /// `xargs` or `find -exec` gives it more words.
    fn fed(&self, index: usize, arguments: &Arguments<'_>) -> Result<(), Doubt> {
        let feeds_plain_words = self.call.step(index).and_then(Step::feeder).is_some_and(|feeder| {
            let lists = feeder.command().arguments().usage.prints == Some(Prints::Names);
            !feeder.command().fed && (lists || self.is_piped_plain_words(feeder.index))
        });
        require(feeds_plain_words, "what it is fed may turn out to be an option")?;

        let mut filled_in = arguments.values().filter(|value| arguments.text(*value).contains("{}"));
        require(filled_in.all(|value| may_be_unknown(arguments, value)), UNKNOWN_SCRIPT)?;
        let lacks_script = arguments.usage.has(Trait::Computes) && arguments.with_role(Role::Pattern).next().is_none();
        require(!lacks_script, UNKNOWN_SCRIPT)?;
        let reads_files = arguments.usage.operands.iter().any(|(role, _)| role.reads());
        require(!reads_files || !shows_content(arguments) || self.knows_its_files(index), UNKNOWN_FILES)
    }

    fn knows_its_files(&self, index: usize) -> bool {
        let targets = self.call.targets(index);
        !targets.is_empty() && targets.iter().all(|target| target.is_complete(self.call))
    }

    /// Whether a command prints only names, hashes or numbers.
    fn prints_plain_words(&self, index: usize) -> bool {
        let command = &self.line.commands[index];
        let arguments = command.arguments();
        if matches!(arguments.usage.prints, Some(Prints::Names | Prints::Summary | Prints::Folder)) {
            return !self.runs_a_command(index);
        }
        let reads_file = arguments.values().any(|value| value.role.reads());
        let passes_on =
            arguments.usage.has(Trait::Filter) && !arguments.usage.has(Trait::Recursive) || command.program == "read";
        passes_on && !reads_file && !command.fed && self.is_piped_plain_words(index)
    }

    fn is_piped_plain_words(&self, index: usize) -> bool {
        let command = &self.line.commands[index];
        let mut feeders = self.line.feeders(index).peekable();
        let is_redirected = command.redirects.iter().any(|redirect| redirect.operator.starts_with('<'));
        let is_plain = |feeder: usize| feeder < index && self.prints_plain_words(feeder);
        !is_redirected && feeders.peek().is_some() && feeders.all(is_plain)
    }

    /// A glob is an option if it matches a file with a name such as `-delete`.
    fn glob(&self, command: &Command, word: &Word) -> Result<(), Doubt> {
        const DOUBT: Doubt = "a glob may turn out to be an option";
        for pattern in word.candidates() {
            // In zsh, `*(e:…:)` runs a command.
            require(!pattern.ends_with(')'), DOUBT)?;
            if pattern.starts_with('-') {
                require(pattern.split_once('=').is_some_and(|(name, _)| !glob::is_glob(name)), DOUBT)?;
            } else if pattern.starts_with(['*', '?', '[']) {
                let folder = command.cwd.as_deref().ok_or(DOUBT)?;
                let entries = self.call.host.files.entries(folder, MAX_LISTED).unwrap_or_default();
                require(entries.len() < MAX_LISTED && !entries.iter().any(|entry| entry.name.starts_with('-')), DOUBT)?;
            }
        }
        Ok(())
    }
}

fn may_be_unknown(arguments: &Arguments<'_>, value: Value) -> bool {
    let is_script = value.role == Role::Pattern && arguments.usage.has(Trait::Computes);
    !is_script && !value.role.runs() && value.role != Role::Verb
}

fn shows_content(arguments: &Arguments<'_>) -> bool {
    !matches!(arguments.usage.prints, Some(Prints::Names | Prints::Summary | Prints::Nothing))
}
