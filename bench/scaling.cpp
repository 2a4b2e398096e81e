#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include "architope/workflow.h"
#include "bench.h"

namespace architope::bench {
namespace {

/// The search for an architope of four parts, the first of which holds `largest` of the rows.
void search_parts(const std::string& search, double largest, int threads) {
  constexpr int kRows = 10'000;
  Table table = generate({.rows = kRows, .parts = 4});
  Column& part = *std::ranges::find(table.columns, "part", &Column::name);
  for (int row = 0; row < kRows; ++row) part.values[row] = row < largest * kRows ? 0 : 1 + row % 3;
  compare(
      table,
      {.target = {"y"},
       .partition = "part",
       .trials = search == "racing" ? 200 : 32,
       .search = search,
       .space = {{"epochs", {50, 100, 150, 200}},
                 {"height", {50, 70, 100, 150, 200, 250, 300, 350}},
                 {"rate",
                  {0.0003, 0.0005, 0.001, 0.002, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2}}},
       .models = Json::parse(R"([{"name": "ffNN-tope", "partitioned": true}])"),
       .threads = threads});
}

/// Seconds on the clock until `count` processes have each run `body`.
double time_processes(int count, const std::function<void()>& body) {
  std::fflush(stdout);
  const auto began = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) {
    if (fork() != 0) continue;
    body();
    _exit(0);
  }
  for (int i = 0, status = 0; i < count; ++i) {
    if (wait(&status) < 0 || status != 0) throw std::runtime_error("A timed process failed.");
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

}  // namespace

void print_scaling() {
  fmt::print("Seconds for a search of four parts.\n\n");
  fmt::print("| search | largest part | two runs at once | one run, 2 threads | efficiency |\n");
  fmt::print("| --- | --- | --- | --- | --- |\n");
  for (const std::string search : {"exhaustive", "racing"}) {
    for (const double largest : {0.25, 0.85}) {
      const double apart = time_processes(2, [&] { search_parts(search, largest, 1); });
      const double shared = time_processes(1, [&] { search_parts(search, largest, 2); });
      fmt::print("| {} | {:.0f}% | {:.2f} | {:.2f} | {:.0f}% |\n", search, 100 * largest, apart,
                 shared, 100 * apart / 2 / shared);
    }
  }
  fmt::print("\n");
}

}  // namespace architope::bench
