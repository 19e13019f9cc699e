//! Known bits, from one transfer function to a whole dump, against plain arithmetic.

mod building;
mod dumps;
mod graphs;
mod model;
mod patterns;
mod transfer;
