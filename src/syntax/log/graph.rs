//! A graph just as it is printed. Nothing is folded or shared, since that might hide a fault.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::line::{self, Item, Line};
use super::{Author, MemoryOperand, tokens};
use crate::dag::{Flags, I64, Kind, Range, Type};

/// A node, by its index in the graph, and one of its results.
pub(crate) type Use = (usize, usize);

/// What is wrong with a graph, and the number of the line that shows it.
pub(crate) type Malformed = (usize, String);

/// How a text shows a node.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Shown {
    #[default]
    OnItsOwnLine,
    /// Among its user's operands, as `Constant:i32<4>` is.
    InPlace,
    /// A user names it, and the text does not define it, or not in a way that can be read. It has no operation and no
    /// types.
    LeftOut,
}

#[derive(Default)]
pub(crate) struct Node<'a> {
    /// `t5`, or the whole text of a node that is written in place.
    pub name: &'a str,
    pub text: &'a str,
    /// Its own line, or else that of its first user.
    pub line: usize,
    pub shown: Shown,
    pub operation: &'a str,
    /// What follows the operation, but for operands: `4` of a constant, or `%1` of a register.
    pub detail: &'a str,
    pub flags: Vec<&'a str>,
    /// What stands in other brackets, such as `3 -> 0` of an `addrspacecast`.
    pub notes: Vec<&'a str>,
    /// The bounds in `range<START,END>`, which is bitdag's own addition to LLVM's syntax.
    pub range: Option<Range>,
    pub types: SmallVec<[Type; 2]>,
    /// The types as they are printed, parted by commas.
    pub type_names: &'a str,
    pub operands: SmallVec<[Use; 4]>,
    /// The items in the list of operands that are not nodes, such as the offset of a symbol.
    pub other_text: Vec<&'a str>,
}

impl<'a> Node<'a> {
    pub fn memory(&self) -> MemoryOperand<'a> {
        MemoryOperand::new(self.detail)
    }

    /// Those of its flags that bear on known bits.
    pub fn known_flags(&self) -> Flags {
        self.flags.iter().map(|word| tokens::flag(word)).collect()
    }

    /// The types of the results that have bits.
    pub fn value_types(&self) -> Vec<Type> {
        self.types.iter().copied().filter(|ty| ty.bits() > 0).collect()
    }

    pub fn has_glue_result(&self) -> bool {
        self.types.iter().any(|ty| ty.kind() == Kind::Glue)
    }

    /// The global whose address a leaf such as `GlobalAddress:i64<ptr @a> 0` gives.
    pub fn symbol(&self) -> Option<&'a str> {
        let named = &self.detail[self.detail.find('@').filter(|_| self.operation.contains("Global"))?..];
        Some(named.rsplit_once('>').map_or(named, |it| it.0))
    }

    pub fn type_name(&self, result: usize) -> &'a str {
        self.type_names.split(',').nth(result).unwrap_or_default().trim()
    }

    /// Whether a result is a value whose bits are not known, such as a scalable vector.
    pub fn is_opaque(&self, result: usize) -> bool {
        let name = self.type_name(result);
        name != "glue" && !tokens::ty(name).is_ok_and(|ty| ty.kind() != Kind::Glue)
    }
}

/// Operands come before their users.
#[derive(Default)]
pub(crate) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    by_name: HashMap<&'a str, usize>,
    /// Whether some node is left out because its line cannot be read.
    pub has_unreadable_line: bool,
}

/// One step of the walk from the roots, which holds its own stack since a graph may be very deep.
enum Visit<'a> {
    /// A name, and the line that uses it.
    Enter(&'a str, usize),
    /// A line whose operands have been added, with its text and its number.
    Leave(Box<Line<'a>>, &'a str, usize),
}

