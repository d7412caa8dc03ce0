// LLVM cannot select libclc's native functions for NVIDIA's GPUs. These use the instructions that are meant.
#define CLINIC_DEFINE static inline __attribute__((overloadable, always_inline, nodebug))
#define CLINIC_NATIVE(f, scalar)                                                      \
    CLINIC_DEFINE float f(float x) { return scalar; }                                 \
    CLINIC_DEFINE float2 f(float2 x) { return (float2)(f(x.x), f(x.y)); }             \
    CLINIC_DEFINE float3 f(float3 x) { return (float3)(f(x.xy), f(x.z)); }            \
    CLINIC_DEFINE float4 f(float4 x) { return (float4)(f(x.lo), f(x.hi)); }           \
    CLINIC_DEFINE float8 f(float8 x) { return (float8)(f(x.lo), f(x.hi)); }           \
    CLINIC_DEFINE float16 f(float16 x) { return (float16)(f(x.lo), f(x.hi)); }

#define native_sin __clinic_sin
#define native_cos __clinic_cos
#define native_tan __clinic_tan
#define native_exp2 __clinic_exp2
#define native_exp __clinic_exp
#define native_exp10 __clinic_exp10
#define native_log2 __clinic_log2
#define native_log __clinic_log
#define native_log10 __clinic_log10
#define native_powr(x, y) native_exp2(native_log2(x) * (y))

CLINIC_NATIVE(native_sin, __nvvm_sin_approx_f(x))
CLINIC_NATIVE(native_cos, __nvvm_cos_approx_f(x))
CLINIC_NATIVE(native_tan, native_sin(x) / native_cos(x))
CLINIC_NATIVE(native_exp2, __nvvm_ex2_approx_f(x))
CLINIC_NATIVE(native_exp, native_exp2(x * M_LOG2E_F))
CLINIC_NATIVE(native_exp10, native_exp2(x * (M_LN10_F / M_LN2_F)))
CLINIC_NATIVE(native_log2, __nvvm_lg2_approx_f(x))
CLINIC_NATIVE(native_log, native_log2(x) * M_LN2_F)
CLINIC_NATIVE(native_log10, native_log2(x) * (M_LN2_F / M_LN10_F))
#undef CLINIC_NATIVE
#undef CLINIC_DEFINE
