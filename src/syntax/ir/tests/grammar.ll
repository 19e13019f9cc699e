; As much of the grammar as fits in one module that LLVM 22 accepts. A } or " in a comment is no token.
source_filename = "gram}mar.c"
target triple = "amdgcn-amd-amdhsa"
module asm "nop ; {"

$pick = comdat any
%outer = type { i8, %inner, [2 x %packed] }
%inner = type { i16, <3 x float> }
%packed = type <{ i8, i64 }>
%node = type { i32, %node*, [2 x %node] addrspace(1)*, void (%node*, ...)* }
%hidden = type opaque
%0 = type {}

@0 = private unnamed_addr addrspace(4) constant [4 x i8] c"a\0A\\\00", section "s", align 4, !custom !0
@early = addrspace(1) global ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @"l\61te r", i32 4)
@"late r" = internal thread_local(localdynamic) addrspace(3) externally_initialized global [8 x i32] poison, no_sanitize_address #1
@outside = external dso_local addrspace("G") global %hidden
@barrier = addrspace(3) global target("amdgcn.named.barrier", 0) poison
@record = addrspace(1) global %packed <{ i8 -1, i64 sub (i64 ptrtoint (ptr addrspace(1) @outside to i64), i64 u0x10) }>
@wide = addrspace(1) global { i128, fp128, x86_fp80, ppc_fp128 } { i128 -2, fp128 0xL00000000000000003FFF000000000000, x86_fp80 0xK3FFF8000000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@other = hidden alias void (), ptr @pick
@moved = alias i8, getelementptr (i8, ptr addrspace(1) @record, i32 1)
@chosen = ifunc void (), ptr @resolver

declare !custom !0 noundef range(i32 0, 10) i32 @print(ptr nocapture readonly, ...) local_unnamed_addr nounwind memory(argmem: read)
declare i32 @personality(...)

define ptr @resolver() { ret ptr @pick }

define linkonce_odr cc 8 void @pick() unnamed_addr #7 section "t" comdat align 16 prefix { i32 } { i32 1 } { ret void }

define amdgpu_kernel void @memory(
    ptr addrspace(4) byref(%outer) align(16) %in, ; a ) in a comment
    i32 addrspace(1)* noalias dereferenceable(4) captures(none) initializes((0, 4)) %out,
    i32 inreg "key"="value") "inline"="1" #0 !reqd_work_group_size !1 {
  %2 = alloca %outer, i32 2, align 32, addrspace(5)
  %slot = alloca [2 x i16], addrspace(5), !custom !{}
  %9 = getelementptr inbounds %outer, ptr addrspace(5) %2, i32 %0, i32 2, i64 1, i32 1, !custom !0
  load atomic volatile i64, ptr addrspace(5) %9 syncscope("agent") acquire, align 8
  %small = load i32, i32 addrspace(1)* %out, !range !2, !noundef !0
  store i64 %10, ptr addrspace(5) %9, align 1, !nontemporal !{i32 1}
  %old = atomicrmw volatile uinc_wrap ptr addrspace(1) %out, i32 %small monotonic
  %pair = cmpxchg weak ptr addrspace(1) %out, i32 0, i32 %old seq_cst monotonic, align 4
  %won = extractvalue { i32, i1 } %pair, 1
  %lost = insertvalue { i32, i1 } %pair, i1 false, 1
  %lanes = getelementptr i8, ptr addrspace(1) %out, <2 x i64> splat (i64 3)
  fence syncscope("workgroup") release /* a } in a comment */
  ret void
}

define <2 x half> @arithmetic(i32 %a, float nofpclass(nan inf) %x, <4 x i16> %v, ptr %p) {
  %1 = add nuw nsw i32 %a, -2147483648
  %2 = or disjoint i32 %1, 12345678
  %3 = lshr exact i32 %2, 1
  %4 = icmp samesign ult i32 %3, %a
  %5 = fcmp fast uno float %x, 0x7FF8000000000000
  %6 = select nnan i1 %4, float 1.500000e+00, float -0.0
  %7 = fneg nsz float %6
  %8 = trunc nuw i32 %3 to i16
  %9 = zext nneg i16 %8 to i128
  %10 = insertelement <4 x i16> %v, i16 %8, i64 0
  %11 = shufflevector <4 x i16> %10, <4 x i16> poison, <2 x i32> <i32 7, i32 undef>
  %12 = bitcast <2 x i16> %11 to <2 x half>
  %13 = fmul contract <2 x half> %12, <half 0xH3C00, half 2.0>
  %14 = fadd bfloat 0xR3F80, 1.0
  %15 = addrspacecast ptr %p to ptr addrspace(5)
  %16 = ptrtoaddr ptr %p to i64
  %17 = extractelement <2 x half> %13, i1 true
  %18 = freeze half %17
  %19 = va_arg ptr %p, i32
  ret <2 x half> %13
  uselistorder ptr %p, { 1, 0, 2 }
}

define i32 @control(i32 %n, ptr %target) convergent personality ptr @personality !dbg !5 {
entry:
    #dbg_value(i32 %n, !8, !DIExpression(DW_OP_plus_uconst, 1), !9)
  %id = tail call i32 @llvm.amdgcn.workitem.id.x(), !range !{i32 0, i32 64}
  switch i32 %n, label %"the end" [
    i32 0, label %"1.loop"
    i32 1, label %calls
  ]
"1.loop":
  %i = phi i32 [ %id, %entry ], [ %next, %"1.loop" ], !custom !0
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %n
  br i1 %again, label %"1.loop", label %calls
calls:
  %r = call i32 (ptr, ...) @print(ptr nonnull @pick, double 1.0e10) nounwind [ "tag"(i32 %n), "none"() ]
  %v = call { i32, i32 } asm sideeffect "; } {", "=v,={v1},~{memory}"() #0
  %exec = notail call addrspace(0) i64 @llvm.read_register.i64(metadata !{!"exec"})
  invoke void %target() to label %-jump.$ unwind label %pad
-jump.$:
  callbr void asm "", "!i"() to label %0 [label %"the end"]
0:
  indirectbr ptr blockaddress(@control, %"the end"), [label %"the end"]
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null
  resume { ptr, i32 } %caught
  unreachable
"the end":
  ret i32 0
}

attributes #0 = { nounwind alignstack=4 "amdgpu-flat-work-group-size"="1,64" "bare" }
attributes #1 = { "note" }

!llvm.module.flags = !{!3}
!llvm.dbg.cu = !{!4}
!0 = !{}
!1 = !{i32 8, i32 4, i32 2}
!2 = !{i32 -4, i32 2, i32 10, i32 20}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DICompileUnit(language: DW_LANG_C99, file: !6, emissionKind: FullDebug)
!5 = distinct !DISubprogram(name: "control)", file: !6, type: !7, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!6 = !DIFile(filename: "grammar.c", directory: "")
!7 = !DISubroutineType(types: !0)
!8 = !DILocalVariable(name: "n", scope: !5)
!9 = !DILocation(line: 1, scope: !5)
