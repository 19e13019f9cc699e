//! The C++ and Rust names behind symbols.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};

use super::limits::DEMANGLED_BYTES;

/// The demangled name with its parameters, or `None` if the symbol is not mangled.
pub(crate) fn full(symbol: &str) -> Option<String> {
    demangled(symbol, DemangleOptions::new())
}

/// The demangled name without its parameters or its result type.
pub(crate) fn bare(symbol: &str) -> Option<String> {
    demangled(symbol, DemangleOptions::new().no_params().no_return_type())
}

fn demangled(symbol: &str, options: DemangleOptions) -> Option<String> {
    let mut name = Bounded(String::new());
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) if symbol.starts_with('_') => write!(name, "{rust:#}").ok()?,
        // Any other name would be read as a type: `f` is `float`.
        _ if symbol.starts_with("_Z") => {
            Symbol::new(symbol).ok()?.structured_demangle(&mut name, &options).ok()?
        }
        _ => return None,
    }
    Some(name.0)
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > DEMANGLED_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}
