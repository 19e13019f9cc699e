#!/usr/bin/env python3
"""Prints the SelectionDAG log of some IR for any target, with no build of LLVM.

    pip install --no-deps --target target/llvmlite/22 llvmlite==0.50.0
    target_log.py test.ll --mtriple aarch64-linux-gnu > isel.log

A wheel of llvmlite holds an LLVM with assertions: 0.50.0 has LLVM 22, 0.45.1 has 20, and 0.43.0 has 14. Each goes in the
folder of LLVMLITE_DIR that has its number.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ir", type=Path)
    parser.add_argument("--mtriple", required=True)
    parser.add_argument("--mcpu", default="")
    parser.add_argument("--mattr", default="")
    parser.add_argument("--llvm", type=int, default=22)
    parser.add_argument("--object", type=Path, help="keeps the code in this file")
    args = parser.parse_args()

    wheel = Path(os.environ.get("LLVMLITE_DIR", "target/llvmlite"), str(args.llvm))
    if not (wheel / "llvmlite").is_dir():
        sys.exit(f"{wheel} has no llvmlite; --help says how to install it")
    sys.path.insert(0, str(wheel))
    llvm = importlib.import_module("llvmlite.binding")
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    for option in ["--debug-only=isel,dagcombine,legalizedag"] + ["--opaque-pointers"] * (args.llvm < 15):
        llvm.set_option("llc", option)
    target = llvm.Target.from_triple(args.mtriple)
    machine = target.create_target_machine(cpu=args.mcpu, features=args.mattr, reloc="static", codemodel="default")
    module = llvm.parse_assembly(args.ir.read_text())
    module.triple, module.data_layout = args.mtriple, str(machine.target_data)
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    code = machine.emit_object(module)
    if args.object:
        args.object.write_bytes(code)


if __name__ == "__main__":
    main()
