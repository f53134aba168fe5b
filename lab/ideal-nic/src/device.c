/* The devices, their contexts and what they say of themselves. */
#include "nic.h"

struct device_context { int async_writer; unsigned queues; _Atomic uint32_t turns; struct verbs_context verbs; };

/* Vendor libraries look just past a device to see whether it is theirs, and must find zeros there. */
static struct device { struct ibv_device verbs; char provider[256]; struct adapter adapter; struct port *ports[MAX_PORTS]; } devices[MAX_DEVICES];
static struct ibv_device *device_list[MAX_DEVICES + 1];
static int device_count;

const struct adapter *adapter_of(const struct ibv_device *device) { return &((const struct device *)device)->adapter; }

static void find_devices(void)
{
	char names[MAX_DEVICES][IBV_SYSFS_NAME_MAX] = { "ideal0", "ideal1" };
	device_count = model.described ? list_described_devices(names) : 2;
	for (int i = 0; i < device_count; i++) {
		struct device *d = &devices[i];
		memcpy(d->verbs.name, names[i], sizeof d->verbs.name);
		d->adapter = model.adapter;
		if (model.described)
			describe_adapter(names[i], &d->adapter);
		d->verbs.node_type = d->adapter.link == IWARP ? IBV_NODE_RNIC : IBV_NODE_CA;
		d->verbs.transport_type = d->adapter.link == IWARP ? IBV_TRANSPORT_IWARP : IBV_TRANSPORT_IB;
		device_list[i] = &d->verbs;
	}
}

static struct device_context *device_of(struct ibv_context *context)
{
	return (void *)((char *)context - offsetof(struct device_context, verbs.context));
}

unsigned *queues_of(struct ibv_context *context) { return &device_of(context)->queues; }

/* A context's QPs take a bond's members in turn. */
uint32_t next_turn(struct ibv_context *context) { return device_of(context)->turns++; }

struct port *port_of(const struct ibv_device *device, unsigned port_num)
{
	static pthread_mutex_t ports_lock = PTHREAD_MUTEX_INITIALIZER;
	const struct adapter *adapter = adapter_of(device);
	struct port **port = &((struct device *)device)->ports[port_num - 1];
	pthread_mutex_lock(&ports_lock);
	if (!*port) {
		uint32_t number;
		if (close(create_numbered("port", sizeof **port, &number)) || !(*port = map_numbered("port", number, PAGE)))
			perror("ideal-nic: cannot create a port"), abort();
		**port = (struct port){ .link.epoch_ns = now_ns(), .ns_per_byte = adapter->ns_per_byte, .number = number,
			.stall_after_ps = adapter->stall_after_ns * 1000, .stall_ps = adapter->stall_ns * 1000,
			.paced = model.paced, .active = adapter->port[port_num - 1].state == IBV_PORT_ACTIVE, .cable = adapter->cable };
	}
	pthread_mutex_unlock(&ports_lock);
	return *port;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attr)
{
	const struct adapter *adapter = adapter_of(context->device);
	__be64 guid = ibv_get_device_guid(context->device);
	*attr = (struct ibv_device_attr){ .node_guid = guid, .sys_image_guid = adapter->described ? adapter->system_guid : guid,
		.vendor_id = adapter->vendor_id, .vendor_part_id = adapter->part_id, .device_cap_flags = IBV_DEVICE_XRC,
		.max_mr_size = ~0ull, .page_size_cap = PAGE, .max_qp = 1 << 16, .max_qp_wr = adapter->max_qp_wr, .max_sge = 1,
		.max_cq = 1 << 16, .max_cqe = 1 << 22, .max_mr = 1 << 16, .max_pd = 1 << 16, .max_ah = 1 << 16,
		.max_srq = 1 << 16, .max_srq_wr = MAX_DEPTH, .max_srq_sge = 1,
		.max_mcast_grp = 1 << 10, .max_mcast_qp_attach = MAX_MEMBERS, .max_total_mcast_qp_attach = MAX_MEMBERS << 10,
		.max_qp_rd_atom = adapter->max_rd_atomic, .max_qp_init_rd_atom = adapter->max_rd_atomic,
		.atomic_cap = adapter->atomics ? IBV_ATOMIC_HCA : IBV_ATOMIC_NONE,
		.max_pkeys = model.pkey_count, .phys_port_cnt = model.ports };
	memcpy(attr->fw_ver, adapter->firmware, sizeof attr->fw_ver);
	return record_call("query_device", 0, " context=%u", index_of(CONTEXT, context));
}

