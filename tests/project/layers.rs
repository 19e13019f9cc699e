//! Imports go one way.

use std::path::{Path, PathBuf};

use rstest::rstest;

/// Lowest first. A module uses only its own layer and those before it.
const LAYERS: &[&[&str]] = &[
    &["support"],
    &["syntax::ir", "syntax::lit", "syntax::mir"],
    // As in LLVM, building a node may ask for known bits.
    &["dag", "known_bits"],
    &["targets"],
    &["lowering"],
    &["codegen::legalize"],
    &["codegen::combine"],
    &["codegen::select"],
    &["codegen::pipeline"],
    &["report"],
    &["syntax::log"],
    &["semantics::exec"],
    &["semantics::meanings"],
    &["semantics::terms"],
    &["semantics::instructions"],
    &["semantics::printed"],
    &["semantics::lifted"],
    &["driver"],
    &["commands::fold"],
    &["commands::edits"],
    &["commands::explain"],
    &["commands::dump"],
    &["commands::survey"],
    &["commands::verify"],
    &["commands::prove"],
    &["commands::validate"],
    &["commands::diff"],
    &["commands::measure", "commands::reduce"],
    &["commands::handmade"],
    &["commands::facts"],
    &["commands::logs"],
    &["viewer"],
    &["neighbours"],
    &["cli"],
];

fn layer_of(path: &str) -> Option<usize> {
    let holds = |module: &&str| format!("{path}::").starts_with(&format!("{module}::"));
    LAYERS.iter().position(|modules| modules.iter().any(holds))
}

/// The paths that follow `prefix` in code, with one level of braces multiplied out.
fn paths_after(prefix: &str, text: &str) -> Vec<String> {
    let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |text: &str| -> String {
        text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || "_:".contains(c)).collect()
    };
    let mut paths = Vec::new();
    for rest in code.split(prefix).skip(1) {
        let head = word(rest);
        match rest[head.len()..].strip_prefix('{').and_then(|list| list.split('}').next()) {
            Some(list) => paths
                .extend(list.split(',').map(word).filter(|it| !it.is_empty()).map(|it| head.clone() + &it)),
            None => paths.push(head),
        }
    }
    paths
}

/// What a module's text imports from a later layer, or from none.
fn upward_imports(module: &str, text: &str) -> Vec<String> {
    let exported = paths_after("pub use ", include_str!("../../src/lib.rs"));
    let home = |path: String| {
        let first = path.split("::").next().unwrap();
        exported.iter().find(|export| export.ends_with(&format!("::{first}"))).cloned().unwrap_or(path)
    };
    let own = layer_of(module).unwrap_or_else(|| panic!("{module} is in no layer"));
    let imports = paths_after("crate::", text).into_iter().map(home);
    imports.filter(|path| layer_of(path).is_none_or(|layer| layer > own)).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn no_module_imports_from_a_later_layer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut checked = 0;
    for file in files(&root).iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let path = file.strip_prefix(&root).unwrap().with_extension("");
        let module = path.iter().map(|part| part.to_str().unwrap()).collect::<Vec<_>>().join("::");
        let is_index = ["lib", "main", "codegen::mod", "commands::mod", "semantics::mod", "syntax::mod"]
            .contains(&&*module);
        if !is_index && !module.contains("tests") {
            assert_eq!(
                upward_imports(&module, &std::fs::read_to_string(file).unwrap()),
                [""; 0],
                "in {module}"
            );
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[rstest]
#[case::plain("dag::node", "use crate::lowering::Block;", "lowering::Block")]
#[case::in_a_list("report::fold", "use crate::{Error, fold};", "commands::fold::fold")]
#[case::re_exported("lowering::sret", "fn f(_: crate::Options) {}", "codegen::pipeline::Options")]
fn an_upward_import_is_found(#[case] module: &str, #[case] text: &str, #[case] found: &str) {
    assert_eq!(upward_imports(module, text), [found]);
}
