// architope_fuzz table|options|model CORPUS [libFuzzer's flags]
#include <cstdint>
#include <iostream>

#include "fuzz/mutate.h"
#include "fuzz/targets.h"
#include "table/files.h"

namespace {

const architope::test::FuzzTarget* chosen_target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  using namespace architope::test;
  char** words = *arguments;
  for (const FuzzTarget* known : {&kTableTarget, &kOptionsTarget, &kModelTarget}) {
    if (*count > 2 && std::string_view(words[1]) == known->name) chosen_target = known;
  }
  if (chosen_target == nullptr) {
    std::cerr << "Name table, options or model, and then a corpus folder or an input.\n";
    std::exit(2);
  }
  if (const std::filesystem::path corpus = words[2]; !std::filesystem::is_regular_file(corpus)) {
    std::filesystem::create_directories(corpus);
    for (int index = 0; const std::string& seed : chosen_target->seeds()) {
      architope::write_file(corpus / ("seed" + std::to_string(index++)), seed);
    }
  }
  // libFuzzer must not take the target's name for a corpus.
  words[1] = words[0];
  --*count;
  ++*arguments;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// libFuzzer's own changes seldom leave JSON whole, so half of them are ours.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  architope::Random random(seed);
  if (random.below(2) == 0) return LLVMFuzzerMutate(data, size, most);
  std::string bytes(data, data + size);
  architope::test::mutate(bytes, random);
  return bytes.copy(reinterpret_cast<char*>(data), most);
}
