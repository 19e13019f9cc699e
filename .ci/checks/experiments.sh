#!/usr/bin/env bash
# The experiments against a solver, LLVM 24 and real programs. COUNT and SEED choose the generated functions.
set -euo pipefail

bitdag=${BITDAG:-target/release/bitdag}
work=target/experiments
mkdir -p $work

# holds WHAT CONDITION COMMAND...: the command's JSON, as `it`, meets a condition in Python.
holds() {
    "$bitdag" "${@:3}" --format json 2> $work/errors.txt > $work/out.json || true
    python3 - "$1" "$2" $work/out.json <<'END' || { cat $work/errors.txt; exit 1; }
import json, sys
it = json.load(open(sys.argv[3]))
gained = {row["name"]: row["gained"] for row in it.get("experiments", []) if row["gained"]}
# The generator writes some accesses that no defined run reaches. Those have nothing to prove.
accesses = [access for function in it["functions"] for access in function["accesses"]] if "totals" in it else []
unreached = sum(access["verdict"] == "unknown" and access["why"].startswith("no run that reaches it") for access in accesses)
print(f"experiments: {sys.argv[1]}: {it.get('totals', gained)}")
sys.exit(not eval(sys.argv[2], {"it": it, "gained": gained, "unreached": unreached, **it.get("totals", {})}))
END
}
mostly_proved='refuted == 0 and proved >= 19 * (unknown - unreached) and proved > 0'

tools/plant_faults.py $work/planted

tools/generate_experiments.py "${COUNT:-25}" "${SEED:-1}" > $work/generated.ll
for cpu in tahiti fiji gfx942 gfx1100; do
    for experiment in $(basename -s .ll tests/pipeline/experiments/*.ll) all; do
        holds "$cpu --with $experiment" "$mostly_proved" prove $work/generated.ll -mcpu=$cpu --no-passes --with "$experiment" --solver "${SOLVER:-z3}"
    done | tail -n 1
done
tools/generate_experiments.py 1000 "${SEED:-1}" > $work/generated.ll
for cpu in tahiti fiji gfx942 gfx1100; do
    # Status 3 says that sampling did not reach every access.
    { "$bitdag" verify $work/generated.ll -mcpu=$cpu --no-passes --with all || [[ $? = 3 ]]; } | tail -n 2
done

programs=target/agreement
tools/real_programs.py $programs/fiji --mcpu fiji
tools/triton_kernels.py $work/triton gfx942
holds "fiji" 'set(list(gained)[:2]) == {"nuw", "inbounds"} and it["gained_by_all"] >= 0.85 * it["missed"]' survey $programs/fiji
holds "Triton" '"xor-split" in gained' survey $work/triton/*.ll
holds "hashcat on fiji" "$mostly_proved" prove $programs/fiji/hashcat-{00000_a0,01400_a1}.ll --with all
tools/agree.py $work/triton/*.ll --mcpu gfx942 --llvm 24 --selector 22 --passes --space local --with xor-split
