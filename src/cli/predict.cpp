#include "cli/commands.h"

namespace architope::cli {

const Command kPredict = {"predict",
                          {"MODEL", "DATA"},
                          "Predict each row of a table",
                          "price.architope new.csv --interval 0.9 --keep id --out predictions.csv",
                          usual_options<PredictOptions>,
                          [](Invocation& call) {
                            const auto options = call.options<PredictOptions>();
                            if (!options.out.empty()) call.output(call.arguments);
                            predict_file(load_model(call.arguments[0]), options, call.context);
                          }};

}  // namespace architope::cli
