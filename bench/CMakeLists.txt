add_executable(architope_bench EXCLUDE_FROM_ALL main.cpp cliffs.cpp row.cpp scaling.cpp step.cpp
                                                trials.cpp)
set_target_properties(architope_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                                 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(architope_bench PRIVATE architope architope_flags cxxopts::cxxopts hwy::hwy)
