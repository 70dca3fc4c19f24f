//! `shell` and `reading`: finding commands, and which of them only read.

use std::rc::Rc;

use mlua::{Error, Result, Table, Value, Variadic};

use super::command::phrases;
use super::{Texts, listed, unknown};
use crate::effects;
use crate::facts::secrets;
use crate::lua::Vm;
use crate::shell::programs::Phrase;
use crate::shell::{self, TooDeep};

pub fn member(vm: &Vm, name: &str) -> Result<Value> {
    match name {
        "shell.find" => vm.function(find),
        "shell.parse" => vm.function(|vm, text: String| {
            let line = Rc::new(vm.call.parse(&text, &vm.call.event.cwd));
            if line.too_deep {
                return Err(Error::runtime(TooDeep));
            }
            Ok((vm.commands_where(Some(&line), |command| !command.is_wrapper)?, !line.incomplete))
        }),
        "shell.split" => vm.function(|_, text: String| {
            shell_words::split(&text).map_err(|error| Error::runtime(format!("cannot split this text: {error}")))
        }),
        "shell.quote" => vm.function(|_, word: String| Ok(shell::quote(&word))),

        "reading.approve" => vm.function(approve_readers),
        "reading.doubt" => vm.function(|vm, command: Table| {
            let foreign = || Error::runtime("it takes a command from `call.commands`");
            let doubt = vm.call.doubt_about(vm.index_in_call(&command).ok_or_else(foreign)?);
            Ok(doubt.or_else(|| secrets::may_show(&vm.call).then_some("the call might show a secret")))
        }),
        _ => unknown(name),
    }
}

/// The commands, wrappers included, that a phrase selects. Each part may be a list of choices.
fn find(vm: &Vm, (first, operands): (Texts, Variadic<Texts>)) -> Result<Value> {
    // Operands that are given apart are plain words, whatever they hold.
    let (phrases, operands) = (phrases(&listed(first))?, Vec::from_iter(operands.into_iter().map(listed)));
    if let Some(flag) = operands.iter().flatten().find(|word| word.len() > 1 && word.starts_with('-')) {
        let help = "put it in one phrase, as in `shell.find(\"git push --force\")`";
        return Err(Error::runtime(format!("`{flag}` is no operand; {help}")));
    }
    vm.commands_where(vm.line(), |command| {
        effects::is_selected(command, &phrases) && {
            let arguments = command.arguments();
            let mut given = arguments.operands();
            operands.iter().all(|choices| given.next().is_some_and(|word| choices.iter().any(|choice| choice == word)))
        }
    })
}

fn approve_readers(vm: &Vm, lists: Option<Table>) -> Result<Option<Table>> {
    let readers = match &lists {
        Some(lists) => Rc::new(vm.call.readers_with(&phrases_in(lists, "add")?, &phrases_in(lists, "remove")?)),
        None => vm.call.readers(),
    };
    if readers.commands.is_empty() || secrets::may_show(&vm.call) {
        return Ok(None);
    }
    let answer = vm.lua.create_table_from([("action", "approve")])?;
    answer.raw_set("commands", vm.command_list(vm.line(), readers.commands.iter().copied())?)?;
    answer.raw_set("assignments", readers.assignments)?;
    Ok(Some(answer))
}

fn phrases_in(lists: &Table, name: &str) -> Result<Vec<Phrase>> {
    let wrong = |cause: String| Error::runtime(format!("in the list `{name}`: {cause}"));
    let texts = lists.get::<Option<Vec<String>>>(name).map_err(|_| wrong("expected a list of texts".to_owned()))?;
    texts.unwrap_or_default().iter().map(|text| Phrase::parse(text).map_err(wrong)).collect()
}
