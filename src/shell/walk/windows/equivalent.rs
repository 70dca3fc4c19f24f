//! Cmdlets and cmd's builtins: their names, and the POSIX commands that they equal.

use super::filter::{self, Listed};
use super::template::{self, Part};
use crate::programs::{Arguments, Role, Trait, Value};
use crate::shell::Dialect;
use crate::shell::command::{Command, Output};
use crate::shell::line::Fill;
use crate::shell::walk::printing;
use crate::shell::walk::scanned::Scanned;
use crate::shell::walk::state::{Sink, Source, Walk};
use crate::shell::walk::stream::{Stream, Walked};
use crate::shell::walk::written::Written;

/// PowerShell's drives that hold no files, besides `Env:`.
const OTHER_DRIVES: [&str; 7] = ["hklm:", "hkcu:", "registry:", "cert:", "alias:", "function:", "variable:"];

/// How many filters a list is followed through.
const MAX_FILTERS: usize = 8;

/// The POSIX command that a cmdlet equals.
#[derive(Default)]
pub struct Equivalent {
    words: Vec<Scanned>,
    input: Option<Vec<Scanned>>,
    is_silent: bool,
    /// Where in `words` it lacks an operand, which a cmdlet then takes from its pipe.
    gap: Option<usize>,
    /// The cmdlet's arguments that have no part in it.
    unused: Vec<Scanned>,
}

/// Whether a word is an option as POSIX programs have them: `-rf`, `-9` or `--force`.
fn is_posix_option(word: &str) -> bool {
    let is_short = |letters: &str| {
        (1..=3).contains(&letters.len()) && letters != "ea" && !letters.contains(|c: char| c.is_ascii_uppercase())
    };
    word.starts_with("--") || word.strip_prefix('-').is_some_and(is_short)
}

