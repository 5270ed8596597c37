find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp gil.cpp settings.cpp model.cpp inspect.cpp hooks.cpp fit.cpp)
target_link_libraries(_core PRIVATE semgp::semgp)
install(TARGETS _core DESTINATION semgp)
