! Checks for the host side of a test, to be included after `contains`. The line
! is the caller's __LINE__.

subroutine expect(condition, line)
  logical, intent(in) :: condition
  integer, intent(in) :: line
  if (condition) return
  print '(a, i0, a)', 'the check at line ', line, ' failed'
  error stop 2
end subroutine

logical function is_present(object)
  use, intrinsic :: iso_c_binding, only: c_loc
  use omp_lib
  type(*), target, intent(in) :: object
  is_present = omp_target_is_present(c_loc(object), omp_get_default_device()) /= 0
end function
