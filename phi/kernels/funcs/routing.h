#pragma once

#include <string_view>

#include "phi/core/route_probe.h"

namespace phi::inline v1::funcs {

// How a planner sees a RouteProbe, which is usually absent.
class Routing {
 public:
  explicit Routing(RouteProbe* probe = nullptr) : probe_(probe) {}

  bool act_large() const { return probe_ != nullptr && probe_->act_large; }

  // Whether to try a route: the planner's own judgement, unless a route is forced.
  bool Wants(std::string_view route, bool by_default) const {
    return probe_ == nullptr || probe_->forced.empty() ? by_default : probe_->forced == route;
  }

  void Record(std::string_view route, int rank) const {
    if (probe_ != nullptr) probe_->taken.push_back({route, rank});
  }

 private:
  RouteProbe* probe_;
};

}  // namespace phi::inline v1::funcs
