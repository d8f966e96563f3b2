// The parts of the documented subset that our shaders do not use, against values worked out from
// the MSL specification. A thread that sees a wrong one reports its line.

#include <metal_stdlib>
using namespace metal;

constant bool GIVEN [[function_constant(0)]];
constant int TABLE[3] = {4, 5, 6};
constant float2 PAIR = float2(1.5, -2.5);

template <typename T> struct Box {
    T value;
    T get() const thread { return value; }
    T get() const threadgroup { return value; }
};

#define EXPECT(condition) if (!(condition)) failures[index] = __LINE__

kernel void subset(device uint *failures [[buffer(0)]],
                   uint index [[thread_index_in_threadgroup]],
                   uint lane [[thread_index_in_simdgroup]],
                   uint simdgroups [[simdgroups_per_threadgroup]],
                   uint2 local [[thread_position_in_threadgroup]],
                   uint2 group_size [[threads_per_threadgroup]],
                   uint2 groups [[threadgroups_per_grid]],
                   uint2 grid [[threads_per_grid]])
{
    // Zero, but not to the compiler.
    uint zero = failures[index];
    float one = float(zero + 1u);

    EXPECT(GIVEN && TABLE[index % 3u] == 4 + int(index % 3u) && PAIR[index % 2u] != 0.0f);
    EXPECT(simdgroups == 2u && index == local.y * group_size.x + local.x);
    EXPECT(all(groups == uint2(1u)) && all(grid == uint2(16u, 4u)));
    Box<int> box = {3};
    EXPECT(box.get() == 3);

    EXPECT(sizeof(1.0) == 4 && sizeof(1.0h) == 2 && sizeof(float3) == 16 && sizeof(half3) == 8);
    EXPECT(half(2048.0f * one) + 1.0h == 2048.0h && half(2048.0f * one) + 1.0f == 2049.0f);
    EXPECT(half(2048.0f * one) + 1 == 2048.0h && as_type<ushort>(-half(one)) == 0xbc00);
    EXPECT(all(half2(2048.0h) + half2(half(one), 3.0h) == half2(2048.0h, 2052.0h)));
    EXPECT(as_type<uint>(half2(half(one), 2.0h)) == 0x40003c00u);
    EXPECT(all(int4(int2(1, 2).yx, 3, 4).abgr == int4(4, 3, 1, 2)));
    EXPECT(all(int2(float2(-2.9f, 2.9f) * one) == int2(-2, 2)));

    float2 ties = PAIR * one;
    EXPECT(all(rint(ties) == float2(2, -2)) && all(round(ties) == float2(2, -3)));
    EXPECT(all(ceil(ties) == float2(2, -2)) && all(trunc(ties) == float2(1, -2)));
    EXPECT(all(saturate(ties) == float2(1, 0)) && all(abs(ties) == fabs(ties)) && abs(-3) == 3);
    EXPECT(copysign(one, -2.0f) == -1.0f && sqrt(9.0f * one) == 3.0f);
    EXPECT(exp2(3.0f * one) == 8.0f && precise::log2(8.0f * one) == 3.0f);
    EXPECT(fma(4097.0f * one, 4097.0f, -16785408.0f) == 1.0f);
    EXPECT(isinf(one / float(zero)) && !isinf(one) && fmin(0.0f / float(zero), one) == one);
    EXPECT(select(1, 2, zero == 0u) == 2 && max(zero, 7u) == 7u);

    EXPECT(extract_bits(0xf0u + zero, 4, 4) == 15u && extract_bits(0xf0 + int(zero), 4, 4) == -1);
    EXPECT(extract_bits(~zero, 7, zero) == 0u && extract_bits(~zero, 0, 32) == ~0u);
    EXPECT(insert_bits(0xffu, zero, 2, 4) == 0xc3u && popcount(ushort(~zero)) == 16);

    uint total = simd_sum(lane), before = simd_prefix_exclusive_sum(lane);
    float mirrored = simd_shuffle(float(index), ushort(31u - lane));
    uint third = simd_broadcast(index, 3);
    EXPECT(total == 496u && before == lane * (lane - 1u) / 2u);
    EXPECT(mirrored == float(index ^ 31u) && third == index - lane + 3u);

    // Each branch sums its own lanes, and then they join.
    uint own;
    if (lane < 20u)
        own = simd_prefix_inclusive_sum(1u);
    else
        own = simd_sum(2u);
    uint joined = simd_sum(1u);
    EXPECT(own == (lane < 20u ? lane + 1u : 24u) && joined == 32u);

    threadgroup uint passed[64];
    passed[index] = index;
    simdgroup_barrier(mem_flags::mem_threadgroup);
    EXPECT(passed[index ^ 31u] == (index ^ 31u));
    threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
    EXPECT(passed[63u - index] == 63u - index);
}
