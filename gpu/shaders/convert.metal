// The saturating conversion from float to uint that Tint generates for WGSL.

#include <metal_stdlib>
using namespace metal;

// The last float below 2^32.
constant float LARGEST = 4294967040.0f;

// fmax comes first, and turns a NaN into 0.
static uint4 saturated(float4 value)
{
    return uint4(fmin(fmax(value, float4(0.0f)), float4(LARGEST)));
}

kernel void saturate_u32(const device float *values [[buffer(0)]],
                         device uint *results [[buffer(1)]],
                         constant uint &count [[buffer(2)]],
                         uint at [[thread_position_in_grid]])
{
    if (at < count)
        results[at] = saturated(float4(values[at])).x;
}

struct Uniforms {
    int4 unused[3];
    int place;
    int padding;
    int limit;
};

constant int STEP = 8;

// Dawn's test kernel, under the entry name and bindings that Tint gives it. If the limit is
// positive, the texel at (place, place) is converted on its way through threadgroup memory.
// The threadgroup is 32 x 1 x 8, with a uint4 of that memory for each thread.
kernel void v_1(constant Uniforms &uniforms [[buffer(0)]],
                texture2d<uint, access::write> destination [[texture(0)]],
                texture2d<float, access::sample> source [[texture(1)]],
                threadgroup uint4 *staged [[threadgroup(0)]],
                uint index [[thread_index_in_threadgroup]])
{
    uint2 at = uint2(uint(uniforms.place));
    for (int remaining = uniforms.limit; remaining > 0; remaining -= STEP) {
        staged[index] = saturated(source.read(at));
        threadgroup_barrier(mem_flags::mem_threadgroup);
        destination.write(staged[index], at);
    }
}
