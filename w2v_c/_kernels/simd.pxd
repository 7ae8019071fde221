# Cython takes `vec` and `quad` for floats, which lets it emit +, -, * and / on them.
cdef extern from "simd.h" nogil:
    enum:
        LANES
        REGISTERS

    ctypedef float vec
    vec vec_splat(float x)
    vec vec_load(const float* source)
    vec vec_in_register(vec value)
    void vec_store(float* target, vec value)
    vec vec_load_first(const float* source, int count)
    void vec_store_first(float* target, vec value, int count)
    vec vec_abs(vec value)
    vec vec_times_sign(vec value, vec sign)
    vec vec_add_pairs(vec a, vec b)
    vec vec_add_quads(vec a, vec b)

    ctypedef float quad
    quad quad_of(float a, float b, float c, float d)
    quad quad_splat(float x)
    quad quad_load(const float* source)
    void quad_store(float* target, quad value)
    quad quad_abs(quad value)
    quad quad_where_less(quad a, quad b, quad value)
