//! Our reading of PowerShell, held against PowerShell's own parser. The samples are parsed, and never run.

use std::io::Write;
use std::process::{Command, Stdio};

use super::read;
use crate::shell::Dialect;

pub const SAMPLES: [&str; 47] = [
    "git checkout -- .; git status",
    "./gradlew.bat build '-Pversion=1.2.3' *> build.log",
    "dotnet test --logger:console --filter 'A & B' 2>&1 | Select-Object -Last 20",
    "git stash drop 'stash@{0}' && git log --format=%H -n 1 || echo none",
    "helm upgrade web . `\n  --force `\r\n  --wait",
    "& \"C:\\Program Files\\Git\\bin\\git.exe\" push --force",
    ". .\\venv\\Scripts\\Activate.ps1; pytest -q",
    "7z x a.zip -oout",
    "npm test # then npm publish\nnpm run lint",
    "<# npm publish #> npm pack a#b",
    "git commit -m \"Say \"\"no\"\" to `\"rm -rf`\"; é 設定\"",
    "git commit -m 'It''s done; ship it'",
    "git commit -m @'\nFix it\n\nnpm publish 'soon'\n'@",
    "Set-Content a.txt @\"\r\nbuilt on $(hostname)\r\n\"@",
    "Write-Host \"at $(git rev-parse HEAD) in $($dir.Name)\" -ForegroundColor Green",
    "$out = git diff --stat | Out-String",
    "$env:CI = 'true'; [int]$n = 3; $n += 1; npm ci",
    "$null = New-Item -ItemType Directory -Force out",
    "Remove-Item -Path a, b -Recurse -ErrorAction SilentlyContinue",
    "Remove-Item (Join-Path $root 'dist') -Recurse",
    "Get-ChildItem -Recurse |\n  Where-Object { $_.Length -gt 1MB } |\n  ForEach-Object { Remove-Item $_.FullName }",
    "gci\n| sort Name\n| select -First 3",
    "gci | ? { $_.Name -match 'a|b' } | % { gc $_ }",
    "Get-Process | Select-Object Name, @{n='MB';e={ Get-Size $_ }}",
    "if (Test-Path dist) { rd dist -Recurse } elseif (-not (Test-Path a)) { md a }\nelse { exit 1 }",
    "if ($LASTEXITCODE -ne 0) { throw \"failed\" }; npm start",
    "foreach ($f in Get-ChildItem *.log) { del $f }",
    "foreach ($f in @('a', 'b')) {\n  git add $f\n}",
    "for ($i = 0; $i -lt 3; $i++) { curl.exe -s localhost }",
    "while (-not (Test-Path ready)) { Start-Sleep 1 }",
    "do { npm test } until ($?)",
    "try { npm ci } catch [System.Exception] { Write-Error $_ } finally { Pop-Location }",
    "switch ($mode) { 'a' { npm ci } { Test-It } { npm i } default { npm ls } }",
    "function Clean($path = 'out') { Remove-Item $path }; Clean",
    "function Go { param([string]$To) cd $To; return git status }",
    "& { npm ci; npm test } > log.txt",
    "(Get-Content a.txt) -replace 'a', 'b' | Set-Content a.txt",
    "(Get-Content a.json -Raw | ConvertFrom-Json).version",
    "$all = @(git ls-files; git diff --name-only)",
    "'a', 'b' | Out-File list.txt -Append",
    "1..3 | ForEach-Object { ping -n 1 host }",
    "[System.IO.File]::WriteAllText((Resolve-Path a), 'x, y')",
    "npm run dev &",
    "function Go {\n  [CmdletBinding()]\n  param([Parameter(Mandatory)][string[]]$To = (Get-Location), [switch]$All)\n  cd $To }",
    "(Get-Item a).Delete($true); gps node | % { $_.Kill() }",
    "$k, $v = $line -split '=', 2; gc a | % { $_.Split('=')[0].Trim() + (Get-Date) }",
    "Invoke-RestMethod -Uri https://example.com/a?b=1 -Headers @{ Accept = 'text/plain' } -Method Get",
];

/// Reads a list of texts as JSON. For each, it prints every command's name as written and how many words it has.
const PARSE: &str = r#"
$all = foreach ($text in ([Console]::In.ReadToEnd() | ConvertFrom-Json)) {
    $errors = $null
    $tree = [System.Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    if ($errors) { throw "not PowerShell: $text" }
    $commands = $tree.FindAll({ $args[0] -is [System.Management.Automation.Language.CommandAst] }, $true)
    $named = $commands | Where-Object { $_.GetCommandName() }
    , @($named | ForEach-Object { "$($_.CommandElements[0].Extent.Text) $($_.CommandElements.Count)" })
}
ConvertTo-Json @($all) -Depth 3 -EscapeHandling EscapeNonAscii
"#;

/// The same by our reading, without the commands that it adds: a cmdlet's equal, and an expression's `echo`.
fn ours(text: &str) -> Vec<String> {
    let line = read(Dialect::PowerShell, text);
    let written = line.commands.iter().filter(|command| command.wrapped_by.is_none()).filter_map(|command| {
        let name = &command.text[..command.word_ends[0]];
        let is_expression = name.starts_with(['[', '(', '$']) || command.program == "echo";
        (!is_expression).then(|| format!("{name} {}", command.args.len() + 1))
    });
    written.collect()
}

#[test]
#[ignore = "needs PowerShell: set STEERHOOK_TEST_PWSH to the path of pwsh"]
fn powershell_itself_finds_the_same_commands() -> Result<(), Box<dyn std::error::Error>> {
    let home = tempfile::tempdir()?;
    let mut pwsh = Command::new(std::env::var("STEERHOOK_TEST_PWSH")?)
        .args(["-NoProfile", "-NonInteractive", "-Command", PARSE])
        .env("HOME", home.path())
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .env("POWERSHELL_UPDATECHECK", "Off")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    pwsh.stdin.take().ok_or("no input")?.write_all(&serde_json::to_vec(&SAMPLES[..])?)?;
    let theirs: Vec<Vec<String>> = serde_json::from_slice(&pwsh.wait_with_output()?.stdout)?;
    assert_eq!(theirs.len(), SAMPLES.len());

    let mut differences = Vec::new();
    for (text, mut theirs) in SAMPLES.iter().zip(theirs) {
        // To PowerShell, `exit` is a keyword.
        let mut ours: Vec<String> = ours(text).into_iter().filter(|command| !command.starts_with("exit ")).collect();
        ours.sort();
        theirs.sort();
        if ours != theirs {
            differences.push(format!("{text}\n  ours:   {ours:?}\n  theirs: {theirs:?}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    Ok(())
}
