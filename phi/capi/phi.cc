#include "phi/capi/phi.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <new>

#include "phi/capi/call.h"
#include "phi/capi/values.h"
#include "phi/core/op_pack.h"

namespace {

using phi::capi::ListAt;
using phi::capi::NonNull;
using phi::capi::Op;

static_assert(PHI_MAX_RANK == phi::kMaxRank);
#define PHI_SAME_CODE(Kind, CODE) \
  static_assert(PHI_##CODE == static_cast<int>(phi::ErrorCode::CODE));
PHI_FOR_EACH_ERROR_KIND(PHI_SAME_CODE)

// Of fixed size, so that running out of memory can be reported.
thread_local std::array<char, 2048> last_error;

PhiStatus Fail(PhiStatus status, const char* text) {
  std::snprintf(last_error.data(), last_error.size(), "%s", text);
  return status;
}

template <typename Body>
PhiStatus Guarded(const Body& body) noexcept {
  try {
    body();
    return PHI_OK;
  } catch (const phi::EnforceNotMet& error) {
    return Fail(static_cast<PhiStatus>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return Fail(PHI_RESOURCE_EXHAUSTED, "out of memory");
  } catch (const std::exception& error) {
    return Fail(PHI_EXTERNAL, error.what());
  } catch (...) {
    return Fail(PHI_EXTERNAL, "a kernel threw something that is not an exception");
  }
}

const PhiOp* Describe(const phi::OpSchema& schema) {
  static std::mutex mutex;
  static auto* const ops = new std::map<const phi::OpSchema*, Op>;
  const std::scoped_lock lock(mutex);
  return &ops->try_emplace(&schema, schema).first->second.described;
}

const Op& OpOf(const PhiOp* op) {
  return *static_cast<const Op*>(NonNull("op", NonNull("op", op)->internal));
}

template <typename T>
void Store(const std::vector<T>& all, T* room, int64_t capacity, int64_t* count) {
  std::copy_n(all.begin(), std::min(all.size(), ListAt(room, capacity).size()), room);
  *NonNull("count", count) = std::ssize(all);
}

}  // namespace

int32_t phi_abi_version() { return PHI_ABI_VERSION; }

const char* phi_last_error() { return last_error.data(); }

PhiStatus phi_list_ops(const PhiOp** ops, int64_t capacity, int64_t* count) {
  return Guarded([&] {
    std::vector<const PhiOp*> all;
    for (const phi::OpSchema* schema : phi::OpSchemas()) all.push_back(Describe(*schema));
    Store(all, ops, capacity, count);
  });
}

PhiStatus phi_find_op(const char* name, const PhiOp** op) {
  return Guarded([&] { *NonNull("op", op) = Describe(phi::FindOpSchema(NonNull("name", name))); });
}

PhiStatus phi_load_ops(const char* path) {
  return Guarded([&] { phi::LoadOps(NonNull("path", path)); });
}

PhiStatus phi_infer(const PhiOp* op, const PhiValue* args, int32_t arg_count, PhiShape* shapes,
                    int64_t capacity, int64_t* count) {
  return Guarded(
      [&] { Store(phi::capi::Infer(OpOf(op), ListAt(args, arg_count)), shapes, capacity, count); });
}

PhiStatus phi_run(const PhiOp* op, const PhiValue* args, int32_t arg_count, const PhiValue* outputs,
                  int32_t output_count, void* stream) {
  return Guarded([&] {
    phi::capi::Run(OpOf(op), ListAt(args, arg_count), ListAt(outputs, output_count), stream);
  });
}

PhiStatus phi_wait(DLDevice device, void* stream) {
  return Guarded([&] { phi::capi::Wait(device, stream); });
}
