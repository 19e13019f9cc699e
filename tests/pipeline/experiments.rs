//! The experiments, assumptions and rules of the user's own.
//!
//! `experiments/NAME.ll` has functions that gain a fold by that experiment, named `gains…`, and look-alikes that
//! must not. `.ci/checks/experiments.sh` has a solver confirm that those named `unsafe…` are so.

use bitdag::dag::{Dag, Flags, I32, I64, Memory, Opcode, PRIVATE, Reg};
use bitdag::known_bits::{KnownBits, Rule};
use bitdag::report::explanation::LossKind;
use bitdag::report::verification::ViolationKind;
use bitdag::{Experiment, Experiments, Options, Precision, Reason, Sampling, Solver, Space};
use rstest::rstest;

use crate::{immediates, read};

fn with(experiments: impl Into<Experiments>) -> Options {
    let mut options = Options::default();
    (options.with, options.spaces) =
        (experiments.into(), vec![Space::Private, Space::Local, Space::Flat, Space::Global]);
    options
}

fn assuming(fact: &str) -> Options {
    let mut options = Options::default();
    options.assume.push(fact.parse().unwrap());
    options
}

fn each_file() -> impl Iterator<Item = (Experiment, String)> {
    Experiments::all()
        .iter()
        .map(|experiment| (experiment, read(&format!("tests/pipeline/experiments/{experiment}.ll"))))
}

/// A store at 4 bytes from an integer that `body` calls `%base`.
fn storing(parameters: &str, body: &str) -> String {
    format!(
        "define void @f({parameters}) {{\n{body}\n  %p = inttoptr i32 %base to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4\n  store i32 1, ptr addrspace(5) %at\n  ret void\n}}"
    )
}

#[test]
fn each_experiment_gains_its_cases_and_no_look_alike() {
    for (experiment, text) in each_file() {
        let [llvm, alone, all] = [Experiments::default(), experiment.into(), Experiments::all()]
            .map(|set| bitdag::fold(&text, &with(set)).unwrap());
        for ((llvm, alone), all) in llvm.functions.iter().zip(&alone.functions).zip(&all.functions) {
            let gain = usize::from(llvm.name.starts_with("gains"));
            assert_eq!(
                [llvm, alone, all].map(|it| it.folded()),
                [0, gain, gain],
                "{experiment}: {}",
                llvm.name
            );
            assert!(
                alone.accesses.iter().all(|access| !access.is_folded() || access.with == experiment.into())
            );
        }
    }
}

#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn no_run_refutes_an_experiment() {
    for (experiment, text) in each_file() {
        let verification =
            bitdag::verify(&text, &with(Experiments::all()), Sampling::default(), None).unwrap();
        assert!(verification.passed(), "{experiment}: {verification}");
    }
}

#[test]
fn the_best_precision_is_every_experiment_that_adds_facts() {
    let mut best = with(Experiments::default());
    best.precision = Precision::Best;
    for (experiment, text) in each_file() {
        let is_rule = experiment >= Experiment::Nuw;
        assert_eq!(
            bitdag::fold(&text, &best).unwrap().functions[0].folded(),
            usize::from(!is_rule),
            "{experiment}"
        );
    }
}

#[test]
fn the_survey_and_explain_name_the_experiment() {
    for (experiment, text) in each_file() {
        let (options, gains) = (with(Experiments::default()), text.matches("@gains").count());
        let survey = bitdag::survey(&text, &options).unwrap();
        let row = survey.experiments.iter().find(|row| row.name == experiment).unwrap();
        assert_eq!(
            (row.gained, row.functions, row.lost, survey.gained_by_all),
            (gains, gains, 0, gains),
            "{experiment}"
        );
        assert_eq!(survey.missed - gains, survey.remaining.iter().map(|row| row.accesses).sum::<usize>());
        assert!(survey.experiments.is_sorted_by_key(|row| std::cmp::Reverse((row.saved, row.gained))));

        for function in bitdag::explain(&text, &options, None).unwrap().functions {
            let is_named = function.to_string().contains(&format!("  --with {experiment} folds"));
            assert_eq!(is_named, function.name.starts_with("gains"), "{function}");
        }
    }
}

#[test]
fn dynamic_lds_is_where_llc_puts_it() {
    let text = read("tests/pipeline/experiments/lds-address.ll");
    let functions = bitdag::fold(&text, &with(Experiment::LdsAddress)).unwrap().functions;
    assert_eq!(Vec::from_iter(functions.iter().map(|it| it.accesses[0].imm)), [48, 64, 0, 0]);
}

