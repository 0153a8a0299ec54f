! Teams, parallel regions and loops, which on the CPU device need Backhaul's own
! device runtime.
!
! UNSUPPORTED: gpu
! RUN: %flang %s -o %t
! RUN: %t

#define EXPECT(condition) call expect(condition, __LINE__)

program loops
  use omp_lib
  implicit none
  integer :: count

  ! No iterations, fewer than threads, and an uneven split.
  do count = 0, 10
    call each_iteration_once(count)
  end do
  call team_sizes

contains
  include 'Inputs/expect.inc'

  subroutine each_iteration_once(count)
    integer, intent(in) :: count
    integer :: visits(11), i, total
    integer(8) :: wide
    visits = 0
    total = 0
    !$omp target teams distribute parallel do num_threads(3) reduction(+: total)
    do i = 1, count
      visits(i) = visits(i) + 1
      total = total + i
    end do
    !$omp target teams distribute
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
end program
