//! Reads a patch: a unified diff, as `git apply` and `patch` take it, or the envelope of `apply_patch`.
//!
//! Lines that belong to neither format, such as a commit message, are passed over.

/// What a line of a hunk begins with.
const SIGNS: [char; 3] = ['+', '-', ' '];

/// What a patch does to one file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FilePatch {
    /// As the patch gives it, so usually relative. For a file that moves, its old path.
    pub path: String,
    pub action: Action,
    pub moved_to: Option<String>,
    pub hunks: Vec<Hunk>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Action {
    Add,
    #[default]
    Update,
    Delete,
}

/// A run of lines before and after the change, each with its line end. Both hold the unchanged lines around it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    pub old: String,
    pub new: String,
}

impl FilePatch {
    fn new(path: String, action: Action) -> FilePatch {
        FilePatch { path, action, ..FilePatch::default() }
    }

    /// Adds a line to the last hunk. Returns whether there is one, and this is a line of a hunk.
    fn push(&mut self, line: &str) -> bool {
        let Some(hunk) = self.hunks.last_mut().filter(|_| line.is_empty() || line.starts_with(SIGNS)) else {
            return false;
        };
        for (side, other_sign) in [(&mut hunk.old, '+'), (&mut hunk.new, '-')] {
            if !line.starts_with(other_sign) {
                side.extend([line.get(1..).unwrap_or_default(), "\n"]);
            }
        }
        true
    }
}

/// The files of a patch in either format. Git's `a/` and `b/` are taken off.
pub fn parse(text: &str) -> Vec<FilePatch> {
    parse_stripped(text, None)
}

/// The same, where `strip` is the number of leading folders that `-p` takes off the paths of a unified diff.
pub fn parse_stripped(text: &str, strip: Option<usize>) -> Vec<FilePatch> {
    let text = text.trim_start_matches('\u{FEFF}');
    if text.lines().any(|line| line.trim_end() == "*** Begin Patch") { envelope(text) } else { unified(text, strip) }
}

fn envelope(text: &str) -> Vec<FilePatch> {
    const HEADERS: [(&str, Action); 3] =
        [("*** Add File:", Action::Add), ("*** Update File:", Action::Update), ("*** Delete File:", Action::Delete)];
    let mut files: Vec<FilePatch> = Vec::new();
    for line in text.lines() {
        let header = HEADERS.iter().find_map(|(start, action)| Some((line.trim_start().strip_prefix(start)?, *action)));
        if let Some((path, action)) = header {
            files.push(FilePatch::new(path.trim().to_owned(), action));
        } else if let Some(file) = files.last_mut() {
            if let Some(path) = line.strip_prefix("*** Move to:") {
                file.moved_to = Some(path.trim().to_owned());
            } else if line.starts_with("@@") || file.hunks.is_empty() && line.starts_with(SIGNS) {
                file.hunks.push(Hunk::default());
            }
            file.push(line);
        }
    }
    for file in &mut files {
        file.hunks.retain(|hunk| *hunk != Hunk::default());
    }
    files
}

fn unified(text: &str, strip: Option<usize>) -> Vec<FilePatch> {
    let mut files: Vec<FilePatch> = Vec::new();
    // A `diff --git` line has begun a file, whose `---` line may still come.
    let mut in_header = false;
    let mut in_hunk = false;
    let lines: Vec<&str> = text.lines().collect();
    let mut next = 0;
    while let Some(&line) = lines.get(next) {
        next += 1;
        if let Some(names) = line.strip_prefix("diff --git ") {
            files.push(FilePatch::new(stripped(first_name(names), strip), Action::Update));
            (in_header, in_hunk) = (true, false);
        } else if let Some((old, new)) = names(&lines[next - 1..], in_hunk) {
            next += 1;
            let moved = if in_header { files.pop().filter(|file| file.moved_to.is_some()) } else { None };
            let (path, action) = match (old, new) {
                ("/dev/null", path) => (path, Action::Add),
                (path, "/dev/null") => (path, Action::Delete),
                (_, path) => (path, Action::Update),
            };
            files.push(moved.unwrap_or_else(|| FilePatch::new(stripped(path, strip), action)));
            (in_header, in_hunk) = (false, false);
        } else if let Some(file) = files.last_mut() {
            if line.starts_with("@@") {
                file.hunks.push(Hunk::default());
                (in_header, in_hunk) = (false, true);
            } else if in_header {
                git_header(file, line);
            } else if in_hunk {
                // `-- ` begins a mail's signature, and `\ No newline at end of file` stands inside a hunk.
                in_hunk = line != "-- " && file.push(line) || line.starts_with('\\');
            }
        }
    }
    files
}

