# Cmdlets that only read. One that acts as a POSIX command is judged as that command too.

? Get-Location, Set-Location, Push-Location, Pop-Location, Get-ChildItem, Get-Item, Test-Path, Get-Content,
  Select-String, Get-FileHash, Write-Output, Write-Host, Out-Null, Out-String, Out-Host, Select-Object, Sort-Object,
  Measure-Object, Get-Command, Get-Date, Start-Sleep, Join-Path, Split-Path, Resolve-Path, Get-Process, Write-Warning,
  Where-Object, Group-Object, Format-Table, Format-List, Format-Wide, ConvertFrom-Json, ConvertTo-Json, ConvertFrom-Csv,
  ConvertTo-Csv, Get-Unique
: read_only: true

# The commands in a block are judged by themselves. Any other argument names a method to call.
ForEach-Object:
  read_only:
    if: ["{*", FullName, Name, Path, Line]
    only_options: [-Begin, -Process, -End]
