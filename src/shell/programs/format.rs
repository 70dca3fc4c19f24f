//! Reads a `programs/*.yaml` file into entries. The build reads this file too.

use serde::Deserialize;
use serde::de::Error;

use super::entry::{Allowance, Entry, Facts, InFolders, KnownOption, Mode, Settings, Takes};
use super::values::{List, Names, OptionNames, Pairs, Phrases, Read, phrases};
use super::vocabulary::{Language, Prints, Role, Trait};

/// One description may stand for many programs and verbs, so a small file could make a huge table.
const MAX_ENTRIES: usize = 5000;

type Descriptions = Pairs<Names, Option<Description>>;
type Options = Pairs<OptionNames, Read<Takes>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys such as `options`, `operands` and `verbs`")]
struct Description {
    aliases: List<Names>,
    short_for: Pairs<Phrases, String>,
    acts_as: Option<String>,
    language: Option<Language>,
    traits: List<(Trait, bool)>,
    options: Options,
    operands: Option<List<(Role, bool)>>,
    stdin: Option<Role>,
    prints: Option<Prints>,
    in_folders: Option<InFolders>,
    when: Pairs<Phrases, Changes>,
    verbs: Descriptions,
    read_only: List<Option<Allowance>>,
    not_read_only: List<Phrases>,
    settings: Option<Settings>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "keys such as `operands` and `traits`")]
struct Changes {
    traits: List<(Trait, bool)>,
    options: Options,
    operands: Option<List<(Role, bool)>>,
    stdin: Option<Role>,
    prints: Option<Prints>,
}

/// The entries of a file, in order. Several may have the same name.
pub fn parse(text: &str) -> serde_yaml::Result<Vec<Entry>> {
    let programs: Option<Descriptions> = serde_yaml::from_str(text)?;
    let mut entries = Vec::new();
    flatten("", &programs.unwrap_or_default(), &mut entries)?;
    Ok(entries)
}

/// `parent` is what stands before each name: nothing for a program, and `git ` for a verb of git.
fn flatten(parent: &str, descriptions: &Descriptions, entries: &mut Vec<Entry>) -> serde_yaml::Result<()> {
    let nothing = Description::default();
    for (Names(names), description) in &descriptions.0 {
        let description = description.as_ref().unwrap_or(&nothing);
        for name in names.iter().map(|name| [parent, name].concat()) {
            let (program, verbs) = name.split_at(name.find(' ').unwrap_or(name.len()));
            let name = program.to_lowercase() + verbs;
            // `acme db migrate` also says that `acme` and `acme db` have verbs.
            for (end, _) in name.match_indices(' ').filter(|(end, _)| *end >= parent.len()) {
                entries.push(Entry { has_verbs: true, ..Entry::named(&name[..end]) });
            }
            if entries.len() > MAX_ENTRIES {
                return Err(Error::custom(format!("it describes more than {MAX_ENTRIES} programs and verbs")));
            }
            let entry = description.entry(&name);
            for alias in &entry.aliases {
                let alias = name.rsplit_once(' ').map_or(alias.to_lowercase(), |(above, _)| format!("{above} {alias}"));
                entries.push(Entry { same_as: Some(name.clone()), ..Entry::named(&alias) });
            }
            entries.push(entry);
            flatten(&(name + " "), &description.verbs, entries)?;
        }
    }
    Ok(())
}

impl Description {
    fn entry(&self, name: &str) -> Entry {
        let mut entry = Entry {
            aliases: self.aliases.0.iter().flat_map(|names| names.0.clone()).collect(),
            acts_as: self.acts_as.clone(),
            language: self.language,
            has_verbs: !self.verbs.0.is_empty(),
            facts: facts(&self.traits, &self.options, &self.operands, self.stdin, self.prints),
            in_folders: self.in_folders.clone(),
            read_only: self.read_only.0.iter().flatten().cloned().collect(),
            not_read_only: phrases(&self.not_read_only),
            settings: self.settings.clone(),
            ..Entry::named(name)
        };
        for (Phrases(short_forms), long) in &self.short_for.0 {
            entry.short_for.extend(short_forms.iter().map(|short| (short.clone(), long.clone())));
        }
        for (Phrases(phrases), new) in &self.when.0 {
            let facts = facts(&new.traits, &new.options, &new.operands, new.stdin, new.prints);
            entry.modes.push(Mode { phrases: phrases.clone(), facts });
        }
        // `read_only: false` refuses the empty phrase, which matches every command.
        entry.not_read_only.extend(self.read_only.0.contains(&None).then(String::new));
        entry
    }
}

fn facts(
    traits: &List<(Trait, bool)>,
    options: &Options,
    operands: &Option<List<(Role, bool)>>,
    stdin: Option<Role>,
    prints: Option<Prints>,
) -> Facts {
    let options = options.0.iter().map(|(names, takes)| KnownOption::new(&names.0, takes.0)).collect();
    Facts { traits: traits.0.clone(), options, operands: operands.clone().map(|list| list.0), stdin, prints }
}
