#!/usr/bin/env python3
"""Time `bitmirror encode` beside FFmpeg's SpeedHQ encoder: whole processes, the same y4m file, the
same bits a second. Takes one 8-bit 4:2:0 picture as y4m, or the bundled sample; needs ffmpeg."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Command, least_seconds

FRAMES = 120
SAMPLE = Path(__file__).resolve().parent.parent / "samples/photo-1080p.pwv1"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--picture", type=Path)
    parser.add_argument("--bitrate", default="200M", help="at 60 frames a second")
    parser.add_argument("--flags", default="", help="for example --flags='--backend avx2'")
    parser.add_argument("--need", type=float, default=0.0, help="fail below this ratio")
    args = parser.parse_args()

    sample = [args.binary, "decode", SAMPLE, "-o", "-", "--frames", "1"]
    picture = args.picture.read_bytes() if args.picture else subprocess.check_output(sample)
    header, frame = picture.split(b"\n", 1)
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip.y4m")
        clip.write_bytes(header + b"\n" + frame * FRAMES)
        ours = [args.binary, "encode", clip, "-o", "-", "--frame-rate", "60"]
        ours += ["--bitrate", args.bitrate, "--threads", "1", *args.flags.split(), "--effort"]
        theirs: Command = ["ffmpeg", "-v", "error", "-r", "60", "-i", clip]
        theirs += ["-threads", "1", "-c:v", "speedhq", "-b:v", args.bitrate, "-f", "null", "-"]
        commands = {"fast": [*ours, "fast"], "best": [*ours, "best"], "speedhq": theirs}
        least = least_seconds(commands)

    for name, total in least.items():
        print(f"{name:8} {total / FRAMES * 1e3:6.2f} ms a frame")
    ratio, slowdown = least["speedhq"] / least["fast"], least["best"] / least["fast"]
    print(f"fast has {ratio:.2f} times SpeedHQ's speed; best takes {slowdown:.2f} times as long")
    return 0 if ratio >= args.need else 1


if __name__ == "__main__":
    sys.exit(main())
