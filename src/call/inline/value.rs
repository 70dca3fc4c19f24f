//! What an expression may stand for, as far as it could be a path.

use std::rc::Rc;

use crate::call::files::name::Name;
use crate::paths;

/// How many paths one value may have, and how long each may be. Past that it is unknown.
const MAX_PATHS: usize = 1024;
const MAX_LENGTH: usize = 1024;
/// Stands for a part that is not known, as an expansion does in a shell's word.
const UNKNOWN: &str = "${…}";

#[derive(Clone, Default)]
pub struct Value {
    /// None, if nothing is known about it.
    names: Rc<[Name]>,
    /// It is a list, a tuple or a table, and `names` are its items or its keys.
    is_list: bool,
}

impl Value {
    fn of(names: Vec<Name>) -> Value {
        let fits = names.len() <= MAX_PATHS && names.iter().all(|name| name.text.len() <= MAX_LENGTH);
        if fits { Value { names: names.into(), is_list: false } } else { Value::default() }
    }

    /// A `$` may be an expansion that the shell replaces first.
    pub fn text(text: &str) -> Value {
        Value::of(vec![Name { text: text.to_owned(), glob: false, known: !text.contains('$') }])
    }

    /// Any one of these. Of an item that is itself a list, as in `[(path, old, new), …]`, the first part counts.
    pub fn list<'a>(items: impl Iterator<Item = &'a Value>) -> Value {
        let first = |item: &'a Value| item.names().into_iter().take(if item.is_list { 1 } else { MAX_PATHS });
        Value { is_list: true, ..Value::of(items.flat_map(first).take(MAX_PATHS + 1).collect()) }
    }

    pub fn any_of(values: &[Value]) -> Value {
        Value::of(values.iter().flat_map(Value::names).take(MAX_PATHS + 1).collect())
    }

    pub fn item(&self) -> Value {
        Value { is_list: false, ..self.clone() }
    }

    pub fn is_unknown(&self) -> bool {
        self.names.is_empty()
    }

    pub fn names(&self) -> Vec<Name> {
        if self.is_unknown() {
            vec![Name { text: UNKNOWN.to_owned(), glob: false, known: false }]
        } else {
            self.names.to_vec()
        }
    }

    /// Its text, if it has just one.
    pub fn only(&self) -> Option<&str> {
        if let [name] = &self.names[..] { Some(&name.text) } else { None }
    }

    pub fn map(&self, change: impl Fn(&str) -> String) -> Value {
        Value::of(self.names.iter().map(|name| Name { text: change(&name.text), ..name.clone() }).collect())
    }

    pub fn as_glob(&self) -> Value {
        Value::of(self.names.iter().map(|name| Name { glob: true, ..name.clone() }).collect())
    }

    pub fn followed_by(&self, other: &Value) -> Value {
        self.combine(other, |start, end| [start, end].concat())
    }

    /// As a path beneath this folder.
    pub fn joined(&self, other: &Value) -> Value {
        self.combine(other, |start, end| {
            if paths::is_absolute(end) || matches!(start, "" | ".") {
                end.to_owned()
            } else {
                format!("{}/{end}", start.trim_end_matches('/'))
            }
        })
    }

    fn combine(&self, other: &Value, join: impl Fn(&str, &str) -> String) -> Value {
        if self.is_unknown() && other.is_unknown() || self.names.len() * other.names.len() > MAX_PATHS {
            return Value::default();
        }
        let (mut names, ends) = (Vec::new(), other.names());
        for start in self.names() {
            for end in &ends {
                let text = join(&start.text, &end.text);
                names.push(Name { text, glob: start.glob || end.glob, known: start.known && end.known });
            }
        }
        Value::of(names)
    }
}
