//! The ways in which a name gets its meaning: an import, an assignment, a loop, or a parameter of a function.

use std::collections::HashMap;

use super::listed;
use super::reader::Reader;
use super::tokens::Token::{self, LineEnd, Name, Sign, Text};
use super::value::Value;
use crate::shell::programs::Language;

/// How many tokens are searched for the `in` of a loop, the `for` of a comprehension, or the end of a condition or import.
const MAX_AHEAD: usize = 64;

/// For a name of the script, the module that it is a member of, if that matters, and its usual name.
pub type Imports<'a> = HashMap<&'a str, (&'a str, &'a str)>;

pub fn module(written: &str) -> &str {
    written.trim_start_matches("node:")
}

/// After `import shutil as sh` and `from os import remove`, `sh` is `shutil`, and `remove` is `os.remove`.
pub fn imports<'a>(tokens: &[Token<'a>]) -> Imports<'a> {
    let mut imports = Imports::new();
    for at in 0..tokens.len() {
        let (from, names) = match &tokens[at..tokens.len().min(at + MAX_AHEAD)] {
            [Name(alias), Sign("="), Name("require"), _, Text(_, name), Sign(")"), Sign(";" | ",") | LineEnd, ..]
            | [Name(alias), Name("from"), Text(_, name), ..] => {
                imports.insert(alias, ("", module(name)));
                continue;
            }
            [Name("const" | "let" | "var" | "import"), Sign("{"), names @ ..] => ("", names),
            [Name("import"), names @ ..] => match tokens[..at] {
                [.., Name(from)] if listed::file_modules(from) => (from, names),
                _ => ("", names),
            },
            _ => continue,
        };
        let is_in_brackets = names.first() == Some(&Sign("(")) || tokens.get(at + 1) == Some(&Sign("{"));
        let is_end = |token: &Token| matches!(token, Sign(";" | ")" | "}")) || *token == LineEnd && !is_in_brackets;
        for item in names.split(is_end).take(1).flat_map(|names| names.split(|it| matches!(it, Sign(",") | LineEnd))) {
            match item {
                [.., Name(name), Name("as") | Sign(":"), Name(alias)] => _ = imports.insert(alias, (from, name)),
                [.., Name(name)] if !from.is_empty() => _ = imports.insert(name, (from, name)),
                _ => {}
            }
        }
    }
    imports
}

fn names_in<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let name = |token: &Token<'a>| if let Name(name) = token { Some(*name) } else { None };
    // `[name]` takes only the first part of a pair, so a nameless one takes the rest.
    let rest = tokens.contains(&Sign("[")).then_some("");
    tokens.iter().filter_map(name).filter(|name| !matches!(*name, "const" | "let" | "var")).chain(rest).collect()
}

