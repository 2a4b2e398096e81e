#include "table/files.h"

#include <fmt/format.h>

#include "architope/error.h"
#include "table/input.h"
#include "table/output.h"

namespace architope {

std::string read_file(const std::filesystem::path& path) {
  return table_detail::Input(path).read_rest();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  table_detail::Output output(path);
  output.write(bytes);
  output.commit();
}

void check_writable(const std::filesystem::path& path) {
  // Opening and closing a pipe would end its reader.
  if (!table_detail::written_in_place(path)) const table_detail::Output trial(path);
}

void refuse_overwrite(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code absent;
  if (table_detail::written_in_place(output)) return;
  if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, output, absent)) {
    throw UsageError(fmt::format("Writing {} would overwrite the input {}. Choose another name.",
                                 output.string(), input.string()));
  }
}

}  // namespace architope
