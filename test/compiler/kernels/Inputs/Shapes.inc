// Kernels in the shapes that the passes rewrite. The test includes this twice:
// with the directives, and without them for the expected results. All values
// are small integers, so every order of addition gives the same bits.

// Inner loops that are spread over lanes.

SHAPE(simdRowSums) {
  OMP(target teams distribute parallel for)
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
    long Odd = 0;
    OMP(simd reduction(+ : Sum, Odd))
    for (int J = 0; J < Columns; ++J) {
      Sum += 2.0 * In[Row * Columns + J];
      if (In[Row * Columns + J] % 2)
        Odd -= J;
    }
    Out[Row] += static_cast<long>(Sum) + Odd;
  }
  return 0;
}

SHAPE(simdStoresThenReads) {
  long Total = 0;
  OMP(target teams distribute parallel for reduction(+ : Total))
  for (int Row = 0; Row < Rows; ++Row) {
    long First = Columns ? Out[Row * Columns] : 0;
    OMP(simd)
    for (int J = 0; J < Columns; ++J)
      Out[Row * Columns + J] += In[Row * Columns + J] + First;
    if (Columns)
      Total += Out[Row * Columns + Columns - 1];
  }
  return Total;
}

// The source is the destination itself in some rows, and a few elements ahead
// of it or in another array in others.
SHAPE(simdThroughTwoPointers) {
  OMP(target teams distribute parallel for)
  for (int Row = 0; Row < Rows; ++Row) {
    const long *From = Row % 4 == 3 ? In : Out + (Row + 1) % 4 % 3;
    OMP(simd)
    for (int J = 0; J < Columns - 2; ++J)
      Out[Row * Columns + J] = 3 * From[Row * Columns + J] + J;
  }
  return 0;
}

SHAPE(simdBackwardsThroughTwoPointers) {
  const long *Behind = Out;
  long *Ahead = Out + 1;
  OMP(target teams distribute parallel for)
  for (int Row = 0; Row < Rows; ++Row) {
    OMP(simd)
    for (int J = Columns - 2; J >= 0; --J)
      Ahead[Row * Columns + J] = 3 * Behind[Row * Columns + J] + J;
  }
  return 0;
}

SHAPE(loopInUnevenRows) {
  OMP(target teams loop)
  for (int Row = 0; Row < Rows; ++Row) {
    long Bits = 0;
    int Length = In[Row] % (Columns + 1);
    OMP(loop reduction(^ : Bits))
    for (int J = 0; J < Length; ++J)
      Bits ^= In[Row * Columns + J];
    OMP(atomic)
    Out[Row % 3] += Bits;
  }
  return 0;
}

SHAPE(distributeWithSimd) {
  long Total = 0;
  OMP(target teams distribute reduction(+ : Total))
  for (int Row = 0; Row < Rows; ++Row) {
    long Sum = 0;
    OMP(simd reduction(+ : Sum))
    for (int J = 0; J < Columns; ++J)
      Sum += In[Row * Columns + J];
    Out[Row] = Sum;
    Total += Sum % 7;
  }
  return Total;
}

// Teams of one thread.

SHAPE(distributeSimd) {
  long Total = 0;
  int Last = -1;
  OMP(target teams distribute simd reduction(+ : Total) lastprivate(Last) map(Last))
  for (int I = 0; I < Rows * Columns; ++I) {
    Total += In[I];
    Last = I;
  }
  return Total + (Rows * Columns ? Last : 0);
}

SHAPE(oneTeamIsSequential) {
  OMP(target teams distribute num_teams(Columns * 0 + 1))
  for (int Row = 0; Row < Rows; ++Row)
    Out[0] = (3 * Out[0] + In[Row]) % 1001;
  return 0;
}

// Generic kernels that run in lockstep.

