//===- bare.c - The calls that workloads.c makes, in bare CUDA ------------===//
//
// Linked in place of liboffload, this gives each workload's lower bound. Each
// function is one driver call on the first GPU, with no checks, locks or pools.
//
//===----------------------------------------------------------------------===//

#include <stdbool.h>

#include <cuda.h>
#include <offload/OffloadAPI.h>

// NOLINTBEGIN(performance-no-int-to-ptr)

/// The stream for calls that name no queue.
static CUstream OwnStream;

static ol_result_t convert(CUresult Result) {
  static ol_error_struct_t Failure = {OL_ERRC_UNKNOWN, NULL};
  if (Result == CUDA_SUCCESS)
    return OL_SUCCESS;
  cuGetErrorString(Result, &Failure.Details);
  return &Failure;
}

static CUstream choose(ol_queue_handle_t Queue) {
  return Queue ? (CUstream)Queue : OwnStream;
}

static ol_result_t finish(ol_queue_handle_t Queue, CUresult Result) {
  return convert(Queue || Result ? Result : cuStreamSynchronize(OwnStream));
}

ol_result_t olInit(void) {
  CUcontext Context = NULL;
  CUresult Result = cuInit(0);
  Result = Result ? Result : cuDevicePrimaryCtxRetain(&Context, 0);
  Result = Result ? Result : cuCtxSetCurrent(Context);
  return convert(Result ? Result
                        : cuStreamCreate(&OwnStream, CU_STREAM_NON_BLOCKING));
}

/// A device's handle points to its type.
ol_result_t olIterateDevices(ol_device_iterate_cb_t Callback, void *UserData) {
  static ol_device_type_t Types[] = {OL_DEVICE_TYPE_GPU, OL_DEVICE_TYPE_HOST};
  if (Callback((ol_device_handle_t)&Types[0], UserData))
    Callback((ol_device_handle_t)&Types[1], UserData);
  return OL_SUCCESS;
}

ol_result_t olGetDeviceInfo(ol_device_handle_t Device, ol_device_info_t Name,
                            size_t Size, void *Value) {
  if (Name != OL_DEVICE_INFO_TYPE || Size != sizeof(ol_device_type_t))
    return convert(CUDA_ERROR_NOT_SUPPORTED);
  *(ol_device_type_t *)Value = *(ol_device_type_t *)Device;
  return OL_SUCCESS;
}

ol_result_t olCreateProgram(ol_device_handle_t, const void *Image, size_t,
                            ol_program_handle_t *Program) {
  return convert(cuModuleLoadData((CUmodule *)Program, Image));
}

ol_result_t olGetSymbol(ol_program_handle_t Program, const char *Name,
                        ol_symbol_kind_t, ol_symbol_handle_t *Kernel) {
  return convert(
      cuModuleGetFunction((CUfunction *)Kernel, (CUmodule)Program, Name));
}

ol_result_t olLaunchKernel(ol_queue_handle_t Queue, ol_device_handle_t,
                           ol_symbol_handle_t Kernel, const void *Arguments,
                           size_t Size,
                           const ol_kernel_launch_size_args_t *Sizes) {
  void *Extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, (void *)Arguments,
                   CU_LAUNCH_PARAM_BUFFER_SIZE, &Size, CU_LAUNCH_PARAM_END};
  ol_dimensions_t Grid = Sizes->NumGroups, Block = Sizes->GroupSize;
  return finish(Queue,
                cuLaunchKernel((CUfunction)Kernel, Grid.x, Grid.y, Grid.z,
                               Block.x, Block.y, Block.z, 0, choose(Queue),
                               NULL, Size ? Extra : NULL));
}

ol_result_t olMemAlloc(ol_device_handle_t, ol_alloc_type_t Type, size_t Size,
                       void **Memory) {
  return convert(Type == OL_ALLOC_TYPE_HOST
                     ? cuMemAllocHost(Memory, Size)
                     : cuMemAlloc((CUdeviceptr *)Memory, Size));
}

ol_result_t olMemFree(void *Memory) {
  CUmemorytype Type = CU_MEMORYTYPE_DEVICE;
  cuPointerGetAttribute(&Type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                        (CUdeviceptr)Memory);
  return convert(Type == CU_MEMORYTYPE_HOST ? cuMemFreeHost(Memory)
                                            : cuMemFree((CUdeviceptr)Memory));
}

ol_result_t olMemcpy(ol_queue_handle_t Queue, void *To, ol_device_handle_t,
                     const void *From, ol_device_handle_t, size_t Size) {
  return finish(Queue, cuMemcpyAsync((CUdeviceptr)To, (CUdeviceptr)From, Size,
                                     choose(Queue)));
}

ol_result_t olCreateQueue(ol_device_handle_t, ol_queue_handle_t *Queue) {
  return convert(cuStreamCreate((CUstream *)Queue, CU_STREAM_NON_BLOCKING));
}

ol_result_t olSyncQueue(ol_queue_handle_t Queue) {
  return convert(cuStreamSynchronize((CUstream)Queue));
}

ol_result_t olCreateEvent(ol_queue_handle_t Queue, ol_event_handle_t *Event) {
  CUresult Result = cuEventCreate((CUevent *)Event, CU_EVENT_DISABLE_TIMING);
  return convert(Result ? Result
                        : cuEventRecord((CUevent)*Event, (CUstream)Queue));
}

ol_result_t olSyncEvent(ol_event_handle_t Event) {
  return convert(cuEventSynchronize((CUevent)Event));
}

ol_result_t olWaitEvents(ol_queue_handle_t Queue, ol_event_handle_t *Events,
                         size_t Count) {
  CUresult Result = CUDA_SUCCESS;
  for (size_t I = 0; I < Count && !Result; ++I)
    Result = cuStreamWaitEvent((CUstream)Queue, (CUevent)Events[I], 0);
  return convert(Result);
}

ol_result_t olDestroyEvent(ol_event_handle_t Event) {
  return convert(cuEventDestroy((CUevent)Event));
}

// NOLINTEND(performance-no-int-to-ptr)
