//! The little that the pass must know of AMDGPU opcodes, from their names.

/// Terminators after which control never falls through.
const BARRIERS: [&str; 8] = [
    "S_BRANCH",
    "S_ENDPGM",
    "S_SETPC_",
    "S_CODE_END",
    "SI_RETURN",
    "SI_TCRETURN",
    "SI_CS_CHAIN_TC",
    "SI_WHOLE_WAVE_FUNC_RETURN",
];
const BRANCHES: [&str; 5] = ["SI_IF", "SI_ELSE", "SI_LOOP", "SI_WATERFALL_LOOP", "SI_BR_UNDEF"];

pub(super) fn is_barrier(opcode: &str) -> bool {
    BARRIERS.iter().any(|prefix| opcode.starts_with(prefix))
}

pub(super) fn is_terminator(opcode: &str) -> bool {
    is_barrier(opcode)
        || BRANCHES.contains(&opcode)
        || opcode.starts_with("S_CBRANCH_")
        || opcode.ends_with("_term")
        || opcode.ends_with("_TERMINATOR")
}

pub(super) fn is_debug(opcode: &str) -> bool {
    opcode.starts_with("DBG_")
}

pub(super) fn is_phi(opcode: &str) -> bool {
    matches!(opcode, "PHI" | "G_PHI")
}

/// Which explicit register use an opcode ties to its result. MIR does not spell such a tie out.
#[derive(Clone, Copy)]
pub(super) enum Tie {
    First,
    Last,
}

pub(super) fn built_in_tie(opcode: &str) -> Option<Tie> {
    const LAST: [&str; 12] = [
        "_MAC_",
        "_FMAC_",
        "_mac_",
        "SMFMAC",
        "_twoaddr",
        "C_F32_F16",
        "C_I32_I",
        "_D16",
        "WRITELANE",
        "S_BITSET",
        "_MIXLO",
        "_MIXHI",
    ];
    const FIRST: [&str; 5] = ["_dpp", "BUFFER_ATOMIC", "_INDIRECT_", "S_ADDK", "S_MULK"];
    let is_any = |parts: &[&str]| parts.iter().any(|part| opcode.contains(part));
    is_any(&LAST).then_some(Tie::Last).or_else(|| is_any(&FIRST).then_some(Tie::First))
}
