# A project of its own, built against an installed architope.
cmake_minimum_required(VERSION 4.4)
project(architope_examples LANGUAGES C CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(architope 0.1 REQUIRED)
enable_testing()

foreach(name fit_and_compose own_modules)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE architope::architope)
  target_compile_options(${name} PRIVATE -Wall)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES FIXTURES_SETUP exports)
endforeach()

# The Python examples load what the programs above export. They need PyTorch and onnxruntime.
if(Python_EXECUTABLE)
  foreach(model pattern rings)
    add_test(NAME ${model}.pt COMMAND ${Python_EXECUTABLE}
             ${PROJECT_SOURCE_DIR}/load_torchscript.py ${model}.pt)
    add_test(NAME ${model}.onnx COMMAND ${Python_EXECUTABLE}
             ${PROJECT_SOURCE_DIR}/load_onnx.py ${model}.onnx)
    set_tests_properties(${model}.pt ${model}.onnx PROPERTIES FIXTURES_REQUIRED exports)
  endforeach()
endif()
