/* A stand-in libcuda.so.1: the calls of the driver API that put a buffer on a GPU. Results are `unsigned`, as an enum is. */
#include "gpu.h"
#include <dlfcn.h>

CONSTANT(CUDA_SUCCESS, (int)OK);
CONSTANT(CUDA_ERROR_INVALID_VALUE, (int)INVALID_VALUE);
CONSTANT(CUDA_ERROR_OUT_OF_MEMORY, (int)OUT_OF_MEMORY);
CONSTANT(CUDA_ERROR_NOT_INITIALIZED, 3);
CONSTANT(CUDA_ERROR_NO_DEVICE, (int)NO_DEVICE);
CONSTANT(CUDA_ERROR_INVALID_DEVICE, (int)INVALID_DEVICE);
CONSTANT(CUDA_ERROR_INVALID_CONTEXT, 201);
CONSTANT(CUDA_ERROR_NOT_FOUND, 500);
CONSTANT(CUDA_ERROR_NOT_SUPPORTED, 801);
CONSTANT(CU_DEVICE_ATTRIBUTE_INTEGRATED, 18);
CONSTANT(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 33);
CONSTANT(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34);
CONSTANT(CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, 124);
CONSTANT(CU_MEM_ATTACH_GLOBAL, 1);
CONSTANT(CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 1);
CONSTANT(CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE, 1);

typedef unsigned long long pointer;

/* Each GPU has one context, however it is asked for. */
static struct CUctx_st { _Atomic int users; } contexts[64];
static _Thread_local struct CUctx_st *current;
static bool initialised;

static unsigned ready(void) { return initialised ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED; }
static unsigned in_context(void) { return ready() ?: current && current->users ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT; }
static unsigned on_gpu(int gpu) { return ready() ?: (unsigned)check_gpu(gpu); }

unsigned cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : (initialised = gpu_count()) ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
unsigned cuDriverGetVersion(int *version) { return *version = 13000, CUDA_SUCCESS; }
unsigned cuDeviceGetCount(int *count) { return ready() ?: (*count = gpu_count(), 0); }
unsigned cuDeviceGet(int *device, int ordinal) { return on_gpu(ordinal) ?: (*device = ordinal, 0); }
unsigned cuDeviceGetName(char *name, int room, int device) { return ready() ?: (unsigned)gpu_name(device, name, room); }
unsigned cuDeviceGetPCIBusId(char *address, int room, int device) { return ready() ?: (unsigned)gpu_address(device, address, room); }

unsigned cuDeviceGetByPCIBusId(int *device, const char *wanted)
{
	char address[16];
	for (*device = 0; !cuDeviceGetPCIBusId(address, sizeof address, *device); ++*device)
		if (!strcasecmp(address, wanted))
			return CUDA_SUCCESS;
	return ready() ?: CUDA_ERROR_INVALID_DEVICE;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
	switch (attribute) {
	case CU_DEVICE_ATTRIBUTE_INTEGRATED: *value = setting("STAND_IN_GPU_INTEGRATED", 0); break;
	case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: *value = 0x1b + 0x20 * device; break;
	case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID: *value = 0; break;
	case CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED: *value = setting("STAND_IN_GPU_DMABUF", 1); break;
	default: return CUDA_ERROR_INVALID_VALUE;
	}
	return on_gpu(device);
}

unsigned cuGetErrorName(unsigned error, const char **name)
{
#define NAME(code) case code: return *name = #code, CUDA_SUCCESS
	switch (error) {
	NAME(CUDA_SUCCESS); NAME(CUDA_ERROR_INVALID_VALUE); NAME(CUDA_ERROR_OUT_OF_MEMORY); NAME(CUDA_ERROR_NOT_INITIALIZED);
	NAME(CUDA_ERROR_NO_DEVICE); NAME(CUDA_ERROR_INVALID_DEVICE); NAME(CUDA_ERROR_INVALID_CONTEXT); NAME(CUDA_ERROR_NOT_SUPPORTED);
	default: return *name = NULL, CUDA_ERROR_INVALID_VALUE;
	}
}

