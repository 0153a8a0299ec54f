// Runs a function on every thread of a team, in each way that a kernel can form
// a team. The constructs in the function bind to that team.

#ifndef BACKHAUL_TEST_DEVICE_RUNTIME_TEAMS_H
#define BACKHAUL_TEST_DEVICE_RUNTIME_TEAMS_H

#include "Checks.h"

#include <initializer_list>

/// Memory that the threads of one team share. It starts as zeros.
struct TeamData {
  int Cells[1024];
  int Counter;
  long Sum;
  omp_lock_t Lock;
  omp_nest_lock_t NestLock;
};

using TeamFunction = void(TeamData &);

/// Zeroed TeamData on the device.
class DeviceTeamData {
public:
  explicit DeviceTeamData(int Count)
      : Items(new TeamData[Count]()), Count(Count) {
#pragma omp target enter data map(to : Items[ : Count])
  }
  DeviceTeamData(const DeviceTeamData &) = delete;
  ~DeviceTeamData() {
#pragma omp target exit data map(delete : Items[ : Count])
    delete[] Items;
  }
  TeamData *get() const { return Items; }

private:
  TeamData *Items;
  int Count;
};

template <TeamFunction Body> void inSPMDKernel(int Teams, int Threads) {
  DeviceTeamData Owner(Teams);
  TeamData *Data = Owner.get();
#pragma omp target teams num_teams(Teams) thread_limit(Threads)
#pragma omp parallel
  Body(Data[omp_get_team_num()]);
}

template <TeamFunction Body> void inGenericKernel(int Teams, int Threads) {
  DeviceTeamData Owner(Teams);
  TeamData *Data = Owner.get();
#pragma omp target teams num_teams(Teams) thread_limit(Threads)
  {
    TeamData &Mine = Data[omp_get_team_num()];
#pragma omp parallel
    Body(Mine);
  }
}

/// Some threads of the block sit the region out, among them part of a warp.
template <TeamFunction Body> void inPartOfBlock(int Teams, int Threads) {
  DeviceTeamData Owner(Teams);
  TeamData *Data = Owner.get();
#pragma omp target teams num_teams(Teams) thread_limit(Threads + 50)
#pragma omp parallel num_threads(Threads)
  Body(Data[omp_get_team_num()]);
}

/// The team is the initial thread alone.
template <TeamFunction Body> void inSequentialPart() {
  DeviceTeamData Owner(1);
  TeamData *Data = Owner.get();
#pragma omp target
  Body(*Data);
}

/// Each thread of an outer region has a team of its own.
template <TeamFunction Body> void inNestedRegion(int Threads) {
  DeviceTeamData Owner(Threads);
  TeamData *Data = Owner.get();
#pragma omp target parallel num_threads(Threads)
  {
    TeamData &Mine = Data[omp_get_thread_num()];
#pragma omp parallel num_threads(2)
    Body(Mine);
  }
}

template <TeamFunction Body> void inEveryKindOfTeam() {
  for (int Threads : {1, 7, 64, 161}) {
    inSPMDKernel<Body>(3, Threads);
    inGenericKernel<Body>(3, Threads);
    inPartOfBlock<Body>(3, Threads);
  }
  inSequentialPart<Body>();
  inNestedRegion<Body>(35);
}

/// Defines a check whose body runs on each thread of every kind of team.
#define DEFINE_TEAM_CHECK(Name)                                                \
  static void Name##InTeam(TeamData &Team);                                    \
  DEFINE_CHECK(Name) { inEveryKindOfTeam<Name##InTeam>(); }                    \
  static void Name##InTeam(TeamData &Team)

#endif // BACKHAUL_TEST_DEVICE_RUNTIME_TEAMS_H
