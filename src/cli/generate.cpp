#include "cli/commands.h"

namespace architope::cli {
namespace {

void run_generate(Invocation& call) {
  TableWriter writer(call.options.out.empty() ? "-" : call.output({}));
  writer.write(generate(call.options).columns);
  writer.commit();
}

}  // namespace

const Command kGenerate = {"generate",
                           {},
                           "Write a table whose parts follow different laws",
                           "--kind curved --rows 20000 --out pattern.csv",
                           run_generate};

}  // namespace architope::cli
