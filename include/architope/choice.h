#pragma once

#include <string>
#include <string_view>

namespace architope {

/// The names of an enum's values, in their order, as in "cpu|cuda".
template <class Enum>
inline constexpr const char* kChoiceNames = nullptr;

/// What all `Choice`s share.
struct AnyChoice {
  std::string name;
  const char* names;

  /// The place of `name` among `names`. Any other name is a UsageError.
  [[nodiscard]] int index() const;
  [[nodiscard]] static std::string name_at(const char* names, int index);
};

/// A value of an enum, which may be given by its name: `Effort::quick` or "quick". A wrong name is
/// refused by the function that gets the options.
template <class Enum>
struct Choice : AnyChoice {
  Choice(std::string text) : AnyChoice{std::move(text), kChoiceNames<Enum>} {}
  Choice(const char* text) : Choice(std::string(text)) {}
  Choice(Enum value) : Choice(name_at(kChoiceNames<Enum>, static_cast<int>(value))) {}

  operator Enum() const { return static_cast<Enum>(index()); }
  bool operator==(const char* text) const { return name == text; }
};

}  // namespace architope
