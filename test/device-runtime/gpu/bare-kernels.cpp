// The routines of <ompx.h>, in bare kernels and in ordinary ones.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -fopenmp-extensions -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -fopenmp-extensions -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Checks.h"

#include <initializer_list>
#include <ompx.h>

constexpr uint64_t WholeWarp = 0xffffffff;

DEFINE_CHECK(grid) {
  for (int Threads : {1, 45, 256}) {
    int Runs[7 * 256] = {};
#pragma omp target teams ompx_bare num_teams(7) thread_limit(Threads) map(Runs)
    {
      VERIFY_EQ(ompx_grid_dim_x(), 7);
      VERIFY_EQ(ompx_block_dim_x(), Threads);
      VERIFY_EQ(ompx::grid_dim_y() * ompx::grid_dim_z(), 1);
      VERIFY_EQ(ompx::block_dim_y() * ompx::block_dim_z(), 1);
      VERIFY_EQ(ompx_thread_id_y() + ompx_block_id_z(), 0);
      bump(Runs[ompx_block_id_x() * Threads + ompx_thread_id_x()]);
    }
    for (int I = 0; I < COUNT_OF(Runs); ++I)
      VERIFY_EQ(Runs[I], I < 7 * Threads);
  }
}

#if __clang_major__ >= 20
DEFINE_CHECK(gridOfThreeDimensions) {
  int Runs[2 * 3 * 4][5 * 6 * 7] = {};
#pragma omp target teams ompx_bare num_teams(2, 3, 4) thread_limit(5, 6, 7)    \
    map(Runs)
  {
    int Block = 0, Thread = 0;
    for (int Dim = 0; Dim < 3; ++Dim) {
      VERIFY_EQ(ompx_grid_dim(Dim), 2 + Dim);
      VERIFY_EQ(ompx_block_dim(Dim), 5 + Dim);
      Block = Block * (2 + Dim) + ompx_block_id(Dim);
      Thread = Thread * (5 + Dim) + ompx_thread_id(Dim);
    }
    bump(Runs[Block][Thread]);
  }
  for (auto &Block : Runs)
    for (int Count : Block)
      VERIFY_EQ(Count, 1);
}
#endif

DEFINE_CHECK(blockBarriers) {
  int Cells[20][100] = {};
#pragma omp target teams ompx_bare num_teams(20) thread_limit(100) map(Cells)
  {
    int *Mine = Cells[ompx_block_id_x()];
    int Thread = ompx_thread_id_x();
    Mine[Thread] = Thread;
    ompx_sync_block_acq_rel();
    int Opposite = Mine[99 - Thread];
    ompx_sync_block(ompx_seq_cst);
    if (Thread % 2) {
      Mine[Thread] = 2 * Opposite;
      ompx_sync_block_divergent(ompx_acq_rel);
    } else {
      Mine[Thread] = 3 * Opposite;
      ompx_sync_block_divergent(ompx_acq_rel);
    }
    VERIFY_EQ(Mine[99 - Thread], (Thread % 2 ? 3 : 2) * Thread);
  }
}

DEFINE_CHECK(ballot) {
#pragma omp target teams ompx_bare num_teams(2) thread_limit(64)
  {
    int Lane = ompx_thread_id_x() % 32;
    VERIFY_EQ(ompx_ballot_sync(WholeWarp, Lane % 4 == 1), 0x22222222u);
    if (Lane < 8)
      VERIFY_EQ(ompx_ballot_sync(0xff, Lane > 5), 0xc0u);
  }
}

DEFINE_CHECK(shuffles) {
#pragma omp target teams ompx_bare num_teams(2) thread_limit(64)
  for (int Width = 8; Width <= 32; Width *= 4) {
    int Lane = ompx_thread_id_x() % 32;
    int Source = Lane % Width + 3 < Width ? Lane + 3 : Lane;
    constexpr long BothHalves = (1L << 40) + 1;
    VERIFY_EQ(ompx_shfl_down_sync_i(WholeWarp, Lane, 3, Width), Source);
    VERIFY_EQ(ompx_shfl_down_sync_f(WholeWarp, Lane + 0.5f, 3, Width),
              Source + 0.5f);
    VERIFY_EQ(ompx_shfl_down_sync_l(WholeWarp, Lane * BothHalves, 3, Width),
              Source * BothHalves);
    VERIFY_EQ(ompx_shfl_down_sync_d(WholeWarp, Lane + 0.1, 3, Width),
              Source + 0.1);
  }
}

extern "C" void *llvm_omp_target_dynamic_shared_alloc();

DEFINE_CHECK(dynamicSharedMemory) {
#pragma omp target teams num_teams(30) thread_limit(64)                        \
    ompx_dyn_cgroup_mem(64 * sizeof(int))
#pragma omp parallel
  {
    auto *Cells = static_cast<int *>(llvm_omp_target_dynamic_shared_alloc());
    int Thread = omp_get_thread_num(), Team = omp_get_team_num();
    Cells[Thread] = Team + Thread;
#pragma omp barrier
    VERIFY_EQ(Cells[63 - Thread], Team + 63 - Thread);
  }
}

DEFINE_CHECK(inOrdinaryKernel) {
#pragma omp target teams num_teams(3) thread_limit(96)
#pragma omp parallel
  {
    VERIFY_EQ(ompx_thread_id_x(), omp_get_thread_num());
    VERIFY_EQ(ompx_block_id_x(), omp_get_team_num());
    VERIFY_EQ(ompx_block_dim_x(), 96);
    VERIFY_EQ(ompx_grid_dim_x(), 3);
  }
}
