//! The types in a PowerShell expression. To convert a value is to make an object, which may open a file or a socket.

/// These only hold data.
const PLAIN_TYPES: [&str; 20] = [
    "string",
    "int",
    "int32",
    "int64",
    "long",
    "double",
    "decimal",
    "bool",
    "char",
    "byte",
    "array",
    "void",
    "datetime",
    "timespan",
    "version",
    "guid",
    "regex",
    "hashtable",
    "ordered",
    "pscustomobject",
];

/// Whether the text names any other type, as `[IO.StreamWriter]'a.txt'` does, which empties that file.
pub fn may_have_effect(text: &str) -> bool {
    text.split('[').skip(1).filter(|rest| rest.starts_with(char::is_alphabetic)).any(|rest| {
        let name = rest.split(']').next().unwrap_or(rest);
        !PLAIN_TYPES.iter().any(|plain| plain.eq_ignore_ascii_case(name))
    })
}
