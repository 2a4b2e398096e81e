#include "table/column_reader.h"

#include <fmt/format.h>

#include <cmath>
#include <ranges>
#include <utility>

#include "base/message.h"
#include "table/cells.h"
#include "table/dates.h"
#include "table/doubts.h"
#include "table/numbers.h"

namespace architope::table_detail {

namespace {

// Short whole numbers read alike under every spelling of a number, so they cannot settle one.
bool is_plain_count(std::string_view cell) {
  return cell.size() < 16 && std::ranges::all_of(cell, is_digit) &&
         (cell.size() < 2 || cell[0] != '0');
}

}  // namespace

ColumnReader::ColumnReader(const FileContext& context, const Request& request)
    : context_(&context), request_(&request) {}

void ColumnReader::read(Cells& cells, std::span<const std::int64_t> lines) {
  const ColumnText column{*context_, *request_, cells.text, lines};
  if (cells.kind != ColumnKind::category) {
    if (std::ranges::any_of(cells.values, [](double value) { return !std::isnan(value); }))
      note_zone(cells.zone, column, 0);
    if (const auto& known = request_->known;
        known && !cells.unit.empty() && !known->unit.empty() && known->unit != cells.unit) {
      throw DataError(
          fmt::format("{} holds a duration, and the model's data was in {}. Convert the column.",
                      column.place(0), known->unit));
    }
    spelling_ = {.kind = cells.kind,
                 .unit = std::string(cells.unit),
                 .warning = cells.unit.empty() ? doubt_about_bare_numbers(column) : ""};
    for (std::size_t row = 0; row < lines.size(); ++row) add_value(cells.values[row], column, row);
    return;
  }
  for (std::size_t row = 0; row < lines.size(); ++row) {
    if (cells.text[row].size() > kMaxCellBytes) {
      column.refuse(row, message("is longer than the limit of {} MiB. Look for an unclosed "
                                 "quote, or leave the column out with --drop.",
                                 kMaxCellBytes >> 20));
    }
    if (!request_->verbatim) cells.text[row] = trim(cells.text[row]);
  }
  const auto nothing_new = [&] {
    return spelling_->kind == ColumnKind::number && spelling_->unit != "%" &&
           !is_word_unit(spelling_->unit) && context_->options.date_format.empty() &&
           std::ranges::all_of(cells.text, is_plain_count);
  };
  if (!spelling_ || (!spelling_->settled && !nothing_new())) {
    auto chosen = choose_spelling(column, request_->kind);
    // Two blocks in two units must be judged as one.
    const auto has_words = [](const Spelling& own) { return is_word_unit(own.unit); };
    const bool other_unit = spelling_ && !request_->known &&
                            (has_words(chosen) || has_words(*spelling_)) &&
                            !same_unit(chosen.unit, spelling_->unit);
    if (spelling_ && (chosen.kind != spelling_->kind || other_unit)) {
      choose_spelling(column, spelling_->kind);  // Names the cell at fault, if there is one.
      throw DataError(message(
          "{}: from here on, the cells are of another kind. Pass --categorical or --numeric.",
          column.place(0)));
    }
    spelling_ = std::move(chosen);
  }
  spelling_->kind == ColumnKind::category ? add_labels(column) : add_parsed(column);
}

void ColumnReader::add_labels(const ColumnText& column) {
  for (const auto cell : column.cells) {
    if (const auto found = codes_.find(cell); found != codes_.end()) {
      values_.push_back(found->second);
    } else if (request_->verbatim ? cell.empty() : context_->missing.label(cell)) {
      values_.push_back(kMissing);
    } else {
      values_.push_back(labels_.size());
      codes_.emplace(labels_.emplace_back(cell), values_.back());
    }
  }
}

void ColumnReader::add_parsed(const ColumnText& column) {
  const auto& missing = context_->missing;
  const bool numbers = spelling_->kind == ColumnKind::number;
  for (std::size_t row = 0; row < column.cells.size(); ++row) {
    const auto cell = column.cells[row];
    // A date may be named by --missing, and a number is matched by its value.
    Zone zone = Zone::unknown;
    const auto value =
        !numbers && missing.value(cell) ? std::nullopt : spelling_->parse(cell, &zone);
    if (value) note_zone(zone, column, row);
    const bool stray = !value && !missing.value(cell);
    if (stray && !(request_->lenient && numbers)) {
      column.refuse(row, message("is not {} as the earlier rows write it. Correct the cell, or "
                                 "pass {} or --missing.",
                                 noun(spelling_->kind),
                                 numbers ? message("--decimal") : message("--date-format")));
    }
    if (stray && spelling_->warning.empty()) {
      spelling_->warning = fmt::format("{}: {} is not a number. Such cells count as missing.",
                                       column.place(row), quote(cell));
    }
    add_value(value.value_or(kMissing), column, row);
  }
}

void ColumnReader::add_value(double value, const ColumnText& column, std::size_t row) {
  if (context_->missing.code(value, spelling_->kind)) value = kMissing;
  if (std::isinf(value)) {
    throw DataError(message("{}: the value is infinite. Correct the cell, or pass --missing={}.",
                            column.place(row), value));
  }
  values_.push_back(value);
}

// A local time and one with an offset are hours apart, and nothing says how many.
void ColumnReader::note_zone(Zone zone, const ColumnText& column, std::size_t row) {
  if (zone == Zone::unknown || zone == zone_) return;
  const Zone trained = request_->known ? request_->known->zone : Zone::unknown;
  const Zone opposite = zone == Zone::none ? Zone::offset : Zone::none;
  if (zone != Zone::utc && (zone_ == opposite || trained == opposite)) {
    throw DataError(
        fmt::format("{}: the date has {} offset from UTC, and {} had {}. Write them all alike.",
                    column.place(row), zone == Zone::none ? "no" : "an",
                    trained == opposite ? "the model's data" : "earlier rows",
                    zone == Zone::none ? "one" : "none"));
  }
  if (zone != Zone::utc || zone_ == Zone::unknown) zone_ = zone;
}

// "NA" is North America or Namibia where missing cells are marked some other way.
void ColumnReader::settle_na() {
  const auto found = codes_.find("NA");
  if (found == codes_.end() || request_->verbatim) return;
  const auto is_missing = [](double value) { return std::isnan(value); };
  if (request_->known ? request_->known->has_na
                      : context_->separator == 0 || std::ranges::any_of(values_, is_missing))
    return;
  const double code = found->second;
  for (double& value : values_) value = value == code ? kMissing : value > code ? value - 1 : value;
  labels_.erase(labels_.begin() + static_cast<std::ptrdiff_t>(code));
}

Column ColumnReader::take() {
  settle_na();

  Column column{request_->known.value_or(
      ColumnFormat{request_->name, request_->kind.value_or(ColumnKind::number)})};
  if (context_->decimal_mark) column.decimal_mark = context_->decimal_mark;
  if (context_->decimal_mark || (spelling_ && spelling_->settled))
    column.separator = context_->separator;
  column.lenient = request_->lenient;
  if (spelling_) {
    column.unit = spelling_->unit;
    column.kind = spelling_->kind;
    column.percent = spelling_->percent;
    if (spelling_->settled) {
      column.date_format = spelling_->date_format;
      column.decimal_mark = spelling_->decimal_mark;
    }
    const auto& warn = context_->options.warn;
    if (warn && !spelling_->warning.empty() && !std::exchange(warned_, true))
      warn(spelling_->warning);
  }
  if (!request_->known) column.zone = zone_;
  if (spelling_ && spelling_->date_format.contains("%y")) {
    const bool moved = place_in_century(values_, column.first_year);
    if (moved && !request_->known && context_->options.warn) {
      const auto [first, last] = std::ranges::minmax(
          values_ | std::views::filter([](double date) { return !std::isnan(date); }));
      context_->options.warn(
          fmt::format("{}, column {} has years of two digits, and is read as {} to {}. If that is "
                      "wrong, write four.",
                      context_->file, quote(column.name), format_date(first), format_date(last)));
    }
  }
  column.values = std::exchange(values_, {});
  codes_.clear();
  column.labels.assign(std::move_iterator(labels_.begin()), std::move_iterator(labels_.end()));
  labels_.clear();
  return column;
}

}  // namespace architope::table_detail
