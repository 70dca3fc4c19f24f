# The queries of Java's, Apple's and Android's tools.

# A word such as `@file` holds more arguments.
jar:
  when:
    tf|tvf: { operands: [value, list...], prints: names }
  read_only: { if: tf|tvf, only_options: [], unless: ["** @*"] }

javap:
  traits: [single_dash]
  options:
    -cp, -classpath, --class-path: value
  read_only: { only_options: [-p, -c, -v, -l, -s, -private, -public, -verbose, -cp] }

# With `-v` or `-m` it shows each process's arguments.
jps:
  read_only: { only_options: [-l, -q], max_operands: 0 }

xcodebuild:
  options:
    -showsdks: flag
  read_only: { if: -showsdks, only_options: [-showsdks], max_operands: 0 }

xcrun:
  read_only:
    - only_options: [-sdk, --show-sdk-path, --show-sdk-version]
    - { if: -f, only_options: [-sdk, -f], max_operands: 1 }

simctl:
  read_only: { if: list, only_options: [-j, --json] }

plutil:
  traits: [single_dash]
  when:
    -p, -lint: { operands: [read...], prints: content }
  read_only: { if: [-p, -lint], only_options: [-p, -lint] }

adb:
  read_only: { if: devices, only_options: [-l], max_operands: 1 }

c++filt:
  read_only: { only_options: [-n, -p, -t], unless: ["** @*"] }
