#!/usr/bin/env python3
"""Scores `bitdag explain LOG` against what LLVM 24 goes on to select: explain_agree.py FILE.ll --mcpu fiji,gfx1100

Each load and store counts by its space, its form and its immediate. It needs LLVM24_DIR, as llvm_accesses.py explains.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from llvm_accesses import select

BITDAG = os.environ.get("BITDAG", "target/release/bitdag")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--mcpu", required=True)
    parser.add_argument("--at-least", type=float, default=0, help="the least percentage of accesses that agree")
    args = parser.parse_args()

    ours: Counter[tuple[object, ...]] = Counter()
    theirs: Counter[tuple[object, ...]] = Counter()
    for cpu in args.mcpu.split(","):
        logging = [sys.executable, str(Path(__file__).with_name("llvm_accesses.py")), args.file, "--mcpu", cpu, "--llvm", "24", "--log"]
        log = subprocess.run(logging, capture_output=True, check=True).stdout
        explaining = [BITDAG, "explain", "-", "--mcpu", cpu, "--llvm=24", "--format", "json"]
        explained = subprocess.run(explaining, input=log, capture_output=True, check=True)
        for function in json.loads(explained.stdout)["functions"]:
            ours.update((cpu, function["name"], it["space"], it["form"], it["imm"]) for group in function["groups"] for it in group["accesses"])
        for name, accesses in select(args.file, cpu, llvm=24, spaces=["all"]).items():
            theirs.update((cpu, name, it["space"], it["form"], it["imm"]) for it in accesses if it["space"] != "buffer")
    agreeing = 100 * (ours & theirs).total() / max(ours.total(), theirs.total())
    print(f"explain: {agreeing:.1f}% of {theirs.total()} accesses of {args.file} agree")
    for only_ours, only_theirs in list(zip(sorted(ours - theirs), sorted(theirs - ours)))[:3]:
        print(f"  bitdag {only_ours}, LLVM {only_theirs}")
    return int(agreeing < args.at_least)


if __name__ == "__main__":
    sys.exit(main())
