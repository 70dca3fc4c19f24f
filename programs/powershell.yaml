# PowerShell and its cmdlets.
#
# `acts_as` gives the POSIX command that does the same, so that a rule on `rm` also holds for Remove-Item.
# A name that begins with `powershell:` counts only in PowerShell.

pwsh, powershell:
  traits: [shell, single_dash, ignores_case]
  stdin: script
  options:
    -Command, -c, -co, -com, -comm, -cwa, -CommandWithArgs: line
    -File, -f: file
    -EncodedCommand, -e, -ec, -enc: value
    -ExecutionPolicy, -ep, -ex, -exec: value
    -WorkingDirectory, -wd: dir
    -WindowStyle, -w: value
    -InputFormat, -if: value
    -OutputFormat, -of, -o: value
    -Version: value

pwsh:
  operands: [file]

powershell:
  operands: [line]

Invoke-Expression:
  aliases: ["powershell:iex", "powershell:scriptblock.create"]
  traits: [cmdlet, shell, same_shell]
  operands: [script]
  stdin: script
  options:
    -Command: script

Invoke-Command:
  aliases: [icm]
  traits: [cmdlet]
  options:
    -ComputerName, -cn: value
    -Session: value
    -HostName: value
    -VMName: value
    -ContainerId: value
    -Credential: value
    -ErrorAction, -ea: value
    -ScriptBlock: value
    -ArgumentList, -Args: value
  when:
    -ComputerName, -Session, -HostName, -VMName, -ContainerId, * *, * -ScriptBlock: { traits: [remote] }

Start-Process:
  aliases: ["powershell:start", "powershell:saps"]
  acts_as: eval & <-FilePath> <-ArgumentList...> [-RedirectStandardOutput >] [-RedirectStandardError 2>] [-RedirectStandardInput <]
  operands: [list, value...]
  options:
    -FilePath: list
    -ArgumentList, -Args: value
    -WorkingDirectory: dir
    -Verb: value
    -WindowStyle: value
    -RedirectStandardOutput: write
    -RedirectStandardError: write
    -RedirectStandardInput: read
    -Wait: flag
    -NoNewWindow: flag
    -PassThru: flag

# What every cmdlet takes.
? Start-Process, Invoke-Expression, Set-Location, Push-Location, Pop-Location, Get-Location, Get-ChildItem, Get-Item,
  Test-Path, Get-Content, Select-String, Get-FileHash, Set-Content, Add-Content, Out-File, Tee-Object, Clear-Content,
  Export-Csv, New-Item, New-Directory, Remove-Item, Copy-Item, Move-Item, Rename-Item, Expand-Archive, Compress-Archive,
  Write-Output, Write-Host, Write-Warning, Write-Error, Out-Null, Out-String, Out-Host, Select-Object,
  Out-Default, Write-Information, Sort-Object,
  Measure-Object, Invoke-WebRequest, Invoke-RestMethod, Stop-Process, Get-Process, Start-Sleep, Get-Command, Get-Date,
  Format-Volume, Clear-Disk, Initialize-Disk, Remove-Partition, Stop-Computer, Restart-Computer
: traits: [cmdlet]
  options:
    -ErrorAction, -ea: value
    -ErrorVariable, -ev: value
    -WarningAction, -wa: value
    -WarningVariable, -wv: value
    -InformationAction, -infa: value
    -InformationVariable, -iv: value
    -ProgressAction, -proga: value
    -OutVariable, -ov: value
    -OutBuffer, -ob: value
    -PipelineVariable, -pv: value
    -Verbose, -vb: flag
    -WhatIf, -wi: flag
    -Confirm, -cf: flag

? Set-Location, Push-Location, Get-ChildItem, Get-Item, Test-Path, Get-Content, Select-String, Get-FileHash,
  Set-Content, Add-Content, Clear-Content, Export-Csv, New-Item, New-Directory, Remove-Item, Copy-Item, Move-Item,
  Rename-Item, Expand-Archive, Compress-Archive
: options:
    -Path, -LiteralPath, -lp: value

? Get-ChildItem, Get-Item, Test-Path, Get-Content, Set-Content, Add-Content, Clear-Content, Remove-Item, Copy-Item,
  Move-Item
: options:
    -Filter: value
    -Include: value
    -Exclude: value
    -Force: flag

