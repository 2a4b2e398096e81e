#pragma once

#include <array>
#include <unordered_map>

#include "architope/schema.h"

// Text as numbers: a linear model of its words and pairs of words gives each cell a few scores.
namespace architope {

/// What divides words. The exports split on the same marks, so nothing here depends on a locale.
inline constexpr auto kWordMarks = std::to_array<std::string_view>(
    {"\n", "\r", "\t", ".", ",", ";", ":",  "!",  "?",  "(",  ")",  "\"",     "/",      "-",
     "*",  "…",  "“",  "”", "،", "।", "。", "，", "、", "！", "？", "\u3000", "\u00A0", " "});

std::vector<std::string_view> words_of(std::string_view text);

/// The terms of one column and their weights. Term 0 stands for all that are unknown.
struct Words {
  std::unordered_map<std::string, int> spellings;  ///< The term of each word, in each letter case.
  std::unordered_map<std::int64_t, int> pairs;     ///< By `pair_key`.
  /// float32 [terms, 1 + scores]. A text's scores are the sums of its terms' later columns, over
  /// the root of the sum of the first.
  Tensor weights;
  /// float64 [levels, scores], if the column is a category too: the scores of its known labels, as
  /// learned from the other labels alone.
  Tensor by_level;

  static constexpr std::int64_t kPairFactor = 1 << 24;
  static std::int64_t pair_key(int first, int second) { return first * kPairFactor + second; }
  /// Added under the root, for a text of no known term.
  static constexpr double kLeastSquare = 1e-9;

  [[nodiscard]] std::vector<int> terms_of(std::string_view text) const;
  /// float64 [texts, scores]
  [[nodiscard]] Tensor scores_of(std::span<const std::string> texts) const;
};

/// The words and pairs that `kPooledRows` rows share, with no weights yet. Each of `texts` is in
/// `uses` rows.
Words shared_words(std::span<const std::string> texts, std::span<const std::int64_t> uses);

/// Puts `Words::by_level` in place of the scores of known labels. Null if no input needs that.
ModulePtr known_label_scores(const std::vector<Input>& inputs);

/// The terms alone. Reading them needs the `weights` in place.
Json terms_json(const Words& words);
void read_terms(const Json& json, Words& words);

}  // namespace architope
