//! Surfaces and volumes: tiling, rectangles, compressed formats and refusals.

use bitmirror::detile::{Config, Mode, Position, Surface, SurfaceOptions};
use bitmirror::{ErrorKind, Execution, Plane, PlaneMut};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::common::seeded;
use crate::{SENTINEL, executions, fast_executions, noise, reference};

fn surface(
    mode: u32,
    size: u32,
    width: u32,
    height: u32,
    options: SurfaceOptions,
) -> bitmirror::Result<Surface> {
    Surface::new(Mode::from_number(mode)?, size, width, height, options)
}

/// A rectangle of a surface, and rows for it that start `margin` bytes into a buffer and have as
/// many between them.
#[derive(Debug)]
struct Rectangle {
    surface: Surface,
    corner: Position,
    row_bytes: usize,
    rows: usize,
    margin: usize,
}

impl Rectangle {
    fn linear_bytes(&self) -> usize {
        self.margin + (self.row_bytes + self.margin) * self.rows
    }

    fn detile(&self, tiled: &[u8], execution: Execution) -> Vec<u8> {
        let Self { corner, row_bytes, rows, margin, .. } = *self;
        let mut linear = vec![SENTINEL; self.linear_bytes()];
        let plane = PlaneMut::new(&mut linear[margin..], row_bytes, rows, row_bytes + margin);
        self.surface.detile_rectangle(tiled, corner, plane.unwrap(), execution).unwrap();
        linear
    }

    fn tile(&self, linear: &[u8], execution: Execution) -> Vec<u8> {
        let Self { corner, row_bytes, rows, margin, .. } = *self;
        let mut tiled = vec![SENTINEL; self.surface.tiled_bytes() + 2 * margin];
        let plane = Plane::new(&linear[margin..], row_bytes, rows, row_bytes + margin).unwrap();
        self.surface.tile_rectangle(plane, corner, &mut tiled[margin..], execution).unwrap();
        tiled
    }

    fn check_against_reference(&self) {
        let data = noise(self.surface.tiled_bytes().max(self.linear_bytes()));
        let (linear, tiled) = (self.detile(&data, reference()), self.tile(&data, reference()));
        for execution in fast_executions() {
            assert!(self.detile(&data, execution) == linear, "detile {execution:?} {self:?}");
            assert!(self.tile(&data, execution) == tiled, "tile {execution:?} {self:?}");
        }
    }
}

prop_compose! {
    /// A surface, its bytes per element, and an element in its last layer.
    fn any_surface()(
        (config, mode, size) in (select(Config::ALL), select(Mode::ALL), select(&[1u32, 2, 4, 8, 16])),
        (row_bytes, height, layers) in (1..2600u32, 1..300u32, 1..4u32),
        (levels, level, pipe_bank_xor) in any::<(Index, Index, u32)>(),
    ) -> (Surface, usize, Position) {
        let size = if mode.number() == 24 { size.min(8) } else { size };
        let width = row_bytes.div_ceil(size);
        let levels = levels.index(width.max(height).ilog2() as usize + 3) + 1;
        let options = SurfaceOptions::default()
            .with_config(config)
            .with_layers(layers)
            .with_levels(levels as u32)
            .with_pipe_bank_xor(pipe_bank_xor);
        let level = level.index(2 * levels).saturating_sub(levels) as u32;
        let corner = Position { level, layer: layers - 1, x: 0, y: 0 };
        (Surface::new(mode, size, width, height, options).unwrap(), size as usize, corner)
    }
}

