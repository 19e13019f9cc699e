//! The viewer's page says what `compare`, `explain` and `survey` say. `VIEWER_INPUTS` names other inputs,
//! with colons between them.

use std::collections::{HashMap, HashSet};

use rstest::rstest;
use serde_json::{Value, json};

use crate::page::{self, each, marked, said, text};
use crate::run::{Run, command, run};

const OWN_INPUTS: &str = "corpus:tests/cli/fixtures/lit.ll:tests/data/costs.ll:tests/pipeline/experiments";

/// Runs a command on the inputs, in every space.
fn ask(args: &[&str], format: &str) -> Run {
    let inputs = std::env::var("VIEWER_INPUTS").unwrap_or(OWN_INPUTS.to_owned());
    let mut command = command(args);
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(inputs.split(':'));
    run(command.args(["--no-passes", "--format", format]))
}

fn key(function: &Value) -> [&Value; 3] {
    [&function["file"], &function["name"], &function["run"]]
}

fn by_key(report: &Value) -> HashMap<[&Value; 3], &Value> {
    each(&report["functions"]).map(|function| (key(function), function)).collect()
}

#[rstest]
#[case::sret(&[], ["--sret=opaque", "--sret=live-out"])]
#[case::run_lines(&["--run-lines"], ["--precision=llvm", "--precision=best"])]
#[case::cpus(&[], ["-mcpu=tahiti", "-mcpu=gfx1100"])]
#[case::experiments(&[], ["--with=nuw", "--with=all"])]
#[ignore = "slow without optimisation; CI runs it"]
fn with_compare_and_explain(#[case] common: &[&str], #[case] settings: [&str; 2]) {
    let args = [&["compare", "--before", settings[0], "--after", settings[1]], common].concat();
    let (html, report) = (ask(&args, "html"), ask(&args, "json"));
    assert_eq!(html.code, report.code);
    let (page, report) = (page::read(&html), report.json());
    assert_eq!(page["totals"], report["totals"]);
    assert_eq!(each(&page["skipped"]).count(), each(&report["skipped"]).count());

    let listed = by_key(&page);
    assert!(!listed.is_empty());
    for function in each(&report["functions"]) {
        let is_empty = function["accesses_before"] == 0 && function["accesses_after"] == 0;
        match listed.get(&key(function)) {
            Some(view) => is_as_compared(view, function),
            None => assert!(is_empty && function["notes"] == json!([]), "{function}"),
        }
    }
    for (side, setting) in settings.into_iter().enumerate() {
        let explanation = ask(&[&["explain", setting], common].concat(), "json").json();
        let explained = by_key(&explanation);
        listed.iter().for_each(|(key, view)| is_as_explained(view, side, explained[key]));
    }
}

fn is_as_compared(view: &Value, function: &Value) {
    let place = key(view);
    for (name, count) in view["counts"].as_object().unwrap() {
        assert_eq!(count, &function[name], "{place:?}");
    }
    assert!(each(&view["notes"]).eq(each(&function["notes"])), "{place:?}");
    let changed = each(&view["rows"]).filter(|row| !row["change"].is_null());
    let shown = changed.clone().map(|row| [0, 1].map(|side| &row["sides"][side]["access"]));
    assert!(shown.eq(each(&function["changes"]).map(|it| [&it["before"], &it["after"]])), "{place:?}");
    for side in changed.filter_map(|row| each(&row["sides"]).filter(|it| !it.is_null()).last()) {
        assert_eq!(side["line"], function["lines"][side["access"]["line"].to_string()], "{place:?}");
    }
}

fn is_as_explained(view: &Value, side: usize, function: &Value) {
    let costs = each(&function["groups"]).flat_map(|group| each(&group["costs"]));
    let instructions: u64 = costs.map(|cost| cost["instructions"].as_u64().unwrap()).sum();
    assert_eq!(view["costs"][side]["instructions"], instructions, "{:?}", key(view));
    assert_eq!(view["costs"][side]["edits"], function["edits"], "{:?}", key(view));

    let mut members: HashMap<Value, Vec<_>> = HashMap::new();
    for group in each(&function["groups"]) {
        for member in each(&group["accesses"]) {
            let mut access = member.clone();
            access.as_object_mut().unwrap().retain(|name, _| name != "base" && name != "offset");
            members.entry(access).or_default().push((group, member));
        }
    }
    let shown = each(&view["rows"]).map(|row| &row["sides"][side]).filter(|it| !it.is_null());
    let accesses: HashSet<_> = shown.clone().map(|it| &it["access"]).collect();
    assert_eq!(accesses, members.keys().collect(), "{:?}", key(view));
    for shown in shown {
        let is_its = |&(group, member): &(&Value, &Value)| {
            says(shown, group)
                && marks(shown, group, &group["bases"][member["base"].as_u64().unwrap_or(0) as usize])
        };
        assert!(
            members[&shown["access"]].iter().any(is_its),
            "{:?}: {shown:#}\n{:#}",
            key(view),
            members[&shown["access"]][0].0
        );
        assert!(hangs_together(shown), "{:?}: {shown:#}", key(view));
    }
}

