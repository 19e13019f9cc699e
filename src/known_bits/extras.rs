//! What the second walk has that LLVM's does not.

use hashbrown::{HashMap, HashSet};

use super::memo::Facts;
use super::{Known64, Rule};
use crate::dag::{Reg, Value};
use crate::support::experiment::Experiments;

#[derive(Debug, Default)]
pub(super) struct Extras {
    pub experiments: Experiments,
    /// What holds of a register wherever it is read.
    pub registers: HashMap<Reg, Facts<Known64>>,
    /// What holds of one value of one graph, by a condition or by the user's word.
    pub given: HashMap<Value, Facts<Known64>>,
    /// The values that are never poison, and that a `freeze` thus leaves alone.
    pub defined: HashSet<Value>,
    pub rules: Vec<Rule>,
    /// Whether some of these facts may hold in this lane alone.
    pub is_of_one_lane: bool,
}
