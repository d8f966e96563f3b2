// Textures in software: plain memory, one mip level, stores rounded to nearest even.

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };

enum class coord { normalized, pixel };
enum class address { clamp_to_edge, repeat, mirrored_repeat };
enum class filter { nearest, linear };

// Only `gather` takes a sampler, so its filter does not matter.
struct sampler {
    coord coordinates = coord::normalized;
    address mode = address::clamp_to_edge;

    template <class... Options> constexpr explicit sampler(Options... options) { (set(options), ...); }

    constexpr uint texel_index(int index, int size) const {
        if (uint(index) < uint(size)) return index;
        if (mode == address::clamp_to_edge) return index < 0 ? 0 : size - 1;
        if (mode == address::repeat) return (index % size + size) % size;
        int phase = (index < 0 ? ~index : index) % (2 * size);
        return min(phase, 2 * size - 1 - phase);
    }

private:
    constexpr void set(coord option) { coordinates = option; }
    constexpr void set(address option) { mode = option; }
    constexpr void set(filter) {}
};

// Tests of the probe define these first, to simulate the textures of another GPU.
#ifndef MSL_HALF_TEXEL
#define MSL_HALF_TEXEL(x) half_bits(x)
#endif
#ifndef MSL_UNORM_TEXEL
#define MSL_UNORM_TEXEL(unit, top) uint(rint(unit * top))
#endif
#ifndef MSL_FLOAT_STORED
#define MSL_FLOAT_STORED(x) x
#endif
#ifndef MSL_FLOAT_LOADED
#define MSL_FLOAT_LOADED(x) x
#endif

inline ushort half_texel(float x) { return MSL_HALF_TEXEL(x); }
inline uint unorm8_texel(float x) { return MSL_UNORM_TEXEL(saturate(x), 255.0f); }
inline uint unorm16_texel(float x) { return MSL_UNORM_TEXEL(saturate(x), 65535.0f); }
inline float float_stored(float x) { return MSL_FLOAT_STORED(x); }
inline float float_loaded(float x) { return MSL_FLOAT_LOADED(x); }
MSL_VECTOR_1(float_stored) MSL_VECTOR_1(float_loaded)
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

    MSL_OUT_OF_LINE Colour load(uint2 at, uint layer, uint level) const {
        if (!holds(at, layer) || level != 0) return Colour(0, 0, 0, image.format < msl::rgba8_unorm);
        switch (image.format) {
        case msl::r8_unorm: return Colour(texel<uchar>(at, layer) / 255.0f, 0, 0, 1);
        case msl::r16_unorm: return Colour(texel<ushort>(at, layer) / 65535.0f, 0, 0, 1);
        case msl::r16_float: return Colour(texel<half>(at, layer), 0, 0, 1);
        case msl::r32_float: return Colour(float_loaded(texel<float>(at, layer)), 0, 0, 1);
        case msl::rgba8_unorm: return Colour(float4(texel<uchar4>(at, layer)) / 255.0f);
        case msl::rgba16_unorm: return Colour(float4(texel<ushort4>(at, layer)) / 65535.0f);
        case msl::rgba16_float: return Colour(texel<half4>(at, layer));
        case msl::rgba32_float: return Colour(float_loaded(texel<float4>(at, layer)));
        default: return Colour(texel<uint4>(at, layer));
        }
    }

    MSL_OUT_OF_LINE void store(Colour colour, uint2 at, uint layer, uint level) const {
        if (!holds(at, layer) || level != 0) return;
        float4 value = float4(colour);
        switch (image.format) {
        case msl::r8_unorm: texel<uchar>(at, layer) = unorm8_texel(value.x); break;
        case msl::r16_unorm: texel<ushort>(at, layer) = unorm16_texel(value.x); break;
        case msl::r16_float: texel<ushort>(at, layer) = half_texel(value.x); break;
        case msl::r32_float: texel<float>(at, layer) = float_stored(value.x); break;
        case msl::rgba8_unorm: texel<uchar4>(at, layer) = uchar4(unorm8_texel(value)); break;
        case msl::rgba16_unorm: texel<ushort4>(at, layer) = ushort4(unorm16_texel(value)); break;
        case msl::rgba16_float: texel<ushort4>(at, layer) = half_texel(value); break;
        case msl::rgba32_float: texel<float4>(at, layer) = float_stored(value); break;
        default: texel<uint4>(at, layer) = uint4(colour);
        }
    }

    MSL_OUT_OF_LINE
    vec<T, 4> quad(sampler how, float2 uv, uint layer, int2 offset, component channel) const {
        int2 size = int2(image.width, image.height);
        if (how.coordinates == coord::normalized) uv *= float2(size);
        int2 first = int2(floor(uv - 0.5f)) + offset;
        uint left = how.texel_index(first.x, size.x), right = how.texel_index(first.x + 1, size.x);
        uint top = how.texel_index(first.y, size.y), bottom = how.texel_index(first.y + 1, size.y);
        layer = min(layer, image.layers - 1);
        uint4 x = uint4(left, right, right, left), y = uint4(bottom, bottom, top, top);

        // A shader may have a dozen gathers, and CUDA inlines each. So the formats of PyroWave's bands
        // get straight code, which runs fast, and the others a loop, which compiles fast.
        auto taps = [&](auto stored) {
            auto tap = [&](int i) { return texel<decltype(stored)>(uint2(x[i], y[i]), layer); };
            return float4(tap(0), tap(1), tap(2), tap(3));
        };
        if (channel == component::x && image.format == msl::r16_float) return Colour(taps(half()));
        if (channel == component::x && image.format == msl::r32_float)
            return Colour(float_loaded(taps(0.0f)));
        Colour last_four = 0;
#pragma unroll 1
        for (int i = 0; i < 4; i++) {
            Colour next = load(uint2(i == 0 || i == 3 ? left : right, i < 2 ? bottom : top), layer, 0);
            last_four = Colour(last_four.y, last_four.z, last_four.w, next[int(channel)]);
        }
        return last_four;
    }

    uint layers() const { return image.layers; }

