#!/usr/bin/env python3
"""Scores `bitdag rename-subregs` against llc on seeded random functions.

Fails if fewer than 99% agree up to register numbering, or if llc refuses an output of bitdag's.
A function on which llc crashes counts as a disagreement. Rare outcomes are listed with their seeds.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Callable

import random_mir

LLC = {"22": "llc-22", "19": "llc-19", "pre-fix": "llc-14"}
BATCH = 50


def each(command: list[str], functions: list[str]) -> list[str | None]:
    """The command's output for each function, or None where it fails."""
    done = subprocess.run(command, input="".join(functions), capture_output=True, text=True, check=False)
    # bitdag exits with 1 when it reports a fault.
    if done.returncode == 0 or "fault: unrecorded-lanes" in done.stderr:
        outputs = re.findall(r"^---\nname:.*?^\.\.\.\n", done.stdout, re.MULTILINE | re.DOTALL)
        assert len(outputs) == len(functions), done.stdout
        return list(outputs)
    if len(functions) == 1:
        return [None]
    half = len(functions) // 2
    return each(command, functions[:half]) + each(command, functions[half:])


def batched(command: list[str], functions: list[str]) -> list[str | None]:
    starts = range(0, len(functions), BATCH)
    return [output for start in starts for output in each(command, functions[start : start + BATCH])]


def exact(mir: str) -> str:
    """The labels and instructions, with each register's class at every mention."""
    classes = dict(re.findall(r"id: (\d+), class: (\w+)", mir) + re.findall(r"%(\d+)[.\w]*:(\w+)", mir))
    lines = [line.strip() for line in mir.split("\nbody:")[1].splitlines()[1:]]
    body = "\n".join(line for line in lines if line and not line.startswith(("successors:", "liveins:")))
    return re.sub(r"%(\d+)([.\w]*)(:\w+)?", lambda m: f"%{m[1]}{m[2]}:{classes.get(m[1])}", body)


def renumbered(mir: str) -> str:
    numbers: dict[str, int] = {}
    return re.sub(r"%\d+", lambda m: f"%{numbers.setdefault(m[0], len(numbers))}", exact(mir))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bitdag", default="target/release/bitdag")
    parser.add_argument("--llvm", choices=LLC, default="22")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    def llc(pass_name: str, functions: list[str]) -> list[str | None]:
        flags = ["-mtriple=amdgcn", "-mcpu=gfx900", f"-run-pass={pass_name}", "-x", "mir", "-o", "-"]
        return batched([LLC[args.llvm], *flags], functions)

    seeds = range(args.seed, args.seed + args.count)
    inputs = [random_mir.function(seed) for seed in seeds]
    theirs = llc("rename-independent-subregs", inputs)
    ours = batched([args.bitdag, "rename-subregs", "--llvm", args.llvm, "-"], inputs)
    reread = llc("none", [output or "---\nname: refused\nbody: bad\n...\n" for output in ours])

    def report(label: str, holds: Callable[[int], bool]) -> int:
        found = [seed for index, seed in enumerate(seeds) if holds(index)]
        print(f"{len(found):6} {label}", *(found[:20] if len(found) < args.count / 10 else []))
        return len(found)

    def differs(index: int, form: Callable[[str], str]) -> bool:
        mine, real = ours[index], theirs[index]
        return real is not None and (mine is None or form(mine) != form(real))

    def count(pattern: str, mir: str | None) -> int:
        return len(set(re.findall(pattern, mir or "")))

    print(f"{args.count:6} functions, against {LLC[args.llvm]}")
    report("in which llc splits a register", lambda i: count(r"%\d+", theirs[i]) > count(r"%\d+", inputs[i]))
    report(
        "in which it inserts a def",
        lambda i: (theirs[i] or "").count("= IMPLICIT_DEF") > inputs[i].count("= IMPLICIT_DEF"),
    )
    unanswered = report("on which llc fails", lambda i: theirs[i] is None)
    report("differ in text", lambda i: differs(i, exact))
    different = report("differ in more than numbering", lambda i: differs(i, renumbered))
    suspects = [index for index in range(args.count) if differs(index, renumbered)]
    invalid = {index for index in suspects if llc("none", [theirs[index] or ""]) == [None]}
    report("of those, where llc refuses its own output", lambda i: i in invalid)
    refused = report("outputs of bitdag refused by llc", lambda i: reread[i] is None)
    return int(100 * (unanswered + different) > args.count or refused > 0)


if __name__ == "__main__":
    sys.exit(main())
