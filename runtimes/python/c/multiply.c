// Clang calls this to multiply 128-bit numbers, also to check a 64-bit product for overflow. The interpreter's libc
// keeps its own copy hidden.

#include <stdint.h>

enum { HALF = 32, WORD = 64 };

static uint64_t high_word_of_product(uint64_t left, uint64_t right) {
    uint64_t left_low = (uint32_t)left;
    uint64_t right_low = (uint32_t)right;
    // Or else Clang would see what this computes, and call `__multi3` for it.
    volatile uint64_t first = (left >> HALF) * right_low + (left_low * right_low >> HALF);
    uint64_t second = left_low * (right >> HALF) + (uint32_t)first;
    return (left >> HALF) * (right >> HALF) + (first >> HALF) + (second >> HALF);
}

__uint128_t __multi3(__uint128_t left, __uint128_t right) {
    uint64_t left_low = (uint64_t)left;
    uint64_t right_low = (uint64_t)right;
    uint64_t crossed = (uint64_t)(left >> WORD) * right_low + left_low * (uint64_t)(right >> WORD);
    return (__uint128_t)(high_word_of_product(left_low, right_low) + crossed) << WORD | (left_low * right_low);
}
