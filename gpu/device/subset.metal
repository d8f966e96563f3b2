// The parts of the documented subset that our shaders do not use, against values worked out from
// the MSL specification. A thread that sees a wrong one reports its line.

#include <metal_stdlib>
using namespace metal;

constant bool GIVEN [[function_constant(0)]];
constant uint ABSENT [[function_constant(1)]];
constant uint FALLBACK = is_function_constant_defined(ABSENT) ? ABSENT : 7u;
constant half THIRD = 1.0h / 3.0h;
constant half2 EXTREMES = half2(-1.5f / 16777216.0f, 65519.0f);
constant float2x2 SWAP = float2x2(0.0, 1.0, 1.0, 0.0);
constant int TABLE[3] = {4, 5, 6};
constant float2 PAIR = float2(1.5, -2.5);

template <typename T> struct Box {
    T value;
    T get() const thread { return value; }
    T get() const threadgroup { return value; }
};

#define EXPECT(condition) if (!(condition)) failures[index] = __LINE__

kernel void subset(device uint *failures [[buffer(0)]],
                   texture2d<float> ramp [[texture(0)]],
                   texture2d<float> codes [[texture(1)]],
                   uint index [[thread_index_in_threadgroup]],
                   uint width [[maybe_unused]] [[thread_execution_width]],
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
    EXPECT(simdgroups == 64u / width && index == local.y * group_size.x + local.x);
    EXPECT(all(groups == uint2(1u)) && all(grid == uint2(16u, 4u)));
    EXPECT(is_function_constant_defined(GIVEN) && FALLBACK == 7u && as_type<ushort>(THIRD) == 0x3555);
    EXPECT(all(as_type<ushort2>(EXTREMES) == ushort2(0x8002, 0x7bff)));
    array<int, 3> list = {1, 2, 3};
    EXPECT(list[2] == 3 && list.size() == 3);
    packed_float3 tight = float3(one, 2, 3);
    EXPECT(sizeof(tight) == 12 && tight[1] == 2.0f && all(float3(tight) == float3(1, 2, 3)));
    Box<int> box = {3};
    EXPECT(box.get() == 3);

    EXPECT(sizeof(1.0) == 4 && sizeof(1.0h) == 2 && sizeof(float3) == 16 && sizeof(half3) == 8);
    EXPECT(half(2048.0f * one) + 1.0h == 2048.0h && half(2048.0f * one) + 1.0f == 2049.0f);
    EXPECT(half(2048.0f * one) + 1 == 2048.0h && as_type<ushort>(-half(one)) == 0xbc00);
    EXPECT(all(half2(2048.0h) + half2(half(one), 3.0h) == half2(2048.0h, 2052.0h)));
    EXPECT(as_type<uint>(half2(half(one), 2.0h)) == 0x40003c00u);
    EXPECT(all(int4(int2(1, 2).yx, 3, 4).abgr == int4(4, 3, 1, 2)));
    EXPECT(all(int2(float2(-2.9f, 2.9f) * one) == int2(-2, 2)));
    EXPECT(all(int3(float3(3e9f, -3e9f, 0.0f / float(zero)) * one) == int3(0x7fffffff, ~0x7fffffff, 0)));

    float2 ties = PAIR * one;
    EXPECT(all(rint(ties) == float2(2, -2)) && all(round(ties) == float2(2, -3)));
    EXPECT(all(ceil(ties) == float2(2, -2)) && all(trunc(ties) == float2(1, -2)));
    EXPECT(all(saturate(ties) == float2(1, 0)) && all(abs(ties) == fabs(ties)) && abs(-3) == 3);
    EXPECT(copysign(one, -2.0f) == -1.0f && sqrt(9.0f * one) == 3.0f);
    EXPECT(exp2(3.0f * one) == 8.0f && precise::log2(8.0f * one) == 3.0f);
    EXPECT(fma(4097.0f * one, 4097.0f, -16785408.0f) == 1.0f);
    EXPECT(isinf(one / float(zero)) && !isinf(one) && fmin(0.0f / float(zero), one) == one);
    EXPECT(all(isfinite(float3(one, one / float(zero), 0.0f / float(zero))) == bool3(true, false, false)));
    EXPECT(select(1, 2, zero == 0u) == 2 && max(zero, 7u) == 7u);
    EXPECT(all(sign(ties) == float2(1, -1)) && step(2.0f, one) == 0.0f && ldexp(one, -2) == 0.25f);
    EXPECT(mix(one, 5.0f, 0.25f) == 2.0f && dot(ties, ties) == 8.5f && fast::max(one, 2.0f) == 2.0f);

    // Two columns of three rows.
    float2x3 tall = float2x3(float3(one, 2, 3), float3(4, 5, 6));
    EXPECT(tall[1][2] == 6.0f && sizeof(tall) == 32 && all(transpose(tall)[2] == float2(3, 6)));
    EXPECT(all(tall * float2(1, 10) == float3(41, 52, 63)));
    EXPECT(all(float3(1, 10, 100) * tall == float2(321, 654)));
    EXPECT(all((tall * SWAP)[0] == tall[1]) && all((2.0f * tall - tall * 0.5f)[0] == 1.5f * tall[0]));
    tall *= float2x2(2.0f);
    tall[0][1] += one;
    EXPECT(all(tall[0] == float3(2, 5, 6)) && all(half2x3(tall + tall)[1] == half3(16, 20, 24)));

    // The ramp's one row is 0, 1, 2, and the first two gather its texels -2 and -1. The codes are
    // a square of 2x2, white but for a black texel at the bottom right.
    constexpr sampler clamped(coord::pixel), wrapping(filter::nearest, address::repeat);
    EXPECT(all(ramp.gather(clamped, float2(-1.0f, 0.0f)).xy == float2(0, 0)));
    EXPECT(all(ramp.gather(wrapping, float2(-1.0f / 3.0f, 0.0f)).xy == float2(1, 2)));
    EXPECT(all(ramp.gather(clamped, float2(1.0f), int2(0), component::w) == float4(1)));
    EXPECT(all(codes.gather(clamped, float2(1.0f), int2(0), component::y) == float4(1, 0, 1, 1)));
    EXPECT(ramp.read(ushort2(2, 0)).x == 2.0f);

    EXPECT(extract_bits(0xf0u + zero, 4, 4) == 15u && extract_bits(0xf0 + int(zero), 4, 4) == -1);
    EXPECT(extract_bits(~zero, 7, zero) == 0u && extract_bits(~zero, 0, 32) == ~0u);
    EXPECT(insert_bits(0xffu, zero, 2, 4) == 0xc3u && popcount(ushort(~zero)) == 16);
    EXPECT(all(clz(uint2(zero, 0x50u)) == uint2(32, 25)) && all(ctz(uint2(zero, 0x50u)) == uint2(32, 4)));
    EXPECT(all(extract_bits(uint2(0x12u, 0x34u + zero), 4, 4) == uint2(1, 3)));

    uint last = width - 1u, first = index - lane;
    uint total = simd_sum(lane), before = simd_prefix_exclusive_sum(uint2(1u, lane)).y;
    float mirrored = simd_shuffle(float(index), ushort(last - lane));
    uint third = simd_broadcast(index, 3);
    EXPECT(total == width * last / 2u && before == lane * (lane - 1u) / 2u);
    EXPECT(mirrored == float(index ^ last) && third == first + 3u);

    ushort below = simd_shuffle_up(ushort(index), 2);
    half2 above = simd_shuffle_down(half2(0.5h, half(index)), 1);
    int partner = simd_shuffle_xor(-int(index), 1);
    EXPECT(below == (lane < 2u ? index : index - 2u) && partner == -int(index ^ 1u));
    EXPECT(all(above == half2(0.5h, half(min(index + 1u, first + last)))));

    ulong ends = simd_vote::vote_t(simd_ballot(lane == 0u || lane == last));
    bool some = simd_any(lane == 1u), every = simd_all(lane != 1u);
    EXPECT(ends == (ulong(1) << last | 1u) && some && !every);

    // Each branch sees its own lanes, and then they join.
    uint own;
    if (lane < 3u) {
        own = simd_prefix_inclusive_sum(1u);
    } else {
        own = simd_sum(2u);
        uint leader = simd_broadcast_first(lane);
        bool leads = simd_is_first();
        EXPECT(leader == 3u && leads == (lane == 3u));
    }
    uint joined = simd_sum(1u);
    EXPECT(own == (lane < 3u ? lane + 1u : 2u * (width - 3u)) && joined == width);

    threadgroup uint passed[64];
    passed[index] = index;
    simdgroup_barrier(mem_flags::mem_threadgroup);
    EXPECT(passed[index ^ last] == (index ^ last));
    threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
    EXPECT(passed[63u - index] == 63u - index);
}
