#!/usr/bin/env python3
"""Compile the Triton kernels of tests/data/triton to LLVM IR text: triton_kernels.py FOLDER CPU

It needs LLVM24_DIR, as llvm_accesses.py explains. The triple is respelled for llc-22, and files that exist are kept.
"""

import os
import re
import sys
from importlib import import_module
from pathlib import Path

TILES = (64, 128)


def main(folder: Path, cpu: str) -> None:
    sys.dont_write_bytecode = True
    sys.path[:0] = [os.environ["LLVM24_DIR"], str(Path(__file__).parent.parent / "tests/data/triton")]
    os.environ |= {"TRITON_CACHE_DIR": str(folder / ".cache"), "TRITON_DEFAULT_FP_FUSION": "1"}
    compiler = import_module("triton.compiler")
    target = import_module("triton.backends.compiler").GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    folder.mkdir(parents=True, exist_ok=True)
    for kernel in import_module("kernels").KERNELS:
        types = {name: {"TILE": "constexpr", "n": "i32"}.get(name, "*fp16") for name in kernel.arg_names}
        for tile in TILES:
            # Pointers into buffers under 2 GiB become buffer intrinsics, so one size of tile has each kind of access.
            is_small = tile == TILES[0]
            hints = {(place,): [["tt.divisibility", 16]] + [["tt.pointer_range", 32]] * (is_small and kind == "*fp16")
                     for place, kind in enumerate(types.values()) if kind != "constexpr"}
            out = folder / f"triton-{kernel.__name__}-{tile}.ll"
            if not out.exists():
                ir = compiler.compile(compiler.ASTSource(kernel, types, {"TILE": tile}, hints), target=target).asm["llir"]
                out.write_text(re.sub(r'triple = "amdgpu[\w.]+-', 'triple = "amdgcn-', ir))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
