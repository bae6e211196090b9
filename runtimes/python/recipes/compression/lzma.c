// liblzma's streams and filters, on which `_executa/stdlib/compression` builds `_lzma`.

#include <stdlib.h>
#include <string.h>

#include "lzma.h"
#include "stable_abi.h"

// As `lzma` numbers them.
enum Format { AUTO, XZ, ALONE, RAW };
enum { OPTION_COUNT = 8, MAX_PROPERTY_BYTES = 16 };

// A filter as Python packs it. The delta and the branch filters have only the first option.
typedef struct {
    uint64_t id;
    uint32_t options[OPTION_COUNT];
} PackedFilter;

typedef struct {
    lzma_filter filters[LZMA_FILTERS_MAX + 1];
    union {
        lzma_options_lzma lzma;
        lzma_options_delta delta;
        lzma_options_bcj branch;
    } options[LZMA_FILTERS_MAX];
} Chain;

static int is_lzma(lzma_vli id) { return id == LZMA_FILTER_LZMA1 || id == LZMA_FILTER_LZMA2; }

// Python has checked that there are at most `LZMA_FILTERS_MAX`.
static void unpack(Chain *chain, const char *packed, size_t size) {
    *chain = (Chain){0};
    size_t count = size / sizeof(PackedFilter);
    for (size_t at = 0; at < count; at++) {
        PackedFilter filter;
        memcpy(&filter, packed + at * sizeof filter, sizeof filter);
        const uint32_t *given = filter.options;
        chain->filters[at] = (lzma_filter){filter.id, &chain->options[at]};
        if (is_lzma(filter.id)) {
            chain->options[at].lzma = (lzma_options_lzma){
                .dict_size = given[0],
                .lc = given[1],
                .lp = given[2],
                .pb = given[3],
                .mode = given[4],
                .nice_len = given[5],
                .mf = given[6],
                .depth = given[7],
            };
        } else if (filter.id == LZMA_FILTER_DELTA) {
            chain->options[at].delta.dist = given[0];
        } else {
            chain->options[at].branch.start_offset = given[0];
        }
    }
    chain->filters[count].id = LZMA_VLI_UNKNOWN;
}

static PyObject *with_options(lzma_ret code, const lzma_filter *filter) {
    if (code != LZMA_OK || !filter->options) return Py_BuildValue("i()", code);
    if (filter->id == LZMA_FILTER_DELTA) {
        return Py_BuildValue("i(I)", code, ((const lzma_options_delta *)filter->options)->dist);
    }
    if (!is_lzma(filter->id)) {
        return Py_BuildValue("i(I)", code, ((const lzma_options_bcj *)filter->options)->start_offset);
    }
    const lzma_options_lzma *it = filter->options;
    return Py_BuildValue("i(IIIIIIII)", code, it->dict_size, it->lc, it->lp, it->pb, it->mode, it->nice_len, it->mf,
                         it->depth);
}

static PyObject *preset(PyObject *module, PyObject *arguments) {
    uint32_t level = 0;
    if (!PyArg_ParseTuple(arguments, "I", &level)) return NULL;
    lzma_options_lzma options;
    lzma_ret code = lzma_lzma_preset(&options, level) ? LZMA_OPTIONS_ERROR : LZMA_OK;
    return with_options(code, &(lzma_filter){LZMA_FILTER_LZMA2, &options});
}

static PyObject *encode_properties(PyObject *module, PyObject *arguments) {
    const char *packed = NULL;
    ssize_t packed_size = 0;
    if (!PyArg_ParseTuple(arguments, "y#", &packed, &packed_size)) return NULL;
    Chain chain;
    unpack(&chain, packed, packed_size);
    uint8_t properties[MAX_PROPERTY_BYTES];
    uint32_t size = 0;
    lzma_ret code = lzma_properties_size(&size, chain.filters);
    if (code == LZMA_OK) code = lzma_properties_encode(chain.filters, properties);
    return Py_BuildValue("iy#", code, properties, (ssize_t)size);
}

static PyObject *decode_properties(PyObject *module, PyObject *arguments) {
    lzma_filter filter = {0};
    const uint8_t *properties = NULL;
    ssize_t size = 0;
    if (!PyArg_ParseTuple(arguments, "Ky#", &filter.id, &properties, &size)) return NULL;
    PyObject *result = with_options(lzma_properties_decode(&filter, NULL, properties, size), &filter);
    free(filter.options);
    return result;
}

static lzma_ret start_encoder(lzma_stream *stream, enum Format format, const Chain *chain, lzma_check check) {
    switch (format) {
    case XZ:
        return lzma_stream_encoder(stream, chain->filters, check);
    case ALONE:
        return lzma_alone_encoder(stream, &chain->options[0].lzma);
    default:
        return lzma_raw_encoder(stream, chain->filters);
    }
}

static lzma_ret start_decoder(lzma_stream *stream, enum Format format, const Chain *chain, uint64_t memory) {
    switch (format) {
    case AUTO:
        return lzma_auto_decoder(stream, memory, LZMA_TELL_ANY_CHECK | LZMA_TELL_NO_CHECK);
    case XZ:
        return lzma_stream_decoder(stream, memory, LZMA_TELL_ANY_CHECK | LZMA_TELL_NO_CHECK);
    case ALONE:
        return lzma_alone_decoder(stream, memory);
    default:
        return lzma_raw_decoder(stream, chain->filters);
    }
}

static void close_stream(PyObject *capsule) {
    lzma_stream *stream = PyCapsule_GetPointer(capsule, NULL);
    lzma_end(stream);
    free(stream);
}

static PyObject *open_stream(PyObject *module, PyObject *arguments) {
    int compresses = 0;
    int format = 0;
    const char *packed = NULL;
    ssize_t size = 0;
    uint64_t check_or_memory = 0;
    if (!PyArg_ParseTuple(arguments, "piy#K", &compresses, &format, &packed, &size, &check_or_memory)) return NULL;
    lzma_stream *stream = calloc(1, sizeof(lzma_stream));
    if (!stream) return PyErr_NoMemory();
    Chain chain;
    unpack(&chain, packed, size);
    lzma_ret code = compresses ? start_encoder(stream, format, &chain, check_or_memory)
                               : start_decoder(stream, format, &chain, check_or_memory);
    return Py_BuildValue("iN", code, PyCapsule_New(stream, NULL, close_stream));
}

static PyObject *step(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    Py_buffer input;
    Py_buffer output;
    int finishes = 0;
    if (!PyArg_ParseTuple(arguments, "Oy*w*p", &capsule, &input, &output, &finishes)) return NULL;
    lzma_stream *stream = PyCapsule_GetPointer(capsule, NULL);
    stream->next_in = input.buf;
    stream->avail_in = input.len;
    stream->next_out = output.buf;
    stream->avail_out = output.len;
    lzma_ret code = lzma_code(stream, finishes ? LZMA_FINISH : LZMA_RUN);
    PyObject *result = Py_BuildValue("inn", code, input.len - stream->avail_in, output.len - stream->avail_out);
    PyBuffer_Release(&input);
    PyBuffer_Release(&output);
    return result;
}

static PyObject *check_of(PyObject *module, PyObject *arguments) {
    PyObject *capsule = NULL;
    if (!PyArg_ParseTuple(arguments, "O", &capsule)) return NULL;
    return Py_BuildValue("i", lzma_get_check(PyCapsule_GetPointer(capsule, NULL)));
}

MODULE(_executa_lzma, FUNCTION(preset), FUNCTION(encode_properties), FUNCTION(decode_properties), FUNCTION(open_stream),
       FUNCTION(step), FUNCTION(check_of))
