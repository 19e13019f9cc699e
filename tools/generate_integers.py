#!/usr/bin/env python3
"""Print seeded functions for a hunt through LLVM's DAG: generate_integers.py scalars|vectors|memory COUNT SEED

scalars  Integer arithmetic of many widths, with flags, freezes, branches, and generic and AMDGPU intrinsics.
vectors  The same on vectors, which are also built, cast, shuffled and taken apart.
memory   Both, with loads and stores that overlap in four address spaces.
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass

sys.dont_write_bytecode = True
from ir_builder import Builder, define, family_count_and_seed  # noqa: E402

FAMILIES = ("scalars", "vectors", "memory")
BINARY = ["add", "add nsw", "add nuw", "sub", "sub nsw", "sub nuw", "mul", "mul nsw", "mul nuw", "and", "and", "or", "or disjoint", "xor"]
SHIFTS = ["shl", "shl", "shl nuw", "shl nsw", "lshr", "lshr", "lshr exact", "ashr", "ashr", "ashr exact"]
PAIRED = ["umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]
PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
SPACES = {"%global": 1, "%local": 3, "%private": 5, "%flat": 0}


@dataclass(frozen=True)
class Type:
    bits: int
    lanes: int = 0

    def __str__(self) -> str:
        return f"<{self.lanes} x i{self.bits}>" if self.lanes else f"i{self.bits}"

    def of(self, bits: int) -> "Type":
        return Type(bits, self.lanes)

    @property
    def suffix(self) -> str:
        return f"v{self.lanes}i{self.bits}" if self.lanes else f"i{self.bits}"


I32 = Type(32)


class Function(Builder):
    """Makes a value of any type on demand."""

    def __init__(self, r: random.Random, family: str) -> None:
        super().__init__(r)
        self.family = family
        self.parameters: list[str] = []
        self.made: dict[Type, list[str]] = {}

    def any_type(self) -> Type:
        r = self.r
        if self.family == "scalars" or r.random() < (0.6 if self.family == "memory" else 0.2):
            return Type(r.choice([1, 8, 16, 16, 24, 32, 32, 32, 32, 48, 64, 64]))
        return Type(r.choice([8, 16, 16, 32, 64]), r.choice([2, 2, 3, 4]))

    def each_lane(self, ty: Type, number: Callable[[], int]) -> str:
        numbers = [number()] * max(ty.lanes, 1) if self.r.random() < 0.6 else [number() for _ in range(max(ty.lanes, 1))]
        texts = [str(number % (1 << ty.bits)) for number in numbers]
        return "<" + ", ".join(f"i{ty.bits} {text}" for text in texts) + ">" if ty.lanes else texts[0]

    def constant(self, ty: Type) -> str:
        r, bits = self.r, ty.bits
        return self.each_lane(ty, lambda: r.choice([
            1, -1, 255, 0xFFFF, 0xFF00, 0xFFFFFF, 1 << r.randrange(bits), (1 << r.randint(1, bits)) - 1, -1 << r.randrange(bits),
            r.getrandbits(bits), r.randint(-9, 40)]))

    def argument(self, ty: Type) -> str:
        r, name = self.r, f"%a{len(self.parameters)}"
        promise = r.choice(["", "", "", "inreg", "zeroext", "signext"] if not ty.lanes and ty.bits > 1 else [""])
        self.parameters.append(f"{ty} {promise} {name}")
        return name

    def value(self, ty: Type, depth: int) -> str:
        r, known = self.r, self.made.setdefault(ty, [])
        if known and r.random() < (0.6 if depth <= 0 else 0.15):
            return r.choice(known)
        if depth > 0:
            name = r.choice(self.arithmetic(ty, depth - 1) + self.rearranging(ty, depth - 1) + self.amdgpu(ty, depth - 1))()
        else:
            name = self.load(ty) if self.family == "memory" and r.random() < 0.6 else self.argument(ty)
        known.append(name)
        return name

    def second(self, ty: Type, depth: int) -> str:
        return self.constant(ty) if self.r.random() < 0.5 else self.value(ty, self.r.randint(0, depth))

    def arithmetic(self, ty: Type, depth: int) -> list[Callable[[], str]]:
        r = self.r
        other = ty.of(r.choice([bits for bits in (1, 8, 16, 32, 64) if bits != ty.bits]))
        resize = r.choice(["trunc", "trunc", "trunc nuw"] if other.bits > ty.bits else ["zext", "zext", "sext", "sext", "zext nneg"])

        def first(of: Type = ty) -> str:
            return self.value(of, depth)

        def second(of: Type = ty) -> str:
            return self.second(of, depth)

        def amount() -> str:
            fixed = self.each_lane(ty, lambda: r.choice([r.randrange(ty.bits), 8 * r.randrange(8) % ty.bits]))
            return fixed if r.random() < 0.7 else self.emit(f"and {ty} {self.value(ty, 0)}, {self.each_lane(ty, lambda: ty.bits - 1)}")

        def overflowing() -> str:
            pair = f"{{{ty}, {ty.of(1)}}}"
            name = f"{r.choice('us')}{r.choice(['add', 'sub', 'mul'])}.with.overflow.{ty.suffix}"
            both = self.emit(f"call {pair} @llvm.{name}({ty} {first()}, {ty} {second()})")
            result, flag = (self.emit(f"extractvalue {pair} {both}, {place}") for place in (0, 1))
            return self.emit(f"select {ty.of(1)} {flag}, {ty} {second()}, {ty} {result}")

        choices = 4 * [lambda: self.emit(f"{r.choice(BINARY)} {ty} {first()}, {second()}")] + 2 * [
            lambda: self.emit(f"{resize} {other} {first(other)} to {ty}"),
            lambda: self.emit(f"select {ty.of(1)} {first(ty.of(1))}, {ty} {second()}, {ty} {second()}"),
        ] + [lambda: self.emit(f"freeze {ty} {first()}")]
        if ty.bits == 1:
            return choices + 10 * [lambda: self.emit(f"icmp {r.choice(PREDICATES)} {other} {first(other)}, {second(other)}")]
        rare = [
            lambda: self.intrinsic(f"{r.choice(['ctpop', 'bitreverse'] + ['bswap'] * (ty.bits % 16 == 0))}.{ty.suffix}", ty, first()),
            lambda: self.intrinsic(f"{r.choice(['ctlz', 'cttz', 'abs'])}.{ty.suffix}", ty, first(), rest=f", i1 {r.randint(0, 1)}"),
            lambda: self.intrinsic(f"{r.choice(['fshl', 'fshr'])}.{ty.suffix}", ty, first(), second(), amount()),
            lambda: self.emit(f"{r.choice(['udiv', 'sdiv', 'urem', 'srem'])} {ty} {first()}, {self.each_lane(ty, lambda: r.randint(2, 100))}"),
            overflowing,
        ]
        return choices + 3 * [lambda: self.emit(f"{r.choice(SHIFTS)} {ty} {first()}, {amount()}")] + 2 * [
            lambda: self.intrinsic(f"{r.choice(PAIRED)}.{ty.suffix}", ty, first(), second()),
            lambda: r.choice(rare)(),
        ]

    def rearranging(self, ty: Type, depth: int) -> list[Callable[[], str]]:
        r, scalar, total = self.r, Type(ty.bits), ty.bits * max(ty.lanes, 1)
        if self.family == "scalars" or ty.bits not in (8, 16, 32, 64):
            return []
        vector = Type(ty.bits, r.choice([2, 3, 4]))
        bits = r.choice([bits for bits in (8, 16, 32, 64) if total % bits == 0])
        cast = Type(bits, total // bits if bits < total else 0)

        def index(lanes: int) -> str:
            return str(r.randrange(lanes)) if r.random() < 0.8 else self.emit(f"and i32 {self.value(I32, 0)}, 1")

        choices = 2 * [lambda: self.emit(f"bitcast {cast} {self.value(cast, depth)} to {ty}")] if cast.lanes <= 8 else []
        if not ty.lanes:
            return choices + 3 * [lambda: self.emit(f"extractelement {vector} {self.value(vector, depth)}, i32 {index(vector.lanes)}")]
        mask = ", ".join(f"i32 {r.randrange(2 * vector.lanes) if r.random() < 0.95 else 'poison'}" for _ in range(ty.lanes))
        return choices + 2 * [
            lambda: self.emit(f"insertelement {ty} {self.value(ty, depth)}, {scalar} {self.second(scalar, depth)}, i32 {index(ty.lanes)}"),
            lambda: self.emit(f"shufflevector {vector} {self.value(vector, depth)}, {vector} {self.second(vector, depth)}, {ty.of(32)} <{mask}>"),
        ]

    def amdgpu(self, ty: Type, depth: int) -> list[Callable[[], str]]:
        r = self.r

        def field() -> str:
            return str(r.choice([0, 8, 16, 24, r.randrange(34)])) if r.random() < 0.9 else self.value(I32, 0)

        selector = str(int.from_bytes(bytes(r.choices([*range(8), *range(14)], k=4))))
        return [] if ty != I32 else [
            lambda: self.intrinsic(f"amdgcn.{r.choice('us')}bfe.i32", ty, self.value(ty, depth), field(), field()),
            lambda: self.intrinsic(f"amdgcn.{r.choice(['mul.u24.i32', 'mul.i24.i32', 'mulhi.u24', 'mulhi.i24'])}", ty,
                                   self.value(ty, depth), self.second(ty, depth)),
            lambda: self.intrinsic("amdgcn.perm", ty, self.value(ty, depth), self.second(ty, depth), selector),
        ]

    def address(self) -> str:
        r = self.r
        base = r.choice([*SPACES][:r.choice([1, 4])])
        pointer, offset = f"ptr addrspace({SPACES[base]})", r.choice([0, 0, 1, 2, 4, 4, 6, 8, 12, 16, 4096])
        at = self.emit(f"getelementptr {r.choice(['', 'inbounds', 'nuw'])} i8, {pointer} {base}, i32 {offset}")
        return f"{pointer} {at}, align {min(offset & -offset or 16, r.choice([1, 2, 4, 4, 16]))}"

    def load(self, ty: Type) -> str:
        return self.emit(f"load {ty}, {self.address()}")

    def text(self, name: str) -> str:
        r, ty = self.r, self.any_type()
        if self.family == "memory":
            self.parameters += [f"ptr addrspace({space}) {pointer}" for pointer, space in SPACES.items()]
            for _ in range(r.randint(1, 4)):
                stored = self.any_type()
                value = self.second(stored, 2)
                self.add(f"store {stored} {value}, {self.address()}")
        result = self.value(ty, r.randint(2, 5))
        if r.random() < 0.15:
            self.add(f"br i1 {self.value(Type(1), 2)}, label %early, label %late", "early:", f"ret {ty} {result}", "late:")
            result = self.value(ty, 2)
        return define(f"{ty} @{name}({', '.join(self.parameters)})", *self.lines, f"ret {ty} {result}", indent="")


def functions(family: str, count: int, seed: int) -> list[str]:
    return [Function(random.Random(f"{family} {seed} {index}"), family).text(f"{family}_{seed}_{index}") for index in range(count)]


if __name__ == "__main__":
    print("\n".join(functions(*family_count_and_seed(__doc__, FAMILIES))))
