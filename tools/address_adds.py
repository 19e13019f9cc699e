#!/usr/bin/env python3
"""Count the address adds in llc-22's own MIR after selection, and hold `bitdag survey` against that.

    address_adds.py PATH... --mcpu gfx942 [--within 10] [--remedies-at-least 60] [--show 5]

It shares no code and no graph with bitdag. From the address registers of each memory instruction it goes back through
the instructions that define them, and counts those that add a constant, the address of dynamic LDS, or a scalar
register to a 64-bit vector address.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BITDAG = os.environ.get("BITDAG", str(Path(__file__).parent.parent / "target/release/bitdag"))
INSTRUCTION = re.compile(r"(?:(%\d+):?(\w*)\S*(?:, [^=]*)? = )?((?:[a-z]+ )*)([A-Z]\w+) ?(.*?)(?:, implicit.*?|, debug-.*?)?(?: :: (.*))?")
ACCESS = re.compile(r"(DS|GLOBAL|FLAT|SCRATCH|BUFFER|S_LOAD|S_BUFFER_LOAD)_(?!.*(FORMAT|_LDS))")


@dataclass
class Definition:
    opcode: str
    operands: list[str]
    is_scalar: bool
    is_disjoint: bool
    block: int


def llc(cpu: str, text: str, stop: str) -> str:
    triple = [] if "target triple" in text else ["-mtriple=amdgcn"]
    command = ["llc-22", *triple, f"-mcpu={cpu}", f"-stop-after={stop}", "-o", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@cache
def size_of_wide_add(cpu: str, is_scalar: bool) -> int:
    """How many instructions the pseudo-instruction for a 64-bit add becomes."""
    where = "inreg" * is_scalar
    mir = llc(cpu, f"define i64 @f(i64 {where} %a, i64 {where} %b) {{ %s = add i64 %a, %b ret i64 %s }}", "finalize-isel")
    return len(re.findall(r"= [SV]_\w*ADD", mir))


class Function:
    def __init__(self, body: str, cpu: str) -> None:
        self.cpu = cpu
        self.definitions: dict[str, Definition] = {}
        self.counted: dict[str, int] = {}
        accesses, block = [], 0
        for line in body.splitlines():
            block += line.startswith("  bb.")
            if found := INSTRUCTION.fullmatch(line.strip().replace("killed ", "")):
                result, kind, flags, opcode, listed, memory = found.groups()
                operands = [re.sub(r"\(\w+\)$", "", operand) for operand in listed.split(", ")]
                if result:
                    self.definitions[result] = Definition(opcode, operands, kind.startswith("s"), "disjoint" in flags, block)
                if memory and ACCESS.match(opcode):
                    accesses.append((opcode, operands))
        for opcode, operands in accesses:
            wants_scalar_base = "SADDR" not in opcode and opcode.startswith(("GLOBAL", "FLAT") if "gfx125" in cpu else "GLOBAL")
            for register in self.addresses(opcode, operands):
                # An `or` that is the whole address may lack its flag.
                if (it := self.definitions.get(self.source(register))) and it.opcode[1:].startswith("_OR_B32"):
                    it.is_disjoint |= any(map(self.is_constant, it.operands))
                self.sum(register, wants_scalar_base, set())

    @staticmethod
    def addresses(opcode: str, operands: list[str]) -> list[str]:
        has_data = not re.search("LOAD|READ", opcode)
        if opcode.startswith(("BUFFER", "SCRATCH")):
            count = 1 + ("SVS" in opcode) if re.search("SCRATCH|OFFEN|ADDR64", opcode) else 0
            return operands[has_data:][:count]
        if "SADDR" in opcode:
            return [operands[0], operands[1 + has_data]]
        return [operands[opcode.startswith("S_BUFFER")]]

    def source(self, operand: str) -> str:
        """The operand before any copy."""
        while (it := self.definitions.get(operand)) and (it.opcode == "COPY" or "_MOV_" in it.opcode) and it.operands[0][0] != "$":
            operand = it.operands[0]
        return operand

    def is_constant(self, operand: str) -> bool:
        it = self.definitions.get(source := self.source(operand))
        if it and it.opcode == "REG_SEQUENCE":
            return all(map(self.is_constant, it.operands[::2]))
        return bool(re.fullmatch(r"-?\d+", source))

    def is_uniform(self, operand: str) -> bool:
        it = self.definitions.get(self.source(operand).split(".")[0])
        # Until the copies are fixed, a pair of vector registers may have a scalar class.
        if it and it.opcode == "REG_SEQUENCE":
            return all(map(self.is_uniform, it.operands[::2]))
        return not it or it.is_scalar

    def terms(self, it: Definition) -> tuple[list[str], list[str]] | None:
        """What an instruction adds as it is, and what it scales first."""
        a = it.operands
        opcode = re.sub("OR", "ADD", it.opcode) if it.is_disjoint else it.opcode
        if re.match(r"[SV]_ADD(_CO)?_[UIB](32|64)", opcode) or re.match(r"[SV]_SUB(_CO)?_[UI]32", opcode) and self.is_constant(a[1]):
            return a[:2], []
        if opcode.startswith("V_ADD3"):
            return a[:3], []
        if re.match(r"V_LSHL_ADD|V_MAD_[UI](32|64)", opcode):
            return [a[2]], [a[0]] * self.is_constant(a[1])
        if re.match(r"S_LSHL\d_ADD", opcode):
            return [a[1]], [a[0]]
        return None

    def count(self, register: str) -> None:
        it = self.definitions[register]
        self.counted[register] = size_of_wide_add(self.cpu, it.is_scalar) if "U64_PSEUDO" in it.opcode else 1

    def sum(self, operand: str, wants_scalar_base: bool, seen: set[str]) -> None:
        it = self.definitions.get(register := self.source(operand))
        if not it or register in seen:
            return
        seen.add(register)
        if it.opcode == "PHI" and wants_scalar_base and not it.is_scalar:
            self.stepped_pointer(it, seen)
        elif it.opcode == "REG_SEQUENCE" and (high := self.definitions.get(it.operands[2])) and "ADDC" in high.opcode:
            # The selector has split an offset, and adds the rest in halves.
            self.counted[register] = 2
            self.sum(self.source(self.definitions[it.operands[0]].operands[1]).split(".")[0], wants_scalar_base, seen)
        elif parts := self.terms(it):
            plain, scaled = parts
            sources = [self.definitions.get(self.source(term)) for term in plain]
            has_lds = any(source and source.opcode == "GET_GROUPSTATICSIZE" for source in sources)
            has_uniform = wants_scalar_base and not it.is_scalar and any(map(self.is_uniform, plain + scaled))
            if has_lds or has_uniform or any(map(self.is_constant, plain)):
                self.count(register)
            for term in plain:
                self.sum(term, wants_scalar_base, seen)
            for index in scaled:
                self.index(index)
        else:
            self.index(register)

    def index(self, operand: str) -> None:
        it = self.definitions.get(register := self.source(operand))
        if not it:
            return
        a = it.operands
        if it.opcode == "REG_SEQUENCE" and len(a) == 4:
            high = self.definitions.get(self.source(a[2]))
            if self.is_constant(a[2]) or high and "ASHR" in high.opcode:
                self.index(a[0])
        elif re.match(r"[SV]_(LSHL(REV)?_B|MUL_(LO_)?[UI](32|64))", it.opcode) and any(map(self.is_constant, a[:2])):
            self.index(a[self.is_constant(a[0])])
        elif any(map(self.is_constant, a[:2] if it.opcode.startswith("V_ADD_LSHL") else (self.terms(it) or [[]])[0])):
            self.count(register)

    def stepped_pointer(self, phi: Definition, seen: set[str]) -> None:
        """A pointer for each lane that started from a uniform one: that add counts, and so do its uniform steps."""
        inputs = [(register, self.definitions[register]) for register in map(self.source, phi.operands[::2]) if register in self.definitions]
        steps = [register for register, it in inputs if it.block >= phi.block]
        starts = [register for register, it in inputs if it.block < phi.block]
        if steps and any(map(self.has_uniform_term, starts)):
            for register in starts:
                self.sum(register, True, seen)
            for register in steps:
                if any(map(self.is_uniform, (self.terms(self.definitions[register]) or [[]])[0])):
                    self.count(register)

    def has_uniform_term(self, operand: str) -> bool:
        it = self.definitions.get(self.source(operand))
        plain = parts[0] if it and not it.is_scalar and (parts := self.terms(it)) else []
        return any(self.is_uniform(term) and not self.is_constant(term) or self.has_uniform_term(term) for term in plain)


def in_mir(file: Path, cpu: str) -> dict[str, int]:
    documents = llc(cpu, file.read_text(), "amdgpu-isel").split("\nname:")[1:]
    return {it.split()[0].strip("'"): sum(Function(it.split("\nbody:")[1], cpu).counted.values()) for it in documents}


def report(command: str, files: list[Path], cpu: str) -> str:
    arguments = [BITDAG, command, *map(str, files), f"-mcpu={cpu}", "--llc=llc-22", "--passes", "--format=json"]
    return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--mcpu", required=True)
    parser.add_argument("--within", type=float, default=10, help="how many percent the counts may differ")
    parser.add_argument("--remedies-at-least", type=float, default=0)
    parser.add_argument("--show", type=int, default=0, help="list the functions that differ most")
    args = parser.parse_args()
    files = [file for path in args.paths for file in (sorted(path.glob("*.ll")) if path.is_dir() else [path])]

    theirs = {(str(file), name): count for file in files for name, count in in_mir(file, args.mcpu).items()}
    if args.show:
        functions = json.loads(report("explain", files, args.mcpu))["functions"]
        own = {(it["file"], it["name"]): sum(cost["instructions"] for group in it["groups"] for cost in group.get("costs", [])) for it in functions}
        for key in sorted(own, key=lambda key: -abs(own[key] - theirs[key]))[: args.show]:
            print(f"address_adds: {key[0]} @{key[1]}: {own[key]}, and {theirs[key]} in the MIR")
        print(f"address_adds: function by function, they differ by {sum(abs(own[key] - theirs[key]) for key in own)} in all")
    survey = json.loads(report("survey", files, args.mcpu))
    counted, real = survey["address_instructions"], sum(theirs.values())
    remedies = 100 * sum(row["with_a_remedy"] for row in survey["costs"]) / max(counted, 1)
    print(f"address_adds: {args.mcpu}: {counted} instructions, and {real} in the MIR; {remedies:.1f}% have a remedy")
    sys.exit(100 * abs(counted - real) > args.within * real or remedies < args.remedies_at_least)


if __name__ == "__main__":
    main()
