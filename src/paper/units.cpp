#include "paper/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "architope/error.h"
#include "nn/dense.h"

namespace architope {

std::vector<int> allocate_units(int total, std::span<const std::int64_t> rows_per_part,
                                double exponent) {
  if (total < std::ssize(rows_per_part)) {
    throw UsageError(fmt::format("{} units are too few for {} parts, which need one each.", total,
                                 rows_per_part.size()));
  }
  std::vector<double> excess;
  for (const auto rows : rows_per_part)
    excess.push_back(std::pow(std::max<double>(rows, 1), exponent));
  const double sum = std::reduce(excess.begin(), excess.end());
  std::vector<int> units;
  for (double& share : excess) {
    share *= total / sum;
    units.push_back(std::max(1, static_cast<int>(share)));
    share -= units.back();
  }
  // Largest remainders: the floors alone can fall short of `total`, and the minimum of 1 pass it.
  for (int left = total - std::reduce(units.begin(), units.end()); left != 0 && !units.empty();) {
    const int step = left > 0 ? 1 : -1;
    int best = -1;
    for (int i = 0; i < units.size(); ++i) {
      if (units[i] + step > 0 && (best < 0 || step * excess[i] > step * excess[best])) best = i;
    }
    units[best] += step;
    excess[best] -= step;
    left -= step;
  }
  return units;
}

std::vector<int> grow_units(int n, std::span<const std::int64_t> rows_per_part, double eta,
                            double delta, double bound) {
  if (eta <= 0 || delta <= 1) throw UsageError("The growth rule needs eta > 0 and delta > 1.");
  const double total = std::max(1.0, std::reduce(rows_per_part.begin(), rows_per_part.end(), 0.0));
  std::vector<int> units;
  for (const auto rows : rows_per_part) {
    const double count = std::floor(2 * std::pow(n, eta) * std::pow(units.size() + 1, delta) *
                                    bound * static_cast<double>(rows) / total);
    if (!(count <= kMaxUnits)) {
      throw UsageError(
          fmt::format("The growth rule gives a part {:.0f} units, and the limit is {}. "
                      "Lower eta or delta.",
                      count, kMaxUnits));
    }
    units.push_back(std::max(1, static_cast<int>(count)));
  }
  return units;
}

}  // namespace architope
