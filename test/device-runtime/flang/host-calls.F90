! A target region calls the host through the module `backhaul`.
!
! RUN: %flang %s -o %t
! RUN: %t

#define EXPECT(condition) call expect(condition, __LINE__)

module handlers
  use, intrinsic :: iso_c_binding
  use omp_lib
  implicit none
  type, bind(C) :: request
    integer(c_int) :: question, answer
    logical(c_bool) :: ran_on_host
  end type

contains
  subroutine square(payload, size, context) bind(C)
    type(c_ptr), value :: payload, context
    integer(c_size_t), value :: size
    type(request), pointer :: r
    call c_f_pointer(payload, r)
    if (size /= c_sizeof(r) .or. c_associated(context)) error stop 2
    r%answer = r%question**2
    r%ran_on_host = omp_is_initial_device()
  end subroutine

  subroutine accumulate(payload, size, context) bind(C)
    type(c_ptr), value :: payload, context
    integer(c_size_t), value :: size
    integer(c_int), pointer :: values(:), total
    call c_f_pointer(payload, values, [size / 4])
    call c_f_pointer(context, total)
    !$omp atomic
    total = total + sum(values)
  end subroutine
end module

program host_calls
  use backhaul
  use handlers
  implicit none

  call calls
  call posts

contains
  include 'Inputs/expect.inc'

  subroutine calls
    type(backhaul_function_t) :: function
    type(request) :: r
    integer :: i, total
    logical :: on_host
    EXPECT(backhaul_register(0, square, c_null_ptr, function) == 0)
    total = 0
    !$omp target map(to: function) map(tofrom: total) map(from: on_host)
    on_host = omp_is_initial_device()
    do i = 1, 4
      r%question = i
      call backhaul_call(function, r, c_sizeof(r))
      if (r%ran_on_host) total = total + r%answer
    end do
    !$omp end target
    EXPECT(total == 30 .and. .not. on_host)
    EXPECT(backhaul_unregister(function) == 0)
    EXPECT(backhaul_unregister(function) /= 0)
  end subroutine

  subroutine posts
    type(backhaul_function_t) :: function
    integer(c_int), target :: total
    integer(c_int) :: i, pair(2)
    total = 0
    EXPECT(backhaul_register(0, accumulate, c_loc(total), function) == 0)
    !$omp target map(to: function)
    !$omp parallel do private(pair)
    do i = 1, 100
      pair(1) = i
      pair(2) = 1
      call backhaul_post(function, pair, c_sizeof(pair))
    end do
    !$omp end target
    EXPECT(backhaul_synchronize(function, c_null_ptr) == 0)
    EXPECT(total == 5150)
    EXPECT(backhaul_unregister(function) == 0)
  end subroutine
end program
