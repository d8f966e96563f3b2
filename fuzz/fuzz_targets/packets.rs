//! Any packets and calls: a refused packet changes nothing, and every frame is accounted for.
//!
//! The input is laid out as a `.wave` file, so those serve as seeds. The top byte of a packet's
//! size, which is 0 in them, asks for further calls, and the byte below it numbers the frame. The
//! file's last, unused field chooses the settings.
#![no_main]

use bitmirror::Backend;
use bitmirror::pyrowave::{Assembler, LossPolicy};
use bitmirror_fuzz::{decode, options};

const POLICIES: [LossPolicy; 5] = [
    LossPolicy::Always,
    LossPolicy::OverHalf,
    LossPolicy::CoarsestLevel,
    LossPolicy::NearlyComplete,
    LossPolicy::Never,
];

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Some((head, mut rest)) = file.split_first_chunk::<40>() else { return };
    let policy = POLICIES[usize::from(head[39]) % POLICIES.len()];
    let mut assembler = Assembler::new(options(Backend::Auto), policy).unwrap();
    let [numbers, conceals, salvages] = [1, 2, 4].map(|bit| head[38] & bit != 0);
    assembler.set_window(usize::from(head[37] % 9)).unwrap();
    assembler.set_concealment(conceals);
    assembler.set_salvage(salvages);
    let mut taken = 0;
    while let Some((&[low, high, number, call], after)) = rest.split_first_chunk() {
        let packet;
        (packet, rest) = after.split_at(after.len().min(u16::from_le_bytes([low, high]).into()));
        let (progress, mut totals) = (assembler.progress(), assembler.totals());
        let pushed = match numbers {
            true => assembler.push_numbered(packet, number.cast_signed() as u32),
            false => assembler.push(packet),
        };
        if pushed.is_err() && !salvages {
            totals.packets_refused += 1;
            assert_eq!((assembler.progress(), assembler.totals()), (progress, totals));
        }
        if call & 4 != 0 {
            assembler.set_sent_blocks(&[u32::from(call) << 4]);
            assembler.newest().inspect(decode);
        }
        match call & 3 {
            1 => assembler.flush(),
            2 => assembler.reset(),
            3 => continue,
            _ => {}
        }
        while let Some(due) = assembler.peek().map(|frame| frame.header()) {
            let frame = assembler.pop().unwrap();
            assert_eq!(frame.header(), due);
            decode(&frame);
            taken += 1;
        }
        assert!(assembler.pop().is_none());
    }
    let totals = assembler.totals();
    assert_eq!(totals.frames_complete + totals.frames_partial, taken);
});
