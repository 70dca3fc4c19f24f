//! Reads tokens as expressions, from left to right, and works out a [`Value`] for each.
//!
//! In `root / "a" + ".ts"`, [`Reader::expression`] joins three operands. An operand is a name, a string or a bracket,
//! with the members, calls and indices that follow it.

use super::library::{Argument, Invocation, is_printer, is_sql_tag};
use super::script::Script;
use super::tokens::Token::{self, LineEnd, Name, Sign, Text};
use super::tokens::{self, Part};
use super::value::Value;
use super::{Effect, bindings};
use crate::shell::programs::{Language, Role};
use crate::shell::{Command, shows_little};

/// Brackets nested deeper than this are read as if they were not there.
const MAX_DEPTH: usize = 48;

pub fn read(command: &Command, source: &str, language: Language) -> Vec<Effect> {
    let (tokens, arguments) = (tokens::split(source, language), command.arguments());
    let given = arguments.flag_values(&["-v"]).into_iter().filter_map(|setting| setting.split_once('='));
    let operands = arguments.operand_values().iter().filter(|operand| operand.role != Role::File);
    let mut script = Script {
        source,
        language,
        may_spawn: super::may_spawn(source),
        imports: bindings::imports(&tokens),
        variables: given.map(|(name, value)| (name.to_owned(), Value::text(value))).collect(),
        env: &command.env,
        arguments: operands.map(|operand| arguments.text(*operand)).filter(|word| *word != "-").collect(),
        ..Script::default()
    };
    let statements = Reader::new(&tokens, &mut script).items("");
    // A function is defined before it is called, so its parameters are only known the next time round. Those of a
    // function that it calls in turn take one more.
    for _ in 0..script.calls.values().filter(|calls| !calls.is_empty()).count().min(2) {
        (script.effects, script.folder) = (Vec::new(), None);
        Reader::new(&tokens, &mut script).items("");
    }
    let operands = std::mem::take(&mut script.operands);
    script.change_all_if_any_is_unknown(&operands);
    let prints_result = language == Language::JavaScript && arguments.has_flag(&["-p", "-pe"]);
    if prints_result || tokens.iter().any(|token| matches!(token, Name(name) if is_printer(name, language))) {
        let results = statements.iter().map(|statement| &statement.value).filter(|_| prints_result);
        script.show(&Value::default().with(results.chain(&operands)));
    }
    script.effects
}

pub struct Reader<'a, 'r, 's> {
    pub rest: &'a [Token<'a>],
    pub script: &'r mut Script<'s>,
    /// The list whose items the next parameters get, as in `files.forEach(f => …)`.
    pub looped: Value,
    is_in_brackets: bool,
}