# Folders.

Set-Location:
  aliases: ["powershell:cd", "powershell:sl", "powershell:chdir"]
  acts_as: cd <-Path>

Push-Location:
  aliases: ["powershell:pushd"]
  acts_as: pushd <-Path>

Pop-Location:
  aliases: ["powershell:popd"]
  acts_as: popd

Get-Location:
  aliases: ["powershell:pwd", "powershell:gl"]
  acts_as: pwd

Get-ChildItem:
  aliases: ["powershell:ls", "powershell:dir", "powershell:gci"]
  acts_as: |
    -Recurse * * => find <> -mindepth 1 -iname <> [-File -type f] [-Directory -type d]
    -Recurse => find <-Path> -mindepth 1 [-Filter -iname] [-Include -iname] [-Exclude ! -iname] [-File -type f] [-Directory -type d]
    -Filter => find <-Path> -maxdepth 1 [-Filter -iname] [-File -type f] [-Directory -type d]
    * * => find <> -maxdepth 1 -iname <> [-File -type f] [-Directory -type d]
    ls [-Force -A] <-Path...>
  options:
    -Recurse, -s: flag
    -Depth: value
    -File, -af: flag
    -Directory, -ad: flag
    -Hidden, -ah: flag
    -Name: flag
    -Attributes: value

Get-Item:
  aliases: ["powershell:gi"]
  acts_as: ls -d <-Path...>

Test-Path:
  acts_as: test -e <-Path>
  options:
    -PathType: value

Join-Path:
  aliases: ["powershell:io.path.combine"]
  traits: [cmdlet]
  options:
    -Path: value
    -ChildPath: value

Split-Path:
  aliases: ["powershell:io.path.getdirectoryname"]
  traits: [cmdlet]
  options:
    -Path, -LiteralPath: value
    -Parent: flag
    -Leaf: flag

Resolve-Path:
  aliases: [Convert-Path, "powershell:rvpa", "powershell:io.path.getfullpath"]
  traits: [cmdlet]

New-TemporaryFile:
  aliases: ["powershell:io.path.gettempfilename"]
  acts_as: mktemp

New-Guid:
  aliases: ["powershell:guid.newguid", "powershell:io.path.getrandomfilename"]
  traits: [cmdlet]

# Reading.

Get-Content:
  aliases: ["powershell:cat", "powershell:type", "powershell:gc"]
  acts_as: |
    -TotalCount => head [-TotalCount -n] <-Path...>
    -Tail => tail [-Tail -n] [-Wait -f] <-Path...>
    cat <-Path...>
  options:
    -TotalCount, -First, -Head: value
    -Tail, -Last: value
    -ReadCount: value
    -Encoding: value
    -Delimiter: value
    -Raw: flag
    -Wait: flag

Select-String:
  aliases: ["powershell:sls"]
  acts_as: |
    -SimpleMatch => grep -F -i [-NotMatch -v] [-Quiet -q] [-Context -C] <-Pattern> <-Path...>
    grep -E -i [-NotMatch -v] [-Quiet -q] [-Context -C] <-Pattern> <-Path...>
  options:
    -Pattern: pattern
    -SimpleMatch: flag
    -NotMatch: flag
    -CaseSensitive: flag
    -AllMatches: flag
    -Quiet: flag
    -List: flag
    -Context: value
    -Include: value
    -Exclude: value
    -Encoding: value

Import-Csv, Import-Clixml, Import-PowerShellDataFile, Format-Hex:
  traits: [cmdlet]
  acts_as: cat <-Path>
  options:
    -Path, -LiteralPath: value
    -Delimiter: value
    -Header: value
    -Encoding: value

Get-FileHash:
  acts_as: sha256sum <-Path...>
  options:
    -Algorithm: value

# Writing.

Set-Content, Add-Content, Out-File, Export-Csv:
  options:
    -Encoding: value
    -NoNewline: flag

Set-Content:
  aliases: ["powershell:sc"]
  acts_as: tee <-Path> >/dev/null <<< <-Value...>
  options:
    -Value: text

Add-Content:
  aliases: ["powershell:ac"]
  acts_as: tee -a <-Path> >/dev/null <<< <-Value...>
  options:
    -Value: text

