//! Dumps in LLVM's syntax: what each line of a graph means.

use bumpalo::Bump;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::composite::Composite;
use super::graph::{self, Author, Graph, LiveOuts, Operand, Statement, is_opaque};
use super::sections::{Section, last_of_each_block, sections};
use super::{Origin, Request, accesses};
use crate::checks::log::line::{self, Item, Line};
use crate::checks::log::{self, MemoryOperand, tokens};
use crate::dag::{Attr, Memory, Opcode, Range, Reg, Slot, Type};
use crate::target::{Architecture, Booleans, Subtarget};
use crate::{Error, Result};

/// A dump does not show the size of the work group, so it may be the largest.
const LAST_WORK_ITEM: u64 = 1023;

/// A node's opcode, its attribute, and the operands that are not part of that.
type Modelled<'l, 'a> = (Opcode, Attr<'a>, &'l [Item<'a>]);

struct Reader<'a> {
    arena: &'a Bump,
    subtarget: Subtarget,
    architecture: Architecture,
    is_for_selection: bool,
    /// Present once a heading has shown that the dump is bitdag's own.
    live_outs: Option<LiveOuts>,
    /// The function of that heading.
    function: Option<String>,
    statements: Vec<Statement<'a>>,
}

pub(super) fn read<'a>(
    arena: &'a Bump,
    text: &'a str,
    request: &Request,
    take: &mut dyn FnMut(Graph<'a>, Origin<'a>),
) -> Result<()> {
    let options = request.options;
    let subtarget = Subtarget::new(options.llvm, options.cpu, false, &[&options.features]);
    let architecture = request.architecture.unwrap_or(Architecture::AMDGPU);
    let is_for_selection = request.is_for_selection;
    let mut reader = Reader {
        arena,
        subtarget,
        architecture,
        is_for_selection,
        live_outs: None,
        function: None,
        statements: Vec::new(),
    };
    let mut has_graph = false;
    for section in if is_for_selection { last_of_each_block(sections(text)) } else { sections(text) } {
        let is_excerpt = section.is_quoted || request.is_lenient;
        let found = reader.graph(section, is_excerpt);
        if let Some((graph, origin)) = found.map_err(|(line, message)| Error::on_line(text, line, message))? {
            has_graph = true;
            take(graph, origin);
        }
    }
    let is_content = |line: &str| !line.is_empty() && !line.starts_with(';');
    match text.lines().map(str::trim).position(|line| !has_graph && is_content(line)) {
        Some(first) => {
            Err(Error::on_line(text, first + 1, "there is no node such as `t3: i32 = add t1, t2` here"))
        }
        None => Ok(()),
    }
}

/// `None` means that the operation is opaque.
fn opcode_of(operation: &str) -> Option<Opcode> {
    log::opcode_of(operation).filter(|&opcode| !is_opaque(opcode))
}

impl<'a> Reader<'a> {
    fn graph(
        &mut self,
        section: Section<'a>,
        is_excerpt: bool,
    ) -> Result<Option<(Graph<'a>, Origin<'a>)>, graph::Failure> {
        self.statements.clear();
        let (mut seen, mut lines) = (HashSet::new(), Vec::new());
        for (number, whole) in section.lines {
            let text = whole.trim_start();
            // A tree has a node once for each of its users.
            if let Some(line) =
                self.line(text).map_err(|message| (number, message))?.filter(|_| seen.insert(text))
            {
                self.statements
                    .push(self.statement(&line, text, number).map_err(|message| (number, message))?);
                lines.push((whole, line.operation));
            }
        }
        if lines.is_empty() {
            return Ok(None);
        }
        let author = self.live_outs.as_ref().map(Author::Bitdag);
        let author = author.unwrap_or(Author::Llvm {
            architecture: self.architecture,
            is_excerpt,
            is_quoted: section.is_quoted,
            is_folded: !self.is_for_selection,
        });
        let Section { title, heading, function, .. } = section;
        let origin = Origin { title, heading, function: function.or(self.function.clone()), lines };
        Ok(Some((graph::build(self.arena, &self.statements, author)?, origin)))
    }

