"""The host's half of host.c: runs the requested program, with paths translated both ways."""

import os
import re
import subprocess
import sys

drive, job = sys.argv[1], f"{sys.argv[1]}/host/{sys.argv[2]}"


def for_host(word: str) -> str:
    """Translates the paths on C: and Z: in a word, which may be a whole shell line."""

    def translated(path: re.Match[str]) -> str:
        return (drive if path[1] in "Cc" else "") + path[2].replace("\\", "/")

    return re.sub(r"(?:\\\\\?\\)?\b([CcZz]):([/\\][^\"';]*)", translated, word)


with open(f"{job}.request", encoding="utf-16-le", newline="") as request:
    folder, *words = request.read().split("\0")[:-1]
gap = words.index("")
variables = dict(for_host(word).split("=", 1) for word in words[:gap] if not word.startswith("="))
variables = {name: value for name, value in variables.items() if name.upper() != "PATH"}
program = re.split(r"[/\\]", words[gap + 1])[-1].removesuffix(".exe")

with open(f"{job}.in", "rb") as stdin:
    done = subprocess.run(
        [program, *map(for_host, words[gap + 2 :])],
        cwd=for_host(folder),
        env={**variables, "PATH": os.defpath},
        stdin=stdin,
        capture_output=True,
    )
for ending, text in ("out", done.stdout), ("err", done.stderr):
    with open(f"{job}.{ending}", "wb") as answer:
        answer.write(text.replace(drive.encode(), b"C:"))
sys.exit(done.returncode)
