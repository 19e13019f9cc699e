//! The terms of each node mean what `exec` computes: at small widths for every input, and else at the corners.

use std::io::Write;
use std::process::{Command, Stdio};

use bumpalo::Bump;
use hashbrown::{HashMap, HashSet};

use super::block::{Encoded, Encoder, Other};
use super::inputs::Inputs;
use crate::dag::{Attr, Dag, Flags, I1, I32, I64, Opcode, Predicate, Reg, Type, Value, groups};
use crate::lowering::{Frame, Register, Role};
use crate::semantics::exec::evaluate;
use crate::semantics::terms::lanes::recut;
use crate::semantics::terms::smt::{self, Answer, Model};
use crate::semantics::terms::solver::Solver;
use crate::semantics::terms::term::{Term, Terms};

#[derive(Clone, Debug)]
struct Case {
    opcode: Opcode,
    ty: Type,
    operands: Vec<Type>,
    attr: Attr<'static>,
    flags: Flags,
}

/// Those that compute a value from operands. Whole functions test the rest.
fn opcodes() -> impl Iterator<Item = Opcode> {
    use Opcode::*;
    Opcode::ALL.iter().copied().filter(|opcode| match opcode {
        groups::arithmetic!() | groups::moves!() => true,
        AssertZext | AssertSext | AssertAlign | MergeValues | MbcntLo | MbcntHi | PackedIds | OneOf => true,
        Constant | ConstantFP | Undef | Poison | FrameIndex | GlobalAddress | StackPointer | CopyFromReg => {
            false
        }
        Load | WorkItemIdX | WorkItemIdY | WorkItemIdZ | Intrinsic | Expanded => false,
        groups::effects!() | groups::unknowns!() => false,
    })
}

/// Each result type, with those of the operands.
fn shapes() -> Vec<(Type, Vec<Type>)> {
    let [i2, i3, i4, i5, i16] = [2, 3, 4, 5, 16].map(Type::int);
    let (pair, triple) = (i2.vector(2), i2.vector(3));
    let alike = [I1, i3, i4, i16, I32, I64, pair]
        .into_iter()
        .flat_map(|ty| (1..=3).map(move |count| (ty, vec![ty; count])));
    let mixed = [
        (i3, vec![i5]),
        (i5, vec![i3]),
        (i4, vec![pair]),
        (pair, vec![i4]),
        (i3.vector(2), vec![pair]),
        (I1, vec![i4, i4]),
        (I1.vector(2), vec![pair, pair]),
        (i3, vec![i3, i5]),
        (i5, vec![i5, i2]),
        (I64, vec![I32, I32]),
        (i4, vec![i2, i2]),
        (pair, vec![i2, i2]),
        (pair, vec![i3, i3]),
        (i2.vector(4), vec![pair, pair]),
        (i2, vec![triple, i2]),
        (i3, vec![triple, i2]),
        (triple, vec![triple, i2, i2]),
        (i4, vec![I1, i4, i4]),
        (pair, vec![I1.vector(2), pair, pair]),
        (pair, vec![I1, pair, pair]),
    ];
    alike.chain(mixed).collect()
}

/// Every node that is well formed, of each opcode in each shape.
fn cases() -> Vec<Case> {
    use Predicate::*;
    let others = [
        Attr::None,
        Attr::From(2),
        Attr::Int(1),
        Attr::Int(64),
        Attr::Mask(&[3, 0]),
        Attr::Mask(&[-1, 2]),
        Attr::Name("any"),
    ];
    let attrs: Vec<_> = [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle]
        .map(Attr::Predicate)
        .into_iter()
        .chain(others)
        .collect();
    let (arena, mut cases) = (Bump::new(), Vec::new());
    for (opcode, (ty, operands)) in
        opcodes().flat_map(|opcode| shapes().into_iter().map(move |shape| (opcode, shape)))
    {
        let mut dag = Dag::new(&arena);
        let values: Vec<_> = operands.iter().map(|&ty| dag.undef(ty)).collect();
        let flags = match opcode {
            Opcode::Add | Opcode::PtrAdd | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Truncate => {
                vec![Flags::NUW, Flags::NSW]
            }
            Opcode::Srl | Opcode::Sra | Opcode::UDiv | Opcode::SDiv => vec![Flags::EXACT],
            Opcode::Or => vec![Flags::DISJOINT],
            Opcode::ZeroExtend => vec![Flags::NNEG],
            _ => Vec::new(),
        };
        for &attr in attrs.iter().filter(|&&attr| dag.check(opcode, &[ty], &values, attr).is_ok()) {
            let all = flags.iter().copied().chain([Flags::empty()]);
            cases.extend(all.map(|flags| Case { opcode, ty, operands: operands.clone(), attr, flags }));
        }
    }
    cases
}

