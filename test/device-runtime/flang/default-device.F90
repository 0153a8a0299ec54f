! `target data` ends on the device where it began.
!
! RUN: %flang %s -o %t
! RUN: %t

#define EXPECT(condition) call expect(condition, __LINE__)

program default_device
  use omp_lib
  implicit none
  integer :: number

  number = 1
  !$omp target data map(tofrom: number)
  !$omp target map(tofrom: number)
  number = 2
  !$omp end target
  call omp_set_default_device(omp_get_initial_device())
  !$omp end target data
  call omp_set_default_device(0)
  EXPECT(number == 2 .and. .not. is_present(number))

contains
#include "Inputs/expect.inc"
end program
