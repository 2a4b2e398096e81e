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

/// Receives notes and warnings, one message a call.
using Notify = std::function<void(const std::string&)>;

}  // namespace architope
