//! The kinds of value in a `programs/*.yaml` file. The build reads this file too.
//!
//! Each is checked while it is being read, since only then does the YAML parser know its line.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};

use super::entry::{Allowance, Takes};
use super::vocabulary::{Check, Role, Trait};
use super::words;

/// Of one map. Each option is compared with those before it.
const MAX_KEYS: usize = 500;

/// A value that is usually written as text. Some have other forms too.
pub trait Written: Sized {
    const EXPECTED: &str;

    fn from_text(text: &str) -> Result<Self, String>;

    fn from_bool(value: bool) -> Result<Self, String> {
        Self::from_text(&value.to_string())
    }

    fn from_list<'de, A: SeqAccess<'de>>(_: A) -> Result<Self, A::Error> {
        Err(de::Error::invalid_type(de::Unexpected::Other("list"), &Self::EXPECTED))
    }

    fn from_map<'de, A: MapAccess<'de>>(_: A) -> Result<Self, A::Error> {
        Err(de::Error::invalid_type(de::Unexpected::Map, &Self::EXPECTED))
    }
}

/// Lets serde read any [`Written`] value.
#[derive(Clone, Default)]
pub struct Read<T>(pub T);

impl<'de, T: Written> Deserialize<'de> for Read<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader(PhantomData)).map(Read)
    }
}

struct Reader<T>(PhantomData<T>);

impl<'de, T: Written> Visitor<'de> for Reader<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::from_text(text).map_err(E::custom)
    }

    /// YAML takes an option such as `-0` or `-9` for a number.
    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&format!("-{}", number.unsigned_abs()))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        T::from_bool(value).map_err(E::custom)
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        Err(E::custom(format!("nothing is given, expected {}", T::EXPECTED)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::from_list(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::from_map(map)
    }
}

/// A list, or one item by itself.
pub type List<T> = Read<Vec<T>>;

impl<T: Written> Written for Vec<T> {
    const EXPECTED: &str = T::EXPECTED;

    fn from_text(text: &str) -> Result<Self, String> {
        Ok(vec![T::from_text(text)?])
    }

    fn from_bool(value: bool) -> Result<Self, String> {
        Ok(vec![T::from_bool(value)?])
    }

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).map(|item| item.map(|Read(item)| item)).collect()
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        Ok(vec![T::from_map(map)?])
    }
}

/// A map, in the order written. A key may come twice.
pub struct Pairs<K, V>(pub Vec<(K, V)>);

impl<K, V> Default for Pairs<K, V> {
    fn default() -> Self {
        Pairs(Vec::new())
    }
}

impl<'de, K: Written, V: Deserialize<'de>> Deserialize<'de> for Pairs<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Pairs::default())
    }
}

impl<'de, K: Written, V: Deserialize<'de>> Visitor<'de> for Pairs<K, V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lines that begin with {} and a colon", K::EXPECTED)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Read(key), value)) = map.next_entry()? {
            if self.0.len() == MAX_KEYS {
                return Err(de::Error::custom(format!("it has more than the limit of {MAX_KEYS} keys")));
            }
            self.0.push((key, value));
        }
        Ok(self)
    }
}

/// One word of the vocabulary. The error lists the others.
fn word<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    T::deserialize(StrDeserializer::new(text)).map_err(|error: de::value::Error| error.to_string())
}

/// The parts between the commas, each of which must pass `check`.
fn split_at_commas(text: &str, check: impl Fn(&str) -> Result<(), String>) -> Result<Vec<String>, String> {
    let parts = text.split(',').map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "));
    parts.map(|part| check(&part).map(|()| part)).collect()
}

/// `docker, podman`
pub struct Names(pub Vec<String>);

impl Written for Names {
    const EXPECTED: &str = "a name";

    fn from_text(text: &str) -> Result<Self, String> {
        let check = |name: &str| {
            let is_plain = !name.is_empty() && !name.starts_with('-') && !name.contains(['/', '*', '|']);
            if is_plain { Ok(()) } else { Err(format!("`{name}` is not the plain name of a program or a verb")) }
        };
        split_at_commas(text, check).map(Names)
    }
}

