# PowerShell and its cmdlets.

pwsh, powershell:
  traits: [single_dash, ignores_case]
  operands: [file]
  stdin: script
  options:
    -c, -Command: script
    -f, -File: file
    -ep, -ExecutionPolicy: value

Remove-Item:
  aliases: ["powershell:rm", "powershell:ri", "powershell:del"]
  traits: [cmdlet]
  operands: [delete...]
  options:
    -Path: delete
    -LiteralPath: delete
    -Recurse: flag
    -Force: flag
    -WhatIf: flag
    -ErrorAction, -ea: value
  when:
    -Recurse: { traits: [recursive] }
    -WhatIf: { traits: [dry_run] }
