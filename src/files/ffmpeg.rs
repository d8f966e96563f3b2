//! FFmpeg's programs as child processes. No shell is involved, and every name is a local file's.

mod chunks;
mod damage;
mod export;
mod import;
mod log;
mod pacing;
mod probe;
mod rate;
mod remux;
mod source;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

pub(super) use self::export::{Export, Format, Frames};
pub(super) use self::import::Import;
use self::log::Log;
pub use self::remux::{StreamInput, open_stream};
pub(super) use self::source::Source;
use crate::pyrowave::{Chroma, Matrix, PixelFormat, Range};
use crate::{Error, ErrorKind, Reason, Result};

/// What makes the `scale` filter exact, at some cost in speed.
const ACCURATE: &str = "flags=bicubic+accurate_rnd+full_chroma_int+full_chroma_inp";

pub(super) fn is_installed() -> bool {
    Process::start(command("ffprobe", "-version").stdout(Stdio::null()))
        .is_ok_and(|mut process| process.finish().is_ok())
}

/// A command that prints only warnings and errors, and has no standard input unless it is given one.
/// `arguments` are split at spaces, so they must hold none of the user's text.
fn command(program: &str, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-hide_banner", "-v", "level+warning"]).args(arguments.split_whitespace());
    command.stdin(Stdio::null());
    command
}

/// `path` in a form that FFmpeg takes for neither an option nor a protocol.
fn url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// FFmpeg's name for planes, or for RGB with alpha.
fn format_name(format: PixelFormat, chroma: Chroma) -> String {
    let sampling = if chroma == Chroma::Yuv420 { "420" } else { "444" };
    match format {
        PixelFormat::Yuv8 => format!("yuv{sampling}p"),
        PixelFormat::Yuv10 => format!("yuv{sampling}p10le"),
        PixelFormat::Yuv16 => format!("yuv{sampling}p16le"),
        PixelFormat::Rgba16 => "rgba64le".into(),
        _ => format.name().into(),
    }
}

/// The name of a matrix in the options of the `scale` filter.
fn matrix_name(matrix: Matrix) -> &'static str {
    match matrix {
        Matrix::Bt709 => "bt709",
        Matrix::Bt2020 => "bt2020",
        Matrix::Bt601 => "smpte170m",
    }
}

fn range_name(range: Range) -> &'static str {
    if range == Range::Full { "pc" } else { "tv" }
}

/// A running program. Dropping it kills it.
#[derive(Debug)]
struct Process {
    program: String,
    child: Child,
    log: Log,
    /// Receives the error, if reading fails in the thread that feeds the program.
    feeding_error: Option<Receiver<io::Error>>,
}

impl Process {
    fn start(command: &mut Command) -> Result<Self> {
        let program = command.get_program().display().to_string();
        let (log, messages) = Log::new().map_err(no_scratch_file)?;
        let child = command.stderr(messages).spawn().map_err(|error| {
            if error.kind() == io::ErrorKind::NotFound {
                let cause = format!("this needs FFmpeg, but {program} is not on the PATH");
                return Error::unsupported(cause).because(Reason::NoFfmpeg);
            }
            Error::from(error).context(format!("cannot start {program}"))
        })?;
        Ok(Self { program, child, log, feeding_error: None })
    }

    fn take_input(&mut self) -> ChildStdin {
        self.child.stdin.take().expect("the command has a piped input, which is taken once")
    }

    fn take_output(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("the command has a piped output, which is taken once")
    }

    /// Copies `input` to the program in a thread. Nothing waits for that thread, since a live
    /// input may never end.
    fn feed(&mut self, mut input: impl Read + Send + 'static) -> Result<()> {
        let (mut pipe, (sender, receiver)) = (self.take_input(), mpsc::channel());
        self.feeding_error = Some(receiver);
        std::thread::Builder::new().spawn(move || {
            // The error is sent before the pipe closes, so it is there when the program has ended.
            if let Err(error) = copy_while_read(&mut input, &mut pipe) {
                let _ = sender.send(error);
            }
        })?;
        Ok(())
    }

    /// Waits for the program to end, and returns the errors that it has printed without failing.
    fn finish(&mut self) -> Result<Option<String>> {
        let status = self.child.wait()?;
        if let Some(error) = self.feeding_error.as_ref().and_then(|errors| errors.try_recv().ok()) {
            return Err(error.into());
        }
        let said = Some(self.log.errors()?).filter(|said| !said.is_empty());
        if !status.success() {
            let why = said.unwrap_or_else(|| status.to_string());
            return Err(Error::new(ErrorKind::Io, format!("{} failed: {why}", self.program)));
        }
        Ok(said)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Copies `input` to `pipe`, until it ends or the pipe's reader has gone.
fn copy_while_read(input: &mut impl Read, pipe: &mut impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let len = match input.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            outcome => outcome?,
        };
        if len == 0 || pipe.write_all(&buffer[..len]).is_err() {
            return Ok(());
        }
    }
}

/// A file without a name, which goes when it is closed.
fn scratch_file() -> Result<File> {
    tempfile::tempfile().map_err(no_scratch_file)
}

fn no_scratch_file(error: io::Error) -> Error {
    Error::from(error).context("cannot make a temporary file")
}

/// The first `limit` bytes of a file.
fn read_back(file: &mut File, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
