#include <fmt/format.h>
#include <unistd.h>

#include <indicators/progress_bar.hpp>

#include "cli/commands.h"

namespace architope::cli {
namespace {

/// A bar on a terminal. A log gets a line now and then instead.
class ProgressDisplay {
 public:
  void operator()(const std::string& stage, double done) {
    const auto now = std::chrono::steady_clock::now();
    if (done == 0) began_ = shown_ = now;
    const double seconds = std::chrono::duration<double>(now - began_).count();
    const long left = done > 0 ? std::lround(seconds * (1 - done) / done) : 0;
    const std::string status = done > 0 ? fmt::format("{}:{:02} left", left / 60, left % 60) : "";
    if (isatty(STDERR_FILENO) == 0) {
      if (now - shown_ < std::chrono::seconds(30) || done == 1) return;
      fmt::print(stderr, "{}: {:.0f}%, {}\n", stage, 100 * done, status);
      shown_ = now;
    } else if (done < 1) {
      namespace option = indicators::option;
      indicators::ProgressBar bar{option::BarWidth{24}, option::PrefixText{stage + " "},
                                  option::PostfixText{status}, option::ShowPercentage{true},
                                  option::Stream{std::cerr}};
      bar.set_progress(static_cast<std::size_t>(100 * done));
    } else {
      std::cerr << "\r\033[K" << std::flush;
    }
  }

 private:
  std::chrono::steady_clock::time_point began_, shown_;
};

}  // namespace

Context terminal_context() {
  return {[](const std::string& note) { fmt::print(stderr, "{}\n", note); }, ProgressDisplay()};
}

}  // namespace architope::cli
