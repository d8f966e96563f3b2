"""Finding the code blocks of a Markdown page, and running them against today's build."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
BUILT = ROOT / "target" / "debug"
# The selection that `.ci/run` builds, so that nothing is compiled twice.
EVERYTHING = ["--locked", "--workspace", "--features", "gpu"]
BLOCK = re.compile(
    r"(?:<!-- ci: (?P<note>[^\n]*?) -->\s*)?"
    r"^(?P<indent> *)```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    code: str
    # What a `<!-- ci: ... -->` comment above the block says: "skip REASON", "fails" or nothing.
    note: str


def blocks(page: Path, root: Path) -> Iterator[Block]:
    text = page.read_text(encoding="utf-8")
    for found in BLOCK.finditer(text):
        line = text.count("\n", 0, found.start("language")) + 1
        code = re.sub(f"(?m)^{found['indent']}", "", found["code"])
        yield Block(
            f"{page.relative_to(root)}:{line}", found["language"], code, found["note"] or ""
        )


def output(*command: str | Path, cwd: Path = ROOT, stdin: bytes = b"") -> bytes:
    return subprocess.run(command, cwd=cwd, input=stdin, stdout=subprocess.PIPE, check=True).stdout


@cache
def build() -> list[str]:
    """Builds the library, with the command, and gives the flags that rustc needs to find it."""
    messages = output("cargo", "build", *EVERYTHING, "--bins", "--tests", "--message-format=json")
    files = [
        file for line in messages.splitlines() for file in json.loads(line).get("filenames", [])
    ]
    library = next(file for file in files if re.search(r"/libbitmirror(-\w+)?\.rlib$", file))
    return ["--edition=2024", "-L", f"dependency={BUILT}/deps", f"--extern=bitmirror={library}"]


@contextmanager
def scratch_folder(tree: Path) -> Iterator[Path]:
    """An empty folder but for copies of the data of `tree` that the manual's commands name."""
    with TemporaryDirectory() as folder:
        output("cp", "-r", *(tree / name for name in ("samples", "tests", "gpu")), folder)
        yield Path(folder)


def run_shell(code: str, folder: Path) -> subprocess.CompletedProcess[str]:
    """Runs commands as a reader would, with today's `bitmirror` on the PATH."""
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", code],
        cwd=folder,
        env=os.environ | {"PATH": f"{BUILT}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        timeout=600,
        check=False,
    )
