#include "features/schema.h"
#include "model/predictor.h"
#include "nn/archive.h"
#include "table/files.h"

namespace architope {
namespace {

/// Whether a model has all that `refit` and `fit --like` go on from.
bool is_retrainable(const Model& model) {
  const Json &card = model.card, &members = card.at("members");
  const auto whole = [](const Json& member) {
    return member.contains("weight") && member.contains("settings");
  };
  return model.intervals.spread && model.typical.defined() && model.fingerprints.defined() &&
         card.contains("rows") && card.at("parts").size() == model.part_names().size() &&
         !members.empty() && std::ranges::all_of(members, whole);
}

}  // namespace

void save_model(const Model& model, const std::filesystem::path& path) {
  Archive archive{{{"schema", model.schema}, {"card", model.card}},
                  {{"calendar", model.calendar},
                   {"network", model.network},
                   {"floor", model.floor},
                   {"spread", model.intervals.spread}},
                  {{"typical", model.typical},
                   {"fingerprints", model.fingerprints},
                   {"scores", model.intervals.pooled}}};
  for (std::size_t i = 0; i < model.intervals.scores.size(); ++i) {
    archive.tensors[fmt::format("scores{}", i)] = model.intervals.scores[i];
  }
  write_file(path, pack(archive));
}

Model unpack_model(std::string_view bytes) {
  Archive archive = unpack(bytes);
  try {
    // Read first: GCC destroys a nested aggregate twice if a later member in its braces throws.
    Json card = archive.manifest.at("card");
    Model model{archive.manifest.at("schema"),
                archive.modules.at("calendar"),
                std::dynamic_pointer_cast<ArchitopeModule>(archive.modules.at("network")),
                archive.modules["floor"],
                {archive.modules["spread"], {}, archive.tensors["scores"]},
                archive.tensors["typical"],
                archive.tensors["fingerprints"],
                std::move(card)};
    if (!model.network) throw std::runtime_error("its network is no architope");
    for (std::size_t i = 0; model.intervals.spread && i < model.part_names().size(); ++i) {
      model.intervals.scores.push_back(archive.tensors[fmt::format("scores{}", i)]);
    }
    if (model.card.value("made_by", "") == "fit" && !is_retrainable(model))
      throw std::runtime_error("its card does not match its networks");
    return model;
  } catch (const std::exception& error) {
    throw DataError(fmt::format("It holds no whole model: {}.", error.what()));
  }
}

Model load_model(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  try {
    return unpack_model(bytes);
  } catch (const DataError& error) {
    throw DataError(fmt::format("Cannot open the model {}. {}", path.string(), error.what()));
  }
}

}  // namespace architope