/// Whether the page has the group's rule, its cost, its loss and its remedies, and no remedy of its own.
fn says(shown: &Value, group: &Value) -> bool {
    let fixes = said(shown, "fix");
    let is_fix = |fix: &str, remedy: &Value| {
        let verb = if remedy["folded"] == 0 { "saves" } else { "folds" };
        fix.starts_with(&format!("{} {verb} ", text(&remedy["flags"])))
    };
    let offered = || each(&group["remedies"]).chain(each(&group["experiments"]));
    // A cure that LLVM has already makes the experiments needless.
    let is_cured = fixes.iter().any(|fix| fix.starts_with("--sret"));
    let mut needed = offered().take(if is_cured { each(&group["remedies"]).count() } else { usize::MAX });
    let lost = said(shown, "lost").concat();
    let node = &group["lost"]["node"];
    said(shown, "rule") == [text(&group["rule"])]
        && shown["cost"].is_null() == group["costs"].is_null()
        && group["lost"]["why"].as_str().map_or(lost.is_empty(), |why| lost.ends_with(why))
        && node["source"]
            .as_str()
            .is_none_or(|it| lost.starts_with(&format!("IR line {}: {it}", node["line"])))
        && needed.all(|remedy| fixes.iter().any(|fix| is_fix(fix, remedy)))
        && fixes.iter().filter(|fix| fix.starts_with('-')).all(|fix| offered().any(|it| is_fix(fix, it)))
        && fixes.iter().any(|fix| fix.starts_with('`')) != group["attribute"].is_null()
}

/// Whether the marks are on the nodes that `explain` names.
fn marks(shown: &Value, group: &Value, base: &Value) -> bool {
    let is_on = |mark, node: &Value| {
        marked(shown, mark).is_some_and(|card| text(&card["text"]).starts_with(&format!("t{}:", node["id"])))
    };
    (group["reason"] != "base-may-be-negative" || is_on("sign asked", base))
        && marked(shown, "lost here").is_some() != group["lost"].is_null()
        && (group["lost"].is_null() || is_on("lost here", &group["lost"]["node"]))
}

/// Whether edges lead from each card to the access.
fn hangs_together(shown: &Value) -> bool {
    let mut reached = vec![&shown["layout"]["access"]];
    let edges = each(&shown["layout"]["edges"]);
    while let Some(edge) = edges.clone().find(|it| reached.contains(&&it[1]) && !reached.contains(&&it[0])) {
        reached.push(&edge[0]);
    }
    reached.len() == each(&shown["cards"]).count()
}

#[rstest]
fn with_survey(#[values("-mcpu=fiji", "-mcpu=gfx942", "--run-lines")] setting: &str) {
    let (page, survey) =
        (page::read(&ask(&["survey", setting], "html")), ask(&["survey", setting], "json").json());
    let is_idle = |row: &Value| ["gained", "lost", "saved"].iter().all(|&count| row[count] == 0);
    let idle = each(&survey["experiments"]).filter(|row| is_idle(row)).map(|row| &row["name"]);
    assert!(each(&page["ranking"]["idle"]).eq(idle));
    // Each table of the survey, with the members that its bars measure in instructions and in accesses.
    let tables = [
        ("costs", [Some("instructions"), None]),
        ("experiments", [Some("saved"), Some("gained")]),
        ("combinations", [None, Some("gained")]),
        ("remaining", [None, Some("accesses")]),
    ];
    let rows = tables.iter().flat_map(|(table, members)| each(&survey[table]).map(move |row| (row, members)));
    let (rows, bars) = (rows.filter(|(row, _)| !is_idle(row)), &page["ranking"]["bars"]);
    assert_eq!(each(bars).count(), rows.clone().count());
    for (bar, (row, members)) in each(bars).zip(rows) {
        assert_eq!(
            json!([bar["instructions"], bar["accesses"]]),
            json!(members.map(|it| it.map(|it| &row[it])))
        );
        let views = each(&page["functions"]).filter(|view| view["topic"] == bar["topic"]);
        let shown = views.map(|view| {
            let mut access = each(&view["rows"][0]["sides"]).last().unwrap()["access"].clone();
            access.as_object_mut().map(|members| members.remove("with"));
            (&view["name"], access)
        });
        let examples = each(&row["examples"]).map(|it| (&it["function"], it["access"].clone()));
        assert_eq!(Vec::from_iter(shown), Vec::from_iter(examples), "{bar}");
    }
}
