# Builds two of the examples with pkg-config:
#
#   PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make word-count OFFLOAD=--offload-arch=sm_90
#   PKG_CONFIG_PATH=PREFIX/lib/pkgconfig make work-queue

OFFLOAD = -fopenmp-targets=x86_64-pc-linux-gnu
CUDA_ARCH = sm_90

word-count: ../word-count.c
	clang-19 -O2 -fopenmp $(OFFLOAD) $< -o $@ \
	  $(shell pkg-config --cflags --libs backhaul-openmp)

work-queue: ../work-queue.cu
	nvcc -O2 -std=c++17 -arch=$(CUDA_ARCH) $< -o $@ \
	  $(shell pkg-config --cflags --libs backhaul)
