#pragma once

#include <string_view>
#include <vector>

namespace phi::inline v1 {

// Watches and steers the engines' choice of route, for tests and profiling. One thread at a time.
struct RouteProbe {
  struct Taken {
    std::string_view route;
    int rank;  // After axes were merged.
  };

  // The route to take wherever it can do the job; empty for the default choice.
  std::string_view forced;
  // Treats small tensors as huge ones: split across threads and launches, stored past the cache.
  bool act_large = false;
  std::vector<Taken> taken;
};

}  // namespace phi::inline v1
