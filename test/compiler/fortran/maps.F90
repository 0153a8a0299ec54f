! Flang alone would map the wrong elements of these sections, crash on these absent
! arguments, and map only the first character of these texts.
!
! UNSUPPORTED: by-clang22
! RUN: %flang %s -o %t
! RUN: %t

#define EXPECT(condition) call expect(condition, __LINE__)

module cases
  implicit none
  type holder
    integer, pointer :: values(:, :, :)
  end type
  integer, allocatable :: global(:, :, :)

contains
  include '../../device-runtime/flang/Inputs/expect.inc'

  ! Each region marks the elements that it maps, and the host marks the same ones
  ! in `wanted`.
  subroutine sections(i, j)
    integer, intent(in) :: i, j
    integer, target :: flat(5, 7, 9)
    integer :: wanted(5, 7, 9)
    integer, allocatable :: grid(:, :, :), matrix(:, :)
    type(holder) :: parts
    allocate (grid(0:4, 2:8, 9), global(5, 7, 9), matrix(3, 4), source=0)
    flat = 0
    parts%values => flat
    !$omp target map(grid(1:2, i + 1, j), global(2:3, i, j), parts%values(2:3, i, j))
    grid(1:2, i + 1, j) = 1
    global(2:3, i, j) = 1
    parts%values(2:3, i, j) = 1
    !$omp end target
    !$omp target map(grid(3, 5, 8), global(4, 4, 8), parts%values(4, 4, 8), matrix(2, j)) nowait
    grid(3, 5, 8) = 2
    global(4, 4, 8) = 2
    parts%values(4, 4, 8) = 2
    matrix(2, j) = 2
    !$omp end target
    !$omp taskwait
    wanted = 0
    wanted(2:3, i, j) = 1
    wanted(4, 4, 8) = 2
    EXPECT(all(grid == wanted) .and. all(global == wanted) .and. all(flat == wanted))
    EXPECT(matrix(2, j) == 2 .and. sum(matrix) == 2)

    !$omp target data map(to: flat)
    !$omp target
    flat = 3
    !$omp end target
    call fetch(flat, i, j)
    !$omp end target data
    wanted(:, i, j) = 3
    wanted(:, i, 6) = 3
    EXPECT(all(flat == wanted))
  end subroutine

  subroutine fetch(shaped, i, j)
    integer, intent(inout) :: shaped(:, :, :)
    integer, intent(in) :: i, j
    !$omp target update from(shaped(:, i, j))
    !$omp target update from(shaped(:, i, 6))
  end subroutine

  integer function add_present(is_offloaded, shaped, dynamic, fixed, scalar) result(total)
    logical, intent(in) :: is_offloaded
    integer, optional :: shaped(:), fixed(2), scalar
    integer, optional, allocatable :: dynamic(:)
    total = 0
    !$omp target data map(to: shaped, fixed)
    !$omp target map(to: dynamic, fixed, scalar) map(total) if(is_offloaded)
    if (present(shaped)) total = total + shaped(2)
    if (present(dynamic)) total = total + dynamic(2)
    if (present(fixed)) total = total + fixed(2)
    if (present(scalar)) total = total + scalar
    !$omp end target
    !$omp end target data
  end function

  integer function second_or_zero(values) result(found)
    integer, optional, pointer, intent(in) :: values(:)
    found = 0
    !$omp target map(to: values) map(found)
    if (present(values)) found = values(2)
    !$omp end target
  end function

  subroutine optional_pointer()
    integer, target :: values(2)
    values = [5, 6]
    EXPECT(second_or_zero(values) == 6 .and. second_or_zero() == 0)
  end subroutine

  subroutine optional_arguments(is_offloaded)
    logical, intent(in) :: is_offloaded
    integer, allocatable :: tens(:)
    integer :: ones(2), hundreds(2), thousand
    ones = 1
    tens = [10, 10]
    hundreds = 100
    thousand = 1000
    EXPECT(add_present(is_offloaded, ones, tens, hundreds, thousand) == 1111)
    EXPECT(add_present(is_offloaded) == 0)
    EXPECT(add_present(is_offloaded, ones, fixed=hundreds) == 101)
    EXPECT(add_present(is_offloaded, dynamic=tens, scalar=thousand) == 1010)
  end subroutine

  subroutine deferred_lengths()
    type labelled
      character(:), allocatable :: label
    end type
    type(labelled) :: item
    character(:), allocatable :: text
    character(:, kind=4), allocatable :: wide
    text = 'a long text'
    wide = 4_'wide'
    item%label = 'label'
    !$omp target map(text, wide, item%label)
    text(3:6) = item%label(2:5)
    wide(4:4) = wide(2:2)
    item%label(5:5) = text(11:11)
    !$omp end target
    EXPECT(text == 'a abel text' .and. wide == 4_'widi' .and. item%label == 'labet')
  end subroutine

  subroutine copy_word(words)
    character(*), intent(inout) :: words(:)
    !$omp target map(words(2:3))
    words(3) = words(2)
    !$omp end target
  end subroutine

  subroutine arrays_of_texts()
    character(:), allocatable :: words(:)
    words = ['first', 'other', 'third', 'final']
    !$omp target data map(to: words)
    !$omp target
    words(:) = words(4)
    !$omp end target
    !$omp target update from(words(2:2))
    !$omp end target data
    EXPECT(all(words == ['first', 'final', 'third', 'final']))
    call copy_word(words)
    EXPECT(all(words == ['first', 'final', 'final', 'final']))
  end subroutine
end module

program maps
  use cases
  call sections(2, 3)
  call optional_arguments(.true.)
  call optional_arguments(.false.)
  call optional_pointer()
  call deferred_lengths()
  call arrays_of_texts()
end program
