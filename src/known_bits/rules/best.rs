//! What the experiments add to LLVM's rules.
//!
//! LLVM keeps known bits and sign bits apart. Here an operand with spare sign bits is taken as two
//! cases, all zeros and all ones, so that each kind of fact feeds the other.

use super::leaf::in_range;
use crate::dag::{Attr, Flags, Opcode, Value};
use crate::known_bits::memo::Facts;
use crate::known_bits::walk::Visit;
use crate::known_bits::{Known, Rule, sharp, transfer};
use crate::support::bits::{Word, with_word};
use crate::support::experiment::Experiment;

impl<W: Word> Facts<Known<W>> {
    /// Both sets of facts, each completed from the other.
    fn and(self, other: Self) -> Self {
        let sign_bits = self.sign_bits.max(other.sign_bits);
        let known = self.known.union_with(other.known);
        let cases = sharp::by_sign(&known, sign_bits).reduce(Known::intersect_with);
        Self::with(cases.unwrap_or(known), sign_bits)
    }

    /// Patterns that together cover the value.
    fn cases(&self) -> impl Iterator<Item = Known<W>> + Clone + use<W> {
        let is_split = self.sign_bits > 1;
        let split = sharp::by_sign(&self.known, self.sign_bits).filter(move |_| is_split);
        split.chain((!is_split).then(|| self.known.clone()))
    }

    /// The facts of a value that matches one of `cases`.
    fn covering(cases: impl Iterator<Item = Known<W>>) -> Option<Self> {
        cases.map(Self::of).reduce(Self::or)
    }
}

impl Visit<'_, '_> {
    pub(in crate::known_bits) fn sharpened<W: Word>(
        &mut self,
        value: Value,
        llvm: Facts<Known<W>>,
    ) -> Facts<Known<W>> {
        let is_sharp = self.tries(Experiment::SharpArithmetic);
        let sharp = is_sharp.then(|| self.sharp_rule().unwrap_or_else(|| llvm.clone()));
        let reads_range =
            self.tries(Experiment::Ranges) && self.width <= 128 && self.node.opcode != Opcode::Load;
        let range = self.node.range.filter(|_| reads_range);
        let ranged = range.map(|range| Facts::from(in_range(range, self.width)).get());
        let facts = [sharp, self.passed_on(), ranged].into_iter().flatten().fold(llvm, Facts::and);
        // A claim that contradicts the rules is about code that never runs.
        let claims = self.walk.extras.given.get(&value).map(|given| Facts::from(given.clone()).get());
        let add_claim = |facts: Facts<Known<W>>, claim: Facts<Known<W>>| {
            let known = claim.known.clone().refining(facts.known.clone());
            let is_consistent = known == claim.known.clone().union_with(facts.known.clone());
            if is_consistent { facts.and(claim) } else { facts }
        };
        claims.into_iter().chain(self.users_rules().iter().map(Facts::get)).fold(facts, add_claim)
    }

    fn users_rules(&mut self) -> Vec<Facts> {
        let rules: Vec<_> =
            self.walk.extras.rules.iter().filter(|rule| rule.is_for(self.node)).cloned().collect();
        if rules.is_empty() {
            return Vec::new();
        }
        let operands = self.node.operands().iter().filter(|&&operand| self.dag.ty(operand).lane_bits() > 0);
        let operands: Vec<_> = operands.copied().collect();
        let operands: Vec<_> = operands.into_iter().map(|operand| self.ask(operand, None).known).collect();
        let claim = |rule: &Rule| Facts { known: rule.known_bits(&operands, self.width), sign_bits: 1 };
        rules.iter().map(claim).collect()
    }

