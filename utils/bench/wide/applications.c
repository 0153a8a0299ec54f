//===- applications.c - The mini-applications and their sizes -------------===//

#include "applications.h"
#include "../device.h"

static const WorkloadTy Workloads[] = {
    {"cg-small", "Conjugate gradient, 16,384 unknowns", "us",
     measureConjugateGradient, 128},
    {"cg-large", "Conjugate gradient, 4 million unknowns", "us",
     measureConjugateGradient, 2000},
    {"halo-small", "Stencil with halo updates, 256 x 256", "us",
     measureHaloStencil, 256},
    {"halo-large", "Stencil with halo updates, 4,096 x 4,096", "us",
     measureHaloStencil, 4096},
    {"particles-small", "Particles in 256 cells of about 64", "us",
     measureParticles, 64},
    {"particles-large", "Particles in 256 cells of about 16,384", "us",
     measureParticles, 16384},
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, requireDevice, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
