/* The two generators: SHA-256 for real games, and SplitMix64 for bots and imagined games. */

#define GOLDEN 0x9E3779B97F4A7C15u

typedef struct {
    uint64_t state;
} Luck;

static uint64_t next_bits(Luck *luck) { return mixed(luck->state += GOLDEN); }
static uint64_t next_seed(Luck *luck) { return next_bits(luck) >> 1; }
static double uniform(Luck *luck) { return (double)(int64_t)(next_bits(luck) >> 11) * 0x1p-53; }
static Value below(Luck *luck, Value count) { return (Value)(uniform(luck) * (double)count); }
static Value any_of(Luck *luck, const List *items) { return items->items[below(luck, items->count)]; }

static Luck stream(uint64_t seed, uint64_t number) { return (Luck){mixed(seed + number * GOLDEN)}; }

static void shuffle(Luck *luck, Value *items, Value count) {
    for (Value i = count - 1; i > 0; i--) {
        Value j = below(luck, i + 1), item = items[i];
        items[i] = items[j];
        items[j] = item;
    }
}

/* FIPS 180-4 defines these as the fractions of the square and cube roots of the first primes. */
static uint32_t sha_start[8], sha_rounds[64];

static uint32_t fraction(double root) { return (uint32_t)((root - floor(root)) * 0x1p32); }

__attribute__((constructor)) static void prepare_sha(void) {
    for (int found = 0, number = 2; found < 64; number++) {
        int factor = 2;
        while (number % factor) factor++;
        if (factor < number) continue;
        if (found < 8) sha_start[found] = fraction(sqrt(number));
        sha_rounds[found++] = fraction(cbrt(number));
    }
}

static uint32_t rotated(uint32_t word, int bits) { return word >> bits | word << (32 - bits); }

/* The first 8 bytes of the digest of a text that fits in one block, which is already padded. */
static uint64_t sha256_of_block(const unsigned char *block) {
    uint32_t w[64], v[8];
    for (int i = 0; i < 16; i++, block += 4) w[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int i = 16; i < 64; i++) {
        uint32_t x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + w[i - 7] + (rotated(x, 7) ^ rotated(x, 18) ^ x >> 3) +
               (rotated(y, 17) ^ rotated(y, 19) ^ y >> 10);
    }
    memcpy(v, sha_start, sizeof v);
    /* The eight working words turn by one place each round. Unrolled, that costs nothing. */
#define WORD(n) v[((n) - i) & 7]
#pragma GCC unroll 64
    for (int i = 0; i < 64; i++) {
        uint32_t a = WORD(0), e = WORD(4);
        uint32_t sum = WORD(7) + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) +
                       (WORD(6) ^ (e & (WORD(5) ^ WORD(6)))) + sha_rounds[i] + w[i];
        WORD(3) += sum;
        WORD(7) = sum + (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) + ((a & WORD(1)) | (WORD(2) & (a | WORD(1))));
    }
#undef WORD
    return (uint64_t)(v[0] + sha_start[0]) << 32 | (uint32_t)(v[1] + sha_start[1]);
}

static int write_decimal(unsigned char *text, uint64_t number) {
    int length = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10) length++;
    for (int i = length - 1; i >= 0; i--, number /= 10) text[i] = '0' + number % 10;
    return length;
}

/* The game's next random number. docs/reference/saves.md specifies it. */
static Value game_below(Machine *m, Value count) {
    uint64_t number = (uint64_t)++m->s[DRAWS];
    if (m->progress.imagined) return (Value)((stream(m->progress.seed, number).state >> 32) * (uint64_t)count >> 32);
    unsigned char block[64] = {0};
    int length = write_decimal(block, m->progress.seed);
    block[length++] = ':';
    length += write_decimal(block + length, number);
    block[length] = 0x80;
    block[62] = (unsigned char)(length >> 5);
    block[63] = (unsigned char)(length << 3);
    return (Value)(sha256_of_block(block) % (uint64_t)count);
}
