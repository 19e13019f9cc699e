//! One token of a later stage of a real log is changed. The log must then no longer pass, unless [`HARMLESS`] says why it
//! may. That list knows only the text, so the checker is not its own judge.

use std::collections::{BTreeMap, BTreeSet};

use bitdag::Solver;
use bitdag::report::Conclusion;
use fastrand::Rng;
use rstest::rstest;

use crate::stages::{check, z3};

const EFFECTS: &str = include_str!("../data/logs/effects.log");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Operand,
    Constant,
    Symbol,
    Flag,
    Type,
    Size,
    Space,
    Ordering,
    Chain,
    Glue,
    Assertion,
}

/// A node's line: `t5: i32,ch = load<...> t0, t4`.
#[derive(Clone)]
struct Node {
    text: String,
}

impl Node {
    fn name(&self) -> &str {
        self.text.trim_start().split(':').next().unwrap()
    }

    fn types(&self) -> Vec<&str> {
        self.text.split_whitespace().nth(1).unwrap().split(',').collect()
    }

    fn operation(&self) -> &str {
        self.text.split_whitespace().nth(3).unwrap().split('<').next().unwrap()
    }

    /// Each operand that is another node: where it stands, its name and its result.
    fn uses(&self) -> Vec<(usize, &str, usize)> {
        let words = self.text.match_indices(" t").filter(|it| it.0 > self.text.find('=').unwrap());
        let words = words.map(|(at, _)| (at + 1, self.text[at + 1..].split([',', ' ']).next().unwrap()));
        let uses = words.map(|(at, word)| (at, word.split_once(':').unwrap_or((word, "0"))));
        let uses = uses.filter(|(_, (name, _))| name[1..].parse::<u32>().is_ok());
        uses.map(|(at, (name, result))| (at, name, result.parse().unwrap())).collect()
    }

    /// The text after `key`, up to the end of its item.
    fn item(&self, key: &str) -> Option<&str> {
        self.text.split_once(key)?.1.split([',', ')', ' ']).next()
    }
}

#[derive(Clone)]
struct Graph(BTreeMap<String, Node>);

impl Graph {
    /// The nodes that `name` depends on.
    fn below(&self, name: &str) -> BTreeSet<&str> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![&self.0[name]]);
        while let Some(node) = waiting.pop() {
            waiting.extend(node.uses().into_iter().filter(|it| found.insert(it.1)).map(|it| &self.0[it.1]));
        }
        found
    }
}

struct Mutant {
    kind: Kind,
    /// The token, and what takes its place.
    change: [String; 2],
    at: usize,
    node: Node,
    graphs: [Graph; 2],
    root: String,
}