impl<'a> Graph<'a> {
    /// The nodes that `roots` need. Of two lines with one name, the first counts.
    ///
    /// A line or a type that cannot be read is an error, unless LLVM printed it. Then it costs only its own node.
    pub fn new(lines: &[(usize, &'a str)], roots: &[&'a str], author: &Author) -> Result<Self, Malformed> {
        let is_lenient = matches!(author, Author::Llvm);
        // A line is taken out when it is entered, so one that is wanted again before it is left is in a cycle.
        let mut unvisited = HashMap::with_capacity(lines.len());
        for &(number, text) in lines {
            unvisited.entry(name_of(text)).or_insert(Some((number, text.trim_start())));
        }
        let mut graph = Self::default();
        let mut visits: Vec<_> = roots.iter().rev().map(|&name| Visit::Enter(name, 0)).collect();
        while let Some(visit) = visits.pop() {
            match visit {
                Visit::Leave(line, text, number) => {
                    graph.add(*line, text, number, is_lenient).map_err(|why| (number, why))?
                }
                Visit::Enter(name, _) if graph.by_name.contains_key(name) => {}
                Visit::Enter(name, user) => match unvisited.get_mut(name).map(Option::take) {
                    None => graph.leave_out(name, user),
                    Some(None) => {
                        return Err((user, format!("the graph has a cycle: {name} depends on itself")));
                    }
                    Some(Some((number, text))) => {
                        let line =
                            line::parse(text).and_then(|line| line.ok_or_else(|| line::EXPECTED.to_owned()));
                        if line.is_err() && is_lenient {
                            graph.has_unreadable_line = true;
                            graph.leave_out(name, number);
                            continue;
                        }
                        let line = line.map_err(|why| (number, why))?;
                        let operands = line.operands.clone();
                        visits.push(Visit::Leave(Box::new(line), text, number));
                        visits.extend(operands.iter().rev().filter_map(|item| match item {
                            Item::Named(name, _) => Some(Visit::Enter(name, number)),
                            Item::Leaf { .. } | Item::Other(_) => None,
                        }));
                    }
                },
            }
        }
        Ok(graph)
    }

    fn leave_out(&mut self, name: &'a str, line: usize) {
        self.push(Node { name, line, shown: Shown::LeftOut, ..Node::default() });
    }

    fn add(&mut self, line: Line<'a>, text: &'a str, number: usize, is_lenient: bool) -> Result<(), String> {
        let Line { name, operation, detail, flags, notes, types: type_names, .. } = line;
        let mut node =
            Node { name, text, line: number, operation, detail, flags, notes, type_names, ..Node::default() };
        let ty = |name: &str| {
            tokens::ty(name.trim()).or_else(|why| is_lenient.then_some(tokens::NO_BITS).ok_or(why))
        };
        node.types = type_names.split(',').map(ty).collect::<Result<_, _>>()?;
        node.range = match line.range.split_once(',') {
            Some((start, end)) => Some(Range { start: tokens::number(start)?, end: tokens::number(end)? }),
            None if line.range.is_empty() => None,
            None => return Err("a range is written `range<START,END>`".to_owned()),
        };
        for &item in &line.operands {
            match item {
                Item::Named(name, result) => {
                    let (index, result) = (self.by_name[name], result as usize);
                    if self.nodes[index].shown != Shown::LeftOut && result >= self.nodes[index].types.len() {
                        return Err(format!("{name} has no result {result}"));
                    }
                    node.operands.push((index, result));
                }
                Item::Leaf { text, operation, ty: type_names, rest } => {
                    let types = SmallVec::from_slice(&[tokens::ty(type_names).unwrap_or(tokens::NO_BITS)]);
                    let detail = rest.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(rest);
                    let (name, line, shown) = (text, number, Shown::InPlace);
                    let leaf = Node {
                        name,
                        text,
                        line,
                        shown,
                        operation,
                        detail,
                        types,
                        type_names,
                        ..Node::default()
                    };
                    node.operands.push((self.push(leaf), 0));
                }
                Item::Other(text) => node.other_text.push(text),
            }
        }
        self.push(node);
        Ok(())
    }

    fn push(&mut self, node: Node<'a>) -> usize {
        *self.by_name.entry(node.name).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// Gives each opaque value 64 bits that stand for it, so that it can be followed from node to node.
    pub fn with_opaque_values_as_words(mut self) -> Self {
        for node in &mut self.nodes {
            for result in 0..node.types.len() {
                if node.types[result].kind() == Kind::Glue && node.is_opaque(result) {
                    node.types[result] = I64;
                }
            }
        }
        self
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn left_out(&self) -> impl Iterator<Item = &Node<'a>> {
        self.nodes.iter().filter(|node| node.shown == Shown::LeftOut)
    }

    /// # Panics
    /// If the node is left out.
    pub fn ty(&self, (node, result): Use) -> Type {
        self.nodes[node].types[result]
    }

    /// The operands that have bits, or may have.
    pub fn values<'g>(&'g self, node: &'g Node) -> impl Iterator<Item = Use> + 'g {
        let has_bits =
            |&(node, result): &Use| self.nodes[node].types.get(result).is_none_or(|ty| ty.bits() > 0);
        // An intrinsic's number is in its name.
        node.operands.iter().copied().filter(has_bits).skip(node.operation.starts_with("llvm.").into())
    }

    /// The operands that are written in place and have no bits, such as a condition code or a block's label.
    pub fn labels<'g>(&'g self, node: &'g Node) -> impl Iterator<Item = &'g Node<'a>> {
        let operands = node.operands.iter().map(|it| &self.nodes[it.0]);
        operands.filter(|it| it.shown == Shown::InPlace && it.types[0].bits() == 0)
    }

    /// The node whose glue holds this one right after it.
    pub fn glued_to(&self, node: &Node) -> Option<usize> {
        node.operands.iter().find(|&&operand| self.ty(operand).kind() == Kind::Glue).map(|it| it.0)
    }

    /// The name of the register that a copy reads or writes, such as `%3` or `$vgpr0`.
    pub fn register(&self, node: &Node) -> Option<&'a str> {
        self.leaf(node, |it| it == "Register").map(|it| it.detail)
    }

