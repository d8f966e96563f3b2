//! Encodes video and streams it from one thread to another over UDP on the loopback interface,
//! losing some of the packets on purpose, and decodes what arrives. The pictures of a PyroWave file
//! stand in for a screen capture.
//!
//! ```text
//! cargo run --release --example udp_loopback [LOSS_PERCENT [FILE]]
//! ```

use std::fs::File;
use std::io::ErrorKind;
use std::net::UdpSocket;
use std::time::Duration;
use std::{env, thread};

use bitmirror::pyrowave::{
    Assembler, Decoder, Encoder, LossPolicy, Options, Picture, PixelFormat, Reader, SourcePicture,
};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SAMPLE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/data/pyrowave/small/coffee-pan-320x180-420-12f.wave"
);

const PACKET_BYTES: usize = 1200;

/// The packets of this many coarse levels are sent twice, since the picture needs them most.
const PROTECTED_LEVELS: usize = 2;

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
    let mut transmit = |number: u32, packet: &[u8]| -> Result<()> {
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        if (random >> 16) % 100 >= loss_percent {
            // The frame's number tells frames apart after a longer gap than its counter can.
            socket.send(&[&number.to_le_bytes(), packet].concat())?;
        }
        // An unpaced frame would overflow the receiver's socket buffer.
        thread::sleep(Duration::from_micros(200));
        Ok(())
    };
    let mut reader = Reader::new(file, Options::default())?;
    let (mut decoder, mut screen) = (Decoder::new(Options::default())?, Vec::new());
    let mut encoder = Encoder::new(Options::default())?;
    encoder.set_block_limit(Some(PACKET_BYTES))?;
    for number in 0.. {
        let Some(stored) = reader.next_frame()? else { break };
        // A host would capture `screen` here.
        let shape = stored.header().shape;
        screen.resize(PixelFormat::Bgra.packed_len(shape), 0);
        decoder.decode_frame(&stored, Picture::packed(PixelFormat::Bgra, shape, &mut screen)?)?;

        let picture = SourcePicture::packed(PixelFormat::Bgra, shape, &screen)?;
        let frame = encoder.encode(picture, shape.default_frame_bytes())?;
        let protected = frame.coarse_packets(PACKET_BYTES, PROTECTED_LEVELS);
        let twice = frame.try_packets(PACKET_BYTES)?.take(protected);
        for packet in twice.chain(frame.try_packets(PACKET_BYTES)?) {
            transmit(number, packet)?;
        }
        thread::sleep(Duration::from_millis(16));
    }
    Ok(())
}

fn receive(socket: &UdpSocket, has_ended: impl Fn() -> bool) -> Result<()> {
    let mut assembler = Assembler::new(Options::default(), LossPolicy::CoarsestLevel)?;
    assembler.set_concealment(true);
    let mut decoder = Decoder::new(Options::default())?;
    let (mut packet, mut pixels) = (vec![0; 1 << 16], Vec::new());
    socket.set_read_timeout(Some(DEADLINE))?;

    let mut is_over = false;
    while !is_over {
        match socket.recv(&mut packet) {
            Ok(len) => {
                let Some((&number, records)) = packet[..len].split_first_chunk() else { continue };
                if let Err(error) = assembler.push_numbered(records, u32::from_le_bytes(number)) {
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
