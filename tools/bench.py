#!/usr/bin/env python3
"""Time `bitdag fold` beside llc-22's instruction selection, as whole processes pinned to one core.

    bench.py [--rounds N] [PATH...]

The inputs are 300 generated returns, libclc's functions with private accesses, and each PATH.
A folder is one bitdag process, and one llc process for each file. The two take turns, so that a
change in the machine's speed touches both, and each figure is the best of its runs.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
BITDAG = os.environ.get("BITDAG", "target/release/bitdag")
LIBCLC = "/usr/lib/clc/amdgcn-amd-amdhsa.bc"
LLC = ["llc-22", "-mcpu=fiji", "-start-before=amdgpu-isel", "-stop-after=amdgpu-isel", "-o", "-"]


@dataclass(order=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str], cores: int = 1, runs: int = 1) -> Cost:
    """The least wall-clock time of a command, and its peak memory."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=command[0] == BITDAG)
        times.append(time.perf_counter() - start)
    # A child of this process would start with Python's own memory on its account.
    timed = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    os.sched_setaffinity(0, allowed)
    return Cost(min(times), int(timed.stderr.split()[-1]) / 1024)


def llc(path: Path) -> Cost:
    files = sorted(path.rglob("*.ll")) if path.is_dir() else [path]
    triples = [[] if b'triple = "amdgcn' in file.read_bytes() else ["-mtriple=amdgcn"] for file in files]
    costs = [measure([*LLC, *triple, str(file)]) for file, triple in zip(files, triples, strict=True)]
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def row(name: str, path: Path, rounds: int) -> str:
    fold = [BITDAG, "fold", "--format", "json", str(path)]
    turns = [
        (llc(path), measure(fold, runs=10), measure(fold, cores=2, runs=10), measure([*fold, "--precision", "best"], runs=10))
        for _ in range(rounds)
    ]
    peer, ours, two, best = (min(costs) for costs in zip(*turns, strict=True))
    return (
        f"| {name} | {peer.seconds:.2f} s, {peer.megabytes:.0f} MB | {1000 * ours.seconds:.1f} ms, {ours.megabytes:.0f} MB "
        f"| {peer.seconds / ours.seconds:.0f}× | {peer.seconds / best.seconds:.0f}× | {ours.seconds / two.seconds:.2f}× |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    print("| Input | llc-22 | bitdag | Ratio | With `--precision best` | Gain from a second core |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        makers = {"returns": [f"{TOOLS}/generate.py", "returns", "300", "1"], "libclc": [f"{TOOLS}/library_slice.sh", LIBCLC]}
        for name, command in makers.items():
            file = Path(folder, f"{name}.ll")
            file.write_bytes(subprocess.check_output(command))
            print(row(name, file, args.rounds), flush=True)
    for path in args.paths:
        print(row(path.name, path, args.rounds))


if __name__ == "__main__":
    main()
