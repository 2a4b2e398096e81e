#include "nn/archive.h"

#include <cstring>

#include "nn/tensors.h"
#include "support/support.h"

namespace architope::test {
namespace {

std::string packed_sample() {
  const auto shared = std::make_shared<Dense>(DenseOptions{.widths = {2, 3, 2}, .seed = 1});
  return pack({{{"note", "kept"}},
               {{"twice", chain({shared, shared})}},
               {{"counts", to_indices({1, -2, 3})}, {"empty", at::empty({0, 4}, at::kDouble)}}});
}

std::string reason_to_refuse(std::string_view bytes) {
  return refusal<DataError>([&] { unpack(bytes); });
}

/// The sample with an edited header, under a checksum that fits.
std::string resealed(const std::function<void(Json&)>& edit) {
  const std::string bytes = packed_sample();
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), 8);
  Json header = Json::parse(bytes.substr(8, length));
  edit(header);
  return seal(header, bytes.substr(8 + length));
}

TEST(Archive, KeepsManifestTensorsAndSharing) {
  const Archive archive = unpack(packed_sample());
  EXPECT_EQ(archive.manifest["note"], "kept");
  EXPECT_EQ(to_vector<int>(archive.tensors.at("counts")), std::vector({1, -2, 3}));
  EXPECT_EQ(archive.tensors.at("empty").sizes(), at::IntArrayRef({0, 4}));
  const ModulePtr& twice = archive.modules.at("twice");
  EXPECT_EQ(twice->members()[0], twice->members()[1]);
  EXPECT_FALSE(twice->members()[0]->is_training());
  EXPECT_EQ(pack(archive), packed_sample());
}

TEST(Archive, EveryTruncationIsRefused) {
  const std::string bytes = packed_sample();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    ASSERT_THAT(reason_to_refuse(bytes.substr(0, size)),
                HasSubstr(size < 9 ? "not a model file" : "cut short"))
        << size;
  }
}

TEST(Archive, EveryChangedByteIsRefused) {
  const std::string bytes = packed_sample();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 0x04;
    ASSERT_NE(reason_to_refuse(changed), "no error") << i;
    if (i + 1 == bytes.size()) {
      EXPECT_THAT(reason_to_refuse(changed), HasSubstr("checksum"));
    }
  }
}

TEST(Archive, NewerFormatIsRefusedWithBothVersions) {
  const std::string newer = std::to_string(kFormatVersion + 1);
  EXPECT_THAT(reason_to_refuse(resealed(
                  [&](Json& header) { header["__metadata__"]["format_version"] = newer; })),
              HasSubstr(fmt::format("format {}, and this version reads up to {}. Upgrade", newer,
                                    kFormatVersion)));
}

TEST(Archive, OtherFilesAreToldFromDamagedOnes) {
  EXPECT_THAT(reason_to_refuse("x,y\n1,2\n3,4\n"), HasSubstr("not a model file"));
  EXPECT_THAT(
      reason_to_refuse(resealed([](Json& header) { header["__metadata__"]["format"] = "pt"; })),
      HasSubstr("not a model of architope"));
}

TEST(Archive, ShapeThatDoesNotFitItsBytesIsRefused) {
  EXPECT_EQ(reason_to_refuse(resealed([](Json& /*header*/) {})), "no error");
  EXPECT_THAT(reason_to_refuse(resealed([](Json& header) { header["counts"]["shape"] = {1e12}; })),
              HasSubstr("shape does not match its bytes"));
}

TEST(Archive, UnknownKindIsRefusedByName) {
  struct Stranger : Module {
    Stranger() : Module("stranger") {}
    Tensor forward(const Tensor& x) override { return x; }
  };
  EXPECT_THAT(reason_to_refuse(pack({.modules = {{"one", std::make_shared<Stranger>()}}})),
              HasSubstr(R"(kind "stranger")"));
}

TEST(Archive, TensorsCannotTakeMoreMemoryThanTheirBytes) {
  EXPECT_THAT(reason_to_refuse(resealed([](Json& header) { header["empty"] = header["counts"]; })),
              HasSubstr("overlap"));
}

}  // namespace
}  // namespace architope::test
