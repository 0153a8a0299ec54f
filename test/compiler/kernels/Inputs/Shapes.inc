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