/// `-f, --force`
pub struct OptionNames(pub Vec<String>);

impl Written for OptionNames {
    const EXPECTED: &str = "an option";

    fn from_text(text: &str) -> Result<Self, String> {
        let check = |name: &str| {
            if name.contains(' ') || name.starts_with('-') && name.contains('=') {
                return Err(format!("`{name}` is not one option: write `-o, --output: value`"));
            }
            let has_dash = name.starts_with(['-', '+', '/']) || name.ends_with('=');
            if has_dash { Ok(()) } else { Err(format!("the option `{name}` lacks its dash")) }
        };
        split_at_commas(text, check).map(OptionNames)
    }
}

/// `-t, --list, audit fix`
pub struct Phrases(pub Vec<String>);

impl Written for Phrases {
    const EXPECTED: &str = "a phrase";

    fn from_text(text: &str) -> Result<Self, String> {
        split_at_commas(text, words::check).map(Phrases)
    }
}

pub fn phrases(list: &List<Phrases>) -> Vec<String> {
    list.0.iter().flat_map(|phrases| phrases.0.clone()).collect()
}

/// `read`, or `read...` if it repeats.
impl Written for (Role, bool) {
    const EXPECTED: &str = "a role such as `read` or `read...`";

    fn from_text(text: &str) -> Result<Self, String> {
        let role = text.strip_suffix("...");
        Ok((word(role.unwrap_or(text))?, role.is_some()))
    }
}

/// `recursive`, or `not recursive`.
impl Written for (Trait, bool) {
    const EXPECTED: &str = "a trait such as `prefix`";

    fn from_text(text: &str) -> Result<Self, String> {
        let taken = text.strip_prefix("not ");
        Ok((word(taken.unwrap_or(text))?, taken.is_none()))
    }
}

/// `flag`, a role, or a list of two roles.
impl Written for Takes {
    const EXPECTED: &str = "`flag`, `value` or a role such as `write`";

    fn from_text(text: &str) -> Result<Self, String> {
        let with_all_words = |cause: String| cause.replace("one of ", "one of `flag`, `joined`, `suffix`, ");
        match text {
            "flag" => Ok(Takes::Nothing),
            "joined" => Ok(Takes::Joined),
            "suffix" => Ok(Takes::Suffix),
            _ => word(text).map(Takes::One).map_err(with_all_words),
        }
    }

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Self, A::Error> {
        match (list.next_element()?, list.next_element()?, list.next_element::<Role>()?) {
            (Some(role), None, _) => Ok(Takes::One(role)),
            (Some(first), Some(second), None) => Ok(Takes::Two(first, second)),
            _ => Err(de::Error::custom("an option takes one value or two")),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct LongForm {
    r#if: Option<List<Phrases>>,
    unless: List<Phrases>,
    only_options: Option<List<Phrases>>,
    max_operands: Option<usize>,
    check: Option<Check>,
}

/// An item of `read_only`: `true`, phrases, or the long form with `if`. `false` is `None`.
impl Written for Option<Allowance> {
    const EXPECTED: &str = "`true`, `false` or a list of phrases";

    fn from_text(text: &str) -> Result<Self, String> {
        if matches!(text, "yes" | "no" | "true" | "false") {
            return Err(format!("`{text}` would be read as a verb: write `true` or `false`, without quotes"));
        }
        Ok(Some(Allowance { phrases: Phrases::from_text(text)?.0, ..Allowance::default() }))
    }

    fn from_bool(value: bool) -> Result<Self, String> {
        Ok(value.then(Allowance::default))
    }

    fn from_map<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error> {
        let long = LongForm::deserialize(MapAccessDeserializer::new(map))?;
        if long.r#if.as_ref().is_some_and(|list| list.0.is_empty()) {
            return Err(de::Error::custom("`if` has no phrase: leave it out to allow every use"));
        }
        Ok(Some(Allowance {
            phrases: phrases(&long.r#if.unwrap_or_default()),
            unless: phrases(&long.unless),
            only_options: long.only_options.as_ref().map(phrases),
            max_operands: long.max_operands,
            check: long.check,
        }))
    }
}
