// An OMPT tool that prints one line for each event, with names in place of
// addresses, and aborts at arguments that do not fit together.
//
// TOOL_CALLBACKS picks the `emi` callbacks, the `plain` ones, or `both`, of
// which the runtime must prefer the first. The lines are the same for each.
// TOOL_ON_STOCK excuses a fault of LLVM's own runtime.

#ifndef BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_TOOL_H
#define BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_TOOL_H

#include "DeviceEvents.h"
#include "Names.h"

#include <omp-tools.h>
#include <pthread.h>

static bool UsesEMI;
static ompt_get_task_info_t GetTaskInfo;

/// Serialises callbacks, which helper threads make for nowait constructs.
static pthread_mutex_t ToolMutex = PTHREAD_MUTEX_INITIALIZER;
#define LOCKED(Statement)                                                      \
  do {                                                                         \
    pthread_mutex_lock(&ToolMutex);                                            \
    Statement;                                                                 \
    pthread_mutex_unlock(&ToolMutex);                                          \
  } while (0)

/// The construct that has begun and not ended. Scenarios run one at a time.
static struct {
  ompt_id_t Id;
  ompt_target_t Kind;
  int Device;
  ompt_data_t *Task;
  ompt_data_t *TargetTask;
  const void *Code;
} Construct;

typedef struct {
  ompt_target_data_op_t Kind;
  void *Source;
  int SourceDevice;
  void *Destination;
  int DestinationDevice;
  size_t Size;
  const void *Code;
} Operation;

/// With EMI, the operation or submission that has begun and not ended.
static ompt_id_t OpenId;
static Operation OpenOperation;

/// With EMI the tool makes the identifiers; without, the runtime does.
static ompt_id_t LastId;

static void expectNewId(ompt_id_t Id) {
  static ompt_id_t Seen[1024];
  static int NumSeen;
  EXPECT(Id != 0 && NumSeen < COUNT_OF(Seen));
  for (int I = 0; I < NumSeen; ++I)
    EXPECT(Seen[I] != Id);
  Seen[NumSeen++] = Id;
}

/// A runtime may interleave the operations on different objects as it likes.
/// So their lines are held, in the order of the objects' names.
static struct {
  const char *Object;
  char Text[192];
} Held[32];
static int NumHeld;

static char *holdLine(const char *Object) {
  EXPECT(NumHeld < COUNT_OF(Held));
  int I = NumHeld++;
  for (; I > 0 && strcmp(Held[I - 1].Object, Object) > 0; --I)
    Held[I] = Held[I - 1];
  Held[I].Object = Object;
  return Held[I].Text;
}

static void printHeldLines(void) {
  for (int I = 0; I < NumHeld; ++I)
    puts(Held[I].Text);
  NumHeld = 0;
}

static const char *nameOfConstruct(ompt_target_t Kind) {
  switch (Kind) {
  case ompt_target:
    return "target";
  case ompt_target_enter_data:
    return "enter data";
  case ompt_target_exit_data:
    return "exit data";
  case ompt_target_update:
    return "update";
  default:
    return "other";
  }
}

static ompt_data_t *currentTask(void) {
  ompt_data_t *Task = NULL;
  GetTaskInfo(0, NULL, &Task, NULL, NULL, NULL);
  return Task;
}

static void beginConstruct(ompt_id_t Id, ompt_target_t Kind, int Device,
                           ompt_data_t *Task, ompt_data_t *TargetTask,
                           const void *Code) {
  EXPECT_EQ(Construct.Kind, 0);
  useDevice(Device);
  EXPECT(Task == currentTask());
  Construct = (__typeof__(Construct)){Id, Kind, Device, Task, TargetTask, Code};
  printf("%s on %s in %s {\n", nameOfConstruct(Kind), nameOfDevice(Device),
         nameOfCode(Code));
}

static void endConstruct(ompt_id_t Id, ompt_target_t Kind, int Device,
                         ompt_data_t *Task, ompt_data_t *TargetTask,
                         const void *Code) {
  EXPECT_EQ(OpenId, 0);
  EXPECT_EQ(Id, Construct.Id);
  EXPECT_EQ(Kind, Construct.Kind);
  EXPECT_EQ(Device, Construct.Device);
  EXPECT(Task == Construct.Task && TargetTask == Construct.TargetTask);
  EXPECT(Code == Construct.Code);
  memset(&Construct, 0, sizeof Construct);
  printHeldLines();
  puts("}");
}

