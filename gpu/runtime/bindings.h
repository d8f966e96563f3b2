// What a dispatch hands to a kernel. device/cuda/graph.rs has the same layout in Rust.

namespace msl {

enum Format {
    r8_unorm, r16_unorm, r16_float, r32_float,
    rgba8_unorm, rgba16_unorm, rgba16_float, rgba32_float, rgba32_uint
};

// Layers of tightly packed rows.
struct Image {
    void *texels;
    unsigned width, height, layers, format;
};

struct Bindings {
    void *buffers[8];
    Image textures[2];
};

struct Position {
    unsigned x, y, z;
};

#ifndef __CUDACC_RTC__
// Between a kernel and the program in host/.
struct Running {
    Position thread, group, group_size, group_count;
    unsigned lanes;
    void *threadgroup_memory;
};
extern Running running;

struct Entry {
    const char *name;
    void (*run)(const Bindings &);
};
extern const Entry entries[];

// The lanes of a simdgroup that met at one call, and what each of them brought.
struct Meeting {
    unsigned long long mask;
    unsigned words[64];
};

using size_t = decltype(sizeof 0);

void *allocate_threadgroup_variable(const char *name, size_t bytes, const size_t *strides);
void wait_for_threadgroup(bool fences_threadgroup_memory, int line);
void wait_for_simdgroup(bool fences_threadgroup_memory, int line);
const Meeting &meet_simdgroup(unsigned word, int line);
#endif

}
