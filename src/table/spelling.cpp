#include "table/spelling.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <ranges>

#include "base/message.h"
#include "base/names.h"
#include "table/cells.h"
#include "table/codes.h"
#include "table/dates.h"
#include "table/doubts.h"
#include "table/durations.h"
#include "table/numbers.h"

namespace architope::table_detail {
namespace {

using Rows = std::vector<std::size_t>;

// The spellings that read the most cells of a column.
struct Readings {
  std::vector<Spelling> best;
  std::size_t count = 0;

  void offer(const Spelling& spelling, const ColumnText& column, const Rows& rows) {
    const std::size_t read = std::ranges::count_if(
        rows, [&](auto row) { return spelling.parse(column.cells[row]).has_value(); });
    if (read > count) best.clear();
    if (read >= count) best.push_back(spelling);
    count = std::max(count, read);
  }
};

Rows rows_present(const ColumnText& column) {
  Rows rows;
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    if (!column.context.missing.value(column.cells[row])) rows.push_back(row);
  }
  return rows;
}

// Enough rows, from all over the column, to see which spellings are worth counting.
Rows spread_sample(const Rows& rows) {
  Rows sample;
  for (std::size_t i = 0; i < rows.size(); i += rows.size() / 64 + 1) sample.push_back(rows[i]);
  return sample;
}

bool is_currency(std::string_view unit) {
  return !unit.empty() && unit != "%" && !is_word_unit(unit);
}

// Under the heading "Humidity (%)", 92% and 92 are the same.
bool counts_in_percent(std::string_view name) {
  const auto key = name_key(name);
  return std::ranges::any_of(std::array{"%", "percent", "pct"},
                             [&](const char* word) { return key.find(word) != key.npos; });
}

// The commonest in a sample. Once a model is made, a word must be the one that it knows.
std::string usual_unit(const ColumnText& column, const Rows& rows, char mark) {
  const auto& known = column.request.known;
  std::map<std::string, int> units{{"", 0}};
  for (const auto row : spread_sample(rows)) {
    const auto number = parse_number(column.cells[row], mark);
    if (!number) continue;
    const bool worded = is_word_unit(number->unit) || (known && is_word_unit(known->unit));
    if (known && worded && !number->unit.empty() && !same_unit(number->unit, known->unit)) continue;
    units[number->unit] += number->value != 0 || !number->unit.empty();
  }
  // A currency sign may be left off any number of cells.
  if (std::ranges::any_of(units | std::views::keys, is_currency)) units.erase("");
  return std::ranges::max_element(units, {}, [](auto& entry) { return entry.second; })->first;
}

Readings read_as_numbers(const ColumnText& column, const Rows& rows) {
  Readings readings, durations;
  for (const char mark : {'.', ','}) {
    const std::string unit = usual_unit(column, rows, mark);
    const bool percent = unit == "%" && !counts_in_percent(column.request.name);
    readings.offer({.decimal_mark = mark, .unit = unit, .percent = percent}, column, rows);
  }
  const auto& known = column.request.known;
  const Rows sample = readings.count < rows.size() && (!known || known->unit == kSeconds)
                          ? spread_sample(rows)
                          : Rows();
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(sample, [&](auto row) {
      return parse_duration(column.cells[row]) && test(column.cells[row]);
    });
  };
  // A lone 6m may be months. It is minutes in a column that also has such as 1h 30m.
  const auto compound = [](std::string_view cell) { return !parse_number(cell, '.'); };
  const auto lone_m = [](std::string_view cell) { return cell.ends_with('m'); };
  if (any(compound) || (any(std::not_fn(lone_m)) && !any(lone_m)) || (known && any(lone_m))) {
    durations.offer(
        {.unit = std::string(kSeconds),
         .date_format =
             std::ranges::any_of(
                 rows, [&](auto row) { return is_minutes_and_seconds(column.cells[row]); })
                 ? kMinutesAndSeconds
                 : ""},
        column, rows);
  }
  return durations.count > readings.count ? durations : readings;
}

