#pragma once

#include <optional>
#include <span>

#include "phi/backends/cpu_context.h"
#include "phi/backends/gpu_context.h"
#include "phi/kernels/funcs/copy_job.h"
#include "phi/kernels/funcs/eigen_slice.h"

// What each device's copy engine provides to copy.cc.
namespace phi::inline v1::funcs {

void RunCopy(const CPUContext& context, const CopyJob& job);
void RunCopy(const GPUContext& context, const CopyJob& job);

void ZeroBytes(const CPUContext& context, ByteSpan memory);
void ZeroBytes(const GPUContext& context, ByteSpan memory);

// Jobs with no holes. A GPU gives small ones of the same layout one launch.
void RunCopies(const CPUContext& context, std::span<const CopyJob> jobs);
void RunCopies(const GPUContext& context, std::span<const CopyJob> jobs);

// `element` is in host memory.
void RunFill(const CPUContext& context, const TensorView& destination, const void* element);
void RunFill(const GPUContext& context, const TensorView& destination, const void* element);

// The job as an entry of a batch, or nothing if it does better alone.
std::optional<EigenSlice> AsBatchEntry(const CPUContext& context, const CopyJob& job);
std::optional<EigenSlice> AsBatchEntry(const GPUContext& context, const CopyJob& job);

void RunEigen(const CPUContext& context, const EigenSlice& slice, ByteSpan zeroed);
void RunEigen(const GPUContext& context, const EigenSlice& slice, ByteSpan zeroed);

// The entries share a word and a rank.
void RunEigen(const CPUContext& context, std::span<const EigenSlice> entries);
void RunEigen(const GPUContext& context, std::span<const EigenSlice> entries);

}  // namespace phi::inline v1::funcs
