#include <optional>

#include "bindings.hpp"

namespace semgp::python {
namespace {

using namespace py::literals;

// What a callback gets. Its numbers outlive the call; its access to the population does not.
struct ProgressHandle : Progress {};

// An exception from a callback or a signal handler stops the fit, and is handed back beside the
// result, so that Ctrl-C loses nothing.
class Watchers {
 public:
  void attach(Control& control, const py::object& callback) {
    control.interrupted = [this] {
      return stops([] {
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        return false;
      });
    };
    control.warn = [this](const std::string& message) { warnings.push_back(message); };
    if (callback.is_none()) return;
    control.callback = [this, &callback](const Progress& progress) {
      const auto handle = std::make_shared<ProgressHandle>(ProgressHandle{progress});
      const bool stop = stops([&] { return static_cast<bool>(py::bool_(callback(handle))); });
      handle->population = nullptr;
      return stop;
    };
  }

  py::object raised = py::none();
  std::vector<std::string> warnings;

 private:
  template <class Call>
  bool stops(Call call) {
    const Locked locked;
    try {
      return call();
    } catch (const py::error_already_set& error) {
      raised = error.value();
      if (error.trace()) PyException_SetTraceback(raised.ptr(), error.trace().ptr());
      return true;
    }
  }
};

py::dict dictionary_of(Result result, const Watchers& watchers) {
  py::dict history;
  for (auto& [name, series] : result.history) history[name.c_str()] = array_of(std::move(series));
  const auto listed = [](const std::vector<FrontPoint>& points) {
    py::list pairs;
    for (const FrontPoint& point : points)
      pairs.append(py::make_tuple(point.model, point.train_error));
    return pairs;
  };
  return py::dict("model"_a = result.model, "semantics"_a = array_of(std::move(result.semantics)),
                  "history"_a = history, "mdd"_a = array_of(std::move(result.mdd)),
                  "mutation_changes"_a = array_of(std::move(result.mutation_changes)),
                  "evolved_rows"_a = result.evolved_rows, "front"_a = listed(result.front),
                  "alternatives"_a = listed(result.alternatives),
                  "state"_a = py::bytes(result.state), "checkpointed"_a = result.checkpointed,
                  "raised"_a = watchers.raised, "warnings"_a = watchers.warnings);
}

// From the rank, the count, mpi4py's Allreduce, IN_PLACE, SUM and MAX. The tuple is borrowed.
Ranks ranks_of(const py::tuple& mpi) {
  return {mpi[0].cast<std::size_t>(), mpi[1].cast<std::size_t>(),
          [&mpi](double* values, std::size_t size, Reduction how) {
            const Locked locked;
            const py::array_t<double> view(static_cast<py::ssize_t>(size), values, py::none());
            mpi[2](mpi[3], view, mpi[how == Reduction::sum ? 4 : 5]);
          }};
}

using Columns = std::vector<std::pair<int, std::vector<std::string>>>;

std::vector<Column> described(const Columns& columns) {
  std::vector<Column> all;
  for (const auto& [kind, levels] : columns) all.push_back({static_cast<ColumnKind>(kind), levels});
  return all;
}

py::array deal_folds(const Matrix& inputs, const Vector& target, const Columns& columns,
                     std::vector<std::string> classes, const Vector& groups, std::size_t count,
                     std::uint64_t seed) {
  Data data{view_of(inputs), view_of(target)};
  data.columns = described(columns);
  data.classes = std::move(classes);
  data.groups = view_of(groups);
  return array_of(detail::deal_folds(data, count, seed));
}

py::dict run_fit(const std::string& method, const py::dict& values, const Matrix& inputs,
                 const Vector& target, const std::optional<Vector>& weights,
                 const std::optional<std::pair<Matrix, Vector>>& eval_set,
                 std::vector<std::string> feature_names, const Columns& columns,
                 std::string target_name, std::vector<std::string> classes,
                 const std::optional<Vector>& groups, const std::optional<Vector>& order,
                 std::optional<std::uint64_t> seed, std::size_t threads,
                 std::optional<double> max_time, const py::object& callback, std::string checkpoint,
                 double checkpoint_every, bool keep_state, const py::bytes& resume,
                 const std::optional<py::tuple>& mpi, std::optional<Model> init_model,
                 bool history_in_rmse) {
  const AnySettings settings = settings_from(method, values);
  Data data{view_of(inputs), view_of(target)};
  if (weights) data.weights = view_of(*weights);
  if (eval_set) {
    data.eval_inputs = view_of(eval_set->first);
    data.eval_target = view_of(eval_set->second);
  }
  data.feature_names = std::move(feature_names);
  data.columns = described(columns);
  data.target_name = std::move(target_name);
  data.classes = std::move(classes);
  if (groups) data.groups = view_of(*groups);
  if (order) data.order = view_of(*order);

  Control control;
  control.seed = seed;
  control.threads = threads;
  control.max_time = max_time;
  control.checkpoint = std::move(checkpoint);
  control.checkpoint_every = checkpoint_every;
  control.keep_state = keep_state;
  control.resume = resume;
  control.init_model = std::move(init_model);
  if (mpi) control.ranks = ranks_of(*mpi);
  Watchers watchers;
  watchers.attach(control, callback);
  const auto error = history_in_rmse ? detail::HistoryError::rmse : detail::HistoryError::minimised;
  Result result = unlocked([&] { return detail::fit_any(settings, data, control, error); });
  return dictionary_of(std::move(result), watchers);
}

}  // namespace

void bind_fit(py::module_& module) {
  py::class_<ProgressHandle, std::shared_ptr<ProgressHandle>>(
      module, "Progress", "The state of a run after a generation, as a callback gets it.")
      .def_readonly("generation", &Progress::generation)
      .def_readonly("generations", &Progress::generations)
      .def_readonly("train_error", &Progress::train_error)
      .def_readonly("eval_error", &Progress::eval_error)
      .def_readonly("size", &Progress::size)
      .def_readonly("seconds", &Progress::seconds)
      .def_property_readonly("population", [](const ProgressHandle& progress) {
        if (!progress.population)
          throw Error("the population can be read only inside the callback");
        return array_of(progress.population());
      });

  module.def("columns_of_saved_run", [](const py::bytes& bytes) {
    Columns columns;
    for (const Column& column : detail::columns_of_saved_run(bytes))
      columns.emplace_back(static_cast<int>(column.kind), column.levels);
    return columns;
  });
  module.def("deal_folds", deal_folds);
  module.def("fit", run_fit, "method"_a, "settings"_a, "X"_a, "y"_a, py::kw_only(),
             "weights"_a = py::none(), "eval_set"_a = py::none(), "feature_names"_a = py::list(),
             "columns"_a = py::list(), "target_name"_a = "", "classes"_a = py::list(),
             "groups"_a = py::none(), "order"_a = py::none(), "seed"_a = py::none(),
             "threads"_a = 0, "max_time"_a = py::none(), "callback"_a = py::none(),
             "checkpoint"_a = py::bytes(), "checkpoint_every"_a = 60.0, "keep_state"_a = false,
             "resume"_a = py::bytes(), "mpi"_a = py::none(), "init_model"_a = py::none(),
             "history_in_rmse"_a = false);
}

}  // namespace semgp::python
