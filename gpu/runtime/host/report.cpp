// What the program tells device/host/launch.rs: lines on standard output, each of which starts with
// a word in capitals. A place in the kernel is printed as the addresses of its call stack in braces,
// innermost first, and device/host/lines.rs turns those into a file and lines.

// Fortified longjmp refuses to change stacks. The rest asks each libc for ucontext and MAP_ANON.
#undef _FORTIFY_SOURCE
#define _XOPEN_SOURCE 600
#define _DARWIN_C_SOURCE
#define _DEFAULT_SOURCE 1

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#else
#include <link.h>
#endif

namespace {

constexpr unsigned max_threads = 1024;

// A node in the tree of all call stacks seen so far, so that one pointer stands for a whole stack.
struct Call {
    Call *caller;
    void *return_address;
    Call *first_callee, *next_sibling;
};

// An instruction of the kernel, and the calls that led to it.
struct Place {
    Call *call;
    void *code;
};

// The running thread's index in its threadgroup, and its latest access to any memory.
unsigned current_thread;
Place current_place;

[[noreturn]] void fail(const char *what) {
    perror(what);
    exit(1);
}

void *zeroed(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    if (!memory) fail("calloc");
    return memory;
}

// How far the loader moved the program from the addresses in its file.
uintptr_t load_offset() {
#ifdef __APPLE__
    return _dyld_get_image_vmaddr_slide(0);
#else
    uintptr_t offset = 0;
    auto take_first = [](dl_phdr_info *program, size_t, void *offset) {
        *static_cast<uintptr_t *>(offset) = program->dlpi_addr;
        return 1;
    };
    dl_iterate_phdr(take_first, &offset);
    return offset;
#endif
}

void print_place(Place place) {
    // A return address points just past its call, which may be on the next line.
    auto in_file = [](void *code) { return size_t(uintptr_t(code) - load_offset() - 1); };
    printf("{0x%zx", in_file(place.code));
    for (Call *call = place.call; call->caller; call = call->caller)
        printf(" 0x%zx", in_file(call->return_address));
    printf("}");
}

void print_thread(unsigned index) {
    msl::Position size = msl::running.group_size;
    if (size.y * size.z == 1) printf("thread %u", index);
    else printf("thread (%u, %u, %u)", index % size.x, index / size.x % size.y, index / size.x / size.y);
}

void print_threadgroup() {
    msl::Position group = msl::running.group;
    printf(" of threadgroup (%u, %u, %u)", group.x, group.y, group.z);
}

// Ends a line with the running thread's place and identity.
void print_current_access() {
    printf(" at ");
    print_place(current_place);
    printf(" by ");
    print_thread(current_thread);
    print_threadgroup();
    printf("\n");
}

// Ends the dispatch early, because the kernel cannot go on. `what` continues a sentence that starts
// with the kernel's name.
[[noreturn]] void stop(const char *what) {
    printf("STOPPED %s, in ", what);
    print_thread(current_thread);
    print_threadgroup();
    printf("\n");
    fflush(stdout);
    _exit(0);
}

}
