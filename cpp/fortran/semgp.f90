! semgp for Fortran 2008, over the C interface in semgp.h.
!
! A table is x(rows, columns), or any section of one, and is not copied. Columns count from 1.
! Without `stat`, a failure prints its cause and stops the program. With it, `stat` is 0 or the C
! status, and `errmsg` gets the cause.
!
! Settings, models and predictors are values: copy them in any way, and share them between threads.
! A model or a predictor can make its handle again, in case another copy has freed that. Settings
! hold the calls that were made of them, and have a handle only during a fit.
module semgp
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer, parameter, public :: semgp_number = 0, semgp_text = 1, semgp_date = 2
  integer, parameter, public :: semgp_with_gaps = 16  ! add it to the kind of a column where NaN is a gap

  integer(c_int), parameter :: of_model = 1, of_predictor = 2, of_gradients = 3

  ! An object's claim on a handle. Its address tells the object that made the handle from its copies.
  type :: claim_t
    integer(c_int64_t) :: ticket = 0
    integer(c_int) :: kind = of_model
  contains
    final :: drop
  end type

  ! One call of `set`, or with a kind, of `add_column`. Each level ends in a null.
  type :: step_t
    character(:), allocatable :: name, text
    integer :: kind = -1
  end type

  type, public :: semgp_settings
    character(:), allocatable, private :: method
    type(step_t), allocatable, private :: steps(:)
    integer, private :: step_count = 0, rank = 0, rank_count = 0
    type(c_funptr), private :: reduce = c_null_funptr
    type(c_ptr), private :: context = c_null_ptr
  contains
    procedure :: create => create_settings, set, add_column, set_ranks, free => free_settings
  end type

  type, public :: semgp_model
    type(claim_t), allocatable, private :: claim
    character(kind=c_char), allocatable, private :: bytes(:)
    character(:), allocatable, private :: notices
    real(c_double), private :: last_errors(3) = 0
  contains
    procedure :: fit, load, save => save_model, to_bytes, from_bytes, compress, free => free_model
    procedure :: predict, predict_proba, predict_gradient, outside
    procedure :: columns, column_name, classes, level_code, training_range
    procedure :: warnings, errors, formula, is_exact
  end type

  ! For one row at a time. After a thread's first row, it does not allocate.
  type, public :: semgp_predictor
    type(claim_t), allocatable, private :: claim
    character(kind=c_char), allocatable, private :: bytes(:)
    integer, private :: width = 0, gradient_size = 0
  contains
    procedure :: create => create_predictor, row, gradient, row_and_gradient, outside => row_outside
    procedure :: free => free_predictor
  end type

  type :: watcher_t
    procedure(semgp_callback), pointer, nopass :: callback
  end type

  type, bind(c) :: error_t
    character(kind=c_char) :: message(512)
  end type

  type, bind(c) :: view_t
    type(c_ptr) :: first = c_null_ptr
    integer(c_size_t) :: rows, columns
    integer(c_intptr_t) :: row_stride = 0, column_stride = 0
    type(c_ptr) :: y = c_null_ptr
    integer(c_size_t) :: y_size = 0
    type(c_ptr) :: weights = c_null_ptr
    integer(c_size_t) :: weights_size = 0
  end type

  integer(c_int), parameter :: invalid = 1

  public :: semgp_callback
  abstract interface
    ! Called after each generation. `eval_error` is NaN without eval rows. Return true to stop.
    logical function semgp_callback(generation, train_error, eval_error)
      import
      integer, intent(in) :: generation
      real(c_double), intent(in) :: train_error, eval_error
    end function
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
    integer(c_int) function c_text(model, out, room, count, error) bind(c)
      import
      type(c_ptr), value :: model, out
      integer(c_size_t), value :: room
      integer(c_size_t) :: count
      type(error_t) :: error
    end function
  end interface

  procedure(c_open), bind(c, name="semgp_settings_create") :: c_create_settings
  procedure(c_open), bind(c, name="semgp_model_load") :: c_load
  procedure(c_batch), bind(c, name="semgp_model_predict") :: c_predict
  procedure(c_batch), bind(c, name="semgp_model_predict_proba") :: c_predict_proba
  procedure(c_batch), bind(c, name="semgp_model_predict_gradient") :: c_predict_gradient
  procedure(c_text), bind(c, name="semgp_model_to_bytes") :: c_to_bytes
  procedure(c_text), bind(c, name="semgp_model_formula") :: c_formula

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
    integer(c_int) function c_is_exact(handle) bind(c, name="semgp_model_is_exact")
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int64_t) function c_keep(handle, owner, kind) bind(c, name="semgp_fortran_keep")
      import
      type(c_ptr), value :: handle, owner
      integer(c_int), value :: kind
    end function
    subroutine c_drop(ticket, owner) bind(c, name="semgp_fortran_drop")
      import
      integer(c_int64_t), value :: ticket
      type(c_ptr), value :: owner
    end subroutine
    type(c_ptr) function c_borrow(ticket, owner, kind, bytes, count) bind(c, name="semgp_fortran_borrow")
      import
      integer(c_int64_t), value :: ticket
      type(c_ptr), value :: owner
      integer(c_int), value :: kind
      character(kind=c_char) :: bytes(*)
      integer(c_size_t), value :: count
    end function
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
    integer(c_int) function c_fit(settings, training, eval, init_model, callback, context, out, error) &
      bind(c, name="semgp_fit_with")
      import
      type(c_ptr), value :: settings, eval, init_model, context
      type(view_t) :: training
      type(c_funptr), value :: callback
      type(c_ptr) :: out
      type(error_t) :: error
    end function
    integer(c_int) function c_compress(model, x, rows, row_stride, column_stride, max_terms, threads, out, &
                                       distance, error) bind(c, name="semgp_model_compress")
      import
      type(c_ptr), value :: model, x
      integer(c_size_t), value :: rows, max_terms, threads
      integer(c_intptr_t), value :: row_stride, column_stride
      type(c_ptr) :: out
      real(c_double) :: distance
      type(error_t) :: error
    end function
    integer(c_int) function c_outside(model, x, rows, row_stride, column_stride, out, error) &
      bind(c, name="semgp_model_outside")
      import
      type(c_ptr), value :: model, x
      integer(c_size_t), value :: rows
      integer(c_intptr_t), value :: row_stride, column_stride
      integer(c_int) :: out(*)
      type(error_t) :: error
    end function
    integer(c_int) function c_from_bytes(bytes, count, out, error) bind(c, name="semgp_model_from_bytes")
      import
      character(kind=c_char) :: bytes(*)
      integer(c_size_t), value :: count
      type(c_ptr) :: out
      type(error_t) :: error
    end function
    subroutine c_errors(model, train, validation, eval) bind(c, name="semgp_model_errors")
      import
      type(c_ptr), value :: model
      real(c_double) :: train, validation, eval
    end subroutine
    type(c_ptr) function c_column_name(model, column) bind(c, name="semgp_model_column_name")
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: column
    end function
    integer(c_int) function c_strict_code(model, column, level, out, error) &
      bind(c, name="semgp_model_level_code_strict")
      import
      type(c_ptr), value :: model
      integer(c_size_t), value :: column
      character(kind=c_char) :: level(*)
      real(c_double) :: out
      type(error_t) :: error
    end function
    integer(c_int) function c_row_outside(predictor, x, stride) bind(c, name="semgp_predictor_outside")
      import
      type(c_ptr), value :: predictor, x
      integer(c_intptr_t), value :: stride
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

  recursive subroutine report(status, cause, stat, errmsg)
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

  recursive subroutine check(status, error, stat, errmsg)
    integer(c_int), intent(in) :: status
    type(error_t), intent(in) :: error
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(size(error%message)) :: cause
    cause = c_null_char
    if (status /= 0) cause = transfer(error%message, cause)
    call report(status, cause(:index(cause, c_null_char) - 1), stat, errmsg)
  end subroutine

  recursive integer(c_intptr_t) function distance(from, to)
    type(c_ptr), intent(in) :: from, to
    distance = (transfer(to, distance) - transfer(from, distance))/c_sizeof(0.0_c_double)
  end function

  recursive type(view_t) function view_of(x) result(view)
    real(c_double), intent(in), target :: x(:, :)
    view = view_t(rows=size(x, 1, c_size_t), columns=size(x, 2, c_size_t))
    if (view%rows == 0 .or. view%columns == 0) return
    view%first = c_loc(x(1, 1))
    if (view%rows > 1) view%row_stride = distance(view%first, c_loc(x(2, 1)))
    if (view%columns > 1) view%column_stride = distance(view%first, c_loc(x(1, 2)))
  end function

  ! The library checks the sizes, so that other ranks hear of a wrong one. y and weights are contiguous.
  recursive type(view_t) function rows_of(x, y, weights) result(view)
    real(c_double), intent(in), target, optional :: x(:, :), y(:), weights(:)
    view = view_t(rows=0, columns=0)
    if (present(x)) view = view_of(x)
    if (present(y)) view%y_size = size(y)
    if (view%y_size > 0) view%y = c_loc(y(1))
    if (.not. present(weights)) return
    view%weights_size = merge(size(weights, 1, c_size_t), view%y_size, size(weights) > 0)
    if (size(weights) > 0) view%weights = c_loc(weights(1))  ! or else null, which is refused
  end function

  recursive integer(c_int) function read_text(action, model, text, error) result(status)
    procedure(c_text) :: action
    type(c_ptr), intent(in) :: model
    character(:), allocatable, intent(out), target :: text
    type(error_t), intent(out) :: error
    integer(c_size_t) :: count
    count = 0
    status = action(model, c_null_ptr, 0_c_size_t, count, error)
    allocate (character(count) :: text)
    if (status == 0) status = action(model, c_loc(text), len(text, c_size_t), count, error)
  end function

  recursive function text_at(first) result(text)
    type(c_ptr), intent(in) :: first
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(first, letters, [c_length(first)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text = transfer(letters, text)
  end function

  recursive subroutine drop(claim)
    type(claim_t), intent(inout), target :: claim
    call c_drop(claim%ticket, c_loc(claim))
  end subroutine

  recursive subroutine keep(claim, handle, kind)
    type(claim_t), allocatable, intent(inout), target :: claim
    type(c_ptr), intent(in) :: handle
    integer(c_int), intent(in) :: kind
    if (allocated(claim)) deallocate (claim)
    allocate (claim)
    claim%kind = kind
    claim%ticket = c_keep(handle, c_loc(claim), kind)
  end subroutine

  ! A handle that this thread may use until its next call here, or null.
  recursive type(c_ptr) function borrowed(claim, bytes)
    type(claim_t), allocatable, intent(in), target :: claim
    character(kind=c_char), allocatable, intent(in) :: bytes(:)
    borrowed = c_null_ptr
    if (allocated(claim)) borrowed = c_borrow(claim%ticket, c_loc(claim), claim%kind, bytes, size(bytes, 1, c_size_t))
  end function

  recursive integer(c_int) function apply(step, handle, error)
    type(step_t), intent(in), target :: step
    type(c_ptr), intent(in) :: handle
    type(error_t), intent(out) :: error
    type(c_ptr), allocatable :: levels(:)
    integer :: k, found
    if (step%kind < 0) then
      apply = c_set(handle, step%name//c_null_char, step%text//c_null_char, error)
      return
    end if
    allocate (levels(len(step%text)))
    found = 0
    do k = len(step%text), 1, -1
      if (step%text(k:k) == c_null_char) found = found + 1
      levels(size(levels) + 1 - found) = c_loc(step%text(k:k))
    end do
    apply = c_add_column(handle, step%name//c_null_char, int(step%kind, c_int), &
                         levels(size(levels) + 1 - found:), int(found, c_size_t), error)
  end function

  ! A new handle, by the steps that made these settings. Each of them has succeeded before.
  recursive type(c_ptr) function replayed(self) result(handle)
    class(semgp_settings), intent(in) :: self
    type(error_t) :: error
    integer :: k
    handle = c_null_ptr
    if (.not. allocated(self%method)) return
    call check(c_create_settings(self%method//c_null_char, handle, error), error)
    do k = 1, self%step_count
      call check(apply(self%steps(k), handle, error), error)
    end do
    if (self%rank_count > 0) call check(c_set_ranks(handle, int(self%rank, c_size_t), &
                                                    int(self%rank_count, c_size_t), self%reduce, self%context, error), error)
  end function

  ! A step is tried at once, so that it fails where the caller took it.
  recursive subroutine take_step(self, name, text, kind, stat, errmsg)
    class(semgp_settings), intent(inout) :: self
    character(*), intent(in) :: name, text
    integer, intent(in) :: kind
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(step_t), allocatable :: longer(:)
    type(step_t) :: step
    type(error_t) :: error
    integer(c_int) :: status
    type(c_ptr) :: trial
    trial = c_null_ptr
    if (allocated(self%method)) call check(c_create_settings(self%method//c_null_char, trial, error), error)
    step%name = name
    step%text = text
    step%kind = kind
    status = apply(step, trial, error)
    call c_free_settings(trial)
    call check(status, error, stat, errmsg)
    if (status /= 0) return
    if (self%step_count == size(self%steps)) then
      allocate (longer(2*self%step_count))
      longer(:self%step_count) = self%steps
      call move_alloc(longer, self%steps)
    end if
    self%step_count = self%step_count + 1
    self%steps(self%step_count) = step
  end subroutine

  recursive subroutine create_settings(self, method, stat, errmsg)
    class(semgp_settings), intent(inout) :: self
    character(*), intent(in) :: method
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    type(c_ptr) :: trial
    call self%free()
    call check(c_create_settings(trim(method)//c_null_char, trial, error), error, stat, errmsg)
    if (.not. c_associated(trial)) return
    call c_free_settings(trial)
    self%method = trim(method)
    allocate (self%steps(1))
  end subroutine

  recursive subroutine set(self, name, text, stat, errmsg)
    class(semgp_settings), intent(inout) :: self
    character(*), intent(in) :: name, text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call take_step(self, trim(name), trim(adjustl(text)), -1, stat, errmsg)
  end subroutine

  ! The cells of text are places in `levels`, from 0.
  recursive subroutine add_column(self, name, kind, levels, stat, errmsg)
    class(semgp_settings), intent(inout) :: self
    character(*), intent(in) :: name
    integer, intent(in) :: kind
    character(*), intent(in), optional :: levels(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: joined
    integer :: k, length
    length = 0
    if (present(levels)) length = sum(len_trim(levels)) + size(levels)
    allocate (character(length) :: joined)
    length = 0
    k = 0
    do while (length < len(joined))
      k = k + 1
      joined(length + 1:length + len_trim(levels(k)) + 1) = trim(levels(k))//c_null_char
      length = length + len_trim(levels(k)) + 1
    end do
    call take_step(self, trim(name), joined, merge(kind, huge(kind), kind >= 0), stat, errmsg)
  end subroutine

  ! The module semgp_mpi calls it for a communicator.
  recursive subroutine set_ranks(self, rank, count, reduce, context)
    class(semgp_settings), intent(inout) :: self
    integer, intent(in) :: rank, count
    type(c_funptr), intent(in) :: reduce
    type(c_ptr), intent(in) :: context
    if (.not. allocated(self%method)) call report(invalid, "the settings have not been created")
    self%rank = rank
    self%rank_count = count
    self%reduce = reduce
    self%context = context
  end subroutine

  recursive subroutine free_settings(self)
    class(semgp_settings), intent(inout) :: self
    if (allocated(self%method)) deallocate (self%method, self%steps)
    self%step_count = 0
    self%rank_count = 0
  end subroutine

  recursive type(c_ptr) function handle_of(self)
    class(semgp_model), intent(in) :: self
    handle_of = borrowed(self%claim, self%bytes)
  end function

  ! Takes a new model in place of its own, unless making that one failed.
  recursive subroutine replace(self, made)
    class(semgp_model), intent(inout) :: self
    type(c_ptr), intent(in) :: made
    character(:), allocatable :: bytes
    type(error_t) :: error
    if (.not. c_associated(made)) return
    call check(read_text(c_to_bytes, made, bytes, error), error)
    self%bytes = transfer(bytes, c_null_char, len(bytes, c_size_t))
    self%notices = text_at(c_warnings(made))
    call c_errors(made, self%last_errors(1), self%last_errors(2), self%last_errors(3))
    call keep(self%claim, made, of_model)
  end subroutine

  recursive integer(c_int) function watch(generation, train_error, eval_error, context) bind(c, name="")
    integer(c_size_t), value :: generation
    real(c_double), value :: train_error, eval_error
    type(c_ptr), value :: context
    type(watcher_t), pointer :: watcher
    call c_f_pointer(context, watcher)
    watch = merge(1_c_int, 0_c_int, watcher%callback(int(generation), train_error, eval_error))
  end function

  ! To go on from the model itself, pass a copy of it as `init_model`: Fortran forbids the alias.
  recursive subroutine fit(self, settings, x, y, weights, stat, errmsg, eval_x, eval_y, callback, init_model, &
                           eval_weights)
    class(semgp_model), intent(inout) :: self
    type(semgp_settings), intent(in) :: settings
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(in), target, contiguous :: y(:)
    real(c_double), intent(in), target, contiguous, optional :: weights(:), eval_y(:), eval_weights(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), intent(in), target, optional :: eval_x(:, :)
    procedure(semgp_callback), optional :: callback
    type(semgp_model), intent(in), optional :: init_model
    type(view_t), target :: training, eval
    type(watcher_t), target :: watcher
    type(c_ptr) :: chosen, made, first
    type(c_funptr) :: each_generation
    type(error_t) :: error
    integer(c_int) :: status
    training = rows_of(x, y, weights)
    eval = rows_of(eval_x, eval_y, eval_weights)
    each_generation = c_null_funptr
    if (present(callback)) then
      watcher%callback => callback
      each_generation = c_funloc(watch)
    end if
    first = c_null_ptr
    if (present(init_model)) then
      first = handle_of(init_model)
      if (.not. c_associated(first)) then
        call report(invalid, "init_model has not been fitted", stat, errmsg)
        return
      end if
    end if
    chosen = replayed(settings)
    status = c_fit(chosen, training, c_loc(eval), first, each_generation, c_loc(watcher), made, error)
    call c_free_settings(chosen)
    call replace(self, made)
    call check(status, error, stat, errmsg)
  end subroutine

  ! Becomes a sum of at most `max_terms` of its own terms, in its own precision, which predicts
  ! much as it did on x.
  recursive subroutine compress(self, x, max_terms, distance, stat, errmsg)
    class(semgp_model), intent(inout) :: self
    real(c_double), intent(in), target :: x(:, :)
    integer, intent(in) :: max_terms
    real(c_double), intent(out), optional :: distance
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(view_t) :: view
    type(c_ptr) :: made
    type(error_t) :: error
    real(c_double) :: found
    if (.not. takes(self, x, .true., stat, errmsg)) return
    view = view_of(x)
    found = 0
    call check(c_compress(handle_of(self), view%first, view%rows, view%row_stride, view%column_stride, &
                          int(max_terms, c_size_t), 0_c_size_t, made, found, error), error, stat, errmsg)
    if (present(distance)) distance = found
    call replace(self, made)
  end subroutine

  recursive subroutine load(self, path, stat, errmsg)
    class(semgp_model), intent(inout) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    type(error_t) :: error
    call check(c_load(trim(path)//c_null_char, made, error), error, stat, errmsg)
    call replace(self, made)
  end subroutine

  ! What its file holds, for one rank to read and send to the others.
  recursive function to_bytes(self) result(bytes)
    class(semgp_model), intent(in) :: self
    character(kind=c_char), allocatable :: bytes(:)
    allocate (bytes(0))
    if (allocated(self%bytes)) bytes = self%bytes
  end function

  recursive subroutine from_bytes(self, bytes, stat, errmsg)
    class(semgp_model), intent(inout) :: self
    character(kind=c_char), intent(in) :: bytes(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: made
    type(error_t) :: error
    call check(c_from_bytes(bytes, size(bytes, 1, c_size_t), made, error), error, stat, errmsg)
    call replace(self, made)
  end subroutine

  recursive subroutine save_model(self, path, stat, errmsg)
    class(semgp_model), intent(in) :: self
    character(*), intent(in) :: path
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call check(c_save(handle_of(self), trim(path)//c_null_char, error), error, stat, errmsg)
  end subroutine

  recursive logical function takes(self, x, results_fit, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in) :: x(:, :)
    logical, intent(in) :: results_fit
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    takes = size(x, 2) == self%columns()
    if (.not. takes) then
      call report(invalid, "x needs a column for each input of a fitted model", stat, errmsg)
    else if (.not. results_fit) then
      takes = .false.
      call report(invalid, "the array for the results has the wrong shape", stat, errmsg)
    end if
  end function

  ! Whether each row has a value beyond the training range, an unknown level or a new gap.
  recursive subroutine outside(self, x, out, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in), target :: x(:, :)
    logical, intent(out) :: out(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int), allocatable :: flags(:)
    type(view_t) :: view
    type(error_t) :: error
    if (.not. takes(self, x, size(out) == size(x, 1), stat, errmsg)) return
    view = view_of(x)
    allocate (flags(size(out)), source=1_c_int)
    call check(c_outside(handle_of(self), view%first, view%rows, view%row_stride, view%column_stride, &
                         flags, error), error, stat, errmsg)
    out = flags /= 0
  end subroutine

  recursive subroutine run(self, action, x, out, fits, stat, errmsg)
    class(semgp_model), intent(in) :: self
    procedure(c_batch) :: action
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(*)
    logical, intent(in) :: fits
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(view_t) :: view
    type(error_t) :: error
    if (.not. takes(self, x, fits, stat, errmsg)) return
    view = view_of(x)
    call check(action(handle_of(self), view%first, view%rows, view%row_stride, view%column_stride, &
                      0_c_size_t, out, error), error, stat, errmsg)
  end subroutine

  recursive subroutine predict(self, x, out, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run(self, c_predict, x, out, size(out) == size(x, 1), stat, errmsg)
  end subroutine

  ! out(class, row)
  recursive subroutine predict_proba(self, x, out, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run(self, c_predict_proba, x, out, all(shape(out) == [self%classes(), size(x, 1)]), stat, errmsg)
  end subroutine

  ! out(column, row)
  recursive subroutine predict_gradient(self, x, out, stat, errmsg)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(in), target :: x(:, :)
    real(c_double), intent(out) :: out(:, :)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call run(self, c_predict_gradient, x, out, &
             all(shape(out) == [int(c_gradient_size(handle_of(self))), size(x, 1)]), stat, errmsg)
  end subroutine

  recursive integer function columns(self)
    class(semgp_model), intent(in) :: self
    columns = int(c_columns(handle_of(self)))
  end function

  recursive integer function classes(self)
    class(semgp_model), intent(in) :: self
    classes = int(c_classes(handle_of(self)))
  end function

  recursive function warnings(self) result(lines)
    class(semgp_model), intent(in) :: self
    character(:), allocatable :: lines
    lines = ""
    if (allocated(self%notices)) lines = self%notices
  end function

  ! Those of the fit's last generation. One that is not known is NaN.
  recursive subroutine errors(self, train, validation, eval)
    class(semgp_model), intent(in) :: self
    real(c_double), intent(out), optional :: train, validation, eval
    if (.not. allocated(self%claim)) call report(invalid, "the model has not been fitted")
    if (present(train)) train = self%last_errors(1)
    if (present(validation)) validation = self%last_errors(2)
    if (present(eval)) eval = self%last_errors(3)
  end subroutine

  recursive function column_name(self, column) result(name)
    class(semgp_model), intent(in) :: self
    integer, intent(in) :: column
    character(:), allocatable :: name
    name = text_at(c_column_name(handle_of(self), int(column - 1, c_size_t)))
  end function

  recursive subroutine formula(self, text, stat, errmsg)
    class(semgp_model), intent(in) :: self
    character(:), allocatable, intent(out) :: text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call check(read_text(c_formula, handle_of(self), text, error), error, stat, errmsg)
  end subroutine

  recursive logical function is_exact(self)
    class(semgp_model), intent(in) :: self
    is_exact = c_is_exact(handle_of(self)) /= 0
  end function

  ! With `strict`, an unknown level is a failure.
  recursive subroutine level_code(self, column, level, code, stat, errmsg, strict)
    class(semgp_model), intent(in) :: self
    integer, intent(in) :: column
    character(*), intent(in) :: level
    real(c_double), intent(out) :: code
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    logical, intent(in), optional :: strict
    type(error_t) :: error
    integer(c_int) :: status
    status = c_level_code(handle_of(self), int(column - 1, c_size_t), trim(level)//c_null_char, code, error)
    if (present(strict)) then
      if (strict) status = c_strict_code(handle_of(self), int(column - 1, c_size_t), &
                                         trim(level)//c_null_char, code, error)
    end if
    call check(status, error, stat, errmsg)
  end subroutine

  recursive subroutine training_range(self, column, low, high, stat, errmsg)
    class(semgp_model), intent(in) :: self
    integer, intent(in) :: column
    real(c_double), intent(out) :: low, high
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    call check(c_range(handle_of(self), int(column - 1, c_size_t), low, high, error), error, stat, errmsg)
  end subroutine

  recursive subroutine free_model(self)
    class(semgp_model), intent(inout) :: self
    if (allocated(self%claim)) deallocate (self%claim, self%bytes, self%notices)
  end subroutine

  recursive subroutine create_predictor(self, model, with_gradient, stat, errmsg)
    class(semgp_predictor), intent(inout) :: self
    type(semgp_model), intent(in) :: model
    logical, intent(in) :: with_gradient
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(error_t) :: error
    type(c_ptr) :: made
    call self%free()
    call check(c_create_predictor(handle_of(model), merge(1_c_int, 0_c_int, with_gradient), made, error), &
               error, stat, errmsg)
    if (.not. c_associated(made)) return
    self%width = model%columns()
    self%gradient_size = int(c_gradient_size(handle_of(model)))
    self%bytes = model%bytes
    call keep(self%claim, made, merge(of_gradients, of_predictor, with_gradient))
    made = borrowed(self%claim, self%bytes)  ! so that this thread's first row does not allocate
  end subroutine

  recursive integer(c_intptr_t) function stride_of(self, x)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    if (size(x) /= self%width) call report(invalid, "create the predictor, and give x a value for each input")
    stride_of = distance(c_loc(x(1)), c_loc(x(min(2, size(x)))))
  end function

  recursive real(c_double) function row(self, x)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    row = c_row(borrowed(self%claim, self%bytes), c_loc(x(1)), stride_of(self, x))
  end function

  recursive subroutine gradient(self, x, out)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    real(c_double), intent(out) :: out(:)
    if (size(out) /= self%gradient_size) call report(invalid, "the gradient has the wrong size")
    call c_gradient(borrowed(self%claim, self%bytes), c_loc(x(1)), stride_of(self, x), out)
  end subroutine

  recursive subroutine row_and_gradient(self, x, value, slopes)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    real(c_double), intent(out) :: value, slopes(:)
    call self%gradient(x, slopes)
    value = self%row(x)
  end subroutine

  recursive logical function row_outside(self, x)
    class(semgp_predictor), intent(in) :: self
    real(c_double), intent(in), target :: x(:)
    row_outside = c_row_outside(borrowed(self%claim, self%bytes), c_loc(x(1)), stride_of(self, x)) /= 0
  end function

  recursive subroutine free_predictor(self)
    class(semgp_predictor), intent(inout) :: self
    if (allocated(self%claim)) deallocate (self%claim, self%bytes)
    self%width = 0
  end subroutine

end module
