/* The Reed-Solomon code over the field of AES, with 3 as its generator. The includer gives
 * `times`, which multiplies each of four bytes by another. */
#include "hqc_primitives.h"

enum { ONES = 0x01010101, ORDER = 255 };

static uint32_t times(uint32_t a, uint32_t b);

PQ_INLINE uint32_t doubled(uint32_t x)
{
    return (x & 0x7F * ONES) << 1 ^ pq_opaque(x >> 7 & ONES) * 0x1B;
}

/* x^254, which leaves 0 as it is. */
static uint32_t inverse(uint32_t x)
{
    uint32_t power = x;
    for (int i = 0; i < 6; i++)
        power = times(times(power, power), x);
    return times(power, power);
}

static size_t words_in(size_t bytes) { return (bytes + 3) / 4; }

/* p = Z p + constant. */
static void shift_in(hqc_symbols *p, size_t words, uint32_t constant)
{
    for (size_t i = 0; i < words; i++) {
        const uint32_t word = p->words[i];
        p->words[i] = word << 8 | constant;
        constant = word >> 24;
    }
}

static uint32_t dot(const hqc_symbols *a, const hqc_symbols *b, size_t words)
{
    uint32_t sums = 0;
    for (size_t i = 0; i < words; i++)
        sums ^= times(a->words[i], b->words[i]);
    sums ^= sums >> 16;
    return (sums ^ sums >> 8) & 0xFF;
}

/* At four points, of a polynomial whose coefficients are `stride` apart. */
static uint32_t evaluate(const uint8_t *coefficients, size_t count, size_t stride, uint32_t points)
{
    uint32_t values = 0;
    while (count--)
        values = times(values, points) ^ coefficients[count * stride] * (uint32_t)ONES;
    return values;
}

void hqc_reed_solomon_encode(uint8_t *codeword, const uint8_t *message, size_t length,
                             size_t correctable, const hqc_symbols *generator)
{
    const size_t parity = 2 * correctable, words = words_in(parity);
    hqc_symbols remainder;
    pq_wipe(&remainder, sizeof remainder);
    for (size_t at = length; at--;) {
        const uint32_t quotient = (uint32_t)(message[at] ^ remainder.bytes[parity - 1]) * ONES;
        shift_in(&remainder, words, 0);
        for (size_t i = 0; i < words; i++)
            remainder.words[i] ^= times(generator->words[i], quotient);
    }
    memcpy(codeword, remainder.bytes, parity);
    memcpy(codeword + parity, message, length);
    pq_wipe(&remainder, sizeof remainder);
}

typedef struct {
    hqc_symbols syndromes, locator, evaluator;
    hqc_symbols previous; /* the locator before it last grew, times a power of Z */
    hqc_symbols recent;   /* the syndromes so far, the latest first */
} decoder;

/* Berlekamp and Massey's method. It scales the locator in place of dividing. */
static void find_locator(decoder *d, size_t correctable)
{
    const size_t words = words_in(correctable + 1);
    uint32_t degree = 0, scale = ONES;
    d->locator.bytes[0] = d->previous.bytes[0] = 1;
    for (uint32_t step = 0; step < 2 * correctable; step++) {
        shift_in(&d->recent, words, d->syndromes.bytes[step]);
        shift_in(&d->previous, words, 0);
        const uint32_t error = dot(&d->locator, &d->recent, words);
        const uint32_t grows = pq_mask_if_negative(-error & ~(step - 2 * degree));
        for (size_t i = 0; i < words; i++) {
            const uint32_t old = d->locator.words[i], previous = d->previous.words[i];
            d->locator.words[i] = times(old, scale) ^ times(previous, error * ONES);
            d->previous.words[i] = pq_select(grows, old, previous);
        }
        degree = pq_select(grows, step + 1 - degree, degree);
        scale = pq_select(grows, error * ONES, scale);
    }
}

static void find_evaluator(decoder *d, size_t correctable)
{
    pq_wipe(&d->recent, sizeof d->recent);
    for (size_t i = 0; i < correctable; i++) {
        shift_in(&d->recent, words_in(correctable), d->syndromes.bytes[i]);
        d->evaluator.bytes[i] = (uint8_t)dot(&d->locator, &d->recent, words_in(i + 1));
    }
}

/* Forney's formula at four points, and zero at those that are not roots of the locator. */
static uint32_t errors_at(const decoder *d, size_t correctable, uint32_t points)
{
    const uint32_t squares = times(points, points);
    const uint32_t slopes = evaluate(d->locator.bytes + 1, (correctable + 1) / 2, 2, squares);
    const uint32_t even = evaluate(d->locator.bytes, correctable / 2 + 1, 2, squares);
    const uint32_t values = even ^ times(slopes, points);
    const uint32_t not_zero = (((values & 0x7F * ONES) + 0x7F * ONES) | values) >> 7 & ONES;
    const uint32_t errors = times(evaluate(d->evaluator.bytes, correctable, 1, points), inverse(slopes));
    return errors & ~(pq_opaque(not_zero) * 0xFF);
}

void hqc_reed_solomon_decode(uint8_t *message, const uint8_t *received, size_t length,
                             size_t correctable)
{
    const size_t parity = 2 * correctable;
    uint8_t powers[ORDER];
    for (uint32_t i = 0, power = 1; i < ORDER; i++, power ^= doubled(power))
        powers[i] = (uint8_t)power;

    decoder d;
    pq_wipe(&d, sizeof d);
    memcpy(d.syndromes.bytes, powers + 1, parity);
    for (size_t i = 0; i < words_in(parity); i++)
        d.syndromes.words[i] = evaluate(received, parity + length, 1, d.syndromes.words[i]);
    find_locator(&d, correctable);
    find_evaluator(&d, correctable);

    for (size_t at = parity; at < parity + length; at += 4) {
        uint32_t points = 0;
        for (int i = 0; i < 4; i++)
            points |= (uint32_t)powers[ORDER - at - i] << 8 * i;
        const uint32_t errors = errors_at(&d, correctable, points);
        for (int i = 0; i < 4; i++)
            *message++ = received[at + i] ^ (uint8_t)(errors >> 8 * i);
    }
    pq_wipe(&d, sizeof d);
}