    /// What a node that only holds or moves bits has from its source.
    fn passed_on<W: Word>(&mut self) -> Option<Facts<Known<W>>> {
        use Opcode::*;
        let passes = self.tries(Experiment::PassThrough);
        match (self.node.opcode, self.node.attr) {
            (CopyFromReg, Attr::Reg(reg)) => {
                let assumed =
                    self.walk.extras.registers.get(&reg).filter(|it| it.known.width == self.width)?;
                Some(Facts::from(assumed.clone()).get())
            }
            // What is assumed of a register takes the place of the assertion on it.
            (AssertZext | AssertSext | AssertAlign, _) => {
                (passes || self.dag[self.node.operands()[0]].opcode == CopyFromReg).then(|| self.operand(0))
            }
            (BuildPair | Bitcast, _) if passes => Some(self.sliced(0).get()),
            (OneOf, _) if self.walk.extras.is_of_one_lane && self.node.crosses_lanes() => None,
            (OneOf | PackedIds, _) if passes => {
                (0..self.node.operands().len()).map(|index| self.operand(index)).reduce(Facts::or)
            }
            _ => None,
        }
    }

    fn sharp_rule<W: Word>(&mut self) -> Option<Facts<Known<W>>> {
        use Opcode::*;
        let (opcode, flags, width) = (self.node.opcode, self.node.flags, self.width);
        match opcode {
            Add | PtrAdd | Sub | Mul | MulHU | MulHS | UDiv | SDiv | URem | SRem | UMin | UMax | SMin
            | SMax | AbdU | AbdS | UAddSat | USubSat | SAddSat | SSubSat => {
                let (a, b) = (self.operand::<W>(0), self.operand::<W>(1));
                let pairs =
                    a.cases().flat_map(|x| b.cases().map(move |y| sharp::binary(opcode, &x, &y, flags)));
                let facts = Facts::covering(pairs)?;
                Some(Facts { sign_bits: facts.sign_bits.max(signed_magnitude(opcode, &a, &b)), ..facts })
            }
            Shl | Srl | Sra => {
                let (amount, a) = (self.amount(1), self.operand::<W>(0));
                Facts::covering(a.cases().map(|a| transfer::shift(opcode, &a, amount, flags)))
            }
            Rotl | Rotr | Fshl | Fshr => {
                let last = self.node.operands().len() - 1;
                let (amount, is_left) = (self.amount(last), matches!(opcode, Rotl | Fshl));
                let low = (last == 2).then(|| self.operand::<W>(1).known);
                let high = self.operand::<W>(0);
                let shifted = |a| sharp::funnel(&a, low.as_ref().unwrap_or(&a), amount, is_left);
                Facts::covering(high.cases().map(shifted))
            }
            Abs | Ctpop | Ctlz | Cttz => {
                Facts::covering(self.operand::<W>(0).cases().map(|a| sharp::unary(opcode, &a)))
            }
            CtlzZeroUndef | CttzZeroUndef => {
                let count = if opcode == CtlzZeroUndef { Ctlz } else { Cttz };
                let below_width = Facts::of(Known::at_most(&W::small((width - 1).into(), width), width));
                let a = self.operand::<W>(0);
                Facts::covering(a.cases().map(|a| sharp::unary(count, &a)))
                    .filter(|_| !a.known.is_zero())
                    .map(|it| it.and(below_width))
            }
            ZeroExtend if flags.contains(Flags::NNEG) => {
                let source = self.ask(self.node.operands()[0], self.lanes);
                let zeros = W::mask_from(source.known.width() - source.sign_bits, width);
                Some(Facts::of(Known::zeros(zeros, width)))
            }
            SetCC => Some(Facts::of(Known::constant(W::small(self.comparison()?.into(), width), width))),
            Select => {
                let condition = self.ask(self.node.operands()[0], self.lanes).known.bit(0)?;
                Some(self.operand(if condition { 1 } else { 2 }))
            }
            _ if width <= 64 => Some(Facts::from(self.best_amdgpu_rule()?).get()),
            _ => None,
        }
    }

