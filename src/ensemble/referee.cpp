#include "ensemble/referee.h"

namespace architope {

bool Referee::prefers(const Bar& bar, const std::string& subject, std::span<const double> before,
                      std::span<const double> after) {
  double loss = 0, saved = 0, squares = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const double gain = before[i] - after[i];
    loss += before[i];
    saved += gain;
    squares += gain * gain;
  }
  const auto n = static_cast<double>(before.size());
  const double noise = std::sqrt(std::max(0.0, squares - saved * saved / n) * n / (n - 1));
  const bool taken = n > 1 && saved > bar.standard_errors * noise && saved > bar.gain * loss;
  decisions.push_back({bar.question, subject, saved == 0 ? 0 : saved / loss,
                       saved == 0 ? 0 : saved / noise, taken});
  return taken;
}

}  // namespace architope
