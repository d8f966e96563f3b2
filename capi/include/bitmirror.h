/* bitmirror: bit-exact CPU ports of GPU media kernels, with a fast PyroWave video codec.
 * SPDX-License-Identifier: MIT OR Apache-2.0
 *
 * Rules for every function:
 * - A negative status is an error, and bitmirror_last_error() has its text.
 * - A null pointer is an error unless the function says that it may be null. Any other pointer
 *   must be valid for the length that comes with it, and is not kept after the call.
 * - Zero a struct before filling it in. Zero is the default of every field, and `reserved` fields
 *   must stay zero: later versions give them a meaning without changing the struct's size.
 * - A context may be shared by threads. Any other object is for one thread at a time.
 */

#ifndef BITMIRROR_H
#define BITMIRROR_H

/* Generated from capi/src by `make -C capi header`. Do not edit. */

#include <stddef.h>
#include <stdint.h>

/**
 * The most x or y terms that a surface has.
 */
#define BITMIRROR_MAX_TERMS 1024

/**
 * The code of the reversible transform, for `bitmirror_mct_inverse`.
 */
#define BITMIRROR_MCT_REVERSIBLE 0

/**
 * The code of the irreversible transform, for `bitmirror_mct_inverse`.
 */
#define BITMIRROR_MCT_IRREVERSIBLE 1

/**
 * The offset of a block that was not sent, whose coefficients are all zero.
 */
#define BITMIRROR_DEQUANT_ABSENT 4294967295

/**
 * Cb and Cr have half the width and half the height of Y.
 */
#define BITMIRROR_CHROMA_420 0

/**
 * Cb and Cr have the size of Y.
 */
#define BITMIRROR_CHROMA_444 1

/**
 * The primaries of BT.709 and sRGB.
 */
#define BITMIRROR_PRIMARIES_BT709 0

/**
 * The primaries of BT.2020.
 */
#define BITMIRROR_PRIMARIES_BT2020 1

/**
 * Standard dynamic range.
 */
#define BITMIRROR_TRANSFER_SDR 0

/**
 * SMPTE ST 2084.
 */
#define BITMIRROR_TRANSFER_PQ 1

/**
 * The Y'CbCr matrix of BT.709.
 */
#define BITMIRROR_MATRIX_BT709 0

/**
 * The Y'CbCr matrix of BT.2020, without constant luminance.
 */
#define BITMIRROR_MATRIX_BT2020 1

/**
 * The Y'CbCr matrix of BT.601. A frame header cannot signal it, so only the caller can name it.
 */
#define BITMIRROR_MATRIX_BT601 2

/**
 * Black and white are the lowest and the highest code.
 */
#define BITMIRROR_RANGE_FULL 0

/**
 * Black and white are 16 and 235, in 8 bits.
 */
#define BITMIRROR_RANGE_LIMITED 1

/**
 * 4:2:0 chroma lies between the columns, as in JPEG.
 */
#define BITMIRROR_SITING_CENTRE 0

/**
 * 4:2:0 chroma lies on the left column, as in MPEG-2.
 */
#define BITMIRROR_SITING_LEFT 1

/**
 * Gathers packets, in any order and with any loss, into frames. A frame is due once it is
 * complete, once a later one begins, or after a flush, if the loss policy accepts it.
 */
typedef struct bitmirror_assembler bitmirror_assembler;

/**
 * Options and a pool of threads. Wherever a function takes a context, it may be null: that means
 * the default options, but the calling thread alone.
 */
typedef struct bitmirror_context bitmirror_context;

/**
 * Decodes PyroWave frames of any size. It keeps nothing but working memory between them.
 */
typedef struct bitmirror_decoder bitmirror_decoder;

/**
 * Turns framed frames into records that lie back to back.
 */
typedef struct bitmirror_deframer bitmirror_deframer;

/**
 * Encodes PyroWave frames of any size. Only a change of size allocates.
 */
typedef struct bitmirror_encoder bitmirror_encoder;

/**
 * The outcome of a call. Errors are negative, and later versions may add more.
 */
typedef int32_t bitmirror_status;

/**
 * An implementation of the kernels. All of them give the same bits.
 */
typedef uint32_t bitmirror_backend;

/**
 * Which GPU's arithmetic is reproduced.
 */
typedef uint32_t bitmirror_arithmetic;

/**
 * Which of the number formats of PyroWave's own decoder is reproduced.
 */
typedef uint64_t bitmirror_precision;

/**
 * What a context is made from.
 */
typedef struct bitmirror_options {
  /**
   * Frames of more pixels are refused. 0 is 8192 * 8192.
   */
  uint64_t max_pixels;
  /**
   * Which implementation runs.
   */
  bitmirror_backend backend;
  /**
   * Which arithmetic it reproduces.
   */
  bitmirror_arithmetic arithmetic;
  /**
   * Up to 1024. 0 is one for each core; with 1, the calling thread works and none is started.
   */
  uint32_t threads;
  /**
   * At which precision. Only the reference backend has other than precision 1.
   */
  bitmirror_precision precision;
  /**
   * With 2, 4 or 8, decoders give pictures of that fraction of the width and height, which
   * `bitmirror_header_downscaled` tells. 0 is 1.
   */
  uint64_t downscale;
  uint64_t reserved[3];
} bitmirror_options;

/**
 * A GFX10 GPU's arrangement of pipes and packers.
 */
typedef uint32_t bitmirror_config;

/**
 * A single-sample GFX10 surface: 2D, an array or a volume. The first four fields are required.
 */
typedef struct bitmirror_surface {
  /**
   * The swizzle mode: 0 (linear), 1, 2, 5, 6, 9, 10, 17, 18, 21, 22, or 24 to 27.
   */
  uint32_t mode;
  /**
   * 1, 2, 4, 8 or 16. An element is a pixel, or a block of a compressed format.
   */
  uint32_t bytes_per_element;
  /**
   * Pixels in a row of level 0.
   */
  uint32_t width;
  /**
   * Rows of pixels in level 0.
   */
  uint32_t height;
  /**
   * The GPU.
   */
  bitmirror_config config;
  /**
   * Array layers or cube faces. 0 is 1.
   */
  uint32_t layers;
  /**
   * For layers cut out of an array, the index that the first one had there.
   */
  uint32_t first_layer;
  /**
   * Mip levels. 0 is 1.
   */
  uint32_t levels;
  /**
   * Only the `_T` and `_X` modes use it.
   */
  uint32_t pipe_bank_xor;
  /**
   * Columns of pixels in an element: 4 for BC1 to BC7. 0 is 1.
   */
  uint32_t element_width;
  /**
   * Rows of pixels in an element. 0 is 1.
   */
  uint32_t element_height;
  /**
   * Slices in level 0 of a volume, which take the place of layers in every call. 0 is a 2D
   * surface, whose layout differs from that of a volume of one slice.
   */
  uint64_t depth;
  /**
   * In mode 0 with one level: elements from one row to the next, which must come to a multiple of
   * 256 bytes. 0 is the least that holds a row.
   */
  uint64_t pitch;
  uint64_t reserved[2];
} bitmirror_surface;

/**
 * The sizes of a surface and of one of its levels.
 */
