//! Follows secrets through a call, to tell showing one from handing it to a program.
//!
//! For `KEY=$(grep STRIPE .env | cut -d= -f2); echo "$KEY"`, in the order in which the commands run:
//!
//! 1. `grep` reads `.env`, and its pattern is tried on the real lines. The one with `STRIPE_KEY` is left.
//! 2. `cut` is tried on that line, and leaves the value.
//! 3. `echo` prints a word into which the output of `cut` flows, and its own output is shown. So `STRIPE_KEY` is.
//!
//! A command that has no secret in its reach costs a look at its program's name and at the names of its files.

use std::collections::HashMap;

use super::builtins::{self, is_name_of_setting, sets_variables, takes_start_of_secret, traces_after};
use super::environment::Environment;
use super::stream::{About, Stream};
use super::{Kind, Secret, filters, git, inline, reading, risk, verbose};
use crate::call::Call;
use crate::call::files::Via;
use crate::call::files::search::Search;
use crate::event::{Change, Effect};
use crate::paths;
use crate::programs::{Arguments, Prints, Role, Trait, Value};
use crate::shell::{Command, Dialect, Line, Output, Word};

/// The most streams that one command passes on. One is enough for a verdict.
const MAX_STREAMS: usize = 32;

#[derive(Default)]
pub(super) struct Outcome {
    pub shown: Vec<Secret>,
    pub sent: Vec<Secret>,
    /// Something that may be a secret is shown, or is handed to a program that may print it.
    pub has_doubt: bool,
}

impl Outcome {
    fn show(&mut self, streams: &[Stream], command: Option<usize>) {
        self.shown.extend(streams.iter().flat_map(|stream| stream.secrets(command)));
        self.has_doubt |= !streams.is_empty();
    }

    /// Only files and the whole environment count. Passing on one variable or token is what they are for.
    fn send(&mut self, streams: &[Stream], command: usize) {
        let streams = streams.iter().filter(|stream| stream.kind != Kind::Variable && stream.kind != Kind::Token);
        let secrets = streams.flat_map(|stream| stream.secrets(Some(command)));
        self.sent.extend(secrets.map(|secret| Secret { kind: Kind::Sent, ..secret }));
    }
}

pub(super) fn follow(call: &Call) -> Outcome {
    let Some(script) = call.script() else { return follow_tool(call) };
    let line = &script.line;
    let environment = Environment { call, loaded: Vec::new(), has_unseen: false };
    let printed = vec![Vec::new(); line.commands.len()];
    let mut flow = Flow {
        call,
        line,
        environment,
        printed,
        written: HashMap::new(),
        is_tracing: false,
        outcome: Outcome::default(),
    };
    let mut turns: Vec<usize> = (0..line.commands.len()).collect();
    turns.sort_by_key(|index| line.commands[*index].order);
    for index in turns {
        flow.run(index);
    }
    flow.outcome
}

fn follow_tool(call: &Call) -> Outcome {
    let mut streams = Vec::new();
    for (index, effect) in call.event.tool().iter().flat_map(|tool| &tool.effects).enumerate() {
        let files = || call.reads().iter().filter(|file| file.effect == Some(index));
        let named =
            || files().filter_map(|file| reading::of_holder(call, &reading::holder_of(call, file)?, About::Named));
        match effect {
            Effect::Read { .. } => streams.extend(named()),
            Effect::Search(given) if given.shows_lines => {
                let search = Search::of_tool(call, given);
                streams.extend(named().map(|stream| filters::searched(&search, search.matcher().as_ref(), &stream)));
                streams.extend(reading::found_by(call, &search));
            }
            _ => {}
        }
    }
    streams.retain(Stream::may_hold_secret);
    let mut outcome = Outcome::default();
    outcome.show(&streams, None);
    outcome
}

