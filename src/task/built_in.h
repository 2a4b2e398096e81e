#pragma once

#include "architope/task.h"

// The tasks that come with the library.
namespace architope {

inline constexpr const char* kLogLoss = "log";
inline constexpr std::size_t kMostClasses = 100, kMostLevels = 99;

/// mae, mse, huber and quantile.
std::map<std::string, TaskMaker> regression_tasks();

/// poisson, gamma and tweedie.
std::map<std::string, TaskMaker> deviance_tasks();

/// Several quantiles of one target, from two or more rising `levels`.
TaskPtr quantiles_task(const std::vector<double>& levels);

/// Two classes share one score, the logarithm of the second's odds. More have a score each.
TaskPtr class_task(const std::vector<std::string>& classes);

/// From float64 scores to `factor` times them, plus `shift` [width].
ModulePtr moved_scores(double factor, const Tensor& shift);

}  // namespace architope
