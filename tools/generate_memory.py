#!/usr/bin/env python3
"""Print seeded IR that exercises how accesses are cut and combined: generate_memory.py FAMILY COUNT SEED

splits     One load or store of a random type and alignment.
transfers  One memcpy, memmove or memset of a constant length.
sequences  A few nearby loads and stores, which may merge, forward or overwrite each other.
indices    Array accesses whose index mixes widths, constants, division and target intrinsics.
fields     Loads and stores of which only some bits are used or changed, and integers moved byte by byte.
calls      Arguments that run out of registers, as they arrive and as they are passed on.
lanes      Vectors that are read or written at a variable index.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Callable

sys.dont_write_bytecode = True
from ir_builder import Builder, define, family_count_and_seed  # noqa: E402

PRIVATE, GLOBAL = "ptr addrspace(5)", "ptr addrspace(1)"
SIZES = {"i8": 1, "i16": 2, "half": 2, "i32": 4, "float": 4, "i64": 8, "double": 8}


def function(name: str, lines: list[str]) -> str:
    parameters = f"{PRIVATE} %p, {PRIVATE} sret(i8) %out, {GLOBAL} %g, i32 %x, i8 %byte, i64 %long, i32 inreg %u"
    slots = [f"%{slot} = alloca [128 x i32], align 16, addrspace(5)" for slot in ("a", "b")]
    return define(f"void @{name}({parameters})", *slots, *lines, "ret void")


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
    body = Builder(r)
    emit, intrinsic = body.emit, body.intrinsic

    def leaf() -> str:
        makers: list[Callable[[], str]] = [
            lambda: r.choice(["%x", "%u"]),
            lambda: emit("trunc i64 %long to i32"),
            lambda: emit(f"{r.choice(['zext', 'sext'])} i8 %byte to i32"),
            lambda: emit(f"zext i16 {emit(f'load i16, {GLOBAL} %g')} to i32"),
            lambda: intrinsic(f"amdgcn.workitem.id.{r.choice('xy')}", "i32"),
            lambda: intrinsic("amdgcn.mbcnt.lo", "i32", -1, 0),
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
        lambda v: intrinsic(r.choice(["ctpop.i32", "amdgcn.readfirstlane.i32"]), "i32", v),
        lambda v: intrinsic(f"amdgcn.{r.choice(['mul.u24', 'mul.i24'])}.i32", "i32", v, 12),
        lambda v: intrinsic("amdgcn.sbfe.i32" if r.random() < 0.3 else "amdgcn.ubfe.i32", "i32", v, r.choice([2, 8]), 5),
    ]
    index = leaf()
    for _ in range(r.randint(0, 3)):
        index = r.choice(steps)(index)
    flags = r.choice(["", "inbounds ", "inbounds nuw "])
    element, array = r.choice(["i32", "[3 x i32]", "i8"]), r.choice(["%a", "%a", "%p"])
    row = emit(f"getelementptr {flags}{element}, {PRIVATE} {array}, i32 {index}")
    for offset in r.sample([0, 4, 8, 40], r.randint(1, 2)):
        body.add(f"store volatile i32 0, {PRIVATE} {emit(f'getelementptr {flags}i8, {PRIVATE} {row}, i32 {offset}')}")
    return body.lines


def fields(r: random.Random) -> list[str]:
    bits, offset = r.choice([16, 32, 32, 64, 64]), r.choice([0, 8, 16, 4088])
    ty, align = f"i{bits}", r.choice([1, 4, 4, 8])
    start = 8 * r.randrange(bits // 8)
    width = min(r.choice([1, 8, 8, 16, 24, 32]), bits - start)
    mask = (1 << width) - 1 << start
    lines = [f"%q = getelementptr {r.choice(['', 'inbounds '])}i8, {PRIVATE} {r.choice(['%p', '%a', '%out'])}, i32 {offset}"]
    load, store = f"%v = load {ty}, {PRIVATE} %q, align {align}", f"store {ty} %w, {PRIVATE} %q, align {align}"
    result = f"store volatile {ty} %w, {GLOBAL} %g"
    source = f"%y = {'trunc i64 %long' if bits < 64 else 'zext i32 %x'} to {ty}"
    order = list(range(bits // 8))[:: r.choice([1, 1, -1])]

    def place(index: int) -> str:
        lines.append(f"%q{index} = getelementptr inbounds i8, {PRIVATE} %q, i32 {index}")
        return f"{PRIVATE} %q{index}, align {1 if index else align}"

    match r.randrange(8):
        case 0:
            return [*lines, load, f"%w = {r.choice(['and', 'or', 'xor'])} {ty} %v, {r.choice([mask, ~mask])}", store]
        case 1:
            return [*lines, load, source, f"%k = and {ty} %v, {~mask}", f"%n = and {ty} %y, {mask}", f"%w = or {ty} %k, %n", store]
        case 2:
            return [*lines, load, f"%w = {r.choice([f'and {ty} %v, {mask}', f'lshr {ty} %v, {start}', f'ashr {ty} %v, {start}'])}", result]
        case 3:
            narrow = f"i{r.choice([size for size in (8, 16, 32) if size < bits])}"
            return [*lines, load, f"%s = lshr {ty} %v, {start}", f"%w = trunc {ty} %s to {narrow}", result.replace(ty, narrow)]
        case 4:
            lanes, element = r.choice([2, 3, 4, 8]), r.choice(["i16", "i32", "float", "i64"])
            vector = f"<{lanes} x {element}>"
            lines.append(f"%v = load {vector}, {PRIVATE} %q, align {max(align, 4)}")
            for lane in r.sample(range(lanes), r.choice([1, 1, 2])):
                lines += [f"%w{lane} = extractelement {vector} %v, i32 {lane}", f"store volatile {element} %w{lane}, {GLOBAL} %g"]
            return lines
        case 5:
            return [*lines, load, f"%s = lshr {ty} %v, {start}", f"%w = and {ty} %s, {mask >> start}", result]
        case 6:
            for index, byte in enumerate(order):
                lines += [f"%b{index} = load i8, {place(index)}", f"%z{index} = zext i8 %b{index} to {ty}"]
                lines += [f"%s{index} = shl {ty} %z{index}, {8 * byte}", f"%o{index} = or {ty} %s{index}, {f'%o{index - 1}' if index else 0}"]
            return [*lines, result.replace("%w", f"%o{len(order) - 1}")]
    lines.append(source)
    for index, byte in enumerate(order):
        lines += [f"%s{index} = lshr {ty} %y, {8 * byte}", f"%b{index} = trunc {ty} %s{index} to i8", f"store i8 %b{index}, {place(index)}"]
    return lines


def calls(r: random.Random, name: str) -> str:
    def argument_type() -> str:
        if r.random() < 0.3:
            return f"<{r.choice([2, 3, 4, 5, 8])} x {r.choice([*SIZES, 'i1'])}>"
        return r.choice([*SIZES, "i32", "i32", "ptr", "ptr", "i1", "{ i32, float }", "[3 x i64]"])

    def extension(ty: str) -> str:
        return r.choice(["", "", "zeroext ", "signext "]) if ty in ("i1", "i8", "i16") else ""

    convention = r.choice(["", "", "", "fastcc ", "amdgpu_gfx "])
    filler = f"<{r.choice([16, 28, 31, 32])} x i32>"
    types = [argument_type() for _ in range(r.randint(1, 8))]
    parameters = [f"{PRIVATE} %p", f"{GLOBAL} %g", f"{filler} %fill", *(f"{ty} {extension(ty)}%v{at}" for at, ty in enumerate(types))]
    lines: list[str] = []
    arguments = [f"{filler} {r.choice(['%fill', 'zeroinitializer'])}"]
    for at, ty in enumerate(types):
        value = r.choice([f"%v{at}", f"%v{at}", "zeroinitializer", f"%l{at}"])
        if value == f"%l{at}":
            lines += [f"%g{at} = getelementptr inbounds i8, {GLOBAL} %g, i32 {8 * at}", f"{value} = load {ty}, {GLOBAL} %g{at}"]
        if r.random() < 0.15:
            lines.append(f"store volatile {ty} %v{at}, {GLOBAL} %g")
        elif r.random() < 0.1:
            arguments.append(f"{PRIVATE} byval([{r.choice([1, 2, 5, 8])} x i32]) align 4 %p")
        else:
            arguments.append(f"{ty} {extension(ty)}{value}")
    lines += [f"{r.choice(['', '', 'tail '])}call {convention}void @callee({', '.join(arguments)})", "ret void"]
    return define(f"{convention}void @{name}({', '.join(parameters)})", *lines)


def lanes(r: random.Random) -> list[str]:
    element = r.choice(["i8", "i16", "i32", "i32", "float", "i64"])
    ty = f"<{r.choice([2, 3, 4, 8, 12, 16, 18, 32, 64])} x {element}>"
    place = r.choice([f"{GLOBAL} %g", f"{GLOBAL} %g", f"{PRIVATE} %out"])
    lines, count = [f"%e = load volatile {element}, {GLOBAL} %g", f"%v0 = load {ty}, {place}"], r.choice([0, 0, 1, 1, 2])
    lines += [f"%i{at} = add i32 {r.choice(['%x', '%u'])}, {at}" for at in range(max(count, 1))]
    lines += [f"%v{at + 1} = insertelement {ty} %v{at}, {element} %e, i32 %i{at}" for at in range(count)]
    if count:
        return [*lines, f"store {ty} %v{count}, {r.choice([place, f'{GLOBAL} null'])}"]
    return [*lines, f"%w = extractelement {ty} %v0, i32 %i0", f"store {element} %w, {GLOBAL} null"]


if __name__ == "__main__":
    bodies: dict[str, Callable[[random.Random], list[str]]] = {f.__name__: f for f in (splits, transfers, sequences, indices, fields, lanes)}
    family, count, seed = family_count_and_seed(__doc__, [*bodies, "calls"])
    rng, names = random.Random(seed), [f"f{index}" for index in range(count)]
    if family == "calls":
        print("declare void @callee()", *(calls(rng, name) for name in names), sep="\n")
    else:
        print("\n".join(function(name, bodies[family](rng)) for name in names))
