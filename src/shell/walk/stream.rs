//! What a command is known to print: the text that a pipe, a redirection or a substitution carries on.

use std::rc::Rc;

use crate::shell::command::Printed;
use crate::shell::text::Text;

/// What a stage of a pipeline prints, and its command if it is a single one.
pub type Walked = (Printout, Option<usize>);

/// Texts from the line that may reach a reader.
#[derive(Debug, Clone, Default)]
pub struct Printout {
    pub texts: Rc<Vec<Rc<Text>>>,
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
        Printout { texts: Rc::new(vec![Rc::new(text)]), exact: true, template: None }
    }

    pub fn append(&mut self, more: Printout) {
        self.exact &= more.exact;
        self.template = more.template.or(self.template.take());
        let repeated = more.texts.last().zip(self.texts.last()).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
        if self.texts.is_empty() {
            self.texts = more.texts;
        } else if repeated {
            self.exact = false;
        } else if !more.texts.is_empty() {
            Rc::make_mut(&mut self.texts).extend(more.texts.iter().cloned());
        }
    }

    pub fn blurred(self) -> Printout {
        Printout { exact: false, ..self }
    }

    /// As much as is known, as one text.
    fn joined(&self) -> Option<Rc<Text>> {
        match &self.texts[..] {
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