// Two-digit years that lie decades apart may be the days of a year that is written first.
bool year_may_come_first(const std::string& format, const ColumnText& column, const Rows& rows) {
  if (!format.ends_with("%y")) return false;
  const auto span = [&](const std::string& tried) {
    const auto [first, last] =
        std::ranges::minmax(rows | std::views::transform([&](auto row) {
                              return parse_date(column.cells[row], tried).value_or(0);
                            }));
    return last - first;
  };
  const double wide = span(format);
  return wide > 20 * 365 * 86400.0 && 4 * span(fmt::format("%y{0}%m{0}%d", format[2])) < wide;
}

Readings read_as_dates(const ColumnText& column, const Rows& rows, bool surely_dates) {
  Readings readings;
  const auto sample = spread_sample(rows);
  const auto offer = [&](const std::string& format) {
    const Spelling spelling{.kind = ColumnKind::date, .date_format = format};
    const auto fits = [&](auto row) { return spelling.parse(column.cells[row]).has_value(); };
    if (std::ranges::any_of(sample, fits)) readings.offer(spelling, column, rows);
  };
  if (const auto& asked = column.context.options.date_format; !asked.empty()) offer(asked);
  if (readings.count > 0) return readings;
  if (const auto& known = column.request.known; known && !known->date_format.empty()) {
    offer(known->date_format);
    if (readings.count == rows.size()) return readings;
  }
  for (const auto& format : usual_date_formats()) offer(format);
  if (readings.count < rows.size() ||
      year_may_come_first(readings.best[0].date_format, column, rows)) {
    for (const auto& format : rarer_date_formats()) offer(format);
  }
  if (surely_dates) offer("%Y%m%d");
  return readings;
}

Readings read_as(ColumnKind kind, const ColumnText& column, const Rows& rows, bool surely) {
  if (kind == ColumnKind::number) return read_as_numbers(column, rows);
  if (kind == ColumnKind::date) return read_as_dates(column, rows, surely);
  Readings readings;
  readings.offer({.kind = kind}, column, rows);
  return readings;
}

// Whether nearly every cell is a date in one form or another.
bool are_mixed_dates(const ColumnText& column, const Rows& rows) {
  const auto sample = spread_sample(rows);
  const std::size_t dates = std::ranges::count_if(sample, [&](auto row) {
    return std::ranges::any_of(usual_date_formats(), [&](const std::string& format) {
      return parse_date(column.cells[row], format).has_value();
    });
  });
  return 10 * dates >= 9 * sample.size();
}

// 999 beside 1.250: what writes decimals either pads them all with zeros, or none.
bool points_group_digits(const ColumnText& column, const Rows& rows) {
  bool bare = false, padded = false;
  for (const auto row : rows) {
    const auto cell = column.cells[row];
    const bool point = cell.find('.') != cell.npos && parse_number(cell, '.');
    bare = bare || (!point && cell.size() > 1 && cell[0] != '-');
    padded = padded || (point && cell[cell.find_last_of("0123456789")] == '0');
  }
  return bare && padded;
}

// The mark to assume for `cell`, which is like 1.234 or 1,234; 0 if there is no good ground.
char assumed_decimal_mark(const ColumnText& column, const Rows& rows, std::string_view cell) {
  const auto& context = column.context;
  const auto& known = column.request.known;
  // Among commas, another column's "1,2" may as well be a list.
  const bool weak =
      context.decimal_mark == ',' && context.separator == ',' && context.options.decimal.empty();
  if (context.decimal_mark && !weak) return context.decimal_mark;
  if (known && known->separator == context.separator) return known->decimal_mark;
  if (weak) return 0;
  // With another separator the file is from another program, which may well have another mark.
  if (known && known->decimal_mark == ',') return 0;
  if (cell.find('.') == cell.npos) return context.separator == ',' ? '.' : 0;
  return context.separator != ';' && !points_group_digits(column, rows) ? '.' : 0;
}

