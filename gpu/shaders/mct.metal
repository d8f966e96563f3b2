// The JPEG 2000 colour transforms, with one thread for each pixel of three float planes.
//
// The entry names, bindings and parameters are those of j2k-metal.

#include <metal_stdlib>
using namespace metal;

#pragma METAL fp contract(off)

struct Status {
    uint code;
    uint detail;
};

struct Forward {
    uint length;
};

struct Inverse {
    uint length;
    uint transform;
    float addends[3];
};

// The samples are always unsigned RGB8, so `components` and `bytes_per_sample` go unread.
struct Deinterleave {
    uint source_width, source_height, source_stride;
    uint width, height;
    uint components, bytes_per_sample;
    int sample_offset;
};

constant uint REVERSIBLE = 0u;
constant uint IRREVERSIBLE = 1u;
constant uint UNKNOWN_TRANSFORM = 1u;

struct Planes {
    device float *first;
    device float *second;
    device float *third;
};

static float3 load(Planes planes, uint at)
{
    return float3(planes.first[at], planes.second[at], planes.third[at]);
}

static void store(Planes planes, uint at, float3 pixel)
{
    planes.first[at] = pixel.x;
    planes.second[at] = pixel.y;
    planes.third[at] = pixel.z;
}

static void report(device Status *status, uint at, uint code, uint detail)
{
    if (at == 0u) {
        status->code = code;
        status->detail = detail;
    }
}

static float3 forward_rct(float3 rgb)
{
    return float3(floor(((rgb.r + 2.0f * rgb.g) + rgb.b) * 0.25f), rgb.b - rgb.g, rgb.r - rgb.g);
}

static float3 inverse_rct(float luma, float cb, float cr)
{
    float green = luma - floor((cr + cb) * 0.25f);
    return float3(cr + green, green, cb + green);
}

static float3 forward_ict(float3 rgb)
{
    return (float3(0.299f, -0.16875f, 0.5f) * rgb.r + float3(0.587f, -0.33126f, -0.41869f) * rgb.g)
        + float3(0.114f, 0.5f, -0.08131f) * rgb.b;
}

static float3 inverse_ict(float luma, float cb, float cr)
{
    return float3(1.402f * cr + luma, (-0.71414f * cr + -0.34413f * cb) + luma, 1.772f * cb + luma);
}

kernel void j2k_forward_rct(device float *red [[buffer(0)]],
                            device float *green [[buffer(1)]],
                            device float *blue [[buffer(2)]],
                            constant Forward &job [[buffer(3)]],
                            device Status *status [[buffer(4)]],
                            uint at [[thread_position_in_grid]])
{
    Planes planes = {red, green, blue};
    if (at < job.length) {
        store(planes, at, forward_rct(load(planes, at)));
        report(status, at, 0u, 0u);
    }
}

kernel void j2k_forward_ict(device float *red [[buffer(0)]],
                            device float *green [[buffer(1)]],
                            device float *blue [[buffer(2)]],
                            constant Forward &job [[buffer(3)]],
                            device Status *status [[buffer(4)]],
                            uint at [[thread_position_in_grid]])
{
    Planes planes = {red, green, blue};
    if (at < job.length) {
        store(planes, at, forward_ict(load(planes, at)));
        report(status, at, 0u, 0u);
    }
}

// Unlike the others, this one leaves the status alone when it succeeds.
kernel void j2k_inverse_mct(device float *luma [[buffer(0)]],
                            device float *cb [[buffer(1)]],
                            device float *cr [[buffer(2)]],
                            constant Inverse &job [[buffer(3)]],
                            device Status *status [[buffer(4)]],
                            uint at [[thread_position_in_grid]])
{
    if (at >= job.length)
        return;
    Planes planes = {luma, cb, cr};
    float3 addends = float3(job.addends[0], job.addends[1], job.addends[2]);
    switch (job.transform) {
    case REVERSIBLE:
        store(planes, at, inverse_rct(luma[at], cb[at], cr[at]) + addends);
        break;
    case IRREVERSIBLE:
        store(planes, at, inverse_ict(luma[at], cb[at], cr[at]) + addends);
        break;
    default:
        report(status, at, UNKNOWN_TRANSFORM, job.transform);
    }
}

kernel void j2k_lossless_deinterleave_rct_rgb8_to_planes(const device uchar *source [[buffer(0)]],
                                                         device float *luma [[buffer(1)]],
                                                         device float *cb [[buffer(2)]],
                                                         device float *cr [[buffer(3)]],
                                                         constant Deinterleave &job [[buffer(4)]],
                                                         device Status *status [[buffer(5)]],
                                                         uint2 pixel [[thread_position_in_grid]])
{
    if (any(pixel >= uint2(job.width, job.height)))
        return;
    // The padding beyond the source is black.
    float3 rgb = float3(-float(job.sample_offset));
    if (all(pixel < uint2(job.source_width, job.source_height))) {
        const device uchar *bytes = source + pixel.y * job.source_stride + 3u * pixel.x;
        rgb = float3(int3(int(bytes[0]), int(bytes[1]), int(bytes[2])) - job.sample_offset);
    }
    Planes planes = {luma, cb, cr};
    uint at = pixel.y * job.width + pixel.x;
    store(planes, at, forward_rct(rgb));
    report(status, at, 0u, 0u);
}
