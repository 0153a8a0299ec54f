! Loops and regions in the forms that flang emits for a GPU. Each result is
! compared with what the same statements give without OpenMP.
!
! UNSUPPORTED: by-clang22, double
! RUN: %flang -O0 %s -o %t.0
! RUN: %t.0
! RUN: %flang %s -o %t
! RUN: %t

#define EXPECT(condition) call expect(condition, __LINE__)

module orphans
  implicit none
contains
  subroutine add_in_region(row, amount)
    !$omp declare target
    integer, intent(inout) :: row(:)
    integer, intent(in) :: amount
    integer :: i, twice
    twice = 2 * amount
    !$omp parallel do
    do i = 1, size(row)
      row(i) = row(i) + twice
    end do
  end subroutine

  subroutine add_in_loop(row)
    !$omp declare target
    integer, intent(inout) :: row(:)
    integer :: i
    !$omp do
    do i = 1, size(row)
      row(i) = row(i) + i
    end do
  end subroutine

  subroutine set(variable, value)
    !$omp declare target
    integer, intent(out) :: variable
    integer, intent(in) :: value
    variable = value
  end subroutine

  subroutine count_step(steps)
    !$omp declare target
    integer, intent(inout) :: steps
    !$omp atomic
    steps = steps + 1
  end subroutine
end module

program constructs
  use omp_lib
  use orphans
  implicit none
  integer, parameter :: counts(*) = [0, 1, 31, 257, 1000]
  integer :: which

  do which = 1, size(counts)
    call each_iteration_once(counts(which))
    call last_values(counts(which))
  end do
  call collapsed(5, 7, 3)
  call collapsed(67, 9, 2)
  call collapsed(4, 0, 3)
  call nested(3, 50)
  call nested(200, 9)
  call sequential_code
  call loops_in_one_region
  call other_constructs
  call tasks_and_order
  call team_counter
  call inner_index

