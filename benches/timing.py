"""Timing whole processes beside each other."""

import subprocess
import time
from pathlib import Path

Command = list[str | Path]

ROUNDS = 5


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def least_seconds(commands: dict[str, Command]) -> dict[str, float]:
    """The best time of each command. They take turns, so that a busy spell slows them all."""
    rounds = [{name: seconds(line) for name, line in commands.items()} for _ in range(ROUNDS)]
    return {name: min(times[name] for times in rounds) for name in commands}
