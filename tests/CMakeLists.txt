find_package(GTest REQUIRED)

# The tests of one folder that needs no LibTorch, as a program of their own.
function(architope_folder_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(${name}_tests EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name}_tests PRIVATE -O0)
  target_include_directories(${name}_tests PRIVATE .)
  target_link_libraries(${name}_tests architope_${name} GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

architope_folder_tests(table)
architope_folder_tests(report)
