program probe
  implicit none
  integer :: answer = 0
  !$omp target map(from: answer)
  answer = 42
  !$omp end target
  print '(a, i0)', 'answer: ', answer
end program
