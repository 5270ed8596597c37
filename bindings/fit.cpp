#include <numeric>
#include <optional>

#include "bindings.hpp"

namespace semgp::python {
namespace {

using namespace py::literals;

// What a callback gets. Its numbers outlive the call; its access to the population does not.
struct ProgressHandle : Progress {
  const Progress& in_callback() const {
    if (!population) throw Error("population, size and record work only inside the callback");
    return *this;
  }
};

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
    if (callback.is_none()) return;
    control.callback = [this, &callback](const Progress& progress) {
      const auto handle = std::make_shared<ProgressHandle>(ProgressHandle{progress});
      const bool stop = stops([&] { return static_cast<bool>(py::bool_(callback(handle))); });
      handle->population = nullptr;
      return stop;
    };
  }

  py::object raised = py::none();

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
  for (auto& [name, series] : result.history) history[py::str(name)] = array_of(std::move(series));
  constexpr const char* kKinds[] = {"smaller", "winner", "larger", "guess"};
  py::list formulas;
  for (const KeptFormula& kept : result.formulas)
    formulas.append(py::make_tuple(kKinds[kept.kind], kept.model));
  return py::dict("model"_a = result.model, "semantics"_a = array_of(std::move(result.semantics)),
                  "history"_a = history, "mdd"_a = array_of(std::move(result.mdd)),
                  "mutation_changes"_a = array_of(std::move(result.mutation_changes)),
                  "evolved_rows"_a = result.evolved_rows, "formulas"_a = formulas,
                  "state"_a = py::bytes(result.state), "checkpointed"_a = result.checkpointed,
                  "raised"_a = watchers.raised, "warnings"_a = result.warnings);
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

// Sets `out` to the item of that name, unless there is none or it is None.
template <class Value>
void take(const py::dict& from, const char* name, Value& out) {
  if (from.contains(name) && !from[name].is_none()) out = from[name].cast<Value>();
}

// It keeps alive the arrays that it views.
class HeldData : public Data {
 public:
  explicit HeldData(const py::dict& given) {
    hold<Matrix>(given, "X", inputs);
    hold<Vector>(given, "y", target);
    hold<Vector>(given, "weights", weights);
    hold<Matrix>(given, "eval_X", eval_inputs);
    hold<Vector>(given, "eval_y", eval_target);
    hold<Vector>(given, "eval_weights", eval_weights);
    hold<Vector>(given, "groups", groups);
    hold<Vector>(given, "order", order);
    take(given, "feature_names", feature_names);
    take(given, "column_labels", column_labels);
    take(given, "target_name", target_name);
    take(given, "classes", classes);
    take(given, "class_type", class_type);
    take(given, "gap_texts", gap_codes.texts);
    take(given, "gap_numbers", gap_codes.numbers);
    std::vector<py::dict> described;
    take(given, "columns", described);
    for (const py::dict& fields : described) columns.push_back(column_from(fields));
    sorts_levels = true;  // Python reads new rows by their names
    // In a table NaN is a gap, unless the setting `missing` forbids them all.
    columns_with_gaps.resize(inputs.columns);
    std::iota(columns_with_gaps.begin(), columns_with_gaps.end(), 0);
  }

 private:
  template <class Array, class View>
  void hold(const py::dict& given, const char* name, View& view) {
    std::optional<Array> array;
    take(given, name, array);
    if (!array) return;
    view = view_of(*array);
    arrays_.push_back(*array);
  }

  std::vector<py::array> arrays_;
};

py::dict run_fit(const std::string& method, const py::dict& values, const py::dict& given,
                 const py::dict& how) {
  const Settings settings = settings_from(method, values);
  const HeldData data(given);
  Control control;
  take(how, "seed", control.seed);
  take(how, "threads", control.threads);
  take(how, "max_time", control.max_time);
  take(how, "seconds_spent", control.seconds_spent);
  take(how, "init_model", control.init_model);
  take(how, "in_study", control.in_study);
  take(how, "checkpoint", control.checkpoint);
  take(how, "checkpoint_every", control.checkpoint_every);
  take(how, "keep_state", control.keep_state);
  py::bytes state;
  py::tuple mpi;
  py::object callback = py::none();
  take(how, "resume", state);
  take(how, "mpi", mpi);
  take(how, "callback", callback);
  control.resume = state;
  if (!mpi.empty()) control.ranks = ranks_of(mpi);
  Watchers watchers;
  watchers.attach(control, callback);
  return dictionary_of(unlocked([&] { return fit(settings, data, control); }), watchers);
}

}  // namespace

void bind_fit(py::module_& module) {
  using Handle = const ProgressHandle&;
  py::class_<ProgressHandle, std::shared_ptr<ProgressHandle>>(
      module, "Progress", "The state of a run after a generation, as a callback gets it.")
      .def_readonly("generation", &Progress::generation)
      .def_readonly("generations", &Progress::generations)
      .def_readonly("train_error", &Progress::train_error)
      .def_readonly("eval_error", &Progress::eval_error)
      .def_readonly("evaluations", &Progress::evaluations)
      .def_readonly("seconds", &Progress::seconds)
      .def_readonly("tracing_seconds", &Progress::tracing_seconds)
      .def_property_readonly("size", [](Handle h) { return h.in_callback().size(); })
      .def_property_readonly("population",
                             [](Handle h) { return array_of(h.in_callback().population()); })
      .def(
          "record",
          [](Handle h, const std::string& name, const py::object& value) {
            h.in_callback().record(name, py::float_(value));
          },
          "name"_a, "value"_a);

  module.def("columns_of_saved_run", [](const py::bytes& state, const std::string& path) {
    py::list columns;
    for (const Column& column : detail::columns_of_saved_run(state, path))
      columns.append(fields_of(column));
    return columns;
  });
  module.def("deal_folds", [](const py::dict& data, std::size_t count, std::uint64_t seed) {
    return array_of(detail::deal_folds(HeldData(data), count, seed));
  });
  module.def("fit", run_fit);
}

}  // namespace semgp::python
