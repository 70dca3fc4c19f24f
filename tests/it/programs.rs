//! The table of programs, a user's additions to it, and the phrases that are matched with its help.

#[path = "../../build/programs.rs"]
mod table;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use steerhook::{Action, Event, Rules};
use table::entry::{Entry, Takes};
use table::vocabulary::{Check, Prints, Role, Trait};

use crate::support::*;

const USERS_FILE: &str = "~/.claude/steerhook/programs/mine.yaml";

static TABLE: LazyLock<BTreeMap<String, Entry>> = LazyLock::new(|| table::read_all().unwrap());

/// An option that has a short and a long spelling.
#[derive(Debug, Clone)]
struct Synonyms {
    letter: char,
    long: String,
    has_value: bool,
}

fn synonyms(entry: &Entry) -> Vec<Synonyms> {
    let of_option = |option: &table::entry::KnownOption| {
        let short = option.names().find(|name| name.len() == 2 && name.ends_with(|c: char| c.is_ascii_alphabetic()))?;
        let long = option.names().find(|name| name.starts_with("--"))?.to_owned();
        let has_value = match option.takes {
            Takes::Nothing => false,
            Takes::One(role) if !role.runs() => true,
            _ => return None,
        };
        Some(Synonyms { letter: short.chars().last()?, long, has_value })
    };
    entry.facts.options.iter().filter_map(of_option).collect()
}

/// A program or a verb of the shipped table, and some of its options.
fn some_command() -> impl Strategy<Value = (String, Vec<Synonyms>)> {
    let has_bundles = |name: &str| {
        let traits = &TABLE[name.split(' ').next().unwrap()].facts.traits;
        !traits.iter().any(|(given, _)| matches!(given, Trait::Long | Trait::Cmdlet | Trait::Slashes))
    };
    // To bash, `time` is a keyword, which takes no such options.
    let programs = TABLE.values().filter(|entry| entry.name != "time");
    let commands = programs.filter(|entry| has_bundles(&entry.name) && synonyms(entry).len() >= 2);
    select(commands.map(|entry| (entry.name.clone(), synonyms(entry))).collect::<Vec<_>>()).prop_flat_map(
        |(name, options)| {
            let most = options.len().min(4);
            (Just(name), subsequence(options, 2..=most).prop_shuffle())
        },
    )
}

/// Long, long with `=`, short, short with the value joined, and bundled.
fn spellings(options: &[Synonyms]) -> [String; 5] {
    let each = |spell: fn(&Synonyms) -> String, value: &str| {
        let words = options.iter().map(|option| spell(option) + if option.has_value { value } else { "" });
        words.collect::<Vec<_>>().join(" ")
    };
    let (long, short) = (|option: &Synonyms| option.long.clone(), |option: &Synonyms| format!("-{}", option.letter));
    // A value ends a bundle.
    let bundles = options.split_inclusive(|option| option.has_value).map(|bundle| {
        let letters: String = bundle.iter().map(|option| option.letter).collect();
        format!("-{letters}{}", if bundle.iter().any(|option| option.has_value) { " 7" } else { "" })
    });
    [each(long, " 7"), each(long, "=7"), each(short, " 7"), each(short, "7"), bundles.collect::<Vec<_>>().join(" ")]
}

fn guard(keys: &str) -> Rules {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.yaml"), "").unwrap();
    std::fs::write(folder.path().join("a.md"), format!("---\nevent: bash\naction: block\n{keys}\n---\nNo.\n")).unwrap();
    Rules::from_paths(&[folder.path()]).unwrap()
}

fn blocks(rules: &Rules, command: &str) -> bool {
    let event = Event::from_payload(bash(command).to_string().as_bytes()).unwrap().unwrap();
    rules.evaluate(event).action() == Some(Action::Block)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn short_long_and_bundled_options_give_one_verdict((name, options) in some_command(), in_rule in 0..5usize) {
        let rule = guard(&format!("runs: '{name} {}'", spellings(&options)[in_rule]));
        for spelling in spellings(&options) {
            prop_assert!(blocks(&rule, &format!("{name} {spelling} a b")), "{name} {spelling}");
        }
        for spelling in spellings(&options[1..]) {
            prop_assert!(!blocks(&rule, &format!("{name} {spelling} a b")), "{name} {spelling}");
        }
    }

    #[test]
    fn the_spelling_of_options_never_decides_whether_a_command_only_reads((name, options) in some_command()) {
        let rule = guard("lua: return call.read_only");
        let answers = spellings(&options).map(|spelling| blocks(&rule, &format!("{name} {spelling} a b")));
        prop_assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
    }
}