SHAPE(nestedRowSums) {
  long Total = 0;
  OMP(target teams distribute reduction(+ : Total))
  for (int Row = 0; Row < Rows; ++Row) {
    long Sum = Row, Most = 0;
    OMP(parallel for reduction(+ : Sum) reduction(max : Most))
    for (int J = 0; J < Columns; ++J) {
      Sum += In[Row * Columns + J];
      Most = std::max(Most, In[Row * Columns + J]);
    }
    Out[Row] += Sum * Most;
    Total += Out[Row];
  }
  return Total;
}

SHAPE(normalizeRows) {
  OMP(target teams distribute)
  for (int Row = 0; Row < Rows; ++Row) {
    long Sum = 1;
    OMP(parallel for reduction(+ : Sum))
    for (int J = 0; J < Columns; ++J)
      Sum += Out[Row * Columns + J] = In[Row * Columns + J] + 1;
    long Last = Columns ? Out[Row * Columns + Columns - 1] : 0;
    OMP(parallel for)
    for (int J = 0; J < Columns; ++J)
      Out[Row * Columns + J] = Sum % Out[Row * Columns + J] + Last;
  }
  return 0;
}

SHAPE(nestedInOneTeam) {
  OMP(target teams distribute num_teams(Columns * 0 + 1))
  for (int Row = 0; Row < Rows; ++Row) {
    long Sum = 0;
    OMP(parallel for reduction(+ : Sum))
    for (int J = 0; J < Columns; ++J)
      Sum += In[Row * Columns + J];
    Out[0] = (3 * Out[0] + Sum) % 1001;
  }
  return 0;
}

SHAPE(reverseThroughTile) {
  OMP(target teams distribute thread_limit(50))
  for (int Row = 0; Row < Rows; ++Row) {
    long Tile[40];
    int Length = std::min(Columns, 40);
    OMP(parallel for)
    for (int J = 0; J < Length; ++J)
      Tile[J] = In[Row * Columns + J];
    Tile[0] = Length ? Tile[Length - 1] + 1 : 0;
    OMP(parallel for)
    for (int J = 0; J < Length; ++J)
      Out[Row * Columns + J] = Tile[Length - 1 - J];
  }
  return 0;
}

// Collapsed loops, in order and in tiles.

SHAPE(collapseThree) {
  OMP(target teams distribute parallel for collapse(3))
  for (int Row = 0; Row < Rows; ++Row)
    for (int Half = 1; Half >= 0; --Half)
      for (int J = 0; J < Columns; J += 2)
        if (J + Half < Columns)
          Out[Row * Columns + J + Half] += Row * 3 + J + Half;
  return 0;
}

SHAPE(collapseAroundLoop) {
  OMP(target teams distribute parallel for collapse(2))
  for (int Row = 0; Row < Rows; ++Row)
    for (int J = 0; J < Columns; ++J)
      for (int K = 0; K <= In[J] % 3; ++K)
        Out[Row * Columns + J] += Row + 5 * J + K;
  return 0;
}

// Arrays in shared memory.

SHAPE(histograms) {
  int Counts[100];
  long Weights[50];
  std::fill_n(Counts, 100, 1);
  std::fill_n(Weights, 50, 2);
  OMP(target teams distribute parallel for reduction(+ : Counts, Weights[5 : 40]))
  for (int I = 0; I < Rows * Columns; ++I) {
    ++Counts[In[I] % 100];
    Weights[5 + I % 40] -= In[I];
  }
  long Total = 0;
  for (int Bin = 0; Bin < 100; ++Bin)
    Total = (31 * Total + Counts[Bin] + Weights[Bin / 2]) % 1000003;
  return Total;
}

// Shapes that look like those above, and need more care.

SHAPE(lengthFromEarlierLoop) {
  OMP(target teams distribute parallel for)
  for (int Row = 0; Row < Rows; ++Row) {
    int Length = 0;
    OMP(simd reduction(+ : Length))
    for (int J = 0; J < 3; ++J)
      Length += static_cast<int>(In[Row * 3 + J] % 2);
    OMP(simd)
    for (int J = 0; J < Length; ++J)
      Out[Row * 3 + J] += J + 1;
  }
  return 0;
}

