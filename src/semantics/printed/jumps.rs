//! Jumps through a table, as `br_jt` and as the load and the `brind` that legalisation makes of it.
//!
//! A log shows neither a table's entries nor their form. So a jump is an effect that is given the table and the index,
//! and whichever size and base a target uses for its entries is taken as right.

use super::encode::{Encoder, Results};
use super::events::{Conduct, Effect};
use super::places::Object;
use super::unknowns::Kind;
use super::value::Lane;
use crate::dag::{CHAIN, Extension, Opcode};
use crate::semantics::meanings::{Behaviour, Meaning, meaning_of};
use crate::semantics::terms::lanes::AnyLane;
use crate::syntax::log::{Node, Use};

/// No table has an index with more bits, so a jump with one may do anything.
const INDEX_BITS: u32 = 24;

/// A table's number, and the index of one of its entries.
type Entry<'t, 'g> = (&'g str, Lane<'t>);

impl<'t, 'g> Encoder<'_, 't, 'g> {
    pub(super) fn start_of_table(&mut self, number: &str, width: u32) -> Lane<'t> {
        self.result("JumpTable", format!("jump table {number}"), &[], width, Kind::Symbol)
    }

    pub(super) fn table_jump(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        let [table, index] = self.values_of(node)?;
        let entry = (self.table_at(table)?, self.word(index)?);
        self.jump(node, entry)
    }

    pub(super) fn indirect_jump(&mut self, node: &'g Node<'g>) -> Option<Results<'t>> {
        let [destination] = self.values_of(node)?;
        let entry = self.entry_that_leads_to(destination)?;
        self.jump(node, entry)
    }

    fn jump(&mut self, node: &Node, (table, index): Entry<'t, 'g>) -> Option<Results<'t>> {
        (node.types[..] == [CHAIN] && index.width() > INDEX_BITS).then_some(())?;
        let is_outside = !index.bits.is_within(0, (1 << INDEX_BITS) - 1);
        self.effect(Effect {
            function: format!("br_jt {table}"),
            arguments: vec![index.field(0, INDEX_BITS).poison_if(is_outside)],
            registers: Vec::new(),
            conduct: Conduct::Strict,
        });
        Some(Results::new())
    }

    fn entry_that_leads_to(&mut self, destination: Use) -> Option<Entry<'t, 'g>> {
        let node = &self.graph.nodes[destination.0];
        match meaning_of(node.operation, self.world.architecture).filter(|_| destination.1 == 0)? {
            Meaning::Special(Behaviour::TableDestination) => {
                let [table, index, _] = self.values_of(node)?;
                Some((self.table_at(table)?, self.word(index)?))
            }
            // In position-independent code, an entry is the distance from its table.
            Meaning::Core(Opcode::Add) => {
                let [a, b] = self.values_of(node)?;
                let (table, distance) =
                    [(a, b), (b, a)].into_iter().find_map(|it| Some((self.table_at(it.0)?, it.1)))?;
                self.loaded_entry(distance).filter(|it| it.0 == table)
            }
            _ => self.loaded_entry(destination),
        }
    }

    fn loaded_entry(&mut self, (load, result): Use) -> Option<Entry<'t, 'g>> {
        let node = Some(&self.graph.nodes[load]).filter(|it| it.operation == "load" && result == 0)?;
        let (operand, [pointer, _]) = (node.memory(), self.values_of(node)?);
        let Object::Table(table) = self.objects[pointer.0]? else { return None };
        let is_whole = !operand.has_ending() || operand.extension().ok()??.0 == Extension::Sign;
        let shift = [4, 8]
            .into_iter()
            .find(|&size| is_whole && operand.integer().is_some_and(|it| it.bytes() == size))?
            .ilog2();
        let address = self.word(pointer)?;
        let offset = address.bits - self.start_of_table(table, address.width()).bits;
        let index =
            Lane { bits: offset, ..address }.field(shift, address.width().checked_sub(shift + 1)? + 1);
        Some((table, index.poison_if(!offset.field(0, shift).is_zero())))
    }

    /// The number of the table whose first entry `pointer` points to.
    fn table_at(&mut self, pointer: Use) -> Option<&'g str> {
        let (Object::Table(number), address) = (self.objects[pointer.0]?, self.word(pointer)?) else {
            return None;
        };
        (address.bits == self.start_of_table(number, address.width()).bits).then_some(number)
    }

    fn values_of<const N: usize>(&self, node: &Node) -> Option<[Use; N]> {
        Vec::from_iter(self.graph.values(node)).try_into().ok()
    }

    fn word(&self, operand: Use) -> Option<Lane<'t>> {
        Some(self.out.value(operand).filter(|_| self.graph.ty(operand).is_word())?[0])
    }
}