/// The old and the new name, if the lines begin with them. Agents miscount a hunk's lines, so the counts are not
/// trusted: inside a hunk, such lines are a header if a hunk follows.
fn names<'a>(lines: &[&'a str], in_hunk: bool) -> Option<(&'a str, &'a str)> {
    let (old, new) = (lines.first()?.strip_prefix("--- ")?, lines.get(1)?.strip_prefix("+++ ")?);
    let without_time = |name: &'a str| name.split('\t').next().unwrap_or(name).trim_end();
    let is_header = !in_hunk || lines.get(2).is_some_and(|line| line.starts_with("@@"));
    is_header.then(|| (without_time(old), without_time(new)))
}

fn git_header(file: &mut FilePatch, line: &str) {
    if line.starts_with("new file mode") {
        file.action = Action::Add;
    } else if line.starts_with("deleted file mode") {
        file.action = Action::Delete;
    } else if let Some(path) = line.strip_prefix("rename from ") {
        file.path = unquoted(path);
    } else if let Some(path) = line.strip_prefix("rename to ") {
        file.moved_to = Some(unquoted(path));
    } else if let Some(path) = line.strip_prefix("copy to ") {
        (file.path, file.action) = (unquoted(path), Action::Add);
    }
}

/// The first of the two names on a `diff --git` line. They may hold spaces, but differ only if the file moves.
fn first_name(names: &str) -> &str {
    names.get(..names.len() / 2).unwrap_or(names)
}

fn stripped(name: &str, strip: Option<usize>) -> String {
    let name = unquoted(name);
    let strip = strip.unwrap_or(usize::from(name.starts_with("a/") || name.starts_with("b/")));
    name.splitn(strip.saturating_add(1), '/').last().unwrap_or_default().to_owned()
}

/// Git quotes an unusual name as C would, with each byte outside ASCII in octal.
fn unquoted(name: &str) -> String {
    let Some(inner) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return name.to_owned() };
    let (mut bytes, mut rest) = (Vec::new(), inner.as_bytes());
    loop {
        let (byte, len) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(text: &str) -> Vec<(String, Action, Option<String>)> {
        parse(text).into_iter().map(|file| (file.path, file.action, file.moved_to)).collect()
    }

    #[test]
    fn an_envelope_gives_each_file_and_its_hunks() {
        let text = "*** Begin Patch\n*** Add File: a b\n+one\n*** Update File: c\n*** Move to: d\n@@ f\n keep\n-old\n\
                    +new\n*** Delete File: e\n*** End Patch";
        let expected = [
            ("a b".into(), Action::Add, None),
            ("c".into(), Action::Update, Some("d".into())),
            ("e".into(), Action::Delete, None),
        ];
        assert_eq!(summary(text), expected);
        let hunk = &parse(text)[1].hunks[0];
        assert_eq!((hunk.old.as_str(), hunk.new.as_str()), ("keep\nold\n", "keep\nnew\n"));
    }

    #[test]
    fn a_diff_gives_renames_binary_files_and_quoted_names() {
        let text = "Subject: x\r\ndiff --git a/a b/b\r\nrename from a\r\nrename to b\r\ndiff --git a/i m.png b/i m.png\r\n\
                    deleted file mode 100644\r\n--- /dev/null\r\n+++ \"b/\\303\\251\"\t2020\r\n@@ -0,0 +1 @@\r\n+x\r\n";
        assert_eq!(summary(text)[0], ("a".into(), Action::Update, Some("b".into())));
        assert_eq!(summary(text).last(), Some(&("é".into(), Action::Add, None)));
        assert_eq!(
            summary("diff --git a/i m.png b/i m.png\ndeleted file mode 1\n"),
            [("i m.png".into(), Action::Delete, None)]
        );
    }

    #[test]
    fn a_removed_sql_comment_is_no_header() {
        let text =
            "--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+++ new\n x\n--- a/r\n+++ b/r\n@@ -1 +1 @@\n-a\n+b\n";
        assert_eq!(summary(text), [("q.sql".into(), Action::Update, None), ("r".into(), Action::Update, None)]);
    }
}
