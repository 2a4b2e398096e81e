#include <fmt/format.h>

#include <exception>
#include <set>

#include "architope/table.h"
#include "base/message.h"
#include "base/threads.h"
#include "table/cells.h"
#include "table/column_reader.h"
#include "table/dates.h"
#include "table/doubts.h"
#include "table/input.h"
#include "table/selection.h"

namespace architope {
namespace table_detail {

// An open file, and a reader for each column that is wanted from it.
class TableScan {
 public:
  // It starts from the first row. It is called again if a column must be read twice.
  using Opener = std::function<std::unique_ptr<BlockSource>()>;

  // With `twice`, a pipe is copied so that it can be read again.
  TableScan(const ReadOptions& options, const std::filesystem::path& path, bool twice)
      : TableScan(input_name(path), opener_of(path, options, twice), options) {}

  TableScan(const ReadOptions& options, const ArrowTable& table)
      : TableScan(table.name(), [table] { return open_batches(table); }, options) {}

  TableScan(std::string name, Opener opener, const ReadOptions& options)
      : open_(std::move(opener)), context_{.file = std::move(name), .options = options} {
    if (!options.decimal.empty() && options.decimal != "." && options.decimal != ",") {
      throw UsageError(message(R"(--decimal is "." or ",", not {}.)", quote(options.decimal)));
    }
    check_date_format(options.date_format);
    open();
    context_.separator = source_->separator;
    requests_ = select_columns(source_->names, options, context_.file);
    for (const auto& request : requests_) readers_.emplace_back(context_, request);
    errors_.resize(requests_.size());
  }

  // False at the end. A column that cannot be read is set aside, with its error.
  bool read_block() {
    check_cancelled();
    auto block = source_->next(requests_);
    if (!block) return false;
    if (!std::exchange(started_, true)) context_.decimal_mark = agreed_decimal_mark(*block);
    parallel_for(requests_.size(), context_.options.threads, [&](std::size_t i) {
      try {
        if (!errors_[i]) readers_[i].read(block->columns[i], block->lines);
      } catch (const DataError&) {
        errors_[i] = std::current_exception();
      }
    });
    return true;
  }

  // Judges each column that was set aside by all its cells at once, as its first block may have
  // misled. Only these columns are ever held as text.
  void reread_failed_columns() {
    std::vector<std::size_t> failed;
    std::vector<Request> requests;
    for (std::size_t i = 0; i < errors_.size(); ++i) {
      if (!std::exchange(errors_[i], nullptr)) continue;
      failed.push_back(i);
      requests.push_back(requests_[i]);
      readers_[i] = ColumnReader(context_, requests_[i]);
    }
    if (failed.empty()) return;
    open();
    Block whole{std::vector<Cells>(failed.size())};
    while (const auto block = source_->next(requests)) append(*block, whole);
    for (std::size_t k = 0; k < failed.size(); ++k) {
      readers_[failed[k]].read(whole.columns[k], whole.lines);
    }
  }

  // What was read since the last call.
  Table take() {
    for (const auto& error : errors_) {
      if (error) std::rethrow_exception(error);
    }
    Table table{context_.file};
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      auto column = readers_[i].take();
      if (!column.name.empty()) {
        (requests_[i].verbatim ? table.kept : table.columns).push_back(std::move(column));
      } else if (std::ranges::any_of(column.labels,
                                     [](auto& cell) { return !trim(cell).empty(); }) &&
                 reported_.insert(i).second && context_.options.warn) {
        context_.options.warn(fmt::format("{}: column {} has no name, and is left out.",
                                          context_.file, requests_[i].index + 1));
      }
    }
    return table;
  }

 private:
  static Opener opener_of(const std::filesystem::path& path, const ReadOptions& options,
                          bool twice) {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
      return [path] { return open_folder(path); };
    return [input = std::make_shared<Input>(path), options, rewinds = twice]() mutable {
      if (std::exchange(rewinds, true)) input->rewind();
      auto source = open_columnar(input);
      return source ? std::move(source) : open_delimited(input, options);
    };
  }

