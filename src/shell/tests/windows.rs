//! PowerShell and cmd, as the POSIX commands that they equal.

use super::oracle::SAMPLES;
use super::read;
use crate::shell::{Dialect, FilledText};

fn commands(dialect: Dialect, text: &str) -> String {
    let line = read(dialect, text);
    let spelt = line
        .peeled()
        .map(|(_, command)| command.args.iter().fold(command.program.clone(), |all, word| all + " " + &word.value));
    spelt.collect::<Vec<_>>().join("; ")
}

#[test]
fn a_cmdlet_is_the_program_that_it_equals() {
    for (text, expected) in [
        (r"Remove-Item -Rec -Force -Path a\b, 'c d' -ea 0", "rm -r -f a/b c d"),
        (r"$d = '~\code'; ri $d -Recurse:$false", "rm /home/me/code"),
        ("$all = @('a', 'b'); del $all; git add $all", "rm a b; git add a b"),
        ("Remove-Item a -WhatIf", "remove-item a -WhatIf"),
        (r"Remove-Item Env:\CI", "remove-item Env:/CI"),
        // PowerShell itself cuts this option in two at its dot. Rules see what was meant.
        ("./gradlew.bat -Pversion=1.2.3 *> build.log", "gradlew -Pversion=1.2.3"),
        ("rm -rf a", "rm -rf a"),
        ("Copy-Item -Destination b a", "cp a b"),
        ("gci *.log | Move-Item -Destination old", "ls *.log; mv -n {} old"),
        (r"Rename-Item src\a.ts b.ts", "mv -n src/a.ts src/b.ts"),
        ("gci env: | sls TOKEN", "printenv; grep -E -i TOKEN"),
        ("$env:TOKEN", "echo ${env:TOKEN}"),
        (r"[System.IO.Directory]::Delete('a\b', $true)", "rm -r a/b"),
        (r"(gi 'a\b').Delete($true)", "ls -d a/b; rm -r /work/app/a/b"),
        ("function F($a, $b = 'x') { ri $a/$b }; f -A out", "rm out/x; f -A out"),
        (r"ri ((Split-Path C:\a\b) + '\c')", "rm C:/a/c; split-path C:/a/b"),
        ("$o = @{\n Path = 'a',\n 'b' # it's old\n Force = $true }; ri @o", "rm -f a b"),
        ("$a -replace '(b)=.*', '$1'", "echo $a$1"),
        (r"& 'C:\Program Files\Git\bin\git.exe' push", "git push"),
    ] {
        assert_eq!(commands(Dialect::PowerShell, text), expected, "{text}");
    }
}

#[test]
fn cmd_s_builtins_are_too() {
    for (text, expected) in [
        (r#"@cd /d C:\a && RD/S/Q "b c" 2>nul"#, "cd C:/a; rm -r -f b c"),
        (
            r#"set "D=out" & if exist %d% (del /q %D%\*.o) else echo no ^& more"#,
            "export D=out; rm -f out/*.o; echo no & more",
        ),
        ("rem del a\r\n:: del b\r\ntype c", "cat c"),
        ("robocopy a b /MIR", "rsync -r --delete a/ b"),
    ] {
        assert_eq!(commands(Dialect::Cmd, text), expected, "{text}");
    }
}

#[test]
fn what_is_not_understood_is_marked() {
    for text in [
        "(gps node).Close()",
        "ls $a[0].Encrypt()",
        "$a.b = 1",
        "[Foo]::Bar(1).Baz()",
        "ls 'open",
        "ls “a; b”",
        "if (a) {",
    ] {
        assert!(read(Dialect::PowerShell, text).incomplete, "{text}");
    }
    assert!(!read(Dialect::PowerShell, "git status; gci | % { $_.Name }").incomplete);
}

#[test]
fn a_line_that_is_cut_anywhere_keeps_its_commands_inside_it() {
    for sample in SAMPLES {
        for (cut, _) in sample.char_indices() {
            for (dialect, text) in
                [Dialect::PowerShell, Dialect::Cmd].into_iter().flat_map(|d| [(d, &sample[..cut]), (d, &sample[cut..])])
            {
                let line = read(dialect, text);
                assert!(line.commands.iter().all(|command| text.get(command.span.clone()).is_some()), "{text}");
                for filled in FilledText::all(&line) {
                    assert!(filled.to_line(0..filled.as_str().len()).end <= text.len(), "{text}");
                }
            }
        }
    }
}
