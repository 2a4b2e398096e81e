#pragma once

#include "table/spelling.h"

// What reads well and may still not mean what it seems to.
namespace architope::table_detail {

/// A warning if the labels of `rows` are many, and look like measurements or like dates in an
/// unknown form. Otherwise empty.
std::string doubt_about_labels(const ColumnText& column, std::span<const std::size_t> rows);

/// For a column of bare numbers: a warning if the model's had percent signs or a unit.
std::string doubt_about_bare_numbers(const ColumnText& column);

/// A warning if cells such as 5:30 stand among other forms of durations. Otherwise empty.
std::string doubt_about_minutes(const ColumnText& column, std::span<const std::size_t> rows,
                                const Spelling& spelling);

/// A warning if the numbers of `rows` may be on another scale than the model's. Otherwise empty.
std::string doubt_about_unit(const ColumnText& column, std::span<const std::size_t> rows,
                             const Spelling& spelling);

/// Warns of likely codes for a missing value. In a target they are a DataError, as is a total.
void check_values(const Table& table, const ReadOptions& options);

}  // namespace architope::table_detail