#[test]
fn a_fold_that_needs_two_experiments_names_both() {
    let text = storing(
        "i32 range(i32 0, 64) %x",
        "entry:\n br label %loop\nloop:
        %base = phi i32 [ %x, %entry ], [ %next, %loop ]\n %next = lshr i32 %base, 1
        %again = icmp ne i32 %next, 0\n br i1 %again, label %loop, label %exit\nexit:",
    );
    let both: Experiments = "ranges,loop-phis".parse().unwrap();
    assert_eq!(bitdag::fold(&text, &with(Experiments::all())).unwrap().functions[0].accesses[0].with, both);
    let remedies =
        &bitdag::explain(&text, &Options::default(), None).unwrap().functions[0].groups[0].experiments;
    assert_eq!(remedies.iter().map(|it| it.flags.as_str()).collect::<Vec<_>>(), ["--with ranges,loop-phis"]);
    let survey = bitdag::survey(&text, &Options::default()).unwrap();
    assert_eq!((survey.combinations[0].with, survey.experiments[0].gained), (both, 0));
}

#[rstest]
#[case::sret("ptr addrspace(5) %x", "%base = ptrtoint ptr addrspace(5) %x to i32", "`sret` on %x folds it")]
#[case::sret_later(
    "ptr addrspace(5) %x",
    "br label %b\nb:\n%base = ptrtoint ptr addrspace(5) %x to i32",
    "`sret` on %x and --with written-sret folds it"
)]
#[case::range(
    "i32 %y, i32 %x",
    "%base = shl i32 %x, 2",
    "`range(i32 0, 16777216)` on %x and --with ranges folds it"
)]
#[case::neither("i32 %x, i32 %y", "%base = add i32 %x, %y", "nor does any experiment")]
fn explain_names_the_attribute_that_would_fold(
    #[case] parameters: &str,
    #[case] body: &str,
    #[case] advice: &str,
) {
    let explanation = bitdag::explain(&storing(parameters, body), &Options::default(), None).unwrap();
    assert!(explanation.to_string().contains(advice), "{explanation}");
}

#[rstest]
#[case("%x=0..4096", 4)]
#[case("x = 0x10..0x20", 4)]
#[case("%x=0???…", 4)]
#[case("%x=0...00", 4)]
#[case("%x=0???????????????????????????????", 4)]
#[case("%base=0..2147483648", 4)]
#[case("%base=0..2147483649", 0)]
#[case("%x=-4..4096", 0)]
#[case("%x=?0…", 0)]
#[case("%y=0..4096", 0)]
fn an_assumption_is_taken_as_given(
    #[case] fact: &str,
    #[case] imm: i64,
    #[values("", "br label %b\nb:\n")] gap: &str,
) {
    let text = storing("i32 %x, i32 %y", &format!("{gap}%base = and i32 %x, -4"));
    assert_eq!(immediates(&text, &assuming(fact)), [imm]);
    let verification = bitdag::verify(&text, &assuming(fact), Sampling::default(), None).unwrap();
    assert!(verification.passed() && verification.to_string().contains("taken as given"), "{verification}");
}

