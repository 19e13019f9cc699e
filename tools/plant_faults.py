#!/usr/bin/env python3
"""Plant a fault in each experiment, and check that `prove` refutes it: plant_faults.py WORK_FOLDER

One copy of the crate gets all the faults, each behind the variable PLANTED. Without it, nothing may be refuted.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FACTS = "codegen/pipeline/experiments"
# The experiment, its file, an expression in that, and the wrong one for which it may be taken.
FAULTS = [
    ("ranges", "known_bits/rules/best.rs", "in_range(range, self.width)", "in_range(&crate::dag::Range { start: 0, ..*range }, self.width)"),
    ("loop-phis", f"{FACTS}/registers.rs", "arriving.reduce(Facts::meet)", "arriving.take(1).reduce(Facts::meet)"),
    ("pointer-phis", f"{FACTS}/registers.rs", "arriving.reduce(Facts::meet)", "arriving.take(1).reduce(Facts::meet)"),
    ("written-sret", f"{FACTS}/registers.rs", "Facts::of(&mut analysis, &block.dag, value)",
     "Facts { known: Known64::at_most(&0x1ffff, 32), sign_bits: 15 }"),
    ("pass-through", f"{FACTS}/registers.rs", "Facts::of(&mut analysis, &block.dag, value)",
     "Facts { known: analysis.word_at(&block.dag, value, 0).shl(1), sign_bits: 1 }"),
    ("no-depth-limit", "known_bits/rules/best.rs", "self.passed_on()", "if self.node.opcode == Opcode::Xor { Some(self.operand(0)) } else { None }"),
    ("sharp-arithmetic", "known_bits/rules/best.rs", "sharp::binary(opcode, &x, &y, flags)", "sharp::binary(opcode, &x, &y, flags | Flags::NSW)"),
    ("conditions", f"{FACTS}/conditions.rs", "to == taken", "true"),
    ("loop-bounds", f"{FACTS}/loops.rs", "way.div_euclid(step.abs()) + 1", "way.div_euclid(step.abs())"),
    ("noundef", f"{FACTS}/poison.rs", "dag.can_create_poison(&dag[id], most)", "false"),
    ("nuw", "codegen/select/mod.rs", "node.flags().contains(Flags::NUW)", "node.flags().intersects(Flags::NUW | Flags::NSW)"),
    ("inbounds", "lowering/room.rs", "distance.max(distance + size)", "4095"),
    ("xor-split", f"{FACTS}/separate.rs", "self.llvm.word_at(dag, a, 0).zero", "u64::MAX"),
    ("neighbours", f"{FACTS}/neighbours.rs", "flow.cfg.dominates(above, block)", "true"),
    ("constant-split", f"{FACTS}/rewrite.rs", "bounds.iter().all(|bound| allowed.contains(&(bound + i128::from(self.constant))))", "true"),
    ("lds-address", f"{FACTS}/separate.rs", "Parts::new(dag.constant(0, ty), start, Experiment::LdsAddress)",
     "Parts::new(dag.constant(0, ty), start & !31, Experiment::LdsAddress)"),
    ("shared-base", "codegen/select/mod.rs", "self.target.checks_base_sign(form)", "false"),
]


def plant(copy: Path) -> None:
    for name, file, right, wrong in FAULTS:
        path = copy / "src" / file
        text = path.read_text()
        if right not in text:
            sys.exit(f"plant_faults: src/{file} no longer has `{right}`")
        path.write_text(text.replace(right, f'(if std::env::var("PLANTED").as_deref() == Ok("{name}") {{ {wrong} }} else {{ {right} }})', 1))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    copy = Path(sys.argv[1]).resolve()
    for folder in ("src", "benches"):
        shutil.copytree(ROOT / folder, copy / folder, dirs_exist_ok=True)
    for file in ("Cargo.toml", "Cargo.lock"):
        shutil.copy(ROOT / file, copy)
    plant(copy)
    library = copy / "src/lib.rs"
    library.write_text("#![allow(unused_parens)]\n" + library.read_text())
    quick = {"CARGO_PROFILE_DEV_DEBUG": "false", "CARGO_TARGET_DIR": str(copy / "target")}
    subprocess.run(["cargo", "build", "--quiet", "--locked"], cwd=copy, env=os.environ | quick, check=True)

    missed = []
    for name, *_ in FAULTS:
        command = [str(copy / "target/debug/bitdag"), "prove", str(ROOT / f"tests/pipeline/experiments/{name}.ll"), "--with", name]
        command += ["-mcpu=fiji", "--no-passes", "--llvm=22", "--sret=live-out"]
        runs = [subprocess.run(command, env=os.environ | {"PLANTED": planted}, capture_output=True, check=False) for planted in ("", name)]
        # Status 3 is that of a missed fold which is left undecided.
        missed += [name] * (runs[0].returncode not in (0, 3) or runs[1].returncode != 1)
    print(f"plant_faults: prove refutes {len(FAULTS) - len(missed)} of {len(FAULTS)} planted faults", *missed)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