    /// The line, if it is a node's. bitdag's own comments are taken note of.
    fn line(&mut self, text: &'a str) -> Result<Option<Line<'a>>, String> {
        if let Some(heading) = text.strip_prefix("; function ") {
            self.live_outs = Some(LiveOuts::default());
            self.function = heading.trim_start_matches('@').split([' ', ',']).next().map(str::to_owned);
        } else if let Some((facts, live_outs)) =
            text.strip_prefix("; live-out %").zip(self.live_outs.as_mut())
        {
            let words: SmallVec<[_; 3]> =
                facts.split([':', ' ', '\t']).filter(|word| !word.is_empty()).collect();
            let [reg, pattern, sign_bits] = *words else {
                return Err("expected `; live-out %1: 00?? 2`".to_owned());
            };
            live_outs.record(tokens::number(reg)?, pattern, tokens::number(sign_bits)?)?;
        }
        line::parse(text)
    }

    fn statement(&self, line: &Line<'a>, text: &'a str, place: usize) -> Result<Statement<'a>, String> {
        let types = line
            .types
            .split(',')
            .map(|ty| tokens::ty(ty.trim()))
            .collect::<Result<SmallVec<[Type; 2]>, _>>()?;
        let composite = self.composite(line, types[0]);
        let modelled = match composite {
            Some(_) => {
                let values = line.operands.iter().take_while(|it| !matches!(it, Item::Leaf { ty: "ch", .. }));
                Some((Opcode::Opaque, Attr::Name(text), &line.operands[..values.count()]))
            }
            None => self.modelled(line, &types)?,
        };
        let (opcode, attr, operands) = match modelled {
            Some((opcode, attr, items)) => {
                (opcode, attr, items.iter().map(|&item| self.operand(item)).collect::<Result<_, _>>()?)
            }
            // With its whole line as its name, it is never taken for another node.
            None => {
                let named = line.operands.iter().filter(|item| matches!(item, Item::Named(..)));
                (
                    Opcode::Opaque,
                    Attr::Name(text),
                    named.map(|&item| self.operand(item)).collect::<Result<_, _>>()?,
                )
            }
        };
        let range = match line.range.split_once(',') {
            Some((start, end)) => Some(Range { start: tokens::number(start)?, end: tokens::number(end)? }),
            None if !line.range.is_empty() => return Err("a range is written `range<START,END>`".to_owned()),
            None => None,
        };
        let (name, flags) = (line.name, line.flags);
        let mut statement = Statement { name, place, opcode, types, operands, attr, flags, range, composite };
        if self.is_for_selection {
            accesses::complete(&mut statement, line, text, |items| {
                items.iter().map(|&it| self.operand(it)).collect()
            })?;
        }
        Ok(statement)
    }

    fn composite(&self, line: &Line, ty: Type) -> Option<Composite> {
        let composite = match (line.operation, line.operands.last()) {
            ("setcc", Some(Item::Leaf { operation, ty: "ch", .. })) => {
                let predicate = tokens::predicate(operation);
                let is_plain =
                    predicate.is_some() && self.architecture.booleans(ty.is_vector()) == Booleans::One;
                (!is_plain).then_some(Composite::Comparison(predicate))
            }
            ("bitcast", _) if !self.architecture.is_little_endian() => Some(Composite::Cast),
            (operation, _) => Composite::from_name(operation),
        };
        composite.filter(|_| self.live_outs.is_none())
    }