#[rstest]
#[case("%x", "a name and '='")]
#[case("=0..4", "the name is missing")]
#[case("%x=4..4", "the range is empty")]
#[case("%x=small", "must be a range")]
#[case("%x=0..4294967297", "does not fit its 32 bits")]
#[case("%x=0??", "the pattern has 3")]
#[case("%v=0..4", "not an integer or a pointer")]
fn a_bad_assumption_is_refused(#[case] fact: &str, #[case] cause: &str) {
    let outcome = fact.parse().and_then(|assumption| {
        let mut options = Options::default();
        options.assume.push(assumption);
        bitdag::fold(&storing("i32 %x, <2 x i32> %v", "%base = add i32 %x, 0"), &options)
    });
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[rstest]
#[case::rewritten("%a = add i32 %x, %y\n%sum = mul i32 %a, 4\n%base = add i32 %sum, 0", "LLVM rewrites")]
#[case::unused("%sum = mul i32 %x, %y\n%base = add i32 %x, 0", "nothing uses")]
fn an_assumption_that_cannot_be_used_gets_a_note(#[case] body: &str, #[case] note: &str) {
    let report = bitdag::fold(&storing("i32 %x, i32 %y", body), &assuming("%sum=0..64")).unwrap();
    assert!(report.functions[0].notes.iter().any(|it| it.contains(note)), "{report}");
}

fn leading_zeros(count: usize, width: u32) -> KnownBits {
    format!("{}{}", "0".repeat(count), "?".repeat(width as usize - count)).parse().unwrap()
}

#[rstest]
#[case::sound(22, true)]
#[case::too_bold(30, false)]
fn verify_checks_a_rule_for_an_intrinsic(#[case] zeros: usize, #[case] is_sound: bool) {
    let text = storing("i32 %x, i32 %y", "%base = call i32 @llvm.amdgcn.sad.u8(i32 %x, i32 %y, i32 0)");
    let distance = |x: &[u64]| {
        (0..4).map(|byte| (x[0] >> (8 * byte) & 255).abs_diff(x[1] >> (8 * byte) & 255)).sum::<u64>() + x[2]
    };
    let mut options = Options::default();
    assert_eq!(immediates(&text, &options), [0]);
    options.rules.push(
        Rule::for_intrinsic("llvm.amdgcn.sad.u8", move |_, width| leading_zeros(zeros, width))
            .computing(distance),
    );
    assert_eq!(immediates(&text, &options), [4]);
    assert_eq!(bitdag::verify(&text, &options, Sampling::default(), None).unwrap().passed(), is_sound);
}

#[test]
fn verify_refutes_a_wrong_rule_for_an_opcode() {
    let text = storing("i32 %x, i32 %y", "%a = lshr i32 %x, 1\n%base = sub i32 %a, %y");
    let mut options = Options::default();
    options.rules.push(Rule::for_opcode(Opcode::Sub, |operands, width| {
        leading_zeros(operands[0].min_leading_zeros() as usize, width)
    }));
    assert_eq!(immediates(&text, &options), [4]);
    let verification = bitdag::verify(&text, &options, Sampling::default(), None).unwrap();
    assert_eq!(verification.functions[0].counterexample.as_ref().unwrap().kind, ViolationKind::KnownBits);
}

#[test]
fn a_graph_built_by_hand_is_printed_explained_and_verified() {
    let arena = bumpalo::Bump::new();
    let mut dag = Dag::new(&arena);
    let [bounded, unbounded] = [3, 7].map(|reg| dag.copy_from_reg(dag.entry(), Reg(reg), I32));
    let (bounded, twelve) = (dag.assert_zext(bounded, 17), dag.constant(12, I32));
    for base in [bounded, unbounded] {
        let address = dag.binary(Opcode::Add, base, twelve, Flags::NUW);
        let store = dag.store(dag.root(), twelve, address, Memory::new(I32, PRIVATE, 4));
        dag.set_root(store);
    }
    let options = Options::default();
    let dump = bitdag::dump_dag(&dag, &options).unwrap();
    assert_eq!(
        dump.functions[0].blocks[0].accesses.iter().map(|it| it.access.imm).collect::<Vec<_>>(),
        [12, 0]
    );
    for text in [dump.to_string(), serde_json::to_string(&dump).unwrap()] {
        let facts = bitdag::facts::analyse(&text, &options).unwrap().to_string();
        assert!(facts.contains(&format!("{bounded} {} 15", leading_zeros(15, 32))), "{facts}");
    }
    let missed = &bitdag::explain_dag(&dag, &options).unwrap().functions[0].groups[0];
    assert_eq!(
        (missed.reason, missed.lost.as_ref().unwrap().kind),
        (Reason::BaseMayBeNegative, LossKind::Argument)
    );
    assert_eq!(missed.experiments[0].flags, "--with nuw");
    assert!(bitdag::verify_dag(&dag, &with(Experiment::Nuw), Sampling::default()).unwrap().passed());

    // Only an assertion on a register itself is a given.
    let sum = dag.add(bounded, bounded);
    dag.assert_zext(sum, 17);
    assert!(!bitdag::verify_dag(&dag, &options, Sampling::default()).unwrap().passed());
    let wide = dag.copy_from_reg(dag.entry(), Reg(0), I64);
    dag.load(dag.entry(), wide, I32, Memory::new(I32, PRIVATE, 4));
    assert!(bitdag::dump_dag(&dag, &options).unwrap_err().to_string().contains("must be an i32"));
}

#[test]
fn a_solver_that_gives_up_proves_nothing() {
    for reply in ["", "unknown"] {
        let solver = Solver::new(move |_| Ok(reply.to_owned()));
        let totals =
            bitdag::prove(&read("tests/pipeline/experiments/nuw.ll"), &with(Experiment::Nuw), &solver, None)
                .unwrap()
                .totals;
        assert_eq!((totals.proved, totals.unknown, totals.safe, totals.undecided), (0, 2, 0, 2));
    }
}
