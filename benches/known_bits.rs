//! Known bits beside LLVM 22, in one run: `cargo bench --bench known_bits [-- graphs|transfer]`.
//!
//! It needs llvm-22-dev, g++ and python3. Each figure is the best of several rounds, and the two
//! sides take turns so that they meet the same machine.

use std::hint::black_box;
use std::process::Command;

use bitdag::dag::{Dag, Flags, Value};
use bitdag::known_bits::{Analysis, KnownBits, Precision, Transfer};
use bumpalo::Bump;
use cpu_time::ThreadTime;
use fastrand::Rng;

const TURNS: usize = 3;
const WIDTHS: [u32; 3] = [32, 64, 128];

type Function = fn(Transfer, &KnownBits, &KnownBits) -> KnownBits;

/// In the order that the peer prints them.
const OPERATIONS: [(&str, Function); 27] = [
    ("add", Transfer::add),
    ("sub", Transfer::sub),
    ("add nuw", Transfer::add),
    ("add nsw", Transfer::add),
    ("mul", Transfer::mul),
    ("mulhu", Transfer::mulhu),
    ("mulhs", Transfer::mulhs),
    ("udiv", Transfer::udiv),
    ("sdiv", Transfer::sdiv),
    ("urem", Transfer::urem),
    ("srem", Transfer::srem),
    ("and", Transfer::and),
    ("or", Transfer::or),
    ("xor", Transfer::xor),
    ("shl", Transfer::shl),
    ("lshr", Transfer::lshr),
    ("ashr", Transfer::ashr),
    ("umin", Transfer::umin),
    ("umax", Transfer::umax),
    ("smin", Transfer::smin),
    ("smax", Transfer::smax),
    ("abdu", Transfer::abdu),
    ("abds", Transfer::abds),
    ("uadd_sat", Transfer::uadd_sat),
    ("usub_sat", Transfer::usub_sat),
    ("sadd_sat", Transfer::sadd_sat),
    ("ssub_sat", Transfer::ssub_sat),
];

