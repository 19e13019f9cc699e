//! One stage's nodes just as they are printed, since a fold might hide the fault.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::checks::log::line::{self, Item};
use crate::checks::log::tokens;
use crate::dag::{Flags, Type};

/// A node, by its index in the graph, and one of its results.
pub(super) type Use = (usize, usize);

pub(super) struct Node<'a> {
    /// `t5`, or the whole text of an operand that is written in place.
    pub name: &'a str,
    pub text: &'a str,
    pub line: usize,
    pub operation: &'a str,
    /// What follows the operation, but for operands: `4` of a constant, or `%1` of a register.
    pub detail: &'a str,
    pub flags: Flags,
    pub types: SmallVec<[Type; 2]>,
    pub operands: SmallVec<[Use; 4]>,
}

/// Operands come before their users.
#[derive(Default)]
pub(super) struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    by_name: FxHashMap<&'a str, usize>,
}

/// Why a graph cannot be read, as the summary says it.
pub(super) const PARTIAL: &str = "(part of a graph)";
const UNREADABLE: &str = "(a line that cannot be read)";

impl<'a> Graph<'a> {
    /// The nodes that `roots` need. Of two lines with one name, the first counts.
    pub fn new(lines: &[(usize, &'a str)], roots: &[&'a str]) -> Result<Self, &'static str> {
        let mut texts = FxHashMap::default();
        for &(number, text) in lines {
            texts.entry(name_of(text)).or_insert((number, text));
        }
        let mut graph = Self::default();
        let mut waiting: Vec<_> = roots.iter().rev().map(|&name| (name, None)).collect();
        while let Some((name, opened)) = waiting.pop() {
            if let Some((line, text, number)) = opened {
                graph.add(&line, text, number).ok_or(UNREADABLE)?;
            } else if !graph.by_name.contains_key(name) {
                let (number, text) = texts.remove(name).ok_or(PARTIAL)?;
                let line = line::parse(text).ok().flatten().ok_or(UNREADABLE)?;
                let operands = line.operands.clone();
                waiting.push((name, Some((line, text, number))));
                waiting.extend(operands.iter().rev().filter_map(|item| match item {
                    Item::Named(name, _) => Some((*name, None)),
                    _ => None,
                }));
            }
        }
        Ok(graph)
    }

    fn add(&mut self, line: &line::Line<'a>, text: &'a str, number: usize) -> Option<()> {
        let (mut detail, mut operands) = (line.detail, SmallVec::new());
        for &item in &line.operands {
            match item {
                Item::Named(name, result)
                    if (result as usize) < self.nodes[self.by_name[name]].types.len() =>
                {
                    operands.push((self.by_name[name], result as usize));
                }
                Item::Named(..) => return None,
                Item::Leaf { text, operation, ty, rest } => {
                    let (types, flags) = (SmallVec::from_slice(&[tokens::ty(ty).ok()?]), Flags::empty());
                    let detail = rest.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(rest);
                    let operands_of_leaf = SmallVec::new();
                    let leaf = Node {
                        name: text,
                        text,
                        line: number,
                        operation,
                        detail,
                        flags,
                        types,
                        operands: operands_of_leaf,
                    };
                    operands.push((self.push(leaf), 0));
                }
                Item::Other(text) if detail.is_empty() => detail = text,
                Item::Other(_) => {}
            }
        }
        let types = line.types.split(',').map(|ty| tokens::ty(ty.trim()).ok()).collect::<Option<_>>()?;
        let line::Line { name, operation, flags, .. } = *line;
        self.push(Node { name, text, line: number, operation, detail, flags, types, operands });
        Some(())
    }

    fn push(&mut self, node: Node<'a>) -> usize {
        *self.by_name.entry(node.name).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn ty(&self, (node, result): Use) -> Type {
        self.nodes[node].types[result]
    }

    /// The operands that have bits.
    pub fn values<'g>(&'g self, node: &'g Node) -> impl Iterator<Item = Use> + 'g {
        // An intrinsic's number is in its name.
        let values = node.operands.iter().copied().filter(|&operand| self.ty(operand).bits() > 0);
        values.skip(node.operation.starts_with("llvm.").into())
    }

    /// The first operand with such an operation.
    pub fn leaf(&self, node: &Node, is_wanted: impl Fn(&str) -> bool) -> Option<&Node<'a>> {
        node.operands.iter().map(|operand| &self.nodes[operand.0]).find(|leaf| is_wanted(leaf.operation))
    }
}

pub(super) fn name_of(node: &str) -> &str {
    node.split(':').next().unwrap_or_default()
}
