"""speed.py BITMIRROR [FILE.pwv1]: a frame's time from Python, beside that of `bitmirror bench`."""

import json
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import bitmirror

SAMPLE = Path(__file__).resolve().parents[3] / "samples/photo-1080p.pwv1"
PWV1_HEADER = 24
RUST = "Rust's Decoder::decode"
ROUNDS = 25
RUNS = 100


def python_milliseconds(call: Callable[[], object]) -> float:
    # As in a player, the last result is kept until the next one is there.
    kept: list[object] = [None]
    return 1000 * min(timeit.repeat(lambda: kept.__setitem__(0, call()), number=1, repeat=RUNS))


def rust_milliseconds(command: str, file: Path, arith: str) -> float:
    line = [command, "bench", str(file), "--arith", arith, "--threads", "1", "--seconds", "0.2"]
    return float(json.loads(subprocess.check_output([*line, "--json"]))["min_ms"])


def one_round(command: str, file: Path, arith: str) -> dict[str, float]:
    """The file must have one frame."""
    data = file.read_bytes()
    header, sized, frame = data[:PWV1_HEADER], data[PWV1_HEADER:], data[PWV1_HEADER + 4 :]
    decoder = bitmirror.Decoder(arith=arith, threads=1)
    frames = bitmirror.decode(header + sized * RUNS, arith=arith, threads=1)
    return {
        RUST: rust_milliseconds(command, file, arith),
        "Decoder.decode": python_milliseconds(lambda: decoder.decode(frame)),
        "a step of decode": python_milliseconds(lambda: next(frames)),
    }


def main(command: str, file: Path = SAMPLE) -> None:
    for arith in ["spec", "fixed"]:
        rounds = [one_round(command, file, arith) for _ in range(ROUNDS)]
        for name in rounds[0]:
            # A busy spell slows a whole round, so each ratio is taken within one.
            ratio = statistics.median(times[name] / times[RUST] for times in rounds)
            print(f"{arith:5}  {name:22}  {min(t[name] for t in rounds):.2f} ms  {ratio:.2f}")


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
