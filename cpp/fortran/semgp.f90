! semgp for Fortran 2008, over the C interface in semgp.h.
!
! A table is x(rows, columns), or any section of one, and is not copied. Columns count from 1.
! Without `stat`, a failure prints its cause and stops the program. With it, `stat` is 0 or the C
! status, and `errmsg` gets the cause.
module semgp
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer, parameter, public :: semgp_number = 0, semgp_text = 1, semgp_date = 2

  type, public :: semgp_settings
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => create_settings, set, add_column, set_ranks, free => free_settings
  end type

  type, public :: semgp_model
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: fit, load, save => save_model, predict, predict_proba, predict_gradient
    procedure :: columns, classes, warnings, level_code, training_range, free => free_model
  end type

  ! For one row at a time, without allocating. Each thread needs its own.
  type, public :: semgp_predictor
    type(c_ptr) :: handle = c_null_ptr
    integer, private :: width = 0, gradient_size = 0
  contains
    procedure :: create => create_predictor, row, gradient, free => free_predictor
  end type

  type, bind(c) :: error_t
    character(kind=c_char) :: message(512)
  end type

  type :: view_t
    type(c_ptr) :: first = c_null_ptr
    integer(c_size_t) :: rows, columns
    integer(c_intptr_t) :: row_stride = 0, column_stride = 0
  end type

  integer(c_int), parameter :: invalid = 1

  abstract interface
    integer(c_int) function c_open(text, out, error) bind(c)
      import
      character(kind=c_char) :: text(*)
      type(c_ptr) :: out
      type(error_t) :: error
    end function
    integer(c_int) function c_batch(model, x, rows, row_stride, column_stride, threads, out, error) bind(c)
      import
      type(c_ptr), value :: model, x
      integer(c_size_t), value :: rows, threads
      integer(c_intptr_t), value :: row_stride, column_stride
      real(c_double) :: out(*)
      type(error_t) :: error
    end function
  end interface

  procedure(c_open), bind(c, name="semgp_settings_create") :: c_create_settings
  procedure(c_open), bind(c, name="semgp_model_load") :: c_load
  procedure(c_batch), bind(c, name="semgp_model_predict") :: c_predict
  procedure(c_batch), bind(c, name="semgp_model_predict_proba") :: c_predict_proba
  procedure(c_batch), bind(c, name="semgp_model_predict_gradient") :: c_predict_gradient

  ! These are spelt out, since gfortran 12 loses VALUE in direct calls through an abstract interface.
  interface
    integer(c_size_t) function c_columns(handle) bind(c, name="semgp_model_columns")
      import
      type(c_ptr), value :: handle
    end function
    integer(c_size_t) function c_classes(handle) bind(c, name="semgp_model_classes")
      import
      type(c_ptr), value :: handle
    end function
    integer(c_size_t) function c_gradient_size(handle) bind(c, name="semgp_model_gradient_size")
      import
      type(c_ptr), value :: handle
    end function
    integer(c_size_t) function c_length(handle) bind(c, name="strlen")
      import
      type(c_ptr), value :: handle
    end function
    subroutine c_free_settings(handle) bind(c, name="semgp_settings_free")
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine c_free_model(handle) bind(c, name="semgp_model_free")
      import
      type(c_ptr), value :: handle
    end subroutine
    subroutine c_free_predictor(handle) bind(c, name="semgp_predictor_free")
      import
      type(c_ptr), value :: handle
    end subroutine
    integer(c_int) function c_set(settings, name, text, error) bind(c, name="semgp_settings_set")
      import
      type(c_ptr), value :: settings
      character(kind=c_char) :: name(*), text(*)
      type(error_t) :: error
    end function
    integer(c_int) function c_add_column(settings, name, kind, levels, count, error) &
      bind(c, name="semgp_settings_add_column")
      import
      type(c_ptr), value :: settings
      character(kind=c_char) :: name(*)
      integer(c_int), value :: kind
      type(c_ptr) :: levels(*)
      integer(c_size_t), value :: count
      type(error_t) :: error
    end function
    integer(c_int) function c_set_ranks(settings, rank, count, reduce, context, error) &
      bind(c, name="semgp_settings_set_ranks")
      import
      type(c_ptr), value :: settings, context
      integer(c_size_t), value :: rank, count
      type(c_funptr), value :: reduce
      type(error_t) :: error
    end function
    integer(c_int) function c_fit(settings, x, rows, columns, row_stride, column_stride, y, weights, &
                                  out, error) bind(c, name="semgp_fit")
      import
      type(c_ptr), value :: settings, x, y, weights
      integer(c_size_t), value :: rows, columns
      integer(c_intptr_t), value :: row_stride, column_stride
      type(c_ptr) :: out
      type(error_t) :: error
    end function
    integer(c_int) function c_save(model, path, error) bind(c, name="semgp_model_save")
      import
      type(c_ptr), value :: model
      character(kind=c_char) :: path(*)
      type(error_t) :: error
    end function
    type(c_ptr) function c_warnings(model) bind(c, name="semgp_model_warnings")
      import
      type(c_ptr), value :: model
    end function
    integer(c_int) function c_level_code(model, column, level, out, error) &
      bind(c, name="semgp_model_level_code")
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: column
      character(kind=c_char) :: level(*)
      real(c_double) :: out
      type(error_t) :: error
    end function
    integer(c_int) function c_range(model, column, low, high, error) &
      bind(c, name="semgp_model_training_range")
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: column
      real(c_double) :: low, high
      type(error_t) :: error
    end function
    integer(c_int) function c_create_predictor(model, with_gradient, out, error) &
      bind(c, name="semgp_predictor_create")
      import
      type(c_ptr), value :: model
      integer(c_int), value :: with_gradient
      type(c_ptr) :: out
      type(error_t) :: error
    end function
    real(c_double) function c_row(predictor, x, stride) bind(c, name="semgp_predictor_row")
      import
      type(c_ptr), value :: predictor, x
      integer(c_intptr_t), value :: stride
    end function
    subroutine c_gradient(predictor, x, stride, out) bind(c, name="semgp_predictor_gradient")
      import
      type(c_ptr), value :: predictor, x
      integer(c_intptr_t), value :: stride
      real(c_double) :: out(*)
    end subroutine
  end interface

