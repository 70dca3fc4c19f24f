//! A simple command: its assignments, its wrappers, and the program at the end of them.

use std::rc::Rc;

use super::output::{self, Stream};
use super::scanned::Scanned;
use super::{Source, Walk};
use crate::paths;
use crate::programs::Arguments;
use crate::programs::{Role, Trait, Usage};
use crate::shell::marks::ORNATE;
use crate::shell::syntax::{self, Span, Stage};
use crate::shell::{Command, MAX_NESTING, Word};

const SYSTEM_FOLDERS: [&str; 9] = [
    "/bin/",
    "/sbin/",
    "/usr/bin/",
    "/usr/sbin/",
    "/usr/local/bin/",
    "/usr/local/sbin/",
    "/opt/homebrew/bin/",
    "/opt/local/bin/",
    "/snap/bin/",
];

/// A command as written, shared by its wrappers and the program that they run.
#[derive(Clone)]
pub struct Written {
    text: Rc<str>,
    word_ends: Rc<[usize]>,
    /// Where `text` begins in its script.
    offset: usize,
    prefixed: Vec<usize>,
    /// No runner has come yet, so `^` may still move on.
    anchored: bool,
}

impl Written {
    pub fn of<'a>(source: Source<'_>, words: impl Iterator<Item = &'a Scanned> + Clone) -> Written {
        let start = words.clone().map(|word| word.span.start).min().unwrap_or(0);
        let word_ends: Rc<[usize]> = words.map(|word| word.span.end - start).collect();
        let text = &source.text.as_str()[start..start + word_ends.iter().max().unwrap_or(&0)];
        Written { text: text.into(), word_ends, offset: start, prefixed: Vec::new(), anchored: true }
    }
}

fn assignment(word: &Scanned) -> Option<(&str, usize)> {
    let (name, _) = word.value().split_once('=')?;
    let variable = name.split(['[', '+']).next().unwrap_or(name);
    let valid = !variable.is_empty() && variable.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    valid.then_some((variable, name.len() + 1))
}

/// Where `rm` stands in a program word such as `$(which rm)`.
fn looked_up(word: &Scanned) -> Option<Span> {
    let value = word.value();
    let inner = value.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
    let inner = inner.or_else(|| value.strip_prefix('`')?.strip_suffix('`'))?;
    let name = ["which ", "command -v ", "type -p "].iter().find_map(|finder| inner.strip_prefix(finder))?;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    (is_name && word.text.is_computed(0..1)).then(|| value.len() - 1 - name.len()..value.len() - 1)
}

