// MSL's simdgroup functions. Each takes the line that calls it, by which the host tells apart
// lanes that wait at different calls.

// What a device supplies. `sum_of_lanes` adds `word` over the active lanes below `end`.
namespace msl {

using metal::ulong;

#ifdef __CUDACC_RTC__
inline uint sum_of_lanes(uint word, uint end, int) {
    uint active = __activemask(), lane = thread_index_in_simdgroup(), sum = 0;
    if ((active & (active + 1)) == 0) {
        for (uint step = 1; step < 32; step *= 2) {
            uint below = __shfl_up_sync(active, word, step);
            if (lane >= step) word += below;
        }
        sum = __shfl_sync(active, word, metal::clamp(end, 1, metal::popcount(active)) - 1);
        return end == 0 ? 0 : sum;
    }
    for (uint rest = active; rest != 0; rest &= rest - 1) {
        uint other = __ffs(rest) - 1, theirs = __shfl_sync(active, word, other);
        if (other < end) sum += theirs;
    }
    return sum;
}

inline uint word_of_lane(uint word, uint lane, int) {
    return __shfl_sync(__activemask(), word, lane);
}

inline ulong lanes_where(bool test, int) { return __ballot_sync(__activemask(), test); }
inline void wait_for_simdgroup(bool, int) { __syncwarp(__activemask()); }
#else
inline uint sum_of_lanes(uint word, uint end, int line) {
    const Meeting &meeting = meet_simdgroup(word, line);
    uint sum = 0;
    for (uint other = 0; other < end; other++)
        if (meeting.mask >> other & 1) sum += meeting.words[other];
    return sum;
}

inline uint word_of_lane(uint word, uint lane, int line) {
    return meet_simdgroup(word, line).words[lane % threads_per_simdgroup()];
}

inline ulong lanes_where(bool test, int line) {
    const Meeting &meeting = meet_simdgroup(test, line);
    ulong lanes = 0;
    for (uint other = 0; other < threads_per_simdgroup(); other++)
        lanes |= ulong(meeting.words[other]) << other;
    return lanes;
}
#endif

inline uint first_active_lane(int line) {
    uint lane = 0;
    for (ulong active = lanes_where(true, line); !(active >> lane & 1);) lane++;
    return lane;
}

template <class T> inline T sum_below(T x, uint end, int line) {
    static_assert(metal::integer<T> && sizeof(T) <= 4,
                  "simdgroup sums take integers only: MSL does not say in which order floats are added");
    return sum_of_lanes(x, end, line);
}

template <class T, int N, class V = metal::vec<T, N>>
inline V sum_below(metal::vec<T, N> p, uint end, int line) MSL_EACH(V, sum_below(p[i], end, line))

}

namespace metal {

inline void simdgroup_barrier(mem_flags flags, MSL_CALLER) {
    msl::wait_for_simdgroup(fences_threadgroup_memory(flags), line);
}

template <class T> inline T simd_prefix_inclusive_sum(T x, MSL_CALLER) {
    return msl::sum_below(x, msl::thread_index_in_simdgroup() + 1, line);
}

template <class T> inline T simd_prefix_exclusive_sum(T x, MSL_CALLER) {
    return msl::sum_below(x, msl::thread_index_in_simdgroup(), line);
}

template <class T> inline T simd_sum(T x, MSL_CALLER) {
    return msl::sum_below(x, msl::threads_per_simdgroup(), line);
}

template <scalar T> requires(sizeof(T) <= 4) inline T simd_shuffle(T x, ushort lane, MSL_CALLER) {
    if constexpr (floating<T>)
        return as_type<float>(msl::word_of_lane(as_type<uint>(float(x)), lane, line));
    else
        return T(msl::word_of_lane(x, lane, line));
}

template <class T, int N, class V = vec<T, N>>
inline V simd_shuffle(vec<T, N> p, ushort lane, MSL_CALLER) MSL_EACH(V, simd_shuffle(p[i], lane, line))

// A lane whose partner would be outside the simdgroup keeps its own value.
template <class T> inline T simd_shuffle_up(T x, ushort delta, MSL_CALLER) {
    uint lane = msl::thread_index_in_simdgroup();
    return simd_shuffle(x, lane >= delta ? lane - delta : lane, line);
}

template <class T> inline T simd_shuffle_down(T x, ushort delta, MSL_CALLER) {
    uint lane = msl::thread_index_in_simdgroup();
    return simd_shuffle(x, lane + delta < msl::threads_per_simdgroup() ? lane + delta : lane, line);
}

template <class T> inline T simd_shuffle_xor(T x, ushort mask, MSL_CALLER) {
    return simd_shuffle(x, msl::thread_index_in_simdgroup() ^ mask, line);
}

template <class T> inline T simd_broadcast(T x, ushort lane, MSL_CALLER) {
    return simd_shuffle(x, lane, line);
}

template <class T> inline T simd_broadcast_first(T x, MSL_CALLER) {
    return simd_shuffle(x, msl::first_active_lane(line), line);
}

inline bool simd_is_first(MSL_CALLER) {
    return msl::thread_index_in_simdgroup() == msl::first_active_lane(line);
}

struct simd_vote {
    using vote_t = ulong;
    vote_t lanes;
    explicit operator vote_t() const { return lanes; }
};

inline simd_vote simd_ballot(bool test, MSL_CALLER) { return {msl::lanes_where(test, line)}; }
inline bool simd_any(bool test, MSL_CALLER) { return msl::lanes_where(test, line) != 0; }
inline bool simd_all(bool test, MSL_CALLER) { return msl::lanes_where(!test, line) == 0; }

}
