#!/usr/bin/env python3
"""Record the private accesses that real LLVM selects for the corpus: record_corpus.py 22|24

Rewrites corpus/records/llvmN.txt, that LLVM's lines in tests/pipeline/rules, and with 22 also spaces.txt.
llvm_accesses.py says where each LLVM comes from. LLVM 24 runs
its IR passes first, so only its return stores are recorded, and only of the functions whose
stores both versions split alike, since their calling conventions differ a little. At -O0 it also
keeps the offset of a vector apart from those of its pieces, so functions whose immediates differ from
its own at -O2 are left out too.
"""

from __future__ import annotations

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from llvm_accesses import Access, select

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
COMMON = [("tahiti", 2), ("fiji", 0), ("fiji", 2), ("gfx900", 2), ("gfx1100", 2)]
SETTINGS = {22: [*COMMON, ("gfx942", 2), ("gfx1250", 2)], 24: COMMON}
FILES = {22: ("*.ll", "functions/*.ll"), 24: ("*.ll",)}
ORIGINS = {22: ("return", "ir", "frame"), 24: ("return",)}
HEADER = "# Written by tools/record_corpus.py. FILE CPU LEVEL FUNCTION, then BYTES@IMMEDIATE*COUNT for its accesses."


def comparable(file: str, cpu: str, level: int, llvm: int) -> dict[str, list[Access]]:
    def returned(accesses: list[Access], key: str) -> Counter[int]:
        return Counter(access[key] for access in accesses if access["origin"] == "return")

    old = select(file, cpu, level)
    if llvm == 22:
        return old
    new, optimized = select(file, cpu, level, llvm=24), select(file, cpu, 2, llvm=24)
    return {
        name: accesses
        for name, accesses in new.items()
        if returned(accesses, "bytes") == returned(old[name], "bytes") and returned(accesses, "imm") == returned(optimized[name], "imm")
    }


def spelled(accesses: list[Access]) -> list[str]:
    return sorted(f"{a['space']}:{a['form']}:{a['bytes']}@{a['imm']}" for a in accesses)


def record_rules(path: Path, llvm: int) -> None:
    """Each paragraph after the first is compiled with the first, once for each of its `; LLVM N CPU:` lines."""
    prelude, *paragraphs = path.read_text().split("\n\n")

    def answer(line: re.Match[str]) -> str:
        with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
            print(prelude, line.string, sep="\n", file=file, flush=True)
            (accesses,) = select(file.name, line[2], llvm=llvm, spaces=["all"], passes=path.stem == "whole-llc").values()
        return " ".join([line[1], *spelled(accesses)])

    answered = [re.sub(rf"^(; LLVM {llvm} (\S+):).*", answer, paragraph, flags=re.M) for paragraph in paragraphs]
    path.write_text("\n\n".join([prelude, *answered]))


def record_spaces() -> None:
    """gfx6 has no flat instructions, so it gets the file without those functions."""
    lines = ["# Written by tools/record_corpus.py. CPU FUNCTION, then SPACE:FORM:BYTES@IMMEDIATE for each access."]
    text = (CORPUS / "spaces/rules.ll").read_text()
    for cpu in ("tahiti", "hawaii", "fiji", "gfx900", "gfx1010", "gfx1100", "gfx1200", "gfx1250"):
        with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
            print(re.sub(r"define i32 @flat_.*?\n}", "", text, flags=re.S) if cpu == "tahiti" else text, file=file, flush=True)
            for name, accesses in select(file.name, cpu, spaces=["all"]).items():
                lines.append(" ".join([cpu, name, *spelled(accesses)]))
    (CORPUS / "records/spaces.txt").write_text("\n".join(lines) + "\n")


def main() -> None:
    if sys.argv[1:] not in (["22"], ["24"]):
        sys.exit(__doc__)
    llvm, lines = int(sys.argv[1]), [HEADER]
    for file in sorted(file for pattern in FILES[llvm] for file in CORPUS.glob(pattern)):
        for cpu, level in SETTINGS[llvm]:
            for name, accesses in comparable(str(file), cpu, level, llvm).items():
                counts = Counter((a["imm"], a["bytes"]) for a in accesses if a["origin"] in ORIGINS[llvm])
                words = [f"{size}@{imm}*{count}".removesuffix("*1") for (imm, size), count in sorted(counts.items())]
                lines.append(" ".join([file.relative_to(CORPUS).as_posix(), cpu, str(level), name, *words]))
    (CORPUS / "records" / f"llvm{llvm}.txt").write_text("\n".join(lines) + "\n")
    for path in sorted(CORPUS.parent.glob("tests/pipeline/rules/*.ll")):
        record_rules(path, llvm)
    if llvm == 22:
        record_spaces()


if __name__ == "__main__":
    main()
