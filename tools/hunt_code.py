#!/usr/bin/env python3
"""Has llc compile generated functions, and `bitdag validate` hold their machine code against them.

    hunt_code.py scalars vectors memory --count 5000 --seed 7
    hunt_code.py vectors --settings gfx1100,gfx1250:global-isel:O0
    hunt_code.py scalars memory --mutants 500

An input is a family of generate_integers.py. A setting is a processor and flags of `validate`, and they take turns. Each
function that raises an alarm is kept in a file of its own. With --mutants, it then changes one opcode, register or
immediate in the code of that many right functions, and counts how many of the changes that `--prove` refutes are caught
by sampling alone. Set BITDAG to the binary (default: target/release/bitdag), and LLC to an llc (default: llc-22).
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
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from generate_integers import FAMILIES, functions

BITDAG, LLC = os.environ.get("BITDAG", "target/release/bitdag"), os.environ.get("LLC", "llc-22")
TRIPLE = "-mtriple=amdgcn-amd-amdhsa"
BATCH = 50
CPUS = ["hawaii", "fiji", "gfx900", "gfx950", "gfx1030", "gfx1100", "gfx1200", "gfx1250"]
SETTINGS = ",".join(cpu + flags for flags in ("", ":global-isel", "", ":O0") for cpu in CPUS)
ALIKE = [["_ADD_", "_SUB_"], ["_AND_", "_OR_", "_XOR_"], ["_LSHL", "_LSHR"], ["_MIN_", "_MAX_"], ["_LT_", "_GT_", "_LE_", "_GE_", "_EQ_"],
         ["_U32", "_I32"], ["_UBYTE", "_SBYTE", "_USHORT"], ["sub0", "sub1"]]

Json = dict[str, Any]


def flags_of(setting: str) -> list[str]:
    cpu, *others = setting.split(":")
    return [TRIPLE, f"-mcpu={cpu}", *(f"-{flag}" for flag in others)]


def validate(text: str, flags: list[str]) -> list[Json] | None:
    """Each function's verdict, unless llc fails."""
    done = subprocess.run([BITDAG, "validate", "-", f"--llc={LLC}", "--format=json", *flags], input=text, capture_output=True, text=True)
    if done.returncode == 2 and LLC in done.stderr:
        return None
    if done.returncode not in (0, 1, 3):
        sys.exit(done.stderr)
    verdicts: list[Json] = json.loads(done.stdout)["functions"]
    return verdicts


def hunt(texts: list[str], setting: str) -> list[tuple[str, str, Json]]:
    """llc aborts on some functions, which must not cost the others of their batch."""
    verdicts = validate("\n".join(texts), flags_of(setting))
    if verdicts is None and len(texts) > 1:
        return hunt(texts[:len(texts) // 2], setting) + hunt(texts[len(texts) // 2:], setting)
    failed = {"verdict": "llc fails"}
    return [(text, setting, failed if "cannot select" in it.get("why", "") else it) for text, it in zip(texts, verdicts or [failed])]


def mutated(mir: str, r: random.Random) -> str:
    head, body = mir.split("\nbody:")
    lines = body.split("\n")
    for at in r.sample(range(len(lines)), len(lines)):
        code, *memory = lines[at].split(" :: ")
        start = code.find(" = ") + 1
        earlier = re.findall(r"^ +(%\d+):(\w+)", "\n".join(lines[:at]).split("\n  bb.")[-1], re.M)
        changes = [(site, other) for names in ALIKE for site in re.finditer("|".join(names), code) for other in names if other != site[0]]
        changes += [(site, str(int(site[0]) ^ 1 << r.randrange(5))) for site in re.finditer(r"(?<= )-?\d+(?=,|$)", code)]
        changes += [(site, other) for site in re.finditer(r"%\d+(?=,|$)", code) for other, kind in r.sample(earlier, min(2, len(earlier)))
                    if (site[0], kind) in earlier and other != site[0]]
        changes = [change for change in changes if change[0].start() >= start and re.search(r" [A-Z][A-Z_]", code)]
        if changes:
            site, new = r.choice(changes)
            lines[at] = " :: ".join([code[:site.start()] + new + code[site.end():], *memory])
            break
    return head + "\nbody:" + "\n".join(lines)


def judge_mutant(text: str, setting: str) -> str:
    command = [LLC, *flags_of(setting), "-global-isel-abort=0", "-stop-after=finalize-isel", "-o", "-"]
    mutant = mutated(subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout, random.Random(text))
    if (validate(mutant, []) or [{}])[0].get("verdict") == "faulty":
        return "caught"
    proved = (validate(mutant, ["--prove", "--timeout=3"]) or [{}])[0]
    return "missed" if proved.get("verdict") == "faulty" else "harmless" if proved.get("proved") else "undecided"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("families", nargs="+", choices=FAMILIES)
    parser.add_argument("--count", type=int, default=400, help="the functions of each family")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--settings", default=SETTINGS)
    parser.add_argument("--folder", type=Path, default=Path("target/hunt-code"))
    parser.add_argument("--at-least", type=float, default=95, help="the least percentage of functions that are decided")
    parser.add_argument("--alarms", default="", help="the functions that are known to be compiled wrongly, with commas between")
    parser.add_argument("--mutants", type=int, default=0)
    parser.add_argument("--catches", type=float, default=97, help="the least percentage of mutants that sampling catches")
    args = parser.parse_args()

    generated = [functions(family, args.count, args.seed) for family in args.families]
    batches = [texts[start:start + BATCH] for texts in generated for start in range(0, args.count, BATCH)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(itertools.chain(*pool.map(hunt, batches, itertools.cycle(args.settings.split(",")))))
        right = [(text, setting) for text, setting, verdict in results if verdict["verdict"] == "checked"]
        mutants = Counter(pool.map(lambda it: judge_mutant(*it), random.Random(args.seed).sample(right, args.mutants)))

    args.folder.mkdir(parents=True, exist_ok=True)
    alarms = set()
    for text, setting, verdict in results:
        if verdict["verdict"] == "faulty":
            path = args.folder / f"{verdict['name']}.ll"
            path.write_text(text)
            alarms.add(verdict["name"])
            print(f"alarm: bitdag validate {path} {' '.join(flags_of(setting))}")
    counts = Counter(verdict["verdict"] for _, _, verdict in results)
    decided = 100 * (counts["checked"] + counts["faulty"]) / (len(results) - counts["llc fails"])
    print(f"hunt_code: {decided:.1f}% are decided: {dict(counts)}")
    print(f"hunt_code: not checked: {dict(Counter(it['why'] for _, _, it in results if 'why' in it).most_common(8))}")
    caught = 100 * mutants["caught"] / (mutants["caught"] + mutants["missed"]) if mutants else 100
    if mutants:
        print(f"hunt_code: sampling catches {caught:.1f}% of the mutants that are wrong: {dict(mutants)}")
    return int(alarms != set(filter(None, args.alarms.split(","))) or decided < args.at_least or caught < args.catches)


if __name__ == "__main__":
    sys.exit(main())
