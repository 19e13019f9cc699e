//! What no graph of a block decides: its inputs, the memory that it finds, and the results of unknown nodes.
//!
//! Each is an uninterpreted function, with one variable for each list of arguments that it is applied to.

use std::cell::RefCell;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::semantics::terms::term::{Term, Terms};
use crate::support::bits::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Register,
    /// The address of a stack object.
    Frame,
    /// The arbitrary bits of an `undef`, an `any_extend` or a frozen poison.
    Choice,
    /// The byte at an address, before the block has written it.
    Memory,
    /// The result of a node whose meaning is not known.
    Result,
    /// A result of which LLVM may know some bits that the log does not show, as of a load with `!range`.
    HiddenFacts,
}

pub(crate) struct Function {
    /// The name under which reports show the function.
    pub label: String,
    pub kind: Kind,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Application {
    pub function: usize,
    pub arguments: SmallVec<[u32; 2]>,
}

/// Masks of a term's bits that are assumed to be zero, to be one, or to equal each other.
#[derive(Clone, Copy, Default)]
pub(crate) struct AssumedBits {
    pub zeros: u128,
    pub ones: u128,
    pub alike: u128,
}

impl AssumedBits {
    pub fn zeros(zeros: u128) -> Self {
        Self { zeros, ..Self::default() }
    }

    pub fn holds(self, term: Term) -> Term {
        let masked = |mask| term & term.terms.unsigned(mask, term.width());
        let is_set = |mask| masked(mask).equals(term.terms.unsigned(mask, term.width()));
        masked(self.zeros).is_zero() & is_set(self.ones) & (masked(self.alike).is_zero() | is_set(self.alike))
    }

    /// Changes `bits` to meet the assumption. The lowest of the bits that must be alike decides for the others.
    pub fn fit(self, bits: u128) -> u128 {
        let is_set = bits & self.alike & self.alike.wrapping_neg() != 0 && self.alike & self.zeros == 0;
        (if is_set { bits | self.alike } else { bits & !self.alike }) & !self.zeros | self.ones
    }

    fn map(self, change: impl Fn(u128) -> u128) -> Self {
        Self { zeros: change(self.zeros), ones: change(self.ones), alike: change(self.alike) }
    }
}

#[derive(Default)]
pub(crate) struct Table {
    pub functions: Vec<Function>,
    by_name: HashMap<(String, u32), usize>,
    variables: HashMap<Application, u32>,
    /// The application that each variable stands for, by the variable's index.
    pub applications: HashMap<u32, Application>,
    /// What is assumed of each variable, so that a search can draw values that pass the graphs' assertions.
    pub assumed: HashMap<u32, AssumedBits>,
}

impl Table {
    pub fn assumed_of(&self, variable: u32) -> AssumedBits {
        self.assumed.get(&variable).copied().unwrap_or_default()
    }
}

pub(crate) struct Unknowns<'t> {
    pub terms: &'t Terms,
    pub table: RefCell<Table>,
}

impl<'t> Unknowns<'t> {
    /// The variable for a function applied to `arguments`. `name` and `width` together identify the function.
    pub fn apply(
        &self,
        kind: Kind,
        label: &str,
        name: String,
        arguments: &[Term<'t>],
        width: u32,
    ) -> Term<'t> {
        let Table { functions, by_name, variables, applications, .. } = &mut *self.table.borrow_mut();
        let function = *by_name.entry((name, width)).or_insert_with(|| {
            functions.push(Function { label: label.to_owned(), kind });
            functions.len() - 1
        });
        let application = Application { function, arguments: arguments.iter().map(|it| it.index).collect() };
        let index = *variables.entry(application).or_insert_with_key(|application| {
            let variable = self.terms.variable(width, label.to_owned());
            applications.insert(variable.index, application.clone());
            variable.index
        });
        self.term(index)
    }

    pub fn term(&self, index: u32) -> Term<'t> {
        Term { terms: self.terms, index }
    }

    pub fn kind(&self, index: u32) -> Option<Kind> {
        let table = self.table.borrow();
        table.applications.get(&index).map(|it| table.functions[it.function].kind)
    }

    pub fn label(&self, index: u32) -> String {
        let table = self.table.borrow();
        table.functions[table.applications[&index].function].label.clone()
    }

    /// Records an assumption for the variables that `term` is made of, as far as it only extracts and concatenates
    /// them.
    pub fn assume(&self, term: Term<'t>, assumed: AssumedBits) {
        let mut waiting = vec![(term, assumed)];
        while let Some((term, assumed)) = waiting.pop() {
            let assumed = assumed.map(|mask| mask & u128::all_ones(term.width()));
            if self.kind(term.index).is_some() {
                let mut table = self.table.borrow_mut();
                let all = table.assumed.entry(term.index).or_default();
                all.zeros |= assumed.zeros;
                all.ones |= assumed.ones;
                all.alike |= assumed.alike;
            } else if let Some((high, low)) = term.as_halves() {
                waiting.extend([(low, assumed), (high, assumed.map(|mask| mask >> low.width()))]);
            } else if let Some((whole, start)) = term.as_field() {
                waiting.push((whole, assumed.map(|mask| mask << start)));
            }
        }
    }

    /// The terms that `roots` are made of, with the arguments of unknown functions, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = u32>, is_known: impl Fn(u32) -> bool) -> Vec<u32> {
        let applications = &self.table.borrow().applications;
        let arguments = |index| applications.get(&index).map_or(&[][..], |it| &it.arguments);
        self.terms.cone_with(roots, is_known, arguments)
    }

    /// The condition that each function which `goal` depends on gives equal results for equal arguments.
    pub fn ackermann_constraints(&self, goal: Term<'t>) -> Term<'t> {
        let (cone, table) = (self.cone([goal.index], |_| false), self.table.borrow());
        let applications: Vec<_> = cone
            .iter()
            .filter_map(|&index| Some((self.term(index), table.applications.get(&index)?)))
            .collect();
        let mut laws = Vec::new();
        for (at, (result, application)) in applications.iter().enumerate() {
            let earlier = applications[..at].iter().filter(|it| it.1.function == application.function);
            for (other_result, other) in earlier {
                let pairs = application.arguments.iter().zip(&other.arguments);
                let are_equal = pairs.map(|(&a, &b)| {
                    let [(a, a_offset), (b, b_offset)] = [a, b].map(|it| self.term(it).base_and_offset());
                    if a == b { a_offset.equals(b_offset) } else { (a + a_offset).equals(b + b_offset) }
                });
                laws.push(!self.terms.all(are_equal) | result.equals(*other_result));
            }
        }
        self.terms.all(laws)
    }
}
