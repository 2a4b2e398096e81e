#include "features/labels.h"

#include <unordered_map>
#include <unordered_set>

#include "base/names.h"
#include "base/text.h"

namespace architope {
namespace {

/// Whether this is a word or words, whose case means nothing. It may in "M", "Mb", "aaa" and
/// "AaBb".
bool is_wording(const std::string& label) {
  const auto upper = [&](std::size_t i) { return label[i] >= 'A' && label[i] <= 'Z'; };
  const auto lower = [&](std::size_t i) { return label[i] >= 'a' && label[i] <= 'z'; };
  for (std::size_t i = 1; i < label.size(); ++i) {
    if (upper(i) && (lower(i - 1) || (upper(i - 1) && lower(i + 1)))) return false;
  }
  const std::string key = label_key(label);
  return (key.size() > 2 || key == "no") && key.find_first_not_of(key[0]) != key.npos &&
         key.find_first_of("0123456789") == key.npos;
}

constexpr std::array kTruths = {"false", "true", "f", "t", "no", "yes", "n", "y", "0", "1"};

/// 1 or 0 for the spellings of true and false, and otherwise -1.
int truth_of(const std::string& label) {
  const auto word = std::ranges::find(kTruths, label_key(label));
  return word == kTruths.end() ? -1 : static_cast<int>(word - kTruths.begin()) % 2;
}

/// In a column of just true and false, the level that `label` spells in another way.
double truth_code(const std::vector<std::string>& levels, const std::string& label) {
  const int truth = levels.size() == 2 ? truth_of(label) : -1;
  for (int i = 0; i < 2 && truth >= 0; ++i) {
    if (truth_of(levels[i]) == truth && truth_of(levels[1 - i]) == 1 - truth) return i;
  }
  return kUnseen;
}

}  // namespace

std::string label_key(const std::string& label) {
  const auto digits = std::min(label.find_first_not_of("0123456789"), label.size());
  const bool whole =
      digits == label.size() ||
      (label[digits] == '.' && label.find_first_not_of('0', digits + 1) == label.npos);
  if (digits == 0 || !whole) {
    std::string key = name_key(label);
    if (key.size() > 1 && key.ends_with('.')) key.pop_back();
    return key;
  }
  const auto first = std::min(label.find_first_not_of('0'), digits - 1);
  return label.substr(first, digits - first);
}

std::vector<std::string> levels_of(const std::vector<std::string>& labels,
                                   std::span<const std::int64_t> uses, std::int64_t fewest) {
  std::unordered_set<std::string> cased;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (uses[i] > 0 && !is_wording(labels[i])) cased.insert(label_key(labels[i]));
  }
  std::unordered_map<std::string, std::size_t> spellings;
  std::unordered_map<std::string, std::int64_t> totals;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (uses[i] == 0) continue;
    std::string key = label_key(labels[i]);
    if (cased.contains(key)) key = name_key(labels[i], true);
    totals[key] += uses[i];
    std::size_t& commonest = spellings.emplace(key, i).first->second;
    if (uses[i] > uses[commonest]) commonest = i;
  }
  std::vector<std::string> levels;
  levels.reserve(spellings.size());
  for (const auto& [key, i] : spellings) {
    if (totals[key] >= fewest) levels.push_back(labels[i]);
  }
  std::ranges::sort(levels);
  return levels;
}

std::vector<double> level_codes(const Input& input, const Column& column) {
  std::unordered_map<std::string, double> by_text, by_key;
  std::vector<double> codes;
  for (const std::string& label : column.labels) {
    // Levels are in order, but for any that `refit` has added; the maps are for those too.
    const auto exact = std::lower_bound(input.levels.begin(), input.levels.end(), label);
    if (exact != input.levels.end() && *exact == label) {
      codes.push_back(static_cast<double>(exact - input.levels.begin()));
      continue;
    }
    for (std::size_t i = by_text.size(); i < input.levels.size(); ++i) {
      by_text.emplace(input.levels[i], i);
      const auto [entry, fresh] = by_key.emplace(label_key(input.levels[i]), i);
      if (!fresh) entry->second = kUnseen;
    }
    const auto near = by_key.find(label_key(label));
    codes.push_back(by_text.contains(label) ? by_text[label]
                    : near == by_key.end()  ? truth_code(input.levels, label)
                                            : near->second);
  }
  return codes;
}

std::map<std::string, int> level_spellings(const Input& input) {
  Column forms;
  const auto add = [&](const std::string& label) {
    std::ranges::move(usual_forms(label), std::back_inserter(forms.labels));
  };
  for (const std::string& level : input.levels) {
    add(level);
    const std::string key = label_key(level);
    if (key != name_key(level)) add(level.ends_with('.') ? level.substr(0, level.size() - 1) : key);
    if (std::ranges::all_of(key, is_digit)) add(key + ".0");
  }
  for (const char* word : kTruths) add(word);
  std::map<std::string, int> spellings;
  for (std::size_t i = 0; const double code : level_codes(input, forms)) {
    if (code != kUnseen) spellings.emplace(forms.labels[i], static_cast<int>(code));
    ++i;
  }
  return spellings;
}

}  // namespace architope
