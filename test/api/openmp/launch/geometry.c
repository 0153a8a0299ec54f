// Launches keep to the limits that clauses and the environment set, and run
// each iteration once. Only a GPU has to grant all that is asked for.
//
// Optimisation turns generic kernels into SPMD ones, so -O0 covers the former.
// RUN: %cc %s -o %t
// RUN: %cc -O0 %s -o %t.generic
// RUN: env KMP_WARNINGS=false %t clauses
// RUN: env KMP_WARNINGS=false %t.generic clauses
// The double's kernels look like bare ones, which get exactly what they ask
// for.
// RUN: %if !double %{ env KMP_WARNINGS=false %t moreThanABlockHolds %}
// RUN: %if !double %{ env KMP_WARNINGS=false %t.generic moreThanABlockHolds %}
// DEFINE: %{limits} = env KMP_WARNINGS=false OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=64
// RUN: %{limits} %t environment
// RUN: %{limits} %t.generic environment

#include "Offload.h"

struct Shape {
  int Teams, Threads;
  bool Exact;
};

static void observe(struct Shape *S) {
  if (omp_get_team_num() == 0 && omp_get_thread_num() == 0)
    *S =
        (struct Shape){omp_get_num_teams(), omp_get_num_threads(), inGPUCode()};
}

static void expectAtMost(struct Shape S, int Teams, int Threads) {
  EXPECT(S.Teams >= 1 && S.Teams <= Teams);
  EXPECT(S.Threads >= 1 && S.Threads <= Threads);
}

static void expectShape(struct Shape S, int Teams, int Threads) {
  expectAtMost(S, Teams, Threads);
  if (S.Exact) {
    EXPECT_EQ(S.Teams, Teams);
    EXPECT_EQ(S.Threads, Threads);
  }
}

static struct Shape launchSPMD(int Teams, int Threads) {
  struct Shape S = {0};
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads)
  for (int I = 0; I < 100000; ++I)
    if (I == 0)
      observe(&S);
  return S;
}

static struct Shape launchGeneric(int Teams, int Threads) {
  struct Shape S = {0};
#pragma omp target teams num_teams(Teams) thread_limit(Threads)
  {
    int Team = omp_get_team_num();
#pragma omp parallel
    if (Team == 0)
      observe(&S);
  }
  return S;
}

static void withoutTeams(void) {
  struct Shape S = {0};
#pragma omp target
  observe(&S);
  expectShape(S, 1, 1);
#pragma omp target parallel num_threads(32)
  observe(&S);
  expectShape(S, 1, 32);
}

static void everyIterationRunsOnce(int Count) {
  int *Runs = calloc(Count + 1, sizeof *Runs);
  EXPECT(Runs);
#pragma omp target data map(tofrom : Runs[0 : Count + 1])
  {
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Count; ++I)
      Runs[I] += 1;
#pragma omp target teams distribute
    for (int I = 0; I < Count; ++I)
      Runs[I] += 10;
#pragma omp target teams loop
    for (int I = 0; I < Count; ++I)
      Runs[I] += 100;
  }
  for (int I = 0; I <= Count; ++I)
    EXPECT_EQ(Runs[I], I < Count ? 111 : 0);
  free(Runs);
}

static void clauses(void) {
  withoutTeams();
  expectShape(launchSPMD(1, 1), 1, 1);
  expectShape(launchSPMD(7, 32), 7, 32);
  expectShape(launchSPMD(5, 128), 5, 128);
  expectShape(launchGeneric(1, 32), 1, 32);
  expectShape(launchGeneric(7, 64), 7, 64);
  // The device runtime rounds these down to whole warps, or to one thread.
  expectAtMost(launchSPMD(2, 33), 2, 33);
  expectAtMost(launchGeneric(2, 5), 2, 5);
  const int Counts[] = {0, 1, 31, 129, 4097, 500001};
  for (int I = 0; I < COUNT_OF(Counts); ++I)
    everyIterationRunsOnce(Counts[I]);
}

static void moreThanABlockHolds(void) {
  expectAtMost(launchSPMD(2, 5000), 2, 5000);
  expectAtMost(launchGeneric(2, 5000), 2, 5000);
}

static void environment(void) {
  struct Shape S = {0};
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 100000; ++I)
    if (I == 0)
      observe(&S);
  expectShape(S, 3, 64);
#pragma omp target teams
#pragma omp parallel
  observe(&S);
  expectAtMost(S, 3, 64);
  expectShape(launchSPMD(2, 32), 2, 32);
  // The variables apply only where there is no clause.
  expectShape(launchSPMD(5, 96), 5, 96);
  withoutTeams();
  everyIterationRunsOnce(4097);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(clauses), SCENARIO(moreThanABlockHolds),
               SCENARIO(environment));
}
