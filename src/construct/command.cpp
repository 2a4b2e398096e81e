#include "architope/construct.h"

#include <fmt/ranges.h>
#include <muParser.h>

#include <numbers>

#include "base/message.h"
#include "base/names.h"
#include "base/threads.h"
#include "construct/plot.h"
#include "table/files.h"

namespace architope {
namespace {

/// `options.function`, as a `Function` of `variable_names`.
class Expression {
 public:
  explicit Expression(const ConstructOptions& options) {
    const std::vector<std::string> names = variable_names(options);
    if (options.function.empty()) {
      throw UsageError(message(R"-(State the function, as in --function "sin(6*x)".)-"));
    }
    const auto refuse = [&](const std::string& cause) {
      throw UsageError(message(
          R"(Cannot read the function "{}": {}. With --dim {}, write it in {}; a power is ^.)",
          options.function, cause, options.dim, fmt::join(names, ", ")));
    };
    point_.resize(names.size(), options.from);
    try {
      // It would multiply out a * (x - b), and lose the digits of an interval that is far from 0.
      parser_.EnableOptimizer(false);
      for (const char* name : {"pi", "_pi"}) parser_.DefineConst(name, std::numbers::pi);
      parser_.DefineConst("e", std::numbers::e);
      for (std::size_t i = 0; i < names.size(); ++i) parser_.DefineVar(names[i], &point_[i]);
      parser_.SetExpr(options.function);
      parser_.Eval();
    } catch (const mu::ParserError& error) {
      const std::string& cause = error.GetMsg();
      refuse(cause.substr(0, cause.find_last_not_of(". ") + 1));
    }
    if (parser_.GetNumResults() != 1) refuse("a comma divides it, and the decimal mark is a point");
  }

  double operator()(std::span<const double> x) {
    std::ranges::copy(x, point_.begin());
    return parser_.Eval();
  }

 private:
  std::vector<double> point_;
  mu::Parser parser_;
};

void note_idle_options(const std::string& kind, const ConstructOptions& options,
                       const Context& context) {
  const ConstructOptions usual;
  const bool shallow = kind == "shallow";
  for (const auto& [flag, idle] :
       {std::pair("adaptive", options.adaptive && kind != "step"),
        {"constants", options.constants && kind != "boxes"},
        {"width", options.width != usual.width && !shallow},
        {"activation", options.activation != usual.activation && !shallow},
        {"lipschitz", options.lipschitz != usual.lipschitz && shallow},
        {"epsilon", options.epsilon != usual.epsilon && shallow}}) {
    if (idle) context.note(fmt::format("{} has no effect on {}.", option_name(flag), kind));
  }
}

}  // namespace

Construction construct(const std::string& kind, const ConstructOptions& options,
                       const Context& context) {
  const std::vector<std::string> kinds = {"step", "boxes", "shallow"};
  const std::array builders = {construct_step, construct_boxes, construct_shallow};
  const auto found = std::ranges::find(kinds, kind);
  if (found == kinds.end()) {
    throw UsageError(
        fmt::format(R"(There is no construction "{}". {})", kind, suggest(kind, kinds)));
  }
  const auto whole = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  for (const std::string& path : {options.out, options.plot}) {
    if (!path.empty()) check_writable(path);
  }
  if (!options.out.empty() && !options.plot.empty() && whole(options.out) == whole(options.plot)) {
    throw UsageError(message("The model and its plot have the same name. Change --out or --plot."));
  }
  note_idle_options(kind, options, context);

  const Call call(context.stop);
  Expression expression(options);
  const Function g = std::ref(expression);
  Construction built = builders.at(found - kinds.begin())(g, options);
  // Drawn first, so that a point at which the function fails leaves no file.
  const std::string figure = options.plot.empty() ? "" : construction_figure({g, options}, built);
  if (!options.out.empty()) save_model(built.model, options.out);
  if (!options.plot.empty()) write_file(options.plot, figure);
  return built;
}

}  // namespace architope
