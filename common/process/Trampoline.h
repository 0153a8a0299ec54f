//===- Trampoline.h - Forwarding a call of any signature --------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROCESS_TRAMPOLINE_H
#define BACKHAUL_COMMON_PROCESS_TRAMPOLINE_H

#define BACKHAUL_SAVE(Register) "push %" Register "; .cfi_adjust_cfa_offset 8\n"
#define BACKHAUL_RESTORE(Register)                                             \
  "pop %" Register "; .cfi_adjust_cfa_offset -8\n"

/// Defines the function \p Name, which calls the C function \p Choose and then
/// jumps to the function that this returns. C++ cannot forward variadic
/// arguments, so it saves and restores the registers that hold integer and
/// pointer arguments. It does not keep floating-point ones.
// clang-format off
#define BACKHAUL_TRAMPOLINE(Name, Choose)                                      \
  [[gnu::naked]] void Name() {                                                 \
    asm(BACKHAUL_SAVE("rax") BACKHAUL_SAVE("rdi") BACKHAUL_SAVE("rsi")         \
        BACKHAUL_SAVE("rdx") BACKHAUL_SAVE("rcx") BACKHAUL_SAVE("r8")          \
        BACKHAUL_SAVE("r9")                                                    \
        "call " #Choose "\n"                                                   \
        "mov %rax, %r11\n"                                                     \
        BACKHAUL_RESTORE("r9") BACKHAUL_RESTORE("r8") BACKHAUL_RESTORE("rcx")  \
        BACKHAUL_RESTORE("rdx") BACKHAUL_RESTORE("rsi")                        \
        BACKHAUL_RESTORE("rdi") BACKHAUL_RESTORE("rax")                        \
        "jmp *%r11");                                                          \
  }
// clang-format on

#endif // BACKHAUL_COMMON_PROCESS_TRAMPOLINE_H
