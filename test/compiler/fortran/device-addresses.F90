! use_device_addr gives the device address of every kind of array, as a library
! such as cuBLAS needs it. Flang alone would read device memory on the host.
!
! UNSUPPORTED: by-clang22
! RUN: %flang %s -o %t
! RUN: %t
! RUN: %flang %s -O0 -o %t.O0
! RUN: %t.O0

#define EXPECT(condition) call expect(condition, __LINE__)

module cases
  use, intrinsic :: iso_c_binding
  use omp_lib
  implicit none
  integer, allocatable, target :: global(:, :)

contains
  include '../../device-runtime/flang/Inputs/expect.inc'

  type(c_ptr) function on_device(element)
    integer, target, intent(in) :: element
    on_device = omp_get_mapped_ptr(c_loc(element), omp_get_default_device())
  end function

  !> Takes its array as a library would, and writes to it on the device.
  subroutine fill(elements, count, wanted)
    integer, intent(in) :: count
    integer, target :: elements(count)
    type(c_ptr), intent(in) :: wanted
    integer, target :: sevens(count)
    sevens = 7
    EXPECT(c_associated(c_loc(elements), wanted))
    EXPECT(0 == omp_target_memcpy(c_loc(elements), c_loc(sevens), 4_8 * count, \
      0_8, 0_8, omp_get_default_device(), omp_get_initial_device()))
  end subroutine

  subroutine allocatables()
    integer, allocatable, target :: local(:)
    integer, pointer :: scalar
    type(c_ptr) :: wanted(3)
    allocate (global(0:2, 4), local(-5:4), scalar, source=0)
    !$omp target data map(global, local, scalar)
    wanted = [on_device(global(0, 1)), on_device(local(-5)), on_device(scalar)]
    !$omp target data use_device_addr(global, local, scalar)
    EXPECT(all(lbound(global) == [0, 1]) .and. ubound(local, 1) == 4)
    call fill(global, 12, wanted(1))
    call fill(local, 10, wanted(2))
    EXPECT(c_associated(c_loc(scalar), wanted(3)))
    !$omp end target data
    EXPECT(all(global == 0) .and. all(local == 0))
    !$omp end target data
    EXPECT(all(global == 7) .and. all(local == 7))
    deallocate (scalar)
  end subroutine

  subroutine assumed_shape(shaped, maybe)
    integer, target :: shaped(:, :)
    integer, optional, target :: maybe(:)
    type(c_ptr) :: wanted
    logical :: was_present
    wanted = on_device(shaped(1, 2))
    was_present = present(maybe)
    !$omp target data use_device_addr(shaped, maybe)
    EXPECT(present(maybe) .eqv. was_present)
    EXPECT(c_associated(c_loc(shaped(1, 2)), wanted))
    !$omp end target data
  end subroutine

  subroutine arguments()
    integer, target :: grid(3, 4), row(2)
    !$omp target data map(alloc: grid, row)
    call assumed_shape(grid)
    call assumed_shape(grid(2:3, 1:4:2), row)
    !$omp end target data
  end subroutine

  subroutine mapped_here(shaped)
    integer :: shaped(:)
    integer, allocatable :: part(:)
    allocate (part(100), source=0)
    shaped = 0
    !$omp target data map(shaped, part(41:60)) use_device_addr(shaped, part)
    !$omp target has_device_addr(shaped, part)
    shaped(2) = 1
    part(50) = 2
    !$omp end target
    !$omp end target data
    EXPECT(sum(shaped) == 1 .and. shaped(2) == 1 .and. sum(part) == 2 .and. part(50) == 2)
  end subroutine

  subroutine on_host(is_offloaded, device)
    logical, intent(in) :: is_offloaded
    integer, intent(in) :: device
    type(c_ptr) :: wanted
    wanted = c_loc(global)
    !$omp target data map(global)
    !$omp target data use_device_addr(global) if(is_offloaded) device(device)
    EXPECT(c_associated(c_loc(global), wanted))
    !$omp end target data
    !$omp end target data
  end subroutine
end module

program device_addresses
  use cases
  integer :: values(3)
  call allocatables()
  call arguments()
  call mapped_here(values)
  call on_host(.false., omp_get_default_device())
  call on_host(.true., omp_get_initial_device())
end program
