cmake_minimum_required(VERSION 4.4)
project(architope VERSION 0.1.0 LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "architope needs GCC 16 or later. `make` installs it in .env/.")
endif()

option(ARCHITOPE_TESTS "Build the tests and benchmarks" ON)
option(ARCHITOPE_PYTHON "Build the Python package" OFF)
option(ARCHITOPE_WERROR "Treat warnings as errors" OFF)
option(ARCHITOPE_SANITIZE "Build with ASan, UBSan and libFuzzer; needs Clang" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${ARCHITOPE_WERROR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(ARCHITOPE_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  set(coverage -fsanitize=fuzzer-no-link)
endif()

if(SKBUILD)
  # Under pip, the libraries are in the environment of the Python that builds.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix)"
                  OUTPUT_VARIABLE environment OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(PREPEND CMAKE_PREFIX_PATH ${environment})
endif()
include(third_party/dependencies.cmake)

add_library(architope_flags INTERFACE)
target_include_directories(architope_flags INTERFACE include src ${PROJECT_BINARY_DIR}/generated)
target_compile_options(architope_flags INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                   -Wno-sign-compare)
target_link_libraries(architope_flags INTERFACE fmt::fmt nlohmann_json::nlohmann_json)

# Each folder of src/ is one object library, compiled as one unit: headers cost more than the code.
function(architope_folder name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/mpi_executor.cpp$")
  add_library(architope_${name} OBJECT ${sources})
  set_target_properties(architope_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(architope_${name} PUBLIC architope_flags ${ARGN})
  if(NOT name STREQUAL kernels)
    target_compile_options(architope_${name} PRIVATE ${coverage})
  endif()
endfunction()

architope_folder(table Arrow::arrow_shared Parquet::parquet_shared Iconv::Iconv utf8proc::utf8proc)
architope_folder(kernels hwy::hwy)
# Highway compiles each file once for each target, by including it again.
set_target_properties(architope_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(architope_kernels PRIVATE
  "HWY_DISABLED_TARGETS=~(HWY_AVX3_ZEN4|HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_ALL_NEON|HWY_EMU128|HWY_SCALAR)")

# What includes LibTorch shares one precompiled header.
add_library(architope_torch INTERFACE)
target_link_libraries(architope_torch INTERFACE architope_flags torch TBB::tbb xxhash::xxhash)
target_compile_options(architope_torch INTERFACE -pthread)
file(GLOB torch_folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*)
list(REMOVE_ITEM torch_folders table kernels cli)
foreach(name IN LISTS torch_folders ITEMS cli)
  architope_folder(${name} architope_torch)
  # These have hot loops of their own. The others build faster at -O1, with the shared header.
  if(name MATCHES "^(base|task|report)$")
    continue()
  endif()
  target_compile_options(architope_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  if(name STREQUAL nn)
    target_precompile_headers(architope_nn PRIVATE <torch/nn/module.h> <nlohmann/json.hpp>
      <torch/csrc/jit/frontend/tracer.h> <fmt/ranges.h>)
  else()
    target_precompile_headers(architope_${name} REUSE_FROM architope_nn)
  endif()
endforeach()

# The portfolios are data, compiled in.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             src/ensemble/portfolio.json src/ensemble/portfolio-likelihood.json)
file(READ src/ensemble/portfolio.json residual)
file(READ src/ensemble/portfolio-likelihood.json likelihood)
file(CONFIGURE OUTPUT generated/ensemble/portfolio_text.h @ONLY CONTENT [[
inline constexpr const char* kResidualPortfolio = R"(@residual@)";
inline constexpr const char* kLikelihoodPortfolio = R"(@likelihood@)";
]])

target_link_libraries(architope_learn PUBLIC _lightgbm::_lightgbm)
target_link_libraries(architope_export PUBLIC ONNX::onnx_proto)
target_link_libraries(architope_base PUBLIC utf8proc::utf8proc)
target_link_libraries(architope_construct PUBLIC muparser::muparser)
target_link_libraries(architope_cli PUBLIC cxxopts::cxxopts indicators::indicators ${CMAKE_DL_LIBS})

add_library(architope SHARED)
foreach(name IN LISTS torch_folders ITEMS table kernels)
  target_link_libraries(architope PRIVATE architope_${name})
endforeach()
target_link_libraries(architope PUBLIC torch nlohmann_json::nlohmann_json)
target_compile_features(architope PUBLIC cxx_std_23)
target_include_directories(architope PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:include>)

# A library apart, which the command opens only under mpirun: merely loading MPI takes 0.2 s.
add_library(architope_mpi SHARED src/jobs/mpi_executor.cpp)
target_link_libraries(architope_mpi PUBLIC architope PRIVATE architope_torch)
target_compile_options(architope_mpi PRIVATE ${coverage} $<$<CONFIG:Release>:-O1>)
target_precompile_headers(architope_mpi REUSE_FROM architope_nn)
if(MPI_C_FOUND)
  target_link_libraries(architope_mpi PRIVATE MPI::MPI_C)
  target_compile_definitions(architope_mpi PRIVATE ARCHITOPE_MPI OMPI_SKIP_MPICXX)
endif()

add_executable(architope_command)
set_target_properties(architope_command PROPERTIES OUTPUT_NAME architope)
target_link_libraries(architope_command PRIVATE architope_cli architope)
add_dependencies(architope_command architope_mpi)

include(packaging/install.cmake)

if(ARCHITOPE_PYTHON)
  add_subdirectory(python)
endif()

if(ARCHITOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
