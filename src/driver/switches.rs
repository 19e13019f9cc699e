//! What each of `llc`'s switches bears on, and which passes come after selection.
//!
//! A switch that is in no list may change what is selected, so its `RUN` line has no answer.

use crate::syntax::lit::Flags;

/// The switches that become [`Options`](crate::Options), or that choose which passes run.
const READ: &str = "mtriple march mcpu mattr O global-isel amdgpu-scalarize-global-loads \
    start-before start-after stop-before stop-after run-pass passes";

/// The switches that tune the IR passes, and are handed on to the `llc` that runs them. `*` matches any ending.
const OF_IR_PASSES: &str = "amdgpu-atomic-optimizer-strategy amdgpu-annotate-* amdgpu-asan-* \
    amdgpu-codegenprepare-* amdgpu-early-inline-all amdgpu-enable-image-intrinsic-optimizer \
    amdgpu-enable-lower-* amdgpu-enable-promote-kernel-arguments amdgpu-enable-remove-incompatible-functions \
    amdgpu-enable-sw-lower-lds amdgpu-enable-uniform-intrinsic-combine amdgpu-ir-lower-kernel-arguments \
    amdgpu-kernarg-preload* amdgpu-late-codegenprepare-* amdgpu-load-store-vectorizer amdgpu-loop-prefetch \
    amdgpu-lower-global-ctor-dtor amdgpu-lower-module-lds-strategy amdgpu-memcpy-loop-unroll \
    amdgpu-promote-alloca-* amdgpu-scalar-ir-passes amdgpu-sroa amdgpu-stress-function-calls \
    amdgpu-super-align-lds-globals amdgpu-function-calls amdgpu-bypass-slow-div \
    disable-cgp* disable-complex-addr-modes disable-constant-hoisting disable-lsr disable-promote-alloca* \
    disable-separate-const-offset-from-gep enable-ipra mem-intrinsic-* structurizecfg-*";

/// The switches of later passes, of floating point, of GlobalISel, of checks and of the output.
const OF_NO_ACCESS: &str = "o x filetype asm-verbose show-mc-* verify-* debug* stats print-* pass-remarks* \
    time-passes simplify-mir disable-verify enable-new-pm global-isel-abort new-reg-bank-select \
    denormal-fp-math* enable-no-* enable-unsafe-fp-math enable-approx-func-fp-math fp-contract frame-pointer \
    function-sections data-sections stack-size-section force-dwarf-frame-section \
    misched* enable-misched enable-post-misched post-RA-scheduler pre-RA-sched disable-post-ra \
    regalloc sgpr-regalloc vgpr-regalloc wwm-regalloc greedy-* stress-regalloc optimize-regalloc \
    split-spill-mode join-liveintervals enable-subreg-liveness no-stack-coloring no-stack-slot-sharing \
    disable-block-placement disable-branch-fold disable-machine-* disable-peephole disable-tail-duplicate \
    enable-tail-merge tail-dup-* simplifycfg-require-and-preserve-domtree amdgcn-skip-cache-invalidations \
    amdgpu-assume-* amdgpu-dce-in-ra amdgpu-disable-* amdgpu-dpp-combine amdgpu-dump-hsa-metadata \
    amdgpu-early-ifcvt amdgpu-enable-delay-alu amdgpu-enable-merge-m0 amdgpu-enable-pre-ra-optimizations \
    amdgpu-enable-rewrite-partial-reg-uses amdgpu-enable-vopd amdgpu-expert-scheduling-mode \
    amdgpu-hard-clause-length-limit amdgpu-igrouplp-* amdgpu-insert-* amdgpu-long-branch-factor \
    amdgpu-max-memory-clause amdgpu-mfma-* amdgpu-mode-register amdgpu-nsa-threshold amdgpu-opt-* \
    amdgpu-prealloc-sgpr-spill-vgprs amdgpu-reassign-regs amdgpu-remove-redundant-endcf amdgpu-s-branch-bits \
    amdgpu-sched* amdgpu-sdwa-peephole amdgpu-set-wave-priority* amdgpu-sgpr-hazard-* amdgpu-snop-padding \
    amdgpu-spill-* amdgpu-use-amdgpu-trackers amdgpu-verify-hsa-metadata amdgpu-waitcnt-*";