static int query_device_ex(struct ibv_context *context, UNUSED const struct ibv_query_device_ex_input *input,
			   struct ibv_device_attr_ex *out, size_t size)
{
	struct ibv_device_attr_ex attr = { .phys_port_cnt_ex = model.ports, .xrc_odp_caps = model.odp,
		.packet_pacing_caps = { 1, UINT32_MAX, adapter_of(context->device)->link == ROCE ? 1 << IBV_QPT_RAW_PACKET : 0 },
		.odp_caps = { .general_caps = model.odp ? IBV_ODP_SUPPORT : 0, .per_transport_caps = { .rc_odp_caps = model.odp,
			.ud_odp_caps = model.odp & (IBV_ODP_SUPPORT_SEND | IBV_ODP_SUPPORT_RECV | IBV_ODP_SUPPORT_SRQ_RECV) } } };
	int error = ibv_query_device(context, &attr.orig_attr);
	memset(out, 0, size);
	memcpy(out, &attr, size < sizeof attr ? size : sizeof attr);
	return error;
}

struct ibv_device **ibv_get_device_list(int *count)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (count)
		*count = 0;
	if (record_call("get_device_list", 0, ""))
		return NULL;
	pthread_once(&once, find_devices);
	if (count)
		*count = device_count;
	return device_list;
}

struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	int never_ready[2];
	if (injected("open_device") ? (errno = model.failing.error) : pipe(never_ready))
		return record(errno, "open_device context=0 device=%s", device->name), NULL;
	for (int port = 1; port <= model.ports; port++)
		port_of(device, port);
	struct device_context *d = calloc(1, sizeof *d);
	d->async_writer = never_ready[1];
	d->verbs = (struct verbs_context){ .sz = sizeof d->verbs, .query_port = query_port, .query_device_ex = query_device_ex,
		.alloc_null_mr = alloc_null_mr, .alloc_td = alloc_td, .dealloc_td = dealloc_td, .alloc_parent_domain = alloc_parent_domain,
		.open_xrcd = open_xrcd, .close_xrcd = close_xrcd, .create_cq_ex = create_cq_ex, .create_qp_ex = create_qp_ex,
		.create_srq_ex = create_srq_ex, .get_srq_num = get_srq_num,
		.ibv_create_flow = create_flow, .ibv_destroy_flow = destroy_flow, .modify_qp_rate_limit = modify_qp_rate_limit,
		.context = { .device = device, .abi_compat = __VERBS_ABI_IS_EXTENDED, .num_comp_vectors = model.vectors,
			.async_fd = never_ready[0], .ops = { .post_send = post_send, .post_recv = post_recv,
				.post_srq_recv = post_srq_recv, .poll_cq = poll_cq, .req_notify_cq = req_notify_cq } } };
	if (model.record_fd || model.failing.name)
		watch_requests(&d->verbs.context.ops);
	unsigned index = track(CONTEXT, &d->verbs.context);
	record(0, "open_device context=%u device=%s", index, device->name);
	return &d->verbs.context;
}

int ibv_close_device(struct ibv_context *context)
{
	if (release("close_device", CONTEXT, context, 0))
		return -1;
	close(device_of(context)->async_writer);
	close(context->async_fd);
	return free(device_of(context)), 0;
}

void ibv_free_device_list(UNUSED struct ibv_device **list) { record(0, "free_device_list"); }
const char *ibv_get_device_name(struct ibv_device *device) { return device->name; }
__be64 ibv_get_device_guid(struct ibv_device *device) { return model.described ? adapter_of(device)->node_guid : htobe64(port_of(device, 1)->number); }
int ibv_get_async_event(struct ibv_context *context, struct ibv_async_event *event) { return read(context->async_fd, event, 1) == 1 ? 0 : -1; }
int ibv_fork_init(void) { return record_call("fork_init", 0, ""); }
