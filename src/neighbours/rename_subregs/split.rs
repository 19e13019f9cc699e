//! The pass itself.
//!
//! LLVM splits a register in two stages. While it computes liveness, a dead def makes it separate the
//! *components* of the register as a whole. The pass then splits each component into *webs*: the sets
//! of per-lane values that merges and operands join.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use disjoint::DisjointSet;
use hashbrown::HashMap;

use super::Llvm;
use super::code::{Code, Insertion, Name, Note, Operand, Role};
use super::lanes::{self, LaneMask};
use super::liveness::{LiveRange, SlotIndex, Value};
use super::webs::{Group, groups, numbered, touched};
use crate::syntax::mir::RegisterFlags as Flags;

pub(super) fn run(code: &mut Code, llvm: Llvm) {
    let mut lists: Vec<_> = code.operands_by_register().into_iter().enumerate().collect();
    // Named registers follow the numbered ones, in order of first mention.
    let number = |name| if let Name::Number(number) = name { Some(number) } else { None };
    lists.sort_by_key(|&(register, _)| number(code.registers[register].name).unwrap_or(u64::MAX));
    let first_free =
        code.registers.iter().filter_map(|register| number(register.name)).max().map_or(0, |n| n + 1);

    let mut pass = Pass { code, llvm, created: Vec::new(), insertions: Vec::new() };
    for (register, list) in lists {
        pass.split(register, &list);
    }

    let Pass { mut created, mut insertions, .. } = pass;
    created.sort_unstable();
    for (number, (_, register)) in (first_free..).zip(created) {
        code.registers[register].name = Name::Number(number);
    }
    insertions.sort_by_key(|(stage, insertion)| (code.operands[insertion.operand].at, *stage));
    code.insertions = insertions.into_iter().map(|(_, insertion)| insertion).collect();
}

/// When LLVM would do a piece of work. It finishes each stage for every register before the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Components,
    WebsOfInput,
    WebsOfComponents,
}

struct Pass<'c, 'a> {
    code: &'c mut Code<'a>,
    llvm: Llvm,
    created: Vec<(Stage, usize)>,
    insertions: Vec<(Stage, Insertion)>,
}

#[derive(Default)]
struct Component {
    register: usize,
    operands: Vec<usize>,
    /// How many values of the whole register's live range belong to this component.
    whole_values: usize,
    /// Its per-lane values, each as the index of a group and a value of that group.
    lane_values: Vec<(usize, Value)>,
}

/// The register that one web becomes.
#[derive(Default)]
struct Piece {
    web: usize,
    register: usize,
    used: LaneMask,
    /// The blocks where its values merge.
    merges: Vec<usize>,
    /// The blocks that it is live into, perhaps repeated.
    entries: Vec<usize>,
    operands: Vec<usize>,
}

impl Pass<'_, '_> {
    fn split(&mut self, register: usize, list: &[usize]) {
        for &index in list {
            let operand = &mut self.code.operands[index];
            if operand.role == Role::Use {
                operand.flags.remove(Flags::KILLED);
            }
        }
        let code = &*self.code;
        match list[..code.select(list).take_while(|operand| operand.is_def()).count()] {
            [] => return,
            // Most registers have one def, which cannot split and needs no liveness.
            [def] => {
                let is_read = code.select(&list[1..]).any(Operand::reads);
                return add_def_flags(&mut self.code.operands[def], false, is_read);
            }
            _ => {}
        }
        let mut masks = lanes::groups(code.select(list).filter(|o| o.is_def() || o.reads()).map(|o| o.lanes));
        masks.retain(|mask| code.select(list).any(|operand| operand.is_def() && operand.lanes & mask != 0));
        let whole = code.whole_range(list, &masks);
        let groups = if masks.len() > 1 { groups(code, list, &masks) } else { Vec::new() };
        self.flag_by_whole_range(list, &whole);
        for (index, component) in self.components(register, list, &whole, &groups).into_iter().enumerate() {
            let stage = if index == 0 { Stage::WebsOfInput } else { Stage::WebsOfComponents };
            self.split_into_webs(component, &groups, stage);
        }
    }