/// The switches that the selector reads, each with the one value for which it is modelled.
const OF_THE_SELECTOR: [(&str, bool); 8] = [
    ("amdgpu-use-aa-in-codegen", true),
    ("amdgpu-use-divergent-register-indexing", false),
    ("amdgpu-use-sdag-ptradd", true),
    ("amdgpu-vgpr-index-mode", false),
    ("combiner-disabled", false),
    ("combiner-reduce-load-op-store-width", true),
    ("combiner-store-merging", true),
    ("enable-amdgpu-aa", true),
];

/// The passes on machine code.
const MACHINE_PASSES: &str = "si-* gcn-* machine* finalize-isel early-* opt-phis stack-coloring localstackalloc \
    dead-mi-elimination peephole-opt detect-dead-lanes init-undef processimpdefs livevars liveintervals \
    phi-node-elimination twoaddressinstruction register-coalescer rename-independent-subregs greedy \
    regallocfast virtregrewriter stack-slot-coloring shrink-wrap prologepilog branch-folder postrapseudos \
    postmisched post-RA-* block-placement branch-relaxation livedebug* amdgpu-insert-delay-alu \
    amdgpu-pre-ra-* amdgpu-mark-last-scratch-load amdgpu-nsa-reassign amdgpu-reserve-wwm-regs";
/// The IR passes whose names also match a pattern in [`MACHINE_PASSES`].
const IR_PASSES_NAMED_ALIKE: &str = "si-annotate-control-flow early-cse*";

pub(super) const SELECTOR: &str = "amdgpu-isel";

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ')
        .any(|entry| entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start)))
}

/// The value of a boolean switch, as LLVM reads it.
pub(super) fn is_true(value: &str) -> bool {
    !matches!(value, "0" | "false" | "False" | "FALSE")
}

fn spelled((name, value): &(String, String)) -> String {
    if value.is_empty() { format!("-{name}") } else { format!("-{name}={value}") }
}

/// A test must not make llc load a plugin or write a file, so only plain values are passed on.
fn tunes_ir_passes((name, value): &(String, String)) -> bool {
    is_in(OF_IR_PASSES, name) && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The switches for the `llc` that runs the IR passes.
pub(super) fn for_ir_passes(flags: &Flags) -> Vec<String> {
    flags.0.iter().filter(|switch| tunes_ir_passes(switch)).map(spelled).collect()
}

fn tunes_selectors((name, value): &(String, String)) -> bool {
    let is_of_selector = name == "new-reg-bank-select" || OF_THE_SELECTOR.iter().any(|it| it.0 == name);
    is_of_selector && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The switches for an `llc` that goes on to select.
pub(super) fn for_selectors(flags: &Flags) -> impl Iterator<Item = String> {
    flags.0.iter().filter(|switch| tunes_selectors(switch)).map(spelled)
}

/// The first switch that may bear on selection, and that the model does not follow. An `llc` that selects follows more.
pub(super) fn first_unmodelled(flags: &Flags, llc_selects: bool) -> Option<String> {
    let is_followed = |switch @ (name, value): &(String, String)| {
        is_in(READ, name)
            || is_in(OF_NO_ACCESS, name)
            || tunes_ir_passes(switch)
            || llc_selects && tunes_selectors(switch)
            || OF_THE_SELECTOR.contains(&(name, is_true(value)))
            // These two versions lay out the implicit arguments in the same way.
            || name == "amdhsa-code-object-version" && matches!(value.as_str(), "5" | "6")
    };
    flags.0.iter().find(|switch| !is_followed(switch)).map(spelled)
}

/// Whether a pass is known to run after the selector. Its name may end in `,N`, for its Nth run.
pub(super) fn is_after_selection(pass: &str) -> bool {
    let name = pass.split(',').next().unwrap_or_default();
    is_in(MACHINE_PASSES, name) && !is_in(IR_PASSES_NAMED_ALIKE, name)
}
