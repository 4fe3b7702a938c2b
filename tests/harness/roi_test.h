#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/harness/kernel_test.h"
#include "tests/harness/roi_reference.h"

namespace phi::test {

class RoiTest : public KernelTest {
 protected:
  // Checks the op and its gradient on every route, for shapes of every kind that the engine tells
  // apart and for drawn ones. Dtypes, layouts and the forms of boxes take turns.
  void ExpectMatchesReference(const std::string& op);
  // The same for boxes of every size, all over a map of many tiles.
  void ExpectMatchesOnALargeMap(const std::string& op);
  void ExpectMatches(const RoiCase& call, DataType dtype, Layout layout);

  // Ordinary, tiny, huge, inverted, and in part or whole outside the first map.
  RoiBox DrawBox(const RoiCase& call);
  // [R, 4] or [R, 5].
  DenseTensor Boxes(const std::vector<std::vector<double>>& rows,
                    DataType dtype = DataType::FLOAT32);
  // 0 to 15, as [1, 1, 4, 4].
  DenseTensor Ramp() { return Make(Array::Iota(DataType::FLOAT32, {1, 1, 4, 4})).tensor(); }

 private:
  struct Operands {
    std::vector<const DenseTensor*> x;
    DenseTensor boxes;
    std::optional<DenseTensor> boxes_num;
    std::optional<DenseTensor> scores;
  };

  void GiveBoxes(const RoiCase& call, Operands* operands);
  // In the registry's order.
  static std::vector<Attribute> AttributesOf(const RoiCase& call);
  static std::vector<KernelContext::Input> InputsOf(const RoiCase& call, const Operands& operands,
                                                    const std::vector<const DenseTensor*>& more);
};

}  // namespace phi::test
