#pragma once

#include "features/dataset.h"

namespace architope::test {

/// Three columns in [-1, 1], and a smooth target.
inline Dataset wave_data(int rows) {
  const Tensor x = uniform({rows, 3}, 1, 5).to(at::kDouble);
  Dataset data{std::vector<Input>(3), x, (3 * x.narrow(1, 0, 1)).sin() + x.narrow(1, 1, 1)};
  for (int j = 0; j < 3; ++j) data.inputs[j].name = "x" + std::to_string(j + 1);
  return data;
}

}  // namespace architope::test
