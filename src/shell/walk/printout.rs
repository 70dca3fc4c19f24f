//! What a command is known to print: the text that a pipe, a redirection or a substitution carries on.

use std::rc::Rc;

use crate::shell::command::Printed;
use crate::shell::text::Text;

/// What a stage of a pipeline prints, and its command if it is a single one.
pub type Walked = (Printout, Option<usize>);

/// Texts from the line that may reach a reader.
#[derive(Debug, Clone, Default)]
pub struct Printout {
    /// `None` if there are none, as for nearly every word. That spares it an allocation.
    texts: Option<Rc<Vec<Rc<Text>>>>,
    /// They are all that it gets, unchanged. Otherwise they have been through a filter, or among other output.
    exact: bool,
    /// The program of a filter such as `awk`, parts of which it may print.
    pub template: Option<Rc<Text>>,
}

impl Printout {
    pub fn empty() -> Printout {
        Printout { exact: true, ..Printout::default() }
    }

    pub fn of(text: Text) -> Printout {
        Printout { texts: Some(Rc::new(vec![Rc::new(text)])), exact: true, template: None }
    }

    pub fn texts(&self) -> &[Rc<Text>] {
        self.texts.as_ref().map_or(&[], |texts| texts)
    }

    pub fn append(&mut self, more: Printout) {
        self.exact &= more.exact;
        self.template = more.template.or(self.template.take());
        match (&mut self.texts, more.texts) {
            (None, more) => self.texts = more,
            (Some(_), None) => {}
            (Some(own), Some(more)) if own.last().map(Rc::as_ptr) == more.last().map(Rc::as_ptr) => self.exact = false,
            (Some(own), Some(more)) => Rc::make_mut(own).extend(more.iter().cloned()),
        }
    }

    pub fn inexact(self) -> Printout {
        Printout { exact: false, ..self }
    }

    /// As much as is known, as one text.
    fn joined(&self) -> Option<Rc<Text>> {
        match self.texts() {
            [] => None,
            [one] => Some(one.clone()),
            several => {
                let mut all = Text::default();
                several.iter().for_each(|text| all.copy(text, text.all()));
                Some(Rc::new(all))
            }
        }
    }

    pub fn exactly(&self) -> Option<Rc<Text>> {
        self.exact.then(|| self.joined()).flatten()
    }

    pub fn printed(&self) -> Option<Printed> {
        self.joined().map(|text| Printed { exact: self.exact && !text.is_computed(text.all()), text })
    }
}
