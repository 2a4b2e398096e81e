include(CMakeFindDependencyMacro)
find_dependency(Torch)
find_dependency(nlohmann_json)
include(${CMAKE_CURRENT_LIST_DIR}/architope-targets.cmake)
