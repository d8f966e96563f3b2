//! The kernel on the caller's tables.

use bitmirror::detile::{Parameters, Tables, detile};
use bitmirror::{ErrorKind, Execution};
use proptest::prelude::*;

use crate::common::seeded;
use crate::{SENTINEL, executions, fast_executions, noise, reference};

#[derive(Clone, Debug)]
struct Case {
    parameters: Parameters,
    layers: u32,
    /// The x terms or the block table.
    first: Vec<u32>,
    y_terms: Option<Vec<u32>>,
}

impl Case {
    fn tables(&self) -> Tables<'_> {
        match &self.y_terms {
            Some(y_terms) => Tables::Xor { x_terms: &self.first, y_terms },
            None => Tables::Block(&self.first),
        }
    }

    /// The output between sentinels, or the error.
    fn run(&self, execution: Execution) -> Result<Vec<u8>, String> {
        let p = &self.parameters;
        let tiled = noise((self.layers * p.slice_elements * p.bytes_per_element) as usize);
        let linear_bytes = p.width * p.height * self.layers * p.bytes_per_element;
        let mut linear = vec![SENTINEL; linear_bytes as usize + 70];
        let outcome = detile(&tiled, self.tables(), p, self.layers, &mut linear[3..], execution);
        outcome.map(|()| linear).map_err(|error| error.to_string())
    }

    fn agrees(&self) -> bool {
        let want = self.run(reference());
        fast_executions().all(|execution| self.run(execution) == want)
    }
}

/// A surface of such blocks, with spare blocks in its rows and spare elements in its layers.
fn surface(block: Parameters) -> impl Strategy<Value = (Parameters, u32)> {
    (1..150u32, 1..80u32, 1..4u32, 0..2u32, 0..9u32).prop_map(
        move |(width, height, layers, spare_blocks, spare_elements)| {
            let blocks_per_row = width.div_ceil(block.block_width) + spare_blocks;
            let blocks = blocks_per_row * height.div_ceil(block.block_height);
            let slice_elements = blocks * block.block_elements + spare_elements;
            (Parameters { width, height, blocks_per_row, slice_elements, ..block }, layers)
        },
    )
}

/// Tables with no structure, for blocks and masks of any size.
fn arbitrary_case() -> impl Strategy<Value = Case> {
    let size = prop::sample::select(&[1u32, 2, 4, 8, 12, 16]);
    let elements = prop_oneof![1..300u32, (0..9u32).prop_map(|bits| 1 << bits)];
    (size, 1..20u32, 1..20u32, elements, 0..64u32, 0..64u32, any::<bool>()).prop_flat_map(
        |(bytes_per_element, block_width, block_height, block_elements, x_mask, y_mask, xor)| {
            let block = Parameters {
                block_width,
                block_height,
                block_elements,
                x_mask,
                y_mask,
                bytes_per_element,
                ..Parameters::default()
            };
            let table = |len: u32| prop::collection::vec(0..block_elements, len as usize);
            let first = table(if xor { x_mask + 1 } else { block_width * block_height });
            (surface(block), first, table(y_mask + 1)).prop_map(
                move |((parameters, layers), first, y_terms)| Case {
                    parameters,
                    layers,
                    first,
                    y_terms: xor.then_some(y_terms),
                },
            )
        },
    )
}