impl Walk<'_> {
    pub(super) fn blank_command(&self) -> Command {
        let scope = &self.scope;
        Command {
            statement: scope.statement,
            at: self.line.statements[scope.statement].span.start,
            env: scope.env.clone(),
            cwd: self.place.cwd.clone(),
            remote: scope.remote,
            wrappers: scope.wrappers.clone(),
            wrapped_by: scope.wrapped_by,
            fed: scope.fed,
            redirects: scope.redirects.clone(),
            stdin: scope.stdin.exactly(),
            piped_from: scope.piped_from,
            ..Command::default()
        }
    }

    pub(super) fn simple(
        &mut self,
        source: Source<'_>,
        assignments: &[Span],
        spans: &[Span],
        redirects: &[syntax::Redirect],
    ) -> (Stream, Option<usize>) {
        let assignments: Vec<Scanned> = assignments.iter().map(|span| self.word(source, span.clone())).collect();
        let mut words = Vec::with_capacity(spans.len());
        for span in spans {
            let word = self.word(source, span.clone());
            if word.has_braces() { word.expand_braces(&mut words) } else { words.push(word) }
        }
        // Each level reads all the words again, so a tower of wrappers is refused before it is climbed.
        let wraps = |word: &&Scanned| matches!(Usage::of(word.value()).operands[..], [(Role::Command | Role::Line, _)]);
        if words.len() > 4 * MAX_NESTING && wraps(&&words[0]) && words.iter().filter(wraps).nth(MAX_NESTING).is_some() {
            self.give_up();
        }
        let outer = self.scope.clone();
        let own = self.redirects(source, redirects);
        let place = self.place.clone();
        let written = Written::of(source, assignments.iter().chain(&words));

        let (output, command) = if words.is_empty() {
            assignments.iter().for_each(|word| self.classify(word, None));
            self.assign_all(&assignments);
            if !own.is_empty() {
                self.redirected(self.line.commands.len(), &own, &Stream::default());
            }
            (Stream::empty(), None)
        } else {
            self.set_env(&assignments);
            if !assignments.is_empty() || redirects.first().is_some_and(|first| first.span.end <= spans[0].start) {
                self.start_at(&words[0]);
            }
            // The plain spelling reads `git 2>/dev/null reset` as `git reset`.
            for between in
                redirects.iter().filter(|r| spans[0].end <= r.span.start && r.span.end <= spans[spans.len() - 1].start)
            {
                self.mark(source.text, between.span.clone(), 0, ORNATE);
            }
            let (output, command) = self.invoke(source, &words, written);
            if let Some(command) = command {
                // Redirections are opened by this shell, before any wrapper or `cd` has its way.
                let (moved, remote) = (std::mem::replace(&mut self.place, place), self.scope.remote);
                self.touch_redirects(command, &own, &output);
                (self.place, self.scope.remote) = (moved, remote);
            }
            (output, command)
        };
        self.scope = outer;
        (output, command)
    }

    /// `[[ … ]]` and `(( … ))` are commands named after their bracket.
    pub(super) fn test(
        &mut self,
        source: Source<'_>,
        stage: &Stage,
        name: &Span,
        words: &[Span],
    ) -> (Stream, Option<usize>) {
        let words: Vec<Scanned> = words.iter().map(|span| self.word(source, span.clone())).collect();
        words.iter().for_each(|word| self.classify(word, None));
        let outer = self.scope.clone();
        let own = self.redirects(source, &stage.redirects);
        let text = source.text.as_str();
        let program = text[name.clone()].to_owned();
        let index = self.line.commands.len();
        self.line.commands.push(Command {
            path: Word { value: program.clone(), ..Word::default() },
            args: words.iter().map(Scanned::to_word).collect(),
            text: text[stage.span.clone()].into(),
            word_ends: [program.len(), stage.span.len()].into(),
            program,
            ..self.blank_command()
        });
        self.touch_redirects(index, &own, &Stream::default());
        self.scope = outer;
        (Stream::empty(), Some(index))
    }

    fn assign_all(&mut self, words: &[Scanned]) {
        for word in words {
            if let Some((name, value)) = assignment(word) {
                self.assign(name, word.stream_from(value));
            }
        }
    }

    fn set_env(&mut self, words: &[Scanned]) {
        for word in words {
            self.classify(word, None);
            let (name, value) = assignment(word).unwrap_or((word.value(), word.value().len()));
            self.scope.env.push((name.to_owned(), word.value()[value..].to_owned()));
            self.variables.insert(name.to_owned(), word.stream_from(value));
        }
    }

    pub(super) fn start_at(&mut self, word: &Scanned) {
        self.statement().starts.extend(word.extent.as_ref().map(|extent| extent.start));
    }

    /// The row of a program, and how many words name it. The user's own prefixes may take several.
    fn usage(&self, program: &str, words: &[Scanned]) -> (Usage, usize) {
        let named_by = |wrapper: &String| {
            let given = std::iter::once(program).chain(words[1..].iter().map(Scanned::value));
            let count = wrapper.split_whitespace().count();
            (count > 0 && wrapper.split_whitespace().eq(given.take(count))).then_some(count)
        };
        match self.setting.programs.wrappers.iter().filter_map(named_by).max() {
            Some(count) => (Usage::read("command @prefix"), count),
            None => (Usage::of(program), 1),
        }
    }

    /// Walks the command that `words` spell. Returns what it prints, and the command at the end of its wrappers.
    pub(super) fn invoke(
        &mut self,
        source: Source<'_>,
        words: &[Scanned],
        written: Written,
    ) -> (Stream, Option<usize>) {
        let name = &words[0];
        let program = paths::basename(&name.value()[looked_up(name).unwrap_or(0..name.value().len())]);
        // A runner takes a package with its version, as in `npx prettier@3`.
        let package = program
            .split_once('@')
            .filter(|(name, _)| !name.is_empty() && self.scope.wrapped_by.is_some() && !program.contains('$'));
        let program = package.map_or(program, |(name, _)| name);
        let (usage, named_by) = self.usage(program, words);
        let args = &words[named_by..];
        let arguments = Arguments::with_usage(program, usage, args.iter().map(Scanned::value).collect());
        let inner = arguments.operand_values().iter().find(|value| value.role == Role::Command).map(|value| value.word);
        let inner =
            inner.map(|first| (first, args[first..].iter().take_while(|word| assignment(word).is_some()).count()));
        let inner = inner.filter(|(first, assignments)| first + assignments < args.len());
        self.mark_words(name, &args[..inner.map_or(args.len(), |(first, _)| first)], &arguments);

        let place = self.place.clone();
        for folder in arguments.values().filter(|value| value.role == Role::Dir) {
            self.place.enter(arguments.text(folder), &args[folder.word].to_word());
        }
        let index = self.line.commands.len();
        let mut path = name.to_word();
        path.computed |= path.glob;
        self.line.commands.push(Command {
            program: program.to_owned(),
            path,
            args: words[1..].iter().map(Scanned::to_word).collect(),
            text: written.text.clone(),
            word_ends: written.word_ends.clone(),
            prefixed: written.prefixed.clone(),
            is_wrapper: inner.is_some(),
            at: name.extent.as_ref().map_or(0, |extent| extent.start),
            ..self.blank_command()
        });
        self.touch_arguments(index, &arguments);

        let outer = self.scope.wrapped_by.replace(index);
        let result = match inner {
            Some((first, assignments)) => self.nested(|walk| {
                walk.enter(&arguments);
                walk.set_env(&args[first..first + assignments]);
                walk.wrapped(source, &args[first + assignments..], written, arguments.usage.has(Trait::Prefix))
            }),
            None => {
                self.runs(source, name, args, &arguments);
                self.builtin(index, args);
                (self.printed(args, &arguments), Some(index))
            }
        };
        self.scope.wrapped_by = outer;
        if !arguments.usage.has(Trait::Here) && !matches!(program, "cd" | "pushd" | "popd") {
            self.place = place;
        }
        result
    }

    fn wrapped(
        &mut self,
        source: Source<'_>,
        words: &[Scanned],
        mut written: Written,
        plain: bool,
    ) -> (Stream, Option<usize>) {
        written.anchored &= plain;
        if plain {
            written.prefixed.push(words[0].span.start - written.offset);
        }
        if written.anchored {
            self.start_at(&words[0]);
        }
        self.invoke(source, words, written)
    }

    /// Sets the scope for whatever this command runs.
    pub(super) fn enter(&mut self, arguments: &Arguments<'_>) {
        self.scope.wrappers.push(arguments.name.clone());
        self.scope.fed |= arguments.usage.has(Trait::Feeds);
        if arguments.usage.has(Trait::Remote) {
            self.scope.remote = true;
            self.place.forget();
        }
    }

    fn mark_words(&mut self, name: &Scanned, args: &[Scanned], arguments: &Arguments<'_>) {
        self.classify(name, Some(Role::Command));
        if let Some(folder) = SYSTEM_FOLDERS.iter().find(|folder| name.value().starts_with(*folder)) {
            self.mark(&name.text, 0..folder.len(), 0, ORNATE);
        }
        if let Some(program) = looked_up(name) {
            name.text.extent(program.clone()).into_iter().for_each(|at| self.line.marks.own(at, self.scope.statement));
            for around in [0..program.start, program.end..name.value().len()] {
                self.line.marks.change(name.text.extent(around).unwrap_or_default(), 0, ORNATE);
            }
        }
        if arguments.globals > 0
            && let (Some(first), Some(verb)) = (&args[0].extent, &args[arguments.globals].extent)
        {
            self.line.marks.change(first.start..verb.start, 0, ORNATE);
        }
        let mut roles = vec![Some(Role::Word); args.len()];
        for value in arguments.values().filter(|value| value.word < args.len()) {
            match value.role {
                // These words are marked as the command that they are.
                Role::Exec => roles[value.word..arguments.exec_end(value.word).min(args.len())].fill(None),
                role => roles[value.word] = Some(role),
            }
        }
        if let Some(start) = super::runs::hidden_shell(args, arguments) {
            roles[start..].fill(None);
        }
        for (word, role) in args.iter().zip(roles).filter(|(_, role)| role.is_some()) {
            self.classify(word, role);
        }
    }

    /// Follows what a builtin does to the shell itself.
    fn builtin(&mut self, command: usize, args: &[Scanned]) {
        let command = &self.line.commands[command];
        self.place.follow(&command.program, &command.args, self.setting.home.filter(|_| !self.scope.remote));
        match command.program.as_str() {
            "export" | "declare" | "typeset" | "local" | "readonly" | "let" => self.assign_all(args),
            "read" | "mapfile" | "readarray" => {
                for name in args
                    .iter()
                    .map(Scanned::value)
                    .filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'))
                {
                    self.assign(name, self.scope.stdin.clone());
                }
            }
            "printf" | "print" if args.first().is_some_and(|flag| flag.value().starts_with("-v")) => {
                let attached = Some(&args[0].value()[2..]).filter(|name| !name.is_empty());
                self.assign(attached.or(args.get(1).map(Scanned::value)).unwrap_or_default(), Stream::default());
            }
            _ => {}
        }
    }

    fn printed(&self, args: &[Scanned], arguments: &Arguments<'_>) -> Stream {
        let operands = arguments.operand_values();
        let reads_file = operands.iter().any(|value| value.role == Role::Read && arguments.text(*value) != "-");
        if !arguments.usage.has(Trait::Prints) {
            let mut stdin = self.scope.stdin.clone();
            let program =
                arguments.values().find(|value| value.role == Role::Pattern && arguments.usage.has(Trait::Computes));
            stdin.template = program.map(|value| Rc::new(args[value.word].text.clone())).or(stdin.template);
            return if arguments.usage.has(Trait::Copies) && !reads_file { stdin } else { stdin.blurred() };
        }
        let words: Vec<&Scanned> = operands.iter().map(|value| &args[value.word]).collect();
        let mut printed = Stream::of(match arguments.name.as_str() {
            "printf" => output::printf(&words),
            _ => output::echo(&words, arguments.has_flag(&["-e"]), !arguments.has_flag(&["-n"])),
        });
        for word in words.iter().filter(|word| !word.carries.texts().is_empty()) {
            printed.append(word.carries.clone().blurred());
        }
        printed
    }
}
