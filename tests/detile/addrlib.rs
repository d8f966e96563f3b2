//! The sizes and hashes that AMD's addrlib gives.

use std::collections::HashMap;
use std::sync::LazyLock;

use bitmirror::detile::{Dispatch, Surface, SurfaceOptions, Tables, detile};

use crate::common::{data, sha256, table};
use crate::{executions, noise};

struct Row(HashMap<String, String>);

impl Row {
    fn all(file: &str) -> impl Iterator<Item = Self> {
        table(&data("detile").join(file)).into_iter().map(Self)
    }

    /// The rows of every table.
    fn everything() -> impl Iterator<Item = Self> {
        ["cases.tsv", "mips.tsv", "linear.tsv", "volumes.tsv"].into_iter().flat_map(Self::all)
    }

    /// A column that the table lacks is 0.
    fn get(&self, column: &str) -> u32 {
        self.0.get(column).map_or(0, |text| text.parse().unwrap())
    }

    /// Every input is the start of the longest.
    fn tiled(&self) -> &'static [u8] {
        static LONGEST: LazyLock<Vec<u8>> = LazyLock::new(|| {
            noise(Row::everything().map(|row| row.get("tiled_bytes")).max().unwrap() as usize)
        });
        &LONGEST[..self.get("tiled_bytes") as usize]
    }

    fn surface(&self) -> Surface {
        let mut options = SurfaceOptions::default()
            .with_config(self.0["config"].parse().unwrap())
            .with_layers(self.get("layers").max(1))
            .with_levels(self.get("levels").max(1))
            .with_pipe_bank_xor(self.get("pipe_bank_xor"));
        options.depth = self.0.contains_key("depth").then(|| self.get("depth"));
        let mode = self.0["mode"].parse().unwrap();
        Surface::new(mode, self.get("bpe"), self.get("width"), self.get("height"), options).unwrap()
    }
}

/// Fresh memory and hashing cost far more than detiling. This keeps its buffers, and hashes an
/// output only if it differs from the one before.
#[derive(Default)]
struct Hasher {
    output: Vec<u8>,
    hashed: Vec<u8>,
    hash: String,
}

impl Hasher {
    /// The hash of what `write` makes of `bytes` zeros.
    fn hash(&mut self, bytes: usize, write: impl FnOnce(&mut [u8])) -> &str {
        self.output.clear();
        self.output.resize(bytes, 0);
        write(&mut self.output);
        if self.output != self.hashed {
            std::mem::swap(&mut self.output, &mut self.hashed);
            self.hash = sha256(&self.hashed);
        }
        &self.hash
    }
}

/// The terms, and the block table if there is one.
fn each_family(dispatch: &Dispatch, mut check: impl FnMut(Tables<'_>)) {
    check(dispatch.tables());
    if let Some(table) = dispatch.block_table() {
        check(Tables::Block(&table));
    }
}

#[test]
fn every_surface_and_level_gives_its_hash() {
    let mut hasher = Hasher::default();
    for row in Row::everything() {
        let (surface, level) = (row.surface(), row.get("level"));
        assert_eq!(surface.tiled_bytes(), row.get("tiled_bytes") as usize, "{:?}", row.0);
        if row.0.contains_key("slice_bytes") {
            assert_eq!(surface.slice_bytes(), row.get("slice_bytes") as usize, "{:?}", row.0);
        }
        for execution in executions() {
            let hash = hasher.hash(surface.level(level).unwrap().linear_bytes, |linear| {
                surface.detile(row.tiled(), level, linear, execution).unwrap();
            });
            assert_eq!(hash, row.0["sha256"], "{execution:?} {:?}", row.0);
        }
    }
}

#[test]
fn every_level_has_its_place() {
    for row in Row::all("mips.tsv").chain(Row::all("linear.tsv")) {
        let level = row.surface().level(row.get("level")).unwrap();
        let tail = (row.get("in_tail") == 1).then(|| (row.get("tail_x"), row.get("tail_y")));
        assert_eq!(level.tail, tail, "{:?}", row.0);
        assert_eq!(
            [level.width, level.height, level.offset as u32, level.blocks_per_row],
            ["level_width", "level_height", "offset", "blocks_per_row"].map(|name| row.get(name)),
            "{:?}",
            row.0
        );
    }
}

#[test]
fn one_dispatch_of_all_layers_is_right_only_where_the_layer_does_not_matter() {
    let mut hasher = Hasher::default();
    for row in Row::all("cases.tsv") {
        let (surface, layers) = (row.surface(), row.get("layers"));
        let dispatch = surface.dispatch(0, 0).unwrap();
        each_family(&dispatch, |tables| {
            for execution in executions() {
                let hash = hasher.hash(surface.level(0).unwrap().linear_bytes, |linear| {
                    detile(row.tiled(), tables, &dispatch.parameters, layers, linear, execution)
                        .unwrap();
                });
                let right = hash == row.0["sha256"];
                assert_eq!(right, row.0["layerless"] == "yes", "{execution:?} {:?}", row.0);
            }
        });
    }
}

#[test]
fn a_dispatch_for_each_layer_is_always_right() {
    let mut hasher = Hasher::default();
    for row in Row::everything() {
        let (surface, level) = (row.surface(), row.get("level"));
        for by_block_table in [false, true] {
            let hash = hasher.hash(surface.level(level).unwrap().linear_bytes, |linear| {
                let layer_bytes = linear.len()
                    / row.get("layers").max(surface.level(level).unwrap().depth) as usize;
                for (layer, linear) in (0..).zip(linear.chunks_mut(layer_bytes)) {
                    let dispatch = surface.dispatch(level, layer).unwrap();
                    let table = by_block_table.then(|| dispatch.block_table()).flatten();
                    let tables = table.as_deref().map_or(dispatch.tables(), Tables::Block);
                    let tiled = &row.tiled()[dispatch.offset..];
                    detile(tiled, tables, &dispatch.parameters, 1, linear, Default::default())
                        .unwrap();
                }
            });
            assert_eq!(hash, row.0["sha256"], "{by_block_table} {:?}", row.0);
        }
    }
}
