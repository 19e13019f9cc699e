//! Every combine: its opcodes, its rule, its phase, its level and the LLVM function that it stands for.

use super::memory::{self, Access};
use super::{
    Combiner, Op, add, cast, choice, demanded, divide, logic, multiply, pointer, reassociate, shift, vector,
};
use crate::dag::{Opcode, Value};

/// The two runs of the combiner, before and after legalisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Built,
    Legal,
}

/// A row starts with the kind of its rule, which says what the rule is shown:
///
/// - `Word`: an integer of at most 64 bits, as an [`Op`].
/// - `Memory`: a load or a store, as an [`Access`].
/// - `Learn`: an [`Access`] whose facts the rule refines. That does not count as a change to the graph.
/// - `Node`: any node's first result.
///
/// A rule gives what replaces that result, or the result itself after changing the graph in some other way.
macro_rules! combines {
    (@runs $combiner:ident Both) => { true };
    (@runs $combiner:ident $phase:ident) => { $combiner.phase == Phase::$phase };
    (@apply Word $rule:path, $combiner:ident, $node:ident) => {
        $node.op.as_ref().and_then(|op| $rule($combiner, op))
    };
    (@apply Memory $rule:path, $combiner:ident, $node:ident) => {
        $node.access.as_ref().and_then(|access| $rule($combiner, access))
    };
    (@apply Learn $rule:path, $combiner:ident, $node:ident) => {
        $node.access.as_mut().map(|access| $rule($combiner, access)).and(None)
    };
    (@apply Node $rule:path, $combiner:ident, $node:ident) => { $rule($combiner, $node.value) };
    ($($opcodes:pat => { $($kind:ident $rule:path, $phase:ident, $level:literal, $llvm:literal;)* })*) => {
        /// Tries the combines of a node's opcode in order. Gives the result of the first that fires, and its name in LLVM.
        pub(super) fn first_combine(combiner: &mut Combiner, value: Value) -> Option<(Value, &'static str)> {
            use Opcode::*;
            let mut node = Shown::of(combiner, value);
            match combiner.dag[value].opcode() {
                $($opcodes => {$(
                    if ($level..).contains(&combiner.level)
                        && combines!(@runs combiner $phase)
                        && let Some(new) = combines!(@apply $kind $rule, combiner, node)
                    {
                        return Some((new, $llvm));
                    }
                )*})*
            }
            None
        }
    };
}

/// A node as each kind of rule is shown it.
struct Shown {
    value: Value,
    op: Option<Op>,
    access: Option<Access>,
}

impl Shown {
    fn of(combiner: &Combiner, value: Value) -> Self {
        if matches!(combiner.dag[value].opcode(), Opcode::Load | Opcode::Store) {
            return Self { value, op: None, access: Access::of(combiner, value.node) };
        }
        Self { value, op: Op::of(combiner.dag, value), access: None }
    }
}

