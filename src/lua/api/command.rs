//! Parsed commands: the table that stands for each, and its fields and methods.

use std::rc::Rc;

use mlua::{Error, FromLuaMulti, Result, Table, Value, Variadic};
use serde_json::json;

use super::{call, unknown};
use crate::effects::{self, Pass};
use crate::facts::secrets;
use crate::lua::{Vm, hints, types};
use crate::shell::programs::Phrase;
use crate::shell::{Command, Line, Output, Values, Word};

impl Vm {
    pub fn command_list(&self, line: Option<&Rc<Line>>, indices: impl Iterator<Item = usize>) -> Result<Value> {
        let list = self.lua.create_table()?;
        for (line, index) in indices.filter_map(|index| Some((line?, index))) {
            list.raw_push(table(self, line, index)?)?;
        }
        self.value(list)
    }

    pub fn commands_where(&self, line: Option<&Rc<Line>>, wanted: impl Fn(&Command) -> bool) -> Result<Value> {
        let commands = line.map_or(&[][..], |line| &line.commands);
        self.command_list(line, (0..commands.len()).filter(|index| wanted(&commands[*index])))
    }

    /// Which of the call's commands a table stands for. One from `shell.parse` is none of them.
    pub fn index_in_call(&self, table: &Table) -> Option<usize> {
        let (line, index) = command_of(self, Some(table)).ok()?;
        Rc::ptr_eq(self.line()?, &line).then_some(index)
    }

    /// The same for each item of a list.
    pub fn indices_in_call(&self, list: &Table) -> Result<Vec<usize>> {
        let refusal = || Error::runtime("`approve` takes a list of commands from `call.commands` or `shell.find`");
        if command_of(self, Some(list)).is_ok() {
            return Err(refusal());
        }
        let index =
            |item: Result<Value>| item?.as_table().and_then(|item| self.index_in_call(item)).ok_or_else(refusal);
        list.sequence_values().map(index).collect()
    }
}

/// The one table that stands for a command.
fn table(vm: &Vm, line: &Rc<Line>, index: usize) -> Result<Table> {
    let (made, key) = (&vm.command_tables, std::ptr::from_ref(&line.commands[index]).addr());
    if let Some(table) = made.raw_get(key)? {
        return Ok(table);
    }
    if !made.contains_key("metatable")? {
        let fields = || types::ALL.iter().filter(|known| known.owner() == "command" && known.parameters.is_none());
        let get = |vm: &Vm, table: &Table, key: &str| {
            let (line, index) = command_of(vm, Some(table))?;
            super::member(vm, format!("command.{key}"), |name| member(vm, &line, index, name))
        };
        made.raw_set("metatable", vm.lazy(move || fields().map(|field| field.key().to_owned()).collect(), get)?)?;
    }
    let table = vm.lua.create_table_from([("program", line.commands[index].program.as_str())])?;
    table.set_metatable(made.raw_get("metatable")?)?;
    made.raw_set(key, &table)?;
    vm.commands.borrow_mut().insert(table.to_pointer().addr(), (line.clone(), index));
    Ok(table)
}

fn command_of(vm: &Vm, table: Option<&Table>) -> Result<(Rc<Line>, usize)> {
    let found = table.and_then(|table| vm.commands.borrow().get(&table.to_pointer().addr()).cloned());
    found.ok_or_else(|| Error::runtime("call a command's methods with a colon, as in `command:operands()`"))
}

