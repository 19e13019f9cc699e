//! Seeded damage to what the readers take. Each reads it or refuses it, and never panics.

use std::sync::Mutex;

use bitdag::{Assumption, Options, Solver};

use crate::mutation::survives_mutation;

#[test]
fn run_lines() {
    let header = "; DEFINE: %{cpu} = fiji
; DEFINE: %{run} = llc -mtriple=amdgcn -mcpu=%{cpu} -O2 \\
; DEFINE:   -mattr=+enable-flat-scratch < %s
; RUN: %{run} | FileCheck --check-prefixes=A,B %s
; REDEFINE: %{cpu} = gfx1100
; RUN: %if asserts %{ %{run} -o %t %} %else %{ not llc '%s' %} 2>&1 && FileCheck \"%s\" < %t
; END.
";
    let mut options = Options::default();
    options.run_lines = true;
    let words = ["%{", "%}", "%{run}", "\\", "'", "\"", "|", "\n; RUN: ", "é", "-O", "=", "%if", "\r", "%"];
    survives_mutation(header, &words, |header| {
        bitdag::fold(&format!("{header}\ndefine void @f() {{ ret void }}"), &options).is_ok()
    });
}

#[test]
fn debug_information() {
    let words = [
        "!3",
        "!5",
        "!6",
        "!7",
        "null",
        "(",
        ")",
        "\"",
        "é",
        ":",
        "4294967296",
        "-1",
        "inlinedAt: !6",
        "scope: !5",
    ];
    survives_mutation(crate::sources::INLINED, &words, |text| {
        bitdag::explain(text, &Options::default(), None).is_ok_and(|it| !it.to_string().is_empty())
    });
}

#[test]
fn assumptions() {
    let text = "define void @f(i32 %x) {\n%p = inttoptr i32 %x to ptr addrspace(5)
        %at = getelementptr i8, ptr addrspace(5) %p, i32 4\nstore i8 0, ptr addrspace(5) %at\nret void\n}";
    let words =
        ["..", "…", "-", "0x", "=", "?", "é", "4294967296", "-170141183460469231731687303715884105728", "\""];
    for stated in ["%x=-8..0x1000", "%x=0???…00"] {
        survives_mutation(stated, &words, |stated| {
            stated.parse::<Assumption>().is_ok_and(|assumption| {
                let mut options = Options::default();
                options.assume.push(assumption);
                bitdag::fold(text, &options).is_ok()
            })
        });
    }
}

/// The fold is wrong, so no reply that lacks `unsat` may make it proved.
#[test]
#[ignore = "slow without optimisation; CI runs it"]
fn solver_replies() {
    static REPLY: Mutex<String> = Mutex::new(String::new());
    let text = "define void @f(ptr addrspace(5) %p) {
        %at = getelementptr i8, ptr addrspace(5) %p, i32 4\nstore i8 0, ptr addrspace(5) %at\nret void\n}";
    let mut options = Options::default();
    options.sign_check = false;
    // Each variable of the script gets the value that the damaged reply has in place of `V`.
    let solver = Solver::new(|script| {
        let declared = script.lines().filter_map(|line| line.strip_prefix("(declare-")?.split(' ').nth(1));
        let reply = REPLY.lock().unwrap();
        let (answer, value) = reply.split_once('\n').unwrap_or((&reply, ""));
        Ok(declared.fold(format!("{answer}\n"), |all, name| all + &value.replace('V', name)))
    });
    let words = [
        "(",
        ")",
        "#b",
        "#x",
        "(_ bv7 32)",
        "true",
        "v0",
        "v4294967295",
        "é",
        "unknown",
        "(error \"é\")",
        "\n",
    ];
    survives_mutation("sat\n((V #xfffffffc))\n", &words, |reply| {
        *REPLY.lock().unwrap() = reply.to_owned();
        let proof = bitdag::prove(text, &options, &solver, None);
        assert!(!proof.as_ref().is_ok_and(|it| it.totals.proved > 0), "{reply}");
        proof.is_ok_and(|it| it.totals.refuted == 1)
    });
}
