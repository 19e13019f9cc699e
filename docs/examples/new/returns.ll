; RUN: llc -mtriple=amdgcn -mcpu=fiji < %s | FileCheck -check-prefixes=GCN %s
; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck -check-prefixes=GCN %s

define { i32, [32 x i32], i32 } @ends(i32 %first, i32 %last) {
; GCN-LABEL: ends:
; GCN:       ; %bb.0:
; GCN-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; GCN-NEXT:    buffer_store_dword v2, v0, s[0:3], 0 offen offset:132
; GCN-NEXT:    buffer_store_dword v1, v0, s[0:3], 0 offen
; GCN-NEXT:    s_waitcnt vmcnt(0)
; GCN-NEXT:    s_setpc_b64 s[30:31]
  %a = insertvalue { i32, [32 x i32], i32 } poison, i32 %first, 0
  %b = insertvalue { i32, [32 x i32], i32 } %a, i32 %last, 2
  ret { i32, [32 x i32], i32 } %b
}
