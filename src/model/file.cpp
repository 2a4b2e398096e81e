#include "features/schema.h"
#include "features/words.h"
#include "model/parts.h"
#include "model/record.h"
#include "nn/archive.h"
#include "table/files.h"

namespace architope {
namespace {

const std::map<std::string, ModulePtr PartModel::*> kPartMembers = {
    {"base", &PartModel::base},
    {"correction", &PartModel::correction},
    {"beyond", &PartModel::beyond},
    {"spread", &PartModel::spread},
    {"drift", &PartModel::drift}};

void add_parts(const std::vector<PartModel>& parts, Archive& archive) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Json dates = Json::array();
    for (const auto& [column, low, high] : parts[i].dates) dates.push_back({column, low, high});
    archive.manifest["parts"].push_back({{"dates", dates}, {"widening", parts[i].widening}});
    for (const auto& [name, member] : kPartMembers) {
      archive.modules[fmt::format("part{}.{}", i, name)] = parts[i].*member;
    }
  }
}

std::vector<PartModel> read_parts(Archive& archive) {
  std::vector<PartModel> parts;
  for (const Json& entry : archive.manifest["parts"]) {
    PartModel part{.widening = entry.at("widening")};
    for (const Json& dates : entry.at("dates")) {
      part.dates.push_back({whole_numbers(dates.at(0)), dates.at(1), dates.at(2)});
    }
    for (const auto& [name, member] : kPartMembers) {
      part.*member = archive.modules[fmt::format("part{}.{}", parts.size(), name)];
    }
    parts.push_back(part);
  }
  return parts;
}

void add_words(const std::vector<Input>& inputs, Archive& archive) {
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (!inputs[j].words || inputs[j].score > 0) continue;
    const std::string name = fmt::format("words{}", j);
    archive.manifest[name] = terms_json(*inputs[j].words);
    archive.tensors[name] = inputs[j].words->weights;
    archive.tensors[name + ".levels"] = inputs[j].words->by_level;
  }
}

void read_words(Archive& archive, std::vector<Input>& inputs) {
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (inputs[j].source.empty() || inputs[j].words) continue;
    const std::string name = fmt::format("words{}", j);
    const auto words = std::make_shared<Words>(
        Words{.weights = archive.tensors[name], .by_level = archive.tensors[name + ".levels"]});
    read_terms(archive.manifest.at(name), *words);
    for (int k = 0; k + 1 < words->weights.size(1); ++k) {
      inputs.at(j + k).words = words;
      inputs[j + k].score = k;
    }
  }
}

/// Whether a model has all that `refit` and `fit --like` go on from.
bool is_retrainable(const Model& model) {
  const Record& record = model.record;
  const std::size_t parts = model.part_names().size();
  const auto is_whole = [&](const PartModel& part) {
    return (part.base || !part.correction) &&
           std::ranges::all_of(part.dates, [&](const auto& dates) {
             return dates.column >= 0 && dates.column < model.schema.inputs.size();
           });
  };
  return model.intervals.spread && model.typical.defined() && record.rows > 0 &&
         !record.members.empty() && record.parts.size() == parts && model.parts.size() == parts &&
         model.parts.back().base && model.parts.back().spread &&
         std::ranges::all_of(model.parts, is_whole);
}

}  // namespace

std::string model_to_bytes(const Model& model) {
  Archive archive{{{"schema", model.schema}, {"card", card_of(model)}},
                  {{"calendar", model.calendar},
                   {"network", model.network},
                   {"link", model.link},
                   {"floor", model.floor},
                   {"spread", model.intervals.spread}},
                  {{"typical", model.typical}, {"scores", model.intervals.pooled}}};
  for (std::size_t i = 0; i < model.intervals.scores.size(); ++i) {
    archive.tensors[fmt::format("scores{}", i)] = model.intervals.scores[i];
  }
  add_parts(model.parts, archive);
  add_words(model.schema.inputs, archive);
  return pack(archive);
}

Model model_from_bytes(std::string_view bytes) {
  Archive archive = unpack(bytes);
  try {
    Model model;
    model.schema = archive.manifest.at("schema");
    read_words(archive, model.schema.inputs);
    model.calendar = archive.modules.at("calendar");
    model.network = std::dynamic_pointer_cast<ArchitopeModule>(archive.modules.at("network"));
    if (!model.network) throw std::runtime_error("its network is no architope");
    model.link = archive.modules["link"];
    model.floor = archive.modules["floor"];
    model.intervals = {archive.modules["spread"], {}, archive.tensors["scores"]};
    for (std::size_t i = 0; model.intervals.spread && i < model.part_names().size(); ++i) {
      model.intervals.scores.push_back(archive.tensors[fmt::format("scores{}", i)]);
    }
    model.typical = archive.tensors["typical"];
    read_card(archive.manifest.at("card"), model);
    if (model.record.made_by != Record::Maker::fit) return model;
    model.parts = read_parts(archive);
    if (archive.version == 1) upgrade_format1(model);
    if (!is_retrainable(model)) throw std::runtime_error("its card does not match its networks");
    return model;
  } catch (const std::exception& error) {
    throw DataError(fmt::format("It holds no whole model: {}.", error.what()));
  }
}

void save_model(const Model& model, const std::filesystem::path& path) {
  write_file(path, model_to_bytes(model));
}

Model load_model(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  try {
    return model_from_bytes(bytes);
  } catch (const DataError& error) {
    throw DataError(fmt::format("Cannot open the model {}. {}", path.string(), error.what()));
  }
}

}  // namespace architope
