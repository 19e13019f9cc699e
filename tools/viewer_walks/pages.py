"""The inputs of the walks, and their pages."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BITDAG = Path(os.environ.get("BITDAG", ROOT / "target/release/bitdag")).resolve()

LONG_NAME = "a_kernel_whose_name_goes_on_" * 3 + "{}_" + "and_on_" * 12
ODD = """
define [1100 x i32] @long() {
  ret [1100 x i32] zeroinitializer
}
define <33 x i32> @"</script><img src=x>"(<33 x i32> %v) {
"<img src=y>":
  ret <33 x i32> %v ; <img src=z>
}
define void @noted(ptr addrspace(5) %p) {
  %old = atomicrmw add ptr addrspace(5) %p, i32 1 monotonic
  ret void
}
"""
ODD += "".join(f"define void @{LONG_NAME.format(part)}(ptr addrspace(5) %p) {{\nstore i8 0, ptr addrspace(5) %p\nret void\n}}\n"
               for part in ("left", "right"))
ODD += "".join(f"define void @variadic_{number}(ptr %list) {{\n%v = va_arg ptr %list, i32\nret void\n}}\n" for number in range(30))

# The first row of `ns::mixed` is in global memory, so `--space private` moves the others up.
MIXED = """define void @_ZN2ns5mixedEii(ptr addrspace(1) %out, ptr addrspace(5) %p) {
  store volatile i32 0, ptr addrspace(1) %out
  %first = getelementptr nuw i8, ptr addrspace(5) %p, i32 16
  store volatile <4 x i32> zeroinitializer, ptr addrspace(5) %first
  ret void
}
define void @other(ptr addrspace(5) %p) {
  %field = getelementptr i8, ptr addrspace(5) %p, i32 4
  store i32 0, ptr addrspace(5) %field
  ret void
}
"""

GOOD = """define void @good(ptr addrspace(5) sret([4 x i32]) %p) {
  %field = getelementptr i8, ptr addrspace(5) %p, i32 8
  store i32 0, ptr addrspace(5) %field
  ret void
}
"""

# LLVM misses both of these folds. The first would be wrong, and the second right.
PROOFS = GOOD + """define void @bad(ptr addrspace(5) %p) {
  %field = getelementptr i8, ptr addrspace(5) %p, i32 16
  store i32 0, ptr addrspace(5) %field
  ret void
}
define void @unseen(ptr addrspace(5) %p) {
  %field = getelementptr nuw i8, ptr addrspace(5) %p, i32 4
  store i32 0, ptr addrspace(5) %field
  ret void
}
"""

# One store of `@vacuous` is misaligned in every run, so its folds are neither proved nor refuted.
OPEN = GOOD + """define void @vacuous(ptr addrspace(5) %p) {
  %field = getelementptr i8, ptr addrspace(5) %p, i32 8
  store i32 0, ptr addrspace(5) %field
  %odd = getelementptr i8, ptr addrspace(5) %p, i32 14
  store i32 0, ptr addrspace(5) %odd
  ret void
}
"""

LOOP = """define void @ring(i32 %step, i1 %done) !dbg !3 {
entry:
  br label %turn
turn:
  %at = phi i32 [ 16, %entry ], [ %next, %turn ], !dbg !DILocation(line: 40, column: 3, scope: !3)
  %next = add i32 %at, %step
  %base = inttoptr i32 %at to ptr addrspace(5)
  %field = getelementptr i8, ptr addrspace(5) %base, i32 12
  store volatile i32 0, ptr addrspace(5) %field, !dbg !DILocation(line: 41, column: 9, scope: !3)
  br i1 %done, label %exit, label %turn
exit:
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "ring.cl", directory: "src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "ring", file: !1, line: 1, unit: !0, spFlags: DISPFlagDefinition)
"""

FILES = {
    "batch/tail.ll": ODD,
    "batch/broken.ll": "define void @f( {",
    "corpus/mixed.ll": MIXED,
    "corpus/twin.ll": MIXED,
    "proofs.ll": PROOFS,
    "open.ll": OPEN,
    "loop.ll": LOOP,
}


class Pages:
    """Has bitdag write pages about a folder of inputs. Each is written once, for all browsers."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: dict[tuple[tuple[str, ...], str], Path] = {}
        for name, text in FILES.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        shutil.copy(ROOT / "tests/cli/fixtures/sample.ll", folder / "batch")
        shutil.copy(ROOT / "tests/data/costs.ll", folder)

    def path(self, *args: str, stdin: str = "") -> Path:
        """The page of a command, for fiji unless `args` name another processor."""
        if (args, stdin) not in self.written:
            command, *rest = args
            run = subprocess.run([str(BITDAG), command, "-mcpu=fiji", "--no-passes", "--llvm=22", "--format=html", *rest],
                                 cwd=self.folder, input=stdin.encode(), capture_output=True, check=False)
            assert run.stdout, f"`bitdag {' '.join(args)}` wrote no page: {run.stderr.decode()}"
            path = self.written[args, stdin] = self.folder / f"page-{len(self.written)}.html"
            path.write_bytes(run.stdout)
        return self.written[args, stdin]

    def url(self, *args: str, stdin: str = "") -> str:
        return self.path(*args, stdin=stdin).as_uri()
