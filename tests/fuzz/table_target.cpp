#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "architope/table.h"
#include "fuzz/targets.h"

namespace architope::test {
namespace {

// The first byte of the input chooses the options.
ReadOptions options_from(std::uint8_t bits) {
  ReadOptions options;
  if (bits & 1) options.encoding = "utf-16";
  if (bits & 2) options.decimal = ",";
  if (bits & 4) options.date_format = "%d/%m/%Y %H:%M";
  if (bits & 8) options.missing = {"-999", "x"};
  if (bits & 16) options.targets = options.keep = {"y"};
  if (bits & 32) options.known = {{"a"}, {"b", ColumnKind::date}, {"c", ColumnKind::category}};
  if (bits & 128)
    options.known = {
        {.name = "a", .decimal_mark = ',', .unit = "%", .separator = ';', .lenient = true}};
  return options;
}

void require_sound(const Table& table) {
  for (const auto& column : table.columns) {
    if (std::ssize(column.values) != table.rows()) std::abort();
    for (const double value : column.values) {
      const bool unlabelled = column.kind == ColumnKind::category && value >= column.labels.size();
      if (std::isinf(value) || unlabelled) std::abort();
    }
  }
}

bool accepts_table(std::string_view bytes) try {
  static const int file = ::memfd_create("table", 0);
  static const auto path = "/proc/self/fd/" + std::to_string(file);
  if (bytes.empty()) return false;
  if (::ftruncate(file, 0) != 0 || ::pwrite(file, bytes.data() + 1, bytes.size() - 1, 0) < 0) {
    std::abort();
  }
  if (bytes[0] & 64) {
    TableStream stream(path, options_from(bytes[0]));
    while (const auto block = stream.next()) require_sound(*block);
  } else {
    require_sound(read_table(path, options_from(bytes[0])));
  }
  return true;
} catch (const DataError&) {
  return false;
} catch (const UsageError&) {
  return false;
}

std::vector<std::string> table_seeds() {
  const auto seed = [](char bits, const char* text) { return bits + std::string(text); };
  return {
      seed(0, "a,b,c,y\n1.5,2020-01-31,north,3\n,2020-02-01 10:30:00,\"so\"\"uth\",12\n"),
      seed(2 | 16, "\xEF\xBB\xBFSales\r\n\r\na;c;y\r\n1.234,5;größe;12%\r\n0,5; x ;7%\r\n"),
      seed(4 | 8, "a\tb\tt\n-999\t31/01/2020 10:30\t10:30\n1e3\t01/02/2020 00:00\t23:59:59\n"),
      seed(16,
           "y,d,n\n1,31/01/13,\"a\nb\"\n2,,\n3,,\n4,,\n5,,\n6,,\n7,,\n8,,\n9,,\n1,,\n2,,\n49,,\n"),
      seed(static_cast<char>(128), "a;b\n1.250%;$ -\n999%;$5\nword;7\n"),
      seed(32 | 64, "c,b,a\n007,\"Jan 31, 2020\",\"1,200\"\nNone,\"Feb 1, 2020\",NA\n")};
}

}  // namespace

const FuzzTarget kTableTarget = {"table", accepts_table, table_seeds};

}  // namespace architope::test
