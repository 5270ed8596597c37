! Fits sin(x1) + x1 x2 / 2, saves the model and loads it. It prints a prediction and its gradient.
program fit
  use, intrinsic :: iso_c_binding, only: dp => c_double
  use semgp
  implicit none
  integer, parameter :: rows = 17*17
  real(dp) :: table(2*rows, 3), value(1), gradient(2, 1), low, high, code
  real(dp), parameter :: row(1, 2) = reshape([0.5_dp, 1.0_dp], [1, 2])
  type(semgp_settings) :: settings
  type(semgp_model) :: model
  character(200) :: path, message
  integer :: i, stat

  call get_command_argument(1, path)
  table = 0
  do i = 0, rows - 1
    table(2*i + 1, 1:2) = [i/17, mod(i, 17)]*0.25_dp - 2
    table(2*i + 1, 3) = sin(table(2*i + 1, 1)) + product(table(2*i + 1, 1:2))/2
  end do

  call settings%create("boosted")
  call settings%set("generations", "200")
  call settings%set("random_state", "1")
  call model%fit(settings, table(::2, 1:2), table(::2, 3))  ! a section of x is read where it lies
  call model%save(path)
  call model%load(path)
  call model%predict(row, value)
  call model%predict_gradient(row, gradient)
  print "(3es26.17)", value, gradient

  call model%training_range(2, low, high)
  if (abs(high - low - 4) > 1e-9) error stop "the range is wrong"
  call model%predict(table, value, stat, message)
  if (stat == 0 .or. index(message, "a column for each input") == 0) error stop "three columns were taken"

  ! The second column as text.
  table(:, 2) = merge(0, 1, table(:, 2) > 0)
  call settings%add_column("angle", semgp_number)
  call settings%add_column("side", semgp_text, ["upper", "lower"])
  call settings%set("quantile", "0.9")
  call model%fit(settings, table(:, 1:2), table(:, 3))
  call model%level_code(2, "lower", code)
  if (nint(code) /= 1 .or. index(model%warnings(), "quantile has no effect") /= 1) error stop "text"
  call model%free()
  call settings%free()
end program
