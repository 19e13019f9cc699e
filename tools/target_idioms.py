"""For each CPU, the IR that reaches those of its own nodes which generated arithmetic and shuffles seldom do."""

# Each row has the type of the inputs %x, %y and %z, the type of the result %r, and instructions parted by `;`. `8x16` is a vector
# of eight i16, and `T` is the type of the inputs. `{a|b}` is one of its words, and the same one wherever it stands in a row.
# `{1..15}` is a number in that range.
Idiom = tuple[str, str, str]

CONDITION = "{eq|ne|slt|sgt|sle|sge|ult|ugt|ule|uge}"
FLOAT_CONDITION = "{oeq|one|olt|ole|ogt|oge|ord|ueq|une|ult|ule|ugt|uge|uno}"
FLOATS = "%f = bitcast T %x to <4 x float>; %g = bitcast T %y to <4 x float>"
OF_FLOATS = "%r = bitcast <4 x float> %h to T"

COMMON: list[Idiom] = [
    ("128", "64", "%s = {add|sub} T %x, %y; %h = lshr T %s, 64; %r = trunc T %h to i64"),
    ("128", "1", f"%r = icmp {CONDITION} T %x, %y"),
    ("64", "64", "%n = and T %y, 63; %r = call T @llvm.{fshl|fshr}(T %x, T %z, T %n)"),
    ("64", "64", "%r = call T @llvm.{fshl|fshr}(T %x, T %z, T {1..63})"),
    ("32", "32", "%r = call T @llvm.{ctlz|abs}(T %x, i1 0)"),
    # qemu 7.2 goes on counting in the high word where RISC-V's ctzw has to stop at 32, so the low word is never zero.
    ("32", "32", "%v = or T %x, -2147483648; %r = call T @llvm.cttz(T %v, i1 0)"),
    ("32", "32", "%n = and T %y, 31; %r = {shl|lshr|ashr} T %x, %n"),
    ("32", "32", "%h = lshr T %y, {1..30}; %d = or T %h, 1; %r = {sdiv|udiv|urem} T %x, %d"),
    ("64", "64", "%a = sext T %x to i128; %b = zext T %y to i128; %p = mul i128 %a, %b; %h = lshr i128 %p, 64; %r = trunc i128 %h to T"),
    ("64", "64", "%r = mul T %x, {3|5|9|45|81}"),
    ("64", "64", "%v = {and|or|xor} T %x, %y; %c = icmp eq T %v, 0; %r = select i1 %c, T %z, T %v"),
    ("32", "32", "%f = bitcast T %x to float; %c = fcmp olt float %f, 1.0; %g = select i1 %c, float %f, float 2.5; %r = bitcast float %g to T"),
]

