#!/usr/bin/env python3
"""Prints seeded graphs in LLVM's dump syntax: random_graphs.py FAMILY COUNT SEED

chains   A chain of scalar arithmetic on extended and scaled values.
scalars  Every scalar node and flag at many widths, with shared operands, constants and undef.
amdgpu   The same on i32, with the target's nodes and intrinsics and with stack slots.
vectors  Vectors that are built, cast, shuffled, computed on and taken apart.
generic  The same with the nodes that AMDGPU seldom has: averages, two results, subvectors. For any target.
"""

import random
import sys
from collections.abc import Callable

from generate import BINARY, graphs, pick

EVERY_BINARY = [*BINARY, "add nuw nsw", "sub nuw", "sub nuw nsw", "mul nsw", "mul nuw", "udiv exact", "sdiv exact",
                "or disjoint", "saddsat", "ssubsat", "smin", "smax"]
SHIFTS = ["shl", "shl", "shl nuw", "shl nsw", "shl nuw nsw", "srl", "srl exact", "sra", "sra exact", "rotl", "rotr"]
UNARY = ["abs", "ctpop", "ctlz", "cttz", "bitreverse", "freeze", "freeze"]
PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "gt", "ge", "lt", "le"]


class Graph:
    """Makes a value of any type on demand, from new nodes or from those that it has."""

    def __init__(self, r: random.Random, family: str) -> None:
        self.r = r
        self.family = family
        self.lines: list[str] = []
        self.made: dict[str, list[str]] = {}

    def emit(self, ty: str, text: str, more_types: str = "") -> str:
        name = f"t{len(self.lines) + 1}"
        self.lines.append(f"{name}: {ty}{more_types} = {text}")
        self.made.setdefault(ty, []).append(name)
        return name

    def register(self, ty: str) -> str:
        return self.emit(ty, f"CopyFromReg t0, Register:{ty} %{len(self.lines)}", ",ch")

    def constant(self, bits: int) -> str:
        r = self.r
        value = r.choice([0, 1, -1, 1 << r.randrange(bits), -1 << r.randrange(bits), r.getrandbits(bits),
                          r.getrandbits(bits) >> r.randrange(bits), r.randint(-9, 40)])
        return f"Constant:i{bits}<{value % (1 << bits)}>"

    def load(self, bits: int, lanes: int) -> str:
        r = self.r
        held = r.choice([bits, r.randint(1, bits)])
        how = f", {r.choice(['zext', 'sext', 'anyext'])} from {type_name(held, lanes)}" if held < bits else ""
        start, end = (r.choice([0, 1, -1]) * r.getrandbits(r.randint(1, held)) % (1 << held) for _ in range(2))
        promise = f" range<{start},{end}>" if start != end and held <= 128 else ""
        return self.emit(type_name(bits, lanes), f"load<(load){how}>{promise} t0, {self.register('i64')}", ",ch")

    def leaf(self, bits: int, lanes: int) -> str:
        r, ty = self.r, type_name(bits, lanes)
        if r.random() < 0.02:
            return f"{r.choice(['undef', 'poison'])}:{ty}"
        if lanes and r.random() < 0.7:
            return self.emit(ty, "BUILD_VECTOR " + ", ".join(self.value(bits, 0, 0) for _ in range(lanes)))
        return pick(r, [
            lambda: self.splat(self.constant(bits), bits, lanes),
            lambda: self.splat(self.constant(bits), bits, lanes),
            lambda: self.register(ty),
            lambda: self.load(bits, lanes),
            lambda: self.emit(ty, f"Assert{r.choice('ZS')}ext {self.register(ty)}, ValueType:ch:i{r.randint(1, bits)}"),
            lambda: self.emit(ty, f"{r.choice(['and', 'or'])} {self.register(ty)}, {self.splat(self.constant(bits), bits, lanes)}"),
        ])

    def splat(self, scalar: str, bits: int, lanes: int) -> str:
        return self.emit(type_name(bits, lanes), "BUILD_VECTOR " + ", ".join([scalar] * lanes)) if lanes else scalar

    def amount(self, bits: int, lanes: int, depth: int) -> str:
        r = self.r

        def small() -> str:
            return f"Constant:i32<{r.randint(0, bits)}>"

        if lanes and r.random() < 0.4:
            return self.emit(type_name(32, lanes), "BUILD_VECTOR " + ", ".join(small() for _ in range(lanes)))
        constant = self.splat(small(), 32, lanes)
        if r.random() < 0.5:
            return constant
        return self.emit(type_name(32, lanes), f"{r.choice(['and', 'umin'])} {self.value(32, lanes, depth // 2)}, {constant}")

    def value(self, bits: int, lanes: int, depth: int) -> str:
        r, ty = self.r, type_name(bits, lanes)
        if ty in self.made and r.random() < 0.15:
            return r.choice(self.made[ty])
        if depth == 0:
            return self.leaf(bits, lanes)
        choices = self.arithmetic(bits, lanes, depth - 1)
        if self.family == "generic":
            if r.random() < 0.2 and bits > 1:
                return self.two_results(bits, lanes, depth - 1)
            choices += 2 * self.generic(bits, lanes, depth - 1)
        if self.family in ("vectors", "generic"):
            choices += (2 if self.family == "vectors" else 1) * self.rearranging(bits, lanes, depth - 1)
        if self.family == "amdgpu" and ty == "i32":
            choices += self.amdgpu(depth - 1)
        return self.emit(ty, r.choice(choices)())

    def arithmetic(self, bits: int, lanes: int, depth: int) -> list[Callable[[], str]]:
        r = self.r
        other = r.choice([1, 8, 16, 32, 64, 128, max(1, bits // 2)])
        resize = "truncate" if other > bits else r.choice(["zero_extend", "zero_extend nneg", "sign_extend", "any_extend"])

        def deep(width: int = bits) -> str:
            return self.value(width, lanes, depth)

        def shallow(width: int = bits) -> str:
            return self.value(width, lanes, r.randint(0, depth) // 2)

        def pair(width: int = bits) -> str:
            return ", ".join(r.sample([deep(width), shallow(width)], 2))

        choices = 5 * [lambda: f"{r.choice(EVERY_BINARY)} {pair()}"] + 2 * [
            lambda: f"{r.choice(SHIFTS)} {deep()}, {self.amount(bits, lanes, depth)}",
            lambda: f"{r.choice(UNARY + ['bswap'] * (bits % 16 == 0))} {deep()}",
            lambda: f"{resize} {deep(other)}",
        ] + [
            lambda: f"{r.choice(['fshl', 'fshr'])} {pair()}, {shallow()}",
            lambda: f"sign_extend_inreg {deep()}, ValueType:ch:{type_name(r.randint(1, bits), lanes)}",
            lambda: f"Assert{r.choice('ZS')}ext {deep()}, ValueType:ch:i{r.randint(1, bits)}",
            lambda: f"{'vselect' if lanes else 'select'} {shallow(1)}, {pair()}",
            lambda: f"setcc {pair(other)}, set{r.choice(PREDICATES)}:ch",
        ]
        if bits >= 8 and bits % 2 == 0 and not lanes:
            choices += [lambda: pick(r, [
                lambda: f"build_pair {pair(bits // 2)}",
                lambda: f"AssertAlign<{1 << r.randint(0, 4)}> {deep()}",
            ])]
        return choices

    def rearranging(self, bits: int, lanes: int, depth: int) -> list[Callable[[], str]]:
        r = self.r
        total = bits * max(lanes, 1)

        def index(count: int) -> str:
            return f"Constant:i32<{r.randrange(count)}>" if r.random() < 0.8 else self.value(32, 0, 0)

        def bitcast() -> str:
            width = r.choice([width for width in (1, 8, 16, 32, 64, bits) if total % width == 0 and total <= 64 * width])
            return f"bitcast {self.value(width, total // width if width < total else 0, depth)}"

        def mask() -> str:
            return ",".join("u" if r.random() < 0.05 else str(r.randrange(2 * lanes)) for _ in range(lanes))

        if not lanes:
            count = r.choice([2, 3, 4, 8])
            return [bitcast, *3 * [lambda: f"extract_vector_elt {self.value(bits, count, depth)}, {index(count)}"]]
        choices = [
            bitcast,
            lambda: f"insert_vector_elt {self.value(bits, lanes, depth)}, {self.value(bits, 0, depth // 2)}, {index(lanes)}",
            lambda: f"vector_shuffle<{mask()}> {self.value(bits, lanes, depth)}, {self.value(bits, lanes, depth // 2)}",
        ]
        if lanes % 4 == 0:
            choices += [lambda: f"concat_vectors {self.value(bits, lanes // 2, depth)}, {self.value(bits, lanes // 2, depth // 2)}"]
        return choices

    def generic(self, bits: int, lanes: int, depth: int) -> list[Callable[[], str]]:
        r = self.r

        def pair(width: int = bits, count: int = lanes) -> str:
            # LLVM folds these nodes when they have a constant, and bitdag does not.
            return f"{self.varying(width, count, depth)}, {self.varying(width, count, depth // 2)}"

        choices = 2 * [lambda: f"avg{r.choice(['floor', 'ceil'])}{r.choice('us')} {pair()}"] + [
            lambda: f"parity {self.varying(bits, lanes, depth)}",
            lambda: f"select_cc {pair(32, 0)}, {pair()}, set{r.choice(PREDICATES)}:ch",
            lambda: f"setcc {pair(32)}, set{r.choice(PREDICATES)}:ch",
        ] + (bits > 1) * [lambda: f"{r.choice('us')}cmp {pair(16)}"]
        if lanes:
            choices += [lambda: f"splat_vector {self.value(bits, 0, depth)}"]
        if 0 < lanes <= 8:
            choices += [lambda: f"extract_subvector {self.varying(bits, 2 * lanes, depth)}, Constant:i32<{r.choice([0, lanes])}>"]
        if lanes and lanes % 4 == 0:
            choices += [lambda: f"insert_subvector {self.varying(bits, lanes, depth)}, {self.varying(bits, 2, depth)}, "
                                f"Constant:i32<{r.randrange(0, lanes, 2)}>"]
        return choices

    def varying(self, bits: int, lanes: int, depth: int) -> str:
        ty = type_name(bits, lanes)
        mask = self.emit(ty, f"AssertZext {self.register(ty)}, ValueType:ch:i{self.r.randint(1, bits)}")
        return self.emit(ty, f"xor {self.value(bits, lanes, depth)}, {mask}")

    def two_results(self, bits: int, lanes: int, depth: int) -> str:
        r, ty = self.r, type_name(bits, lanes)
        operation = r.choice(["uaddo", "saddo", "usubo", "ssubo", "umulo", "smulo", "uaddo_carry", "usubo_carry", "umul_lohi", "smul_lohi"])
        operands = [self.varying(bits, lanes, depth // 2) for _ in range(3 if "carry" in operation else 2)]
        name = self.emit(ty, f"{operation} {', '.join(operands)}", f",{ty}")
        return name if r.random() < 0.5 else self.emit(ty, f"xor {name}:1, {self.varying(bits, lanes, 0)}")

    def amdgpu(self, depth: int) -> list[Callable[[], str]]:
        r = self.r

        def some(count: int) -> str:
            return ", ".join(self.value(32, 0, r.randint(0, depth)) for _ in range(count))

        def field() -> str:
            return some(1) if r.random() < 0.2 else f"Constant:i32<{r.choice([0, r.randint(1, 31), r.randint(1, 40)])}>"

        def signed_width() -> str:
            # LLVM claims more sign bits than there are bits for a constant outside this range.
            return self.register("i32") if r.random() < 0.1 else f"Constant:i32<{r.randint(1, 33)}>"

        def selector() -> str:
            return some(1) if r.random() < 0.1 else f"Constant:i32<{int.from_bytes(bytes(r.choices(range(15), k=4)))}>"

        return 2 * [
            lambda: f"BFE_U32 {some(1)}, {field()}, {field()}",
            lambda: f"BFE_I32 {some(1)}, {field()}, {signed_width()}",
            lambda: f"{r.choice(['MUL', 'MUL', 'MULHI'])}_{r.choice('UI')}24 {some(2)}",
            lambda: f"{r.choice('US')}{r.choice(['MIN', 'MAX', 'MED'])}3 {some(3)}",
        ] + [
            lambda: f"MAD_{r.choice('UI')}24 {some(3)}",
            lambda: f"PERM {some(2)}, {selector()}",
            lambda: f"llvm.amdgcn.mbcnt.{r.choice(['lo', 'hi'])} {some(2)}",
            lambda: f"llvm.amdgcn.workitem.id.{r.choice('xyz')}",
            lambda: f"FrameIndex<{len(self.lines)}, align {1 << r.randint(0, 4)}>",
        ]


def type_name(bits: int, lanes: int) -> str:
    return f"v{lanes}i{bits}" if lanes else f"i{bits}"


def graph(r: random.Random, family: str) -> str:
    if family == "chains":
        return graphs(r, family)
    widths = {"generic": [8, 16, 32, 64], "scalars": [1, 3, 8, 16, 24, 32, 32, 33, 64, 65, 128, 129, 256], "amdgpu": [32],
              "vectors": [8, 16, 32, 64]}
    made = Graph(r, family)
    made.value(r.choice(widths[family]), 0, r.randint(1, 8))
    return "".join(line + "\n" for line in made.lines)


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("chains", "scalars", "amdgpu", "vectors", "generic"):
        sys.exit(__doc__)
    rng = random.Random(int(sys.argv[3]))
    print("\n".join(graph(rng, sys.argv[1]) for _ in range(int(sys.argv[2]))))
