//! The mistakes that `check` looks for in Lua.

use full_moon::ast::{self, BinOp, Call, Expression, Index, LastStmt, Prefix, Stmt, Suffix, UnOp, Var};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;
use full_moon::visitors::Visitor;

use super::scopes::{Scopes, text};
use super::shapes::{self, Shape};
use crate::call::Field;
use crate::diagnostic::did_you_mean;
use crate::lua::{api, hints, types};
use crate::pattern::Pattern;
use crate::programs::Phrase;
use crate::rule::{Action, Events};

pub struct Mistake {
    pub kind: Kind,
    pub line: usize,
    pub message: String,
    pub help: Option<String>,
}

#[derive(PartialEq, Eq)]
pub enum Kind {
    /// It fails when it runs.
    Fault,
    /// It runs, and probably not as meant.
    Doubtful,
    LostAnswer,
    UnknownGlobal(String),
}

pub struct Search<'a> {
    pub scopes: &'a Scopes,
    pub events: Events,
    pub mistakes: Vec<Mistake>,
    pub modules: Vec<(String, usize)>,
}

fn line(node: &impl Node) -> usize {
    node.start_position().map_or(1, |position| position.line())
}

impl Search<'_> {
    fn report(&mut self, kind: Kind, node: &impl Node, message: impl Into<String>, help: impl Into<Option<String>>) {
        self.mistakes.push(Mistake { kind, line: line(node), message: message.into(), help: help.into() });
    }

    fn name(&mut self, token: &TokenReference) {
        let (name, known) = (text(token), api::globals());
        if self.scopes.local(token).is_some() || name == "self" || known.contains(&name.as_str()) {
            return;
        }
        let help = if self.scopes.names().any(|local| local == name) {
            Some("a `local` is seen only after its line, and inside its own block".to_owned())
        } else {
            hints::for_global(&name).or_else(|| did_you_mean(&name, self.scopes.names()))
        };
        self.report(Kind::UnknownGlobal(name.clone()), token, format!("`{name}` is not defined"), help);
    }

    fn chain<'s>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'s Suffix>) {
        let mut shape = self.scopes.shape_of_prefix(prefix);
        for suffix in suffixes {
            match (suffix, &shape) {
                (Suffix::Index(Index::Dot { name, .. }), Shape::Owner(owner)) => self.member(owner, name),
                (Suffix::Index(Index::Dot { name, .. }), _) if shape.is_list() => self.member_of_list(name),
                (Suffix::Index(Index::Brackets { expression, .. }), _)
                    if shape.is_list() && expression.to_string() == "0" =>
                {
                    self.report(Kind::Doubtful, suffix, "a list has no item 0", "the first is `[1]`".to_owned());
                }
                (Suffix::Call(Call::MethodCall(method)), _) => self.method(&shape, method.name(), suffix),
                (Suffix::Call(_), Shape::Function(function)) => self.function(&function.name, suffix),
                _ => {}
            }
            shape = shape.after(suffix);
        }
    }

    fn member(&mut self, owner: &str, token: &TokenReference) {
        let key = text(token);
        if owner == "input" {
            if !self.events.any(Events::WITH_TOOL) || !self.events.have(Field::Input, &key) && !self.is_main_key(&key) {
                let help = types::named(&format!("call.{key}")).map(|_| format!("use `call.{key}`"));
                let help = help.or_else(|| did_you_mean(&key, ["command", "file_path", "content"]));
                self.report(Kind::Doubtful, token, format!("no input of this rule's events has the key `{key}`"), help);
            }
        } else if types::members(owner).all(|member| member != key) {
            self.report(Kind::Fault, token, format!("`{owner}` has no `{key}`"), hints::for_member(owner, &key));
        }
    }

    fn is_main_key(&self, key: &str) -> bool {
        key == "command" || matches!(key, "file_path" | "content") && self.events.any(Events::FILE | Events::READ)
    }

    fn member_of_list(&mut self, token: &TokenReference) {
        let help = "take an item, as in `list[1]` or `for _, item in ipairs(list)`; `#list` is its length".to_owned();
        self.report(Kind::Doubtful, token, format!("this is a list, which has no `{}`", text(token)), help);
    }

    fn method(&mut self, on: &Shape, token: &TokenReference, call: &Suffix) {
        let name = text(token);
        match on {
            Shape::Owner(owner) if owner != "command" && types::named(&format!("{owner}.{name}")).is_some() => {
                self.report(Kind::Fault, token, "this is no method", format!("write `{owner}.{name}(…)`, with a dot"));
            }
            Shape::Owner(owner) => self.member(owner, token),
            _ if on.is_list() => self.member_of_list(token),
            _ => {}
        }
        let strings = shapes::strings(call);
        let fault = match name.as_str() {
            "has_flag" | "flag_value" => strings.iter().flatten().find_map(|flag| hints::for_flag(flag)),
            "matches" => strings.iter().flatten().find_map(|phrase| Phrase::parse(phrase).err()),
            "find" | "match" | "gmatch" | "gsub" => {
                let is_plain = name == "find" && strings.len() > 2;
                if let Some((message, help)) =
                    strings.first().cloned().flatten().filter(|_| !is_plain).as_deref().and_then(lua_pattern)
                {
                    self.report(Kind::Doubtful, token, message, help.to_owned());
                }
                None
            }
            _ => None,
        };
        if let Some(fault) = fault {
            self.report(Kind::Fault, token, fault, None);
        }
    }

    fn function(&mut self, name: &str, call: &Suffix) {
        let strings = shapes::strings(call);
        let string = |n: usize| strings.get(n).cloned().flatten();
        let fault = match (name, string(0)) {
            ("require", Some(module)) => return self.modules.push((module, line(call))),
            ("shell.find", Some(phrase)) => Phrase::parse(&phrase).err(),
            ("re.test" | "re.captures" | "re.replace" | "session.ran", Some(source)) => {
                if source.contains(r"\b") && call.to_string().contains("\"\\b")
                    || ["%s", "%w+", "%d+", "%-"].iter().any(|class| source.contains(class))
                {
                    let help = r"write a regex in long brackets, as in `[[\bgit\s+push]]`".to_owned();
                    self.report(Kind::Doubtful, call, "this is not read as it looks", help);
                }
                Pattern::new(&source).err().map(|error| format!("cannot use this regex: {error}"))
            }
            ("path.matches", _) => string(1).and_then(|glob| hints::for_glob(&glob)),
            _ => name
                .strip_prefix("command.")
                .filter(|_| shapes::arguments(call).next().is_none_or(|first| shapes::string(first).is_some()))
                .map(|method| format!("call a command's methods with a colon, as in `command:{method}(…)`")),
        };
        if let Some(fault) = fault {
            self.report(Kind::Fault, call, fault, None);
        }
    }

    /// An expression whose truth decides something.
    fn condition(&mut self, expression: &Expression) {
        match expression {
            Expression::Parentheses { expression, .. } => self.condition(expression),
            // In `list and #list > 0`, the first part only guards the second.
            Expression::BinaryOperator { lhs, binop: BinOp::And(_), rhs } => {
                if !rhs.to_string().contains(lhs.to_string().trim()) {
                    self.condition(lhs);
                }
                self.condition(rhs);
            }
            Expression::BinaryOperator { lhs, binop: BinOp::Or(_), rhs } => {
                [lhs, rhs].into_iter().for_each(|side| self.condition(side))
            }
            Expression::UnaryOperator { unop: UnOp::Hash(_), .. } => {
                self.report(
                    Kind::Doubtful,
                    expression,
                    "a number is always true in Lua, even 0",
                    "compare it, as in `#list > 0`".to_owned(),
                );
            }
            _ => {
                let (shape, is_name) =
                    (self.scopes.shape(expression), matches!(expression, Expression::Var(Var::Name(_))));
                if shape.is_list() && !(shape.may_be_nil() && (is_name || matches!(expression, Expression::Var(_)))) {
                    self.report(
                        Kind::Doubtful,
                        expression,
                        "a list is always true in Lua, even an empty one",
                        "write `#list > 0`".to_owned(),
                    );
                }
                self.uncalled(expression);
            }
        }
    }

    fn uncalled(&mut self, expression: &Expression) {
        if let Shape::Function(function) = self.scopes.shape(expression) {
            let help = format!("write `{}`", hints::as_written(&function.name));
            self.report(Kind::Doubtful, expression, "this is a function, and it is not called", help);
        }
    }

    fn comparison(&mut self, value: &Expression, other: &Expression) {
        self.uncalled(value);
        let shape = self.scopes.shape(value);
        let is_nil = other.to_string().trim() == "nil";
        if shape.is_list()
            && (shapes::string(other).is_some()
                || matches!(other, Expression::TableConstructor(_))
                || is_nil && !shape.may_be_nil())
        {
            self.report(
                Kind::Doubtful,
                value,
                "a list is never equal to this",
                "compare its length, `#list`, or an item".to_owned(),
            );
        }
        if let (Shape::Value(holds), Some(given)) = (shape, shapes::string(other))
            && holds.starts_with('"')
            && !holds.contains(&format!("\"{given}\""))
        {
            let help = format!("it is one of {}", holds.trim_end_matches('?').replace('|', ", "));
            self.report(Kind::Doubtful, other, format!("this is never \"{given}\""), help);
        }
    }

    /// How a predicate's own code ends.
    pub fn ending(&mut self, block: &ast::Block) {
        let is_function = |statement: &Stmt| match statement {
            Stmt::FunctionDeclaration(_) | Stmt::LocalFunction(_) => true,
            Stmt::LocalAssignment(local) => matches!(local.expressions().iter().next(), Some(Expression::Function(_))),
            Stmt::Assignment(global) => matches!(global.expressions().iter().next(), Some(Expression::Function(_))),
            _ => false,
        };
        match (block.last_stmt(), block.stmts().last()) {
            (Some(LastStmt::Return(answer)), _) => {
                let first = answer
                    .returns()
                    .iter()
                    .next()
                    .filter(|first| !matches!(first, Expression::BinaryOperator { binop: BinOp::Or(_), .. }));
                first.into_iter().for_each(|first| self.condition(first));
            }
            (None, Some(last)) if is_function(last) => {
                let help = "end with `return` and the function's name, or a call to it".to_owned();
                self.report(Kind::LostAnswer, last, "the predicate defines a function and never returns", help);
            }
            _ => {}
        }
    }
}

