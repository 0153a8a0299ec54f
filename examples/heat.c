//===- heat.c - A solver that reports and checkpoints from its kernel -----===//
//
// usage: heat [-n STEPS] [-c CHECKPOINT] [-r]
//
// A square plate cools through its edges. The whole simulation is one kernel,
// which calls back to the host to print its progress and to write checkpoints.
// With -r, the run carries on from the last checkpoint.
//
//===----------------------------------------------------------------------===//

#include <err.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#pragma omp requires reverse_offload

enum { Side = 96, ReportEvery = 500, CheckpointEvery = 2000 };

/// The share of a temperature difference that flows in one step.
static const double Diffusivity = 0.2;

typedef struct {
  long Step;
  /// The outermost cells stay at zero degrees.
  double Degrees[Side][Side];
} PlateTy;

static const char *CheckpointPath = "heat.checkpoint";

//===--- Checkpoints: ordinary host code ----------------------------------===//

/// Writes a draft and renames it, so that a crash leaves the old checkpoint.
static void saveCheckpoint(const PlateTy *Plate) {
  char Draft[PATH_MAX];
  snprintf(Draft, sizeof Draft, "%s.draft", CheckpointPath);
  FILE *File = fopen(Draft, "wb");
  if (!File || fwrite(Plate, sizeof *Plate, 1, File) != 1 || fclose(File) ||
      rename(Draft, CheckpointPath))
    err(1, "cannot write %s", CheckpointPath);
  printf("step %5ld: saved %s\n", Plate->Step, CheckpointPath);
}

static void loadCheckpoint(PlateTy *Plate) {
  FILE *File = fopen(CheckpointPath, "rb");
  if (!File)
    err(1, "cannot read %s", CheckpointPath);
  if (fread(Plate, sizeof *Plate, 1, File) != 1 || fgetc(File) != EOF ||
      Plate->Step < 0)
    errx(1, "%s is not a checkpoint of this program", CheckpointPath);
  fclose(File);
  printf("step %5ld: loaded %s\n", Plate->Step, CheckpointPath);
}

//===--- The solver: device code ------------------------------------------===//

static void advance(const PlateTy *Old, PlateTy *New) {
  const double(*T)[Side] = Old->Degrees;
#pragma omp parallel for collapse(2)
  for (int Y = 1; Y < Side - 1; ++Y)
    for (int X = 1; X < Side - 1; ++X) {
      double Around = T[Y - 1][X] + T[Y + 1][X] + T[Y][X - 1] + T[Y][X + 1];
      New->Degrees[Y][X] = T[Y][X] + Diffusivity * (Around - 4 * T[Y][X]);
    }
  New->Step = Old->Step + 1;
}

static double hottest(const PlateTy *Plate) {
  double Most = 0;
#pragma omp parallel for reduction(max : Most)
  for (int X = 0; X < Side; ++X)
    for (int Y = 0; Y < Side; ++Y)
      Most = Plate->Degrees[Y][X] > Most ? Plate->Degrees[Y][X] : Most;
  return Most;
}

static void solve(PlateTy *Plate, long LastStep) {
  static PlateTy Plates[2];
  long FirstStep = Plate->Step;
  Plates[FirstStep % 2] = *Plate;

#pragma omp target map(tofrom : Plates)
  for (long Step = FirstStep + 1; Step <= LastStep; ++Step) {
    PlateTy *Now = &Plates[Step % 2];
    advance(&Plates[(Step - 1) % 2], Now);

    if (Step % ReportEvery == 0) {
      double Degrees = hottest(Now);
      // This statement runs on the host, while the kernel waits.
#pragma omp target device(ancestor : 1) firstprivate(Step, Degrees)
      printf("step %5ld: the hottest spot has %6.2f degrees\n", Step, Degrees);
    }

    if (Step % CheckpointEvery == 0) {
      // The plate is already mapped, so it takes `always` to copy it back.
#pragma omp target device(ancestor : 1) map(always, to : Now[0 : 1])
      saveCheckpoint(Now);
    }
  }

  *Plate = Plates[LastStep % 2];
}

//===--- The exact answer -------------------------------------------------===//

/// A sine wave keeps its shape, and shrinks by the same factor in each step.
static double wave(int HumpsX, int HumpsY, int X, int Y, long Step) {
  double AngleX = M_PI * HumpsX / (Side - 1);
  double AngleY = M_PI * HumpsY / (Side - 1);
  double Factor = 1 - Diffusivity * (4 - 2 * cos(AngleX) - 2 * cos(AngleY));
  return pow(Factor, (double)Step) * sin(AngleX * X) * sin(AngleY * Y);
}

static double exactDegrees(int X, int Y, long Step) {
  return 100 * wave(1, 1, X, Y, Step) + 30 * wave(2, 1, X, Y, Step);
}

static void heatUp(PlateTy *Plate) {
  for (int Y = 1; Y < Side - 1; ++Y)
    for (int X = 1; X < Side - 1; ++X)
      Plate->Degrees[Y][X] = exactDegrees(X, Y, 0);
}

static void checkAnswer(const PlateTy *Plate, long Step) {
  const double Tolerance = 1e-9;
  for (int Y = 0; Y < Side; ++Y)
    for (int X = 0; X < Side; ++X)
      if (!(fabs(Plate->Degrees[Y][X] - exactDegrees(X, Y, Step)) < Tolerance))
        errx(1, "cell (%d, %d) differs from the exact answer", X, Y);
  printf("All cells are within %g degrees of the exact answer.\n", Tolerance);
}

//===--- The command line -------------------------------------------------===//

static long parseSteps(const char *Text) {
  char *Rest;
  long Steps = strtol(Text, &Rest, 10);
  if (*Rest || Steps <= 0 || Steps == LONG_MAX)
    errx(1, "-n takes a positive number of steps, not '%s'", Text);
  return Steps;
}

int main(int Argc, char **Argv) {
  long LastStep = 6000;
  bool Restart = false;
  for (int Option; (Option = getopt(Argc, Argv, "-n:c:r")) != -1;) {
    if (Option == 'n')
      LastStep = parseSteps(optarg);
    else if (Option == 'c')
      CheckpointPath = optarg;
    else if (Option == 'r')
      Restart = true;
    else
      errx(1, "usage: heat [-n STEPS] [-c CHECKPOINT] [-r]");
  }

  static PlateTy Plate;
  if (Restart)
    loadCheckpoint(&Plate);
  else
    heatUp(&Plate);
  if (Plate.Step > LastStep)
    errx(1, "the checkpoint is already past step %ld; raise -n", LastStep);

  solve(&Plate, LastStep);
  checkAnswer(&Plate, LastStep);
  return 0;
}
