//! A file that a call reads or writes, through a tool or through the shell, and the forms of its path.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::Call;
use crate::event::{Edit, Effect};
use crate::host::Entry;
use crate::paths;
use crate::pattern::Folded;
use crate::shell::{Text, Touch};

#[derive(Default)]
pub struct File {
    /// Absolute and normalized.
    pub path: String,
    pub writes: bool,
    pub from_shell: bool,
    /// As the call gave it: `..` behind a link is not the parent in the text.
    given: String,
    printed: Option<Rc<Text>>,
    forms: OnceCell<Forms>,
    folded_paths: OnceCell<Folded>,
    folded_text: OnceCell<Folded>,
}

struct Forms {
    all: Vec<String>,
    /// How many of them, at the start, are what an approval may go by.
    resolved: usize,
}

#[derive(Default)]
pub struct Cache {
    all: OnceCell<Vec<File>>,
}

impl Call {
    pub fn files(&self) -> &[File] {
        self.file_cache.all.get_or_init(|| touched(self))
    }
}

fn touched(call: &Call) -> Vec<File> {
    let Some(tool) = call.event.tool() else { return Vec::new() };
    if let Some(path) = tool.path() {
        let expanded = paths::expand_home(path, call.host.files.home());
        let given = if paths::is_absolute(&expanded) { expanded } else { paths::join(&call.event.cwd, &expanded) };
        return vec![File {
            path: paths::normalize(&given),
            given,
            writes: matches!(tool.effects[0], Effect::Write { .. }),
            ..File::default()
        }];
    }
    let commands = call.script().into_iter().flat_map(|script| &script.line.commands);
    commands.flat_map(|command| &command.files).flat_map(|touch| from_shell(call, touch)).collect()
}

pub fn from_shell(call: &Call, touch: &Touch) -> Vec<File> {
    let file = |given: String| {
        let (writes, printed) = (touch.writes, touch.new_text.clone());
        File { path: paths::normalize(&given), given, writes, from_shell: true, printed, ..File::default() }
    };
    let is_folder = || {
        touch.path.ends_with(['/', '.']) || call.host.files.entry(&paths::normalize(&touch.path)) == Some(Entry::Folder)
    };
    if touch.entries.len() > 1 || touch.entries.len() == 1 && is_folder() {
        touch.entries.iter().map(|name| file(paths::join(&touch.path, name))).collect()
    } else {
        vec![file(touch.path.clone())]
    }
}

impl File {
    /// As given and with links resolved, each absolute and relative to the project or to its own work tree.
    pub fn forms(&self, call: &Call) -> &[String] {
        &self.all_forms(call).all
    }

    /// Only with links resolved, and relative only to the project.
    pub fn resolved_forms(&self, call: &Call) -> &[String] {
        let forms = self.all_forms(call);
        &forms.all[..forms.resolved]
    }

    /// Where the path leads, if that is elsewhere. A link above the project changes nothing.
    pub fn link_target(&self, call: &Call) -> Option<String> {
        let real = call.real_path(&self.given);
        let inside =
            paths::relative(&real, &call.real_path(call.project())).map(|rest| paths::resolve(call.project(), rest));
        Some(inside.unwrap_or(real)).filter(|target| *target != self.path)
    }

    fn all_forms(&self, call: &Call) -> &Forms {
        self.forms.get_or_init(|| {
            let (files, git) = (&call.host.files, &call.host.git);
            let real = call.real_path(&self.given);
            let is_folder = self.given.ends_with('/') || files.entry(&real) == Some(Entry::Folder);
            let mut all: Vec<String> = Vec::new();
            let mut add = |form: Option<&str>| {
                let form = form.filter(|form| !form.is_empty());
                let form = form
                    .map(|form| if is_folder && !form.ends_with('/') { format!("{form}/") } else { form.to_owned() });
                all.extend(form.filter(|form| !all.contains(form)));
                all.len()
            };
            add(Some(&real));
            let resolved = add(paths::relative(&real, &call.real_path(call.project())));
            add(Some(&self.path));
            add(paths::relative(&self.path, call.project()));
            for path in std::iter::once(&real).chain((real != self.path).then_some(&self.path)) {
                add(paths::parent(path)
                    .and_then(|folder| git.root(folder))
                    .and_then(|root| paths::relative(path, &root)));
            }
            add(Some(self.given.as_str()).filter(|given| given.contains('\\')));
            Forms { all, resolved }
        })
    }

    pub fn new_text<'a>(&'a self, call: &'a Call) -> Option<Cow<'a, str>> {
        self.printed.as_ref().map(|text| text.as_str().into()).or_else(|| tool_text(call, true))
    }

    pub fn old_text<'a>(&self, call: &'a Call) -> Option<Cow<'a, str>> {
        tool_text(call, false)
    }

    pub fn folded_paths(&self, call: &Call) -> &Folded {
        self.folded_paths.get_or_init(|| Folded::of(self.forms(call).iter().map(String::as_str)))
    }

    pub fn folded_text(&self, call: &Call) -> &Folded {
        self.folded_text.get_or_init(|| Folded::of(self.new_text(call).as_deref()))
    }
}

fn tool_text<'a>(call: &'a Call, new: bool) -> Option<Cow<'a, str>> {
    let tool = call.event.tool()?;
    let Effect::Write { edits, .. } = tool.effects.first()? else { return None };
    let source = |edit: &'a Edit| if new { Some(&edit.new) } else { edit.old.as_ref() };
    let texts: Vec<&str> = edits.iter().filter_map(|edit| tool.text(source(edit)?)).collect();
    match texts[..] {
        [] => None,
        [one] => Some(one.into()),
        _ => Some(texts.join("\n").into()),
    }
}
