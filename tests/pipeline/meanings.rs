//! The rows that write LLVM's nodes out in core opcodes, each against Rust's arithmetic.

use bitdag::Options;
use rstest::rstest;

const BYTES: [u8; 7] = [0, 1, 2, 0x7f, 0x80, 0xfe, 0xff];

/// Whether the log checker finds that each result of `node`, of the types `types`, is that number.
fn gives(types: &[&str], node: &str, numbers: &[i64]) -> bool {
    let stage = |value: &dyn Fn(usize) -> String| {
        let write = |at: usize| {
            format!(
                "t{}: ch = CopyToReg t{}, Register:{} %{at}, {}\n",
                11 + at,
                10 + at,
                types[at],
                value(at)
            )
        };
        let writes: String = (0..numbers.len()).map(write).collect();
        format!("t10: ch = EntryToken\nt1: {} = {node}\n{writes}", types.join(","))
    };
    let number = |at: usize| match types[at].strip_prefix('i') {
        Some(_) => format!("Constant:{}<{}>", types[at], numbers[at]),
        None => format!("ConstantFP:{}<APFloat({})>", types[at], numbers[at]),
    };
    let log = crate::stages::block("%bb.0", &stage(&|at| format!("t1:{at}")), &stage(&number));
    bitdag::check_log(log.as_bytes(), &Options::default(), Default::default(), None, None).unwrap().checked
        == 1
}

/// `exact` is the result with no limit on its width, so the node wraps where a byte cannot hold that.
#[rstest]
#[case("addo", |x, y, _| x + y)]
#[case("subo", |x, y, _| x - y)]
#[case("mulo", |x, y, _| x * y)]
#[case("addo_carry", |x, y, carry| x + y + carry)]
#[case("subo_carry", |x, y, carry| x - y - carry)]
fn a_flag_says_whether_the_result_wraps(
    #[case] name: &str,
    #[case] exact: fn(i64, i64, i64) -> i64,
    #[values('u', 's')] sign: char,
) {
    let read = |byte: u8| if sign == 'u' { i64::from(byte) } else { i64::from(byte as i8) };
    let has_carry = name.ends_with("carry");
    for (x, y) in BYTES.into_iter().flat_map(|x| BYTES.map(|y| (x, y))) {
        for carry in 0..=i64::from(has_carry) {
            let carry_in = if has_carry { format!(", Constant:i1<{carry}>") } else { String::new() };
            let node = format!("{sign}{name} Constant:i8<{x}>, Constant:i8<{y}>{carry_in}");
            let result = exact(read(x), read(y), carry);
            let wraps = i64::from(read(result as u8) != result);
            assert!(gives(&["i8", "i1"], &node, &[result, wraps]), "{node}");
            assert!(!gives(&["i8", "i1"], &node, &[result, 1 - wraps]), "{node}");
        }
    }
}

#[rstest]
#[case(&["i8", "i8"], "umul_lohi Constant:i8<200>, Constant:i8<3>", &[600 % 256, 600 / 256])]
#[case(&["i8", "i8"], "smul_lohi Constant:i8<-100>, Constant:i8<3>", &[-300, -300 >> 8])]
#[case(&["i8", "i8"], "sdivrem Constant:i8<-7>, Constant:i8<2>", &[-7 / 2, -7 % 2])]
#[case(&["i8"], "extract_element Constant:i16<4660>, Constant:i32<1>", &[0x12])]
#[case(&["i8"], "select_cc Constant:i8<-1>, Constant:i8<1>, Constant:i8<5>, Constant:i8<6>, setlt:ch", &[5])]
#[case(&["i32"], "AMDGPUISD::FFBH_U32 Constant:i32<256>", &[23])]
#[case(&["i32"], "FFBL_B32 Constant:i32<0>", &[-1])]
#[case(&["i32"], "AMDGPUISD::CARRY Constant:i32<-1>, Constant:i32<1>", &[1])]
#[case(&["i32"], "AMDGPUISD::BORROW Constant:i32<1>, Constant:i32<1>", &[0])]
#[case(&["i64", "i1"], "AMDGPUISD::MAD_I64_I32 Constant:i32<-2>, Constant:i32<3>, Constant:i64<1>", &[-5])]
#[case(&["i64"], "S_MUL_U64_U32_PSEUDO Constant:i64<-1>, Constant:i64<2>", &[2 * 0xffff_ffff])]
#[case(&["i32", "i32"], "X86ISD::SUB Constant:i32<5>, Constant:i32<7>", &[-2])]
#[case(&["i32"], "llvm.amdgcn.mbcnt.lo TargetConstant:i64<1>, Constant:i32<0>, Constant:i32<7>", &[7])]
fn a_row_gives_its_value(#[case] types: &[&str], #[case] node: &str, #[case] numbers: &[i64]) {
    assert!(gives(types, node, numbers));
    assert!(!gives(types, node, &[numbers[0] ^ 1]));
}

/// Each kind of 16-bit float, with the bits of the same number in 32 bits.
#[rstest]
#[case::one(0x3c00, 1.0)]
#[case::largest(0xfbff, -65504.0)]
#[case::zero(0x8000, -0.0)]
#[case::least_normal(0x0400, 1.0 / 16384.0)]
#[case::denormal(0x0203, 515.0 / 16_777_216.0)]
#[case::least(0x0001, 1.0 / 16_777_216.0)]
#[case::infinity(0x7c00, f32::INFINITY)]
fn a_half_converts_exactly(#[case] half: i64, #[case] single: f32) {
    let bits = i64::from(single.to_bits());
    assert!(gives(&["f32"], &format!("fp16_to_fp Constant:i32<{half}>"), &[bits]));
    assert!(gives(&["i32"], &format!("fp_to_fp16 ConstantFP:f32<APFloat({bits})>"), &[half]));
    assert!(!gives(&["i32"], &format!("fp_to_fp16 ConstantFP:f32<APFloat({})>", bits + 1), &[half]));
}
