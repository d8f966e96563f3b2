// MSL's vectors and arrays.

namespace metal {

template <class T, int N> struct Components;
template <class T> struct alignas(2 * sizeof(T)) Components<T, 2> {
    union { T x, r; };
    union { T y, g; };
};
template <class T> struct alignas(4 * sizeof(T)) Components<T, 3> {
    union { T x, r; };
    union { T y, g; };
    union { T z, b; };
};
template <class T> struct alignas(4 * sizeof(T)) Components<T, 4> {
    union { T x, r; };
    union { T y, g; };
    union { T z, b; };
    union { T w, a; };
};

template <class T, int N> struct vec;
template <class T> constexpr int component_count = 1;
template <class T, int N> constexpr int component_count<vec<T, N>> = N;

// The body of a function that builds a vector from an expression in `i`.
#define MSL_EACH(Result, expression) \
    { Result each{}; for (int i = 0; i < N; i++) each[i] = expression; return each; }

#define MSL_ARITHMETIC(op) \
    friend constexpr vec operator op(vec p, vec q) MSL_EACH(vec, T(p[i] op q[i])) \
    constexpr vec &operator op##=(vec q) { return *this = *this op q; }

#define MSL_COMPARISON(op) \
    friend constexpr Mask operator op(vec p, vec q) MSL_EACH(Mask, p[i] op q[i])

#define MSL_COMPONENT \
    if constexpr (N > 3) if (i == 3) return this->w; \
    if constexpr (N > 2) if (i == 2) return this->z; \
    return i == 1 ? this->y : this->x;

template <class T, int N> struct vec : Components<T, N> {
    using Mask = vec<bool, N>;

    vec() = default;

    template <scalar S> constexpr vec(S all) : Components<T, N>{} {
        for (int i = 0; i < N; i++) (*this)[i] = converted<T>(all);
    }

    template <class S> constexpr explicit vec(vec<S, N> other) : Components<T, N>{} {
        place(0, other);
    }

    template <class... Parts> requires(sizeof...(Parts) > 1 && (component_count<Parts> + ...) == N)
    constexpr vec(Parts... parts) : Components<T, N>{} {
        int next = 0;
        ((place(next, parts), next += component_count<Parts>), ...);
    }

    constexpr T &operator[](int i) { MSL_COMPONENT }
    constexpr const T &operator[](int i) const { MSL_COMPONENT }

    // The result is const, so that assigning to a swizzle is an error instead of being lost.
    template <class... I> constexpr const vec<T, sizeof...(I)> swizzle(I... i) const {
        return vec<T, sizeof...(I)>((*this)[i]...);
    }

    MSL_ARITHMETIC(+) MSL_ARITHMETIC(-) MSL_ARITHMETIC(*) MSL_ARITHMETIC(/) MSL_ARITHMETIC(%)
    MSL_ARITHMETIC(&) MSL_ARITHMETIC(|) MSL_ARITHMETIC(^) MSL_ARITHMETIC(<<) MSL_ARITHMETIC(>>)
    MSL_COMPARISON(==) MSL_COMPARISON(!=) MSL_COMPARISON(<) MSL_COMPARISON(<=)
    MSL_COMPARISON(>) MSL_COMPARISON(>=) MSL_COMPARISON(&&) MSL_COMPARISON(||)
    friend constexpr vec operator-(vec p) MSL_EACH(vec, T(-p[i]))
    friend constexpr vec operator~(vec p) MSL_EACH(vec, T(~p[i]))
    friend constexpr Mask operator!(vec p) MSL_EACH(Mask, !p[i])

private:
    template <scalar S> constexpr void place(int at, S part) { (*this)[at] = converted<T>(part); }

    template <class S, int M> constexpr void place(int at, vec<S, M> part) {
        for (int i = 0; i < M; i++) place(at + i, part[i]);
    }
};

#define MSL_VECTORS(T) using T##2 = vec<T, 2>; using T##3 = vec<T, 3>; using T##4 = vec<T, 4>;
MSL_VECTORS(bool) MSL_VECTORS(char) MSL_VECTORS(uchar) MSL_VECTORS(short) MSL_VECTORS(ushort)
MSL_VECTORS(int) MSL_VECTORS(uint) MSL_VECTORS(half) MSL_VECTORS(float)

// A vector without padding, for structs. Arithmetic needs a conversion to the ordinary kind.
template <class T, int N> struct packed_vec {
    T components[N];

    packed_vec() = default;
    constexpr packed_vec(vec<T, N> p) : components{} {
        for (int i = 0; i < N; i++) components[i] = p[i];
    }
    constexpr operator vec<T, N>() const {
        using V = vec<T, N>;
        MSL_EACH(V, components[i])
    }
    constexpr T &operator[](int i) { return components[i]; }
    constexpr const T &operator[](int i) const { return components[i]; }
};

#define MSL_PACKED_VECTORS(T) \
    using packed_##T##2 = packed_vec<T, 2>; using packed_##T##3 = packed_vec<T, 3>; \
    using packed_##T##4 = packed_vec<T, 4>;
MSL_PACKED_VECTORS(char) MSL_PACKED_VECTORS(uchar) MSL_PACKED_VECTORS(short) MSL_PACKED_VECTORS(ushort)
MSL_PACKED_VECTORS(int) MSL_PACKED_VECTORS(uint) MSL_PACKED_VECTORS(half) MSL_PACKED_VECTORS(float)

template <class T, size_t N> struct array {
    T elements[N];
    constexpr T &operator[](size_t i) { return elements[i]; }
    constexpr const T &operator[](size_t i) const { return elements[i]; }
    constexpr size_t size() const { return N; }
};

}
