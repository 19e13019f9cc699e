#!/usr/bin/env python3
"""Time bitdag beside llc-22's instruction selection, as whole processes pinned to one core.

    bench.py [--rounds N] [--hashcat LIST] [--darktable LIST] [PATH...]

The inputs are real programs after LLVM's passes, libclc's functions with private accesses, 300 generated returns,
and each PATH. A folder is one bitdag process, and one llc process for each file. The two take turns, so that a change
in the machine's speed touches both, and each figure is the best of its runs.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
WORK = Path("target/bench")
BITDAG = os.environ.get("BITDAG", "target/release/bitdag")
LIBCLC = "/usr/lib/clc/amdgcn-amd-amdhsa.bc"
# The selector alone is timed, so bitdag starts no llc.
SELECTOR = ["-mcpu=fiji", "--no-passes", "--llvm=22"]
LLC = ["llc-22", "-mcpu=fiji"]
HEADINGS = ["Input", "llc-22", "`fold`", "Ratio", "`wc -l`", "Second core", "`survey`", "`explain`"]


@dataclass(order=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str], cores: int = 1, runs: int = 1, prepare: Callable[[], None] = lambda: None) -> Cost:
    """The least wall-clock time of a command, and its peak memory. `prepare` is called before each run."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:cores])
    times = []
    for _ in range(runs):
        prepare()
        start = time.perf_counter()
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        times.append(time.perf_counter() - start)
        # With status 3, a check has run to its end too.
        if command[0] == BITDAG and done.returncode != 3:
            done.check_returncode()
    prepare()
    # A child of this process would start with Python's own memory on its account.
    timed = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    os.sched_setaffinity(0, allowed)
    return Cost(min(times), int(timed.stderr.split()[-1]) / 1024)


def llc(file: Path) -> Cost:
    text = file.read_bytes()
    flags = ["-x", "mir" if text.startswith(b"---") else "ir", *([] if b'triple = "amdgcn' in text else ["-mtriple=amdgcn"])]
    return measure([*LLC, *flags, "-start-before=amdgpu-isel", "-stop-after=amdgpu-isel", "-o", "-", str(file)])


def turn(path: Path) -> list[Cost]:
    files = sorted(path.rglob("*.ll")) if path.is_dir() else [path]
    peers = [llc(file) for file in files]
    fold, survey, explain = ([BITDAG, command, *SELECTOR, "--format=json", str(path)] for command in ("fold", "survey", "explain"))
    return [
        Cost(sum(cost.seconds for cost in peers), max(cost.megabytes for cost in peers)),
        measure(fold, runs=5),
        measure(["wc", "-l", *map(str, files)], runs=5),
        measure(fold, cores=2, runs=5),
        measure(survey, runs=5),
        measure(explain, runs=5),
    ]


def row(name: str, path: Path, rounds: int) -> list[str]:
    turns = [turn(path) for _ in range(rounds)]
    peer, fold, reading, two, survey, explain = (min(costs) for costs in zip(*turns, strict=True))
    return [
        name,
        f"{peer.seconds:.2f} s, {peer.megabytes:.0f} MB",
        f"{1000 * fold.seconds:.0f} ms, {fold.megabytes:.0f} MB",
        f"{peer.seconds / fold.seconds:.0f}×",
        f"{1000 * reading.seconds:.0f} ms",
        f"{fold.seconds / two.seconds:.2f}×",
        f"{survey.seconds / fold.seconds:.1f}",
        f"{explain.seconds / fold.seconds:.1f}",
    ]


def real_programs(choice: list[str]) -> Path:
    """What the selector gets: the programs after LLVM's passes."""
    compiled, passed = WORK / "compiled", WORK / "passed"
    passed.mkdir(parents=True, exist_ok=True)
    for old in [*compiled.glob("*.ll"), *passed.glob("*.ll")]:
        old.unlink()
    subprocess.run([TOOLS / "real_programs.py", compiled, "--mcpu", "fiji", *choice], check=True)
    for file in compiled.glob("*.ll"):
        subprocess.run([*LLC, "-stop-before=amdgpu-isel", file, "-o", passed / file.name], check=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--hashcat", help="as for real_programs.py")
    parser.add_argument("--darktable", help="as for real_programs.py")
    args = parser.parse_args()
    inputs = {"real programs": real_programs([f"--{name}={it}" for name in ("hashcat", "darktable") if (it := getattr(args, name))])}
    makers = {"libclc": [f"{TOOLS}/library_slice.sh", LIBCLC], "returns": [f"{TOOLS}/generate.py", "returns", "300", "1"]}
    for name, command in makers.items():
        inputs[name] = WORK / f"{name}.ll"
        inputs[name].write_bytes(subprocess.check_output(command))
    print(f"| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}")
    for name, path in [*inputs.items(), *((path.name, path) for path in args.paths)]:
        print(f"| {' | '.join(row(name, path, args.rounds))} |", flush=True)


if __name__ == "__main__":
    main()
