#include "workflow/option_table.h"

#include <ranges>

#include "nn/json.h"
#include "table/files.h"

namespace architope {
namespace {

const std::string kSearching = "compare fit", kTraining = kSearching + " refit";
const std::string kReading = kTraining + " predict evaluate";
using O = Options;

// clang-format off
const std::vector<OptionInfo> kOptions = {
  {"data", &O::data, "", "FILE", "The table, if the command line names none"},
  {"out", &O::out, kTraining + " predict export construct generate", "PATH", "Where to write"},

  {"target", &O::target, kSearching, "COL,...", "The column to predict, or several"},
  {"partition", &O::partition, kSearching, "SPEC", "auto, none, COL, COL+COL (crossed), COL@1,2 (cut) or kmeans4:COL+COL"},
  {"merge", &O::merge, kSearching, "FROM=INTO", "Join one part to another; repeatable"},
  {"zero", &O::zero, kSearching, "PART", "Predict exactly 0 in this part; repeatable"},
  {"part", &O::part, "refit", "NAME", "The part to retrain or add; repeatable"},
  {"drop", &O::drop, kSearching, "COL,...", "Columns to leave out"},
  {"split-column", &O::split_column, kTraining + " evaluate", "COL", "A column of train and test"},
  {"loss", &O::loss, kSearching, "LOSS", "mae, mse, huber, huber:DELTA or quantile:Q"},
  {"weight", &O::weight, kTraining + " evaluate", "COL", "A column of row weights"},
  {"group", &O::group, kTraining, "COL", "Keep the rows of each value in one fold"},
  {"time", &O::time, kTraining, "COL", "Hold out only rows later than those trained on"},
  {"latitude", &O::latitude, kSearching, "COL", "The latitude, if its name does not say so"},
  {"longitude", &O::longitude, kSearching, "COL", "The longitude, likewise"},
  {"allow-negative", &O::allow_negative, kSearching, "", "Predict below 0 although no target is"},

  {"effort", &O::effort, kSearching, "quick|standard|thorough", "The budget of work"},
  {"time-limit", &O::time_limit, "fit", "SECONDS", "Start no optional work after this; 0 for no limit"},
  {"no-neighbours", &O::no_neighbours, kSearching, "", "Keep no training rows in the model"},
  {"like", &O::like, "fit", "MODEL", "Retrain with this model's settings and partition"},
  {"trials", &O::trials, kSearching, "N", "Candidates to try; 0 for as many as suit", 0, 100'000},
  {"folds", &O::folds, kSearching, "N", "Folds of cross-validation", 2, 100},
  {"seed", &O::seed, kTraining + " generate", "N", "Seed of the random draws, but for the split"},
  {"split-seed", &O::split_seed, kSearching, "N", "Seed of the split and the folds"},
  {"search", &O::search, "compare", "racing|exhaustive", "Whether poor candidates are dropped early"},
  {"test-share", &O::test_share, "compare", "SHARE", "Rows to test on, with no split column", 0.001, 0.9},
  {"repeats", &O::repeats, "compare", "N", "Seeds to repeat over", 1, 1000},
  {"unit", &O::unit, "compare", "SIZE", "Print errors in multiples of this", 1e-300, 1e300},
  {"curves", &O::curves, "compare", "", "Also plot the winners' training loss and time by epoch"},
  {"space", &O::space, "", "OBJECT", "compare: settings, or lists of them, for every model"},
  {"models", &O::models, "", "LIST", "compare: the models"},
  {"candidates", &O::candidates, "", "LIST", "fit: settings to try in place of the portfolio"},

  {"interval", &O::interval, "predict evaluate export", "P", "Coverage of the intervals, such as 0.9", 0, 0.9999},
  {"explain", &O::explain, "predict", "", "Add each column's contribution"},
  {"keep", &O::keep, "predict", "COL,...", "Columns to copy to the output"},
  {"json", &O::json, "evaluate inspect construct", "", "Print JSON"},
  {"report", &O::report, "fit evaluate", "FILE", "Write an HTML report"},

  {"categorical", &O::categorical, kSearching, "COL,...", "Columns to read as labels"},
  {"numeric", &O::numeric, kReading, "COL,...", "Columns to read as numbers, stray words as missing"},
  {"missing", &O::missing, kReading, "VALUE", "Another spelling of a missing value; repeatable"},
  {"genuine", &O::genuine, kTraining + " evaluate", "VALUE", "A number that only looks like a missing code; repeatable"},
  {"date-format", &O::date_format, kReading, "FORMAT", "As for strptime, such as %d/%m/%Y"},
  {"decimal", &O::decimal, kReading, ".|,", "The decimal mark, where a file leaves it open"},
  {"encoding", &O::encoding, kReading, "NAME", "Of text that is not UTF-8, such as latin1"},

  {"threads", &O::threads, kReading, "N", "0 for one on each core", 0, 65'536},
  {"engine", &O::engine, kTraining, "fused|libtorch", "What trains the networks"},
  {"precision", &O::precision, kTraining, "auto|fp32", "auto trains with bf16 products where they are faster"},
  {"device", &O::device, kTraining, "cpu|cuda", "cuda runs the libtorch engine on a GPU"},

  {"function", &O::function, "construct", "EXPR", "In x, or in x1, x2 and so on"},
  {"lipschitz", &O::lipschitz, "construct", "RHO", "step, boxes: the function's Lipschitz constant", 0, 1e300},
  {"epsilon", &O::epsilon, "construct", "EPS", "step, boxes: the error to promise", 0, 1e300},
  {"dim", &O::dim, "construct", "D", "boxes, shallow: the number of variables", 1, 8},
  {"from", &O::from, "construct", "X", "The low end of each variable", -1e15, 1e15},
  {"to", &O::to, "construct", "X", "The high end of each variable", -1e15, 1e15},
  {"adaptive", &O::adaptive, "construct", "", "step: spend no units on flat stretches"},
  {"constants", &O::constants, "construct", "", "boxes: build the architope of constants instead"},
  {"activation", &O::activation, "construct", "exp|sigmoid|tanh|relu|silu|square", "shallow: of the hidden layer"},
  {"width", &O::width, "construct", "N", "shallow: hidden units", 1, 1024},
  {"plot", &O::plot, "construct", "FILE", "The SVG to write; by default beside the model"},

  {"kind", &O::kind, "generate", "oblique|boxes|curved|smooth|noise", "The borders between parts"},
  {"rows", &O::rows, "generate", "N", "Rows", 1, 100'000'000},
  {"columns", &O::columns, "generate", "N", "Input columns", 2, 5000},
  {"parts", &O::parts, "generate", "N", "Parts", 1, 5000},
  {"noise", &O::noise, "generate", "SIZE", "Standard deviation of the noise", 0, 1e300},
};
// clang-format on

void read_option(Fields& fields, const OptionInfo& option, std::string& value) {
  std::vector<std::string> choices;
  for (const auto choice : std::views::split(option.value, '|')) {
    choices.emplace_back(choice.begin(), choice.end());
  }
  if (choices.size() == 1) choices.clear();
  fields.read(option.name, value, choices);
}

void read_option(Fields& fields, const OptionInfo& option, Json& value) {
  if (!fields[option.name].is_null()) value = fields[option.name];
}

template <class T>
void read_option(Fields& fields, const OptionInfo& option, T& value) {
  if constexpr (std::is_same_v<T, int> || std::is_same_v<T, double>) {
    fields.read(option.name, value, option.low, option.high);
  } else {
    fields.read(option.name, value);
  }
}

}  // namespace

std::span<const OptionInfo> option_table() { return kOptions; }

bool takes(const OptionInfo& option, const std::string& command) {
  return (" " + option.commands + " ").find(" " + command + " ") != std::string::npos;
}

void apply_options(const Json& object, Options& options) {
  Fields fields(object, "");
  for (const OptionInfo& option : kOptions) {
    std::visit([&](auto field) { read_option(fields, option, options.*field); }, option.field);
    if (!fields[option.name].is_null()) options.stated.push_back(option.name);
  }
  fields.finish();
}

Json resolved_options(const Options& options, const std::string& command) {
  Json object;
  for (const OptionInfo& option : kOptions) {
    if (!takes(option, command) && !option.commands.empty()) continue;
    const Json value = std::visit([&](auto field) { return Json(options.*field); }, option.field);
    if (!(value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty()))
      object[option.name] = value;
  }
  return object;
}

Options parse_options(std::string_view text) {
  Options options;
  try {
    apply_options(parse_json(text), options);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw UsageError(std::string(message.substr(message.find(' ') + 1)));
  }
  return options;
}

Options read_options(const std::filesystem::path& path) {
  try {
    Options options = parse_options(read_file(path));
    if (!options.data.empty() && options.data != "-")
      options.data = path.parent_path() / options.data;
    return options;
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace architope
