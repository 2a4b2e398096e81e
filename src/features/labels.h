#pragma once

#include "architope/schema.h"

// Which spellings of a label are one level.
namespace architope {

inline constexpr double kUnseen = -1;

/// As `name_key`, without a final stop. Also equal for 007, 7 and 7.0: spreadsheets and data frames
/// respell such codes.
std::string label_key(const std::string& label);

/// The sorted levels of the `labels` that have `fewest` `uses` or more, each in its commonest
/// spelling.
std::vector<std::string> levels_of(const std::vector<std::string>& labels,
                                   std::span<const std::int64_t> uses, std::int64_t fewest);

/// The level of each of the column's labels: the same text or else the only one of the same key.
std::vector<double> level_codes(const Input& input, const Column& column);

/// For a runtime that can only match text exactly: the levels in their usual other spellings, each
/// with the code that `level_codes` gives it.
std::map<std::string, int> level_spellings(const Input& input);

}  // namespace architope
