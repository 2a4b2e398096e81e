#pragma once

#include "table/spelling.h"

// Signs that cells which look like numbers are labels.
namespace architope::table_detail {

bool has_few_spellings(const ColumnText& column, std::span<const std::size_t> rows);

/// Such as the versions 3.1 and 3.10, which one number would merge.
bool are_versions(const ColumnText& column, std::span<const std::size_t> rows);

/// Whole numbers of which some have leading zeros, as postcodes do, or more digits than a double
/// holds. Two digits are more likely an hour or a month.
bool are_codes(const ColumnText& column, std::span<const std::size_t> rows);

/// Whether a cell that does not follow `spelling` is a figure in some other form. Then this is not
/// one quantity, as with 75B among 12A, or 7 lb among kilograms.
bool has_other_figures(const ColumnText& column, std::span<const std::size_t> rows,
                       const Spelling& spelling);

}  // namespace architope::table_detail