/// Each way to change one token of a node: its kind, where it starts, and the old and the new text.
fn changes(node: &Node, graph: &Graph, rng: &mut Rng) -> Vec<(Kind, usize, String, String)> {
    let (text, mut all) = (&node.text, Vec::new());
    let spelled = |name: &str, result| if result == 0 { name.to_owned() } else { format!("{name}:{result}") };
    for (at, name, result) in node.uses() {
        let (ty, old) = (graph.0[name].types()[result], spelled(name, result));
        let alike = graph.0.values().filter(|it| it.name() != name);
        let alike: Vec<_> = alike
            .filter_map(|it| Some(spelled(it.name(), it.types().iter().position(|&it| it == ty)?)))
            .collect();
        match ty {
            "glue" => all.push((Kind::Glue, at - 2, format!(", {old}"), String::new())),
            _ => all.extend(
                rng.choice(alike)
                    .map(|new| (if ty == "ch" { Kind::Chain } else { Kind::Operand }, at, old, new)),
            ),
        }
    }
    let mut after = |kind, key: &str, new: &mut dyn FnMut(&str) -> Option<String>| {
        for (at, _) in text.match_indices(key) {
            let rest = &text[at + key.len()..];
            let old = &rest[..rest.find([' ', ',', ')', '<', '>', ':']).unwrap_or(rest.len())];
            all.extend(
                new(old).filter(|new| new != old).map(|new| (kind, at + key.len(), old.to_owned(), new)),
            );
        }
    };
    let plus = |more: i64| move |old: &str| Some((old.parse::<i64>().ok()? + more).to_string());
    let mut one_of = |words: &[&str]| Some(rng.choice(words).unwrap().to_string());
    for ty in ["i16<", "i32<", "i64<"] {
        after(Kind::Constant, ty, &mut plus(1));
    }
    for mark in ["@", "%ir.", "$", "32 %", "64 %", "BasicBlock:ch<"] {
        after(Kind::Symbol, mark, &mut |old| Some(format!("{old}9")));
    }
    after(Kind::Flag, " = ", &mut |old| {
        let flag = one_of(&["nuw", "nsw", "exact", "disjoint", "nneg", "nnan", "inbounds", "samesign"])?;
        (!text.contains(&flag) && text.contains(&format!("= {old} "))).then(|| format!("{old} {flag}"))
    });
    for key in [": ", "Register:", "Constant:", "poison:", " from ", " to "] {
        let is_type = |old: &str| old.ends_with(['8', '6', '2', '4']) && old.starts_with(['i', 'f', 'v']);
        after(Kind::Type, key, &mut |old| {
            one_of(&["i16", "i32", "f32", "i64", "v2i32"]).filter(|_| is_type(old))
        });
    }
    after(Kind::Size, " (s", &mut plus(8));
    after(Kind::Space, ", addrspace ", &mut |_| one_of(&["1", "3", "4", "5"]));
    after(Kind::Ordering, "<(", &mut |old| {
        Some(if old == "volatile" { String::new() } else { format!("volatile {old}") })
    });
    for key in ["store ", "load "] {
        after(Kind::Ordering, key, &mut |old| {
            ["seq_cst", "monotonic"].contains(&old).then(|| "acquire".to_owned())
        });
    }
    after(Kind::Assertion, "ValueType:ch:i", &mut |old| plus(-1)(old).filter(|_| text.contains("Assert")));
    all
}

fn has_effect(node: &Node) -> bool {
    let only_links = ["EntryToken", "TokenFactor", "CopyFromReg", "merge_values"].contains(&node.operation());
    node.types().contains(&"ch") && !only_links
}

/// Whether two nodes with chains may run in either order.
fn commute(a: &Node, b: &Node) -> bool {
    let is_plain = |it: &Node| ["load", "store"].contains(&it.operation()) && !it.text.contains("volatile");
    let is_free =
        |it: &Node| it.text.contains("invariant") || it.operation() == "CopyToReg" && it.text.contains(" %");
    let pointer = |it: &Node| it.item("into ").or(it.item(") from ")).map(str::to_owned);
    let are_pieces = pointer(a) == pointer(b) && a.item(" + ") != b.item(" + ");
    is_free(a)
        || is_free(b)
        || is_plain(a) && is_plain(b) && (are_pieces || [a, b].iter().all(|it| it.operation() == "load"))
}

fn keeps_order(Mutant { graphs: [old, new], root, .. }: &Mutant) -> bool {
    let live = new.below(root);
    old.0.values().filter(|it| has_effect(it)).all(|later| {
        let kept = new.below(later.name());
        let is_live = live.contains(later.name()) || later.name() == root;
        let lost = old.below(later.name()).into_iter().filter(|it| !kept.contains(it)).map(|it| &old.0[it]);
        (is_live || later.text.contains("invariant"))
            && lost.filter(|it| has_effect(it)).all(|earlier| commute(earlier, later))
    })
}

impl Mutant {
    /// The item of the list of operands in which the change lies, up to the change.
    fn item(&self) -> &str {
        self.node.text[..self.at].rsplit(' ').next().unwrap()
    }

    fn users(&self) -> impl Iterator<Item = &Node> {
        let is_value = |&(_, name, result): &(usize, &str, usize)| (name, result) == (self.node.name(), 0);
        self.graphs[1].0.values().filter(move |it| it.uses().iter().any(is_value))
    }
}

