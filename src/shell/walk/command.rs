//! The program of a simple command, and the wrappers before it.

use std::rc::Rc;

use super::place::Place;
use super::printout::Walked;
use super::scanned::Scanned;
use super::state::{Source, Walk};
use crate::shell::command::ScriptFile;
use crate::shell::programs::{Arguments, Role, Trait, Usage, Value};
use crate::shell::syntax::Span;
use crate::shell::text::Text;
use crate::shell::{Command, Dialect, Word, listed};

/// What one command does with its arguments: what it runs, what it prints, and what it does to the shell.
pub struct Invocation<'a, 'w> {
    pub walk: &'a mut Walk<'w>,
    pub source: Source<'a>,
    /// The command's place in the line.
    pub index: usize,
    pub args: &'a [Scanned],
    pub arguments: &'a Arguments<'a>,
}

/// A command as it is written, which its wrappers and the program that they run have in common.
#[derive(Clone)]
pub struct Written {
    pub text: Rc<str>,
    pub word_ends: Rc<[usize]>,
    /// Where `text` begins in its script.
    pub offset: usize,
    pub prefixed: Vec<usize>,
    /// No runner has come yet, so `^` may still move on.
    pub anchored: bool,
    /// The shell itself runs the program, so that its aliases count.
    pub by_shell: bool,
}

impl Written {
    pub fn of<'a>(script: &Text, words: impl Iterator<Item = &'a Scanned> + Clone) -> Written {
        let start = words.clone().map(|word| word.span.start).min().unwrap_or(0);
        let word_ends: Rc<[usize]> = words.map(|word| word.span.end - start).collect();
        let text = &script.as_str()[start..start + word_ends.iter().max().unwrap_or(&0)];
        Written { text: text.into(), word_ends, offset: start, prefixed: Vec::new(), anchored: true, by_shell: true }
    }
}

impl Walk<'_> {
    /// Walks the command that `words` spell. Returns what it prints, and the command at the end of its wrappers.
    pub fn invoke(&mut self, source: Source<'_>, words: &[Scanned], written: Written) -> Walked {
        let name = &words[0];
        let mut path = self.to_word(name);
        path.computed |= path.glob;
        let builtin = if written.by_shell { self.windows_builtin(words) } else { None };
        let program = builtin.unwrap_or_else(|| self.program_name(name, &path.value));
        let (usage, named_by) = self.usage(&program, words);
        let args = &words[named_by..];
        words[1..named_by].iter().for_each(|word| self.classify(word, None));
        let function = self.function(name);
        let has_slash_options = usage.has(Trait::Slashes);
        let values = args.iter().map(|word| if has_slash_options { unlike_option(word) } else { word.value() });
        let arguments = self.setting.programs.read_as(usage.clone(), &program, values.collect());
        let program = program.trim_start_matches("cmd:").trim_start_matches("powershell:").to_owned();
        self.mark_name(name, &path.value, &program);

        let place = self.place.clone();
        for folder in arguments.values().filter(|value| value.role == Role::Dir) {
            let folder = self.to_path(&args[folder.word].tail(folder.offset));
            self.place.enter(&folder);
        }
        let inner = wrapped_assignments(args, &arguments);
        let equivalent = self.equivalent(source, name, args, &arguments);
        let is_plain_git = program == "git" && named_by == 1 && !self.scope.remote;
        let cwd = self.place.cwd.as_deref();
        let alias = is_plain_git.then(|| self.git_aliases.find(&arguments, self.setting, cwd)).flatten();
        let is_wrapper = inner.is_some() || equivalent.is_some() || alias.is_some();
        let moves_shell = arguments.usage.has(Trait::Here)
            || function.is_some()
            || equivalent.is_some() && program != "start-process"
            || matches!(&*program, "cd" | "pushd" | "popd");
        let at = name.extent.as_ref().map_or(0, |extent| extent.start);
        let script = arguments.values().find(|value| value.role == Role::File).map(|file| ScriptFile {
            name: self.setting.programs.name(arguments.text(file)).into_owned(),
            word: file.word + named_by - 1,
        });
        let command = Command {
            program,
            script,
            path,
            usage,
            args: self.argument_words(&words[1..], &arguments),
            text: written.text.clone(),
            word_ends: written.word_ends.clone(),
            prefixed: written.prefixed.clone(),
            is_wrapper,
            at,
            span: at..words.iter().filter_map(|word| word.extent.as_ref()).fold(at, |end, word| end.max(word.end)),
            ..self.blank_command()
        };
        let index = self.add(command);

        let outer = self.scope.wrapped_by.replace(index);
        self.proved = self.scope.after;
        let written = Written { by_shell: arguments.name == "cmd:call", ..written };
        let run = |walk: &mut Self| {
            let mut invocation = Invocation { walk, source, index, args, arguments: &arguments };
            match (equivalent, inner, alias) {
                (Some(equivalent), ..) => invocation.act_as(equivalent, written),
                (_, Some(inner), _) => invocation.wrapper(inner, written),
                (.., Some(alias)) => invocation.git_alias(words, alias, place.clone(), written),
                _ => invocation.program(name),
            }
        };
        let result = if is_wrapper { self.nested(run) } else { run(self) };
        self.scope.wrapped_by = outer;
        if let Some(function) = &function {
            self.call_function(source, function, &words[1..]);
        }
        let proves_inner = passes_on_status(&arguments, is_wrapper) && function.is_none();
        self.proved = self.line.succeeded(index, if proves_inner { self.proved } else { self.scope.after });
        if !moves_shell {
            self.place = place;
        }
        // Unless a word has changed since, rules need not read the arguments a second time.
        let command = &self.line.commands[index];
        if named_by == 1 && command.args.iter().map(|word| &word.value).eq(&arguments.words) {
            command.layout.get_or_init(|| arguments.layout.into_owned());
        }
        result
    }

    /// Sets the scope for whatever this command runs.
    pub fn enter(&mut self, arguments: &Arguments<'_>) {
        self.scope.wrappers.push(arguments.name.clone());
        self.scope.fed |= arguments.usage.has(Trait::Feeds);
        if arguments.usage.has(Trait::Remote) {
            self.scope.remote = true;
            self.scope.shell += 1;
            self.scope.first_local_shell = self.scope.shell;
            self.place = Place::default();
        }
    }

    /// The usage of a program, and how many words name it. The user's own prefixes may take several.
    fn usage(&self, program: &str, words: &[Scanned]) -> (Usage, usize) {
        let named_by = |wrapper: &String| {
            let mut wanted = wrapper.split_whitespace();
            let count = wrapper.split_whitespace().count();
            let is_program = self.setting.programs.name(wanted.next()?) == program;
            (is_program && wanted.eq(words[1..].iter().map(Scanned::value).take(count - 1))).then_some(count)
        };
        match self.setting.programs.wrappers.iter().filter_map(named_by).max() {
            Some(count) => (Usage::prefix(), count),
            None => (self.setting.programs.usage(program), 1),
        }
    }

    /// In PowerShell and cmd, a backslash parts a path in every word that is not some kind of text.
    fn argument_words(&self, args: &[Scanned], arguments: &Arguments<'_>) -> Vec<Word> {
        let mut words: Vec<Word> = args.iter().map(|word| self.to_path(word)).collect();
        if self.scope.dialect != Dialect::Posix {
            for value in arguments.values().filter(|value| value.role != Role::Word && !value.role.is_path()) {
                words[value.word] = self.to_word(&args[value.word]);
            }
        }
        words
    }
}

