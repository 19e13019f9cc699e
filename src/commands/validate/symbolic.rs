//! All the runs of a program without loops at once, as terms.
//!
//! The blocks are taken in order, each under the condition that it is reached. A call or a barrier may change all memory
//! but the function's own, so what a load finds depends on how many events have passed.

use hashbrown::HashMap;

use crate::semantics::lifted::{
    Access, Aperture, EventKind, Owner, Passed, Program, Step, World, distance, is_read_only, plus,
};
use crate::semantics::terms::lanes::{AnyLane, Lane};
use crate::semantics::terms::term::{Op, Term};
use crate::support::cfg::Cfg;

const MOST_TERMS: usize = 1_500_000;
/// A byte is followed back through at most this many copies.
const MOST_COPIES: usize = 32;

pub(super) const TOO_LARGE: &str = "it is too large for the solver";

/// What both programs find, and cannot change.
pub(super) struct Unknowns<'w, 't> {
    pub world: &'w World<'t>,
    /// Each byte that is read without having been written: the events before it, its address and its value.
    pub found: Vec<[Term<'t>; 3]>,
    /// A variable for each operation on floats, which a solver is not told the meaning of.
    floats: HashMap<u32, Term<'t>>,
    /// The address at which memory is compared.
    pub probe: Term<'t>,
}

/// An event, with what can be seen there.
pub(super) struct Snapshot<'t> {
    pub is_reached: Term<'t>,
    /// How many events have come before it.
    pub number: Term<'t>,
    pub kind: EventKind,
    pub words: Vec<Passed<'t>>,
    /// The byte at the probe, and how many volatile accesses have touched it.
    pub byte: Lane<'t>,
    pub volatile: Term<'t>,
}

#[derive(Clone, Copy)]
pub(super) struct Touch<'t> {
    pub is_made: Term<'t>,
    pub address: Term<'t>,
    pub length: Term<'t>,
    pub owner: Owner,
    events: Term<'t>,
}

