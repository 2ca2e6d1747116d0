// The Python module through which the worker calls our layer. It stands in for ctypes, which needs
// a libffi that RenderDoc's Linux releases do not bring, and it loads into any Python from 3.6 on.

#define Py_LIMITED_API 0x03060000
#include <Python.h>
#include <dlfcn.h>

#include <array>
#include <cstdint>

namespace {

/// call(library: bytes, [name: str, [file: int, size: int]]) -> int. Without a name it only loads
/// the library. Raises OSError.
PyObject* call(PyObject*, PyObject* arguments) {
  const char* path = nullptr;
  const char* name = nullptr;
  int file = -1;
  unsigned long long size = 0;
  if (PyArg_ParseTuple(arguments, "y|siK", &path, &name, &file, &size) == 0) return nullptr;
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library != nullptr && name == nullptr) return PyLong_FromLong(0);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) return PyErr_Format(PyExc_OSError, "%s", dlerror());
  const int64_t result = file < 0
                             ? reinterpret_cast<int (*)()>(function)()
                             : reinterpret_cast<int64_t (*)(int, uint64_t)>(function)(file, size);
  dlclose(library);
  return PyLong_FromLongLong(result);
}

std::array<PyMethodDef, 2> methods = {{{"call", call, METH_VARARGS, nullptr}, {}}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "bridge", nullptr, -1, methods.data()};

}  // namespace

extern "C" __attribute__((visibility("default"))) PyObject* PyInit_bridge() {
  return PyModule_Create(&definition);
}
