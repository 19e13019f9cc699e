#!/usr/bin/env python3
"""Print seeded IR in which each experiment has something to gain, or to get wrong: generate_experiments.py COUNT SEED

A function is a few steps, each of which makes an index or a pointer, or opens a branch or a loop. Bounds and flags
are random, so a safe fold and its unsafe look-alike are equally likely.
"""

from __future__ import annotations

import random
import sys

PREDICATES = ["ult", "ult", "ule", "ugt", "slt", "slt", "sge", "sgt", "eq", "ne"]
STEP_FLAGS = ["", "", "", "inbounds ", "inbounds ", "nuw ", "nusw ", "inbounds nuw "]


class Function:
    def __init__(self, r: random.Random) -> None:
        self.r, self.count, self.block = r, 0, "entry"
        space = r.choice([5, 5, 5, 5, 3, 3, 0])
        self.pointer = f"ptr addrspace({space})"
        self.lines = ["entry:"]
        self.integers, self.pointers = ["%x", "%y"], ["%p"]
        if space == 5:
            self.pointers += [self.value("alloca [256 x i32], align 16, addrspace(5)")] * 2
        attributes = ["", "", "noundef ", "align 16 ", "dereferenceable(64) "] + ["sret([16 x i32]) "] * 2 * (space == 5)
        ranges = ["", "noundef ", "noundef ", "range(i32 0, 64) ", "range(i32 -2, 64) "]
        self.parameters = f"{self.pointer} {r.choice(attributes)}%p, i32 {r.choice(ranges)}%x, i32 {r.choice(ranges)}%y"

    def name(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def value(self, instruction: str) -> str:
        name = f"%{self.name()}"
        self.lines.append(f"  {name} = {instruction}")
        return name

    def start(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def integer(self) -> str:
        return self.r.choice(self.integers[-2:] + self.integers[-1:] + self.integers[:1])

    def comparison(self, left: str) -> str:
        right = self.r.choice([str(self.r.choice([0, 4, 16, 200, -1, -4]))] * 4 + [self.integer()])
        return self.value(f"icmp {self.r.choice(PREDICATES)} i32 {left}, {right}")

    def compute(self) -> None:
        r, a, b = self.r, self.integer(), self.r.choice(self.integers)
        wrap = r.choice(["", "", "nuw ", "nsw "])
        choices = [f"and i32 {a}, {r.choice([15, 60, 240, 1020])}"] * 4 + [
            f"add {wrap}i32 {a}, {r.choice([1, 4, 16, -1, -4, b])}",
            f"shl {wrap}i32 {a}, {r.randrange(1, 5)}",
            f"xor i32 {a}, {r.choice([16, 272, 1040, b])}",
            f"xor i32 {a}, {r.choice([20, 1028])}",
            f"or i32 {a}, {r.choice([1, 4, b])}",
            f"{r.choice(['lshr', 'ashr'])} i32 {a}, {r.choice([1, 24])}",
            f"call i32 @llvm.{r.choice(['umin', 'smax', 'ssub.sat', 'uadd.sat'])}.i32(i32 {a}, i32 {r.choice([0, 100, b])})",
            f"freeze i32 {a}",
            f"freeze i32 {a}",
        ]
        self.integers.append(self.value(r.choice(choices)))

    def bury(self) -> None:
        """Puts a mask past LLVM's depth limit, or just short of it."""
        self.integers.append(self.value(f"and i32 {self.integer()}, 252"))
        for step in range(self.r.randrange(3, 8)):
            test = self.value(f"icmp ugt i32 %y, {step + 5}")
            self.integers.append(self.value(f"select i1 {test}, i32 {self.integers[-1]}, i32 {4 * step}"))
            self.integers.append(self.value(f"shl i32 {self.integers[-1]}, 1"))

    def masked(self) -> None:
        """Few bits, perhaps from another block, under an operation that needs to know which."""
        r = self.r
        bits = self.value(f"and i32 {self.integer()}, {r.choice([240, 248, 252, 1264])}")
        if r.random() < 0.6:
            self.jump()
        uses = [f"freeze i32 {bits}", f"xor i32 {bits}, {r.choice([1040, 1044])}", f"or i32 {bits}, 4"]
        self.integers.append(self.value(r.choice([*uses, f"call i32 @llvm.amdgcn.ubfe.i32(i32 %y, i32 2, i32 {bits})"])))
        offset = self.integers[-1]
        address = self.step(self.pointers[-1], "i8", offset) if r.random() < 0.7 else self.value(f"inttoptr i32 {offset} to {self.pointer}")
        self.lines.append(f"  store i32 %y, {self.pointer} {self.step(address, 'i8', str(r.choice([0, 0, 8])))}")

    def step(self, pointer: str, element: str, index: str) -> str:
        return self.value(f"getelementptr {self.r.choice(STEP_FLAGS)}{element}, {self.pointer} {pointer}, i32 {index}")

    def index(self) -> None:
        self.pointers.append(self.step(self.r.choice(self.pointers), self.r.choice(["i8", "i32"]), self.integer()))

    def access(self) -> None:
        r = self.r
        if r.random() < 0.6:
            self.index()
        for _ in range(r.choice([1, 1, 2])):
            offset = r.choice([0, 4, 4, 8, 16, -4])
            address = self.step(self.pointers[-1], "i8", str(offset)) if offset else self.pointers[-1]
            if r.random() < 0.2:
                self.integers.append(self.value(f"load i32, {self.pointer} {address}{r.choice(['', ', !noundef !{}'])}"))
            else:
                stored = r.choice(["i32 %y", "i32 %y", "volatile i32 %y", "i64 7"])
                self.lines.append(f"  store {stored}, {self.pointer} {address}, align 4")

    def assume(self) -> None:
        self.lines.append(f"  call void @llvm.assume(i1 {self.comparison(self.integer())})")

    def call(self) -> None:
        self.lines.append("  call void @may_not_return()")

    def jump(self) -> None:
        block = self.name()
        self.lines.append(f"  br label %{block}")
        self.start(block)

    def branch(self) -> None:
        before, then, join = self.block, self.name(), self.name()
        test, integers, pointers = self.comparison(self.integer()), self.integers[:], self.pointers[:]
        targets = self.r.sample([then, join], 2)
        self.lines.append(f"  br i1 {test}, label %{targets[0]}, label %{targets[1]}")
        self.start(then)
        self.access()
        last, pointer = self.block, self.pointers[-1]
        self.lines.append(f"  br label %{join}")
        self.start(join)
        merged = self.value(f"phi {self.pointer} [ {self.r.choice(pointers)}, %{before} ], [ {pointer}, %{last} ]")
        self.integers, self.pointers = integers, [*pointers, merged]

    def loop(self) -> None:
        r, before, header, done = self.r, self.block, self.name(), self.name()
        count, walker, next_count, next_walker = (f"%{self.name()}" for _ in range(4))
        first = r.choice(["0", "0", "3", "12", self.integer()])
        self.lines.append(f"  br label %{header}")
        self.start(header)
        self.lines.append(f"  {count} = phi i32 [ {first}, %{before} ], [ {next_count}, %{header} ]")
        self.lines.append(f"  {walker} = phi {self.pointer} [ {self.pointers[-1]}, %{before} ], [ {next_walker}, %{header} ]")
        self.integers += [count, count]
        self.pointers += [walker] * (r.random() < 0.4)
        self.access()
        stepped = f"add {r.choice(['', '', 'nuw ', 'nsw '])}i32 {count}, {r.choice([1, 1, 2, 4, -1, -4])}"
        self.lines.append(f"  {next_count} = {f'and i32 {self.value(stepped)}, 63' if r.random() < 0.25 else stepped}")
        self.lines.append(f"  {next_walker} = getelementptr i8, {self.pointer} {walker}, i32 {r.choice([4, 8, -4])}")
        self.lines.append(f"  br i1 {self.comparison(r.choice([count, next_count]))}, label %{header}, label %{done}")
        self.start(done)

    def text(self, name: str) -> str:
        steps = [self.compute] * 6 + [self.jump, self.branch, self.loop, self.masked] * 2 + [self.assume, self.bury, self.access, self.call]
        for _ in range(self.r.randrange(1, 6)):
            self.r.choice(steps)()
        self.access()
        return "\n".join([f"define void @{name}({self.parameters}) {{", *self.lines, "  ret void", "}\n"])


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    rng = random.Random(int(sys.argv[2]))
    print("declare void @may_not_return()\n", *(Function(rng).text(f"f{index}") for index in range(int(sys.argv[1]))), sep="\n")


if __name__ == "__main__":
    main()
