/* What the stand-ins for both vendors share: the GPUs, their memory and the record. README.md has the settings. */
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* check-headers includes a vendor's header first. Each constant and each function here must then agree with it. */
#ifdef VENDOR_HEADERS
#define CONSTANT(name, value) _Static_assert(name == value, #name)
#else
#define CONSTANT(name, value) enum { name = value }
#endif

#pragma GCC visibility push(hidden)

/* Both vendors give these results the same numbers. */
enum { OK = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_DEVICE = 101, PAGE = 4096 };
enum kind { DEVICE_MEMORY, MANAGED_MEMORY, HOST_MEMORY };

long setting(const char *name, long fallback);
void record(const char *format, ...) __attribute__((format(printf, 1, 2)));

int gpu_count(void);
int check_gpu(int gpu);
int gpu_name(int gpu, char *name, int room);
int gpu_address(int gpu, char *address, int room);

int allocate(int gpu, enum kind kind, size_t size, uint64_t *address);
int release(uint64_t address, bool host);
int copy_to(uint64_t address, const void *from, size_t size);
int copy_from(void *to, uint64_t address, size_t size);
int export_dmabuf(uint64_t address, size_t size, uint64_t offset, int *fd);

#pragma GCC visibility pop