combines! {
    Add => {
        Word   add::absorb_into_constant_difference,            Both,  0, "visitADDLike";
        Word   add::absorb_constant_of_or,                      Both,  0, "visitADDLike";
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   reassociate::sum,                                Both,  0, "reassociateOps";
        Word   add::cancel_difference,                          Both,  0, "visitADDLike";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   add::hoist_constant_of_difference,               Both,  0, "visitADDLikeCommutative";
        Word   add::fold_into_product,                          Both,  0, "visitADDLikeCommutative";
        Word   add::to_disjoint_or,                             Both,  0, "visitADD";
        Word   reassociate::group_uniform_operands,             Both,  1, "reassociateScalarOps";
    }
    PtrAdd => {
        Word   pointer::from_null,                              Both,  0, "visitPTRADD";
        Word   pointer::gather_offsets,                         Both,  0, "visitPTRADD";
        Word   pointer::fold_into_symbol,                       Both,  0, "FoldSymbolOffset";
        Word   pointer::hoist_constant,                         Both,  0, "visitPTRADD";
        Word   pointer::to_disjoint_or,                         Legal, 0, "visitPTRADD";
        Word   pointer::add_to_high_half,                       Both,  1, "foldAddSub64WithZeroLowBitsTo32";
        Word   pointer::group_uniform_operands,                 Both,  1, "performPtrAddCombine";
    }
    Sub => {
        Word   add::subtract_constant,                          Both,  0, "visitSUB";
        Word   add::cancel_sum,                                 Both,  0, "visitSUB";
        Word   add::hoist_constant_of_operand,                  Both,  0, "visitSUB";
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
    }
    Mul => {
        Word   multiply::by_power_of_two,                       Both,  0, "visitMUL";
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   multiply::hoist_shift,                           Both,  0, "visitMUL";
        Word   multiply::distribute_over_constant,              Both,  0, "isMulAddWithConstProfitable";
        Word   reassociate::constants,                          Both,  0, "reassociateOps";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   multiply::to_24_bits,                            Both,  1, "performMulCombine";
    }
    MulHU => {
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   multiply::to_24_bits,                            Both,  1, "performMulhuCombine";
    }
    MulU24 | MulI24 | MulHiU24 | MulHiI24 => {
        Word   multiply::narrow_24_bit_operands,                Both,  1, "simplifyMul24";
    }
    UDiv => {
        Word   divide::trivially,                               Both,  0, "simplifyDivRem";
        Word   divide::by_power_of_two,                         Both,  0, "visitUDIVLike";
        Word   divide::by_multiplying,                          Both,  0, "BuildUDIV";
    }
    URem => {
        Word   divide::trivially,                               Both,  0, "simplifyDivRem";
        Word   divide::by_power_of_two,                         Both,  0, "visitREM";
        Word   divide::remainder_from_quotient,                 Both,  0, "visitREM";
    }
    SDiv | SRem => {
        Word   divide::trivially,                               Both,  0, "simplifyDivRem";
        Word   divide::to_unsigned,                             Both,  0, "visitSDIV";
    }
    And => {
        Word   logic::absorb_operand,                           Both,  0, "visitAND";
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   reassociate::constants,                          Both,  0, "reassociateOps";
        Word   cast::mask_before_extension,                     Both,  0, "visitAND";
        Word   memory::narrow::only_used_bits,                  Both,  0, "reduceLoadWidth";
        Word   logic::hoist_common_operation,                   Both,  0, "hoistLogicOpWithSameOpcodeHands";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
    }
    Or => {
        Word   logic::absorb_operand,                           Both,  0, "visitORCommutative";
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   logic::merge_masks,                              Both,  0, "visitORLike";
        Word   reassociate::constants,                          Both,  0, "reassociateOps";
        Word   logic::move_constant_inside_mask,                Both,  0, "visitOR";
        Word   logic::hoist_common_operation,                   Both,  0, "hoistLogicOpWithSameOpcodeHands";
        Word   memory::bytes::combine_loads,                    Built, 0, "MatchLoadCombine";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   add::treat_or_as_sum,                            Both,  0, "visitADDLike";
        Word   logic::mark_disjoint,                            Both,  0, "visitOR";
    }
    Xor => {
        Word   logic::absorb_operand,                           Both,  0, "visitXOR";
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   reassociate::constants,                          Both,  0, "reassociateOps";
        Word   add::to_disjoint_or,                             Both,  0, "visitXOR";
        Word   logic::hoist_common_operation,                   Both,  0, "hoistLogicOpWithSameOpcodeHands";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   reassociate::group_uniform_operands,             Both,  1, "reassociateScalarOps";
    }
    Shl => {
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   shift::merge_shifts,                             Both,  0, "visitSHL";
        Word   shift::opposite_shifts_to_mask,                  Both,  0, "visitSHL";
        Word   shift::distribute_over_constant,                 Both,  0, "visitSHL";
        Word   shift::distribute_over_extended_constant,        Both,  0, "visitSHL";
        Word   shift::into_product,                             Both,  0, "visitSHL";
        Word   shift::commute_with_logic,                       Both,  0, "visitShiftByConstant";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   shift::before_extension,                         Both,  1, "performShlCombine";
    }
    Srl => {
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   shift::merge_shifts,                             Both,  0, "visitSRL";
        Word   shift::opposite_shifts_to_mask,                  Both,  0, "visitSRL";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   memory::narrow::only_used_bits,                  Both,  0, "reduceLoadWidth";
        Word   shift::commute_with_logic,                       Both,  0, "visitShiftByConstant";
    }
    Sra => {
        Word   choice::push_into_constant_arms,                 Both,  0, "foldBinOpIntoSelect";
        Word   shift::merge_shifts,                             Both,  0, "visitSRA";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   shift::to_logical,                               Both,  0, "visitSRA";
        Word   memory::narrow::only_used_bits,                  Both,  0, "reduceLoadWidth";
        Word   shift::commute_with_logic,                       Both,  0, "visitShiftByConstant";
    }
    UMin | UMax | SMin | SMax => {
        Word   logic::absorb_operand,                           Both,  0, "visitIMINMAX";
        Word   reassociate::constants,                          Both,  0, "reassociateOps";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   choice::to_three_operands,                       Both,  1, "performMinMaxCombine";
    }
    Select => {
        Word   choice::hoist_common_operation,                  Both,  0, "foldSelectOfBinops";
        Word   choice::merge_nested,                            Both,  0, "visitSELECT";
        Word   choice::to_min_or_max,                           Both,  0, "visitSelect";
    }
    Truncate => {
        Word   cast::take_low_piece,                            Both,  0, "visitTRUNCATE";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   memory::narrow::only_used_bits,                  Both,  0, "reduceLoadWidth";
        Word   cast::narrow_operation,                          Both,  0, "visitTRUNCATE";
        Word   cast::take_low_halves,                           Legal, 0, "splitBinaryBitConstantOp";
    }
    SignExtend => {
        Word   cast::truncation_to_extension_in_register,       Both,  0, "visitSIGN_EXTEND";
        Word   cast::to_zero_extension,                         Both,  0, "visitSIGN_EXTEND";
    }
    ZeroExtend | AnyExtend => {
        Word   cast::truncation_to_mask,                        Both,  0, "visitZERO_EXTEND";
    }
    SignExtendInReg => {
        Word   cast::drop_needless_extension,                   Both,  0, "visitSIGN_EXTEND_INREG";
        Word   demanded::simplify,                              Both,  0, "SimplifyDemandedBits";
        Word   memory::narrow::only_used_bits,                  Both,  0, "reduceLoadWidth";
    }
    AssertZext | AssertSext => {
        Word   cast::merge_assertions,                          Both,  0, "visitAssertExt";
    }
    BfeU32 | BfeI32 => {
        Word   cast::expand_bit_field,                          Both,  1, "PerformDAGCombine";
    }
    UAddSat | SAddSat => {
        Word   add::drop_saturation,                            Both,  0, "visitADDSAT";
    }
    Ctlz | Cttz => {
        Word   cast::count_nonzero,                             Both,  0, "visitCTLZ";
    }
    Abs => {
        Word   cast::drop_needless_abs,                         Both,  0, "visitABS";
    }
    Freeze => {
        Node   cast::drop_needless_freeze,                      Both,  0, "visitFREEZE";
        Word   cast::push_freeze_down,                          Both,  0, "visitFREEZE";
    }
    Slice | ExtractElement => {
        Node   vector::trace_piece,                             Both,  0, "visitEXTRACT_VECTOR_ELT";
        Node   memory::narrow::only_used_piece,                 Built, 0, "narrowExtractedVectorLoad";
        Node   memory::narrow::only_used_lane,                  Legal, 0, "scalarizeExtractedVectorLoad";
        Node   memory::narrow::only_indexed_lane,               Built, 0, "scalarizeExtractedVectorLoad";
        Node   vector::scalarize_lane,                          Both,  0, "scalarizeExtractedBinOp";
        Node   vector::scalarize_shared_lane,                   Legal, 0, "UnrollVectorOp";
        Node   vector::mask_piece,                              Legal, 0, "splitBinaryBitConstantOp";
        Node   vector::select_by_index,                         Both,  1, "performExtractVectorEltCombine";
    }
    InsertElement => {
        Node   vector::gather_inserts,                          Both,  0, "visitINSERT_VECTOR_ELT";
        Node   vector::insert_through_stack,                    Built, 0, "visitINSERT_VECTOR_ELT";
        Node   vector::select_by_index,                         Both,  1, "performInsertVectorEltCombine";
    }
    OneOf => {
        Word   vector::first_lane_of_constant,                  Both,  1, "PerformDAGCombine";
    }
    VectorShuffle => {
        Node   vector::list_shuffled_lanes,                     Both,  0, "combineShuffleOfScalars";
    }
    Bitcast => {
        Node   memory::load::as_cast_type,                      Built, 0, "visitBITCAST";
    }
    MergeValues => {
        Node   vector::dissolve_members,                        Both,  0, "visitMERGE_VALUES";
    }
    TokenFactor => {
        Node   memory::token_factor::drop_direct_predecessor,   Both,  0, "visitTokenFactor";
        Node   memory::token_factor::flatten,                   Both,  1, "visitTokenFactor";
    }
    LifetimeEnd => {
        Node   memory::store::drop_before_end_of_life,          Both,  0, "visitLIFETIME_END";
    }
    Load => {
        Memory memory::load::drop_unused,                       Both,  0, "visitLOAD";
        Memory memory::load::forward_stored_value,              Both,  1, "ForwardStoreValueToDirectLoad";
        Learn  memory::address::refine_alignment,               Both,  1, "InferPtrAlign";
        Memory memory::chain::find_better_chain,                Both,  1, "FindBetterChain";
        Memory memory::part::as_words,                          Built, 1, "performExtractVectorEltCombine";
        Memory memory::part::as_extended_lanes,                 Built, 0, "visitFP_EXTEND";
        Memory memory::part::only_used_word,                    Legal, 0, "scalarizeExtractedVectorLoad";
        Memory memory::load::widen_to_scalar_word,              Legal, 1, "widenLoad";
        Node   memory::address::pull_offset_out_of_shift,       Legal, 1, "performSHLPtrCombine";
        Memory memory::legalize_early,                          Built, 1, "performLoadCombine";
    }
    Store => {
        Memory memory::store::as_uncast_type,                   Built, 0, "visitSTORE";
        Memory memory::store::drop_undefined,                   Both,  0, "visitSTORE";
        Learn  memory::address::refine_alignment,               Both,  1, "InferPtrAlign";
        Memory memory::bytes::combine_stores,                   Built, 1, "mergeTruncStores";
        Memory memory::chain::parallelize_stores,               Both,  1, "parallelizeChainedStores";
        Memory memory::chain::find_better_chain,                Both,  1, "FindBetterChain";
        Memory memory::store::drop_store_of_own_load,           Both,  0, "visitSTORE";
        Memory memory::store::only_inserted_lane,               Both,  0, "replaceStoreOfInsertLoad";
        Memory memory::store::drop_overwritten,                 Both,  1, "visitSTORE";
        Memory memory::merge::neighbours,                       Built, 1, "mergeConsecutiveStores";
        Memory memory::store::float_as_integer,                 Built, 0, "replaceStoreOfFPConstant";
        Memory memory::narrow::only_replaced_bytes,             Built, 0, "ShrinkLoadReplaceStoreWithStore";
        Memory memory::narrow::only_changed_bytes,              Both,  0, "ReduceLoadOpStoreWidth";
        Node   memory::address::pull_offset_out_of_shift,       Legal, 1, "performSHLPtrCombine";
        Memory memory::legalize_early,                          Built, 1, "performStoreCombine";
    }
    Atomic | IntrinsicLoad => {
        Node   memory::address::pull_offset_out_of_shift,       Legal, 1, "performSHLPtrCombine";
    }
    _ => {}
}
