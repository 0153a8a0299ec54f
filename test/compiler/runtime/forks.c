// The regions of a generic kernel, and the variables that they share.
//
// REQUIRES: toolchain, cpu
// RUN: %{final-ir} %{general} %s > %t.ll
// DEFINE: %{check} = FileCheck %s --input-file=%t.ll --check-prefix
// RUN: %{check}=KERNEL && %{check}=REGION && %{check}=WORKERS
// RUN: %{check}=OPEN && %{check}=ORPHAN && %{check}=LARGE

// Where all code is known, nothing is on the stack, and the region has a number
// in place of an address.
//
// KERNEL-LABEL: define {{.*}}_closed_l{{[0-9]+}}(
// KERNEL-NOT:   {{alloca|@__backhaul_thread_state}}
// KERNEL:       store ptr inttoptr {{.*}} @__backhaul_fork_request
// KERNEL-NOT:   @__backhaul_thread_state
// KERNEL:       {{^}}}
//
// The scalar comes by value, and the array by name.
//
// REGION-LABEL: define {{.*}}_closed_l{{.*}}_region(
// REGION-NOT:   {{alloca|@__backhaul_thread_state}}
// REGION-NOT:   load i32, ptr %
// REGION:       @__backhaul_team_variable
// REGION-NOT:   {{load i32, ptr %|@__backhaul_thread_state}}
// REGION:       {{^}}}
//
// WORKERS:      define {{.*}} @__backhaul_serve_regions{{[0-9]+}}(
// WORKERS-NOT:  {{call void %|^}}}
// WORKERS:      call {{.*}}_closed_l{{.*}}_region(
void closed(int *Data) {
#pragma omp target is_device_ptr(Data)
  {
    int Scalar = Data[0], Array[64];
#pragma omp parallel for
    for (int I = 0; I < 64; ++I)
      Array[I] = I * Scalar;
    Data[0] = Array[Data[1]];
  }
}

void unknown(int *);

// OPEN-LABEL: define {{.*}}_open_l{{[0-9]+}}(
// OPEN:       store {{.*}} @__backhaul_thread_state
// OPEN:       store ptr @{{.*}}_open_l{{.*}}_region, {{.*}} @__backhaul_fork_request
// OPEN-LABEL: define {{.*}}_open_l{{.*}}_region(
// OPEN:       load {{.*}} @__backhaul_thread_state
// OPEN:       call void @unknown({{.*}} @__backhaul_team_variable
void open(void) {
#pragma omp target
  {
    int Shared = 0;
#pragma omp parallel
    unknown(&Shared);
  }
}

// LARGE-LABEL: define {{.*}}_large_l{{[0-9]+}}(
// LARGE:       call {{.*}} @__backhaul_heap_allocate{{.*}}(i64 {{.*}}65536
// LARGE:       call {{.*}} @__backhaul_heap_release
void large(char *Data) {
#pragma omp target is_device_ptr(Data)
  {
    char Array[65536];
#pragma omp parallel for
    for (int I = 0; I < 65536; ++I)
      Array[I] = Data[I];
    Data[0] = Array[Data[1] & 127];
  }
}

// Any thread may call this function. Its variable leaves the stack only in one
// that may fork.
//
// ORPHAN-LABEL: define {{.*}} @orphan(
// ORPHAN-DAG:   alloca
// ORPHAN-DAG:   call {{.*}} @__backhaul_heap_allocate
// ORPHAN-DAG:   store ptr @orphan{{.*}}_region, {{.*}} @__backhaul_fork_request
// ORPHAN:       {{^}}}
#pragma omp begin declare target
int orphan(void) {
  int Count = 0;
#pragma omp parallel
  __atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED);
  return Count;
}
#pragma omp end declare target
