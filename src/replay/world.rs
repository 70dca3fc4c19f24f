//! The world as it was at one point of a past session. History, state and the branch are of that time; files
//! and work trees can only be today's.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use super::repository::AsItWas;
use crate::host::disk::Disk;
use crate::host::state::InMemory;
use crate::host::{History, Host, Past};

#[derive(Default)]
pub struct Then {
    pub history: RefCell<Rc<History>>,
    pub transcript: RefCell<Rc<String>>,
    pub repositories: Rc<AsItWas>,
    disk: Rc<Disk>,
    state: Rc<InMemory>,
}

impl Then {
    pub fn host(self: &Rc<Then>) -> Host {
        Host { files: self.disk.clone(), git: self.repositories.clone(), past: self.clone(), store: self.state.clone() }
    }
}

impl Past for Then {
    fn count(&self) -> io::Result<usize> {
        Ok(self.history.borrow().steps.len())
    }

    fn sort(&self, step: usize) -> crate::host::Sort {
        self.call(step).map_or(crate::host::Sort::Other, |call| crate::host::Sort::of(&call.tool))
    }

    fn call(&self, step: usize) -> io::Result<crate::host::PastCall> {
        Ok(self.history.borrow().steps[step].as_call())
    }

    fn last_prompt(&self) -> io::Result<Option<String>> {
        Ok(self.history.borrow().last_prompt.clone())
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        Ok(self.transcript.borrow().clone())
    }
}
