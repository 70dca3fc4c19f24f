//! Turns the tree of the bash parser into ours, and checks that the parser has dropped no substitution.

use shuck_ast as ast;
use shuck_ast::BinaryOp::{And, Or, Pipe, PipeAll};

use super::tree::{Compound, Flow, Heredoc, Joint, Pipeline, Redirect, Script, Span, Stage, StageKind};

/// `None` if the parser's tree does not account for the text.
pub fn script(text: &str, body: &ast::StmtSeq) -> Option<Script> {
    let mut lower = Lower { text, script: Script::default(), leaves: Vec::new(), sound: true };
    lower.script.body = lower.sequence(body);
    lower.script.expansions.sort_by_key(|span| span.start);
    (lower.sound && lower.accounts_for_substitutions()).then_some(lower.script)
}

/// Whether a heredoc has another end once its continued lines are joined, which the shell does first.
fn ends_elsewhere(body: &str, delimiter: &str) -> bool {
    let joined = || body.replace("\\\\", "x").replace("\\\n", "\0");
    body.contains("\\\n")
        && (joined().ends_with('\0')
            || joined().replace('\0', "").lines().any(|line| line.trim_start_matches('\t') == delimiter))
}

struct Lower<'a> {
    text: &'a str,
    script: Script,
    /// The spans that the walk will read inside.
    leaves: Vec<Span>,
    /// Every span so far lies in the text.
    sound: bool,
}

