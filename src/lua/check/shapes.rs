//! What an expression holds, as far as the API's type definitions tell.

use full_moon::ast::{BinOp, Call, Expression, FunctionArgs, Index, Prefix, Suffix, Var};
use full_moon::tokenizer::{TokenReference, TokenType};

use super::scopes::{Origin, Scopes, text};
use crate::lua::types::{self, Definition};

#[derive(Clone)]
pub enum Shape {
    Unknown,
    /// A module or a class of the API, by the name under which its members stand.
    Owner(String),
    /// A function of the API that has not been called.
    Function(&'static Definition),
    /// A value of the type `holds`, which the API's name `source` gives.
    Value {
        holds: &'static str,
        source: &'static str,
    },
}

impl Shape {
    fn of_type(holds: &'static str, source: &'static str) -> Shape {
        types::owner_of(holds).map_or(Shape::Value { holds, source }, Shape::Owner)
    }

    fn of_name(name: &str) -> Shape {
        match types::named(name) {
            None if name == "input.command" => Shape::of_type("string?", "input.command"),
            None if name == "input.file_path" => Shape::of_type("string?", "input.file_path"),
            None => Shape::Unknown,
            Some(definition) if definition.parameters.is_some() => Shape::Function(definition),
            Some(definition) if definition.holds.is_empty() || name == "input" => Shape::Owner(name.to_owned()),
            Some(definition) => Shape::of_type(&definition.holds, &definition.name),
        }
    }

    /// The field or function of the API that gives this value; empty if that is not known.
    pub fn source(&self) -> &'static str {
        if let Shape::Value { source, .. } = self { source } else { "" }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Shape::Value { holds, .. } if holds.trim_end_matches('?').ends_with("[]"))
    }

    /// The fields of a type such as `{ path: string, ok: boolean? }`; none for any other.
    pub fn field_names(&self) -> Vec<&'static str> {
        let Shape::Value { holds, .. } = self else { return Vec::new() };
        let inside = holds.strip_prefix("{ ").and_then(|rest| rest.strip_suffix(" }")).unwrap_or_default();
        inside
            .split(", ")
            .filter_map(|field| field.split_once(": "))
            .map(|(name, _)| name.trim_end_matches('?'))
            .collect()
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Shape::Value { holds: "string" | "string?", .. })
    }

    pub fn may_be_nil(&self) -> bool {
        !matches!(self, Shape::Value { holds, .. } if !holds.ends_with('?'))
    }

    fn item(&self) -> Shape {
        match self {
            Shape::Value { holds, source } => holds
                .trim_end_matches('?')
                .strip_suffix("[]")
                .map_or(Shape::Unknown, |item| Shape::of_type(item, source)),
            _ => Shape::Unknown,
        }
    }

    fn member(&self, key: &TokenReference) -> Shape {
        match self {
            Shape::Owner(owner) => Shape::of_name(&format!("{owner}.{}", text(key))),
            _ => Shape::Unknown,
        }
    }

    fn called(&self) -> Shape {
        if let Shape::Function(definition) = self {
            Shape::of_type(&definition.holds, &definition.name)
        } else {
            Shape::Unknown
        }
    }

    /// What `.key`, `[n]`, `(…)` or `:method(…)` makes of it.
    pub fn after(&self, suffix: &Suffix) -> Shape {
        match suffix {
            Suffix::Index(Index::Dot { name, .. }) => self.member(name),
            Suffix::Index(_) => self.item(),
            Suffix::Call(Call::MethodCall(method)) => self.member(method.name()).called(),
            _ => self.called(),
        }
    }
}

impl Scopes {
    pub fn shape(&self, expression: &Expression) -> Shape {
        let chain = |prefix, suffixes: &mut dyn Iterator<Item = &Suffix>| {
            suffixes.fold(self.shape_of_prefix(prefix), |shape, suffix| shape.after(suffix))
        };
        match expression {
            Expression::Parentheses { expression, .. } => self.shape(expression),
            Expression::BinaryOperator { lhs, binop: BinOp::Or(_), rhs } if string(rhs).as_deref() == Some("") => {
                match self.shape(lhs) {
                    Shape::Value { holds: "string?", source } => Shape::Value { holds: "string", source },
                    _ => Shape::Unknown,
                }
            }
            Expression::Var(Var::Name(name)) => self.shape_of_name(name),
            Expression::Var(Var::Expression(variable)) => chain(variable.prefix(), &mut variable.suffixes()),
            Expression::FunctionCall(call) => chain(call.prefix(), &mut call.suffixes()),
            _ => Shape::Unknown,
        }
    }

    pub fn shape_of_prefix(&self, prefix: &Prefix) -> Shape {
        match prefix {
            Prefix::Name(name) => self.shape_of_name(name),
            Prefix::Expression(expression) => self.shape(expression),
            _ => Shape::Unknown,
        }
    }

    fn shape_of_name(&self, name: &TokenReference) -> Shape {
        match self.local(name) {
            None if self.globals.contains(&text(name)) => Shape::Unknown,
            None => Shape::of_name(&text(name)),
            Some(Origin::Value(value)) => self.shape(value),
            Some(Origin::Item(Expression::FunctionCall(call)))
                if matches!(call.prefix().to_string().trim(), "ipairs" | "pairs") =>
            {
                let list = call.suffixes().next().and_then(|suffix| arguments(suffix).next());
                list.map_or(Shape::Unknown, |list| self.shape(list).item())
            }
            Some(_) => Shape::Unknown,
        }
    }
}

fn args_of(suffix: &Suffix) -> Option<&FunctionArgs> {
    match suffix {
        Suffix::Call(Call::AnonymousCall(args)) => Some(args),
        Suffix::Call(Call::MethodCall(method)) => Some(method.args()),
        _ => None,
    }
}

pub fn arguments(suffix: &Suffix) -> impl Iterator<Item = &Expression> {
    let listed =
        if let Some(FunctionArgs::Parentheses { arguments, .. }) = args_of(suffix) { Some(arguments) } else { None };
    listed.into_iter().flatten()
}

/// Each argument of a call: its text if it is a string, and otherwise `None`.
pub fn strings(suffix: &Suffix) -> Vec<Option<String>> {
    match args_of(suffix) {
        Some(FunctionArgs::String(token)) => vec![literal(token)],
        _ => arguments(suffix).map(string).collect(),
    }
}

pub fn string(expression: &Expression) -> Option<String> {
    if let Expression::String(token) = expression { literal(token) } else { None }
}

fn literal(token: &TokenReference) -> Option<String> {
    let TokenType::StringLiteral { literal, .. } = token.token_type() else { return None };
    Some(if text(token).starts_with('[') { literal.to_string() } else { literal.replace(r"\\", r"\") })
}
