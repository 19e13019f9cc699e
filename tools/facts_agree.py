#!/usr/bin/env python3
"""Scores `bitdag facts` against LLVM on a file of graphs, and its two precisions against each other.

Fails if too few lines equal LLVM's, if `best` ever knows less than `llvm`, or if it knows more too seldom.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path


def facts(command: list[str], graphs: str) -> list[str]:
    return subprocess.run(command, input=graphs, capture_output=True, text=True, check=True).stdout.splitlines()


def knows_all_of(line: str, other: str) -> bool:
    (_, bits, signs), (_, other_bits, other_signs) = line.split(), other.split()
    return int(signs) >= int(other_signs) and all(b in ("?", a) for a, b in zip(bits, other_bits, strict=True))


def show_differences(graphs: str, ours: list[str], theirs: list[str], most: int) -> None:
    """Prints the first node that differs in each graph, after its operands."""
    position = 0
    for graph in graphs.split("\n\n"):
        lines = graph.strip().splitlines()
        answers = {line.split(":")[0]: (line, ours[position + i], theirs[position + i]) for i, line in enumerate(lines)}
        position += len(lines)
        wrong = next((answer for answer in answers.values() if answer[1] != answer[2]), None)
        if wrong and most > 0:
            most -= 1
            for name in dict.fromkeys(re.findall(r"\bt[1-9]\d*", wrong[0])[1:]):
                print(f"    {answers[name][0]} ; {answers[name][2]}")
            print(f"{wrong[0]}\n  bitdag {wrong[1]}\n  LLVM   {wrong[2]}\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", type=Path)
    parser.add_argument("--bitdag", default="target/release/bitdag")
    parser.add_argument("--oracle", default="target/dag_facts")
    parser.add_argument("--mtriple", default="amdgcn--")
    parser.add_argument("--equal", type=float, default=99.9, help="the least percentage of lines equal to LLVM's")
    parser.add_argument("--sharper", type=float, default=4, help="the least percentage where best knows more")
    parser.add_argument("--show", type=int, default=0, help="how many differences to print")
    args = parser.parse_args()

    graphs = args.graphs.read_text()
    theirs = facts([args.oracle, args.mtriple], graphs)
    ours = facts([args.bitdag, "facts", "--mtriple", args.mtriple, "-"], graphs)
    best = facts([args.bitdag, "facts", "--precision", "best", "--mtriple", args.mtriple, "-"], graphs)
    show_differences(graphs, ours, theirs, args.show)

    differing = sum(a != b for a, b in zip(ours, theirs, strict=True))
    equal = 100 - 100 * differing / len(theirs)
    sharper = 100 * sum(a.count("?") < b.count("?") for a, b in zip(best, ours, strict=True)) / len(ours)
    either = 100 * sum(a != b for a, b in zip(best, ours, strict=True)) / len(ours)
    worse = sum(not knows_all_of(a, b) for a, b in zip(best, ours, strict=True))
    print(
        f"{args.graphs.name}, {args.mtriple}: {differing} of {len(theirs)} lines differ from LLVM ({equal:.3f}% equal); "
        f"best knows more bits on {sharper:.1f}%, more bits or sign bits on {either:.1f}%, less on {worse}"
    )
    return int(equal < args.equal or either < args.sharper or worse > 0)


if __name__ == "__main__":
    sys.exit(main())