Out-File:
  acts_as: tee [-Append -a] <-FilePath> >/dev/null <<< [-InputObject]
  options:
    -FilePath, -Path, -LiteralPath: value
    -InputObject: text
    -Append: flag
    -Force: flag
    -Width: value

Export-Csv:
  aliases: ["powershell:epcsv"]
  acts_as: tee [-Append -a] <-Path> >/dev/null
  options:
    -Append: flag
    -Delimiter: value

Tee-Object:
  aliases: ["powershell:tee"]
  acts_as: tee [-Append -a] <-FilePath>
  options:
    -FilePath, -Path, -LiteralPath: value
    -Variable: value
    -Encoding: value
    -Append: flag

Clear-Content:
  aliases: ["powershell:clc"]
  acts_as: truncate -s 0 <-Path...>

New-Item:
  aliases: ["powershell:ni"]
  acts_as: |
    -ItemType=d* => mkdir -p <-Path/-Name...>
    -ItemType=symboliclink|junction|hardlink => ln -s [-Force -f] [-Value] <-Path/-Name>
    -Value => tee <-Path/-Name> >/dev/null <<< [-Value]
    -Force => truncate -s 0 <-Path/-Name...>
    touch <-Path/-Name...>
  options:
    -ItemType, -Type: value
    -Name: value
    -Value, -Target: value
    -Force: flag

# `mkdir` is a function of PowerShell, and has no cmdlet of its own.
New-Directory:
  aliases: ["powershell:mkdir", "powershell:md"]
  acts_as: mkdir -p <-Path...>
  options:
    -Force: flag

Remove-Item:
  aliases: ["powershell:rm", "powershell:ri", "powershell:del", "powershell:erase", "powershell:rd", "powershell:rmdir"]
  acts_as: |
    -Recurse -Filter => find <-Path...> [-Filter -iname] -delete
    -Recurse -Include => find <-Path...> [-Include -iname] -delete
    -Include => find <-Path...> -maxdepth 0 [-Include -iname] -delete
    rm [-Recurse -r] [-Force -f] <-Path...>
  options:
    -Recurse: flag

Copy-Item:
  aliases: ["powershell:cp", "powershell:copy", "powershell:cpi"]
  acts_as: cp [-Recurse -r] [-Force -f] <-Path> <-Destination>
  options:
    -Destination: value
    -Recurse: flag

Move-Item:
  aliases: ["powershell:mv", "powershell:move", "powershell:mi"]
  acts_as: |
    -Force => mv -f <-Path> <-Destination>
    mv -n <-Path> <-Destination>
  options:
    -Destination: value

Rename-Item:
  aliases: ["powershell:ren", "powershell:rni"]
  acts_as: mv -n <-Path> <../-NewName>
  options:
    -NewName: value
    -Force: flag

Expand-Archive:
  acts_as: |
    -Force => unzip -o <-Path> -d <-DestinationPath>
    unzip -n <-Path> -d <-DestinationPath>
  options:
    -DestinationPath: value
    -Force: flag

Compress-Archive:
  acts_as: tar -c <-Path> -f <-DestinationPath>
  options:
    -DestinationPath: value
    -CompressionLevel: value
    -Force: flag
    -Update: flag

# Output.

Write-Output:
  aliases: ["powershell:echo", "powershell:write"]
  acts_as: echo <-InputObject...>
  options:
    -InputObject: text

Write-Host:
  acts_as: echo <-Object...>
  options:
    -Object: text
    -ForegroundColor: value
    -BackgroundColor: value
    -Separator: value
    -NoNewline: flag

Write-Warning, Write-Error, Write-Information:
  acts_as: echo <-Message...>
  options:
    -Message: text

Out-Null:
  acts_as: cat >/dev/null

Out-String, Out-Host, Out-Default:
  acts_as: cat
  options:
    -Width: value

Select-Object:
  aliases: ["powershell:select"]
  traits: [filter]
  acts_as: |
    -First => head [-First -n]
    -Last => tail [-Last -n]
    -ExpandProperty=FullName|Path|Id|ProcessId => cat
  options:
    -First: value
    -Last: value
    -Skip: value
    -Property: value
    -ExpandProperty: value

Sort-Object:
  aliases: ["powershell:sort"]
  acts_as: sort

Measure-Object:
  aliases: ["powershell:measure"]
  acts_as: wc

