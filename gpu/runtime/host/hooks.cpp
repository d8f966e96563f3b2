// The functions that a kernel calls because it is compiled with ThreadSanitizer's instrumentation
// and with checks of array indices. They take the place of the sanitizers' own libraries.

namespace {

bool has_reported_bounds;

// Starts a BOUNDS line, unless there has been one.
bool begin_bounds_report() {
    if (has_reported_bounds) return false;
    printf("BOUNDS ");
    return has_reported_bounds = true;
}

__attribute__((noinline)) void check_access(const char *address, size_t bytes, bool writes) {
    const Region *region = owners[(address - arena) / margin_bytes];
    if (!region) return;
    size_t offset = address - region->start;
    if (offset <= region->bytes && bytes <= region->bytes - offset) {
        if (region->history) track(*region, offset, bytes, writes);
    } else if (begin_bounds_report()) {
        long long first_outside = offset < region->bytes ? region->bytes : offset;
        printf("byte %lld of %s, which has %zu, is %s", first_outside, region->name, region->bytes,
               writes ? "written" : "read");
        print_current_access();
    }
}

inline void announce(const void *address, size_t bytes, bool writes, void *code) {
    current_place.code = code;
    if (uintptr_t(address) - uintptr_t(arena) < arena_bytes && bytes != 0)
        check_access(static_cast<const char *>(address), bytes, writes);
}

// What the compilers pass to describe an index out of bounds.
struct TypeDescription {
    unsigned short kind;
    // For an integer, twice the logarithm of its width in bits, plus 1 if it is signed.
    unsigned short shape;
    char name[];
};

struct IndexDescription {
    const char *file;
    unsigned line, column;
    const TypeDescription *array, *index;
};

}

#define CALLER __builtin_return_address(0)

#define ACCESS_HOOKS(prefix, bytes) \
    void prefix##read##bytes(void *address) { announce(address, bytes, false, CALLER); } \
    void prefix##write##bytes(void *address) { announce(address, bytes, true, CALLER); }

#define COPY_HOOK(name) \
    void *name(void *to, const void *from, size_t bytes) { \
        announce(from, bytes, false, CALLER); \
        announce(to, bytes, true, CALLER); \
        return memmove(to, from, bytes); \
    }

extern "C" {

void __tsan_init() {}

ACCESS_HOOKS(__tsan_, 1) ACCESS_HOOKS(__tsan_, 2) ACCESS_HOOKS(__tsan_, 4)
ACCESS_HOOKS(__tsan_, 8) ACCESS_HOOKS(__tsan_, 16)
ACCESS_HOOKS(__tsan_unaligned_, 2) ACCESS_HOOKS(__tsan_unaligned_, 4)
ACCESS_HOOKS(__tsan_unaligned_, 8) ACCESS_HOOKS(__tsan_unaligned_, 16)

// GCC announces the copy of a struct as two ranges, and Clang leaves the copying to the hook.
void __tsan_read_range(void *address, size_t bytes) { announce(address, bytes, false, CALLER); }
void __tsan_write_range(void *address, size_t bytes) { announce(address, bytes, true, CALLER); }
COPY_HOOK(__tsan_memcpy) COPY_HOOK(__tsan_memmove)

void *__tsan_memset(void *to, int value, size_t bytes) {
    announce(to, bytes, true, CALLER);
    return memset(to, value, bytes);
}

void __tsan_func_entry(void *return_address) {
    Call *caller = current_place.call;
    // The program's constructors run before any thread.
    if (!caller) return;
    Call *call = caller->first_callee;
    while (call && call->return_address != return_address) call = call->next_sibling;
    if (!call) {
        call = static_cast<Call *>(zeroed(sizeof(Call)));
        *call = {caller, return_address, nullptr, caller->first_callee};
        caller->first_callee = call;
    }
    current_place.call = call;
}

void __tsan_func_exit() {
    if (current_place.call) current_place.call = current_place.call->caller;
}

void __ubsan_handle_out_of_bounds(const IndexDescription *description, uintptr_t index) {
    const char *bracket = strchr(description->array->name, '[');
    long length = bracket ? atol(bracket + 1) : 0;
    // Generated MSL declares a buffer of any length as an array of one element.
    if (length <= 1) return;
    current_place.code = CALLER;
    if (begin_bounds_report()) {
        unsigned shape = description->index->shape, unused_bits = 64 - (1 << shape / 2);
        long long value = shape % 2 ? int64_t(uint64_t(index) << unused_bits) >> unused_bits : index;
        printf("an array of %ld elements is indexed with %lld", length, value);
        print_current_access();
    }
    // The array may be on the thread's stack, which the access would wreck.
    stop("indexed an array out of bounds");
}

}
