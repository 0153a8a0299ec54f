! Arrays that have descriptors: allocatables, pointers and dummy arguments,
! whole and in sections.
!
! Flang 22 takes firstprivate on `target` only with this option.
! RUN: %flang -mmlir --enable-delayed-privatization-staging %s -o %t
! RUN: %t
!
! LLVM's runtime gives the same results, but cannot chain regions.
! RUN: %if stock22 && toolchain && cpu %{ \
! RUN:   %flang -mmlir --enable-delayed-privatization-staging \
! RUN:     -mllvm -backhaul-optimize-kernels=false -c %s -o %t.o && \
! RUN:   %flang %t.o -o %t.unchained && %on-stock22 %t.unchained %}

#define EXPECT(condition) call expect(condition, __LINE__)

program arrays
  use omp_lib
  implicit none

  call runs_on_device
  call allocatables
  call unallocated
  call reallocation
  call pointers
  call sections
  call arguments
  call data_constructs
  call private_copies

contains
  include 'Inputs/expect.inc'

  subroutine runs_on_device
    logical :: on_host
    integer :: unreturned
    unreturned = 1
    !$omp target map(from: on_host) map(to: unreturned)
    on_host = omp_is_initial_device()
    unreturned = 2
    !$omp end target
    EXPECT(.not. on_host .and. unreturned == 1)
  end subroutine

  ! The bounds travel with the data, and the host keeps its own address.
  subroutine allocatables
    integer, allocatable :: grid(:, :), scalar
    integer :: i, j, total
    allocate(grid(-1:2, 5:7), source=1)
    allocate(scalar, source=100)
    total = 0
    !$omp target teams distribute parallel do collapse(2) reduction(+: total) &
    !$omp   map(tofrom: grid) map(to: scalar)
    do j = lbound(grid, 2), ubound(grid, 2)
      do i = lbound(grid, 1), ubound(grid, 1)
        total = total + grid(i, j)
        grid(i, j) = scalar * j + i
      end do
    end do
    EXPECT(total == 12)
    EXPECT(grid(-1, 5) == 499 .and. grid(2, 7) == 702)
    EXPECT(.not. is_present(grid(-1, 5)))

    ! Without a clause.
    !$omp target
    grid(0, 6) = size(grid)
    !$omp end target
    EXPECT(grid(0, 6) == 12)
    deallocate(grid, scalar)
  end subroutine

  subroutine unallocated
    integer, allocatable :: nothing(:), empty(:)
    logical :: states(2)
    allocate(empty(0))
    !$omp target map(tofrom: nothing) map(from: states)
    states(1) = allocated(nothing)
    !$omp end target
    !$omp target map(tofrom: empty, states)
    states(2) = size(empty) == 0
    !$omp end target
    EXPECT(.not. states(1) .and. states(2))
    EXPECT(.not. allocated(nothing) .and. allocated(empty))
  end subroutine

  subroutine reallocation
    integer, allocatable :: values(:)
    integer :: length, last
    do length = 10, 30, 10
      allocate(values(length), source=length)
      !$omp target enter data map(to: values)
      !$omp target map(from: last)
      last = values(size(values)) + size(values)
      !$omp end target
      !$omp target exit data map(delete: values)
      EXPECT(last == 2 * length)
      EXPECT(.not. is_present(values(1)))
      deallocate(values)
    end do
  end subroutine

  subroutine pointers
    integer, target :: first(4), second(8)
    integer, pointer :: view(:), element
    first = 1
    second = 2
    view(0:) => first
    element => second(8)
    !$omp target map(tofrom: view, element)
    view(0) = view(3) + element
    element = size(view)
    !$omp end target
    EXPECT(all(first == [3, 1, 1, 1]) .and. second(8) == 4)
    EXPECT(associated(view, first) .and. associated(element, second(8)))

    ! Into the middle of storage that is present already.
    !$omp target data map(tofrom: second)
    view => second(3:6)
    !$omp target
    view(2) = 50
    !$omp end target
    EXPECT(second(4) == 2)
    !$omp end target data
    EXPECT(second(4) == 50)
  end subroutine

  subroutine sections
    integer, allocatable :: values(:), columns(:, :)
    integer :: fixed(10), i
    values = [(i, i = 1, 10)]
    fixed = 0
    allocate(columns(3, 4), source=0)
    !$omp target data map(to: values(4:6)) map(tofrom: fixed(7:8), columns(:, 2:3))
    EXPECT(is_present(values(4)) .and. is_present(values(6)))
    EXPECT(.not. (is_present(values(3)) .or. is_present(values(7))))
    EXPECT(is_present(columns(1, 2)) .and. .not. is_present(columns(3, 1)))
    !$omp target map(to: values(4:6)) map(tofrom: fixed(7:8), columns(:, 2:3))
    fixed(8) = values(4) * values(6)
    columns(3, 3) = values(5)
    !$omp end target
    !$omp end target data
    EXPECT(fixed(8) == 24 .and. sum(fixed) == 24)
    EXPECT(columns(3, 3) == 5 .and. sum(columns) == 5)
  end subroutine

  subroutine number(shaped)
    integer, intent(out) :: shaped(:)
    integer :: i
    !$omp target teams distribute parallel do map(from: shaped)
    do i = 1, size(shaped)
      shaped(i) = i
    end do
  end subroutine

  subroutine add(explicit, length, extra)
    integer, intent(in) :: length
    integer, intent(inout) :: explicit(length)
    integer, intent(in) :: extra(:)
    !$omp target map(tofrom: explicit) map(to: extra)
    explicit(length) = explicit(length) + 10 * extra(size(extra))
    !$omp end target
  end subroutine

  ! Each call makes a new descriptor on the stack, for storage that stays mapped.
  subroutine arguments
    integer :: values(6)
    values = 0
    !$omp target data map(tofrom: values)
    call number(values(1:2))
    call number(values(3:6))
    call add(values, 2, values(4:5))
    call add(values(5:6), 2, values(1:1))
    EXPECT(all(values == 0))
    !$omp end target data
    EXPECT(all(values == [1, 32, 1, 2, 3, 14]))
  end subroutine

  subroutine data_constructs
    real, allocatable :: values(:)
    allocate(values(4), source=1.0)
    !$omp target enter data map(to: values)
    !$omp target enter data map(alloc: values)
    values = 2
    !$omp target update to(values(2:3))
    !$omp target
    values(4) = values(1) + 10 * values(2)
    !$omp end target
    !$omp target update from(values(4:4))
    EXPECT(all(values == [2, 2, 2, 21]))
    !$omp target exit data map(from: values)
    EXPECT(is_present(values(1)) .and. values(1) == 2)
    !$omp target exit data map(from: values)
    EXPECT(.not. is_present(values(1)))
    EXPECT(all(values == [1, 2, 2, 21]))
  end subroutine

  subroutine private_copies
    integer :: scalar, fixed(3), seen
    integer, allocatable :: dynamic(:)
    scalar = 1
    fixed = 20
    allocate(dynamic(2:3), source=300)
    !$omp target firstprivate(scalar, fixed, dynamic) map(from: seen)
    seen = scalar + fixed(3) + dynamic(3)
    scalar = 0
    fixed(3) = 0
    dynamic(3) = 0
    !$omp end target
    EXPECT(seen == 321)
    EXPECT(scalar == 1 .and. all(fixed == 20) .and. all(dynamic == 300))
  end subroutine
end program
