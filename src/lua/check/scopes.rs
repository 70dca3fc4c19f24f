//! Which names a piece of Lua declares, and where each can be seen.

use std::collections::BTreeSet;
use std::ops::Range;

use full_moon::ast::{self, Expression, Stmt, Var};
use full_moon::node::Node;
use full_moon::tokenizer::TokenReference;
use full_moon::visitors::Visitor;

#[derive(Default)]
pub struct Scopes {
    locals: Vec<Local>,
    /// The names that are assigned to anywhere. Those that are no locals are the code's own globals.
    assigned: BTreeSet<String>,
    pub globals: BTreeSet<String>,
}

struct Local {
    name: String,
    seen_in: Range<usize>,
    origin: Origin,
}

/// Where a local's value comes from.
pub enum Origin {
    Value(Expression),
    /// A loop over this expression, as in `for _, item in ipairs(list)`.
    Item(Expression),
    Unknown,
}

pub fn text(token: &TokenReference) -> String {
    token.token().to_string()
}

fn start(node: &impl Node) -> usize {
    node.start_position().map_or(0, |position| position.bytes())
}

fn end(node: &impl Node) -> usize {
    node.end_position().map_or(0, |position| position.bytes())
}

impl Scopes {
    /// What the local of this name holds at this place; `None` if there is no such local.
    pub fn local(&self, name: &TokenReference) -> Option<&Origin> {
        let (wanted, at) = (text(name), start(name));
        let visible = self.locals.iter().filter(|local| local.name == wanted && local.seen_in.contains(&at));
        let local = visible.max_by_key(|local| local.seen_in.start)?;
        Some(if self.assigned.contains(&wanted) { &Origin::Unknown } else { &local.origin })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.locals.iter().map(|local| local.name.as_str())
    }

    fn declare(&mut self, name: &TokenReference, seen_in: Range<usize>, origin: Origin) {
        self.locals.push(Local { name: text(name), seen_in, origin });
    }

    fn declare_in(&mut self, block: &ast::Block, until: usize) {
        for statement in block.stmts() {
            match statement {
                Stmt::LocalFunction(function) => {
                    self.declare(function.name(), start(statement)..until, Origin::Unknown)
                }
                Stmt::LocalAssignment(assignment) => {
                    let mut values = assignment.expressions().iter();
                    for name in assignment.names() {
                        let origin = values.next().cloned().map_or(Origin::Unknown, Origin::Value);
                        self.declare(name, end(statement)..until, origin);
                    }
                }
                _ => {}
            }
        }
    }

    fn assign(&mut self, name: &TokenReference) {
        if self.local(name).is_none() {
            self.globals.insert(text(name));
        }
        self.assigned.insert(text(name));
    }
}

impl Visitor for Scopes {
    fn visit_block(&mut self, block: &ast::Block) {
        self.declare_in(block, end(block));
    }

    /// The condition after `until` sees the locals of the loop's body.
    fn visit_repeat(&mut self, repeat: &ast::Repeat) {
        self.declare_in(repeat.block(), end(repeat));
    }

    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        for parameter in body.parameters() {
            if let ast::Parameter::Name(name) = parameter {
                self.declare(name, start(body)..end(body), Origin::Unknown);
            }
        }
    }

    fn visit_numeric_for(&mut self, repeat: &ast::NumericFor) {
        self.declare(repeat.index_variable(), start(repeat.do_token())..end(repeat), Origin::Unknown);
    }

    fn visit_generic_for(&mut self, repeat: &ast::GenericFor) {
        for (n, name) in repeat.names().iter().enumerate() {
            let over = repeat.expressions().iter().next().filter(|_| n == 1).cloned();
            self.declare(name, start(repeat.do_token())..end(repeat), over.map_or(Origin::Unknown, Origin::Item));
        }
    }

    fn visit_assignment(&mut self, assignment: &ast::Assignment) {
        for variable in assignment.variables() {
            if let Var::Name(name) = variable {
                self.assign(name);
            }
        }
    }

    fn visit_function_declaration(&mut self, function: &ast::FunctionDeclaration) {
        let names: Vec<_> = function.name().names().iter().collect();
        if let ([name], None) = (&names[..], function.name().method_name()) {
            self.assign(name);
        }
    }
}
