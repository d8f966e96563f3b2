// PyroWave's coefficient unpacking. One threadgroup of 128 turns one block into 32x32 coefficients:
// sixteen cells of 8x8, each of eight groups of 4x2, with one thread for each group.
//
// The entry name, bindings and parameters are those of punktfunk's Metal port of PyroWave.

#include <metal_stdlib>
using namespace metal;

#pragma METAL fp contract(off)

struct Band {
    int2 size;
    int layer;
    int first_block;
    int blocks_per_row;
};

constant uint THREADS = 128u;
constant uint NARROWEST_SIMDGROUP = 4u;
constant uint ABSENT = 0xffffffffu;
constant uint HEADER_BYTES = 8u;
constant float DEAD_ZONE_BIAS = 0.5f;

struct Lane {
    uint index;
    uint simdgroup;
    uint width;
};

struct Sums {
    uint before;
    uint total;
};

// Sums `count` over the threads before this one, and over all. Every thread must call it.
static Sums sum_over_threadgroup(uint count, Lane lane, threadgroup uint *subtotals)
{
    uint through = simd_prefix_inclusive_sum(count);
    if (lane.index == lane.width - 1u)
        subtotals[lane.simdgroup] = through;
    threadgroup_barrier(mem_flags::mem_threadgroup);

    Sums sums = {through - count, 0u};
    for (uint other = 0u; other * lane.width < THREADS; other++) {
        sums.total += subtotals[other];
        if (other < lane.simdgroup)
            sums.before += subtotals[other];
    }
    return sums;
}

// (8 + mantissa) * 2^(1 - exponent) for the block, times the cell's own factor.
static float step_size(uint quant_code, uint scale_code)
{
    float power = as_type<float>((128u - (quant_code >> 3)) << 23);
    return (float(8u + (quant_code & 7u)) * power) * (float(scale_code) * 0.125f + 0.25f);
}

kernel void wavelet_dequant(texture2d_array<float, access::write> bands [[texture(0)]],
                            const device uint *word_offsets [[buffer(0)]],
                            const device uchar *payload [[buffer(1)]],
                            constant Band &band [[buffer(2)]],
                            uint3 block [[threadgroup_position_in_grid]],
                            uint index [[thread_index_in_threadgroup]],
                            uint lane_index [[thread_index_in_simdgroup]],
                            uint simdgroup [[simdgroup_index_in_threadgroup]],
                            uint simd_width [[threads_per_simdgroup]])
{
    threadgroup uint plane_subtotals[THREADS / NARROWEST_SIMDGROUP];
    threadgroup uint sign_subtotals[THREADS / NARROWEST_SIMDGROUP];

    uint cell = index / 8u, group = index % 8u;
    float values[8] = {};

    // The whole threadgroup takes this branch or none of it, so it may hold barriers.
    uint offset = word_offsets[uint(band.first_block) + block.y * uint(band.blocks_per_row) + block.x];
    if (offset != ABSENT) {
        Lane lane = {lane_index, simdgroup, simd_width};
        const device uchar *record = payload + 4u * offset;
        uint ballot = uint(record[0]) | uint(record[1]) << 8;
        const device uchar *controls = record + HEADER_BYTES;
        const device uchar *scales = controls + 2u * popcount(ballot);
        const device uchar *planes = scales + popcount(ballot);

        uint control = 0u, scale = 0u;
        if (((ballot >> cell) & 1u) != 0u) {
            uint rank = popcount(ballot & ((1u << cell) - 1u));
            control = uint(controls[2u * rank]) | uint(controls[2u * rank + 1u]) << 8;
            scale = scales[rank];
        }
        uint plane_count = (scale & 15u) + ((control >> (2u * group)) & 3u);
        Sums plane_bytes = sum_over_threadgroup(plane_count, lane, plane_subtotals);

        // A cell whose control word is 0 has its planes skipped, not read.
        uint magnitudes[8] = {};
        uint significant = 0u;
        for (uint plane = 0u; plane < plane_count && control != 0u; plane++) {
            uint bits = planes[plane_bytes.before + plane];
            significant |= bits;
            for (uint i = 0u; i < 8u; i++)
                magnitudes[i] = 2u * magnitudes[i] + ((bits >> i) & 1u);
        }

        const device uchar *signs = planes + plane_bytes.total;
        uint sign = sum_over_threadgroup(popcount(significant), lane, sign_subtotals).before;
        float scaled_step = step_size(record[4], scale >> 4);
        for (uint i = 0u; i < 8u; i++) {
            if (magnitudes[i] == 0u)
                continue;
            float size = (float(magnitudes[i]) + DEAD_ZONE_BIAS) * scaled_step;
            values[i] = ((uint(signs[sign / 8u]) >> (sign % 8u)) & 1u) != 0u ? -size : size;
            sign++;
        }
    }

    uint2 corner = 32u * block.xy + 8u * uint2(cell % 4u, cell / 4u)
        + uint2(4u * (group / 4u), 2u * (group % 4u));
    for (uint i = 0u; i < 8u; i++) {
        uint2 at = corner + uint2(i / 2u, i % 2u);
        if (all(at < uint2(band.size)))
            bands.write(float4(values[i]), at, uint(band.layer));
    }
}
