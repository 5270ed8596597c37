#include "evolution/checkpoint.hpp"

#include "inputs/encoder_file.hpp"
#include "support/text.hpp"

namespace semgp::detail {
namespace {

constexpr Format kCheckpointFormat{"SEMGPRUN", "checkpoint", 3};

// A setting that the saved run's release lacked had what is now its default.
void compare_settings(Reader& reader, const Description& description) {
  const std::string method = reader.string();
  require(method == description.method, "cannot resume: the saved run is of another method");
  Pairs saved = reader.pairs();
  Pairs defaults = description.of_defaults().values;
  // The law search's default functions have grown since version 2, and its runs grow with them.
  if (reader.version() < 3 && method == "law" &&
      description.values.at("functions") == defaults["functions"] &&
      saved["functions"] == R"(["exp", "sin", "cos", "log", "tanh", "asin"])")
    saved.erase("functions");
  saved.merge(defaults);
  for (const auto& [name, value] : saved) {
    const auto now = description.values.find(name);
    reader.expect(now != description.values.end(), "it has an unknown setting");
    require(name == "generations" || now->second == value, "cannot resume: ", name, " is ",
            now->second, ", but the saved run had ", value);
  }
}

// A reader that has come as far as the generation.
Reader past_the_seed(std::string_view bytes) {
  Reader reader(kCheckpointFormat, bytes);
  reader.string();
  reader.pairs();
  if (reader.version() > 1) reader.pairs();
  reader.integer();
  reader.string();
  reader.integer();
  return reader;
}

void compare_hooks(const Pairs& saved, const Pairs& given) {
  const auto name_in = [](const Pairs& hooks, const std::string& hook) {
    return hooks.count(hook) ? text("'", hooks.at(hook), "'") : "none";
  };
  for (const Pairs* hooks : {&saved, &given}) {
    for (const auto& [hook, name] : *hooks) {
      require(name_in(saved, hook) == name_in(given, hook), "cannot resume: ", hook, " is ",
              name_in(given, hook), ", but the saved run had ", name_in(saved, hook));
    }
  }
}

}  // namespace

std::vector<Column> columns_of_saved_run(std::string_view bytes) {
  Reader reader = past_the_seed(bytes);
  reader.integer();
  reader.named_vectors();
  std::vector<Column> columns;
  for (const ColumnEncoding& column : read_encoder(reader).columns)
    columns.push_back({column.kind, column.levels});
  return columns;
}

std::string save_run(const Description& description, std::uint64_t fingerprint,
                     const RunState& state, const Encoder& encoder, Method& method) {
  Writer writer(kCheckpointFormat);
  writer.string(description.method);
  writer.pairs(description.values);
  writer.pairs(description.hooks);
  writer.integer(fingerprint);
  writer.string(kernels().name);
  writer.integer(state.seed);
  writer.integer(state.generation);
  writer.named_vectors(state.history);
  write_encoder(writer, encoder);
  method.save(writer);
  return std::move(writer).finish();
}

template <class Action>
auto SavedRun::naming_the_file(Action action) {
  try {
    return action();
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    fail(source_, error.what());
  }
}

SavedRun::SavedRun(const Control& control, const CheckpointFile& file)
    : control_(control), bytes_(control.resume) {
  if (control.checkpoint.empty() || !bytes_.empty()) return;
  source_ = file.path() + ": ";
  std::optional<std::string> found =
      file.read(kCheckpointFormat.magic, [&](const std::string& bytes) {
        return naming_the_file([&] { return static_cast<double>(past_the_seed(bytes).integer()); });
      });
  found ? void(bytes_ = file_ = std::move(*found)) : source_.clear();
}

RunState SavedRun::open(const Description& description, std::uint64_t fingerprint,
                        std::size_t generations, Problem& problem) {
  return naming_the_file([&] {
    Reader& reader = reader_.emplace(kCheckpointFormat, bytes_);
    compare_settings(reader, description);
    if (reader.version() > 1) {
      compare_hooks(reader.pairs(), description.hooks);
    } else {
      Pairs newer = description.hooks;
      if (newer.erase("custom_operator") && control_.warn)
        control_.warn("the saved run is too old to say whether it had this custom_operator");
      compare_hooks({}, newer);
    }
    require(reader.integer() == fingerprint,
            "cannot resume: the data differs from the saved run's");
    const std::string saved_kernels = reader.string();
    RunState state;
    state.seed = reader.integer();
    require(control_.seed.value_or(state.seed) == state.seed,
            "cannot resume: the seed differs from the saved run's, which was ", state.seed);
    state.generation = reader.integer();
    require(state.generation <= generations, "cannot resume: generations is ", generations,
            ", but the saved run has already made ", state.generation);
    state.history = reader.named_vectors();
    for (const auto& [name, series] : state.history) {
      reader.expect(series.size() == state.generation + 1, "its history has the wrong length");
    }
    reader.expect(state.history.count("train_error") == 1, "it has no history");
    reader.version() > 1 ? problem.use_encoder(read_encoder(reader)) : problem.use_plain_scaling();
    if (saved_kernels != kernels().name && control_.warn) {
      control_.warn(text("the saved run used the ", saved_kernels, " kernels and this one uses ",
                         kernels().name, ", so it will not equal an unbroken run bit for bit"));
    }
    return state;
  });
}

void SavedRun::load_into(Method& method) {
  naming_the_file([&] {
    method.load(*reader_);
    reader_->finish();
  });
  if (!method.searches_as_in(reader_->version()) && control_.warn) {
    control_.warn("the saved run is from an earlier release, and goes on under this one's search");
  }
  reader_.reset();
  std::string().swap(file_);
}

}  // namespace semgp::detail
