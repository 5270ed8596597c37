/* One fit over MPI, of y = x^2. Rank r has the rows from x = r to r + 1. */
#include <math.h>
#include <semgp/semgp_mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  double x[100], y[100], at = 1.5, value = 0;
  semgp_settings* settings = NULL;
  semgp_model* model = NULL;
  semgp_error error;
  MPI_Comm comm;
  int i, rank, failed;
  MPI_Init(&argc, &argv);
  comm = MPI_COMM_WORLD;
  MPI_Comm_rank(comm, &rank);
  for (i = 0; i < 100; ++i) x[i] = rank + i / 100.0, y[i] = x[i] * x[i];

  failed = semgp_settings_create("boosted", &settings, &error) ||
           semgp_settings_set(settings, "n_jobs", "1", &error) ||
           semgp_settings_set_comm(settings, &comm, &error) ||
           semgp_fit(settings, x, 100, 1, 1, 1, y, NULL, &model, &error) ||
           semgp_model_predict(model, &at, 1, 1, 1, 1, &value, &error);
  if (failed) fprintf(stderr, "%s\n", error.message);
  semgp_model_free(model);
  semgp_settings_free(settings);
  MPI_Finalize();
  return failed || fabs(value - 2.25) > 0.1;
}
