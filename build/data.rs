//! Compiles the lists in `data/` to Rust, as `data/README.md` describes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

type Lists = BTreeMap<String, Vec<String>>;

pub fn compile(out: &Path) -> Result<(), Box<dyn Error>> {
    for file in fs::read_dir("data")? {
        let path = file?.path();
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".yaml")) else { continue };
        let lists = serde_yaml::from_str(&fs::read_to_string(&path)?).map_err(|error| format!("{name}: {error}"))?;
        let code = if name == "secret-tokens" { forms(&lists)? } else { lists.iter().map(list).collect() };
        fs::write(out.join(format!("{name}.rs")), code)?;
    }
    Ok(())
}

fn list((name, items): (&String, &Vec<String>)) -> String {
    let is_plain = |text: &str| !text.contains(['*', ']']);
    let test = |item: &String| match item.split('*').collect::<Vec<_>>()[..] {
        [whole] if is_plain(whole) => format!("text == {whole:?}"),
        ["", middle, ""] if is_plain(middle) => format!("text.contains({middle:?})"),
        [start, end] if is_plain(start) && is_plain(end) => {
            format!("text.strip_prefix({start:?}).is_some_and(|rest| rest.ends_with({end:?}))")
        }
        // The longest fixed part rules out most texts sooner.
        _ => {
            let parts = item.split(']').filter_map(|part| part.split('[').next());
            let longest = parts.flat_map(|part| part.split('*')).max_by_key(|part| part.len()).unwrap_or_default();
            format!("text.contains({longest:?}) && fast_glob::glob_match({item:?}, text)")
        }
    };
    let (constant, tests) = (name.to_uppercase(), items.iter().map(test).collect::<Vec<_>>().join(" || "));
    format!(
        "#[allow(dead_code)]\npub const {constant}: &[&str] = &{items:?};\n\
         #[allow(dead_code, clippy::all)]\npub fn {name}(text: &str) -> bool {{ {tests} }}\n"
    )
}

/// A function that gives the forms whose fixed text begins with the first two of some bytes, the longest first.
fn forms(lists: &Lists) -> Result<String, String> {
    let mut by_start: BTreeMap<&[u8], Vec<_>> = BTreeMap::new();
    for (mark, form) in lists.iter().flat_map(|(mark, forms)| forms.iter().map(move |form| (mark, form))) {
        let (before, sign, after) = match form.split(['{', '}']).collect::<Vec<_>>()[..] {
            [sign, after, ""] => ("None".to_owned(), sign, after),
            ["", before, sign, after, ""] => (format!("Some({before})"), sign, after),
            _ => return Err(format!("secret-tokens: `{form}` is not a form")),
        };
        let (least, is_exact, has_slashes) =
            (after.trim_end_matches([',', '/']), !after.contains(','), after.contains('/'));
        let fields = format!("before: {before}, least: {least}, is_exact: {is_exact}, has_slashes: {has_slashes}");
        let start = sign.as_bytes().get(..2).ok_or_else(|| format!("secret-tokens: `{form}` has too short a text"))?;
        let form = format!("Form {{ mark: {mark:?}, sign: {sign:?}, {fields} }},");
        by_start.entry(start).or_default().push((Reverse(sign.len()), form));
    }
    let mut code = "fn forms_at(bytes: &[u8]) -> &'static [Form] {\nmatch bytes.first_chunk() {\n".to_owned();
    for (start, mut forms) in by_start {
        forms.sort();
        code += &format!("Some({start:?}) => &[{}],\n", forms.into_iter().map(|(_, form)| form).collect::<String>());
    }
    Ok(code + "_ => &[],\n}\n}\n")
}
