#include "architope/table.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

namespace {

using architope::ColumnKind;

// The first byte of the input chooses the options.
architope::ReadOptions options_from(std::uint8_t bits) {
  architope::ReadOptions options;
  if (bits & 1) options.encoding = "utf-16";
  if (bits & 2) options.decimal = ",";
  if (bits & 4) options.date_format = "%d/%m/%Y %H:%M";
  if (bits & 8) options.missing = {"-999", "x"};
  if (bits & 16) options.targets = options.keep = {"y"};
  if (bits & 32) options.known = {{"a"}, {"b", ColumnKind::date}, {"c", ColumnKind::text}};
  return options;
}

void require_sound(const architope::Table& table) {
  for (const auto& column : table.columns) {
    if (std::ssize(column.values) != table.rows()) std::abort();
    for (const double value : column.values) {
      const bool unlabelled = column.kind == ColumnKind::text && value >= column.labels.size();
      if (std::isinf(value) || unlabelled) std::abort();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int file = ::memfd_create("table", 0);
  static const auto path = "/proc/self/fd/" + std::to_string(file);
  if (size == 0) return 0;
  if (::ftruncate(file, 0) != 0 || ::pwrite(file, data + 1, size - 1, 0) < 0) std::abort();
  try {
    if (data[0] & 64) {
      architope::TableStream stream(path, options_from(data[0]));
      while (const auto block = stream.next()) require_sound(*block);
    } else {
      require_sound(architope::read_table(path, options_from(data[0])));
    }
  } catch (const architope::DataError&) {
    return 0;
  } catch (const architope::UsageError&) {
    return 0;
  }
  return 0;
}