/// Every tuple of operands if they have few bits, and else those at the corners.
fn tuples(operands: &[Type]) -> Vec<Vec<u64>> {
    let is_small = operands.iter().map(|ty| ty.bits()).sum::<u32>() <= 10;
    operands.iter().fold(vec![Vec::new()], |tuples, ty| {
        let mask = u64::MAX >> (64 - ty.bits());
        let corners =
            [0, 1, 9, mask, mask / 2 + 1, 0x0b0c_0d08_0c09_0702 & mask, 0x0123_4567_89ab_cdef & mask];
        let values: Vec<_> =
            if is_small { (0..=mask).collect() } else { corners.map(|bits| bits & mask).into() };
        tuples
            .iter()
            .flat_map(|start| values.iter().map(move |&last| [&start[..], &[last]].concat()))
            .collect()
    })
}

/// The case's node. Each operand is a register, but for one that may be poison.
fn build(dag: &mut Dag, case: &Case, poisoned: Option<usize>) -> Value {
    let operands = case.operands.iter().enumerate().map(|(index, &ty)| {
        let bits = dag.copy_from_reg(dag.entry(), Reg(index as u32), Type::int(ty.bits()));
        match poisoned == Some(index) {
            true => dag.make(Opcode::Poison, &[ty], &[], Attr::None, Flags::empty()),
            false => dag.make(Opcode::Bitcast, &[ty], &[bits], Attr::None, Flags::empty()),
        }
    });
    let operands: Vec<_> = operands.collect();
    dag.make(case.opcode, &[case.ty], &operands, case.attr, case.flags)
}

/// For each tuple of operands, their variables with those values, and a term that is true if the node's
/// terms then differ from what `exec` gives.
fn differences<'t>(
    terms: &'t Terms,
    case: &Case,
    poisoned: Option<usize>,
) -> Vec<(Vec<(Term<'t>, u128)>, Term<'t>)> {
    let (arena, mut inputs) = (Bump::new(), Inputs::new(terms, false));
    let (mut dag, types) = (Dag::new(&arena), case.operands.iter().map(|ty| Type::int(ty.bits())));
    let value = build(&mut dag, case, poisoned);
    let frame = Frame {
        registers: types.clone().map(|ty| Register::new(ty, Role::Export, 0)).collect(),
        ..Frame::default()
    };
    let registers: HashMap<_, _> = (0..).map(Reg).zip(types.map(|ty| inputs.any(ty, "an operand"))).collect();
    let (other, encoded) = (Other::Last(&[]), Encoded::default());
    let encoder = Encoder {
        inputs: &mut inputs,
        frame: &frame,
        registers: &registers,
        name_of: &|_| String::new(),
        visit: 0,
        block: 0,
        dag: &dag,
        other,
        encoded,
    };
    let encoded = encoder.encode();
    // What the node leaves open is zero on both sides.
    let open =
        inputs.taken.iter().filter(|_| case.opcode != Opcode::Freeze).flat_map(|taken| taken.lanes.iter());
    let open = terms.all(open.map(|lane| lane.bits.is_zero()));
    let (width, is_defined) =
        (case.ty.lane_bits(), terms.all(encoded.divisions.iter().map(|&(_, is_defined)| is_defined)));
    let each = tuples(&case.operands).into_iter().map(|tuple| {
        let machine = evaluate(&dag, &tuple, 0);
        let lanes = (0..).zip(recut(&encoded.values[&value], 0, case.ty).to_vec());
        let differs = lanes.map(|(index, lane)| match machine[value].lane::<u128>(index, width, width) {
            Some(bits) => lane.poison | !lane.bits.equals(terms.unsigned(bits, width)),
            None => !lane.poison,
        });
        let differs = terms.any(differs) | is_defined.equals(terms.truth(machine.is_undefined()));
        let values = (0..).zip(tuple).map(|(reg, bits)| (registers[&Reg(reg)][0].bits, bits.into()));
        (values.collect(), differs & open)
    });
    each.collect()
}

fn with_poison(case: &Case) -> impl Iterator<Item = Option<usize>> + use<> {
    (0..case.operands.len()).map(Some).chain([None])
}

#[test]
fn every_opcode_has_a_case() {
    let covered: HashSet<_> = cases().iter().map(|case| case.opcode).collect();
    assert_eq!(opcodes().filter(|opcode| !covered.contains(opcode)).collect::<Vec<_>>(), []);
    assert!(covered.len() > 70, "{}", covered.len());
}

#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn terms_compute_what_exec_does() {
    for case in cases() {
        for poisoned in with_poison(&case) {
            for (values, differs) in differences(&Terms::default(), &case, poisoned) {
                let shown: Vec<_> = values.iter().map(|&(_, bits)| bits).collect();
                assert!(
                    !Model::of(values).holds(differs),
                    "{case:?} on {shown:x?}, with poison at {poisoned:?}"
                );
            }
        }
    }
}

