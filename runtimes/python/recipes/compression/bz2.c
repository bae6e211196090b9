// libbz2's streams, on which `_executa/stdlib/compression` builds `_bz2`.

#include <stdbool.h>
#include <stdlib.h>

#include "bzlib.h"
#include "stable_abi.h"

typedef struct {
    bz_stream state;
    bool compresses;
} Stream;

// libbz2 calls this when it finds a fault of its own.
void bz_internal_error(int code) { abort(); }

static void close_stream(PyObject *capsule) {
    Stream *stream = PyCapsule_GetPointer(capsule, NULL);
    (stream->compresses ? BZ2_bzCompressEnd : BZ2_bzDecompressEnd)(&stream->state);
    free(stream);
}

static PyObject *open_stream(PyObject *module, PyObject *arguments) {
    int level = 0;
    if (!PyArg_ParseTuple(arguments, "i", &level)) return NULL;
    Stream *stream = calloc(1, sizeof(Stream));
    if (!stream) return PyErr_NoMemory();
    stream->compresses = level > 0;
    int code = level > 0 ? BZ2_bzCompressInit(&stream->state, level, 0, 0) : BZ2_bzDecompressInit(&stream->state, 0, 0);
    return Py_BuildValue("iN", code, PyCapsule_New(stream, NULL, close_stream));
}

static PyObject *step(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    Py_buffer input;
    Py_buffer output;
    int finishes = 0;
    if (!PyArg_ParseTuple(arguments, "Oy*w*p", &capsule, &input, &output, &finishes)) return NULL;
    Stream *stream = PyCapsule_GetPointer(capsule, NULL);
    bz_stream *state = &stream->state;
    state->next_in = input.buf;
    state->avail_in = input.len;
    state->next_out = output.buf;
    state->avail_out = output.len;
    int code = stream->compresses ? BZ2_bzCompress(state, finishes ? BZ_FINISH : BZ_RUN) : BZ2_bzDecompress(state);
    PyObject *result = Py_BuildValue("inn", code, input.len - state->avail_in, output.len - state->avail_out);
    PyBuffer_Release(&input);
    PyBuffer_Release(&output);
    return result;
}

MODULE(_executa_bz2, FUNCTION(open_stream), FUNCTION(step))
