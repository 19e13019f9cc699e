//! Every command has the same accesses and notes, though `fold` leaves out blocks that bear on none.

use std::fmt::Write;

use bitdag::report::Access;
use bitdag::{Options, Precision, Sampling, Space, Stage};
use rstest::rstest;

use crate::options;

fn sorted(accesses: impl Iterator<Item = Access>) -> Vec<String> {
    let mut spelled: Vec<_> = accesses.map(|access| access.to_string()).collect();
    spelled.sort();
    spelled
}

/// Gives the number of accesses.
fn assert_one_answer(text: &str, options: &Options) -> usize {
    let report = bitdag::fold(text, options).unwrap();
    let dump = bitdag::dump(text, options, Stage::Selected, None).unwrap();
    let explanation = bitdag::explain(text, options, None).unwrap();
    let mut sampling = Sampling::default();
    sampling.runs = 3;
    let verification = bitdag::verify(text, options, sampling, None).unwrap();
    assert!(verification.passed(), "{verification}");
    assert_eq!([&dump.skipped, &explanation.skipped, &verification.skipped], [&report.skipped; 3]);

    for (index, function) in report.functions.iter().enumerate() {
        let (dumped, explained) = (&dump.functions[index], &explanation.functions[index]);
        let in_dump =
            dumped.blocks.iter().flat_map(|block| &block.accesses).map(|selected| selected.access.clone());
        let in_groups =
            explained.groups.iter().flat_map(|group| &group.accesses).map(|member| member.access.clone());
        assert_eq!(in_dump.collect::<Vec<_>>(), function.accesses, "dump of @{}", function.name);
        assert_eq!(
            sorted(in_groups),
            sorted(function.accesses.iter().cloned()),
            "explain of @{}",
            function.name
        );
        assert_eq!([&dumped.notes, &explained.notes], [&function.notes; 2], "notes of @{}", function.name);
        assert_eq!(verification.functions[index].accesses, function.accesses.len());
    }
    let (all, totals) = (
        report.functions.iter().flat_map(|it| &it.accesses),
        bitdag::compare(text, options, options).unwrap().totals,
    );
    assert_eq!(
        (totals.accesses_after, totals.folded_after),
        (all.clone().count(), all.filter(|it| it.is_folded()).count())
    );
    totals.accesses_after
}

#[rstest]
fn on_the_corpus(
    #[files("corpus/*.ll")]
    #[files("corpus/functions/*.ll")]
    #[files("tests/pipeline/cases/*.ll")]
    path: std::path::PathBuf,
) {
    let text = std::fs::read_to_string(path).unwrap();
    let mut best = options("fiji", "opaque", 2);
    best.precision = Precision::Best;
    for options in [options("gfx1100", "live-out", 2), options("fiji", "target-hook", 0), best] {
        assert!(assert_one_answer(&text, &options) > 0);
    }
}

/// Values reach addresses and stores through other blocks, phis and aggregates, and most blocks make no access.
fn scattered_function(random: &mut fastrand::Rng, index: usize) -> String {
    let mut text =
        format!("define void @f{index}(i32 %v0, i1 %c, ptr addrspace(5) %p) {{\nbr label %b1\nb1:\n");
    let count = random.usize(3..9);
    for at in 1..count {
        let (old, mask) = (random.usize(..at), random.choice([0, 12, 255, -4]).unwrap());
        match random.u8(..9) {
            0 => write!(text, "%s{at} = insertvalue {{ i32 }} poison, i32 %v{old}, 0\nbr label %x{at}\nx{at}:\n%v{at} = extractvalue {{ i32 }} %s{at}, 0"),
            1 => write!(text, "br i1 %c, label %x{at}, label %y{at}\nx{at}:\nbr label %y{at}\ny{at}:\n%v{at} = phi i32 [ %v{old}, %x{at} ], [ 4, %b{at} ]"),
            3 => write!(text, "br i1 %c, label %x{at}, label %y{at}\nx{at}:\nbr label %y{at}\ny{at}:\n%v{at} = phi i32 [ %v{old}, %x{at} ], [ poison, %b{at} ]"),
            4 => write!(text, "br label %x{at}\nx{at}:\n%v{at} = phi i32 [ %v{old}, %b{at} ], [ 4, %x{at} ]\nbr i1 %c, label %x{at}, label %y{at}\ny{at}:"),
            5 => write!(text, "%l{at} = load i8, ptr addrspace(3) null\n%v{at} = zext i8 %l{at} to i32"),
            2 => write!(text, "%v{at} = lshr i32 %v{old}, 9"),
            _ => write!(text, "%v{at} = and i32 %v{old}, {mask}"),
        }
        .unwrap();
        writeln!(text, "\nbr label %b{0}\nb{0}:", at + 1).unwrap();
    }
    let [base, stored] = [(); 2].map(|()| random.usize(..count));
    text + &format!(
        "%base = inttoptr i32 %v{base} to ptr addrspace(5)
         %low = getelementptr i8, ptr addrspace(5) %base, i32 16
         %high = getelementptr i8, ptr addrspace(5) %base, i32 20
         store i32 %v{stored}, ptr addrspace(5) %low
         store i32 1, ptr addrspace(5) %high\nret void\n}}\n"
    )
}

