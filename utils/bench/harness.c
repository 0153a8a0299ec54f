//===- harness.c - Timing and reporting for benchmark programs ------------===//
//
// Prints one line for each workload: name, value, unit and number of rounds,
// separated by tabs. The name goes out first, so a line cut short tells which
// workload failed.
//
//===----------------------------------------------------------------------===//

#include "harness.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MaxRounds = 7, TailSamples = 2000, WatchdogSeconds = 12 };

/// A workload starts no further round after this long.
static double BudgetSeconds = 2;
static int RoundsDone;

static long Arrivals;
/// This is null outside tailMicroseconds, so other workloads read no clock.
static double *ArrivalTimes;

void require(bool Condition, const char *Complaint) {
  if (Condition)
    return;
  fprintf(stderr, "error: %s\n", Complaint);
  exit(1);
}

void *allocate(size_t Bytes) {
  void *Memory = calloc(Bytes, 1);
  require(Memory, "out of host memory");
  return Memory;
}

double now(void) {
  struct timespec Time;
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return (double)Time.tv_sec + (double)Time.tv_nsec * 1e-9;
}

long residentBytes(void) {
  long Pages = 0;
  FILE *Status = fopen("/proc/self/statm", "r");
  require(Status && fscanf(Status, "%*d %ld", &Pages) == 1,
          "cannot read /proc/self/statm");
  fclose(Status);
  return Pages * sysconf(_SC_PAGESIZE);
}

static int compareDoubles(const void *Left, const void *Right) {
  double A = *(const double *)Left, B = *(const double *)Right;
  return (A > B) - (A < B);
}

static double percentile(double *Samples, size_t Count, size_t Percent) {
  qsort(Samples, Count, sizeof *Samples, compareDoubles);
  return Samples[Count * Percent / 100];
}

double medianOfRounds(double (*Round)(void *State), void *State) {
  double Samples[MaxRounds];
  double Deadline = now() + BudgetSeconds;
  RoundsDone = 0;
  do
    Samples[RoundsDone++] = Round(State);
  while (RoundsDone < MaxRounds && now() < Deadline);
  return percentile(Samples, RoundsDone, 50);
}

typedef struct {
  OperationTy *Operation;
  void *State;
  long Count;
} BatchTy;

static double secondsPerOperation(void *State) {
  const BatchTy *Batch = State;
  double Start = now();
  Batch->Operation(Batch->State, Batch->Count);
  return (now() - Start) / (double)Batch->Count;
}

/// Sizes \p Batch to last 20 ms, or less if the budget is tight.
static void calibrate(BatchTy *Batch) {
  double RoundSeconds = BudgetSeconds < 0.4 ? BudgetSeconds / 20 : 0.02;
  double Seconds = secondsPerOperation(Batch);
  while (Seconds * (double)Batch->Count < RoundSeconds / 4) {
    Batch->Count *= 4;
    Seconds = secondsPerOperation(Batch);
  }
  Batch->Count = (long)(RoundSeconds / Seconds) + 1;
}

double microsecondsPer(OperationTy *Operation, void *State) {
  BatchTy Batch = {Operation, State, 1};
  double WarmUp = secondsPerOperation(&Batch);
  if (WarmUp > BudgetSeconds)
    return WarmUp * 1e6;
  calibrate(&Batch);
  return medianOfRounds(secondsPerOperation, &Batch) * 1e6;
}

double gigabytesPerSecond(OperationTy *Operation, void *State, size_t Bytes) {
  return (double)Bytes / microsecondsPer(Operation, State) / 1e3;
}

void noteArrival(void) {
  if (ArrivalTimes && Arrivals <= TailSamples)
    ArrivalTimes[Arrivals] = now();
  ++Arrivals;
}

long takeArrivals(void) {
  long Count = Arrivals;
  Arrivals = 0;
  return Count;
}

static double tailOfOneRound(void *State) {
  const BatchTy *Batch = State;
  Batch->Operation(Batch->State, Batch->Count);
  for (int I = 0; I < TailSamples; ++I)
    ArrivalTimes[I] = ArrivalTimes[I + 1] - ArrivalTimes[I];
  return percentile(ArrivalTimes, TailSamples, 99);
}

double tailMicroseconds(OperationTy *Operation, void *State) {
  BatchTy Batch = {Operation, State, TailSamples + 1};
  ArrivalTimes = allocate(Batch.Count * sizeof *ArrivalTimes);
  double Seconds = medianOfRounds(tailOfOneRound, &Batch);
  free(ArrivalTimes);
  ArrivalTimes = NULL;
  return Seconds * 1e6;
}

void restartWatchdog(void) { alarm(WatchdogSeconds + (unsigned)BudgetSeconds); }

static void runWorkload(const WorkloadTy *Workload) {
  printf("%s\t", Workload->Name);
  fflush(stdout);
  restartWatchdog();
  RoundsDone = 1;
  double Value = Workload->Measure(Workload->Parameter);
  printf("%.6g\t%s\t%d\n", Value, Workload->Unit, RoundsDone);
  fflush(stdout);
}

static const WorkloadTy *findWorkload(const char *Name, const WorkloadTy *Begin,
                                      const WorkloadTy *End) {
  for (const WorkloadTy *Workload = Begin; Workload != End; ++Workload)
    if (strcmp(Workload->Name, Name) == 0)
      return Workload;
  fprintf(stderr, "error: no workload is named '%s'; try --list\n", Name);
  exit(1);
}

/// Returns whether the user asked for the list of workloads.
static bool parseOptions(int Argc, char **Argv) {
  static const struct option Options[] = {
      {"list", no_argument, NULL, 'l'},
      {"budget", required_argument, NULL, 'b'},
      {NULL, 0, NULL, 0}};
  for (;;) {
    int Option = getopt_long(Argc, Argv, "", Options, NULL);
    if (Option == -1 || Option == 'l')
      return Option == 'l';
    require(Option == 'b', "expected [--list] [--budget SECONDS] [NAME...]");
    char *Rest;
    BudgetSeconds = strtod(optarg, &Rest);
    require(!*Rest && BudgetSeconds > 0 && BudgetSeconds <= 3600,
            "--budget takes a positive number of seconds, up to 3600");
  }
}

int runWorkloads(int Argc, char **Argv, void (*Start)(void),
                 const WorkloadTy *Workloads, size_t NumWorkloads) {
  const WorkloadTy *End = Workloads + NumWorkloads;
  if (parseOptions(Argc, Argv)) {
    for (const WorkloadTy *Workload = Workloads; Workload != End; ++Workload)
      printf("%s\t%s\t%s\n", Workload->Name, Workload->Title, Workload->Unit);
    return 0;
  }

  // SIGALRM ends the process, and its kernels with it, if a runtime hangs. A
  // runtime that compiles its device code at start-up gets longer.
  alarm(2 * WatchdogSeconds);
  Start();
  if (optind == Argc)
    for (const WorkloadTy *Workload = Workloads; Workload != End; ++Workload)
      runWorkload(Workload);
  for (int I = optind; I < Argc; ++I)
    runWorkload(findWorkload(Argv[I], Workloads, End));
  return 0;
}
