#include "bench/heap.h"

#include <malloc.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <string>

namespace coco::bench {
namespace {

// glibc's defaults, from mallopt(3).
constexpr int kDefaultMmapMax = 65536;
constexpr int kDefaultTrimThreshold = 128 * 1024;

thread_local std::size_t allocations = 0;

// A line of proc_pid_status(5), such as "VmRSS: 1200 kB".
std::size_t status_bytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != key;) {
  }
  std::size_t kilobytes = 0;
  status >> kilobytes;
  return 1024 * kilobytes;
}

}  // namespace

void keep_heap_warm() {
  mallopt(M_MMAP_MAX, 0);  // Any call to mallopt merges the free chunks.
  mallopt(M_TRIM_THRESHOLD, -1);
}

void make_heap_cold() {
  mallopt(M_MMAP_MAX, kDefaultMmapMax);
  mallopt(M_TRIM_THRESHOLD, kDefaultTrimThreshold);
  malloc_trim(0);
}

std::size_t heap_bytes() {
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

std::size_t peak_resident_growth(const std::function<void()>& work) {
  std::ofstream("/proc/self/clear_refs") << 5;  // Resets the peak.
  const std::size_t before = status_bytes("VmRSS:");
  work();
  return status_bytes("VmHWM:") - before;
}

std::size_t heap_allocations() { return allocations; }

}  // namespace coco::bench

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define COCO_BENCH_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define COCO_BENCH_SANITIZED
#endif
#endif

// Counts each allocation and forwards it to glibc, for one increment and one
// jump. Replacing operator new would not do: MLIR calls malloc directly.
#ifndef COCO_BENCH_SANITIZED
// NOLINTBEGIN: the names and signatures are glibc's.
extern "C" {

void* __libc_malloc(std::size_t size) noexcept;
void* __libc_calloc(std::size_t count, std::size_t size) noexcept;
void* __libc_realloc(void* block, std::size_t size) noexcept;
void* __libc_memalign(std::size_t alignment, std::size_t size) noexcept;

void* malloc(std::size_t size) noexcept {
  ++coco::bench::allocations;
  return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  ++coco::bench::allocations;
  return __libc_calloc(count, size);
}

void* realloc(void* block, std::size_t size) noexcept {
  ++coco::bench::allocations;
  return __libc_realloc(block, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++coco::bench::allocations;
  return __libc_memalign(alignment, size);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}

}  // extern "C"
// NOLINTEND
#endif  // COCO_BENCH_SANITIZED
