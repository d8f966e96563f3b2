// The memory that a kernel indexes by itself: its buffers and its threadgroup variables.
//
// All of it lies in one arena, so that a single comparison tells it from a thread's own memory.
// Each region has a margin on both sides, in which an overrun is noticed and does no harm.

namespace {

constexpr size_t margin_bytes = 1 << 20, arena_bytes = 1 << 30;

struct ByteHistory;

struct Region {
    // What a message calls it, such as "tile" or "[[buffer(1)]]".
    char name[96];
    char *start;
    size_t bytes;
    // If it was declared as an array, the distance between elements in each dimension, then a 0.
    const size_t *strides;
    // The accesses to each byte of threadgroup memory. Buffers have none.
    ByteHistory *history;
};

char *arena;
size_t arena_used;
// The region to which each margin-sized piece of the arena belongs.
Region *owners[arena_bytes / margin_bytes];

// Address space in which any access faults.
char *reserve(size_t bytes) {
    void *range = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (range == MAP_FAILED) fail("mmap");
    return static_cast<char *>(range);
}

// Puts `file` at `start`, or zeros if `file` is -1.
char *map(char *start, size_t bytes, int file) {
    int flags = MAP_FIXED | (file < 0 ? MAP_PRIVATE | MAP_ANON : MAP_SHARED);
    if (mmap(start, bytes, PROT_READ | PROT_WRITE, flags, file, 0) == MAP_FAILED) fail("mmap");
    return start;
}

// Memory outside the arena, between two fences that fault.
char *fenced(size_t bytes, int file) {
    return map(reserve(bytes + 2 * margin_bytes) + margin_bytes, bytes, file);
}

Region &add_region(const char *name, size_t bytes, int file) {
    if (!arena) arena = reserve(arena_bytes);
    size_t span = ((bytes + margin_bytes - 1) / margin_bytes + 2) * margin_bytes;
    if (span > arena_bytes - arena_used) stop("needs more than the host device's 1 GiB of buffers");
    Region &region = *static_cast<Region *>(zeroed(sizeof(Region)));
    snprintf(region.name, sizeof region.name, "%s", name);
    region.start = map(arena + arena_used, span, -1) + margin_bytes;
    region.bytes = bytes;
    if (file >= 0) map(region.start, bytes, file);
    for (size_t end = arena_used + span; arena_used < end; arena_used += margin_bytes)
        owners[arena_used / margin_bytes] = &region;
    return region;
}

// Prints the element that holds byte `offset`, such as "tile[3][17]".
void print_element(const Region &region, size_t offset) {
    const size_t *stride = region.strides;
    size_t element_bytes = region.bytes, within = offset;
    for (; stride && *stride; stride++) within %= element_bytes = *stride;
    // The largest vector has 16 bytes. Anything larger is a struct, whose members are unknown here.
    if (element_bytes > 16) printf("byte %zu of ", within);
    printf("%s", region.name);
    for (stride = region.strides; stride && *stride; offset %= *stride++)
        printf("[%zu]", offset / *stride);
}

}
