// Texture sampling done in the shader, in the order of operations of metal2vulkan's emulation and
// with all five of Metal's address modes. One thread samples one point, at level 0.
//
// Sampler hardware keeps about eight bits of a weight, so it could not be checked bit for bit.

#include <metal_stdlib>
using namespace metal;

#pragma METAL fp contract(off)

constant uint CLAMP_TO_ZERO = 0u;
constant uint CLAMP_TO_EDGE = 1u;
constant uint REPEAT = 2u;
constant uint MIRRORED_REPEAT = 3u;
constant uint CLAMP_TO_BORDER = 4u;

// Beyond the largest offset, so that the clamp changes no finite coordinate's texels.
constant float MARGIN = 9.0f;
// Where a float runs out of fractional bits.
constant float FARTHEST_REPEAT = 8388608.0f;

// With three dimensions, the texture's layers are its depth. With one, it has a single row.
struct Lookup {
    float4 border;
    int4 size;
    int4 offset;
    uint4 address;
    uint dimensions;
    uint is_normalised;
    uint gathered;
    uint count;
};

struct Point {
    float position[3];
    uint layer;
};

typedef texture2d_array<float, access::read> Texels;

// The coordinate in texels, less `bias`, and made finite.
static float texel_coordinate(constant Lookup &lookup, Point point, uint axis, float bias)
{
    float size = float(lookup.size[axis]);
    float x = point.position[axis] * (lookup.is_normalised != 0u ? size : 1.0f) - bias;
    bool repeats = lookup.address[axis] == REPEAT || lookup.address[axis] == MIRRORED_REPEAT;
    float low = repeats ? -FARTHEST_REPEAT : -MARGIN;
    return isnan(x) ? low : clamp(x, low, repeats ? FARTHEST_REPEAT : size + MARGIN);
}

static int3 index_below(constant Lookup &lookup, Point point, float bias)
{
    int3 index = int3(0);
    for (uint axis = 0u; axis < lookup.dimensions; axis++)
        index[axis] = int(floor(texel_coordinate(lookup, point, axis, bias)));
    return index;
}

// The remainder of a negative number is undefined in MSL.
static int wrapped(int index, int period)
{
    return index >= 0 ? index % period : period - 1 - (-1 - index) % period;
}

static float4 fetch(Texels texels, constant Lookup &lookup, Point point, int3 index)
{
    uint3 at = uint3(0u, 0u, min(point.layer, texels.get_array_size() - 1u));
    bool is_zero = false;
    for (uint axis = 0u; axis < lookup.dimensions; axis++) {
        int size = lookup.size[axis], i = index[axis] + lookup.offset[axis];
        if (i < 0 || i >= size) {
            switch (lookup.address[axis]) {
            case CLAMP_TO_BORDER:
                return lookup.border;
            case CLAMP_TO_ZERO:
                is_zero = true;
                break;
            case CLAMP_TO_EDGE:
                i = clamp(i, 0, size - 1);
                break;
            case REPEAT:
                i = wrapped(i, size);
                break;
            default:
                i = wrapped(i, 2 * size);
                i = min(i, 2 * size - 1 - i);
            }
        }
        at[axis] = uint(i);
    }
    return is_zero ? float4(0.0f) : texels.read(at.xy, at.z);
}

kernel void sample_nearest(Texels texels [[texture(0)]],
                           const device Point *points [[buffer(0)]],
                           device float4 *results [[buffer(1)]],
                           constant Lookup &lookup [[buffer(2)]],
                           uint id [[thread_position_in_grid]])
{
    if (id >= lookup.count)
        return;
    Point point = points[id];
    results[id] = fetch(texels, lookup, point, index_below(lookup, point, 0.0f));
}

kernel void sample_linear(Texels texels [[texture(0)]],
                          const device Point *points [[buffer(0)]],
                          device float4 *results [[buffer(1)]],
                          constant Lookup &lookup [[buffer(2)]],
                          uint id [[thread_position_in_grid]])
{
    if (id >= lookup.count)
        return;
    Point point = points[id];
    float3 x = float3(0.0f);
    for (uint axis = 0u; axis < lookup.dimensions; axis++)
        x[axis] = texel_coordinate(lookup, point, axis, 0.0f) - 0.5f;
    float3 fraction = x - floor(x);

    // An axis that the texture lacks has the weight 1, which changes nothing.
    float4 sum = float4(0.0f);
    for (int tap = 0; tap < 1 << lookup.dimensions; tap++) {
        int3 side = int3(tap & 1, (tap >> 1) & 1, tap >> 2);
        float3 weights = select(1.0f - fraction, fraction, side == int3(1));
        float weight = (weights.x * weights.y) * weights.z;
        // A tap without weight must not let an infinite texel in.
        if (weight != 0.0f)
            sum = fetch(texels, lookup, point, int3(floor(x)) + side) * weight + sum;
        else
            sum += float4(0.0f);
    }
    results[id] = sum;
}

kernel void sample_gather(Texels texels [[texture(0)]],
                          const device Point *points [[buffer(0)]],
                          device float4 *results [[buffer(1)]],
                          constant Lookup &lookup [[buffer(2)]],
                          uint id [[thread_position_in_grid]])
{
    if (id >= lookup.count)
        return;
    Point point = points[id];
    int3 first = index_below(lookup, point, 0.5f);
    float4 quad = float4(0.0f);
    // Anticlockwise from the bottom left.
    for (int corner = 0; corner < 4; corner++) {
        int3 side = int3(int(corner == 1 || corner == 2), int(corner < 2), 0);
        quad[corner] = fetch(texels, lookup, point, first + side)[lookup.gathered];
    }
    results[id] = quad;
}
