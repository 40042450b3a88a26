/* Runs on soc.v with none of pqcore's runtime. Prints each trap's cause, then the results. */
#include <pqcore/ntt.h>
#include <pqcore_isa.h>

#define DEVICE ((volatile uint32_t *)0x40000000)
#define NOWHERE 0x50000000
#define READ_CSR(name) ({ uint32_t v; __asm__ volatile("csrr %0, " #name : "=r"(v)); v; })
#define WRITE_CSR(name, v) __asm__ volatile("csrw " #name ", %0" : : "r"(v) : "memory")

enum { PRINT, IRQ, FINISH };
enum { FETCH_FAULT = 1, SOFTWARE = 3, TIMER = 7, EXTERNAL = 11 };

__asm__(".section .start, \"ax\"\n.globl _start\n_start: li sp, 0x20010000\nj main\n.text");

static volatile uint32_t ticks;
static int32_t w[MLDSA_N];
static _Alignas(4) int16_t f[MLKEM_N];

__attribute__((interrupt)) static void trap(void)
{
    uint32_t cause = READ_CSR(mcause);
    if (cause == (1u << 31 | TIMER))
        ticks++;
    else
        DEVICE[PRINT] = cause;

    if (cause >> 31) {
        DEVICE[IRQ] = 0;
    } else {
        DEVICE[PRINT] = READ_CSR(mtval);
        WRITE_CSR(mepc, cause == FETCH_FAULT ? READ_CSR(mscratch) : READ_CSR(mepc) + 4);
    }
}

static void raise_interrupt(uint32_t line)
{
    DEVICE[IRQ] = line;
    while (READ_CSR(mip) & READ_CSR(mie)) {
    }
}

int main(void)
{
    WRITE_CSR(mtvec, trap);
    (void)*(volatile uint32_t *)NOWHERE;
    *(volatile uint8_t *)(NOWHERE + 1) = 0;
    __asm__ volatile("la t0, 1f; csrw mscratch, t0; jr %0; 1:" : : "r"(NOWHERE) : "t0");

    WRITE_CSR(mie, 1 << SOFTWARE | 1 << EXTERNAL);
    WRITE_CSR(mstatus, 8);
    raise_interrupt(1);
    raise_interrupt(4);

    for (uint32_t i = 0; i < MLDSA_N; i++) {
        w[i] = (int32_t)pq_mod_mul_dil(i * i, 1234567);
        f[i] = (int16_t)pq_mod_mul_kyb(i, 1234);
    }
    ticks = 0;
    WRITE_CSR(mie, 1 << TIMER);
    mldsa_ntt(w);
    mlkem_ntt(f);
    WRITE_CSR(mie, 0);
    mldsa_reduce(w);
    mlkem_reduce(f);

    DEVICE[PRINT] = ticks;
    for (int i = 0; i < MLDSA_N; i++)
        DEVICE[PRINT] = (uint32_t)w[i];
    for (int i = 0; i < MLKEM_N; i++)
        DEVICE[PRINT] = (uint32_t)f[i];
    DEVICE[FINISH] = 0;
    for (;;) {
    }
}
