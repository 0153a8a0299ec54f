! Reductions of scalars and arrays, wherever flang puts the one across teams.
! All sums are exact, so their order does not matter.
!
! UNSUPPORTED: by-clang22, double
! RUN: %flang -O0 %s -o %t.0
! RUN: %t.0
! RUN: %flang %s -o %t
! RUN: %t

#define EXPECT(condition) call expect(condition, __LINE__)

program reductions
  implicit none
  integer, parameter :: counts(*) = [0, 1, 33, 5000]
  integer :: which

  do which = 1, size(counts)
    call scalars(counts(which))
    call arrays(counts(which))
    call placements(counts(which))
  end do
  call rows(5, 300)
  call rows(300, 5)

contains
  include 'Inputs/expect.inc'

  subroutine scalars(n)
    integer, intent(in) :: n
    integer :: i, least, bits
    integer(1) :: small
    real(8) :: total
    real :: most
    complex(8) :: wave
    logical :: has_all
    total = 1
    most = -1
    least = 9999
    bits = 0
    small = 0
    wave = 0
    has_all = .true.
    !$omp target teams distribute parallel do reduction(+: total, wave) reduction(max: most, small) &
    !$omp   reduction(min: least) reduction(ieor: bits) reduction(.and.: has_all)
    do i = 1, n
      total = total + i
      wave = wave + cmplx(1, i, 8)
      most = max(most, real(i))
      small = max(small, int(mod(i, 100), 1))
      least = min(least, i + 1)
      bits = ieor(bits, i)
      has_all = has_all .and. i /= 30
    end do
    EXPECT(total == 1 + n * (n + 1) / 2 .and. wave == cmplx(n, total - 1, 8))
    EXPECT(most == merge(n, -1, n > 0) .and. least == merge(2, 9999, n > 0))
    EXPECT(small == min(n, 99) .and. bits == iparity([(i, i = 1, n)]))
    EXPECT(has_all .eqv. n < 30)
  end subroutine

  subroutine arrays(n)
    integer, intent(in) :: n
    integer :: bins(0:6), i, count
    real(8) :: moments(2, 2)
    real, allocatable :: boxed
    bins = 1
    moments = 0
    count = 0
    boxed = 1
    !$omp target teams distribute parallel do reduction(+: bins, count, moments, boxed)
    do i = 1, n
      bins(mod(i, 7)) = bins(mod(i, 7)) + 1
      count = count + 1
      moments(2, 1) = moments(2, 1) + i
      boxed = boxed + 2
    end do
    EXPECT(all(bins == [(1 + (n + mod(7 - i, 7)) / 7, i = 0, 6)]))
    EXPECT(all([moments] == [0, n * (n + 1) / 2, 0, 0]))
    EXPECT(count == n .and. boxed == 1 + 2 * n)

    !$omp target teams distribute reduction(max: bins)
    do i = 1, n
      bins(3) = max(bins(3), 2 * i + 1)
    end do
    EXPECT(bins(3) == 2 * n + 1)
  end subroutine

  subroutine placements(n)
    integer, intent(in) :: n
    integer :: total, i, round, marks(5000)
    total = 0
    !$omp target teams distribute reduction(+: total)
    do i = 1, n
      total = total + 1
    end do
    EXPECT(total == n)

    !$omp target parallel do reduction(+: total) map(total)
    do i = 1, n
      total = total + 1
    end do
    EXPECT(total == 2 * n)

    ! Some threads of each block are not in the team.
    !$omp target teams num_teams(5) thread_limit(64) reduction(+: total)
    !$omp distribute parallel do reduction(+: total) num_threads(3 + mod(n, 2) * 40)
    do i = 1, n
      total = total + 1
    end do
    !$omp end target teams
    EXPECT(total == 3 * n)

    ! The kernel has a second region.
    !$omp target teams num_teams(5) reduction(+: total)
    !$omp distribute parallel do
    do i = 1, n
      marks(i) = i
    end do
    !$omp distribute parallel do reduction(+: total)
    do i = 1, n
      total = total + 1
    end do
    !$omp end target teams
    EXPECT(total == 4 * n)

    ! The reduction across teams runs once for each round.
    !$omp target teams num_teams(5) reduction(+: total)
    do round = 1, 3
      !$omp distribute parallel do reduction(+: total)
      do i = 1, n
        total = total + 1
      end do
    end do
    !$omp end target teams
    EXPECT(total == 7 * n)

    !$omp target teams num_teams(5) reduction(+: total)
    do round = 1, 3
      !$omp distribute
      do i = 1, n
        total = total + 1
      end do
    end do
    !$omp end target teams
    EXPECT(total == 10 * n)

    ! The threads of a team update its copy atomically.
    !$omp target teams num_teams(5) reduction(+: total)
    !$omp distribute parallel do
    do i = 1, n
      !$omp atomic
      total = total + 1
    end do
    !$omp end target teams
    EXPECT(total == 11 * n)
  end subroutine

  subroutine rows(m, n)
    integer, intent(in) :: m, n
    real(8) :: a(m, n), sums(n), own, total
    integer :: i, j
    a = reshape([(i, i = 1, m * n)], [m, n])
    total = 0
    !$omp target teams distribute private(own) reduction(+: total)
    do j = 1, n
      own = 0
      !$omp parallel do reduction(+: own)
      do i = 1, m
        own = own + a(i, j)
      end do
      sums(j) = own
      total = total + own
    end do
    EXPECT(all(sums == sum(a, 1)) .and. total == sum(a))

    !$omp target teams distribute parallel do private(own) reduction(+: total)
    do j = 1, n
      own = 0
      !$omp simd reduction(+: own)
      do i = 1, m
        own = own + a(i, j)
      end do
      sums(j) = -own
      total = total + own
    end do
    EXPECT(all(sums == -sum(a, 1)) .and. total == 2 * sum(a))
  end subroutine
end program