// One of several spellings that read equally many cells.
Spelling break_tie(const ColumnText& column, const Rows& rows, std::span<const Spelling> tied) {
  const auto differs = std::ranges::find_if(rows, [&](auto row) {
    return std::ranges::any_of(tied.subspan(1), [&](const Spelling& other) {
      return other.parse(column.cells[row]) != tied[0].parse(column.cells[row]);
    });
  });
  if (differs == rows.end()) {
    auto either = tied[0];
    either.settled = false;
    return either;
  }
  if (tied[0].kind == ColumnKind::date) {
    column.refuse(*differs, message("can be read as {0} or {1}, and no other cell says which. Pass "
                                    "--date-format {0} or --date-format {1}.",
                                    tied[0].date_format, tied[1].date_format));
  }
  const char mark = assumed_decimal_mark(column, rows, column.cells[*differs]);
  if (mark) return tied[mark == ','];
  column.refuse(
      *differs,
      message("may have a decimal mark or a thousands separator, and no other cell says which. "
              "Pass --decimal {} or --decimal {} to name the decimal mark.",
              ".", ","));
}

// Even where stray words count as missing, a column in another unit must not.
void refuse_other_units(const ColumnText& column, const Rows& rows, const Spelling& spelling) {
  const std::string& known = column.request.known->unit;
  const Rows sample = spread_sample(rows);
  const Rows others =
      sample | std::views::filter([&](auto row) {
        const auto number = parse_number(column.cells[row], spelling.decimal_mark);
        return number && is_word_unit(number->unit) && !spelling.parse(column.cells[row]);
      }) |
      std::ranges::to<Rows>();
  if (2 * others.size() <= sample.size()) return;
  column.refuse(others[0], fmt::format("has a unit, and the model's data {}. Convert the column.",
                                       known.empty() ? "had none" : "was in " + known));
}

// Accepts `readings`, unless some cell does not follow them.
Spelling accept(const ColumnText& column, const Rows& rows, const Readings& readings,
                ColumnKind kind) {
  const auto& request = column.request;
  if (request.lenient && !request.known && readings.count == 0) {
    column.refuse(rows[0], message("is not a number, and nor is any other cell, so --numeric would "
                                   "leave the column empty. Leave it out of that list."));
  }
  if (request.known && kind == ColumnKind::number)
    refuse_other_units(column, rows, readings.best[0]);
  if (readings.count == rows.size() || (request.lenient && kind == ColumnKind::number)) {
    return readings.best.size() == 1 ? readings.best[0] : break_tie(column, rows, readings.best);
  }
  const auto stray = *std::ranges::find_if(rows, [&](auto row) {
    return readings.best.empty() || !readings.best[0].parse(column.cells[row]);
  });
  auto problem = fmt::format("is not {}", noun(kind));
  if (readings.count > 0) {
    if (kind == ColumnKind::date) problem += " of the form " + readings.best[0].date_format;
    problem += fmt::format(", though {} other {}", with_commas(readings.count),
                           readings.count == 1 ? "cell is" : "cells are");
  }
  if (request.target && !request.known && readings.count == 0)
    column.refuse(
        stray,
        problem +
            message(". To predict classes, name one --target and leave out --loss and --numeric."));
  problem += ". Correct the cell or remove its row, or ";
  if (!request.kind) problem += message("pass --categorical {}, or ", quote(request.name));
  if (kind == ColumnKind::date) problem += message("pass --date-format, or ");
  column.refuse(stray, problem + message("name it with --missing."));
}

// Numbers with words or units among them must not pass for classes.
Spelling numbers_or_classes(const ColumnText& column, const Rows& rows) {
  const Readings readings = read_as_numbers(column, rows);
  // Such as 3G, 4G and 5G.
  const bool labels = are_versions(column, rows) ||
                      (is_word_unit(readings.best[0].unit) && has_few_spellings(column, rows) &&
                       doubt_about_labels(column, rows).empty());
  if (2 * readings.count >= rows.size() && !labels)
    return accept(column, rows, readings, ColumnKind::number);
  if (!doubt_about_labels(column, rows).empty()) {
    column.refuse(
        rows[0],
        message("is not a number, and the target has too many such cells to be classes. Remove any "
                "words and units from them, or pass --categorical {}.",
                quote(column.request.name)));
  }
  return {.kind = ColumnKind::category};
}

}  // namespace

std::string ColumnText::place(std::size_t row) const {
  return fmt::format("{}, {} {}, column {}", context.file, context.separator ? "line" : "row",
                     lines[row], quote(request.name));
}

