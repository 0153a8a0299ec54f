//===- Further.cpp - Further shapes and types, in OpenMP ------------------===//

#include "Kernels.h"

#include <math.h>
#include <omp.h>

void saxpy(float Scale, const float *X, float *Y, int N) {
#pragma omp target teams distribute parallel for simd
  for (int I = 0; I < N; ++I)
    Y[I] += Scale * X[I];
}

double countKeys(const int *Keys, unsigned N) {
  unsigned long Multiples = 0;
  int Bits = 0;
#pragma omp target teams distribute parallel for reduction(+ : Multiples)      \
    reduction(^ : Bits)
  for (unsigned I = 0; I < N; ++I) {
    if (Keys[I] % 3 == 0)
      ++Multiples;
    Bits ^= Keys[I];
  }
  return Multiples + Bits;
}

// A portability layer in the manner of Kokkos. Views hold device addresses,
// loop bodies are lambdas that capture views, and templates hold the
// directives.
namespace {
template <typename T> struct View {
  T *Data;
  long Stride;

  explicit View(T *Mapped, long Stride = 0)
      : Data(static_cast<T *>(
            omp_get_mapped_ptr(Mapped, omp_get_default_device()))),
        Stride(Stride) {}
  T &operator()(long I) const { return Data[I]; }
  T &operator()(long I, long J) const { return Data[I * Stride + J]; }
};

template <typename T> struct Range {
  struct Value {
    T Least, Most;
  };
  static void init(Value &V) { V = {1e30, -1e30}; }
  static void join(Value &Into, const Value &From) {
    Into.Least = From.Least < Into.Least ? From.Least : Into.Least;
    Into.Most = From.Most > Into.Most ? From.Most : Into.Most;
  }
};

struct TeamMember {
  int LeagueRank;

  template <typename Body> void forEach(int Count, const Body &Run) const {
#pragma omp for nowait schedule(static, 1)
    for (int I = 0; I < Count; ++I)
      Run(I);
  }
};
} // namespace

template <typename Body>
static void parallelFor(long Rows, long Columns, Body Run) {
#pragma omp target teams distribute parallel for collapse(2) map(to : Run)
  for (long I = 0; I < Rows; ++I)
    for (long J = 0; J < Columns; ++J)
      Run(I, J);
}

template <typename Reducer, typename Body>
static typename Reducer::Value parallelReduce(long Count, Body Run) {
  using Value = typename Reducer::Value;
#pragma omp declare reduction(custom:Value : Reducer::join(omp_out, omp_in))   \
    initializer(Reducer::init(omp_priv))
  Value Result;
  Reducer::init(Result);
#pragma omp target teams distribute parallel for map(to : Run)                 \
    reduction(custom : Result)
  for (long I = 0; I < Count; ++I)
    Run(I, Result);
  return Result;
}

template <typename Body>
static void parallelForTeams(int League, int TeamSize, Body Run) {
  int Teams = League < MostTeams ? League : MostTeams;
#pragma omp target teams num_teams(Teams) thread_limit(TeamSize)               \
    firstprivate(Run)
#pragma omp parallel
  for (int Rank = omp_get_team_num(); Rank < League;
       Rank += omp_get_num_teams())
    Run(TeamMember{Rank});
}

void viewsFor(const float *X, float *Y, int Edge) {
  View<const float> In(X, Edge + 1);
  View<float> Out(Y, Edge);
  parallelFor(Edge, Edge, [=](long I, long J) {
    Out(I, J) = In(I, J + 1) - In(I, J) + 2 * In(I + 1, J);
  });
}

double viewsReduce(const float *X, long N) {
  using Reducer = Range<float>;
  View<const float> In(X);
  auto Result = parallelReduce<Reducer>(N, [=](long I, Reducer::Value &V) {
    float Slope = In(I + 1) - 2 * In(I);
    Reducer::join(V, {Slope, Slope});
  });
  return 1000 * Result.Most + Result.Least;
}

