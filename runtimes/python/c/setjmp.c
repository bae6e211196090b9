// What Clang's `setjmp` and `longjmp` call. They are WebAssembly exceptions, which the interpreter's libc lacks.
// The linker drops all of this from a module that uses neither.

#include <stdint.h>

enum { LONGJMP_TAG = 1 };

// The start of a `jmp_buf`.
typedef struct {
    // The catching code reads these two.
    void *target;
    int value;
    const void *frame;
    uint32_t label;
} Jump;

__asm__(".globl __c_longjmp\n.hidden __c_longjmp\n.tagtype __c_longjmp i32\n__c_longjmp:");

void __wasm_setjmp(Jump *jump, uint32_t label, const void *frame) { *jump = (Jump){.frame = frame, .label = label}; }

// Zero passes the exception on to the caller.
uint32_t __wasm_setjmp_test(const Jump *jump, const void *frame) { return jump->frame == frame ? jump->label : 0; }

void __wasm_longjmp(Jump *jump, int value) {
    jump->target = jump;
    jump->value = value ? value : 1;
    __builtin_wasm_throw(LONGJMP_TAG, jump);
}
