# What may get round a `deny` or `ask` rule of the agent's, and so is not approved
# --------------------------------------------------------------------------------

# With these, a search follows links.
following_options: [-R, -L, -S, -f, --follow, --dereference-recursive]
# These verbs of git show the text of files that they do not name,
git_showing_verbs: [diff, show, grep, cat-file, archive, format-patch, range-diff]
# but not with one of these,
git_naming_options: [--stat, --numstat, --name-only, --name-status, --no-patch]
# and with one of these any verb does.
git_patch_options: [-p, -u, -U, -L, --patch, --unified, --patch-with-stat, --patch-with-raw, --cc, --word-diff,
  --color-words]

# What a broken rule lets through, so that it can be mended
# ---------------------------------------------------------

# These may read or change the rule's own files. A redirection into one does not make any other command a repair.
repair_programs: [cat, head, tail, nl, grep, sed, tee, echo, printf, rm]
# These may stand beside them, or beside `steerhook`.
repair_companions: [cd, head, tail, cat, grep, jq]
