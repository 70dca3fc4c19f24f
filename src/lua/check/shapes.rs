//! What an expression holds, as far as the API's type definitions tell.

use full_moon::ast::{BinOp, Call, Expression, FunctionArgs, Index, Prefix, Suffix, Var};
use full_moon::tokenizer::{TokenReference, TokenType};

use super::scopes::{Origin, Scopes, text};
use crate::lua::types;

/// Both fields are empty where nothing is known.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    /// The name in the API that gives the value, such as `git.changed`.
    pub source: &'static str,
    /// Its type as the definitions write it, such as `string[]?`, or else `module` or `function`.
    pub holds: &'static str,
}

impl Shape {
    fn of_name(name: &str) -> Shape {
        let (source, holds) = match types::named(name) {
            Some(known) if known.parameters.is_some() => (known.name.as_str(), "function"),
            Some(known) if known.holds.is_empty() || name == "input" => (known.name.as_str(), "module"),
            Some(known) => (known.name.as_str(), known.holds.as_str()),
            None if name == "input.command" => ("input.command", "string?"),
            None if name == "input.file_path" => ("input.file_path", "string?"),
            None => ("", ""),
        };
        Shape { source, holds }
    }

    /// For a module or an object of a class, the name under which its members stand.
    pub fn owner(self) -> Option<String> {
        if self.holds == "module" { Some(self.source.to_owned()) } else { types::owner_of(self.holds) }
    }

    /// For a function of the API that has not been called, its name.
    pub fn function(self) -> Option<&'static str> {
        (self.holds == "function").then_some(self.source)
    }

    pub fn is_list(self) -> bool {
        self.holds.trim_end_matches('?').ends_with("[]")
    }

    pub fn may_be_nil(self) -> bool {
        self.holds.ends_with('?')
    }

    pub fn is_absolute_path(self) -> bool {
        let is_path = matches!(self.source, "call.project" | "file.path" | "path.resolve" | "path.real")
            || matches!(self.source.split_once('.'), Some(("call" | "input", "file_path")))
            || matches!(self.source.split_once('.'), Some(("call" | "command", "writes" | "reads" | "cwd")));
        is_path && self.is_text()
    }

    pub fn is_text(self) -> bool {
        matches!(self.holds, "string" | "string?")
    }

    fn item(self) -> Shape {
        self.holds.trim_end_matches('?').strip_suffix("[]").map(|holds| Shape { holds, ..self }).unwrap_or_default()
    }

    /// What `.key`, `[n]`, `(…)` or `:method(…)` makes of it.
    pub fn after(self, suffix: &Suffix) -> Shape {
        let member = |key| self.owner().map(|owner| Shape::of_name(&format!("{owner}.{}", text(key))));
        let called = |it: Shape| Some(Shape { holds: &types::named(it.function()?)?.holds, ..it });
        let shape = match suffix {
            Suffix::Index(Index::Dot { name, .. }) => member(name),
            Suffix::Index(_) => Some(self.item()),
            Suffix::Call(Call::MethodCall(method)) => member(method.name()).and_then(called),
            _ => called(self),
        };
        shape.unwrap_or_default()
    }
}

impl Scopes {
    pub fn shape(&self, expression: &Expression) -> Shape {
        match expression {
            Expression::Parentheses { expression, .. } => self.shape(expression),
            Expression::BinaryOperator { lhs, binop: BinOp::Or(_), rhs } if string(rhs).as_deref() == Some("") => {
                let shape = self.shape(lhs);
                if shape.holds == "string?" { Shape { holds: "string", ..shape } } else { Shape::default() }
            }
            Expression::Var(Var::Name(name)) => self.shape_of_name(name),
            Expression::Var(Var::Expression(it)) => it.suffixes().fold(self.shape_of_prefix(it.prefix()), Shape::after),
            Expression::FunctionCall(call) => call.suffixes().fold(self.shape_of_prefix(call.prefix()), Shape::after),
            _ => Shape::default(),
        }
    }

    pub fn shape_of_prefix(&self, prefix: &Prefix) -> Shape {
        match prefix {
            Prefix::Name(name) => self.shape_of_name(name),
            Prefix::Expression(expression) => self.shape(expression),
            _ => Shape::default(),
        }
    }

    fn shape_of_name(&self, name: &TokenReference) -> Shape {
        match self.local(name) {
            None if !self.globals.contains(&text(name)) => Shape::of_name(&text(name)),
            Some(Origin::Value(value)) => self.shape(value),
            Some(Origin::Item(Expression::FunctionCall(call)))
                if matches!(&*written(call.prefix()), "ipairs" | "pairs") =>
            {
                let list = call.suffixes().next().and_then(|suffix| arguments(suffix).into_iter().next());
                list.map(|list| self.shape(&list).item()).unwrap_or_default()
            }
            _ => Shape::default(),
        }
    }
}

/// The arguments of a call, also of one without brackets, as in `require "team"`.
pub fn arguments(suffix: &Suffix) -> Vec<Expression> {
    let given = match suffix {
        Suffix::Call(Call::AnonymousCall(given)) => given,
        Suffix::Call(Call::MethodCall(method)) => method.args(),
        _ => return Vec::new(),
    };
    match given {
        FunctionArgs::Parentheses { arguments, .. } => arguments.iter().cloned().collect(),
        FunctionArgs::String(token) => vec![Expression::String(token.clone())],
        _ => Vec::new(),
    }
}

/// The text of a string literal.
pub fn string(expression: &Expression) -> Option<String> {
    let Expression::String(token) = expression else { return None };
    let TokenType::StringLiteral { literal, .. } = token.token_type() else { return None };
    Some(if text(token).starts_with('[') { literal.to_string() } else { literal.replace(r"\\", r"\") })
}

/// A piece of code as it is written.
pub fn written(node: &impl ToString) -> String {
    node.to_string().trim().to_owned()
}
