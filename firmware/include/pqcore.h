/* The runtime, the cycle counter, benchmarks, the marks for secrets, and this core's intrinsics. */
#ifndef PQCORE_H
#define PQCORE_H

#include <pqcore/marks.h>

#ifdef __ASSEMBLER__
#include <pqcore_isa.inc>
#else

#include <pqcore_isa.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Clock cycles since reset. The compiler moves no memory access or call across it. */
static inline uint32_t pq_cycles(void)
{
    uint32_t cycles;
    __asm__ volatile("rdcycle %0" : "=r"(cycles) : : "memory");
    return cycles;
}

static inline uint64_t pq_cycles64(void)
{
    uint32_t high, low, high_again;
    do {
        __asm__ volatile("rdcycleh %0\n\trdcycle %1\n\trdcycleh %2"
                         : "=r"(high), "=r"(low), "=r"(high_again)
                         :
                         : "memory");
    } while (high != high_again);
    return (uint64_t)high << 32 | low;
}

/* Evaluates an expression once, between two reads of the cycle counter, and reports the difference.
 *
 * The second read takes the expression's value as an operand, so the value must be computed by
 * then. The branch is always taken. The compiler cannot know that, so it cannot count on one
 * PQ_BENCH having done the work of the next. */
#define PQ_BENCH(name, ...)                                                                       \
    __extension__({                                                                               \
        static const char pq_site_ = 0; /* its address tells two of one name apart */             \
        uint32_t pq_taken_;                                                                       \
        __asm__ volatile("li %0, 1" : "=r"(pq_taken_));                                           \
        if (__builtin_expect(pq_taken_, 1)) {                                                     \
            uint32_t pq_start_ = pq_cycles(), pq_stop_;                                           \
            PQ_AUTO_ pq_value_ = PQ_VALUE_OR_ZERO_(((void)0, __VA_ARGS__));                       \
            __asm__ volatile("rdcycle %0"                                                         \
                             : "=r"(pq_stop_)                                                     \
                             : "ri"(PQ_OPERAND_(pq_value_))                                       \
                             : "memory");                                                         \
            pq_bench_report(&pq_site_, name, pq_start_, pq_stop_);                                \
        }                                                                                         \
    })

#ifdef __cplusplus
/* A void expression cannot reach an overloaded comma, so the built-in one gives the zero. */
enum pq_zero_ {};
template <typename T> T operator,(T value, pq_zero_) { return value; }
#define PQ_AUTO_ auto
#define PQ_VALUE_OR_ZERO_(x) (x, pq_zero_())

template <bool is_number> struct pq_operand_ {
    template <typename T> static T of(T &value) { return value; }
};
template <> struct pq_operand_<false> {
    template <typename T> static T *of(T &value) { return &value; }
};
#define PQ_OPERAND_(x) pq_operand_<!__is_class(decltype(x)) && !__is_union(decltype(x))>::of(x)

extern "C"
#else
#define PQ_AUTO_ __auto_type
#define PQ_VALUE_OR_ZERO_(x) \
    __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(x), void), ((void)x, 0), x)

/* Numbers and pointers are in the type classes up to 8. A structure goes by its address. */
#define PQ_OPERAND_(x) __builtin_choose_expr(__builtin_classify_type(x) <= 8, x, &x)
#endif
void pq_bench_report(const void *site, const char *name, uint32_t start, uint32_t stop);

/* From here on, the compiler must assume that each PQ_BENCH reads and changes this variable. */
#define PQ_KEEP(variable) __asm__ volatile("" : : "r"(&(variable)) : "memory")

#endif
#endif
