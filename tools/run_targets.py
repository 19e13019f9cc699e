#!/usr/bin/env python3
"""Runs compiled functions, and holds the value of each one's last graph against what its code returns.

    run_targets.py aarch64 --count 1000

So the rows of a target's nodes are held against the machine: this one for X86, and qemu-user for the others. Each run
becomes a block whose first stage is the last graph with its inputs as constants, and whose later stages return what the code
did. `bitdag verify` must pass that block, and must refute it with one bit changed. It needs ld.lld-22, and LLVMLITE_DIR as
target_log.py explains.
"""

import argparse
import itertools
import os
import random
import re
import signal
import struct
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cpu_targets import TARGETS, Target
from ir_builder import define
from runnable_functions import RunnableFunction

BATCH, RUNS = 50, 8
# For each target: what runs its code, the instruction and the registers of a system call, and the numbers of write and exit.
SYSTEMS: dict[str, tuple[list[str], str, str, int, int]] = {
    "x86": ([], "syscall", "={rax},{rax},{rdi},{rsi},{rdx},~{rcx},~{r11}", 1, 60),
    "aarch64": (["qemu-aarch64"], "svc 0", "={x0},{x8},{x0},{x1},{x2}", 64, 93),
    "riscv": (["qemu-riscv64", "-cpu", "rv64,zbkb=true"], "ecall", "={x10},{x17},{x10},{x11},{x12}", 64, 93),
}
LAST_GRAPH = re.compile(r"^Optimized legalized selection DAG: %bb\.(\d+) '(\w+):.*\n.*\n((?:.+\n)+)", re.M)
STAGES = ["Initial", "Optimized lowered", "Type-legalized", "Legalized", "Optimized legalized"]


def word(r: random.Random) -> int:
    """Lanes of one width, many of them at an edge."""
    bits = r.choice([8, 16, 32, 64])
    edges = [0, 1, -1, 1 << bits - 1, (1 << bits - 1) - 1, r.randint(-70, 70)]
    return sum(r.choice([r.choice(edges), r.getrandbits(bits)]) % (1 << bits) << at for at in range(0, 64, bits))


def driver(system: str, runs: list[tuple[str, list[int]]]) -> str:
    """A program with no C library, which writes the result of each run."""
    _, instruction, registers, write, leave = SYSTEMS[system]
    lines = [f"%results = alloca i64, i32 {len(runs)}", "%address = ptrtoint ptr %results to i64"]
    for at, (name, words) in enumerate(runs):
        lines += [f"%r{at} = call i64 @{name}({', '.join(f'i64 {it}' for it in words)})",
                  f"%p{at} = getelementptr i64, ptr %results, i32 {at}", f"store i64 %r{at}, ptr %p{at}"]
    call = f'call i64 asm sideeffect "{instruction}", "{registers},~{{memory}}"'
    lines += [f"{call}(i64 {write}, i64 1, i64 %address, i64 {8 * len(runs)})", f"{call}(i64 {leave}, i64 0, i64 0, i64 0)", "unreachable"]
    return define('void @_start() "stackrealign"', *lines) + "".join(f"declare i64 @{name}(i64, i64, i64, i64)\n" for name in dict(runs))


def block(name: str, graph: str, words: list[int], result: int) -> str:
    graph = re.sub(r"CopyFromReg t0, Register:i64 %(\d)$", lambda it: f"merge_values Constant:i64<{words[int(it[1])]}>, t0", graph, flags=re.M)
    # The old value stays in use, so that the later stages keep the stores to its temporaries.
    observed = re.sub(r"^(.*CopyToReg t\d+, Register:i64 \$\w+), (.*)", flags=re.M, string=graph,
                      repl=rf"  t99998: i64 = and \2, Constant:i64<0>\n  t99999: i64 = or t99998, Constant:i64<{result}>\n\1, t99999")
    return "".join(f"{stage} selection DAG: %bb.0 '{name}:'\n{observed if at else graph}\n" for at, stage in enumerate(STAGES))


