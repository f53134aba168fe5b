/* The driver API, which needs no CUDA toolkit at run time. */
#include <cuda.h>