typedef struct bitmirror_surface_sizes {
  /**
   * Every level of every layer, tiled.
   */
  size_t tiled_bytes;
  /**
   * Every level of one layer, or of `block_depth` slices, tiled.
   */
  size_t slice_bytes;
  /**
   * This level of every layer, tightly packed.
   */
  size_t linear_bytes;
  /**
   * Elements in a row of this level.
   */
  uint32_t width;
  /**
   * Rows of elements in this level.
   */
  uint32_t height;
  /**
   * Slices in this level: 1, except in a volume.
   */
  uint32_t depth;
  /**
   * Slices that a block covers.
   */
  uint32_t block_depth;
  uint64_t reserved[3];
} bitmirror_surface_sizes;

/**
 * A rectangle of elements in one level of one layer or slice.
 */
typedef struct bitmirror_rectangle {
  uint32_t level;
  uint32_t layer;
  uint32_t x;
  uint32_t y;
  uint32_t width;
  uint32_t height;
  uint64_t reserved[2];
} bitmirror_rectangle;

/**
 * How the detile kernel finds an element in its block.
 */
typedef uint32_t bitmirror_equation;

/**
 * The GPU kernel's eleven push constants, in its order. All sizes count elements.
 */
typedef struct bitmirror_detile_parameters {
  uint32_t width;
  uint32_t height;
  uint32_t block_width;
  uint32_t block_height;
  uint32_t block_elements;
  uint32_t blocks_per_row;
  uint32_t x_mask;
  uint32_t y_mask;
  uint32_t slice_elements;
  bitmirror_equation equation;
  /**
   * 1, 2, 4, 8, 12 or 16. The GPU takes a quarter of this, and has no form for 1 and 2.
   */
  uint32_t bytes_per_element;
  uint64_t reserved[2];
} bitmirror_detile_parameters;

/**
 * What the detile kernel needs for one level of one layer.
 */
typedef struct bitmirror_dispatch {
  /**
   * The byte of the surface at which the kernel's tiled buffer starts.
   */
  size_t offset;
  struct bitmirror_detile_parameters parameters;
  /**
   * The first `x_mask + 1` are used.
   */
  uint32_t x_terms[BITMIRROR_MAX_TERMS];
  /**
   * The first `y_mask + 1` are used. They include the layer's term and the pipeBankXor.
   */
  uint32_t y_terms[BITMIRROR_MAX_TERMS];
  uint64_t reserved[2];
} bitmirror_dispatch;

/**
 * The type of the values in an image, a texture or a result, in the machine's byte order.
 */
typedef uint32_t bitmirror_type;

/**
 * Rows of pixels. Each function says how many values a pixel has, and of which types. Images that
 * are only read may share memory; one that is written must not overlap or interleave with another.
 */
typedef struct bitmirror_image {
  /**
   * The first row, aligned for the type.
   */
  void *data;
  /**
   * The bytes that may be used from `data` on. The last row needs no padding.
   */
  size_t len;
  /**
   * The bytes from the start of one row to the start of the next: a multiple of a pixel's size,
   * or any number for packed RGB8. 0 means no padding.
   */
  size_t stride;
  /**
   * Pixels in a row.
   */
  uint32_t width;
  /**
   * The number of rows.
   */
  uint32_t height;
  /**
   * The type of the values.
   */
  bitmirror_type value_type;
  uint64_t reserved[2];
} bitmirror_image;

/**
 * What the inverse kernel leaves in a status buffer that started as zeros.
 */
typedef struct bitmirror_mct_status {
  /**
   * 0 for success, 1 for an unknown transform.
   */
  uint32_t code;
  /**
   * The unknown transform's code, or 0.
   */
  uint32_t detail;
  uint64_t reserved[1];
} bitmirror_mct_status;

/**
 * A texture. Its values are packed: channels, then x, y, z or layer, then level. Each level halves
 * every side, rounding down but not below 1.
 */
typedef struct bitmirror_texture {
  /**
   * The values, aligned for their type.
   */
  const void *data;
  /**
   * The bytes that may be read from `data` on.
   */
  size_t len;
  /**
   * Any type but RGB10A2.
   */
  bitmirror_type value_type;
  /**
   * 1 to 4 values a texel. 0 is 4.
   */
  uint32_t channels;
  /**
   * Texels along x.
   */
  uint32_t width;
  /**
   * Texels along y, or 0 for a 1D texture.
   */
  uint32_t height;
  /**
   * Texels along z, or 0 unless the texture is 3D.
   */
  uint32_t depth;
  /**
   * The layers of a 1D or 2D array, or 0 for no array.
   */
  uint32_t layers;
  /**
   * The number of mip levels. 0 is 1.
   */
  uint32_t levels;
  uint64_t reserved[4];
} bitmirror_texture;

/**
 * The unit of a point.
 */
typedef uint32_t bitmirror_coordinates;

/**
 * How texels, or levels, are combined. Integer textures are never blended.
 */
typedef uint32_t bitmirror_filter;

/**
 * What lies outside a texture. The numbers are those of `MTLSamplerAddressMode`.
 */
typedef uint32_t bitmirror_address;

/**
 * The colour of the border.
 */
typedef uint32_t bitmirror_border;

/**
 * Whose sampler is reproduced. docs/reference/kernels.md says where they part.
 */
typedef uint32_t bitmirror_dialect;

/**
 * The state of a sampler, with the operands that all points of a call share.
 */
typedef struct bitmirror_sampler {
  /**
   * The unit of the points.
   */
  bitmirror_coordinates coordinates;
  /**
   * The filter for levels up to 0.
   */
  bitmirror_filter mag_filter;
  /**
   * The filter for levels above 0.
   */
  bitmirror_filter min_filter;
  /**
   * The filter between levels.
   */
  bitmirror_filter mip_filter;
  /**
   * The address modes of x, y and z.
   */
  bitmirror_address address[3];
  /**
   * The colour of the border.
   */
  bitmirror_border border;
  /**
   * Whose behaviour to reproduce.
   */
  bitmirror_dialect dialect;
  /**
   * The explicit level of detail. A gather ignores it.
   */
  float level;
  /**
   * Whole texels to add on each axis.
   */
  int32_t offset[3];
  /**
   * Not 0 if the offset is no constant of the shader, which matters to metal2vulkan.
   */
  uint32_t dynamic_offset;
  uint64_t reserved[4];
} bitmirror_sampler;

/**
 * A place in a texture. What the texture does not have is ignored.
 */
typedef struct bitmirror_point {
  /**
   * x, y and z.
   */
  float position[3];
  /**
   * The layer of an array. Any past the end reads the last.
   */
  uint32_t layer;
} bitmirror_point;

/**
 * When a frame that lacks blocks is worth showing. A complete frame always is.
 */
typedef uint32_t bitmirror_loss_policy;

/**
 * A colour description. Only the RGB pixel formats depend on it.
 */
typedef struct bitmirror_colour {
  /**
   * One of `BITMIRROR_PRIMARIES_*`.
   */
  uint32_t primaries;
  /**
   * One of `BITMIRROR_TRANSFER_*`.
   */
  uint32_t transfer;
  /**
   * One of `BITMIRROR_MATRIX_*`.
   */
  uint32_t matrix;
  /**
   * One of `BITMIRROR_RANGE_*`.
   */
  uint32_t range;
  /**
   * One of `BITMIRROR_SITING_*`.
   */
  uint32_t siting;
  /**
   * The bits of the samples that were encoded, 8 to 16, whose codes define black, white and grey.
   * 0 is unknown: 10 for PQ, else 8.
   */
  uint64_t bit_depth;
  uint64_t reserved[1];
} bitmirror_colour;

/**
 * The record that describes a frame.
 */
