//! A block taken apart into its 4x2 groups, each with what the record says and what a port made.

use crate::bitstream::block::{ABSENT, Block, cell_scale, quantiser};

/// The groups of a block, one for each thread of the kernel.
pub(super) const GROUPS: usize = 128;

/// How far rounding alone can move a coefficient.
#[derive(Clone, Copy, Default)]
pub(super) struct Slack {
    pub(super) relative: f32,
    pub(super) absolute: f32,
    /// Values from here up may have become infinite, or stopped here.
    pub(super) largest: f32,
}

impl Slack {
    pub(super) const SINGLE: Self = Self { relative: 4e-7, absolute: 0.0, largest: f32::MAX };
    pub(super) const HALF: Self = Self { relative: 1e-3, absolute: 6e-8, largest: 65504.0 };

    /// The magnitudes that can be stored as that of `found`.
    pub(super) fn interval(self, found: f32) -> [f32; 2] {
        let size = found.abs();
        if size >= self.largest {
            return [self.largest * (1.0 - self.relative), f32::INFINITY];
        }
        let reach = self.absolute + self.relative * size;
        [size - reach, size + reach]
    }

    pub(super) fn same_size(self, exact: f32, found: f32) -> bool {
        let [low, high] = self.interval(found);
        low <= exact.abs() && exact.abs() <= high
    }

    pub(super) fn same(self, exact: f32, found: f32) -> bool {
        self.same_size(exact, found) && (exact * found >= 0.0 || exact.abs() <= self.absolute)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    /// Which of the studied blocks it is in.
    pub(super) block: usize,
    /// 8 times its cell, plus its number in the cell.
    pub(super) thread: usize,
    pub(super) is_sent: bool,
    /// Whether its cell's bit is set in the ballot.
    pub(super) is_coded: bool,
    pub(super) quant_code: u8,
    pub(super) control: u16,
    pub(super) scale_byte: u8,
    pub(super) step: f32,
    pub(super) planes: usize,
    /// The position in the payload of its first plane, in bytes, and of its first sign, in bits.
    pub(super) first_plane: usize,
    pub(super) first_sign: usize,
    pub(super) magnitudes: [u32; 8],
    /// The right values, before any rounding to f16.
    pub(super) expected: [f32; 8],
    /// The port's values. Those beyond the band's edge are unknown.
    pub(super) found: [Option<f32>; 8],
    pub(super) slack: Slack,
}

/// One known coefficient of a port.
#[derive(Clone, Copy)]
pub(super) struct Coefficient<'a> {
    pub(super) group: &'a Group,
    /// Its number in the group.
    pub(super) index: usize,
    pub(super) found: f32,
}

impl Coefficient<'_> {
    pub(super) fn expected(self) -> f32 {
        self.group.expected[self.index]
    }

    pub(super) fn magnitude(self) -> u32 {
        self.group.magnitudes[self.index]
    }

    pub(super) fn is_wrong(self) -> bool {
        !self.group.slack.same(self.expected(), self.found)
    }

    pub(super) fn has_right_size(self) -> bool {
        self.group.slack.same_size(self.expected(), self.found)
    }

    pub(super) fn is_zero(self) -> bool {
        self.group.slack.same_size(0.0, self.found)
    }

    /// The whole magnitude that gives the port's value at a step size, if there is one.
    pub(super) fn magnitude_at(self, step: f32) -> Option<u32> {
        let magnitude = (self.found.abs() / step - 0.5).round().max(1.0);
        match self.is_zero() {
            true => Some(0),
            false => {
                let fits = self.group.slack.same_size((magnitude + 0.5) * step, self.found);
                fits.then_some(magnitude as u32)
            }
        }
    }
}

impl Group {
    pub(super) fn coefficients(&self) -> impl Iterator<Item = Coefficient<'_>> {
        (0..8)
            .filter_map(|index| Some(Coefficient { group: self, index, found: self.found[index]? }))
    }

    pub(super) fn is_wrong(&self) -> bool {
        self.coefficients().any(Coefficient::is_wrong)
    }

    pub(super) fn has_wrong_size(&self) -> bool {
        !self.coefficients().all(Coefficient::has_right_size)
    }
}

/// Whether each of the port's values in `cell` is a whole magnitude at the step size `step`.
pub(super) fn has_step(cell: &[Group], step: f32) -> bool {
    cell.iter().flat_map(Group::coefficients).all(|c| c.magnitude_at(step).is_some())
}

/// Whether [`has_step`] holds at the block's quantiser with some scale code.
pub(super) fn has_any_scale(cell: &[Group]) -> bool {
    (0..16).any(|code| has_step(cell, quantiser(cell[0].quant_code) * cell_scale(code << 4)))
}

/// The x and y in its block of the coefficient that is number `at` in the order of the bitstream.
pub(super) fn position(at: usize) -> [usize; 2] {
    let (cell, group, i) = (at / 64, at / 8 % 8, at % 8);
    [8 * (cell % 4) + 4 * (group / 4) + i / 2, 8 * (cell / 4) + 2 * (group % 4) + i % 2]
}

/// The magnitudes that `planes` bytes of `payload` make, from `start` on.
pub(super) fn magnitudes(payload: &[u8], start: usize, planes: usize) -> [u32; 8] {
    let mut magnitudes = [0; 8];
    for at in start..start + planes {
        let plane = payload.get(at).copied().unwrap_or(0);
        for (i, magnitude) in magnitudes.iter_mut().enumerate() {
            *magnitude = *magnitude << 1 | u32::from(plane >> i & 1);
        }
    }
    magnitudes
}

pub(super) fn is_negative(payload: &[u8], bit: usize) -> bool {
    payload.get(bit / 8).is_some_and(|byte| byte >> (bit % 8) & 1 == 1)
}

/// The groups of the block at word `offset`, with nothing found yet.
pub(super) fn decode(payload: &[u8], offset: u32) -> Vec<Group> {
    let is_sent = offset != ABSENT;
    let mut groups: Vec<_> =
        (0..GROUPS).map(|thread| Group { thread, is_sent, ..Group::default() }).collect();
    let Some(block) = Block::at(payload, offset).ok().filter(|_| is_sent) else { return groups };
    let mut first_plane = payload.len() - block.body.len();
    let mut sign = 8 * (first_plane + block.planes_len());
    let coded = (0..16).filter(|cell| block.ballot >> cell & 1 == 1);
    groups.iter_mut().for_each(|group| group.quant_code = block.quant_code);
    for (cell, tables) in coded.zip(block.cells()) {
        let (control, scale_byte) = (tables.control, tables.scale_byte);
        let step = quantiser(block.quant_code) * cell_scale(scale_byte);
        for (nth, group) in groups[8 * cell..][..8].iter_mut().enumerate() {
            let planes = tables.planes(nth);
            let magnitudes =
                magnitudes(payload, first_plane, if control == 0 { 0 } else { planes });
            *group = Group { control, scale_byte, step, planes, first_plane, magnitudes, ..*group };
            (group.is_coded, group.first_sign) = (true, sign);
            for (value, magnitude) in group.expected.iter_mut().zip(magnitudes) {
                if magnitude != 0 {
                    let size = (magnitude as f32 + 0.5) * step;
                    *value = if is_negative(payload, sign) { -size } else { size };
                    sign += 1;
                }
            }
            first_plane += planes;
        }
    }
    groups
}
