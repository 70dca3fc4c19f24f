//! The program of a simple command, and the wrappers before it.

use super::scanned::Scanned;
use super::state::{Source, Walk};
use super::stream::Walked;
use super::written::Written;
use crate::paths;
use crate::programs::{Arguments, Role, Trait, Usage};
use crate::shell::command::Command;
use crate::shell::marks::ORNATE;
use crate::shell::syntax::Span;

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

/// Where `rm` stands in a program word such as `$(which rm)`.
fn looked_up(word: &Scanned) -> Option<Span> {
    let value = word.value();
    let inner = value.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
    let inner = inner.or_else(|| value.strip_prefix('`')?.strip_suffix('`'))?;
    let name = ["which ", "command -v ", "type -p "].iter().find_map(|finder| inner.strip_prefix(finder))?;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    (is_name && word.text.is_computed(0..1)).then(|| value.len() - 1 - name.len()..value.len() - 1)
}

/// The command that a wrapper runs, as places among the wrapper's arguments.
#[derive(Clone, Copy)]
struct Inner {
    first_assignment: usize,
    program: usize,
}

impl Inner {
    fn find(args: &[Scanned], arguments: &Arguments<'_>) -> Option<Inner> {
        let first = arguments.operand_values().iter().find(|value| value.role == Role::Command)?.word;
        let assignments = args[first..].iter().position(|word| word.assignment().is_none())?;
        Some(Inner { first_assignment: first, program: first + assignments })
    }
}

impl Walk<'_> {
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

    fn program_name(&self, word: &Scanned, path: &str) -> String {
        let name = paths::basename(looked_up(word).map_or(path, |name| &word.value()[name]));
        // A runner takes a package with its version, as in `npx prettier@3`.
        let is_package = self.scope.wrapped_by.is_some() && !name.contains('$');
        let package = name.split_once('@').filter(|(package, _)| is_package && !package.is_empty());
        package.map_or(name, |(package, _)| package).to_owned()
    }

    /// Walks the command that `words` spell. Returns what it prints, and the command at the end of its wrappers.
    pub(super) fn invoke(&mut self, source: Source<'_>, words: &[Scanned], written: Written) -> Walked {
        let name = &words[0];
        let mut path = self.to_word(name);
        path.computed |= path.glob;
        let program = self.program_name(name, &path.value);
        let (usage, named_by) = self.usage(&program, words);
        let args = &words[named_by..];
        let arguments = Arguments::with_usage(&program, usage, args.iter().map(Scanned::value).collect());
        let inner = Inner::find(args, &arguments);
        self.mark_name(name);
        self.mark_arguments(&args[..inner.map_or(args.len(), |inner| inner.first_assignment)], &arguments);

        let place = self.place.clone();
        for folder in arguments.values().filter(|value| value.role == Role::Dir) {
            let folder = self.to_word(&args[folder.word].tail(folder.offset));
            self.place.enter(&folder);
        }
        let moves_shell = arguments.usage.has(Trait::Here) || matches!(&*program, "cd" | "pushd" | "popd");
        let at = name.extent.as_ref().map_or(0, |extent| extent.start);
        let command = Command {
            program,
            path,
            args: words[1..].iter().map(|word| self.to_word(word)).collect(),
            text: written.text.clone(),
            word_ends: written.word_ends.clone(),
            prefixed: written.prefixed.clone(),
            is_wrapper: inner.is_some(),
            at,
            span: at..words.last().and_then(|last| last.extent.as_ref()).map_or(at, |last| last.end.max(at)),
            ..self.blank_command()
        };
        let index = self.add(command);
        self.touch_arguments(index, &arguments);

        let outer = self.scope.wrapped_by.replace(index);
        self.proved = self.scope.after;
        let result = match inner {
            Some(inner) => self.nested(|walk| {
                walk.enter(&arguments);
                let is_plain = arguments.usage.has(Trait::Prefix);
                walk.with_env(&args[inner.first_assignment..inner.program], |walk| {
                    walk.wrapped(source, &args[inner.program..], written, is_plain)
                })
            }),
            None => {
                self.runs(source, name, args, &arguments);
                self.builtin(index, args);
                let output = self.prints(args, &arguments);
                self.line.commands[index].printed = output.printed();
                (output, Some(index))
            }
        };
        let inside = if passes_on_status(&arguments, inner.is_some()) { self.proved } else { self.scope.after };
        self.proved = self.succeeded(index, inside);
        self.scope.wrapped_by = outer;
        if !moves_shell {
            self.place = place;
        }
        result
    }

    fn wrapped(&mut self, source: Source<'_>, words: &[Scanned], mut written: Written, is_plain: bool) -> Walked {
        written.anchored &= is_plain;
        if is_plain {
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
            self.scope.shell += 1;
            self.scope.first_local_shell = self.scope.shell;
            self.place.forget();
        }
    }

    /// The plain spelling has a program's name without what only says where to find it.
    fn mark_name(&mut self, name: &Scanned) {
        self.classify(name, Some(Role::Command));
        if let Some(folder) = SYSTEM_FOLDERS.iter().find(|folder| name.value().starts_with(*folder)) {
            self.mark(&name.text, 0..folder.len(), 0, ORNATE);
        }
        let whole = name.text.extent(name.text.all()).filter(|whole| whole.len() == name.value().len());
        if let (Some(program), Some(whole)) = (looked_up(name), whole) {
            let program = whole.start + program.start..whole.start + program.end;
            self.line.marks.own(program.clone(), self.scope.statement);
            self.line.marks.change(whole.start..program.start, 0, ORNATE);
            self.line.marks.change(program.end..whole.end, 0, ORNATE);
        }
    }

    fn mark_arguments(&mut self, args: &[Scanned], arguments: &Arguments<'_>) {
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
}

/// Whether a command succeeds only if what it runs does. `xargs` may run nothing, and `docker run -d` does not wait.
fn passes_on_status(arguments: &Arguments<'_>, is_wrapper: bool) -> bool {
    let usage = &arguments.usage;
    let detaches = matches!(&*arguments.name, "setsid" | "screen" | "systemd-run" | "entr" | "at" | "batch" | "!")
        || usage.has(Trait::Remote) && arguments.has_flag(&["-d", "--detach", "-f"]);
    let is_shell = usage.stdin == Some(Role::Script) || usage.has(Trait::Here);
    (is_wrapper || is_shell) && !detaches && !usage.has(Trait::Feeds)
}