impl Invocation<'_, '_> {
    fn wrapper(&mut self, assignments: Span, mut written: Written) -> Walked {
        self.mark_arguments(&self.args[..assignments.start]);
        self.walk.enter(self.arguments);
        let words = &self.args[assignments.end..];
        let is_prefix = self.arguments.usage.has(Trait::Prefix);
        written.anchored &= is_prefix;
        if is_prefix {
            written.prefixed.push(words[0].span.start.saturating_sub(written.offset));
        }
        if written.anchored {
            self.walk.start_at(&words[0]);
        }
        self.walk.with_env(&self.args[assignments], |walk| walk.invoke(self.source, words, written))
    }

    /// A command that does work of its own.
    fn program(&mut self, name: &Scanned) -> Walked {
        let hidden = self.hidden_command();
        self.mark_arguments(&self.args[..hidden.unwrap_or(self.args.len())]);
        self.runs(name);
        if let Some(start) = hidden {
            self.exec(&self.args[start..]);
        }
        self.builtin();
        if self.arguments.name == "git config" {
            self.walk.git_aliases.note_setting(self.arguments);
        }
        let output = self.prints();
        self.walk.line.commands[self.index].printed = output.printed();
        (output, Some(self.index))
    }

    /// Marks each of `words`, which are the first of the command's arguments, as code or data.
    fn mark_arguments(&mut self, words: &[Scanned]) {
        self.mark_options_before_verbs(words);
        let mut roles = vec![Some(Role::Word); words.len()];
        for value in self.arguments.values().filter(|value| value.word < words.len()) {
            match value.role {
                // These words are marked as the command that they are.
                Role::Exec => roles[value.word..self.arguments.exec_end(value.word).min(words.len())].fill(None),
                role => roles[value.word] = Some(role),
            }
        }
        for (word, role) in words.iter().zip(roles).filter(|(_, role)| role.is_some()) {
            self.walk.classify(word, role);
        }
    }
}

/// If a command is a wrapper, the places of the assignments before the program that it runs, which is the next word.
fn wrapped_assignments(args: &[Scanned], arguments: &Arguments<'_>) -> Option<Span> {
    // `python -m pip` runs pip.
    let begins_command = |value: &Value| value.role == Role::Command || value.role == Role::Module && value.offset == 0;
    let mut first = arguments.values().find(begins_command)?.word;
    // cmd's `start` takes a window's title first, and more options may follow that.
    if arguments.name == "cmd:start" && !args[first].quoting.is_empty() {
        first += 1;
        while let Some(option) = args.get(first).filter(|word| word.value().starts_with('/')) {
            first += if option.value().eq_ignore_ascii_case("/d") { 2 } else { 1 };
        }
    }
    Some(first..first + args.get(first..)?.iter().position(|word| word.assignment().is_none())?)
}

/// Outside Windows, `%USERPROFILE%\a` begins with a slash, and is a path all the same.
fn unlike_option(word: &Scanned) -> &str {
    let is_typed = word.text.written(0..1).next().is_some();
    word.value().strip_prefix('/').filter(|rest| !is_typed && rest.contains(['/', '\\'])).unwrap_or(word.value())
}

/// Whether a command succeeds only if what it runs does. `xargs` may run nothing, and `docker run -d` does not wait.
fn passes_on_status(arguments: &Arguments<'_>, is_wrapper: bool) -> bool {
    let usage = &arguments.usage;
    let detaches =
        listed::detaching(&arguments.name) || usage.has(Trait::Remote) && arguments.has_flag(&["-d", "--detach", "-f"]);
    let is_shell = usage.stdin == Some(Role::Script) || usage.has(Trait::Here);
    (is_wrapper || is_shell) && !detaches && !usage.has(Trait::Feeds)
}
