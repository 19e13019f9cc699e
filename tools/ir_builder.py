"""What the generators share: a builder of LLVM IR functions, and their command line."""

import random
import sys
from collections.abc import Collection


class Builder:
    def __init__(self, r: random.Random) -> None:
        self.r, self.block = r, "entry"
        self.lines: list[str] = []

    def fresh_name(self) -> str:
        return f"v{len(self.lines)}"

    def add(self, *lines: str) -> None:
        self.lines += lines

    def emit(self, instruction: str) -> str:
        value = f"%{self.fresh_name()}"
        self.add(f"{value} = {instruction}")
        return value

    def intrinsic(self, name: str, ty: object, *operands: str | int, rest: str = "") -> str:
        return self.emit(f"call {ty} @llvm.{name}({', '.join(f'{ty} {operand}' for operand in operands)}{rest})")

    def start(self, block: str, after: str = "") -> None:
        """Ends the current block with the terminator `after`, or else with a jump to the new block."""
        self.add(after or f"br label %{block}", f"{block}:")
        self.block = block


def define(signature: str, *lines: str, indent: str = "  ") -> str:
    body = [line if line.endswith(":") else indent + line for line in "\n".join(lines).splitlines()]
    return "\n".join([f"define {signature} {{", *body, "}\n"])


def family_count_and_seed(usage: str, families: Collection[str]) -> tuple[str, int, int]:
    if len(sys.argv) != 4 or sys.argv[1] not in families:
        sys.exit(usage)
    return sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