typedef struct bitmirror_frame_header {
  /**
   * In pixels.
   */
  uint32_t width;
  /**
   * In pixels.
   */
  uint32_t height;
  /**
   * One of `BITMIRROR_CHROMA_*`.
   */
  uint32_t chroma;
  /**
   * The frame's number, modulo 8.
   */
  uint32_t counter;
  /**
   * How many blocks were sent.
   */
  uint32_t blocks;
  /**
   * PyroWave's own encoder leaves this all zero, whatever the video is.
   */
  struct bitmirror_colour colour;
  uint64_t reserved[4];
} bitmirror_frame_header;

/**
 * What became of a frame's blocks.
 */
typedef struct bitmirror_block_counts {
  /**
   * How many the header says were sent.
   */
  uint32_t announced;
  /**
   * How many different ones arrived. If that is fewer, the rest decode as zeros.
   */
  uint32_t received;
  /**
   * Further copies of those.
   */
  uint32_t repeated;
  /**
   * Those that were skipped: beyond the frame's layout, damaged, or parts that do not fit.
   */
  uint32_t rejected;
  /**
   * Those that did not arrive and were taken from the frame before.
   */
  uint64_t concealed;
  uint64_t reserved[1];
} bitmirror_block_counts;

/**
 * What has arrived of the newest frame.
 */
typedef struct bitmirror_progress {
  /**
   * The frame's number, modulo 8.
   */
  uint32_t counter;
  /**
   * 1 once its header has arrived, else 0.
   */
  uint32_t has_header;
  /**
   * 1 if the loss policy would let it through after a flush, else 0.
   */
  uint32_t acceptable;
  /**
   * Its blocks so far. None are announced before the header.
   */
  struct bitmirror_block_counts counts;
  uint64_t reserved[4];
} bitmirror_progress;

/**
 * The account of everything that an assembler has been given.
 */
typedef struct bitmirror_totals {
  /**
   * Frames that were taken with all their blocks.
   */
  uint64_t frames_complete;
  /**
   * Frames that were taken without some blocks, or without their header.
   */
  uint64_t frames_partial;
  /**
   * Frames that the policy refused, had no known size, were a mix of two, waited too long, or
   * were reset.
   */
  uint64_t frames_dropped;
  /**
   * Frames that the counter passed over. A long gap counts modulo 8.
   */
  uint64_t frames_skipped;
  /**
   * The sum over all frames.
   */
  uint64_t blocks_announced;
  /**
   * The sum over all frames.
   */
  uint64_t blocks_received;
  /**
   * The sum over all frames.
   */
  uint64_t blocks_repeated;
  /**
   * The sum over all frames.
   */
  uint64_t blocks_rejected;
  /**
   * Blocks and headers that came too late for their frame.
   */
  uint64_t records_late;
  /**
   * Packets that were malformed or over the limit.
   */
  uint64_t packets_refused;
  /**
   * The sum over all frames.
   */
  uint64_t blocks_concealed;
  uint64_t reserved[5];
} bitmirror_totals;

/**
 * How samples are laid out. Samples wider than a byte are little-endian.
 */
typedef uint32_t bitmirror_format;

/**
 * One plane of a picture. It needs no alignment, and the padding between rows is left alone.
 */
typedef struct bitmirror_picture_plane {
  /**
   * The first row.
   */
  uint8_t *data;
  /**
   * The bytes that may be used from `data` on. The last row needs no padding.
   */
  size_t len;
  /**
   * The bytes from the start of one row to the start of the next: at least a row, so never 0.
   */
  size_t stride;
} bitmirror_picture_plane;

/**
 * The memory to decode a frame into, or to encode one from. A smaller frame has its top left corner.
 */
typedef struct bitmirror_picture {
  /**
   * The layout of the planes.
   */
  bitmirror_format format;
  /**
   * As many as the format has; the others are ignored. When decoding, their rows must not
   * interleave.
   */
  struct bitmirror_picture_plane planes[3];
  /**
   * The description to convert to or from RGB by, or null for the frame header's.
   */
  const struct bitmirror_colour *colour;
  uint64_t reserved[4];
} bitmirror_picture;

/**
 * How the records of one frame are wrapped.
 */
typedef uint32_t bitmirror_framing;

/**
 * The bytes from `start` up to, but not including, `end`.
 */
typedef struct bitmirror_byte_range {
  size_t start;
  size_t end;
} bitmirror_byte_range;

/**
 * How hard an encoder looks for the best picture within its budget.
 */
typedef uint32_t bitmirror_effort;

/**
 * What an encoder is made from. All zeros are the defaults.
 */
typedef struct bitmirror_encoder_options {
  /**
   * Blocks are coded more coarsely where they would take more bytes, which suits packets of
   * this size best. At least 512, or 0 for no limit.
   */
  size_t block_limit;
  /**
   * One of `BITMIRROR_EFFORT_*`.
   */
  bitmirror_effort effort;
  uint64_t reserved[4];
} bitmirror_encoder_options;

/**
 * A frame in an encoder's memory. It lasts until that encoder encodes again, or is freed.
 */
typedef struct bitmirror_encoded_frame {
  /**
   * The header, then the blocks by rising index, so coarse levels come first.
   */
  const uint8_t *data;
  /**
   * The bytes of `data`.
   */
  size_t len;
  /**
   * Bit `i % 32` of word `i / 32` is set if block `i` was sent.
   */
  const uint32_t *sent_blocks;
  /**
   * The words of `sent_blocks`.
   */
  size_t sent_blocks_len;
  /**
   * What the frame's header says.
   */
  struct bitmirror_frame_header header;
  uint64_t reserved[4];
} bitmirror_encoded_frame;

/**
 * Whole records of an encoded frame. They last as long as that frame.
 */
typedef struct bitmirror_packet {
  /**
   * Its first byte.
   */
  const uint8_t *data;
  /**
   * Its bytes.
   */
  size_t len;
} bitmirror_packet;

/**
 * The fastest one that this CPU has and that implements the arithmetic.
 */
#define BITMIRROR_BACKEND_AUTO 0

/**
 * The specification, run as a GPU runs it. Slow, and the only one for every arithmetic.
 */
#define BITMIRROR_BACKEND_REFERENCE 1

/**
 * The fast path on the target's baseline vectors.
 */
#define BITMIRROR_BACKEND_PORTABLE 2

/**
 * The fast path on x86-64 with AVX2, F16C and FMA.
 */
#define BITMIRROR_BACKEND_AVX2 3

/**
 * The fast path on 64-bit Arm.
 */
#define BITMIRROR_BACKEND_NEON 4

/**
 * The fast path on x86-64 with SSE4.1 and POPCNT.
 */
#define BITMIRROR_BACKEND_SSE41 5

/**
 * The fast path on x86-64 with AVX-512 F, BW, DQ and VL.
 */
#define BITMIRROR_BACKEND_AVX512 6

/**
 * The fast path on WebAssembly.
 */
#define BITMIRROR_BACKEND_SIMD128 7

/**
 * Every operation as written.
 */
#define BITMIRROR_ARITHMETIC_SPEC 0

/**
 * NVIDIA's fusing and rounding, as measured.
 */
#define BITMIRROR_ARITHMETIC_NVIDIA 1

/**
 * Apple's fusing, rounding and flushing, from reports.
 */
#define BITMIRROR_ARITHMETIC_APPLE 2

/**
 * An NVIDIA H200 running PyroWave's own shaders, as measured.
 */
#define BITMIRROR_ARITHMETIC_H200 3

/**
 * PyroWave decoding in 16-bit integers. It is the fastest. It has no precision to choose, and
 * the separate kernels refuse it.
 */
