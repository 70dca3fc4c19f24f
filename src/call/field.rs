//! The fields that a condition can test, and their values on a call.

use std::borrow::Cow;
use std::io;

use serde_json::Value;

use super::{Call, Subject};
use crate::event::Kind;
use crate::paths;
use crate::shell::View;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// Whichever is the main field of the subject.
    Main,
    Command,
    CommandRaw,
    CommandView(View),
    NewText,
    OldText,
    FilePath,
    Prompt,
    LastMessage,
    ToolName,
    Cwd,
    Project,
    Branch,
    PermissionMode,
    AgentType,
    Transcript,
    CommandsRun,
    FilesChanged,
    /// A key of the tool's input.
    Input,
}

pub const FIELDS: [(&str, Field); 22] = [
    ("command", Field::Command),
    ("command_raw", Field::CommandRaw),
    ("command_code", Field::CommandView(View::Code)),
    ("command_literal", Field::CommandView(View::Literal)),
    ("command_expanded", Field::CommandView(View::Expanded)),
    ("new_text", Field::NewText),
    ("content", Field::NewText),
    ("old_text", Field::OldText),
    ("file_path", Field::FilePath),
    ("user_prompt", Field::Prompt),
    ("prompt", Field::Prompt),
    ("last_message", Field::LastMessage),
    ("reason", Field::LastMessage),
    ("tool_name", Field::ToolName),
    ("cwd", Field::Cwd),
    ("project", Field::Project),
    ("branch", Field::Branch),
    ("permission_mode", Field::PermissionMode),
    ("agent_type", Field::AgentType),
    ("transcript", Field::Transcript),
    ("commands_run", Field::CommandsRun),
    ("files_changed", Field::FilesChanged),
];

impl Field {
    pub fn named(name: &str) -> Field {
        FIELDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or(Field::Input, |(_, field)| *field)
    }

    pub fn on(self, subject: Subject<'_>) -> Field {
        match (self, subject) {
            (Field::Main, Subject::Command) => Field::Command,
            (Field::Main, Subject::File(file)) if file.writes => Field::NewText,
            (Field::Main, Subject::File(_)) => Field::FilePath,
            (field, _) => field,
        }
    }
}

type Texts<'a> = Vec<Cow<'a, str>>;

impl Call {
    /// The texts that a field stands for; `None` if the call lacks it. `name` is the field as the rule wrote it.
    pub fn texts<'a>(&'a self, subject: Subject<'a>, field: Field, name: &str) -> io::Result<Option<Texts<'a>>> {
        let event = &self.event;
        let file = if let Subject::File(file) = subject { Some(file) } else { None };
        let text: Option<Cow<'a, str>> = match field.on(subject) {
            Field::Main => return Ok(Some(self.whole().into_iter().map(Cow::from).collect())),
            Field::Command | Field::CommandRaw => self.command().map(Cow::from),
            Field::CommandView(view) => {
                self.script().map(|script| script.line.marks.view(&script.line.text, view).into())
            }
            Field::NewText => file.and_then(|file| file.new_text(self)),
            Field::OldText => file.and_then(|file| file.old_text(self)),
            Field::FilePath => match file {
                Some(file) => return Ok(Some(file.forms(self).iter().map(Cow::from).collect())),
                None => None,
            },
            Field::Prompt => {
                if let Kind::Prompt(prompt) = &event.kind {
                    Some(prompt.into())
                } else {
                    None
                }
            }
            Field::LastMessage => {
                if let Kind::Stop { last_message, .. } = &event.kind {
                    Some(last_message.into())
                } else {
                    None
                }
            }
            Field::ToolName => event.tool().map(|tool| tool.name.as_str().into()),
            Field::Cwd => Some(event.cwd.as_str().into()),
            Field::Project => Some(self.project().into()),
            Field::Branch => Some(
                self.host.git.root(&event.cwd).and_then(|root| self.host.git.branch(&root)).unwrap_or_default().into(),
            ),
            Field::PermissionMode => Some(event.permission_mode.as_str().into()),
            Field::AgentType => Some(event.agent_type.as_str().into()),
            Field::Transcript => Some(self.transcript()?.into()),
            Field::CommandsRun => return Ok(Some(self.deeds()?.commands().map(|(_, text, _)| text.into()).collect())),
            Field::FilesChanged => {
                let changed = self.deeds()?.edits(self).iter().filter(|edit| edit.ok);
                let forms =
                    changed.flat_map(|edit| [Some(edit.path.as_str()), paths::relative(&edit.path, self.project())]);
                return Ok(Some(forms.flatten().map(Cow::from).collect()));
            }
            Field::Input => None,
        };
        Ok(text.map(|text| vec![text]).or_else(|| self.input_texts(name)))
    }

    /// A key of the tool's input, with dots for what is inside it. A list gives each of its items.
    fn input_texts(&self, name: &str) -> Option<Texts<'_>> {
        let input = &self.event.tool()?.input;
        let name = name.strip_prefix("input.").unwrap_or(name);
        let value = input.get(name).or_else(|| {
            let mut keys = name.split('.');
            let first = input.get(keys.next()?)?;
            keys.try_fold(first, |value, key| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?)))
        })?;
        fn text(value: &Value) -> Cow<'_, str> {
            value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
        }
        match value {
            Value::Null => None,
            Value::Array(items) => Some(items.iter().map(text).collect()),
            value => Some(vec![text(value)]),
        }
    }
}
