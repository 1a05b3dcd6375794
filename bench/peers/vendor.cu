// The GPU peer: cuSPARSE and cuBLAS. Prints one line of JSON for each METHOD.
//
//   nvcc -O3 -arch=native vendor.cu -o vendor -lcusparse -lcublas
//   ./vendor FILE METHOD...

#include <memory>

#include "vendor/preconditioners.cuh"
#include "vendor/problem.hpp"
#include "vendor/solvers.cuh"

constexpr int iterationLimit = 10000;

struct Method {
  std::string solver, precond;
  Transposition transposition = Transposition::byLibrary;
};

struct Outcome {
  int iterations;
  double setupSeconds, solveSeconds;
  std::vector<double> x;
};

Method parseMethod(const std::string& name) {
  if (name != "cg+jacobi" && name != "cg+ic0" && name != "gmres+ilu0")
    throw std::invalid_argument(name + " is not cg+jacobi, cg+ic0 or gmres+ilu0");
  const size_t plus = name.find('+');
  return {name.substr(0, plus), name.substr(plus + 1)};
}

std::unique_ptr<Operator> makePreconditioner(const Libraries& libraries, const Matrix& matrix, const Method& method) {
  if (method.precond == "jacobi") return std::make_unique<Jacobi>(matrix);
  if (method.precond == "ic0") return std::make_unique<IncompleteCholesky>(libraries, matrix, method.transposition);
  return std::make_unique<IncompleteLu>(libraries, matrix);
}

std::unique_ptr<Solver> makeSolver(const Libraries& libraries, const System& system, const Method& method) {
  if (method.solver == "cg") return std::make_unique<ConjugateGradient>(libraries, system);
  return std::make_unique<Gmres>(libraries, system);
}

Outcome run(const Libraries& libraries, const Problem& problem, const Method& method, int maxIterations) {
  const double started = timeWhenIdle();
  const Matrix matrix = uploadMatrix(problem);
  const DeviceArray<double> b(problem.b), x(problem.rows);
  Product product(libraries, matrix);
  const auto preconditioner = makePreconditioner(libraries, matrix, method);
  const auto solver = makeSolver(libraries, {problem.rows, product, *preconditioner, b.data()}, method);
  const double prepared = timeWhenIdle();
  const int iterations = solver->solve(x.data(), maxIterations);
  const double solved = timeWhenIdle();

  Outcome outcome{iterations, prepared - started, solved - prepared, std::vector<double>(problem.rows)};
  download(x.data(), outcome.x.data(), problem.rows);
  return outcome;
}

// The peer gets whichever way of solving with Lᵀ is faster for this matrix on this device.
Transposition fasterTransposition(const Libraries& libraries, const Problem& problem) {
  const Matrix matrix = uploadMatrix(problem);
  const DeviceArray<double> input(problem.b), output(problem.rows);
  const auto seconds = [&](Transposition transposition) {
    IncompleteCholesky preconditioner(libraries, matrix, transposition);
    preconditioner.apply(input.data(), output.data());  // Loads the kernels.
    const double started = timeWhenIdle();
    for (int repeat = 0; repeat < 10; repeat++) preconditioner.apply(input.data(), output.data());
    return timeWhenIdle() - started;
  };
  return seconds(Transposition::stored) < seconds(Transposition::byLibrary) ? Transposition::stored
                                                                            : Transposition::byLibrary;
}

template <class GetProperty>
std::string versionOf(GetProperty getProperty) {
  int majorVersion, minorVersion, patchLevel;
  CHECK(getProperty(MAJOR_VERSION, &majorVersion));
  CHECK(getProperty(MINOR_VERSION, &minorVersion));
  CHECK(getProperty(PATCH_LEVEL, &patchLevel));
  return std::to_string(majorVersion) + "." + std::to_string(minorVersion) + "." + std::to_string(patchLevel);
}

void print(const Problem& problem, const Outcome& outcome) {
  const double residual = std::fmin(relativeResidual(problem, outcome.x), 1e300);  // JSON has no NaN.
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  std::printf(
      R"({"iterations": %d, "relativeResidual": %.17g, "seconds": {"setup": %.9f, "solve": %.9f}, )"
      R"("version": "cuSPARSE %s and cuBLAS %s", "device": "%s"})"
      "\n",
      outcome.iterations, residual, outcome.setupSeconds, outcome.solveSeconds, versionOf(cusparseGetProperty).c_str(),
      versionOf(cublasGetProperty).c_str(), device.name);
}

int main(int count, char** arguments) try {
  if (count < 3) throw std::invalid_argument("usage: vendor FILE METHOD...");
  std::vector<Method> methods;
  for (int index = 2; index < count; index++) methods.push_back(parseMethod(arguments[index]));
  const Problem problem = readProblem(arguments[1]);

  const Libraries libraries;
  for (Method& method : methods) try {
    if (method.precond == "ic0") method.transposition = fasterTransposition(libraries, problem);
    // The libraries choose kernels by size and load each on first use, so rehearse on this very system, past a restart.
    run(libraries, problem, method, restart + 1);
    print(problem, run(libraries, problem, method, iterationLimit));
  } catch (ZeroPivot) {
    std::puts(R"({"relativeResidual": null})");
  }
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "vendor: %s\n", error.what());
  return EXIT_FAILURE;
}