#define BITMIRROR_ARITHMETIC_FIXED 4

/**
 * The arithmetic's own, which is precision 1 for those that have one.
 */
#define BITMIRROR_PRECISION_DEFAULT 0

/**
 * Upstream's precision 1, which computes in f32 and rounds to f16 between passes.
 */
#define BITMIRROR_PRECISION_MIXED 1

/**
 * Upstream's precision 2, which is f32 throughout.
 */
#define BITMIRROR_PRECISION_SINGLE 2

/**
 * Upstream's precision 0, which computes in f16.
 */
#define BITMIRROR_PRECISION_HALF 3

/**
 * That of upstream's Metal port.
 */
#define BITMIRROR_PRECISION_METAL 4

/**
 * Upstream's precision 0 with the truncated constants of its compiled shaders.
 */
#define BITMIRROR_PRECISION_HALF_SPIRV 5

/**
 * The PlayStation 5.
 */
#define BITMIRROR_CONFIG_PS5 0

/**
 * What SharpEmu's tables assume.
 */
#define BITMIRROR_CONFIG_SHARPEMU 1

/**
 * The Radeon RX 6800 and 6900.
 */
#define BITMIRROR_CONFIG_NAVI21 2

/**
 * The Steam Deck.
 */
#define BITMIRROR_CONFIG_VANGOGH 3

/**
 * `table[x & x_mask] ^ y_terms[y & y_mask]`.
 */
#define BITMIRROR_EQUATION_XOR 0

/**
 * `table[y % block_height * block_width + x % block_width]`.
 */
#define BITMIRROR_EQUATION_BLOCK_TABLE 1

/**
 * `float`.
 */
#define BITMIRROR_TYPE_F32 0

/**
 * IEEE half floats, as `uint16_t`.
 */
#define BITMIRROR_TYPE_F16 1

/**
 * `uint8_t` codes that stand for code / 255.
 */
#define BITMIRROR_TYPE_UNORM8 2

/**
 * `uint16_t` codes that stand for code / 65535.
 */
#define BITMIRROR_TYPE_UNORM16 3

/**
 * A whole pixel in a `uint32_t`: ten bits each of R, G and B from the low end, then two of alpha.
 */
#define BITMIRROR_TYPE_RGB10A2 4

/**
 * `uint8_t`.
 */
#define BITMIRROR_TYPE_U8 5

/**
 * `uint16_t`.
 */
#define BITMIRROR_TYPE_U16 6

/**
 * `uint32_t`.
 */
#define BITMIRROR_TYPE_U32 7

/**
 * `int8_t`.
 */
#define BITMIRROR_TYPE_I8 8

/**
 * `int16_t`.
 */
#define BITMIRROR_TYPE_I16 9

/**
 * `int32_t`.
 */
#define BITMIRROR_TYPE_I32 10

/**
 * 0 to 1 spans the texture.
 */
#define BITMIRROR_COORDINATES_NORMALISED 0

/**
 * Texels of the level that is read.
 */
#define BITMIRROR_COORDINATES_PIXEL 1

/**
 * The nearest one.
 */
#define BITMIRROR_FILTER_NEAREST 0

/**
 * A blend of the neighbours.
 */
#define BITMIRROR_FILTER_LINEAR 1

/**
 * For `mip_filter` only: always level 0.
 */
#define BITMIRROR_FILTER_NONE 2

/**
 * The edge texel.
 */
#define BITMIRROR_ADDRESS_CLAMP_TO_EDGE 0

/**
 * The texture again.
 */
#define BITMIRROR_ADDRESS_REPEAT 2

/**
 * The texture again, flipped every other time.
 */
#define BITMIRROR_ADDRESS_MIRRORED_REPEAT 3

/**
 * Zero.
 */
#define BITMIRROR_ADDRESS_CLAMP_TO_ZERO 4

/**
 * The border colour.
 */
#define BITMIRROR_ADDRESS_CLAMP_TO_BORDER 5

/**
 * (0, 0, 0, 0).
 */
#define BITMIRROR_BORDER_TRANSPARENT_BLACK 0

/**
 * (0, 0, 0, 1).
 */
#define BITMIRROR_BORDER_OPAQUE_BLACK 1

/**
 * (1, 1, 1, 1).
 */
#define BITMIRROR_BORDER_OPAQUE_WHITE 2

/**
 * Metal's.
 */
#define BITMIRROR_DIALECT_METAL 0

/**
 * That of metal2vulkan 0.1.0.
 */
#define BITMIRROR_DIALECT_METAL2VULKAN 1

/**
 * Whatever is missing.
 */
#define BITMIRROR_LOSS_ALWAYS 0

/**
 * With more than half of its blocks.
 */
#define BITMIRROR_LOSS_OVER_HALF 1

/**
 * With the whole of its coarsest level. This is the one to choose.
 */
#define BITMIRROR_LOSS_COARSEST_LEVEL 2

/**
 * With the whole of its coarsest level, and more than 90 % of its blocks.
 */
#define BITMIRROR_LOSS_NEARLY_COMPLETE 3

/**
 * Never.
 */
#define BITMIRROR_LOSS_NEVER 4

/**
 * Not at all: they lie back to back.
 */
#define BITMIRROR_FRAMING_DENSE 0

/**
 * In punktfunk's windows, of which the lost ones are all zeros.
 */
#define BITMIRROR_FRAMING_PUNKTFUNK 1

/**
 * In either form of the Moonlight forks: with padding records, or as counted packets.
 */
#define BITMIRROR_FRAMING_MOONLIGHT 2

/**
 * In planck's chunks, each with the frame header first and zeros last.
 */
#define BITMIRROR_FRAMING_PLANCK 3

/**
 * As the counted packets of artemis-android-pyrowave, which begin with `PYRW`.
 */
#define BITMIRROR_FRAMING_ARTEMIS 4

/**
 * For live video.
 */
#define BITMIRROR_EFFORT_FAST 0

/**
 * A somewhat better picture, in about twice as long.
 */
#define BITMIRROR_EFFORT_BEST 1

/**
 * Planes of Y, Cb and Cr, a byte a sample.
 */
#define BITMIRROR_FORMAT_YUV8 0

/**
 * The same with 10-bit codes in the low bits of two bytes.
 */
#define BITMIRROR_FORMAT_YUV10 1

/**
 * The same with 16-bit codes.
 */
#define BITMIRROR_FORMAT_YUV16 2

/**
 * The same as floats, with 0 to 1 for the codes' range and no clamp.
 */
#define BITMIRROR_FORMAT_YUVF32 3

/**
 * A plane of Y and a plane of Cb, Cr pairs, a byte a sample. For 4:2:0 only.
 */
#define BITMIRROR_FORMAT_NV12 4

/**
 * The same with 10-bit codes in the top bits of two bytes.
 */
#define BITMIRROR_FORMAT_P010 5

/**
 * One plane of R, G, B, 255 bytes. A PQ stream is tone-mapped to sRGB.
 */
#define BITMIRROR_FORMAT_RGBA 6

/**
 * One plane of B, G, R, 255 bytes. A PQ stream is tone-mapped to sRGB.
 */
#define BITMIRROR_FORMAT_BGRA 7

/**
 * One plane of linear R, G, B, 1 as half floats, where 1 is 80 nits. For BT.2020 PQ only.
 */
#define BITMIRROR_FORMAT_SCRGB 8

/**
 * One plane of R, G, B, 65535 as `uint16_t`.
 */
