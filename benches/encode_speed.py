#!/usr/bin/env python3
"""Time `bitmirror encode` beside FFmpeg's SpeedHQ encoder: whole processes on one thread, the same
y4m file, the same bits a second. Each picture is panned, since bitmirror encodes a repeated one
almost for free. Takes 8-bit 4:2:0 pictures as .y4m or .y4m.xz, and needs ffmpeg."""

import argparse
import sys
import tempfile
from pathlib import Path

from pictures import read_pictures
from timing import Command, least_seconds

ACROSS, DOWN = 6, 2  # Pixels a frame, as in `bitmirror bench --encode`.


def write_panned(picture: bytes, frames: int, clip: Path) -> None:
    header, _, samples = picture.split(b"\n", 2)
    tags = {tag[:1]: tag[1:] for tag in header.split()}
    if tags.get(b"C", b"420") not in (b"420", b"420jpeg", b"420mpeg2", b"420paldv"):
        sys.exit(f"the picture has the format {tags[b'C'].decode()}, but must be 8-bit 4:2:0")
    width, luma = int(tags[b"W"]), int(tags[b"W"]) * int(tags[b"H"])
    planes = [(0, luma, 1), (luma, luma // 4, 2), (luma * 5 // 4, luma // 4, 2)]
    with clip.open("wb") as output:
        output.write(header + b"\n")
        for frame in range(frames):
            output.write(b"FRAME\n")
            for start, size, step in planes:
                cut = start + frame * (DOWN * width // step + ACROSS) // step % size
                output.write(samples[cut : start + size] + samples[start:cut])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument(
        "--picture",
        type=Path,
        action="append",
        default=[],
        help="may be repeated [default: three from $BITMIRROR_CONFORMANCE, else the sample]",
    )
    parser.add_argument("--baseline", help="another bitmirror, to time at `fast` in the same run")
    parser.add_argument("--bitrate", default="200M", help="at 60 frames a second")
    parser.add_argument("--frames", type=int, default=120)
    parser.add_argument("--flags", default="", help="for example --flags='--backend avx2'")
    parser.add_argument("--need", type=float, default=0.0, help="fail below this ratio")
    args = parser.parse_args()

    ratios = []
    for name, picture in read_pictures(args.binary, args.picture).items():
        with tempfile.TemporaryDirectory() as folder:
            clip = Path(folder, "clip.y4m")
            write_panned(picture, args.frames, clip)
            ours: Command = ["encode", clip, "-o", "-", "--frame-rate", "60", "--threads", "1"]
            ours += ["--bitrate", args.bitrate, "--matrix=bt709", *args.flags.split(), "--effort"]
            theirs: Command = ["ffmpeg", "-v", "error", "-r", "60", "-i", clip]
            theirs += ["-threads", "1", "-c:v", "speedhq", "-b:v", args.bitrate, "-f", "null", "-"]
            commands = {effort: [args.binary, *ours, effort] for effort in ("fast", "best")}
            if args.baseline:
                commands["baseline"] = [args.baseline, *ours, "fast"]
            least = least_seconds({**commands, "speedhq": theirs})
        ratios.append(least["speedhq"] / least["fast"])
        times = ", ".join(f"{key} {total / args.frames * 1e3:.2f}" for key, total in least.items())
        print(f"{name}: ms a frame: {times}; fast has {ratios[-1]:.2f} times SpeedHQ's speed")
    return 0 if min(ratios) >= args.need else 1


if __name__ == "__main__":
    sys.exit(main())