#[derive(Clone, Copy)]
enum Contents<'t> {
    Value(Lane<'t>),
    Filled(Lane<'t>),
    CopiedFrom(Term<'t>),
}

pub(super) struct Runs<'u, 'w, 't> {
    unknowns: &'u mut Unknowns<'w, 't>,
    values: HashMap<u32, Term<'t>>,
    /// The terms of the current block that have been rewritten.
    rewritten: HashMap<u32, Term<'t>>,
    events: Term<'t>,
    volatile: Term<'t>,
    contents: Vec<Contents<'t>>,
    pub writes: Vec<Touch<'t>>,
    pub reads: Vec<Touch<'t>>,
    pub snapshots: Vec<Snapshot<'t>>,
    pub is_undefined: Term<'t>,
}

impl<'w, 't> Unknowns<'w, 't> {
    pub fn new(world: &'w World<'t>) -> Self {
        let probe = world.terms.variable(64, "the address at which memory is compared".to_owned());
        Self { world, found: Vec::new(), floats: HashMap::new(), probe }
    }

    pub fn is_seen_by_callees(&self, address: Term<'t>) -> Term<'t> {
        let offset = address.field(0, 32) - self.world.frame.base;
        let parts = self
            .world
            .frame
            .seen_by_callees()
            .map(|it| offset.is_within(it.start.into(), (it.end - it.start - 1).into()));
        !self.world.frame.has(address) | self.world.terms.any(parts)
    }

    fn initial(&mut self, events: Term<'t>, address: Term<'t>) -> Lane<'t> {
        let (world, terms) = (self.world, self.world.terms);
        let offset = address.field(0, 32) - world.frame.base;
        let poison =
            world.frame.has(address) & !offset.is_below(offset.like(world.frame.incoming)) & events.is_zero();
        if let Some(&byte) = address.as_constant().and_then(|it| world.image.get(&(it as u64))) {
            return Lane::exact(terms.constant(byte, 8));
        }
        let is_same = |it: &[Term<'t>; 3]| it[0].equals(events) & distance(address, it[1]).is_zero();
        let earlier: Vec<_> = self.found.iter().map(|it| (is_same(it), it[2])).collect();
        let bits =
            earlier.iter().find(|it| it.0.as_constant() == Some(1)).map(|it| it.1).unwrap_or_else(|| {
                let new = terms.variable(8, "a byte of memory".to_owned());
                let bits = earlier.iter().fold(new, |rest, &(is_same, bits)| is_same.choose(bits, rest));
                self.found.push([events, address, bits]);
                bits
            });
        let preset = world.preset.iter().fold(bits, |rest, &[start, value]| {
            let offset = distance(address, start);
            offset.is_below(offset.like(value.width() / 8)).choose(byte_of(value, offset), rest)
        });
        Lane { bits: preset, poison }
    }
}

fn byte_of<'t>(value: Term<'t>, offset: Term<'t>) -> Term<'t> {
    match offset.as_constant() {
        Some(offset) => value.field((8 * offset % u128::from(value.width())) as u32, 8),
        None => value.apply(Op::Lshr, offset.resized(value.width()) * value.like(8)).resized(8),
    }
}

impl<'u, 'w, 't> Runs<'u, 'w, 't> {
    /// The error says why there can be no proof.
    pub fn of(unknowns: &'u mut Unknowns<'w, 't>, program: &Program<'t>) -> Result<Self, &'static str> {
        let terms = unknowns.world.terms;
        let cfg = Cfg::new(program.blocks.iter().map(|it| it.exits.iter().map(|exit| exit.1)).collect());
        if cfg.successors.pairs().any(|(from, to)| cfg.rank[from].is_some() && cfg.rank[to] <= cfg.rank[from])
        {
            return Err("it has a loop");
        }
        let (values, rewritten, contents, writes, reads, snapshots) = Default::default();
        let (events, is_undefined) = (terms.constant(0, 16), terms.truth(false));
        let mut runs = Self {
            unknowns,
            values,
            rewritten,
            events,
            volatile: events,
            contents,
            writes,
            reads,
            snapshots,
            is_undefined,
        };
        let mut is_reached = Vec::from_iter((0..program.blocks.len()).map(|at| terms.truth(at == 0)));
        for &number in &cfg.order {
            let (block, mut is_here) = (&program.blocks[number], is_reached[number]);
            runs.rewritten.clear();
            for (_, step) in &block.steps {
                runs.step(step, is_here)?;
                is_here = is_here & terms.truth(!matches!(step, Step::Event(event) if event.kind.is_last()));
            }
            let assigned: Vec<_> = block
                .assignments
                .iter()
                .map(|&[variable, value]| (variable.index, runs.term(value)))
                .collect();
            let mut stays = is_here;
            for &(condition, target) in &block.exits {
                let condition = runs.term(condition);
                (is_reached[target], stays) = (is_reached[target] | stays & condition, stays & !condition);
            }
            for (variable, value) in assigned {
                runs.values
                    .entry(variable)
                    .and_modify(|old| *old = is_here.choose(value, *old))
                    .or_insert(value);
            }
            if stays.as_constant() != Some(0) {
                runs.snapshot(EventKind::Stop, &[], stays)?;
            }
        }
        Ok(runs)
    }

    /// A term of the program, with what its variables now stand for.
    fn term(&mut self, term: Term<'t>) -> Term<'t> {
        for index in term.terms.cone([term.index], |index| self.rewritten.contains_key(&index)) {
            let part = Term { index, ..term };
            let new = self
                .values
                .get(&index)
                .copied()
                .unwrap_or_else(|| part.with_operands(|it| self.rewritten[&it.index]));
            let unknown = || term.terms.variable(new.width(), "a float".to_owned());
            let new = if matches!(new.op(), Op::Float(_)) {
                *self.unknowns.floats.entry(new.index).or_insert_with(unknown)
            } else {
                new
            };
            self.rewritten.insert(index, new);
        }
        self.rewritten[&term.index]
    }

    fn lane(&mut self, lane: Lane<'t>) -> Lane<'t> {
        Lane { bits: self.term(lane.bits), poison: self.term(lane.poison) }
    }

    fn touch(&mut self, access: &Access<'t>, length: Term<'t>, is_here: Term<'t>) -> Touch<'t> {
        let (address, is_made) = (self.term(access.address), is_here & self.term(access.is_active));
        if access.is_volatile {
            self.volatile = self.volatile
                + (is_made & distance(self.unknowns.probe, address).is_below(length)).resized(16);
        }
        Touch { is_made, address, length, owner: access.owner, events: self.events }
    }

    fn step(&mut self, step: &Step<'t>, is_here: Term<'t>) -> Result<(), &'static str> {
        let bytes = |lane: &Lane<'t>| is_here.terms.constant(lane.width() / 8, 64);
        match step {
            Step::Load { access, into, .. } => {
                let (touch, is_active) =
                    (self.touch(access, bytes(into), is_here), self.term(access.is_active));
                let addresses =
                    (0..into.width() / 8).map(|offset| plus(touch.address, touch.address.like(offset)));
                let found = addresses
                    .map(|it| self.byte(it, (self.writes.len(), self.events), 0))
                    .collect::<Result<Vec<_>, _>>()?;
                let found = Lane::chosen(is_active, Lane::joined(&found), Lane::exact(into.bits.like(0)));
                self.values.extend([(into.bits.index, found.bits), (into.poison.index, found.poison)]);
                self.reads.push(touch);
            }
            Step::Store { access, value } => {
                let (touch, value) = (self.touch(access, bytes(value), is_here), self.lane(*value));
                self.writes.push(touch);
                self.contents.push(Contents::Value(value));
            }
            Step::Transfer { to, from, fill, length } => {
                let (length, fill) = (self.term(*length), self.lane(*fill));
                let (to, from) =
                    (self.touch(to, length, is_here), from.map(|it| self.touch(&it, length, is_here)));
                self.writes.push(to);
                self.contents
                    .push(from.map_or(Contents::Filled(fill), |it| Contents::CopiedFrom(it.address)));
                self.reads.extend(from);
            }
            Step::Undefined(condition) => {
                self.is_undefined = self.is_undefined | is_here & self.term(*condition)
            }
            Step::Event(event) => {
                self.snapshot(event.kind, &event.words, is_here)?;
                self.events =
                    self.events + (is_here & is_here.terms.truth(!event.kind.is_last())).resized(16);
            }
            Step::Leeway(..) | Step::Mark(_) => {}
        }
        Ok(())
    }

    fn snapshot(
        &mut self,
        kind: EventKind,
        words: &[Passed<'t>],
        is_reached: Term<'t>,
    ) -> Result<(), &'static str> {
        let words = words
            .iter()
            .map(|&it| Passed { bits: self.term(it.bits), defined: self.term(it.defined), ..it })
            .collect();
        let byte = self.byte(self.unknowns.probe, (self.writes.len(), self.events), 0)?;
        self.snapshots.push(Snapshot {
            is_reached,
            number: self.events,
            kind,
            words,
            byte,
            volatile: self.volatile,
        });
        Ok(())
    }

    /// The byte at `address` after so many writes and events.
    fn byte(
        &mut self,
        address: Term<'t>,
        (writes, events): (usize, Term<'t>),
        copies: usize,
    ) -> Result<Lane<'t>, &'static str> {
        if copies > MOST_COPIES || address.terms.0.borrow().definitions.len() > MOST_TERMS {
            return Err(TOO_LARGE);
        }
        let is_lasting = match Aperture::split(address) {
            Some((Aperture::Local | Aperture::Region, _)) => address.terms.truth(false),
            _ => is_read_only(address) | !self.unknowns.is_seen_by_callees(address),
        };
        let mut later = Vec::new();
        for at in (0..writes).rev() {
            let (write, offset) = (self.writes[at], distance(address, self.writes[at].address));
            let covers =
                write.is_made & offset.is_below(write.length) & (write.events.equals(events) | is_lasting);
            let byte = match self.contents[at] {
                _ if covers.as_constant() == Some(0) => continue,
                Contents::Value(value) => value.map(|bits| byte_of(bits, offset)),
                Contents::Filled(byte) => byte,
                Contents::CopiedFrom(source) => {
                    self.byte(plus(source, offset), (at, write.events), copies + 1)?
                }
            };
            later.push((covers, byte));
            if covers.as_constant() == Some(1) {
                break;
            }
        }
        let first = match later.pop_if(|it| it.0.as_constant() == Some(1)) {
            Some((_, byte)) => byte,
            None => self.unknowns.initial(is_lasting.choose(events.like(0), events), address),
        };
        Ok(later.into_iter().rfold(first, |rest, (covers, byte)| Lane::chosen(covers, byte, rest)))
    }
}
