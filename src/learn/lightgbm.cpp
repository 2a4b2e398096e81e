#include "learn/lightgbm.h"

#include <LightGBM/c_api.h>
#include <fmt/format.h>

#include <charconv>

#include <cfloat>
#include "features/dataset.h"

namespace architope {
namespace {

void check_call(int status) {
  if (status != 0)
    throw std::runtime_error(fmt::format("LightGBM failed: {}", LGBM_GetLastError()));
}

/// The numbers on the line `key=...` of a tree in LightGBM's text format.
std::vector<double> numbers_under(std::string_view tree, const std::string& key) {
  const auto start = tree.find("\n" + key + "=");
  TORCH_CHECK(start != tree.npos, "LightGBM wrote a tree with no ", key);
  std::string_view line = tree.substr(start + key.size() + 2);
  line = line.substr(0, line.find('\n'));
  std::vector<double> numbers;
  for (const char *at = line.data(), *end = at + line.size(); at < end; ++at) {
    at = std::from_chars(at, end, numbers.emplace_back()).ptr;
  }
  return numbers;
}

/// While it splits, LightGBM only estimates a leaf's rows, from their curvature. So a side of a
/// split may have too few, and then its rows are sent to the other.
void add_tree(std::string_view text, Trees& trees) {
  const auto under = [&](const char* key) { return numbers_under(text, key); };
  const auto features = under("split_feature"), cuts = under("threshold"),
             lefts = under("left_child"), rights = under("right_child"),
             leaf_rows = under("leaf_count"), split_rows = under("internal_count");
  auto leaf_values = under("leaf_value"), split_values = under("internal_value");
  // LightGBM writes leaf n as -n - 1.
  const auto entry = [](auto& of_leaves, auto& of_splits, double node) -> auto& {
    return node < 0 ? of_leaves.at(static_cast<std::size_t>(-node - 1))
                    : of_splits.at(static_cast<std::size_t>(node));
  };
  const auto is_small = [&](double node) {
    return entry(leaf_rows, split_rows, node) < kPooledRows;
  };
  for (std::size_t i = 0; i + 1 < leaf_values.size(); ++i) {
    // A split leaf keeps its number on the left.
    double left = lefts.at(i);
    while (left >= 0) left = lefts.at(static_cast<std::size_t>(left));
    trees.parents.push_back(static_cast<int>(-left - 1));
    trees.features.push_back(static_cast<int>(features.at(i)));
    const bool small_left = is_small(lefts[i]), small_right = is_small(rights.at(i));
    trees.cuts.push_back(small_left    ? -FLT_MAX
                         : small_right ? FLT_MAX
                                       : static_cast<float>(std::floor(cuts.at(i))));
    if (small_left) entry(leaf_values, split_values, lefts[i]) = 0;
    if (small_right)
      entry(leaf_values, split_values, rights[i]) = small_left ? split_values.at(i) : 0;
  }
  trees.values.insert(trees.values.end(), leaf_values.begin(), leaf_values.end());
  trees.starts.push_back(static_cast<int>(trees.features.size()));
}

/// [rows, outputs] as [outputs, rows].
std::vector<float> by_output(const std::vector<float>& values, std::int64_t rows) {
  const std::size_t outputs = values.size() / rows;
  std::vector<float> turned(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    turned[i % outputs * rows + i / outputs] = values[i];
  return turned;
}

}  // namespace

Booster::Booster(const Tensor& bins, int outputs, const std::string& parameters)
    : rows_(bins.size(0)),
      data_(nullptr, LGBM_DatasetFree),
      booster_(nullptr, LGBM_BoosterFree),
      trees_{.outputs = outputs},
      by_output_(rows_ * outputs) {
  // `num_threads` would set a count for the whole process. Without it, LightGBM follows OpenMP's
  // count for this thread, which `Call` has set to 1.
  const std::string all = fmt::format(
      "{} objective=custom num_class={} verbosity=-1 deterministic=true force_col_wise=true "
      "use_missing=false enable_bundle=false is_enable_sparse=false feature_pre_filter=false "
      "min_data_in_bin=1",
      parameters, outputs);
  void* handle = nullptr;
  check_call(LGBM_DatasetCreateFromMat(bins.const_data_ptr(), C_API_DTYPE_FLOAT32, rows_,
                                       bins.size(1), 1, all.c_str(), nullptr, &handle));
  data_.reset(handle);
  check_call(LGBM_BoosterCreate(data_.get(), all.c_str(), &handle));
  booster_.reset(handle);
}

void Booster::read_scores(std::vector<float>& scores) {
  std::int64_t size = 0;
  check_call(LGBM_BoosterGetPredict(booster_.get(), 0, &size, by_output_.data()));
  const int outputs = trees_.outputs;
  scores.resize(size);
  for (int k = 0; k < outputs; ++k) {
    for (std::int64_t r = 0; r < rows_; ++r)
      scores[r * outputs + k] = static_cast<float>(by_output_[k * rows_ + r]);
  }
}

void Booster::grow(const Parabolas& parabolas) {
  const auto update = [&](const std::vector<float>& slopes, const std::vector<float>& curvatures) {
    int finished = 0;
    check_call(LGBM_BoosterUpdateOneIterCustom(booster_.get(), slopes.data(), curvatures.data(),
                                               &finished));
  };
  if (trees_.outputs == 1) return update(parabolas.slopes, parabolas.curvatures);
  update(by_output(parabolas.slopes, rows_), by_output(parabolas.curvatures, rows_));
}

const Trees& Booster::trees() {
  const int known = static_cast<int>(trees_.starts.size() - 1) / trees_.outputs;
  std::int64_t size = 0;
  for (;; text_.resize(2 * size)) {
    check_call(LGBM_BoosterSaveModelToString(booster_.get(), known, 0, 0, std::ssize(text_), &size,
                                             text_.data()));
    if (size <= text_.size()) break;
  }
  const std::string_view text(text_.data(), size - 1);
  for (auto at = text.find("\nTree="); at != text.npos;) {
    const auto next = text.find("\nTree=", at + 1);
    add_tree(text.substr(at, next - at), trees_);
    at = next;
  }
  return trees_;
}

}  // namespace architope
