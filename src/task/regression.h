#pragma once

#include "architope/task.h"

namespace architope {

/// mae, mse, huber and quantile.
std::map<std::string, TaskMaker> regression_tasks();

}  // namespace architope
