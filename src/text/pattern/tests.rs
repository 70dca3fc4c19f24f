use proptest::prelude::*;

use super::*;

fn matches(pattern: &str, text: &str) -> bool {
    Pattern::new(pattern).unwrap_or_else(|error| panic!("{pattern}: {error}")).is_match(text).unwrap()
}

#[test]
fn python_and_javascript_patterns_mean_what_they_mean_there() {
    for (pattern, hit, miss) in [
        (r"\<div\>", "<div>", "div"),
        (r"a{b}|\${x}", "${x}", "ab"),
        (r"^a{,2}b", "aab", "aaab"),
        (r"[\w-.]+@", "a-b.@", " @"),
        (r"[[\]]x", "[x", "x"),
        (r"[a&&b]x", "&x", "cx"),
        (r"[^]]x", "ax", "]x"),
        (r"a[^]b", "a\nb", "ab"),
        (r"[[:digit:]]x", "1x", "ax"),
        (r"[+--]x", ",x", "ax"),
        (r"(?P<q>['\x22]).*(?P=q)", "'a'", "'a\""),
        (r"(?<q>a|b)\k<q>", "bb", "ab"),
        (r"(\w)\1", "aa", "ab"),
        (r"end\Z", "the end", "ends"),
        (r"end$", "the end\n", "end\nmore"),
        (r"(?a)a(?#note)b", "ab", "anoteb"),
        ("(?x) a  # not [ this\n | b \\s c  # or that ]", "b c", "b"),
        (r"(?x: a )#b", "a#b", "a"),
        (r"a++b", "aab", "aa"),
        (r"\/a\-b\'", "/a-b'", "a-b"),
        (r"(?<!p)npm(?! ci)", "npm i", "pnpm i"),
        (r"(?-i)Az", "Az", "az"),
        (r"\033\[", "\x1b[", "033["),
        (r"\p{Greek}+", "λ", "l"),
        ("ÉTÉ", "été", "ete"),
        ("kiss", "\u{212A}i\u{17F}s", "kis"),
    ] {
        assert!(matches(pattern, hit), "{pattern} on {hit}");
        assert!(!matches(pattern, miss), "{pattern} on {miss}");
    }
}

#[test]
fn a_fault_is_found_without_a_text_to_match() {
    for pattern in ["(a", "a)", "[a", "[z-a]", "*a", r"\p{Nope}", r"a\", r"(?!\q)"] {
        assert!(Pattern::new(pattern).is_err(), "{pattern}");
    }
    assert!(Pattern::new(r"(\w{1000}){1000}").unwrap().compile().is_err());
}

#[test]
fn a_replacement_names_groups_by_number_only() {
    let pattern = Pattern::new(r"npm (\w+)").unwrap();
    let replaced = pattern.replace_all("npm a; npm b", &Replacement::new("$HOME/p ${1}x $1$ ${X}")).unwrap();
    assert_eq!(replaced, "$HOME/p ax a$ ${X}; $HOME/p bx b$ ${X}");
}

fn any_pattern() -> impl Strategy<Value = String> {
    let atoms = [
        "k", "s", "ab", "É", "\u{212A}", "-", " ", r"\s", r"\w", r"\W", r"\b", ".", "[a-k]", "[^a]", r"\.", "^", "$",
        r"\x4B",
    ];
    prop::sample::select(atoms.to_vec()).prop_map(String::from).prop_recursive(3, 12, 4, |inner| {
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("({a}|{b})")),
            1 => (inner.clone(), prop::sample::select(vec!["*", "+", "?", "{2}"])).prop_map(|(a, n)| format!("(?:{a}k){n}")),
            1 => (inner, prop::sample::select(vec!["?=", "?!", "?-i:", "?:"])).prop_map(|(a, kind)| format!("({kind}{a})")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_filter_and_the_ascii_engines_agree_with_the_plain_engine(
        source in any_pattern(),
        texts in prop::collection::vec(prop_oneof!["[abksKS .-]{0,8}", "[abkséÉ\u{212A}\u{17F} .'-]{0,8}"], 12),
    ) {
        let plain = fancy_regex::RegexBuilder::new(&source).case_insensitive(true).build().unwrap();
        let pattern = Pattern::new(&source).unwrap();
        for text in texts {
            let found = pattern.first(&text).unwrap().and_then(|groups| groups[0].clone());
            prop_assert_eq!(found, plain.find(&text).unwrap().map(|found| found.range()), "on {:?}", text);
        }
    }
}

#[test]
fn only_an_anchor_rules_a_beginning_out() {
    let may_match = |pattern, beginning| Pattern::new(pattern).unwrap().may_match_after(beginning);
    assert!(may_match("^src/generated/", "SRC/") && may_match("^src/", "src/a/b/"));
    assert!(may_match(r"\.ts$", "docs/") && may_match("(^|/)gen/", "docs/") && may_match(r"^(a)\1", "aa/"));
    assert!(!may_match("^src/generated/", "src/assets/") && !may_match(r"^(src|lib)/.*\.ts$", "docs/"));
}