def refuted(log: Path, target: Target, blocks: list[str]) -> set[int]:
    log.write_text("".join(blocks))
    return {int(fault["function"].rsplit(".")[-1]) for fault in target.verify(log, "--runs=1")["faults"]}


def run(ir: Path, system: str, target: Target) -> tuple[Counter[str], set[str]]:
    """The counts of a file's runs, and the target's nodes in those that decide."""
    found = LAST_GRAPH.findall(target.log(ir, 22)[0].read_text(errors="replace"))
    branching = {name for number, name, _ in found if number != "0"}
    graphs, r = {name: graph for _, name, graph in found if name not in branching}, random.Random(ir.name)
    runs = [(name, [word(r) for _ in range(4)]) for name in graphs for _ in range(RUNS)]
    start, program = ir.with_suffix(".start.ll"), ir.with_suffix("")
    start.write_text(driver(system, runs))
    compiler: list[str | Path] = ["llc-22", "-O0", "-filetype=obj", f"-mtriple={target.triple}", f"-mattr={target.features}", start]
    subprocess.run(compiler, check=True)
    subprocess.run(["ld.lld-22", "-static", start.with_suffix(".o"), ir.with_suffix(".o"), "-o", program], check=True)
    done = subprocess.run([*SYSTEMS[system][0], program], capture_output=True)
    if done.returncode == -signal.SIGILL and not SYSTEMS[system][0]:
        print(f"{ir}: this machine cannot run code for {target.cpu}")
        return Counter(), set()
    done.check_returncode()
    results = struct.unpack(f"<{len(runs)}Q", done.stdout)

    def blocks(change: int) -> list[str]:
        return [block(f"{name}.{at}", graphs[name], words, results[at] ^ change) for at, (name, words) in enumerate(runs)]

    deciding, wrong = refuted(ir.with_suffix(".changed.log"), target, blocks(1)), refuted(ir.with_suffix(".runs.log"), target, blocks(0))
    for name, at in {runs[at][0]: at for at in wrong}.items():
        print(f"differs: bitdag verify {ir.with_suffix('.runs.log')} -mtriple={target.triple} --function {name}.{at}")
    nodes = {node for at in deciding - wrong for node in re.findall(r"ISD::(\w+)", graphs[runs[at][0]])}
    return Counter(runs=len(runs), deciding=len(deciding - wrong), wrong=len(wrong)), nodes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--count", type=int, default=200, help="the generated functions")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, default=Path("target/hunt"))
    parser.add_argument("--at-least", type=float, default=90, help="the least percentage of runs that decide")
    args = parser.parse_args()

    args.folder.mkdir(parents=True, exist_ok=True)
    targets = [target for target in TARGETS[args.target] if "64" in target.triple]
    families = zip(range(args.count), itertools.cycle(["scalars", "vectors", args.target, args.target]))
    functions = [RunnableFunction(random.Random(f"{args.seed} {index}"), family).text(f"f{index}") for index, family in families]
    jobs = list(zip(("\n".join(functions[first:first + BATCH]) for first in range(0, args.count, BATCH)), itertools.cycle(targets)))

    def job(index: int) -> tuple[Counter[str], set[str]]:
        ir = args.folder / f"run-{args.target}-{args.seed}-{index}.ll"
        ir.write_text(jobs[index][0])
        return run(ir, args.target, jobs[index][1])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        parts = list(pool.map(job, range(len(jobs))))
    counts, nodes = sum((part[0] for part in parts), Counter[str]()), sorted({node for part in parts for node in part[1]})
    print(f"{args.target}: of {counts['runs']} runs, {counts['deciding']} agree with their graph, {counts['wrong']} differ")
    print(f"{args.target}: those that agree have {len(nodes)} of its nodes: {' '.join(nodes)}")
    return int(counts["wrong"] > 0 or 100 * counts["deciding"] < args.at_least * max(counts["runs"], 1))


if __name__ == "__main__":
    sys.exit(main())
