//! The nodes that are uninterpreted functions, with or without a side effect.

use std::fmt::Write;

use super::arithmetic::derived_from;
use super::encode::{Encoder, Results, words};
use super::events::{Action, Conduct, Effect};
use super::memory::digest;
use super::places::Reach;
use super::registers::Glue;
use super::unknowns::Kind;
use super::value::{Lane, Lanes};
use crate::dag::{CHAIN, Extension, Type};
use crate::semantics::terms::lanes::{AnyLane, low_bits};
use crate::syntax::log::{Node, Shown};

/// One use of an uninterpreted function.
pub(super) struct Call<'c, 't> {
    pub function: &'c str,
    pub arguments: Vec<Lane<'t>>,
    /// The types of the results.
    pub types: &'c [Type],
    pub conduct: Conduct,
}

impl<'t, 'g> Encoder<'_, 't, 'g> {
    /// A node as a function of its operands and of all else that its text says.
    pub(super) fn uninterpreted(&mut self, node: &'g Node<'g>, conduct: Conduct) -> Results<'t> {
        let Node { operation, detail, notes, other_text, type_names, .. } = node;
        let mut function = format!("{operation} {type_names} {detail} {notes:?} {other_text:?}");
        for &(operand, result) in &node.operands {
            let operand = &self.graph.nodes[operand];
            let is_label = operand.shown == Shown::InPlace
                && (operand.types[0].bits() == 0 || operand.operation == "Register");
            let _ = write!(function, " {}", if is_label { operand.text } else { operand.type_name(result) });
        }
        if node.types.contains(&CHAIN) {
            let _ = write!(function, " {:?}", node.flags);
        }
        let arguments = words(&self.operands(node));
        self.call(node, Call { function: &function, arguments, types: &node.value_types(), conduct })
    }

    /// The results of an uninterpreted function. A node that has a chain is also an event.
    pub(super) fn call(&mut self, node: &'g Node<'g>, call: Call<'_, 't>) -> Results<'t> {
        let Call { function, mut arguments, types, conduct } = call;
        let Glue { registers, source, returned } = self.glue_of(node);
        arguments.extend(returned.map(|it| it.0));
        let is_chained =
            node.types.contains(&CHAIN) || node.operands.iter().any(|&it| self.graph.ty(it) == CHAIN);
        let (operand, mut identity) = (node.memory(), digest(function));
        let only_reads = operand.is("load") && !operand.is("store") && operand.ordering().next().is_none();
        let is_effect = is_chained && !only_reads || !registers.is_empty();
        if is_effect {
            identity = self.effect(Effect {
                function: function.to_owned(),
                arguments: arguments.clone(),
                registers,
                conduct,
            });
        } else {
            arguments.extend(source.map(Lane::exact));
            if is_chained {
                let reach = Reach { is_constant: self.is_constant(operand), ..Reach::default() };
                let (shadow, _) =
                    self.out.memory.shadow(&self.earlier[self.index], None, None, reach, self.world);
                self.record(reach, Action::Read, identity);
                identity = digest((identity, shadow));
            }
        }
        let mut word = |name: String, width: u32, is_int: bool| match conduct {
            Conduct::Strict | Conduct::Barrier if is_effect => {
                Lane::exact(self.world.unknowns.apply(Kind::Outcome, node.operation, name, &[], width))
            }
            // LLVM may know bits of an integer that the log does not show, and has to keep the rest as it is.
            _ => {
                let is_hiding =
                    is_int && conduct == Conduct::Unknown || !self.world.architecture.is_little_endian();
                let kind = if is_hiding { Kind::HiddenFacts } else { Kind::Result };
                let lane = self.result(node.operation, name, &arguments, width, kind);
                if is_effect { Lane::exact(lane.bits) } else { lane }
            }
        };
        let results = types.iter().enumerate().map(|(result, &ty)| {
            let starts = (0..ty.bits()).step_by(32);
            let words = starts
                .map(|at| word(format!("{identity} {result} {at}"), (ty.bits() - at).min(32), ty.is_int()));
            low_bits(&words.collect::<Vec<_>>(), ty).expect("the words fill the type")
        });
        let results = results.collect();
        if node.has_glue_result() {
            let source = match is_effect {
                true => self.terms.constant(identity, 64),
                false => word(format!("{identity} glue"), 64, true).bits,
            };
            self.glue.insert(self.index, Glue { source: Some(source), ..Glue::default() });
        }
        results
    }

    /// Records an effect. It gives a digest that tells it from the other effects of its function, by their order.
    pub(super) fn effect(&mut self, effect: Effect<'t, 'g>) -> u64 {
        let function = digest(&effect.function);
        let identity =
            digest((function, *self.effect_counts.entry(function).and_modify(|it| *it += 1).or_insert(0)));
        self.record(Reach::default(), Action::Effect(effect), identity);
        identity
    }

    /// An atomic load, store or update. Legalisation may widen its operands and its result, and not its memory.
    pub(super) fn atomic(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (operand, ty) = (node.memory(), node.types[0]);
        let (held, extension) = (operand.integer()?, operand.extension().ok()?);
        (extension.is_some() == operand.has_ending()
            && extension.is_none_or(|it| it.1.bits() == held.bits()))
        .then_some(())?;
        let (address, values) = match x {
            // Before LLVM 18 the address of a store came first, and only the widths can show that.
            [value, address] if node.operation == "AtomicStore" => {
                let is_clear = value[0].width() < address[0].width() || value[0].width() <= held.bits();
                (is_clear.then_some(address)?, &x[..1])
            }
            _ => x.split_first()?,
        };
        let values = values.iter().map(|value| low_bits(value, held));
        let values: Vec<_> = [Some(address.clone())].into_iter().chain(values).collect::<Option<_>>()?;
        (node.value_types().len() < 2
            && (ty.bits() == 0 || ty.bits() == held.bits() || ty.is_word() && ty.bits() > held.bits()))
        .then_some(())?;
        let found = self.atomic_call(node, node.operation, words(&values), held);
        if ty.bits() <= held.bits() {
            return Some(low_bits(&found, ty).into_iter().filter(|_| ty.bits() > 0).collect());
        }
        let (found, width) = (found[0], ty.bits());
        let widened = match extension {
            Some((Extension::Zero, _)) => found.moved(|bits| bits.resized(width)),
            Some((Extension::Sign, _)) => found.moved(|bits| bits.sign_resized(width)),
            // Each target extends it in a way of its own.
            _ => {
                let high = self.result(
                    node.operation,
                    "high bits".to_owned(),
                    &[found],
                    width - held.bits(),
                    Kind::HiddenFacts,
                );
                Lane::joined(&[found, high])
            }
        };
        Some(Results::from_iter([[widened].into()]))
    }

    pub(super) fn compare_and_swap(&mut self, node: &'g Node<'g>, x: &[Lanes<'t>]) -> Option<Results<'t>> {
        let (address, expected, new) = match x {
            [address, expected, new] => (address[0], expected[0], new[0]),
            // AMDGPU's own node has both values in one vector.
            [address, pair] => (address[0], *pair.get(1)?, pair[0]),
            _ => return None,
        };
        let (held, types) = (node.memory().integer()?, node.value_types());
        let has_flag = node.operation.ends_with("WithSuccess");
        let fits =
            types.len() == 1 + usize::from(has_flag) && types[0] == held && expected.width() == held.bits();
        (fits && !node.memory().has_ending() && types[1..].iter().all(|ty| ty.is_word())).then_some(())?;
        let found = self.atomic_call(node, "exchange", vec![address, expected, new], held);
        let succeeds = derived_from(found[0].bits.equals(expected.bits), &[found[0], expected]);
        let flag = types.get(1).map(|&ty| self.booleans(&[succeeds], ty));
        Some([found].into_iter().chain(flag).collect())
    }

    /// What an atomic finds in memory.
    fn atomic_call(
        &mut self,
        node: &'g Node<'g>,
        name: &str,
        arguments: Vec<Lane<'t>>,
        held: Type,
    ) -> Lanes<'t> {
        let conduct = if node.memory().synchronises() { Conduct::Barrier } else { Conduct::Strict };
        let function = format!("{name} {}", node.memory().text());
        self.call(node, Call { function: &function, arguments, types: &[held], conduct }).remove(0)
    }

    /// One application of an uninterpreted function. `name` identifies the function, and reports show `label`.
    pub(super) fn result(
        &mut self,
        label: &str,
        name: String,
        arguments: &[Lane<'t>],
        width: u32,
        kind: Kind,
    ) -> Lane<'t> {
        let widths = Vec::from_iter(arguments.iter().map(|it| it.width()));
        let settled: Vec<_> = arguments.iter().map(|it| it.settled()).collect();
        let bits = self.world.unknowns.apply(kind, label, format!("{name} {widths:?}"), &settled, width);
        self.out.results.push(bits);
        // An argument that is always poison does not count, since intrinsics get that for operands that they ignore.
        let is_unstable = arguments.iter().map(|it| it.is_unstable());
        Lane::exact(bits).maybe_poison_if(self.terms.any(is_unstable.filter(|it| it.as_constant().is_none())))
    }
}
