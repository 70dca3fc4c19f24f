//! Mistakes about what a value holds: in conditions, in comparisons and in answers.

use full_moon::ast::{BinOp, Call, Expression, Suffix, UnOp};
use full_moon::node::Node;

use super::Search;
use super::scopes::text;
use super::shapes::{Shape, string, written};
use crate::lua::hints;

/// The tools whose names people write in lower case.
const TOOLS: [&str; 9] = ["Bash", "PowerShell", "Read", "Write", "Edit", "Grep", "Glob", "WebFetch", "Agent"];

/// Whether the text begins with a name, as no absolute path does.
pub fn begins_with_name(text: &str) -> bool {
    let is_drive = text.chars().nth(1) == Some(':');
    text.starts_with(|first: char| first.is_alphanumeric() || "_.~".contains(first)) && !is_drive
}

impl Search<'_> {
    /// An expression whose truth decides something.
    pub fn condition(&mut self, expression: &Expression) {
        match expression {
            Expression::Parentheses { expression, .. } => self.condition(expression),
            Expression::BinaryOperator { lhs, binop: binop @ (BinOp::And(_) | BinOp::Or(_)), rhs } => {
                // In `list and #list > 0`, the first part only guards the second.
                if matches!(binop, BinOp::Or(_)) || !written(rhs).contains(&written(lhs)) {
                    self.condition(lhs);
                }
                self.condition(rhs);
            }
            Expression::UnaryOperator { unop: UnOp::Hash(_), .. } => {
                self.warn(expression, "a number is always true in Lua, even 0", "compare it, as in `#list > 0`");
            }
            _ => {
                let shape = self.scopes.shape(expression);
                if shape.is_list() && !(shape.may_be_nil() && matches!(expression, Expression::Var(_))) {
                    self.warn(expression, "a list is always true in Lua, even an empty one", "write `#list > 0`");
                }
                self.uncalled(shape, expression);
            }
        }
    }

    pub fn uncalled(&mut self, shape: Shape, node: &impl Node) {
        if let Some(name) = shape.function() {
            let help = format!("write `{}`", hints::as_written(name));
            self.warn(node, "this is a function, and it is not called", &help);
        }
    }

    /// `value == other`, where the type of `value` or the way it is spelt may rule that out.
    pub fn comparison(&mut self, value: &Expression, other: &Expression) {
        let (shape, given, is_nil) = (self.scopes.shape(value), string(other), written(other) == "nil");
        let never = format!("`{}` is never {}", shape.source, written(other));
        let is_table = matches!(other, Expression::TableConstructor(_));
        if shape.function().is_some() {
            return self.uncalled(shape, value);
        } else if shape.is_list() && (given.is_some() || is_table || is_nil && !shape.may_be_nil()) {
            return self.warn(value, "a list is never equal to this", "compare its length, `#list`, or an item");
        } else if shape.holds == "boolean" && (given.is_some() || is_nil) {
            return self.warn(other, &never, "it is `true` or `false`");
        }
        let Some(given) = given else { return };
        match shape.source {
            "call.tool" => {
                if let Some(tool) = TOOLS.iter().find(|tool| **tool != given && tool.eq_ignore_ascii_case(&given)) {
                    self.warn(other, &never, &format!("write \"{tool}\""));
                }
            }
            "command.program" if given.contains([' ', '/']) => {
                let help = format!("it is the program's name alone; write `command:matches(\"{given}\")`");
                self.warn(other, &never, &help);
            }
            "command.args" if written(value).ends_with("[1]") && self.only_sees_program(&given) => {
                let help = format!("write `.program == \"{given}\"`; `args[1]` is the word after it");
                self.warn(value, "`args` does not hold the program", &help);
            }
            "path.extension" if given.starts_with('.') => {
                let help = format!("compare it with \"{}\"", &given[1..]);
                self.warn(value, "`path.extension` gives the extension without its dot", &help);
            }
            _ if shape.is_absolute_path() && begins_with_name(&given) => {
                let help = format!("write `path.matches({}, \"{given}\")`", written(value));
                self.warn(value, &format!("this path is absolute, so it is never \"{given}\""), &help);
            }
            _ if shape.holds.starts_with('"') && !shape.holds.contains(&format!("\"{given}\"")) => {
                let help = format!("it is one of {}", shape.holds.trim_end_matches('?').replace('|', ", "));
                self.warn(other, &format!("this is never \"{given}\""), &help);
            }
            _ => {}
        }
    }

    /// Whether every command that the code looks at is one that the rule has matched by this program's name.
    fn only_sees_program(&self, program: &str) -> bool {
        let mut selectors: Vec<String> = self.rule.runs.iter().map(|phrase| phrase.as_ref().to_owned()).collect();
        if selectors.is_empty() {
            selectors.extend(self.rule.pattern().map(|test| test.text.replace(r"\b", " ").replace('^', " ")));
        }
        let names_it = |selector: &String| selector.trim_start().split([' ', '\\']).next() == Some(program);
        !selectors.is_empty()
            && selectors.iter().all(names_it)
            && !self.code_has(&["call.commands", "shell.", "piped_", "_by", "repeats_while"])
    }

    /// The first value of one of the predicate's own `return`s.
    pub fn answer(&mut self, expression: &Expression) {
        let searcher = match expression {
            Expression::Parentheses { expression, .. } => return self.answer(expression),
            Expression::BinaryOperator { binop: BinOp::And(_), rhs, .. } => return self.answer(rhs),
            Expression::BinaryOperator { lhs, binop: BinOp::Or(_), rhs } => {
                self.answer(lhs);
                return self.answer(rhs);
            }
            Expression::FunctionCall(call) => match call.suffixes().last() {
                Some(Suffix::Call(Call::MethodCall(method))) => text(method.name()),
                _ => written(call).strip_prefix("string.").unwrap_or_default().replace('(', " "),
            },
            _ => String::new(),
        };
        let (name, gives) = match (searcher.split(' ').next(), self.scopes.shape(expression)) {
            (Some("match"), _) => ("match", "text"),
            (Some("find"), _) => ("find", "a position"),
            (_, Shape { source: "re.captures", holds }) if holds != "function" => ("re.captures", "a table"),
            (_, Shape { holds: "string?", source }) if source != "fs.read" => (source, "text"),
            _ => return,
        };
        let message = format!("`{name}` gives {gives}, which is no answer, so the rule fails where it should fire");
        self.warn(expression, &message, "add `~= nil` after it");
    }
}
