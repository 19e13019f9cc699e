//! What each intrinsic means to the model, by its name.

use std::cell::RefCell;

use bumpalo::Bump;
use hashbrown::HashMap;

use crate::dag::{LOCAL, Opcode, PRIVATE};
use crate::syntax::ir::{Constant, GlobalId, Instruction, Module, Scalar, Type};

/// An intrinsic, named without the `llvm.` and with its type suffixes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name<'a>(pub &'a str);

/// What a name says, read once for all of a function's calls.
#[derive(Clone, Copy, Debug)]
pub(super) struct Intrinsic<'a> {
    pub name: Name<'a>,
    pub meaning: Meaning,
    pub effect: Effect,
    /// The result's divergence, if the arguments have no say.
    pub divergence: Option<bool>,
    /// The node of a buffer intrinsic that moves plain bytes between a buffer and registers.
    pub buffer_access: Option<Opcode>,
    /// The node of an intrinsic that accesses what its first argument points to.
    pub pointer_access: Option<Opcode>,
    /// Whether it reaches memory in another way, as through an image, a typed buffer or a copy to LDS.
    pub is_unmodelled_access: bool,
    /// Whether it is an access that an IR pass expands before selection, as a masked one is.
    pub is_expanded_access: bool,
    /// Whether its second result is the saved `exec` mask, as in `llvm.amdgcn.if` and `else`.
    pub saves_exec: bool,
}

impl Intrinsic<'_> {
    /// Whether a call may become an access outside private memory, even if it has no pointer.
    pub fn may_access(&self) -> bool {
        use Meaning::*;
        matches!(self.meaning, NonNullCast | Trap | ImplicitArguments | LocalSize(_) | IsIn(_))
            || self.buffer_access.is_some()
            || self.is_unmodelled_access
            || self.is_expanded_access
    }
}

/// The intrinsics that one function calls. Each is read when it is first met.
pub(super) struct Intrinsics<'a> {
    module: &'a Module<'a>,
    arena: &'a Bump,
    /// None for a function that is no intrinsic.
    declared: RefCell<HashMap<GlobalId, Option<&'a Intrinsic<'a>>>>,
    undeclared: RefCell<HashMap<&'a str, Option<&'a Intrinsic<'a>>>>,
}

impl<'a> Intrinsics<'a> {
    pub fn new(module: &'a Module<'a>, arena: &'a Bump) -> Self {
        Self { module, arena, declared: RefCell::default(), undeclared: RefCell::default() }
    }

    pub fn called_by(&self, call: &Instruction<'a>) -> Option<&'a Intrinsic<'a>> {
        if let Constant::Global(id) = call.callee()?
            && let Some(&known) = self.declared.borrow().get(&id)
        {
            return known;
        }
        self.read(call)
    }

