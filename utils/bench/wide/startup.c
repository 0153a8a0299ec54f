//===- startup.c - From process start to first result ---------------------===//
//
// Times builds of first-result.c, which lie beside this program. They inherit
// its environment, and with it the runtime under test.
//
//===----------------------------------------------------------------------===//

#include "../harness.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NumLibraries = 100 };

static char Small[PATH_MAX], ManyKernels[PATH_MAX], SharedObject[PATH_MAX];

static void findPrograms(void) {
  char Path[PATH_MAX];
  require(realpath("/proc/self/exe", Path), "cannot find this program's file");
  const char *Folder = dirname(Path);
  snprintf(Small, PATH_MAX, "%s/first-result", Folder);
  snprintf(ManyKernels, PATH_MAX, "%s/many-kernels", Folder);
  snprintf(SharedObject, PATH_MAX, "%s/first-result.so", Folder);
}

static double millisecondsToResult(void *State) {
  char **Command = State;
  int Pipe[2];
  require(pipe(Pipe) == 0, "cannot make a pipe");
  double Start = now();
  pid_t Child = fork();
  require(Child >= 0, "cannot start a process");
  if (Child == 0) {
    dup2(Pipe[1], STDOUT_FILENO);
    execv(Command[0], Command);
    perror(Command[0]);
    _Exit(1);
  }
  close(Pipe[1]);
  char Line[16] = "";
  ssize_t Length = read(Pipe[0], Line, sizeof Line - 1);
  double Seconds = now() - Start;
  close(Pipe[0]);
  waitpid(Child, NULL, 0);
  require(Length > 0 && strcmp(Line, "device\n") == 0,
          "the program got no result from a device");
  return Seconds * 1e3;
}

static double measureProgram(size_t HasManyKernels) {
  char *Command[] = {HasManyKernels ? ManyKernels : Small, NULL};
  return medianOfRounds(millisecondsToResult, Command);
}

/// Returns the path of a new copy, which goes away with this process. The
/// loader would take a link for the library that it has loaded already.
static char *copyLibrary(void) {
  int Library = open(SharedObject, O_RDONLY);
  FILE *Copy = tmpfile();
  require(Library >= 0 && Copy &&
              sendfile(fileno(Copy), Library, NULL, INT_MAX) > 0,
          "cannot copy first-result.so");
  close(Library);
  char Path[32];
  snprintf(Path, sizeof Path, "/proc/self/fd/%d", fileno(Copy));
  return strdup(Path);
}

static double measureLibraries(size_t Unused) {
  (void)Unused;
  static char *Command[1 + NumLibraries + 1] = {Small};
  for (int I = 1; I <= NumLibraries; ++I)
    if (!Command[I])
      Command[I] = copyLibrary();
  return medianOfRounds(millisecondsToResult, Command);
}

static const WorkloadTy Workloads[] = {
    {"start", "Process start to first result", "ms", measureProgram, false},
    {"start-kernels", "Start to first result, 5,000 kernels in the image", "ms",
     measureProgram, true},
    {"start-libraries", "Start to first result, 100 offload libraries", "ms",
     measureLibraries, 0},
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, findPrograms, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
