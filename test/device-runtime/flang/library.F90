! Flang's runtime library on the GPU: intrinsic functions, assignments and
! allocation. Each procedure runs on the host and in a kernel, and the two must
! agree. Without optimisation flang calls the library for more of them.
!
! REQUIRES: gpu
! UNSUPPORTED: by-clang22
! RUN: %flang -O0 -Wl,--register-budget=off,--ptxas-arg=-O0 %s -o %t.0
! RUN: %t.0
! RUN: %flang %s -o %t
! RUN: %t

module cases
  implicit none
  integer, parameter :: room = 120
  type pair
    integer(1) :: tag
    real :: values(2)
  end type
  type defaults
    real(8) :: weights(2) = [0.5, 1.5]
    character(2) :: name = 'xy'
    integer, pointer :: link(:) => null()
  end type
  type nest
    integer :: unset
    type(defaults) :: parts(2)
  end type

contains
#define MATH(x, y) \
    [exp(x), log(y), log10(y), sin(x), cos(x), tan(x), asin(x / 9), acos(x / 9), atan(x), \
     atan2(x, y), sinh(x), cosh(x), tanh(x), asinh(x), acosh(1 + y), atanh(x / 9), erf(x), \
     erfc(x), erfc_scaled(y), gamma(y), log_gamma(y), hypot(x, y), sqrt(y), bessel_j0(x), \
     bessel_j1(x), bessel_jn(n, x), bessel_y0(y), bessel_y1(y), bessel_yn(n, y), y**x, 2**x, \
     10**x, x**n, x**(-n), x**3, x**int(n, 8), mod(1e6 * x, y), modulo(x, y), modulo(x, -y), \
     sign(y, x), anint(x), aint(x), scale(x, n), fraction(x), spacing(x) / epsilon(x), \
     rrspacing(x), set_exponent(x, n), (nearest(x, y) - x) / epsilon(x), x * exponent(x), \
     y * nint(x), y * nint(x, 8), y * floor(x), y * ceiling(x), y * n**n]

  subroutine mathematics(n, r)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: r(room)
    real(8) :: x, y
    real :: p, q
    x = 1.37d0 * n - 5.1d0
    y = 0.61d0 * n
    p = real(n - 4) * 1.25 + 0.125
    q = 0.75 * n
    r(1:54) = MATH(x, y)
    r(61:114) = MATH(p, q)
  end subroutine

  subroutine complex_numbers(n, r)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: r(room)
    complex(8) :: z, w(8)
    z = cmplx(0.7d0 * n - 3, 2 - 0.45d0 * n, 8)
    w = [n / z, exp(z), log(z), sqrt(z), sin(z), cos(z), tan(z), tanh(z)]
    r(:17) = [real(w), aimag(w), abs(z)]
  end subroutine

  subroutine whole_arrays(n, r)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: r(room)
    real(8) :: m(3, 4), v(4)
    integer :: k(n), i
    character(8) :: word
    do i = 1, n
      k(i) = mod(7 * i, 5) - 1
    end do
    do i = 1, 12
      m(1 + mod(i, 3), 1 + mod(i, 4)) = mod(i * n, 11) - 4
    end do
    v = m(2, :)
    r(1:9) = [sum(k), product(k, k /= 0), maxval(k), minval(k, k > 0), maxval(k(:0)), &
              count(k > 0), maxloc(k, 1), minloc(k, 1, back=.true.), dot_product(k, k)]
    r(10:15) = [sum(m), maxval(m(:, ::2)), minval(m, m > 0), norm2(m), product(v), &
                dot_product(v, m(1, :))]
    r(16:19) = [maxloc(m), minloc(m, m > 0)]
    r(20:21) = merge(1, 0, [any(k > 2), all(m < 6)])
    r(22:24) = matmul(m, v)
    r(25:28) = matmul(m(:, 1), m)
    r(29:37) = [matmul(m, transpose(m))]
    word = 'abcab'
    word(n:n) = 'z'
    r(38:42) = [index(word, 'ab'), index(word, 'ab', .true.), len(trim(word)), &
                merge(1, 0, word < 'abcaz'), merge(1, 0, word(:2) == 'ab ')]
  end subroutine

  subroutine copy(to, from)
    !$omp declare target
    real(8), pointer, intent(in) :: to(:, :), from(:, :)
    to = from
  end subroutine

  subroutine negate(values, n)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: values(n)
    values = -values
  end subroutine

  subroutine assignments(n, r)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: r(room)
    real(8), target :: m(5, 5)
    real(8), pointer :: to(:, :), from(:, :)
    type(pair) :: pairs(4)
    character(3) :: short(2)
    character(5) :: long(2)
    integer :: i
    r(:40) = [(i * n, i = 1, 40)]
    r(2:10) = r(1:9)
    r(11:19) = r(12:20)
    r(30:21:-1) = r(21:30)
    r(39:33:-2) = r(37:31:-2)
    r(41:40 + n) = r(n)
    do i = 1, 5
      m(:, i) = r(i:i + 4)
    end do
    to => m(2:, 2:)
    from => m(:4, :4)
    call copy(to, from)
    call negate(m(n / 2 + 1, :), 5)
    where (m > 2 * n) m = m + 1
    r(51:75) = [m]
    pairs = pair(1, [2, n])
    pairs(2)%values = [n, 3]
    pairs(2:) = pairs(:3)
    r(76:79) = pairs%values(1) + pairs%tag
    short = ['abc', 'def']
    long = short
    short = long(2)(2:)
    r(80:83) = iachar([long(1)(3:3), long(2)(5:5), short(1)(1:1), short(2)(3:3)])
  end subroutine

  subroutine allocation(n, r)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: r(room)
    real(8), allocatable :: a(:), b(:, :)
    real(8), pointer :: p(:), q(:)
    character(:), allocatable :: text
    type(nest) :: local(2)
    type(nest), allocatable :: made(:)
    integer :: status(4)
    allocate (a(-1:n), stat=status(1))
    allocate (a(3), stat=status(2))
    a = n
    r(1:3) = [sum(a), real([lbound(a), ubound(a)], 8)]
    a = [a, 1d0]
    a = a(2:)
    r(4:5) = [sum(a), real(size(a), 8)]
    allocate (b(2, n), source=3d0)
    allocate (p(n))
    p = b(2, :)
    q => p(::2)
    r(6:8) = [sum(q), merge(1d0, 0d0, [associated(q, p), associated(q, p(::2))])]
    deallocate (p)
    deallocate (b, stat=status(3))
    deallocate (b, stat=status(4))
    r(9:12) = status
    text = 'ab'
    text = text // 'cd'
    r(13:14) = [len(text), iachar(text(3:3))]
    allocate (made(n))
    r(15:18) = [local(2)%parts(2)%weights, made(n)%parts(1)%weights]
    r(19:20) = [iachar(made(1)%parts(2)%name(2:)), merge(1, 0, associated(local(1)%parts(1)%link))]
    allocate (local(2)%parts(1)%link(n), source=n)
    r(21) = sum(local(2)%parts(1)%link)
    deallocate (local(2)%parts(1)%link)
  end subroutine

  subroutine run_all(n, r)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(out) :: r(room, 5)
    r = 0
    call mathematics(n, r(:, 1))
    call whole_arrays(n, r(:, 2))
    call assignments(n, r(:, 3))
    call allocation(n, r(:, 4))
    call complex_numbers(n, r(:, 5))
  end subroutine
end module

program library
  use cases
  implicit none
  real(8) :: got(room, 5, 8), wanted(room, 5), tolerance
  integer :: n, i, j
  logical :: differs = .false.

  !$omp target teams distribute parallel do
  do n = 1, 8
    call run_all(n, got(:, :, n))
  end do

  do n = 1, 8
    call run_all(n, wanted)
    do j = 1, 5
      do i = 1, room
        ! The second half of the mathematical functions have single precision.
        tolerance = merge(1d-5, 1d-9, j == 1 .and. i > 60) * max(1d0, abs(wanted(i, j)))
        if (abs(got(i, j, n) - wanted(i, j)) <= tolerance) cycle
        print *, 'result', i, 'of procedure', j, 'for', n, 'is', got(i, j, n), 'not', wanted(i, j)
        differs = .true.
      end do
    end do
  end do
  if (differs) error stop
end program
