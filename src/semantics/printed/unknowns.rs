//! What no graph of a block decides: its inputs, the memory that it finds, and the results of unknown nodes.
//!
//! Each is an uninterpreted function, with one variable for each list of arguments that it is applied to.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::dag::{Attr, Opcode};
use crate::semantics::terms::term::{Term, Terms};
use crate::support::bits::Word;

/// A solver is not given more laws than this, since it could not use them in time.
const MOST_LAWS: usize = 100_000;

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
    /// A result of which LLVM may know some bits that the log does not show.
    HiddenFacts,
    /// The address of a global.
    Symbol,
    /// What a call or an atomic gives, or leaves in memory.
    Outcome,
    /// Whether something happens that LLVM may have ruled out, such as that two pointers alias.
    Doubt,
}

impl Kind {
    /// The value that a function of this kind has in the plain reading of a log, if LLVM may know more of it than the log
    /// shows. Whatever it knows holds of that value, so only a difference that remains with it is a fault.
    pub fn plain_value(self, function: usize) -> Option<u128> {
        match self {
            Self::HiddenFacts | Self::Doubt => Some(0),
            // A global is well aligned, and apart from null and from the others.
            Self::Symbol => Some((function as u128 + 1) << 12),
            Self::Register | Self::Frame | Self::Choice | Self::Memory | Self::Result | Self::Outcome => None,
        }
    }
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
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct AssumedBits {
    pub zeros: u128,
    pub ones: u128,
    pub alike: u128,
}

impl AssumedBits {
    pub fn zeros(zeros: u128) -> Self {
        Self { zeros, ..Self::default() }
    }

    /// What a node asserts of its operand, if it is an assertion.
    pub fn of_assertion(opcode: Opcode, attr: Attr) -> Option<Self> {
        Some(match (opcode, attr) {
            (Opcode::AssertZext, Attr::From(from @ 1..=128)) => Self::zeros(!u128::all_ones(from)),
            (Opcode::AssertSext, Attr::From(from @ 1..=128)) => {
                Self { alike: u128::MAX << (from - 1), ..Self::default() }
            }
            (Opcode::AssertAlign, Attr::Int(align @ 1..)) => Self::zeros((align - 1).into()),
            _ => return None,
        })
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

    /// Whether these bits say all that `other` says of a term of this width.
    pub fn implies(self, other: Self, width: u32) -> bool {
        let lacks =
            other.zeros & !self.zeros | other.ones & !self.ones | other.alike & !(self.alike | self.zeros);
        lacks & u128::all_ones(width) == 0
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

    pub fn is_applied(&self, name: &str, width: u32) -> bool {
        self.table.borrow().by_name.contains_key(&(name.to_owned(), width))
    }

    /// How many functions have been applied so far, which is the number that the next one gets.
    pub fn count(&self) -> usize {
        self.table.borrow().functions.len()
    }

    /// Whether `term` is computed from a register or an unknown node whose function has the number `first`, or a
    /// higher one. What is loaded is not computed from its address.
    pub fn depends_on_input_since(&self, term: Term<'t>, first: usize) -> bool {
        let table = self.table.borrow();
        let mut applied =
            self.terms.cone([term.index], |_| false).into_iter().filter_map(|it| table.applications.get(&it));
        let is_input = |kind| matches!(kind, Kind::Register | Kind::Result | Kind::HiddenFacts);
        applied.any(|it| it.function >= first && is_input(table.functions[it.function].kind))
    }

    /// The value of a variable in the plain reading of the log, if that fixes it.
    pub fn plain_value(&self, index: u32) -> Option<u128> {
        let table = self.table.borrow();
        let function = table.applications.get(&index)?.function;
        let bits = table.assumed_of(index).fit(table.functions[function].kind.plain_value(function)?);
        Some(bits & u128::all_ones(self.term(index).width()))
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

    /// `goal`, and the condition that its variables have their values of the plain reading.
    pub fn in_plain_reading(&self, goal: Term<'t>) -> Term<'t> {
        let fixed = self.cone([goal.index], |_| false).into_iter().filter_map(|index| {
            let variable = self.term(index);
            Some(variable.equals(self.terms.unsigned(self.plain_value(index)?, variable.width())))
        });
        goal & self.terms.all(fixed)
    }

    /// The condition that each function which `goal` depends on gives equal results for equal arguments, unless it has
    /// too many parts.
    pub fn ackermann_constraints(&self, goal: Term<'t>) -> Option<Term<'t>> {
        let (cone, table) = (self.cone([goal.index], |_| false), self.table.borrow());
        // Applications to one base and different offsets have different arguments, so they need no law.
        let mut by_function = BTreeMap::<usize, BTreeMap<Option<u32>, Vec<_>>>::new();
        for (&index, application) in cone.iter().filter_map(|it| table.applications.get_key_value(it)) {
            let base = if let [only] = *application.arguments {
                Some(self.term(only).base_and_offset().0.index)
            } else {
                None
            };
            by_function
                .entry(application.function)
                .or_default()
                .entry(base)
                .or_default()
                .push((self.term(index), application));
        }
        let mut laws = Vec::new();
        for by_base in by_function.values() {
            let mut earlier: Vec<&(Term, &Application)> = Vec::new();
            for (base, applications) in by_base {
                for (at, (result, application)) in applications.iter().enumerate() {
                    let alike = applications[..at].iter().take_while(|_| base.is_none());
                    for (other_result, other) in earlier.iter().copied().chain(alike) {
                        let pairs = application.arguments.iter().zip(&other.arguments);
                        let are_equal =
                            self.terms.all(pairs.map(|(&a, &b)| self.term(a).equals(self.term(b))));
                        laws.push(!are_equal | result.equals(*other_result));
                    }
                    (laws.len() <= MOST_LAWS).then_some(())?;
                }
                earlier.extend(applications);
            }
        }
        Some(self.terms.all(laws))
    }
}