Where-Object:
  aliases: ["powershell:where", "powershell:?"]

ForEach-Object:
  aliases: ["powershell:foreach", "powershell:%"]
  traits: [cmdlet]
  acts_as: |
    delete => rm <_> <-Path>
    kill => kill <_> <-Id>
    fullname|path|id|processid => cat

Format-Table:
  aliases: ["powershell:ft"]

Format-List:
  aliases: ["powershell:fl"]

Group-Object:
  aliases: ["powershell:group"]

? Where-Object, Group-Object, Format-Table, Format-List, Format-Wide, ConvertFrom-Json, ConvertTo-Json, ConvertFrom-Csv,
  ConvertTo-Csv, ConvertFrom-StringData, Get-Unique
: traits: [cmdlet, filter]
  prints: content

# The network.

Invoke-WebRequest:
  aliases: ["powershell:iwr", "powershell:curl", "powershell:wget"]

Invoke-RestMethod:
  aliases: ["powershell:irm"]

Invoke-WebRequest, Invoke-RestMethod:
  acts_as: curl [-Method -X] [-Headers -H] [-Body -d] [-InFile -T] [-OutFile -o] <-Uri>
  options:
    -Uri: value
    -Method: value
    -Headers: value
    -Body: value
    -InFile: value
    -OutFile: value
    -ContentType: value
    -TimeoutSec: value
    -UserAgent: value
    -UseBasicParsing, -useb: flag

# Processes and the machine.

Stop-Process:
  aliases: ["powershell:kill", "powershell:spps"]
  acts_as: |
    -Name => killall [-Force -9] [-Name]
    kill [-Force -9] <-Id...>
  options:
    -Name, -ProcessName: value
    -Id: value
    -Force: flag

Get-Process:
  aliases: ["powershell:ps", "powershell:gps"]
  acts_as: |
    -Id => ps [-Id -p]
    -Name => pgrep [-Name]
    * => pgrep <>
    ps
  options:
    -Name, -ProcessName: value
    -Id: value

Get-CimInstance:
  aliases: [Get-WmiObject, "powershell:gcim", "powershell:gwmi"]
  traits: [cmdlet]
  acts_as: |
    Win32_Process -Filter => pgrep [-Filter]
    -ClassName=Win32_Process -Filter => pgrep [-Filter]
    Win32_Process => ps
    -ClassName=Win32_Process => ps
  options:
    -ClassName, -Class: value
    -Filter: value

Invoke-CimMethod:
  traits: [cmdlet]
  acts_as: -MethodName=Terminate => kill <-Id>
  options:
    -MethodName: value

Start-Sleep:
  aliases: ["powershell:sleep"]
  acts_as: |
    -Milliseconds => sleep 0.1
    sleep <-Seconds>
  options:
    -Seconds: value
    -Milliseconds, -ms: value

Get-Command:
  aliases: ["powershell:gcm"]
  acts_as: which <-Name...>
  options:
    -Name: value

Get-Date:
  acts_as: date
  options:
    -Format: value

Format-Volume:
  acts_as: mkfs /dev/disk
  options:
    -DriveLetter: value
    -FileSystem: value

Clear-Disk, Initialize-Disk, Remove-Partition:
  acts_as: wipefs -a /dev/disk

Stop-Computer:
  acts_as: shutdown

Restart-Computer:
  acts_as: reboot

# Databases and clouds.

Invoke-Sqlcmd:
  traits: [cmdlet]
  operands: [query]
  options:
    -Query: query
    -InputFile: read
    -ServerInstance: value
    -Database: value
    -ConnectionString: value
    -Username: value
    -Password: value

Remove-AzResourceGroup:
  acts_as: az group delete

? Remove-AzResource, Remove-AzVM, Remove-AzDisk, Remove-AzWebApp, Remove-AzFunctionApp, Remove-AzAksCluster,
  Remove-AzSqlServer, Remove-AzSqlDatabase, Remove-AzCosmosDBAccount, Remove-AzKeyVault, Remove-AzKeyVaultSecret,
  Remove-AzStorageAccount, Remove-AzStorageContainer, Remove-AzContainerRegistry, Remove-AzVirtualNetwork
: traits: [cmdlet]
  acts_as: az resource delete