contains
  include 'Inputs/expect.inc'

  subroutine each_iteration_once(n)
    integer, intent(in) :: n
    integer :: visits(0:1001), i, threads
    integer(8) :: wide
    visits = 0
    threads = 37
    !$omp target teams distribute parallel do
    do i = 1, n
      visits(i) = visits(i) + 1
    end do
    !$omp target teams distribute parallel do simd num_teams(3) num_threads(threads)
    do wide = n, 1, -1
      visits(wide) = visits(wide) + 2
    end do
    !$omp target teams distribute
    do i = 1, n
      visits(i) = visits(i) + 4
    end do
    !$omp target teams loop
    do i = 1, n
      visits(i) = visits(i) + 8
    end do
    !$omp target parallel do
    do i = 2, 2 * n, 2
      visits(i / 2) = visits(i / 2) + 16
    end do
    !$omp target teams num_teams(4)
    !$omp distribute parallel do num_threads(1 + omp_get_team_num())
    do i = 1, n
      visits(i) = visits(i) + 32
    end do
    !$omp end target teams
    EXPECT(all(visits(1:n) == 63) .and. sum(visits) == 63 * n)
  end subroutine

  subroutine last_values(n)
    integer, intent(in) :: n
    integer :: i, first, second
    first = 0
    second = 0
    !$omp target teams map(first)
    !$omp distribute parallel do simd lastprivate(first)
    do i = 1, n
      first = 3 * i
    end do
    !$omp end target teams
    !$omp target parallel do lastprivate(second) map(second)
    do i = 1, n
      second = 5 * i
    end do
    EXPECT(first == 3 * n .and. second == 5 * n)
  end subroutine

  subroutine collapsed(n1, n2, n3)
    integer, intent(in) :: n1, n2, n3
    integer :: got(n1, n2, n3), wanted(n1, n2, n3), parts(3), i, j, k, l
    got = 0
    do concurrent (i = 1:n1, j = 1:n2, k = 1:n3)
      wanted(i, j, k) = i + 100 * j + 10000 * k
    end do
    !$omp target teams distribute parallel do collapse(3)
    do k = 1, n3
      do j = n2, 1, -1
        do i = 1, n1
          got(i, j, k) = got(i, j, k) + i + 100 * j + 10000 * k
        end do
      end do
    end do
    EXPECT(all(got == wanted))

    ! With a loop inside, the iterations are dealt out in tiles.
    !$omp target teams distribute parallel do collapse(3) private(parts)
    do k = 1, n3
      do j = 1, n2
        do i = 1, n1
          parts = [i, 100 * j, 10000 * k]
          do l = 1, 3
            got(i, j, k) = got(i, j, k) + parts(l)
          end do
        end do
      end do
    end do
    EXPECT(all(got == 2 * wanted))

    !$omp target teams distribute collapse(2)
    do k = 1, n3
      do j = 1, n2
        !$omp parallel do collapse(2)
        do i = 1, n1
          do l = 1, 2
            if (l == 2) got(i, j, k) = got(i, j, k) + i + 100 * j + 10000 * k
          end do
        end do
      end do
    end do
    EXPECT(all(got == 3 * wanted))
  end subroutine

  subroutine nested(rows, columns)
    integer, intent(in) :: rows, columns
    integer :: a(rows, columns), copy(200), i, j
    a = 0
    !$omp target teams distribute
    do j = 1, columns
      call add_in_region(a(:, j), j)
    end do
    EXPECT(all(a == spread([(2 * j, j = 1, columns)], 1, rows)))

    ! The threads of a team share its private array.
    !$omp target teams distribute private(copy)
    do j = 1, columns
      !$omp parallel do
      do i = 1, rows
        copy(i) = i + j
      end do
      !$omp parallel do
      do i = 1, rows
        a(i, j) = copy(rows + 1 - i)
      end do
    end do
    EXPECT(all([a] == [((rows + 1 - i + j, i = 1, rows), j = 1, columns)]))

    !$omp target teams distribute parallel do
    do j = 1, columns
      !$omp simd
      do i = 1, rows
        a(i, j) = a(i, j) + i
      end do
    end do
    EXPECT(all(a == spread([(rows + 1 + j, j = 1, columns)], 1, rows)))
  end subroutine

  ! Flang marks these kernels as ones whose threads all run every statement.
  subroutine sequential_code
    integer :: runs, seen(100), i, note
    runs = 0
    !$omp target map(runs)
    runs = runs + 1
    !$omp parallel do
    do i = 1, 100
      seen(i) = runs
    end do
    runs = runs + seen(100)
    !$omp end target
    EXPECT(runs == 2 .and. all(seen == 1))

    note = 0
    !$omp target
    !$omp parallel num_threads(4)
    !$omp single
    call set(note, 7)
    !$omp end single
    seen(1 + omp_get_thread_num()) = note
    !$omp end parallel
    !$omp end target
    EXPECT(all(seen(:4) == 7))
  end subroutine

  ! Flang emits no barrier between these loops.
  subroutine loops_in_one_region
    integer :: a(5000), b(5000), i
    a = 0
    !$omp target parallel
    call add_in_loop(a)
    !$omp do
    do i = 1, 5000
      b(i) = a(5001 - i)
    end do
    !$omp do
    do i = 1, 5000
      a(i) = b(5001 - i) + 1
    end do
    !$omp end target parallel
    EXPECT(all(a == [(i + 1, i = 1, 5000)]))
  end subroutine

  subroutine other_constructs
    integer :: threads, guarded, atomic, parts(2)
    real(8) :: real_sum
    guarded = 0
    atomic = 0
    real_sum = 0
    parts = 0
    !$omp target parallel num_threads(8) map(threads, guarded, atomic, real_sum)
    !$omp single
    threads = omp_get_num_threads()
    !$omp end single
    !$omp critical
    guarded = guarded + 1
    !$omp end critical
    !$omp atomic
    atomic = atomic + 2
    !$omp atomic
    real_sum = real_sum + 0.5d0
    !$omp sections
    !$omp section
    parts(1) = parts(1) + 1
    !$omp section
    parts(2) = parts(2) + 2
    !$omp end sections
    !$omp end target parallel
    EXPECT(all(parts == [1, 2]))
    EXPECT(guarded == threads .and. atomic == 2 * threads .and. 2 * real_sum == threads)
  end subroutine

  subroutine tasks_and_order
    integer :: a(40), order(40), i, done
    done = 0
    !$omp target parallel num_threads(5) map(done)
    !$omp single
    do i = 1, 40
      !$omp task firstprivate(i) shared(a)
      a(i) = i
      !$omp end task
    end do
    !$omp taskwait
    !$omp taskloop shared(a)
    do i = 1, 40
      a(i) = 2 * a(i)
    end do
    !$omp end single
    !$omp end target parallel
    EXPECT(all(a == [(2 * i, i = 1, 40)]))

    ! Without optimisation, the threads hand on the address of a temporary.
    !$omp target
    !$omp parallel workshare
    a = a(40:1:-1) + 1
    !$omp end parallel workshare
    !$omp end target
    EXPECT(all(a == [(2 * i + 1, i = 40, 1, -1)]))

    !$omp target parallel do ordered num_threads(7) map(done)
    do i = 1, 40
      !$omp ordered
      done = done + 1
      order(done) = i
      !$omp end ordered
    end do
    EXPECT(all(order == [(i, i = 1, 40)]))
  end subroutine

  ! The threads of a team share its counter, as they update it atomically.
  subroutine team_counter
    integer :: tickets(100), counter, ticket, i
    tickets = 0
    counter = 0
    !$omp target teams distribute parallel do num_teams(1) private(ticket)
    do i = 1, 100
      !$omp atomic capture
      counter = counter + 1
      ticket = counter
      !$omp end atomic
      tickets(ticket) = tickets(ticket) + 1
    end do
    EXPECT(all(tickets == 1))
  end subroutine

  ! Flang leaves the index of the inner loop shared.
  subroutine inner_index
    integer :: a(20, 300), steps(1), i, j
    a = 0
    steps = 0
    !$omp target teams loop
    do j = 1, 300
      do i = 1, 20
        call count_step(steps(1))
        a(i, j) = a(i, j) + i
      end do
    end do
    EXPECT(all(a == spread([(i, i = 1, 20)], 2, 300)) .and. steps(1) == size(a))
  end subroutine
end program
