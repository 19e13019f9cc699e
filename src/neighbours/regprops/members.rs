//! The order in which a subtarget's members are constructed.

use std::str::FromStr;

use serde::Deserialize;

use crate::{Error, Fault, Result};

const KNOWN: [&str; 4] = ["frame", "lowering", "instr-info", "register-info"];

/// A subtarget's members in declaration order, parsed from a list like `instr-info,frame,lowering`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Members {
    /// The member that holds the register info.
    owner: String,
    lowering_is_first: bool,
}

impl Members {
    pub(super) fn fault(&self) -> Option<Fault> {
        let owner = &self.owner;
        self.lowering_is_first.then(|| {
            let message = format!(
                "its constructor reads the register info before `{owner}` is built; declare `{owner}` first"
            );
            Fault::new("register-info-not-constructed", "lowering", message)
        })
    }
}

impl TryFrom<Vec<String>> for Members {
    type Error = Error;

    fn try_from(names: Vec<String>) -> Result<Self> {
        for (index, name) in names.iter().enumerate() {
            if !KNOWN.contains(&name.as_str()) {
                return Err(Error::new(format!(
                    "unknown member `{name}`, expected one of {}",
                    KNOWN.join(", ")
                )));
            }
            if names[..index].contains(name) {
                return Err(Error::new(format!("member `{name}` is repeated")));
            }
        }
        let position = |member| names.iter().position(|name| name == member);
        let lowering = position("lowering").ok_or_else(|| Error::new("the members lack `lowering`"))?;
        let (owner, owner_position) = ["register-info", "instr-info"]
            .into_iter()
            .find_map(|owner| Some((owner, position(owner)?)))
            .ok_or_else(|| {
                Error::new("the members lack an owner of the register info: `instr-info` or `register-info`")
            })?;
        Ok(Self { owner: owner.to_owned(), lowering_is_first: lowering < owner_position })
    }
}

impl FromStr for Members {
    type Err = Error;

    fn from_str(list: &str) -> Result<Self> {
        list.split(',').map(|name| name.trim().to_owned()).collect::<Vec<_>>().try_into()
    }
}