struct Flow<'a> {
    call: &'a Call,
    line: &'a Line,
    environment: Environment<'a>,
    /// What each command that has had its turn prints.
    printed: Vec<Vec<Stream>>,
    /// The files whose whole text comes from the line, by path, with the secrets in that text.
    written: HashMap<String, Vec<Stream>>,
    /// After `set -x`, the shell shows each command with its values filled in.
    is_tracing: bool,
    outcome: Outcome,
}

impl Flow<'_> {
    fn run(&mut self, index: usize) {
        let command = &self.line.commands[index];
        let mut streams = self.prints(index, command);
        streams.retain(Stream::may_hold_secret);
        if streams.len() > MAX_STREAMS {
            streams.sort_by_cached_key(|stream| stream.secrets(None).is_empty());
            streams.truncate(MAX_STREAMS);
        }
        let writes_too = command.program == "tee";
        if (writes_too || matches!(command.output, Output::File(_))) && !streams.is_empty() {
            self.save(index, &streams);
        }
        match &command.output {
            Output::Shown if !sets_variables(command) => self.outcome.show(&streams, Some(index)),
            Output::File(redirect)
                if redirect.operator == ">" && (command.printed.is_some() || !streams.is_empty()) =>
            {
                let folder = command.cwd.as_deref().unwrap_or_default();
                self.written.insert(paths::resolve(folder, &redirect.target.value), streams.clone());
            }
            _ => {}
        }
        self.printed[index] = streams;
    }

    /// A copy is safe only where it is guarded as well.
    fn save(&mut self, index: usize, streams: &[Stream]) {
        if risk::writes_unguarded_file(self.call, index) {
            let from_files: Vec<Stream> = streams.iter().filter(|stream| stream.is_from_file()).cloned().collect();
            self.outcome.send(&from_files, index);
        }
    }

    fn is_traced(&self, command: &Command) -> bool {
        self.is_tracing || builtins::is_in_tracing_shell(self.line, command)
    }

    fn in_word(&self, word: &Word, command: &Command) -> Vec<Stream> {
        let is_line_s_own =
            |name: &str| builtins::is_set_in_background(self.line, command, name) && !self.environment.is_set(name);
        let names = word.variables.iter().map(String::as_str).chain(builtins::named_indirectly(self.line, word));
        let variables =
            names.filter_map(|name| self.environment.variable(name, command).filter(|_| !is_line_s_own(name)));
        let flowing = word.sources.iter().flat_map(|source| &self.printed[*source]);
        variables.chain(flowing.filter(|_| !is_name_of_setting(self.line, word)).cloned()).collect()
    }

    /// What comes down its pipe or in its heredoc. A wrapper hands that on to what it runs.
    fn input(&self, index: usize) -> Vec<Stream> {
        let command = &self.line.commands[index];
        let readers = std::iter::successors(Some(index), |index| self.line.commands[*index].wrapped_by);
        let mut feeders: Vec<usize> = readers.flat_map(|reader| self.line.feeders(reader)).collect();
        feeders.dedup();
        let mut streams: Vec<Stream> =
            feeders.iter().flat_map(|feeder| self.printed[*feeder].iter().cloned()).collect();
        for redirect in command.redirects.iter().filter(|redirect| redirect.operator.starts_with('<')) {
            let is_text = redirect.operator == "<<<" || redirect.target.value.starts_with("<(");
            let word = redirect.body.as_ref().or(is_text.then_some(&redirect.target));
            streams.extend(word.into_iter().flat_map(|word| self.in_word(word, command)));
        }
        streams
    }

    fn prints(&mut self, index: usize, command: &Command) -> Vec<Stream> {
        let arguments = command.arguments();
        let in_words: Vec<Stream> = command.args.iter().flat_map(|word| self.in_word(word, command)).collect();
        // A program may repeat its arguments in an error message.
        self.outcome.has_doubt |= !in_words.is_empty() && !matches!(command.program.as_str(), "test" | "[" | "[[");
        self.outcome.has_doubt |= command.args.iter().any(takes_start_of_secret);
        if self.is_traced(command) && !command.is_wrapper {
            self.outcome.show(&in_words, Some(index));
        }
        if command.program == "set" && command.dialect == Dialect::Posix {
            self.is_tracing = traces_after(command, self.is_tracing);
        }
        if matches!(command.program.as_str(), "export" | "eval" | "env") {
            in_words.iter().for_each(|stream| self.environment.load(stream));
        }
        if arguments.usage.has(Trait::Prints) {
            let takes_input = command.fed || command.dialect == Dialect::PowerShell && command.args.is_empty();
            let assigns = command.program == "printf" && arguments.has_flag(&["-v"]);
            let input = if takes_input { self.input(index) } else { Vec::new() };
            return if assigns { Vec::new() } else { [in_words, input].concat() };
        }
        if let Some(streams) = self.environment.printed_by(command, &arguments) {
            return streams;
        }
        if arguments.usage.prints == Some(Prints::Credential) && !arguments.has_flag(&["--help"]) {
            if git::fills_in_test_login(self.line, index) {
                self.outcome.has_doubt = true;
                return Vec::new();
            }
            return vec![Stream::of_value(Kind::Token, &first_words(command, &arguments))];
        }
        let search = Search::of(self.call, index);
        let keeps_text = matches!(arguments.usage.prints, Some(Prints::Names | Prints::Summary | Prints::Nothing));
        if command.is_wrapper || search.as_ref().map_or(keeps_text, |search| !search.shows_lines()) {
            return Vec::new();
        }
        let mut printed = self.comes_across(command, &arguments, search.as_ref());
        let input = self.passed_input(index, command);
        let mut files = self.files(index, &arguments);
        if search.as_ref().is_some_and(reading::takes_only_source) {
            files.operands.retain(|stream| !stream.secrets(None).is_empty());
        }
        if arguments.usage.has(Trait::Sends) {
            if !in_words.is_empty() {
                let log = verbose::log_of(command, &arguments, |word| self.in_word(word, command));
                self.outcome.show(&log.shown, Some(index));
                printed.extend(log.in_output);
            }
            // One value in a header is what it is for, and a whole file of settings is not.
            let is_whole_file = |stream: &Stream| {
                stream.is_whole && stream.guess.as_ref().is_some_and(|guess| guess.about != About::Value)
            };
            let whole_files: Vec<Stream> = in_words.into_iter().filter(is_whole_file).collect();
            let named = risk::uploaded_by(self.call, command, &arguments);
            self.outcome.send(&[input, files.piped, whole_files, named].concat(), index);
        } else if arguments.with_role(Role::Target).next().is_none() {
            let passed = self.passed_on(index, &arguments, search.is_some(), input, files);
            printed.extend(passed.iter().map(|stream| filters::apply(command, &arguments, search.as_ref(), stream)));
        }
        printed
    }

    /// The secrets that a command prints without being handed them.
    fn comes_across(&self, command: &Command, arguments: &Arguments<'_>, search: Option<&Search>) -> Vec<Stream> {
        let call = self.call;
        let mut streams = Vec::new();
        if command.program == "git" {
            let printed = git::printed_by(call, command, arguments);
            streams.extend(printed.iter().map(|stream| filters::apply(command, arguments, search, stream)));
        }
        if let Some(search) = search.filter(|search| search.recursive && !command.remote) {
            streams.extend(reading::found_by(call, search));
        }
        if let Some(folder) =
            command.cwd.as_deref().filter(|_| matches!(command.program.as_str(), "diff" | "colordiff"))
        {
            streams
                .extend(arguments.operands().flat_map(|name| reading::compared(call, &paths::resolve(folder, name))));
        }
        streams.extend(inline::printed_by(command, arguments, &self.environment));
        streams
    }

    /// Its input, and what `diff <(env) old.txt` reads as a file.
    fn passed_input(&self, index: usize, command: &Command) -> Vec<Stream> {
        let substitutions = command.args.iter().filter(|word| word.value.starts_with("<("));
        self.input(index).into_iter().chain(substitutions.flat_map(|word| self.in_word(word, command))).collect()
    }

    fn files(&self, index: usize, arguments: &Arguments<'_>) -> Files {
        let mut files = Files::default();
        for target in self.call.targets(index).iter().filter(|target| target.change == Change::Read) {
            let written = target.path.as_deref().filter(|_| !self.written.is_empty());
            let written = written.and_then(|path| self.written.get(&paths::normalize(path)));
            let streams = written.cloned().unwrap_or_else(|| reading::of_target(self.call, target));
            if streams.is_empty() {
                continue;
            }
            let is_operand = |value: &Value| value.role == Role::Read && arguments.text(*value) == target.word;
            if target.via == Via::Redirection {
                files.piped.extend(streams);
            } else if target.via == Via::Source {
                files.opened.extend(streams.iter().map(Stream::scrambled));
            } else if target.via == Via::Listing || arguments.operand_values().iter().any(is_operand) {
                files.operands.extend(streams);
            } else {
                files.others.extend(streams);
            }
        }
        files
    }

    /// Of all that a command is given, what comes out of it again.
    fn passed_on(
        &mut self,
        index: usize,
        arguments: &Arguments<'_>,
        is_search: bool,
        input: Vec<Stream>,
        files: Files,
    ) -> Vec<Stream> {
        let command = &self.line.commands[index];
        let usage = &arguments.usage;
        // `$(<file)` has no program.
        let is_filter = is_search
            || matches!(usage.prints, Some(Prints::Content | Prints::Matches))
            || sets_variables(command)
            || command.program.is_empty()
            || matches!(command.program.as_str(), "perl" | "ruby") && arguments.has_flag(&["-n", "-p"])
            || arguments.with_role(Role::Module).any(|module| module == "json.tool");
        if is_filter {
            return [input, files.piped, files.operands, files.opened, files.others].concat();
        }
        if usage.has(Trait::Here) {
            let folder = command.cwd.as_deref().unwrap_or(&self.call.event.cwd);
            let script = arguments.with_role(Role::File).next().map(|file| paths::resolve(folder, file));
            let loaded = script
                .filter(|path| !self.written.contains_key(path))
                .and_then(|path| reading::named(self.call, &path));
            loaded.iter().chain(&input).for_each(|stream| self.environment.load(stream));
            if self.is_traced(command) {
                self.outcome.show(loaded.as_slice(), Some(index));
            }
        }
        if !input.is_empty() {
            self.save(index, &input);
        }
        self.outcome.has_doubt |= !(input.is_empty() && files.piped.is_empty() && files.others.is_empty());
        if inline::prints(command, arguments) {
            return [input, files.piped, files.opened].concat();
        }
        // The table does not say what it prints, so it may well print the files that it is about.
        if usage.has(Trait::DryRun) { Vec::new() } else { files.operands }
    }
}

/// The secrets in the files that a command reads, by how it gets them.
#[derive(Default)]
struct Files {
    piped: Vec<Stream>,
    operands: Vec<Stream>,
    /// By inline Python or the like.
    opened: Vec<Stream>,
    /// An option's file, as in `--env-file .env`, is for the program itself unless that is a filter.
    others: Vec<Stream>,
}

/// A command's program and verbs, for a message. Later words could be a secret themselves.
fn first_words(command: &Command, arguments: &Arguments<'_>) -> String {
    let is_verb = |word: &&str| word.bytes().all(|byte| byte.is_ascii_lowercase() || b"-:".contains(&byte));
    let verbs = arguments.operands().take_while(is_verb).take(2);
    std::iter::once(command.program.as_str()).chain(verbs).collect::<Vec<_>>().join(" ")
}
