//! What the IR and the machine code of a function share: their inputs, and where things lie.

use hashbrown::HashMap;

use super::entry::Entry;
use super::frame::Frame;
use super::header::Info;
use super::symbols::{self, Symbols};
use super::{Lifted, ir, unknown};
use crate::lowering::convention::{is_demoted, needs_more_registers};
use crate::semantics::terms::term::{Term, Terms};
use crate::syntax::ir::{Body, Convention, Function, Module, Type};
use crate::syntax::mir;
use crate::targets::{Subtarget, Triple};

/// What an input or a loaded value is, so that it can be sampled well.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    /// An integer of so many bits, extended to the width that is wanted.
    Integer {
        bits: u32,
        is_signed: bool,
    },
    /// The first value, and how many more there are.
    Within(u128, u128),
    Float,
    /// A pointer into this space.
    Pointer(u32),
    /// The frame's base.
    Frame,
    /// Bits that the code must not rely on.
    Garbage,
}

impl Sort {
    /// Whether it is neither an address nor garbage.
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer { .. } | Self::Within(..) | Self::Float)
    }
}

pub(crate) struct Input<'t> {
    pub term: Term<'t>,
    pub name: String,
    pub sort: Sort,
}

pub(crate) struct World<'t> {
    pub terms: &'t Terms,
    pub target: Subtarget,
    pub inputs: Vec<Input<'t>>,
    pub frame: Frame<'t>,
    /// What memory holds at the start: addresses and values that depend on the inputs, and bytes that do not.
    pub preset: Vec<[Term<'t>; 2]>,
    pub image: HashMap<u64, u8>,
    /// The integers that the IR names. Inputs near them are worth trying.
    pub constants: Vec<u128>,
    /// Why the two programs may differ on any input without a fault.
    pub leeway: Option<&'static str>,
    /// Whether GlobalISel selected the code. Its calling convention differs in small ways.
    pub(super) global_isel: bool,
    pub(super) is_optimized: bool,
    pub(super) entry: Entry<'t>,
    pub(super) symbols: Symbols,
    /// The high half of a constant pointer of 32 bits.
    pub(super) high_bits: u32,
    /// The bytes of LDS that the machine code has.
    pub(super) local_bytes: u64,
    /// For each callee whose result is demoted, the size of that result. An indirect callee has no name.
    pub(super) demoted_results: HashMap<String, u64>,
    /// How many calls the IR has, and whether any has arguments on the stack.
    pub(super) calls: (usize, bool),
}

/// What `llc` has compiled a function for.
#[derive(Clone, Copy)]
pub(crate) struct Compilation<'a> {
    pub target: Subtarget,
    pub triple: Triple<'a>,
    pub is_optimized: bool,
    /// Whether it was told to use GlobalISel. It uses SelectionDAG where that fails.
    pub global_isel: bool,
}

/// A function of IR.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub module: &'a Module<'a>,
    pub function: &'a Function<'a>,
    pub body: &'a Body<'a>,
}

impl<'t> World<'t> {
    /// `lowered` is the module that heads the MIR.
    pub fn new(
        terms: &'t Terms,
        Compilation { target, triple, is_optimized, global_isel }: Compilation,
        source: Source,
        lowered: &Module,
        code: &mir::Function,
    ) -> Lifted<Self> {
        let is_of_global_isel = code.field("selected").is_some_and(|it| it.trim() == "true");
        if global_isel && !is_of_global_isel {
            return unknown("(GlobalISel cannot select it)");
        }
        let (info, globals) = (Info::of(code), symbols::used(source.module, source.body));
        let base = terms.variable(32, "the frame's base".to_owned());
        let mut world = Self {
            terms,
            target,
            inputs: vec![Input { term: base, name: "the frame's base".to_owned(), sort: Sort::Frame }],
            frame: Frame::new(base, code, info.number("bytesInStackArgArea").into())?,
            symbols: Symbols::new(&globals, source.function, lowered, info.number("ldsSize"))?,
            high_bits: info.number("highBitsOf32BitAddress"),
            local_bytes: info.number("ldsSize").into(),
            preset: Vec::new(),
            image: HashMap::new(),
            constants: Vec::new(),
            leeway: None,
            is_optimized,
            global_isel: is_of_global_isel,
            entry: Entry::default(),
            demoted_results: HashMap::new(),
            calls: (0, false),
        };
        world.leeway = world.symbols.is_local_order_open.then_some("(the order of variables in LDS)");
        for symbol in world.symbols.by_name.values().filter(|it| it.entry != 0) {
            world.image.extend((symbol.entry..).zip(symbol.pointer.to_le_bytes()));
        }
        globals.iter().try_for_each(|global| ir::lay_out(&mut world, source, global))?;
        world.enter(source, triple, &info)?;
        Ok(world)
    }

    /// Whether a result goes through memory. GlobalISel does not ask how many registers the function may use.
    pub(super) fn is_demoted(
        &self,
        Source { module, function, .. }: Source,
        convention: Convention,
        result: Type,
    ) -> bool {
        match self.global_isel {
            true => needs_more_registers(&module.layout, &self.target, convention, result, u32::MAX),
            false => is_demoted(&module.layout, &self.target, function, convention, result),
        }
    }

    pub(super) fn input(&mut self, name: String, width: u32, sort: Sort) -> Term<'t> {
        let term = self.terms.variable(width, name.clone());
        self.inputs.push(Input { term, name, sort });
        term
    }

    pub(super) fn garbage(&mut self, width: u32) -> Term<'t> {
        self.input("undefined bits of a register".to_owned(), width, Sort::Garbage)
    }

    /// The lane that is run. It lies high in the wave, so that a mask cannot pass for a boolean.
    pub(super) fn lane(&self) -> u32 {
        self.target.wave_size() - 3
    }

    /// The highest base that leaves the frame room in the stack, and the frame's alignment.
    pub fn frame_bounds(&self) -> (u64, u64) {
        const ARGUMENT_BYTES: u64 = 4096;
        let end = self.target.end_of(crate::dag::PRIVATE, 32) as u64;
        (end.saturating_sub(self.frame.outgoing + ARGUMENT_BYTES) & !(self.frame.align - 1), self.frame.align)
    }
}
