//===- Weights.cpp - A callee in a file of its own ------------------------===//

#pragma omp begin declare target
void computeWeights(double X, double *Weights) {
  for (int K = 0; K < 4; ++K)
    Weights[K] = X * (K + 1);
}
#pragma omp end declare target
