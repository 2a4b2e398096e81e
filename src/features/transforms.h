#pragma once

#include <limits>

#include "architope/module.h"

// The modules that features are made of. Each takes float64 columns and gives float32 unless it
// says otherwise.
namespace architope {

/// How one column becomes a feature: (log(x + shift) or x, less `centre`) times `factor`.
struct Scaling {
  int column = 0;
  double centre = 0, factor = 1;
  double fill = 0;  ///< Stands in for a missing value.
  double low = std::numeric_limits<double>::lowest(), high = std::numeric_limits<double>::max();
  bool log = false;
  double shift = 0;
};

struct ScalerOptions {
  double soft_clip = 0;  ///< If positive, values approach this bound smoothly.
  bool keep_double = false;
};

ModulePtr scaler(const std::vector<Scaling>& columns, const ScalerOptions& options = {});

/// 1 where a column is missing.
ModulePtr missing_flags(const std::vector<int>& columns);

/// `height` where `columns[i]` equals `values[i]`.
ModulePtr indicators(const std::vector<int>& columns, const std::vector<double>& values,
                     double height);

/// The float32 input, then ramps that rise by `height` from `lows[i]` to `highs[i]` of
/// `columns[i]`.
ModulePtr ramps(const std::vector<int>& columns, const std::vector<double>& lows,
                const std::vector<double>& highs, double height);

inline constexpr int kRankEdges = 33;

/// Each float32 column from 0 to 1, in equal steps from one of its `edges` to the next. A column
/// has from 2 to `kRankEdges` of them.
ModulePtr ranks(const std::vector<std::vector<double>>& edges);

/// `height` times the sine and the cosine of x `frequencies`, which is [inputs, waves] in radians.
ModulePtr waves(const Tensor& frequencies, double height);

/// For each column of labels, a row of its table. Row 0 serves unseen labels and row 1 missing
/// ones.
ModulePtr lookup(const std::vector<int>& columns, const std::vector<Tensor>& tables);
inline int lookup_row(double code) {
  return std::isnan(code) ? 1 : code < 0 ? 0 : static_cast<int>(code) + 2;
}

/// Latitude and longitude in radians, to float64 [rows, 3]: the point on the sphere, seen from the
/// tangent plane at the normalised mean of `angles`.
ModulePtr sphere_log_map(const Tensor& angles);

/// Between a target and what a network is trained on: (g(y + shift) - centre) / scale, with g the
/// identity, the square root or the logarithm for a power of 1, 1/2 or 0.
struct TargetScaling {
  double power = 1;
  Tensor shift, centre, scale, low, high;  ///< float64 [targets]
};

/// From a network's outputs to float64 targets, kept within `low` and `high`.
ModulePtr target_unscaler(const TargetScaling& scaling);
/// The inverse of a `target_unscaler`.
Tensor scale_targets(const Module& unscaler, const Tensor& y);

/// Keeps float64 outputs at 0 or above, for the targets where `never_negative`.
ModulePtr floor_at_zero(const std::vector<bool>& never_negative);

}  // namespace architope
