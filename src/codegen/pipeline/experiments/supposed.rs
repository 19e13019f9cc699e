//! The facts that a parameter's registers would have, were the parameter given an attribute that it lacks.

use crate::codegen::pipeline::{Compiled, Options};
use crate::dag::Reg;
use crate::known_bits::Known64;
use crate::lowering::{Assertion, Facts, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Supposed {
    Sret {
        parameter: usize,
    },
    /// The range from 0 to two to the power of `bits`.
    Range {
        parameter: usize,
        bits: u32,
    },
}

impl Supposed {
    /// The facts of the registers in which the parameter arrives.
    pub(super) fn inputs(self, compiled: &Compiled, options: &Options) -> Vec<(Reg, Facts)> {
        let (Self::Sret { parameter } | Self::Range { parameter, .. }) = self;
        let registers = compiled.frame.parameter_registers[parameter].clone();
        let inputs = registers.map(|reg| (Reg(reg), compiled.frame.registers[reg as usize]));
        let facts = inputs.filter(|(_, it)| it.role != Role::Export).enumerate().map(|(half, (reg, it))| {
            let width = it.ty.bits();
            let facts = match self {
                Self::Sret { .. } => Assertion::about_sret(options.sret_fact, &compiled.target).facts(width),
                Self::Range { .. } if half > 0 => Facts::of_known(Known64::constant(0, width)),
                Self::Range { bits, .. } => Assertion::Zext(bits).facts(width),
            };
            (reg, facts)
        });
        facts.collect()
    }

    /// Whether it makes an `sret` parameter of what is in this register.
    pub(super) fn makes_sret(self, reg: Reg, compiled: &Compiled) -> bool {
        matches!(self, Self::Sret { parameter } if compiled.frame.parameter_registers[parameter].contains(&reg.0))
    }
}
