//! `reduce`: from a gain of an experiment in a real program to a lit test that can go with the patch.

use crate::codegen::pipeline::{Goal, Trials};
use crate::codegen::select::Selected;
use crate::driver::{Unit, each_function, runs};
use crate::report::Setting;
use crate::support::cfg::Cfg;
use crate::syntax::ir::{Body, Constant, Detail, Opcode, Operand, Value, triple_of};
use crate::{Error, Experiment, Experiments, Options, Result};

/// What every proof of a fold takes as given.
const ASSUMED: [&str; 5] = [
    "The selector gets the graph that bitdag's model builds.",
    "The ABI's guarantees hold, such as the bounds of the stack and of an sret pointer.",
    "The run is free of undefined behaviour, and the flags in the IR are the program's own.",
    "A load of the final graph reads what its instruction reads in the IR.",
    "gfx11's swizzle erratum does not apply.",
];

/// A function in which the experiments fold an offset or save an instruction.
pub(crate) struct Gain {
    pub function: String,
    setting: Setting,
    instructions: usize,
}

/// The functions that gain by the experiments of `options`, the smallest first.
pub(crate) fn gains(text: &str, options: &Options, function: Option<&str>) -> Result<Vec<Gain>> {
    let answers = each_function(text, &[options], function, |units| Ok(Ok(gain(&units[0])?)))?;
    let mut gains: Vec<_> = answers.into_iter().flatten().flatten().collect();
    gains.sort_by_key(|gain| gain.instructions);
    Ok(gains)
}

fn gain(unit: &Unit) -> Result<Option<Gain>> {
    let Ok(compiled) = unit.compile(unit.options, Goal::Trials)? else { return Ok(None) };
    let trials = Trials::new(&compiled, unit.options);
    let [before, after] = [Experiments::default(), unit.options.with].map(|with| {
        // A fold that leaves an add behind is a gain only if that add is shared.
        let is_whole = |access: &&Selected| access.addressing.imm != 0 && access.addressing.remainder == 0;
        (trials.select(with).iter().filter(is_whole).count(), trials.costs(with).instructions())
    });
    let (function, instructions) = (unit.function.name.to_owned(), unit.body.instructions.len());
    Ok((after.0 > before.0 || after.1 < before.1).then(|| Gain {
        function,
        setting: unit.setting.clone(),
        instructions,
    }))
}

impl Gain {
    /// The flags with which `llc` compiles the function as it was compiled here, whatever attributes it loses.
    pub fn llc_flags(&self, text: &str, options: &Options) -> Result<Vec<String>> {
        let run =
            runs(text, &[options])?.into_iter().flatten().find(|run| run.setting.run == self.setting.run);
        let run = run.expect("the gain is from one of these runs");
        let pinned = Options { cpu: self.setting.cpu.parse()?, ..run.options[0].clone() };
        let mut flags = run.llc_arguments(&pinned, triple_of(text));
        flags.retain(|flag| flag != "-O2");
        flags.sort_by_key(|flag| !flag.starts_with("-mtriple"));
        flags.extend((!self.setting.passes).then(|| "-start-before=amdgpu-isel".to_owned()));
        // lit gives the line to a shell.
        match flags
            .iter()
            .find(|flag| !flag.chars().all(|it| it.is_ascii_alphanumeric() || "-+=,._".contains(it)))
        {
            Some(flag) => Err(Error::new(format!("the flag '{flag}' cannot stand in a RUN line"))),
            None => Ok(flags),
        }
    }
}

pub(crate) fn with_run_line(flags: &str, text: &str) -> String {
    format!("; RUN: llc {flags} < %s | FileCheck %s\n{text}")
}

/// Whether every function is one that a reviewer would take: it can return from each of its blocks, and neither
/// branches on a constant nor accesses a pointer that is poison, undefined or null.
pub(crate) fn is_fit_for_a_test(text: &str) -> Result<bool> {
    let is_fit =
        |units: &[Unit]| Ok(Ok(can_always_return(&units[0].body) && has_real_operands(&units[0].body)));
    Ok(each_function(text, &[&Options::default()], None, is_fit)?.into_iter().all(|it| it == Ok(true)))
}

