# Programs that format, partition or wipe disks, or that change who may use a whole tree.

wipefs:
  traits: [abbreviates]
  options:
    -a, --all: flag
    -f, --force: flag
    -n, --no-act: flag
    -o, --offset: value
    -t, --types: value

# Windows' counterparts of chown and chmod.

icacls:
  traits: [slash_options, ignores_case]
  acts_as: |
    /grant|/grant:r|/deny|/remove|/reset|/setowner => chown [/t -R] owner <>
    ls <>

takeown:
  traits: [slash_options, ignores_case]
  acts_as: chown [/r -R] owner [/f]
  options:
    /f: value
