// MSL's maths, integer and relational functions.

#ifdef __CUDACC_RTC__
#define MSL_LIBM(name) ::name##f
#else
#define MSL_LIBM(name) __builtin_##name##f
#endif

namespace metal {

#define MSL_VECTOR_1(name) \
    template <class T, int N> inline auto name(vec<T, N> p) { \
        using Result = vec<decltype(name(p.x)), N>; \
        MSL_EACH(Result, name(p[i])) \
    }
#define MSL_VECTOR_2(name) \
    template <class T, int N, class V = vec<T, N>> \
    inline V name(vec<T, N> p, given<vec<T, N>> q) MSL_EACH(V, name(p[i], q[i]))
#define MSL_VECTOR_3(name) \
    template <class T, int N, class V = vec<T, N>> \
    inline V name(vec<T, N> p, given<vec<T, N>> q, given<vec<T, N>> r) \
        MSL_EACH(V, name(p[i], q[i], r[i]))

#define MSL_MATH_1(name) \
    template <floating T> inline T name(T x) { return MSL_LIBM(name)(x); } MSL_VECTOR_1(name)
#define MSL_MATH_2(name) \
    template <floating T> inline T name(T x, given<T> y) { return MSL_LIBM(name)(x, y); } \
    MSL_VECTOR_2(name)

MSL_MATH_1(floor) MSL_MATH_1(ceil) MSL_MATH_1(trunc) MSL_MATH_1(rint) MSL_MATH_1(round)
MSL_MATH_1(fabs) MSL_MATH_1(sqrt) MSL_MATH_1(exp2) MSL_MATH_1(log2)
MSL_MATH_2(pow) MSL_MATH_2(copysign)

inline float fma(float x, float y, float z) { return MSL_LIBM(fma)(x, y, z); }
template <floating T> inline bool isnan(T x) { return x != x; }
template <floating T> inline bool isinf(T x) { return float(fabs(x)) > 0x1.fffffep127f; }
template <floating T> inline bool isfinite(T x) { return !isnan(x) && !isinf(x); }
MSL_VECTOR_3(fma) MSL_VECTOR_1(isnan) MSL_VECTOR_1(isinf) MSL_VECTOR_1(isfinite)

// A NaN loses to a number.
template <scalar T> constexpr T min(T x, given<T> y) { return y < x || x != x ? y : x; }
template <scalar T> constexpr T max(T x, given<T> y) { return x < y || x != x ? y : x; }
template <scalar T> constexpr T clamp(T x, given<T> low, given<T> high) {
    return min(max(x, low), high);
}
template <floating T> inline T fmin(T x, given<T> y) { return min(x, y); }
template <floating T> inline T fmax(T x, given<T> y) { return max(x, y); }
template <floating T> inline T saturate(T x) { return clamp(x, 0.0f, 1.0f); }
template <floating T> inline T abs(T x) { return fabs(x); }
template <integer T> constexpr T abs(T x) { return x < T(0) ? T(-x) : x; }
MSL_VECTOR_2(min) MSL_VECTOR_2(max) MSL_VECTOR_2(fmin) MSL_VECTOR_2(fmax) MSL_VECTOR_3(clamp)
MSL_VECTOR_1(saturate) MSL_VECTOR_1(abs)

template <floating T> inline T sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? float(x) : 0; }
template <floating T> inline T step(T edge, given<T> x) { return x < edge ? 0.0f : 1.0f; }
template <floating T> inline T mix(T x, given<T> y, given<T> part) { return x + (y - x) * part; }
template <floating T> inline T ldexp(T x, int exponent) { return MSL_LIBM(ldexp)(x, exponent); }
MSL_VECTOR_1(sign) MSL_VECTOR_2(step) MSL_VECTOR_3(mix)

// MSL leaves the order of this sum open. Here it is left to right.
template <floating T, int N> constexpr T dot(vec<T, N> p, given<vec<T, N>> q) {
    T sum = p[0] * q[0];
    for (int i = 1; i < N; i++) sum += p[i] * q[i];
    return sum;
}

namespace precise {
using metal::exp2, metal::log2, metal::pow, metal::sqrt;
using metal::clamp, metal::fmax, metal::fmin, metal::max, metal::min, metal::saturate;
}
namespace fast = precise;

template <scalar T> constexpr T select(T no, given<T> yes, bool test) { return test ? yes : no; }
template <class T, int N, class V = vec<T, N>>
inline V select(vec<T, N> no, given<vec<T, N>> yes, given<vec<bool, N>> test)
    MSL_EACH(V, test[i] ? yes[i] : no[i])

template <int N> inline bool any(vec<bool, N> tests) {
    bool found = false;
    for (int i = 0; i < N; i++) found |= tests[i];
    return found;
}
template <int N> inline bool all(vec<bool, N> tests) { return !any(!tests); }

template <class T> concept word = same_type<T, int> || same_type<T, uint>;

constexpr uint low_bits(uint count) { return count < 32 ? (1u << count) - 1 : ~0u; }

template <integer T> requires(sizeof(T) <= 4) inline T popcount(T x) {
#ifdef __CUDACC_RTC__
    return __popc(x & low_bits(8 * sizeof x));
#else
    return __builtin_popcount(x & low_bits(8 * sizeof x));
#endif
}

template <word T> inline T ctz(T x) { return popcount(~uint(x) & (uint(x) - 1)); }

template <word T> inline T clz(T x) {
    uint smeared = x;
    for (int shift = 1; shift < 32; shift *= 2) smeared |= smeared >> shift;
    return popcount(~smeared);
}
MSL_VECTOR_1(popcount) MSL_VECTOR_1(ctz) MSL_VECTOR_1(clz)

// Signed fields are sign-extended.
template <word T> constexpr T extract_bits(T x, uint offset, uint count) {
    return count == 0 ? 0 : T(uint(x) << (32 - offset - count)) >> (32 - count);
}

template <word T> constexpr T insert_bits(T base, given<T> field, uint offset, uint count) {
    uint mask = low_bits(count) << (offset & 31);
    return (uint(base) & ~mask) | (uint(field) << (offset & 31) & mask);
}

template <word T, int N, class V = vec<T, N>>
constexpr V extract_bits(vec<T, N> p, uint offset, uint count)
    MSL_EACH(V, extract_bits(p[i], offset, count))

template <word T, int N, class V = vec<T, N>>
constexpr V insert_bits(vec<T, N> p, given<vec<T, N>> q, uint offset, uint count)
    MSL_EACH(V, insert_bits(p[i], q[i], offset, count))

}
