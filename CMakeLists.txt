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

if(ARCHITOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
