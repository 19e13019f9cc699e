//! The JSON description of a target's register classes.

use hashbrown::HashMap;
use serde::Deserialize;

use super::members::Members;
use crate::dag::Type;
use crate::targets::simple_types::{INTEGERS, SimpleType};
use crate::targets::type_actions::{Half, Legality, Preference};
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `classes`")]
pub(super) struct Description {
    classes: Vec<Class>,
    #[serde(default)]
    half: Half,
    #[serde(default)]
    prefer: HashMap<Vector, Preference>,
    pub members: Option<Members>,
    /// Each legal type, with the index of its representative class.
    #[serde(skip)]
    legal: HashMap<SimpleType, usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a class with `name` and `types`")]
struct Class {
    name: String,
    types: Vec<SimpleType>,
    #[serde(default)]
    spill_bytes: u64,
    #[serde(default)]
    supers: Vec<String>,
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "SimpleType")]
struct Vector(Type);

impl TryFrom<SimpleType> for Vector {
    type Error = String;

    fn try_from(simple: SimpleType) -> Result<Self, String> {
        match simple {
            SimpleType::Plain(ty) if ty.is_vector() => Ok(Self(ty)),
            _ => Err(format!("`prefer` is for vectors, and `{simple}` is a scalar")),
        }
    }
}

impl Description {
    pub fn read(json: &str) -> Result<Self> {
        let mut description: Self =
            serde_json::from_str(json).map_err(|error| Error::in_json(json, &error))?;
        description.legal = legal_types(json, &description.classes)?;
        if !INTEGERS.into_iter().any(|ty| description.is_legal(ty)) {
            return Err(Error::new(
                "no legal scalar integer: some class's `types` must list one, such as `i32`",
            ));
        }
        Ok(description)
    }

    /// The name of a legal type's representative class.
    pub fn representative(&self, ty: SimpleType) -> Option<&str> {
        self.legal.get(&ty).map(|&class| self.classes[class].name.as_str())
    }
}

impl Legality for Description {
    fn is_legal(&self, ty: Type) -> bool {
        self.legal.contains_key(&SimpleType::Plain(ty))
    }

    fn preferred(&self, vector: Type) -> Option<Preference> {
        self.prefer.get(&Vector(vector)).copied()
    }

    fn half(&self) -> Half {
        self.half
    }
}

/// A type in several classes belongs to the last, as with repeated calls of `addRegisterClass`.
fn legal_types(json: &str, classes: &[Class]) -> Result<HashMap<SimpleType, usize>> {
    let error_at_name = |name: &str, message: String| match json.rfind(&format!("\"{name}\"")) {
        Some(offset) => Error::at(json, offset, message),
        None => Error::new(message),
    };
    let mut by_name = HashMap::new();
    for (index, Class { name, .. }) in classes.iter().enumerate() {
        if by_name.insert(name, index).is_some() {
            return Err(error_at_name(name, format!("two classes are named `{name}`")));
        }
    }
    let mut legal = HashMap::new();
    for (index, class) in classes.iter().enumerate() {
        let mut best = index;
        for name in &class.supers {
            let unknown = || error_at_name(name, format!("unknown super `{name}` of class `{}`", class.name));
            let candidate = *by_name.get(name).ok_or_else(unknown)?;
            if !classes[candidate].types.is_empty()
                && classes[candidate].spill_bytes > classes[best].spill_bytes
            {
                best = candidate;
            }
        }
        legal.extend(class.types.iter().map(|&ty| (ty, best)));
    }
    Ok(legal)
}