impl Walk<'_> {
    /// The table's name for an alias or a builtin that only this command's shell has, as PowerShell has `ri`.
    pub(in crate::shell::walk) fn windows_builtin(&self, words: &[Scanned]) -> Option<String> {
        let shell = match self.scope.dialect {
            Dialect::Posix => return None,
            Dialect::PowerShell => "powershell",
            Dialect::Cmd => "cmd",
        };
        // `[System.IO.File]::Delete` is `powershell:io.file.delete`.
        let name = words[0].value().to_ascii_lowercase().replace("]::", ".");
        let name = name.trim_start_matches('[').trim_start_matches("system.");
        let programs = self.setting.programs;
        // Where `rm` is the real one, it is given the real one's options.
        let is_native =
            shell == "powershell" && programs.knows(name) && words.iter().any(|word| is_posix_option(word.value()));
        let builtin = format!("{shell}:{name}");
        (!is_native && programs.knows(&builtin)).then(|| programs.name(&builtin).into_owned())
    }

    pub(in crate::shell::walk) fn is_cmdlet(&self, name: &Scanned) -> bool {
        self.windows_builtin(std::slice::from_ref(name)).is_some()
            || self.setting.programs.usage(name.value()).has(Trait::Cmdlet)
    }

    pub(in crate::shell::walk) fn equivalent(
        &self,
        source: Source<'_>,
        name: &Scanned,
        args: &[Scanned],
        arguments: &Arguments<'_>,
    ) -> Option<Equivalent> {
        if arguments.name == "where-object" {
            let (_, listed) = self.piped_list()?;
            let written = source.text.as_str().get(args.first()?.span.start..args.last()?.span.end)?;
            let words = filter::equivalent(written, listed).iter().map(|word| Scanned::made(word, name)).collect();
            return Some(Equivalent { words, unused: args.to_vec(), ..Equivalent::default() });
        }
        let parts = template::choose(arguments.usage.acts_as()?, arguments)?;
        let is_cmdlet = arguments.usage.has(Trait::Cmdlet);
        if is_cmdlet && arguments.matches("-WhatIf") {
            return None;
        }
        let operands = arguments.operand_values().iter();
        let is_used = vec![false; args.len()];
        let mut builder = Builder { name, args, arguments, operands, is_used, built: Equivalent::default() };
        for part in parts {
            builder.add(part);
        }
        let unused = args.iter().zip(builder.is_used).filter(|(_, is_used)| !is_used);
        let unused = unused.map(|(word, _)| word.clone()).collect();
        let words = if is_cmdlet { on_drive(builder.built.words, arguments)? } else { builder.built.words };
        let passes_on_files = arguments.name == "get-childitem" && matches!(self.scope.stdout, Sink::Channel(_));
        let words = if passes_on_files { with_whole_paths(words) } else { words };
        Some(Equivalent { words, unused, ..builder.built })
    }

    /// The command whose list of files or processes is in the pipe, also by way of a variable: `$files | Remove-Item`.
    fn piped_list(&self) -> Option<(usize, Listed)> {
        let commands = &self.line.commands;
        let mut writer = self.scope.piped_from?;
        if let ("echo", [variable]) = (&*commands[writer].program, &commands[writer].args[..])
            && let [source] = variable.sources[..]
            && variable.only_sources
        {
            writer = source;
        }
        let chain = std::iter::successors(Some(&commands[writer]), |command| Some(&commands[command.piped_from?]));
        let is_filter = |command: &Command| {
            matches!(&*command.program, "sort" | "head" | "tail")
                || command.wrappers.last().is_some_and(|cmdlet| cmdlet == "where-object")
        };
        match chain.take(MAX_FILTERS).find(|command| !is_filter(command))?.program.as_str() {
            "ls" | "find" => Some((writer, Listed::Files)),
            "ps" => Some((writer, Listed::Processes)),
            _ => None,
        }
    }

    /// Walks the equivalent of the command at `index`.
    pub(in crate::shell::walk) fn act_as(
        &mut self,
        source: Source<'_>,
        index: usize,
        equivalent: Equivalent,
        written: Written,
    ) -> Walked {
        let Equivalent { mut words, input, is_silent, gap, unused } = equivalent;
        for word in &unused {
            self.classify(word, None);
        }
        if let Some(input) = input.filter(|input| !input.is_empty()) {
            input.iter().for_each(|word| self.classify(word, Some(Role::Text)));
            let mut text = printing::join(&input, false);
            text.stand_in("\n", None);
            self.scope.stdin = Stream::of(text);
        }
        if is_silent {
            self.scope.stdout = Sink::Other(Output::Discarded);
        }
        if self.scope.dialect != Dialect::Posix && self.line.commands[index].program != "where-object" {
            self.note_equivalent(index, &words);
        }
        // `Get-ChildItem *.log | Remove-Item` is `ls *.log | xargs rm`.
        let list = self.piped_list();
        if let Some((writer, _)) = list {
            self.scope.piped_from = Some(writer);
        }
        let is_listed = matches!(list, Some((_, Listed::Files)));
        if let Some(gap) = gap.filter(|_| self.scope.input.is_some() && (words[0].value() != "grep" || is_listed)) {
            let made = |word: &str| Scanned::made(word, &words[0]);
            let mut feeding = vec![made("xargs")];
            if gap < words.len() {
                feeding.extend([made("-I"), made("{}")]);
                words.insert(gap, feeding[2].clone());
            }
            words.splice(0..0, feeding);
        }
        self.scope.wrappers.push(self.line.commands[index].program.clone());
        self.invoke(source, &words, Written { anchored: false, ..written })
    }

    /// Lets patterns see the command at `index` as `words`, with `-r -f` bundled as `-rf`.
    fn note_equivalent(&mut self, index: usize, words: &[Scanned]) {
        let mut text = String::new();
        let mut follows_letter = false;
        for word in words {
            let value = word.value();
            let is_letter = value.len() == 2 && value.starts_with('-');
            let is_bare = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_./\\:*=".contains(c));
            if is_letter && follows_letter {
                text.push_str(&value[1..]);
            } else if is_bare {
                text.extend([" ", &value.replace('\\', "/")]);
            } else {
                text.extend([
                    " ",
                    word.extent.clone().and_then(|extent| self.line.text.get(extent)).unwrap_or_default(),
                ]);
            }
            follows_letter = is_letter;
        }
        let span = self.line.commands[index].span.clone();
        self.line.fills.insert(span.start, Fill { end: span.end, values: vec![text.trim_start().to_owned()] });
    }
}

/// Fills in the parts of a template.
struct Builder<'a> {
    name: &'a Scanned,
    args: &'a [Scanned],
    arguments: &'a Arguments<'a>,
    /// Those that no part has taken yet.
    operands: std::slice::Iter<'a, Value>,
    is_used: Vec<bool>,
    built: Equivalent,
}