unsigned cuDevicePrimaryCtxRetain(struct CUctx_st **context, int device)
{
	return on_gpu(device) ?: ((*context = &contexts[device])->users++ ? 0 : (record("open gpu=%d", device), 0));
}

unsigned cuDevicePrimaryCtxRelease_v2(int device)
{
	return on_gpu(device) ?: !contexts[device].users ? CUDA_ERROR_INVALID_CONTEXT : --contexts[device].users ? 0 : (record("close gpu=%d", device), 0);
}

unsigned cuCtxSetCurrent(struct CUctx_st *context) { return ready() ?: (current = context, 0); }
unsigned cuCtxSynchronize(void) { return in_context(); }
unsigned cuCtxDestroy_v2(struct CUctx_st *context) { return cuDevicePrimaryCtxRelease_v2(context - contexts); }

unsigned cuCtxCreate_v2(struct CUctx_st **context, __attribute__((unused)) unsigned flags, int device)
{
	return cuDevicePrimaryCtxRetain(context, device) ?: cuCtxSetCurrent(*context);
}

static unsigned allocate_here(enum kind kind, size_t size, void *address) { return in_context() ?: (unsigned)allocate(current - contexts, kind, size, address); }

unsigned cuMemAlloc_v2(pointer *address, size_t size) { return allocate_here(DEVICE_MEMORY, size, address); }
unsigned cuMemAllocHost_v2(void **address, size_t size) { return allocate_here(HOST_MEMORY, size, address); }
unsigned cuMemFree_v2(pointer address) { return in_context() ?: (unsigned)release(address, false); }
unsigned cuMemFreeHost(void *address) { return in_context() ?: (unsigned)release((uint64_t)address, true); }
unsigned cuMemcpyHtoD_v2(pointer to, const void *from, size_t size) { return in_context() ?: (unsigned)copy_to(to, from, size); }

unsigned cuMemAllocManaged(pointer *address, size_t size, unsigned flags)
{
	return flags == CU_MEM_ATTACH_GLOBAL ? allocate_here(MANAGED_MEMORY, size, address) : CUDA_ERROR_INVALID_VALUE;
}

/* Either address may be the host's, but not both the GPU's. */
unsigned cuMemcpy(pointer to, pointer from, size_t size)
{
	return in_context() ?: copy_to(to, (void *)from, size) ? (unsigned)copy_from((void *)to, from, size) : CUDA_SUCCESS;
}

unsigned cuMemcpyDtoD_v2(pointer to, pointer from, size_t size)
{
	void *between = malloc(size);
	unsigned result = in_context() ?: (unsigned)(copy_from(between, from, size) ?: copy_to(to, between, size));
	return free(between), result;
}

unsigned cuMemGetHandleForAddressRange(void *handle, pointer address, size_t size, unsigned type, unsigned long long flags)
{
	if (type != CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD || address % PAGE || size % PAGE || flags > CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE)
		return CUDA_ERROR_INVALID_VALUE;
	if (flags)
		record("map_through_pcie");
	return in_context() ?: setting("STAND_IN_GPU_DMABUF", 1) ? (unsigned)export_dmabuf(address, size, 0, handle) : CUDA_ERROR_NOT_SUPPORTED;
}

/* The form before CUDA 12, under the name that it is exported by. perftest finds every other function through it. */
#undef cuGetProcAddress
unsigned cuGetProcAddress(const char *name, void **function, __attribute__((unused)) int version, __attribute__((unused)) uint64_t flags)
{
	char newer[128];
	void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
	snprintf(newer, sizeof newer, "%s_v2", name);
	*function = dlsym(self, newer) ?: dlsym(self, name);
	dlclose(self);
	return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