    fn create(&mut self, like: usize, stage: Stage) -> usize {
        let register = self.code.registers.len();
        self.code.registers.push(self.code.registers[like]);
        self.created.push((stage, register));
        register
    }

    fn flag_by_whole_range(&mut self, list: &[usize], whole: &LiveRange) {
        for &index in list {
            let operand = &mut self.code.operands[index];
            if operand.is_def() && !operand.is_bundled {
                let start = whole.value_at(operand.at.access(false)).map(|value| whole.values[value]);
                let is_live_before = start.is_some_and(|start| whole.value_before(start).is_some());
                add_def_flags(operand, is_live_before, whole.value_at(operand.at.after()).is_some());
            }
        }
    }

    fn components(
        &mut self,
        register: usize,
        list: &[usize],
        whole: &LiveRange,
        groups: &[Group],
    ) -> Vec<Component> {
        let dead_defs = whole.values.iter().filter(|def| whole.value_at(def.after()).is_none()).count();
        let mut partition = DisjointSet::with_len(whole.values.len());
        // Old versions overlook the first dead def.
        if dead_defs > usize::from(self.llvm == Llvm::PreFix) {
            whole.links(&self.code.cfg).for_each(|(a, b)| _ = partition.join(a, b));
        } else {
            (0..whole.values.len()).for_each(|value| _ = partition.join(0, value));
        }
        let (component_of, count) = numbered(&partition);
        let registers = (0..count)
            .map(|index| if index == 0 { register } else { self.create(register, Stage::Components) });
        let mut components: Vec<_> =
            registers.map(|register| Component { register, ..Component::default() }).collect();
        component_of.iter().for_each(|&index| components[index].whole_values += 1);

        for &index in list {
            let operand = &mut self.code.operands[index];
            let value = match operand.role {
                Role::Debug => whole.value_at(operand.at.after()),
                Role::Use if operand.reads() => whole.value_at(operand.at),
                // An `undef` use follows whatever its instruction defines.
                _ => whole
                    .value_at(operand.at.access(false))
                    .filter(|&v| whole.values[v].before() == operand.at),
            };
            let component = &mut components[value.map_or(0, |value| component_of[value])];
            operand.register = component.register;
            component.operands.push(index);
        }
        for (index, group) in groups.iter().enumerate() {
            for (value, &start) in group.range.values.iter().enumerate() {
                let component = whole.value_at(start).map_or(0, |value| component_of[value]);
                components[component].lane_values.push((index, value));
            }
        }
        // LLVM adds each subrange at the front of a new register's list, which reverses their order.
        for component in &mut components[1..] {
            component.lane_values.sort_by_key(|&(group, _)| Reverse(group));
        }
        components
    }

    fn split_into_webs(&mut self, component: Component, groups: &[Group], stage: Stage) {
        let Component { register, operands, whole_values, lane_values } = component;
        let web_of = |&(group, value): &(usize, Value)| groups[group].webs[value];
        let has_two_groups = lane_values.windows(2).any(|pair| pair[0].0 != pair[1].0);
        let has_two_webs = lane_values.windows(2).any(|pair| web_of(&pair[0]) != web_of(&pair[1]));
        if whole_values < 2 || !has_two_groups || !has_two_webs {
            return;
        }

        let mut pieces: Vec<Piece> = Vec::new();
        let mut piece_of = HashMap::new();
        for member @ &(group, value) in &lane_values {
            let web = web_of(member);
            let index = *piece_of.entry(web).or_insert(pieces.len());
            if index == pieces.len() {
                let register = if index == 0 { register } else { self.create(register, stage) };
                pieces.push(Piece { web, register, ..Piece::default() });
            }
            let start = groups[group].range.values[value];
            pieces[index].entries.extend(&groups[group].entries[value]);
            pieces[index].used |= groups[group].lanes;
            pieces[index].merges.extend(start.is_entry().then_some(start.block));
        }

        for index in operands {
            let operand = &self.code.operands[index];
            let tied_def = operand.tied_to.map(|def| &self.code.operands[def]);
            let tied_def = tied_def.filter(|def| {
                self.code.registers[def.register].origin == self.code.registers[register].origin
            });
            let web = touched(groups, operand)
                .chain(tied_def.into_iter().flat_map(|def| touched(groups, def)))
                .next();
            let piece = web.and_then(|member| piece_of.get(&web_of(&member)));
            let operand = &mut self.code.operands[index];
            if piece.is_none() && operand.role == Role::Use && operand.reads() {
                operand.flags.insert(Flags::UNDEF);
                self.code.notes.push(Note::UndefinedUse { operand: index });
            }
            let piece = &mut pieces[piece.copied().unwrap_or(0)];
            operand.register = piece.register;
            piece.operands.push(index);
        }
        pieces.into_iter().for_each(|piece| self.finish(piece, groups, stage));
    }

