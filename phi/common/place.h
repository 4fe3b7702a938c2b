#pragma once

#include <cstdint>
#include <ostream>

namespace phi::inline v1 {

enum class Backend : uint8_t { CPU, GPU };
inline constexpr int kBackendCount = 2;
using AllocationType = Backend;

// Where memory lives: the host, or one CUDA device.
class Place {
 public:
  constexpr Place() = default;
  constexpr Place(Backend backend, int device) : backend_(backend), device_(device) {}

  constexpr Backend GetType() const { return backend_; }
  constexpr int GetDeviceId() const { return device_; }
  constexpr bool is_gpu() const { return backend_ == Backend::GPU; }
  constexpr bool operator==(const Place&) const = default;

 private:
  Backend backend_ = Backend::CPU;
  int device_ = 0;
};

struct CPUPlace : Place {};

struct GPUPlace : Place {
  constexpr explicit GPUPlace(int device = 0) : Place(Backend::GPU, device) {}
};

inline std::ostream& operator<<(std::ostream& out, Backend backend) {
  return out << (backend == Backend::GPU ? "GPU" : "CPU");
}

inline std::ostream& operator<<(std::ostream& out, const Place& place) {
  out << place.GetType();
  return place.is_gpu() ? out << ':' << place.GetDeviceId() : out;
}

}  // namespace phi::inline v1
