#!/usr/bin/env python3
"""Has LLVM 24 log some functions, and `bitdag verify` hold each stage of the log against the one before.

    hunt.py vectors --count 2000 --seed 7 --mcpu fiji,gfx1200
    hunt.py llvm/test/CodeGen/AMDGPU --mcpu gfx900
    hunt.py scalars --mutants 500

An input is a family of generate_integers.py, a file of IR or a folder. The IR and the log of each alarm are kept.
With --mutants, it then changes one operation or constant of a later stage in that many blocks, and counts how many of
the changes that `prove` refutes are caught by `verify`. It needs LLVM24_DIR, as llvm_accesses.py explains.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from generate_integers import FAMILIES, functions

BITDAG = os.environ.get("BITDAG", "target/release/bitdag")
BATCH = 50
GRAPH = re.compile(r"^(?!Selected)([\w /-]+) selection DAG: (.*)\n((?:.+\n)+)", re.M)
ALIKE = [["add", "sub", "mul"], ["and", "or", "xor"], ["shl", "srl", "sra"], ["umin", "umax", "smin", "smax"], ["mulhu", "mulhs"],
         ["zero_extend", "sign_extend"], ["BFE_U32", "BFE_I32"], ["MUL_U24", "MUL_I24"], ["seteq", "setne"],
         ["setult", "setule", "setugt", "setlt", "setle", "setgt"]]
SITE = re.compile(r"(?<=[ :])(" + "|".join(itertools.chain(*ALIKE)) + r")(?=[ :])|(?<= Constant:i)(\d+)<(-?\d+)>")


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    obstacles: Counter[str] = field(default_factory=Counter)
    pairs: list[tuple[str, str]] = field(default_factory=list)
    milliseconds: Counter[str] = field(default_factory=Counter)

    def __iadd__(self, other: Tally) -> Tally:
        self.counts.update(other.counts)
        self.obstacles.update(other.obstacles)
        self.pairs += other.pairs
        self.milliseconds.update(other.milliseconds)
        return self


def check(command: str, log: Path) -> dict[str, Any] | None:
    done = subprocess.run([BITDAG, command, log, "--no-passes", "--llvm=24", "--format", "json"], capture_output=True, text=True)
    if done.returncode == 2 and not GRAPH.search(log.read_text(errors="replace")):
        return None
    if done.returncode not in (0, 1, 3):
        sys.exit(f"{log}: {done.stderr}")
    stages: dict[str, Any] = json.loads(done.stdout)["logs"]
    return stages


def hunt(ir: Path, cpu: str, folder: Path, keeps_pairs: bool) -> Tally:
    tally, log, start = Tally(), folder / f"{ir.stem}.{cpu}.log", time.perf_counter()
    with log.open("w") as out:
        llvm = subprocess.run([sys.executable, Path(__file__).with_name("llvm_accesses.py"), ir, "--mcpu", cpu, "--llvm", "24", "--log"],
                              stdout=out, stderr=subprocess.DEVNULL)
    written = time.perf_counter()
    stages = check("verify", log) or {"blocks": 0, "checked": 0, "faulty": 0, "faults": [], "not_checked": []}
    tally.milliseconds.update(LLVM=round(1000 * (written - start)), bitdag=round(1000 * (time.perf_counter() - written)))
    tally.counts.update({name: stages[name] for name in ("blocks", "checked", "faulty")}, bytes=log.stat().st_size, stopped=llvm.returncode != 0)
    tally.obstacles.update({it["node"]: it["blocks"] for it in stages["not_checked"]})
    for fault in stages["faults"]:
        print(f"alarm: bitdag verify {log} --function {fault['function']}")
    if keeps_pairs and not stages["faulty"]:
        graphs = GRAPH.finditer(log.read_text(errors="replace"))
        tally.pairs += [(old[0], new[0]) for old, new in itertools.pairwise(graphs) if old[2] == new[2]]
    if not stages["faulty"]:
        log.unlink()
    return tally


def mutated(graph: str, r: random.Random) -> str | None:
    # A pair has no third half.
    sites = list(SITE.finditer(re.sub(r"extract_element .*", lambda line: "-" * len(line[0]), graph)))
    if not sites:
        return None
    site = r.choice(sites)
    if site[1]:
        new = r.choice([other for names in ALIKE if site[1] in names for other in names if other != site[1]])
    else:
        new = f"{site[2]}<{r.choice([int(site[3]) + 1, int(site[3]) - 1, int(site[3]) ^ 1 << r.randrange(int(site[2]))])}>"
    return graph[:site.start()] + new + graph[site.end():]


def whole_block(old: str, new: str) -> str:
    """All the stages of a block, of which legalisation turns one graph into the other."""
    graphs = [graph.split("\n", 1)[1] for graph in (old, old, old, new, new)]
    titles = ["Initial", "Optimized lowered", "Type-legalized", "Legalized", "Optimized legalized"]
    return "".join(f"{title} selection DAG: %bb.0 'NAME:'\n{graph}\n" for title, graph in zip(titles, graphs))


def caught_mutants(pairs: list[tuple[str, str]], count: int, seed: int, folder: Path) -> float:
    r = random.Random(seed)
    changed = ((old, mutated(new, r)) for old, new in r.sample(sorted(pairs), len(pairs)))
    mutants = list(itertools.islice((whole_block(old, new) for old, new in changed if new), count))
    log = folder / "mutants.log"
    log.write_text("".join(text.replace("'NAME:'", f"'mutant_{index}:'") for index, text in enumerate(mutants)))
    sampled, proved = check("verify", log), check("prove", log)
    assert sampled and proved
    undecided = proved["blocks"] - proved["checked"] - proved["faulty"]
    print(f"hunt: of {len(mutants)} mutants, prove refutes {proved['faulty']}, proves {proved['checked']} harmless and leaves {undecided}; "
          f"verify catches {sampled['faulty']}")
    return float(100 * sampled["faulty"] / proved["faulty"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--count", type=int, default=200, help="the functions of each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mcpu", default="fiji,gfx900,gfx1100,gfx1200", help="they take turns")
    parser.add_argument("--folder", type=Path, default=Path("target/hunt"))
    parser.add_argument("--at-least", type=float, default=0, help="the least percentage of blocks that are checked")
    parser.add_argument("--mutants", type=int, default=0)
    parser.add_argument("--catches", type=float, default=97, help="the least percentage of mutants that verify catches")
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    files, tally = [], Tally()
    for name in args.inputs:
        if name in FAMILIES:
            texts = functions(name, args.count, args.seed)
            for start in range(0, args.count, BATCH):
                files.append(args.folder / f"{name}-{args.seed}-{start}.ll")
                files[-1].write_text("\n".join(texts[start:start + BATCH]))
        else:
            files += sorted(Path(name).rglob("*.ll")) if Path(name).is_dir() else [Path(name)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for part in pool.map(lambda ir, cpu: hunt(ir, cpu, args.folder, args.mutants > 0), files, itertools.cycle(args.mcpu.split(","))):
            tally += part

    counts = tally.counts
    checked = 100 * counts["checked"] / max(counts["blocks"], 1)
    print(f"hunt: {checked:.1f}% of {counts['blocks']} blocks are checked, and {counts['faulty']} raise an alarm; "
          f"LLVM stopped early in {counts['stopped']} of {len(files)} files")
    print(f"hunt: not checked: {dict(tally.obstacles.most_common(6))}")
    writing, checking = (tally.milliseconds[who] / 1000 for who in ("LLVM", "bitdag"))
    print(f"hunt: LLVM wrote {counts['bytes'] / 1e6:.0f} MB in {writing:.1f} s, and verify took {checking:.1f} s")
    misses_mutants = args.mutants and caught_mutants(tally.pairs, args.mutants, args.seed, args.folder) < args.catches
    return int(bool(counts["faulty"] or checked < args.at_least or misses_mutants))


if __name__ == "__main__":
    sys.exit(main())
