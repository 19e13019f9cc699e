#!/usr/bin/env python3
"""Hold the assembly and CHECK readers of `bitdag diff` against llc-22's own machine IR.

    readers_agree.py PATH... --mcpu tahiti,gfx1100 [--all-spaces] [--at-least 100]

Each file is compiled to assembly, and to the last MIR before it, whose memory operands say which
accesses are private and which are spills. The assembly is read as it is, and again as the CHECK lines
that an update script would make of it. A function agrees when `diff` finds no change from the MIR.
Set BITDAG to the binary (default: target/release/bitdag).
"""
from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True
from llvm_accesses import OTHER, SPACES, Access, Refused, immediate_of, llc, other_access, output_of  # noqa: E402

ACCESS = re.compile(r"\b((?:BUFFER|SCRATCH)_(LOAD|STORE)_\w+) (.*?) :: \((.*addrspace 5)\)")
SPILL_SLOT = re.compile(r"- \{ id: (\d+),(?: name: '',)? type: spill-slot")
SIZES = {"BYTE": 1, "SHORT": 2, "DWORDX2": 8, "DWORDX3": 12, "DWORDX4": 16, "DWORD": 4}
FUNCTION = re.compile(r"^(\S+):[ \t]*; @.*\n((?s:.*?))^\.Lfunc_end", re.M)


def private_accesses(function: str) -> list[Access]:
    head, _, body = function.partition("\nbody:")
    fixed, _, stack = head.partition("\nstack:")
    spills = {f"%{kind}.{slot}" for kind, text in (("fixed-stack", fixed), ("stack", stack))
              for slot in SPILL_SLOT.findall(text)}
    return [{"kind": kind.lower(), "bytes": next(n for word, n in SIZES.items() if word in opcode),
             "form": "mubuf" if opcode.startswith("BUFFER") else "scratch", "imm": immediate_of(opcode, operands)}
            for opcode, kind, operands, memory in ACCESS.findall(body)
            if not spills & set(re.findall(r"%[\w-]+\.\d+", memory))]


def other_accesses(function: str, cpu: str) -> list[Access]:
    """Assembly has each half of a `ds2` apart."""
    found: list[Access] = []
    for opcode, operands, memory in OTHER.findall(function):
        access = None if "addrspace 5" in memory else other_access(opcode, operands, memory, cpu)
        if access and access["form"] == "ds2":
            half, counts = access["bytes"] // 2, re.findall(r", (-?\d+)(?=,)", operands)[-3:-1]
            unit = half * (64 if "ST64" in opcode else 1)
            found += [{**access, "bytes": half, "imm": (int(count) & 255) * unit} for count in counts]
        elif access:
            found.append(access)
    return [{key: value for key, value in access.items() if key != "origin"} for access in found]


def as_lit_test(assembly: str, cpu: str) -> str:
    lines = [f"; RUN: llc -mtriple=amdgcn -mcpu={cpu} < %s | FileCheck -check-prefixes=GCN,OWN %s"]
    for name, body in FUNCTION.findall(assembly):
        lines.append(f"; GCN-LABEL: {name}:")
        lines += [f"; OWN-NEXT:    {' '.join(line.split())}" for line in body.splitlines() if line.strip()]
    return "\n".join(lines) + "\n"


def compare(file: str, cpu: str, all_spaces: bool) -> Counter[str]:
    # A run that stops early would not know which registers its callees use.
    command = [*llc(file, cpu, 2, ""), "-enable-ipra=0"]
    try:
        assembly, mir = (output_of(command + stop).stdout for stop in ([], ["-stop-after=branch-relaxation"]))
    except Refused:
        return Counter()
    parts = re.split(r"^name: +(.*)\n", mir, flags=re.M)
    functions = [{"name": name.strip("'"), "spaces": list(set(SPACES.values())),
                  "accesses": private_accesses(text) + (other_accesses(text, cpu) if all_spaces else [])}
                 for name, text in zip(parts[1::2], parts[2::2], strict=True) if name != "''"]
    count: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mir.json").write_text(json.dumps({"schema": 1, "functions": functions}))
        for name, text, flags in (("a.s", assembly, []), ("a.ll", as_lit_test(assembly, cpu), ["--check-prefix=OWN"])):
            Path(folder, name).write_text(text)
            done = subprocess.run([os.environ.get("BITDAG", "target/release/bitdag"), "diff", f"{folder}/mir.json",
                                   f"{folder}/{name}", "--format=json", f"-mcpu={cpu}", *flags,
                                   f"--space={'all' if all_spaces else 'private'}"], capture_output=True, text=True)
            found = {row["name"]: row for row in json.loads(done.stdout or '{"functions": []}')["functions"]}
            for function in functions:
                row = found.get(function["name"], {"changes": function["accesses"]})
                count["functions"] += bool(function["accesses"] or row["changes"])
                count["accesses"] += len(function["accesses"])
                if row["changes"]:
                    count["differing"] += 1
                    print(f"{file} {cpu} {name} @{function['name']}: {row['changes'][0]}")
    return count


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--mcpu", required=True, type=lambda text: text.split(","))
    parser.add_argument("--at-least", type=float, default=100, help="percent of functions")
    parser.add_argument("--all-spaces", action="store_true", help="and not private memory alone")
    args = parser.parse_args()
    files = [str(f) for p in args.paths for f in (sorted(p.rglob("*.ll")) if p.is_dir() else [p])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(compare, file, cpu, args.all_spaces) for file in files for cpu in args.mcpu]
    total = sum((job.result() for job in jobs), Counter[str]())
    score = 100 * (1 - total["differing"] / total["functions"]) if total["functions"] else 0.0
    print(f"{score:.2f}% of {total['functions']} readings of a function agree ({total['accesses']} accesses)")
    return 0 if score >= args.at_least else 1


if __name__ == "__main__":
    sys.exit(main())
