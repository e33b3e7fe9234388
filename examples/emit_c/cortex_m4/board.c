/* Runs the model once on bare metal, and prints its first output and the stack that it took. */
#include <stdint.h>
#include <string.h>

#include "model.h"

extern unsigned char data_source[], data_start[], data_end[], bss_end[], stack_top[];

static uint64_t arena[MODEL_ARENA_BYTES / 8 + 1];

/* Arm's semihosting, which the emulator or a debugger serves. */
enum { WRITE_TEXT = 0x04, EXIT = 0x18, EXIT_OK = 0x20026, EXIT_FAULT = 0x20023 };

static void ask_host(uintptr_t request, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = request;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(const char* text) { ask_host(WRITE_TEXT, (uintptr_t)text); }

static void print_digits(uint32_t number, uint32_t base, int least) {
  const char digit[] = {"0123456789abcdef"[number % base], 0};
  if (number >= base || least > 1) print_digits(number / base, base, least - 1);
  print(digit);
}

__attribute__((noinline)) static void run(void) {
  unsigned char* input = model_input(arena, 0);
  for (uint32_t i = 0; i < MODEL_INPUT_0_BYTES; ++i) input[i] = (unsigned char)(i * 37 % 64);

  enum { WATCHED = 8192, UNTOUCHED = 0xa5 };
  volatile unsigned char* top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int i = 1; i <= WATCHED; ++i) top[-i] = UNTOUCHED;
  model_run(arena);
  int stack = WATCHED;
  while (stack > 0 && top[-stack] == UNTOUCHED) --stack;

  const unsigned char* output = model_output(arena, 0);
  print("output 0: ");
  for (uint32_t i = 0; i < MODEL_OUTPUT_0_BYTES; ++i) print_digits(output[i], 16, 2);
  print("\nstack: ");
  print_digits((uint32_t)stack, 10, 1);
  print(" bytes\n");
}

static void reset(void) {
  *(volatile uint32_t*)0xe000ed88 |= UINT32_C(0xf) << 20; /* Turns the floating-point unit on. */
  __asm__ volatile("dsb\nisb");
  memcpy(data_start, data_source, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(data_end, 0, (uintptr_t)bss_end - (uintptr_t)data_end);
  run();
  ask_host(EXIT, EXIT_OK);
}

static void fault(void) { ask_host(EXIT, EXIT_FAULT); }

__attribute__((section(".vectors"), used)) static const struct {
  void* stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
