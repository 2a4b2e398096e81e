find_package(GTest REQUIRED)

add_custom_target(architope_tests)

# The tests of one folder, as a program of their own, linked to the libraries that follow.
function(architope_folder_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name}_tests architope_test_flags ${ARGN})
  add_dependencies(architope_tests ${name}_tests)
  # Those of fit take most of the time, so they run as several programs.
  if(NOT name STREQUAL fit)
    add_test(NAME ${name} COMMAND ${name}_tests)
    return()
  endif()
  foreach(shard RANGE 3)
    add_test(NAME fit${shard} COMMAND fit_tests)
    set_tests_properties(fit${shard} PROPERTIES COST 100
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endfunction()

add_library(architope_test_flags INTERFACE)
target_include_directories(architope_test_flags INTERFACE .)
target_link_libraries(architope_test_flags INTERFACE GTest::gmock_main)

# What these tests share, and their precompiled header.
add_library(test_support OBJECT EXCLUDE_FROM_ALL support/support.cpp)
target_link_libraries(test_support PUBLIC architope architope_flags architope_test_flags hwy::hwy)
# Programs get -fPIE, with which GCC would pass over a header that was precompiled with -fPIC.
target_compile_options(test_support PUBLIC -O0 -pthread INTERFACE -fPIC)
target_compile_definitions(test_support PUBLIC
  ARCHITOPE_COMMAND="$<TARGET_FILE:architope_command>" ARCHITOPE_SOURCE="${PROJECT_SOURCE_DIR}")
target_precompile_headers(test_support PRIVATE <torch/nn/module.h> <nlohmann/json.hpp>
  <fmt/ranges.h> <gmock/gmock.h>)
add_dependencies(test_support architope_command)

foreach(name IN LISTS torch_folders ITEMS table cli fuzz)
  architope_folder_tests(${name} test_support)
  if(TARGET ${name}_tests)
    target_precompile_headers(${name}_tests REUSE_FROM test_support)
  endif()
endforeach()

target_link_libraries(table_tests Arrow::arrow_shared Parquet::parquet_shared)

add_executable(onnx_operations EXCLUDE_FROM_ALL export/driver/operations.cpp)
target_link_libraries(onnx_operations test_support)
target_precompile_headers(onnx_operations REUSE_FROM test_support)

if(MPI_C_FOUND)
  set(mpirun ${MPIEXEC_EXECUTABLE})
endif()
target_compile_definitions(cli_tests PRIVATE ARCHITOPE_MPIRUN="${mpirun}")

if(ARCHITOPE_SANITIZE)
  file(GLOB targets fuzz/*_target.cpp)
  add_executable(architope_fuzz EXCLUDE_FROM_ALL fuzz/driver/main.cpp ${targets})
  set_target_properties(architope_fuzz PROPERTIES UNITY_BUILD ON)
  target_precompile_headers(architope_fuzz REUSE_FROM test_support)
  target_link_libraries(architope_fuzz test_support)
  target_link_options(architope_fuzz PRIVATE -fsanitize=fuzzer)
endif()
