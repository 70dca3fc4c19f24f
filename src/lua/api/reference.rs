//! Makes the reference page from the type definitions.

use crate::lua::types::{self, Definition};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/lua-api.md");
/// What follows this line of the page is generated.
const MARK: &str = "<!-- Generated from lua/types. To refresh it: STEERHOOK_BLESS=1 cargo test -->\n";

/// Each heading, and the owners of the names under it. Globals have an empty owner.
const SECTIONS: [(&str, &[&str]); 9] = [
    ("Answers and other globals", &[""]),
    ("The call", &["call", "file", "check"]),
    ("Commands", &["command", "redirect", "shell", "reading", "readinglists"]),
    ("Losses", &["loss", "stake"]),
    ("Secrets", &["secrets", "secret"]),
    ("Git", &["git"]),
    ("The session", &["session", "state"]),
    ("Paths and files", &["path", "fs", "env"]),
    ("Text", &["re", "json", "yaml", "toml"]),
];

fn row(definition: &Definition) -> String {
    let name = match &definition.parameters {
        Some(parameters) => format!("{}({parameters})", definition.name.replace("command.", "command:")),
        None => definition.name.clone(),
    };
    let holds = definition.holds.replace("steerhook.", "").replace('|', r"\|");
    let holds = if holds.is_empty() { holds } else { format!("`{holds}`") };
    format!("| `{name}` | {holds} | {} |\n", definition.about.trim().replace('|', r"\|"))
}

fn reference() -> String {
    let is_module = |definition: &Definition| types::members(&definition.name).next().is_some();
    let mut page = String::new();
    for (heading, owners) in SECTIONS {
        page += &format!("\n## {heading}\n");
        for wanted in owners {
            if let Some(module) = types::named(wanted).filter(|module| !module.about.is_empty()) {
                page += &format!("\n{}\n", module.about.trim());
            }
            let members =
                types::ALL.iter().filter(|definition| definition.owner() == *wanted && !is_module(definition));
            let rows: String = members.map(row).collect();
            if !rows.is_empty() {
                page += &format!("\n| Name | Gives | Meaning |\n| --- | --- | --- |\n{rows}");
            }
        }
    }
    page
}

#[test]
fn the_reference_page_is_current_and_whole() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (introduction, _) = page.split_once(MARK).unwrap();
    let current = format!("{introduction}{MARK}{}", reference());
    if std::env::var_os("STEERHOOK_BLESS").is_some() {
        std::fs::write(PAGE, &current).unwrap();
    } else {
        assert!(page == current, "docs/lua-api.md is out of date; run STEERHOOK_BLESS=1 cargo test");
    }
    for definition in types::ALL.iter().filter(|definition| definition.owner() != "answer") {
        let has_section = SECTIONS.iter().any(|(_, owners)| owners.contains(&definition.owner()));
        assert!(has_section, "{} has no section", definition.name);
    }
}
