//! What no graph of a block decides: its inputs, the memory that it finds, and the results of unknown nodes.
//!
//! Each is a function of some terms, and stands as a variable for each list of arguments.

use std::cell::RefCell;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::semantics::terms::term::{Term, Terms};
use crate::support::bits::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Register,
    /// The address of a stack object.
    Frame,
    /// Of the bits that a graph leaves open.
    Choice,
    /// The byte at an address, before the block has written it.
    Memory,
    /// The result of an unknown node.
    Result,
    /// The same, where LLVM may know more about it than the log shows.
    Doubted,
}

pub(crate) struct Function {
    /// What a reader would call it.
    pub label: String,
    pub kind: Kind,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Application {
    pub function: usize,
    pub arguments: SmallVec<[u32; 2]>,
}

/// Masks of the bits that are taken to be zero, one, or all alike.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pin {
    pub zeros: u128,
    pub ones: u128,
    pub alike: u128,
}

impl Pin {
    pub fn zeros(zeros: u128) -> Self {
        Self { zeros, ..Self::default() }
    }

    pub fn holds(self, term: Term) -> Term {
        let masked = |mask| term & term.terms.unsigned(mask, term.width());
        let is_set = |mask| masked(mask).equals(term.terms.unsigned(mask, term.width()));
        masked(self.zeros).is_zero() & is_set(self.ones) & (masked(self.alike).is_zero() | is_set(self.alike))
    }

    /// The nearest bits that it holds of. The lowest of those that are alike decides for the others.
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
    /// By the index of the variable, as are the pins.
    pub applications: HashMap<u32, Application>,
    /// They let a search draw values that pass the graphs' assertions.
    pub pins: HashMap<u32, Pin>,
}

pub(crate) struct Unknowns<'t> {
    pub terms: &'t Terms,
    pub table: RefCell<Table>,
}

impl<'t> Unknowns<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        Self { terms, table: RefCell::default() }
    }

    /// `name` tells the function from all others with `width` bits.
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

    /// Passes a pin on to the variables whose bits the term just moves.
    pub fn pin(&self, term: Term<'t>, pin: Pin) {
        let mut waiting = vec![(term, pin)];
        while let Some((term, pin)) = waiting.pop() {
            let pin = pin.map(|mask| mask & u128::all_ones(term.width()));
            if self.kind(term.index).is_some() {
                let pins = &mut self.table.borrow_mut().pins;
                let Pin { zeros, ones, alike } = pins.entry(term.index).or_default();
                (*zeros, *ones, *alike) = (*zeros | pin.zeros, *ones | pin.ones, *alike | pin.alike);
            } else if let Some((high, low)) = term.as_halves() {
                waiting.extend([(low, pin), (high, pin.map(|mask| mask >> low.width()))]);
            } else if let Some((whole, start)) = term.as_field() {
                waiting.push((whole, pin.map(|mask| mask << start)));
            }
        }
    }

    /// The terms that `roots` are made of, with the arguments of unknown functions, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = u32>, is_known: impl Fn(u32) -> bool) -> Vec<u32> {
        let (terms, table) = (self.terms.0.borrow(), self.table.borrow());
        let (mut waiting, mut seen) = (Vec::from_iter(roots), HashSet::new());
        while let Some(index) = waiting.pop() {
            if !is_known(index) && seen.insert(index) {
                waiting.extend(&terms.definitions[index as usize].operands);
                waiting.extend(table.applications.get(&index).into_iter().flat_map(|it| &it.arguments));
            }
        }
        let mut cone = Vec::from_iter(seen);
        cone.sort_unstable();
        cone
    }

    /// That each function which `goal` depends on gives equal results for equal arguments.
    pub fn are_functions(&self, goal: Term<'t>) -> Term<'t> {
        let cone = self.cone([goal.index], |_| false);
        let applications: Vec<_> = {
            let table = self.table.borrow();
            cone.iter()
                .filter_map(|&index| Some((self.term(index), table.applications.get(&index)?.clone())))
                .collect()
        };
        let mut laws = Vec::new();
        for (at, (result, application)) in applications.iter().enumerate() {
            for (other_result, other) in
                applications[..at].iter().filter(|it| it.1.function == application.function)
            {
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