prop_compose! {
    /// The same for a volume, with an element in any slice, or for a linear array.
    fn any_volume_or_linear_array()(
        config in select(Config::ALL),
        (mode, size) in (select(&[0u32, 0, 5, 9, 17, 21, 24, 25, 26, 27]), select(&[1u32, 2, 4, 8, 16])),
        (row_bytes, height, depth) in (1..1200u32, 1..45u32, 1..40u32),
        (levels, level, slice, pipe_bank_xor, array) in any::<(Index, Index, Index, u32, bool)>(),
    ) -> (Surface, usize, Position) {
        let size = if mode == 24 { size.min(8) } else { size };
        // Each slice of these modes takes at least 64 KB.
        let depth = if matches!(mode, 24 | 27) { depth % 5 + 1 } else { depth };
        let width = row_bytes.div_ceil(size);
        let levels = levels.index(width.max(height).ilog2() as usize + 3) + 1;
        let level = level.index(2 * levels).saturating_sub(levels) as u32;
        let options = SurfaceOptions::default().with_config(config).with_levels(levels as u32);
        let (options, layers) = match (mode, array) {
            (0, true) => (options.with_layers(depth), depth),
            (0, false) => (options.with_depth(depth), depth >> level),
            _ => (options.with_depth(depth).with_pipe_bank_xor(pipe_bank_xor), depth >> level),
        };
        let layer = slice.index(layers.max(1) as usize) as u32;
        let corner = Position { level, layer, x: 0, y: 0 };
        (surface(mode, size, width, height, options).unwrap(), size as usize, corner)
    }
}

fn any_layout() -> impl Strategy<Value = (Surface, usize, Position)> {
    prop_oneof![any_surface(), any_volume_or_linear_array()]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn rectangles_equal_the_reference(
        (surface, size, corner) in any_layout(),
        [x, y, width, height] in any::<[Index; 4]>(),
        margin in 0..70usize,
    ) {
        let level = surface.level(corner.level).unwrap();
        let (x, y) = (x.index(level.width as usize), y.index(level.height as usize));
        let row_bytes = width.index(level.width as usize - x + 1) * size;
        let rows = height.index(level.height as usize - y + 1);
        let corner = Position { x: x as u32, y: y as u32, ..corner };
        Rectangle { surface, corner, row_bytes, rows, margin }.check_against_reference();
    }

    #[test]
    fn tiling_a_level_is_undone_by_detiling((surface, size, corner) in any_layout()) {
        let level = surface.level(corner.level).unwrap();
        let linear = noise(level.linear_bytes);
        let tile = |execution| {
            let mut tiled = vec![SENTINEL; surface.tiled_bytes()];
            surface.tile(&linear, corner.level, &mut tiled, execution).unwrap();
            tiled
        };
        let tiled = tile(reference());
        let last = surface.address(Position { x: level.width - 1, y: level.height - 1, ..corner });
        let layer_bytes = (level.width * level.height) as usize * size;
        let layers = &linear[..(corner.layer as usize + 1) * layer_bytes];
        prop_assert!(layers.ends_with(&tiled[last.unwrap()..][..size]));
        for execution in fast_executions() {
            let mut back = vec![0; linear.len()];
            surface.detile(&tiled, corner.level, &mut back, execution).unwrap();
            prop_assert!(back == linear && tile(execution) == tiled, "{execution:?}");
        }
    }
}

#[test]
fn copies_large_enough_to_stream_and_to_share_equal_the_reference() {
    for (mode, size, margin) in
        [(27, 1, 0), (24, 1, 5), (24, 2, 16), (24, 4, 7), (1, 8, 1), (21, 16, 48)]
    {
        let surface = surface(mode, size, 4400 / size, 1000, SurfaceOptions::default()).unwrap();
        let corner = Position { x: margin % 3, y: margin % 6, ..Position::default() };
        let (row_bytes, margin) = (4400 - 2 * size as usize, margin as usize);
        Rectangle { surface, corner, row_bytes, rows: 990, margin }.check_against_reference();
    }
}

