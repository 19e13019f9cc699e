#!/usr/bin/env python3
"""Print seeded IR that exercises how accesses are cut and combined: generate_memory.py FAMILY COUNT SEED

splits     One load or store of a random type and alignment.
transfers  One memcpy, memmove or memset of a constant length.
sequences  A few nearby loads and stores, which may merge, forward or overwrite each other.
indices    Array accesses whose index mixes widths, constants, division and target intrinsics.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Callable

PRIVATE, GLOBAL = "ptr addrspace(5)", "ptr addrspace(1)"
SIZES = {"i8": 1, "i16": 2, "half": 2, "i32": 4, "float": 4, "i64": 8, "double": 8}


def function(name: str, lines: list[str]) -> str:
    parameters = f"{PRIVATE} %p, {PRIVATE} sret(i8) %out, {GLOBAL} %g, i32 %x, i8 %byte, i64 %long, i32 inreg %u"
    slots = [f"%{slot} = alloca [128 x i32], align 16, addrspace(5)" for slot in ("a", "b")]
    body = "".join(f"  {line}\n" for line in [*slots, *lines, "ret void"])
    return f"define void @{name}({parameters}) {{\n{body}}}\n"


def splits(r: random.Random) -> list[str]:
    ty = r.choice([*SIZES, "i1", "i24", "i48", "i96", "i128", "bfloat", "ptr"])
    if r.random() < 0.7:
        ty = f"<{r.choice([1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 12, 16, 17])} x {r.choice([*SIZES, 'i1'])}>"
    volatile, align = r.choice(["", "", "volatile "]), r.choice([1, 2, 4, 4, 8, 16])
    offset = r.choice([0, 0, 16, 4080, 4096])
    lines = [f"%q = getelementptr {r.choice(['', 'inbounds '])}i8, {PRIVATE} {r.choice(['%p', '%out'])}, i32 {offset}"]
    ends = [f"{GLOBAL} %g, align 16", f"{PRIVATE} %q, align {align}"]
    r.shuffle(ends)
    return [*lines, f"%v = load {volatile}{ty}, {ends[0]}", f"store {volatile}{ty} %v, {ends[1]}"]


def transfers(r: random.Random) -> list[str]:
    def pointer(names: list[str]) -> tuple[str, str]:
        name = r.choice(names)
        space, suffix = (GLOBAL, "p1") if name == "%g" else (PRIVATE, "p5")
        return f"{space} align {r.choice([1, 2, 4, 4, 8, 16])} {name}", suffix

    (to, to_suffix), (source, source_suffix) = pointer(["%out", "%a", "%g", "%p"]), pointer(["%b", "%g", "%p"])
    kind = r.choice(["memcpy", "memcpy", "memmove", "memset"])
    if kind == "memset":
        name, source = f"memset.{to_suffix}", f"i8 {r.choice(['0', '7', '%byte'])}"
    else:
        name = f"{kind}.{to_suffix}.{source_suffix}"
    volatile = r.choice(["false", "false", "false", "true"])
    return [f"call void @llvm.{name}.i32({to}, {source}, i32 {r.randint(1, 70)}, i1 {volatile})"]


def sequences(r: random.Random) -> list[str]:
    lines: list[str] = []
    usual_type, usual_base = r.choice(list(SIZES)), r.choice(["%a", "%out", "%p"])
    for step in range(r.randint(2, 7)):
        ty = usual_type if r.random() < 0.8 else r.choice(list(SIZES))
        base = usual_base if r.random() < 0.85 else r.choice(["%a", "%b", "%p"])
        offset = SIZES[ty] * (step if r.random() < 0.6 else r.randint(0, 4))
        place = f"{PRIVATE} %q{step}, align {offset & -offset if offset % 16 else 16}"
        lines.append(f"%q{step} = getelementptr inbounds i8, {PRIVATE} {base}, i32 {offset}")
        lines.append(f"%g{step} = getelementptr inbounds i8, {GLOBAL} %g, i32 {offset}")
        action = r.random()
        if action < 0.5:
            lines.append(f"store {ty} {r.randint(0, 9)}{'' if ty[0] == 'i' else '.0'}, {place}")
        elif action < 0.75:
            lines += [f"%v{step} = load {ty}, {GLOBAL} %g{step}", f"store {ty} %v{step}, {place}"]
        else:
            lines += [f"%v{step} = load {ty}, {place}", f"store volatile {ty} %v{step}, {GLOBAL} %g"]
    return lines


def indices(r: random.Random) -> list[str]:
    lines: list[str] = []

    def emit(text: str) -> str:
        lines.append(f"%v{len(lines)} = {text}")
        return f"%v{len(lines) - 1}"

    def call(name: str, *arguments: str | int) -> str:
        return emit(f"call i32 @llvm.{name}({', '.join(f'i32 {argument}' for argument in arguments)})")

    def leaf() -> str:
        makers: list[Callable[[], str]] = [
            lambda: r.choice(["%x", "%u"]),
            lambda: emit("trunc i64 %long to i32"),
            lambda: emit(f"{r.choice(['zext', 'sext'])} i8 %byte to i32"),
            lambda: emit(f"zext i16 {emit(f'load i16, {GLOBAL} %g')} to i32"),
            lambda: call(f"amdgcn.workitem.id.{r.choice('xy')}"),
            lambda: call("amdgcn.mbcnt.lo", -1, 0),
        ]
        return r.choice(makers)()

    def arithmetic(ty: str, value: str) -> str:
        operation = r.choice(["add", "add nuw nsw", "add nsw", "sub", "mul", "shl", "shl nuw", "lshr", "and", "or", "xor"])
        return emit(f"{operation} {ty} {value}, {r.choice([1, 2, 3, 4, 7, 12, 15])}")

    def resized(value: str, there: str, ty: str, back: str) -> str:
        return emit(f"{back} {ty} {arithmetic(ty, emit(f'{there} i32 {value} to {ty}'))} to i32")

    steps: list[Callable[[str], str]] = [
        *[lambda v: arithmetic("i32", v)] * 6,
        lambda v: emit(f"{r.choice(['add', 'add nuw', 'sub', 'mul', 'and'])} i32 {v}, {leaf()}"),
        lambda v: resized(v, r.choice(["zext", "sext"]), "i64", "trunc"),
        lambda v: resized(v, "trunc", r.choice(["i8", "i16"]), r.choice(["zext", "sext"])),
        lambda v: emit(f"{r.choice(['sdiv', 'srem', 'udiv', 'urem'])} i32 {v}, {r.choice([3, 8, '%u'])}"),
        lambda v: emit(f"select i1 {emit(f'icmp ult i32 {v}, 9')}, i32 {r.choice([v, '1'])}, i32 {r.choice([0, 9])}"),
        lambda v: emit(f"freeze i32 {v}"),
        lambda v: call(r.choice(["ctpop.i32", "amdgcn.readfirstlane.i32"]), v),
        lambda v: call(f"amdgcn.{r.choice(['mul.u24', 'mul.i24'])}.i32", v, 12),
        lambda v: call("amdgcn.sbfe.i32" if r.random() < 0.3 else "amdgcn.ubfe.i32", v, r.choice([2, 8]), 5),
    ]
    index = leaf()
    for _ in range(r.randint(0, 3)):
        index = r.choice(steps)(index)
    flags = r.choice(["", "inbounds ", "inbounds nuw "])
    element, array = r.choice(["i32", "[3 x i32]", "i8"]), r.choice(["%a", "%a", "%p"])
    row = emit(f"getelementptr {flags}{element}, {PRIVATE} {array}, i32 {index}")
    for offset in r.sample([0, 4, 8, 40], r.randint(1, 2)):
        lines.append(f"store volatile i32 0, {PRIVATE} {emit(f'getelementptr {flags}i8, {PRIVATE} {row}, i32 {offset}')}")
    return lines


def main() -> None:
    families: dict[str, Callable[[random.Random], list[str]]] = {f.__name__: f for f in (splits, transfers, sequences, indices)}
    if len(sys.argv) != 4 or sys.argv[1] not in families:
        sys.exit(__doc__)
    family, rng = families[sys.argv[1]], random.Random(int(sys.argv[3]))
    print("\n".join(function(f"f{index}", family(rng)) for index in range(int(sys.argv[2]))))


if __name__ == "__main__":
    main()
