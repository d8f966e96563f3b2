//! From errors to messages and exit codes.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::process::ExitCode;

use bitmirror::Reason;
use bitmirror::files::describe_unfinished;

#[derive(Debug)]
struct Usage(String);

impl Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// An error in the command line, which exits with 2.
pub fn usage(message: impl Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

/// An error of a library call whose arguments came from the command line. If it is the fault of an
/// argument, it exits with 2.
pub fn blame_flags(error: bitmirror::Error) -> anyhow::Error {
    match error.kind() {
        bitmirror::ErrorKind::InvalidArgument => usage(error),
        _ => error.into(),
    }
}

pub fn warn(message: impl Display) {
    say("warning", message);
}

/// Prints `error` and gives its exit code. A reader that has stopped reading is no failure.
pub fn report(error: &anyhow::Error) -> ExitCode {
    let mut io_errors = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    // The library's message already includes that of the I/O error behind it.
    let last = error.chain().position(|cause| cause.is::<bitmirror::Error>());
    let causes = error.chain().take(last.map_or(usize::MAX, |last| last + 1));
    let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    let unfinished = describe_unfinished().map(|text| format!("; {text}")).unwrap_or_default();
    say("error", format_args!("{message}{unfinished}"));
    let reason = error.downcast_ref().map(bitmirror::Error::reason);
    let is_usage = matches!(reason, Some(Reason::OutputIsInput | Reason::UnwritableExtension));
    ExitCode::from(if is_usage || error.is::<Usage>() { 2 } else { 1 })
}

/// Prints a result, and gives the exit status of its verdict.
pub fn conclude(result: &str, passes: bool) -> anyhow::Result<ExitCode> {
    verdict(writeln!(io::stdout(), "{result}"), passes)
}

/// A reader that stops early must not turn a difference into a success.
pub fn verdict(written: io::Result<()>, passes: bool) -> anyhow::Result<ExitCode> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::from(u8::from(!passes))),
    }
}

/// Prints one line to standard error.
pub fn say(severity: &str, message: impl Display) {
    // Unlike `eprintln!`, this does not panic when standard error is closed.
    let _ = writeln!(io::stderr(), "{severity}: {message}");
}
