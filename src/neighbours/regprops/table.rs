//! The table, as text and as JSON.

use std::fmt;

use serde::Serialize;

use super::input::Description;
use crate::Fault;
use crate::report::json::Schema;
use crate::targets::simple_types::{F64, I128, SimpleType};
use crate::targets::type_actions::{self, Action, Legality, Preference};

/// How every simple type is legalised. It prints one [`Row`] a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Table {
    schema: Schema,
    /// The 157 simple types, in LLVM's order.
    pub types: Vec<Row>,
    /// `register-info-not-constructed`, if the member order has that fault.
    pub faults: Vec<Fault>,
}

/// One type's legalisation. It prints as `TYPE ACTION TRANSFORM_TO REGISTER_TYPE COUNT`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// The type, as LLVM spells it.
    #[serde(rename = "type")]
    pub ty: String,
    /// The first step of its legalisation.
    pub action: Action,
    /// The type that this step leads to.
    pub transform_to: String,
    /// The type of the registers that hold it in the end.
    pub register_type: String,
    /// How many such registers it takes.
    pub count: u32,
    /// The class that stands for a legal type in register pressure. `None` if the table has a fault.
    pub representative: Option<String>,
}

impl Table {
    pub(super) fn new(target: &Description, fault: Option<Fault>) -> Self {
        let row = |&ty: &SimpleType| {
            let (action, transform_to, register_type, count) = legalise(target, ty);
            let representative = target.representative(ty).filter(|_| fault.is_none()).map(str::to_owned);
            let register_type = register_type.to_string();
            Row { ty: ty.to_string(), action, transform_to, register_type, count, representative }
        };
        Self {
            schema: Schema,
            types: SimpleType::all().iter().map(row).collect(),
            faults: Vec::from_iter(fault),
        }
    }
}

fn legalise(target: &Description, simple: SimpleType) -> (Action, String, SimpleType, u32) {
    let ty = match simple {
        _ if target.representative(simple).is_some() => {
            return (Action::Legal, simple.to_string(), simple, 1);
        }
        SimpleType::Plain(ty) => ty,
        SimpleType::PpcF128 if target.is_legal(F64) => {
            return (Action::ExpandFloat, F64.to_string(), SimpleType::Plain(F64), 2);
        }
        SimpleType::PpcF128 => {
            let (register, count) = type_actions::registers(target, I128);
            return (Action::SoftenFloat, I128.to_string(), SimpleType::Plain(register), count);
        }
    };
    let (register, count) = type_actions::registers(target, ty);
    let (action, next) = match type_actions::step(target, ty) {
        // LLVM's table splits a one-lane vector if the target prefers that, and gets a type with no lanes.
        _ if ty.lanes() == 1 && target.preferred(ty) == Some(Preference::Split) => {
            (Action::Split, format!("v0{}", ty.element()))
        }
        (action, next) => (action, next.to_string()),
    };
    (action, next, SimpleType::Plain(register), count)
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.types.iter().try_for_each(|row| writeln!(f, "{row}"))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {} {} {}", self.ty, self.action, self.transform_to, self.register_type, self.count)
    }
}
