#pragma once

// Highway's set-up. A source file that includes <hwy/foreach_target.h> after this is compiled once
// for each Isa. The context picks among them, so Highway's own dispatch and library go unused.
#ifdef __x86_64__
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
// Its assertions call that library, and would be on in unoptimised and sanitised builds.
#define HWY_IS_DEBUG_BUILD 0

#include <hwy/detect_targets.h>

#include "phi/backends/cpu_context.h"

#if HWY_TARGETS & HWY_AVX2
#define PHI_FOR_AVX2(function) N_AVX2::function
#else
#define PHI_FOR_AVX2(function) HWY_STATIC_DISPATCH(function)
#endif
#if HWY_TARGETS & HWY_AVX3
#define PHI_FOR_AVX512(function) N_AVX3::function
#else
#define PHI_FOR_AVX512(function) PHI_FOR_AVX2(function)
#endif

// The version of `function` for an Isa.
#define PHI_FOR_ISA(isa, function)                          \
  ((isa) == ::phi::Isa::kAvx512 ? &PHI_FOR_AVX512(function) \
   : (isa) == ::phi::Isa::kAvx2 ? &PHI_FOR_AVX2(function)   \
                                : &HWY_STATIC_DISPATCH(function))
