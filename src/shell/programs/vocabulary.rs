//! The words that a `programs/*.yaml` file may use. The build reads this file too.
//!
//! Each word is defined once, with the sentence that `docs/programs.md` shows for it.

use serde::{Deserialize, Serialize};

macro_rules! vocabulary {
    ($(#[doc = $about:literal])+ $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $word:literal,)+ }) => {
        $(#[doc = $about])+
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name {
            $($(#[doc = $doc])+ #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// Each word, and what it means.
            #[allow(dead_code, reason = "only the test of the docs reads it")]
            pub const WORDS: &[(&str, &str)] = &[$(($word, concat!($($doc),+))),+];
        }
    };
}

vocabulary! {
    /// What an operand, an option's value or standard input is to the program.
    Role {
        /// Nothing special.
        Word = "value",
        /// Prose, such as a commit message. Rules do not look inside it.
        Text = "text",
        /// A search pattern or a filter. Rules do not look inside it.
        Pattern = "pattern",
        /// A file of patterns, which is read in place of a `pattern`.
        Patterns = "patterns",
        /// A file or folder whose content is read.
        Read = "read",
        /// A file or folder of which only the name, size and the like are read.
        List = "list",
        /// A file that is created or replaced.
        Write = "write",
        /// A file that is added to.
        Append = "append",
        /// A file that is changed in place.
        Edit = "edit",
        /// A file or folder that is created if it is missing, and otherwise keeps its content.
        Create = "create",
        /// A file or folder that is deleted.
        Delete = "delete",
        /// A file or folder that is moved to the `target`.
        Move = "move",
        /// Where the other operands are copied or moved to: a file or a folder.
        Target = "target",
        /// A folder that files are unpacked or downloaded into.
        Folder = "folder",
        /// A file that holds a patch, which is applied.
        Patch = "patch",
        /// An address that is fetched.
        Url = "url",
        /// The folder that the program works in.
        Dir = "dir",
        /// Text that a shell runs.
        Script = "script",
        /// `name=script`, as `alias` takes it.
        Alias = "alias",
        /// `name=value`, a setting that may name a program to run: `git -c`.
        Setting = "setting",
        /// Text for a database.
        Query = "query",
        /// Source text in another language.
        Source = "source",
        /// A subcommand.
        Verb = "verb",
        /// This word and the rest are a command.
        Command = "command",
        /// The words up to `;` or `+` are a command.
        Exec = "exec",
        /// This word and the rest are joined into text that a shell runs.
        Line = "line",
        /// A script's file. The rest are the script's own arguments.
        File = "file",
        /// A module to run, as in `python -m`. The rest are its own arguments.
        Module = "module",
    }
}

impl Role {
    /// It names a file or folder that is changed.
    pub fn writes(self) -> bool {
        use Role::*;
        matches!(self, Write | Append | Edit | Create | Delete | Move | Target | Folder)
    }

    /// It names a file whose content is read.
    pub fn reads(self) -> bool {
        matches!(self, Role::Read | Role::Patterns | Role::Patch | Role::File)
    }

    /// It names a file or folder.
    pub fn is_path(self) -> bool {
        self.writes() || self.reads() || matches!(self, Role::List | Role::Dir)
    }

    /// It is, or begins, something that is run.
    pub fn runs(self) -> bool {
        use Role::*;
        matches!(self, Script | Alias | Query | Source | Command | Exec | Line | File | Module)
    }
}

vocabulary! {
    /// Something that is so of a program or a verb.
    Trait {
        /// One dash begins a long option, not a bundle: `find -name`.
        Long = "single_dash",
        /// A long option may be cut short, as long as it stays unique: `rm --recur`.
        Abbreviates = "abbreviates",
        /// Its options and verbs may be in any letter case.
        IgnoresCase = "ignores_case",
        /// Its options begin with a slash: `rd /s`.
        Slashes = "slash_options",
        /// It is a PowerShell cmdlet. A named parameter takes the place of the operand with the same role.
        Cmdlet = "cmdlet",
        /// Its first word is a bundle of options even without a dash: `tar czf`.
        BareBundle = "bare_bundle",
        /// Its own options stand before the verb only: `git -C`.
        Globals = "options_before_verb",
        /// Its operands are goals, and a phrase may name any of them: `make lint test`.
        Goals = "goals",
        /// Its name may end in a version: `python3.12`.
        Versioned = "versioned",
        /// It is a plain prefix, which `^` overlooks: `sudo`.
        Prefix = "prefix",
        /// It is a text filter, which `^` does not match after a pipe: `grep`.
        Filter = "filter",
        /// It is a filter that leaves the lines that it prints as they are: `head`, `sort`.
        ChoosesLines = "chooses_lines",
        /// It is a shell, which takes a script after `-c`.
        Shell = "shell",
        /// What it runs, it runs on another machine or in a container.
        Remote = "remote",
        /// What it runs, it runs in the current shell: `eval`.
        Here = "same_shell",
        /// It adds arguments to what it runs: `xargs`.
        Feeds = "feeds",
        /// A `package_tool` may stand in the place of its verb: `pnpm rimraf`.
        Launcher = "launcher",
        /// It is often run through a `launcher`.
        PackageTool = "package_tool",
        /// It prints its operands, which may begin with a dash: `echo`.
        Prints = "echoes",
        /// It passes its standard input on unchanged, if it has no file to read: `cat`.
        Copies = "copies",
        /// It prints what it reads in a form that no later filter can be tried on: `base64`.
        Encodes = "encodes",
        /// Its `pattern` is a program, which can write files or start commands: `awk`.
        Computes = "computes",
        /// It descends into the folders that it is given.
        Recursive = "recursive",
        /// Given no file or folder, it works on the current folder.
        CurrentFolder = "current_folder",
        /// As it descends, it leaves out names that begin with a dot.
        SkipsHidden = "skips_hidden",
        /// As it descends, it leaves out what git ignores.
        SkipsIgnored = "skips_ignored",
        /// It leaves a file alone that already exists: `cp -n`.
        KeepsExisting = "keeps_existing",
        /// What it puts at its `target` are links: `ln`.
        Links = "links",
        /// What it creates are folders: `mkdir`.
        MakesFolders = "makes_folders",
        /// It changes no file: what it would edit it only reads. For a `when` such as `--check`.
        DryRun = "dry_run",
        /// An operand such as `host:path` is on another machine: `scp`.
        HostPaths = "host_paths",
        /// It may run programs that the configuration in its folder names, so it only reads inside the project.
        Configured = "configured",
        /// It creates a file that it is to read if that is missing: `sqlite3`.
        CreatesMissing = "creates_missing",
        /// It is a verb of git that does not look at the work tree.
        HistoryOnly = "history_only",
        /// What it reads, it uploads or packs into an archive: `curl -T`, `tar -c`.
        Sends = "sends",
        /// It repeats the headers that it sends on standard error: `curl -v`.
        LogsHeaders = "logs_headers",
        /// It repeats all that it sends in its output: `http -v`.
        LogsRequest = "logs_request",
    }
}

vocabulary! {
    /// What a program's output shows.
    Prints {
        /// What is in the files that it reads, or in its standard input, in any form: `cat`, `base64`.
        Content = "content",
        /// The lines of those that its `pattern` selects: `grep`.
        Matches = "matches",
        /// The names of files: `ls`, `grep -l`.
        Names = "names",
        /// Counts, checksums, single words and the like: `wc`, `git rev-parse`.
        Summary = "summary",
        /// A folder where a tool keeps its packages: `go env GOMODCACHE`.
        Folder = "folder",
        /// The environment: `env`.
        Environment = "environment",
        /// A credential that it holds or fetches: `gh auth token`.
        Credential = "credential",
        /// Nothing of what it reads: `grep -q`.
        Nothing = "nothing",
    }
}

/// What a program's `source`, or the `pattern` that it computes with, is written in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    /// Also TypeScript.
    JavaScript,
    Ruby,
    /// Also PHP.
    Perl,
    Awk,
    Sed,
    /// Also yq.
    Jq,
    #[default]
    Other,
}

vocabulary! {
    /// A test of whether a command only reads that phrases cannot express.
    Check {
        /// The sed script only prints and edits the stream.
        Sed = "sed",
        /// The awk program writes no file, starts no command and reads no environment.
        Awk = "awk",
        /// The jq or yq filter reads no environment and no other file.
        Jq = "jq",
        /// The Python source imports modules such as `json` and `re`, reads its input or files that it names, and prints.
        Python = "python",
        /// The text for sqlite3 asks for the schema, or selects named columns that do not sound like secrets.
        Sqlite = "sqlite",
        /// Each address is the front page or the health page of a server on this machine or its private network.
        Probe = "probe",
        /// The template after `--format` prints only fields of a container that hold no setting, such as `.State`.
        Template = "template",
        /// No option follows an operand.
        OptionsFirst = "options_first",
        /// Each operand sets a variable that steers no program.
        Variables = "variables",
    }
}
