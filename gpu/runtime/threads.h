// Barriers, simdgroups of 32 lanes, and the way into a kernel.

#ifdef __CUDACC_RTC__
#define MSL_SHARED __shared__
#define MSL_ENTRY extern "C" __global__ void
#define MSL_BINDINGS const msl::Bindings bindings
#define MSL_CALLER_LINE 0
extern __shared__ __align__(16) char msl_threadgroup_memory[];
#else
// The host runs one threadgroup at a time.
#define MSL_SHARED static
#define MSL_ENTRY static void
#define MSL_BINDINGS const msl::Bindings &bindings
#define MSL_CALLER_LINE __builtin_LINE()
#endif

// The values of a kernel's attributes, under their MSL names.
namespace msl {

using metal::uint;
using Triple = metal::uint3;

template <class P> inline Triple triple(P p) { return Triple(p.x, p.y, p.z); }

#ifdef __CUDACC_RTC__
inline Triple thread_position_in_threadgroup() { return triple(threadIdx); }
inline Triple threadgroup_position_in_grid() { return triple(blockIdx); }
inline Triple threads_per_threadgroup() { return triple(blockDim); }
inline Triple threadgroups_per_grid() { return triple(gridDim); }
inline void *threadgroup_memory() { return msl_threadgroup_memory; }
inline void wait_for_threadgroup() { __syncthreads(); }
#else
inline Triple thread_position_in_threadgroup() { return triple(running.thread); }
inline Triple threadgroup_position_in_grid() { return triple(running.group); }
inline Triple threads_per_threadgroup() { return triple(running.group_size); }
inline Triple threadgroups_per_grid() { return triple(running.group_count); }
inline void *threadgroup_memory() { return running.threadgroup_memory; }
#endif

inline Triple threads_per_grid() { return threadgroups_per_grid() * threads_per_threadgroup(); }

inline Triple thread_position_in_grid() {
    return threadgroup_position_in_grid() * threads_per_threadgroup()
        + thread_position_in_threadgroup();
}

inline uint thread_index_in_threadgroup() {
    Triple at = thread_position_in_threadgroup(), size = threads_per_threadgroup();
    return (at.z * size.y + at.y) * size.x + at.x;
}

inline uint threads_per_simdgroup() { return 32; }
inline uint thread_index_in_simdgroup() { return thread_index_in_threadgroup() % 32; }
inline uint simdgroup_index_in_threadgroup() { return thread_index_in_threadgroup() / 32; }

inline uint simdgroups_per_threadgroup() {
    Triple size = threads_per_threadgroup();
    return (size.x * size.y * size.z + 31) / 32;
}

// Turns a binding or a position into the type with which the kernel declares it.
template <class T> struct Parameter {
    static T from(Image image) { return T(image); }
    static T from(metal::sampler sampler) { return sampler; }
    static T from(uint index) { return index; }
    static T from(Triple position) {
        if constexpr (metal::scalar<T>) return position.x;
        else if constexpr (metal::component_count<T> == 2) return T(position.x, position.y);
        else return T(position);
    }
};
template <class T> struct Parameter<T *> {
    static T *from(void *memory) { return static_cast<T *>(memory); }
};
template <class T> struct Parameter<T &> {
    static T &from(void *memory) { return *static_cast<T *>(memory); }
};

template <auto kernel> struct Kernel;
template <class... Parameters, void (*kernel)(Parameters...)> struct Kernel<kernel> {
    template <class... Values> static void run(Values... values) {
        kernel(Parameter<Parameters>::from(values)...);
    }
};

// The sum of `word` over the active lanes below `end`.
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

inline void wait_for_simdgroup(int) { __syncwarp(__activemask()); }
#else
inline uint sum_of_lanes(uint word, uint end, int line) {
    const Meeting &meeting = meet_simdgroup(word, line);
    uint sum = 0;
    for (uint other = 0; other < end; other++)
        if (meeting.mask >> other & 1) sum += meeting.words[other];
    return sum;
}

inline uint word_of_lane(uint word, uint lane, int line) {
    return meet_simdgroup(word, line).words[lane % 32];
}

inline void wait_for_simdgroup(int line) { meet_simdgroup(0, line); }
#endif

}

namespace metal {

enum class mem_flags { mem_none, mem_device, mem_threadgroup, mem_texture = 4 };
constexpr mem_flags operator|(mem_flags p, mem_flags q) { return mem_flags(int(p) | int(q)); }

inline void threadgroup_barrier(mem_flags) { msl::wait_for_threadgroup(); }
inline void simdgroup_barrier(mem_flags, int line = MSL_CALLER_LINE) {
    msl::wait_for_simdgroup(line);
}

// Sums take integers only: MSL does not say in which order floats are added.
template <integer T> requires(sizeof(T) <= 4)
inline T simd_prefix_inclusive_sum(T x, int line = MSL_CALLER_LINE) {
    return msl::sum_of_lanes(x, msl::thread_index_in_simdgroup() + 1, line);
}

template <integer T> requires(sizeof(T) <= 4)
inline T simd_prefix_exclusive_sum(T x, int line = MSL_CALLER_LINE) {
    return msl::sum_of_lanes(x, msl::thread_index_in_simdgroup(), line);
}

template <integer T> requires(sizeof(T) <= 4) inline T simd_sum(T x, int line = MSL_CALLER_LINE) {
    return msl::sum_of_lanes(x, 32, line);
}

template <class T> inline T simd_shuffle(T x, ushort lane, int line = MSL_CALLER_LINE) {
    return as_type<T>(msl::word_of_lane(as_type<uint>(x), lane, line));
}

template <class T> inline T simd_broadcast(T x, ushort lane, int line = MSL_CALLER_LINE) {
    return simd_shuffle(x, lane, line);
}

}
