#!/usr/bin/env python3
"""Show what ten times the input costs in time and in memory, for each shape of input and command."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import BITDAG, SELECTOR, measure

# The folder that `reduce` writes, which has to be new.
OUTPUT = "finding"
COMMANDS = [["fold"], ["fold", "--with", "all"], ["explain"], ["survey"], ["verify", "--runs", "3"], ["dump"]]


def storing_at(index: str, lines: list[str]) -> str:
    store = [
        f"%base = inttoptr i32 {index} to ptr addrspace(5)",
        "%at = getelementptr i8, ptr addrspace(5) %base, i32 12",
        "store volatile i32 0, ptr addrspace(5) %at",
    ]
    return "\n".join(["define void @f(i32 %v0, i32 %x, i1 %c) {", "b0:", *lines, *store, "ret void", "}", ""])


def chain(size: int) -> str:
    return storing_at(f"%v{size}", [f"%v{i + 1} = {('mul', 'xor', 'sub')[i % 3]} i32 %v{i}, %x" for i in range(size)])


def sharing(size: int) -> str:
    """Each value uses the two before it, so the paths to the first are exponentially many."""
    steps = [f"%v{i + 1} = {('mul', 'add', 'xor')[i % 3]} i32 %v{i}, %v{max(i - 2, 0)}" for i in range(size)]
    return storing_at(f"%v{size}", steps)


def pointers(size: int) -> str:
    """Each address is the one before it plus a constant."""
    step = "%p{1} = getelementptr i8, ptr addrspace(5) %p{0}, i32 4\nstore i32 %x, ptr addrspace(5) %p{1}"
    return storing_at("%x", ["%p0 = inttoptr i32 %v0 to ptr addrspace(5)", *(step.format(i, i + 1) for i in range(size))])


def elements(size: int) -> str:
    ty = f"[{size} x i32]"
    return f"define {ty} @f(ptr addrspace(1) %p) {{\n%v = load {ty}, ptr addrspace(1) %p\nret {ty} %v\n}}\n"


def blocks(size: int) -> str:
    """Loops in a row, each with a phi."""
    lines = ["br label %b1"]
    for i in range(1, size + 1):
        lines += [f"b{i}:", f"%p{i} = phi i32 [ %v{i - 1}, %b{i - 1} ], [ %v{i}, %b{i} ]", f"%v{i} = add i32 %p{i}, 4"]
        lines.append(f"br i1 %c, label %b{i}, label %b{i + 1}")
    return storing_at(f"%v{size}", [*lines, f"b{size + 1}:"])


def aggregate(size: int) -> str:
    """An array that is read while it is filled."""
    ty = f"[{size} x i32]"
    step = "%a{1} = insertvalue {2} %a{0}, i32 %x, {0}\n%v{1} = extractvalue {2} %a{1}, {0}"
    return storing_at(f"%v{size}", [step.format(i, i + 1, ty).replace("%a0,", "poison,") for i in range(size)])


def phis(size: int) -> str:
    """A ring, round which an unknown value moves by one phi in each trip."""
    ring = [f"%p{i} = phi i32 [ 0, %b0 ], [ %s{i + 1}, %loop ]" for i in range(size)]
    steps = [*(f"%s{i} = xor i32 %p{i}, 1" for i in range(size)), f"%s{size} = or i32 %x, %p0"]
    return storing_at("%p0", ["br label %loop\nloop:", *ring, *steps, "br i1 %c, label %loop, label %done\ndone:"])


def sums(size: int) -> str:
    """Each constant has to move to the end of the chain."""
    return storing_at(f"%v{size}", [f"%s{i} = add i32 %v{i}, {i + 1}\n%v{i + 1} = add i32 %s{i}, %x" for i in range(size)])


def write(folder: Path, shape: Callable[[int], str] | None, size: int) -> Path:
    """One file of a shape, or with none that many small files."""
    folder.mkdir()
    for index, text in enumerate([shape(size)] if shape else [elements(33)] * size):
        (folder / f"{index}.ll").write_text(text)
    return folder / "0.ll" if shape else folder


def cost_of_ten_times(words: list[str], inputs: list[Path]) -> str:
    def clear_output() -> None:
        shutil.rmtree(inputs[0].with_name(OUTPUT), ignore_errors=True)

    small, big = (measure([BITDAG, *words, str(path)], runs=3, prepare=clear_output) for path in inputs)
    return f"{big.seconds / small.seconds:.1f}×, {big.megabytes / small.megabytes:.1f}×"


def shapes_table(folder: Path) -> None:
    print(f"| Input | {' | '.join(f'`{chr(32).join(words)}`' for words in COMMANDS)} |\n|{'---|' * (len(COMMANDS) + 1)}")
    shapes: list[tuple[Callable[[int], str] | None, int]]
    shapes = [(chain, 30_000), (sharing, 10_000), (pointers, 4_000), (elements, 4_000), (blocks, 1_000)]
    shapes += [(aggregate, 10_000), (phis, 2_000), (sums, 2_000), (None, 1_000)]
    for shape, size in shapes:
        name = shape.__name__ if shape else "files"
        inputs = [write(folder / f"{name}-{count}", shape, count) for count in (size, 10 * size)]
        cells = [cost_of_ten_times([*words, *SELECTOR], inputs) for words in COMMANDS if shape or words != ["dump"]]
        print(f"| {name}, {size:,} to {10 * size:,} | {' | '.join(cells)} |", flush=True)


def repeats_table(folder: Path) -> None:
    """The commands that ask a solver, run llc or read a log, on more and more functions."""
    log = Path("tests/data/logs/fine.log").read_text()

    def copies(function: str) -> Callable[[int], str]:
        return lambda copy: function.replace("@f", f"@f{copy}")

    def store(space: int, offset: int) -> Callable[[int], str]:
        pointer = f"ptr addrspace({space})"
        return copies(f"define void @f({pointer} %p) {{\n%at = getelementptr nuw i8, {pointer} %p, i32 {offset}\n"
                      f"store <2 x i32> zeroinitializer, {pointer} %at, align 4\nret void\n}}\n")

    # Each row has a command, the flags that the table leaves out, and the input.
    rows: list[tuple[str, list[str], str, int, Callable[[int], str]]] = [
        ("prove", SELECTOR, "functions", 20, copies(elements(33))),
        ("validate", ["-mcpu=fiji"], "functions", 100, copies(elements(33))),
        ("validate --prove", ["-mcpu=fiji"], "functions", 20, store(5, 12)),
        ("explain --measure", ["-mcpu=fiji"], "functions", 100, store(3, 1312)),
        ("reduce --with nuw", ["-mcpu=fiji", "-o", str(folder / OUTPUT)], "functions", 100, store(5, 12)),
        ("compare --changed", ["-mcpu=fiji"], "functions", 1000, store(5, 12)),
        ("verify", [], "copies of a log", 20, lambda _: log),
        ("prove", [], "copies of a log", 2, lambda _: log),
        ("explain", ["-mcpu=gfx900"], "copies of a log", 50, lambda _: log),
        ("facts", [], "copies of a log", 50, lambda _: log),
    ]
    print("\n| Command | Input | Cost |\n|---|---|---|")
    for command, flags, name, size, part in rows:
        inputs = [folder / f"{count}.ll" for count in (size, 10 * size)]
        for path, count in zip(inputs, (size, 10 * size), strict=True):
            path.write_text("".join(map(part, range(count))))
        print(f"| `{command}` | {size:,} to {10 * size:,} {name} | {cost_of_ten_times([*command.split(), *flags], inputs)} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        shapes_table(Path(folder))
        repeats_table(Path(folder))


if __name__ == "__main__":
    main()
