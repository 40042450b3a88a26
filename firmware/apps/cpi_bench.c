/* Cycles and instructions of ordinary compiled C. Each line is printed only if its result is right.
 * The input and the checksums come from pqcore/bench/cpi.py. */
#include <pqcore.h>

#define NOINLINE __attribute__((noinline))

static uint32_t numbers[COUNT];
static const char text[] = TEXT;
static uint32_t crc_table[256];

static NOINLINE uint32_t insertion_sort(void)
{
    for (int i = 1; i < COUNT; i++) {
        uint32_t value = numbers[i];
        int j = i;
        for (; j > 0 && numbers[j - 1] > value; j--)
            numbers[j] = numbers[j - 1];
        numbers[j] = value;
    }
    return 0;
}

static void sort_range(int low, int high)
{
    while (low < high) {
        uint32_t pivot = numbers[(low + high) / 2];
        int i = low, j = high;
        while (i <= j) {
            while (numbers[i] < pivot)
                i++;
            while (numbers[j] > pivot)
                j--;
            if (i <= j) {
                uint32_t swapped = numbers[i];
                numbers[i++] = numbers[j];
                numbers[j--] = swapped;
            }
        }
        sort_range(low, j);
        low = i;
    }
}

static NOINLINE uint32_t quicksort(void)
{
    sort_range(0, COUNT - 1);
    return 0;
}

static uint32_t crc_of_byte(uint32_t crc)
{
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    return crc;
}

static NOINLINE uint32_t crc32_bitwise(void)
{
    uint32_t crc = ~0u;
    for (const char *c = text; *c; c++)
        crc = crc_of_byte(crc ^ (uint8_t)*c);
    return ~crc;
}

static NOINLINE uint32_t crc32_table(void)
{
    uint32_t crc = ~0u;
    for (const char *c = text; *c; c++)
        crc = crc >> 8 ^ crc_table[(uint8_t)(crc ^ (uint8_t)*c)];
    return ~crc;
}

/* Splits text into words and numbers. It gives the sum of the numbers, and 2^20 for each word. */
static NOINLINE uint32_t state_machine(void)
{
    enum { BETWEEN, WORD, NUMBER } state = BETWEEN;
    uint32_t total = 0, number = 0;
    for (const char *at = text; *at; at++) {
        char c = *at;
        int is_digit = c >= '0' && c <= '9', is_letter = c >= 'a' && c <= 'z';
        switch (state) {
        case BETWEEN:
            if (is_digit)
                state = NUMBER, number = (uint32_t)(c - '0');
            else if (is_letter)
                state = WORD, total += 1 << 20;
            break;
        case WORD:
            if (!is_digit && !is_letter)
                state = BETWEEN;
            break;
        case NUMBER:
            if (is_digit)
                number = 10 * number + (uint32_t)(c - '0');
            else
                state = BETWEEN, total += number;
            break;
        }
    }
    return total;
}

typedef struct node {
    struct node *next;
    uint32_t key;
} node;

/* Inserts each number into a sorted list, and then writes the list back. */
static NOINLINE uint32_t linked_list(void)
{
    static node nodes[COUNT];
    node *first = NULL;
    for (int i = 0; i < COUNT; i++) {
        node **link = &first;
        while (*link && (*link)->key < numbers[i])
            link = &(*link)->next;
        nodes[i] = (node){*link, numbers[i]};
        *link = &nodes[i];
    }
    for (uint32_t *out = numbers; first; first = first->next)
        *out++ = first->key;
    return 0;
}

/* The numbers are rows of a matrix A. It gives a hash of the entries of A times its transpose. */
static NOINLINE uint32_t matrix_product(void)
{
    enum { ROWS = COUNT / COLUMNS };
    uint32_t hash = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++) {
            uint32_t entry = 0;
            for (int k = 0; k < COLUMNS; k++)
                entry += numbers[i * COLUMNS + k] * numbers[j * COLUMNS + k];
            hash = hash * MULTIPLIER + entry;
        }
    return hash;
}

static uint32_t instructions(void)
{
    uint32_t count;
    __asm__ volatile("rdinstret %0" : "=r"(count) : : "memory");
    return count;
}

static int measure(const char *name, uint32_t (*work)(void), uint32_t wanted)
{
    for (uint32_t i = 0, state = 1; i < COUNT; i++)
        numbers[i] = state = state * MULTIPLIER + 1;

    uint32_t retired = instructions(), cycles = pq_cycles(), checksum = work();
    cycles = pq_cycles() - cycles, retired = instructions() - retired;

    for (int i = 0; i < COUNT; i++)
        checksum = checksum * MULTIPLIER + numbers[i];
    if (checksum == wanted)
        printf("%-16s%8lu%8lu\r\n", name, (unsigned long)cycles, (unsigned long)retired);
    return checksum != wanted;
}

#define MEASURE(work) measure(#work, work, CHECKSUM_##work)

int main(void)
{
    for (uint32_t byte = 0; byte < 256; byte++)
        crc_table[byte] = crc_of_byte(byte);
    int failures = MEASURE(insertion_sort);
    failures += MEASURE(quicksort);
    failures += MEASURE(crc32_bitwise);
    failures += MEASURE(crc32_table);
    failures += MEASURE(state_machine);
    failures += MEASURE(linked_list);
    return failures + MEASURE(matrix_product);
}
