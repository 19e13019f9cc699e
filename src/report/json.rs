//! What all JSON formats share: the version, and errors with a line and a column.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};

const VERSION: u32 = 1;

/// The `"schema"` member of a report. It is written as this release's version of the formats, and
/// reading a later one fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schema;

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(VERSION)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            0 => Err(D::Error::custom("there is no schema 0")),
            version if version <= VERSION.into() => Ok(Self),
            version => Err(D::Error::custom(format!(
                "this file has schema {version} and this bitdag reads up to {VERSION}; use a newer bitdag"
            ))),
        }
    }
}

/// Reads a saved report. The version is read first, since a later format may differ anywhere.
pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    #[derive(Deserialize)]
    #[serde(expecting = "a report of bitdag")]
    struct Versioned {
        #[serde(rename = "schema")]
        _schema: Schema,
    }
    serde_json::from_str::<Versioned>(text)
        .and_then(|_| serde_json::from_str(text))
        .map_err(|cause| Error::in_json(text, &cause))
}