    /// The first operand whose operation `is_wanted` accepts.
    pub fn leaf(&self, node: &Node, is_wanted: impl Fn(&str) -> bool) -> Option<&Node<'a>> {
        node.operands.iter().map(|operand| &self.nodes[operand.0]).find(|leaf| is_wanted(leaf.operation))
    }

    /// The block that a branch goes to, as it is printed.
    pub fn branch_target(&self, node: &Node) -> Option<&'a str> {
        self.leaf(node, |it| it == "BasicBlock").map(|it| it.detail)
    }

    /// The condition code of a comparison, such as `setult`.
    pub fn condition(&self, node: &Node) -> Option<&'a str> {
        let mut leaves =
            node.operands.iter().map(|it| &self.nodes[it.0]).filter(|it| it.shown == Shown::InPlace);
        leaves.find(|leaf| leaf.operation.starts_with("set")).map(|leaf| leaf.operation)
    }

    /// The type in the `ValueType` operand of an assertion or a `sign_extend_inreg`.
    pub fn value_type(&self, node: &Node) -> Option<Result<Type, String>> {
        Some(tokens::ty(self.leaf(node, |it| it == "ValueType")?.detail.trim_start_matches(':')))
    }
}

pub(crate) fn name_of(node: &str) -> &str {
    node.split(':').next().unwrap_or_default().trim()
}

/// The first line that gives an earlier line's name to another node. A tree prints a node once for each user.
pub(crate) fn redefinition<'a>(lines: &[(usize, &'a str)]) -> Option<(usize, &'a str)> {
    let mut texts = HashMap::with_capacity(lines.len());
    let mut trimmed = lines.iter().map(|&(number, text)| (number, text.trim_start()));
    trimmed.find(|&(_, text)| *texts.entry(name_of(text)).or_insert(text) != text)
}
