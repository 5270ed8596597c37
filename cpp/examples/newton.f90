! Each cell of a mesh knows its energy e and density rho, and needs its temperature t. Newton's
! method solves energy(t, rho) = e on a surrogate, inside the solver's own parallel loop.
program newton
  use, intrinsic :: iso_c_binding, only: dp => c_double
  use semgp
  implicit none
  integer, parameter :: rows = 400, cells = 10000
  real(dp) :: x(rows, 2), state(2), slopes(2), truth, miss, worst
  type(semgp_settings) :: settings
  type(semgp_model) :: model
  integer :: i

  do i = 0, rows - 1
    x(i + 1, :) = 1 + [i/20, mod(i, 20)]/19.0_dp
  end do
  call settings%create("slim")
  call settings%set("max_nodes", "40")
  call settings%set("generations", "111")
  call settings%set("random_state", "1")
  call model%fit(settings, x, energy(x(:, 1), x(:, 2)))

  worst = 0
  !$omp parallel private(state, slopes, truth, miss) reduction(max:worst)
  block
    type(semgp_predictor) :: surrogate
    integer :: cell, step
    call surrogate%create(model, with_gradient=.true.)
    !$omp do
    do cell = 1, cells
      truth = 1.5_dp + 0.45_dp*sin(1.0_dp*cell)
      state = [1.5_dp, 1.5_dp + 0.45_dp*cos(3.0_dp*cell)]
      do step = 1, 6
        call surrogate%row_and_gradient(state, miss, slopes)
        miss = miss - energy(truth, state(2))
        state(1) = state(1) - miss/slopes(1)
      end do
      if (.not. abs(miss) < 1e-9_dp) error stop "Newton's method did not converge"
      worst = max(worst, abs(state(1) - truth))
    end do
    call surrogate%free()
  end block
  !$omp end parallel

  print "(a, es9.2)", "the largest error in t is", worst
  call model%free()
  call settings%free()
  if (worst > 0.01_dp) error stop 1

contains

  elemental real(dp) function energy(t, rho)
    real(dp), intent(in) :: t, rho
    energy = 1.5_dp*t + 0.1_dp*t**4/rho
  end function

end program
