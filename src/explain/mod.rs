//! Why an access has the immediate that it has, and what would change that.

mod loss;
mod trace;

pub(crate) use trace::Tracer;
