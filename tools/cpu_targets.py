"""The CPUs that hunt_targets.py and run_targets.py compile for, and generated functions that suit them."""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generate_integers import Function, Type

BITDAG = os.environ.get("BITDAG", "target/release/bitdag")


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str = ""
    features: str = ""

    def log(self, ir: Path, llvm: int) -> tuple[Path, bool]:
        """The log of a file, and whether LLVM got to its end. The code goes beside it."""
        command = [sys.executable, str(Path(__file__).with_name("target_log.py")), str(ir), f"--llvm={llvm}", f"--object={ir.with_suffix('.o')}"]
        with ir.with_suffix(".log").open("w") as out:
            done = subprocess.run([*command, f"--mtriple={self.triple}", f"--mcpu={self.cpu}", f"--mattr={self.features}"], stdout=out)
        return ir.with_suffix(".log"), done.returncode == 0

    def verify(self, log: Path, *flags: str) -> dict[str, Any]:
        """What `bitdag verify` reports of a log."""
        done = subprocess.run([BITDAG, "verify", log, f"-mtriple={self.triple}", *flags, "--format", "json"], capture_output=True, text=True)
        if done.returncode not in (0, 1, 3):
            sys.exit(f"{log}: {done.stderr}")
        report: dict[str, Any] = json.loads(done.stdout)["logs"]
        return report


TARGETS = {
    "x86": [Target("x86_64-linux-gnu", cpu) for cpu in ("x86-64", "nehalem", "haswell", "skylake-avx512")] + [Target("i686-linux-gnu", "pentium4")],
    "aarch64": [Target("aarch64-linux-gnu", features="+neon")],
    "riscv": [Target(f"riscv{bits}-linux-gnu", features=features) for features in ("+m", "+m,+zba,+zbb,+zbs") for bits in (64, 32)],
}


class PortableFunction(Function):
    def amdgpu(self, ty: Type, depth: int) -> list[Callable[[], str]]:
        return []

    def any_type(self) -> Type:
        """Half of the vectors fill a register, since the narrower ones reach few of a target's own nodes."""
        ty = super().any_type()
        return Type(ty.bits, self.r.choice([128, 128, 256]) // ty.bits) if ty.lanes and self.r.random() < 0.5 else ty


def portable_function(family: str, seed: int, index: int) -> str:
    text = PortableFunction(random.Random(f"{family} {seed} {index}"), family).text(f"{family}_{seed}_{index}")
    return re.sub(r" inreg| addrspace\(\d\)", "", text)


def for_llvm_14(text: str) -> str:
    """The same IR without the flags that came later, and with a declaration of each intrinsic."""
    text = re.sub(r"(?<=or) disjoint|(?<=zext) nneg|(?<=trunc) nuw|(?<=getelementptr) nuw", "", text)
    calls = {name: (result, arguments) for result, name, arguments in re.findall(r"call (.*) (@llvm[\w.]+)\((.*)\)", text)}
    types = re.compile(r"(<\d+ x i\d+>|i\d+) (?:<[^>]*>|[^,]+)")
    return text + "".join(f"declare {result} {name}({', '.join(types.findall(arguments))})\n" for name, (result, arguments) in calls.items())
