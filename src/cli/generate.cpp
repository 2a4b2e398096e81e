#include "cli/commands.h"

namespace architope::cli {
namespace {

void run_generate(Invocation& call) {
  const auto options = call.options<GenerateOptions>();
  TableWriter writer(options.out.empty() ? "-" : call.output({}));
  writer.write(generate(options).columns);
  writer.commit();
}

}  // namespace

const Command kGenerate = {"generate",
                           {},
                           "Write a table whose parts follow different laws",
                           "--kind curved --rows 20000 --out pattern.csv",
                           usual_options<GenerateOptions>,
                           run_generate};

}  // namespace architope::cli
