#!/bin/sh
# Hands the event to steerhook. With `remind`, tells the user if the program is missing.
for program in "$(command -v steerhook)" "${CARGO_HOME:-$HOME/.cargo}/bin/steerhook" "$HOME/.local/bin/steerhook"; do
  [ -x "$program" ] && exec "$program" hook --plugin
done
if [ "$1" = remind ]; then
  # shellcheck disable=SC2016
  echo '{"systemMessage": "steerhook is not on the PATH, so its plugin enforces no rules. In a clone of the steerhook repository, run `cargo install --path . --locked`."}'
fi
exit 0