    #[cold]
    fn read(&self, call: &Instruction<'a>) -> Option<&'a Intrinsic<'a>> {
        let name = self.module.callee_name(call)?;
        let read = || Some(&*self.arena.alloc(Name(name.strip_prefix("llvm.")?).read(self.module, call)));
        match call.callee()? {
            Constant::Global(id) => *self.declared.borrow_mut().entry(id).or_insert_with(read),
            _ => *self.undeclared.borrow_mut().entry(name).or_insert_with(read),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// The node of this opcode on this many arguments.
    Node(Opcode, usize),
    /// The node of this opcode, and a bit that tells of overflow.
    WithOverflow(Opcode),
    /// A count of zeros: the first opcode, or the second if a zero argument gives poison.
    Count(Opcode, Opcode),
    /// This operation over all lanes of a vector.
    Reduction(Opcode),
    /// Its first argument, even to LLVM.
    Identity,
    /// One of the arguments at these places, in some lane, or else zero if `or_zero`.
    OneOf {
        arguments: &'static [usize],
        or_zero: bool,
    },
    WorkItemId(usize),
    WorkGroupId(usize),
    WaveId,
    WaveSize,
    PointerMask,
    NonNullCast,
    Trap,
    ImplicitArguments,
    /// The size of a work group in this dimension, which comes before the arguments without HSA.
    LocalSize(usize),
    /// Whether a flat pointer is into this segment.
    IsIn(u32),
    Copy,
    Move,
    Set,
    /// The marker of this opcode on a stack object.
    Lifetime(Opcode),
    /// It leaves nothing in the DAG that bears on an access.
    Ignored,
    Unknown,
}

impl Meaning {
    /// Whether it is `memcpy`, `memmove` or `memset`.
    pub fn is_transfer(self) -> bool {
        matches!(self, Self::Copy | Self::Move | Self::Set)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    Reads,
    Writes,
}

const FIRST: Meaning = Meaning::OneOf { arguments: &[0], or_zero: false };
const FIRST_OR_SECOND: Meaning = Meaning::OneOf { arguments: &[0, 1], or_zero: false };

impl<'a> Name<'a> {
    fn read(self, module: &Module, call: &Instruction) -> Intrinsic<'a> {
        Intrinsic {
            name: self,
            meaning: self.meaning(),
            effect: self.effect(module, call),
            divergence: self.divergence(),
            buffer_access: self.buffer_access(),
            pointer_access: self.pointer_access(),
            is_unmodelled_access: self.is_unmodelled_access(),
            is_expanded_access: self.is_expanded_access(),
            saves_exec: matches!(self.words(), (true, "if" | "else", _)),
        }
    }

    /// The first two words of the name after any `amdgcn.`, and whether it had that prefix.
    fn words(self) -> (bool, &'a str, &'a str) {
        let target = self.0.strip_prefix("amdgcn.");
        let word = |text: &'a str| text.split_once('.').unwrap_or((text, ""));
        let (first, rest) = word(target.unwrap_or(self.0));
        (target.is_some(), first, word(rest).0)
    }

    fn meaning(self) -> Meaning {
        use Meaning::*;
        match self.words() {
            (true, first, second) => self.target_meaning(first, second),
            (_, "umin", _) => Node(Opcode::UMin, 2),
            (_, "umax", _) => Node(Opcode::UMax, 2),
            (_, "smin", _) => Node(Opcode::SMin, 2),
            (_, "smax", _) => Node(Opcode::SMax, 2),
            (_, "abs", _) => Node(Opcode::Abs, 1),
            (_, "ctpop", _) => Node(Opcode::Ctpop, 1),
            (_, "ctlz", _) => Count(Opcode::Ctlz, Opcode::CtlzZeroUndef),
            (_, "cttz", _) => Count(Opcode::Cttz, Opcode::CttzZeroUndef),
            (_, "bswap", _) => Node(Opcode::Bswap, 1),
            (_, "bitreverse", _) => Node(Opcode::BitReverse, 1),
            (_, "fshl", _) => Node(Opcode::Fshl, 3),
            (_, "fshr", _) => Node(Opcode::Fshr, 3),
            (_, "uadd", "sat") => Node(Opcode::UAddSat, 2),
            (_, "usub", "sat") => Node(Opcode::USubSat, 2),
            (_, "sadd", "sat") => Node(Opcode::SAddSat, 2),
            (_, "ssub", "sat") => Node(Opcode::SSubSat, 2),
            (_, "uadd" | "sadd", "with") => WithOverflow(Opcode::Add),
            (_, "usub" | "ssub", "with") => WithOverflow(Opcode::Sub),
            (_, "umul" | "smul", "with") => WithOverflow(Opcode::Mul),
            (_, "expect" | "annotation" | "launder" | "strip", _) | (_, "ptr", "annotation") => Identity,
            (_, "ssa", "copy") => FIRST,
            (_, "r600", "read") if self.0.contains("local.size") => {
                self.dimension().map_or(Unknown, LocalSize)
            }
            (_, "trap" | "ubsantrap", _) => Trap,
            (_, "ptrmask", _) => PointerMask,
            (_, "memcpy", _) => Copy,
            (_, "memmove", _) => Move,
            (_, "memset", _) => Set,
            (_, "lifetime", "start") => Lifetime(Opcode::LifetimeStart),
            (_, "lifetime", "end") => Lifetime(Opcode::LifetimeEnd),
            (_, "vector", "reduce") => self.reduction().map_or(Unknown, Reduction),
            (_, "dbg" | "assume" | "donothing" | "sideeffect" | "invariant" | "var", _) => Ignored,
            (_, "experimental", "noalias") => Ignored,
            _ => Unknown,
        }
    }

    fn reduction(self) -> Option<Opcode> {
        let opcode = Opcode::from_name(self.0.split('.').nth(2)?)?;
        opcode.is_commutative().then_some(opcode)
    }

    pub fn is_target(self) -> bool {
        self.0.starts_with("amdgcn.")
    }

    fn dimension(self) -> Option<usize> {
        ["x", "y", "z"].iter().position(|letter| self.0.rsplit('.').next() == Some(letter))
    }

    fn target_meaning(self, first: &str, second: &str) -> Meaning {
        use Meaning::*;
        let dimension = self.dimension();
        match (first, second) {
            ("ubfe", _) => Node(Opcode::BfeU32, 3),
            ("sbfe", _) => Node(Opcode::BfeI32, 3),
            ("mul", "u24") => Node(Opcode::MulU24, 2),
            ("mul", "i24") => Node(Opcode::MulI24, 2),
            ("mulhi", "u24") => Node(Opcode::MulHiU24, 2),
            ("mulhi", "i24") => Node(Opcode::MulHiI24, 2),
            ("perm", "") => Node(Opcode::Perm, 3),
            ("alignbit", _) => Node(Opcode::Fshr, 3),
            ("mbcnt", "lo") => Node(Opcode::MbcntLo, 2),
            ("mbcnt", "hi") => Node(Opcode::MbcntHi, 2),
            ("workitem", "id") => dimension.map_or(Unknown, WorkItemId),
            ("workgroup", "id") => dimension.map_or(Unknown, WorkGroupId),
            ("implicitarg", "ptr") => ImplicitArguments,
            ("is", "shared") => IsIn(LOCAL),
            ("is", "private") => IsIn(PRIVATE),
            ("wave", "id") => WaveId,
            ("wavefrontsize", _) => WaveSize,
            ("addrspacecast", "nonnull") => NonNullCast,
            ("readfirstlane" | "readlane" | "wwm" | "softwqm" | "strict" | "permlane64", _) => FIRST,
            ("wqm", _) if !matches!(second, "vote" | "demote") => FIRST,
            ("set", "inactive") => FIRST_OR_SECOND,
            ("writelane", _) => OneOf { arguments: &[0, 2], or_zero: false },
            ("mov", "dpp8") | ("ds", "swizzle") => OneOf { arguments: &[0], or_zero: true },
            ("ds", "bpermute" | "permute") => OneOf { arguments: &[1], or_zero: true },
            ("update", "dpp") => OneOf { arguments: &[0, 1], or_zero: true },
            ("permlane16" | "permlanex16", _) if second != "swap" => {
                OneOf { arguments: &[0, 1], or_zero: true }
            }
            _ => Unknown,
        }
    }

    fn buffer_access(self) -> Option<Opcode> {
        let (true, family, _) = self.words() else { return None };
        let has = |word| self.0.split('.').any(|other| other == word);
        match family {
            _ if !has("buffer") || has("format") || has("lds") => None,
            "s" => has("load").then_some(Opcode::SBufferLoad),
            "raw" | "struct" if has("load") => Some(Opcode::BufferLoad),
            "raw" | "struct" if has("store") => Some(Opcode::BufferStore),
            "raw" | "struct" if has("atomic") => Some(Opcode::Atomic),
            _ => None,
        }
    }

    /// Whether it has an effect even if it only loads.
    pub fn is_atomic(self) -> bool {
        self.has_any(&["atomic"])
    }

    fn has_any(self, words: &[&str]) -> bool {
        self.0.split('.').any(|word| words.contains(&word))
    }

    fn pointer_access(self) -> Option<Opcode> {
        match self.words() {
            (false, ..) => None,
            _ if self.has_any(&["lds", "ordered"]) => None,
            (_, "global" | "flat", "atomic") | (_, "atomic", _) => Some(Opcode::Atomic),
            (_, "ds" | "global" | "flat", "load" | "read") => Some(Opcode::IntrinsicLoad),
            (_, "cooperative", _) => {
                Some(if self.has_any(&["store"]) { Opcode::Store } else { Opcode::Load })
            }
            _ => None,
        }
    }

    fn is_unmodelled_access(self) -> bool {
        let words = ["load", "store", "read", "atomic", "sample", "gather4", "append", "consume", "ordered"];
        self.is_target() && self.has_any(&words)
    }

    fn is_expanded_access(self) -> bool {
        let words =
            ["load", "store", "gather", "scatter", "expandload", "compressstore", "histogram", "pattern"];
        matches!(self.words(), (false, "masked" | "vp" | "experimental" | "matrix" | "load", _))
            && self.has_any(&words)
    }

    fn divergence(self) -> Option<bool> {
        let (_, first, second) = self.is_target().then(|| self.words())?;
        match (first, second) {
            ("readfirstlane" | "readlane" | "ballot" | "icmp" | "fcmp", _)
            | ("if", "break")
            | ("wave", "reduce") => Some(false),
            (
                "workitem" | "mbcnt" | "interp" | "writelane" | "ds" | "lds" | "live" | "ps" | "inverse"
                | "dead" | "if" | "else" | "loop",
                _,
            )
            | ("mov" | "update" | "set" | "permlane16" | "permlanex16" | "permlane64" | "mfma" | "wmma", _) => {
                Some(true)
            }
            ("cooperative", _) => None,
            ("global", "load") if !self.has_any(&["monitor"]) => Some(true),
            _ => self.0.contains("atomic").then_some(true),
        }
    }

    /// What a call of it does to memory: by its declaration if that says, and else by its name and types.
    fn effect(self, module: &Module, call: &Instruction) -> Effect {
        let Some((callee, arguments)) = call.operands.split_last() else { return Effect::Writes };
        match module.callee(callee).and_then(|declared| declared.attribute("memory")) {
            Some(places) if places.contains("write") => return Effect::Writes,
            Some(places) => return if places.contains("read") { Effect::Reads } else { Effect::None },
            None => {}
        }
        let has_pointer =
            arguments.iter().any(|argument| matches!(argument.ty.scalar(), Some(Scalar::Ptr(_))));
        match self.words() {
            _ if matches!(call.ty, Type::Void) || self.is_atomic() => Effect::Writes,
            (true, "is" | "make" | "reloc", _) | (true, "s", "buffer" | "getpc") => Effect::None,
            (false, "is" | "objectsize" | "threadlocal" | "ptrmask", _) => Effect::None,
            (true, ..) if self.has_any(&["load", "sample", "gather4"]) => Effect::Reads,
            (
                true,
                "raw" | "struct" | "image" | "global" | "flat" | "ds" | "s" | "if" | "else" | "loop",
                _,
            ) => Effect::Writes,
            (false, first, _) if first == "stacksave" || first.starts_with("read") => Effect::Writes,
            _ if has_pointer => Effect::Writes,
            _ => Effect::None,
        }
    }
}