X86: list[Idiom] = [
    ("4x64", "1", "%a = and T %x, %y; %w = bitcast T %a to i256; %r = icmp eq i256 %w, 0"),
    ("2x64", "32", "%r = call i32 @llvm.x86.sse41.{ptestz|ptestc|ptestnzc}(T %x, T %y)"),
    ("16x32", "1", f"%c = icmp {CONDITION} T %x, %y; %w = bitcast <16 x i1> %c to i16; %r = icmp eq i16 %w, {{0|-1}} ; llvm.x86"),
    ("16x32", "8x1", "%c = icmp ult T %x, %y; %r = shufflevector <16 x i1> %c, <16 x i1> zeroinitializer, <8 x i32> "
                     "<i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15> ; llvm.x86"),
    ("16x32", "16x1", "%c = icmp ult T %x, %y; %b = icmp slt T %z, %y; %e = extractelement <16 x i1> %b, i32 {0..15}; "
                      "%r = insertelement <16 x i1> %c, i1 %e, i32 {0..15} ; llvm.x86"),
    ("4x32", "4x32", "%r = call T @llvm.x86.avx512.pternlog.d.128(T %x, T %y, T %z, i32 {0..255})"),
    ("4x32", "4x32", "%r = call T @llvm.{fshl|fshr}(T %x, T %x, T splat (i32 {1..31})) ; llvm.x86"),
    ("4x32", "4x32", f"{FLOATS}; %h = call <4 x float> @llvm.x86.sse41.insertps(<4 x float> %f, <4 x float> %g, i8 {{0..255}}); {OF_FLOATS}"),
    ("4x32", "4x32", f"{FLOATS}; %h = call <4 x float> @llvm.x86.sse.{{min|max}}.ps(<4 x float> %f, <4 x float> %g); {OF_FLOATS}"),
    ("4x32", "32", f"{FLOATS}; %r = call i32 @llvm.x86.sse.{{comieq|comilt|ucomige|ucomineq}}.ss(<4 x float> %f, <4 x float> %g)"),
    ("2x64", "2x64", "%a = shl T %x, splat (i64 32); %b = {ashr|lshr} T %a, splat (i64 32); %r = mul T %b, %b"),
    ("64", "64", "%r = call T @llvm.{ctlz|cttz}(T %x, i1 0)"),
    ("64", "1", "%n = and T %y, 63; %s = lshr T %x, %n; %b = and T %s, 1; %r = icmp {eq|ne} T %b, 0"),
    ("16", "16", "%n = and T %y, 15; %r = call T @llvm.{fshl|fshr}(T %x, T %z, T %n)"),
    ("16x8", "8x16", "%r = call <8 x i16> @llvm.x86.ssse3.pmadd.ub.sw.128(T %x, T %y)"),
    ("4x32", "4x32", f"{FLOATS}; %h = shufflevector <4 x float> %f, <4 x float> %g, <4 x i32> <i32 {{0, i32 0, i32 2, i32 2|1, i32 1, i32 3, i32 3|"
                     f"0, i32 1, i32 0, i32 1|0, i32 1, i32 4, i32 5|6, i32 7, i32 2, i32 3|3, i32 0, i32 2, i32 1}}>; {OF_FLOATS}"),
    ("4x64", "4x64", "%r = shufflevector T %x, T %y, <4 x i32> <i32 {2, i32 3|6, i32 7}, i32 {0, i32 1|4, i32 5|6, i32 7}>"),
]

AARCH64: list[Idiom] = [
    ("64", "64", f"%a = icmp {CONDITION} T %x, {{%y|-5}}; %b = icmp {{ne|slt|ugt}} T %z, {{-3|7|%x}}; %c = {{and|or}} i1 %a, %b; "
                 "%r = select i1 %c, T %x, T %z"),
    ("64", "64", f"%f = bitcast T %x to double; %g = bitcast T %y to double; %a = fcmp {FLOAT_CONDITION} double %f, %g; "
                 "%b = icmp slt T %z, 0; %c = and i1 %a, %b; %r = select i1 %c, T %x, T %z"),
    ("64", "64", f"%c = icmp {CONDITION} T %x, %y; %n = {{sub T 0,|xor T -1,|add T 1,}} %z; %r = select i1 %c, T %z, T %n"),
    ("4x32", "4x32", "%r = {and|or|add} T %x, splat (i32 {255|65280|-256|-65281|4863|-4864|1245183|1075838976|-1073217536})"),
    ("8x16", "8x16", "%r = call T @llvm.aarch64.neon.{urshl|srshl}(T %x, T splat (i16 -{1..15}))"),
    ("2x64", "2x64", "%r = call T @llvm.aarch64.neon.addp(T %x, T %y)"),
    ("8x16", "8x16", "%r = call T @llvm.aarch64.neon.{vsli|vsri}(T %x, T %y, i32 {1..15})"),
    ("16x8", "16x8", "%i = and T %z, splat (i8 63); %r = call T @llvm.aarch64.neon.tbl3(T %x, T %y, T %z, T %i)"),
    ("16x8", "16x8", "%r = call T @llvm.aarch64.neon.{smin|umax|uqadd|sqsub|uhadd|srhadd}(T %x, T %y)"),
    ("4x32", "4x32", f"{FLOATS}; %h = call <4 x float> @llvm.copysign(<4 x float> %f, <4 x float> %g); {OF_FLOATS}"),
]

IDIOMS = {"x86": COMMON + X86, "aarch64": COMMON + AARCH64, "riscv": COMMON}
