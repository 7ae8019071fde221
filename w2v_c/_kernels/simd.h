/* Vector primitives, as wide as the flags of the including module allow. */
#ifndef W2V_SIMD_H
#define W2V_SIMD_H

#if !defined(__GNUC__) && !defined(__clang__)
#define prefetch(address) ((void)0)
#define prefetch_to_write(address) ((void)0)
#define cpu_has_avx2() 0
#define cpu_has_avx512() 0
#else

#define prefetch(address) __builtin_prefetch(address)
#define prefetch_to_write(address) __builtin_prefetch(address, 1)
#if defined(__x86_64__) && defined(_WIN32)
/* clang-cl does not link the runtime behind __builtin_cpu_supports. Windows lists AVX2 as feature 40. */
__declspec(dllimport) int __stdcall IsProcessorFeaturePresent(unsigned long feature);
#define cpu_has_avx2() (IsProcessorFeaturePresent(40) != 0)
#define cpu_has_avx512() (IsProcessorFeaturePresent(41) != 0)
#elif defined(__x86_64__)
#define cpu_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#define cpu_has_avx512() (__builtin_cpu_supports("avx512f") != 0)
#else
#define cpu_has_avx2() 0
#define cpu_has_avx512() 0
#endif

/* PAIRS and QUADS list the even (o = 0) or odd (o = 1) floats, and groups of four, of two vectors. */
#define PAIR(i, o) i + o, i + 2 + o, LANES + i + o, LANES + i + 2 + o
#define QUAD(i, o) i + 4 * o, i + 4 * o + 1, i + 4 * o + 2, i + 4 * o + 3
#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define REGISTERS 32
#define PAIRS(o) PAIR(0, o), PAIR(4, o), PAIR(8, o), PAIR(12, o)
#define QUADS(o) QUAD(0, o), QUAD(8, o), QUAD(16, o), QUAD(24, o)
#define load_first(p, n) _mm512_maskz_loadu_ps((1u << (n)) - 1, p)
#define store_first(p, v, n) _mm512_mask_storeu_ps(p, (1u << (n)) - 1, v)
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define REGISTERS 16
#define PAIRS(o) PAIR(0, o), PAIR(4, o)
#define QUADS(o) QUAD(0, o), QUAD(8, o)
#define FIRST(n) (__m256i)((bits){0, 1, 2, 3, 4, 5, 6, 7} < (int)(n))
#define load_first(p, n) _mm256_maskload_ps(p, FIRST(n))
/* A masked store is slow on AMD, and the usual sizes leave four floats over. */
#define store_first(p, v, n) n == 4 ? _mm_storeu_ps(p, _mm256_castps256_ps128(v)) : _mm256_maskstore_ps(p, FIRST(n), v)
#else
#define LANES 4
#define REGISTERS 16
#define PAIRS(o) PAIR(0, o)
#define QUADS(o) QUAD(0, o)
#define load_first(p, n) (vec){p[0], n > 1 ? p[1] : 0, n > 2 ? p[2] : 0, n > 3 ? p[3] : 0}
#define store_first(p, v, n) for (int i = 0; i < 4; i++) if (i < n) p[i] = v[i]
#endif

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef float unaligned __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int bits __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (bits){__VA_ARGS__})
#endif
#define PRIMITIVE static inline __attribute__((always_inline, unused))

PRIMITIVE vec vec_splat(float x) { return x - (vec){0}; }
PRIMITIVE vec vec_load(const float* p) { return *(const unaligned*)p; }
#ifdef __x86_64__
/* Keeps the compiler from reading the value from memory again at each use. */
PRIMITIVE vec vec_in_register(vec v) { __asm__("" : "+v"(v)); return v; }
#else
#define vec_in_register(v) (v)
#endif
PRIMITIVE void vec_store(float* p, vec v) { *(unaligned*)p = v; }
PRIMITIVE vec vec_load_first(const float* p, int n) { return load_first(p, n); }
PRIMITIVE void vec_store_first(float* p, vec v, int n) { store_first(p, v, n); }
PRIMITIVE vec vec_abs(vec v) { return (vec)((bits)v & 0x7fffffff); }
PRIMITIVE vec vec_times_sign(vec v, vec sign) { return (vec)((bits)v ^ ((bits)sign & ~0x7fffffff)); }
PRIMITIVE vec vec_add_pairs(vec a, vec b) { return SHUFFLE(a, b, PAIRS(0)) + SHUFFLE(a, b, PAIRS(1)); }
PRIMITIVE vec vec_add_quads(vec a, vec b) { return SHUFFLE(a, b, QUADS(0)) + SHUFFLE(a, b, QUADS(1)); }

PRIMITIVE quad quad_of(float a, float b, float c, float d) { return (quad){a, b, c, d}; }
PRIMITIVE quad quad_splat(float x) { return x - (quad){0}; }
PRIMITIVE quad quad_load(const float* p) { return *(const quad*)p; }
PRIMITIVE void quad_store(float* p, quad q) { *(quad*)p = q; }
PRIMITIVE quad quad_abs(quad q) { return (quad)((__typeof__(q < q))q & 0x7fffffff); }
PRIMITIVE quad quad_where_less(quad a, quad b, quad q) { return (quad)((a < b) & (__typeof__(a < b))q); }

#endif
#endif
