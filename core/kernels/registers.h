/* One register's worth of numbers, at any address, with the compiler's vector arithmetic. Unlike
 * __m256i, these let gcc keep a running sum in place. */
#pragma once

#include <stdint.h>

#ifdef __AVX2__
#define REGISTER __attribute__((vector_size(32), aligned(1), may_alias))
#else
#define REGISTER __attribute__((vector_size(16), aligned(1), may_alias))
#endif

typedef uint8_t bytes REGISTER;
typedef uint16_t shorts REGISTER;
typedef int16_t signed_shorts REGISTER;
typedef uint32_t ints REGISTER;