static void onTarget(ompt_target_t Kind, ompt_scope_endpoint_t Endpoint,
                     int Device, ompt_data_t *Task, ompt_id_t Id,
                     const void *Code) {
  EXPECT(!UsesEMI);
  if (Endpoint == ompt_scope_end)
    LOCKED(endConstruct(Id, Kind, Device, Task, NULL, Code));
  else if (Kind == ompt_target_enter_data && getenv("TOOL_ON_STOCK"))
    LOCKED(beginConstruct(Id, Kind, Device, Task, NULL, Code)); // Id is 0.
  else
    LOCKED(expectNewId(Id); beginConstruct(Id, Kind, Device, Task, NULL, Code));
}

static void onTargetEMI(ompt_target_t Kind, ompt_scope_endpoint_t Endpoint,
                        int Device, ompt_data_t *Task, ompt_data_t *TargetTask,
                        ompt_data_t *Target, const void *Code) {
  if (Endpoint == ompt_scope_end)
    LOCKED(endConstruct(Target->value, Kind, Device, Task, TargetTask, Code));
  else
    LOCKED(Target->value = ++LastId;
           beginConstruct(LastId, Kind, Device, Task, TargetTask, Code));
}

static const char *nameOfOperation(ompt_target_data_op_t Kind) {
  switch (Kind) {
  case ompt_target_data_alloc:
    return "alloc";
  case ompt_target_data_transfer_to_device:
    return "to";
  case ompt_target_data_transfer_from_device:
    return "from";
  case ompt_target_data_delete:
    return "delete";
  case ompt_target_data_associate:
    return "associate";
  case ompt_target_data_disassociate:
    return "disassociate";
  default:
    return "other";
  }
}

static void reportOperation(ompt_id_t TargetId, const Operation *Op) {
  EXPECT_EQ(TargetId, Construct.Id);
  useDevice(Op->SourceDevice);
  useDevice(Op->DestinationDevice);
  Place From = nameOfPlace(Op->Source, Op->SourceDevice, Op->Destination);
  Place To;
  if (Op->Kind == ompt_target_data_alloc) {
    // Without EMI, the callback may come before the address is known.
    EXPECT(Op->Destination || !UsesEMI);
    To.Object =
        addBlock(Op->Source, Op->Destination, Op->DestinationDevice, Op->Size);
    strcpy(To.Text, nameOfDevice(Op->DestinationDevice));
  } else {
    To = nameOfPlace(Op->Destination, Op->DestinationDevice, Op->Source);
  }
  if (Op->Kind == ompt_target_data_delete)
    removeBlock(Op->Source, Op->SourceDevice);

  bool IsOwnCode = Op->Code != Construct.Code || !Construct.Kind;
  snprintf(holdLine(Op->SourceDevice == HostDevice ? To.Object : From.Object),
           sizeof Held[0].Text, "%s %zu %s -> %s%s%s",
           nameOfOperation(Op->Kind), Op->Size, From.Text, To.Text,
           IsOwnCode ? " in " : "", IsOwnCode ? nameOfCode(Op->Code) : "");
  if (!Construct.Kind)
    printHeldLines();
}

static void onDataOp(ompt_id_t TargetId, ompt_id_t Id,
                     ompt_target_data_op_t Kind, void *Source, int SourceDevice,
                     void *Destination, int DestinationDevice, size_t Size,
                     const void *Code) {
  EXPECT(!UsesEMI);
  const Operation Op = {
      Kind, Source, SourceDevice, Destination, DestinationDevice, Size, Code};
  LOCKED(expectNewId(Id); reportOperation(TargetId, &Op));
}

/// Pairs the two EMI callbacks of an event. Returns true for the second.
static bool isEnd(ompt_scope_endpoint_t Endpoint, ompt_id_t *Id) {
  if (Endpoint == ompt_scope_begin) {
    EXPECT_EQ(OpenId, 0);
    *Id = OpenId = ++LastId;
    return false;
  }
  EXPECT_EQ(Endpoint, ompt_scope_end);
  EXPECT(OpenId != 0 && *Id == OpenId);
  OpenId = 0;
  return true;
}

