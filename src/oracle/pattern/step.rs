//! The steps of the two PyroWave kernels that a description can point to.

use std::fmt;

macro_rules! steps {
    ($($step:ident $name:literal $words:literal,)*) => {
        /// A step of `wavelet_dequant` or `idwt`. It prints as a phrase that says what the step does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Step {
            $(#[doc = concat!("`", $name, "`: ", $words, ".")] $step,)*
        }

        impl Step {
            /// Its name in JSON, such as `sign-scan`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$step => $name,)*
                }
            }
        }

        impl fmt::Display for Step {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$step => $words,)*
                })
            }
        }
    };
}

steps! {
    BlockLookup "block-lookup" "the block's index, and the offset that is looked up with it",
    MissingBlock "missing-block" "the branch for a block that was not sent, which must store zeros",
    Ballot "ballot" "how the ballot is read from the header, and the test of a cell's bit in it",
    Tables "tables" "where a cell's control word and scale byte are read, which depends on counts of the ballot's bits",
    HeaderScan "header-scan" "the header scan, which sums the sizes of the 16 cells to find where each cell's planes start",
    ThreadIndex "thread-index" "which cell and which 4x2 group a thread decodes",
    ZeroControl "zero-control" "the test for a control word of 0, which makes a whole cell zero",
    GroupOffset "group-offset" "the offset of a group's planes in its cell, which sums the base planes and control bits of the groups before it",
    PlaneCount "plane-count" "a group's number of planes, which is the cell's base planes plus the group's two bits of the control word",
    BitPlanes "bit-planes" "the loop that assembles magnitudes from bit planes, most significant plane first",
    GroupOrder "group-order" "how the eight bits of a plane map to a group's coefficients, which go column by column",
    Reconstruction "reconstruction" "the reconstruction offset, which adds 0.5 to each magnitude other than 0 before the step size and the sign",
    Quantiser "quantiser" "how the block's quantiser code is read and decoded",
    CellScale "cell-scale" "how the cell's scale is taken from the top four bits of its scale byte and decoded",
    StepSize "step-size" "the step size, which is the block's quantiser times the cell's scale, and the multiplication by it",
    SignStart "sign-start" "where the block's sign bits start, which is after the planes of all 16 cells",
    SignScan "sign-scan" "the scan over the counts of non-zero coefficients, in and across simdgroups, which gives each thread its first sign bit",
    SignBits "sign-bits" "how a thread loads and aligns its sign bits, and applies one to each non-zero coefficient in turn",
    BandStore "band-store" "the stores to the band: their coordinates, their swizzle and their layer",
    Mirroring "mirroring" "the mirroring of the gathers at the borders, which does not repeat the outermost interleaved sample",
    GatherCoordinates "gather-coordinates" "the coordinates of the gathers: the tile's origin, the texel offset, and the transposed size and position",
    GatherOrder "gather-order" "the order of a gather's four texels, and where each is stored in the tile",
    BandOrder "band-order" "which layer each gather reads, and where each band is interleaved in the tile",
    ApronLoad "apron-load" "the loads of the tile's apron",
    ApronPass "apron-pass" "the extra pass that lifts the apron's lines, and the barriers around it",
    TileSharing "tile-sharing" "how the threads share the tile: their coordinates in the load and the passes, and the barriers between those",
    Scaling "scaling" "the scaling before the lifting, of even samples by K and odd ones by 1/K",
    LiftingConstants "lifting-constants" "the lifting constants, and which of them each lifting step uses",
    LiftingSteps "lifting-steps" "the lifting steps: their order, their neighbours and their loop bounds",
    Transpose "transpose" "where a pass reads its samples in the tile, and how it writes them back transposed",
    DcShift "dc-shift" "the DC shift, which adds 0.5 at the last level only",
    OutputStore "output-store" "the final stores: their loops, their transposed coordinates and the value that they write",
    Precision "precision" "the precision: which values are held in f16, how they are rounded, and the order of the operations",
}
