"""Runs the speed benchmarks of docs/performance.md, each in a process of its own. It takes about an hour."""

import subprocess
import sys

from benchmarks.timing import parser

NAMES = [
    "video",
    "live",
    "substream",
    "scan",
    "photos",
    "enrolling",
    "cells_speed",
    "lbp_speed",
    "eyestrip_speed",
    "case_base",
    "looking_back",
    "hosts",
    "page",
]

data = parser(__doc__).parse_args().data
for name in NAMES:
    print(f"## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", "--data", data], check=True)
