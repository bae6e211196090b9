// The few parts of CPython's stable ABI that the standard library's recipes use, so that they need no headers of
// Python's.
#pragma once

#include <stddef.h>
#include <sys/types.h>

typedef struct PyObject PyObject;

typedef struct {
    void *buf;
    PyObject *obj;
    ssize_t len;
    void *unread[8];
} Py_buffer;

typedef struct {
    const char *name;
    PyObject *(*function)(PyObject *module, PyObject *arguments);
    int flags;
    const char *doc;
} PyMethodDef;

typedef struct {
    ssize_t references;
    void *base[4];
    const char *name;
    const char *doc;
    ssize_t size;
    PyMethodDef *methods;
    void *unused[4];
} PyModuleDef;

int PyArg_ParseTuple(PyObject *arguments, const char *format, ...);
void PyBuffer_Release(Py_buffer *buffer);
void *PyCapsule_GetPointer(PyObject *capsule, const char *name);
PyObject *PyCapsule_New(void *pointer, const char *name, void (*destructor)(PyObject *));
PyObject *PyErr_NoMemory(void);
PyObject *PyModuleDef_Init(PyModuleDef *definition);
PyObject *Py_BuildValue(const char *format, ...);

#define METH_VARARGS 1
#define FUNCTION(name) {#name, name, METH_VARARGS, NULL}

// Defines the module `module`, with a `FUNCTION` for each further argument.
#define MODULE(module, ...)                                                                                            \
    __attribute__((visibility("default"))) PyObject *PyInit_##module(void) {                                           \
        static PyMethodDef methods[] = {__VA_ARGS__, {0}};                                                             \
        static PyModuleDef definition = {.references = 1, .name = #module, .methods = methods};                        \
        return PyModuleDef_Init(&definition);                                                                          \
    }
