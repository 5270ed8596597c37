/* The C interface of semgp. A program that is linked to it runs with every later release of
 * the same SONAME.
 *
 * A function that returns an int gives a semgp_status, and on failure writes the cause to `error`,
 * unless that is NULL. Cell (i, j) of a table x is x[i * row_stride + j * column_stride]. A cell
 * holds a number, a text's level code, a date as days since 1970, or NAN for a gap. A fit takes NAN
 * only in a column that was added with SEMGP_WITH_GAPS. */
#ifndef SEMGP_H
#define SEMGP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

enum semgp_status { SEMGP_OK, SEMGP_INVALID, SEMGP_FILE_ERROR, SEMGP_OUT_OF_MEMORY, SEMGP_FAILED };
enum semgp_column_kind { SEMGP_NUMBER, SEMGP_TEXT, SEMGP_DATE, SEMGP_WITH_GAPS = 16 };

typedef struct semgp_error {
  char message[512];
} semgp_error;

typedef struct semgp_settings semgp_settings;
typedef struct semgp_model semgp_model;         /* any number of threads may share one */
typedef struct semgp_predictor semgp_predictor; /* each thread needs its own */

const char* semgp_version(void);

/* `method` is a method's name or a preset's, as on the command line. */
int semgp_settings_create(const char* method, semgp_settings** out, semgp_error* error);
/* Any setting of the method, or random_state, n_jobs, max_time, checkpoint or checkpoint_every. */
int semgp_settings_set(semgp_settings* settings, const char* name, const char* value,
                       semgp_error* error);
/* Describes the next column: do so for all, or for none. The cells of text are places in `levels`.
 * Where NAN is a gap, add SEMGP_WITH_GAPS to the kind. */
int semgp_settings_add_column(semgp_settings* settings, const char* name, int kind,
                              const char* const* levels, size_t level_count, semgp_error* error);
/* An all-reduce in place, by sum or by maximum, which returns 0. See semgp_mpi.h. */
typedef int (*semgp_reduce)(double* values, size_t size, int maximum, void* context);
int semgp_settings_set_ranks(semgp_settings* settings, size_t rank, size_t count,
                             semgp_reduce reduce, void* context, semgp_error* error);
void semgp_settings_free(semgp_settings* settings);

/* `weights` may be NULL. */
int semgp_fit(const semgp_settings* settings, const double* x, size_t rows, size_t columns,
              ptrdiff_t row_stride, ptrdiff_t column_stride, const double* y, const double* weights,
              semgp_model** out, semgp_error* error);

/* Rows with their targets. The sizes of y and of the weights are checked. There may be no weights.
 */
typedef struct semgp_rows {
  const double* x;
  size_t rows, columns;
  ptrdiff_t row_stride, column_stride;
  const double* y;
  size_t y_size;
  const double* weights;
  size_t weights_size;
} semgp_rows;
/* Called after each generation. `eval_error` is NAN without eval rows. Return 1 to stop. */
typedef int (*semgp_callback)(size_t generation, double train_error, double eval_error,
                              void* context);
/* `eval`, `init_model` and `callback` may each be NULL. Boosted GSGP and SLIM go on from
 * `init_model`. */
int semgp_fit_with(const semgp_settings* settings, const semgp_rows* training,
                   const semgp_rows* eval, const semgp_model* init_model, semgp_callback callback,
                   void* context, semgp_model** out, semgp_error* error);
/* A sum of at most `max_terms` terms that predicts much as the model does, in the model's own
 * precision. `distance` may be NULL. */
int semgp_model_compress(const semgp_model* model, const double* x, size_t rows,
                         ptrdiff_t row_stride, ptrdiff_t column_stride, size_t max_terms,
                         size_t threads, semgp_model** out, double* distance, semgp_error* error);

/* These two set `size` and, unless `out` is NULL, write that many bytes, and a 0 if there is room.
 */
int semgp_model_to_bytes(const semgp_model* model, char* out, size_t room, size_t* size,
                         semgp_error* error);
int semgp_model_formula(const semgp_model* model, char* out, size_t room, size_t* size,
                        semgp_error* error);
int semgp_model_from_bytes(const char* bytes, size_t size, semgp_model** out, semgp_error* error);
int semgp_model_load(const char* path, semgp_model** out, semgp_error* error);
int semgp_model_save(const semgp_model* model, const char* path, semgp_error* error);
void semgp_model_free(semgp_model* model);

/* Those of the fit that made this handle, a line each. */
const char* semgp_model_warnings(const semgp_model* model);
/* Each is NAN if it is not known, and any may be NULL. A file does not hold the eval error. */
void semgp_model_errors(const semgp_model* model, double* train, double* validation, double* eval);
int semgp_model_is_exact(const semgp_model* model); /* of a law */
size_t semgp_model_columns(const semgp_model* model);
const char* semgp_model_column_name(const semgp_model* model, size_t column); /* or "" */
size_t semgp_model_classes(const semgp_model* model); /* 0 unless it is a classifier */
/* The numbers in a row's gradient: one for each column, and of three classes or more, for each. */
size_t semgp_model_gradient_size(const semgp_model* model);
int semgp_model_level_code(const semgp_model* model, size_t column, const char* level, double* out,
                           semgp_error* error);
/* The same, but an unknown level is an error. */
int semgp_model_level_code_strict(const semgp_model* model, size_t column, const char* level,
                                  double* out, semgp_error* error);
int semgp_model_training_range(const semgp_model* model, size_t column, double* low, double* high,
                               semgp_error* error);

/* Each writes the results of one row after another. `threads` 0 means all that are allowed. */
int semgp_model_predict(const semgp_model* model, const double* x, size_t rows,
                        ptrdiff_t row_stride, ptrdiff_t column_stride, size_t threads, double* out,
                        semgp_error* error);
int semgp_model_predict_proba(const semgp_model* model, const double* x, size_t rows,
                              ptrdiff_t row_stride, ptrdiff_t column_stride, size_t threads,
                              double* out, semgp_error* error);
int semgp_model_predict_gradient(const semgp_model* model, const double* x, size_t rows,
                                 ptrdiff_t row_stride, ptrdiff_t column_stride, size_t threads,
                                 double* out, semgp_error* error);
/* 1 for a row with a value beyond the training range, an unknown level or a new gap, or else 0. */
int semgp_model_outside(const semgp_model* model, const double* x, size_t rows,
                        ptrdiff_t row_stride, ptrdiff_t column_stride, int* out,
                        semgp_error* error);

/* For a solver's inner loop: one row, without allocating. A row that the model would refuse gives
 * NAN, and so does a gradient that was not asked for here. A predictor may outlive its model. */
int semgp_predictor_create(const semgp_model* model, int with_gradient, semgp_predictor** out,
                           semgp_error* error);
double semgp_predictor_row(semgp_predictor* predictor, const double* row, ptrdiff_t stride);
void semgp_predictor_gradient(semgp_predictor* predictor, const double* row, ptrdiff_t stride,
                              double* out);
double semgp_predictor_row_and_gradient(semgp_predictor* predictor, const double* row,
                                        ptrdiff_t stride, double* gradient);
int semgp_predictor_outside(const semgp_predictor* predictor, const double* row, ptrdiff_t stride);
void semgp_predictor_free(semgp_predictor* predictor);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
