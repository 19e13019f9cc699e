//! Wording a fault: a small input, the two values, the instruction that departs, and who is guilty.

use super::Function;
use super::departure::departure;
use super::pair::{Difference, Outcome, Pair, Subject, aperture_of};
use super::search::{Search, shrunk};
use super::trial::Trial;
use crate::report::stages::{Given, Quoted};
use crate::report::validation::{Fault, Guilty};
use crate::semantics::lifted::{self, Aperture, EventKind, Lifted, Obstacle, Slot, Sort, Source, World};
use crate::semantics::terms::term::Terms;
use crate::syntax::ir;
use crate::syntax::mir::{Instruction, VirtualRegister};

const MOST_INPUTS: usize = 24;

/// The programs are lifted once more, with a mark for each instruction. That gives the same inputs in the same order.
pub(super) fn explain(function: &Function, failing: &Trial, search: &Search) -> Lifted<Fault> {
    let (terms, arena) = (Terms::default(), bumpalo::Bump::new());
    let (mut world, [written, code]) = function.lift(&terms, true)?;
    let lowered = function
        .lowered
        .functions
        .iter()
        .find(|it| it.name == function.source.function.name && function.has_passes);
    let passed = lowered.and_then(|lowered| {
        let body = &function.lowered.body(lowered, &arena).ok()?;
        lifted::ir::lift(&mut world, Source { module: function.lowered, function: lowered, body }, false).ok()
    });
    let pair = &mut Pair::new(&world, [&written, &code]);
    let departure = departure(pair, &search.agreeing, failing, search.most_work);
    let trial = shrunk(pair, failing.clone(), search.most_work);
    let Outcome::Differs(difference) = pair.replay(&trial, search.most_work) else {
        return Err(Obstacle::Unknown("(a difference that cannot be repeated)".to_owned()));
    };
    // Leeway in the IR that the passes leave is no excuse here, since the input is known to give a wrong result.
    let guilty =
        match passed.map(|passed| Pair::new(&world, [&written, &passed]).replay(&trial, search.most_work)) {
            _ if !function.has_passes => Some(Guilty::Selector),
            Some(Outcome::Agrees) => Some(Guilty::Selector),
            Some(Outcome::Differs(_) | Outcome::Excused(_)) => Some(Guilty::Passes),
            _ => None,
        };
    let instructions: Vec<_> = function.code.blocks.iter().flat_map(lifted::mir::instructions).collect();
    let [source, machine] = departure.map_or(difference.origins, |it| it.map(Some));
    let machine = machine.map(|at| {
        if departure.is_some() { at as usize } else { producer(&instructions, at as usize, &difference) }
    });
    let body = function.source.body.instructions;
    // A return or a store only hands on what another instruction has computed.
    let is_of_value = matches!(difference.subject, Subject::Register(_) | Subject::Memory(_, false));
    let line = source.map(|at| {
        match (body[at as usize].opcode, body[at as usize].operands.first().map(|it| it.value)) {
            (ir::Opcode::Ret | ir::Opcode::Store, Some(ir::Value::Instruction(own))) if is_of_value => own,
            _ => at,
        }
    });
    let line = line.map(|at| body[at as usize].line as usize);
    let Difference { values: [expected, found], .. } = &difference;
    Ok(Fault {
        subject: subject(&difference),
        expected: expected.clone(),
        found: found.clone(),
        is_dropped: matches!(difference.subject, Subject::Memory(_, true)),
        inputs: inputs(&world, &trial),
        source: line.and_then(|line| {
            Some(Quoted {
                line,
                text: function.source.module.text.lines().nth(line.checked_sub(1)?)?.trim().to_owned(),
            })
        }),
        instruction: machine
            .and_then(|at| instructions.get(at))
            .map(|it| it.text.split(" :: ").next().unwrap_or(it.text).to_owned()),
        guilty,
    })
}

/// The instruction that computes the register which the one at `at` passes on, past any copies.
fn producer(instructions: &[&Instruction], mut at: usize, difference: &Difference) -> usize {
    let Subject::Register(register @ (Slot::Scalar(_) | Slot::Vector(_))) = difference.subject else {
        return at;
    };
    let name = |operand: &str| match VirtualRegister::parse(operand) {
        Ok(Some(register)) => format!("%{}", register.name),
        _ => operand.to_owned(),
    };
    let mut wanted = Some(register.to_string());
    while let Some(earlier) = wanted.and_then(|wanted| {
        instructions[..at].iter().rposition(|it| it.defs > 0 && name(it.operands[0]) == wanted)
    }) {
        at = earlier;
        wanted =
            instructions[at].operands.get(1).filter(|_| instructions[at].opcode == "COPY").map(|it| name(it));
    }
    at
}

fn memory(address: u64) -> &'static str {
    match aperture_of(address) {
        Some(Aperture::Local) => "LDS",
        Some(Aperture::Private) => "private memory",
        Some(Aperture::Region) => "GDS",
        None => "memory",
    }
}

fn place(address: u64) -> String {
    format!("{} at {:#x}", memory(address), address - aperture_of(address).map_or(0, Aperture::base))
}

fn subject(Difference { subject, event, .. }: &Difference) -> String {
    let when = match event {
        EventKind::Return | EventKind::Stop => "at the return",
        EventKind::Call => "at a call",
        EventKind::Barrier => "at a barrier",
    };
    match *subject {
        Subject::Register(register) => format!("{when}, {register}"),
        Subject::Memory(address, ..) => format!("{when}, {}", place(address)),
        Subject::Address(address) => format!("the address of a store to {}", memory(address)),
        Subject::Volatile(address) => format!("the count of volatile accesses to {}", place(address)),
        Subject::Course => "what comes next".to_owned(),
    }
}

/// The inputs that are not zero. The frame's base is among them only if there is a frame.
fn inputs(world: &World, trial: &Trial) -> Vec<Given> {
    let is_shown = |sort: Sort| sort != Sort::Frame || world.frame.has_objects();
    let inputs = world
        .inputs
        .iter()
        .zip(&trial.inputs)
        .filter(|it| is_shown(it.0.sort))
        .map(|(input, &bits)| (input.name.clone(), bits));
    let loads = trial.found.iter().map(|&(address, bytes, _)| (place(address), trial.read(address, bytes)));
    inputs
        .chain(loads)
        .filter(|it| it.1 != 0)
        .take(MOST_INPUTS)
        .map(|(name, bits)| Given { name, value: format!("{bits:#x}") })
        .collect()
}
