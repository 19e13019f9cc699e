#!/usr/bin/env python3
"""Print seeded IR in which each experiment has something to gain, or to get wrong: generate_experiments.py COUNT SEED

A function is a few steps, each of which makes an index or a pointer, or opens a branch or a loop. Bounds and flags
are random, so a safe fold and its unsafe look-alike are equally likely.
"""

from __future__ import annotations

import random
import sys

sys.dont_write_bytecode = True
from ir_builder import Builder, define  # noqa: E402

PREDICATES = ["ult", "ult", "ule", "ugt", "slt", "slt", "sge", "sgt", "eq", "ne"]
STEP_FLAGS = ["", "", "", "inbounds ", "inbounds ", "nuw ", "nusw ", "inbounds nuw "]


class Function(Builder):
    def __init__(self, r: random.Random) -> None:
        super().__init__(r)
        self.count = 0
        space = r.choice([5, 5, 5, 5, 3, 3, 0, 1])
        self.pointer = f"ptr addrspace({space})"
        self.integers, self.pointers = ["%x", "%y"], ["%p"]
        if space == 5:
            self.pointers += [self.emit("alloca [256 x i32], align 16, addrspace(5)")] * 2
        self.is_wide = space in (0, 1)
        self.is_kernel = space == 3 and r.random() < 0.4
        self.pointers += ["@dynamic"] * 2 * self.is_kernel
        attributes = ["", "", "noundef ", "align 16 ", "dereferenceable(64) "] + ["sret([16 x i32]) "] * 2 * (space == 5)
        ranges = ["", "noundef ", "noundef ", "range(i32 0, 64) ", "range(i32 -2, 64) "]
        self.parameters = f"{self.pointer} {r.choice(attributes)}%p, i32 {r.choice(ranges)}%x, i32 {r.choice(ranges)}%y"

    def fresh_name(self) -> str:
        """Counts names rather than lines, because branches and loops use a name before its line exists."""
        self.count += 1
        return f"v{self.count}"

    def integer(self) -> str:
        return self.r.choice(self.integers[-2:] + self.integers[-1:] + self.integers[:1])

    def comparison(self, left: str) -> str:
        right = self.r.choice([str(self.r.choice([0, 4, 16, 200, -1, -4]))] * 4 + [self.integer()])
        return self.emit(f"icmp {self.r.choice(PREDICATES)} i32 {left}, {right}")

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
        self.integers.append(self.emit(r.choice(choices)))

    def bury(self) -> None:
        """Puts a mask past LLVM's depth limit, or just short of it."""
        self.integers.append(self.emit(f"and i32 {self.integer()}, 252"))
        for step in range(self.r.randrange(3, 8)):
            test = self.emit(f"icmp ugt i32 %y, {step + 5}")
            self.integers.append(self.emit(f"select i1 {test}, i32 {self.integers[-1]}, i32 {4 * step}"))
            self.integers.append(self.emit(f"shl i32 {self.integers[-1]}, 1"))

    def masked(self) -> None:
        """Few bits, perhaps from another block, under an operation that needs to know which."""
        r = self.r
        bits = self.emit(f"and i32 {self.integer()}, {r.choice([240, 248, 252, 1264])}")
        if r.random() < 0.6:
            self.jump()
        uses = [f"freeze i32 {bits}", f"xor i32 {bits}, {r.choice([1040, 1044])}", f"or i32 {bits}, 4"]
        self.integers.append(self.emit(r.choice([*uses, f"call i32 @llvm.amdgcn.ubfe.i32(i32 %y, i32 2, i32 {bits})"])))
        offset = self.integers[-1]
        address = self.step(self.pointers[-1], "i8", offset) if r.random() < 0.7 else self.emit(f"inttoptr i32 {offset} to {self.pointer}")
        self.add(f"store i32 %y, {self.pointer} {self.step(address, 'i8', str(r.choice([0, 0, 8])))}")

    def inner_constant(self) -> None:
        """An index that ends in a constant, with room for that or without, and perhaps from another block."""
        r = self.r
        index = self.emit(f"{r.choice(['lshr', 'ashr', 'and'])} i32 {self.integer()}, {r.choice([1, 1, 7])}")
        index, width = self.emit(f"add {r.choice(['', '', 'nuw ', 'nsw '])}i32 {index}, {r.choice([1, 4, 16, -4])}"), "i32"
        if self.is_wide:
            index, width = self.emit(f"{r.choice(['zext', 'sext'])} i32 {index} to i64"), "i64"
        if r.random() < 0.6:
            self.jump()
        address = self.emit(f"getelementptr {r.choice(STEP_FLAGS)}i32, {self.pointer} {self.pointers[-1]}, {width} {index}")
        self.add(f"store i32 %y, {self.pointer} {address}")

    def step(self, pointer: str, element: str, index: str) -> str:
        return self.emit(f"getelementptr {self.r.choice(STEP_FLAGS)}{element}, {self.pointer} {pointer}, i32 {index}")

    def index(self) -> None:
        self.pointers.append(self.step(self.r.choice(self.pointers), self.r.choice(["i8", "i32"]), self.integer()))

    def access(self) -> None:
        r = self.r
        if r.random() < 0.6:
            self.index()
        for _ in range(r.choice([1, 1, 2])):
            offset = r.choice([0, 4, 4, 4, 8, 8, 16, 16, -4, 1300, 5000])
            address = self.step(self.pointers[-1], "i8", str(offset)) if offset else self.pointers[-1]
            if r.random() < 0.2:
                self.integers.append(self.emit(f"load i32, {self.pointer} {address}{r.choice(['', ', !noundef !{}'])}"))
            else:
                stored = r.choice(["i32 %y", "i32 %y", "volatile i32 %y", "i64 7"])
                self.add(f"store {stored}, {self.pointer} {address}, align 4")

    def assume(self) -> None:
        self.add(f"call void @llvm.assume(i1 {self.comparison(self.integer())})")

    def call(self) -> None:
        self.add("call void @may_not_return()")

    def jump(self) -> None:
        self.start(self.fresh_name())

    def branch(self) -> None:
        before, then, join = self.block, self.fresh_name(), self.fresh_name()
        test, integers, pointers = self.comparison(self.integer()), self.integers[:], self.pointers[:]
        targets = self.r.sample([then, join], 2)
        self.start(then, after=f"br i1 {test}, label %{targets[0]}, label %{targets[1]}")
        self.access()
        last, pointer = self.block, self.pointers[-1]
        self.start(join)
        merged = self.emit(f"phi {self.pointer} [ {self.r.choice(pointers)}, %{before} ], [ {pointer}, %{last} ]")
        self.integers, self.pointers = integers, [*pointers, merged]

    def loop(self) -> None:
        r, before, header, done = self.r, self.block, self.fresh_name(), self.fresh_name()
        count, walker, next_count, next_walker = (f"%{self.fresh_name()}" for _ in range(4))
        first = r.choice(["0", "0", "3", "12", self.integer()])
        self.start(header)
        self.add(f"{count} = phi i32 [ {first}, %{before} ], [ {next_count}, %{header} ]")
        self.add(f"{walker} = phi {self.pointer} [ {self.pointers[-1]}, %{before} ], [ {next_walker}, %{header} ]")
        self.integers += [count, count]
        self.pointers += [walker] * (r.random() < 0.4)
        self.access()
        stepped = f"add {r.choice(['', '', 'nuw ', 'nsw '])}i32 {count}, {r.choice([1, 1, 2, 4, -1, -4])}"
        self.add(f"{next_count} = {f'and i32 {self.emit(stepped)}, 63' if r.random() < 0.25 else stepped}")
        self.add(f"{next_walker} = getelementptr i8, {self.pointer} {walker}, i32 {r.choice([4, 8, -4])}")
        self.start(done, after=f"br i1 {self.comparison(r.choice([count, next_count]))}, label %{header}, label %{done}")

    def text(self, name: str) -> str:
        steps = [self.compute] * 6 + [self.jump, self.branch, self.loop, self.masked, self.inner_constant] * 2
        steps += [self.assume, self.bury, self.access, self.call]
        for _ in range(self.r.randrange(1, 6)):
            self.r.choice(steps)()
        self.access()
        header = f"void @{name}({self.parameters})"
        header = f'amdgpu_kernel {header} "amdgpu-lds-size"="{self.r.choice([0, 20, 4096])}"' if self.is_kernel else header
        return define(header, "entry:", *self.lines, "ret void")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    rng = random.Random(int(sys.argv[2]))
    print('target triple = "amdgcn-amd-amdhsa"')
    print("@dynamic = external addrspace(3) global [0 x i32], align 16\ndeclare void @may_not_return()\n")
    print(*(Function(rng).text(f"f{index}") for index in range(int(sys.argv[1]))), sep="\n")
