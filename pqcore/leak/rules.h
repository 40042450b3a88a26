/* Which bits of a base instruction's result are secret. For a branch, the result is its condition.
 *
 * No rule looks at the value of a secret bit. That is why a leak is found whatever the input is. */

/* decoding.py has them in the same order. */
enum rule { ADD, SUB, AND, OR, XOR, SLL, SRL, SRA, SLT, SLTU, EQUAL, CONSTANT };

/* The word's value if every secret bit were 0, and if every one were 1. */
static uint32_t least(struct word x) { return x.value & ~x.secret; }
static uint32_t most(struct word x) { return x.value | x.secret; }

static uint32_t is_less_secret(struct word a, struct word b)
{
    return (least(a) < most(b)) != (most(a) < least(b));
}

static uint32_t secret_bits(enum rule rule, struct word a, struct word b)
{
    const uint32_t either = a.secret | b.secret, distance = b.value % 32;
    if (rule >= SLL && rule <= SRA && b.secret % 32)
        return UINT32_MAX;
    switch (rule) {
    case ADD: /* a carry is secret if it differs between the least sum and the greatest */
        return either | ((least(a) + least(b)) ^ (most(a) + most(b)));
    case SUB:
        return either | ((least(a) - most(b)) ^ (most(a) - least(b)));
    case AND: /* a public 0 hides the other bit */
        return either & most(a) & most(b);
    case OR: /* and here a public 1 does */
        return either & ~least(a) & ~least(b);
    case XOR:
        return either;
    case SLL:
        return a.secret << distance;
    case SRL:
        return a.secret >> distance;
    case SRA:
        return (uint32_t)((int32_t)a.secret >> distance);
    case SLT:
        a.value ^= 1u << 31, b.value ^= 1u << 31;
        return is_less_secret(a, b);
    case SLTU:
        return is_less_secret(a, b);
    case EQUAL: /* public bits that differ settle it */
        return either && !((a.value ^ b.value) & ~either);
    default: /* such as x - x */
        return 0;
    }
}
