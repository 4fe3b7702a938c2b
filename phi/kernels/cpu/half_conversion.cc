#include "phi/kernels/cpu/half_conversion.h"

#include "phi/kernels/cpu/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phi/kernels/cpu/half_conversion.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phi::inline v1::cpu::HWY_NAMESPACE {

int64_t ConvertVectors(bool to_halves, float* floats, hwy::float16_t* halves, int64_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<float> wide;
  const hn::Rebind<hwy::float16_t, decltype(wide)> narrow;
  const auto lanes = static_cast<int64_t>(hn::Lanes(wide));
  int64_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    if (to_halves) {
      hn::StoreU(hn::DemoteTo(narrow, hn::LoadU(wide, floats + done)), narrow, halves + done);
    } else {
      hn::StoreU(hn::PromoteTo(wide, hn::LoadU(narrow, halves + done)), wide, floats + done);
    }
  }
  return done;
}

}  // namespace phi::inline v1::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phi::inline v1::cpu {

int64_t ConvertHalves(Isa isa, bool to_halves, float* floats, float16* halves, int64_t count) {
  // Highway's portable conversions truncate, and know no infinity.
  if (isa == Isa::kBaseline) return 0;
  return PHI_FOR_ISA(isa, ConvertVectors)(to_halves, floats,
                                          reinterpret_cast<hwy::float16_t*>(halves), count);
}

}  // namespace phi::inline v1::cpu
#endif