#define BITMIRROR_FORMAT_RGBA16 9

/**
 * Success.
 */
#define BITMIRROR_OK 0

/**
 * No error, but there is nothing to give: no frame is due, or the packet has no header.
 */
#define BITMIRROR_NONE 1

/**
 * A pointer, buffer, size or option does not fit.
 */
#define BITMIRROR_ERROR_ARGUMENT -1

/**
 * The data breaks the rules of its format.
 */
#define BITMIRROR_ERROR_MALFORMED -2

/**
 * The request is valid, but past a limit.
 */
#define BITMIRROR_ERROR_LIMIT -3

/**
 * This machine lacks the backend, or cannot start the threads.
 */
#define BITMIRROR_ERROR_UNSUPPORTED -4

/**
 * A defect in the library. Free the objects that the call used.
 */
#define BITMIRROR_ERROR_INTERNAL -5

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Makes a context, and starts its threads. `options` may be null, for the defaults.
 *
 * # Safety
 * `options` is null or readable, and `context` is writable.
 */
bitmirror_status bitmirror_context_new(const struct bitmirror_options *options,
                                       struct bitmirror_context **context);

/**
 * Frees a context, which may be null. Its threads have ended once it and the decoders and encoders
 * that share them have been freed.
 *
 * # Safety
 * `context` is null, or live and not used again.
 */
void bitmirror_context_free(struct bitmirror_context *context);

/**
 * Tells which backend runs, which is never `BITMIRROR_BACKEND_AUTO`.
 *
 * # Safety
 * `context` is null or live. `backend` is writable.
 */
bitmirror_status bitmirror_context_backend(const struct bitmirror_context *context,
                                           bitmirror_backend *backend);

/**
 * Checks a surface, and tells its sizes and those of one level.
 *
 * # Safety
 * `surface` is readable and `sizes` is writable.
 */
bitmirror_status bitmirror_surface_measure(const struct bitmirror_surface *surface,
                                           uint32_t level,
                                           struct bitmirror_surface_sizes *sizes);

/**
 * Copies one level of every layer to `linear`, tightly packed, layer by layer.
 *
 * # Safety
 * `context` is null or live, `surface` is readable, and each buffer is valid for its length.
 */
bitmirror_status bitmirror_detile(const struct bitmirror_context *context,
                                  const struct bitmirror_surface *surface,
                                  uint32_t level,
                                  const uint8_t *tiled,
                                  size_t tiled_len,
                                  uint8_t *linear,
                                  size_t linear_len);

/**
 * The inverse of `bitmirror_detile`. The other levels and the padding keep their bytes.
 *
 * # Safety
 * `context` is null or live, `surface` is readable, and each buffer is valid for its length.
 */
bitmirror_status bitmirror_tile(const struct bitmirror_context *context,
                                const struct bitmirror_surface *surface,
                                uint32_t level,
                                const uint8_t *linear,
                                size_t linear_len,
                                uint8_t *tiled,
                                size_t tiled_len);

/**
 * Copies a rectangle to rows that start `stride` bytes apart in `linear`.
 *
 * # Safety
 * `context` is null or live, the structs are readable, and each buffer is valid for its length.
 * The bytes between the rows of `linear` are not touched, so other threads may use them.
 */
bitmirror_status bitmirror_detile_rectangle(const struct bitmirror_context *context,
                                            const struct bitmirror_surface *surface,
                                            const struct bitmirror_rectangle *rectangle,
                                            const uint8_t *tiled,
                                            size_t tiled_len,
                                            uint8_t *linear,
                                            size_t linear_len,
                                            size_t stride);

/**
 * The inverse of `bitmirror_detile_rectangle`. All else in `tiled` keeps its bytes.
 *
 * # Safety
 * `context` is null or live, the structs are readable, and each buffer is valid for its length.
 * The bytes between the rows of `linear` are not touched, so other threads may use them.
 */
bitmirror_status bitmirror_tile_rectangle(const struct bitmirror_context *context,
                                          const struct bitmirror_surface *surface,
                                          const struct bitmirror_rectangle *rectangle,
                                          const uint8_t *linear,
                                          size_t linear_len,
                                          size_t stride,
                                          uint8_t *tiled,
                                          size_t tiled_len);

/**
 * Gives the kernel's parameters and tables for one level of one layer or slice.
 *
 * # Safety
 * `surface` is readable and `dispatch` is writable.
 */
bitmirror_status bitmirror_surface_dispatch(const struct bitmirror_surface *surface,
                                            uint32_t level,
                                            uint32_t layer,
                                            struct bitmirror_dispatch *dispatch);

/**
 * SharpEmu's detile kernel. `table` is the x terms or the block table; with a block table,
 * `y_terms` may be null. Like the original, it uses the same tables for all `layers`, which in the
 * `_X` modes is right only for the first.
 *
 * # Safety
 * `context` is null or live, `parameters` is readable, and each table and buffer is valid for its
 * length.
 */
bitmirror_status bitmirror_detile_kernel(const struct bitmirror_context *context,
                                         const struct bitmirror_detile_parameters *parameters,
                                         uint32_t layers,
                                         const uint32_t *table,
                                         size_t table_len,
                                         const uint32_t *y_terms,
                                         size_t y_terms_len,
                                         const uint8_t *tiled,
                                         size_t tiled_len,
                                         uint8_t *linear,
                                         size_t linear_len);

/**
 * Truncates `len` floats to 0 through 0xffffff00, with 0 for a NaN. The buffers must not overlap.
 *
 * # Safety
 * `context` is null or live. `input` is readable and `output` is writable for `len` values.
 */
bitmirror_status bitmirror_convert_saturate_u32(const struct bitmirror_context *context,
                                                const float *input,
                                                uint32_t *output,
                                                size_t len);

/**
 * Tint's whole kernel: if `n` is positive, it converts texel (k, k) of `source`, which has 1 to 4
 * `channels` of F32, into texel (k, k) of `destination`, which has four U32. A `k` or `n` above
 * 2147483640, with which the kernel never ends, is an error.
 *
 * # Safety
 * `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
 * `destination`.
 */
bitmirror_status bitmirror_convert_diagonal_texel(const struct bitmirror_context *context,
                                                  const struct bitmirror_image *source,
                                                  uint32_t channels,
                                                  int32_t k,
                                                  int32_t n,
                                                  const struct bitmirror_image *destination);

/**
 * Turns three planes of `len` floats from R, G, B into Y, Cb, Cr, reversibly.
 *
 * # Safety
 * `context` is null or live. Each plane has `len` floats that nothing else uses.
 */
bitmirror_status bitmirror_mct_forward_rct(const struct bitmirror_context *context,
                                           float *plane0,
                                           float *plane1,
                                           float *plane2,
                                           size_t len);

/**
 * Turns three planes of `len` floats from R, G, B into Y, Cb, Cr, irreversibly.
 *
 * # Safety
 * `context` is null or live. Each plane has `len` floats that nothing else uses.
 */
bitmirror_status bitmirror_mct_forward_ict(const struct bitmirror_context *context,
                                           float *plane0,
                                           float *plane1,
                                           float *plane2,
                                           size_t len);

/**
 * Turns Y, Cb, Cr into R, G, B and adds three `addends`, which may be null for zeros. An unknown
 * `transform` is no error of the call: as on the GPU, it leaves the planes alone and shows in
 * `status`, unless `len` is 0.
 *
 * # Safety
 * `context` is null or live. Each plane has `len` floats that nothing else uses. `addends` is null
 * or has three floats, and `status` is writable.
 */
