!===- backhaul.f90 - Host procedures for running kernels -------------------===!
!
! <backhaul.h> for Fortran, with the same names and rules. backhaul-flang finds
! and links this module by itself. The functions give zero on success; otherwise
! they have printed the reason.
!
!===------------------------------------------------------------------------===!

module backhaul
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: backhaul_function_t, backhaul_host_function_t, backhaul_by_value_t
  public :: backhaul_register, backhaul_unregister, backhaul_synchronize
  public :: backhaul_call, backhaul_post

  ! The BACKHAUL_PROTOCOL_VERSION that these declarations follow.
  integer(c_int), parameter :: protocol_version = 1

  ! A registered procedure. Map it to the device that it was registered for.
  type, bind(C) :: backhaul_function_t
    private
    type(c_ptr) :: window, control
    integer(c_int64_t) :: id
  end type

  abstract interface
    ! Gets a host copy of the caller's payload. It may run on several threads at
    ! once, and must not wait for the device.
    subroutine backhaul_host_function_t(payload, size, context) bind(C)
      import
      type(c_ptr), value :: payload
      integer(c_size_t), value :: size
      type(c_ptr), value :: context
    end subroutine

    ! Only the procedures at the end of this file need this.
    subroutine backhaul_by_value_t(function, payload, size) bind(C)
      import
      type(backhaul_function_t), value :: function
      type(*) :: payload(*)
      integer(c_size_t), value :: size
    end subroutine
  end interface

  interface
    integer(c_int) function backhaul_register_versioned( &
        version, device, function, context, result) bind(C)
      import
      integer(c_int), value :: version, device
      type(c_funptr), value :: function
      type(c_ptr), value :: context
      type(backhaul_function_t), intent(out) :: result
    end function

    ! Finishes the procedure's posts first. No running kernel may use it.
    integer(c_int) function backhaul_unregister(function) bind(C)
      import
      type(backhaul_function_t), value :: function
    end function

    ! Waits for a CUDA stream, and then for the posts of the kernels that have
    ! ended. A target region does so by itself.
    integer(c_int) function backhaul_synchronize(function, cuda_stream) bind(C)
      import
      type(backhaul_function_t), value :: function
      type(c_ptr), value :: cuda_stream
    end function

    ! In a target region: runs the procedure on a copy of the payload, a scalar
    ! or an array of `size` bytes, and copies that back. Flang cannot pass a
    ! structure by value on a GPU, so these two have entry points of their own.
    subroutine backhaul_call(function, payload, size) &
        bind(C, name='__backhaul_fortran_call')
      import
      !$omp declare target
      type(backhaul_function_t), intent(in) :: function
      type(*), intent(inout) :: payload(*)
      integer(c_size_t), value :: size
    end subroutine

    ! Returns once the payload is on its way. Posts run in no particular order.
    subroutine backhaul_post(function, payload, size) &
        bind(C, name='__backhaul_fortran_post')
      import
      !$omp declare target
      type(backhaul_function_t), intent(in) :: function
      type(*), intent(in) :: payload(*)
      integer(c_size_t), value :: size
    end subroutine
  end interface

contains

  ! `device` is an OpenMP device number. `function` gets `context` in each call.
  integer(c_int) function backhaul_register(device, function, context, result)
    integer(c_int), intent(in) :: device
    procedure(backhaul_host_function_t) :: function
    type(c_ptr), intent(in) :: context
    type(backhaul_function_t), intent(out) :: result

    backhaul_register = backhaul_register_versioned( &
      protocol_version, device, c_funloc(function), context, result)
  end function

end module

! A target region that runs on the host calls these two, which pass the structure
! on to the routines of <backhaul.h>. On a device, the client does that.

subroutine backhaul_call_on_host(function, payload, size) &
    bind(C, name='__backhaul_fortran_call')
  use, intrinsic :: iso_c_binding
  use backhaul, only: backhaul_function_t, backhaul_by_value_t
  implicit none
  type(backhaul_function_t), intent(in) :: function
  type(*), intent(inout) :: payload(*)
  integer(c_size_t), value :: size
  procedure(backhaul_by_value_t), bind(C, name='backhaul_call') :: in_c

  call in_c(function, payload, size)
end subroutine

subroutine backhaul_post_on_host(function, payload, size) &
    bind(C, name='__backhaul_fortran_post')
  use, intrinsic :: iso_c_binding
  use backhaul, only: backhaul_function_t, backhaul_by_value_t
  implicit none
  type(backhaul_function_t), intent(in) :: function
  type(*), intent(in) :: payload(*)
  integer(c_size_t), value :: size
  procedure(backhaul_by_value_t), bind(C, name='backhaul_post') :: in_c

  call in_c(function, payload, size)
end subroutine
