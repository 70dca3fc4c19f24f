//! What one command prints of the secrets in its reach: those in its words, its input and its files, and those that it
//! fetches itself.

use super::stream::Stream;
use super::{Flow, filters, git, reading, searching, variables};
use crate::effects::Step;
use crate::effects::files::Via;
use crate::effects::files::search::Search;
use crate::facts::secrets::{Kind, risk};
use crate::shell::inline::Data;
use crate::shell::programs::{Arguments, Prints, Role, Trait, Value};
use crate::shell::{Dialect, listed};
use crate::text::paths;
use crate::world::event::Change;

/// The secrets that a command is given, by how it gets them.
#[derive(Default)]
struct Given {
    /// Its input, and what `diff <(env) old.txt` reads as a file.
    input: Vec<Stream>,
    /// With `<`.
    redirected: Vec<Stream>,
    operands: Vec<Stream>,
    /// By inline Python or the like.
    opened: Vec<Stream>,
    /// An option's file, as in `--env-file .env`, is for the program itself unless that is a filter.
    in_options: Vec<Stream>,
}

impl Flow {
    /// The streams in a command's output.
    pub(super) fn printed_by(&mut self, step: Step) -> Vec<Stream> {
        let (call, command, arguments) = (step.call, step.command(), &step.command().arguments());
        let (usage, in_words) = (&arguments.usage, self.in_words(step));
        if usage.has(Trait::Prints) {
            let takes_input = command.fed || command.dialect == Dialect::PowerShell && command.args.is_empty();
            let assigns = command.program == "printf" && arguments.has_flag(&["-v"]);
            let input = if takes_input { self.input(step) } else { Vec::new() };
            return if assigns { Vec::new() } else { [in_words, input].concat() };
        }
        if let Some(streams) = self.environment.printed_by(step, arguments) {
            return streams;
        }
        if usage.prints == Some(Prints::Credential) && !arguments.has_flag(&["--help"]) {
            return vec![printed_token(step, arguments)];
        }
        if command.is_wrapper {
            if usage.has(Trait::Sends) {
                self.send(step, &[self.input(step), self.given_to(step, arguments).redirected].concat());
            }
            return Vec::new();
        }
        let search = Search::of(step);
        let hides_text = matches!(usage.prints, Some(Prints::Names | Prints::Summary | Prints::Nothing));
        if search.as_ref().map_or(hides_text, |search| !search.shows_lines()) {
            return Vec::new();
        }
        let filtered = |stream: Stream| match &search {
            Some(search) => filters::searched(call, search, &stream),
            None => filters::apply(step, arguments, stream),
        };
        let mut printed = Vec::from_iter(git::printed_by(step).into_iter().map(filtered));
        printed.extend(searching::in_folders(step, arguments, search.as_ref()));
        printed.extend(self.environment.printed_by_source(step));
        let mut given = self.given_to(step, arguments);
        if search.as_ref().is_some_and(|search| searching::takes_only_source(call, search)) {
            given.operands.retain(Stream::holds_secret);
        }
        if usage.has(Trait::Sends) {
            printed.extend(self.log_of_request(step, arguments));
            // One value in a header is what it is for, and a whole file of settings is not.
            let whole_files = in_words.into_iter().filter(Stream::is_whole_file).collect();
            self.send(step, &[given.input, given.redirected, whole_files, risk::uploaded(step, arguments)].concat());
        } else if arguments.with_role(Role::Target).next().is_none() {
            let passed = if search.is_some() || is_filter(step, arguments) {
                [given.input, given.redirected, given.operands, given.opened, given.in_options].concat()
            } else {
                self.hand_to_program(step, arguments, given)
            };
            printed.extend(passed.into_iter().map(filtered));
        }
        printed
    }

    /// The secrets in a command's words. The shell itself may trace them, or export them.
    fn in_words(&mut self, step: Step) -> Vec<Stream> {
        let command = step.command();
        let streams: Vec<Stream> = command.args.iter().flat_map(|word| self.in_word(step, word)).collect();
        // A program may repeat its arguments in an error message.
        self.has_doubt |= !streams.is_empty() && !matches!(command.program.as_str(), "test" | "[" | "[[");
        self.has_doubt |= command.args.iter().any(|word| variables::takes_start_of_secret(step, word));
        if !streams.is_empty() && !command.is_wrapper && self.environment.is_traced(step) {
            self.show(&streams, Some(step.index));
        }
        self.environment.follow(command, &streams);
        streams
    }

