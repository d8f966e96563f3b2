// One level of PyroWave's inverse CDF 9/7 wavelet. A threadgroup of 64 makes a 32x32 tile from the
// four bands LL, HL, LH and HH, which are the layers of one texture.
//
// The entry name, bindings and parameters are those of punktfunk's Metal port of PyroWave. So the
// sizes and the grid are transposed: their x runs down the picture.

#include <metal_stdlib>
using namespace metal;

#pragma METAL fp contract(off)

// Upstream's PYROWAVE_PRECISION: 0 lifts in half, and 2 keeps the tile in float.
#ifndef PRECISION
#define PRECISION 1
#endif

#if PRECISION == 2
typedef float2 Stored;
#else
typedef half2 Stored;
#endif

#if PRECISION == 0
typedef half Sample;
typedef half2 SamplePair;
#else
typedef float Sample;
typedef float2 SamplePair;
#endif

// In upstream's SPIR-V, the half constants of precision 0 are truncated rather than rounded.
static Sample weight_of(float exact)
{
#ifdef TRUNCATED_WEIGHTS
    exact = as_type<float>(as_type<uint>(exact) & 0xffffe000u);
#endif
    return Sample(exact);
}

constant bool ADD_MID_GREY [[function_constant(0)]];

struct TransposedBand {
    int2 size;
    float2 reciprocal_size;
};

constant float LOW_GAIN = 1.230174104914001f;
constant float HIGH_GAIN = 1.0f / 1.230174104914001f;
constant float DELTA = 0.443506852043971f;
constant float GAMMA = 0.882911075530934f;
constant float BETA = -0.052980118572961f;
constant float ALPHA = -1.586134342059924f;

constant int THREADS = 64;
constant int TILE = 32;
// Each of the four lifting steps reaches one sample further.
constant int APRON = 4;
constant int SPAN = TILE + 2 * APRON;
// The samples that one thread makes at a time.
constant int RUN = 8;

// Two neighbouring lines, sample by sample. The odd length spreads lines over the memory banks.
struct LinePair {
    Stored samples[SPAN + 1];
};

// Where to gather texels `first` and `first + 1` of one axis. The sampler repeats the edge texel,
// which suits a low band at the far edge and a high band at the near one. At the other edge, a
// nudge outward skips the repeat.
static float gather_point(int first, int size, bool is_high)
{
    int nudge = is_high ? int(first + 1 >= size) : -int(first < 0);
    return float(first + 1 + nudge);
}

// Texels (x, y), (x + 1, y), (x, y + 1) and (x + 1, y + 1) of a band.
static float4 gather_quad(texture2d_array<float, access::sample> bands, sampler mirror,
                          constant TransposedBand &band, int2 first, uint layer)
{
    float2 corner = float2(gather_point(first.x, band.size.y, (layer & 1u) != 0u),
                           gather_point(first.y, band.size.x, (layer & 2u) != 0u));
    return bands.gather(mirror, corner * band.reciprocal_size.yx, layer).wzxy;
}

static void lift(thread SamplePair *window, int step_index, float weight)
{
    for (int i = step_index + 2; i < RUN + 2 * APRON - 1 - step_index; i += 2)
        window[i] -= weight_of(weight) * (window[i - 1] + window[i + 1]);
}

// Makes run `run` of pair `pair`, and stores it transposed, ready for the other direction.
static void synthesise(const threadgroup LinePair *from, threadgroup LinePair *to, int pair, int run)
{
    SamplePair window[RUN + 2 * APRON];
    for (int i = 0; i < RUN + 2 * APRON; i++)
        window[i] = SamplePair(from[pair].samples[RUN * run + i]) * weight_of(i % 2 == 0 ? LOW_GAIN : HIGH_GAIN);

    lift(window, 0, DELTA);
    lift(window, 1, GAMMA);
    lift(window, 2, BETA);
    lift(window, 3, ALPHA);

    for (int i = 0; i < RUN; i += 2) {
        SamplePair even = window[APRON + i], odd = window[APRON + i + 1];
        int line = (RUN * run + i) / 2;
        to[line].samples[2 * pair] = Stored(SamplePair(even.x, odd.x));
        to[line].samples[2 * pair + 1] = Stored(SamplePair(even.y, odd.y));
    }
}

kernel void idwt(texture2d_array<float, access::sample> bands [[texture(0)]],
                 texture2d<float, access::write> picture [[texture(1)]],
                 sampler mirror [[sampler(0)]],
                 constant TransposedBand &band [[buffer(0)]],
                 uint3 transposed_tile [[threadgroup_position_in_grid]],
                 uint thread_index [[thread_index_in_threadgroup]])
{
    threadgroup LinePair columns[SPAN / 2];
    threadgroup LinePair rows[TILE / 2];

    int index = int(thread_index);
    int2 origin = TILE * int2(transposed_tile.yx);

    // Interleave the bands, a square of 4x4 samples at a time.
    for (int square = index; square < (SPAN / 4) * (SPAN / 4); square += THREADS) {
        int2 at = 2 * int2(square % (SPAN / 4), square / (SPAN / 4));
        int2 first = (origin - APRON) / 2 + at;
        for (uint parity = 0u; parity < 2u; parity++) {
            float4 low = gather_quad(bands, mirror, band, first, 2u * parity);
            float4 high = gather_quad(bands, mirror, band, first, 2u * parity + 1u);
            for (int i = 0; i < 4; i++) {
                int y = 2 * (at.y + i / 2) + int(parity);
                columns[at.x + i % 2].samples[y] = Stored(float2(low[i], high[i]));
            }
        }
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);

    // The apron's columns are lifted too, because the rows will read them.
    for (int task = index; task < (SPAN / 2) * (TILE / RUN); task += THREADS)
        synthesise(columns, rows, task / (TILE / RUN), task % (TILE / RUN));
    threadgroup_barrier(mem_flags::mem_threadgroup);

    synthesise(rows, columns, index / (TILE / RUN), index % (TILE / RUN));
    threadgroup_barrier(mem_flags::mem_threadgroup);

    int x = index % TILE;
    for (int y = index / TILE; y < TILE; y += THREADS / TILE) {
        Sample value = SamplePair(columns[x / 2].samples[y])[x % 2];
        uint2 at = uint2(origin + int2(x, y));
        if (at.x < picture.get_width() && at.y < picture.get_height())
            picture.write(float4(float(ADD_MID_GREY ? value + Sample(0.5f) : value)), at);
    }
}