bitmirror_status bitmirror_mct_inverse(const struct bitmirror_context *context,
                                       float *plane0,
                                       float *plane1,
                                       float *plane2,
                                       size_t len,
                                       uint32_t transform,
                                       const float *addends,
                                       struct bitmirror_mct_status *status);

/**
 * The forward ICT with the explicit fused multiply-adds of later j2k-metal. It needs the automatic
 * or the reference backend.
 *
 * # Safety
 * `context` is null or live. Each plane has `len` floats that nothing else uses.
 */
bitmirror_status bitmirror_mct_forward_ict_pinned(const struct bitmirror_context *context,
                                                  float *plane0,
                                                  float *plane1,
                                                  float *plane2,
                                                  size_t len);

/**
 * The inverse of `bitmirror_mct_forward_ict_pinned`. Unless `round` is 0, it rounds to the nearest
 * even integer before it adds three `addends`, which may be null for zeros.
 *
 * # Safety
 * `context` is null or live. Each plane has `len` floats that nothing else uses. `addends` is null
 * or has three floats.
 */
bitmirror_status bitmirror_mct_inverse_ict_pinned(const struct bitmirror_context *context,
                                                  float *plane0,
                                                  float *plane1,
                                                  float *plane2,
                                                  size_t len,
                                                  uint32_t round,
                                                  const float *addends);

/**
 * Subtracts `sample_offset` from `source`, which has three U8 a pixel, and writes its forward RCT
 * to three F32 `planes` of one size. Smaller planes crop it; larger ones are padded with black.
 *
 * # Safety
 * `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
 * `planes`. There are three of those.
 */
bitmirror_status bitmirror_mct_deinterleave_rct_rgb8(const struct bitmirror_context *context,
                                                     const struct bitmirror_image *source,
                                                     uint32_t sample_offset,
                                                     const struct bitmirror_image *planes);

/**
 * The full-screen triangle's vertex shader: four floats each of `position` and `attribute`.
 *
 * # Safety
 * `position` and `attribute` each have room for four floats.
 */
bitmirror_status bitmirror_present_vertex(uint32_t index, float *position, float *attribute);

/**
 * Copies `source` with R, G and B multiplied by `scale`, and filters it if the sizes differ. Both
 * images are RGBA, each of F32, F16, UNORM8, UNORM16 or RGB10A2.
 *
 * # Safety
 * `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
 * `target`.
 */
bitmirror_status bitmirror_present_copy(const struct bitmirror_context *context,
                                        const struct bitmirror_image *source,
                                        float scale,
                                        const struct bitmirror_image *target);

/**
 * Turns BT.2020 PQ into linear scRGB, where 1 is 80 nits. The images are as for
 * `bitmirror_present_copy`.
 *
 * # Safety
 * `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
 * `target`.
 */
bitmirror_status bitmirror_present_pq_to_scrgb(const struct bitmirror_context *context,
                                               const struct bitmirror_image *source,
                                               const struct bitmirror_image *target);

/**
 * Tells the three `low` and three `high` bounds of what a conforming GPU computes from three PQ
 * `codes`. `BITMIRROR_NONE` where its result is undefined.
 *
 * # Safety
 * `codes` has three floats, and `low` and `high` each have room for three.
 */
bitmirror_status bitmirror_present_pq_to_scrgb_interval(const float *codes,
                                                        float *low,
                                                        float *high);

/**
 * Fills the RGBA `target` with the four floats of `colour`.
 *
 * # Safety
 * `context` is null or live. `target` has its `len` bytes, and nothing else uses its rows.
 * `colour` has four floats.
 */
bitmirror_status bitmirror_present_solid(const struct bitmirror_context *context,
                                         const float *colour,
                                         const struct bitmirror_image *target);

/**
 * Fills the RGBA `target` with ((x + 0.5) / width, (y + 0.5) / height, 0, 1).
 *
 * # Safety
 * `context` is null or live. `target` has its `len` bytes, and nothing else uses its rows.
 */
bitmirror_status bitmirror_present_attribute(const struct bitmirror_context *context,
                                             const struct bitmirror_image *target);

/**
 * The pass that writes no colour. `depth` has one F32 a pixel, and gets the triangle's depth, 0.
 *
 * # Safety
 * `context` is null or live. `depth` has its `len` bytes, and nothing else uses its rows.
 */
bitmirror_status bitmirror_present_depth_only(const struct bitmirror_context *context,
                                              const struct bitmirror_image *depth);

/**
 * Samples `count` points, and writes four values of `result_type` for each: F32 or F16 from a
 * float or normalised texture, any integer type from an integer one. `texture` may be null, which
 * gives zeros, and `sampler` may be null, for the defaults.
 *
 * # Safety
 * `context` is null or live. `texture` is null or has its `len` bytes, `sampler` is null or
 * readable, `points` has `count` entries, and `results` has room for four values for each.
 */
bitmirror_status bitmirror_sample(const struct bitmirror_context *context,
                                  const struct bitmirror_texture *texture,
                                  const struct bitmirror_sampler *sampler,
                                  const struct bitmirror_point *points,
                                  size_t count,
                                  bitmirror_type result_type,
                                  void *results);

/**
 * Like `bitmirror_sample`, but reads one `component`, 0 to 3, of the four texels around each point
 * of a 2D texture or array: left bottom, right bottom, right top, left top, where top is the lower y.
 *
 * # Safety
 * As for `bitmirror_sample`.
 */
bitmirror_status bitmirror_gather(const struct bitmirror_context *context,
                                  const struct bitmirror_texture *texture,
                                  const struct bitmirror_sampler *sampler,
                                  uint32_t component,
                                  const struct bitmirror_point *points,
                                  size_t count,
                                  bitmirror_type result_type,
                                  void *results);

/**
 * `wavelet_dequant`: decodes one band into `output`, which has one F32 or F16 a pixel. `offsets`
 * has an entry for each 32x32 block, row by row: where its record begins in `payload`, in 4-byte
 * words, or `BITMIRROR_DEQUANT_ABSENT`. After an error the output is untouched.
 *
 * # Safety
 * `context` is null or live. `offsets` has `blocks` entries and `payload` has `payload_len` bytes.
 * `output` has its `len` bytes, and nothing else uses its rows.
 */
bitmirror_status bitmirror_dequant(const struct bitmirror_context *context,
                                   const uint32_t *offsets,
                                   size_t blocks,
                                   const uint8_t *payload,
                                   size_t payload_len,
                                   const struct bitmirror_image *output);

/**
 * `idwt`: synthesises one level from four `bands`, LL, HL, LH and HH, all F32 or all F16, whose
 * sides are 4 to 8192. `output` is F32 and up to twice as wide and high. Unless `dc_shift` is 0,
 * 0.5 is added, which makes the last level the picture.
 *
 * # Safety
 * `context` is null or live. `bands` leads to four images. Each image has its `len` bytes, and
 * nothing else uses the rows of `output`.
 */
bitmirror_status bitmirror_idwt(const struct bitmirror_context *context,
                                const struct bitmirror_image *bands,
                                uint32_t dc_shift,
                                const struct bitmirror_image *output);

/**
 * Makes an assembler with the backend and the limit of `context`. It works on the calling thread.
 *
 * # Safety
 * `context` is null or live. `assembler` is writable.
 */
bitmirror_status bitmirror_assembler_new(const struct bitmirror_context *context,
                                         bitmirror_loss_policy policy,
                                         struct bitmirror_assembler **assembler);

