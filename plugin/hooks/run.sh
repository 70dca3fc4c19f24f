#!/bin/sh
# Hands the event to steerhook. With `remind`, tells the user if the program is missing.

try() {
  for program; do
    if [ -f "$program" ] && [ -x "$program" ]; then exec "$program" hook --plugin; fi
  done
}

# What npm, pnpm and bun put in a folder of commands starts Node, which takes 25 times as long as the check.
# The native program is in a package nearby.
try_packages_near() {
  for packages in "$1/../lib/node_modules/steerhook/node_modules" "$1/node_modules/steerhook/node_modules" \
    "$1/../lib/node_modules" "$1/.." "$1/../.pnpm/node_modules" "$1"/global/*/.pnpm/node_modules \
    "$1/../install/global/node_modules"; do
    try "$packages"/steerhook-darwin-*/bin/steerhook "$packages"/steerhook-linux-*/bin/steerhook \
      "$packages"/steerhook-win32-*/bin/steerhook.exe
  done
}

is_script() {
  IFS= read -r first < "$1"
  case $first in '#!'*) true ;; *) false ;; esac
} 2> /dev/null

script=
for found in "$(command -v steerhook)" "${CARGO_HOME:-$HOME/.cargo}/bin/steerhook" "$HOME/.local/bin/steerhook" \
  "${XDG_DATA_HOME:-$HOME/.local/share}/steerhook/bin/steerhook"; do
  [ -x "$found" ] || continue
  is_script "$found" || try "$found"
  try_packages_near "${found%/*}"
  # A link of the user's own may lead to the launcher inside its package.
  real=$(readlink -f "$found")
  try "${real%/*}"/../node_modules/steerhook-*/bin/steerhook "${real%/*}"/../../steerhook-*/bin/steerhook
  script=${script:-$found}
done
# A slow check is better than none.
try "$script"

if [ "$1" = remind ]; then
  # shellcheck disable=SC2016
  echo '{"systemMessage": "steerhook is not on the PATH, so its plugin enforces no rules. In a clone of the steerhook repository, run `cargo install --path . --locked`."}'
fi
exit 0
