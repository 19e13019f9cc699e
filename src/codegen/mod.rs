//! What happens to a graph once it is built: `pipeline` lists the stages.

mod combine;
mod legalize;
pub(crate) mod pipeline;
pub(crate) mod select;
