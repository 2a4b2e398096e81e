find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(architope_python STABLE_ABI NB_SUPPRESS_WARNINGS core.cpp)
target_link_libraries(architope_python PRIVATE architope architope_flags)
set_target_properties(architope_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY architope BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../..;$ORIGIN/../../..;${TORCH_INSTALL_PREFIX}/lib")

# build/python/architope is the package as it stands, with no installation.
file(GLOB sources CONFIGURE_DEPENDS architope/*.py architope/*.pyi architope/py.typed)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/architope)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${CMAKE_CURRENT_BINARY_DIR}/architope/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  # A process can hold one LibTorch, so use that of the PyTorch which pip installs beside it.
  foreach(target IN ITEMS architope_python architope architope_command)
    get_target_property(paths ${target} INSTALL_RPATH)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/../torch/lib;${paths}")
  endforeach()
  # pip's package holds the library and the command too.
  install(TARGETS architope_python architope architope_command DESTINATION architope COMPONENT python)
  install(FILES ${sources} DESTINATION architope COMPONENT python)
elseif(ARCHITOPE_SITE_PACKAGES)
  install(TARGETS architope_python DESTINATION ${ARCHITOPE_SITE_PACKAGES}/architope)
  install(FILES ${sources} DESTINATION ${ARCHITOPE_SITE_PACKAGES}/architope)
endif()
