#!/usr/bin/env python3
"""Compile real GPU programs to LLVM IR text, as their front ends emit it.

    real_programs.py FOLDER --mcpu fiji [--hashcat 00000_a0,03200] [--darktable basic,...]

hashcat and darktable are OpenCL kernels from Debian's packages, which are
unpacked under FOLDER/.packages and not installed. They need clang-22 and libclc-22.
Files that exist are kept. None of them belongs in the project.
"""
from __future__ import annotations

import argparse
import fcntl
import os
import subprocess
from pathlib import Path

HASHCAT = ("KERNEL_STATIC INCLUDE_PATH=. XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=1 VENDOR_ID=1 CUDA_ARCH=0 "
           "VECT_SIZE=1 DEVICE_TYPE=4 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 "
           "ATTACK_EXEC=11 ATTACK_KERN=0 ATTACK_MODE=0 FIXED_LOCAL_SIZE=8").split()


def unpacked(package: str, folder: Path) -> Path:
    root = folder / ".packages" / package
    if not root.exists():
        root.mkdir(parents=True)
        subprocess.run(["apt-get", "download", "-qq", package], cwd=root, check=True, capture_output=True)
        subprocess.run(["dpkg", "-x", next(root.glob("*.deb")), root], check=True)
    return root / "usr/share"


def opencl(source: Path, out: Path, cpu: str, *flags: str) -> None:
    if not out.exists():
        subprocess.run(["clang-22", "-x", "cl", "-target", "amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-nogpulib", "-O3",
                        "-Xclang", "-mlink-builtin-bitcode", "-Xclang", "/usr/lib/clc/amdgcn-amd-amdhsa.bc",
                        "-w", "-S", "-emit-llvm", "-I", source.parent, *flags, source, "-o", out], check=True)


def words(text: str) -> list[str]:
    return [word for word in text.split(",") if word]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mcpu", required=True)
    parser.add_argument("--hashcat", type=words, default="00000_a0,00500,03200,01400_a1,12500")
    parser.add_argument("--darktable", type=words, default="demosaic_markesteijn,denoiseprofile,bilateral,nlmeans,soften")
    args = parser.parse_args()
    folder = args.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    # Checks that run side by side share the folder.
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)

    for index, mode in enumerate(args.hashcat):
        source = unpacked("hashcat-data", folder) / f"hashcat/OpenCL/m{mode}-pure.cl"
        defines = [f"-D{d}" for d in HASHCAT + ["NO_INLINE"] * (index % 2)]
        opencl(source, folder / f"hashcat-{mode}.ll", args.mcpu, "-cl-std=CL1.2", *defines)
    for name in args.darktable:
        source = unpacked("darktable", folder) / f"darktable/kernels/{name}.cl"
        opencl(source, folder / f"darktable-{name}.ll", args.mcpu, "-cl-std=CL1.2")


if __name__ == "__main__":
    main()