Remove-S3Bucket:
  acts_as: aws s3api delete-bucket

Remove-EC2Instance:
  acts_as: aws ec2 terminate-instances

Remove-RDSDBInstance:
  acts_as: aws rds delete-db-instance

Remove-DDBTable:
  acts_as: aws dynamodb delete-table

Remove-CFNStack:
  acts_as: aws cloudformation delete-stack

Remove-AzResourceGroup, Remove-S3Bucket, Remove-EC2Instance, Remove-RDSDBInstance, Remove-DDBTable, Remove-CFNStack:
  traits: [cmdlet]

# Calls into .NET: `powershell:io.file.delete` is `[System.IO.File]::Delete(…)`.

? powershell:io.file.readalltext, powershell:io.file.readalllines, powershell:io.file.readallbytes,
  powershell:io.file.readlines, powershell:io.file.opentext, powershell:io.streamreader.new
: acts_as: cat <>

"powershell:io.file.create, powershell:io.file.createtext, powershell:io.file.openwrite":
  acts_as: tee <> >/dev/null

"powershell:io.streamwriter.new":
  acts_as: |
    * $true => tee -a <> >/dev/null
    tee <> >/dev/null

"powershell:io.file.appendtext":
  acts_as: tee -a <> >/dev/null

"powershell:io.directory.getfiles, powershell:io.directory.enumeratefiles":
  acts_as: |
    * * *AllDirectories* => find <> -type f -iname <>
    * * => find <> -maxdepth 1 -type f -iname <>
    find <> -maxdepth 1 -type f

"powershell:console.writeline, powershell:console.write":
  acts_as: echo <...>

"powershell:io.directory.createdirectory":
  acts_as: mkdir -p <>

# These give their argument back in another form.
? powershell:convert.tobase64string, powershell:text.encoding.utf8.getbytes, powershell:text.encoding.utf8.getstring,
  powershell:text.encoding.ascii.getbytes, powershell:text.encoding.ascii.getstring
: acts_as: printf %q <>

"powershell:io.file.writealltext, powershell:io.file.writealllines, powershell:io.file.writeallbytes":
  acts_as: tee <> >/dev/null <<< <>

"powershell:io.file.appendalltext, powershell:io.file.appendalllines":
  acts_as: tee -a <> >/dev/null <<< <>

"powershell:io.file.delete":
  acts_as: rm <>

"powershell:microsoft.visualbasic.fileio.filesystem.deletedirectory":
  acts_as: |
    * * *SendToRecycleBin* => trash <>
    rm -r <>

New-Object:
  traits: [cmdlet]
  acts_as: |
    *IO.StreamWriter * => tee <_> <> >/dev/null
    *IO.StreamReader * => cat <_> <>

"powershell:io.file.copy":
  acts_as: cp <> <>

"powershell:io.file.move, powershell:io.directory.move":
  acts_as: mv <> <>

"powershell:io.directory.delete":
  acts_as: |
    * $true => rm -r <>
    rmdir <>

"powershell:io.path.gettemppath, powershell:environment.getfolderpath":
  traits: [cmdlet]

"powershell:diagnostics.process.start":
  acts_as: eval & <...>
  operands: [list, value...]

"powershell:environment.getenvironmentvariable":
  acts_as: printenv <>

"powershell:environment.setenvironmentvariable":
  acts_as: "* * User|Machine|*]::User|*]::Machine => setx <> <>"

"powershell:environment.getenvironmentvariables":
  acts_as: printenv

# Methods: `powershell:.delete` is `$file.Delete(…)`, and its first operand is the object.

"powershell:.delete":
  acts_as: |
    * $true => rm -r <>
    rm <>

"powershell:.deletefile":
  acts_as: rm <_> <>

"powershell:.deletefolder":
  acts_as: rm -r <_> <>

"powershell:.moveto":
  acts_as: mv <> <>

"powershell:.copyto":
  acts_as: |
    * * $true => cp <> <>
    * * => cp -n <> <>

"powershell:.save":
  acts_as: "* * => tee <_> <> >/dev/null"

"powershell:.kill, powershell:.terminate":
  acts_as: kill -9 <>

"powershell:.downloadstring":
  acts_as: curl <_> <>

"powershell:.downloadfile":
  acts_as: curl <_> <> -o <>
