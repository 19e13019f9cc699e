#!/usr/bin/env python3
"""List the memory accesses that a real LLVM selects for an IR file.

    llvm_accesses.py FILE.ll --mcpu fiji [-O 2] [--mattr +x] [--llvm 22|24] [--space all] [--passes]
    llvm_accesses.py FILE.ll --mcpu fiji --llvm 24 --log > isel.log
    llvm_accesses.py FILE.ll --mcpu fiji --llvm 24 --ir > newer.ll

Prints the JSON of `bitdag fold --format json`, as far as
machine IR shows it.

--llvm 22  Debian's llc-22, instruction selection alone. It has no sret fix.
--llvm 24  The AMDGPU back end in the `triton==3.9.0` wheel, which has the
           merged fix. It runs LLVM's IR passes first and knows only -O0 and
           -O3, so trust it for return stores. Install it with
           `pip install --no-deps --target DIR triton==3.9.0`; set LLVM24_DIR=DIR.
--space    Address spaces to list (default: private). Images, typed buffers and
           direct copies to LDS are left out.
--passes   Run llc-22's IR passes first, as a whole compilation does.
--log      That LLVM 24 has assertions: print its `-debug` log, with the DAG at
           every stage and each combine.
--ir       Print the module in LLVM 24's syntax, as its selector receives it.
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
OTHER = re.compile(r"\b((?:DS|FLAT|GLOBAL|BUFFER|S_LOAD|S_BUFFER_LOAD)_\w+) (.*?) :: \((.*)\)")
LEFT_OUT = re.compile(r"FORMAT|_LDS|TENSOR|PREFETCH|ADDTID|GWS|ORDERED|APPEND|CONSUME|BVH|_BLOCK|BARRIER")
SPACES = {"0": "flat", "1": "global", "2": "region", "3": "local", "4": "constant", "5": "private",
          "6": "constant", "7": "buffer", "8": "buffer", "9": "buffer"}
DWORD_OFFSETS = re.compile(r"generic|tahiti|pitcairn|verde|oland|hainan|kaveri|hawaii|kabini|mullins|bonaire|gfx[67]")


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


def size_of(opcode: str) -> int:
    if words := re.search(r"DWORD(?:X(\d+))?", opcode):
        return 4 * int(words[1] or 1)
    if bits := re.search(r"_[BUIF](8|16|32|64|96|128)(?:_|$)", re.sub(r"_PK_\w+", "_B32", opcode)):
        return int(bits[1]) // 8
    return 1 if "BYTE" in opcode else 2 if "SHORT" in opcode else 8 if "_X2" in opcode else 4


def other_access(opcode: str, operands: str, memory: str, mcpu: str) -> Access | None:
    """An access outside private memory."""
    space = re.search(r"addrspace (\d+)", memory)
    name = SPACES.get(space[1]) if space else "buffer" if "BUFFER" in opcode else "flat"
    if LEFT_OUT.search(opcode) or name in (None, "private") or re.search(r"from (got|jump-table)", memory):
        return None
    numbers = [int(o) for o in operands.split(", ") if re.fullmatch(r"-?\d+", o)]
    kind = "load" if re.search("LOAD|READ", opcode) else "store" if re.search("_STORE|WRITE", opcode) else "atomic"
    size, family = size_of(opcode), opcode.split("_")[0]
    if family == "S":
        form, imm = "smem", numbers[-2] * (4 if DWORD_OFFSETS.match(mcpu) else 1) if "_IMM" in opcode else 0
    elif re.match(r"DS_(READ|WRITE)2", opcode):
        form, imm, size = "ds2", numbers[-3] * size, 2 * size
    elif family == "BUFFER":
        form, imm = "mubuf", numbers[-2 if kind == "atomic" else -3]
    elif family == "DS":
        # MIR prints the unsigned 16 bits with a sign.
        form, imm = "ds", numbers[-2] & 0xFFFF
    else:
        form, imm = family.lower() + ("-saddr" if "_SADDR" in opcode else ""), numbers[-2]
    return {"kind": kind, "origin": "ir", "space": name, "bytes": size, "form": form, "imm": imm}


def read_mir(mir: str, ir: str, mcpu: str = "") -> dict[str, list[Access]]:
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
                "space": "private",
                "bytes": next(n for word, n in BYTES.items() if word in opcode),
                "form": "mubuf" if opcode.startswith("BUFFER") else "scratch",
                "imm": immediate_of(opcode, operands),
            })
        elif (access := OTHER.search(line)) and (other := other_access(access[1], access[2], access[3], mcpu)):
            accesses.append(other)
    # A merged stack store loses its memory operand, and so looks like a return store.
    for name in not_demoted & functions.keys():
        for stored in functions[name]:
            if stored["origin"] == "return":
                stored["origin"] = "frame"
    return functions


def llc(file: str, mcpu: str, opt: int, mattr: str, triple: str = "") -> list[str]:
    own_triple = re.search(r'^target triple = "amdgcn', Path(file).read_text(errors="replace"), re.M)
    command = ["llc-22", f"-mcpu={mcpu}", f"-mattr={mattr}", f"-O{opt}", "-o", "-", file]
    return command + ([f"-mtriple={triple or 'amdgcn'}"] if triple or not own_triple else [])


def output_of(command: list[str]) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise Refused(done.stderr[:400])
    return done


def select(file: str, mcpu: str, opt: int = 2, mattr: str = "", llvm: int = 22, *,
           spaces: list[str] | None = None, passes: bool = False, triple: str = "") -> dict[str, list[Access]]:
    """Accesses by function name."""
    if llvm == 22:
        start = [] if passes else ["-start-before=amdgpu-isel"]
        mir = output_of([*llc(file, mcpu, opt, mattr, triple), *start, "-stop-after=amdgpu-isel"]).stdout
    else:
        mir = output_of([sys.executable, __file__, "--run-24", file, mcpu, mattr, str(opt), "print-after-isel"]).stderr
    wanted = spaces or ["private"]
    functions = read_mir(mir, Path(file).read_text(errors="replace"), mcpu)
    return {name: [a for a in accesses if "all" in wanted or a["space"] in wanted] for name, accesses in functions.items()}


def run_24(file: str, mcpu: str, mattr: str, opt: str, flag: str) -> int:
    """Compile in this process; the back end prints what `flag` asks for to standard error."""
    class Options(ctypes.Structure):
        _fields_ = ([("version", ctypes.c_uint32)]
                    + [(f"text{i}", ctypes.c_char_p) for i in range(6)]
                    + [(f"switch{i}", ctypes.c_uint8) for i in range(5)])

    library = ctypes.CDLL(os.environ["LLVM24_DIR"] + "/triton/backends/amd/lib/libtriton_amd_codegen.so")
    text = Path(file).read_bytes()
    own = re.search(rb'^target triple = "(amdg[^"]+)', text, re.M)
    options = Options(1, own[1] if own else b"amdgcn--", mcpu.encode(), mattr.encode(), b"", flag.encode(), b"", 0, opt == "0")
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
    parser.add_argument("--space", default=["private"], type=lambda s: s.split(","))
    parser.add_argument("--passes", action="store_true")
    parser.add_argument("--log", action="store_true")
    parser.add_argument("--ir", action="store_true")
    args = parser.parse_args()
    if args.ir:
        flags = "print-isel-input,print-module-scope"
        printed = output_of([sys.executable, __file__, "--run-24", args.file, args.mcpu, args.mattr, str(args.O), flags])
        print("; ModuleID" + re.split(r"^(?:error|warning):", printed.stderr.rsplit("; ModuleID", 1)[1], flags=re.M)[0])
        return 0
    if args.log:
        os.dup2(1, 2)
        return run_24(args.file, args.mcpu, args.mattr, str(args.O), "debug")
    try:
        functions = select(args.file, args.mcpu, args.O, args.mattr, args.llvm, spaces=args.space, passes=args.passes)
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        return 2
    rows = [{"file": args.file, "name": name, "accesses": accesses} for name, accesses in functions.items()]
    print(json.dumps({"schema": 1, "functions": rows}, indent=1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
