//! Result codes, and the barrier that no panic crosses.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};

use bitmirror::ErrorKind;

/// `pyrowave_result`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Code(c_int);

const SUCCESS: Code = Code(0);
pub const GENERIC: Code = Code(-1);
pub const INVALID_ARGUMENT: Code = Code(-2);
pub const OUT_OF_HOST_MEMORY: Code = Code(-3);
pub const NO_VULKAN: Code = Code(-5);

pub type Result<T = ()> = std::result::Result<T, Code>;

/// Where C wants a result, in memory that need not be initialised.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

impl From<bitmirror::Error> for Code {
    fn from(error: bitmirror::Error) -> Self {
        match error.kind() {
            ErrorKind::InvalidArgument | ErrorKind::Malformed | ErrorKind::Limit => {
                INVALID_ARGUMENT
            }
            _ => GENERIC,
        }
    }
}

/// Runs the body of a C function.
pub fn guard(body: impl FnOnce() -> Result) -> Code {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(GENERIC)).err().unwrap_or(SUCCESS)
}

/// Refuses the arguments unless `condition` holds.
pub fn require(condition: bool) -> Result {
    if condition { Ok(()) } else { Err(INVALID_ARGUMENT) }
}

/// Refuses a null pointer.
pub fn given<T>(argument: Option<T>) -> Result<T> {
    argument.ok_or(INVALID_ARGUMENT)
}

pub fn store<T>(out: Out<'_, T>, value: T) -> Result {
    given(out)?.write(value);
    Ok(())
}

/// Refuses a number that is negative, or not below `limit`.
pub fn below(number: c_int, limit: usize) -> Result<usize> {
    given(usize::try_from(number).ok().filter(|&number| number < limit))
}