void teamPolicy(const double *A, const double *B, double *C, int Batches) {
  View<const double> Matrices(A, BatchOrder), Vectors(B, BatchOrder);
  View<double> Products(C, BatchOrder);
  parallelForTeams(Batches, 32, [=](const TeamMember &Team) {
    int Batch = Team.LeagueRank;
    Team.forEach(BatchOrder, [&](int I) {
      double Sum = 0;
      for (int K = 0; K < BatchOrder; ++K)
        Sum += Matrices(Batch * BatchOrder + K, I) * Vectors(Batch, K);
      Products(Batch, I) = Sum;
    });
  });
}

void sparseByThread(const int *Starts, const int *Columns, const double *A,
                    const double *B, double *C, int Rows) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
    for (int K = Starts[Row]; K < Starts[Row + 1]; ++K)
      Sum += A[K] * B[Columns[K]];
    C[Row] = Sum;
  }
}

void sparseByTeam(const int *Starts, const int *Columns, const double *A,
                  const double *B, double *C, int Rows) {
#pragma omp target teams distribute
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
    int Begin = Starts[Row], End = Starts[Row + 1];
#pragma omp parallel for reduction(+ : Sum)
    for (int K = Begin; K < End; ++K)
      Sum += A[K] * B[Columns[K]];
    C[Row] = Sum;
  }
}

void triangleNested(const double *A, const double *B, double *C, int Rows) {
#pragma omp target teams distribute
  for (int Row = 0; Row < Rows; ++Row) {
    double Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
    for (int J = 0; J <= Row; ++J)
      Sum += A[Row * Rows + J] * B[J];
    C[Row] = Sum;
  }
}

void triangleCollapsed(const double *B, double *C, int Rows) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int Row = 0; Row < Rows; ++Row)
    for (int J = 0; J <= Row; ++J)
      C[Row * Rows + J] += B[Row] * B[J];
}

double jacobi(const float *X, float *Y, int Edge) {
  float Change = 0;
#pragma omp target teams distribute parallel for collapse(2)                   \
    reduction(max : Change)
  for (int Row = 1; Row < Edge - 1; ++Row)
    for (int Column = 1; Column < Edge - 1; ++Column) {
      int I = Row * Edge + Column;
      Y[I] = 0.25f * (X[I - 1] + X[I + 1] + X[I - Edge] + X[I + Edge]);
      Change = fmaxf(Change, fabsf(Y[I] - X[I]));
    }
  return Change;
}

void allPairs(const float *X, float *Y, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
    float Force = 0;
    for (int J = 0; J < N; ++J) {
      float Across = X[J] - X[I], Down = X[N + J] - X[N + I];
      Force += X[2 * N + J] / (Across * Across + Down * Down + 1);
    }
    Y[I] = Force;
  }
}

/// Here it is the outer loop whose accesses are adjacent.
void columnSums(const int *Keys, int *Sums, int Rows, int Columns) {
#pragma omp target teams distribute parallel for
  for (int Column = 0; Column < Columns; ++Column) {
    int Sum = 0;
#pragma omp simd reduction(+ : Sum)
    for (int Row = 0; Row < Rows; ++Row)
      Sum += Keys[Row * Columns + Column];
    Sums[Column] = Sum;
  }
}

static void addLine(const double *From, double *To, int First, int Stride,
                    int Count) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Count; ++I)
    To[First + I * Stride] += From[First + I * Stride];
}

void halos(const double *A, double *C, int Edge) {
  addLine(A, C, 0, Edge, Edge);
  addLine(A, C, Edge - 1, Edge, Edge);
  addLine(A, C, 0, 1, Edge);
  addLine(A, C, (Edge - 1) * Edge, 1, Edge);
}

void independentLoops(const double *A, double *C, long N) {
  for (int Part = 0; Part < NumIndependentLoops; ++Part) {
#pragma omp target teams distribute parallel for nowait
    for (long I = Part * N; I < (Part + 1) * N; ++I)
      C[I] = A[I] * (Part + 2);
  }
#pragma omp taskwait
}
