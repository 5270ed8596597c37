! For a fit over an MPI communicator, from Fortran.
module semgp_mpi
  use, intrinsic :: iso_c_binding
  use mpi
  use semgp, only: semgp_settings
  implicit none
  private
  public :: semgp_set_comm

contains

  ! `comm` is an integer handle. Under mpi_f08, that is comm%mpi_val.
  recursive subroutine semgp_set_comm(settings, comm)
    type(semgp_settings), intent(inout) :: settings
    integer, intent(in) :: comm
    integer :: rank, count, status
    type(c_funptr) :: callback
    callback = c_funloc(reduce)
    call mpi_comm_rank(comm, rank, status)
    call mpi_comm_size(comm, count, status)
    call settings%set_ranks(rank, count, callback, transfer(int(comm, c_intptr_t), c_null_ptr))
  end subroutine

  recursive integer(c_int) function reduce(values, count, maximum, comm) bind(c, name="semgp_fortran_reduce")
    integer(c_size_t), value :: count
    real(c_double), intent(inout) :: values(count)
    integer(c_int), value :: maximum
    type(c_ptr), value :: comm
    integer :: status
    call mpi_allreduce(mpi_in_place, values, int(count), mpi_double_precision, &
                       merge(mpi_max, mpi_sum, maximum /= 0), int(transfer(comm, 0_c_intptr_t)), status)
    reduce = merge(0_c_int, 1_c_int, status == mpi_success)
  end function

end module