contains

  subroutine report(status, cause, stat, errmsg)
    integer(c_int), intent(in) :: status
    character(*), intent(in) :: cause
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (present(stat)) stat = status
    if (status == 0) return
    if (present(errmsg)) errmsg = cause
    if (present(stat)) return
    write (error_unit, "(2a)") "semgp: ", cause
    error stop 1
  end subroutine

  subroutine check(status, error, stat, errmsg)
    integer(c_int), intent(in) :: status
    type(error_t), intent(in) :: error
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(size(error%message)) :: cause
    cause = c_null_char
    if (status /= 0) cause = transfer(error%message, cause)
    call report(status, cause(:index(cause, c_null_char) - 1), stat, errmsg)
  end subroutine

  integer(c_intptr_t) function distance(from, to)
    type(c_ptr), intent(in) :: from, to
    distance = (transfer(to, distance) - transfer(from, distance))/c_sizeof(0.0_c_double)
  end function

  type(view_t) function view_of(x) result(view)
    real(c_double), intent(in), target :: x(:, :)
    view = view_t(rows=size(x, 1, c_size_t), columns=size(x, 2, c_size_t))
    if (view%rows == 0 .or. view%columns == 0) return
    view%first = c_loc(x(1, 1))
    if (view%rows > 1) view%row_stride = distance(view%first, c_loc(x(2, 1)))
    if (view%columns > 1) view%column_stride = distance(view%first, c_loc(x(1, 2)))
  end function

  subroutine create_settings(self, method, stat, errmsg)
    class(semgp_settings), intent(inout) :: self
    character(*), intent(in) :: method
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call self%free()
    call check(c_create_settings(trim(method)//c_null_char, self%handle, error), error, stat, errmsg)
  end subroutine

  subroutine set(self, name, text, stat, errmsg)
    class(semgp_settings), intent(inout) :: self
    character(*), intent(in) :: name, text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call check(c_set(self%handle, trim(name)//c_null_char, trim(adjustl(text))//c_null_char, error), &
               error, stat, errmsg)
  end subroutine

  ! The cells of text are places in `levels`, from 0.
  subroutine add_column(self, name, kind, levels, stat, errmsg)
    class(semgp_settings), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: kind
    character(*), intent(in), optional :: levels(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), allocatable, target :: texts(:, :)
    type(c_ptr), allocatable :: starts(:)
    type(error_t) :: error
    integer :: k
    allocate (starts(0))
    if (present(levels)) then
      allocate (texts(len(levels) + 1, size(levels)))
      do k = 1, size(levels)
        texts(:len_trim(levels(k)) + 1, k) = transfer(trim(levels(k))//c_null_char, texts)
      end do
      starts = [(c_loc(texts(1, k)), k=1, size(levels))]
    end if
    call check(c_add_column(self%handle, trim(name)//c_null_char, int(kind, c_int), starts, &
                            size(starts, 1, c_size_t), error), error, stat, errmsg)
  end subroutine

  ! The module semgp_mpi calls it for a communicator.
  subroutine set_ranks(self, rank, count, reduce, context)
    class(semgp_settings), intent(inout) :: self
    integer, intent(in) :: rank, count
    type(c_funptr), intent(in) :: reduce
    type(c_ptr), intent(in) :: context
    type(error_t) :: error
    call check(c_set_ranks(self%handle, int(rank, c_size_t), int(count, c_size_t), reduce, context, &
                           error), error)
  end subroutine

  subroutine free_settings(self)
    class(semgp_settings), intent(inout) :: self
    call c_free_settings(self%handle)
    self%handle = c_null_ptr
  end subroutine

  ! Takes a new model in place of its own, unless making that one failed.
  subroutine replace(self, made)
    class(semgp_model), intent(inout) :: self
    type(c_ptr), intent(in) :: made
    if (.not. c_associated(made)) return
    call self%free()
    self%handle = made
  end subroutine

  subroutine fit(self, settings, x, y, weights, stat, errmsg)
    class(semgp_model), intent(inout) :: self
    type(semgp_settings), intent(in) :: settings
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(in), target, contiguous :: y(:)
    real(c_double), intent(in), target, contiguous, optional :: weights(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(view_t) :: view
    type(c_ptr) :: made, first_y, first_weight
    type(error_t) :: error
    integer(c_int) :: status
    logical :: alike
    view = view_of(x)
    first_y = c_null_ptr
    first_weight = c_null_ptr
    alike = size(y) == size(x, 1)
    if (present(weights)) alike = alike .and. size(weights) == size(y)
    if (alike .and. size(y) > 0) first_y = c_loc(y)
    if (alike .and. size(y) > 0 .and. present(weights)) first_weight = c_loc(weights)
    ! Even a call that must fail is made, so that the other ranks hear of it.
    if (.not. alike) view%rows = max(view%rows, 1_c_size_t)
    status = c_fit(settings%handle, view%first, view%rows, view%columns, view%row_stride, &
                   view%column_stride, first_y, first_weight, made, error)
    call replace(self, made)
    if (alike) call check(status, error, stat, errmsg)
    if (.not. alike) call report(invalid, "y and weights need a value for each row of x", stat, errmsg)
  end subroutine

  subroutine load(self, path, stat, errmsg)
    class(semgp_model), intent(inout) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    type(error_t) :: error
    call check(c_load(trim(path)//c_null_char, made, error), error, stat, errmsg)
    call replace(self, made)
  end subroutine

  subroutine save_model(self, path, stat, errmsg)
    class(semgp_model), intent(in) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call check(c_save(self%handle, trim(path)//c_null_char, error), error, stat, errmsg)
  end subroutine

  subroutine run(self, action, x, out, fits, stat, errmsg)
    class(semgp_model), intent(in) :: self
    procedure(c_batch) :: action
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(*)
    logical, intent(in) :: fits
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(view_t) :: view
    type(error_t) :: error
    view = view_of(x)
    if (view%columns /= c_columns(self%handle)) then
      call report(invalid, "x needs a column for each input of a fitted model", stat, errmsg)
    else if (.not. fits) then
      call report(invalid, "the array for the results has the wrong shape", stat, errmsg)
    else
      call check(action(self%handle, view%first, view%rows, view%row_stride, view%column_stride, &
                        0_c_size_t, out, error), error, stat, errmsg)
    end if
  end subroutine

  subroutine predict(self, x, out, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run(self, c_predict, x, out, size(out) == size(x, 1), stat, errmsg)
  end subroutine

  ! out(class, row)
  subroutine predict_proba(self, x, out, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run(self, c_predict_proba, x, out, all(shape(out) == [self%classes(), size(x, 1)]), stat, errmsg)
  end subroutine

  ! out(column, row)
  subroutine predict_gradient(self, x, out, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run(self, c_predict_gradient, x, out, &
             all(shape(out) == [int(c_gradient_size(self%handle)), size(x, 1)]), stat, errmsg)
  end subroutine

  integer function columns(self)
    class(semgp_model), intent(in) :: self
    columns = int(c_columns(self%handle))
  end function

  integer function classes(self)
    class(semgp_model), intent(in) :: self
    classes = int(c_classes(self%handle))
  end function

  function warnings(self) result(lines)
    class(semgp_model), intent(in) :: self
    character(:), allocatable :: lines
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_warnings(self%handle), letters, [c_length(c_warnings(self%handle))])
    allocate (character(size(letters)) :: lines)
    if (size(letters) > 0) lines = transfer(letters, lines)
  end function

  subroutine level_code(self, column, level, code, stat, errmsg)
    class(semgp_model), intent(in) :: self
    integer, intent(in) :: column
    character(*), intent(in) :: level
    real(c_double), intent(out) :: code
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call check(c_level_code(self%handle, int(column - 1, c_size_t), trim(level)//c_null_char, code, &
                            error), error, stat, errmsg)
  end subroutine

  subroutine training_range(self, column, low, high, stat, errmsg)
    class(semgp_model), intent(in) :: self
    integer, intent(in) :: column
    real(c_double), intent(out) :: low, high
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call check(c_range(self%handle, int(column - 1, c_size_t), low, high, error), error, stat, errmsg)
  end subroutine

  subroutine free_model(self)
    class(semgp_model), intent(inout) :: self
    call c_free_model(self%handle)
    self%handle = c_null_ptr
  end subroutine

  subroutine create_predictor(self, model, with_gradient, stat, errmsg)
    class(semgp_predictor), intent(out) :: self
    type(semgp_model), intent(in) :: model
    logical, intent(in) :: with_gradient
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    self%width = model%columns()
    self%gradient_size = int(c_gradient_size(model%handle))
    call check(c_create_predictor(model%handle, merge(1_c_int, 0_c_int, with_gradient), self%handle, &
                                  error), error, stat, errmsg)
  end subroutine

  integer(c_intptr_t) function stride_of(self, x)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    if (size(x) /= self%width) call report(invalid, "x needs a value for each input")
    stride_of = distance(c_loc(x(1)), c_loc(x(min(2, size(x)))))
  end function

  real(c_double) function row(self, x)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    row = c_row(self%handle, c_loc(x(1)), stride_of(self, x))
  end function

  subroutine gradient(self, x, out)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    real(c_double), intent(out) :: out(:)
    if (size(out) /= self%gradient_size) call report(invalid, "the gradient has the wrong size")
    call c_gradient(self%handle, c_loc(x(1)), stride_of(self, x), out)
  end subroutine

  subroutine free_predictor(self)
    class(semgp_predictor), intent(inout) :: self
    call c_free_predictor(self%handle)
    self%handle = c_null_ptr
  end subroutine

end module
