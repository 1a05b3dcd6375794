// Times the cuSPARSE and cuBLAS counterparts of the kernels in ../kernels.js, in its order, a line of JSON each.
//
//   ./kernels FILE CALLS BLOCK_SIZE LENGTH SPACING [ROWS COLS]...

#include <functional>

#include "vendor/blocks.cuh"
#include "vendor/problem.hpp"

using Call = std::function<void()>;

__global__ void fillWithOnes(int count, double* values) {
  if (threadNumber() < count) values[threadNumber()] = 1;
}

DeviceArray<double> ones(int count) { return DeviceArray<double>(std::vector<double>(count, 1)); }

// Prints the seconds of one call by the quickest of these ways, and the norm that it leaves in a vector of ones.
void measure(const Libraries& libraries, int calls, double* result, int length, const std::vector<Call>& ways) {
  double best = INFINITY;
  const DeviceArray<double> norm(1);
  for (const Call& call : ways) {
    launch(fillWithOnes, length, result);
    call();
    CHECK(cublasDnrm2(libraries.blas, length, result, 1, norm.data()));
    const double started = timeWhenIdle();
    for (int count = 0; count < calls; count++) call();
    best = std::min(best, (timeWhenIdle() - started) / calls);
  }
  std::printf("{\"seconds\": %.9f, \"norm\": %.17g}\n", best, download(norm.data()));
}

void measureSparse(const Libraries& libraries, const Problem& problem, int calls, int blockSize) {
  const Matrix matrix = uploadMatrix(problem);
  std::vector<double> ramp(problem.rows);
  for (int row = 0; row < problem.rows; row++) ramp[row] = 1 + row % 7;
  const DeviceArray<double> x(ramp), y(problem.rows);
  const auto applying = [&](Operator& method) { return [&] { method.apply(x.data(), y.data()); }; };

  Product product(libraries, matrix);
  measure(libraries, calls, y.data(), problem.rows, {applying(product)});
  BlockProduct byRows(libraries, matrix, blockSize, CUSPARSE_DIRECTION_ROW);
  BlockProduct byColumns(libraries, matrix, blockSize, CUSPARSE_DIRECTION_COLUMN);
  measure(libraries, calls, y.data(), problem.rows, {applying(byRows), applying(byColumns)});
  BlockLu luByRows(libraries, matrix, blockSize, CUSPARSE_DIRECTION_ROW);
  BlockLu luByColumns(libraries, matrix, blockSize, CUSPARSE_DIRECTION_COLUMN);
  measure(libraries, calls, y.data(), problem.rows, {applying(luByRows), applying(luByColumns)});
}

void measureAxpby(const Libraries& libraries, int calls, double* values, int spacing, double* y, int length) {
  std::vector<int> spaced(length / spacing);
  for (size_t k = 0; k < spaced.size(); k++) spaced[k] = spacing * k;
  const DeviceArray<int> places(spaced);
  cusparseSpVecDescr_t sparse;
  Owned<cusparseDnVecDescr_t, cusparseDestroyDnVec> dense;
  CHECK(cusparseCreateSpVec(&sparse, length, spaced.size(), places.data(), values, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  CHECK(cusparseCreateDnVec(dense.out(), length, y, CUDA_R_64F));
  const double alpha = 2, beta = 0.5;
  measure(libraries, calls, y, length, {[&] { CHECK(cusparseAxpby(libraries.sparse, &alpha, sparse, &beta, dense)); }});
  CHECK(cusparseDestroySpVec(sparse));
}

int main(int count, char** arguments) try {
  if (count < 6) throw std::invalid_argument("usage: kernels FILE CALLS BLOCK_SIZE LENGTH SPACING [ROWS COLS]...");
  const auto number = [&](int index) { return std::stoi(arguments[index]); };
  const int calls = number(2), length = number(4), spacing = number(5);
  const Libraries libraries;
  const DeviceArray<double> source = ones(length), target(length), values = ones(length / spacing);
  const DeviceArray<double> one = ones(1), zero(1);

  measure(libraries, calls, target.data(), length, {[&] { copyOnDevice(source.data(), target.data(), length); }});
  measureSparse(libraries, readProblem(arguments[1]), calls, number(3));
  for (int index = 6; index + 1 < count; index += 2) {
    const int rows = number(index), cols = number(index + 1);
    for (const cublasOperation_t op : {CUBLAS_OP_N, CUBLAS_OP_T}) {
      const Call gemv = [&] {
        CHECK(cublasDgemv(libraries.blas, op, rows, cols, one.data(), source.data(), rows, values.data(), 1,
                          zero.data(), target.data(), 1));
      };
      measure(libraries, calls, target.data(), op == CUBLAS_OP_N ? rows : cols, {gemv});
    }
  }
  measureAxpby(libraries, calls, values.data(), spacing, target.data(), length);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "kernels: %s\n", error.what());
  return EXIT_FAILURE;
}