    fn comparison(&mut self) -> Option<bool> {
        let Attr::Predicate(predicate) = self.node.attr else { return None };
        with_word!(self.dag.ty(self.node.operands()[0]).lane_bits(), W => {
            sharp::comparison(predicate, &self.operand::<W>(0).known, &self.operand::<W>(1).known)
        })
    }

    fn best_amdgpu_rule(&mut self) -> Option<Facts<Known<u64>>> {
        use Opcode::*;
        let (opcode, width) = (self.node.opcode, self.width);
        Some(Facts::of(match opcode {
            BfeU32 | BfeI32 => return self.every_bit_field(),
            MulU24 | MulI24 | MulHiU24 | MulHiI24 | MadU24 | MadI24 => {
                let operation = match opcode {
                    MulHiU24 => MulHU,
                    MulHiI24 => MulHS,
                    _ => Mul,
                };
                let product = sharp::binary(operation, &self.factor(0), &self.factor(1), Flags::empty());
                if matches!(opcode, MadU24 | MadI24) {
                    transfer::add(&product, &self.operand(2).known)
                } else {
                    product
                }
            }
            UMin3 | UMax3 | UMed3 | SMin3 | SMax3 | SMed3 => {
                let order =
                    |x: Known<u64>| if matches!(opcode, SMin3 | SMax3 | SMed3) { x.flip_sign() } else { x };
                let [a, b, c] = [0, 1, 2].map(|index| order(self.operand(index).known));
                let (low, high) = (transfer::umin(&a, &b), transfer::umax(&a, &b));
                order(match opcode {
                    UMin3 | SMin3 => transfer::umin(&low, &c),
                    UMax3 | SMax3 => transfer::umax(&high, &c),
                    _ => transfer::umax(&low, &transfer::umin(&high, &c)),
                })
            }
            MbcntLo | MbcntHi => {
                let most = self.operand::<u64>(0).known.max().count_ones();
                transfer::add(&Known::at_most(&most.into(), width), &self.operand(1).known)
            }
            _ => return None,
        }))
    }

    /// What the fields at all possible offsets and of all possible widths share.
    fn every_bit_field(&mut self) -> Option<Facts<Known<u64>>> {
        let (source, width) = (self.operand::<u64>(0), self.width);
        let is_signed = self.node.opcode == Opcode::BfeI32;
        // The hardware reads only the low bits of the offset and of the width.
        let [offset, size] = [1, 2].map(|index| {
            let amount = self.amount(index);
            transfer::Amount { least: amount.least % width, free: amount.free % width }
        });
        let shift = if is_signed { transfer::ashr } else { transfer::lshr };
        let sizes = (size.least..=size.most()).filter(|bits| bits & !size.free == size.least);
        Facts::covering(source.cases().map(|case| shift(&case, offset, false)).flat_map(|moved| {
            sizes.clone().flat_map(move |bits| {
                let field = if is_signed && bits > 0 { moved.sext_from(bits) } else { moved.zext_from(bits) };
                sharp::by_sign(&field, if is_signed { (width - bits + 1).min(width) } else { 1 })
            })
        }))
    }
}

/// The sign bits that follow from the operands' magnitudes, where the result may be negative or
/// zero and so has no known bits to show them.
fn signed_magnitude<W: Word>(opcode: Opcode, a: &Facts<Known<W>>, b: &Facts<Known<W>>) -> u32 {
    let width = a.known.width;
    match opcode {
        // Only a negative divisor can turn the least value of a range into one just above it.
        Opcode::SDiv if b.known.is_non_negative() => {
            (a.sign_bits + b.known.min().active_bits().saturating_sub(1)).min(width)
        }
        Opcode::SDiv => a.sign_bits - 1,
        Opcode::SRem => a.sign_bits.max(b.sign_bits),
        Opcode::MulHS => (a.sign_bits + b.sign_bits - 1).min(width),
        Opcode::SAddSat | Opcode::SSubSat => a.sign_bits.min(b.sign_bits) - 1,
        _ => 1,
    }
}