impl<'a, 'r, 's: 'a> Reader<'a, 'r, 's> {
    pub fn new(tokens: &'a [Token<'a>], script: &'r mut Script<'s>) -> Self {
        Reader { rest: tokens, script, looped: Value::default(), is_in_brackets: false }
    }

    pub fn skip(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }

    pub fn take(&mut self, sign: &str) -> bool {
        let found = self.rest.first() == Some(&Sign(sign));
        self.skip(usize::from(found));
        found
    }

    /// Reads what commas divide, up to a closing sign. An item of several expressions has no known value.
    pub fn items(&mut self, closer: &str) -> Vec<Argument<'a>> {
        let mut items: Vec<Argument<'a>> = Vec::new();
        let mut is_new_item = true;
        // In awk, `>` after `print` leads to a file.
        let mut is_printing = false;
        // A comprehension's `for` and `if` are no part of what it gives.
        let mut is_comprehension = false;
        self.comprehension();
        while let Some(token) = self.rest.first() {
            match token {
                // The arguments of a call without brackets end with its statement.
                LineEnd | Sign(";" | ")" | "}" | "|") | Name("or" | "do" | "if" | "unless") if closer == ";" => break,
                Sign(sign) if *sign == closer => {
                    self.skip(1);
                    break;
                }
                LineEnd | Sign(";" | ",") => {
                    self.skip(1);
                    is_new_item |= *token == Sign(",");
                    is_printing &= *token == Sign(",");
                }
                Sign(sign @ (">" | ">>")) if is_printing => {
                    self.skip(1);
                    let path = self.expression();
                    self.script.access(&path, if *sign == ">" { Role::Write } else { Role::Append }, false, None);
                }
                _ => {
                    is_printing |= self.script.language == Language::Awk && matches!(token, Name("print" | "printf"));
                    is_comprehension |= *token == Name("for") && !closer.is_empty();
                    let outer = std::mem::replace(&mut self.is_in_brackets, !closer.is_empty());
                    let item = self.item(closer);
                    self.is_in_brackets = outer;
                    if std::mem::take(&mut is_new_item) {
                        items.push(item);
                    } else if let Some(last) = items.last_mut() {
                        // The path of a table's entry is its key.
                        let path = if closer == "}" { last.value.clone() } else { Value::default() };
                        let added = if is_comprehension { Value::default() } else { item.value };
                        last.value = path.with([&last.value, &added]);
                        last.value.is_settings |= added.is_settings;
                    }
                }
            }
        }
        items
    }

    fn item(&mut self, closer: &str) -> Argument<'a> {
        let name = if let [Name(name), ..] = self.rest { Some(*name) } else { None };
        let keyword_sign = if self.script.language == Language::Python { "=" } else { ":" };
        let keyword = name.filter(|_| closer == ")" && self.rest.get(1) == Some(&Sign(keyword_sign)));
        self.skip(if keyword.is_some() { 2 } else { 0 });
        let wrapped =
            if let [Name(_), Sign("("), Text(_, text), Sign(")"), ..] = self.rest { Some(*text) } else { None };
        Argument { keyword, name, wrapped, value: self.expression() }
    }

    /// Reads at least one token, if there is one.
    pub fn expression(&mut self) -> Value {
        if self.script.depth >= MAX_DEPTH {
            self.skip(1);
            return Value::default();
        }
        self.script.depth += 1;
        let mut value = self.operand();
        loop {
            value = match (self.rest, self.script.language) {
                ([Sign("/"), ..], _) => value.joined(&self.operand_after(1)),
                ([Sign("+"), ..], _) | ([Sign("."), ..], Language::Perl) => value.followed_by(&self.operand_after(1)),
                // Strings side by side are one.
                ([Text(..), ..], Language::Python | Language::Awk) if !value.is_unknown() => {
                    value.followed_by(&self.operand())
                }
                ([LineEnd, Text(..), ..], Language::Python) if self.is_in_brackets && !value.is_unknown() => {
                    value.followed_by(&self.operand_after(0))
                }
                ([Sign("%"), ..], _) => {
                    let fillings = self.operand_after(1);
                    value.filled('%', &['s', 'd'], |position, _| fillings.part(position)).with([&value, &fillings])
                }
                ([Name("or"), ..], Language::Python) | ([Sign("||" | "??"), ..], Language::JavaScript) => {
                    Value::any_of(&[value, self.operand_after(1)])
                }
                // What is only tested is no part of the result.
                ([Sign("&&") | Name("and"), ..], _) => self.operand_after(1),
                ([Sign("==" | "!=" | "===" | "!==") | Name("is" | "in"), ..] | [Name("not"), Name("in"), ..], _) => {
                    self.operand_after(1 + usize::from(self.rest[0] == Name("not")));
                    Value::default()
                }
                ([Sign("?"), ..], Language::JavaScript) => {
                    self.skip(1);
                    let first = self.expression();
                    Value::any_of(&[first, if self.take(":") { self.expression() } else { Value::default() }])
                }
                ([Name("if"), ..], Language::Python) => {
                    let Some(condition) = self.ahead_until(&Name("else")) else { break };
                    Reader::new(&condition[1..], self.script).items("");
                    self.skip(condition.len() + 1);
                    Value::any_of(&[value, self.expression()])
                }
                ([Name("as"), Name(name), ..], Language::Python) => {
                    self.skip(2);
                    self.script.variables.insert((*name).to_owned(), value.clone());
                    value
                }
                _ => break,
            };
        }
        self.script.depth -= 1;
        value
    }

    fn operand_after(&mut self, signs: usize) -> Value {
        self.skip(signs);
        self.skip(usize::from(self.rest.first() == Some(&LineEnd)));
        self.operand()
    }

    /// A simple value with the members, calls and indices that follow it.
    pub fn operand(&mut self) -> Value {
        let negations =
            self.rest.iter().take_while(|token| matches!(token, Sign("!") | Name("not" | "typeof"))).count();
        self.skip(negations);
        let (mut owner, mut value) = match self.rest {
            [Name("require"), Sign("("), Text(_, module), Sign(")"), ..] => {
                self.skip(4);
                (bindings::module(module), Value::default())
            }
            [Name(name), ..] => (self.usual_name(name).1, self.simple()),
            _ => ("", self.simple()),
        };
        loop {
            match self.rest {
                [LineEnd, Sign("."), ..] | [Sign("?"), Sign("."), ..] => self.skip(1),
                [Sign(dot @ ("." | "::" | "->")), Name(name), ..]
                    if *dot != "." || self.script.language != Language::Perl =>
                {
                    self.skip(2);
                    value = self.invoke(owner, Some(&value), name);
                    owner = name;
                }
                // Perl's `$ENV{HOME}`.
                [Sign("{"), Name(key), Sign("}"), ..] | [Sign("{"), Text(_, key), Sign("}"), ..]
                    if value.is_settings =>
                {
                    self.skip(3);
                    value = self.script.setting(&value, &Value::text(key));
                }
                [Sign("["), ..] => value = self.indexed(std::mem::take(&mut owner), &value),
                _ => break,
            }
        }
        if !matches!(self.script.language, Language::Python | Language::JavaScript) {
            self.script.operands.push(value.clone());
        }
        if negations > 0 { Value::default() } else { value }
    }

    /// The module that a name was imported from, and what it is called there.
    pub fn usual_name(&self, name: &'a str) -> (&'a str, &'a str) {
        let is_reused =
            self.script.variables.get(name).is_some_and(|value| !value.is_unknown() || !value.texts.is_empty());
        self.script.imports.get(name).copied().filter(|_| !is_reused).unwrap_or(("", name))
    }

    /// A call with its arguments, or without them a variable or a property.
    pub fn invoke(&mut self, owner: &'a str, receiver: Option<&Value>, name: &'a str) -> Value {
        if let (Some(list), "forEach" | "map" | "filter" | "each") = (receiver, name) {
            self.looped = list.clone();
        }
        let variable = self.script.variables.get(name).filter(|_| receiver.is_none()).cloned();
        let may_omit_brackets = matches!(self.script.language, Language::Ruby | Language::Perl | Language::Other);
        let arguments = if self.take("(") {
            self.items(")")
        } else if is_sql_tag(name) && matches!(self.rest, [Text(..), ..]) {
            vec![Argument { keyword: None, name: None, wrapped: None, value: self.simple() }]
        } else if let Some(value) = variable {
            return value;
        } else if may_omit_brackets && !name.starts_with('$') && self.script.depth < MAX_DEPTH {
            if matches!(self.rest, [Text(..) | Name(_), ..]) { self.items(";") } else { Vec::new() }
        } else {
            return self.script.property(owner, receiver, name);
        };
        let call = Invocation { owner, receiver, name, arguments: &arguments };
        let Some(calls) = self.script.calls.get_mut(name).filter(|_| receiver.is_none()) else {
            return call.run(self.script);
        };
        calls.push(arguments.iter().map(|argument| argument.value.clone()).collect());
        // A function of its own called `run` most likely runs what it is given.
        call.spawn(self.script);
        Value::default()
    }

    /// Reads the `[…]` that follows a value. `owner` is the name before it.
    fn indexed(&mut self, owner: &str, whole: &Value) -> Value {
        let inside = self.rest;
        let key = self.simple();
        if self.take("=") {
            let assigned = self.expression();
            self.script.add_to(owner, &assigned);
        }
        match (owner, inside) {
            _ if whole.is_settings => self.script.setting(whole, &key),
            ("argv" | "ARGV" | "$ARGV", [_, Name(number), next, ..]) => {
                let first = number.parse::<usize>().ok().and_then(|it| it.checked_sub(usize::from(owner == "argv")));
                let words = self.script.arguments.iter().copied().map(Value::text).collect::<Vec<_>>();
                let rest = first.and_then(|first| words.get(first..)).unwrap_or_default();
                if *next == Sign(":") { Value::list(rest) } else { rest.first().cloned().unwrap_or_default() }
            }
            (_, [_, Sign(":"), Name(length), ..] | [_, Name("0"), Sign(":"), Name(length), ..])
                if shows_little(length) =>
            {
                Value::default().with([whole]).holding([])
            }
            (_, [_, Sign(":"), Sign("]"), ..]) => whole.clone(),
            // Which entry of a table holds a secret is not followed.
            (_, [_, Text(..), ..]) => Value::default().with([whole]).holding([]),
            _ => Value::default().with([whole]),
        }
    }

    fn simple(&mut self) -> Value {
        let Some((token, after)) = self.rest.split_first() else { return Value::default() };
        self.rest = after;
        match token {
            Text(parts, written) => self.string(parts, written),
            Sign(opener @ ("(" | "[" | "{")) => self.bracket(opener),
            // As in `{...process.env}`.
            Sign("...") if matches!(self.rest, [Name(_), ..]) => self.expression(),
            Name(name) => self.named(name),
            _ => Value::default(),
        }
    }

    fn string(&mut self, parts: &[Part<'_>], written: &str) -> Value {
        let (mut whole, mut text) = (Value::text(""), String::new());
        for part in parts {
            let piece = match part {
                Part::Literal(literal) => {
                    text.push_str(literal);
                    Value::text(literal)
                }
                Part::Code(code) => {
                    text.extend(["{", code, "}"]);
                    Reader::new(&tokens::split(code, self.script.language), self.script).expression().any_item()
                }
            };
            whole = if parts.len() == 1 { piece } else { whole.followed_by(&piece) };
        }
        // A string in the text of an `eval` is a copy.
        let source = self.script.source;
        let at = written.as_ptr().addr().checked_sub(source.as_ptr().addr()).filter(|at| *at <= source.len());
        whole.written(at.or_else(|| source.find(written)), &tokens::with_line_ends(&text))
    }
}
