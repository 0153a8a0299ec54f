//===- particles.c - Particles in nested data -----------------------------===//
//
// Cells own arrays of particles, of differing lengths, so the data is copied
// deeply. The particles oscillate, and the host watches their energy.
//
//===----------------------------------------------------------------------===//

#include "../device.h"
#include "applications.h"

#include <stdlib.h>

enum { NumCells = 256, NumSteps = 50, StepsPerReport = 5 };
#define TIME_STEP 0.01

typedef struct {
  double Position, Velocity;
} ParticleTy;

typedef struct {
  ParticleTy *Particles;
  int Count;
} CellTy;

typedef struct {
  CellTy *Cells;
  double Energy;
  long StepsDone;
} WorldTy;

static ParticleTy advanced(ParticleTy Particle) {
  Particle.Velocity -= TIME_STEP * Particle.Position;
  Particle.Position += TIME_STEP * Particle.Velocity;
  return Particle;
}

/// Returns the energy, in the form that advanced() conserves exactly.
static double energyOf(ParticleTy Particle) {
  double X = Particle.Position, V = Particle.Velocity;
  return (X * X + V * V - TIME_STEP * X * V) / 2;
}

static bool isClose(double Actual, double Expected) {
  double Error = Actual - Expected;
  return Error * Error <= 1e-16 * (1 + Expected * Expected);
}

static void moveParticles(CellTy *Cells) {
#pragma omp target teams distribute
  for (int C = 0; C < NumCells; ++C)
#pragma omp parallel for ALL_LANES
    for (int I = 0; I < Cells[C].Count; ++I)
      Cells[C].Particles[I] = advanced(Cells[C].Particles[I]);
}

static double totalEnergy(const CellTy *Cells) {
  enum { Lanes = 128 };
  double Energy = 0;
#pragma omp target teams distribute parallel for ALL_LANES collapse(2)         \
    reduction(+ : Energy)
  for (int C = 0; C < NumCells; ++C)
    for (int Lane = 0; Lane < Lanes; ++Lane)
      for (int I = Lane; I < Cells[C].Count; I += Lanes)
        Energy += energyOf(Cells[C].Particles[I]);
  return Energy;
}

static void simulate(WorldTy *World) {
  CellTy *Cells = World->Cells;
#pragma omp target enter data map(to : Cells[0 : NumCells])
  for (int C = 0; C < NumCells; ++C) {
#pragma omp target enter data map(to : Cells[C].Particles[0 : Cells[C].Count])
  }
  for (int Step = 1; Step <= NumSteps; ++Step) {
    moveParticles(Cells);
    if (Step % StepsPerReport == 0)
      require(isClose(totalEnergy(Cells), World->Energy), "energy was lost");
  }
  for (int C = 0; C < NumCells; ++C) {
#pragma omp target exit data map(from : Cells[C].Particles[0 : Cells[C].Count])
  }
#pragma omp target exit data map(release : Cells[0 : NumCells])
  World->StepsDone += NumSteps;
}

static void simulateRepeatedly(void *State, long Count) {
  for (long I = 0; I < Count; ++I)
    simulate(State);
}

static double amplitudeOf(int Cell, int Index) {
  return 1 + (Cell + Index) % 13;
}

double measureParticles(size_t ParticlesPerCell) {
  WorldTy World = {allocate(NumCells * sizeof(CellTy)), 0, 0};
  for (int C = 0; C < NumCells; ++C) {
    int Count = (int)ParticlesPerCell * (6 + C % 5) / 8;
    ParticleTy *Particles = allocate(Count * sizeof *Particles);
    for (int I = 0; I < Count; ++I) {
      Particles[I].Position = amplitudeOf(C, I);
      World.Energy += energyOf(Particles[I]);
    }
    World.Cells[C] = (CellTy){Particles, Count};
  }
  double Time = microsecondsPer(simulateRepeatedly, &World);
  // The motion is linear, so one particle tells where all have to be.
  ParticleTy Unit = {1, 0};
  for (long Step = 0; Step < World.StepsDone; ++Step)
    Unit = advanced(Unit);
  for (int C = 0; C < NumCells; ++C) {
    for (int I = 0; I < World.Cells[C].Count; ++I)
      require(isClose(World.Cells[C].Particles[I].Position,
                      amplitudeOf(C, I) * Unit.Position),
              "a particle went astray");
    free(World.Cells[C].Particles);
  }
  free(World.Cells);
  return Time;
}