/// What is wrong with a pattern for Lua's own `find` or `match`, which are not regexes.
fn lua_pattern(pattern: &str) -> Option<(&'static str, &'static str)> {
    let is_word = |part: &str| part.len() > 1 && part.chars().all(char::is_alphanumeric);
    let has_choices =
        pattern.contains('|') && pattern.split(['|', '(', ')', '^', '$']).filter(|part| is_word(part)).count() > 1;
    if has_choices || [r"\s", r"\d", r"\w", r"\."].iter().any(|class| pattern.contains(class)) {
        return Some(("this looks like a regex, but Lua's own patterns are not", "use `re.test(pattern, text)`"));
    }
    let in_word = |(before, after): (&str, &str)| {
        before.trim_start_matches('-').chars().all(char::is_alphabetic)
            && before.len() > 1
            && after.starts_with(char::is_alphabetic)
    };
    pattern
        .rsplit_once('-')
        .filter(|parts| in_word(*parts))
        .map(|_| ("in a Lua pattern, `-` repeats the letter before it", "write `%-`, or use `re.test`"))
}

impl Visitor for Search<'_> {
    fn visit_prefix(&mut self, prefix: &Prefix) {
        if let Prefix::Name(name) = prefix {
            self.name(name);
        }
    }

    fn visit_var(&mut self, variable: &Var) {
        match variable {
            Var::Name(name) => self.name(name),
            Var::Expression(variable) => self.chain(variable.prefix(), variable.suffixes()),
            _ => {}
        }
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.chain(call.prefix(), call.suffixes());
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::FunctionCall(call) = statement
            && let Shape::Function(function) = self.scopes.shape_of_prefix(call.prefix())
            && Action::named(&function.name).is_some()
        {
            let message = format!("`{}` only makes an answer, and this one is not returned", function.name);
            self.report(Kind::LostAnswer, call, message, format!("write `return {}(…)`", function.name));
        }
    }

    fn visit_if(&mut self, branch: &ast::If) {
        self.condition(branch.condition());
    }

    fn visit_else_if(&mut self, branch: &ast::ElseIf) {
        self.condition(branch.condition());
    }

    fn visit_generic_for(&mut self, repeat: &ast::GenericFor) {
        let (Some(Expression::FunctionCall(over)), [only]) =
            (repeat.expressions().iter().next(), &Vec::from_iter(repeat.names())[..])
        else {
            return;
        };
        if over.prefix().to_string().trim() == "ipairs" && !matches!(text(only).as_str(), "_" | "i" | "n" | "index") {
            self.report(
                Kind::Doubtful,
                *only,
                "this name gets each position, not each item",
                format!("write `for _, {} in`", text(only)),
            );
        }
    }

    fn visit_expression(&mut self, expression: &Expression) {
        match expression {
            Expression::UnaryOperator { unop: UnOp::Not(_), expression } => self.condition(expression),
            Expression::BinaryOperator { lhs, binop: BinOp::TwoEqual(_) | BinOp::TildeEqual(_), rhs } => {
                self.comparison(lhs, rhs);
                self.comparison(rhs, lhs);
                if matches!(**lhs, Expression::UnaryOperator { unop: UnOp::Not(_), .. })
                    && shapes::string(rhs).is_some()
                {
                    self.report(
                        Kind::Doubtful,
                        expression,
                        "`not` binds first, so this compares true or false with text",
                        "write `a ~= b`".to_owned(),
                    );
                }
            }
            Expression::BinaryOperator { lhs, binop: BinOp::Or(_), rhs }
                if shapes::string(rhs).is_some()
                    && matches!(**lhs, Expression::BinaryOperator { binop: BinOp::TwoEqual(_), .. }) =>
            {
                self.report(
                    Kind::Doubtful,
                    expression,
                    "text is always true in Lua",
                    "compare on both sides of `or`".to_owned(),
                );
            }
            _ => {}
        }
    }
}
