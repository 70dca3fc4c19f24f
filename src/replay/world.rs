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
    fn history(&self) -> io::Result<Rc<History>> {
        Ok(self.history.borrow().clone())
    }

    fn transcript(&self) -> io::Result<Rc<String>> {
        Ok(self.transcript.borrow().clone())
    }
}
