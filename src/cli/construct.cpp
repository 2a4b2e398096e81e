#include "architope/construct.h"

#include <fmt/ranges.h>

#include "cli/commands.h"
#include "report/terminal.h"

namespace architope::cli {
namespace {

void run_construct(Invocation& call) {
  auto options = call.options<ConstructOptions>();
  namespace fs = std::filesystem;
  // A pipe or a device has nothing beside it.
  if (options.plot.empty() && !options.out.empty() && !fs::is_other(options.out)) {
    options.plot = fs::path(options.out).replace_extension(".svg");
  }
  const Construction built = construct(call.arguments[0], options, call.context);
  if (options.json) return call.print(json_text(built.model.record.construction));

  std::vector<std::string> lines = built.model.record.remarks;
  if (!built.error_by_width.empty()) lines.emplace_back("\n  width  uniform error");
  for (const auto& [width, error] : built.error_by_width) {
    lines.push_back(fmt::format("  {:5}  {:13.3e}", width, error));
  }
  if (!options.plot.empty()) lines.push_back(fmt::format("\nThe plot is {}.", options.plot));
  call.print(fmt::format("{}\n", fmt::join(lines, "\n")));
}

}  // namespace

const Command kConstruct = {
    "construct",
    {"step|boxes|shallow"},
    "Build a network for a function, with no training",
    R"-(step --function "sin(6*x)" --lipschitz 6 --epsilon 0.05 --out sine.architope)-",
    usual_options<ConstructOptions>,
    run_construct};

}  // namespace architope::cli
