// architope_fuzz table|options|model CORPUS [libFuzzer's flags]
#include <cstdint>
#include <iostream>

#include "fuzz/targets.h"
#include "table/files.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*run)(const std::uint8_t*, std::size_t));

int main(int argc, char** argv) {
  using namespace architope::test;
  static const FuzzTarget* target = nullptr;
  for (const FuzzTarget* known : {&kTableTarget, &kOptionsTarget, &kModelTarget}) {
    if (argc > 2 && std::string_view(argv[1]) == known->name) target = known;
  }
  if (target == nullptr) {
    std::cerr << "Name table, options or model, and then a corpus folder or an input.\n";
    return 2;
  }
  if (const std::filesystem::path corpus = argv[2]; !std::filesystem::is_regular_file(corpus)) {
    std::filesystem::create_directories(corpus);
    for (int count = 0; const std::string& seed : target->seeds()) {
      architope::write_file(corpus / ("seed" + std::to_string(count++)), seed);
    }
  }
  argv[1] = argv[0];
  --argc;
  ++argv;
  return LLVMFuzzerRunDriver(&argc, &argv, [](const std::uint8_t* data, std::size_t size) {
    target->accepts({reinterpret_cast<const char*>(data), size});
    return 0;
  });
}
