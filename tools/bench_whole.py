#!/usr/bin/env python3
"""Time the whole of a user's wait, with default flags, beside llc-22.

    bench_whole.py [--rounds N] [--mcpu CPU] [LIT_FOLDER...]

It runs `bitdag fold` on real programs, beside all of llc and beside llc's IR passes alone. For each folder of lit tests it
runs `bitdag compare --changed`, beside the llc of each RUN line that bitdag answers for. Times are CPU time on one core, with
that of children. The sides take turns, and each has the best of its runs. All of llc runs once.
"""

import argparse
import json
import os
import resource
import shlex
import subprocess
from pathlib import Path

from bench import BITDAG, TOOLS, WORK

# Commands that run one after the other.
Job = list[list[str]]


def cpu_seconds(commands: Job) -> float:
    def so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start = so_far()
    for command in commands:
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        # A lit test may be from another release than llc, so the other commands may fail on a few.
        if command[:2] == [BITDAG, "fold"]:
            done.check_returncode()
    return so_far() - start


def best_of(rounds: int, jobs: list[Job]) -> list[float]:
    turns = [[cpu_seconds(job) for job in jobs] for _ in range(rounds)]
    return [min(times) for times in zip(*turns, strict=True)]


def real_programs(cpu: str, rounds: int) -> None:
    folder = WORK / cpu
    subprocess.run([TOOLS / "real_programs.py", folder, "--mcpu", cpu], check=True)
    print("| Programs | All of llc | llc's IR passes | `fold` | `fold` ÷ passes | llc ÷ `fold` |\n|---|---|---|---|---|---|")
    for name, pattern in (("hashcat and darktable", "*.ll"), ("darktable alone", "darktable-*.ll")):
        files = [str(file) for file in sorted(folder.glob(pattern))]
        llc = [["llc-22", file, "-o", "-"] for file in files]
        passes, fold = best_of(rounds, [[[*command, "-stop-before=amdgpu-isel"] for command in llc], [[BITDAG, "fold", *files]]])
        whole = cpu_seconds(llc)
        print(f"| {name} | {whole:.1f} s | {passes:.2f} s | {fold:.2f} s | {fold / passes:.2f} | {whole / fold:.1f} |", flush=True)


def lit_folder(folder: Path, rounds: int) -> None:
    report = json.loads(subprocess.run([BITDAG, "compare", folder, "--format=json"], capture_output=True, check=False).stdout)
    lines = {(function["file"], function["flags"]) for function in report["functions"] if "run" in function}
    llc = cpu_seconds([["llc-22", *shlex.split(flags), file, "-o", "-"] for file, flags in lines])
    [own] = best_of(rounds, [[[BITDAG, "compare", str(folder), "--changed"]]])
    print(f"{folder.name}: llc takes {llc:.1f} s for {len(lines)} RUN lines, and `compare --changed` {own:.2f} s, or {own / llc:.1%} of that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--mcpu", default="gfx900")
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
    real_programs(args.mcpu, args.rounds)
    for folder in args.folders:
        lit_folder(folder, args.rounds)


if __name__ == "__main__":
    main()
