! Teams, parallel regions and loops, which on the CPU device need Backhaul's own
! device runtime.
!
! REQUIRES: cpu
! RUN: %cc-22 -fno-sanitize=thread -c %S/Inputs/league.c -o %t.o
! RUN: %flang %s %t.o -o %t
! RUN: env KMP_TEAMS_THREAD_LIMIT=2 %t
! RUN: env OMP_NUM_TEAMS=3 OMP_TEAMS_THREAD_LIMIT=2 %t settings

#define EXPECT(condition) call expect(condition, __LINE__)

module helpers
  use omp_lib
  implicit none
  interface
    integer(c_int) function ask_two_teams() bind(C, name='askTwoTeams')
      use, intrinsic :: iso_c_binding, only: c_int
    end function
  end interface
contains
  integer function count_of_four_threads() result(count)
    !$omp declare target
    !$omp parallel num_threads(4)
    if (omp_get_thread_num() == 0) count = omp_get_num_threads()
    !$omp end parallel
  end function
end module

program loops
  use helpers
  implicit none
  integer :: count

  if (command_argument_count() > 0) then
    call league_without_clauses(teams=3, threads=2)
    stop
  end if

  ! No iterations, fewer than threads, and an uneven split.
  do count = 0, 10
    call each_iteration_once(count)
  end do
  call team_sizes
  call league(1)
  call league(5)
  call league(100)
  call thread_limits
  call league_without_clauses(teams=1, threads=4)
  call either_side(on_device=.false.)
  call either_side(on_device=.true.)
  call without_module
  EXPECT(ask_two_teams() == 22)

contains
  include 'Inputs/expect.inc'

  subroutine each_iteration_once(count)
    integer, intent(in) :: count
    integer :: visits(11), i, total
    integer(8) :: wide
    visits = 0
    total = 0
    !$omp target teams distribute parallel do num_teams(2) num_threads(3) reduction(+: total)
    do i = 1, count
      visits(i) = visits(i) + 1
      total = total + i
    end do
    !$omp target teams distribute num_teams(3)
    do wide = 1, count
      visits(wide) = visits(wide) + 10
    end do
    !$omp target parallel do num_threads(4)
    do wide = count, 1, -1
      visits(wide) = visits(wide) + 100
    end do
    EXPECT(all(visits(:count) == 111) .and. all(visits(count + 1:) == 0))
    EXPECT(total == count * (count + 1) / 2)
  end subroutine

  subroutine team_sizes
    integer :: sizes(2), owners(3), i
    logical :: never
    never = .false.
    !$omp target map(from: sizes, owners)
    !$omp parallel num_threads(3)
    !$omp single
    sizes(1) = omp_get_num_threads()
    !$omp end single
    !$omp do
    do i = 1, 3
      owners(i) = omp_get_thread_num()
    end do
    !$omp end parallel
    !$omp parallel if(never) num_threads(3)
    sizes(2) = omp_get_num_threads()
    !$omp end parallel
    !$omp end target
    EXPECT(all(sizes == [3, 1]) .and. all(owners == [0, 1, 2]))
  end subroutine

  subroutine league(teams)
    integer, intent(in) :: teams
    integer :: sizes(0:teams - 1), owners(2, teams), total, i, j
    sizes = 0
    total = 0
    !$omp target teams num_teams(teams) reduction(+: total)
    sizes(omp_get_team_num()) = omp_get_num_teams()
    total = total + 1
    !$omp end target teams
    EXPECT(all(sizes == teams) .and. total == teams)

    ! Every thread knows its team.
    !$omp target teams distribute parallel do collapse(2) num_teams(teams) num_threads(2)
    do j = 1, teams
      do i = 1, 2
        owners(i, j) = 2 * omp_get_team_num() + omp_get_thread_num()
      end do
    end do
    EXPECT(all([owners] == [(i, i = 0, 2 * teams - 1)]))
  end subroutine

  subroutine thread_limits
    integer :: sizes(6), limits(6), limit, i
    do limit = 3, 1, -1
      !$omp target teams distribute parallel do thread_limit(limit) num_threads(4)
      do i = 1, 6
        sizes(i) = omp_get_num_threads()
        limits(i) = omp_get_thread_limit()
      end do
      EXPECT(all(sizes == limit) .and. all(limits == limit))
    end do
    !$omp target thread_limit(2)
    sizes(1) = count_of_four_threads()
    !$omp end target
    EXPECT(sizes(1) == 2)
  end subroutine

  subroutine league_without_clauses(teams, threads)
    integer, intent(in) :: teams, threads
    integer :: sizes(2)
    !$omp target teams
    if (omp_get_team_num() == 0) then
      sizes(1) = omp_get_num_teams()
      sizes(2) = count_of_four_threads()
    end if
    !$omp end target teams
    EXPECT(all(sizes == [teams, threads]))
  end subroutine

  ! The condition applies both to `target` and to `parallel`.
  subroutine either_side(on_device)
    logical, intent(in) :: on_device
    integer :: sizes(7), i
    logical :: on_host(7)
    sizes = 0
    !$omp target teams distribute parallel do if(on_device) num_threads(2)
    do i = 1, 7
      sizes(i) = sizes(i) + omp_get_num_threads()
      on_host(i) = omp_is_initial_device()
    end do
    EXPECT(all(sizes == merge(2, 1, on_device)) .and. all(on_host .neqv. on_device))
  end subroutine

  subroutine without_module
    integer, external :: omp_get_team_num, omp_get_num_teams, omp_get_device_num
    logical, external :: omp_is_initial_device
    integer :: answers(0:1)
    answers = 0
    !$omp target teams num_teams(2)
    if (.not. omp_is_initial_device()) &
      answers(omp_get_team_num()) = 10 * omp_get_device_num() + omp_get_num_teams()
    !$omp end target teams
    EXPECT(all(answers == 10 * omp_get_default_device() + 2))
  end subroutine
end program
