// Settings are taken as people type them. Nonsense gets one message that names
// the variable and what it may be, and is fatal if offloading is mandatory.
//
// RUN: %cc %s -o %t
//
// DEFINE: %{quiet} = %t 2>&1 | FileCheck %s --implicit-check-not=omptarget
// RUN: env LIBOMPTARGET_INFO= LIBOMPTARGET_DEBUG=off BACKHAUL_REVERSE_THREAD=' Server ' \
// RUN:   LIBOMPTARGET_STACK_SIZE=8k LIBOMPTARGET_HEAP_SIZE='16 MiB' BACKHAUL_REVERSE_POOL=0x100000 \
// RUN:   BACKHAUL_REVERSE_WORKERS=+08 BACKHAUL_REVERSE_BULK_HELPER=No %{quiet}
// RUN: env LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 LIBOMPTARGET_DEBUG=0 %{quiet}
//
// Each of LLVM's settings that the manual lists as idle says so, and does no
// harm.
// RUN: env LIBOMPTARGET_NUM_INITIAL_STREAMS=4 %t 2>&1 | FileCheck %s --check-prefixes=IDLE,CHECK
// IDLE: omptarget warning: LIBOMPTARGET_NUM_INITIAL_STREAMS has no effect: streams
// RUN: %if toolchain %{ for Name in $(sed -n '/^## Without effect/,/^## /p' %source/docs/settings.md | grep -o '`[A-Z_]*`' | tr -d '`'); \
// RUN:   do env $Name=1 %t 2>&1 | grep "$Name has no effect" || exit; done | count 13 %}
//
// RUN: not env LIBOMPTARGET_RECORD=1 %t 2>&1 | FileCheck %s --check-prefix=RECORD
// RUN: env LIBOMPTARGET_RECORD=0 %{quiet}
// RECORD: omptarget fatal error 1: LIBOMPTARGET_RECORD is refused: Backhaul has no record and replay
//
// RUN: env OMPTARGET_DUMP_OFFLOAD_ENTRIES=on %t 2>&1 | FileCheck %s --check-prefix=ENTRIES
// ENTRIES:      Device 0 offload entries:
// ENTRIES-NEXT: kernel: __omp_offloading_{{.*}}runsOnDevice
//
// RUN: %if cpu %{ env BACKHAUL_HOST_DEVICES=' 010' %t | FileCheck %s --check-prefix=TEN %}
// TEN: ran on the first of 10 devices
//
// DEFINE: %{name} = LIBOMPTARGET_INFO
// DEFINE: %{value} = lots
// DEFINE: %{check} = FileCheck %s --implicit-check-not=omptarget -DNAME=%{name} -DVALUE=%{value}
// DEFINE: %{reject} = not env %{name}=%{value} %t 2>&1 | %{check} --check-prefix=FATAL && \
// DEFINE:   env OMP_TARGET_OFFLOAD=default %{name}=%{value} %t 2>&1 | %{check} --check-prefixes=BAD,CHECK
// FATAL: omptarget fatal error 1: [[NAME]]='[[VALUE]]' {{.*}}set it to
// BAD: omptarget warning: [[NAME]]='[[VALUE]]' {{.*}}set it to
// RUN: (%{reject})
// REDEFINE: %{name} = LIBOMPTARGET_STACK_SIZE
// REDEFINE: %{value} = -1
// RUN: (%{reject})
// REDEFINE: %{value} = 99999999999999999999
// RUN: (%{reject})
// REDEFINE: %{value} = 17179869184G
// RUN: (%{reject})
// REDEFINE: %{name} = BACKHAUL_REVERSE_WORKERS
// REDEFINE: %{value} = 0
// RUN: (%{reject})
// REDEFINE: %{value} = 1.5
// RUN: (%{reject})
// REDEFINE: %{name} = BACKHAUL_REVERSE_TRANSPORT
// REDEFINE: %{value} = '{0}%%n'
// RUN: (%{reject})
//
// A value cannot start a line of its own.
// RUN: not env LIBOMPTARGET_INFO=$'x\nforged' %t 2>&1 | FileCheck %s --check-prefix=ONE-LINE
// ONE-LINE: omptarget fatal error 1: LIBOMPTARGET_INFO='x{{.+}}forged'
//
// CHECK: ran on the first of

#include "Offload.h"

int main(void) {
  EXPECT(runsOnDevice());
  printf("ran on the first of %d devices\n", omp_get_num_devices());
}