fn can_always_return(body: &Body) -> bool {
    let last = |block: usize| &body.instructions[body.blocks[block].instructions.end as usize - 1];
    let successors = |block| if let Detail::Blocks(next) = last(block).detail { next } else { &[] };
    let cfg = Cfg::new(
        (0..body.blocks.len()).map(|block| successors(block).iter().map(|&it| it as usize)).collect(),
    );
    let mut stack = Vec::from_iter((0..body.blocks.len()).filter(|&block| last(block).opcode == Opcode::Ret));
    let mut can_return = vec![false; body.blocks.len()];
    while let Some(block) = stack.pop() {
        if !std::mem::replace(&mut can_return[block], true) {
            stack.extend(&cfg.predecessors[block]);
        }
    }
    // A compiler gives a `switch` such a block for the values that cannot occur.
    let is_never_entered = |block: usize| {
        block > 0 && body.blocks[block].instructions.len() == 1 && last(block).opcode == Opcode::Unreachable
    };
    (0..body.blocks.len()).all(|block| can_return[block] || is_never_entered(block))
}

fn has_real_operands(body: &Body) -> bool {
    let is_made_up = |operand: &Operand| {
        operand.ty.address_space().is_some()
            && matches!(operand.value, Value::Constant(Constant::Zero | Constant::Undef | Constant::Poison))
    };
    body.instructions.iter().all(|instruction| match (instruction.opcode, instruction.operands) {
        (Opcode::Br | Opcode::Switch, [condition, ..]) => !matches!(condition.value, Value::Constant(_)),
        (Opcode::ICmp, _) => true,
        (_, operands) => !operands.iter().any(is_made_up),
    })
}

/// The reduced IR as a lit test, whose `CHECK` lines are the code in `assembly`.
pub(crate) fn lit_test(
    flags: &str,
    ir: &str,
    gain: &Gain,
    with: Experiments,
    assembly: &str,
) -> Result<String> {
    let label = format!("{}:", gain.function);
    let code = assembly
        .lines()
        .skip_while(|line| !line.starts_with(&label))
        .skip_while(|line| !line.starts_with("; %bb."));
    let code = code
        .take_while(|line| ![".section", ".Lfunc_end"].iter().any(|it| line.trim_start().starts_with(it)));
    let (mut checks, mut prefix) = (format!("; CHECK-LABEL: {label}\n"), "CHECK:     ");
    for line in code {
        let words = Vec::from_iter(line.split_whitespace()).join(" ");
        if words.is_empty() {
            prefix = "CHECK:     ";
        } else {
            let indent = if line.starts_with(char::is_whitespace) { "  " } else { "" };
            checks += &format!("; {} {indent}{words}\n", std::mem::replace(&mut prefix, "CHECK-NEXT:"));
        }
    }
    if checks.lines().count() == 1 {
        return Err(Error::new(format!("llc's assembly has no code under the label {label}")));
    }
    // The `RUN` line says all that these do.
    let is_needed =
        |line: &&str| !["; ModuleID", "source_filename", "target "].iter().any(|it| line.starts_with(it));
    let mut test =
        format!("; The checks are today's code. It gets better with the change that bitdag calls {with}.\n");
    for line in ir.lines().filter(is_needed) {
        test.extend([line, "\n"]);
        if line.starts_with("define ") && line.contains(&format!("@{}(", gain.function)) {
            test += &checks;
        }
    }
    Ok(with_run_line(flags, &test))
}

/// What a proof of these experiments' folds takes as given.
pub(crate) fn assumptions(with: Experiments) -> Vec<&'static str> {
    let mut own = Vec::from_iter(with.iter().filter_map(|experiment| match experiment {
        Experiment::Nuw | Experiment::Inbounds | Experiment::Neighbours => Some(
            "Every object in private memory and LDS lies below 2^31, and an access outside every object is undefined.",
        ),
        Experiment::WrittenSret => Some("An sret pointer is into the stack."),
        Experiment::LdsAddress => Some("Dynamic LDS starts at the size of the kernel's other LDS, rounded up to its alignment."),
        _ => None,
    }));
    own.dedup();
    [&ASSUMED[..], &own].concat()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case::a_loop("br label %a\na: br i1 %c, label %a, label %b\nb: ret void", true)]
    #[case::a_default("br i1 %c, label %a, label %b\na: unreachable\nb: ret void", true)]
    #[case::endless("br i1 %c, label %a, label %b\na: br label %a\nb: ret void", false)]
    #[case::endless_in_effect("br label %a\na: br i1 true, label %a, label %b\nb: ret void", false)]
    #[case::no_return("store i32 0, ptr %p\nunreachable", false)]
    #[case::null("store i32 0, ptr null\nret void", false)]
    #[case::poison("%q = getelementptr i8, ptr poison, i32 4\nstore i32 0, ptr %q\nret void", false)]
    fn a_test_returns_and_has_real_pointers(#[case] body: &str, #[case] is_fit: bool) {
        assert_eq!(
            super::is_fit_for_a_test(&format!("define void @f(i1 %c, ptr %p) {{\n{body}\n}}")),
            Ok(is_fit)
        );
    }
}
