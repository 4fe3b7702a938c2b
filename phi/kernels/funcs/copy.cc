#include "phi/kernels/funcs/copy.h"

#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "phi/kernels/funcs/copy_backend.h"
#include "phi/kernels/funcs/routing.h"
#include "phi/kernels/funcs/word.h"

namespace phi::inline v1::funcs {

template <typename Context>
void Copy(const Context& context, const TensorView& destination, const TensorView& source) {
  if (destination.numel() > 0) RunCopy(context, CopyJob(destination, source));
}

template <typename Context>
void CopyIntoZeros(const Context& context, const TensorView& whole, const TensorView& part,
                   const TensorView& source, const void* blank) {
  if (part.numel() == whole.numel()) return Copy(context, part, source);
  const std::optional<ByteSpan> memory = DenseMemoryOf(whole);
  if (!memory || part.numel() == 0) {
    blank != nullptr ? Fill(context, whole, blank) : Zero(context, whole);
    return Copy(context, part, source);
  }
  CopyJob job(part, source);
  job.zeroed = *memory;
  if (blank != nullptr) job.blank = Repeated(blank, whole.width);
  RunCopy(context, job);
}

template <typename Context>
void Fill(const Context& context, const TensorView& destination, const void* element) {
  if (destination.numel() > 0) RunFill(context, destination, element);
}

template <typename Context>
void Zero(const Context& context, const TensorView& destination) {
  static constexpr std::array<std::byte, kMaxWordBytes> kZero = {};
  if (destination.numel() == 0) return;
  if (const auto memory = DenseMemoryOf(destination)) return ZeroBytes(context, *memory);
  RunFill(context, destination, kZero.data());
}

template <typename Context>
void CopyEntries(const Context& context, std::span<const EntryCopy> copies) {
  const Routing routing(context.route_probe());
  std::map<std::pair<int, int>, std::vector<EigenSlice>> batches;
  constexpr int kHeldJobs = 64;
  std::vector<CopyJob> others;
  for (const auto [destination, source] : copies) {
    if (destination->numel() == 0) continue;
    std::optional<EigenSlice> entry;
    if (routing.Wants(copy_route::kEigenBatch, true) &&
        (source != nullptr || destination->is_contiguous())) {
      entry =
          AsBatchEntry(context, CopyJob(*destination, source != nullptr ? *source : *destination));
    }
    if (!entry) {
      if (source == nullptr) Zero(context, *destination);
      if (source != nullptr) others.emplace_back(*destination, *source);
      if (std::ssize(others) == kHeldJobs) RunCopies(context, std::exchange(others, {}));
      continue;
    }
    if (source == nullptr) {
      entry->dense = nullptr;
      entry->scatters = true;
    }
    batches[{entry->word, entry->rank}].push_back(*entry);
  }
  RunCopies(context, others);
  for (const auto& [word_and_rank, entries] : batches) {
    routing.Record(copy_route::kEigenBatch, word_and_rank.second);
    RunEigen(context, entries);
  }
}

std::vector<std::byte> Encode(std::span<const Scalar> values, DataType dtype) {
  std::vector<std::byte> elements(values.size() * SizeOf(dtype));
  VisitDataType(dtype, [&]<typename T>(std::type_identity<T>) {
    for (size_t i = 0; i < values.size(); ++i) {
      const T element = values[i].to<T>();
      std::memcpy(&elements[i * sizeof(T)], &element, sizeof(T));
    }
  });
  return elements;
}

#define PHI_INSTANTIATE_COPY(Context)                                               \
  template void Copy(const Context&, const TensorView&, const TensorView&);         \
  template void CopyIntoZeros(const Context&, const TensorView&, const TensorView&, \
                              const TensorView&, const void*);                      \
  template void Fill(const Context&, const TensorView&, const void*);               \
  template void Zero(const Context&, const TensorView&);                            \
  template void CopyEntries(const Context&, std::span<const EntryCopy>)

PHI_INSTANTIATE_COPY(CPUContext);
#ifdef PHI_WITH_CUDA
PHI_INSTANTIATE_COPY(GPUContext);
#endif

}  // namespace phi::inline v1::funcs
