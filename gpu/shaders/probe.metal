// Finds out what a device's arithmetic is. Every operand comes from memory, so that nothing is
// worked out at compile time.

#include <metal_stdlib>
using namespace metal;

#pragma METAL fp contract(off)

kernel void probe_simdgroup(device uint2 *results [[buffer(0)]],
                            uint index [[thread_index_in_threadgroup]],
                            uint width [[threads_per_simdgroup]])
{
    uint sum = 0u;
    // A device without simdgroups may refuse the whole file for this call.
#ifndef WITHOUT_SIMDGROUPS
    // Every third lane sits out, and must not count.
    if (index % 3u != 2u)
        sum = simd_prefix_inclusive_sum(index + 1u);
#endif
    results[index] = uint2(width, sum);
}

kernel void probe_arithmetic(const device float4 *operands [[buffer(0)]],
                             device float4 *results [[buffer(1)]],
                             uint index [[thread_position_in_grid]])
{
    float4 v = operands[index];
    results[index] = float4(v.x * v.y + v.z, v.x * v.w, v.x + v.z, float(half(v.x)));
}

kernel void probe_store(const device float *values [[buffer(0)]],
                        texture2d<float, access::write> target [[texture(0)]],
                        uint index [[thread_position_in_grid]])
{
    target.write(float4(values[index]), uint2(index, 0u));
}

kernel void probe_load(device float *values [[buffer(0)]],
                       texture2d<float, access::read> source [[texture(0)]],
                       uint index [[thread_position_in_grid]])
{
    values[index] = source.read(uint2(index, 0u)).x;
}