#[test]
fn volumes_large_enough_to_stream_and_to_share_equal_the_reference() {
    // Rows of whole cache lines are written without the stage.
    for (mode, size, row_bytes) in [(25, 2, 1300), (26, 4, 1344), (21, 8, 1344), (0, 16, 1312)] {
        let options = SurfaceOptions::default().with_depth(49);
        let volume = surface(mode, size, row_bytes / size, 67, options).unwrap();
        let linear = noise(volume.level(0).unwrap().linear_bytes);
        let tile = |execution| {
            let mut tiled = vec![SENTINEL; volume.tiled_bytes()];
            volume.tile(&linear, 0, &mut tiled, execution).unwrap();
            tiled
        };
        let tiled = tile(reference());
        for execution in fast_executions() {
            let mut back = vec![0; linear.len()];
            volume.detile(&tiled, 0, &mut back, execution).unwrap();
            assert!(back == linear && tile(execution) == tiled, "mode {mode}, {execution:?}");
        }
    }
}

#[test]
fn linear_rows_can_have_a_longer_pitch() {
    let options = SurfaceOptions::default().with_pitch(192).with_layers(2);
    let (surface, padded) = (surface(0, 4, 10, 3, options).unwrap(), noise(6 * 768));
    assert_eq!(surface.tiled_bytes(), padded.len());
    for execution in executions() {
        let mut linear = [0; 6 * 40];
        surface.detile(&padded, 0, &mut linear, execution).unwrap();
        assert!(linear.chunks(40).eq(padded.chunks(768).map(|row| &row[..40])));
    }
}

#[test]
fn modes_parse_as_people_type_them() {
    for name in ["27", "64KB_R_X", "SW_64KB_R_X", "ADDR_SW_64KB_R_X", "Addr_Sw_64kb_r_x"] {
        assert_eq!(name.parse::<Mode>().unwrap().number(), 27, "{name}");
    }
    assert_eq!("sw_linear".parse::<Mode>().unwrap(), Mode::LINEAR);
    assert!("SW_27".parse::<Mode>().is_err());
}

