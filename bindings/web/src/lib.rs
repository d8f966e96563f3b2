//! The WebAssembly half of the npm module. `lib/` wraps it, fills in defaults and has the types.

mod assembler;
mod decoder;
mod deframer;
mod parser;
mod values;
