# Cmdlets that only read. One that acts as a POSIX command is judged as that command too.

? Get-Location, Set-Location, Push-Location, Pop-Location, Get-ChildItem, Get-Item, Test-Path, Get-Content,
  Select-String, Get-FileHash, Write-Output, Write-Host, Out-Null, Out-String, Out-Host, Select-Object, Sort-Object,
  Measure-Object, Get-Command, Get-Date, Start-Sleep
: read_only: true
