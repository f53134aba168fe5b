/* HIP allocates the memory, and the HSA runtime beneath it exports it. */
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#include <hsa/hsa_ext_amd.h>
