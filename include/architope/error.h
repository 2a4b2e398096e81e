#pragma once

#include <functional>
#include <stdexcept>
#include <string>

namespace architope {

/// Bad data or a bad file. The message names the cause and the remedy.
struct DataError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A bad option or configuration.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The caller asked for a stop, through `Context::stop`.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("Cancelled.") {}
};

/// Receives notes and warnings, one message a call.
using Notify = std::function<void(const std::string&)>;

/// How messages name an option.
enum class OptionStyle {
  keyword,  ///< split_column="side", the default.
  flag,     ///< --split-column "side"
};

/// Holds for the whole process.
void set_option_style(OptionStyle style);

}  // namespace architope
