//! SMT-LIB: the script that asks whether a term can be true, and the solver's reply.

use std::cell::RefCell;
use std::fmt::Write;

use hashbrown::HashMap;

use super::term::{Definition, Op, Table, Term};
use crate::report::text::Plain;
use crate::support::bits::Word;
use crate::{Error, Result};

/// A value for each term. A variable that the solver did not set is zero.
#[derive(Debug, Default)]
pub(crate) struct Model {
    values: RefCell<HashMap<u32, u128>>,
}

impl Model {
    #[cfg(test)]
    pub fn of<'t>(values: impl IntoIterator<Item = (Term<'t>, u128)>) -> Self {
        Self { values: RefCell::new(values.into_iter().map(|(term, bits)| (term.index, bits)).collect()) }
    }

    pub fn value(&self, term: Term) -> u128 {
        let (table, values) = (term.terms.0.borrow(), &mut *self.values.borrow_mut());
        for index in term.terms.cone([term.index], |index| values.contains_key(&index)) {
            let bits = table.compute(&table.definitions[index as usize], |operand| values[&operand]);
            values.insert(index, bits);
        }
        values[&term.index]
    }

    pub fn holds(&self, term: Term) -> bool {
        self.value(term) == 1
    }
}

const LOGIC: &str = "(set-logic QF_BV)\n";

/// A script that stands alone, and asks whether `goal` can be true.
pub(crate) fn script(goal: Term) -> String {
    LOGIC.to_owned() + &question(goal).0
}

/// As [`script`], but it also asks for the values of the goal's variables.
pub(crate) fn script_for_model(goal: Term) -> String {
    let (question, variables) = question(goal);
    let values =
        if variables.is_empty() { String::new() } else { format!("(get-value ({}))\n", variables.join(" ")) };
    format!("(set-option :produce-models true)\n{LOGIC}{question}{values}")
}

/// A script that asks about each goal in turn, each in a scope of its own.
pub(crate) fn script_with_scopes(goals: &[Term]) -> String {
    let questions = goals.iter().map(|&goal| format!("(push 1)\n{}(pop 1)\n", question(goal).0));
    LOGIC.to_owned() + &String::from_iter(questions)
}

/// The same for a solver that has no `push` unless it is given a flag. z3 takes thirty times as long over this one.
pub(crate) fn script_with_resets(goals: &[Term]) -> String {
    Vec::from_iter(goals.iter().map(|&goal| script(goal))).join("(reset)\n")
}

/// The commands up to `check-sat`, and the variables that they declare.
fn question(goal: Term) -> (String, Vec<String>) {
    let (table, mut text) = (goal.terms.0.borrow(), String::new());
    // Terms are bound with nested `let`s, since z3 takes quadratic time over as many `define-fun`s.
    let (mut variables, mut bindings) = (Vec::new(), Vec::new());
    for index in goal.terms.cone([goal.index], |_| false) {
        match &table.definitions[index as usize] {
            Definition { op: Op::Constant(_), .. } => {}
            &Definition { op: Op::Variable(number), width, .. } => {
                let sort = if width == 1 { "Bool".to_owned() } else { format!("(_ BitVec {width})") };
                let meaning = Plain(&table.names[number as usize]);
                let _ = writeln!(text, "(declare-const v{index} {sort}) ; {meaning}");
                variables.push(format!("v{index}"));
            }
            definition => bindings.push(format!("  (let ((t{index} {}))\n", expression(&table, definition))),
        }
    }
    let (ends, goal) = (")".repeat(bindings.len()), name(&table, goal.index));
    let _ = writeln!(text, "(assert\n{}  {goal}{ends})\n(check-sat)", bindings.concat());
    (text, variables)
}

fn name(table: &Table, index: u32) -> String {
    match table.definitions[index as usize] {
        Definition { op: Op::Constant(bits), width: 1, .. } => (bits == 1).to_string(),
        Definition { op: Op::Constant(bits), width, .. } => format!("(_ bv{bits} {width})"),
        Definition { op: Op::Variable(_), .. } => format!("v{index}"),
        _ => format!("t{index}"),
    }
}