SHAPE(constantInnerLength) {
  OMP(target teams distribute)
  for (int Row = 0; Row < Rows; ++Row) {
    int Length = 3;
    OMP(parallel for firstprivate(Length))
    for (int J = 0; J < Length; ++J)
      Out[Row * 3 + J] += J;
  }
  return 0;
}

// Clang does not test whether a nest that is not rectangular is empty.
SHAPE(emptyTriangles) {
  int Side = std::min(Rows, 40);
  OMP(target teams distribute collapse(2))
  for (int Row = 0; Row < Side; ++Row)
    for (int J = 0; J < Row; ++J) {
      OMP(atomic)
      Out[Row] += J + 1;
    }
  OMP(target parallel for collapse(2))
  for (int Row = 0; Row < Side; ++Row)
    for (int J = 0; J < Row; ++J) {
      OMP(atomic)
      Out[J] += Row;
    }
  return 0;
}

SHAPE(collapseInOneThread) {
  int Height = std::min(Rows, 20);
  OMP(target teams distribute collapse(2) num_teams(1))
  for (int Row = 0; Row < Height; ++Row)
    for (int J = 0; J < Columns; ++J)
      for (int K = 0; K <= In[J] % 3; ++K)
        Out[0] = (3 * Out[0] + Row + J) % 1001;
  OMP(target teams distribute parallel for collapse(2) num_teams(1) if(parallel : Rows < 0))
  for (int Row = 0; Row < Height; ++Row)
    for (int J = 0; J < Columns; ++J)
      for (int K = 0; K <= In[J] % 3; ++K)
        Out[1] = (3 * Out[1] + Row + J) % 1001;
  return 0;
}

SHAPE(cancellableRowSums) {
  OMP(target teams distribute)
  for (int Row = 0; Row < Rows; ++Row) {
    long Sum = 0;
    OMP(parallel for reduction(+ : Sum))
    for (int J = 0; J < Columns; ++J) {
      Sum += In[Row * Columns + J];
      OMP(cancel for if (In[J] < 0))
    }
    Out[Row] = Sum;
  }
  return 0;
}

static long digest(const int *Left, const int *Right, int Length) {
  long Total = 0;
  for (int Bin = 0; Bin < Length; ++Bin)
    Total = (31 * Total + 3 * Left[Bin] + Right[Bin]) % 1000003;
  return Total;
}

SHAPE(histogramOfRowSums) {
  int Counts[32] = {};
  OMP(target teams distribute parallel for reduction(+ : Counts))
  for (int Row = 0; Row < Rows; ++Row) {
    long Sum = 0;
    OMP(simd reduction(+ : Sum))
    for (int J = 0; J < Columns; ++J)
      Sum += In[Row * Columns + J];
    if (Sum < 0)
      __builtin_trap();
    ++Counts[Sum % 32];
  }
  return digest(Counts, Counts, 32);
}

// Shapes that a pass must leave alone.

SHAPE(simdShiftsLeft) {
  OMP(target teams distribute parallel for)
  for (int Row = 0; Row < Rows; ++Row) {
    OMP(simd)
    for (int J = 0; J < Columns - 1; ++J)
      Out[Row * Columns + J] = Out[Row * Columns + J + 1] + J;
  }
  return 0;
}

SHAPE(simdGathersFromOwnRow) {
  const long *From = Out;
  OMP(target teams distribute parallel for)
  for (int Row = 0; Row < Rows; ++Row) {
    OMP(simd)
    for (int J = 0; J < Columns - 2; ++J)
      Out[Row * Columns + J] =
          From[Row * Columns + J + In[Row * Columns + J] % 3] + J;
  }
  return 0;
}

SHAPE(simdInOrder) {
  OMP(target teams distribute parallel for)
  for (int Row = 0; Row < Rows; ++Row) {
    OMP(simd)
    for (int J = 0; J < Columns; ++J) {
      long Value = In[Row * Columns + J] + In[Row * Columns + J + 1];
      OMP(ordered simd)
      Out[Row] = (3 * Out[Row] + Value) % 1001;
    }
  }
  return 0;
}

