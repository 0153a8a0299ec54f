// Runs the orders of a set of events, each order in a process of its own, and
// compares every launch with a model. The events are letters:
//
//   R L U  register, launch and unregister the first image
//   r l u  the same for the second image
//   D      __tgt_rtl_deinit
//   P      a hard pause
//   X      a reset of the driver's context
//
// Usage: orders FIRST.so SECOND.so EVENTS SELECTION. A selection of N takes
// every Nth order. `lawful` takes all in which each image has R before L before
// U.
//
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.first.so
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.second.so
// RUN: %cc -rdynamic %s -o %t
// DEFINE: %{run} = env OMP_TARGET_OFFLOAD=default %t %t.first.so %t.second.so
// RUN: %if cpu %{ %{run} RLUrluDP lawful %}
// RUN: %if cpu %{ %{run} RLUDP 1 %}
// RUN: %if double %{ %{run} RLUrluPX lawful %}
// RUN: %if double %{ %{run} RLUPX 1 %}
// RUN: %if double %{ %{run} RLUrluDPX 4001 %}
//
// A GPU takes a third of a second to start in each process.
// RUN: %if gpu %{ %{run} RLUrluDPX 28001 %}

#define _GNU_SOURCE
#include "Driver.h"
#include "Inputs/Library.h"
#include "Registration.h"

#include <ctype.h>
#include <omp.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

void __tgt_rtl_deinit(void);

static struct Model {
  void *Library;
  bool Registered;
  /// Launches since the image's state was last dropped.
  int Launches;
  /// After D or P, the state may have been kept or dropped.
  bool MayBeFresh;
} Images[2];

static bool DeviceUsed, ContextLost;

/// What a child tells its parent, in memory that they share.
static struct Report {
  bool MayEndNow, MustExplain;
} *Report;

static void launch(struct Model *M) {
  bool MayFail = !M->Registered || ContextLost;
  Report->MayEndNow = MayFail;
  int Value = callLibrary(M->Library, "bump");
  Report->MayEndNow = false;
  DeviceUsed = true;
  if (Value == -1) {
    EXPECT(MayFail);
    Report->MustExplain = true;
    return;
  }
  EXPECT(M->Registered);
  if (M->MayBeFresh && Value == 101)
    M->Launches = 0;
  M->MayBeFresh = false;
  EXPECT_EQ(Value, 100 + ++M->Launches);
}

static void apply(char Event) {
  int Index = islower(Event) ? 1 : 0;
  struct Model *M = &Images[Index];
  switch (toupper(Event)) {
  case 'R':
    registerByHand(&Descriptors[Index]);
    M->Registered = true;
    break;
  case 'L':
    launch(M);
    break;
  case 'U':
    unregisterByHand(&Descriptors[Index]);
    Report->MustExplain |= !M->Registered;
    M->Registered = false;
    M->Launches = 0;
    break;
  case 'D':
    __tgt_rtl_deinit();
    Images[0].MayBeFresh = Images[1].MayBeFresh = true;
    break;
  case 'P':
    DeviceUsed |= omp_pause_resource(omp_pause_hard, 0) == 0;
    Images[0].MayBeFresh = Images[1].MayBeFresh = true;
    break;
  case 'X':
    resetDriver();
    ContextLost = DeviceUsed;
    Images[0].Launches = Images[1].Launches = 0;
    break;
  default:
    abort();
  }
}

/// Afterwards, both images have to be usable.
static void runChild(const char *Order) {
  alarm(60);
  while (*Order)
    apply(*Order++);
  for (int I = 0; I < 2; ++I) {
    if (!Images[I].Registered)
      apply("Rr"[I]);
    apply("Ll"[I]);
  }
  exit(0);
}

/// Returns whether the child reached the end.
static bool runOrder(const char *Order) {
  *Report = (struct Report){0};
  int Log = memfd_create("stderr", 0);
  pid_t Child = fork();
  EXPECT(Log >= 0 && Child >= 0);
  if (Child == 0) {
    dup2(Log, STDERR_FILENO);
    runChild(Order);
  }
  int Status;
  EXPECT_EQ(waitpid(Child, &Status, 0), Child);
  char Messages[8192] = "";
  EXPECT(pread(Log, Messages, sizeof Messages - 1, 0) >= 0);
  close(Log);

  bool Finished =
      Status == 0 && (!Report->MustExplain || strstr(Messages, "omptarget "));
  bool EndedClearly = Status == W_EXITCODE(1, 0) && Report->MayEndNow &&
                      strstr(Messages, "omptarget fatal error 1: ");
  if (!Finished && !EndedClearly)
    printf("order %s ended with wait status %#x:\n%s", Order, Status, Messages);
  EXPECT(Finished || EndedClearly);
  return Finished;
}

/// Rearranges `Events` into the order with this number.
static void permute(char *Events, int Number) {
  for (int Left = (int)strlen(Events); Left > 1; Number /= Left--) {
    char Chosen = Events[Number % Left];
    Events[Number % Left] = Events[Left - 1];
    Events[Left - 1] = Chosen;
  }
}

static bool isInOrder(const char *Order, const char *Events) {
  for (; Order && *Events; ++Events)
    Order = strchr(Order, *Events);
  return Order != NULL;
}

static bool isSelected(const char *Selection, const char *Order, int Number) {
  if (strcmp(Selection, "lawful") != 0)
    return Number % toInt(Selection) == 0;
  // The images are alike, so it does not matter which comes first.
  return isInOrder(Order, "RLU") && isInOrder(Order, "Rrlu");
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 5);
  for (int I = 0; I < 2; ++I)
    Images[I].Library = openLibrary(Argv[1 + I]);
  // The program's own descriptor, if it has one, came first.
  EXPECT(DescriptorCount >= 2);
  memmove(Descriptors, &Descriptors[DescriptorCount - 2],
          2 * sizeof *Descriptors);
  Report = mmap(NULL, sizeof *Report, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  EXPECT(Report != MAP_FAILED);

  int Orders = 1, Run = 0, Finished = 0;
  for (int N = (int)strlen(Argv[3]); N > 1; --N)
    Orders *= N;
  for (int Number = 0; Number < Orders; ++Number) {
    char Order[16];
    snprintf(Order, sizeof Order, "%s", Argv[3]);
    permute(Order, Number);
    if (isSelected(Argv[4], Order, Number)) {
      ++Run;
      Finished += runOrder(Order);
    }
  }
  printf("ran %d of %d orders; %d reached the end\n", Run, Orders, Finished);
  EXPECT(Finished > 0);
}
