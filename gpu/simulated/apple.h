// Makes the host round and flush as Apple's GPUs are reported to. It goes before the runtime.

// A float times 65535 is exact in a double.
#define MSL_UNORM_TEXEL(unit, top) uint(__builtin_rint(double(unit) * top))

#define MSL_FLUSHED(x) as_type<float>(as_type<uint>(x) & (as_type<uint>(x) & 0x7f800000 ? ~0u : 1u << 31))
#define MSL_FLOAT_LOADED(x) MSL_FLUSHED(x)
#define MSL_FLOAT_STORED(x) MSL_FLUSHED(x)

// The CPU itself flushes subnormal operands and results.
__attribute__((constructor)) static void flush_subnormals() {
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
    __asm__ volatile("msr fpcr, %0" : : "r"(1ul << 24));
#endif
}
