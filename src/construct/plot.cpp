#include "construct/plot.h"

#include "nn/tensors.h"
#include "report/from_model.h"

namespace architope {
namespace {

/// The middles of `count` equal pieces of an axis.
Tensor axis_points(const Target& target, int count) {
  std::vector<double> points(count);
  for (int i = 0; i < count; ++i) points[i] = target.at((i + 0.5) / count);
  return to_tensor(points);
}

std::vector<Plot> curves_of(const Target& target, const Model& model) {
  const Tensor x = axis_points(target, 2003).unsqueeze(1);
  const Tensor wanted = target.values(x), made = model.predict(x).values;
  const auto series = [&](const char* name, const Tensor& y) {
    return Series{name, to_vector<double>(x), to_vector<double>(y)};
  };
  const std::string& name = model.schema.inputs[0].name;
  return {
      {"Function and network", name, "y", {series("network", made), series("function", wanted)}},
      {.title = "Network less function",
       .x_label = name,
       .y_label = "error",
       .series = {series("", made - wanted)},
       .guide = Plot::Guide::zero}};
}

std::vector<Heatmap> maps_of(const Target& target, const Model& model) {
  constexpr int kAcross = 101;
  const Tensor axis = axis_points(target, kAcross);
  const Tensor x = at::full({kAcross * kAcross, target.dim}, target.at(0.5), at::kDouble);
  x.select(1, 0).copy_(axis.repeat(kAcross));
  x.select(1, 1).copy_(axis.repeat_interleave(kAcross));
  const Tensor wanted = target.values(x), made = model.predict(x).values;
  const auto map = [&](const std::string& title, const Tensor& y) {
    const auto [low, high] = std::pair(target.from, target.to);
    return Heatmap{title, "x1", "x2", low, high, low, high, kAcross, to_vector<double>(y)};
  };
  return {map(target.dim == 2 ? "Function" : "Function, through the centre", wanted),
          map("Network", made), map("Absolute error", (made - wanted).abs())};
}

}  // namespace

std::string construction_figure(const Target& target, const Construction& built) {
  std::vector<Heatmap> maps;
  std::vector<Plot> plots;
  if (target.dim == 1) {
    plots = curves_of(target, built.model);
  } else {
    maps = maps_of(target, built.model);
  }
  if (!built.error_by_width.empty()) {
    plots.push_back({.title = "Error against width",
                     .x_label = "hidden units",
                     .y_label = "uniform error",
                     .series = {series_of("", built.error_by_width)},
                     .log_x = true,
                     .log_y = true});
  }
  return svg_figure(maps, plots);
}

}  // namespace architope
