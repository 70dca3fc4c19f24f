//! Redirections and heredocs.

use std::rc::Rc;

use super::output::Stream;
use super::{Source, Walk};
use crate::programs::Role;
use crate::shell::{Command, Redirect, syntax};

impl Walk<'_> {
    /// Walks redirections and puts them in force for the current scope. Returns them.
    pub(super) fn redirects(&mut self, source: Source<'_>, redirects: &[syntax::Redirect]) -> Vec<Rc<Redirect>> {
        let own: Vec<_> = redirects.iter().map(|redirect| Rc::new(self.redirect(source, redirect))).collect();
        self.scope.redirects.extend(own.iter().cloned());
        own
    }

    fn redirect(&mut self, source: Source<'_>, redirect: &syntax::Redirect) -> Redirect {
        let target = self.word(source, redirect.target.clone());
        if let Some(heredoc) = &redirect.heredoc {
            self.statement().heredocs.extend(source.text.extent(heredoc.body.clone()));
            self.own(source.text, heredoc.body.clone(), self.scope.statement);
            self.scope.stdin = self.heredoc(source, heredoc).stream();
        } else if redirect.operator == "<<<" {
            self.classify(&target, Some(Role::Text));
            self.scope.stdin = target.stream();
        } else {
            self.classify(&target, Some(Role::File));
            if redirect.operator == "<" {
                self.scope.stdin = target.carries.clone().blurred();
            }
        }
        Redirect { operator: redirect.operator, descriptor: redirect.descriptor, target: target.to_word() }
    }

    /// Records the files of redirections on the command at `first`, which stands for those that follow it.
    /// With no command, as in `> file`, one without a name takes its place.
    pub(super) fn redirected(&mut self, first: usize, own: &[Rc<Redirect>], output: &Stream) {
        let inside =
            |command: &Command| !command.is_wrapper && command.redirects.iter().rev().any(|r| Rc::ptr_eq(r, &own[0]));
        let holder = (first..self.line.commands.len()).find(|n| inside(&self.line.commands[*n])).unwrap_or_else(|| {
            self.line.commands.push(self.blank_command());
            self.line.commands.len() - 1
        });
        self.touch_redirects(holder, own, output);
    }

    pub(super) fn touch_redirects(&mut self, command: usize, own: &[Rc<Redirect>], output: &Stream) {
        for redirect in own {
            if redirect.reads() {
                self.touch(command, &redirect.target.value, false, None);
            }
            if redirect.writes() {
                let printed = matches!(redirect.descriptor, None | Some(1)).then(|| output.joined()).flatten();
                self.touch(command, &redirect.target.value, true, printed);
            }
        }
    }
}