    /// `None` if the node is opaque.
    fn modelled<'l>(&self, line: &'l Line<'a>, types: &[Type]) -> Result<Option<Modelled<'l, 'a>>, String> {
        use Opcode::*;
        // A node that gives only a chain has no facts, and passes none on.
        let Some(opcode) = opcode_of(line.operation).filter(|_| types[0].bits() > 0) else { return Ok(None) };
        let (attr, items) = match (opcode, &*line.operands) {
            (CopyFromReg, items @ [_, Item::Leaf { operation: "Register", rest, .. }])
                if types.len() == 2 =>
            {
                // LLVM's dump shows two reads of a register only if they may differ.
                let own = self.live_outs.as_ref().and_then(|_| rest.strip_prefix('%')?.parse().ok());
                (Attr::Reg(Reg(own.unwrap_or(u32::MAX - self.statements.len() as u32))), &items[..1])
            }
            (Load, items @ ([_, _] | [_, _, _])) if types.len() == 2 => {
                (memory(line.detail, types[0])?, &items[..2])
            }
            (CopyFromReg | Load, [_, _, ..]) => return Ok(None),
            (
                AssertZext | AssertSext | SignExtendInReg,
                [items @ .., Item::Leaf { operation: "ValueType", rest, .. }],
            ) => (Attr::From(tokens::ty(rest.trim_start_matches(':'))?.lane_bits()), items),
            (SetCC, [items @ .., Item::Leaf { operation, ty: "ch", .. }]) => {
                match tokens::predicate(operation) {
                    Some(predicate) => (Attr::Predicate(predicate), items),
                    None => return Ok(None),
                }
            }
            (MbcntLo | MbcntHi | WorkItemIdX | WorkItemIdY | WorkItemIdZ, items)
                if line.detail.is_empty() =>
            {
                let is_count = matches!(opcode, MbcntLo | MbcntHi);
                let (number, arity) =
                    if is_count { (self.subtarget.wave_size().into(), 2) } else { (LAST_WORK_ITEM, 0) };
                // LLVM puts an intrinsic's number before its arguments.
                (Attr::Int(number), &items[usize::from(items.len() > arity)..])
            }
            (_, items) => match self.detail(opcode, line.detail, types[0])? {
                Some(attr) => (attr, items),
                None => return Ok(None),
            },
        };
        Ok(Some((opcode, attr, items)))
    }

    /// The attribute that stands in angle brackets; `None` if it makes the node opaque.
    fn detail(&self, opcode: Opcode, detail: &'a str, ty: Type) -> Result<Option<Attr<'a>>, String> {
        use Opcode::*;
        Ok(Some(match opcode {
            Constant => tokens::constant(self.arena, detail.trim(), ty)?,
            // LLVM rounds most floats as it prints them, and bitdag prints their bits.
            ConstantFP if self.live_outs.is_some() => tokens::constant(self.arena, detail, ty)?,
            ConstantFP => return Ok(None),
            FrameIndex => Attr::Slot(self.slot(detail, ty)?),
            VectorShuffle => {
                let lane = |lane: &str| if lane.trim() == "u" { Ok(-1) } else { tokens::number(lane) };
                Attr::Mask(
                    self.arena.alloc_slice_copy(&detail.split(',').map(lane).collect::<Result<Vec<_>, _>>()?),
                )
            }
            AssertAlign | Slice | MbcntLo | MbcntHi | WorkItemIdX | WorkItemIdY | WorkItemIdZ => {
                Attr::Int(tokens::number(detail)?)
            }
            OneOf => Attr::Name(detail),
            _ => Attr::None,
        }))
    }

    /// LLVM shows only the index; bitdag adds `align 4, high_zeros 15`.
    fn slot(&self, detail: &str, ty: Type) -> Result<Slot, String> {
        let mut parts = detail.split(',');
        let is_private = ty.bits() == 32 && self.architecture == Architecture::AMDGPU;
        let high_zeros = if is_private { self.subtarget.stack_high_zeros() as u8 } else { 0 };
        let mut slot =
            Slot { index: tokens::number(parts.next().unwrap_or_default())?, align_log2: 0, high_zeros };
        for part in parts {
            match part.trim().split_once(' ') {
                Some(("align", bytes)) => slot.align_log2 = tokens::align_log2(tokens::number(bytes)?)?,
                Some(("high_zeros", count)) => slot.high_zeros = tokens::number(count)?,
                _ => return Err(format!("`{part}` is not a fact of a stack slot")),
            }
        }
        Ok(slot)
    }

    fn operand(&self, item: Item<'a>) -> Result<Operand<'a>, String> {
        match item {
            Item::Named(name, result) => Ok(Operand::Named(name, result)),
            Item::Other(text) => Err(format!("`{text}` is not an operand")),
            Item::Leaf { text, operation, ty, rest } => {
                let ty = tokens::ty(ty)?;
                if let Some(opcode) = opcode_of(operation) {
                    let (detail, stray) =
                        if rest.starts_with('<') { line::bracketed(rest)? } else { ("", rest) };
                    if !stray.is_empty() {
                        return Err(format!("`{text}` is not an operand; is a comma missing?"));
                    }
                    if let Some(attr) = self.detail(opcode, detail, ty)? {
                        return Ok(Operand::Leaf(opcode, ty, attr));
                    }
                }
                Ok(Operand::Leaf(Opcode::Opaque, ty, Attr::Name(text)))
            }
        }
    }
}

/// Of a load's memory operand, only an ending such as `, zext from i8` bears on its bits. It is made
/// volatile so that two loads of the dump stay two.
fn memory<'a>(detail: &str, ty: Type) -> Result<Attr<'a>, String> {
    let mut memory = Memory { volatile: true, ..Memory::new(ty, 0, 1) };
    if let Some(extended) = MemoryOperand::new(detail).extension()? {
        (memory.extension, memory.ty) = extended;
    }
    Ok(Attr::Memory(memory))
}
