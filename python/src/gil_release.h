#pragma once

#include <Python.h>
#include <cxxabi.h>
#include <unistd.h>
#include <cstdint>
#include <utility>

namespace phi_python {

// Lets other Python threads run while a large kernel does.
class GilRelease {
 public:
  // Below this, releasing the GIL and taking it back would be a large part of the call.
  static constexpr int64_t kFewestBytes = 128 << 10;

  ~GilRelease() { Acquire(); }

  void Release() { saved_ = PyEval_SaveThread(); }

  // Returns whether the GIL had been released.
  bool Acquire() {
    if (saved_ == nullptr) return false;
    try {
      PyEval_RestoreThread(std::exchange(saved_, nullptr));
    } catch (abi::__forced_unwind&) {
      // Python is exiting, and ends daemon threads here. Unwinding from a destructor would abort.
      while (true) pause();
    }
    return true;
  }

 private:
  PyThreadState* saved_ = nullptr;
};

}  // namespace phi_python
