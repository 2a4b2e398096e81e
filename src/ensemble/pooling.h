#pragma once

#include "features/dataset.h"

namespace architope {

/// Points with a value each.
struct Cloud {
  Tensor points;  ///< float32 [points, axes]
  Tensor values;  ///< float32 [points]
};

/// The means of clusters of near points, `kPooledRows` or more to a cluster.
Cloud pooled(const Cloud& cloud);

}  // namespace architope
