//! One function under one setting: what `fold` and `explain` say of each access, and its picture.

use std::sync::Arc;

use hashbrown::HashMap;

use super::address::{Addresses, Item};
use crate::Result;
use crate::codegen::pipeline::{Compiled, Goal, Trials};
use crate::codegen::select::Selected;
use crate::commands::edits::charges;
use crate::commands::explain::{Tracer, groups};
use crate::dag::{Attr, Opcode, Reg};
use crate::driver::Unit;
use crate::known_bits::{Analysis, KnownBits};
use crate::lowering::{Facts, Incoming, Phi, Role};
use crate::report::dump::nodes::node_text;
use crate::report::text::SourceLines;
use crate::report::{Access, Answer};
use crate::viewer::page::{Card, Cause, Costs, Portion, Shown};

/// A phi's card lists this many of its inputs.
const MOST_INCOMING: usize = 6;

pub(super) struct Side<'u> {
    pub unit: &'u Unit<'u>,
    compiled: Compiled<'u>,
    pub accesses: Vec<Access>,
    /// The constant part of each access's address. This and the next three run parallel to `accesses`.
    pub offsets: Vec<i64>,
    causes: Vec<Arc<Cause>>,
    portions: Vec<Portion>,
    pub access_costs: Vec<Option<usize>>,
    pub costs: Costs,
}

impl<'u> Side<'u> {
    pub fn new(unit: &'u Unit<'u>, source: &SourceLines) -> Result<Answer<Self>> {
        let compiled = match unit.compile(unit.options, Goal::Trials)? {
            Ok(compiled) => compiled,
            Err(skipped) => return Ok(Err(skipped)),
        };
        let (trials, with) = (Trials::new(&compiled, unit.options), unit.options.experiments());
        let mut members = Vec::new();
        for (group, numbers) in groups(unit, &compiled, &trials, source)? {
            let cause = Arc::new(Cause::new(&group));
            let numbered = numbers.into_iter().zip(group.accesses);
            members.extend(numbered.map(|(number, it)| (number, it.access, cause.clone())));
        }
        members.sort_by_key(|&(number, ..)| number);
        let (accesses, causes): (Vec<_>, _) =
            members.into_iter().map(|(_, access, cause)| (access, cause)).unzip();

        let adds = trials.costs(with);
        let cost = |number: usize| {
            (!adds.kinds[number].is_empty()).then(|| adds.of(number).iter().map(|add| add.count).sum())
        };
        let access_costs = (0..accesses.len()).map(cost).collect();
        let costs = Costs {
            instructions: adds.instructions(),
            charges: charges(&compiled, &adds),
            edits: Vec::new(),
        };
        drop(trials);
        let (offsets, portions) = (compiled.offsets(), portions(&accesses));
        Ok(Ok(Self { unit, compiled, accesses, offsets, causes, portions, access_costs, costs }))
    }
}

fn portions(accesses: &[Access]) -> Vec<Portion> {
    let (site, mut moved) = (|access: &Access| (access.line, access.kind, access.space), HashMap::new());
    let starts = accesses.iter().map(|access| {
        let bytes = moved.entry(site(access)).or_insert(0);
        std::mem::replace(bytes, *bytes + u64::from(access.bytes))
    });
    let starts: Vec<_> = starts.collect();
    accesses.iter().zip(starts).map(|(access, start)| Portion(start, moved[&site(access)])).collect()
}

/// Draws the accesses of a side. Their pictures share most of their cards.
pub(super) struct Pictures<'s, 'u> {
    side: &'s Side<'u>,
    selected: Vec<(usize, &'s Selected)>,
    addresses: Addresses<'s, 'u>,
    tracer: Tracer<'s, 'u>,
    analysis: Analysis,
    registers: HashMap<Reg, Facts>,
    cards: HashMap<Item, Arc<Card>>,
}

impl<'s, 'u> Pictures<'s, 'u> {
    pub fn new(side: &'s Side<'u>) -> Self {
        let (compiled, options) = (&side.compiled, side.unit.options);
        Self {
            side,
            selected: compiled.accesses().collect(),
            addresses: Addresses::new(compiled),
            tracer: Tracer::new(compiled, options),
            analysis: compiled.analysis(options),
            registers: compiled.known_registers(options).into_iter().collect(),
            cards: HashMap::new(),
        }
    }

    pub fn show(&mut self, number: usize, source: &SourceLines) -> Shown {
        let ((block, selected), access) = (self.selected[number], &self.side.accesses[number]);
        let losses = [self.tracer.loss(block, selected), self.tracer.not_scalar(block, selected)];
        let (items, layout) = self.addresses.address(block, selected, losses);
        Shown {
            access: access.clone(),
            portion: self.side.portions[number],
            cost: self.side.access_costs[number],
            is_missed: selected.misses_fold(&self.side.compiled.target),
            quoted: access.line.and_then(|line| source.quote(line)),
            cause: self.side.causes[number].clone(),
            cards: items.into_iter().map(|item| self.shared_card(item)).collect(),
            layout,
            proof: None,
        }
    }

    fn shared_card(&mut self, item: Item) -> Arc<Card> {
        self.cards.get(&item).cloned().unwrap_or_else(|| {
            let card = Arc::new(self.card(item));
            self.cards.insert(item, card.clone());
            card
        })
    }

    fn card(&mut self, item: Item) -> Card {
        let Compiled { blocks, frame, .. } = &self.side.compiled;
        match item {
            Item::Phi(block, index) => {
                let phi = self.addresses.phi(block, index);
                let register = frame.registers[phi.reg.0 as usize];
                let bits = match self.registers.get(&phi.reg) {
                    Some(facts) => Some((KnownBits::from(facts.known).to_string(), facts.sign_bits)),
                    None => register.ty.is_word().then(|| ("?".repeat(register.ty.bits() as usize), 1)),
                };
                let text = format!("%{}: {} = phi {}", phi.reg.0, register.ty, self.incoming(phi));
                Card::new(blocks[block].block.name, register.line, &text, bits)
            }
            Item::Node(block, id) => {
                let (dag, value) = (&blocks[block].block.dag, id.result(0));
                let line = match (dag[id].opcode(), dag[id].attr()) {
                    // The node has the line of the phi's first user, so take the phi's own line instead.
                    (Opcode::CopyFromReg, Attr::Reg(Reg(reg)))
                        if frame.registers[reg as usize].role == Role::Phi =>
                    {
                        frame.registers[reg as usize].line
                    }
                    _ => dag[id].source.line,
                };
                let bits = dag.ty(value).is_int().then(|| {
                    (self.analysis.known_bits(dag, value).to_string(), self.analysis.sign_bits(dag, value))
                });
                Card::new(blocks[block].block.name, line, &node_text(dag, id), bits)
            }
        }
    }

    /// `[0, %entry], [%7, %loop]`.
    fn incoming(&self, phi: &Phi) -> String {
        let each = phi.incoming.iter().take(MOST_INCOMING).map(|(from, incoming)| {
            let value = match incoming {
                Incoming::Reg(Reg(reg)) => format!("%{reg}"),
                Incoming::Constant(bits) => bits.to_string(),
                Incoming::Slot(slot) => format!("FrameIndex<{}>", slot.index),
                Incoming::Unknown => "any".to_owned(),
            };
            format!("[{value}, %{}]", self.addresses.block_name(*from))
        });
        let others = (phi.incoming.len() > MOST_INCOMING).then(|| "…".to_owned());
        each.chain(others).collect::<Vec<_>>().join(", ")
    }
}