public:
    explicit Texture(msl::Image image) : image(image) {}
    uint get_width(uint = 0) const { return image.width; }
    uint get_height(uint = 0) const { return image.height; }
    uint get_num_mip_levels() const { return 1; }
};

// Texels are addressed by a uint2 or a ushort2.
struct TexelPosition : uint2 {
    TexelPosition(uint2 at) : uint2(at) {}
    TexelPosition(ushort2 at) : uint2(at) {}
};

constexpr bool reads(access mode) { return mode != access::write; }
constexpr bool writes(access mode) { return mode == access::write || mode == access::read_write; }

template <class T, access mode = access::sample> struct texture2d : Texture<T> {
    using Texture<T>::Texture;

    vec<T, 4> read(TexelPosition at, uint level = 0) const requires(reads(mode)) {
        return this->load(at, 0, level);
    }

    void write(vec<T, 4> value, TexelPosition at, uint level = 0) const requires(writes(mode)) {
        this->store(value, at, 0, level);
    }

    vec<T, 4> gather(sampler how, float2 uv, int2 offset = 0, component channel = component::x) const
        requires(mode == access::sample) {
        return this->quad(how, uv, 0, offset, channel);
    }
};

template <class T, access mode = access::sample> struct texture2d_array : Texture<T> {
    using Texture<T>::Texture;

    uint get_array_size() const { return this->layers(); }

    vec<T, 4> read(TexelPosition at, uint layer, uint level = 0) const requires(reads(mode)) {
        return this->load(at, layer, level);
    }

    void write(vec<T, 4> value, TexelPosition at, uint layer, uint level = 0) const requires(writes(mode)) {
        this->store(value, at, layer, level);
    }

    vec<T, 4> gather(sampler how, float2 uv, uint layer, int2 offset = 0,
                     component channel = component::x) const requires(mode == access::sample) {
        return this->quad(how, uv, layer, offset, channel);
    }
};

}
