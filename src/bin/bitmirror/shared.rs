//! What the subcommands have in common.

pub mod execution;
pub mod exit;
pub mod files;
pub mod png;
pub mod y4m;
