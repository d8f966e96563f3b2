// MSL's scalar types.

// The host inlines every call of a kernel (see MSL_ENTRY). Large functions that never touch buffers
// or threadgroup memory are spared, which makes compiling several times as fast.
#ifdef __CUDACC_RTC__
#define MSL_OUT_OF_LINE
#else
#define MSL_OUT_OF_LINE __attribute__((__noinline__))
#endif

namespace metal {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long long;
using size_t = decltype(sizeof 0);
using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = uchar;
using uint16_t = ushort;
using uint32_t = uint;
using uint64_t = ulong;

template <class A, class B> constexpr bool same_type = false;
template <class A> constexpr bool same_type<A, A> = true;

// Keeps a parameter out of template deduction, so that its argument may convert.
template <class T> struct Given { using Type = T; };
template <class T> using given = typename Given<T>::Type;

template <class To, class From> inline To as_type(From from) {
    static_assert(sizeof(To) == sizeof(From), "as_type needs types of one size");
    To to;
#ifdef __CUDACC_RTC__
    memcpy(&to, &from, sizeof to);
#else
    __builtin_memcpy(&to, &from, sizeof to);
#endif
    return to;
}

#ifdef __CUDACC_RTC__
inline ushort half_bits(float x) {
    ushort bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}

inline float half_value(ushort bits) {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
}
#else
MSL_OUT_OF_LINE inline ushort half_bits(float x) {
    uint sign = as_type<uint>(x) >> 16 & 0x8000, size = as_type<uint>(x) & 0x7fffffff;
    if (size >= 0x47800000) return sign | (size > 0x7f800000 ? 0x7e00 : 0x7c00);
    // A float near 0.5 has the spacing of subnormal halves, so the sum does the rounding.
    if (size < 0x38800000) return sign | (as_type<uint>(as_type<float>(size) + 0.5f) & 0x7ff);
    return sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
}

MSL_OUT_OF_LINE inline float half_value(ushort bits) {
    uint size = bits & 0x7fff;
    float x = size < 0x400 ? size * 0x1p-24f
                           : as_type<float>((size << 13) + (size < 0x7c00 ? 112 << 23 : 224 << 23));
    return bits & 0x8000 ? -x : x;
}
#endif

// The same at compile time, for `constant half`, where NVRTC 12 cannot look at a float's bits.
// So a constant -0 becomes +0, and one that is not finite does not compile.
constexpr ushort constant_half_bits(float x) {
    float size = x < 0 ? -x : x, spacing = 0x1p-24f;
    if (!(size < 65520)) return half_bits(x);
    uint bits = x < 0 ? 0x8000 : 0;
    for (; size >= 2048 * spacing; spacing *= 2) bits += 0x400;
    return bits + uint(size / spacing + 0x1p23f - 0x1p23f);
}

constexpr float constant_half_value(ushort bits) {
    uint exponent = bits >> 10 & 31, fraction = bits & 0x3ff;
    if (exponent == 31) return half_value(bits);
    float size = exponent ? (0x400 + fraction) * 0x1p-25f * (1 << exponent) : fraction * 0x1p-24f;
    return bits & 0x8000 ? -size : size;
}

struct half {
    ushort bits;
    half() = default;
    constexpr half(float x)
        : bits(__builtin_is_constant_evaluated() ? constant_half_bits(x) : half_bits(x)) {}
    constexpr operator float() const {
        return __builtin_is_constant_evaluated() ? constant_half_value(bits) : half_value(bits);
    }
};

template <class T> concept floating = same_type<T, float> || same_type<T, half>;
template <class T> concept integer = !__is_class(T) && requires(T x) { x % x; };
template <class T> concept scalar = floating<T> || integer<T>;

// A half stays a half beside another or an integer. Beside a float, C++ widens it as MSL does.
template <class A, class B>
concept half_operands = (same_type<A, half> && (same_type<B, half> || integer<B>))
    || (integer<A> && same_type<B, half>);

#define MSL_HALF_OPERATOR(op) \
    template <class A, class B> requires half_operands<A, B> \
    constexpr half operator op(A a, B b) { return float(half(a)) op float(half(b)); } \
    template <scalar B> constexpr half &operator op##=(half &a, B b) { return a = a op b; }
MSL_HALF_OPERATOR(+) MSL_HALF_OPERATOR(-) MSL_HALF_OPERATOR(*) MSL_HALF_OPERATOR(/)
template <class T> requires same_type<T, half> constexpr half operator-(T x) { return -float(x); }

// A conversion as GPUs do it: where C++ is undefined, NaN gives 0 and the rest saturates.
template <class To, class From> constexpr To converted(From from) {
#ifdef __CUDACC_RTC__
    if constexpr (floating<From> && same_type<To, int>)
        if (!__builtin_is_constant_evaluated()) return __float2int_rz(from);
#endif
    if constexpr (floating<From> && same_type<To, uint>) {
        float x = from;
        return x >= 0x1p32f ? ~0u : x > 0.0f ? uint(x) : 0u;
    } else if constexpr (floating<From> && same_type<To, int>) {
        float x = from;
        return x >= 0x1p31f ? 0x7fffffff : x > -0x1p31f ? int(x) : x == x ? ~0x7fffffff : 0;
    } else {
        return To(from);
    }
}

}
