//! Writes Matroska files in the many ways that muxers do, without the library's help.

use crate::streams::{Bytes, file};

pub const CLUSTER: u32 = 0x1f43b675;
pub const TRACKS: u32 = 0x1654ae6b;

fn head(id: u32, size: &[u8]) -> Bytes {
    let id = id.to_be_bytes();
    [&id[id.iter().take_while(|&&byte| byte == 0).count()..], size].concat()
}

/// An element with the shortest size field that holds its length.
pub fn element(id: u32, parts: &[&[u8]]) -> Bytes {
    let body = parts.concat();
    let width = (1..=8).find(|width| (body.len() as u64) < (1 << (7 * width)) - 1).unwrap();
    let size = (body.len() as u64 | 1 << (7 * width)).to_be_bytes();
    [head(id, &size[8 - width..]), body].concat()
}

pub fn number(id: u32, value: u64) -> Bytes {
    element(id, &[&value.to_be_bytes()[(value.leading_zeros() as usize / 8).min(7)..]])
}

/// How a file is laid out. The PyroWave track is the second of three.
#[derive(Clone, Debug)]
pub struct Muxer {
    pub fourcc: [u8; 4],
    /// The nanoseconds in a tick, and in a frame if the track is to say so.
    pub tick: u64,
    pub default_duration: Option<u64>,
    pub frames_in_cluster: usize,
    /// Whether the segment and the clusters have unknown sizes.
    pub is_live: bool,
    pub has_groups: bool,
    /// Whether there are laced audio blocks, checksums, voids, cues and tags.
    pub has_extras: bool,
    /// How many bytes are stripped from the front of each frame.
    pub stripped: usize,
    /// Further children of the PyroWave track, and of the segment.
    pub in_track: Bytes,
    pub in_segment: Bytes,
}

impl Default for Muxer {
    fn default() -> Self {
        Self {
            fourcc: *b"PWV1",
            tick: 1_000_000,
            default_duration: Some(16_683_333),
            frames_in_cluster: 2,
            is_live: false,
            has_groups: false,
            has_extras: true,
            stripped: 0,
            in_track: Vec::new(),
            in_segment: Vec::new(),
        }
    }
}

impl Muxer {
    /// A file whose frames follow each other at 60000/1001 a second.
    pub fn steady(&self, frames: &[Bytes]) -> Bytes {
        let ticks = (0..frames.len() as u64).map(|n| (n * 16_683_333 + self.tick / 2) / self.tick);
        self.timed(frames, &ticks.collect::<Vec<_>>())
    }

    pub fn timed(&self, frames: &[Bytes], ticks: &[u64]) -> Bytes {
        let info = self.master(0x1549a966, &[&number(0x2ad7b1, self.tick)]);
        let cluster = |(frames, ticks): (&[Bytes], &[u64])| {
            let blocks = frames.iter().zip(ticks).flat_map(|(f, t)| self.blocks(f, t - ticks[0]));
            self.master(CLUSTER, &[&number(0xe7, ticks[0]), &blocks.collect::<Bytes>()])
        };
        let chunks =
            frames.chunks(self.frames_in_cluster).zip(ticks.chunks(self.frames_in_cluster));
        let clusters: Bytes = chunks.flat_map(cluster).collect();
        let seek = element(0x4dbb, &[&number(0x53ab, CLUSTER.into()), &number(0x53ac, 99)]);
        let index = self.extra([element(0x114d9b74, &[&seek]), element(0xec, &[&[0; 9]])].concat());
        let tags = self.extra(element(0x1254c367, &[&element(0x7373, &[])]));
        let cues = self.extra(element(0x1c53bb6b, &[&element(0xbb, &[&number(0xb3, 0)])]));
        let tracks = self.tracks(frames.first().map_or(&[], |frame| &frame[..self.stripped]));
        let parts = [index, info, tracks, tags, self.in_segment.clone(), clusters, cues];
        let head = element(0x1a45dfa3, &[&number(0x4286, 1), &element(0x4282, &[b"matroska"])]);
        [head, self.master(0x18538067, &[&parts.concat()])].concat()
    }

    fn extra(&self, bytes: Bytes) -> Bytes {
        if self.has_extras { bytes } else { Vec::new() }
    }

    fn master(&self, id: u32, parts: &[&[u8]]) -> Bytes {
        let is_segment = id == 0x18538067;
        let checksum = if is_segment { Vec::new() } else { self.extra(element(0xbf, &[&[7; 4]])) };
        match self.is_live && (is_segment || id == CLUSTER) {
            true => [head(id, &[0xff]), checksum, parts.concat()].concat(),
            false => element(id, &[&checksum, &parts.concat()]),
        }
    }

    fn tracks(&self, stripped: &[u8]) -> Bytes {
        let track = |index, codec: &[u8], rest: &[u8]| {
            element(0xae, &[&number(0xd7, index), &element(0x86, &[codec]), rest])
        };
        let mut extradata = file("edge/plain.pwv1")[..24].to_vec();
        extradata[12..20].fill(0);
        extradata.truncate(if &self.fourcc == b"PWV1" { 24 } else { 0 });
        let mut video = element(0x63a2, &[&[0; 16], &self.fourcc, &[0; 20], &extradata]);
        video.extend(self.default_duration.iter().flat_map(|&nanos| number(0x23e383, nanos)));
        if !stripped.is_empty() {
            let compression = element(0x5034, &[&number(0x4254, 3), &element(0x4255, &[stripped])]);
            video.extend(element(0x6d80, &[&element(0x6240, &[&compression])]));
        }
        let video = track(2, b"V_MS/VFW/FOURCC", &[video, self.in_track.clone()].concat());
        self.master(TRACKS, &[&track(1, b"A_PCM/INT/LIT", &[]), &video, &track(3, b"A_AAC", &[])])
    }

    fn blocks(&self, frame: &[u8], ticks: u64) -> Bytes {
        let time = u16::try_from(ticks).unwrap().to_be_bytes();
        let xiph_laced = element(0xa3, &[&[0x81], &time, &[0x82, 1, 3], &[0xa3; 7]]);
        let fixed_laced = element(0xa3, &[&[0x83], &time, &[0x84, 1], &[0x1f; 6]]);
        let block = |id, flags| element(id, &[&[0x82], &time, &[flags], &frame[self.stripped..]]);
        let video = match self.has_groups {
            true => element(0xa0, &[&block(0xa1, 0), &number(0xfb, 0)]),
            false => block(0xa3, 0x80),
        };
        [self.extra(xiph_laced), video, self.extra(fixed_laced)].concat()
    }
}
