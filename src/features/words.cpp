#include "features/words.h"

#include "architope/nn.h"
#include "base/names.h"
#include "features/dataset.h"
#include "features/schema.h"

namespace architope {
namespace {

constexpr std::size_t kMostTerms = 200'000;

/// In how many rows each key occurs.
template <class Key>
struct RowCounts {
  void add(const Key& key, std::size_t text, std::int64_t uses) {
    auto& [rows, last] = seen[key];
    if (std::exchange(last, text + 1) != text + 1) rows += uses;
  }
  /// Those that enough rows share, the commonest first.
  [[nodiscard]] std::vector<Key> shared() const {
    std::vector<std::pair<std::int64_t, Key>> ranked;
    for (const auto& [key, own] : seen) {
      if (own.first >= kPooledRows) ranked.emplace_back(-own.first, key);
    }
    std::ranges::sort(ranked);
    std::vector<Key> keys(std::min(ranked.size(), kMostTerms));
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = ranked[i].second;
    return keys;
  }
  std::unordered_map<Key, std::pair<std::int64_t, std::size_t>> seen;
};

/// Its columns are the label's, and then its scores'.
struct KnownLabels : Module {
  explicit KnownLabels(State state) : Module("known_labels", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const Tensor code = x.index_select(1, tensor("label"));
    const Tensor known = code.ge(0).logical_and(code.lt(levels));
    const Tensor row = at::where(known, code, at::zeros_like(code)).to(at::kLong);
    const Tensor scores = at::where(known, at::embedding(tensor("table"), row).flatten(1),
                                    x.index_select(1, tensor("scores")));
    return at::cat({x, scores}, 1).index_select(1, tensor("order"));
  }
  std::int64_t levels = tensor("table").size(0);
};

const bool kKnownLabelsRegistered = register_kind<KnownLabels>("known_labels");

}  // namespace

std::vector<std::string_view> words_of(std::string_view text) {
  static const auto starts = [] {
    std::array<bool, 256> bytes{};
    for (const std::string_view mark : kWordMarks)
      bytes[static_cast<unsigned char>(mark[0])] = true;
    return bytes;
  }();
  std::vector<std::string_view> words;
  std::size_t first = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!starts[static_cast<unsigned char>(text[at])]) continue;
    const auto mark = std::ranges::find_if(kWordMarks.rbegin(), kWordMarks.rend(), [&](auto own) {
      return text.substr(at).starts_with(own);
    });
    if (mark == kWordMarks.rend()) continue;
    if (at > first) words.push_back(text.substr(first, at - first));
    first = at + mark->size();
    at = first - 1;
  }
  if (first < text.size()) words.push_back(text.substr(first));
  return words;
}

std::vector<int> Words::terms_of(std::string_view text) const {
  std::vector<int> terms;
  int before = 0;
  for (const std::string_view word : words_of(text)) {
    const auto known = spellings.find(std::string(word));
    const int term = known == spellings.end() ? 0 : known->second;
    if (term > 0) terms.push_back(term);
    const auto pair = pairs.find(pair_key(std::exchange(before, term), term));
    if (pair != pairs.end()) terms.push_back(pair->second);
  }
  return terms;
}

Tensor Words::scores_of(std::span<const std::string> texts) const {
  const std::int64_t width = weights.size(1);
  const Tensor sums = at::zeros({std::ssize(texts), width}, at::kDouble);
  const float* table = weights.const_data_ptr<float>();
  for (double* sum = sums.data_ptr<double>(); const std::string& text : texts) {
    for (const int term : terms_of(text)) {
      for (std::int64_t k = 0; k < width; ++k) sum[k] += table[term * width + k];
    }
    sum += width;
  }
  return sums.slice(1, 1) / (sums.slice(1, 0, 1) + kLeastSquare).sqrt();
}

Words shared_words(std::span<const std::string> texts, std::span<const std::int64_t> uses) {
  RowCounts<std::string> keys, spelled;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    for (const std::string_view word : words_of(uses[i] > 0 ? texts[i] : std::string_view())) {
      keys.add(name_key(word), i, uses[i]);
      spelled.add(std::string(word), i, uses[i]);
    }
  }
  Words words;
  std::unordered_map<std::string, int> terms;
  for (const std::string& key : keys.shared()) terms.emplace(key, terms.size() + 1);
  for (const auto& list : {spelled.shared(), keys.shared()}) {
    for (const std::string& word : list) {
      const auto term = terms.find(name_key(word));
      if (term == terms.end()) continue;
      for (const std::string& form : usual_forms(word)) words.spellings.emplace(form, term->second);
    }
  }
  RowCounts<std::int64_t> pairs;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    int before = 0;
    for (const std::string_view word : words_of(uses[i] > 0 ? texts[i] : std::string_view())) {
      const auto known = words.spellings.find(std::string(word));
      const int term = known == words.spellings.end() ? 0 : known->second;
      if (before > 0 && term > 0) pairs.add(Words::pair_key(before, term), i, uses[i]);
      before = term;
    }
  }
  for (const std::int64_t key : pairs.shared())
    words.pairs.emplace(key, terms.size() + words.pairs.size() + 1);
  words.weights = at::zeros({std::ssize(terms) + std::ssize(words.pairs) + 1, 1}, at::kFloat);
  return words;
}

ModulePtr known_label_scores(const std::vector<Input>& inputs) {
  std::vector<ModulePtr> stages;
  for (int j = 0; j < inputs.size(); ++j) {
    const auto& words = inputs[j].words;
    if (!words || inputs[j].score > 0 || !words->by_level.defined()) continue;
    std::vector<int> scores, order = indices(std::ssize(inputs));
    for (int k = 0; k < words->by_level.size(1); ++k) {
      scores.push_back(j + k);
      order.at(j + k) = static_cast<int>(inputs.size()) + k;
    }
    stages.push_back(std::make_shared<KnownLabels>(
        State{.buffers = {{"label", to_indices({input_index(inputs, inputs[j].source)})},
                          {"scores", to_indices(scores)},
                          {"order", to_indices(order)},
                          {"table", words->by_level}}}));
  }
  return stages.empty() ? nullptr : chain(stages);
}

Json terms_json(const Words& words) {
  const std::map<std::string, int> spellings(words.spellings.begin(), words.spellings.end());
  std::vector<std::int64_t> pairs(words.pairs.size());
  const std::int64_t first = words.weights.size(0) - std::ssize(pairs);
  for (const auto& [key, term] : words.pairs) pairs[term - first] = key;
  return {{"spellings", spellings}, {"pairs", pairs}};
}

void read_terms(const Json& json, Words& words) {
  const Tensor& weights = words.weights;
  const Json& pairs = json.at("pairs");
  TORCH_CHECK(weights.defined() && weights.dim() == 2 && weights.size(1) > 1 &&
                  weights.scalar_type() == at::kFloat && weights.size(0) > pairs.size(),
              "expected the weights of words");
  int term = static_cast<int>(weights.size(0) - pairs.size());
  for (const auto& [spelling, own] : json.at("spellings").items()) {
    TORCH_CHECK(own.is_number_unsigned() && own < term, "a word has no weights");
    words.spellings.emplace(spelling, own);
  }
  for (const Json& key : pairs) {
    TORCH_CHECK(key.is_number_integer() && words.pairs.emplace(key, term++).second,
                "expected distinct pairs of words");
  }
}

}  // namespace architope
