; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; Each byte of a returned vector takes a whole register, so these are demoted.
; The return is in a later block than the hidden pointer.

define <40 x i8> @words_to_bytes_320(<10 x i32> %input, i32 %mode) {
entry:
  %is_raw = icmp eq i32 %mode, 0
  br i1 %is_raw, label %raw, label %adjusted

raw:
  %as_given = bitcast <10 x i32> %input to <40 x i8>
  br label %done

adjusted:
  %sum = add <10 x i32> %input, splat (i32 1)
  %as_summed = bitcast <10 x i32> %sum to <40 x i8>
  br label %done

done:
  %result = phi <40 x i8> [ %as_given, %raw ], [ %as_summed, %adjusted ]
  ret <40 x i8> %result
}

define <40 x i8> @doubles_to_bytes_320(<5 x double> %input, i32 %mode) {
entry:
  %is_raw = icmp eq i32 %mode, 0
  br i1 %is_raw, label %raw, label %adjusted

raw:
  %as_given = bitcast <5 x double> %input to <40 x i8>
  br label %done

adjusted:
  %sum = fadd <5 x double> %input, splat (double 2.0)
  %as_summed = bitcast <5 x double> %sum to <40 x i8>
  br label %done

done:
  %result = phi <40 x i8> [ %as_given, %raw ], [ %as_summed, %adjusted ]
  ret <40 x i8> %result
}

define <64 x i8> @floats_to_bytes_512(<16 x float> %input, i32 %mode) {
entry:
  %is_raw = icmp eq i32 %mode, 0
  br i1 %is_raw, label %raw, label %adjusted

raw:
  %as_given = bitcast <16 x float> %input to <64 x i8>
  br label %done

adjusted:
  %sum = fadd <16 x float> %input, splat (float 2.0)
  %as_summed = bitcast <16 x float> %sum to <64 x i8>
  br label %done

done:
  %result = phi <64 x i8> [ %as_given, %raw ], [ %as_summed, %adjusted ]
  ret <64 x i8> %result
}

define <128 x i8> @longs_to_bytes_1024(<16 x i64> %input, i32 %mode) {
entry:
  %is_raw = icmp eq i32 %mode, 0
  br i1 %is_raw, label %raw, label %adjusted

raw:
  %as_given = bitcast <16 x i64> %input to <128 x i8>
  br label %done

adjusted:
  %sum = add <16 x i64> %input, splat (i64 1)
  %as_summed = bitcast <16 x i64> %sum to <128 x i8>
  br label %done

done:
  %result = phi <128 x i8> [ %as_given, %raw ], [ %as_summed, %adjusted ]
  ret <128 x i8> %result
}

define <64 x half> @words_to_halves_1024(<32 x i32> %input, i32 %mode) {
entry:
  %is_raw = icmp eq i32 %mode, 0
  br i1 %is_raw, label %raw, label %adjusted

raw:
  %as_given = bitcast <32 x i32> %input to <64 x half>
  br label %done

adjusted:
  %sum = add <32 x i32> %input, splat (i32 1)
  %as_summed = bitcast <32 x i32> %sum to <64 x half>
  br label %done

done:
  %result = phi <64 x half> [ %as_given, %raw ], [ %as_summed, %adjusted ]
  ret <64 x half> %result
}
