//! Mistakes that Lua accepts and that leave a rule dead, found without running anything.
//!
//! A warning has to be right nearly always, so whatever cannot be told from the code alone is let be.

mod names;
mod scopes;
mod shapes;
mod values;

use std::cell::RefCell;
use std::collections::BTreeSet;

use full_moon::ast::{self, BinOp, Expression, LastStmt, Prefix, Stmt, UnOp, Var};
use full_moon::node::Node;
use full_moon::visitors::Visitor;

use self::scopes::{Scopes, text};
use self::shapes::{string, written};
use super::errors;
use crate::rules::{Action, Predicate, Rule};
use crate::text::diagnostic::Diagnostic;

/// What is wrong with a rule's predicate and with the user's modules that it requires.
pub fn check(rule: &Rule) -> Vec<Diagnostic> {
    let mut found = Findings { modules: Vec::from_iter(rule.predicate.clone()), ..Findings::default() };
    let mut seen = BTreeSet::new();
    while let Some(source) = found.modules.pop() {
        if !seen.insert(source.path.clone()) {
            continue;
        }
        let chunks = RefCell::default();
        match errors::load(&mlua::Lua::new(), &chunks, &source) {
            Ok(_) => search(&source, rule, seen.len() == 1, &mut found),
            Err(error) => found.problems.push(errors::diagnose(&error, &chunks.borrow(), &source)),
        }
    }
    // A module may set a global for the predicate.
    let undefined = found.undefined.into_iter().filter(|(name, _)| !found.globals.contains(name));
    found.problems.into_iter().chain(found.lost_answers).chain(undefined.map(|(_, problem)| problem)).collect()
}

/// Why a predicate came to no answer, if that is a mistake: one was made and not returned, or nothing is.
pub fn lost_answer(rule: &Rule, predicate: &Predicate) -> Option<Diagnostic> {
    let mut found = Findings::default();
    search(predicate, rule, true, &mut found);
    found.lost_answers.into_iter().next()
}

/// Whether the code looks as if it ended in a function's definition, and so is worth a parse.
pub fn ends_in_function(code: &str) -> bool {
    let opens_statement = |line: &&str| line.starts_with(char::is_alphabetic) && !line.starts_with("end");
    let last = code.lines().rfind(opens_statement).unwrap_or_default();
    last.contains("function") && !last.starts_with("return")
}

/// The parser recurses on a chain of operators, so it gets a deep stack and a bounded text.
const MAX_CODE: usize = 128 << 10;
const STACK: usize = 256 << 20;

#[derive(Default)]
struct Findings {
    problems: Vec<Diagnostic>,
    lost_answers: Vec<Diagnostic>,
    /// Each use of a global that the API lacks. It is a mistake unless it is among `globals` in the end.
    undefined: Vec<(String, Diagnostic)>,
    /// The globals that the code sets.
    globals: BTreeSet<String>,
    /// The user's modules that it requires.
    modules: Vec<Predicate>,
}

/// The walk through one piece of Lua.
struct Search<'a> {
    scopes: &'a Scopes,
    rule: &'a Rule,
    source: &'a Predicate,
    found: &'a mut Findings,
    /// How many functions lie around the place in hand. A module counts as one, so at 0 a `return` gives the answer.
    depth: usize,
}

fn search(source: &Predicate, rule: &Rule, is_predicate: bool, found: &mut Findings) {
    let look = || {
        let Ok(ast) = full_moon::parse(&source.code) else { return };
        let mut scopes = Scopes::default();
        scopes.visit_ast(&ast);
        let mut search = Search { scopes: &scopes, rule, source, found, depth: usize::from(!is_predicate) };
        search.visit_ast(&ast);
        if is_predicate {
            search.ending(ast.nodes());
        }
        found.globals.extend(scopes.globals);
    };
    if source.code.len() <= MAX_CODE {
        std::thread::scope(|scope| {
            let _ = std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, look).map(|walk| walk.join());
        });
    }
}

