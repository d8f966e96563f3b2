"""The pictures that the speed scripts time."""

import lzma
import os
import subprocess
from pathlib import Path

from timing import Command

SAMPLE = Path(__file__).resolve().parent.parent / "samples/photo-1080p.pwv1"
SOURCES = ("mosaic", "game", "editor")


def read_pictures(binary: str, paths: list[Path]) -> dict[str, bytes]:
    """The pictures that were named, else those of the conformance folder, else the sample."""
    if not paths and (folder := os.environ.get("BITMIRROR_CONFORMANCE")):
        paths = [Path(folder, f"pyrowave/sources/{name}-1920x1080-420.y4m.xz") for name in SOURCES]
    if not paths:
        decode: Command = [binary, "decode", SAMPLE, "-o", "-", "--frames", "1"]
        return {"sample": subprocess.check_output(decode)}
    return {
        path.name: lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        for path in paths
    }
