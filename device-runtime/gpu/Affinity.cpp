//===- Affinity.cpp - Describing where a thread runs ----------------------===//

#include "device-runtime/gpu/State.h"

namespace backhaul::device {

namespace {

/// Counts all characters, and stores those that fit.
struct AffinityTextTy {
  void add(char Character, uint32_t Count = 1) {
    for (; Count; --Count, ++Length)
      if (Length + 1 < Capacity)
        Buffer[Length] = Character;
  }

  char *Buffer;
  size_t Capacity;
  size_t Length;
};

struct AffinityFieldTy {
  char Letter;
  char Name[16];
};

} // namespace

static constexpr char DefaultAffinityFormat[] =
    "team %t of %T, thread %n of %N";
static constexpr AffinityFieldTy AffinityFields[] = {
    {'t', "team_num"},   {'T', "num_teams"},   {'L', "nesting_level"},
    {'n', "thread_num"}, {'N', "num_threads"}, {'a', "ancestor_tnum"}};

/// Reads a field's letter or its name in braces, and returns the letter.
static char readField(const char *&Format) {
  if (*Format != '{')
    return *Format ? *Format++ : 0;
  const char *Name = ++Format;
  while (*Format && *Format++ != '}') {
  }
  for (const AffinityFieldTy &Field : AffinityFields) {
    uint32_t Index = 0;
    while (Field.Name[Index] && Field.Name[Index] == Name[Index])
      ++Index;
    if (!Field.Name[Index] && Name[Index] == '}')
      return Field.Letter;
  }
  return 0;
}

/// Writes a field backwards, so that it ends before \p End. Returns its start.
static const char *formatField(char Letter, char *End) {
  const TaskTy &Task = currentTask();
  uint32_t Value = 0;
  switch (Letter) {
  case '%':
    return "%";
  case 't':
    Value = hardware::blockId();
    break;
  case 'T':
    Value = hardware::gridSize();
    break;
  case 'L':
    Value = Task.Level;
    break;
  case 'n':
    Value = Task.Team.Rank;
    break;
  case 'N':
    Value = Task.Team.Size;
    break;
  case 'a':
    if (!Task.Parent)
      return "-1";
    Value = Task.Parent->Team.Rank;
    break;
  default:
    return "undefined";
  }
  do
    *--End = '0' + Value % 10;
  while (Value /= 10);
  return End;
}

/// <omp.h> gives the affinity routines these names.
BACKHAUL_OUTLINED_ENTRY size_t ompc_capture_affinity(char *Buffer,
                                                     size_t Capacity,
                                                     const char *Format) {
  AffinityTextTy Text = {Buffer, Buffer ? Capacity : 0, 0};
  if (!Format || !*Format)
    Format = DefaultAffinityFormat;
  auto Accept = [&](char Wanted) { return *Format == Wanted && ++Format; };
  while (*Format) {
    if (!Accept('%')) {
      Text.add(*Format++);
      continue;
    }
    char Fill = Accept('0') ? '0' : ' ';
    bool IsRightAligned = Accept('.');
    uint32_t Width = 0;
    while (*Format >= '0' && *Format <= '9')
      Width = 10 * Width + (*Format++ - '0');
    char Digits[12] = {};
    const char *Value = formatField(readField(Format), &Digits[11]);
    for (const char *Next = Value; *Next && Width; ++Next)
      --Width;
    Text.add(Fill, IsRightAligned ? Width : 0);
    while (*Value)
      Text.add(*Value++);
    Text.add(' ', IsRightAligned ? 0 : Width);
  }
  if (Text.Capacity)
    Buffer[min(Text.Length, Capacity - 1)] = 0;
  return Text.Length;
}

BACKHAUL_OUTLINED_ENTRY void ompc_display_affinity(const char *Format) {
  char Line[256];
  ompc_capture_affinity(Line, sizeof(Line), Format);
  hardware::print("", Line);
}

} // namespace backhaul::device
