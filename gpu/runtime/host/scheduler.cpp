// Runs one dispatch of a translated kernel, and prints what it found and how long it took.
//
//     PROGRAM KERNEL GROUPS(x y z) THREADS(x y z) LANES THREADGROUP_BYTES POISONED_PLACES POISON
//             [buffer INDEX FILE | texture INDEX FILE WIDTH HEIGHT LAYERS FORMAT]...
//
// Each GPU thread is a fibre that runs until it ends or has to wait for others. device/host/compiler.rs
// puts bindings.h and the other files of this folder in front of this one.

msl::Running msl::running;

namespace {

constexpr unsigned patience_seconds = 10;
constexpr size_t stack_bytes = 256 << 10;

enum State { ready, at_meeting, at_barrier, ended };

struct Fibre {
    jmp_buf resume;
    char *stack;
    msl::Position position;
    State state;
    Call *call;
    // What it waits at: the line, the word that it brings to a meeting, and the kind of barrier.
    int line;
    unsigned word;
    bool is_at_simdgroup_barrier, fences_threadgroup_memory;
};

Fibre fibres[max_threads], *current;
Call outermost_call;
jmp_buf scheduler;
msl::Meeting meeting;
msl::Bindings bindings;
void (*kernel)(const msl::Bindings &);
volatile sig_atomic_t progressed;

// ucontext only makes the stacks: switching with it would cost a system call each time.
__attribute__((noinline)) void suspend(State state) {
    current->state = state;
    if (!_setjmp(current->resume)) _longjmp(scheduler, 1);
}

__attribute__((noinline)) void resume(Fibre &fibre) {
    current = &fibre;
    current_thread = &fibre - fibres;
    current_place.call = fibre.call;
    msl::running.thread = fibre.position;
    if (!_setjmp(scheduler)) _longjmp(fibre.resume, 1);
    current->call = current_place.call;
    judge_overwrites();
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
    context.uc_stack.ss_sp = fibre.stack = fenced(stack_bytes, -1);
    context.uc_stack.ss_size = stack_bytes;
    makecontext(&context, live, 0);
    fibre.call = &outermost_call;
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
        const Fibre *member = nullptr;
        for (unsigned i = 0; i < count; i++) {
            if (lane[i].state != at_meeting || lane[i].line != earliest) continue;
            meeting.mask |= 1ull << i;
            meeting.words[i] = lane[i].word;
            lane[i].state = ready;
            member = &lane[i];
        }
        if (member->is_at_simdgroup_barrier)
            pass_simdgroup_barrier({earliest, member->fences_threadgroup_memory}, lane - fibres,
                                   meeting.mask);
    }
}

void report_divergence(const Fibre &one, const Fibre &other) {
    static bool reported;
    if (reported) return;
    reported = true;
    printf("BARRIER ");
    print_thread(&one - fibres);
    printf(" waits at the barrier at line %d, but ", one.line);
    print_thread(&other - fibres);
    print_threadgroup();
    printf(" at the one at line %d; every thread must pass the same barriers\n", other.line);
}

// Lets the threads that wait at a threadgroup barrier go on. It returns false if there are none.
// A thread that has ended holds nobody up, as on Apple's GPUs.
bool release_barrier(unsigned threads) {
    const Fibre *first = nullptr;
    bool fences = true;
    for (Fibre *fibre = fibres; fibre != fibres + threads; fibre++) {
        if (fibre->state != at_barrier) continue;
        if (!first) first = fibre;
        if (fibre->line != first->line) report_divergence(*first, *fibre);
        fences &= fibre->fences_threadgroup_memory;
        fibre->state = ready;
    }
    if (first) pass_threadgroup_barrier({first->line, fences}, threads);
    return first;
}

void run_threadgroup(unsigned threads) {
    unsigned lanes = msl::running.lanes;
    begin_threadgroup();
    for (unsigned i = 0; i < threads; i++) fibres[i].state = ready;
    do {
        for (unsigned first = 0; first < threads; first += lanes)
            run_simdgroup(fibres + first, threads - first < lanes ? threads - first : lanes);
    } while (release_barrier(threads));
    progressed = 1;
}

// The program ends in this handler, and a kernel holds no lock of the C library, so it may print.
void watch(int signal, siginfo_t *details, void *) {
    if (signal == SIGALRM) {
        if (!progressed) stop("was stopped: a threadgroup does not end");
        progressed = 0;
        alarm(patience_seconds);
        return;
    }
    if (signal == SIGFPE) stop("crashed: it divided an integer by zero");
    if (signal == SIGILL || signal == SIGTRAP) stop("crashed: it did something undefined");
    if (uintptr_t(current->stack) - uintptr_t(details->si_addr) <= margin_bytes)
        stop("crashed: it overran its stack");
    if (begin_bounds_report()) {
        printf("an address far outside every buffer and variable is used");
        print_current_access();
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

// Binds the file at `path`. Textures check their own coordinates, so they stay out of the arena.
void *bind_file(bool is_buffer, unsigned index, const char *path) {
    int file = open(path, O_RDWR);
    if (file < 0) fail(path);
    size_t bytes = lseek(file, 0, SEEK_END);
    char name[32];
    snprintf(name, sizeof name, "[[buffer(%u)]]", index);
    return is_buffer ? add_region(name, bytes, file).start : fenced(bytes, file);
}

long long nanoseconds() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

}

void msl::wait_for_threadgroup(bool fences_threadgroup_memory, int line) {
    current->line = line;
    current->fences_threadgroup_memory = fences_threadgroup_memory;
    suspend(at_barrier);
}

void msl::wait_for_simdgroup(bool fences_threadgroup_memory, int line) {
    current->is_at_simdgroup_barrier = true;
    current->fences_threadgroup_memory = fences_threadgroup_memory;
    meet_simdgroup(0, line);
    current->is_at_simdgroup_barrier = false;
}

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
    msl::running.threadgroup_memory = add_threadgroup_region("[[threadgroup(0)]]", number()).start;
    poisoned_places = number();
    poison = char(number());
    while (*++words) {
        bool is_buffer = strcmp(*words, "buffer") == 0;
        unsigned index = number();
        void *memory = bind_file(is_buffer, index, *++words);
        if (is_buffer) bindings.buffers[index] = memory;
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
    printf("NANOSECONDS %lld\n", nanoseconds() - start);
}
