! Derived types: whole, by component, nested, and with allocatable components.
! Module variables on the device.
!
! RUN: %flang %s -o %t
! RUN: %t

#define EXPECT(condition) call expect(condition, __LINE__)

module shapes
  implicit none
  type point
    integer :: x, y
  end type
  type field
    integer :: tag
    integer, allocatable :: values(:)
  end type
  type mesh
    type(point) :: origin
    type(field) :: inner
    type(field), allocatable :: outer
    integer, pointer :: weights(:)
  end type
  type managed
    integer, allocatable :: values(:)
  end type
  !$omp declare mapper(managed :: m) map(m%values)

  integer :: offset = 5
  !$omp declare target(offset)
  integer, allocatable :: table(:)
end module

program derived_types
  use shapes
  implicit none

  call plain
  call allocatable_component
  call nested
  call kept_on_device
  call array_of_types
  call with_mapper
  call module_variables

contains
  include 'Inputs/expect.inc'

  subroutine plain
    type(point) :: whole, part
    whole = point(1, 2)
    part = point(3, 4)
    !$omp target map(tofrom: whole) map(to: part%y)
    whole%x = whole%y * part%y
    part%y = 0
    !$omp end target
    EXPECT(whole%x == 8 .and. part%y == 4)
  end subroutine

  subroutine allocatable_component
    type(field) :: f
    f%tag = 7
    allocate(f%values(0:3), source=1)
    !$omp target map(tofrom: f%values(1:2)) map(to: f%tag)
    f%values(2) = f%values(1) + f%tag
    !$omp end target
    EXPECT(all(f%values == [1, 1, 8, 1]))

    ! Mapping the whole brings the component along.
    !$omp target map(tofrom: f)
    f%tag = f%values(2) + lbound(f%values, 1)
    f%values(0) = -1
    !$omp end target
    EXPECT(f%tag == 8 .and. f%values(0) == -1)
    EXPECT(.not. (is_present(f%tag) .or. is_present(f%values(0))))
    deallocate(f%values)
  end subroutine

  subroutine nested
    type(mesh) :: m
    integer, target :: weights(2)
    weights = [10, 100]
    m%origin = point(1, 2)
    m%weights => weights
    allocate(m%inner%values(2), source=3)
    allocate(m%outer)
    allocate(m%outer%values(3), source=4)
    !$omp target map(to: m%origin%y, m%weights, m%inner%values) &
    !$omp   map(tofrom: m%outer%values)
    m%outer%values(3) = m%origin%y + m%weights(1) * m%inner%values(2) &
      + m%weights(2) * m%outer%values(1)
    m%inner%values(1) = 0
    !$omp end target
    EXPECT(all(m%outer%values == [4, 4, 432]) .and. all(m%inner%values == 3))
    EXPECT(associated(m%weights, weights))
    EXPECT(.not. (is_present(m%outer%values(1)) .or. is_present(weights(1))))
  end subroutine

  ! Copies of the whole leave each side's descriptor as it is.
  subroutine kept_on_device
    type(field) :: f
    f%tag = 1
    allocate(f%values(2), source=5)
    !$omp target enter data map(to: f)
    !$omp target enter data map(to: f%values)
    f%tag = 2
    !$omp target update to(f%tag)
    !$omp target
    f%values(1) = f%values(2) * f%tag
    f%tag = 3
    !$omp end target
    EXPECT(f%tag == 2 .and. f%values(1) == 5)
    !$omp target update from(f)
    EXPECT(f%tag == 3)
    !$omp target exit data map(from: f%values)
    !$omp target exit data map(from: f)
    EXPECT(all(f%values == [10, 5]))
    EXPECT(.not. (is_present(f%tag) .or. is_present(f%values(1))))
  end subroutine

  subroutine array_of_types
    type(point), allocatable :: points(:)
    type(field) :: fields(3)
    points = [point(1, 2), point(3, 4), point(5, 6)]
    allocate(fields(2)%values(2), source=0)
    !$omp target map(tofrom: points(2:3), fields(2)%values)
    points(3)%x = points(2)%y
    fields(2)%values(2) = points(3)%y
    !$omp end target
    EXPECT(all(points%x == [1, 3, 4]) .and. all(fields(2)%values == [0, 6]))
  end subroutine

  subroutine with_mapper
    type(managed) :: m
    m%values = [1, 2]
    !$omp target map(tofrom: m)
    m%values(1) = 10 * m%values(2)
    !$omp end target
    EXPECT(all(m%values == [20, 2]))
    EXPECT(.not. is_present(m%values(1)))
  end subroutine

  subroutine module_variables
    table = [1, 2]
    offset = 6
    !$omp target map(tofrom: table)
    table(1) = offset
    !$omp end target
    !$omp target update to(offset)
    !$omp target map(tofrom: table)
    table(2) = offset
    !$omp end target
    EXPECT(all(table == [5, 6]))
  end subroutine
end program
