/* A stand-in libamdhip64.so, and the one call of libhsa-runtime64.so.1 that exports its memory. */
#include "gpu.h"

CONSTANT(hipSuccess, (int)OK);
CONSTANT(hipErrorInvalidValue, (int)INVALID_VALUE);
CONSTANT(hipErrorOutOfMemory, (int)OUT_OF_MEMORY);
CONSTANT(hipErrorNoDevice, (int)NO_DEVICE);
CONSTANT(hipErrorInvalidDevice, (int)INVALID_DEVICE);
CONSTANT(HSA_STATUS_SUCCESS, 0);
CONSTANT(HSA_STATUS_ERROR_INVALID_ALLOCATION, 0x1003);
CONSTANT(HSA_STATUS_ERROR_INVALID_AGENT, 0x1004);

static _Thread_local int current;

unsigned hipGetDeviceCount(int *count) { return (*count = gpu_count()) ? hipSuccess : hipErrorNoDevice; }
unsigned hipSetDevice(int device) { return check_gpu(device) ?: (current = device, hipSuccess); }
unsigned hipDeviceGet(int *device, int ordinal) { return check_gpu(ordinal) ?: (*device = ordinal, hipSuccess); }
unsigned hipDeviceGetName(char *name, int room, int device) { return gpu_name(device, name, room); }
unsigned hipDeviceGetPCIBusId(char *address, int room, int device) { return gpu_address(device, address, room); }
unsigned hipDeviceSynchronize(void) { return hipSuccess; }
unsigned hipMalloc(void **address, size_t size) { return allocate(current, DEVICE_MEMORY, size, (uint64_t *)address); }
unsigned hipFree(void *address) { return release((uint64_t)address, false); }
unsigned hipMemcpyHtoD(void *to, void *from, size_t size) { return copy_to((uint64_t)to, from, size); }

const char *hipGetErrorName(unsigned error)
{
#define NAME(code) case code: return #code
	switch (error) {
	NAME(hipSuccess); NAME(hipErrorInvalidValue); NAME(hipErrorOutOfMemory); NAME(hipErrorNoDevice); NAME(hipErrorInvalidDevice);
	default: return "hipErrorUnknown";
	}
}

/* An allocation may be part of a larger object, so the offset is never 0 here. */
unsigned hsa_amd_portable_export_dmabuf(const void *address, size_t size, int *fd, uint64_t *offset)
{
	if (!setting("STAND_IN_GPU_DMABUF", 1))
		return HSA_STATUS_ERROR_INVALID_AGENT;
	if (export_dmabuf((uint64_t)address, size, 16 * PAGE, fd))
		return HSA_STATUS_ERROR_INVALID_ALLOCATION;
	return *offset = 16 * PAGE, HSA_STATUS_SUCCESS;
}