/// Tables like the hardware's, which the fast path moves as vectors: a 32x16 block in which each
/// bit of the column or row flips some bits of the offset. Half of them have one entry changed,
/// which the fast path must notice.
fn swizzled_case() -> impl Strategy<Value = Case> {
    let low_bits = prop::sample::select(&[
        (1u32, "xxxx"),
        (1, "xxxy"),
        (1, "xxxY"),
        (1, "xyxY"),
        (1, "yxxx"),
        (2, "xxx"),
        (2, "xyx"),
        (2, "xxY"),
        (4, "xx"),
        (4, "xy"),
        (4, "yY"),
        (8, "x"),
        (8, "y"),
        (16, ""),
    ]);
    let flips = any::<[[u32; 7]; 2]>();
    let damage = prop::option::of((any::<prop::sample::Index>(), 0..512u32));
    (low_bits, flips, damage, any::<bool>()).prop_flat_map(|((size, order), flips, damage, xor)| {
        let [mut x_flips, mut y_flips] = flips.map(|f| f.map(|flip| (flip << order.len()) % 512));
        for (bit, axis) in order.char_indices() {
            match axis {
                'x' => x_flips[order[..bit].matches('x').count()] = 1 << bit,
                _ => y_flips[usize::from(axis == 'Y')] = 1 << bit,
            }
        }
        // The last flip is in every term, like a pipeBankXor.
        let terms = |flips: [u32; 7]| -> Vec<u32> {
            let term = |i: usize| {
                (0..6).filter(|bit| i >> bit & 1 == 1).fold(flips[6], |term, bit| term ^ flips[bit])
            };
            (0..64).map(term).collect()
        };
        let (mut first, y_terms) = (terms(x_flips), terms(y_flips));
        if !xor {
            first = (0..512).map(|i| first[i % 32] ^ y_terms[i / 32]).collect();
        }
        let y_terms = xor.then_some(y_terms);
        let mut tables = (first, y_terms);
        match (damage, &mut tables) {
            (Some((at, entry)), (_, Some(y_terms))) if entry < 256 => *at.get_mut(y_terms) = entry,
            (Some((at, entry)), (first, _)) => *at.get_mut(first) = entry,
            (None, _) => {}
        }
        let block = Parameters {
            block_width: 32,
            block_height: 16,
            block_elements: 512,
            x_mask: 63,
            y_mask: 63,
            bytes_per_element: size,
            ..Parameters::default()
        };
        surface(block).prop_map(move |(parameters, layers)| {
            let (first, y_terms) = tables.clone();
            Case { parameters, layers, first, y_terms }
        })
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn fast_equals_reference_on_arbitrary_tables(case in arbitrary_case()) {
        prop_assert!(case.agrees());
    }

    #[test]
    fn fast_equals_reference_on_swizzled_tables(case in swizzled_case()) {
        prop_assert!(case.run(reference()).is_ok());
        prop_assert!(case.agrees());
    }

    #[test]
    fn extreme_parameters_never_panic(
        fields in prop::array::uniform10(prop::sample::select(&[0, 1, 1, 4, 4, 16, 1 << 31, u32::MAX])),
        bytes_per_element in prop::sample::select(&[1u32, 4, 16]),
    ) {
        let [width, height, block_width, block_height, block_elements, rest @ ..] = fields;
        let [blocks_per_row, x_mask, y_mask, slice_elements, layers] = rest;
        let parameters = Parameters {
            width, height, block_width, block_height, block_elements,
            blocks_per_row, x_mask, y_mask, slice_elements, bytes_per_element,
        };
        let (tiled, terms) = (noise(1 << 14), [0; 256]);
        for tables in [Tables::Block(&terms), Tables::Xor { x_terms: &terms, y_terms: &terms }] {
            let run = |execution| {
                let mut linear = vec![0; 1 << 14];
                detile(&tiled, tables, &parameters, layers, &mut linear, execution).ok().map(|()| linear)
            };
            prop_assert_eq!(run(Execution::default()), run(reference()));
        }
    }
}

/// Two 2x2 blocks side by side.
const SMALL: Parameters = Parameters {
    width: 3,
    height: 2,
    block_width: 2,
    block_height: 2,
    block_elements: 4,
    blocks_per_row: 2,
    x_mask: 1,
    y_mask: 1,
    slice_elements: 8,
    bytes_per_element: 1,
};

#[test]
fn both_families_read_what_the_formula_says() {
    for tables in [Tables::Block(&[0, 2, 1, 3]), Tables::Xor { x_terms: &[0, 2], y_terms: &[0, 1] }]
    {
        for execution in executions() {
            let mut linear = [0; 12];
            detile(b"abcdefghABCDEFGH", tables, &SMALL, 2, &mut linear, execution).unwrap();
            assert_eq!(&linear, b"acebdfACEBDF");
        }
    }
}

#[test]
fn push_constants_are_in_the_originals_order() {
    let wide = Parameters { bytes_per_element: 8, y_mask: 5, ..SMALL };
    assert_eq!(wide.push_constants(Tables::Block(&[])).unwrap(), [3, 2, 2, 2, 4, 2, 1, 5, 8, 1, 2]);
    assert!(SMALL.push_constants(Tables::Block(&[])).is_err());
}

#[test]
fn bad_arguments_are_refused_with_their_numbers_before_any_work() {
    let good = Tables::Block(&[0, 1, 2, 3]);
    let xor = |x_terms, y_terms| Tables::Xor { x_terms, y_terms };
    let three = Parameters { block_elements: 3, ..SMALL };
    let cases = [
        (SMALL, good, 7, "tiled data has 7 bytes, but the surface needs 8"),
        (
            Parameters { width: 4, ..SMALL },
            good,
            8,
            "linear data has 6 bytes, but the surface needs 8",
        ),
        (SMALL, Tables::Block(&[0, 1, 2]), 8, "block table has 3 entries, but needs 4"),
        (
            SMALL,
            Tables::Block(&[0, 1, 9, 3]),
            8,
            "entry 2 of the block table is 9, outside a block of 4",
        ),
        (SMALL, xor(&[0], &[0, 1]), 8, "x table has 1 entries, but needs 2"),
        (SMALL, xor(&[0, 2], &[0, 4]), 8, "entry 1 of the y table is 4"),
        (three, xor(&[0, 2], &[0, 1]), 8, "x term 1 XOR y term 1 is 3, outside a block of 3"),
        (Parameters { blocks_per_row: 1, ..SMALL }, good, 8, "cannot hold a row of 3"),
        (Parameters { block_width: 0, ..SMALL }, good, 8, "0x2"),
        (Parameters { bytes_per_element: 3, ..SMALL }, good, 8, "not 3"),
    ];
    for (parameters, tables, tiled_bytes, message) in cases {
        for execution in executions() {
            let mut linear = [SENTINEL; 6];
            let error = detile(&noise(tiled_bytes), tables, &parameters, 1, &mut linear, execution)
                .unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidArgument);
            assert!(error.to_string().contains(message), "{error}");
            assert_eq!(linear, [SENTINEL; 6]);
        }
    }
}
