//! Status codes, error text, and the barrier that no panic crosses.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use bitmirror::ErrorKind;

/// The outcome of a call. Errors are negative, and later versions may add more.
pub type bitmirror_status = i32;
/// Success.
pub const BITMIRROR_OK: bitmirror_status = 0;
/// No error, but there is nothing to give: no frame is due, or the packet has no header.
pub const BITMIRROR_NONE: bitmirror_status = 1;
/// A pointer, buffer, size or option does not fit.
pub const BITMIRROR_ERROR_ARGUMENT: bitmirror_status = -1;
/// The data breaks the rules of its format.
pub const BITMIRROR_ERROR_MALFORMED: bitmirror_status = -2;
/// The request is valid, but past a limit.
pub const BITMIRROR_ERROR_LIMIT: bitmirror_status = -3;
/// This machine lacks the backend, or cannot start the threads.
pub const BITMIRROR_ERROR_UNSUPPORTED: bitmirror_status = -4;
/// A defect in the library. Free the objects that the call used.
pub const BITMIRROR_ERROR_INTERNAL: bitmirror_status = -5;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// Any outcome but `BITMIRROR_OK`.
#[derive(Debug)]
pub(crate) struct Failure {
    status: bitmirror_status,
    text: String,
}

impl Failure {
    pub(crate) fn new(status: bitmirror_status, text: impl Display) -> Self {
        Self { status, text: text.to_string() }
    }

    pub(crate) fn none() -> Self {
        Self { status: BITMIRROR_NONE, text: String::new() }
    }

    pub(crate) fn argument(text: impl Display) -> Self {
        Self::new(BITMIRROR_ERROR_ARGUMENT, text)
    }
}

impl From<bitmirror::Error> for Failure {
    fn from(error: bitmirror::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidArgument => BITMIRROR_ERROR_ARGUMENT,
            ErrorKind::Malformed => BITMIRROR_ERROR_MALFORMED,
            ErrorKind::Limit => BITMIRROR_ERROR_LIMIT,
            ErrorKind::Unsupported => BITMIRROR_ERROR_UNSUPPORTED,
            _ => BITMIRROR_ERROR_INTERNAL,
        };
        Self::new(status, error)
    }
}

/// The entry of `table` that a C constant stands for.
pub(crate) fn lookup<C: PartialEq + Display, T: Copy>(
    table: &[(C, T)],
    code: C,
    what: &str,
) -> Result<T> {
    let entry = table.iter().find(|entry| entry.0 == code);
    entry.map(|entry| entry.1).ok_or_else(|| Failure::argument(format!("unknown {what} {code}")))
}

/// The C constant for an entry of `table`.
pub(crate) fn code_of<T: PartialEq>(table: &[(u32, T)], value: T) -> u32 {
    table.iter().find(|entry| entry.1 == value).map_or(u32::MAX, |entry| entry.0)
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of a C function, and turns its failure or panic into a status and a text.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> bitmirror_status {
    let outcome = panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure::new(BITMIRROR_ERROR_INTERNAL, format_args!("a defect in bitmirror: {text}")))
    });
    let Err(Failure { status, text }) = outcome else { return BITMIRROR_OK };
    if status < 0 {
        // While a thread is ending there is nowhere to keep the text, and the status must do.
        let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(text).unwrap_or_default()));
    }
    status
}

/// The text of this thread's last error, in UTF-8, or "". It lasts until the thread's next error.
#[unsafe(no_mangle)]
pub extern "C" fn bitmirror_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn bitmirror_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_text() {
        assert_eq!(guard(|| panic!("on purpose")), BITMIRROR_ERROR_INTERNAL);
        // SAFETY: the text is NUL-terminated, and lasts until this thread's next error.
        let text = unsafe { CStr::from_ptr(bitmirror_last_error()) };
        assert_eq!(text, c"a defect in bitmirror: on purpose");
    }
}
