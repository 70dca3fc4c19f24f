//! Lua predicates, and the only module that knows `mlua`.
//!
//! Each run gets a new VM, so no rule can change what another sees and each has its own limits. Everything in
//! the API is made on first use. The limits here give a good message in the ordinary case; only the process's
//! deadline is a guarantee, since a script can also hang inside one library call.

mod api;
mod check;
mod errors;
mod hints;
mod json;
mod sandbox;
mod types;
mod vm;

use mlua::{MultiValue, Value};

use crate::effects::Subject;
use crate::rules::{Action, Predicate, Rule};
use crate::text::diagnostic::Diagnostic;
pub use api::answer::Answer;
pub use check::check;
pub use sandbox::skip_clean_up;
pub use types::BUNDLED;
use vm::Vm;
pub use vm::{Notes, Request};

/// Runs a rule's predicate once.
pub fn run(rule: &Rule, predicate: &Predicate, subject: Subject<'_>, request: Request) -> Result<Answer, Diagnostic> {
    let vm = Vm::new(rule, subject, request).map_err(|error| errors::diagnose(&error, &[], predicate))?;
    let outcome = sandbox::run(&vm, || {
        if predicate.path != rule.path {
            vm.may_run_file(&predicate.path)?;
        }
        let mut returned: MultiValue = errors::load(&vm.lua, &vm.chunks, predicate)?.call(())?;
        if let Some(Value::Function(function)) = returned.front() {
            let globals = vm.lua.globals();
            returned = function.call((globals.get::<Value>("input")?, globals.get::<Value>("call")?))?;
        }
        api::answer::read(&vm, returned)
    });
    let answer = outcome.map_err(|error| errors::diagnose(&error, &vm.chunks.borrow(), predicate))?;
    let is_silent = matches!(answer, Answer::NoOpinion | Answer::Say(Action::Allow, _));
    if is_silent && (vm.made_answer.get() || check::ends_in_function(&predicate.code)) {
        return check::lost_answer(rule, predicate).map_or(Ok(answer), Err);
    }
    Ok(answer)
}
