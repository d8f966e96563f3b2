//! The streams that the decoder's benchmarks share.

use std::fs::File;
use std::path::Path;

use bitmirror::pyrowave::{Decoder, Options, Picture, PixelFormat, Reader, Shape};
use bitmirror::{Backend, Execution, Threading};

// The library's own block writer, of which each benchmark uses a part.
#[allow(dead_code)]
#[path = "../../src/cases/block.rs"]
pub mod block;
#[path = "../../src/base/rng.rs"]
pub mod rng;

/// Frames of one shape, each as its records.
pub struct Stream {
    pub shape: Shape,
    pub frames: Vec<Vec<Vec<u8>>>,
}

impl Stream {
    pub fn read(path: &Path) -> Self {
        let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut reader = Reader::new(file, Options::default()).unwrap();
        let (mut shape, mut frames) = (None, Vec::new());
        while let Some(frame) = reader.next_frame().unwrap() {
            shape = Some(frame.header().shape);
            let header = frame.header().to_bytes().to_vec();
            frames.push([header].into_iter().chain(frame.blocks().map(Vec::from)).collect());
        }
        Self { shape: shape.unwrap(), frames }
    }

    /// The first frame of `photo-1080p-420-200mbps`.
    pub fn sample() -> Self {
        Self::read(Path::new("samples/photo-1080p.pwv1"))
    }

    /// Something that decodes every frame once each time it is called.
    pub fn player(&self, format: PixelFormat, options: Options) -> impl FnMut() + Send + use<> {
        let frames: Vec<_> = self.frames.iter().map(|records| records.concat()).collect();
        let mut decoder = Decoder::new(options).unwrap();
        let shape = self.shape.downscaled(options.downscale);
        let mut pixels = vec![0; format.packed_len(shape)];
        move || {
            for frame in &frames {
                let picture = Picture::packed(format, shape, &mut pixels).unwrap();
                decoder.decode(frame, picture).unwrap();
            }
        }
    }
}

pub fn one_thread(backend: Backend) -> Execution {
    Execution::default().with_backend(backend).with_threading(Threading::Single)
}
