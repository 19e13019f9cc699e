#!/usr/bin/env python3
"""Holds `bitdag validate` against truth tables, on random functions of three to five `and`, `or` and `xor`.

    truth_tables.py COUNT SEED [FLAG...]

llc-22 compiles each for gfx950, with the flags. A bitwise function is known by its result for 0xf0, 0xcc and 0xaa, so this
script finds the wrong ones by itself. It fails unless `validate` names exactly those. Set BITDAG to the binary.
"""

import json
import operator
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable

COLUMNS = [0xF0, 0xCC, 0xAA]
OPERATIONS: dict[str, Callable[[int, int], int]] = {"and": operator.and_, "or": operator.or_, "xor": operator.xor}
INSTRUCTIONS: dict[str, Callable[..., int]] = {
    "COPY": lambda a: a, "S_MOV": lambda a: a, "V_MOV": lambda a: a, "V_NOT": operator.invert,
    "V_AND": operator.and_, "V_OR": operator.or_, "V_XOR": operator.xor, "V_XNOR": lambda a, b: ~(a ^ b),
    "V_OR3": lambda a, b, c: a | b | c, "V_AND_OR": lambda a, b, c: a & b | c, "V_BFI": lambda a, b, c: a & b | ~a & c,
    "V_BITOP3": lambda a, b, c, table: sum((table >> (4 * (a >> i & 1) + 2 * (b >> i & 1) + (c >> i & 1)) & 1) << i for i in range(8)),
}


def function(name: str, r: random.Random) -> tuple[str, int]:
    values, lines = dict(zip(["%a", "%b", "%c"], COLUMNS)), []
    for index in range(r.randint(3, 5)):
        operation, latest = r.choice(list(OPERATIONS)), list(values)[-1]
        other = r.choice(list(values)[:-1])
        values[f"%v{index}"] = OPERATIONS[operation](values[latest], values[other])
        lines.append(f"  %v{index} = {operation} i32 {latest}, {other}\n")
    result, table = values.popitem()
    return f"define i32 @{name}(i32 %a, i32 %b, i32 %c) {{\n{''.join(lines)}  ret i32 {result}\n}}\n", table


def table_of_code(body: str) -> int:
    values = {f"$vgpr{index}": column for index, column in enumerate(COLUMNS)}
    for result, opcode, rest in re.findall(r"^ +([%$]\w+)\S* = (\w+?)(?:_B32\w*)? (.*)", body, re.M):
        operands = [word.removeprefix("killed ") for word in rest.split(", ") if not word.startswith("implicit")]
        values[result] = INSTRUCTIONS[opcode](*(values[word] if word[0] in "%$" else int(word) for word in operands))
    return values["$vgpr0"] & 0xFF


def main() -> int:
    count, r = int(sys.argv[1]), random.Random(sys.argv[2])
    flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx950", *sys.argv[3:]]
    made = {f"f{index}": function(f"f{index}", r) for index in range(count)}
    text = "".join(text for text, _ in made.values())
    mir = subprocess.run(["llc-22", *flags, "-stop-after=finalize-isel"], input=text, capture_output=True, text=True, check=True).stdout
    codes = {part.split()[0]: part.split("\nbody:")[1] for part in mir.split("\nname:")[1:]}
    wrong = {name for name, (_, table) in made.items() if table_of_code(codes[name]) != table}
    command = [os.environ.get("BITDAG", "target/release/bitdag"), "validate", "-", "--llc=llc-22", "--format=json", *flags]
    verdicts = json.loads(subprocess.run(command, input=text, capture_output=True, text=True).stdout)["functions"]
    named = {verdict: {it["name"] for it in verdicts if it["verdict"] == verdict} for verdict in ("faulty", "checked")}
    print(f"truth_tables: {len(wrong)} of {count} are wrong; validate names {len(named['faulty'])}, and {len(named['faulty'] & wrong)} of those")
    return int(named["faulty"] != wrong or len(named["checked"]) != count - len(wrong))


if __name__ == "__main__":
    sys.exit(main())