SHAPE(sumAfterDistribute) {
  OMP(target teams) {
    long OfTeam = 0;
    OMP(distribute)
    for (int Row = 0; Row < Rows; ++Row) {
      OMP(simd reduction(+ : OfTeam))
      for (int J = 0; J < Columns; ++J)
        OfTeam += In[Row * Columns + J];
    }
    __atomic_fetch_add(Out, OfTeam, __ATOMIC_RELAXED);
  }
  return 0;
}

SHAPE(scratchOnHeap) {
  OMP(target teams) {
    long *Scratch = static_cast<long *>(std::malloc(8 * sizeof(long)));
    int Length = std::min(Columns, 8);
    OMP(distribute)
    for (int Row = 0; Row < std::min(Rows, 100); ++Row) {
      OMP(simd)
      for (int J = 0; J < Length; ++J)
        Scratch[J] = In[Row * Columns + J];
      Out[Row] = Length ? Scratch[Length - 1] : 0;
    }
    std::free(Scratch);
  }
  return 0;
}

static void addRowNumbers(long *Out, int Rows) {
  OMP(distribute)
  for (int Row = 0; Row < Rows; ++Row)
    __atomic_fetch_add(&Out[Row], Row + 1, __ATOMIC_RELAXED);
}

SHAPE(orphanedDistribute) {
  OMP(target teams) {
    OMP(distribute)
    for (int J = 0; J < Columns; ++J)
      Out[Rows + J] += J;
    addRowNumbers(Out, Rows);
  }
  return 0;
}

SHAPE(tileInTeamMemory) {
  OMP(target teams distribute)
  for (int Row = 0; Row < Rows; ++Row) {
    long Tile[8];
    OMP(allocate(Tile) allocator(omp_pteam_mem_alloc))
    int Length = std::min(Columns, 8);
    OMP(parallel for)
    for (int J = 0; J < Length; ++J)
      Tile[J] = In[Row * Columns + J];
    Out[Row] = Length ? Tile[Length - 1] : 0;
  }
  return 0;
}

SHAPE(teamsOfDifferentSizes) {
  OMP(target teams num_teams(3) thread_limit(64))
  OMP(distribute parallel for num_threads(8 + omp_get_team_num()))
  for (int I = 0; I < Rows * Columns; ++I)
    Out[I] += In[I];
  return 0;
}

SHAPE(largeSequentialArray) {
  OMP(target) {
    long Table[80000];
    for (int I = 0; I < 80000; ++I)
      Table[I] = In[0] + I;
    long Offset = Table[Rows + Columns];
    OMP(parallel for)
    for (int Row = 0; Row < Rows; ++Row)
      Out[Row] += Offset;
  }
  return 0;
}

SHAPE(histogramsInTwoOrders) {
  int Low[32] = {}, High[32] = {};
  OMP(target teams reduction(+ : Low, High))
  OMP(distribute parallel for reduction(+ : High, Low))
  for (int I = 0; I < Rows * Columns; ++I) {
    ++Low[In[I] % 32];
    High[In[I] / 32] += 2;
  }
  return digest(Low, High, 32);
}

SHAPE(eitherHistogram) {
  int Odd[32] = {}, Even[32] = {};
  OMP(target teams distribute parallel for reduction(+ : Odd, Even))
  for (int I = 0; I < Rows * Columns; ++I)
    ++(I % 2 ? Odd : Even)[In[I] % 32];
  return digest(Odd, Even, 32);
}

SHAPE(histogramInNestedRegion) {
  int Counts[32] = {};
  OMP(target teams distribute parallel for reduction(+ : Counts))
  for (int Row = 0; Row < Rows; ++Row) {
    OMP(parallel for num_threads(1))
    for (int J = 0; J < Columns; ++J)
      ++Counts[In[Row * Columns + J] % 32];
  }
  return digest(Counts, Counts, 32);
}