impl Search<'_> {
    fn error(&self, node: &impl Node, message: &str) -> Diagnostic {
        let (source, line) = (self.source, node.start_position().map_or(1, |position| position.line()));
        Diagnostic { line: source.line + line - 1, ..Diagnostic::error(&source.path, &source.code, line, message) }
    }

    /// Code that fails when it runs, if there is a `cause`.
    fn fail_if(&mut self, node: &impl Node, cause: Option<String>) {
        self.found.problems.extend(cause.map(|cause| self.error(node, &cause)));
    }

    /// Code that runs, and probably not as meant. `help` may be empty.
    fn warn(&mut self, node: &impl Node, message: &str, help: &str) {
        let help = (!help.is_empty()).then(|| help.to_owned());
        self.found.problems.push(self.error(node, message).help(help).warning());
    }

    fn code_has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.source.code.contains(word))
    }

    /// How a predicate's own code ends.
    fn ending(&mut self, block: &ast::Block) {
        let is_function = |statement: &Stmt| match statement {
            Stmt::FunctionDeclaration(_) | Stmt::LocalFunction(_) => true,
            Stmt::LocalAssignment(local) => matches!(local.expressions().iter().next(), Some(Expression::Function(_))),
            Stmt::Assignment(global) => matches!(global.expressions().iter().next(), Some(Expression::Function(_))),
            _ => false,
        };
        match (block.last_stmt(), block.stmts().last()) {
            (Some(LastStmt::Return(answer)), _) => match answer.returns().iter().next() {
                None | Some(Expression::BinaryOperator { binop: BinOp::Or(_), .. }) => {}
                Some(first) => self.condition(first),
            },
            (None, Some(last)) if is_function(last) => {
                let help = "end with `return` and the function's name, or a call to it".to_owned();
                let problem = self.error(last, "the predicate defines a function and never returns");
                self.found.lost_answers.push(problem.help(help));
            }
            _ => {}
        }
    }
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
            Var::Expression(variable) => self.chain(variable.prefix(), variable.suffixes().collect()),
            _ => {}
        }
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.chain(call.prefix(), call.suffixes().collect());
    }

    fn visit_function_body(&mut self, _: &ast::FunctionBody) {
        self.depth += 1;
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.depth -= 1;
    }

    fn visit_return(&mut self, answer: &ast::Return) {
        if let Some(first) = answer.returns().iter().next().filter(|_| self.depth == 0) {
            self.answer(first);
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::FunctionCall(call) = statement
            && let Some(name) = self.scopes.shape_of_prefix(call.prefix()).function()
            && Action::named(name).is_some()
        {
            let problem = self.error(call, &format!("`{name}` only makes an answer, and this one is not returned"));
            self.found.lost_answers.push(problem.help(format!("write `return {name}(…)`")));
        }
    }

    fn visit_if(&mut self, branch: &ast::If) {
        self.condition(branch.condition());
    }

    fn visit_else_if(&mut self, branch: &ast::ElseIf) {
        self.condition(branch.condition());
    }

    fn visit_generic_for(&mut self, repeat: &ast::GenericFor) {
        let Some(over) = repeat.expressions().iter().next() else { return };
        if self.scopes.shape(over).is_list() {
            let help = format!("write `for _, item in ipairs({})`", written(over));
            self.warn(over, "a loop cannot take a list as it is", &help);
        }
        if let (Expression::FunctionCall(over), [only]) = (over, &Vec::from_iter(repeat.names())[..])
            && written(over.prefix()) == "ipairs"
            && !matches!(text(only).as_str(), "_" | "i" | "n" | "index")
        {
            let help = format!("write `for _, {} in`", text(only));
            self.warn(*only, "this name gets each position, not each item", &help);
        }
    }

    fn visit_expression(&mut self, expression: &Expression) {
        if let Expression::UnaryOperator { unop: UnOp::Not(_), expression } = expression {
            self.condition(expression);
        }
        let Expression::BinaryOperator { lhs, binop, rhs } = expression else { return };
        let is_words = |side: &Expression| string(side).is_some_and(|text| text.trim().parse::<f64>().is_err());
        match (&**lhs, binop) {
            (_, BinOp::Plus(_)) if is_words(lhs) || is_words(rhs) => {
                self.warn(expression, "`+` adds numbers", "join text with `..`");
            }
            (Expression::BinaryOperator { binop: BinOp::TwoEqual(_), .. }, BinOp::Or(_)) if string(rhs).is_some() => {
                self.warn(expression, "text is always true in Lua", "compare on both sides of `or`");
            }
            (_, BinOp::TwoEqual(_) | BinOp::TildeEqual(_)) => {
                self.comparison(lhs, rhs);
                self.comparison(rhs, lhs);
                if matches!(**lhs, Expression::UnaryOperator { unop: UnOp::Not(_), .. }) && string(rhs).is_some() {
                    let message = "`not` binds first, so this compares true or false with text";
                    self.warn(expression, message, "write `a ~= b`");
                }
            }
            _ => {}
        }
    }
}
