cmake_minimum_required(VERSION 3.25)
project(architope VERSION 0.1.0 LANGUAGES C CXX)

option(ARCHITOPE_TESTS "Build the tests and benchmarks" ON)
option(ARCHITOPE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${ARCHITOPE_WERROR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

include(third_party/dependencies.cmake)

add_library(architope_options INTERFACE)
target_include_directories(architope_options INTERFACE include src)
target_compile_options(architope_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                   -Wno-sign-compare)
target_link_libraries(architope_options INTERFACE fmt::fmt nlohmann_json::nlohmann_json)

# Each folder of src/ is one object library, compiled as one unit: headers cost more than the code.
function(architope_folder name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(architope_${name} OBJECT ${sources})
  set_target_properties(architope_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(architope_${name} PUBLIC architope_options ${ARGN})
endfunction()

architope_folder(table Arrow::arrow_shared Parquet::parquet_shared Iconv::Iconv utf8proc::utf8proc
                 TBB::tbb)
architope_folder(report)
architope_folder(kernels hwy::hwy)
# Highway compiles each file once for each target, by including it again.
set_target_properties(architope_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(architope_kernels PRIVATE
  "HWY_DISABLED_TARGETS=~(HWY_AVX3_ZEN4|HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_ALL_NEON|HWY_EMU128|HWY_SCALAR)")

# What includes LibTorch shares one precompiled header. The hot loops are in the folders above.
add_library(architope_torch INTERFACE)
target_link_libraries(architope_torch INTERFACE architope_options torch TBB::tbb xxhash::xxhash)
target_compile_options(architope_torch INTERFACE -pthread $<$<CONFIG:Release>:-O1>)
set(torch_folders nn features partition train search discover model export workflow)
foreach(name IN LISTS torch_folders ITEMS cli)
  architope_folder(${name} architope_torch)
  if(name STREQUAL nn)
    target_precompile_headers(architope_nn PRIVATE <torch/nn/module.h> <nlohmann/json.hpp>
      <torch/csrc/jit/frontend/tracer.h> <fmt/ranges.h>)
  else()
    target_precompile_headers(architope_${name} REUSE_FROM architope_nn)
  endif()
endforeach()

target_link_libraries(architope_export PUBLIC ONNX::onnx_proto)
target_link_libraries(architope_workflow PUBLIC muparser::muparser)
target_link_libraries(architope_cli PUBLIC cxxopts::cxxopts indicators::indicators)
if(MPI_C_FOUND)
  target_link_libraries(architope_search PUBLIC MPI::MPI_C)
  target_compile_definitions(architope_search PRIVATE ARCHITOPE_MPI OMPI_SKIP_MPICXX)
endif()

add_library(architope SHARED)
foreach(name IN LISTS torch_folders ITEMS table kernels report)
  target_link_libraries(architope PRIVATE architope_${name})
endforeach()
target_link_libraries(architope PUBLIC torch nlohmann_json::nlohmann_json)
target_compile_features(architope PUBLIC cxx_std_20)
target_include_directories(architope PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:include>)

add_executable(architope_command)
set_target_properties(architope_command PROPERTIES OUTPUT_NAME architope)
target_link_libraries(architope_command PRIVATE architope_cli architope)

if(ARCHITOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
