#!/usr/bin/env python3
"""Prints seeded random AMDGPU MIR functions that pass LLVM's verifier.

    random_mir.py COUNT [SEED]

Each function draws its own shape: few or many blocks, loops, classes from 32 to 1024 bits, and rates
of undef flags, dead defs, ties and early clobbers.
"""

import random
import sys
from dataclasses import dataclass, field

CLASSES = {
    "vgpr_32": 1, "sreg_32": 1, "vreg_64": 2, "sreg_64": 2, "vreg_96": 3, "vreg_128": 4,
    "vreg_128_align2": 4, "areg_128": 4, "av_128": 4, "sgpr_128": 4, "vreg_160": 5, "vreg_256": 8,
    "sgpr_256": 8, "vreg_512": 16, "sgpr_512": 16, "vreg_1024": 32,
}  # fmt: skip


@dataclass
class Operand:
    register: int
    lanes: range
    is_def: bool
    undef: bool = False
    flag: str = ""
    suffix: str = ""


@dataclass
class Instruction:
    template: str
    operands: list[Operand]


@dataclass
class Block:
    successors: list[int]
    branches: list[str]
    instructions: list[Instruction] = field(default_factory=list)


class Function:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        names = [*CLASSES, *["vreg_64", "vreg_128", "vreg_128"] * 3]
        self.classes = rng.choices(names, k=rng.randint(1, 4))
        self.undef_rate = rng.choice([0, 0.1, 0.3, 0.6])
        self.whole_rate = rng.choice([0, 0.05, 0.25])
        self.def_rate = rng.choice([0.3, 0.45, 0.6])
        self.loop_rate = rng.choice([0, 0.2, 0.5])
        count = rng.choice([1, 2, 3, 4, 4, 5, 6, 8, 12, 20])
        self.blocks = [self.block(index, count) for index in range(count)]
        self.make_valid()

    def width(self, register: int) -> int:
        return CLASSES[self.classes[register]]

    def block(self, index: int, count: int) -> Block:
        rng = self.rng

        def target() -> int:
            is_loop = index > 0 and rng.random() < self.loop_rate
            return rng.randint(1, index) if is_loop else rng.randint(index + 1, count - 1)

        if index == count - 1:
            block = Block([], ["S_ENDPGM 0"])
        else:
            block = Block([index + 1], [])
            if rng.random() < 0.35:
                block.successors = [rng.randint(index + 1, min(index + 2, count - 1))]
                block.branches = [f"S_BRANCH %bb.{block.successors[0]}"]
            if rng.random() < 0.7 and (other := target()) not in block.successors:
                block.successors.append(other)
                block.branches.insert(0, f"S_CBRANCH_SCC1 %bb.{other}, implicit undef $scc")
        if index == 0:
            for register in range(len(self.classes)):
                if rng.random() < 0.7:
                    block.instructions.append(self.define(register))
        size = rng.randint(0, 5) + (6 if count < 3 else 0) + (2 if index == count - 1 else 0)
        block.instructions += [self.instruction() for _ in range(size)]
        return block

    def operand(self, register: int, is_def: bool) -> Operand:
        rng, width = self.rng, self.width(register)
        lanes = range(width)
        if width > 1 and rng.random() >= self.whole_rate:
            # Scalar runs are aligned, and old versions have few of three lanes.
            is_scalar = self.classes[register][0] == "s"
            length = rng.choice([n for n in (1, 1, 1, 1, 1, 2, 2, 3 + is_scalar, 4, 8) if n < width])
            step = min(length, 4) if is_scalar else 1
            # Wide registers keep to a few lanes, or their operands would rarely meet.
            start = rng.randrange(0, min(width - length, 6) + 1, step)
            lanes = range(start, start + length)
        if is_def:
            return Operand(register, lanes, True, len(lanes) < width and rng.random() < self.undef_rate)
        return Operand(register, lanes, False, rng.random() < 0.05)

    def define(self, register: int) -> Instruction:
        result = self.operand(register, True)
        if len(result.lanes) == 1 and self.classes[register][0] == "v":
            return Instruction(f"{{}} = V_MOV_B32_e32 {self.rng.randrange(64)}, implicit $exec", [result])
        return Instruction("{} = IMPLICIT_DEF", [result])

    def instruction(self) -> Instruction:
        rng = self.rng
        register, other = (rng.randrange(len(self.classes)) for _ in range(2))
        if rng.random() < self.def_rate:
            return self.define(register)
        result, use = self.operand(register, True), self.operand(other, False)
        repeat = Operand(register, result.lanes, False, rng.random() < 0.4)
        match rng.randrange(14):
            case 0:
                repeat.suffix = "(tied-def 1)"
                return Instruction("S_NOP 0, implicit-def {}, implicit {}", [result, repeat])
            case 1 if len(result.lanes) == 1 and self.classes[register][0] == "v":
                template = "{} = V_MAC_F32_e32 0, undef $vgpr0, {}, implicit $mode, implicit $exec"
                return Instruction(template, [result, repeat])
            case 2 | 3:
                return Instruction("S_NOP 0, implicit-def {}, implicit {}", [result, use])
            case 4 if register != other:
                result.flag = "early-clobber "
                return Instruction("S_NOP 0, implicit-def {}, implicit {}", [result, use])
            case 5:
                return Instruction(
                    "S_NOP 0, implicit-def {}, implicit-def {}", [result, self.operand(other, True)]
                )
            case 6 | 7:
                return Instruction("S_NOP 0, implicit {}, implicit {}", [self.operand(register, False), use])
            case _:
                return Instruction("S_NOP 0, implicit {}", [use])

    def make_valid(self) -> None:
        """Marks as undef each read of a register that some path leaves undefined, or of no defined lane."""
        for register in range(len(self.classes)):
            # The marks on defs depend on paths alone, and change the lanes that the second round sees.
            for marks_defs in (True, False):
                for block, lanes in zip(self.blocks, self.lanes_on_entry(register)):
                    for instruction in block.instructions:
                        for operand in instruction.operands:
                            if operand.register != register or operand.is_def != marks_defs:
                                continue
                            if operand.is_def:
                                operand.undef |= -1 in lanes and len(operand.lanes) < self.width(register)
                            else:
                                operand.undef |= -1 in lanes or lanes.isdisjoint(operand.lanes)
                        lanes = lanes_after(instruction, register, lanes)

    def lanes_on_entry(self, register: int) -> list[set[int]]:
        """The lanes that some path defines, and -1 if some path defines none."""
        entries: list[set[int]] = [set() for _ in self.blocks]
        work = list(range(len(self.blocks)))
        # A block that no forward edge reaches may be unreachable, so it counts as an entry.
        reachable = {0}
        for index in work:
            reachable.update(self.blocks[index].successors if index in reachable else [])
        for index in set(work) - reachable | {0}:
            entries[index].add(-1)
        while work:
            index = work.pop()
            lanes = entries[index]
            for instruction in self.blocks[index].instructions:
                lanes = lanes_after(instruction, register, lanes)
            for target in self.blocks[index].successors:
                if not lanes <= entries[target]:
                    entries[target] |= lanes
                    work.append(target)
        return entries

    def text(self, name: str) -> str:
        declares, lists_successors = self.rng.random() < 0.3, self.rng.random() < 0.7
        lines = ["---", f"name: {name}", "tracksRegLiveness: true"]
        # As llc does, number registers in order of first mention.
        numbers = {register: register for register in range(len(self.classes))} if declares else {}
        if declares:
            lines += ["registers:", *(f"  - {{ id: {n}, class: {c} }}" for n, c in enumerate(self.classes))]

        def spell(operand: Operand) -> str:
            register = operand.register
            is_whole = len(operand.lanes) == self.width(register)
            run = "" if is_whole else "." + "_".join(f"sub{lane}" for lane in operand.lanes)
            class_ = "" if register in numbers else f":{self.classes[register]}"
            number = numbers.setdefault(register, len(numbers))
            return f"{'undef ' * operand.undef}{operand.flag}%{number}{run}{class_}{operand.suffix}"

        lines.append("body: |")
        for index, block in enumerate(self.blocks):
            lines.append(f"  bb.{index}:")
            if lists_successors and block.successors:
                lines.append("    successors: " + ", ".join(f"%bb.{n}" for n in block.successors))
            lines += [
                "    " + each.template.format(*map(spell, each.operands)) for each in block.instructions
            ]
            lines += ["    " + branch for branch in block.branches]
        return "\n".join([*lines, "...", ""])


def lanes_after(instruction: Instruction, register: int, lanes: set[int]) -> set[int]:
    defs = [operand for operand in instruction.operands if operand.is_def and operand.register == register]
    if not defs:
        return lanes
    kept = set() if any(operand.undef for operand in defs) else lanes - {-1}
    return kept.union(*(operand.lanes for operand in defs))


def function(seed: int) -> str:
    return Function(random.Random(seed)).text(f"f{seed}")


if __name__ == "__main__":
    first = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    sys.stdout.writelines(map(function, range(first, first + int(sys.argv[1]))))
