! Needs all that the wrapper adds: the module and the runtimes.
program offload
  use backhaul
  use omp_lib
  implicit none
  logical :: on_host
  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  print '(2a)', 'ran on the ', merge('host  ', 'device', on_host)
end program
