#pragma once

#include "table/source.h"

namespace architope::table_detail {

/// As `find_name`, but an absent column is a DataError that suggests the nearest name.
std::size_t index_of(std::string_view name, std::span<const std::string> names,
                     std::string_view file);

/// The names by which the header is recognised.
std::vector<std::string> names_asked_for(const ReadOptions& options);

/// What to read, given the header: the table's columns, then the verbatim ones.
std::vector<Request> select_columns(std::span<const std::string> names, const ReadOptions& options,
                                    std::string_view file);

}  // namespace architope::table_detail
