//! Which entries a listing selects, as one of `find`'s expressions. The other listers are put in the same terms.
//!
//! `-name .git -prune -o -name '*.log' -delete` is `Any[All[Name, Prune], All[Name, Select]]`. An entry is selected if
//! trying the tests from left to right may come to a `Select`.

use std::rc::Rc;

use crate::effects::Call;
use crate::text::paths;
use crate::world::{Kind, glob};

/// The glob for names of which only some are selected.
pub const SOME_NAMES: &str = "?*";

#[derive(Clone)]
pub enum Test {
    /// All of them, from left to right, until one fails.
    All(Vec<Test>),
    /// Any of them, until one holds.
    Any(Vec<Test>),
    Not(Box<Test>),
    /// A glob for the entry's name.
    Name(String),
    /// Any other test that few entries pass.
    Narrow(Rc<Question>),
    /// One that nearly all may pass, such as a test of the age or the kind.
    Broad(Rc<Question>),
    /// It holds, and keeps the walk out of this folder.
    Prune,
    /// It holds, and this is where an entry is printed, deleted or given to the command.
    Select,
}

/// It gives `None` if the answer is not known.
type Question = dyn Fn(&Candidate) -> Option<bool>;

pub struct Candidate<'a> {
    pub call: &'a Call,
    pub path: &'a str,
    pub printed: &'a str,
    /// From the root of the listing.
    pub relative: &'a str,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Outcome {
    /// It may be selected.
    pub selected: bool,
    /// It is surely not entered.
    pub pruned: bool,
}

impl Test {
    pub fn narrow(question: impl Fn(&Candidate) -> Option<bool> + 'static) -> Test {
        Test::Narrow(Rc::new(question))
    }

    pub fn broad(question: impl Fn(&Candidate) -> Option<bool> + 'static) -> Test {
        Test::Broad(Rc::new(question))
    }

    pub fn unknown() -> Test {
        Test::broad(|_| None)
    }

    /// A link may pass, since `find -L` takes it for what it leads to.
    pub fn kind(kind: Kind) -> Test {
        Test::broad(move |entry| (entry.kind != Kind::Link).then_some(entry.kind == kind))
    }

    /// A glob for the path as it is printed.
    pub fn path(glob: String) -> Test {
        Test::narrow(move |entry| Some(glob::matches_across(&glob, entry.printed)))
    }

    /// A glob that names an entry at any depth, as in an ignore file.
    pub fn at_any_depth(glob: &str) -> Test {
        let glob = glob.trim_matches('/');
        if glob.contains('/') { Test::path(format!("*/{glob}")) } else { Test::Name(glob.to_owned()) }
    }

    /// Selects the entries that pass `tests`, and neither selects nor enters those that pass `left_out`.
    pub fn selecting(mut tests: Vec<Test>, left_out: Vec<Test>) -> Test {
        tests.push(Test::Select);
        Test::Any(vec![Test::All(vec![Test::Any(left_out), Test::Prune]), Test::All(tests)])
    }

    /// Selects only those of its entries that also pass another test.
    pub fn require(&mut self, other: &Test) {
        match self {
            Test::All(tests) | Test::Any(tests) => tests.iter_mut().for_each(|test| test.require(other)),
            Test::Select => *self = Test::All(vec![other.clone(), Test::Select]),
            _ => {}
        }
    }

    pub fn apply(&self, entry: &Candidate) -> Outcome {
        let mut outcome = Outcome::default();
        self.holds(entry, true, &mut outcome);
        outcome
    }

    /// `None` if that is not known. `surely` says that the tests before this one are sure to lead here.
    fn holds(&self, entry: &Candidate, surely: bool, outcome: &mut Outcome) -> Option<bool> {
        match self {
            Test::All(tests) | Test::Any(tests) => {
                let (decisive, mut are_known) = (matches!(self, Test::Any(_)), true);
                for test in tests {
                    let holds = test.holds(entry, surely && are_known, outcome);
                    if holds == Some(decisive) {
                        return holds;
                    }
                    are_known &= holds.is_some();
                }
                return are_known.then_some(!decisive);
            }
            Test::Not(test) => return test.holds(entry, surely, outcome).map(|holds| !holds),
            Test::Name(glob) => return Some(glob::matches(glob, paths::basename(entry.printed))),
            Test::Narrow(question) | Test::Broad(question) => return question(entry),
            Test::Prune => outcome.pruned |= surely,
            Test::Select => outcome.selected = true,
        }
        Some(true)
    }

    /// A glob for the name of every entry that it selects, such as `*.log`. `None` if those may be nearly all.
    pub fn name_glob(&self) -> Option<&str> {
        match self {
            Test::All(tests) => {
                let before = tests.iter().take_while(|test| !matches!(test, Test::Select));
                let named = before.clone().find(|test| matches!(test, Test::Name(_)));
                named.into_iter().chain(before).find_map(Test::name_glob)
            }
            Test::Any(tests) => match tests.iter().filter(|test| test.selects()).collect::<Vec<_>>()[..] {
                [only] => only.name_glob(),
                _ => Some(SOME_NAMES),
            },
            Test::Name(glob) => Some(glob),
            Test::Narrow(_) => Some(SOME_NAMES),
            _ => None,
        }
    }

    pub fn selects(&self) -> bool {
        match self {
            Test::All(tests) | Test::Any(tests) => tests.iter().any(Test::selects),
            _ => matches!(self, Test::Select),
        }
    }
}
