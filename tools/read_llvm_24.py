#!/usr/bin/env python3
"""Give bitdag each file as LLVM 24 prints it for its selector, with both spellings of the triple.

    read_llvm_24.py PATH... --mcpu gfx900 [--at-least 90]

It fails unless every module is read, with one answer for both. It also holds that answer against what
LLVM 24 selects. Files that LLVM 24 refuses are left out and counted. See llvm_accesses.py for LLVM24_DIR.
Set BITDAG to the binary (default: target/release/bitdag).
"""
from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
import llvm_accesses  # noqa: E402
from llvm_accesses import Access, Refused, output_of, read_mir  # noqa: E402

MACHINE_CODE = re.compile(r"^# Machine code for .*?^# End machine code", re.M | re.S)
TRIPLE = re.compile(r'^(target triple = ")[^-"]*', re.M)


def tally(accesses: list[Access]) -> Counter[tuple[object, ...]]:
    return Counter((a["kind"], a["bytes"], a["form"], a["imm"]) for a in accesses if a.get("space", "private") == "private")


def check(file: str, cpu: str, show: bool) -> Counter[str]:
    flags = "print-isel-input,print-module-scope,print-after-isel"
    try:
        printed = output_of([sys.executable, llvm_accesses.__file__, "--run-24", file, cpu, "", "2", flags]).stderr
    except Refused:
        return Counter(refused=1)
    if "; ModuleID" not in printed:
        return Counter(refused=1)
    module = "; ModuleID" + re.split(r"^(?:error:|warning:|# )", printed.rsplit("; ModuleID", 1)[1], flags=re.M)[0]
    answers = []
    for architecture, cpu_flag in (("amdgcn", [f"-mcpu={cpu}"]), (f"amdgpu{cpu[3:-2]}.{cpu[-2:]}", [])):
        command = [os.environ.get("BITDAG", "target/release/bitdag"), "fold", "-", "--llvm=24", "--no-passes", "--format=json"]
        done = subprocess.run(command + cpu_flag, input=TRIPLE.sub(rf"\g<1>{architecture}", module),
                              capture_output=True, text=True)
        if done.returncode:
            print(f"{file} is not read as {architecture}: {done.stderr[:300]}")
            return Counter(modules=1, unread=1)
        answers.append(json.loads(done.stdout))
    count = Counter(modules=1, unread=int(answers[0] != answers[1]))
    wanted = read_mir("\n".join(MACHINE_CODE.findall(printed)), module)
    for function in answers[0]["functions"]:
        ours, theirs = tally(function["accesses"]), tally(wanted.get(function["name"], []))
        count["functions"] += bool(ours or theirs)
        count["differing"] += ours != theirs
        if ours != theirs and show:
            print(f"{file} @{function['name']}: only LLVM {list(theirs - ours)[:3]}, only bitdag {list(ours - theirs)[:3]}")
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--mcpu", required=True, help="a gfx number")
    parser.add_argument("--at-least", type=float, default=0, help="percent of functions")
    parser.add_argument("--show", action="store_true", help="print the functions that differ")
    args = parser.parse_args()
    files = [str(f) for p in args.paths for f in (sorted(p.rglob("*.ll")) if p.is_dir() else [p])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        total = sum(pool.map(lambda file: check(file, args.mcpu, args.show), files), Counter[str]())
    score = 100 * (1 - total["differing"] / total["functions"]) if total["functions"] else 0.0
    print(f"{total['modules'] - total['unread']} of {total['modules']} modules read; LLVM 24 refused {total['refused']}; "
          f"{score:.2f}% of {total['functions']} functions agree")
    return 0 if total["modules"] and not total["unread"] and score >= args.at_least else 1


if __name__ == "__main__":
    sys.exit(main())
