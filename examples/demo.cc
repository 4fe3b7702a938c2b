// Runs slices forward and backward, checks them, and prints their speed beside the copy rate.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

#include "phi/api.h"
#include "phi/kernels/strided_slice_grad_kernel.h"
#include "phi/kernels/strided_slice_kernel.h"

namespace {

using phi::DataType;
using phi::DenseTensor;
using Bytes = std::vector<uint8_t>;

// x[:, rows, columns] of a batch of matrices. Each range is {start, count, step}.
struct Job {
  const char* name;
  DataType dtype;
  int64_t height;
  int64_t width;
  std::array<int64_t, 3> rows;
  std::array<int64_t, 3> columns;
};

constexpr std::array<Job, 5> kJobs = {{
    {"q of qkv", DataType::BFLOAT16, 64, 12288, {0, 64, 1}, {0, 4096, 1}},
    {"remove padding", DataType::FLOAT16, 226, 226, {1, 224, 1}, {1, 224, 1}},
    {"crop a frame", DataType::UINT8, 1080, 5760, {7, 1024, 1}, {39, 5376, 1}},
    {"BGR to RGB", DataType::UINT8, 65536, 3, {0, 65536, 1}, {2, 3, -1}},
    {"mirror", DataType::FLOAT32, 720, 1280, {0, 720, 1}, {1279, 1280, -1}},
}};

template <typename Call>
double MedianSeconds(const phi::DeviceContext& context, Call call) {
  constexpr int kCalls = 10;
  std::array<double, 5> seconds = {};
  for (double& sample : seconds) {
    context.Wait();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCalls; ++i) call();
    context.Wait();
    sample =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / kCalls;
  }
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

Bytes Download(const phi::DeviceContext& context, const DenseTensor& tensor) {
  Bytes bytes(tensor.numel() * SizeOf(tensor.dtype()));
  context.Memcpy(bytes.data(), tensor.data(), bytes.size());
  context.Wait();
  return bytes;
}

// The slice and its gradient, by plain loops.
std::pair<Bytes, Bytes> Expected(const Job& job, int64_t batch, const Bytes& x) {
  const int width = SizeOf(job.dtype);
  Bytes out(batch * job.rows[1] * job.columns[1] * width);
  Bytes x_grad(batch * job.height * job.width * width);
  for (int64_t row = 0, to = 0; row < batch * job.rows[1]; ++row) {
    const int64_t x_row =
        row / job.rows[1] * job.height + job.rows[0] + row % job.rows[1] * job.rows[2];
    for (int64_t column = 0; column < job.columns[1]; ++column) {
      const int64_t from = (x_row * job.width + job.columns[0] + column * job.columns[2]) * width;
      for (int byte = 0; byte < width; ++byte) out[to++] = x_grad[from + byte] = x[from + byte];
    }
  }
  return {std::move(out), std::move(x_grad)};
}

template <typename Context>
class Demo {
 public:
  explicit Demo(int64_t bytes) : random_(bytes) {
    std::mt19937_64 generator;
    for (int64_t at = 0; at < bytes; at += sizeof(uint64_t)) {
      const uint64_t word = generator();
      std::memcpy(&random_[at], &word, sizeof(word));
    }
    input_ = context_.Empty(DataType::UINT8, {bytes});
    output_ = context_.Empty(DataType::UINT8, {bytes});
    context_.Memcpy(input_.data(), random_.data(), bytes);
    copy_rate_ = 2.0 * static_cast<double>(bytes) / MedianSeconds(context_, [&] {
                   phi::api::set_value_with_tensor_(context_, output_, input_, {}, {}, {}, {});
                 });
  }

  bool Run() {
    std::printf("%s: a plain copy moves %.0f GB/s\n\n",
                phi::Format("%s", context_.GetPlace()).c_str(), copy_rate_ / 1e9);
    std::printf("%-16s %-9s %-9s %9s %7s %8s  %s\n", "slice", "dtype", "pass", "us", "GB/s",
                "of copy", "result");
    return std::ranges::count_if(kJobs, [&](const Job& job) { return RunJob(job); }) ==
           std::ssize(kJobs);
  }

 private:
  bool RunJob(const Job& job) {
    const int64_t batch = std::ssize(random_) / (job.height * job.width * SizeOf(job.dtype));
    const auto x = DenseTensor::Borrow(input_.data(), {job.dtype, {batch, job.height, job.width}},
                                       context_.GetPlace());
    const auto end_of = [](std::array<int64_t, 3> range) {
      return range[2] < 0 ? INT64_MIN : range[0] + range[1] * range[2];
    };
    const std::vector axes = {1, 2};
    const phi::IntArray starts = {job.rows[0], job.columns[0]};
    const phi::IntArray ends = {end_of(job.rows), end_of(job.columns)};
    const phi::IntArray steps = {job.rows[2], job.columns[2]};
    const auto [expected_out, expected_grad] = Expected(job, batch, random_);

    DenseTensor out;
    DenseTensor x_grad;
    const auto [forward, backward] =
        phi::VisitDataType(job.dtype, [&]<typename T>(std::type_identity<T>) {
          const double first = MedianSeconds(context_, [&] {
            phi::StridedSliceKernel<T>(context_, x, axes, starts, ends, steps, &out);
          });
          return std::pair(first, MedianSeconds(context_, [&] {
                             phi::StridedSliceGradKernel<T>(context_, x, out, axes, starts, ends,
                                                            steps, &x_grad);
                           }));
        });
    const bool forward_right = Report(job, "forward", forward, 2 * expected_out.size(),
                                      Download(context_, out) == expected_out);
    return Report(job, "backward", backward, expected_out.size() + expected_grad.size(),
                  Download(context_, x_grad) == expected_grad) &&
           forward_right;
  }

  bool Report(const Job& job, const char* pass, double seconds, size_t bytes, bool right) const {
    const double rate = static_cast<double>(bytes) / seconds;
    std::printf("%-16s %-9s %-9s %9.0f %7.0f %7.0f%%  %s\n", job.name,
                phi::Format("%s", job.dtype).c_str(), pass, seconds * 1e6, rate / 1e9,
                100 * rate / copy_rate_, right ? "correct" : "WRONG");
    return right;
  }

  Context context_;
  Bytes random_;
  DenseTensor input_;
  DenseTensor output_;
  double copy_rate_;
};

}  // namespace

int main() try {
#ifdef PHI_WITH_CUDA
  if (phi::GetGPUDeviceCount() > 0) return Demo<phi::GPUContext>(int64_t{512} << 20).Run() ? 0 : 1;
#endif
  return Demo<phi::CPUContext>(int64_t{128} << 20).Run() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
