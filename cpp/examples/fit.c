/* Fits sin(x0) + x0 x1 / 2, saves the model and loads it. It prints a prediction and its gradient.
 */
#include <math.h>
#include <semgp/semgp.h>
#include <stdio.h>

enum { ROWS = 17 * 17 };

int main(int argc, char** argv) {
  double x[ROWS][2], y[ROWS], row[] = {0.5, 1.0}, value = 0, gradient[2] = {0, 0};
  const char* path = argc > 1 ? argv[1] : "wave.semgp";
  semgp_settings* settings = NULL;
  semgp_model *fitted = NULL, *loaded = NULL;
  semgp_error error;
  int i, failed;
  for (i = 0; i < ROWS; ++i) {
    x[i][0] = i / 17 * 0.25 - 2;
    x[i][1] = i % 17 * 0.25 - 2;
    y[i] = sin(x[i][0]) + x[i][0] * x[i][1] / 2;
  }

  failed = semgp_settings_create("boosted", &settings, &error) ||
           semgp_settings_set(settings, "generations", "200", &error) ||
           semgp_settings_set(settings, "random_state", "1", &error) ||
           semgp_fit(settings, &x[0][0], ROWS, 2, 2, 1, y, NULL, &fitted, &error) ||
           semgp_model_save(fitted, path, &error) || semgp_model_load(path, &loaded, &error) ||
           semgp_model_predict(loaded, row, 1, 2, 1, 0, &value, &error) ||
           semgp_model_predict_gradient(loaded, row, 1, 2, 1, 0, gradient, &error);
  if (failed) fprintf(stderr, "%s\n", error.message);
  if (!failed) printf("%.17g %.17g %.17g\n", value, gradient[0], gradient[1]);

  semgp_model_free(loaded);
  semgp_model_free(fitted);
  semgp_settings_free(settings);
  return failed || fabs(value - sin(0.5) - 0.25) > 0.05;
}