impl Lower<'_> {
    fn span(&mut self, span: ast::Span) -> Span {
        let span = span.start.offset()..span.end.offset();
        if self.text.get(span.clone()).is_some() {
            return span;
        }
        self.sound = false;
        0..0
    }

    fn leaf(&mut self, span: ast::Span) -> Span {
        let span = self.span(span);
        self.leaves.push(span.clone());
        span
    }

    /// Whether each `$(` and backtick lies in a word, a heredoc or a comment, and so none was dropped.
    fn accounts_for_substitutions(&mut self) -> bool {
        self.leaves.extend(self.script.comments.iter().cloned().chain(Some(self.text.len()..self.text.len())));
        self.leaves.sort_unstable_by_key(|leaf| leaf.start);
        let mut covered = 0;
        self.leaves.iter().all(|leaf| {
            let gap = self.text.get(covered..leaf.start).unwrap_or_default();
            covered = covered.max(leaf.end);
            !gap.contains('`') && !gap.contains("$(")
        })
    }

    fn comments<'c>(&mut self, comments: impl IntoIterator<Item = &'c ast::Comment>) {
        let spans = comments.into_iter().map(|c| usize::from(c.range.start())..usize::from(c.range.end()));
        let text = self.text;
        self.script.comments.extend(spans.filter(|span| text.get(span.clone()).is_some_and(|c| c.starts_with('#'))));
    }

    fn sequence(&mut self, sequence: &ast::StmtSeq) -> Vec<Pipeline> {
        self.comments(sequence.leading_comments.iter().chain(&sequence.trailing_comments));
        sequence.stmts.iter().flat_map(|stmt| self.list(stmt)).collect()
    }

    /// Chains nest to the left a thousand deep, so they are unrolled without recursion.
    fn list(&mut self, stmt: &ast::Stmt) -> Vec<Pipeline> {
        let background = matches!(stmt.terminator, Some(ast::StmtTerminator::Background(_)));
        let mut pipelines: Vec<Pipeline> = Vec::new();
        let mut pending = vec![(None, stmt)];
        let mut opening = None;
        let mut negated = false;
        while let Some((before, stmt)) = pending.pop() {
            self.comments(stmt.leading_comments.iter().chain(&stmt.inline_comment));
            if stmt.negated {
                negated = true;
                opening = opening.or(Some(self.span(stmt.span).start));
            }
            match &stmt.command {
                ast::Command::Binary(link) if stmt.redirects.is_empty() => {
                    pending.extend([(Some(link.op), &*link.right), (before, &*link.left)]);
                    continue;
                }
                ast::Command::Compound(ast::CompoundCommand::Time(time)) if stmt.redirects.is_empty() => {
                    opening = opening.or(Some(self.span(time.span).start));
                    if let Some(timed) = &time.command {
                        pending.push((before, timed));
                        continue;
                    }
                }
                _ => {}
            }
            let stage = self.stage(stmt);
            let start = opening.take().unwrap_or(stage.span.start).min(stage.span.start);
            if let (Some(Pipe | PipeAll), Some(pipeline)) = (before, pipelines.last_mut()) {
                pipeline.span.end = stage.span.end.max(pipeline.span.end);
                pipeline.stages.push(stage);
                continue;
            }
            let joint = match before {
                Some(And) => Joint::And,
                Some(Or) => Joint::Or,
                _ => Joint::Then,
            };
            let (span, negated) = (start..stage.span.end, std::mem::take(&mut negated));
            pipelines.push(Pipeline { span, stages: vec![stage], joint, negated, background });
        }
        pipelines
    }

    fn stage(&mut self, stmt: &ast::Stmt) -> Stage {
        let kind = self.command(&stmt.command);
        let redirects: Vec<Redirect> = stmt.redirects.iter().filter_map(|redirect| self.redirect(redirect)).collect();
        let mut whole = self.span(stmt.span);
        whole.end = stmt.terminator_span.map_or(whole.end, |end| self.span(end).start.clamp(whole.start, whole.end));
        whole.end = whole.start + self.text[whole.clone()].trim_end().len();
        let span = match &kind {
            StageKind::Simple { assignments, words } => {
                let parts = assignments.iter().chain(words).chain(redirects.iter().map(|redirect| &redirect.span));
                parts.cloned().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(whole)
            }
            _ => whole.start..redirects.last().map_or(whole.end, |last| last.span.end.max(whole.start)),
        };
        Stage { span, kind, redirects }
    }

    /// `None` for the `2>&1` that `|&` and `&>>` imply.
    fn redirect(&mut self, redirect: &ast::Redirect) -> Option<Redirect> {
        use ast::RedirectKind::*;
        let operator = match redirect.kind {
            Output | Clobber => ">",
            Append => ">>",
            Input => "<",
            ReadWrite => "<>",
            HereDoc | HereDocStrip => "<<",
            HereString => "<<<",
            DupOutput => ">&",
            DupInput => "<&",
            OutputBoth => "&>",
        };
        let (target, heredoc) = match &redirect.target {
            // In `2>&1` the descriptor is part of the operator, and has no span of its own.
            ast::RedirectTarget::Word(word) if word.span.end.offset() == 0 => {
                let whole = self.span(redirect.span);
                let start = whole.start + self.text[whole.clone()].rfind('&')? + 1;
                let is_descriptor = self.text[start..whole.end].starts_with(|c: char| c.is_ascii_digit() || c == '-');
                (is_descriptor.then_some(start..whole.end)?, None)
            }
            ast::RedirectTarget::Word(word) => (self.word(word), None),
            ast::RedirectTarget::Heredoc(heredoc) => {
                let parts = heredoc.body.parts.iter().filter(|_| heredoc.body.source_backed);
                let expansions = parts.filter(|part| !matches!(part.kind, ast::HeredocBodyPart::Literal(_)));
                self.script.expansions.extend(expansions.map(|part| part.span.start.offset()..part.span.end.offset()));
                let body = Heredoc { body: self.leaf(heredoc.body.span), expands: heredoc.delimiter.expands_body };
                let delimiter = self.span(heredoc.delimiter.span);
                self.sound &=
                    !body.expands || !ends_elsewhere(&self.text[body.body.clone()], &self.text[delimiter.clone()]);
                (delimiter, Some(body))
            }
        };
        let span = self.span(redirect.span).start.min(target.start)..target.end;
        Some(Redirect { span, operator, descriptor: redirect.fd, target, heredoc })
    }

    fn word(&mut self, word: &ast::Word) -> Span {
        self.parts(&word.parts);
        self.leaf(word.span)
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w ast::Word>) -> Vec<Span> {
        words.into_iter().map(|word| self.word(word)).collect()
    }

    fn parts(&mut self, parts: &[ast::WordPartNode]) {
        for part in parts {
            match &part.kind {
                ast::WordPart::DoubleQuoted { parts, .. } => self.parts(parts),
                ast::WordPart::Literal(_) | ast::WordPart::SingleQuoted { .. } | ast::WordPart::Variable(_) => {}
                _ => self.script.expansions.push(part.span.start.offset()..part.span.end.offset()),
            }
        }
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Span {
        if let ast::AssignmentValue::Scalar(value) = &assignment.value {
            self.parts(&value.parts);
        }
        self.leaf(assignment.span)
    }

    fn simple(&mut self, assignments: &[ast::Assignment], words: Vec<Span>) -> StageKind {
        let assignments = assignments.iter().map(|assignment| self.assignment(assignment)).collect();
        StageKind::Simple { assignments, words: words.into_iter().filter(|word| !word.is_empty()).collect() }
    }

    fn command(&mut self, command: &ast::Command) -> StageKind {
        match command {
            ast::Command::Simple(simple) => {
                let name = Some(&simple.name)
                    .filter(|name| !name.parts.is_empty() && name.span != simple.span || simple.assignments.is_empty());
                let words = self.words(name.into_iter().chain(&simple.args));
                self.simple(&simple.assignments, words)
            }
            ast::Command::Builtin(builtin) => {
                use ast::BuiltinCommand::*;
                let (name, first, rest, assignments, span) = match builtin {
                    Break(c) => ("break", &c.depth, &c.extra_args, &c.assignments, c.span),
                    Continue(c) => ("continue", &c.depth, &c.extra_args, &c.assignments, c.span),
                    Return(c) => ("return", &c.code, &c.extra_args, &c.assignments, c.span),
                    Exit(c) => ("exit", &c.code, &c.extra_args, &c.assignments, c.span),
                };
                let span = self.span(span);
                let from = assignments.last().map_or(span.start, |last| self.span(last.span).end.min(span.end));
                let at = self.text[from..span.end].find(name).map(|at| from + at);
                let name = at.map_or(from..span.end, |at| at..at + name.len());
                let words = std::iter::once(name).chain(self.words(first.iter().chain(rest))).collect();
                self.simple(assignments, words)
            }
            ast::Command::Decl(decl) => {
                let mut words = vec![self.span(decl.variant_span)];
                words.extend(decl.operands.iter().map(|operand| match operand {
                    ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => self.word(word),
                    ast::DeclOperand::Name(name) => self.leaf(name.span),
                    ast::DeclOperand::Assignment(assignment) => self.assignment(assignment),
                }));
                self.simple(&decl.assignments, words)
            }
            ast::Command::Binary(link) => {
                let bodies = vec![self.list(&link.left), self.list(&link.right)];
                StageKind::Compound(Compound { flow: Flow::Case, bodies, ..Compound::default() })
            }
            ast::Command::Function(function) => {
                let words = self.words(function.header.entries.iter().map(|entry| &entry.word));
                self.around(Flow::Function, &function.body, words)
            }
            ast::Command::AnonymousFunction(function) => {
                let words = self.words(&function.args);
                self.around(Flow::Group, &function.body, words)
            }
            ast::Command::Compound(compound) => self.compound(compound),
        }
    }

    fn around(&mut self, flow: Flow, body: &ast::Stmt, words: Vec<Span>) -> StageKind {
        StageKind::Compound(Compound { flow, words, bodies: vec![self.list(body)], ..Compound::default() })
    }

    fn compound(&mut self, command: &ast::CompoundCommand) -> StageKind {
        use ast::CompoundCommand::*;
        let mut found = Compound::default();
        let bodies: Vec<&ast::StmtSeq> = match command {
            If(c) => {
                found.flow = Flow::If;
                let others = c.elif_branches.iter().flat_map(|(condition, body)| [condition, body]);
                [&c.condition, &c.then_branch].into_iter().chain(others).chain(&c.else_branch).collect()
            }
            For(c) => {
                found.variables = c.targets.iter().map(|target| self.span(target.span)).collect();
                found.words = self.words(c.words.iter().flatten());
                vec![&c.body]
            }
            Foreach(c) => {
                (found.variables, found.words) = (vec![self.span(c.variable_span)], self.words(&c.words));
                vec![&c.body]
            }
            Select(c) => {
                (found.variables, found.words) = (vec![self.span(c.variable_span)], self.words(&c.words));
                vec![&c.body]
            }
            Repeat(c) => {
                found.words = self.words([&c.count]);
                vec![&c.body]
            }
            ArithmeticFor(c) => {
                found.opaque =
                    [c.init_span, c.condition_span, c.step_span].into_iter().flatten().map(|s| self.leaf(s)).collect();
                vec![&c.body]
            }
            While(c) => vec![&c.condition, &c.body],
            Until(c) => vec![&c.condition, &c.body],
            Case(c) => {
                found.flow = Flow::Case;
                found.words = self.words([&c.word]);
                found.opaque = c.cases.iter().flat_map(|case| &case.patterns).map(|p| self.leaf(p.span)).collect();
                c.cases.iter().map(|case| &case.body).collect()
            }
            Subshell(body) | BraceGroup(body) => {
                found.flow = if matches!(command, Subshell(_)) { Flow::Subshell } else { Flow::Group };
                vec![body]
            }
            Always(c) => vec![&c.body, &c.always_body],
            Coproc(c) => return self.around(Flow::Subshell, &c.body, Vec::new()),
            Time(c) => match &c.command {
                Some(timed) => return self.around(Flow::Group, timed, Vec::new()),
                None => Vec::new(),
            },
            Arithmetic(c) => {
                let opaque = c.expr_span.iter().map(|span| self.leaf(*span)).collect();
                return StageKind::Test { name: self.span(c.left_paren_span), words: Vec::new(), opaque };
            }
            Conditional(c) => return self.conditional(c),
        };
        found.bodies = bodies.into_iter().map(|body| self.sequence(body)).collect();
        StageKind::Compound(found)
    }

    fn conditional(&mut self, command: &ast::ConditionalCommand) -> StageKind {
        use ast::ConditionalExpr::*;
        let (mut words, mut opaque, mut pending) = (Vec::new(), Vec::new(), vec![&command.expression]);
        while let Some(expression) = pending.pop() {
            match expression {
                Binary(binary) => pending.extend([&*binary.right, &*binary.left]),
                Unary(unary) => pending.push(&unary.expr),
                Parenthesized(inner) => pending.push(&inner.expr),
                Word(word) | Regex(word) => words.push(self.word(word)),
                Pattern(pattern) => words.push(self.leaf(pattern.span)),
                VarRef(variable) => opaque.push(self.leaf(variable.span)),
            }
        }
        StageKind::Test { name: self.span(command.left_bracket_span), words, opaque }
    }
}
