//! The instructions that only compute.

use super::{Lanes, Reader, sorts};
use crate::dag::{self, Attr};
use crate::lowering::types::{leaves_before, value_type};
use crate::semantics::lifted::{Lifted, abi, unknown};
use crate::semantics::terms::lanes::{AnyLane, Lane, recut};
use crate::semantics::terms::meaning::{compute, division_traps};
use crate::syntax::ir::{Detail, Flags, Instruction, Opcode};

const FLAGS: [(Flags, dag::Flags); 5] = [
    (Flags::NUW, dag::Flags::NUW),
    (Flags::NSW, dag::Flags::NSW),
    (Flags::EXACT, dag::Flags::EXACT),
    (Flags::DISJOINT, dag::Flags::DISJOINT),
    (Flags::NNEG, dag::Flags::NNEG),
];

fn core_opcode(opcode: Opcode) -> Option<dag::Opcode> {
    use dag::Opcode::*;
    Some(match opcode {
        Opcode::Add => Add,
        Opcode::Sub => Sub,
        Opcode::Mul => Mul,
        Opcode::UDiv => UDiv,
        Opcode::SDiv => SDiv,
        Opcode::URem => URem,
        Opcode::SRem => SRem,
        Opcode::Shl => Shl,
        Opcode::LShr => Srl,
        Opcode::AShr => Sra,
        Opcode::And => And,
        Opcode::Or => Or,
        Opcode::Xor => Xor,
        Opcode::Trunc => Truncate,
        Opcode::ZExt | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr => ZeroExtend,
        Opcode::SExt => SignExtend,
        Opcode::ICmp => SetCC,
        _ => return None,
    })
}

/// Applies `operation` to each lane. A lane of the result is poison if that of an operand is.
pub(super) fn lanewise<'t>(
    x: &[Lanes<'t>],
    mut operation: impl FnMut(&[crate::semantics::terms::term::Term<'t>]) -> Option<Lane<'t>>,
) -> Option<Lanes<'t>> {
    let lane = |at: usize| {
        let lanes = x.iter().map(|it| it.get(at).copied()).collect::<Option<Vec<_>>>()?;
        let result = operation(&Vec::from_iter(lanes.iter().map(|it| it.bits)))?;
        Some(lanes.iter().fold(result, |result, it| result.poison_if(it.poison)))
    };
    (0..x.first()?.len()).map(lane).collect()
}

/// The name that IR has for an opcode.
pub(super) fn name(opcode: Opcode) -> String {
    format!("{opcode:?}").to_lowercase()
}

impl<'t> Reader<'_, 't, '_> {
    pub(super) fn computed(&mut self, instruction: &Instruction) -> Lifted<Lanes<'t>> {
        let (terms, x) = (self.lifter.terms, self.values(instruction.operands)?);
        let width = sorts(self.layout, instruction.ty, None)?.first().map_or(1, |it| it.0);
        let is_at =
            |index: Lane<'t>, at: usize| index.bits.resized(128).equals(terms.unsigned(at as u128, 128));
        let lanes = match (instruction.opcode, instruction.detail) {
            (Opcode::GetElementPtr, Detail::Source(ty)) => self.element_pointer(instruction, ty, &x),
            (Opcode::AddrSpaceCast, _) => {
                self.cast_between_spaces(&x[0], instruction.operands[0].ty, instruction.ty)
            }
            (Opcode::BitCast, _) => {
                value_type(self.layout, instruction.ty).map(|ty| recut(&x[0], 0, ty).to_vec())
            }
            (Opcode::Select, _) => {
                let chosen = |(condition, (&then, &otherwise)): (&Lane<'t>, _)| {
                    Lane::chosen(condition.bits, then, otherwise).poison_if(condition.poison)
                };
                Some(x[0].iter().cycle().zip(x[1].iter().zip(&x[2])).map(chosen).collect())
            }
            // The bits beneath the poison are one choice, and most often the one that the code makes.
            (Opcode::Freeze, _) => {
                self.lifter.leeway_if(terms.any(x[0].iter().map(|it| it.poison)), "a freeze of poison");
                Some(x[0].iter().map(|it| Lane::exact(it.bits)).collect())
            }
            (Opcode::ExtractElement, _) => {
                let pick = |rest, (at, &lane)| Lane::chosen(is_at(x[1][0], at), lane, rest);
                Some(vec![
                    x[0].iter().enumerate().fold(Lane::poison(terms, width), pick).poison_if(x[1][0].poison),
                ])
            }
            (Opcode::InsertElement, _) => {
                let index = x[2][0];
                let is_lost = index.poison | !index.bits.resized(128).is_within(0, x[0].len() as u128 - 1);
                let put = |(at, &lane)| Lane::chosen(is_at(index, at), x[1][0], lane).poison_if(is_lost);
                Some(x[0].iter().enumerate().map(put).collect())
            }
            (Opcode::ShuffleVector, _) => {
                let all = x[..2].concat();
                let pick = |index: &Lane<'t>| {
                    Some(all.get(index.bits.as_constant()? as usize)?.poison_if(index.poison))
                };
                x[2].iter().map(pick).collect()
            }
            (Opcode::ExtractValue | Opcode::InsertValue, Detail::Path(path)) => {
                let whole = instruction.operands[0].ty;
                let before = &abi::members(self.layout, whole)?[..leaves_before(whole, path)];
                let (start, rest) = x[0].split_at(before.iter().map(|it| it.ty.lanes() as usize).sum());
                Some(match x.get(1) {
                    Some(member) => [start, member, &rest[member.len()..]].concat(),
                    None => rest[..sorts(self.layout, instruction.ty, None)?.len()].to_vec(),
                })
            }
            (opcode, _) => match core_opcode(opcode) {
                Some(core) => self.integer(instruction, core, &x, width),
                None => self.float(instruction, &x, width),
            },
        };
        lanes.map_or_else(|| unknown(name(instruction.opcode)), Ok)
    }

    fn integer(
        &mut self,
        instruction: &Instruction,
        opcode: dag::Opcode,
        x: &[Lanes<'t>],
        width: u32,
    ) -> Option<Lanes<'t>> {
        use dag::Opcode::{SDiv, SRem, UDiv, URem};
        if matches!(opcode, UDiv | SDiv | URem | SRem) {
            let traps = x[0].iter().zip(&x[1]).map(|(&a, &b)| division_traps(opcode, a, b));
            self.lifter.undefined_if(self.lifter.terms.any(traps));
        }
        let flags = FLAGS.iter().filter(|it| instruction.flags.contains(it.0)).map(|it| it.1).collect();
        let attr = if let Detail::Predicate(predicate) = instruction.detail {
            Attr::Predicate(predicate)
        } else {
            Attr::None
        };
        lanewise(x, |x| {
            let lane = compute(opcode, flags, attr, x, width)?;
            Some(if instruction.flags.contains(Flags::SAMESIGN) {
                lane.poison_if((x[0] ^ x[1]).is_negative())
            } else {
                lane
            })
        })
    }
}