    fn given_to(&self, step: Step, arguments: &Arguments<'_>) -> Given {
        let mut given = Given { input: self.input(step), ..Given::default() };
        let substitutions = step.command().args.iter().filter(|word| word.value.starts_with("<("));
        given.input.extend(substitutions.flat_map(|word| self.in_word(step, word)));
        for target in step.targets().iter().filter(|target| target.change == Change::Read) {
            let written = target.path.as_deref().and_then(|path| self.written_to(step, path));
            let streams = written.unwrap_or_else(|| reading::of_target(step.call, target));
            let is_operand = |value: &Value| value.role == Role::Read && arguments.text(*value) == target.word;
            match target.via {
                _ if streams.is_empty() => {}
                Via::Redirection => given.redirected.extend(streams),
                Via::Source => given.opened.extend(streams.iter().map(Stream::scrambled)),
                Via::Listing => given.operands.extend(streams),
                _ if arguments.operand_values().iter().any(is_operand) => given.operands.extend(streams),
                _ => given.in_options.extend(streams),
            }
        }
        given
    }

    /// Of all that a program which is no filter is given, what comes out of it again.
    fn hand_to_program(&mut self, step: Step, arguments: &Arguments<'_>, given: Given) -> Vec<Stream> {
        // `source .env`
        if arguments.usage.has(Trait::Here) {
            let script = arguments.with_role(Role::File).next().map(|file| paths::resolve(step.folder(), file));
            let script = script.filter(|path| self.written_to(step, path).is_none());
            let loaded = script.and_then(|path| reading::named(step.call, &path));
            loaded.iter().chain(&given.input).for_each(|stream| self.environment.load(stream));
            if self.environment.is_traced(step) {
                self.show(loaded.as_slice(), Some(step.index));
            }
        }
        self.save(step, &given.input);
        self.has_doubt |= !(given.input.is_empty() && given.redirected.is_empty() && given.in_options.is_empty());
        let read = [given.input, given.redirected, given.opened].concat();
        let has_secrets = !(read.is_empty() && given.operands.is_empty());
        if has_secrets && variables::shown_by_source(step.command(), |_| true).contains(&Data::Input) {
            return read;
        }
        // The table does not say what it prints, so it may well print the files that it is about.
        if arguments.usage.has(Trait::DryRun) { Vec::new() } else { given.operands }
    }

    /// The log that `curl -v` and its like write of a request repeats the secrets in it. This is the part of the log
    /// that goes into the command's output. The rest is shown at once, unless it is redirected.
    fn log_of_request(&mut self, step: Step, arguments: &Arguments<'_>) -> Vec<Stream> {
        let command = step.command();
        let (has_headers, has_all) = (arguments.usage.has(Trait::LogsHeaders), arguments.usage.has(Trait::LogsRequest));
        let bodies = arguments.flag_values(listed::BODY_OPTIONS);
        let mut lines = Vec::new();
        for word in command.args.iter().filter(|word| has_all || has_headers && !bodies.contains(&&*word.value)) {
            let header = word.value.split_once(": ").map_or("Authorization", |(name, _)| name);
            let start = format!("> {header}: Bearer ");
            lines.extend(self.in_word(step, word).iter().map(|stream| stream.in_line(&start)));
        }
        let errors = command.redirects.iter().rfind(|it| it.descriptor == Some(2) || it.operator == "&>");
        if has_headers && errors.is_none() {
            self.show(&lines, Some(step.index));
        }
        if has_all || errors.is_some_and(|redirect| redirect.operator == ">&") { lines } else { Vec::new() }
    }
}

/// Whether it passes on what it reads. `$(<file)` has no program.
fn is_filter(step: Step, arguments: &Arguments<'_>) -> bool {
    matches!(arguments.usage.prints, Some(Prints::Content | Prints::Matches))
        || step.command().stores_input()
        || step.command().program.is_empty()
        || arguments.with_role(Role::Module).any(|module| module == "json.tool")
}

/// It is named by the command's program and verbs. Later words could be a secret themselves.
fn printed_token(step: Step, arguments: &Arguments<'_>) -> Stream {
    let is_verb = |word: &&str| word.bytes().all(|byte| byte.is_ascii_lowercase() || b"-:".contains(&byte));
    let words = [step.command().program.as_str()].into_iter().chain(arguments.operands().take_while(is_verb).take(2));
    Stream::of_value(Kind::Token, &Vec::from_iter(words).join(" "), !git::fills_in_test_login(step))
}
