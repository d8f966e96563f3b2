// Runs one dispatch of a translated kernel, and prints the nanoseconds that it took.
//
//     PROGRAM KERNEL GROUPS(x y z) THREADS(x y z) LANES THREADGROUP_BYTES
//             [buffer INDEX FILE | texture INDEX FILE WIDTH HEIGHT LAYERS FORMAT]...
//
// Each GPU thread is a fibre that runs until it ends or has to wait for others. The order is
// fixed and as far from lockstep as can be, so a missing barrier shows as a wrong result.
// device/host.rs puts bindings.h in front of this file.

// Fortified longjmp refuses to change stacks. The rest asks each libc for ucontext and MAP_ANON.
#undef _FORTIFY_SOURCE
#define _XOPEN_SOURCE 600
#define _DARWIN_C_SOURCE
#define _DEFAULT_SOURCE 1

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

msl::Running msl::running;

namespace {

constexpr unsigned max_threads = 1024, patience_seconds = 10;
constexpr size_t stack_bytes = 256 << 10, guard_bytes = 1 << 20;
// The exit code when the kernel is at fault. device/host.rs knows it.
constexpr int stopped = 3;

enum State { ready, at_meeting, at_barrier, ended };

struct Fibre {
    jmp_buf resume;
    msl::Position position;
    State state;
    unsigned word;
    int line;
};

Fibre fibres[max_threads], *current;
jmp_buf scheduler;
msl::Meeting meeting;
msl::Bindings bindings;
void (*kernel)(const msl::Bindings &);
volatile sig_atomic_t progressed;

// Bound memory, and what a message calls it.
struct Region {
    char name[32];
    char *start;
    size_t bytes;
};

Region regions[16], *regions_end = regions;

[[noreturn]] void fail(const char *what) {
    perror(what);
    exit(1);
}

// Memory between two fences, so that a stray access faults. A file of -1 means none.
void *fenced(size_t bytes, int file) {
    void *range = mmap(nullptr, bytes + 2 * guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (range == MAP_FAILED) fail("mmap");
    char *start = static_cast<char *>(range) + guard_bytes;
    int flags = MAP_FIXED | (file < 0 ? MAP_PRIVATE | MAP_ANON : MAP_SHARED);
    if (bytes && mmap(start, bytes, PROT_READ | PROT_WRITE, flags, file, 0) == MAP_FAILED)
        fail("mmap");
    return start;
}

void *bind(const char *kind, unsigned index, size_t bytes, int file) {
    Region &region = *regions_end++;
    snprintf(region.name, sizeof region.name, "[[%s(%u)]]", kind, index);
    region.bytes = bytes;
    return region.start = static_cast<char *>(fenced(bytes, file));
}

void *bind_file(const char *kind, unsigned index, const char *path) {
    int file = open(path, O_RDWR);
    if (file < 0) fail(path);
    return bind(kind, index, lseek(file, 0, SEEK_END), file);
}

// ucontext only makes the stacks: switching with it would cost a system call each time.
__attribute__((noinline)) void suspend(State state) {
    current->state = state;
    if (!_setjmp(current->resume)) _longjmp(scheduler, 1);
}

__attribute__((noinline)) void resume(Fibre &fibre) {
    current = &fibre;
    msl::running.thread = fibre.position;
    if (!_setjmp(scheduler)) _longjmp(fibre.resume, 1);
}

void live() {
    for (;;) {
        suspend(ended);
        kernel(bindings);
    }
}

__attribute__((noinline)) void create(Fibre &fibre) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = fenced(stack_bytes, -1);
    context.uc_stack.ss_size = stack_bytes;
    makecontext(&context, live, 0);
    current = &fibre;
    if (!_setjmp(scheduler)) setcontext(&context);
}

// Runs a simdgroup until all its lanes have ended or reached a barrier. Where lanes wait at
// different calls, the earliest line goes first, so that the branches of an `if` join after it.
void run_simdgroup(Fibre *lane, unsigned count) {
    for (;;) {
        int earliest = -1;
        for (unsigned i = 0; i < count; i++) {
            if (lane[i].state == ready) resume(lane[i]);
            if (lane[i].state == at_meeting && (earliest < 0 || lane[i].line < earliest))
                earliest = lane[i].line;
        }
        if (earliest < 0) return;
        meeting = {};
        for (unsigned i = 0; i < count; i++) {
            if (lane[i].state != at_meeting || lane[i].line != earliest) continue;
            meeting.mask |= 1ull << i;
            meeting.words[i] = lane[i].word;
            lane[i].state = ready;
        }
    }
}

void run_threadgroup(unsigned threads) {
    unsigned lanes = msl::running.lanes;
    for (State waiting = ended;; waiting = at_barrier) {
        unsigned released = 0;
        for (unsigned i = 0; i < threads; i++)
            if (fibres[i].state == waiting) fibres[i].state = ready, released++;
        if (!released) break;
        for (unsigned first = 0; first < threads; first += lanes)
            run_simdgroup(fibres + first, threads - first < lanes ? threads - first : lanes);
    }
    progressed = 1;
}

// The message continues a sentence that starts with the kernel's name. A kernel holds no lock of
// the C library, so a signal handler may print.
[[noreturn]] void stop(const char *what) {
    msl::Position thread = msl::running.thread, group = msl::running.group;
    fprintf(stderr, "%s, in thread (%u, %u, %u) of threadgroup (%u, %u, %u)\n", what,
            thread.x, thread.y, thread.z, group.x, group.y, group.z);
    _exit(stopped);
}

void watch(int signal, siginfo_t *details, void *) {
    if (signal == SIGALRM) {
        if (!progressed) stop("was stopped: a threadgroup does not end");
        progressed = 0;
        alarm(patience_seconds);
        return;
    }
    if (signal == SIGFPE) stop("crashed: it divided an integer by zero");
    if (signal == SIGILL || signal == SIGTRAP) stop("crashed: it did something undefined");
    for (const Region *region = regions; region != regions_end; region++) {
        long long offset = static_cast<char *>(details->si_addr) - region->start;
        if (size_t(offset + guard_bytes) >= region->bytes + 2 * guard_bytes) continue;
        char what[128];
        snprintf(what, sizeof what, "crashed: it reached byte %lld of %s, which has %zu", offset,
                 region->name, region->bytes);
        stop(what);
    }
    stop("crashed: it reached far outside its buffers");
}

// The handler has a stack of its own, in case a fibre has overrun its stack.
void start_watching() {
    stack_t stack = {};
    stack.ss_sp = fenced(stack_bytes, -1);
    stack.ss_size = stack_bytes;
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_sigaction = watch;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    const int signals[] = {SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
    for (int signal : signals) sigaction(signal, &action, nullptr);
    alarm(patience_seconds);
}

long long nanoseconds() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

}

void msl::wait_for_threadgroup() { suspend(at_barrier); }

const msl::Meeting &msl::meet_simdgroup(unsigned word, int line) {
    current->word = word;
    current->line = line;
    suspend(at_meeting);
    return meeting;
}

int main(int, char **words) {
    auto number = [&] { return unsigned(atol(*++words)); };
    const msl::Entry *entry = msl::entries;
    for (++words; strcmp(entry->name, *words) != 0;) entry++;
    kernel = entry->run;
    msl::Position groups = msl::running.group_count = {number(), number(), number()};
    msl::Position size = msl::running.group_size = {number(), number(), number()};
    msl::running.lanes = number();
    msl::running.threadgroup_memory = bind("threadgroup", 0, number(), -1);
    while (*++words) {
        const char *kind = *words;
        unsigned index = number();
        void *memory = bind_file(kind, index, *++words);
        if (strcmp(kind, "buffer") == 0) bindings.buffers[index] = memory;
        else bindings.textures[index] = {memory, number(), number(), number(), number()};
    }
    start_watching();

    unsigned threads = size.x * size.y * size.z;
    for (unsigned i = 0; i < threads; i++) {
        fibres[i].position = {i % size.x, i / size.x % size.y, i / size.x / size.y};
        create(fibres[i]);
    }
    long long start = nanoseconds();
    msl::Position &group = msl::running.group;
    for (group.z = 0; group.z < groups.z; group.z++)
        for (group.y = 0; group.y < groups.y; group.y++)
            for (group.x = 0; group.x < groups.x; group.x++) run_threadgroup(threads);
    printf("%lld", nanoseconds() - start);
}
