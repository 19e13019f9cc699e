#!/usr/bin/env python3
"""Has LLVM log generated functions for X86, AArch64 or RISC-V, and `bitdag verify` check each log.

    hunt_targets.py aarch64 scalars vectors --count 2000 --llvm 14

The IR and the log of each alarm are kept. It needs LLVMLITE_DIR, as target_log.py explains.
"""

import argparse
import itertools
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cpu_targets import TARGETS, Target, for_llvm_14, portable_function
from generate_integers import FAMILIES

BATCH = 100


def hunt(ir: Path, target: Target, llvm: int) -> tuple[Counter[str], Counter[str]]:
    """The counts of a file's blocks, and of what stops them."""
    log, is_whole = target.log(ir, llvm)
    report = target.verify(log)
    counts = Counter(blocks=report["blocks"], checked=report["checked"], faulty=report["faulty"], stopped=int(not is_whole))
    for fault in report["faults"]:
        print(f"alarm: bitdag verify {log} -mtriple={target.triple} --function {fault['function']}")
    for suffix in [".o"] + [".ll", ".log"] * (not report["faulty"]):
        ir.with_suffix(suffix).unlink(missing_ok=True)
    return counts, Counter({it["node"]: it["blocks"] for it in report["not_checked"]})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("families", nargs="+", choices=FAMILIES)
    parser.add_argument("--count", type=int, default=500, help="the functions of each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--llvm", type=int, default=22)
    parser.add_argument("--folder", type=Path, default=Path("target/hunt"))
    parser.add_argument("--at-least", type=float, default=0, help="the least percentage of blocks that are checked")
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)

    def batch(start: tuple[str, int], target: Target) -> tuple[Counter[str], Counter[str]]:
        family, first = start
        text = "\n".join(portable_function(family, args.seed, index) for index in range(first, min(first + BATCH, args.count)))
        ir = args.folder / f"{args.target}-{args.llvm}-{family}-{args.seed}-{first}.ll"
        ir.write_text(for_llvm_14(text) if args.llvm == 14 else text)
        return hunt(ir, target, args.llvm)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parts = list(pool.map(batch, itertools.product(args.families, range(0, args.count, BATCH)), itertools.cycle(TARGETS[args.target])))
    counts, obstacles = (sum(column, Counter[str]()) for column in zip(*parts))
    checked = 100 * counts["checked"] / counts["blocks"]
    print(f"{args.target}: {checked:.1f}% of {counts['blocks']} blocks are checked, and {counts['faulty']} raise an alarm; "
          f"LLVM {args.llvm} stopped early in {counts['stopped']} of {len(parts)} files")
    print(f"{args.target}: not checked: {dict(obstacles.most_common(12))}")
    return int(bool(counts["faulty"] or checked < args.at_least))


if __name__ == "__main__":
    sys.exit(main())