fn member(vm: &Vm, line: &Rc<Line>, index: usize, name: &str) -> Result<Value> {
    let (call, command) = (&*vm.call, &line.commands[index]);
    let is_own = vm.line().is_some_and(|own| Rc::ptr_eq(own, line));
    let other = |index: Option<usize>| vm.value(index.map(|index| table(vm, line, index)).transpose()?);
    match name {
        "command.program" => vm.value(command.program.as_str()),
        "command.path" => vm.value(command.path.value.as_str()),
        "command.args" => vm.value(Vec::from_iter(command.args.iter().map(|arg| arg.value.as_str()))),
        "command.known" => vm.value(call.config.programs.usage(&command.program).known),
        "command.dynamic" => vm.value(command.is_dynamic()),
        "command.fed" => vm.value(command.fed),
        "command.text" => vm.value(&*command.text),
        "command.stdin" => vm.value(command.stdin.as_ref().map(|text| text.as_str())),
        "command.env" => vm.value(vm.lua.create_table_from(command.env.iter().cloned())?),
        "command.cwd" => vm.value(command.cwd.as_deref()),
        "command.remote" => vm.value(command.remote),
        "command.wrappers" => vm.value(command.wrappers.clone()),
        "command.wrapped_by" => other(command.wrapped_by),
        "command.piped_from" => other(command.piped_from),
        "command.piped_to" => other(if let Output::Piped(next) = command.output { Some(next) } else { None }),
        "command.run_by" => other(line.run_by(index)),
        "command.branch" => vm.value(is_own.then(|| call.branch_at(index).name).filter(|name| !name.is_empty())),
        "command.read_only" => vm.value(is_own && call.doubt_about(index).is_none() && !secrets::may_show(call)),
        "command.repeats_while" => match &command.repeats_while {
            Some(tests) => vm.command_list(Some(line), tests.iter().copied()),
            None => Ok(Value::Nil),
        },
        "command.output" => vm.value(match command.output {
            Output::Shown => "shown",
            Output::Piped(_) => "piped",
            Output::File(_) => "file",
            Output::Captured => "captured",
            Output::Discarded => "discarded",
        }),
        "command.redirects" => {
            let records = command.redirects.iter().map(|redirect| {
                let (op, fd, target) = (redirect.operator, redirect.descriptor, &redirect.target.value);
                json!({ "op": op, "fd": fd, "target": target, "writes": redirect.writes(), "harmless": redirect.is_harmless() })
            });
            vm.json(&records.collect())
        }
        "command.files" | "command.reads" | "command.writes" => {
            let pass = (!is_own).then(|| Pass::new(call, line));
            let targets =
                pass.as_ref().map_or_else(|| call.targets(index), |pass| pass.step(call, line, index).targets());
            let files = targets.iter().flat_map(|target| target.files(call));
            match name {
                "command.files" => call::records(vm, files),
                _ => call::paths(vm, files.filter(|file| file.writes == (name == "command.writes"))),
            }
        }

        "command.has_flag" => method(vm, |vm, command, names| vm.value(command.arguments().has_flag(&flags(names)?))),
        "command.flag_value" => {
            method(vm, |vm, command, names| vm.value(command.arguments().flag_value(&flags(names)?)))
        }
        "command.flags" => method(vm, |vm, command, ()| {
            let record = |(name, value, global)| json!({ "name": name, "value": value, "global": global });
            vm.json(&command.arguments().flags().map(record).collect())
        }),
        "command.operands" => method(vm, |vm, command, ()| vm.value(Vec::from_iter(command.arguments().operands()))),
        "command.subcommand" => method(vm, |vm, command, ()| vm.value(command.arguments().operands().next())),
        "command.matches" => method(vm, |vm, command, texts: Variadic<String>| {
            vm.value(effects::is_selected(command, &phrases(&texts)?))
        }),
        "command.values" => method(vm, |vm, command, word: String| vm.value(values(command, &word))),
        "command.is_computed" => word_test(vm, |word| word.computed),
        "command.has_backticks" => word_test(vm, |word| word.backticks),
        "command.is_glob" => word_test(vm, |word| word.glob),
        _ => unknown(name),
    }
}

fn method<A: FromLuaMulti>(vm: &Vm, body: impl Fn(&Vm, &Command, A) -> Result<Value> + 'static) -> Result<Value> {
    vm.function(move |vm, (this, rest): (Value, A)| {
        let (line, index) = command_of(vm, this.as_table())?;
        body(vm, &line.commands[index], rest)
    })
}

/// A method that says whether the word with a given value has a quality; without a value, whether any word has.
fn word_test(vm: &Vm, has: fn(&Word) -> bool) -> Result<Value> {
    method(vm, move |vm, command, value: Option<String>| {
        vm.value(words(command).any(|word| has(word) && value.as_ref().is_none_or(|value| word.value == *value)))
    })
}

fn flags(names: Variadic<String>) -> Result<Variadic<String>> {
    match names.iter().find_map(|name| hints::for_flag(name)) {
        Some(help) => Err(Error::runtime(help)),
        None if names.is_empty() => Err(Error::runtime("name an option, as in `command:has_flag(\"--force\")`")),
        None => Ok(names),
    }
}

pub fn phrases(texts: &[String]) -> Result<Vec<Phrase>> {
    let fault = |text, cause| Error::runtime(format!("cannot use the phrase `{text}`: {cause}"));
    texts.iter().map(|text| Phrase::parse(text).map_err(|cause| fault(text, cause))).collect()
}

fn words(command: &Command) -> impl Iterator<Item = &Word> {
    let targets = command.redirects.iter().map(|redirect| &redirect.target);
    std::iter::once(&command.path).chain(&command.args).chain(targets)
}

/// What a word of the command stands for, or the end of one, such as an option's value. `None` if unknown.
fn values(command: &Command, text: &str) -> Option<Vec<String>> {
    let whole = words(command).find(|word| word.value == text);
    let Some(word) = whole.or_else(|| words(command).find(|word| word.computed && word.value.ends_with(text))) else {
        return Some(vec![text.to_owned()]);
    };
    let Values::Known(values) = word.values() else { return None };
    let lead = &word.value[..word.value.len() - text.len()];
    values.iter().map(|value| value.strip_prefix(lead).map(str::to_owned)).collect()
}