#[test]
fn volumes_and_linear_surfaces_that_addrlib_rejects_say_why() {
    let plain = SurfaceOptions::default();
    let volume = plain.with_depth(4);
    let without_volumes = [1, 2, 6, 10, 18, 22].map(|mode| (mode, volume, "has no volumes"));
    let others = [
        (24, volume, "no 16-byte elements"),
        (9, plain.with_depth(0), "0 slices"),
        (9, plain.with_depth(u32::MAX), "past the limit"),
        (9, volume.with_layers(2), "no arrays of volumes"),
        (9, volume.with_first_layer(2), "no arrays of volumes"),
        (9, plain.with_depth(512).with_levels(11), "20x8x512 surface has 1 to 10 levels"),
        (0, plain.with_pipe_bank_xor(1), "takes no pipeBankXor"),
        (9, plain.with_pitch(64), "only the linear mode"),
        (0, plain.with_pitch(64).with_levels(2), "chain takes no pitch"),
        (0, plain.with_pitch(16), "cannot hold a row of 20"),
        (0, plain.with_pitch(40), "16 elements, not 40"),
        (0, plain.with_pitch(1 << 31), "past the limit"),
    ];
    for (mode, options, message) in without_volumes.into_iter().chain(others) {
        let error = surface(mode, 16, 20, 8, options).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_layer_cut_out_of_an_array_needs_its_index() {
    let array = surface(27, 4, 200, 100, SurfaceOptions::default().with_layers(4)).unwrap();
    let tiled = noise(array.tiled_bytes());
    let mut all = vec![0; 4 * 80_000];
    array.detile(&tiled, 0, &mut all, reference()).unwrap();
    for first_layer in [0, 3] {
        let options = SurfaceOptions::default().with_first_layer(first_layer);
        let cut = surface(27, 4, 200, 100, options).unwrap();
        for execution in executions() {
            let mut one = vec![0; 80_000];
            cut.detile(&tiled[3 * array.slice_bytes()..], 0, &mut one, execution).unwrap();
            assert_eq!(all.ends_with(&one), first_layer == 3);
        }
    }
}

#[test]
fn compressed_levels_are_stored_by_elements_and_sized_by_pixels() {
    let chain = SurfaceOptions::default().with_levels(9);
    let pixels = surface(9, 8, 276, 100, chain.with_pixels_per_element(4, 4)).unwrap();
    let elements = surface(9, 8, 69, 25, chain).unwrap();
    assert_eq!(pixels.tiled_bytes(), elements.tiled_bytes());
    let sizes = [(69, 25), (35, 13), (18, 7), (9, 3), (5, 2), (2, 1), (1, 1), (1, 1), (1, 1)];
    for (index, size) in (0..).zip(sizes) {
        let (level, stored) = (pixels.level(index).unwrap(), elements.level(index).unwrap());
        assert_eq!((level.width, level.height), size);
        assert_eq!((level.offset, level.tail), (stored.offset, stored.tail));
    }
}

#[test]
fn what_addrlib_rejects_is_refused_by_name() {
    let refusal =
        |mode, size| surface(mode, size, 8, 8, SurfaceOptions::default()).unwrap_err().to_string();
    let names = "256B_R 4KB_Z 4KB_R 64KB_Z 64KB_R 64KB_Z_T 64KB_R_T 4KB_Z_X 4KB_R_X VAR_R_X";
    for (mode, name) in [3, 4, 7, 8, 11, 16, 19, 20, 23, 31].into_iter().zip(names.split(' ')) {
        assert!(
            refusal(mode, 4).contains(&format!("mode {mode} ({name})")),
            "{}",
            refusal(mode, 4)
        );
    }
    assert!(refusal(24, 16).contains("24 (64KB_Z_X) has no 16-byte elements"));
    assert!(refusal(99, 4).contains("no mode 99"));
    assert!(refusal(9, 3).contains("not 3"));
}

#[test]
fn impossible_descriptions_are_refused() {
    let plain = SurfaceOptions::default();
    let kind = |width, options| surface(9, 4, width, 64, options).unwrap_err().kind();
    assert_eq!(kind(0, plain), ErrorKind::InvalidArgument);
    assert_eq!(kind(u32::MAX, plain), ErrorKind::Limit);
    assert_eq!(kind(64, plain.with_layers(u32::MAX)), ErrorKind::Limit);
    for options in [
        plain.with_layers(0),
        plain.with_levels(0),
        plain.with_levels(10),
        plain.with_pixels_per_element(0, 4),
    ] {
        assert_eq!(kind(64, options), ErrorKind::InvalidArgument);
    }
}

#[test]
fn copies_outside_the_surface_or_the_buffers_are_refused() {
    let surface = surface(1, 4, 8, 8, SurfaceOptions::default()).unwrap();
    let refusal = |tiled_bytes, corner, row_bytes| {
        let mut linear = [0; 64];
        let plane = PlaneMut::packed(&mut linear, row_bytes, 2).unwrap();
        let outcome =
            surface.detile_rectangle(&noise(tiled_bytes), corner, plane, Execution::default());
        outcome.unwrap_err().to_string()
    };
    let first = Position::default();
    assert!(refusal(255, first, 8).contains("255 bytes, but the surface needs 256"));
    assert!(refusal(256, first, 7).contains("7 bytes"));
    assert!(refusal(256, Position { x: 7, ..first }, 8).contains("2x2 elements at (7, 0)"));
    assert!(refusal(256, Position { y: u32::MAX, ..first }, 8).contains("do not fit"));
    assert!(refusal(256, Position { layer: 1, ..first }, 8).contains("no layer 1"));
    assert!(refusal(256, Position { level: 1, ..first }, 8).contains("no level 1"));
    assert!(surface.tile(&[0; 255], 0, &mut [0; 256], Execution::default()).is_err());
    assert!(surface.tile(&[0; 256], 0, &mut [0; 255], Execution::default()).is_err());
}
