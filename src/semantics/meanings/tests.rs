//! Each row, on operands that it does not expect.

use fastrand::Rng;

use super::{TARGETS, generic};
use crate::{Options, Sampling};

const TYPES: [&str; 16] = [
    "i1", "i3", "i8", "i32", "i64", "i128", "i200", "f32", "f80", "v1i1", "v3i7", "v16i8", "v4i32", "v2f64",
    "ch", "Untyped",
];
const ROUNDS: usize = 40;
const NUMBERS: [i64; 8] = [0, 1, 7, 31, 64, 255, 4095, -1];

/// A graph with one node of this name, whose operands and results are random.
fn graph(name: &str, rng: &mut Rng) -> String {
    // Most rows stop at once unless some of their types are alike.
    let few = [(); 2].map(|()| rng.choice(TYPES).unwrap());
    let mut text = "t0: ch,glue = EntryToken\n".to_owned();
    let mut operands = Vec::from_iter(rng.bool().then(|| "t0".to_owned()).filter(|_| rng.bool()));
    for id in 1..=rng.usize(1..5) {
        let ty = rng.choice(few).unwrap();
        text += &format!("t{id}: {ty},ch = CopyFromReg t0, Register:{ty} %{id}\n");
        let is_number = id > 1 && rng.u8(..3) == 0;
        operands.push(if is_number {
            format!("Constant:i32<{}>", rng.choice(NUMBERS).unwrap())
        } else {
            format!("t{id}")
        });
    }
    let results = Vec::from_iter((0..rng.usize(1..3)).map(|_| rng.choice(few).unwrap()));
    let access = if name.contains("LOAD") { "<(load (s32))>" } else { "" };
    text + &format!("t8: {} = {name}{access} {}\n", results.join(","), operands.join(", "))
        + &format!("t9: ch = CopyToReg t0, Register:{} %9, t8\n\n", results[0])
}

#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn no_row_panics() {
    let (rng, mut blocks) = (&mut Rng::with_seed(3), 0);
    for (architecture, rows) in TARGETS {
        let triple = architecture.triples.first().map(|it| it.to_string());
        let options = Options { triple, ..Options::default() };
        for (names, _) in rows.iter().chain(generic::ROWS.iter().filter(|_| architecture.is_amdgpu())) {
            let name =
                names.split(' ').next().unwrap().replace("::", &format!("{}ISD::", architecture.prefix));
            for _ in 0..ROUNDS {
                let graph = graph(&name, rng);
                let log = format!(
                    "Initial selection DAG: %bb.0 'f:'\n{graph}Legalized selection DAG: %bb.0 'f:'\n {graph}"
                );
                let stages =
                    crate::check_log(log.as_bytes(), &options, Sampling { runs: 1, seed: 0 }, None, None)
                        .unwrap();
                assert_eq!(stages.faulty, 0, "a graph departs from itself:\n{graph}");
                blocks += stages.blocks;
            }
        }
    }
    assert!(blocks > 200 * ROUNDS);
}
