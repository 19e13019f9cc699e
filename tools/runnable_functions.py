"""Generated functions that take four words and return one, for run_targets.py.

A family that names a target has one operation of the kinds that reach its own nodes.
"""

import re

from cpu_targets import PortableFunction
from generate_integers import Type
from ir_builder import define
from target_idioms import IDIOMS

# Each row has names, and the types of the result and the arguments. `8x16` is a vector of eight i16.
INTRINSICS = {
    "x86": [
        ("x86.bmi.bextr.64 x86.bmi.bzhi.64 x86.bmi.pext.64 x86.bmi.pdep.64", "64 64 64"),
        ("x86.sse2.psll.w x86.sse2.psrl.w x86.sse2.psra.w", "8x16 8x16 8x16"),
        ("x86.sse2.pslli.d x86.sse2.psrli.d x86.sse2.psrai.d", "4x32 4x32 32"),
        ("x86.avx2.psllv.d x86.avx2.psrlv.d x86.avx2.psrav.d", "4x32 4x32 4x32"),
        ("x86.avx2.packsswb x86.avx2.packuswb", "32x8 16x16 16x16"),
        ("x86.avx2.pmadd.wd", "8x32 16x16 16x16"),
        ("x86.avx2.psad.bw", "4x64 32x8 32x8"),
        ("x86.avx2.pmovmskb", "32 32x8"),
        ("x86.avx2.pshuf.b", "32x8 32x8 32x8"),
        ("x86.avx2.permd", "8x32 8x32 8x32"),
        ("x86.sse41.pblendvb", "16x8 16x8 16x8 16x8"),
        ("x86.avx512.vpermi2var.hi.128", "8x16 8x16 8x16 8x16"),
    ],
    "aarch64": [
        (" ".join(f"aarch64.neon.{name}" for name in "ushl sshl urshl srshl smax umin sabd uabd sqadd uqsub shadd urhadd addp".split()),
         "8x16 8x16 8x16"),
        ("aarch64.neon.sqxtn aarch64.neon.sqxtun aarch64.neon.uqxtn", "8x8 8x16"),
        ("aarch64.neon.smull aarch64.neon.umull", "4x32 4x16 4x16"),
        ("aarch64.neon.saddlp aarch64.neon.uaddlp", "4x32 8x16"),
        ("aarch64.neon.saddlv aarch64.neon.uaddlv", "32 8x16"),
        ("aarch64.neon.tbl2", "16x8 16x8 16x8 16x8"),
        ("vector.reduce.add vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin", "16 8x16"),
    ],
    "riscv": [("riscv.orc.b riscv.brev8", "64 64"), ("fshl fshr", "32 32 32 32")],
}
# The attributes with which a target has all those.
FEATURES = {"x86": '"target-cpu"="skylake-avx512"', "riscv": '"target-features"="+m,+d,+zbb,+zbkb"'}
FLOAT_CONDITIONS = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split()


def type_of(text: str) -> Type:
    lanes, _, bits = text.rpartition("x")
    return Type(int(bits), int(lanes or 0))


