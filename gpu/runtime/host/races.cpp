// Finds races on threadgroup memory, and reads of bytes that nothing has written.
//
// Two accesses to one byte race if they come from different threads, one of them writes, and no
// barrier orders them. That does not depend on the order in which the threads happened to run.
// docs/internals/host-device.md has the rules and their reasons.

namespace {

// A clock that ticks at the start of each threadgroup and at each barrier. 0 means never.
using Time = unsigned;
Time now;

struct Access {
    Place place;
    Time time;
    unsigned short thread;
    bool writes;
};

// Three reads stand for all: if any read races with a later write, so does one of these.
struct ByteHistory {
    Access write, read, read_by_other_lane, read_by_other_simdgroup;
};

struct Barrier {
    int line;
    bool fences_threadgroup_memory;
    Time time;
};

Time threadgroup_start;
// The latest barrier that ordered the accesses of the whole threadgroup.
Barrier latest_fence;
// For each thread, the latest barrier of any kind that it has passed.
Barrier latest_barrier[max_threads];
// For each thread and each lane of its simdgroup, the time before which simdgroup barriers have
// ordered that lane's accesses.
Time ordered_before[max_threads][64];

unsigned simdgroup_of(unsigned thread) { return thread / msl::running.lanes; }

void begin_threadgroup() {
    threadgroup_start = ++now;
    latest_fence = {0, true, now};
}

void pass_threadgroup_barrier(Barrier barrier, unsigned threads) {
    barrier.time = ++now;
    if (barrier.fences_threadgroup_memory) latest_fence = barrier;
    else for (unsigned thread = 0; thread < threads; thread++) latest_barrier[thread] = barrier;
}

// `mask` has the lanes that met, in the simdgroup whose lane 0 is the thread `first`.
void pass_simdgroup_barrier(Barrier barrier, unsigned first, unsigned long long mask) {
    barrier.time = ++now;
    unsigned lanes = msl::running.lanes;
    Time joined[64] = {};
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (!(mask >> lane & 1)) continue;
        latest_barrier[first + lane] = barrier;
        joined[lane] = now;
        for (unsigned other = 0; other < lanes; other++)
            if (Time known = ordered_before[first + lane][other]; known > joined[other])
                joined[other] = known;
    }
    for (unsigned lane = 0; lane < lanes && barrier.fences_threadgroup_memory; lane++)
        if (mask >> lane & 1) memcpy(ordered_before[first + lane], joined, sizeof joined);
}

// Whether nothing orders `earlier` before what the running thread does now.
bool is_unordered(const Access &earlier) {
    if (earlier.time < latest_fence.time || earlier.thread == current_thread) return false;
    return simdgroup_of(earlier.thread) != simdgroup_of(current_thread)
        || earlier.time >= ordered_before[current_thread][earlier.thread % msl::running.lanes];
}

void print_access(const Access &access) {
    printf("%s at ", access.writes ? "written" : "read");
    print_place(access.place);
    printf(" by ");
    print_thread(access.thread);
}

void report_race(const Region &region, size_t offset, const Access &earlier, const Access &later) {
    static bool reported;
    if (reported) return;
    reported = true;
    printf("RACE ");
    print_element(region, offset);
    printf(" is ");
    print_access(earlier);
    printf(" and ");
    print_access(later);
    print_threadgroup();
    Barrier between = latest_barrier[later.thread];
    if (between.time <= earlier.time) between = latest_barrier[earlier.thread];
    if (between.time <= earlier.time) {
        printf(", with no barrier between them");
        if (latest_fence.line) printf("; both follow the barrier at line %d", latest_fence.line);
    } else if (!between.fences_threadgroup_memory) {
        printf("; the barrier at line %d lacks mem_flags::mem_threadgroup", between.line);
    } else {
        printf("; the simdgroup barrier at line %d does not join these two threads", between.line);
    }
    printf("\n");
}

// Threads may store the same value to one byte. A write is announced before it happens, so a write
// over another thread's is judged later, but before any other thread runs.
struct Overwrite {
    const Region *region;
    size_t offset;
    char old_value;
    Access earlier, later;
};

constexpr unsigned max_overwrites = 1024;
Overwrite overwrites[max_overwrites];
unsigned overwrite_count;

void judge_overwrites() {
    for (unsigned i = 0; i < overwrite_count; i++) {
        const Overwrite &it = overwrites[i];
        if (it.region->start[it.offset] != it.old_value)
            report_race(*it.region, it.offset, it.earlier, it.later);
    }
    overwrite_count = 0;
}

// The places that have read an unwritten byte, in order of discovery. Such a read gives 0, but
// `poison` at the first `poisoned_places` of them, so that another run shows whether it matters.
constexpr unsigned max_unwritten_reads = 256;
Place unwritten_reads[max_unwritten_reads];
unsigned unwritten_read_count, poisoned_places;
char poison;

char read_unwritten(const Region &region, size_t offset) {
    auto is_here = [](Place place) {
        return place.call == current_place.call && place.code == current_place.code;
    };
    unsigned index = 0;
    while (index < unwritten_read_count && !is_here(unwritten_reads[index])) index++;
    if (index == unwritten_read_count && index < max_unwritten_reads) {
        unwritten_reads[unwritten_read_count++] = current_place;
        printf("UNINIT the output depends on ");
        print_element(region, offset);
        printf(", which nothing has written when it is read");
        print_current_access();
    }
    return index < poisoned_places || poisoned_places == max_unwritten_reads ? poison : 0;
}

void track_read(const Region &region, size_t offset, const Access &access) {
    ByteHistory &byte = region.history[offset];
    if (byte.write.time < threadgroup_start) region.start[offset] = read_unwritten(region, offset);
    if (is_unordered(byte.write)) report_race(region, offset, byte.write, access);
    if (byte.read.thread != access.thread) {
        bool is_neighbour = simdgroup_of(byte.read.thread) == simdgroup_of(access.thread);
        (is_neighbour ? byte.read_by_other_lane : byte.read_by_other_simdgroup) = byte.read;
    }
    byte.read = access;
}

void track_write(const Region &region, size_t offset, const Access &access) {
    ByteHistory &byte = region.history[offset];
    const Access *reads[] = {&byte.read_by_other_simdgroup, &byte.read_by_other_lane, &byte.read};
    for (const Access *read : reads)
        if (is_unordered(*read)) report_race(region, offset, *read, access);
    if (is_unordered(byte.write) && overwrite_count < max_overwrites)
        overwrites[overwrite_count++] = {&region, offset, region.start[offset], byte.write, access};
    byte.write = access;
}

void track(const Region &region, size_t offset, size_t bytes, bool writes) {
    if (overwrite_count > max_overwrites / 2 && writes) judge_overwrites();
    Access access = {current_place, now, static_cast<unsigned short>(current_thread), writes};
    for (size_t end = offset + bytes; offset < end; offset++)
        writes ? track_write(region, offset, access) : track_read(region, offset, access);
}

Region &add_threadgroup_region(const char *name, size_t bytes) {
    Region &region = add_region(name, bytes, -1);
    region.history = static_cast<ByteHistory *>(zeroed(bytes * sizeof(ByteHistory)));
    return region;
}

}

void *msl::allocate_threadgroup_variable(const char *name, size_t bytes, const size_t *strides) {
    Region &region = add_threadgroup_region(name, bytes);
    region.strides = strides;
    return region.start;
}
