#!/usr/bin/env python3
"""Print seeded addresses outside private memory: generate_spaces.py FAMILY COUNT SEED

local, region   LDS or GDS, behind a pointer, a constant address or a placed variable.
global, flat    64-bit addresses with uniform and divergent parts, and 32-bit indices.
constant        Loads that are scalar if their address is uniform, in loops and after branches too.
buffer          The raw, struct and scalar buffer intrinsics.
bases           A uniform pointer and an index that is extended and scaled in another block.
parts           A wide load in any space, of which only some lanes or bits are used.

Each function has one load, store or atomic operation, of any size and alignment. In `bases` it has up to three.
"""
from __future__ import annotations

import random
import sys

sys.dont_write_bytecode = True
from ir_builder import Builder, define, family_count_and_seed  # noqa: E402

TYPES = {"i8": 1, "i16": 2, "i32": 4, "float": 4, "i64": 8, "<2 x i32>": 8, "<2 x float>": 8, "<3 x i32>": 12,
         "<4 x float>": 16, "<2 x i64>": 16, "<8 x i32>": 32, "<16 x float>": 64}
OFFSETS = [0, 4, 8, 16, 60, 256, 1008, 1016, 1020, 1024, 2032, 2044, 2048, 4080, 4092, 4096, 8192, 65520, 65536,
           0x7FFF0, 0xFFFF0, 1 << 23, 1 << 32, (1 << 32) + 16, -4, -64, -2048, -4096, -8208]
SPACES = {"flat": 0, "global": 1, "region": 2, "local": 3, "constant": 4}
SIDE_EFFECT = 'call void asm sideeffect "", ""()'
PRELUDE = """@placed = internal addrspace(3) global [64 x i32] poison, align 16, !absolute_symbol !0
!0 = !{i32 512, i32 513}
"""


