/* A stand-in libmlx5. perftest 6.29 asks it about any device with Mellanox's vendor id, and stops if it gets no answer. */
#include <infiniband/mlx5dv.h>

/* No vendor feature is offered. The fields after these are valid only where the mask says so. */
int mlx5dv_query_device(__attribute__((unused)) struct ibv_context *context, struct mlx5dv_context *out)
{
	out->version = 0;
	out->flags = 0;
	out->comp_mask = 0;
	return 0;
}