/**
 * Frees an assembler, which may be null.
 *
 * # Safety
 * `assembler` is null, or live and not used again.
 */
void bitmirror_assembler_free(struct bitmirror_assembler *assembler);

/**
 * Gives the negotiated size and colour. The size lets a first frame survive the loss of its header,
 * and holds until a header gives another. The colour overrules that of every frame header, unless all
 * its fields are 0. Both outlast a reset. `counter` and `blocks` are ignored.
 *
 * # Safety
 * `assembler` is live and used by no other thread, and `header` is readable.
 */
bitmirror_status bitmirror_assembler_assume_shape(struct bitmirror_assembler *assembler,
                                                  const struct bitmirror_frame_header *header);

/**
 * Lets a numbered frame wait for its packets while up to `frames` later ones begin, from 0 (the
 * default) to 8. Those then wait their turn, so a loss delays the picture by as many frames.
 *
 * # Safety
 * `assembler` is live and used by no other thread.
 */
bitmirror_status bitmirror_assembler_set_window(struct bitmirror_assembler *assembler,
                                                uint32_t frames);

/**
 * Unless `conceal` is 0, takes lost blocks from the frame before where the picture has not changed.
 *
 * # Safety
 * `assembler` is live and used by no other thread.
 */
bitmirror_status bitmirror_assembler_set_concealment(struct bitmirror_assembler *assembler,
                                                     uint32_t conceal);

/**
 * Unless `salvage` is 0, keeps the sound records of a damaged packet. The push still gives the error.
 *
 * # Safety
 * `assembler` is live and used by no other thread.
 */
bitmirror_status bitmirror_assembler_set_salvage(struct bitmirror_assembler *assembler,
                                                 uint32_t salvage);

/**
 * Tells which blocks were sent of the frame whose packet was pushed last, so that the loss policy
 * need not guess: block `i` is bit `i % 32` of word `i / 32`. The mask may stop early.
 *
 * # Safety
 * `assembler` is live and used by no other thread, and `mask` is readable for `words` words.
 */
bitmirror_status bitmirror_assembler_set_sent_blocks(struct bitmirror_assembler *assembler,
                                                     const uint32_t *mask,
                                                     size_t words);

/**
 * Copies in a packet: any run of whole records. After an error nothing of it has been kept, unless
 * salvage is on, and the assembler can go on. Take the frames that are due afterwards: four can
 * wait beside the newest, and one more drops the oldest.
 *
 * # Safety
 * `assembler` is live and used by no other thread, and `packet` is readable for `len` bytes.
 */
bitmirror_status bitmirror_assembler_push(struct bitmirror_assembler *assembler,
                                          const uint8_t *packet,
                                          size_t len);

/**
 * Copies in a packet of the frame that the transport calls `number`: an RTP timestamp, or an index.
 * Numbers rise from frame to frame, by any step, and may wrap. Frames can then never be mixed. Reset
 * the assembler when the numbering begins anew, and do not push packets without a number as well.
 *
 * # Safety
 * `assembler` is live and used by no other thread, and `packet` is readable for `len` bytes.
 */
bitmirror_status bitmirror_assembler_push_numbered(struct bitmirror_assembler *assembler,
                                                   const uint8_t *packet,
                                                   size_t len,
                                                   uint32_t number);

/**
 * Shows the oldest frame that is due, or returns `BITMIRROR_NONE`. `counts` may be null.
 * Take the frame with `bitmirror_decoder_decode_next` or `bitmirror_assembler_skip`.
 *
 * # Safety
 * `assembler` is live and changed by no other thread, `header` is writable, and `counts` is
 * null or writable.
 */
bitmirror_status bitmirror_assembler_peek(const struct bitmirror_assembler *assembler,
                                          struct bitmirror_frame_header *header,
                                          struct bitmirror_block_counts *counts);

/**
 * Takes the oldest frame that is due without decoding it, or returns `BITMIRROR_NONE`.
 *
 * # Safety
 * `assembler` is live and used by no other thread.
 */
bitmirror_status bitmirror_assembler_skip(struct bitmirror_assembler *assembler);

/**
 * Stops waiting for the rest of every frame, as at a deadline or the end of a stream.
 *
 * # Safety
 * `assembler` is live and used by no other thread.
 */
bitmirror_status bitmirror_assembler_flush(struct bitmirror_assembler *assembler);

/**
 * Drops every frame, and forgets the counter, the numbering and the size, as after a seek or a
 * reconnection. The settings stay.
 *
 * # Safety
 * `assembler` is live and used by no other thread.
 */
bitmirror_status bitmirror_assembler_reset(struct bitmirror_assembler *assembler);

/**
 * Tells what has arrived of the newest frame. `BITMIRROR_NONE` if it has been taken or flushed.
 *
 * # Safety
 * `assembler` is live and changed by no other thread, and `progress` is writable.
 */
bitmirror_status bitmirror_assembler_progress(const struct bitmirror_assembler *assembler,
                                              struct bitmirror_progress *progress);

/**
 * Gives the account of all packets so far. A reset does not clear it.
 *
 * # Safety
 * `assembler` is live and changed by no other thread, and `totals` is writable.
 */
bitmirror_status bitmirror_assembler_totals(const struct bitmirror_assembler *assembler,
                                            struct bitmirror_totals *totals);

/**
 * Makes a decoder that shares the threads of `context`, which may then be freed.
 *
 * # Safety
 * `context` is null or live. `decoder` is writable.
 */
bitmirror_status bitmirror_decoder_new(const struct bitmirror_context *context,
                                       struct bitmirror_decoder **decoder);

/**
 * Frees a decoder, which may be null.
 *
 * # Safety
 * `decoder` is null, or live and not used again.
 */
void bitmirror_decoder_free(struct bitmirror_decoder *decoder);

/**
 * Gives the header of a whole frame, for making a picture that fits it. A frame over the context's
 * pixel limit is an error, so a hostile header cannot make the caller allocate without bound.
 *
 * # Safety
 * `decoder` is live and changed by no other thread, `frame` is readable for `len` bytes, and `header`
 * is writable.
 */
bitmirror_status bitmirror_decoder_peek(const struct bitmirror_decoder *decoder,
                                        const uint8_t *frame,
                                        size_t len,
                                        struct bitmirror_frame_header *header);

/**
 * Decodes one whole frame: its records, back to back in any order. `counts` may be null.
 * After an error the picture is untouched.
 *
 * # Safety
 * `decoder` is live and used by no other thread, `frame` is readable for `len` bytes, nothing else
 * uses the rows of `picture`, and `counts` is null or writable.
 */
bitmirror_status bitmirror_decoder_decode(struct bitmirror_decoder *decoder,
                                          const uint8_t *frame,
                                          size_t len,
                                          const struct bitmirror_picture *picture,
                                          struct bitmirror_block_counts *counts);

/**
 * Like `bitmirror_decoder_decode`, but leaves out the damaged blocks of a frame and decodes the
 * rest. `*fault` becomes `BITMIRROR_OK`, or the status of the first fault, whose text
 * `bitmirror_last_error` then has. It fails only without a usable header or picture.
 *
 * # Safety
 * As for `bitmirror_decoder_decode`, and `fault` is null or writable.
 */
bitmirror_status bitmirror_decoder_salvage(struct bitmirror_decoder *decoder,
                                           const uint8_t *frame,
                                           size_t len,
                                           const struct bitmirror_picture *picture,
                                           struct bitmirror_block_counts *counts,
                                           bitmirror_status *fault);

