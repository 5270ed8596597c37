! One fit over MPI, of y = x^2. Rank r has the rows from x = r to r + 1.
program ranks
  use, intrinsic :: iso_c_binding, only: dp => c_double
  use mpi
  use semgp
  use semgp_mpi
  implicit none
  real(dp) :: x(100, 1), value(1)
  type(semgp_settings) :: settings
  type(semgp_model) :: model
  integer :: i, rank, status

  call mpi_init(status)
  call mpi_comm_rank(mpi_comm_world, rank, status)
  x(:, 1) = rank + [(i/100.0_dp, i=0, 99)]
  call settings%create("boosted")
  call settings%set("n_jobs", "1")
  call semgp_set_comm(settings, mpi_comm_world)
  call model%fit(settings, x, x(:, 1)**2)
  call model%predict(reshape([1.5_dp], [1, 1]), value)
  call model%free()
  call settings%free()
  call mpi_finalize(status)
  if (abs(value(1) - 2.25_dp) > 0.1_dp) error stop 1
end program