static void expectSameOperation(const Operation *Begin, const Operation *End) {
  EXPECT_EQ(End->Kind, Begin->Kind);
  EXPECT_EQ(End->SourceDevice, Begin->SourceDevice);
  EXPECT_EQ(End->DestinationDevice, Begin->DestinationDevice);
  EXPECT_EQ(End->Size, Begin->Size);
  EXPECT(End->Source == Begin->Source && End->Code == Begin->Code);
  EXPECT(Begin->Destination ==
         (End->Kind == ompt_target_data_alloc ? NULL : End->Destination));
}

static void onDataOpEMI(ompt_scope_endpoint_t Endpoint, ompt_data_t *TargetTask,
                        ompt_data_t *Target, ompt_id_t *Id,
                        ompt_target_data_op_t Kind, void *Source,
                        int SourceDevice, void *Destination,
                        int DestinationDevice, size_t Size, const void *Code) {
  const Operation Op = {
      Kind, Source, SourceDevice, Destination, DestinationDevice, Size, Code};
  pthread_mutex_lock(&ToolMutex);
  EXPECT(TargetTask == Construct.TargetTask);
  if (isEnd(Endpoint, Id)) {
    expectSameOperation(&OpenOperation, &Op);
    reportOperation(Target ? Target->value : 0, &Op);
  }
  OpenOperation = Op;
  pthread_mutex_unlock(&ToolMutex);
}

static void reportSubmission(ompt_id_t TargetId, unsigned NumTeams) {
  EXPECT(TargetId != 0 && TargetId == Construct.Id);
  printHeldLines();
  printf("submit %d\n", (int)NumTeams);
}

static void onSubmit(ompt_id_t TargetId, ompt_id_t Id, unsigned NumTeams) {
  EXPECT(!UsesEMI);
  LOCKED(expectNewId(Id); reportSubmission(TargetId, NumTeams));
}

static void onSubmitEMI(ompt_scope_endpoint_t Endpoint, ompt_data_t *Target,
                        ompt_id_t *Id, unsigned NumTeams) {
  LOCKED(if (isEnd(Endpoint, Id)) reportSubmission(Target->value, NumTeams));
}

static int initializeTool(ompt_function_lookup_t LookUp, int InitialDevice,
                          ompt_data_t *Data) {
  ompt_set_callback_t Set = (ompt_set_callback_t)LookUp("ompt_set_callback");
  GetTaskInfo = (ompt_get_task_info_t)LookUp("ompt_get_task_info");
#define SET(Event, Function)                                                   \
  EXPECT_EQ(Set(ompt_callback_##Event,                                         \
                (ompt_callback_t)(ompt_callback_##Event##_t){Function}),       \
            ompt_set_always)
  SET(device_initialize, onInitialize);
  SET(device_finalize, onFinalize);
  SET(device_load, onLoad);
  // libomp answers ompt_set_never for this one, but keeps the callback.
  Set(ompt_callback_device_unload, (ompt_callback_t)onUnload);

  const char *Callbacks = getenv("TOOL_CALLBACKS");
  EXPECT(Callbacks);
  UsesEMI = strcmp(Callbacks, "plain") != 0;
  if (UsesEMI) {
    SET(target_emi, onTargetEMI);
    SET(target_data_op_emi, onDataOpEMI);
    SET(target_submit_emi, onSubmitEMI);
  }
  if (strcmp(Callbacks, "emi") != 0) {
    SET(target, onTarget);
    SET(target_data_op, onDataOp);
    SET(target_submit, onSubmit);
  }
#undef SET
  return 1;
}

static void finalizeTool(ompt_data_t *Data) {
  expectDevicesFinalized();
  puts("tool finalized");
}

ompt_start_tool_result_t *ompt_start_tool(unsigned Version,
                                          const char *Runtime) {
  static ompt_start_tool_result_t Tool = {initializeTool, finalizeTool, {0}};
  return &Tool;
}

#endif // BACKHAUL_TEST_API_OPENMP_TOOLS_OMPT_TOOL_H
