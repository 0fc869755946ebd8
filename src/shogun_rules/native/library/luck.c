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

#ifdef __x86_64__
#include <cpuid.h>

static bool has_sha_instructions;

/* As `sha256_of_block`, several times as fast. The instructions keep the eight words as ABEF and CDGH. */
__attribute__((target("sha,sse4.1"))) static uint64_t sha256_by_instructions(const uint32_t *words) {
    typedef int Lanes __attribute__((vector_size(16)));
    typedef unsigned Sums __attribute__((vector_size(16), aligned(4)));
    const uint32_t *h = sha_start;
    Lanes abef = (Lanes)(Sums){h[5], h[4], h[1], h[0]}, cdgh = (Lanes)(Sums){h[7], h[6], h[3], h[2]};
    Sums w[4];
    memcpy(w, words, sizeof w);
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++) {
        Sums *now = &w[i & 3], before = w[(i + 2) & 3], latest = w[(i + 3) & 3];
        if (i >= 4) {
            Sums partial = (Sums)__builtin_ia32_sha256msg1((Lanes)*now, (Lanes)w[(i + 1) & 3]);
            partial += (Sums){before[1], before[2], before[3], latest[0]};
            *now = (Sums)__builtin_ia32_sha256msg2((Lanes)partial, (Lanes)latest);
        }
        Sums sums = *now + *(const Sums *)(sha_rounds + 4 * i);
        cdgh = __builtin_ia32_sha256rnds2(cdgh, abef, (Lanes)sums);
        abef = __builtin_ia32_sha256rnds2(abef, cdgh, (Lanes)(Sums){sums[2], sums[3], 0, 0});
    }
    return (uint64_t)((uint32_t)abef[3] + h[0]) << 32 | (uint32_t)((uint32_t)abef[2] + h[1]);
}
#endif

__attribute__((constructor)) static void prepare_sha(void) {
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) /* So that the tests run the plain code too. */
    unsigned a, b, c, d;
    has_sha_instructions = __get_cpuid_count(7, 0, &a, &b, &c, &d) && b >> 29 & 1;
#endif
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
#ifdef __x86_64__
    if (has_sha_instructions) return sha256_by_instructions(w);
#endif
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