#[test]
fn no_option_of_the_shipped_table_is_listed_twice() {
    for entry in TABLE.values() {
        let mut names: Vec<&str> = entry.facts.options.iter().flat_map(|option| option.names()).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None, "{}", entry.name);
    }
}

#[test]
fn no_verb_is_described_under_an_alias_of_its_program() {
    for name in TABLE.keys() {
        let parent = name.rsplit_once(' ').and_then(|(parent, _)| TABLE.get(parent));
        assert_eq!(parent.and_then(|parent| parent.same_as.as_ref()), None, "{name}");
    }
}

#[test]
fn nothing_is_described_under_an_alias() {
    for entry in TABLE.values().filter(|entry| entry.same_as.is_some()) {
        let bare = Entry { same_as: entry.same_as.clone(), ..Entry::named(&entry.name) };
        assert_eq!(format!("{entry:?}"), format!("{bare:?}"));
    }
}

#[test]
fn a_mistake_in_a_users_file_gets_its_line_and_cause() {
    for (text, line, cause) in [
        ("acme:\n  option:\n    -f: flag\n", 2, "did you mean `options`?"),
        ("acme:\n  options:\n    -f: flag\n    -o: wirte\n", 4, "did you mean `write`?"),
        ("acme:\n  options:\n    -f: flag\n    force: flag\n", 4, "lacks its dash"),
        ("acme:\n  options:\n    -o FILE: write\n", 3, "is not one option"),
        ("acme:\n  options:\n    -o:\n", 3, "nothing is given"),
        ("acme:\n  verbs:\n    show:\n      operands: [reads...]\n", 4, "did you mean `read`?"),
        ("acme:\n  traits: [remote]\n  read_only: yes\n", 3, "write `true` or `false`"),
        ("acme:\n  traits: [remote]\n  read_only: [list | show]\n", 3, "a phrase is one command"),
        ("ok: {}\nbin/acme:\n  read_only: true\n", 2, "not the plain name"),
        ("acme:\n  options: [-f]\n", 2, "lines that begin with an option"),
    ] {
        let home = Home::new();
        home.write(USERS_FILE, text).run(&["check"]).exits(1).says(&format!("mine.yaml:{line}")).says(cause);
    }
}

#[test]
fn a_users_file_may_be_empty_or_have_a_byte_order_mark_and_windows_line_ends() {
    let home = Home::new();
    home.rule("a", "event: bash\naction: block\nruns: acme --force");
    home.write("~/.claude/steerhook/programs/empty.yaml", "# nothing yet\n");
    home.write(USERS_FILE, "\u{feff}acme:\r\n  options:\r\n    -f, --force: flag\r\n").run(&["check"]).exits(0);
    home.bash("acme -f").is("block");
}

fn page() -> String {
    std::fs::read_to_string(format!("{ROOT}/docs/programs.md")).unwrap()
}

#[test]
fn every_entry_in_the_docs_is_sound() {
    let page = page();
    let entries: Vec<&str> = page.split("```yaml\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    assert!(entries.len() >= 4);
    for entry in entries {
        Home::new().blocks("a", "deploy").write(USERS_FILE, entry).run(&["check"]).exits(0);
    }
}

fn reference() -> String {
    let mut text = String::new();
    let lists = [("Roles", Role::WORDS), ("Traits", Trait::WORDS), ("Output", Prints::WORDS), ("Checks", Check::WORDS)];
    for (title, words) in lists {
        text += &format!("\n### {title}\n\n| Word | Meaning |\n| --- | --- |\n");
        text.extend(words.iter().map(|(word, meaning)| format!("| `{word}` |{meaning} |\n")));
    }
    text
}

#[test]
fn the_reference_is_what_the_table_says() {
    let page = page();
    let (written, generated) = page.split_once("-->\n").unwrap();
    if std::env::var_os("STEERHOOK_BLESS").is_some() {
        return std::fs::write(format!("{ROOT}/docs/programs.md"), format!("{written}-->\n{}", reference())).unwrap();
    }
    assert_eq!(generated, reference(), "run this test with STEERHOOK_BLESS=1");
}