fn shell(script: &str) -> String {
    let output = Command::new("bash").args(["-ec", script]).output().expect("bash runs");
    assert!(output.status.success(), "`{script}` failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The CPU nanoseconds for each of `count` items, in the fastest round.
fn fastest(rounds: usize, count: usize, mut work: impl FnMut()) -> f64 {
    let round = |_| {
        let start = ThreadTime::now();
        work();
        start.elapsed().as_nanos() as f64 / count as f64
    };
    (0..rounds).map(round).fold(f64::MAX, f64::min)
}

/// The same nodes as one graph, which is how the peer holds them.
fn joined(text: &str) -> String {
    let mut joined = String::new();
    for (number, graph) in text.split("\n\n").enumerate() {
        for word in graph.trim().split_inclusive([' ', '\n']) {
            match word.strip_prefix('t').filter(|id| id.starts_with(|digit| matches!(digit, '1'..='9'))) {
                Some(id) => joined += &format!("t{}0000{id}", number + 1),
                None => joined += word,
            }
        }
        joined += "\n";
    }
    joined
}

fn graphs() {
    let text = shell(
        "tools/build_oracle.sh dag_facts; tools/random_graphs.py chains 3000 1 | tee target/chains.dag",
    );
    let (arena, joined) = (Bump::new(), joined(&text));
    let read =
        |text| bitdag::facts::read(&arena, text, &Default::default()).expect("the graphs are well formed");
    let layouts = [read(&joined), read(&text)];
    let [together, apart] = layouts.each_ref().map(|graphs| -> Vec<_> {
        graphs.iter().flat_map(|graph| graph.values().map(|(_, value)| (graph.dag(), value))).collect()
    });
    let time = |values: &[(&Dag, Value)], precision| {
        let mut analysis = Analysis::new(precision);
        fastest(10, values.len(), || {
            // A question about another graph empties the memo.
            analysis.sign_bits(apart[apart.len() / 2].0, apart[apart.len() / 2].1);
            for &(dag, value) in values {
                black_box(&analysis.known_bits(dag, value));
                black_box(analysis.sign_bits(dag, value));
            }
        })
    };
    let mut times = [f64::MAX; 5];
    for _ in 0..TURNS {
        let peer = shell("target/dag_facts bench < target/chains.dag");
        let words: Vec<_> = peer.split_whitespace().collect();
        for values in [&together, &apart] {
            assert_eq!(
                words.last(),
                Some(&&*checksum(values).to_string()),
                "both sides give the same answers"
            );
        }
        let turn = [
            words[0].parse().expect("the peer prints a time"),
            time(&together, Precision::Llvm),
            time(&together, Precision::Best),
            time(&apart, Precision::Llvm),
            time(&apart, Precision::Best),
        ];
        times = std::array::from_fn(|side| times[side].min(turn[side]));
    }
    println!(
        "Known bits and sign bits of {} nodes\n{:<26}{:>10}{:>16}",
        apart.len(),
        "",
        "ns a node",
        "times as fast"
    );
    let names = [
        "LLVM 22, one graph",
        "bitdag llvm, one graph",
        "bitdag best, one graph",
        "bitdag llvm, 3000 graphs",
        "bitdag best, 3000 graphs",
    ];
    for (name, time) in names.into_iter().zip(times) {
        println!("{name:<26}{time:>10.1}{:>16.1}", times[0] / time);
    }
}

/// The peer's checksum of all answers.
fn checksum(values: &[(&Dag, Value)]) -> u32 {
    let mut analysis = Analysis::new(Precision::Llvm);
    let facts = |&(dag, value): &(&Dag, Value)| {
        let zeros: u32 =
            analysis.known_bits(dag, value).zero_words().iter().map(|word| word.count_ones()).sum();
        zeros + analysis.sign_bits(dag, value)
    };
    values.iter().map(facts).sum()
}

/// The peer's mix: equal shares of six shapes, and shift amounts that are mostly constant.
fn sample(rng: &mut Rng, width: u32, is_amount: bool) -> KnownBits {
    let all = u128::MAX >> (128 - width);
    let (high, low) = (all << rng.u32(1..width), (1 << rng.u32(1..5)) - 1);
    let (mask, value) = match rng.u32(..if is_amount { 4 } else { 6 }) {
        0 if is_amount => (!u128::from(width - 1), 0),
        _ if is_amount => (all, rng.u32(..width).into()),
        0 => (0, 0),
        1 => (all, rng.u128(1..=4096)),
        2 => (high, 0),
        3 => (low, 0),
        4 => (high << 4 | low, 0),
        _ => (rng.u128(..), rng.u128(..)),
    };
    let words = |bits: u128| [(bits & all) as u64, ((bits & all) >> 64) as u64];
    KnownBits::from_words(&words(mask & !value), &words(mask & value), width).expect("the masks are disjoint")
}

/// For one operation at one width: LLVM's time, then each precision's time and mean known bits.
#[derive(Clone, Copy)]
struct Cell {
    peer: f64,
    time: [f64; 2],
    bits: [f64; 2],
}

fn measure(name: &str, function: Function, width: u32, cell: &mut Cell) {
    let (mut rng, is_shift) = (Rng::with_seed(width.into()), matches!(name, "shl" | "lshr" | "ashr"));
    let pairs: Vec<_> =
        (0..4096).map(|_| (sample(&mut rng, width, false), sample(&mut rng, width, is_shift))).collect();
    let flags =
        name.split_once(' ').and_then(|(_, flag)| Flags::from_name(&flag.to_uppercase())).unwrap_or_default();
    for (side, transfer) in [Transfer::LLVM, Transfer::BEST].into_iter().enumerate() {
        // As in the peer, the time includes an indirect call and freeing the result.
        let (function, transfer) = black_box((function, transfer.with_flags(flags)));
        let time =
            fastest(25, pairs.len(), || pairs.iter().for_each(|(a, b)| drop(function(transfer, a, b))));
        cell.time[side] = cell.time[side].min(time);
        let known: u32 = pairs.iter().map(|(a, b)| function(transfer, a, b).count_known()).sum();
        cell.bits[side] = f64::from(known) / pairs.len() as f64;
    }
}

fn transfer() {
    let mut table =
        [[Cell { peer: f64::MAX, time: [f64::MAX; 2], bits: [0.0; 2] }; WIDTHS.len()]; OPERATIONS.len()];
    for _ in 0..TURNS {
        let peer = shell("tools/build_oracle.sh transfer_peer; target/transfer_peer bench");
        for ((line, (name, function)), row) in peer.lines().skip(1).zip(OPERATIONS).zip(&mut table) {
            let times = line.strip_prefix(name).expect("the peer's order").split_whitespace();
            for ((time, width), cell) in times.zip(WIDTHS).zip(row) {
                cell.peer = cell.peer.min(time.parse().expect("the peer prints a time"));
                measure(name, function, width, cell);
            }
        }
    }
    println!("\nNanoseconds a call at {WIDTHS:?} bits, each as LLVM 22, bitdag llvm, bitdag best");
    for ((name, _), row) in OPERATIONS.iter().zip(&table) {
        let cells =
            row.map(|Cell { peer, time: [llvm, best], .. }| format!("{peer:8.1}{llvm:7.1}{best:7.1}"));
        println!("{name:<9}{}", cells.join(" |"));
    }
    for (side, name) in ["llvm", "best"].into_iter().enumerate() {
        let mean_log = |column: usize| {
            table.iter().map(|row| (row[column].peer / row[column].time[side]).ln()).sum::<f64>()
                / table.len() as f64
        };
        let logs = [0, 1, 2].map(mean_log);
        let overall = (logs.iter().sum::<f64>() / 3.0).exp();
        println!(
            "{name} is {overall:.1} times as fast by geometric mean; by width {:.1?}",
            logs.map(f64::exp)
        );
    }
    println!("\nMean known bits of a result at {WIDTHS:?} bits, each as llvm, best");
    for ((name, _), row) in OPERATIONS.iter().zip(&table).filter(|(_, row)| row[0].bits[0] != row[0].bits[1])
    {
        println!(
            "{name:<9}{}",
            row.map(|Cell { bits: [llvm, best], .. }| format!("{llvm:7.2}{best:7.2}")).join(" |")
        );
    }
}

fn main() {
    let is_asked = |part: &str| std::env::args().any(|word| word == part);
    if !is_asked("transfer") {
        graphs();
    }
    if !is_asked("graphs") {
        transfer();
    }
}
