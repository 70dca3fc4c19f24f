"""The host's half of host.c: runs the requested program, with paths translated both ways."""

import os
import re
import subprocess
import sys
from pathlib import Path

drive, job = sys.argv[1], f"{sys.argv[1]}/host/{sys.argv[2]}"


def for_host(word: str) -> str:
    """Translates the paths on C: and Z: in a word, which may be a whole shell line."""

    def translated(path: re.Match[str]) -> str:
        return (drive if path[1] in "Cc" else "") + path[2].replace("\\", "/")

    return re.sub(r"(?:\\\\\?\\)?\b([CcZz]):([/\\][^\"';]*)", translated, word)


def respell_links(folder: str, old: str, new: str) -> None:
    """The files that tie a worktree to its repository hold whole paths, which each side must be able to follow."""
    for test_folder in re.findall(r".*?/Temp/\.tmp\w+", folder)[:1]:
        for holder, _, names in os.walk(test_folder):
            for link in (Path(holder, name) for name in names if name in (".git", "gitdir")):
                text = link.read_text()
                if old in text:
                    link.write_text(text.replace(old, new))


with open(f"{job}.request", encoding="utf-16-le", newline="") as request:
    folder, *words = request.read().split("\0")[:-1]
gap = words.index("")
variables = dict(for_host(word).split("=", 1) for word in words[:gap] if not word.startswith("="))
variables = {name: value for name, value in variables.items() if name.upper() != "PATH"}
program = re.split(r"[/\\]", words[gap + 1])[-1].removesuffix(".exe")

respell_links(for_host(folder), "C:", drive)
with open(f"{job}.in", "rb") as stdin:
    done = subprocess.run(
        [program, *map(for_host, words[gap + 2 :])],
        cwd=for_host(folder),
        env={**variables, "PATH": os.defpath},
        stdin=stdin,
        capture_output=True,
    )
respell_links(for_host(folder), drive, "C:")
for ending, text in ("out", done.stdout), ("err", done.stderr):
    with open(f"{job}.{ending}", "wb") as answer:
        answer.write(text.replace(drive.encode(), b"C:"))
sys.exit(done.returncode)