impl<'a, 's: 'a> Reader<'a, '_, 's> {
    /// The tokens from here to this one, if that is on this line.
    pub fn ahead_until(&self, end: &Token<'_>) -> Option<&'a [Token<'a>]> {
        let mut line = self.rest.iter().take(MAX_AHEAD).take_while(|token| **token != LineEnd);
        Some(&self.rest[..line.position(|token| token == end)?])
    }

    /// Reads what a name begins. It has been taken already.
    pub fn named(&mut self, name: &'a str) -> Value {
        let is_python = self.script.language == Language::Python;
        match (name, self.rest) {
            ("for", _) => _ = self.loop_head(),
            ("def" | "function", [Name(function), Sign("("), ..]) => {
                self.skip(2);
                self.define(function);
                let parameters: Vec<&str> = self.items(")").iter().map(|it| it.name.unwrap_or_default()).collect();
                self.bind(&parameters);
            }
            ("function", [Sign("("), ..]) => {
                let parameters = self.ahead_until(&Sign(")")).unwrap_or_default();
                self.bind(&names_in(parameters));
            }
            ("if", _) if is_python => _ = self.narrow(),
            ("elif" | "else", _) => self.script.variables.extend(self.script.before_narrowing.take()),
            ("with" | "if" | "unless" | "return" | "or" | "try" | "do" | "const" | "let" | "var", _) => {}
            ("await" | "new" | "async" | "my", [Name(_) | Sign("("), ..]) => return self.expression(),
            (_, [Sign("=>"), ..]) if self.script.language == Language::JavaScript => self.bind(&[name]),
            (_, [Sign("=" | ":="), ..]) => {
                self.skip(1);
                let is_arrow = self.ahead_until(&Sign("=>")).is_some_and(|head| matches!(head, [_] | [Sign("("), ..]));
                if is_arrow || matches!(self.rest, [Name("function" | "async"), ..]) {
                    self.define(name);
                }
                let value = self.expression();
                self.script.variables.insert(name.to_owned(), value);
            }
            (_, [Sign(":"), Name("str" | "string" | "Path"), Sign("="), ..]) => {
                self.skip(2);
                return self.named(name);
            }
            (_, [Sign(","), Name(second), Sign("="), ..]) if is_python && self.script.depth == 1 => {
                self.skip(3);
                let first = self.expression();
                let both = if self.take(",") {
                    vec![first, self.expression()]
                } else {
                    vec![Value::default().with([&first]); 2]
                };
                self.script.variables.extend([name, second].map(str::to_owned).into_iter().zip(both));
            }
            (_, [Sign("+="), ..]) => {
                self.skip(1);
                let added = self.expression();
                self.script.add_to(name, &added);
            }
            _ => {
                let (module, usual) = self.usual_name(name);
                return self.invoke(module, (!module.is_empty()).then(Value::default).as_ref(), usual);
            }
        }
        Value::default()
    }

    /// Reads what a bracket begins: a list, a table, the parameters of an arrow, or the names in `{a, b} = table`.
    pub fn bracket(&mut self, opener: &str) -> Value {
        let (start, looped) = (self.rest, self.looped.clone());
        let items = self.items(match opener {
            "(" => ")",
            "[" => "]",
            _ => "}",
        });
        let values: Vec<Value> = items.iter().map(|item| item.value.clone()).collect();
        let inside = &start[..start.len() - self.rest.len()];
        match (opener, self.rest) {
            ("(", [Sign("=>"), ..]) => {
                self.looped = looped;
                self.bind(&names_in(inside));
                Value::default()
            }
            ("{", [Sign("="), source @ ..]) => {
                self.skip(1);
                let owner = match source {
                    [Name("require"), _, Text(_, name), ..] => module(name),
                    [Name(name), ..] => name,
                    _ => "",
                };
                let table = self.expression();
                for name in items.iter().filter_map(|item| item.name) {
                    let value = self.script.property(owner, Some(&table), name);
                    self.script.variables.insert(name.to_owned(), value);
                }
                Value::default()
            }
            ("(", _) if values.len() == 1 => values[0].clone(),
            ("{", _) => {
                let mut table = Value::list(&values).any_item();
                table.is_settings = values.iter().any(|it| it.is_settings) && !inside.contains(&Name("for"));
                table
            }
            _ => Value::list(&values),
        }
    }

    /// `for path in paths` or `for (const [path, text] of pairs)`.
    fn loop_head(&mut self) -> Option<()> {
        let heads = [Name("in"), Name("of")].into_iter().filter_map(|word| self.ahead_until(&word));
        let head = heads.min_by_key(|head| head.len()).filter(|head| !head.contains(&Sign("=")))?;
        self.skip(head.len() + 1);
        self.script.before_narrowing = None;
        let counts = self.rest.first() == Some(&Name("enumerate"));
        self.looped = self.expression();
        let names = names_in(head);
        let (counter, items) = names.split_at(usize::from(counts && names.len() > 1));
        self.bind(items);
        self.bind(counter);
        if head.first() == Some(&Sign("(")) && self.script.language != Language::Python {
            self.take(")");
        }
        Some(())
    }

    /// In Python's `[open(path) for path in paths]`, the loop has to be read first.
    pub fn comprehension(&mut self) {
        // Its list is read twice, so those nested in others are left out.
        if self.script.language == Language::Python
            && (1..=2).contains(&self.script.depth)
            && let Some(element) = self.ahead_until(&Name("for"))
        {
            let effects = self.script.effects.len();
            Reader::new(&self.rest[element.len() + 1..], self.script).loop_head();
            self.script.effects.truncate(effects);
        }
    }

    /// Its parameters are bound as those of a loop over its calls.
    fn define(&mut self, function: &str) {
        let calls = self.script.calls.insert(function.to_owned(), Vec::new()).unwrap_or_default();
        let row = |call: &Vec<Value>| if call.len() == 1 { call[0].clone() } else { Value::list(call) };
        self.looped = Value::list(&calls.iter().map(row).collect::<Vec<_>>());
    }

    fn bind(&mut self, names: &[&str]) {
        let mut values = std::mem::take(&mut self.looped).columns(names.len()).into_iter();
        self.script.variables.extend(names.iter().map(|name| ((*name).to_owned(), values.next().unwrap_or_default())));
    }

    /// In `for name in os.listdir(): if name.endswith(".log"): …`, the name is first `*` and then `*.log`.
    fn narrow(&mut self) -> Option<()> {
        let condition = self.ahead_until(&Sign(":")).filter(|condition| !condition.contains(&Name("or")))?;
        let next = self.rest[condition.len() + 1..].iter().find(|token| **token != LineEnd);
        let (variable, start, wanted) = match condition {
            _ if next == Some(&Name("continue")) => return None,
            [Name(variable), Sign("."), Name("endswith"), wanted @ ..]
            | [Name(variable), Sign("."), Name("suffix"), Sign("==") | Name("in"), wanted @ ..] => {
                (variable, "*", wanted)
            }
            [Name(variable), Sign("."), Name("name"), Sign("==") | Name("in"), wanted @ ..]
            | [Name(variable), Sign("==") | Name("in"), wanted @ ..] => (variable, "", wanted),
            _ => return None,
        };
        let before = self.script.variables.get(*variable)?.clone();
        let folder = Value::text(&[before.only()?.strip_suffix('*')?, start].concat());
        let wanted = Some(Reader::new(wanted, self.script).operand()).filter(|wanted| !wanted.is_unknown())?;
        self.script.variables.insert((*variable).to_owned(), folder.followed_by(&wanted).as_glob());
        self.script.before_narrowing = Some(((*variable).to_owned(), before));
        Some(())
    }
}