class RunnableFunction(PortableFunction):
    def resized(self, value: str, old: int, new: int) -> str:
        return value if old == new else self.emit(f"{'trunc' if new < old else 'zext'} i{old} {value} to i{new}")

    def argument(self, ty: Type) -> str:
        bits = ty.bits * max(ty.lanes, 1)
        words, value = Type(64, -(-bits // 64)), "poison"
        for lane in range(words.lanes):
            value = self.emit(f"insertelement {words} {value}, i64 %a{self.r.randrange(4)}, i32 {lane}")
        whole = self.emit(f"bitcast {words} {value} to i{64 * words.lanes}")
        return self.emit(f"bitcast i{bits} {self.resized(whole, 64 * words.lanes, bits)} to {ty}")

    def register(self, ty: Type) -> str:
        """A value that the combiner cannot take apart."""
        return self.emit(f"mul {ty} {self.argument(ty)}, {self.argument(ty)}")

    def call(self) -> tuple[Type, str]:
        names, types = self.r.choice(INTRINSICS[self.family])
        result, *parameters = map(type_of, types.split())
        arguments = ", ".join(f"{ty} {self.argument(ty)}" for ty in parameters)
        return result, self.emit(f"call {result} @llvm.{self.r.choice(names.split())}({arguments})")

    def idiom(self) -> tuple[Type, str]:
        inputs, result, text = self.r.choice(IDIOMS[self.family])
        ty = type_of(inputs)
        for choice in dict.fromkeys(re.findall(r"{(.*?)}", text)):
            low, dots, high = choice.partition("..")
            text = text.replace(f"{{{choice}}}", str(self.r.randint(int(low), int(high))) if dots else self.r.choice(choice.split("|")))
        for name in "xyz":
            self.add(f"%{name} = bitcast {ty} {self.register(ty) if self.r.random() < 0.5 else self.argument(ty)} to {ty}")
        self.add(re.sub(r"\bT\b", str(ty), text).replace("; %", "\n%"))
        return type_of(result), "%r"

    def shuffle(self) -> tuple[Type, str]:
        r, bits = self.r, self.r.choice([8, 16, 32, 64])
        ty = Type(bits, r.choice([128, 128, 256]) // bits)
        count, block, turn = ty.lanes, 128 // bits, r.randrange(1, ty.lanes)
        order = [r.randrange(block) + count * r.randrange(2) for _ in range(block)]
        mask = r.choice([
            [lane ^ turn for lane in range(count)], [lane + turn for lane in range(count)], [turn] * count,
            [2 * lane + turn % 2 for lane in range(count)], [lane % 2 * count + (lane & ~1) + turn % 2 for lane in range(count)],
            [lane // block * block + lane % block // 2 + lane % 2 * count + turn % 2 * block // 2 for lane in range(count)],
            [lane // block * block + order[lane % block] for lane in range(count)], [r.randrange(2 * count) for _ in range(count)],
        ])
        second = r.choice([self.register(ty), "zeroinitializer"])
        # Floats have shuffles of their own.
        held = str(ty).replace("i32", r.choice(["i32", "float"])).replace("i64", r.choice(["i64", "double"]))
        x, y = (self.emit(f"bitcast {ty} {it} to {held}") for it in (self.register(ty), second))
        shuffled = self.emit(f"shufflevector {held} {x}, {held} {y}, {ty.of(32)} <{', '.join(f'i32 {it}' for it in mask)}>")
        return ty, self.emit(f"bitcast {held} {shuffled} to {ty}")

    def float_comparison(self) -> tuple[Type, str]:
        ty = Type(32, self.r.choice([0, 4]))
        floats = str(ty).replace("i32", "float")
        x, y = (self.emit(f"bitcast {ty} {self.argument(ty)} to {floats}") for _ in range(2))
        return ty.of(1), self.emit(f"fcmp {self.r.choice(FLOAT_CONDITIONS)} {floats} {x}, {y}")

    def text(self, name: str) -> str:
        ty, result = self.any_type(), "0"
        if self.family in INTRINSICS:
            ty, value = self.r.choice(2 * [self.call, self.idiom, self.idiom, self.shuffle] + [self.float_comparison])()
        else:
            value = self.value(ty, self.r.randint(2, 4))
        if ty.lanes:
            # The combiner would otherwise extract each lane from where a shuffle takes it.
            value = self.emit(f"sub {ty} {self.register(ty)}, {value}")
        for lane in range(max(ty.lanes, 1)):
            part = self.emit(f"extractelement {ty} {value}, i32 {lane}") if ty.lanes else value
            result = self.emit(f"add i64 {self.emit(f'mul i64 {result}, 1000003')}, {self.resized(part, ty.bits, 64)}")
        needs_features = any("llvm.x86" in line for line in self.lines) or self.family == "riscv"
        attributes = FEATURES[self.family] if needs_features else ""
        text = define(f"i64 @{name}(i64 %a0, i64 %a1, i64 %a2, i64 %a3) {attributes}", *self.lines, f"ret i64 {result}")
        # Poison would allow any result.
        return re.sub(r" (nsw|nuw|exact|disjoint|nneg)\b", "", text)