/**
 * Decodes and takes the frame that `bitmirror_assembler_peek` shows. `BITMIRROR_NONE` if no frame
 * is due. After an error the frame is still there. `counts` may be null.
 *
 * # Safety
 * `decoder` and `assembler` are live and used by no other thread, nothing else uses the rows of
 * `picture`, and `counts` is null or writable.
 */
bitmirror_status bitmirror_decoder_decode_next(struct bitmirror_decoder *decoder,
                                               struct bitmirror_assembler *assembler,
                                               const struct bitmirror_picture *picture,
                                               struct bitmirror_block_counts *counts);

/**
 * Makes a deframer. `window_bytes` is the size of a punktfunk window or a planck chunk, and is
 * ignored otherwise.
 *
 * # Safety
 * `deframer` is writable.
 */
bitmirror_status bitmirror_deframer_new(bitmirror_framing framing,
                                        size_t window_bytes,
                                        struct bitmirror_deframer **deframer);

/**
 * Frees a deframer, which may be null.
 *
 * # Safety
 * `deframer` is null, or live and not used again.
 */
void bitmirror_deframer_free(struct bitmirror_deframer *deframer);

/**
 * Gives the records of one frame, for a decoder or an assembler. They belong to the deframer,
 * last until its next call, and must not be that call's input.
 *
 * # Safety
 * `deframer` is live and used by no other thread, `framed` is readable for `framed_len` bytes, and
 * `records` and `records_len` are writable.
 */
bitmirror_status bitmirror_deframer_deframe(struct bitmirror_deframer *deframer,
                                            const uint8_t *framed,
                                            size_t framed_len,
                                            const uint8_t **records,
                                            size_t *records_len);

/**
 * Like `bitmirror_deframer_deframe`, when the transport knows which bytes of `framed` are `lost`. No
 * record that they touch is in the result. `record_starts` has offsets at which a record is known to
 * begin, such as those of the payloads that Moonlight flags. Both lists rise, and either may be null
 * if its count is 0.
 *
 * # Safety
 * That of `bitmirror_deframer_deframe`, and each list is readable for its count.
 */
bitmirror_status bitmirror_deframer_deframe_with_losses(struct bitmirror_deframer *deframer,
                                                        const uint8_t *framed,
                                                        size_t framed_len,
                                                        const struct bitmirror_byte_range *lost,
                                                        size_t lost_count,
                                                        const size_t *record_starts,
                                                        size_t record_start_count,
                                                        const uint8_t **records,
                                                        size_t *records_len);

/**
 * Makes an encoder that shares the threads of `context`, which may then be freed. `options` may be
 * null, for the defaults.
 *
 * # Safety
 * `context` is null or live, `options` is null or readable, and `encoder` is writable.
 */
bitmirror_status bitmirror_encoder_new(const struct bitmirror_context *context,
                                       const struct bitmirror_encoder_options *options,
                                       struct bitmirror_encoder **encoder);

/**
 * Frees an encoder, which may be null.
 *
 * # Safety
 * `encoder` is null, or live and not used again.
 */
void bitmirror_encoder_free(struct bitmirror_encoder *encoder);

/**
 * Makes the encoder forget the frames so far, so that it codes the next picture as a new encoder
 * would. Without this, the still parts of a picture keep the blocks of the frame before. The options
 * and the counter stay. A cut, a new budget and a new size need no reset.
 *
 * # Safety
 * `encoder` is live and used by no other thread.
 */
bitmirror_status bitmirror_encoder_reset(struct bitmirror_encoder *encoder);

/**
 * Sets the next frame's counter, modulo 8. It starts at 1, and goes up by one a frame.
 *
 * # Safety
 * `encoder` is live and used by no other thread.
 */
bitmirror_status bitmirror_encoder_set_counter(struct bitmirror_encoder *encoder, uint32_t counter);

/**
 * Encodes a picture in at most `frame_bytes`, which must be 8 or more; the command's default is
 * width * height / 5. `header` gives its size, its chroma sampling and, unless the picture has one,
 * its colour description. `counter` and `blocks` are ignored. Formats of floats are refused.
 *
 * # Safety
 * `encoder` is live and used by no other thread, `header` and `picture` are readable, nothing
 * writes the rows of `picture`, and `frame` is writable.
 */
bitmirror_status bitmirror_encoder_encode(struct bitmirror_encoder *encoder,
                                          const struct bitmirror_frame_header *header,
                                          const struct bitmirror_picture *picture,
                                          size_t frame_bytes,
                                          struct bitmirror_encoded_frame *frame);

/**
 * Cuts the last frame between records, into packets of at most `packet_bytes`. A longer block is
 * quantised more coarsely for the packets, and stays as it is in the frame's `data`. A size under
 * 512 is an error if it cannot be met. `count` gets the number of packets, which may be more
 * than `capacity`. `packets` gets the first `capacity` of them, so it may be null if that is 0.
 *
 * # Safety
 * `encoder` is live, `packets` is writable for `capacity` elements, and `count` is writable.
 */
bitmirror_status bitmirror_encoder_packets(const struct bitmirror_encoder *encoder,
                                           size_t packet_bytes,
                                           struct bitmirror_packet *packets,
                                           size_t capacity,
                                           size_t *count);

/**
 * Tells how many of the last frame's first packets hold the header and the `levels` coarsest of the
 * five levels. Losing one of them does the most harm, so protect these first.
 *
 * # Safety
 * `encoder` is live, and `count` is writable.
 */
bitmirror_status bitmirror_encoder_coarse_packets(const struct bitmirror_encoder *encoder,
                                                  size_t packet_bytes,
                                                  uint32_t levels,
                                                  size_t *count);

/**
 * Finds the first header in a frame or a packet, cheaply. `BITMIRROR_NONE` if there is none.
 * It applies no pixel limit: to size a picture, use `bitmirror_decoder_peek`.
 *
 * # Safety
 * `data` is readable for `len` bytes, and `header` is writable.
 */
bitmirror_status bitmirror_peek_header(const uint8_t *data,
                                       size_t len,
                                       struct bitmirror_frame_header *header);

/**
 * Copies `header` to `smaller`, with the size of the picture that a context with this
 * `downscale` gives. Each side is rounded up, and so is each side of a 4:2:0 chroma plane.
 *
 * # Safety
 * `header` is readable, and `smaller` is writable. They may be the same.
 */
bitmirror_status bitmirror_header_downscaled(const struct bitmirror_frame_header *header,
                                             uint32_t downscale,
                                             struct bitmirror_frame_header *smaller);

/**
 * Tells the bytes of a picture without padding, for the size and chroma in `header`.
 *
 * # Safety
 * `header` is readable, and `len` is writable.
 */
bitmirror_status bitmirror_picture_packed_len(bitmirror_format format,
                                              const struct bitmirror_frame_header *header,
                                              size_t *len);

/**
 * Fills in `picture` so that its rows and planes follow each other in `buffer` without padding.
 *
 * # Safety
 * `header` is readable, and `picture` is writable. `buffer` is not touched.
 */
bitmirror_status bitmirror_picture_packed(bitmirror_format format,
                                          const struct bitmirror_frame_header *header,
                                          uint8_t *buffer,
                                          size_t len,
                                          struct bitmirror_picture *picture);

/**
 * The text of this thread's last error, in UTF-8, or "". It lasts until the thread's next error.
 */
const char *bitmirror_last_error(void);

/**
 * The library's version, such as "0.1.0".
 */
const char *bitmirror_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BITMIRROR_H */
