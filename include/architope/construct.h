#pragma once

#include <optional>
#include <span>

#include "architope/model.h"
#include "architope/options.h"

// Networks that are built from a function, with no training; docs/constructions.md derives them.
// Each covers the cube [`from`, `to`]^`dim` of its `ConstructOptions`, and reads the column x, or
// x1 and on. A Lipschitz constant that samples contradict, or a size past a limit, is a UsageError.
namespace architope {

/// Takes one point of the cube. It is called from one thread, and never outside the cube.
using Function = std::function<double(std::span<const double>)>;

struct Construction {
  Model model;
  std::int64_t units = 0;       ///< Hidden units, or the parts of an architope of constants.
  std::optional<double> bound;  ///< What is promised; the shallow network promises no figure.
  double error = 0;             ///< Measured on the model: the mean for boxes, else the largest.
  std::map<int, double> error_by_width;  ///< Of the shallow network: 1, 2, 4 and on to `width`.
};

/// Threshold units, within `epsilon` of `g` everywhere on the interval. Reads `lipschitz` and
/// `adaptive`.
Construction construct_step(const Function& g, const ConstructOptions& options);

/// Two hidden ReLU layers, or with `constants` their architope of constants, within `epsilon` of
/// `g` in the mean over the cube. `lipschitz` is for the Euclidean distance.
Construction construct_boxes(const Function& g, const ConstructOptions& options);

/// One fixed hidden layer of `width` units of `activation`; output weights by least squares.
Construction construct_shallow(const Function& g, const ConstructOptions& options);

/// The command: builds "step", "boxes" or "shallow" for the expression in `options.function`, and
/// writes `options.out` and `options.plot` where they are set.
Construction construct(const std::string& kind, const ConstructOptions& options,
                       const Context& context = {});

}  // namespace architope
