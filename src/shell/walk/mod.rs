//! Walks the syntax tree in the order the shell would, and fills in the [`Line`].
//!
//! Every nested script, from `$(…)` to a heredoc fed to `ssh`, takes the same road as the line itself: its
//! text is parsed and walked in turn. Text is code until something shows that it is data.
//!
//! [`Walk`] holds the state, knows the values of words, and follows the flow of a script. It hands each other job to a
//! type that borrows it for a while:
//!
//! | Type | Job |
//! | --- | --- |
//! | `Invocation` | What one command runs, prints and sets |
//! | `WordReader` | The quotes and expansions in one word |
//! | `Expressions` | PowerShell's values and assignments |

mod builtins;
mod command;
mod compound;
mod expansion;
mod flow;
mod functions;
mod git_alias;
mod naming;
mod parameters;
mod place;
mod printing;
mod printout;
mod recover;
mod runs;
mod scanned;
mod simple;
mod state;
mod values;
mod variables;
mod windows;
mod word;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::text::{Origin, Text};
use super::{Line, Output, Redirect, Setting};
use state::Walk;
use variables::Meaning;

/// Reads a command line.
pub fn parse(text: &str, setting: Setting<'_>) -> Line {
    let mut walk = Walk::new(text, setting);
    walk.set_parameters(setting.parameters.iter().map(Meaning::of_word).collect());
    walk.script(&Text::new(text, Origin::Written(0)));

    let mut line = walk.line;
    for channel in &walk.channels {
        if let Some(reader) = channel.reader {
            channel.writers.iter().for_each(|writer| line.commands[*writer].output = Output::Piped(reader));
        }
    }
    if !line.incomplete && !walk.may_exit_early {
        let proven: Vec<usize> = line.links(walk.proved).map(|link| link.command).collect();
        proven.into_iter().for_each(|command| line.commands[command].proven = true);
    }
    if !line.commands.is_sorted_by_key(|command| command.at) {
        sort_as_written(&mut line);
    }
    line
}

/// The walk meets a substitution's commands before the command that holds them. Every reference to one moves with it.
fn sort_as_written(line: &mut Line) {
    line.commands.sort_by_key(|command| command.at);
    let mut places = vec![0; line.commands.len()];
    for (place, command) in line.commands.iter().enumerate() {
        places[command.order] = place;
    }
    let renumber = |index: &mut usize| *index = places[*index];
    // A shared redirection stays shared. Its old form is kept too, so that no other takes its address.
    let mut moved = BTreeMap::new();
    let mut renumber_redirect = |shared: &mut Rc<Redirect>| {
        if shared.body.iter().chain([&shared.target]).any(|word| !word.sources.is_empty()) {
            let (_old, new) = moved.entry(Rc::as_ptr(shared)).or_insert_with(|| {
                let mut new = Redirect::clone(shared);
                new.body.iter_mut().chain([&mut new.target]).flat_map(|word| &mut word.sources).for_each(renumber);
                (shared.clone(), Rc::new(new))
            });
            *shared = new.clone();
        }
    };
    line.successes.iter_mut().for_each(|success| renumber(&mut success.command));
    for command in &mut line.commands {
        let links = command.piped_from.iter_mut().chain(&mut command.wrapped_by).chain(&mut command.after_failure);
        let sources = command.args.iter_mut().chain([&mut command.path]).flat_map(|word| &mut word.sources);
        let condition = command.repeats_while.iter_mut().flat_map(Rc::make_mut);
        links.chain(sources).chain(condition).for_each(renumber);
        let opened = command.opens.iter_mut().map(|opened| &mut opened.redirect);
        command.redirects.iter_mut().chain(opened).for_each(&mut renumber_redirect);
        match &mut command.output {
            Output::Piped(reader) => renumber(reader),
            Output::File(redirect) => renumber_redirect(redirect),
            _ => {}
        }
    }
}
