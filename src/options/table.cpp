#include "options/table.h"

namespace architope {

// A command takes the options that its struct has fields for.
// NOLINTBEGIN(bugprone-macro-parentheses): `field` is a name.
#define ARCHITOPE_OPTION(field, ...)                        \
  if constexpr (requires { options.field; }) {              \
    table.push_back({#field, &options.field, __VA_ARGS__}); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define ARCHITOPE_ONLY(command, field, ...) \
  ARCHITOPE_OPTION(field, __VA_ARGS__)      \
  if constexpr (requires { options.field; }) table.back().only = command;

template <class O>
std::vector<Option> option_table(O& options) {
  std::vector<Option> table;
  // clang-format off
  ARCHITOPE_ONLY("-", data, "FILE", "The table, if the command line names none")
  ARCHITOPE_OPTION(out, "PATH", "Where to write")

  ARCHITOPE_OPTION(target, "COL,...", "The column to predict, or several")
  ARCHITOPE_OPTION(partition, "SPEC", "auto, none, COL, COL+COL (crossed), COL@1,2 (cut) or kmeans4:COL+COL")
  ARCHITOPE_OPTION(merge, "FROM=INTO", "Join one part to another; repeatable")
  ARCHITOPE_OPTION(zero, "PART", "Predict exactly 0 in this part; repeatable")
  ARCHITOPE_OPTION(part, "NAME", "The part to retrain or add; repeatable. With none, all is updated")
  ARCHITOPE_OPTION(drop, "COL,...", "Columns to leave out")
  ARCHITOPE_OPTION(split_column, "COL", "A column of train and test")
  ARCHITOPE_OPTION(loss, "LOSS", "auto, mae, mse, huber[:DELTA], quantile:Q,..., log, poisson, gamma or tweedie[:P]")
  ARCHITOPE_ONLY("-", regression, "", "Keep the loss auto from taking the target for classes")
  ARCHITOPE_OPTION(exposure, "COL", "Predict a rate times this column")
  ARCHITOPE_OPTION(increasing, "COL,...", "Predictions never fall as these rise")
  ARCHITOPE_OPTION(decreasing, "COL,...", "Predictions never rise as these rise")
  ARCHITOPE_OPTION(weight, "COL", "A column of row weights")
  ARCHITOPE_OPTION(group, "COL", "Keep the rows of each value in one fold")
  ARCHITOPE_OPTION(time, "COL", "Hold out only rows later than those trained on")
  ARCHITOPE_OPTION(fold_column, "COL", "Your own folds: one for each value of this column")
  ARCHITOPE_ONLY("fit", held_out, "FILE", "Write the held-out prediction of each row")
  ARCHITOPE_OPTION(latitude, "COL", "The latitude, if its name does not say so")
  ARCHITOPE_OPTION(longitude, "COL", "The longitude, likewise")
  ARCHITOPE_OPTION(allow_negative, "", "Predict below 0 although no target is")

  ARCHITOPE_OPTION(effort, "", "The budget of work")
  ARCHITOPE_ONLY("fit", time_limit, "SECONDS", "Start no optional work after this; 0 for no limit")
  ARCHITOPE_OPTION(neighbours, "", "Allow training rows in the model, for a little more accuracy")
  ARCHITOPE_OPTION(no_neighbours, "", "Do not, even if a configuration or the --like model does")
  ARCHITOPE_ONLY("fit", like, "MODEL", "Retrain with this model's settings and partition")
  ARCHITOPE_OPTION(trials, "N", "Candidates to try; 0 for as many as suit", 0, 100'000)
  ARCHITOPE_OPTION(folds, "N", "Folds of cross-validation", 2, 100)
  ARCHITOPE_OPTION(seed, "N", "Seed of the random draws, but for the split")
  ARCHITOPE_OPTION(split_seed, "N", "Seed of the split and the folds")
  ARCHITOPE_ONLY("compare", search, "", "Whether poor candidates are dropped early")
  ARCHITOPE_ONLY("compare", test_share, "SHARE", "Rows to test on, with no split column", 0.001, 0.9)
  ARCHITOPE_ONLY("compare", repeats, "N", "Seeds to repeat over", 1, 1000)
  ARCHITOPE_ONLY("compare", unit, "SIZE", "Print errors in multiples of this", 1e-300, 1e300)
  ARCHITOPE_ONLY("compare", curves, "", "Also plot the winners' training loss and time by epoch")
  ARCHITOPE_ONLY("-", space, "OBJECT", "compare: settings, or lists of them, for every model")
  ARCHITOPE_ONLY("-", models, "LIST", "compare: the models")
  ARCHITOPE_ONLY("-", candidates, "LIST", "fit: settings to try in place of the portfolio")

  ARCHITOPE_OPTION(interval, "P", "Coverage of the intervals or the sets of classes, such as 0.9", 0, 0.9999)
  ARCHITOPE_OPTION(explain, "", "Add each column's contribution")
  ARCHITOPE_OPTION(part_probabilities, "", "Add the probability of each part")
  ARCHITOPE_OPTION(keep, "COL,...", "Columns to copy to the output")
  ARCHITOPE_OPTION(json, "", "Print JSON")
  ARCHITOPE_ONLY((std::is_same_v<O, Options> ? "fit" : ""), report, "FILE", "Write an HTML report")

  ARCHITOPE_OPTION(categorical, "COL,...", "Columns to read as labels")
  ARCHITOPE_OPTION(text, "COL,...", "Columns to read word by word")
  ARCHITOPE_OPTION(numeric, "COL,...", "Columns to read as numbers, stray words as missing")
  ARCHITOPE_OPTION(missing, "VALUE", "Another spelling of a missing value; repeatable")
  ARCHITOPE_OPTION(genuine, "VALUE", "A number that only looks like a missing code; repeatable")
  ARCHITOPE_OPTION(date_format, "FORMAT", "As for strptime, such as %d/%m/%Y")
  ARCHITOPE_OPTION(decimal, ".|,", "The decimal mark, where a file leaves it open")
  ARCHITOPE_OPTION(encoding, "NAME", "Of text that is not UTF-8, such as latin1")

  ARCHITOPE_OPTION(threads, "N", "0 for one on each core", 0, 65'536)
  ARCHITOPE_OPTION(engine, "", "What trains the networks")
  ARCHITOPE_OPTION(precision, "", "auto trains with bf16 products where they are faster")
  ARCHITOPE_OPTION(device, "", "cuda runs the libtorch engine on a GPU")

  ARCHITOPE_OPTION(function, "EXPR", "In x, or in x1, x2 and so on")
  ARCHITOPE_OPTION(lipschitz, "RHO", "step, boxes: the function's Lipschitz constant", 0, 1e300)
  ARCHITOPE_OPTION(epsilon, "EPS", "step, boxes: the error to promise", 0, 1e300)
  ARCHITOPE_OPTION(dim, "D", "boxes, shallow: the number of variables", 1, 8)
  ARCHITOPE_OPTION(from, "X", "The low end of each variable", -1e15, 1e15)
  ARCHITOPE_OPTION(to, "X", "The high end of each variable", -1e15, 1e15)
  ARCHITOPE_OPTION(adaptive, "", "step: spend no units on flat stretches")
  ARCHITOPE_OPTION(constants, "", "boxes: build the architope of constants instead")
  ARCHITOPE_OPTION(activation, "exp|sigmoid|tanh|relu|silu|square", "shallow: of the hidden layer")
  ARCHITOPE_OPTION(width, "N", "shallow: hidden units", 1, 1024)
  ARCHITOPE_OPTION(plot, "FILE", "The SVG to write; by default beside the model")

  ARCHITOPE_OPTION(kind, "", "The pattern")
  ARCHITOPE_OPTION(rows, "N", "Rows", 1, 100'000'000)
  ARCHITOPE_OPTION(columns, "N", "Input columns", 2, 5000)
  ARCHITOPE_OPTION(parts, "N", "Parts", 1, 5000)
  ARCHITOPE_OPTION(noise, "SIZE", "Standard deviation of the noise", 0, 1e300)
  // clang-format on
  for (Option& option : table) {
    std::ranges::replace(option.name, '_', '-');
    if (auto* const* choice = std::get_if<AnyChoice*>(&option.field))
      option.value = (*choice)->names;
  }
  return table;
}

#undef ARCHITOPE_ONLY
#undef ARCHITOPE_OPTION

template std::vector<Option> option_table(Options&);
template std::vector<Option> option_table(RefitOptions&);
template std::vector<Option> option_table(PredictOptions&);
template std::vector<Option> option_table(EvaluateOptions&);
template std::vector<Option> option_table(InspectOptions&);
template std::vector<Option> option_table(ExportOptions&);
template std::vector<Option> option_table(ConstructOptions&);
template std::vector<Option> option_table(GenerateOptions&);

}  // namespace architope
