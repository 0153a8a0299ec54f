! Output and stop statements in GPU code run on the host, in the host's formats
! and in order with its own output.
!
! REQUIRES: gpu
! UNSUPPORTED: by-clang22
! RUN: %flang %s -o %t
! RUN: %t items > %t.out && FileCheck --check-prefix=ITEMS --match-full-lines %s < %t.out
! RUN: %t threads | sort -n | uniq > %t.out && seq -f '%%g x y' 300 | diff - %t.out
! RUN: (%t stop; echo "status $?") 2>&1 | FileCheck --check-prefix=PLAIN %s
! RUN: (%t error; echo "status $?") 2>&1 | FileCheck --check-prefix=ERROR %s

program statements
  implicit none
  character(8) :: which
  call get_command_argument(1, which)
  select case (which)
  case ('items')
    call items
  case ('threads')
    call threads
  case default
    call stops(which == 'error')
  end select

contains
  subroutine items
    integer :: matrix(2, 3), i, unit, status, back(2)
    character(5) :: word
    real(8) :: long(2000)
    matrix = reshape([1, 2, 3, 4, 5, 6], [2, 3])
    word = 'hello'
    long = [(i, i = 1, 2000)]
    open (newunit=unit, status='scratch', form='unformatted')

    ! ITEMS:      before
    ! ITEMS-NEXT: 1 2 3 4 1.5 2.5 (1.,2.) (3.,4.) T hello
    ! ITEMS-NEXT: 1,2,3,4,5,6
    ! ITEMS-NEXT: 6,4,2,el
    ! ITEMS-NEXT: 2.50 F
    ! ITEMS-NEXT: one line
    ! ITEMS-NEXT: after 1 2 2001000. T
    print '(a)', 'before'
    !$omp target map(to: word) map(from: status)
    print *, 1_1, 2_2, 3, 4_8, 1.5, 2.5d0, (1., 2.), (3d0, 4d0), .true., word
    print '(*(i0, :, ","))', matrix
    print '(3(i0, ","), a)', matrix(2, 3:1:-1), matrix(:0, 1), word(2:3)
    print '(f4.2, l2)', 2.5, matrix(1, 1) > 1
    write (*, '(a)', advance='no') 'one'
    write (*, '(a)') ' line'
    flush (6)
    write (unit) (matrix(i, 1), i = 1, 2), long
    write (unit, '(i0)', iostat=status) 1
    !$omp end target
    long = 0
    rewind (unit)
    read (unit) back, long
    print *, 'after', back, sum(long), status /= 0
  end subroutine

  ! The lines of different threads do not mix.
  subroutine threads
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, 300
      print '(i0, 2a)', i, ' x', ' y'
    end do
  end subroutine

  ! PLAIN-DAG: last words
  ! PLAIN-DAG: Fortran STOP: code 7
  ! PLAIN-NOT: {{STOP|went on}}
  ! PLAIN:     status 7
  ! ERROR-DAG: last words
  ! ERROR-DAG: Fortran ERROR STOP: out of range
  ! ERROR-NOT: {{STOP|went on}}
  ! ERROR:     status 1
  subroutine stops(is_error)
    logical, intent(in) :: is_error
    integer :: i
    print '(a)', 'last words'
    !$omp target teams distribute parallel do
    do i = 1, 1000
      if (i > 500 .and. is_error) error stop 'out of range'
      if (i > 500) stop 7
    end do
    print '(a)', 'went on'
  end subroutine
end program
