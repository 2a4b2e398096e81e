#include "features/transforms.h"

#include <numbers>

#include "kernels/features.h"
#include "nn/fused.h"

namespace architope {
namespace {

template <class T, class Field>
Tensor gather_field(const std::vector<T>& items, Field field) {
  std::vector<double> values;
  values.reserve(items.size());
  for (const T& item : items) values.push_back(item.*field);
  return to_tensor(values);
}

struct Scaler : Module {
  explicit Scaler(State state) : Module("scaler", std::move(state)), each(columns.at.size()) {
    const auto read = [&](const char* name, auto field) {
      const auto values = values_of<double>(tensor(name), each.size());
      for (std::size_t j = 0; j < each.size(); ++j) each[j].*field = values[j];
    };
    for (std::size_t j = 0; j < each.size(); ++j) each[j].column = columns.at[j];
    read("centre", &Scaling::centre);
    read("factor", &Scaling::factor);
    read("fill", &Scaling::fill);
    read("low", &Scaling::low);
    read("high", &Scaling::high);
    if (!tensor("log").defined()) return;
    read("log", &Scaling::log);
    read("shift", &Scaling::shift);
  }
  Tensor forward(const Tensor& x) override {
    const auto cell = [this](const double* row, std::int64_t j) {
      const Scaling& s = each[j];
      double v =
          std::min(std::max(std::isnan(row[s.column]) ? s.fill : row[s.column], s.low), s.high);
      v = ((s.log ? std::log(std::max(v + s.shift, 1e-300)) : v) - s.centre) * s.factor;
      return bound > 0 ? v / std::sqrt(v * v / (bound * bound) + 1) : v;
    };
    if (may_loop<double>(x, columns.width)) {
      return keep_double ? map_cells<double, double>(x, each.size(), cell)
                         : map_cells<double, float>(x, each.size(), cell);
    }
    Tensor v = x.index_select(1, tensor("columns"));
    v = at::where(v.isnan(), tensor("fill"), v).clamp(tensor("low"), tensor("high"));
    if (tensor("log").defined()) {
      v = at::where(tensor("log"), (v + tensor("shift")).clamp_min(1e-300).log(), v);
    }
    v = (v - tensor("centre")) * tensor("factor");
    if (bound > 0) v = v / (v * v / (bound * bound) + 1).sqrt();
    return keep_double ? v : v.to(at::kFloat);
  }
  ColumnList columns{tensor("columns")};
  std::vector<Scaling> each;
  double bound = settings().at("soft_clip");
  bool keep_double = settings().at("keep_double");
};

struct MissingFlags : Module {
  explicit MissingFlags(State state) : Module("missing_flags", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const auto cell = [this](const double* row, std::int64_t j) {
      return std::isnan(row[columns.at[j]]);
    };
    if (may_loop<double>(x, columns.width))
      return map_cells<double, float>(x, columns.at.size(), cell);
    return x.index_select(1, tensor("columns")).isnan().to(at::kFloat);
  }
  ColumnList columns{tensor("columns")};
};

struct Indicators : Module {
  explicit Indicators(State state) : Module("indicators", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const auto cell = [this](const double* row, std::int64_t j) {
      return height * static_cast<int>(static_cast<float>(row[columns.at[j]]) == values[j]);
    };
    if (may_loop<double>(x, columns.width)) return map_cells<double, float>(x, values.size(), cell);
    const Tensor v = x.to(at::kFloat).index_select(1, tensor("columns"));
    return v.eq(tensor("values")).to(at::kFloat) * height;
  }
  ColumnList columns{tensor("columns")};
  std::vector<float> values = values_of<float>(tensor("values"), columns.at.size());
  double height = settings().at("height");
};

struct Ramps : Module {
  explicit Ramps(State state) : Module("ramps", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    if (may_loop<float>(x, columns.width)) {
      Tensor out = new_rows<float>(x.size(0), x.size(1) + std::ssize(slopes));
      kernels::ramp_rows(x.const_data_ptr<float>(), x.size(0), x.size(1), columns.at,
                         middles.data(), slopes.data(), height / 2, out.data_ptr<float>());
      return out;
    }
    const Tensor v = (x.index_select(1, tensor("columns")) - tensor("middle")) * tensor("slope");
    return at::cat({x, v.clamp(-height / 2, height / 2)}, 1);
  }
  ColumnList columns{tensor("columns")};
  std::vector<float> middles = values_of<float>(tensor("middle"), columns.at.size());
  std::vector<float> slopes = values_of<float>(tensor("slope"), columns.at.size());
  double height = settings().at("height");
};

struct Ranks : Module {
  explicit Ranks(State state) : Module("ranks", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const auto width = std::ssize(heights);
    if (may_loop<float>(x, 1) && x.size(1) == width) {
      Tensor out = new_rows<float>(x.size(0), width);
      kernels::rank_rows(x.const_data_ptr<float>(), x.size(0), width, starts.size() / width,
                         starts.data(), slopes.data(), heights.data(), out.data_ptr<float>());
      return out;
    }
    return ((x.unsqueeze(2) - tensor("starts")) * tensor("slopes")).clamp(0, 1).sum(2) *
           tensor("heights");
  }
  std::vector<float> heights = to_vector<float>(tensor("heights")),
                     starts = to_vector<float>(tensor("starts")),
                     slopes = values_of<float>(tensor("slopes"), starts.size());
};

struct Waves : Module {
  explicit Waves(State state) : Module("waves", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    if (may_loop<double>(x, 0) && x.size(1) * phases.size() == frequencies.size()) {
      Tensor out = new_rows<float>(x.size(0), std::ssize(phases));
      kernels::wave_rows(x.const_data_ptr<double>(), x.size(0), x.size(1), frequencies.data(),
                         phases, height, out.data_ptr<float>());
      return out;
    }
    return at::addmm(tensor("phases"), x, tensor("frequencies")).sin().to(at::kFloat) * height;
  }
  std::vector<double> phases = to_vector<double>(tensor("phases"));
  std::vector<double> frequencies = to_vector<double>(tensor("frequencies"));
  double height = settings().at("height");
};

struct Lookup : Module {
  explicit Lookup(State state) : Module("lookup", std::move(state)) {
    TORCH_CHECK(tensor("table").dim() == 2 && size > 0, "lookup: expected a table");
    for (std::size_t j = 0; j < levels.size(); ++j) {
      TORCH_CHECK(offsets[j] >= 0 && levels[j] >= 0 &&
                      offsets[j] + levels[j] + 2 <= tensor("table").size(0),
                  "lookup: a column's rows lie outside the table");
    }
  }
  Tensor forward(const Tensor& x) override {
    const auto cell = [this](const double* row, std::int64_t j) {
      const double code = row[columns.at[j]];
      return table[static_cast<std::size_t>(offsets[j]) +
                   (code >= levels[j] ? 0 : lookup_row(code))];
    };
    if (size == 1 && may_loop<double>(x, columns.width))
      return map_cells<double, float>(x, levels.size(), cell);
    const Tensor codes = x.index_select(1, tensor("columns"));
    // Labels that `refit` added after this table was made count as unseen.
    const Tensor known = (codes + 2) * codes.ge(0).logical_and(codes.lt(tensor("levels")));
    const Tensor row = at::where(codes.isnan(), tensor("one"), known) + tensor("offsets");
    return at::embedding(tensor("table"), row.to(at::kLong)).flatten(1);
  }
  ColumnList columns{tensor("columns")};
  std::vector<double> offsets = values_of<double>(tensor("offsets"), columns.at.size()),
                      levels = values_of<double>(tensor("levels"), columns.at.size());
  std::int64_t size = tensor("table").size(-1);
  std::vector<float> table = to_vector<float>(tensor("table"));
};

Tensor on_sphere(const Tensor& angles) {
  const Tensor latitude = angles.slice(1, 0, 1), longitude = angles.slice(1, 1, 2);
  const Tensor radius = latitude.cos();
  return at::cat({radius * longitude.cos(), radius * longitude.sin(), latitude.sin()}, 1);
}

struct SphereLogMap : Module {
  explicit SphereLogMap(State state) : Module("sphere_log_map", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const Tensor p = on_sphere(x), &q = tensor("centre");
    const Tensor cosine = (p * q).sum(1, true).clamp(-1, 1), tangent = p - cosine * q;
    const Tensor sine = (tangent * tangent).sum(1, true).sqrt();
    // atan2 is acos(p.q) without the loss of digits near q, which is where the data lie.
    return tangent * (at::atan2(sine, cosine) / sine.clamp_min(1e-12));
  }
};

const bool kTransformsRegistered =
    register_kind<Scaler>("scaler") && register_kind<MissingFlags>("missing_flags") &&
    register_kind<Indicators>("indicators") && register_kind<Ramps>("ramps") &&
    register_kind<Ranks>("ranks") && register_kind<Waves>("waves") &&
    register_kind<Lookup>("lookup") && register_kind<SphereLogMap>("sphere_log_map");

template <class M>
ModulePtr fitted(std::map<std::string, Tensor> buffers, Json settings = Json::object()) {
  return std::make_shared<M>(State{std::move(settings), {}, std::move(buffers)});
}

}  // namespace

ModulePtr scaler(const std::vector<Scaling>& columns, const ScalerOptions& options) {
  std::map<std::string, Tensor> buffers = {
      {"columns", gather_field(columns, &Scaling::column).to(at::kLong)},
      {"centre", gather_field(columns, &Scaling::centre)},
      {"factor", gather_field(columns, &Scaling::factor)},
      {"fill", gather_field(columns, &Scaling::fill)},
      {"low", gather_field(columns, &Scaling::low)},
      {"high", gather_field(columns, &Scaling::high)}};
  if (std::ranges::any_of(columns, &Scaling::log)) {
    buffers["log"] = gather_field(columns, &Scaling::log).to(at::kBool);
    buffers["shift"] = gather_field(columns, &Scaling::shift);
  }
  return fitted<Scaler>(std::move(buffers),
                        {{"soft_clip", options.soft_clip}, {"keep_double", options.keep_double}});
}

ModulePtr missing_flags(const std::vector<int>& columns) {
  return fitted<MissingFlags>({{"columns", to_indices(columns)}});
}

ModulePtr indicators(const std::vector<int>& columns, const std::vector<double>& values,
                     double height) {
  return fitted<Indicators>(
      {{"columns", to_indices(columns)}, {"values", to_tensor(values).to(at::kFloat)}},
      {{"height", height}});
}

ModulePtr ramps(const std::vector<int>& columns, const std::vector<double>& lows,
                const std::vector<double>& highs, double height) {
  const Tensor low = to_tensor(lows), high = to_tensor(highs);
  return fitted<Ramps>({{"columns", to_indices(columns)},
                        {"middle", ((low + high) / 2).to(at::kFloat)},
                        {"slope", (height / (high - low)).to(at::kFloat)}},
                       {{"height", height}});
}

ModulePtr ranks(const std::vector<std::vector<double>>& edges) {
  constexpr int kRamps = kRankEdges - 1;
  std::vector<float> starts(edges.size() * kRamps), slopes = starts, heights;
  for (std::size_t j = 0; j < edges.size(); ++j) {
    for (std::size_t k = 0; k + 1 < edges[j].size(); ++k) {
      starts.at(j * kRamps + k) = static_cast<float>(edges[j][k]);
      slopes.at(j * kRamps + k) =
          static_cast<float>(1 / std::max(edges[j][k + 1] - edges[j][k], 1e-9));
    }
    heights.push_back(1.0F / static_cast<float>(edges[j].size() - 1));
  }
  return fitted<Ranks>({{"starts", to_tensor(starts).view({-1, kRamps})},
                        {"slopes", to_tensor(slopes).view({-1, kRamps})},
                        {"heights", to_tensor(heights)}});
}

ModulePtr waves(const Tensor& frequencies, double height) {
  const Tensor zeros = at::zeros({frequencies.size(1)}, at::kDouble);
  return fitted<Waves>({{"frequencies", at::cat({frequencies, frequencies}, 1)},
                        {"phases", at::cat({zeros, zeros + std::numbers::pi / 2})}},
                       {{"height", height}});
}

ModulePtr lookup(const std::vector<int>& columns, const std::vector<Tensor>& tables) {
  std::vector<double> offsets, levels;
  double total = 0;
  for (const Tensor& table : tables) {
    offsets.push_back(total);
    levels.push_back(static_cast<double>(table.size(0) - 2));
    total += static_cast<double>(table.size(0));
  }
  return fitted<Lookup>({{"columns", to_indices(columns)},
                         {"offsets", to_tensor(offsets)},
                         {"levels", to_tensor(levels)},
                         {"one", at::ones({1}, at::kDouble)},
                         {"table", at::cat(tables).to(at::kFloat)}});
}

ModulePtr sphere_log_map(const Tensor& angles) {
  const Tensor mean = on_sphere(angles).mean(0);
  return fitted<SphereLogMap>({{"centre", mean / mean.norm().clamp_min(1e-300)}});
}

}  // namespace architope
