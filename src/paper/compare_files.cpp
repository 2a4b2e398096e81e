#include "options/table.h"
#include "paper/compare.h"
#include "report/from_model.h"
#include "report/plot.h"
#include "report/terminal.h"
#include "table/files.h"

namespace architope {
namespace {

/// Writes objects as the rows of a CSV file, with the keys in `first` before the others.
void write_records(const std::filesystem::path& path, const std::vector<Json>& records,
                   std::vector<std::string> first) {
  for (const Json& record : records) {
    for (const auto& [key, value] : record.items()) {
      if (std::ranges::count(first, key) == 0) first.push_back(key);
    }
  }
  std::vector<Column> columns;
  for (const std::string& name : first) {
    Column& column = columns.emplace_back(Column{{name, ColumnKind::category}});
    for (const Json& record : records) {
      const Json value = record.value(name, Json());
      const bool blank =
          value.is_null() || (value.is_number() && !std::isfinite(value.get<double>()));
      column.values.push_back(blank ? NAN : column.labels.size());
      if (!blank) column.labels.push_back(plain_text(value));
    }
  }
  TableWriter writer(path);
  writer.write(columns);
  writer.commit();
}

void write_split(const std::filesystem::path& path, const Problem& problem) {
  Column split{{"split", ColumnKind::category},
               std::vector<double>(problem.data.rows(), 2),
               {"train", "test", "unused"}};
  for (const int row : problem.train) split.values[row] = 0;
  for (const int row : problem.test) split.values[row] = 1;
  TableWriter writer(path);
  writer.write({split});
  writer.commit();
}

void add_trials(const SearchedModel& each, std::vector<Json>& records, Report& report) {
  for (std::size_t s = 0; s < each.searches.size(); ++s) {
    const SearchResult& search = each.searches[s];
    const int index = each.plan.parts[s];
    const std::string part = index < 0 ? "all" : each.plan.partition->names()[index];
    for (const GridResult& trial : search.trials) {
      const bool won = &trial == &search.trials[search.winner];
      Json record = trial.candidate;
      record.erase("features");
      if (trial.status != "unopposed")
        report.trials.push_back(reported_trial(each.result.name, part, record, trial.error));
      if (won && !trial.curve.empty())
        report.learning_curves.push_back(series_of(each.plan.searches[s].name, trial.curve));
      record.update({{"model", each.result.name},
                     {"part", part},
                     {"status", trial.status},
                     {"winner", won},
                     {"cv_error", trial.error},
                     {"folds_run", trial.folds},
                     {"epochs_run", trial.epochs}});
      records.push_back(std::move(record));
    }
  }
}

}  // namespace

void write_comparison(const std::vector<SearchedModel>& searched, const Problem& problem,
                      const Options& options, const Runner& runner) {
  const std::filesystem::path folder = options.out;
  const auto by_parts = [](const SearchedModel& each) {
    return each.result.model.network->partition()->size();
  };
  const auto by_error = [&](const SearchedModel& each) {
    return each.result.test.named(problem.task->main_metric());
  };
  Report report = start_report(
      std::ranges::max_element(searched, {}, by_parts)->result.model, problem, problem.test,
      fmt::format("Scored on {} test rows, which no model saw.", problem.test.size()));
  report.importance = importance_on(std::ranges::min_element(searched, {}, by_error)->result.model,
                                    problem, problem.test, options.threads);
  Options resolved = options;
  Json results = {{"version", kVersion},
                  {"config", option_values(option_table(resolved), "compare")},
                  {"job_seconds", runner.job_seconds()}};
  std::vector<Json> trials;
  for (const SearchedModel& each : searched) {
    const ComparedModel& result = each.result;
    save_model(result.model, folder / "models" / (result.name + ".architope"));
    results["models"][result.name] = {{"test", result.test},
                                      {"train", result.train},
                                      {"t_time_s", result.total_seconds},
                                      {"p_time_s", result.parallel_seconds},
                                      {"fallback_time_s", result.fallback_seconds},
                                      {"chosen", result.chosen},
                                      {"test_mae_by_seed", result.repeats}};
    ReportedModel& shown = report.models.emplace_back(
        reported_model(result.name, each.test_predictions, problem, problem.test));
    shown.seconds = result.total_seconds;
    if (options.repeats > 1) shown.repeats = result.repeats;
    add_trials(each, trials, report);
  }
  write_records(folder / "trials.csv", trials,
                {"model", "part", "status", "winner", "cv_error", "folds_run", "epochs_run"});
  write_split(folder / "split.csv", problem);
  write_file(folder / "report.html", render_page(report));
  write_file(folder / "results.json", json_text(results));
  for (const SearchedModel& each : searched) {
    const Model& model = each.result.model;
    export_model(model, folder / "models" / (each.result.name + ".pt"), usual_interval(model));
  }
}

void write_curves(const std::vector<SearchedModel>& searched, const Objective& objective,
                  const Options& options, Runner& runner) {
  std::vector<Job> jobs;
  for (const SearchedModel& each : searched) {
    for (std::size_t s = 0; s < each.searches.size(); ++s) {
      const Search& search = each.plan.searches[s];
      const Candidate& winner = each.searches[s].trials[each.searches[s].winner].candidate;
      Job job{winner,
              std::make_shared<Fold>(Fold{search.rows, search.rows}),
              job_seed(options.seed, winner, search.name),
              all_rows(winner.epochs + 1),
              {},
              Job::Keep::errors};
      job.checkpoints.erase(job.checkpoints.begin());
      jobs.push_back(std::move(job));
    }
  }
  const auto outcomes = runner.run("Tracing the winners", objective, jobs);
  std::array panels = {Plot{"Training loss", "complete epochs", objective.task()->name()},
                       Plot{"Training time", "complete epochs", "CPU seconds"}};
  std::vector<Json> records;
  for (std::size_t first = 0; const SearchedModel& each : searched) {
    const std::size_t count = each.searches.size();
    std::map<int, double> loss, total, longest;
    int epochs = 0;
    for (std::size_t j = first; j < first + count; ++j)
      epochs = std::max(epochs, outcomes[j].epoch);
    for (int epoch = 1; epoch <= epochs; ++epoch) {
      double rows = 0;
      for (std::size_t j = first; j < first + count; ++j) {
        const int at = std::min(epoch, outcomes[j].epoch);
        const auto size = static_cast<double>(jobs[j].fold->train.size());
        rows += size;
        loss[epoch] += outcomes[j].errors.at(at) * size;
        total[epoch] += outcomes[j].clock.at(at);
        longest[epoch] = std::max(longest[epoch], outcomes[j].clock.at(at));
      }
      const Task::Traits traits = objective.task()->traits();
      loss[epoch] /= rows * std::pow(options.unit, traits.residual ? traits.degree : 0);
      records.push_back({{"model", each.result.name},
                         {"epoch", epoch},
                         {"loss", loss[epoch]},
                         {"t_time_s", total[epoch]},
                         {"p_time_s", longest[epoch]}});
    }
    first += count;
    if (count > 0) panels[0].series.push_back(series_of(each.result.name, loss));
    if (count > 0) panels[1].series.push_back(series_of(each.result.name, total));
    if (count > 1)
      panels[1].series.push_back(series_of(each.result.name + ", longest part", longest));
  }
  if (!runner.leads()) return;
  write_records(std::filesystem::path(options.out) / "curves.csv", records, {"model", "epoch"});
  write_file(std::filesystem::path(options.out) / "curves.svg",
             svg_figure(std::span<const Plot>(panels)));
}

}  // namespace architope
