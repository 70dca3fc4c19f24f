# cmd, its builtins, and other programs of Windows.
#
# `acts_as` gives the POSIX command that does the same. A name that begins with `cmd:` counts only in cmd.

? cmd, cmd:cd, cmd:dir, cmd:rd, cmd:del, cmd:copy, cmd:move, cmd:start, cmd:set, cmd:mklink, robocopy, xcopy, taskkill,
  findstr, reg, sc, setx, wmic, takeown, icacls, schtasks, vssadmin, wbadmin, bcdedit, forfiles
: traits: [slash_options, ignores_case]

cmd:
  traits: [shell]
  stdin: script
  options:
    /c, /k, /r: line

"cmd:call":
  traits: [prefix, same_shell]
  operands: [command]

"cmd:start":
  traits: [prefix]
  operands: [command]
  options:
    /d: dir

"cmd:cd":
  aliases: ["cmd:chdir"]
  acts_as: |
    * => cd <>
    pwd

"cmd:set":
  acts_as: |
    *=* => export <>
    * => printenv <>
    printenv

"cmd:dir":
  acts_as: ls [/s -R] <...>

"cmd:type":
  acts_as: cat <...>

"cmd:md":
  aliases: ["cmd:mkdir"]
  acts_as: mkdir -p <...>

"cmd:rd":
  aliases: ["cmd:rmdir"]
  acts_as: |
    /s => rm -r [/q -f] <...>
    rmdir <...>

"cmd:del":
  aliases: ["cmd:erase"]
  acts_as: |
    /s => rm -r [/q -f] <...>
    rm [/q -f] <...>

"cmd:copy":
  acts_as: |
    nul * => truncate -s 0 <...>
    * * => cp <...>
    cp <> .

"cmd:move":
  acts_as: mv <...>

"cmd:ren":
  aliases: ["cmd:rename"]
  acts_as: mv -n <> <../>

"cmd:format":
  aliases: ["powershell:format", format.com]
  acts_as: mkfs /dev/disk

robocopy:
  acts_as: |
    /l => ls <>
    /mir|/purge => rsync -r --delete <>/ <>
    /move|/mov => mv <> <>
    rsync -r <>/ <>

xcopy:
  acts_as: cp [/s|/e -r] <> <>

taskkill:
  acts_as: |
    /fi=WINDOWTITLE* => pkill [/f -9] -f [/fi]
    /im => killall [/f -9] [/im]
    /pid => kill [/f -9] [/pid]
    /fi => pkill [/f -9] [/fi]
  options:
    /im, -im: value
    /pid, -pid: value
    /fi, -fi: value
    /f, -f: flag
    /t, -t: flag

findstr:
  traits: [filter]
  acts_as: |
    /c => grep -F [/i -i] [/v -v] [/s -r] [/m -l] [/c -e] <...>
    grep [/i -i] [/v -v] [/s -r] [/m -l] <...>
  options:
    /c: pattern

wmic:
  acts_as: |
    process where * ** delete|terminate => pkill <_> <_> <>

# In Windows PowerShell, `sc` with any other word is Set-Content.
sc:
  verbs:
    query, queryex, qc, start, stop, pause, continue, config, create, delete, description, failure: {}

reg:
  options:
    /v: value
    /d: value
    /t: value

takeown:
  acts_as: chown [/r -R] user [/f]
  options:
    /f: value
    /d: value

icacls:
  acts_as: |
    ** everyone:*|users:* /grant => chmod [/t -R] a+rwx <>
    /deny => chmod [/t -R] a-rwx <>
    /grant|/reset|/remove|/setowner|/inheritance => chmod [/t -R] u=rwx <>

schtasks:
  options:
    /tn: value
    /tr: script

forfiles:
  acts_as: |
    /s /c=*/c*del*|*/c*erase*|*/c*rd*|*/c*rmdir* => find [/p] [/m -iname] -delete
    /c=*/c*del*|*/c*erase*|*/c*rd*|*/c*rmdir* => find [/p] -maxdepth 1 [/m -iname] -delete
  options:
    /p: value
    /m: value
    /d: value
    /c: value

gsudo:
  traits: [prefix]
  operands: [command]

netsh:
  traits: [ignores_case]
  when:
    "** key=clear": { prints: credential }