impl Builder<'_> {
    fn add(&mut self, part: Part<'_>) {
        let mut words = Vec::new();
        match part {
            Part::Word(word) => words.push(Scanned::made(word, self.name)),
            Part::IfGiven { option, words: given } if self.arguments.matches(option) => {
                let values = self.take(option, 0);
                let made =
                    |text: &str| text.split_whitespace().map(|word| Scanned::made(word, self.name)).collect::<Vec<_>>();
                if values.len() > 1 && given.ends_with("-iname") {
                    // `find` takes one name a test. A file has any of those that are included, and none of the others.
                    let joint = if given.starts_with('!') { "-a" } else { "-o" };
                    for (number, value) in values.into_iter().enumerate() {
                        words.extend(made(if number == 0 { "(" } else { joint }));
                        words.extend(made(given).into_iter().chain([value]));
                    }
                    words.extend(made(")"));
                } else {
                    words.extend(made(given).into_iter().chain(values));
                }
            }
            Part::IfGiven { .. } => {}
            Part::Values { option, takes_rest, ending } => {
                words = self.paths(option, if takes_rest { usize::MAX } else { 1 });
                words.iter_mut().for_each(|word| word.text.stand_in(ending, None));
                if words.is_empty() && matches!(option, "-Path" | "-Id") {
                    self.built.gap = Some(self.built.words.len());
                }
            }
            Part::Input => self.built.input = Some(Vec::new()),
            Part::Silence => self.built.is_silent = true,
        }
        self.built.input.as_mut().unwrap_or(&mut self.built.words).extend(words);
    }

    /// The words for `-Path`, `-Path/-Name` or `../-NewName`.
    fn paths(&mut self, option: &str, operands: usize) -> Vec<Scanned> {
        let Some((folder, name)) = option.split_once('/') else { return self.take(option, operands) };
        let (folders, names) = if folder == ".." {
            let sibling = self.built.words.last().and_then(|last| {
                let slash = last.value().rfind(['/', '\\'])?;
                Some(last.with_text(last.text.slice(0..slash)))
            });
            (sibling.into_iter().collect(), self.take(name, operands))
        } else {
            (self.take(folder, operands), self.take(name, 0))
        };
        match (&folders[..], &names[..]) {
            ([folder], [name]) if !name.value().contains(['/', '\\']) || !option.starts_with("..") => {
                let mut path = folder.clone();
                path.text.stand_in("/", None);
                path.text.copy(&name.text, name.text.all());
                vec![path]
            }
            (_, []) => folders,
            _ => names,
        }
    }

    /// The items of an option's value or, if it is not given, of so many operands.
    fn take(&mut self, option: &str, operands: usize) -> Vec<Scanned> {
        let mut values = option_values(self.arguments, option);
        if values.is_empty() {
            values.extend(self.operands.by_ref().take(operands));
        }
        let mut items = Vec::new();
        for value in values {
            self.is_used[value.word] = true;
            items.extend(self.args[value.word].clone().items_from(value.offset));
        }
        // It is the cmdlet that expands a wildcard, so quotes do not stop that.
        for item in items.iter_mut().filter(|_| option == "-Path") {
            item.glob |= item.value().contains('*');
        }
        items
    }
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

/// The values that an option is given, each time that it is.
fn option_values(arguments: &Arguments<'_>, option: &str) -> Vec<Value> {
    let texts = if option.is_empty() { Vec::new() } else { arguments.flag_values(&[option]) };
    let of_options = arguments.values().count() - arguments.operand_values().len();
    let is_its = |value: &Value| texts.iter().take(64).any(|text| std::ptr::eq(*text, arguments.text(*value)));
    let is_switch = |value: &Value| arguments.text(*value).eq_ignore_ascii_case("$true");
    arguments.values().take(of_options).filter(|value| is_its(value) && !is_switch(value)).collect()
}

/// On the drive `Env:`, to list is to print the environment. On other drives that hold no files, there is no equal.
fn on_drive(words: Vec<Scanned>, arguments: &Arguments<'_>) -> Option<Vec<Scanned>> {
    let is_on = |word: &Scanned, drive: &str| {
        word.value().get(..drive.len()).is_some_and(|start| start.eq_ignore_ascii_case(drive))
    };
    let program = words.first()?;
    if matches!(program.value(), "echo" | "grep" | "eval") {
        return Some(words);
    }
    if words.iter().any(|word| OTHER_DRIVES.iter().any(|drive| is_on(word, drive))) {
        return None;
    }
    let Some(path) = words.iter().find(|word| is_on(word, "env:")) else { return Some(words) };
    if !matches!(program.value(), "ls" | "find" | "cat") || arguments.has_flag(&["-Name"]) {
        return None;
    }
    let name = path.value()["env:".len()..].trim_start_matches(['/', '\\']).to_uppercase();
    let mut printenv = vec![Scanned::made("printenv", program)];
    if !name.is_empty() && name != "*" {
        printenv.push(Scanned::made(&name, path));
    }
    Some(printenv)
}
