"""The test data, and the bitmirror command, whose output is what the tests expect."""

import csv
import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
DATA = CHECKOUT / "tests/data/pyrowave"
SAMPLE = CHECKOUT / "samples/photo-1080p.pwv1"
PAN = DATA / "small/coffee-pan-320x180-420-12f.wave"
TEXT = DATA / "small/text-322x202-420.wave"


def command(*arguments, stdin=b""):
    line = [os.environ["BITMIRROR"], *map(str, arguments), "-o", "-"]
    return subprocess.run(line, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def decoded(file, *flags):
    return command("decode", file, "--raw", *flags)


def joined(frames):
    return b"".join(frame.tobytes() for frame in frames)


def table(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
