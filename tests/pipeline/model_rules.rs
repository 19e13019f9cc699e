//! Rules of the model, each against what llc selects.
