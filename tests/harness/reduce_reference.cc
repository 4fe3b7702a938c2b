#include "tests/harness/reduce_reference.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace phi::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The first NaN, or else the first extreme.
size_t Best(bool is_max, const Numbers& terms) {
  const auto nan = std::ranges::find_if(terms, [](long double term) { return std::isnan(term); });
  if (nan != terms.end()) return nan - terms.begin();
  return (is_max ? std::ranges::max_element(terms) : std::ranges::min_element(terms)) -
         terms.begin();
}

long double Product(const Numbers& terms) {
  return std::accumulate(terms.begin(), terms.end(), 1.0L, std::multiplies());
}

}  // namespace

long double Reduced(std::string_view kind, const Numbers& terms) {
  const long double sum = std::accumulate(terms.begin(), terms.end(), 0.0L);
  if (kind == "sum") return sum;
  if (kind == "mean") return sum / terms.size();
  if (kind == "prod") return Product(terms);
  if (kind == "all") return std::ranges::count(terms, 0) == 0;
  if (kind == "any") return std::ranges::count(terms, 0) < std::ssize(terms);
  if (kind == "logsumexp") {
    long double total = 0;
    for (const long double term : terms) total += std::exp(term);
    return std::log(total);
  }
  const bool is_max = kind.ends_with("max");
  if (terms.empty()) return is_max ? -kInfinity : kInfinity;
  return kind.starts_with("arg") ? Best(is_max, terms) : terms[Best(is_max, terms)];
}

Numbers Derivatives(std::string_view kind, const Numbers& terms) {
  const long double result = Reduced(kind, terms);
  const auto ties = [&](long double term) { return term == result || std::isnan(term); };
  const auto tie_count = std::ranges::count_if(terms, ties);
  Numbers derivatives(terms.size(), kind == "mean" ? 1.0L / terms.size() : 1);
  if (kind == "prod") {
    long double before = 1;
    long double after = 1;
    for (size_t i = 0, j = terms.size() - 1; i < terms.size(); ++i, --j) {
      derivatives[i] *= std::exchange(before, before * terms[i]);
      derivatives[j] *= std::exchange(after, after * terms[j]);
    }
  }
  for (size_t i = 0; i < terms.size(); ++i) {
    if (kind == "logsumexp")
      derivatives[i] = std::isinf(result) ? NAN : std::exp(terms[i] - result);
    if (kind == "max" || kind == "min") derivatives[i] = ties(terms[i]) ? 1.0L / tie_count : 0;
  }
  return derivatives;
}

Array DrawTerms(std::string_view kind, DataType dtype, const DDim& dims, bool special,
                std::mt19937_64& random) {
  const int64_t rarity = std::max<int64_t>(product(dims) / 8, 2);
  const auto draw = [&](int64_t count) { return static_cast<int64_t>(random() % count); };
  return Array::Generate(dtype, dims, [&](int64_t) -> double {
    const double sign = dtype == DataType::UINT8 || draw(2) == 0 ? 1 : -1;
    if (special && draw(rarity) == 0) {
      if (!IsFloating(dtype) || kind == "prod") return 0;
      return std::array{0.0, -kInfinity, std::nan(""),
                        kind == "logsumexp" ? 80 : kInfinity}[draw(4)];
    }
    if (kind == "all" || kind == "any")
      return (kind == "all") == (draw(rarity) > 0) ? sign : sign * 0;
    if (kind == "prod") return draw(rarity) == 0 ? 2 * sign : sign;
    if (dtype == DataType::BOOL) return static_cast<double>(draw(2));
    return sign * static_cast<double>(draw(100)) / (IsFloating(dtype) ? 16 : 1);
  });
}

}  // namespace phi::test
