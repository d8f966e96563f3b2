// Textures in software: plain memory, one mip level, stores rounded to nearest even.

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };

// Every bound sampler has normalised coordinates and mirrored repeat.
struct sampler {};

inline uint mirrored(int index, int size) {
    if (uint(index) < uint(size)) return index;
    int phase = (index < 0 ? ~index : index) % (2 * size);
    return min(phase, 2 * size - 1 - phase);
}

// Tests of the probe swap this for another GPU's rounding.
#ifndef MSL_HALF_TEXEL
#define MSL_HALF_TEXEL half_bits
#endif

inline ushort half_texel(float x) { return MSL_HALF_TEXEL(x); }
inline uint unorm8_texel(float x) { return uint(rint(saturate(x) * 255.0f)); }
inline uint unorm16_texel(float x) { return uint(rint(saturate(x) * 65535.0f)); }
MSL_VECTOR_1(half_texel) MSL_VECTOR_1(unorm8_texel) MSL_VECTOR_1(unorm16_texel)

template <class T> class Texture {
    msl::Image image;

    bool holds(uint2 at, uint layer) const {
        return at.x < image.width && at.y < image.height && layer < image.layers;
    }

    template <class Stored> Stored &texel(uint2 at, uint layer) const {
        return static_cast<Stored *>(image.texels)[(layer * image.height + at.y) * image.width + at.x];
    }

protected:
    using Colour = vec<T, 4>;

    Colour load(uint2 at, uint layer, uint level) const {
        if (!holds(at, layer) || level != 0) return Colour(0, 0, 0, image.format < msl::rgba8_unorm);
        switch (image.format) {
        case msl::r8_unorm: return Colour(texel<uchar>(at, layer) / 255.0f, 0, 0, 1);
        case msl::r16_unorm: return Colour(texel<ushort>(at, layer) / 65535.0f, 0, 0, 1);
        case msl::r16_float: return Colour(texel<half>(at, layer), 0, 0, 1);
        case msl::r32_float: return Colour(texel<float>(at, layer), 0, 0, 1);
        case msl::rgba8_unorm: return Colour(float4(texel<uchar4>(at, layer)) / 255.0f);
        case msl::rgba16_unorm: return Colour(float4(texel<ushort4>(at, layer)) / 65535.0f);
        case msl::rgba16_float: return Colour(texel<half4>(at, layer));
        case msl::rgba32_float: return Colour(texel<float4>(at, layer));
        default: return Colour(texel<uint4>(at, layer));
        }
    }

    void store(Colour colour, uint2 at, uint layer, uint level) const {
        if (!holds(at, layer) || level != 0) return;
        float4 value = float4(colour);
        switch (image.format) {
        case msl::r8_unorm: texel<uchar>(at, layer) = unorm8_texel(value.x); break;
        case msl::r16_unorm: texel<ushort>(at, layer) = unorm16_texel(value.x); break;
        case msl::r16_float: texel<ushort>(at, layer) = half_texel(value.x); break;
        case msl::r32_float: texel<float>(at, layer) = value.x; break;
        case msl::rgba8_unorm: texel<uchar4>(at, layer) = uchar4(unorm8_texel(value)); break;
        case msl::rgba16_unorm: texel<ushort4>(at, layer) = ushort4(unorm16_texel(value)); break;
        case msl::rgba16_float: texel<ushort4>(at, layer) = half_texel(value); break;
        case msl::rgba32_float: texel<float4>(at, layer) = value; break;
        default: texel<uint4>(at, layer) = uint4(colour);
        }
    }

    vec<T, 4> quad(float2 uv, uint layer, int2 offset, component channel) const {
        int2 size = int2(image.width, image.height);
        int2 first = int2(floor(uv * float2(size) - 0.5f)) + offset;
        uint left = mirrored(first.x, size.x), right = mirrored(first.x + 1, size.x);
        uint top = mirrored(first.y, size.y), bottom = mirrored(first.y + 1, size.y);
        layer = min(layer, image.layers - 1);
        auto tap = [&](uint x, uint y) { return load(uint2(x, y), layer, 0)[int(channel)]; };
        return vec<T, 4>(tap(left, bottom), tap(right, bottom), tap(right, top), tap(left, top));
    }

    uint layers() const { return image.layers; }

public:
    explicit Texture(msl::Image image) : image(image) {}
    uint get_width(uint = 0) const { return image.width; }
    uint get_height(uint = 0) const { return image.height; }
};

constexpr bool reads(access mode) { return mode != access::write; }
constexpr bool writes(access mode) { return mode == access::write || mode == access::read_write; }

template <class T, access mode = access::sample> struct texture2d : Texture<T> {
    using Texture<T>::Texture;

    vec<T, 4> read(uint2 at, uint level = 0) const requires(reads(mode)) {
        return this->load(at, 0, level);
    }

    void write(vec<T, 4> value, uint2 at, uint level = 0) const requires(writes(mode)) {
        this->store(value, at, 0, level);
    }

    vec<T, 4> gather(sampler, float2 uv, int2 offset = 0, component channel = component::x) const
        requires(mode == access::sample) {
        return this->quad(uv, 0, offset, channel);
    }
};

template <class T, access mode = access::sample> struct texture2d_array : Texture<T> {
    using Texture<T>::Texture;

    uint get_array_size() const { return this->layers(); }

    vec<T, 4> read(uint2 at, uint layer, uint level = 0) const requires(reads(mode)) {
        return this->load(at, layer, level);
    }

    void write(vec<T, 4> value, uint2 at, uint layer, uint level = 0) const requires(writes(mode)) {
        this->store(value, at, layer, level);
    }

    vec<T, 4> gather(sampler, float2 uv, uint layer, int2 offset = 0,
                     component channel = component::x) const requires(mode == access::sample) {
        return this->quad(uv, layer, offset, channel);
    }
};

}