#[rstest]
#[ignore = "slow without optimisation; CI runs it"]
fn on_generated_functions(
    #[values("fiji", "gfx1100")] cpu: &str,
    #[values(Precision::Llvm, Precision::Best)] precision: Precision,
    #[values(&[Space::Private], &Space::ALL)] spaces: &[Space],
) {
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..300).map(|index| scattered_function(&mut random, index)).collect();
    let mut options = options(cpu, "live-out", 2);
    (options.precision, options.spaces) = (precision, spaces.to_vec());
    assert!(assert_one_answer(&text, &options) >= 300);
}

#[rstest]
fn when_a_block_without_accesses_freezes_the_base(
    #[values(Precision::Llvm, Precision::Best)] precision: Precision,
) {
    let text = "define i32 @f(i32 %x, i1 %again) {\nentry:\n%step = lshr i32 %x, 1\nbr label %loop\nloop:
        %count = phi i32 [ 0, %entry ], [ %sum, %loop ]\n%sum = add nsw i32 %count, %step
        br i1 %again, label %loop, label %done\ndone:\n%base = inttoptr i32 %sum to ptr addrspace(5)
        %at = getelementptr i8, ptr addrspace(5) %base, i32 12\nstore i8 0, ptr addrspace(5) %at
        br label %last\nlast:\n%frozen = freeze i32 %sum\nret i32 %frozen\n}";
    let mut options = Options::default();
    options.precision = precision;
    assert_eq!(assert_one_answer(text, &options), 1);
}

/// Each makes an access, or a note, in a block that has no load or store.
#[rstest]
fn when_a_block_has_a_hidden_access(
    #[values(
        "addrspacecast ptr addrspace(3) %p to ptr",
        "call i1 @llvm.amdgcn.is.shared(ptr %flat)",
        "call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> zeroinitializer, i32 8, i32 0)",
        "call i32 @llvm.amdgcn.image.load.1d.i32.i32(i32 1, i32 0, <8 x i32> zeroinitializer, i32 0, i32 0)",
        "ptrtoint ptr addrspace(3) @first to i32"
    )]
    hidden: &str,
) {
    let text = format!(
        "target triple = \"amdgcn-amd-amdhsa\"
        @first = internal addrspace(3) global [4 x i32] poison\n@second = internal addrspace(3) global i32 poison
        define amdgpu_kernel void @f(ptr addrspace(3) %p, ptr %flat) {{\nbr label %a\na:\n%v = {hidden}\nbr label %b
        b:\nstore i32 0, ptr addrspace(3) @second\nbr label %c\nc:\ncall void asm sideeffect \"\", \"v\"({} %v)\nret void\n}}",
        hidden.split_once(" to ").map_or_else(|| hidden.split(' ').nth(1).unwrap(), |(_, ty)| ty)
    );
    let mut options = options("fiji", "live-out", 2);
    options.spaces = Space::ALL.to_vec();
    assert!(assert_one_answer(&text, &options) > 0);
}