fn z3() -> Solver {
    Solver::new(|script| {
        let mut z3 =
            Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        z3.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        Ok(String::from_utf8(z3.wait_with_output().unwrap().stdout).unwrap())
    })
}

#[test]
#[ignore = "needs z3; CI runs it"]
fn the_solver_computes_what_exec_does() {
    // Products of 64 bits are slow to solve for, and their terms are those of the narrow ones.
    for case in cases().iter().filter(|case| case.ty != I64) {
        let terms = Terms::default();
        let each = differences(&terms, case, None).into_iter().map(|(values, differs)| {
            (
                terms.all(
                    values
                        .iter()
                        .map(|&(variable, bits)| variable.equals(terms.unsigned(bits, variable.width()))),
                ),
                differs,
            )
        });
        let (given, differs): (Vec<_>, Vec<_>) = each.unzip();
        let anywhere = terms.any(given.iter().zip(&differs).map(|(&given, &differs)| given & differs));
        // With one answer turned round the query has a model, so the first could have had one.
        let queries = [anywhere, given[1] & !differs[1]];
        assert_eq!(z3().decide(&queries).unwrap(), [Answer::Unsat, Answer::Sat], "{case:?}");
    }
}

#[test]
fn replies_are_read_in_each_notation() {
    let terms = Terms::default();
    let [word, flag] = [8, 1].map(|width| terms.variable(width, String::new()));
    for printed in [
        "sat\n((v0 #x2a)\n (v1 true))",
        "sat ((v0 #b00101010) (v1 #b1))",
        "success\r\nsat\r\n((v0 (_ bv42 8)) (v1 true))",
    ] {
        let model = smt::model(printed, flag).unwrap();
        assert_eq!((model.value(word), model.value(flag)), (42, 1));
    }
    for printed in ["sat ((v0))", "sat ((v7 #x00))", "sat ((v0 #xé))", "sat ((v1 false))"] {
        assert!(smt::model(printed, flag).is_err(), "{printed}");
    }
    assert_eq!(smt::answer("unsat\n(error \"model is not available\")").unwrap(), Answer::Unsat);
    assert!(smt::answer("(error \"line 3: no such sort\")\nunsat").is_err());
}

#[test]
fn only_the_question_at_which_a_solver_stops_is_unknown() {
    let terms = Terms::default();
    let goals = ["easy", "hard", "easy"].map(|name| terms.variable(1, name.to_owned()));
    let solver = Solver::new(|script| {
        Ok("unsat\n".repeat(script.split("hard").next().unwrap().matches("easy").count()))
    });
    assert_eq!(solver.decide(&goals).unwrap(), [Answer::Unsat, Answer::Unknown, Answer::Unsat]);
}
