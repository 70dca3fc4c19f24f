//! Cmdlets and cmd's builtins: their names, and the POSIX commands that they equal.

use super::pipes::{self, Listed};
use super::template::{self, Equivalent};
use crate::shell::Dialect;
use crate::shell::programs::{Arguments, Role, Trait};
use crate::shell::syntax::powershell::terms;
use crate::shell::syntax::powershell::tokens::is_among;
use crate::shell::text::Text;
use crate::shell::walk::command::{Invocation, Written};
use crate::shell::walk::printing;
use crate::shell::walk::printout::{Printout, Walked};
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::state::{Sink, Source, Walk};

/// How many of the texts that went into a value are looked at, from the latest back.
const MAX_PARTS: usize = 64;

/// Whether a word is an option as POSIX programs have them: `-rf`, `-9` or `--force`.
fn is_posix_option(word: &str) -> bool {
    let is_short = |letters: &str| {
        (1..=3).contains(&letters.len()) && letters != "ea" && !letters.contains(|c: char| c.is_ascii_uppercase())
    };
    word.starts_with("--") || word.strip_prefix('-').is_some_and(is_short)
}

impl Walk<'_> {
    /// The table's name for an alias or a builtin that only this command's shell has, as PowerShell has `ri`.
    pub fn windows_builtin(&self, words: &[Scanned]) -> Option<String> {
        let builtin = self.builtin_named(words[0].value())?;
        (self.scope.dialect == Dialect::Cmd || !self.is_meant_for_program(words)).then_some(builtin)
    }

    fn builtin_named(&self, written: &str) -> Option<String> {
        let shell = match self.scope.dialect {
            Dialect::Posix => return None,
            Dialect::PowerShell => "powershell",
            Dialect::Cmd => "cmd",
        };
        // `[System.IO.File]::Delete` is `powershell:io.file.delete`.
        let name = written.to_ascii_lowercase().replace("]::", ".");
        let builtin = format!("{shell}:{}", name.trim_start_matches('[').trim_start_matches("system."));
        self.setting.programs.knows(&builtin).then(|| self.setting.programs.name(&builtin).into_owned())
    }

    /// Whether `rm`, `sc` or `curl` is an alias depends on the system and on PowerShell's version. The arguments tell.
    fn is_meant_for_program(&self, words: &[Scanned]) -> bool {
        let name = words[0].value().to_ascii_lowercase();
        let mut args = words[1..].iter().map(Scanned::value);
        match name.as_str() {
            "curl" | "wget" => !args.any(|word| is_among("-Uri -OutFile -Method -Headers -UseBasicParsing", word)),
            "sc" => self.setting.programs.read("sc", args.collect()).name != "sc",
            _ => self.setting.programs.knows(&name) && args.any(is_posix_option),
        }
    }

    /// The end of the value that begins at `at`, if it is read as a command: `[IO.Path]::GetTempPath()`, `$p.Kill()`.
    pub fn command_end(&self, text: &str, at: usize) -> Option<usize> {
        let call = terms::call(text, at).filter(|call| self.builtin_named(&text[call.words[0].clone()]).is_some());
        call.map(|call| call.end)
    }

    pub fn is_cmdlet(&self, name: &Scanned) -> bool {
        self.windows_builtin(std::slice::from_ref(name)).is_some()
            || self.setting.programs.usage(name.value()).has(Trait::Cmdlet)
    }

    pub fn equivalent(
        &self,
        source: Source<'_>,
        name: &Scanned,
        args: &[Scanned],
        arguments: &Arguments<'_>,
    ) -> Option<Equivalent> {
        if arguments.name == "where-object" {
            let (_, listed) = pipes::piped_list(self)?;
            let written = source.text.as_str().get(args.first()?.span.start..args.last()?.span.end)?;
            let words = pipes::filter(written, listed)?.iter().map(|word| Scanned::made(word, name)).collect();
            return Some(Equivalent { words, unused: args.to_vec(), ..Equivalent::default() });
        }
        let mut equivalent = template::fill(name, args, arguments)?;
        if arguments.usage.has(Trait::Cmdlet) {
            equivalent.words = on_drive(equivalent.words, arguments).filter(|_| !arguments.matches("-WhatIf"))?;
        }
        if arguments.name == "get-childitem" && self.scope.stdout.channel.is_some() {
            equivalent.words = with_whole_paths(equivalent.words);
        }
        Some(equivalent)
    }
}