    /// Gives a new register a value on every path into its merges, and its defs their flags.
    fn finish(&mut self, mut piece: Piece, groups: &[Group], stage: Stage) {
        let is_live = |point: SlotIndex| {
            let mut own = groups.iter().filter(|group| group.lanes & piece.used != 0);
            own.any(|group| group.range.value_at(point).is_some_and(|value| group.webs[value] == piece.web))
        };
        let gaps_before = |blocks: &[usize]| -> BTreeSet<_> {
            let sources = blocks.iter().flat_map(|&block| &self.code.cfg.predecessors[block]).copied();
            sources.filter(|&source| !is_live(SlotIndex::exit(source))).collect()
        };
        let filled = gaps_before(&piece.merges);
        let omitted = &gaps_before(&piece.entries) - &filled;

        for &index in &piece.operands {
            let operand = &mut self.code.operands[index];
            if operand.is_def() && operand.is_subregister {
                let at = operand.at;
                let is_filled = filled.contains(&at.block) && at > self.code.blocks[at.block].gap;
                add_def_flags(operand, is_filled || is_live(at), is_filled || is_live(at.after()));
            }
        }
        self.fill(&mut piece, &filled, stage);
        // LLVM inserts defs only before merges. Insert the others only if its verifier would reject the MIR.
        if !omitted.is_empty() && self.code.has_read_without_def(&piece.operands) {
            let first = self.code.operands.len();
            self.fill(&mut piece, &omitted, stage);
            let inserted = first..self.code.operands.len();
            self.code.notes.extend(inserted.map(|operand| Note::OmittedDef { operand }));
        }
    }

    /// Inserts an `IMPLICIT_DEF` of the piece's register in each of `blocks`, and updates its defs' flags.
    fn fill(&mut self, piece: &mut Piece, blocks: &BTreeSet<usize>, stage: Stage) {
        for &block in blocks {
            piece.operands.push(self.insert_def(piece.register, piece.used, block, stage));
        }
        let whole = self.code.whole_range(&piece.operands, &[LaneMask::MAX]);
        self.flag_by_whole_range(&piece.operands, &whole);
    }

    /// Inserts an `IMPLICIT_DEF` before the terminators of `block`, and returns the index of its operand.
    fn insert_def(&mut self, register: usize, used: LaneMask, block: usize, stage: Stage) -> usize {
        let class = self.code.registers[register].class;
        let subregister = lanes::subregister(class, used).filter(|_| self.llvm == Llvm::V22);
        let is_subregister = subregister.is_some();
        let operand = self.code.operands.len();
        self.code.operands.push(Operand {
            source: None,
            register,
            flags: if is_subregister { Flags::UNDEF } else { Flags::empty() },
            role: Role::Result,
            lanes: if is_subregister { used } else { self.code.registers[register].lanes },
            is_subregister,
            at: self.code.blocks[block].gap,
            is_bundled: false,
            tied_to: None,
        });
        self.insertions.push((stage, Insertion { operand, subregister, used }));
        operand
    }
}

/// Adds to a def the flags that its register's liveness calls for.
fn add_def_flags(def: &mut Operand, is_live_before: bool, is_live_after: bool) {
    if def.is_subregister && !is_live_before {
        def.flags.insert(Flags::UNDEF);
    }
    if !is_live_after {
        def.flags.insert(Flags::DEAD);
    }
}
