#include "model/explain.h"
#include "model/fingerprints.h"
#include "nn/threads.h"
#include "partition/boxes.h"
#include "table/files.h"
#include "table/names.h"
#include "workflow/calibration.h"
#include "workflow/fit.h"
#include "workflow/reading.h"

namespace architope {
namespace {

constexpr std::size_t kFewestRefitRows = 20, kFewestNewRows = 30;

/// The old partition, and after its parts those of `names` that the stored rule newly gives.
PartitionPtr extended_partition(const Model& model, const Table& table, const Problem& problem,
                                const Options::Names& names) {
  const PartitionPtr& old = model.network->partition();
  const auto is_new = [&](const std::string& name) { return !find_name(name, old->names()); };
  if (std::ranges::none_of(names, is_new)) return old;
  std::vector<Box> boxes = boxes_of(*old);
  const Json stated = model.card.value("partition", Json());
  const PartitionSpec spec =
      stated.is_string() ? parse_partition(stated, {}, table) : PartitionSpec();
  if (spec.kind == PartitionSpec::Kind::columns) {
    const PartitionPtr possible = fit_partition(spec, problem.data, problem.train, 0);
    for (const Box& box : boxes_of(*possible)) {
      const auto asked = [&](const std::string& name) {
        const auto index = find_name(name, possible->names());
        return is_new(name) && index && possible->names()[*index] == box.part;
      };
      const auto taken = [&](const Box& other) { return overlap(box, other); };
      if (std::ranges::any_of(names, asked) && std::ranges::none_of(boxes, taken))
        boxes.push_back(box);
    }
  }
  return boxes.empty() ? old : box_partition(boxes, problem.data.inputs);
}

/// The old model with room for new parts, which are left to f_0 and use its scores.
Model with_partition(Model model, const Problem& problem, const PartitionPtr& partition) {
  const int old = model.network->partition()->size();
  model.intervals = extended_intervals(model, partition);
  std::vector<ModulePtr> parts = model.network->parts();
  parts.resize(partition->size());
  model.network = std::make_shared<ArchitopeModule>(partition, model.network->fallback(), parts);
  model.network->eval();
  Rows sources = all_rows(partition->size() + 1);
  for (int& source : sources) source = std::min(source, old);
  model.typical = take_rows(model.typical, sources);
  const std::size_t added = partition->size() - old;
  Json& cards = model.card["parts"];
  cards.insert(cards.begin() + old, added, Json{{"rows", 0}, {"uses", "f_0"}});
  for (std::size_t j = 0; j < model.schema.inputs.size(); ++j) {
    if (model.schema.inputs[j].kind == ColumnKind::text)
      model.schema.inputs[j] = problem.schema.inputs[j];
  }
  return model;
}

/// One part on its way to a new network.
struct Renewal {
  int part = 0;
  Rows rows;
  Validation judged;  ///< Holds out only rows that the old model never saw, if `fresh`.
  bool fresh = false;
  std::vector<Entry> entries;
};

Validated as_it_is(const ModulePtr& module, const Validation& validation) {
  Validated validated{module, std::vector(validation.folds.size(), module)};
  for (const FoldPtr& fold : validation.folds) {
    validated.held.push_back(forward_rows(*module, validation.data().x, fold->held));
  }
  return validated;
}

/// The part's network as it stands, on the held-out rows of `validation`.
Validated old_network(const Model& model, int part, const Validation& validation) {
  const ModulePtr own = model.network->parts()[part];
  return as_it_is(own ? own : model.network->fallback(), validation);
}

/// The part's held-out error when it was last trained, or 0.
double stored_error(const Model& model, int part) {
  const Json& cards = model.card["parts"];
  return cards[part].value("error", cards.back().value("error", 0.0));
}

void check_rows(const Model& model, const Problem& problem, int part, const Rows& rows,
                const Context& context) {
  const std::string& name = model.network->partition()->names()[part];
  if (rows.size() < kFewestRefitRows) {
    throw DataError(fmt::format(R"({} has {} rows in the part "{}", and refitting needs {}.)",
                                problem.source, rows.size(), name, kFewestRefitRows));
  }
  if (const std::size_t before = model.card["parts"][part].value("rows", 0);
      2 * rows.size() < before) {
    context.note(
        fmt::format(R"(Warning: the part "{}" has {} rows here, and had {}. Its new network )"
                    "learns from these alone, so add the old rows if they still hold.",
                    name, rows.size(), before));
  }
  const Tensor y = take_rows(problem.data.y, rows);
  if (model.floor && !model.floor->forward(y).equal(y)) {
    throw DataError(fmt::format(
        R"(The part "{}" now has negative targets, and this model never predicts below 0. )"
        "Retrain all of it with fit --like.",
        name));
  }
}

Renewal plan_renewal(const Model& model, const Problem& problem, int part, const Rows& rows,
                     const Validation& validation) {
  const std::string& name = model.network->partition()->names()[part];
  Renewal renewal{part, rows, validation};
  for (FoldPtr& fold : renewal.judged.folds) {
    const auto prints = row_fingerprints(problem.encoded_all(), problem.data.y, fold->held);
    Fold unseen{fold->train};
    for (std::size_t i = 0; i < prints.size(); ++i) {
      if (never_seen(model.fingerprints, prints[i])) unseen.held.push_back(fold->held[i]);
    }
    fold = std::make_shared<Fold>(std::move(unseen));
  }
  renewal.fresh =
      renewal.judged.held().size() >= std::min(kFewestNewRows, validation.held().size());
  // Old rows that were rounded or corrected hash as new, and show by being predicted too well.
  renewal.fresh = renewal.fresh && held_error(old_network(model, part, renewal.judged),
                                              renewal.judged) > 0.75 * stored_error(model, part);
  if (!renewal.fresh) renewal.judged = validation;
  const Json leader = std::ranges::max(
      model.card["members"], {}, [](const Json& member) { return member["weight"].get<double>(); });
  const Candidate stored = read_candidate(leader["settings"], "the model's settings");
  Candidate own = for_forecast(resized(stored, model.card["rows"], rows.size()));
  own.training.epochs = std::min(own.training.epochs, stored.training.epochs);
  renewal.entries = {{own, validation, name},
                     {smooth_candidate(own.training.loss, rows.size()), validation, name}};
  return renewal;
}

/// The schema's inputs, each date with the range that it has in `rows`.
std::vector<Input> with_dates_of(const Problem& problem, const Rows& rows) {
  std::vector<Input> inputs = problem.schema.inputs;
  for (int j = 0; j < inputs.size(); ++j) {
    if (inputs[j].kind != ColumnKind::date) continue;
    const Distribution dates(column_at(problem.data.x, j, rows));
    inputs[j].low = dates.quantile(0);
    inputs[j].high = dates.quantile(1);
  }
  return inputs;
}

/// For the dates beyond the part's rows. Folds that go forward in time have judged that already.
std::optional<Forecast> forecast_part(const Renewal& renewal, Module& network,
                                      const Problem& problem) {
  if (!problem.times.empty() || moments_of(problem.data.inputs).empty()) return {};
  const Entry& own = renewal.entries[0];
  const auto ranked = influences(network, problem.data, renewal.rows);
  return fit_forecast(own.validation, own.candidate, true,
                      among_first(ranked, problem.schema.inputs.size()), renewal.rows,
                      Effort::quick);
}

Refit::Part settle_renewal(const Renewal& renewal, const Problem& problem, const Context& context,
                           Model& model) {
  const Validation& judged = renewal.judged;
  const ArchitopeModule& network = *model.network;
  const std::string name = network.partition()->names()[renewal.part];
  std::vector<Validated> members;
  std::vector<std::string> kinds;
  for (const Entry& entry : renewal.entries) {
    if (!entry.validated()) continue;
    members.push_back(narrowed(*entry.validated(), entry.validation, judged));
    kinds.emplace_back(&entry == renewal.entries.data() ? "own network" : "smooth network");
  }
  if (members.empty()) throw DataError(fmt::format(R"(Training diverged in the part "{}".)", name));
  if (renewal.fresh) {
    members.push_back(as_it_is(network.fallback(), judged));
    kinds.emplace_back("f_0");
  }
  const Mixture mixture = mix(members, judged);
  std::vector<ModulePtr> parts = network.parts();
  ModulePtr& own = parts[renewal.part];
  const Validated old = old_network(model, renewal.part, judged);
  const double stored = stored_error(model, renewal.part);

  Json& card = model.card["parts"][renewal.part];
  Refit::Part result{name, std::ssize(renewal.rows), held_error(old, judged),
                     held_error(mixture, judged)};
  if (!renewal.fresh) {
    result.old_error = std::max(result.old_error, stored);
    context.note(fmt::format(
        R"(The old model may have trained on the rows of "{}", so its error counts as no less )"
        "than the held-out one that it stores.",
        name));
  }
  // A tie goes to the old network, which users know.
  result.replaced =
      renewal.fresh ? gains_beyond_noise(held_losses(old, judged), held_losses(mixture, judged), 1)
                    : result.new_error < result.old_error;
  if (!result.replaced && (!renewal.fresh || result.old_error < stored)) return result;
  const Rows held = judged.held();
  const Tensor errors =
      ((result.replaced ? mixture : old).all_held() - take_rows(problem.data.y, held)).abs();
  card["error"] = result.replaced ? result.new_error : result.old_error;
  card.erase("global_error");
  if (renewal.fresh) card["global_error"] = held_error(members.back(), judged);
  if (!result.replaced) {
    widen(model.intervals, problem, renewal.part, errors, held);
    return result;
  }

  const auto forecast = forecast_part(renewal, *mixture.model, problem);
  const auto known = with_dates_of(problem, renewal.rows);
  recalibrate(model, problem, renewal.part, errors, held, known, forecast);
  own = divide_by_dates(known, mixture.model, forecast ? forecast->model : nullptr);
  model.network = std::make_shared<ArchitopeModule>(network.partition(), network.fallback(), parts);
  model.network->eval();
  model.typical[renewal.part].copy_(
      typical_rows(model.schema.inputs, problem.data.x, {renewal.rows})[0]);
  model.fingerprints = fingerprints_of(
      row_fingerprints(problem.encoded_all(), problem.data.y, renewal.rows), model.fingerprints);
  card.update({{"rows", renewal.rows.size()}, {"uses", describe_mixture(kinds, mixture.weights)}});
  card.erase("importance");
  if (Json& options = model.card["options"]; options.contains("zero")) {
    std::erase_if(options["zero"].get_ref<Json::array_t&>(), [&](const Json& zero) {
      return name_key(zero.get<std::string>()) == name_key(name);
    });
  }
  const std::string remark = fmt::format(
      R"(The part "{}" has been refitted, which the errors of the whole model do not show.)", name);
  if (Json& remarks = model.card["remarks"]; std::ranges::count(remarks, Json(remark)) == 0)
    remarks.push_back(remark);
  return result;
}

}  // namespace

Refit refit(const Model& model, const Table& table, const Options& given, const Context& context) {
  const SerialTorch serial;
  const Options options = inherited_options(model, given);
  if (options.part.empty())
    throw UsageError("Name the part to retrain with --part. `inspect` lists them.");
  if (model.network->partition()->size() == 0) {
    throw UsageError(
        "This model has one part, f_0, which refit leaves as it is. Use fit --like instead.");
  }
  if (!options.out.empty()) check_writable(options.out);
  note_lost_split(model, options, context);

  // The model learns only the new labels of these parts' rows, which takes all labels to find.
  Problem problem;
  PartitionPtr partition;
  std::map<int, Rows> wanted;
  Rows rows = all_rows(table.rows());
  for (const Context& listener : {Context(), Context{context.note}}) {
    problem = prepare(table, widened(model.schema, table, rows), options, listener, false);
    partition = extended_partition(model, table, problem, options.part);
    const auto by_part = rows_by_part(*partition, problem.data.x, problem.train);
    rows.clear();
    for (const std::string& name : options.part) {
      const int part = part_index(partition->names(), name);
      std::ranges::copy(wanted[part] = by_part[part], std::back_inserter(rows));
    }
  }
  Refit result{with_partition(model, problem, partition)};
  const Objective objective(parse_loss(options.loss), problem.data, problem.train);
  Runner runner(options, context);
  const auto keys = problem.row_keys();
  std::vector<Renewal> renewals;
  std::vector<Entry*> entries;
  for (const auto& [part, own] : wanted) {
    check_rows(result.model, problem, part, own, context);
    const Validation validation{&runner, &objective, validation_folds(problem, own, options, keys),
                                static_cast<std::uint64_t>(options.seed)};
    renewals.push_back(plan_renewal(result.model, problem, part, own, validation));
    for (Entry& entry : renewals.back().entries) entries.push_back(&entry);
  }
  train_entries("Training the parts", entries);
  for (const Renewal& renewal : renewals)
    result.parts.push_back(settle_renewal(renewal, problem, context, result.model));
  if (!options.out.empty() && runner.leads()) save_model(result.model, options.out);
  runner.finish();
  return result;
}

}  // namespace architope
