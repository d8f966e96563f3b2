// MSL's matrices: C columns of R rows. The sums in their products run left to right.

namespace metal {

// The body of a function that builds a matrix from an expression for column `c`.
#define MSL_COLUMNS(Result, count, expression) \
    { Result each{}; for (int c = 0; c < count; c++) each[c] = expression; return each; }

template <class T, int C, int R = C> struct matrix {
    using Column = vec<T, R>;
    using Row = vec<T, C>;

    Column columns[C];

    matrix() = default;

    template <scalar S> constexpr explicit matrix(S diagonal) : columns{} {
        for (int i = 0; i < C && i < R; i++) columns[i][i] = T(diagonal);
    }

    template <class... Parts> requires(sizeof...(Parts) == C && (same_type<Parts, Column> && ...))
    constexpr matrix(Parts... parts) : columns{parts...} {}

    template <scalar... Parts> requires(sizeof...(Parts) == C * R)
    constexpr matrix(Parts... parts) : columns{} {
        int next = 0;
        ((columns[next / R][next % R] = T(parts), next++), ...);
    }

    template <class S> constexpr explicit matrix(matrix<S, C, R> other) : columns{} {
        for (int c = 0; c < C; c++) columns[c] = Column(other[c]);
    }

    constexpr Column &operator[](int c) { return columns[c]; }
    constexpr const Column &operator[](int c) const { return columns[c]; }

    friend constexpr matrix operator+(matrix m, matrix n) MSL_COLUMNS(matrix, C, m[c] + n[c])
    friend constexpr matrix operator-(matrix m, matrix n) MSL_COLUMNS(matrix, C, m[c] - n[c])
    friend constexpr matrix operator-(matrix m) MSL_COLUMNS(matrix, C, -m[c])
    template <scalar S> friend constexpr matrix operator*(matrix m, S x) MSL_COLUMNS(matrix, C, m[c] * x)
    template <scalar S> friend constexpr matrix operator*(S x, matrix m) { return m * x; }
    template <scalar S> friend constexpr matrix operator/(matrix m, S x) MSL_COLUMNS(matrix, C, m[c] / x)
    friend constexpr Row operator*(Column v, matrix m) MSL_COLUMNS(Row, C, dot(v, m[c]))
    friend constexpr Column operator*(matrix m, Row v) { return v * transpose(m); }

    template <int K, class Product = matrix<T, K, R>>
    friend constexpr Product operator*(matrix m, matrix<T, K, C> n) MSL_COLUMNS(Product, K, m * n[c])

    constexpr matrix &operator+=(matrix other) { return *this = *this + other; }
    constexpr matrix &operator-=(matrix other) { return *this = *this - other; }
    template <class Factor> constexpr matrix &operator*=(Factor x) { return *this = *this * x; }
};

template <class T, int C, int R> constexpr matrix<T, R, C> transpose(matrix<T, C, R> m) {
    matrix<T, R, C> flipped{};
    for (int c = 0; c < C; c++)
        for (int r = 0; r < R; r++) flipped[r][c] = m[c][r];
    return flipped;
}

#define MSL_MATRICES(T, C) \
    using T##C##x2 = matrix<T, C, 2>; using T##C##x3 = matrix<T, C, 3>; using T##C##x4 = matrix<T, C, 4>;
MSL_MATRICES(half, 2) MSL_MATRICES(half, 3) MSL_MATRICES(half, 4)
MSL_MATRICES(float, 2) MSL_MATRICES(float, 3) MSL_MATRICES(float, 4)

}
