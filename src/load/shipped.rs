//! Which shipped rules a rules folder asks for: those of its packs, less the ones that its files replace.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::folder::Contents;
use super::upgrade::Copies;
use super::{settings, user_origin};
use crate::rules::packs::{self, Pack, ShippedRule};
use crate::rules::set::{Choice, Source, Summary};
use crate::rules::{Action, Entry, Origin, Rule};
use crate::text::diagnostic::Diagnostic;

#[derive(Debug, Serialize, Deserialize)]
pub struct Shipped<'a> {
    #[serde(borrow)]
    pub summary: Summary<'a>,
    /// Its copy from 0.1.0 was disabled or deleted.
    pub was_off: bool,
    /// The rule, if it has just been read.
    #[serde(skip)]
    rule: Option<Box<Rule>>,
}

fn read(shipped: ShippedRule, origin: &Arc<Origin>) -> Option<Shipped<'static>> {
    let rule = shipped.parse(origin)?;
    let summary = Summary { pack: shipped.pack.into(), doubtful: false, ..Summary::of(&rule) };
    Some(Shipped { summary, was_off: false, rule: Some(Box::new(rule)) })
}

/// The entries of the shipped rules that the folder `added_in` asks for.
pub fn entries(rules: Vec<Shipped<'static>>, added_in: &Origin) -> impl Iterator<Item = Entry> + use<> {
    let source = if added_in.project.is_some() { Source::ProjectPack } else { Source::Pack };
    // A shipped rule is the program's own code, so it has a user's powers whoever adds it.
    let origin = user_origin(added_in.folder.clone());
    rules.into_iter().map(move |shipped| {
        let mut entry = Entry::new(shipped.summary, source.clone(), origin.clone(), shipped.rule);
        if shipped.was_off {
            entry.choose(Choice { enabled: Some(false), action: None }, false);
        }
        entry
    })
}

/// One shipped rule, as if the user had added it.
pub fn entry(name: &str, user_folder: Option<PathBuf>) -> Option<Entry> {
    let origin = user_origin(user_folder.unwrap_or_default());
    entries(vec![read(packs::rule(name)?, &origin)?], &origin).next()
}

/// Only the user may add such a pack.
pub fn approves(pack: &str) -> bool {
    let rules = packs::named(pack).into_iter().flat_map(Pack::rules);
    rules.filter_map(|rule| rule.parse(&Arc::default())).any(|rule| rule.action == Some(Action::Approve))
}

/// Fills in the header's shipped rules. Those in `known` are not parsed again.
pub fn choose(contents: &mut Contents, origin: &Arc<Origin>, mut known: Vec<Shipped<'static>>) {
    let is_barred = |pack: &str| origin.project.is_some() && approves(pack);
    let mut added = contents.header.settings.packs.clone();
    added.retain(|name| {
        let is_rule = name.contains('/');
        let pack = if is_rule { packs::rule(name).map(|it| it.pack) } else { packs::named(name).map(|it| it.name) };
        let cause = match pack {
            None => "it names a pack or a rule that this version does not have".to_owned(),
            Some(pack) if is_barred(pack) => format!("`{pack}` is off, since a project may not approve"),
            Some(_) => return true,
        };
        contents.passed_over(Diagnostic::error(origin.folder.join(settings::FILE), "", 1, cause));
        false
    });

    let Contents { header, files, .. } = contents;
    files.iter_mut().flat_map(|file| &mut file.summary).for_each(|summary| summary.pack = "".into());
    let (copies, own_origin) = (Copies::among(files, origin), user_origin(origin.folder.clone()));
    for rule in
        packs::all().filter(|pack| !(copies.has_any_of(pack.name) && is_barred(pack.name))).flat_map(Pack::rules)
    {
        let names_it = |name: &String| name == rule.pack || name.split_once('/') == Some((rule.pack, rule.name));
        if !added.iter().any(names_it) && !copies.is_added(rule) {
            continue;
        }
        if let Some(summary) = copies.replacement(rule.name, files).and_then(|at| files[at].summary.as_mut()) {
            summary.pack = rule.pack.into();
            continue;
        }
        let reused = known.iter().position(|known| known.summary.name == rule.name).map(|at| known.swap_remove(at));
        let shipped = reused.or_else(|| read(rule, &own_origin));
        header.shipped.extend(shipped.map(|shipped| Shipped { was_off: copies.is_off(rule), ..shipped }));
    }
    copies.report(files, header);
}