  void open() {
    source_ = open_();
    if (source_->names.size() > kMaxColumns) {
      throw DataError(fmt::format("{} has {} columns, and the limit is {}.", context_.file,
                                  with_commas(source_->names.size()), with_commas(kMaxColumns)));
    }
  }

  [[nodiscard]] char agreed_decimal_mark(const Block& block) const {
    if (!context_.options.decimal.empty()) return context_.options.decimal[0];
    std::set<char> proven, known;
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      const auto& request = requests_[i];
      if (request.kind.value_or(ColumnKind::number) != ColumnKind::number) continue;
      if (request.known) known.insert(request.known->decimal_mark);
      const auto& text = block.columns[i].text;
      std::vector<std::string_view> cells(std::min<std::size_t>(text.size(), 1000));
      std::transform(text.begin(), text.begin() + cells.size(), cells.begin(), trim);
      if (const char mark = proven_decimal_mark({context_, request, cells})) proven.insert(mark);
    }
    // If the model's own file mixed the marks, one column says nothing about another.
    return proven.size() == 1 && known.size() < 2 ? *proven.begin() : 0;
  }

  // Copies the text, so as not to hold that of the block's other columns.
  static void append(const Block& block, Block& whole) {
    whole.lines.insert(whole.lines.end(), block.lines.begin(), block.lines.end());
    for (std::size_t i = 0; i < block.columns.size(); ++i) {
      const auto& from = block.columns[i];
      auto& to = whole.columns[i];
      to.kind = from.kind;
      to.unit = from.unit;
      to.zone = from.zone;
      to.values.insert(to.values.end(), from.values.begin(), from.values.end());
      const auto copy = std::make_shared<std::string>();
      for (const auto cell : from.text) *copy += cell;
      for (std::string_view rest = *copy; const auto cell : from.text) {
        to.text.push_back(rest.substr(0, cell.size()));
        rest.remove_prefix(cell.size());
      }
      whole.owners.push_back(copy);
    }
  }

  Opener open_;
  FileContext context_;
  std::unique_ptr<BlockSource> source_;
  std::vector<Request> requests_;
  std::vector<ColumnReader> readers_;
  std::vector<std::exception_ptr> errors_;
  std::set<std::size_t> reported_;
  bool started_ = false;
};

namespace {

template <class... Source>
Table read_whole(ReadOptions options, const Source&... source) {
  std::vector<std::string> warnings;
  options.warn = [&, tell = options.warn](const std::string& warning) {
    warnings.push_back(warning);
    if (tell) tell(warning);
  };
  TableScan reader(options, source...);
  while (reader.read_block()) {
  }
  reader.reread_failed_columns();
  auto table = reader.take();
  if (options.known.empty() || !options.targets.empty()) check_values(table, options);
  table.warnings = warnings;
  return table;
}

}  // namespace
}  // namespace table_detail

Table read_table(const std::filesystem::path& path, const ReadOptions& options) {
  return table_detail::read_whole(options, path, true);
}

Table read_table(const ArrowTable& table, const ReadOptions& options) {
  return table_detail::read_whole(options, table);
}

struct TableStream::Source {
  table_detail::TableScan reader;
  bool first = true;
};

TableStream::TableStream(const std::filesystem::path& path, const ReadOptions& options)
    : source_(new Source{{options, path, false}}) {}

TableStream::TableStream(const ArrowTable& table, const ReadOptions& options)
    : source_(new Source{{options, table}}) {}

TableStream::~TableStream() = default;

std::optional<Table> TableStream::next() {
  const bool first = std::exchange(source_->first, false);
  if (!source_->reader.read_block() && !first) return std::nullopt;
  return source_->reader.take();
}

}  // namespace architope
