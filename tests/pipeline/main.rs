//! The pipeline through the library's entry points, against LLVM's recorded answers and the design.

mod attributes;
mod best;
mod between_blocks;
mod cases;
mod costs;
mod cpu_nodes;
mod damage;
mod demote_register;
mod diff;
mod experiments;
mod limits;
mod llvm_24;
mod log_mutants;
mod log_reading;
mod meanings;
mod model_rules;
#[path = "../shared/mutation.rs"]
mod mutation;
mod one_answer;
mod reading;
mod records;
mod run_lines;
mod sources;
mod spaces;
mod sret;
mod stage_effects;
mod stages;
mod targets;
mod validation;

use bitdag::Options;

/// The settings of most tests here, which are about MUBUF's range check.
fn fiji() -> Options {
    options("fiji", "live-out", 2)
}

/// Settings that report private memory alone.
fn options(cpu: &str, sret: &str, opt_level: u8) -> Options {
    let mut options = Options::default();
    options.spaces = vec![bitdag::Space::Private];
    options.cpu = cpu.parse().unwrap();
    options.sret = sret.parse().unwrap();
    options.opt_level = opt_level;
    options
}

/// The immediates of a text's first function, in program order.
fn immediates(text: &str, options: &Options) -> Vec<i64> {
    bitdag::fold(text, options).unwrap().functions[0].accesses.iter().map(|access| access.imm).collect()
}

/// A function that loads and returns a value of this type.
fn returning(ty: &str) -> String {
    format!(
        "define {ty} @f(ptr addrspace(1) %p) {{\n  %v = load {ty}, ptr addrspace(1) %p\n  ret {ty} %v\n}}\n"
    )
}

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
