#include <fmt/compile.h>

#include <cmath>
#include <utility>

#include "base/names.h"
#include "table/cells.h"
#include "table/dates.h"
#include "table/numbers.h"
#include "table/sink.h"

namespace architope::table_detail {
namespace {

bool is_formula(std::string_view text) {
  const auto bare = trim(text);
  if (bare.size() < 2 || bare.find_first_of("=+-@") != 0) return false;
  const auto number = parse_plain(bare);
  return !number || std::isinf(*number);
}

// Semicolons and tabs are quoted too, as some spreadsheets would start a new cell there.
std::string csv_text(std::string_view text) {
  std::string cell = is_formula(text) ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return text.find_first_of(",;\t\"\r\n") == text.npos ? cell : '"' + cell + '"';
}

class CsvSink : public BlockSink {
 public:
  explicit CsvSink(Output& output) : output_(output) {}

  void write(const std::vector<Column>& columns) override {
    std::string text;
    std::vector<std::vector<std::string>> labels(columns.size());
    const auto end_cell = [&](std::size_t i) { text += i + 1 < columns.size() ? ',' : '\n'; };
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (const auto& label : columns[i].labels) labels[i].push_back(csv_text(label));
      if (started_) continue;
      text += csv_text(columns[i].name);
      end_cell(i);
    }
    started_ = true;
    for (std::size_t row = 0; row < columns[0].values.size(); ++row) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const double value = columns[i].values[row];
        if (std::isnan(value)) {
          if (columns.size() == 1) text += "\"\"";  // Readers skip an empty line.
        } else if (columns[i].kind == ColumnKind::number) {
          char digits[32];
          text.append(digits, fmt::format_to(+digits, FMT_COMPILE("{}"), value));
        } else if (columns[i].kind == ColumnKind::category) {
          text += labels[i].at(static_cast<std::size_t>(value));
        } else {
          text += columns[i].kind == ColumnKind::date ? format_date(value) : format_time(value);
        }
        end_cell(i);
      }
      if (text.size() > 1 << 20) {
        output_.write(text);
        text.clear();
      }
    }
    output_.write(text);
  }

 private:
  Output& output_;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<BlockSink> csv_sink(Output& output) { return std::make_unique<CsvSink>(output); }

}  // namespace architope::table_detail
