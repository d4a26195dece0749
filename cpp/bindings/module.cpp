// Arrays become views, the GIL is released, and signals are checked between steps.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <vector>

#include "mirlink/complete.hpp"
#include "mirlink/svt.hpp"

namespace py = pybind11;
using namespace py::literals;

namespace {

template <class T>
using Array = py::array_t<T, 0>;

template <class T, class Element>
mirlink::View<T> view_of(T* data, const Array<Element>& array) {
  if (array.ndim() != 2) {
    throw std::invalid_argument("expected a 2-D array");
  }
  constexpr auto size = static_cast<py::ssize_t>(sizeof(T));
  return {data, array.shape(0), array.shape(1), array.strides(0) / size, array.strides(1) / size};
}

mirlink::Result complete(const Array<double>& matrix, const std::optional<Array<bool>>& mask,
                         Array<double>& out, const mirlink::Settings& settings,
                         const py::object& progress) {
  using Clock = std::chrono::steady_clock;
  const mirlink::Input input = view_of(matrix.data(), matrix);
  const mirlink::Mask observed = mask ? view_of(mask->data(), *mask) : mirlink::Mask();
  const mirlink::Output output = view_of(out.mutable_data(), out);
  const bool silent = progress.is_none();
  auto next_check = Clock::now();
  const mirlink::Observer observer = [&](const mirlink::Step& step) {
    // Taking the GIL from a busy thread costs milliseconds, more than a small problem's step.
    if (silent && Clock::now() < next_check) {
      return true;
    }
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) {
      throw py::error_already_set();
    }
    if (!silent) {
      progress(step.round, step.rounds, step.iteration, step.change);
    }
    next_check = Clock::now() + std::chrono::milliseconds(20);
    return true;
  };
  const py::gil_scoped_release release;
  return mirlink::complete(input, observed, output, settings, observer);
}

/// Without the GIL, Python threads that share one object would share its workspace.
class LockedThresholder {
 public:
  LockedThresholder(mirlink::Backend backend, double tolerance)
      : thresholder_({backend, tolerance}) {}

  mirlink::Index apply(const Array<double>& matrix, const std::vector<double>& thresholds,
                       Array<double>& out) {
    const mirlink::Input input = view_of(matrix.data(), matrix);
    const mirlink::Output output = view_of(out.mutable_data(), out);
    const py::gil_scoped_release release;
    const std::scoped_lock lock(mutex_);
    return thresholder_.apply(input, thresholds, output);
  }

 private:
  mirlink::Thresholder thresholder_;
  std::mutex mutex_;
};

}  // namespace

PYBIND11_MODULE(_core, module) {
  using mirlink::Profile;
  using mirlink::Result;
  using mirlink::Settings;

  module.attr("SVT_TOLERANCE") = mirlink::SvtSettings().tolerance;

  py::enum_<mirlink::Method>(module, "Method")
      .value("amcsmma", mirlink::Method::amcsmma)
      .value("tspn", mirlink::Method::tspn)
      .value("bnnr", mirlink::Method::bnnr);
  py::enum_<mirlink::Backend>(module, "Backend")
      .value("fast", mirlink::Backend::fast)
      .value("exact", mirlink::Backend::exact);

  py::class_<Settings>(module, "Settings")
      .def(py::init<mirlink::Method>())
      .def_readwrite("backend", &Settings::backend)
      .def_readwrite("rounds", &Settings::rounds)
      .def_readwrite("rank", &Settings::rank)
      .def_readwrite("alpha", &Settings::alpha)
      .def_readwrite("beta", &Settings::beta)
      .def_readwrite("gamma", &Settings::gamma)
      .def_readwrite("p", &Settings::p)
      .def_readwrite("retarget", &Settings::retarget)
      .def_readwrite("max_iter", &Settings::max_iter)
      .def_readwrite("tol1", &Settings::tol1)
      .def_readwrite("tol2", &Settings::tol2);

  py::class_<Result>(module, "Result")
      .def_readonly("iterations", &Result::iterations)
      .def_readonly("history", &Result::history)
      .def_readonly("converged", &Result::converged)
      .def_property_readonly("profile", [](const Result& result) {
        const Profile& spent = result.profile;
        return py::dict("dense"_a = spent.dense, "multiply"_a = spent.multiply,
                        "project"_a = spent.project, "rotate"_a = spent.rotate,
                        "update"_a = spent.update, "total"_a = spent.total,
                        "flops"_a = spent.flops);
      });

  module.def("complete", &complete, "matrix"_a.noconvert(), "mask"_a.noconvert(),
             "out"_a.noconvert(), "settings"_a, "progress"_a);
  module.def("workspace_bytes", &mirlink::workspace_bytes);

  py::class_<LockedThresholder>(module, "Thresholder")
      .def(py::init<mirlink::Backend, double>())
      .def("apply", &LockedThresholder::apply, "matrix"_a.noconvert(), "thresholds"_a,
           "out"_a.noconvert());
}
