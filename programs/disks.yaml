# Programs that format, partition or wipe disks.

wipefs:
  traits: [abbreviates]
  options:
    -a, --all: flag
    -f, --force: flag
    -n, --no-act: flag
    -o, --offset: value
    -t, --types: value
