"""speed.py BITMIRROR [FILE]: a frame's time from Python, beside that of `bitmirror bench`."""

import json
import subprocess
import sys
import time
from pathlib import Path

import bitmirror

SAMPLE = Path(__file__).resolve().parents[3] / "samples/photo-1080p.pwv1"
ROUNDS = 5
RUNS = 100


def python_milliseconds(stream: bytes, arith: str) -> float:
    """The best time of a step of `decode`, which reads the frame and allocates its planes."""
    frames = bitmirror.decode(stream, arith=arith, threads=1)
    times = [time.perf_counter() for _ in frames]
    return 1000 * min(map(float.__sub__, times[1:], times))


def rust_milliseconds(command: str, file: Path, arith: str) -> float:
    line = [command, "bench", str(file), "--arith", arith, "--threads", "1", "--json"]
    return float(json.loads(subprocess.check_output(line))["min_ms"])


def main(command: str, file: Path = SAMPLE) -> None:
    data = file.read_bytes()
    # A PWV1 file is 24 bytes of header and then its frames, which may as well repeat.
    stream = data[:24] + data[24:] * RUNS
    for arith in ["spec", "fixed"]:
        rounds = [
            (python_milliseconds(stream, arith), rust_milliseconds(command, file, arith))
            for _ in range(ROUNDS)
        ]
        python, rust = map(min, zip(*rounds, strict=True))
        print(f"{arith:5}  Python {python:.2f} ms, Rust {rust:.2f} ms: {python / rust:.2f} times")


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