void ColumnText::refuse(std::size_t row, std::string_view problem) const {
  throw DataError(fmt::format("{}: {} {}", place(row), quote(cells[row]), problem));
}

std::string_view noun(ColumnKind kind) {
  return kind == ColumnKind::date ? "a date" : kind == ColumnKind::time ? "a time" : "a number";
}

std::optional<double> Spelling::parse(std::string_view cell, Zone* zone) const {
  if (const auto plain = with_plain_digits(cell, decimal_mark)) return parse(*plain, zone);
  if (kind == ColumnKind::date) return parse_date(cell, date_format, zone);
  if (kind == ColumnKind::time) return parse_time(cell);
  if (const auto seconds = unit == kSeconds ? parse_duration(cell) : std::nullopt) return seconds;
  const auto number = parse_number(cell, decimal_mark, percent);
  if (!number) return std::nullopt;
  const bool optional = number->unit.empty() ? is_currency(unit) || number->value == 0
                                             : !is_word_unit(number->unit) && number->value == 0;
  if (!optional && !same_unit(number->unit, unit)) return std::nullopt;
  return number->value;
}

Spelling choose_spelling(const ColumnText& column, std::optional<ColumnKind> kind) {
  Spelling text{.kind = ColumnKind::category};
  if (kind == ColumnKind::category) return text;
  const auto rows = rows_present(column);
  if (rows.empty()) return {.kind = kind.value_or(ColumnKind::number), .settled = false};
  if (kind) {
    auto spelling = accept(column, rows, read_as(*kind, column, rows, true), *kind);
    spelling.warning = doubt_about_unit(column, rows, spelling);
    if (spelling.warning.empty()) spelling.warning = doubt_about_minutes(column, rows, spelling);
    return spelling;
  }
  if (column.request.target) return numbers_or_classes(column, rows);
  // Dates first: under --date-format %Y%m%d they look like numbers too.
  for (const auto tried : {ColumnKind::date, ColumnKind::time, ColumnKind::number}) {
    if (tried == ColumnKind::number && are_codes(column, rows)) break;
    if (tried == ColumnKind::number && are_versions(column, rows)) {
      text.warning = message(
          "{}, column {} is read as labels, since it tells numbers such as 3.1 and 3.10 "
          "apart. If they are the same, pass --numeric.",
          column.context.file, quote(column.request.name));
      break;
    }
    const auto readings = read_as(tried, column, rows, false);
    const auto strays = rows.size() - readings.count;
    const bool most = readings.count > strays;
    const bool worded = most && is_word_unit(readings.best[0].unit);
    // 37:30 shows that times of day are durations, and AWD that 2WD and 4WD are labels.
    if (most && tried == ColumnKind::time && has_other_figures(column, rows, readings.best[0]))
      continue;
    if (worded && strays > 0 && has_few_spellings(column, rows)) continue;
    const bool mixed = worded && has_other_figures(column, rows, readings.best[0]);
    if ((most && !mixed && strays <= std::max<std::size_t>(2, rows.size() / 10)) ||
        (tried == ColumnKind::date && readings.count > 0 && are_mixed_dates(column, rows))) {
      Spelling spelling = accept(column, rows, readings, tried);
      spelling.warning = doubt_about_minutes(column, rows, spelling);
      return spelling;
    }
    if (!most) continue;
    text.warning = message(
        "{}, column {} is read as categories, as {} of its {} cells are not {}. Pass --categorical "
        "to confirm that, or {} to read those cells as missing.",
        column.context.file, quote(column.request.name), with_commas(strays),
        with_commas(rows.size()), noun(tried),
        tried == ColumnKind::number ? message("--numeric") : message("--missing"));
  }
  if (text.warning.empty()) text.warning = doubt_about_labels(column, rows);
  return text;
}

char proven_decimal_mark(const ColumnText& column) {
  const auto rows = rows_present(column);
  const auto readings = read_as_numbers(column, rows);
  const bool proven = readings.count == rows.size() && readings.best.size() == 1;
  return proven ? readings.best[0].decimal_mark : 0;
}

}  // namespace architope::table_detail
