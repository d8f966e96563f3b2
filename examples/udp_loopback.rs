//! Streams video from one thread to another over UDP on the loopback interface, losing some of the
//! packets on purpose, and decodes what arrives.
//!
//! ```text
//! cargo run --release --example udp_loopback [LOSS_PERCENT [FILE]]
//! ```

use std::fs::File;
use std::io::ErrorKind;
use std::net::UdpSocket;
use std::time::Duration;
use std::{env, thread};

use bitmirror::pyrowave::{Assembler, Decoder, LossPolicy, Options, Picture, PixelFormat, Reader};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SAMPLE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/data/pyrowave/small/coffee-pan-320x180-420-12f.wave"
);

/// A block is never split, so a long one makes a longer packet.
const PACKET_BYTES: usize = 1200;

/// After this much silence, the receiver stops waiting for the rest of a frame.
const DEADLINE: Duration = Duration::from_millis(50);

fn main() -> Result<()> {
    let mut args = env::args().skip(1);
    let loss_percent = args.next().map_or(Ok(5), |text| text.parse())?;
    let file = File::open(args.next().as_deref().unwrap_or(SAMPLE))?;

    let (sending, receiving) = (UdpSocket::bind("127.0.0.1:0")?, UdpSocket::bind("127.0.0.1:0")?);
    sending.connect(receiving.local_addr()?)?;
    let sender = thread::spawn(move || send(file, &sending, loss_percent));
    receive(&receiving, || sender.is_finished())?;
    sender.join().expect("the sender does not panic")
}

fn send(file: File, socket: &UdpSocket, loss_percent: u32) -> Result<()> {
    let mut random = 1u32;
    let mut transmit = |packet: &[u8]| -> Result<()> {
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        if (random >> 16) % 100 >= loss_percent {
            socket.send(packet)?;
        }
        // An unpaced frame would overflow the receiver's socket buffer.
        thread::sleep(Duration::from_micros(200));
        Ok(())
    };
    let mut reader = Reader::new(file, Options::default())?;
    while let Some(frame) = reader.next_frame()? {
        let mut packet = frame.header().to_bytes().to_vec();
        for block in frame.blocks() {
            if packet.len() + block.len() > PACKET_BYTES {
                transmit(&packet)?;
                packet.clear();
            }
            packet.extend(block);
        }
        transmit(&packet)?;
        thread::sleep(Duration::from_millis(16));
    }
    Ok(())
}

fn receive(socket: &UdpSocket, has_ended: impl Fn() -> bool) -> Result<()> {
    let mut assembler = Assembler::new(Options::default(), LossPolicy::OverHalf)?;
    let mut decoder = Decoder::new(Options::default())?;
    let (mut packet, mut pixels) = (vec![0; 1 << 16], Vec::new());
    socket.set_read_timeout(Some(DEADLINE))?;

    let mut is_over = false;
    while !is_over {
        match socket.recv(&mut packet) {
            Ok(len) => {
                if let Err(error) = assembler.push(&packet[..len]) {
                    eprintln!("ignoring a packet: {error}");
                }
            }
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                assembler.flush();
                is_over = has_ended();
            }
            Err(error) => return Err(error.into()),
        }
        while let Some(frame) = assembler.pop() {
            let (header, counts) = (frame.header(), frame.counts());
            pixels.resize(PixelFormat::Bgra.packed_len(header.shape), 0);
            let picture = Picture::packed(PixelFormat::Bgra, header.shape, &mut pixels)?;
            decoder.decode_frame(&frame, picture)?;
            // A client would show `pixels` here.
            println!("{}, {} of {} blocks", header.shape, counts.received, counts.announced);
        }
    }
    println!("{:#?}", assembler.totals());
    Ok(())
}
