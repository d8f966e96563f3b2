// SharpEmu's full-screen fragment shaders as compute kernels, with one thread for each pixel.
//
// Interpolation and filtering are written out, because no API says which bits the hardware gives.

#include <metal_stdlib>
using namespace metal;

#pragma METAL fp contract(off)

typedef texture2d<float, access::read> Source;
typedef texture2d<float, access::write> Target;

static uint2 size_of(Target target)
{
    return uint2(target.get_width(), target.get_height());
}

// The value at a pixel's centre, of something that goes from 0 to `span` across the target. It is
// rounded only once as long as the numerator fits the 24 bits of a float.
static float2 interpolated(uint2 pixel, uint2 size, uint2 span)
{
    return float2((2u * pixel + 1u) * span) / float2(2u * size);
}

// A linear, clamp-to-edge sample. A source of the target's size is read texel for texel.
static float4 sampled(Source source, uint2 pixel, uint2 target_size)
{
    uint2 size = uint2(source.get_width(), source.get_height());
    if (all(size == target_size))
        return source.read(pixel);

    float2 position = interpolated(pixel, target_size, size) - 0.5f;
    float2 first = floor(position), fraction = position - first;
    float4 sum = float4(0.0f);
    for (int tap = 0; tap < 4; tap++) {
        int2 side = int2(tap & 1, tap >> 1);
        float2 weights = select(1.0f - fraction, fraction, side == int2(1));
        float weight = weights.x * weights.y;
        uint2 at = uint2(clamp(int2(first) + side, int2(0), int2(size) - 1));
        if (weight != 0.0f)
            sum = source.read(at) * weight + sum;
        else
            sum += float4(0.0f);
    }
    return sum;
}

kernel void present_copy(Target target [[texture(0)]],
                         Source source [[texture(1)]],
                         constant float &scale [[buffer(0)]],
                         uint2 pixel [[thread_position_in_grid]])
{
    if (any(pixel >= size_of(target)))
        return;
    float4 colour = sampled(source, pixel, size_of(target));
    target.write(scale == 1.0f ? colour : colour * float4(scale, scale, scale, 1.0f), pixel);
}

kernel void present_solid(Target target [[texture(0)]],
                          constant float4 &colour [[buffer(0)]],
                          uint2 pixel [[thread_position_in_grid]])
{
    if (all(pixel < size_of(target)))
        target.write(colour, pixel);
}

kernel void present_attribute(Target target [[texture(0)]],
                              uint2 pixel [[thread_position_in_grid]])
{
    if (all(pixel < size_of(target)))
        target.write(float4(interpolated(pixel, size_of(target), uint2(1u)), 0.0f, 1.0f), pixel);
}

// The SMPTE ST 2084 curve, scaled so that 1 is 80 nits.
static float3 light(float3 code)
{
    float3 power = pow(code, float3(32.0f / 2523.0f));
    float3 ratio = fmax(power - 0.8359375f, float3(0.0f)) / (18.8515625f - 18.6875f * power);
    return pow(ratio, float3(16384.0f / 2610.0f)) * 125.0f;
}

kernel void pq_to_scrgb(Target target [[texture(0)]],
                        Source source [[texture(1)]],
                        uint2 pixel [[thread_position_in_grid]])
{
    if (any(pixel >= size_of(target)))
        return;
    float4 colour = sampled(source, pixel, size_of(target));
    float3 bt2020 = light(colour.rgb);
    float3 bt709 = (bt2020.r * float3(1.660491f, -0.124550f, -0.018151f)
                    + bt2020.g * float3(-0.587641f, 1.132900f, -0.100579f))
        + bt2020.b * float3(-0.072850f, -0.008349f, 1.118730f);
    target.write(float4(bt709, colour.a), pixel);
}
