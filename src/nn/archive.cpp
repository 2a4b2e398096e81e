#include "nn/archive.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "architope/error.h"
#include "base/fields.h"
#include "nn/tensors.h"

namespace architope {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors are little-endian");

const std::map<std::string, at::ScalarType> kDtypes = {{"F64", at::kDouble},
                                                       {"F32", at::kFloat},
                                                       {"I64", at::kLong},
                                                       {"I32", at::kInt},
                                                       {"BOOL", at::kBool}};

std::string checksum(const Json& header, std::string_view data) {
  return fmt::format("{:016x}", hash_bytes(data, hash_bytes(header.dump())));
}

struct Packer {
  Json header = Json::object(), nodes = Json::array();
  std::string data;
  std::map<const Module*, std::size_t> ids;

  std::string add(const std::string& key, const Tensor& tensor) {
    const Tensor dense = tensor.detach().cpu().contiguous();
    const auto dtype = std::ranges::find_if(
        kDtypes, [&](const auto& entry) { return entry.second == dense.scalar_type(); });
    TORCH_CHECK(dtype != kDtypes.end(), "cannot save ", key, " of type ", dense.scalar_type());
    header[key] = {{"dtype", dtype->first},
                   {"shape", dense.sizes().vec()},
                   {"data_offsets", {data.size(), data.size() + dense.nbytes()}}};
    data.append(static_cast<const char*>(dense.const_data_ptr()), dense.nbytes());
    return key;
  }

  /// Children come before their parents, and a shared module is written once.
  std::size_t add(const Module& module) {
    if (ids.contains(&module)) return ids[&module];
    const State state = module.state();
    Json node = {{"kind", module.kind()}, {"settings", state.settings}};
    for (const auto& child : state.children) node["children"].push_back(add(*child));
    for (const auto& [name, tensor] : state.buffers) {
      node["buffers"][name] = add(fmt::format("{}.{}", nodes.size(), name), tensor);
    }
    for (const auto& [name, tensor] : state.parameters) {
      node["parameters"][name] = add(fmt::format("{}.{}", nodes.size(), name), tensor);
    }
    nodes.push_back(std::move(node));
    return ids[&module] = nodes.size() - 1;
  }
};

Tensor read_tensor(const Json& entry, std::string_view data) {
  const at::ScalarType dtype = kDtypes.at(entry.at("dtype"));
  const std::array<std::size_t, 2> span = whole_numbers(entry.at("data_offsets"));
  double bytes = c10::elementSize(dtype);
  for (const double size : entry.at("shape")) bytes *= size;
  TORCH_CHECK(span[0] <= span[1] && span[1] <= data.size() && bytes == span[1] - span[0],
              "a tensor's shape does not match its bytes");
  const std::vector<std::int64_t> shape = whole_numbers(entry.at("shape"));
  Tensor tensor = at::empty(shape, dtype);
  std::copy_n(data.data() + span[0], tensor.nbytes(), static_cast<char*>(tensor.data_ptr()));
  return tensor;
}

Archive read_contents(const Json& header, std::string_view data) {
  const Json contents = parse_json(header["__metadata__"].at("manifest").get<std::string>());
  std::size_t bytes_read = 0;
  const auto tensors = [&](const Json& node, const char* field) {
    std::map<std::string, Tensor> by_name;
    for (const auto& [name, key] : node.value(field, std::map<std::string, std::string>())) {
      bytes_read += (by_name[name] = read_tensor(header.at(key), data)).nbytes();
      TORCH_CHECK(bytes_read <= data.size(), "its tensors overlap");
    }
    return by_name;
  };
  std::vector<ModulePtr> modules;
  std::vector<std::pair<int, double>> extents;  // Depth, and size once sharing is undone.
  for (const Json& node : contents.at("nodes")) {
    State state{node.at("settings"), {}, tensors(node, "buffers"), tensors(node, "parameters")};
    auto [depth, size] = std::pair(1, 1.0);
    const Json children = node.value("children", Json::array());
    for (const std::size_t id : whole_numbers(children)) {
      state.children.push_back(modules.at(id));
      depth = std::max(depth, extents[id].first + 1);
      size += extents[id].second;
    }
    TORCH_CHECK(depth <= kMaxNesting && size <= 1e7, "its modules nest deeper than ", kMaxNesting,
                " or number more than 10,000,000");
    modules.push_back(make_module(node.at("kind"), std::move(state)));
    extents.emplace_back(depth, size);
  }
  Archive archive{contents.at("model"), {}, tensors(contents, "tensors")};
  for (const auto& [name, id] : contents.value("modules", Json::object_t())) {
    (archive.modules[name] = modules.at(whole_numbers(id)))->eval();
  }
  return archive;
}

}  // namespace

Json whole_numbers(const Json& value) {
  for (const Json& item : value) {
    TORCH_CHECK(item.is_number_integer() && item >= 0, "expected a whole number, got ",
                item.dump());
  }
  return value;
}

std::int64_t count_at(const Json& object, const char* key) {
  return whole_numbers(object.value(key, Json(0)));
}

std::string seal(Json header, std::string_view data) {
  header["__metadata__"].erase("checksum");
  const std::string sum = checksum(header, data);
  header["__metadata__"]["checksum"] = sum;
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const auto length = std::bit_cast<std::array<char, 8>>(static_cast<std::uint64_t>(text.size()));
  return std::string(length.begin(), length.end()).append(text).append(data);
}

std::string pack(const Archive& archive) {
  Packer packer;
  Json contents = {{"model", archive.manifest}};
  for (const auto& [name, module] : archive.modules) {
    if (module) contents["modules"][name] = packer.add(*module);
  }
  for (const auto& [name, tensor] : archive.tensors) {
    if (tensor.defined()) contents["tensors"][name] = packer.add(name, tensor);
  }
  contents["nodes"] = std::move(packer.nodes);
  packer.header["__metadata__"] = {{"format", "architope"},
                                   {"format_version", std::to_string(kFormatVersion)},
                                   {"manifest", contents.dump()}};
  return seal(std::move(packer.header), packer.data);
}

Archive unpack(std::string_view bytes) {
  std::uint64_t length = 0;
  if (bytes.size() < 9 || bytes[8] != '{') throw DataError("It is not a model file.");
  std::memcpy(&length, bytes.data(), 8);
  if (length > bytes.size() - 8) throw DataError("It is cut short. Copy it again.");
  const std::string_view data = bytes.substr(8 + length);
  try {
    Json header = parse_json(bytes.substr(8, length));
    Json& metadata = header["__metadata__"];
    if (metadata["format"] != "architope") throw DataError("It is not a model of architope.");
    const int version = std::stoi(metadata.at("format_version").get<std::string>());
    if (version > kFormatVersion) {
      throw DataError(
          fmt::format("It has format {}, and this version reads up to {}. Upgrade architope.",
                      version, kFormatVersion));
    }
    const std::string stated = metadata.at("checksum");
    metadata.erase("checksum");
    if (stated != checksum(header, data)) {
      throw DataError("It is cut short or damaged: its checksum does not match. Copy it again.");
    }
    Archive archive = read_contents(header, data);
    archive.version = version;
    return archive;
  } catch (const DataError&) {
    throw;
  } catch (const c10::Error& error) {
    throw DataError(fmt::format("It is damaged: {}.", error.what_without_backtrace()));
  } catch (const std::exception& error) {
    throw DataError(fmt::format("It is damaged: {}.", error.what()));
  }
}

}  // namespace architope
