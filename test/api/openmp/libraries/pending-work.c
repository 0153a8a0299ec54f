// Work that is pending when main returns completes. exit() does not wait for
// ever, and says what it leaves behind.
//
// REQUIRES: wrappers
// RUN: %cc %s -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --match-full-lines --implicit-check-not={{.}} --check-prefix
// RUN: %t tasks %{check}=DONE
// The threads of the double and of the sanitizer would keep the process alive.
// RUN: %if !double && !tsan %{ %t tasksOfEndedMain %{check}=DONE %}
// RUN: %t posts %{check}=DONE
// RUN: %t stuckTask %{check}=TASK
// RUN: %t stuckThread %{check}=THREAD
//
// DONE:      step 0
// DONE-NEXT: step 1
// DONE-NEXT: step 2
// TASK: omptarget warning: the process is exiting, and abandons 1 unfinished target task {{.*}}
// THREAD: omptarget warning: the process is exiting, and abandons another thread's work {{.*}}

#pragma omp requires reverse_offload

#include "Gate.h"

#include <backhaul.h>
#include <pthread.h>

static int Token;

static void tasks(void) {
  for (int Step = 0; Step < 2; ++Step) {
#pragma omp target nowait depend(inout : Token)
    {
#pragma omp target device(ancestor : 1) firstprivate(Step)
      {
        usleep(50000);
        printf("step %d\n", Step);
      }
    }
  }
#pragma omp task depend(in : Token)
  puts("step 2");
}

/// The runtime's threads do not keep the process alive.
static void tasksOfEndedMain(void) {
  tasks();
#pragma omp taskwait
  pthread_exit(NULL);
}

static void printStep(void *Payload, size_t Size, void *Context) {
  usleep(50000);
  for (int Step = 0; Step < *(int *)Payload; ++Step)
    printf("step %d\n", Step);
}

static void posts(void) {
  backhaul_function_t Print;
  EXPECT_EQ(backhaul_register(0, printStep, NULL, &Print), 0);
#pragma omp target nowait firstprivate(Print)
  {
    int Count = 3;
    backhaul_post(Print, &Count, sizeof Count);
  }
}

static void stuckTask(void) {
  struct Gate *G = createGate();
#pragma omp target nowait is_device_ptr(G)
  passGate(G, 0);
  awaitArrivals(G, 1);
  exit(0);
}

static void *waitAtGate(void *G) {
#pragma omp target is_device_ptr(G)
  passGate(G, 0);
  return NULL;
}

static void stuckThread(void) {
  struct Gate *G = createGate();
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, waitAtGate, G), 0);
  awaitArrivals(G, 1);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(tasks), SCENARIO(tasksOfEndedMain),
               SCENARIO(posts), SCENARIO(stuckTask), SCENARIO(stuckThread));
}
