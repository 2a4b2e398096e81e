#include "ensemble/specialists.h"

namespace architope {
namespace {

/// Beyond this many parts, the smaller ones try the narrow network alone.
constexpr std::size_t kMostWideParts = 48;

struct Bid {
  std::string kind;
  Entry entry;
};

std::vector<Bid> bids_for(const Global& global, const Validation& part, const std::string& name,
                          bool wide, Effort effort) {
  const std::size_t rows = part.folds[0]->train.size();
  if (part.fewest_rows() < kFewestPartRows || part.folds[0]->held.empty()) return {};
  const Entry& leader = global.leader();
  std::vector<Bid> bids = {
      {"smooth network", {smooth_candidate(leader.candidate.training.loss, rows), part, name}}};
  if (wide) bids.push_back({"tuned copy", tuned_copy(global, part, name)});
  if (wide && effort != Effort::quick && rows >= 5 * kFewestPartRows) {
    Candidate own = resized(leader.candidate, global.validation.folds[0]->train.size(), rows);
    own.training.epochs = std::min(own.training.epochs, leader.candidate.training.epochs);
    bids.push_back({"own network", {own, part, name}});
  }
  return bids;
}

/// Keeps the bids that add something to f_0 on the first fold.
void drop_idle_bids(const Specialist& specialist, const Correction& correction,
                    std::vector<Bid>& bids) {
  std::erase_if(bids, [](const Bid& bid) { return !std::isfinite(bid.entry.error()); });
  if (bids.empty()) return;
  std::vector<Tensor> predictions = {specialist.fallback.held[0]};
  for (const Bid& bid : bids) {
    const Tensor& plain = bid.entry.outcomes[0].predictions;
    predictions.insert(predictions.end(),
                       {plain, correction.model ? plain + correction.held[0] : plain});
  }
  const Validation& part = specialist.validation;
  const auto weights = greedy_weights(*part.objective, predictions, part.folds[0]->held);
  for (std::size_t i = bids.size(); i-- > 0;) {
    if (weights[2 * i + 1] + weights[2 * i + 2] < 0.2) bids.erase(bids.begin() + i);
  }
}

void choose(Specialist& specialist, const Correction& correction, const std::vector<Bid>& bids) {
  std::vector<Validated> members = {specialist.fallback};
  std::vector<std::string> names = {"f_0"};
  for (const Bid& bid : bids) {
    const auto validated = bid.entry.validated();
    if (!validated) continue;
    members.push_back(*validated);
    if (correction.model) members.push_back(corrected(*validated, correction));
    names.resize(members.size(), bid.kind);
  }
  if (members.size() == 1) return;
  const Validation& part = specialist.validation;
  const Mixture mixture = mix(members, part);
  if (!gains_beyond_noise(held_losses(members[0], part), held_losses(mixture, part), 1.5)) return;
  specialist.own = mixture;
  specialist.uses = describe_mixture(names, mixture.weights);
}

}  // namespace

Routing route_rows(PartitionPtr partition, const Dataset& data) {
  auto route = to_vector<int>(forward_rows(*partition, data.x));
  return {std::move(partition), std::move(route)};
}

Entry tuned_copy(const Global& global, const Validation& part, const std::string& name) {
  const Entry& leader = global.leader();
  return {for_tuning(leader.candidate, part.folds[0]->train.size()), part, name,
          leader.validated()->by_fold};
}

std::vector<Specialist> fit_specialists(const Global& global, const Correction& correction,
                                        const Routing& routing, Effort effort) {
  const Validation& whole = global.validation;
  const auto parts = whole.by_part(routing.route, routing.partition->size());
  const Validated fallback = corrected(global.mixture, correction);
  Rows by_size = all_rows(std::ssize(parts));
  std::ranges::stable_sort(by_size, std::greater(), [&](int i) { return parts[i].fewest_rows(); });

  std::vector<Specialist> specialists(parts.size());
  std::vector<Correction> corrections(parts.size(), {correction.model});
  std::vector<std::vector<Bid>> bids(parts.size());
  for (std::size_t rank = 0; const int i : by_size) {
    specialists[i] = {parts[i], narrowed(fallback, whole, parts[i])};
    if (correction.model)
      corrections[i].held = narrowed({{}, {}, correction.held}, whole, parts[i]).held;
    bids[i] =
        bids_for(global, parts[i], routing.partition->names()[i], rank++ < kMostWideParts, effort);
  }
  const auto train = [&](const char* stage, std::size_t folds) {
    std::vector<Entry*> entries;
    for (auto& own : bids) {
      for (Bid& bid : own) entries.push_back(&bid.entry);
    }
    train_entries(stage, entries, folds);
  };
  train("Trying the parts", 1);
  for (std::size_t i = 0; i < parts.size(); ++i)
    drop_idle_bids(specialists[i], corrections[i], bids[i]);
  train("Training the parts", SIZE_MAX);
  for (std::size_t i = 0; i < parts.size(); ++i) choose(specialists[i], corrections[i], bids[i]);
  return specialists;
}

Validated with_specialists(Validated fallback, const Validation& validation,
                           const std::vector<Specialist>& specialists) {
  for (std::size_t k = 0; k < fallback.held.size(); ++k) {
    fallback.held[k] = fallback.held[k].clone();
    for (const Specialist& specialist : specialists) {
      if (!specialist.own) continue;
      const Rows own =
          positions_in(validation.folds[k]->held, specialist.validation.folds[k]->held);
      fallback.held[k].index_copy_(0, to_indices(own), specialist.own->held[k]);
    }
  }
  return fallback;
}

std::string describe_mixture(const std::vector<std::string>& names,
                             std::span<const double> weights) {
  std::map<std::string, double> sums;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (weights[i] > 0) sums[names[i]] += weights[i];
  }
  std::vector<std::string> terms;
  terms.reserve(sums.size());
  for (const auto& [name, sum] : sums) {
    terms.push_back(sums.size() == 1 ? name : fmt::format("{:.2f} {}", sum, name));
  }
  return fmt::format("{}", fmt::join(terms, " + "));
}

}  // namespace architope
