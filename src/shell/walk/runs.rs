//! What a command runs in turn: scripts, other commands, queries and source text.

use super::printing;
use super::scanned::Scanned;
use super::state::{Source, Walk};
use super::stream::Stream;
use super::written::Written;
use crate::paths;
use crate::programs::{Arguments, Value};
use crate::programs::{Effect, Kind, Role, Trait, Usage};

/// Where `bash -c` begins among the arguments of a program that has no row. When in doubt, it is run.
pub fn hidden_shell(args: &[Scanned], arguments: &Arguments<'_>) -> Option<usize> {
    let inline = |pair: &[Scanned]| {
        let flag = pair[1].value();
        let shell = || Usage::of(paths::basename(pair[0].value())).option("-c") == Some(Kind::Switch(Effect::Inline));
        flag.starts_with('-') && flag.ends_with('c') && shell()
    };
    let explained = arguments.values().any(|value| !matches!(value.role, Role::Word | Role::Verb | Role::Dir));
    if explained { None } else { args.windows(2).position(inline) }
}

impl Walk<'_> {
    pub(super) fn runs(&mut self, source: Source<'_>, name: &Scanned, args: &[Scanned], arguments: &Arguments<'_>) {
        // `$command`, or `$(echo …)`, in the place of the program.
        self.feed(Role::Script, &name.carries);

        let mut given = false;
        for value in arguments.values() {
            let word = &args[value.word];
            let stream = match value.role {
                Role::Script | Role::Query | Role::Source => word.stream_from(value.offset),
                Role::Pattern if arguments.usage.has(Trait::Computes) => word.stream_from(value.offset),
                Role::Alias => word.stream_from(word.value().find('=').map_or(word.value().len(), |at| at + 1)),
                Role::File | Role::Module => word.carries.clone(),
                Role::Line => line(&args[value.word..]),
                Role::Exec => {
                    self.exec(source, &args[value.word..arguments.exec_end(value.word)], arguments);
                    continue;
                }
                _ => continue,
            };
            given |= !reads_stdin(value, arguments);
            let role = if value.role == Role::File { arguments.usage.stdin.unwrap_or(Role::Word) } else { value.role };
            self.within(arguments, |walk| walk.feed(role, &stream));
        }
        if let Some(role) = arguments.usage.stdin.filter(|role| !given || *role == Role::Query) {
            self.within(arguments, |walk| {
                let stdin = std::mem::take(&mut walk.scope.stdin);
                walk.feed(role, &stdin);
            });
        }
        if let Some(start) = hidden_shell(args, arguments) {
            self.exec(source, &args[start..], arguments);
        }
    }

    /// Runs `inner` in the scope that the command gives to what it runs.
    fn within(&mut self, arguments: &Arguments<'_>, inner: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        self.enter(arguments);
        if arguments.usage.has(Trait::Here) {
            inner(self);
        } else {
            self.scope.shell += 1;
            self.subshell(|walk| {
                walk.pipefail = arguments.flags().any(|(_, value, _)| value == Some("pipefail"));
                inner(walk);
            });
        }
        self.scope = outer;
    }

    fn exec(&mut self, source: Source<'_>, words: &[Scanned], arguments: &Arguments<'_>) {
        if arguments.usage.has(Trait::Prefix) {
            self.start_at(&words[0]);
            self.statement().ends.extend(words.last().and_then(|last| last.extent.as_ref()).map(|extent| extent.end));
        }
        self.nested(|walk| {
            walk.enter(arguments);
            walk.subshell(|walk| walk.invoke(source, words, Written::of(source.text, words.iter())))
        });
    }

    fn feed(&mut self, role: Role, stream: &Stream) {
        if let Some(template) = stream.template.as_ref().filter(|_| matches!(role, Role::Script | Role::Query)) {
            self.mark_code(template);
        }
        for text in stream.texts() {
            if let (Role::Query | Role::Source | Role::Pattern, Some(command)) = (role, self.scope.wrapped_by) {
                self.line.commands[command].texts.push((role, text.clone()));
            }
            match role {
                Role::Script | Role::Alias | Role::Line => self.run(text),
                Role::Query => self.mark_code(text),
                Role::Source | Role::Pattern => self.foreign_source(text),
                _ => {}
            }
        }
    }
}

/// A script that is `-`, or that `xargs` fills in, comes from standard input after all.
fn reads_stdin(value: Value, arguments: &Arguments<'_>) -> bool {
    matches!(arguments.text(value), "-" | "/dev/stdin" | "{}")
}

/// The words joined into one script. In `parallel`, `:::` ends it, and with no command each input is a script.
fn line(words: &[Scanned]) -> Stream {
    let command = words.split(|word| word.value().starts_with(":::")).next().unwrap_or_default();
    let mut stream = Stream::of(printing::join(command));
    match command {
        [] => words[1..].iter().for_each(|word| stream.append(word.stream())),
        _ => command.iter().for_each(|word| stream.append(word.carries.clone())),
    }
    stream
}
