#pragma once

#include "ensemble/forecast.h"
#include "ensemble/parts.h"
#include "problem/groups.h"
#include "problem/problem.h"
#include "report/page.h"

namespace architope {

/// How the best members did on groups that they had never met.
struct Strangers {
  Groups groups;
  Rows rows;
  Tensor scores;  ///< For those.
};

/// A model from `fit`, with what its record and its report are made of.
struct Fitted {
  Model model;
  Ensemble ensemble;
  Correction correction;
  Routing routing;
  Json partition;  ///< As --partition would state it.
  std::vector<PartFit> parts;
  Validated f0, whole;  ///< f_0 with its correction, and that with the parts that won.
  std::optional<Forecast> forecast;
  std::optional<Strangers> strangers;
  std::vector<std::string> remarks;
  std::vector<std::string> warnings;  ///< They may quote cells, so the model does not keep them.
};

/// `like`, if given, supplies the settings and the partition in place of a search. `look`, if
/// given, sees the finished fit.
Model fit_model(const Problem& problem, const Options& options, const Context& context,
                Runner& runner, const Model* like = nullptr,
                const std::function<void(Fitted&)>& look = {});

/// As `fit`, and `look` sees the finished fit.
Model fit_and_look(Table table, const Options& options, const Context& context,
                   const std::function<void(const Fitted&, const Problem&)>& look);

/// Holds out whole `groups` or, with none, the labels of an influential column that has many. Empty
/// unless new groups prove harder than known ones.
std::optional<Strangers> try_strangers(const Ensemble& ensemble, std::optional<Groups> groups,
                                       const std::vector<Influence>& influences,
                                       const Problem& problem, const Options& options);

/// Offers `renewal` the model's heaviest members and a smooth network, to be trained on its rows.
void add_renewals(const Model& model, PartFit& renewal);

/// Negative targets among `rows` are a DataError if the model never predicts below 0.
void require_floor_holds(const Model& model, const Problem& problem, const Rows& rows,
                         const std::string& subject);

/// `refit` with no part: the old model shifted or scaled, new models, or a blend of those.
Refit update_whole(const Model& model, const Problem& problem, Runner& runner, int seed);

Candidate stored_candidate(const Model& model, const Record::Member& member);

/// The folds of `rows`, which rise. `keys` are from `Problem::row_keys`.
Folds validation_folds(const Problem& problem, const Rows& rows, int count, int seed,
                       std::span<const std::uint64_t> keys);

/// Adds the members, the parts, the errors and the remarks to the model's record.
void write_record(Fitted& fitted, const Problem& problem, const Options& options);

/// The columns of --held-out, with a row for each of the table.
std::vector<Column> held_out_columns(const Fitted& fitted, const Problem& problem);

/// Of the held-out rows.
Report fit_report(const Fitted& fitted, const Problem& problem);

}  // namespace architope
