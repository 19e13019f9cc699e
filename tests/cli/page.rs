//! Reading the data of the viewer's page.

use serde_json::{Value, json};

use crate::run::Run;

/// The page's own members, and `functions`. Each of their `rows` has a `change` and its `sides`, with the
/// parts that the page stores in tables.
pub fn read(run: &Run) -> Value {
    let (_, data) = run.out.split_once(r#"id="data">"#).unwrap_or_else(|| panic!("no page: {}", run.err));
    let [mut page, tables]: [Value; 2] =
        serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    let part = |table: &str, index: &Value| &tables[table][index.as_u64().unwrap() as usize];
    let side = |index: &Value| {
        let shown = part("shown", index);
        json!({
            "access": part("accesses", &shown["access"]),
            "line": part("lines", &shown["line"]),
            "cause": part("causes", &shown["cause"]),
            "layout": part("layouts", &shown["layout"]),
            "cards": Vec::from_iter(each(&shown["cards"]).map(|card| part("cards", card))),
            "cost": shown["cost"],
            "proof": shown["proof"].is_u64().then(|| part("proofs", &shown["proof"])),
        })
    };
    page["functions"] = tables["functions"].clone();
    for function in page["functions"].as_array_mut().unwrap() {
        for row in function["rows"].as_array_mut().unwrap() {
            let sides = each(&row[1]).map(|index| (!index.is_null()).then(|| side(index)));
            *row = json!({ "change": row[0], "sides": Vec::from_iter(sides) });
        }
    }
    page
}

/// The items of an array. One that is left out has none.
pub fn each(array: &Value) -> impl Iterator<Item = &Value> + Clone {
    array.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The lines of a side's cause that have this label.
pub fn said<'s>(side: &'s Value, label: &str) -> Vec<&'s str> {
    each(&side["cause"]).filter(|line| line[0] == label).map(|line| text(&line[1])).collect()
}

/// The card of a side that has this mark.
pub fn marked<'s>(side: &'s Value, mark: &str) -> Option<&'s Value> {
    each(&side["layout"]["marks"]).find(|it| it[1] == mark).map(|it| card(side, &it[0]))
}

pub fn card<'s>(side: &'s Value, row: &Value) -> &'s Value {
    &side["cards"][row.as_u64().unwrap() as usize]
}