impl Invocation<'_, '_> {
    /// Walks the equivalent of the command at `index`.
    pub fn act_as(&mut self, equivalent: Equivalent, written: Written) -> Walked {
        let Equivalent { mut words, input, is_silent, gap, unused } = equivalent;
        unused.iter().for_each(|word| self.walk.classify(word, None));
        if let Some(input) = input.filter(|input| !input.is_empty()) {
            input.iter().for_each(|word| self.walk.classify(word, Some(Role::Text)));
            self.walk.scope.stdin = Printout::of(self.input_text(&input));
        }
        if is_silent {
            self.walk.scope.stdout = Sink::NOWHERE;
        }
        let cmdlet = self.walk.line.commands[self.index].program.clone();
        if self.walk.scope.dialect != Dialect::Posix && cmdlet != "where-object" {
            self.note_equivalent(&words);
        }
        // `Get-ChildItem *.log | Remove-Item` is `ls *.log | xargs rm`.
        let list = pipes::piped_list(self.walk);
        self.walk.scope.piped_from = list.map(|(writer, _)| writer);
        let takes_items = words[0].value() != "grep" || matches!(list, Some((_, Listed::Files)));
        if let Some(gap) = gap.filter(|_| self.walk.scope.input.is_some() && takes_items) {
            let xargs = ["xargs", "-I", "{}"].map(|word| Scanned::made(word, &words[0]));
            let (before, after) = words.split_at(gap.min(words.len()));
            words = if after.is_empty() {
                [&xargs[..1], before].concat()
            } else {
                [&xargs, before, &xargs[2..], after].concat()
            };
        }
        self.walk.scope.wrappers.push(cmdlet);
        self.walk.invoke(self.source, &words, Written { anchored: false, ..written })
    }

    /// The text that a cmdlet is given to write. Where that is not known, the texts that went into it follow.
    fn input_text(&self, input: &[Scanned]) -> Text {
        let known = |word: &Scanned| match self.walk.meaning(word).single() {
            Some(value) if word.text.is_computed(word.text.all()) => Scanned::made(value, word),
            _ => word.clone(),
        };
        let words: Vec<Scanned> = input.iter().map(known).collect();
        let mut text = printing::join(&words, false);
        text.stand_in("\n", None);
        let parts = words.iter().flat_map(|word| word.carries.texts().iter().rev().take(MAX_PARTS));
        for part in parts.filter(|part| !part.is_computed(part.all())) {
            text.copy(part, part.all());
            text.stand_in("\n", None);
        }
        text
    }

    /// Lets patterns see the command at `index` as `words`, with `-r -f` bundled as `-rf`.
    fn note_equivalent(&mut self, words: &[Scanned]) {
        let (line, mut text, mut follows_letter) = (&self.walk.line, String::new(), false);
        // The words of `eval` are a line of their own.
        let is_line = words[0].value() == "eval";
        for word in &words[usize::from(is_line)..] {
            let value = word.value();
            let is_letter = value.len() == 2 && value.starts_with('-');
            let is_bare = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_./\\:*=".contains(c));
            if is_line {
                text.extend([" ", value]);
            } else if is_letter && follows_letter {
                text.push_str(&value[1..]);
            } else if is_bare {
                text.extend([" ", &value.replace('\\', "/")]);
            } else {
                text.extend([" ", word.extent.clone().and_then(|extent| line.text.get(extent)).unwrap_or_default()]);
            }
            follows_letter = is_letter;
        }
        let mut span = line.commands[self.index].span.clone();
        // A call into .NET begins with its object, and ends with its bracket.
        if terms::names_call(&line.commands[self.index].path.value) {
            span.start = words.iter().filter_map(|word| word.extent.as_ref()).fold(span.start, |a, b| a.min(b.start));
            span.end += line.text.get(span.end..).and_then(|rest| rest.find(')')).map_or(0, |close| close + 1);
        }
        self.walk.fill(span, vec![text.trim_start().to_owned()]);
    }
}

/// The command that `words` come to on a drive that holds no files: `Get-ChildItem Env:` is no `ls`, and
/// `Remove-Item HKCU:\a` no `rm`. `None` if no program does the same there.
fn on_drive(words: Vec<Scanned>, arguments: &Arguments<'_>) -> Option<Vec<Scanned>> {
    let program = words[0].value();
    let made = |word: &str| Scanned::made(word, &words[0]);
    let path_on = |drives| {
        let mut paths = words.iter().filter(|_| !matches!(program, "echo" | "grep" | "eval"));
        paths.find(|path| path.value().split_once(':').is_some_and(|(drive, _)| is_among(drives, drive)))
    };
    if let Some(key) = path_on("hklm hkcu registry") {
        return (program == "rm").then(|| vec![made("reg"), made("delete"), key.clone()]);
    }
    if path_on("cert alias function variable").is_some() {
        return None;
    }
    let Some(path) = path_on("env") else { return Some(words) };
    let name = path.value()["env:".len()..].trim_start_matches(['/', '\\']).to_uppercase();
    let name = (!name.is_empty() && name != "*").then(|| Scanned::made(&name, path));
    let shows_values = matches!(program, "ls" | "find" | "cat") && !arguments.has_flag(&["-Name"]);
    shows_values.then(|| [made("printenv")].into_iter().chain(name).collect())
}

/// `ls src` prints bare names, but `Get-ChildItem src` passes on the files themselves, as `find` does.
fn with_whole_paths(words: Vec<Scanned>) -> Vec<Scanned> {
    let folders: Vec<Scanned> = words[1..].iter().filter(|word| word.value() != "-A").cloned().collect();
    if words[0].value() != "ls" || folders.is_empty() || folders.iter().any(|folder| folder.glob) {
        return words;
    }
    let made = |word| Scanned::made(word, &words[0]);
    [made("find")].into_iter().chain(folders).chain(["-mindepth", "1", "-maxdepth", "1"].map(made)).collect()
}
