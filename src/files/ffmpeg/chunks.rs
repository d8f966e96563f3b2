//! An input that a thread reads, so that waiting for it can have a time limit.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

pub(in crate::files) struct Chunks {
    receiver: Receiver<io::Result<Vec<u8>>>,
    /// What is left of the chunk that [`Read`] has begun.
    current: Cursor<Vec<u8>>,
    /// Whether [`next_within`](Self::next_within) has come to the end.
    pub(super) has_ended: bool,
}

impl Chunks {
    pub(super) fn start(input: impl Read + Send + 'static) -> io::Result<Self> {
        let (sender, receiver) = mpsc::sync_channel(4);
        let mut input = BufReader::with_capacity(1 << 16, input);
        std::thread::Builder::new().spawn(move || {
            loop {
                let chunk = match input.fill_buf() {
                    Ok([]) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    chunk => chunk.map(<[u8]>::to_vec),
                };
                input.consume(input.buffer().len());
                if sender.send(chunk).is_err() {
                    return;
                }
            }
        })?;
        Ok(Self { receiver, current: Cursor::default(), has_ended: false })
    }

    /// The next bytes. There are none at the end, or if none come in `time`.
    pub(super) fn next_within(&mut self, time: Duration) -> io::Result<Vec<u8>> {
        self.receiver.recv_timeout(time).unwrap_or_else(|stop| {
            self.has_ended = stop == RecvTimeoutError::Disconnected;
            Ok(Vec::new())
        })
    }
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.fill_buf()?.is_empty() {
            self.current = Cursor::new(self.receiver.recv().unwrap_or(Ok(Vec::new()))?);
        }
        self.current.read(buffer)
    }
}
