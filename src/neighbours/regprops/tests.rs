//! The rules on types that the table does not list, against `type_actions --extended`.

use rstest::rstest;

use super::input::Description;
use crate::dag::{Kind, Type};
use crate::targets::type_actions;

fn parse_type(name: &str) -> Type {
    let (lanes, element) = name.split_at(name.find(['i', 'f', 'b']).unwrap());
    let element = match element.split_at(1) {
        ("i", bits) => Type::int(bits.parse().unwrap()),
        ("f", bits) => Type::scalar(Kind::Float, bits.parse().unwrap()),
        _ => Type::scalar(Kind::BFloat, 16),
    };
    lanes.strip_prefix('v').map_or(element, |lanes| element.vector(lanes.parse().unwrap()))
}

#[rstest]
fn extended_types_are_legalised_as_in_llvm(
    #[values("amdgcn-gfx900", "x86_64-x86-64", "aarch64-generic", "s390x-z15")] target: &str,
) {
    let read = |extension| {
        let path = format!("{}/tests/data/regprops/{target}.{extension}", env!("CARGO_MANIFEST_DIR"));
        std::fs::read_to_string(path).unwrap()
    };
    let (target, expected) = (Description::read(&read("json")).unwrap(), read("extended"));
    assert!(expected.lines().count() > 90);
    for line in expected.lines() {
        let ty = parse_type(line.split(' ').next().unwrap());
        let ((action, next), (register, count)) =
            (type_actions::step(&target, ty), type_actions::registers(&target, ty));
        assert_eq!(format!("{ty} {action} {next} {register} {count}"), line);
    }
}