class Function(Builder):
    """%u and %up are uniform, and %d and %dp divergent."""

    def __init__(self, r: random.Random) -> None:
        super().__init__(r)
        self.pointers = "ptr addrspace(1) inreg %up"

    def offset(self, bits: int) -> int:
        offset = self.r.choice(OFFSETS) + self.r.choice([0] * 9 + [1, 2])
        return offset if bits == 64 or offset < 1 << 31 else 32

    def index(self, leaves: list[str]) -> str:
        r = self.r
        value = r.choice(leaves)
        if value == "id":
            value = self.intrinsic("amdgcn.workitem.id.x", "i32")
        for _ in range(r.choice([0, 1, 1, 2])):
            value = self.emit(r.choice([
                f"and i32 {value}, {r.choice([255, 0xFFF0, 0x7FFFFFFC, -16])}",
                f"{r.choice(['shl', 'shl nuw', 'lshr'])} i32 {value}, {r.choice([1, 2, 4, 8])}",
                f"mul i32 {value}, {r.choice([3, 12, 100])}",
                f"{r.choice(['add', 'add nuw', 'add nsw', 'or', 'xor'])} i32 {value}, {r.choice([1, 4, 64, 1024])}",
                f"add i32 {value}, {r.choice([leaf for leaf in leaves if leaf != 'id'])}",
                f"sub i32 {r.choice([64, 4096])}, {value}",
            ]))
        return value

    def through_control_flow(self, value: str) -> str:
        """The value in a later block, or a phi that is uniform only if the branch before it is."""
        r = self.r
        test = r.choice(["%u", "%u", "%d"])
        shape = r.choice(["none"] * 6 + ["block", "join", "loop"])
        if shape == "block":
            self.start("next")
        elif shape == "join":
            self.add(f"%c = icmp eq i32 {test}, 7", "br i1 %c, label %side, label %join", "side:", SIDE_EFFECT)
            self.start("join")
            return self.emit(f"phi i32 [ {value}, %entry ], [ 48, %side ]")
        elif shape == "loop":
            self.start("loop")
            self.add(f"%i = phi i32 [ {value}, %entry ], [ %n, %loop ]", SIDE_EFFECT, "%n = mul i32 %i, 3", f"%c = icmp ult i32 %n, {test}")
            self.start("exit", after="br i1 %c, label %loop, label %exit")
            return "%n"
        return value

    def step(self, pointer: str, base: str, element: str, index: str) -> str:
        flags = self.r.choice(["", "inbounds", "inbounds", "inbounds nuw"])
        return self.emit(f"getelementptr {flags} {element}, {pointer} {base}, {index}")

    def address(self, space: int) -> str:
        r, pointer, bits = self.r, f"ptr addrspace({space})", 32 if space in (2, 3, 6) else 64
        is_scalar = space in (4, 6) and r.random() < 0.8
        bases = ["%up"] if is_scalar else ["%up", "%dp"]
        bases += ["@placed", "null"] if space == 3 else ["null"] if space == 2 else []
        address = r.choice(bases)
        if r.random() < 0.75:
            index = "i32 " + self.through_control_flow(self.index(["%u"] if is_scalar else ["%u", "%d", "id"]))
            if bits == 64:
                index = "i64 " + self.emit(f"{r.choice(['zext', 'zext', 'sext'])} {index} to i64")
            address = self.step(pointer, address, r.choice(["i8", "i8", "i32", "<4 x i32>", "[3 x i32]"]), index)
        for _ in range(r.choice([0, 1, 1, 1, 1, 2])):
            address = self.step(pointer, address, "i8", f"i{bits} {self.offset(bits)}")
        return f"{pointer} {address}"

    def access(self, space: int) -> None:
        r = self.r
        address, ty = self.address(space), r.choice(list(TYPES))
        align = r.choice([1 << (TYPES[ty] - 1).bit_length()] * 5 + [4, 4, 8, 1])
        # LLVM 22 selects nothing else in constant memory and in GDS.
        kind = {4: "load", 6: "load", 2: "atomic"}.get(space) or r.choice(["load", "load", "store", "store", "atomic"])
        if kind == "atomic":
            ty = r.choice(["i32", "i64"] if space in (1, 3) else ["i32"])
            self.use(ty, self.emit(f"atomicrmw {r.choice(['add', 'xchg'])} {address}, {ty} 1 syncscope(\"agent\") monotonic"))
        elif kind == "load":
            self.use(ty, self.emit(f"load {ty}, {address}, align {align}"))
        else:
            self.add(f"store {ty} {self.value(ty)}, {address}, align {align}")

    def buffer(self) -> None:
        r = self.r
        ty, offset = r.choice(["i32", "float", "<2 x i32>", "<4 x float>"]), str(self.offset(32))
        if r.random() < 0.8:
            base = self.through_control_flow(self.index(["%u", "%u", "%d", "id"]))
            offset = self.emit(f"{r.choice(['add', 'add nuw', 'or'])} i32 {base}, {offset}")
        family = r.choice(["raw", "struct", "raw.ptr", "struct.ptr", "s"])
        resource = "ptr addrspace(8) %resource" if "ptr" in family else "<4 x i32> %words"
        rest = f"{resource}, {'i32 %d, ' * ('struct' in family)}i32 {offset}, {r.choice(['i32 0', 'i32 %u'])}, i32 0"
        kind = r.choice(["load", "store", "atomic.add"])
        if family == "s":
            ty = r.choice([ty, "<8 x i32>"])
            self.use(ty, self.emit(f"call {ty} @llvm.amdgcn.s.buffer.load({resource}, i32 {offset}, i32 0)"))
        elif kind == "load":
            self.use(ty, self.emit(f"call {ty} @llvm.amdgcn.{family}.buffer.load({rest})"))
        elif kind == "store":
            self.add(f"call void @llvm.amdgcn.{family}.buffer.store({ty} {self.value(ty)}, {rest})")
        else:
            self.use("i32", self.emit(f"call i32 @llvm.amdgcn.{family}.buffer.{kind}(i32 %d, {rest})"))

    def cross(self, value: str, ty: str) -> str:
        """The value, perhaps in a later block, after a loop, or merged with a constant."""
        r, n = self.r, len(self.lines)
        shape = r.choice(["none", "none", "guard", "loop", "join"])
        if shape == "none":
            return value
        self.start(f"head{n}")
        self.add(f'%s{n} = call i32 asm sideeffect "", "=s"()', f"%c{n} = icmp eq i32 %s{n}, 7")
        if shape == "loop":
            self.start(f"next{n}", after=f"br i1 %c{n}, label %head{n}, label %next{n}")
        else:
            self.add(f"br i1 %c{n}, label %side{n}, label %next{n}", f"side{n}:", SIDE_EFFECT)
            self.start(f"next{n}")
        return self.emit(f"phi {ty} [ {value}, %head{n} ], [ 48, %side{n} ]") if shape == "join" else value

    def through_lanes(self, value: str, extension: str) -> str:
        """The value extended in a lane of a vector, as the vectoriser leaves the indices of a table."""
        r, lanes = self.r, self.r.choice([2, 2, 4])
        ty, wide = f"<{lanes} x i32>", f"<{lanes} x i64>"
        vector = self.emit(f"insertelement {ty} poison, i32 {value}, i64 0")
        vector = self.emit(f"shufflevector {ty} {vector}, {ty} poison, {ty} zeroinitializer")
        constants = ", ".join(f"i32 {r.randrange(1, 16)}" for _ in range(lanes))
        vector = self.emit(f"{r.choice(['xor', 'and', 'add', 'lshr'])} {ty} {vector}, <{constants}>")
        vector = self.emit(f"{extension} {ty} {vector} to {wide}")
        other = self.emit(f"extractelement {wide} {vector}, i64 0")
        self.add(f'call void asm sideeffect "", "v"(i64 {other})')
        return self.emit(f"extractelement {wide} {vector}, i64 1")

    def base(self) -> None:
        r, pointer = self.r, "ptr addrspace(1)"
        index = self.cross(self.index(["%d", "id", "id", "id", "%u"]), "i32")
        extension = r.choice(["zext", "zext nneg", "sext"])
        index = self.through_lanes(index, extension) if r.random() < 0.15 else self.emit(f"{extension} i32 {index} to i64")
        index = self.cross(index, "i64")
        for _ in range(r.choice([0, 0, 1, 1, 2])):
            index = self.cross(self.emit(r.choice([
                f"{r.choice(['shl', 'shl nuw nsw', 'lshr'])} i64 {index}, {r.choice([1, 2, 4])}",
                f"{r.choice(['add', 'add nuw nsw', 'or', 'xor'])} i64 {index}, {r.choice([1, 4, 64, 1024])}",
                f"and i64 {index}, {r.choice([255, 0xFFF0, 0xFFFFFFFF])}",
                f"mul {r.choice(['', 'nuw nsw'])} i64 {index}, {r.choice([3, 12, 100])}",
            ])), "i64")
        for _ in range(r.choice([1, 1, 2, 3])):
            address = self.step(pointer, "%up", r.choice(["i8", "i32", "i32", "<4 x i32>", "[3 x i32]"]), f"i64 {index}")
            if r.random() < 0.5:
                address = self.step(pointer, address, "i8", f"i64 {r.choice([4, 16, 1024, 8192, -64])}")
            self.add(f"store volatile i32 %d, {pointer} {address}")

    def parts(self) -> None:
        r = self.r
        space = r.choice([0, 1, 1, 3, 4, 4, 5])
        self.pointers = f"ptr addrspace({space}) {'inreg' * (space == 4 or r.random() < 0.2)} %p"
        address = self.emit(f"getelementptr inbounds i8, ptr addrspace({space}) %p, i32 {r.choice([0, 32, 64])}")
        element, bits = r.choice([("i32", 32)] * 3 + [("float", 32), ("i64", 64), ("i64", 64), ("i16", 16), ("i8", 8)])
        lanes = r.choice([lanes for lanes in (1, 2, 3, 4, 8, 16) if 64 <= lanes * bits <= 512])
        ty, size = f"<{lanes} x {element}>" if lanes > 1 else element, 1 << (lanes * bits // 8 - 1).bit_length()
        loaded = self.emit(f"load {ty}, ptr addrspace({space}) {address}, align {r.choice([min(size, 32), 4, 8])}")
        if lanes > 2 and r.random() < 0.2:
            count = r.choice([count for count in (2, 3, 4) if count < lanes])
            first = r.randrange(lanes - count + 1)
            mask = ", ".join(f"i32 {first + lane}" for lane in range(count))
            part = self.emit(f"shufflevector {ty} {loaded}, {ty} poison, <{count} x i32> <{mask}>")
            self.add(f"store volatile <{count} x {element}> {part}, ptr addrspace(1) null, align 16")
            return
        for lane in r.sample(range(lanes), r.choice([count for count in (1, 1, 2, 3) if count <= lanes])):
            part, kind = self.emit(f"extractelement {ty} {loaded}, i32 {lane}") if lanes > 1 else loaded, element
            if element in ("i32", "i64") and r.random() < 0.6:
                if r.random() < 0.5:
                    part = self.emit(f"{r.choice(['lshr', 'lshr', 'ashr', 'shl'])} {kind} {part}, {r.choice(range(8, bits, 8))}")
                if r.random() < 0.4:
                    part = self.emit(f"and {kind} {part}, {r.choice([255, 0xFFFF, 0xFF00, 1023, 0x7FFFFFFF])}")
                if r.random() < 0.6:
                    kind = r.choice(["i8", "i16"] + ["i32"] * 4 * (bits == 64))
                    part = self.emit(f"trunc {element} {part} to {kind}")
            if r.random() < 0.5:
                part = self.emit(f"{'fadd' if kind == 'float' else 'mul'} {kind} {part}, {part}")
            self.add(f"store volatile {kind} {part}, ptr addrspace(1) null")

    def value(self, ty: str) -> str:
        return self.emit("trunc i32 %d to " + ty if TYPES[ty] < 4 else f'call {ty} asm "", "=v"()')

    def use(self, ty: str, value: str) -> None:
        if TYPES[ty] < 4:
            ty, value = "i32", self.emit(f"zext {ty} {value} to i32")
        self.add(f'call void asm sideeffect "", "v"({ty} {value})')


def function(r: random.Random, family: str, name: str) -> str:
    made = Function(r)
    if family == "buffer":
        made.buffer()
        made.pointers = "ptr addrspace(8) inreg %resource, <4 x i32> inreg %words"
    elif family == "bases":
        made.base()
    elif family == "parts":
        made.parts()
    else:
        space = 6 if family == "constant" and r.random() < 0.15 else SPACES[family]
        made.access(space)
        made.pointers = f"ptr addrspace({space}) inreg %up, ptr addrspace({space}) %dp"
    return define(f"void @{name}(i32 inreg %u, i32 %d, {made.pointers})", "entry:", *made.lines, "ret void")


if __name__ == "__main__":
    family, count, seed = family_count_and_seed(__doc__, [*SPACES, "buffer", "bases", "parts"])
    rng = random.Random(seed)
    print(PRELUDE * (family == "local") + "\n".join(function(rng, family, f"{family}{n}") for n in range(count)))
