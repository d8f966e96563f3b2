//! The WebAssembly half of the npm module. `lib/` wraps it, fills in defaults and has the types.

mod assembler;
mod decoder;
mod parser;
mod values;
