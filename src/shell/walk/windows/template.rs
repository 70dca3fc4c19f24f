//! Fills the `acts_as` of a program with a command's arguments, which gives the POSIX command that does the same.
//!
//! Each line is one such command, and the first that applies is taken. `PHRASE => …` applies only if the arguments
//! match the phrase. In a command:
//!
//! | Part | Stands for |
//! | --- | --- |
//! | `<-Path>` | The value of that option, or else the next operand. Text may follow the `>`. |
//! | `<-Path...>` | The same, or else all the operands that are left |
//! | `<-Path/-Name>` | The same, with the value of the second option as a further part of the path |
//! | `<../-NewName>` | That value, in the folder of the word before |
//! | `<>`, `<...>` | The next operand, or all that are left |
//! | `<_>` | Nothing, and the next operand is left out |
//! | `[-Force -f]` | `-f` if `-Force` is given, and then that option's value if it has one |
//! | `<<<` | What follows is its standard input |
//! | `>/dev/null` | It prints nothing |
//! | any other word | Itself |

use crate::shell::programs::{Arguments, Value};
use crate::shell::text::Text;
use crate::shell::walk::scanned::Scanned;

/// The POSIX command that a cmdlet equals.
#[derive(Default)]
pub struct Equivalent {
    pub words: Vec<Scanned>,
    pub input: Option<Vec<Scanned>>,
    pub is_silent: bool,
    /// Where in `words` it lacks an operand, which a cmdlet then takes from its pipe.
    pub gap: Option<usize>,
    /// The cmdlet's arguments that have no part in it.
    pub unused: Vec<Scanned>,
}

/// `None` if no line of the template applies, or if it comes to no words.
pub fn fill(name: &Scanned, args: &[Scanned], arguments: &Arguments<'_>) -> Option<Equivalent> {
    let command = arguments.usage.acts_as()?.lines().find_map(|line| match line.split_once("=>") {
        Some((phrase, command)) => arguments.matches(phrase.trim()).then_some(command),
        None => Some(line),
    })?;
    let (operands, is_used) = (arguments.operand_values().iter(), vec![false; args.len()]);
    let mut builder = Builder { name, args, arguments, operands, is_used, built: Equivalent::default() };
    let mut rest = command.trim();
    while !rest.is_empty() {
        let (part, after) = rest.split_once(if rest.starts_with('[') { ']' } else { ' ' }).unwrap_or((rest, ""));
        match part {
            "<_>" => _ = builder.operands.next(),
            "<<<" => builder.built.input = Some(Vec::new()),
            ">/dev/null" => builder.built.is_silent = true,
            _ => builder.add(part),
        }
        rest = after.trim_start();
    }
    let unused = args.iter().zip(builder.is_used).filter(|(_, is_used)| !is_used).map(|(word, _)| word.clone());
    (!builder.built.words.is_empty()).then(|| Equivalent { unused: unused.collect(), ..builder.built })
}

struct Builder<'a> {
    name: &'a Scanned,
    args: &'a [Scanned],
    arguments: &'a Arguments<'a>,
    /// Those that no part has taken yet.
    operands: std::slice::Iter<'a, Value>,
    is_used: Vec<bool>,
    built: Equivalent,
}

impl Builder<'_> {
    fn add(&mut self, part: &str) {
        let mut words;
        if let Some(inside) = part.strip_prefix('[') {
            let (option, given) = inside.split_once(' ').unwrap_or((inside, ""));
            words = if self.arguments.matches(option) { self.option(option, given) } else { Vec::new() };
        } else if let Some((inside, ending)) = part.strip_prefix('<').and_then(|part| part.split_once('>')) {
            let option = inside.trim_end_matches("...");
            words = self.paths(option, if option == inside { 1 } else { usize::MAX });
            words.iter_mut().for_each(|word| word.text.stand_in(ending, None));
            if words.is_empty() && matches!(option, "-Path" | "-Id") {
                self.built.gap = Some(self.built.words.len());
            }
        } else {
            words = vec![Scanned::made(part, self.name)];
        }
        self.built.input.as_mut().unwrap_or(&mut self.built.words).extend(words);
    }

    /// The words for `[-Force -f]` or `[-Include -iname]`, whose option is given.
    fn option(&mut self, option: &str, given: &str) -> Vec<Scanned> {
        let values = self.take(option, 0);
        let made = |text: &str| text.split_whitespace().map(|word| Scanned::made(word, self.name)).collect::<Vec<_>>();
        if values.len() < 2 || !given.ends_with("-iname") {
            return [made(given), values].concat();
        }
        // `find` takes one name a test. A file has any of those that are included, and none of the others.
        let joint = Scanned::made(if given.starts_with('!') { "-a" } else { "-o" }, self.name);
        let tests: Vec<_> = values.into_iter().map(|value| [made(given), vec![value]].concat()).collect();
        [made("("), tests.join(&joint), made(")")].concat()
    }

    /// The words for `-Path`, `-Path/-Name` or `../-NewName`.
    fn paths(&mut self, option: &str, operands: usize) -> Vec<Scanned> {
        let (mut folders, names) = match option.split_once('/') {
            None => return self.take(option, operands),
            Some(("..", name)) => {
                let names = self.take(name, operands);
                let is_bare = !names.iter().any(|name| name.value().contains(['/', '\\']));
                let folder =
                    |path: &Scanned| Some(path.with_text(path.text.slice(0..path.value().rfind(['/', '\\'])?)));
                (Vec::from_iter(self.built.words.last().and_then(folder).filter(|_| is_bare)), names)
            }
            Some((folder, name)) => (self.take(folder, operands), self.take(name, 0)),
        };
        match (&mut folders[..], &names[..]) {
            ([folder], [name]) => {
                folder.text.stand_in("/", None);
                folder.text.copy(&name.text, name.text.all());
                folders
            }
            (_, []) => folders,
            _ => names,
        }
    }

    /// The items of an option's value or, if it is not given, of so many operands.
    fn take(&mut self, option: &str, operands: usize) -> Vec<Scanned> {
        let is_no_switch = |value: &Value| !self.arguments.text(*value).eq_ignore_ascii_case("$true");
        let mut values: Vec<Value> = self.arguments.values_of(&[option]).filter(is_no_switch).collect();
        if values.is_empty() {
            values.extend(self.operands.by_ref().take(operands));
        }
        let is_read_again = self.built.words.first().is_some_and(|program| program.value() == "eval");
        let mut items = Vec::new();
        for value in values {
            self.is_used[value.word] = true;
            let word = self.args[value.word].clone();
            if is_read_again && value.role.is_path() && word.value().contains(' ') {
                // It needs quotes to stay one word.
                let mut text = Text::made("\"");
                text.copy(&word.text, word.text.all());
                text.stand_in("\"", None);
                items.push(Scanned { text, ..word });
            } else {
                items.extend(word.items_from(value.offset));
            }
        }
        // It is the cmdlet that expands a wildcard, so quotes do not stop that.
        items.iter_mut().for_each(|item| item.glob |= option == "-Path" && item.value().contains('*'));
        items
    }
}
