#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include "table/source.h"

namespace architope::table_detail {

/// Values where the type is the kind asked for. Otherwise text, to be read as that of a CSV file
/// is, which `block` then owns.
arrow::Result<Cells> to_cells(std::shared_ptr<arrow::Array> array, const arrow::Field& field,
                              const Request& request, Block& block);

/// The name of a field's type, or of the extension that it stores.
std::string type_name(const arrow::Field& field);

}  // namespace architope::table_detail
