# cmd's commands and other programs of Windows.

rd:
  traits: [slash_options, ignores_case]
  operands: [delete...]
  options:
    /s: flag
    /q: flag
  when:
    /s: { traits: [recursive] }
