// The positions of a thread, threadgroup variables and barriers, and the way into a kernel.

// `threadgroup int name;` is translated to `MSL_SHARED int msl_declared_name; MSL_SHARE(name)`.
// MSL_CALLER is a last parameter that receives the line of the call.
#ifdef __CUDACC_RTC__
#define MSL_SHARED __shared__
#define MSL_SHARE(name) auto &name = msl_declared_##name;
#define MSL_CALLER int line = 0
#define MSL_ENTRY extern "C" __global__ void
#define MSL_BINDINGS const msl::Bindings bindings
extern __shared__ __align__(16) char msl_threadgroup_memory[];
#else
// The declaration only gives the type. The variable lives in memory whose accesses are tracked, and
// since the compiler knows nothing about that memory, it neither drops nor invents accesses to it.
#define MSL_SHARED static
#define MSL_SHARE(name) auto &name = *msl::threadgroup_variable<decltype(msl_declared_##name)>(#name, [] {});
#define MSL_CALLER int line = __builtin_LINE()
#define MSL_BINDINGS const msl::Bindings &bindings

// GCC does not announce the load of a struct that is passed to a call, nor the store of one that a
// call returns. So every call is inlined, whatever its function asks for.
#define MSL_ENTRY __attribute__((flatten)) static void
#define noinline

// Before version 16, Clang leaves copies of structs to the C library, where no hook would see them.
#if defined(__clang__) && defined(__ELF__) && __clang_major__ < 16
__asm__(".set memcpy, __tsan_memcpy\n.set memmove, __tsan_memmove\n.set memset, __tsan_memset");
#endif

namespace msl {

// The distance between the elements in each dimension of an array, and then a 0.
template <class T, size_t... outer> struct Strides {
    static constexpr size_t list[] = {outer..., 0};
};
template <class T, size_t N, size_t... outer>
struct Strides<T[N], outer...> : Strides<T, outer..., sizeof(T)> {};

// Each declaration passes a lambda, whose type gives it an instance of this function to itself.
template <class T, class Unique> inline T *threadgroup_variable(const char *name, Unique) {
    static void *memory;
    if (!memory) memory = allocate_threadgroup_variable(name, sizeof(T), Strides<T>::list);
    return static_cast<T *>(memory);
}

}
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
inline uint threads_per_simdgroup() { return 32; }
inline void *threadgroup_memory() { return msl_threadgroup_memory; }
inline void wait_for_threadgroup(bool, int) { __syncthreads(); }
#else
inline Triple thread_position_in_threadgroup() { return triple(running.thread); }
inline Triple threadgroup_position_in_grid() { return triple(running.group); }
inline Triple threads_per_threadgroup() { return triple(running.group_size); }
inline Triple threadgroups_per_grid() { return triple(running.group_count); }
inline uint threads_per_simdgroup() { return running.lanes; }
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

inline uint thread_execution_width() { return threads_per_simdgroup(); }

inline uint thread_index_in_simdgroup() {
    return thread_index_in_threadgroup() % threads_per_simdgroup();
}

inline uint simdgroup_index_in_threadgroup() {
    return thread_index_in_threadgroup() / threads_per_simdgroup();
}

inline uint simdgroups_per_threadgroup() {
    Triple size = threads_per_threadgroup();
    return (size.x * size.y * size.z - 1) / threads_per_simdgroup() + 1;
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

}

namespace metal {

enum class mem_flags { mem_none, mem_device, mem_threadgroup, mem_texture = 4 };
constexpr mem_flags operator|(mem_flags p, mem_flags q) { return mem_flags(int(p) | int(q)); }

constexpr bool fences_threadgroup_memory(mem_flags flags) {
    return (int(flags) & int(mem_flags::mem_threadgroup)) != 0;
}

inline void threadgroup_barrier(mem_flags flags, MSL_CALLER) {
    msl::wait_for_threadgroup(fences_threadgroup_memory(flags), line);
}

}
