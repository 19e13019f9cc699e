#!/usr/bin/env python3
"""List the private-memory accesses that a real LLVM selects for an IR file.

    llvm_accesses.py FILE.ll --mcpu fiji [-O 2] [--mattr +x] [--llvm 22|24]

Prints the JSON of `bitdag fold --format json` (see docs/formats.md), as far as
machine IR shows it.

--llvm 22  Debian's llc-22, instruction selection alone. It has no sret fix.
--llvm 24  The AMDGPU back end in the `triton==3.9.0` wheel, which has the
           merged fix. It runs LLVM's IR passes first and knows only -O0 and
           -O3, so trust it for return stores. Install it with
           `pip install --no-deps --target DIR triton==3.9.0`; set LLVM24_DIR=DIR.
"""
from __future__ import annotations

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

Access = dict[str, Any]

FUNCTION = re.compile(r"^name:\s+(.*)$|^# Machine code for function (.*): \w")
ACCESS = re.compile(r"\b((?:BUFFER|SCRATCH)_(LOAD|STORE)_\w+) (.*?) :: \((.*addrspace 5)\)")
VOID = re.compile(r'^define [^@]*\bvoid\s+@"?([^"(]+)', re.M)
RETURNS_IN_REGISTERS = re.compile(r"\bSI_RETURN\w* .*\$[vs]gpr")
BYTES = {"BYTE": 1, "SHORT": 2, "DWORDX2": 8, "DWORDX3": 12, "DWORDX4": 16, "DWORD": 4}


class Refused(Exception):
    """LLVM did not accept the file."""


def origin_of(kind: str, memory: str) -> str:
    """Whose access this is, read from the memory operand."""
    if re.search(r"(into|from) (%ir|`|@)", memory):
        return "ir"
    if re.search(r"(into|from) (%stack|%fixed-stack|stack)", memory) or kind == "load":
        return "frame"
    return "return"


def immediate_of(opcode: str, operands: str) -> int:
    # The offset precedes the cache policy, and for MUBUF the swizzle flag too.
    numbers = [int(o) for o in operands.split(", ") if re.fullmatch(r"-?\d+", o)]
    return numbers[-3] if opcode.startswith("BUFFER") else numbers[-2]


def read_mir(mir: str, ir: str) -> dict[str, list[Access]]:
    functions: dict[str, list[Access]] = {}
    accesses: list[Access] = []
    name, not_demoted = "", set(VOID.findall(ir))
    for line in mir.splitlines():
        if start := FUNCTION.match(line):
            name = (start[1] or start[2]).strip("'\"")
            accesses = functions[name] = []
        elif RETURNS_IN_REGISTERS.search(line):
            not_demoted.add(name)
        elif access := ACCESS.search(line):
            opcode, kind, operands, memory = access.groups()
            accesses.append({
                "kind": kind.lower(),
                "origin": origin_of(kind.lower(), memory),
                "bytes": next(n for word, n in BYTES.items() if word in opcode),
                "form": "mubuf" if opcode.startswith("BUFFER") else "scratch",
                "imm": immediate_of(opcode, operands),
            })
    # A merged stack store loses its memory operand, and so looks like a return store.
    for name in not_demoted & functions.keys():
        for stored in functions[name]:
            if stored["origin"] == "return":
                stored["origin"] = "frame"
    return functions


def select(file: str, mcpu: str, opt: int = 2, mattr: str = "", llvm: int = 22) -> dict[str, list[Access]]:
    """Accesses by function name."""
    ir = Path(file).read_text(errors="replace")
    if llvm == 22:
        own_triple = re.search(r'^target triple = "amdgcn', ir, re.M)
        command = ["llc-22", f"-mcpu={mcpu}", f"-mattr={mattr}", f"-O{opt}", "-global-isel=0", "-o", "-",
                   "-start-before=amdgpu-isel", "-stop-after=amdgpu-isel", file]
        command += [] if own_triple else ["-mtriple=amdgcn"]
    else:
        command = [sys.executable, __file__, "--run-24", file, mcpu, mattr, str(opt)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Refused(done.stderr[:400])
    return read_mir(done.stdout if llvm == 22 else done.stderr, ir)


def run_24(file: str, mcpu: str, mattr: str, opt: str) -> int:
    """Compile in this process; the back end prints machine IR to standard error."""
    class Options(ctypes.Structure):
        _fields_ = ([("version", ctypes.c_uint32)]
                    + [(f"text{i}", ctypes.c_char_p) for i in range(6)]
                    + [(f"switch{i}", ctypes.c_uint8) for i in range(5)])

    library = ctypes.CDLL(os.environ["LLVM24_DIR"] + "/triton/backends/amd/lib/libtriton_amd_codegen.so")
    options = Options(1, b"amdgcn--", mcpu.encode(), mattr.encode(), b"", b"print-after-isel", b"", 0, opt == "0")
    text = Path(file).read_bytes()
    assembly, size, error = ctypes.c_void_p(), ctypes.c_size_t(), ctypes.c_char_p()
    status = library.triton_amdgpu_compile(
        text, ctypes.c_size_t(len(text)), *map(ctypes.byref, (options, assembly, size, error)))
    if status:
        print((error.value or b"").decode(), file=sys.stderr)
    return int(status)


def main() -> int:
    if sys.argv[1:2] == ["--run-24"]:
        return run_24(*sys.argv[2:])
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file")
    parser.add_argument("--mcpu", required=True)
    parser.add_argument("--mattr", default="")
    parser.add_argument("-O", type=int, default=2)
    parser.add_argument("--llvm", type=int, choices=(22, 24), default=22)
    args = parser.parse_args()
    try:
        functions = select(args.file, args.mcpu, args.O, args.mattr, args.llvm)
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        return 2
    rows = [{"file": args.file, "name": name, "accesses": accesses} for name, accesses in functions.items()]
    print(json.dumps({"schema": 1, "functions": rows}, indent=1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
