// A library that knows nothing of OpenMP, and waits for a thread as it ends.

#include <pthread.h>
#include <stdio.h>

static void *(*Job)(void *);

void runJobAtEnd(void *(*Function)(void *)) { Job = Function; }

__attribute__((destructor)) static void runJob(void) {
  pthread_t Thread;
  if (Job && pthread_create(&Thread, NULL, Job, NULL) == 0)
    pthread_join(Thread, NULL);
}