type Reason = (&'static str, fn(&Mutant) -> bool);

/// The changes that may pass, each with its reason.
const HARMLESS: [Reason; 5] = [
    ("an intrinsic's name is printed from its number, and is what is read", |it| {
        let is_first = it.node.text[..it.at].matches("Constant:").count() == 1;
        it.node.operation().starts_with("llvm.") && is_first && it.item().starts_with("TargetConstant:")
    }),
    ("the chain still orders all that may not be swapped", |it| it.kind == Kind::Chain && keeps_order(it)),
    ("an assertion has the value of its operand", |it| {
        let asserted = |name: &String| {
            it.graphs[0]
                .0
                .get(name)
                .filter(|it| it.operation().starts_with("Assert"))
                .map(|it| it.uses()[0].1)
        };
        let [old, new] = &it.change;
        it.kind == Kind::Operand && (asserted(old) == Some(new) || asserted(new) == Some(old))
    }),
    ("a shift amount, an index or a buffer's offset is only a number, whatever its type", |it| {
        let takes_number =
            ["shl", "srl", "sra", "extract_vector_elt", "extract_element"].contains(&it.node.operation());
        it.kind == Kind::Type
            && (takes_number || it.node.operation().contains("BUFFER"))
            && it.item().ends_with("Constant:")
    }),
    ("bits that are only cast or stored are the same in any type of their size", |it| {
        it.kind == Kind::Type
            && it.item().is_empty()
            && it.users().all(|user| ["bitcast", "store", "AtomicSwap"].contains(&user.operation()))
    }),
];

/// The lines of each function of the log.
fn functions() -> Vec<Vec<&'static str>> {
    let lines: Vec<_> = EFFECTS.lines().collect();
    lines.chunk_by(|_, next| !next.starts_with("Initial selection DAG: %bb.0")).map(<[_]>::to_vec).collect()
}

/// The lines of the nodes of each stage that is not the first of its block.
fn later_stages(lines: &[&str]) -> Vec<std::ops::Range<usize>> {
    let starts = (0..lines.len())
        .filter(|&at| lines[at].contains(" selection DAG: ") && !lines[at].starts_with("Initial"));
    starts
        .map(|at| at + 2..at + 2 + lines[at + 2..].iter().take_while(|line| !line.is_empty()).count())
        .collect()
}

fn passes(lines: &[&str], solver: Option<&Solver>) -> bool {
    check(&lines.join("\n"), solver).conclusion() == Conclusion::Holds
}

/// Only a solver finds the few inputs on which some changes show, such as an `nsw` on an address.
#[rstest]
#[case::sampled(1, 55, None)]
#[ignore = "needs z3; CI runs it"]
#[case::proved(2, 770, Some(z3()))]
fn no_changed_token_passes(#[case] seed: u64, #[case] count: usize, #[case] solver: Option<Solver>) {
    let (mut rng, functions, mut by_kind) = (Rng::with_seed(seed), functions(), BTreeMap::<_, Vec<_>>::new());
    for lines in &functions {
        assert!(passes(lines, None), "{}", lines[0]);
        for stage in later_stages(lines) {
            let nodes = lines[stage.clone()].iter().map(|&text| Node { text: text.to_owned() });
            let graph =
                std::rc::Rc::new(Graph(nodes.clone().map(|node| (node.name().to_owned(), node)).collect()));
            let root = nodes.clone().next_back().unwrap().name().to_owned();
            for (line, node) in stage.zip(nodes) {
                for change in changes(&node, &graph, &mut rng) {
                    by_kind.entry(change.0).or_default().push((
                        lines,
                        line,
                        graph.clone(),
                        root.clone(),
                        change,
                    ));
                }
            }
        }
    }
    assert_eq!(by_kind.len(), 11);
    let mut survivors = Vec::new();
    for sites in by_kind.values().cycle().take(count) {
        let (lines, line, graph, root, (kind, at, old, new)) = rng.choice(sites).unwrap().clone();
        let node = Node { text: format!("{}{new}{}", &lines[line][..at], &lines[line][at + old.len()..]) };
        let mut changed = lines.clone();
        changed[line] = &node.text;
        if passes(&changed, None) {
            let mut graphs = [Graph::clone(&graph), Graph::clone(&graph)];
            graphs[1].0.insert(node.name().to_owned(), node.clone());
            let mutant = Mutant { kind, change: [old, new], at, node: node.clone(), graphs, root };
            if !HARMLESS.iter().any(|(_, is_such)| is_such(&mutant)) && passes(&changed, solver.as_ref()) {
                survivors.push(format!(
                    "{kind:?} {:?} in {} {line}: {}",
                    mutant.change,
                    lines[0],
                    node.text.trim()
                ));
            }
        }
    }
    assert!(survivors.is_empty(), "{}", survivors.join("\n"));
}
