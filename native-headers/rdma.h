/* libibverbs and librdmacm share their structs, so one jextract run covers both. */
#include <infiniband/verbs.h>
#include <infiniband/ib.h>
#include <rdma/rdma_cma.h>