/// Terms of one bit have the sort `Bool`, so they are converted where they meet bit-vectors.
fn expression(table: &Table, Definition { op, width, operands }: &Definition) -> String {
    let width_of = |index: u32| table.definitions[index as usize].width;
    let (function, on_truth_values) = match *op {
        Op::Equal => ("=".to_owned(), true),
        Op::Ite => ("ite".to_owned(), true),
        Op::Not | Op::And | Op::Or | Op::Xor if *width == 1 => (format!("{op:?}").to_lowercase(), true),
        Op::Concat => ("concat".to_owned(), false),
        Op::Extract(start) => (format!("(_ extract {} {start})", start + width - 1), false),
        Op::SignExtend => (format!("(_ sign_extend {})", width - width_of(operands[0])), false),
        _ => (format!("bv{op:?}").to_lowercase(), false),
    };
    let arguments = operands.iter().map(|&index| match name(table, index) {
        name if width_of(index) == 1 && !on_truth_values => format!("(ite {name} #b1 #b0)"),
        name => name,
    });
    let call = format!("({function} {})", arguments.collect::<Vec<_>>().join(" "));
    if *width == 1 && !on_truth_values && *op != Op::Ult { format!("(= {call} #b1)") } else { call }
}

/// Whether a term can be true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Unsat,
    Sat,
    Unknown,
}

fn words(printed: &str) -> impl Iterator<Item = &str> {
    let words = printed.split(|it: char| it.is_whitespace() || "()".contains(it));
    words.filter(|word| !matches!(*word, "" | "success" | "_"))
}

fn answer_in(word: &str) -> Option<Answer> {
    match word {
        "unsat" => Some(Answer::Unsat),
        "sat" => Some(Answer::Sat),
        "unknown" | "timeout" => Some(Answer::Unknown),
        _ => None,
    }
}

/// The answers to several questions, as far as the solver got. Anything else that it has printed is an error.
pub(crate) fn answers(printed: &str) -> Result<Vec<Answer>> {
    let answers: Vec<_> = words(printed).map_while(answer_in).collect();
    let rest = printed.lines().find(|line| words(line).any(|word| answer_in(word).is_none()));
    rest.map_or(Ok(answers), |line| Err(unreadable(line)))
}

/// The answer to one question. A solver that is stopped has printed nothing.
pub(crate) fn answer(printed: &str) -> Result<Answer> {
    let if_stopped = printed.trim().is_empty().then_some(Answer::Unknown);
    words(printed).next().and_then(answer_in).or(if_stopped).ok_or_else(|| unreadable(printed))
}

fn unreadable(printed: &str) -> Error {
    let start = printed.trim();
    let start = Plain(&start[..start.floor_char_boundary(200)]);
    Error::new(format!("the solver's reply is not SMT-LIB's: '{start}'"))
}

/// The values that follow `sat`, which must make `goal` true.
pub(crate) fn model(printed: &str, goal: Term) -> Result<Model> {
    let mut words = words(printed);
    let (table, mut values) = (goal.terms.0.borrow(), HashMap::new());
    while let Some(word) = words.next() {
        let Some(index) = word.strip_prefix('v').and_then(|digits| digits.parse::<u32>().ok()) else {
            continue;
        };
        let variable = table.definitions.get(index as usize).filter(|it| matches!(it.op, Op::Variable(_)));
        let (variable, bits) =
            variable.zip(words.next().and_then(number)).ok_or_else(|| unreadable(printed))?;
        values.insert(index, bits & u128::all_ones(variable.width));
    }
    let model = Model { values: RefCell::new(values) };
    model
        .holds(goal)
        .then_some(model)
        .ok_or_else(|| Error::new("the solver says sat, and its values do not satisfy the query"))
}

fn number(word: &str) -> Option<u128> {
    match word.split_at_checked(2)? {
        ("#x", digits) => u128::from_str_radix(digits, 16).ok(),
        ("#b", digits) => u128::from_str_radix(digits, 2).ok(),
        ("bv", digits) => digits.parse().ok(),
        _ => word.parse::<bool>().ok().map(u128::from),
    }
}
