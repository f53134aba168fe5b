/* A port's attributes and its GID and P_Key tables. Every address is made from the port's number, which is unique in a run. */
#include "nic.h"

static bool is_ethernet(const struct adapter *adapter) { return adapter->link == ROCE || adapter->link == IWARP; }

bool is_port(unsigned port) { return port >= 1 && port <= (unsigned)model.ports; }
bool is_ipv4(const union ibv_gid *gid) { return !gid->global.subnet_prefix && be64toh(gid->global.interface_id) >> 32 == 0xffff; }

/* Until a subnet manager has set a port up, it has no LID. */
uint16_t lid_of(const struct ibv_device *device, unsigned port)
{
	const struct adapter *adapter = adapter_of(device);
	return is_ethernet(adapter) || !adapter->sm_lid || adapter->port[port - 1].state < IBV_PORT_ARMED ? 0 : port_of(device, port)->number;
}

int query_port(struct ibv_context *context, uint8_t port, struct ibv_port_attr *out, size_t size)
{
	int error = record_call("query_port", is_port(port) ? 0 : EINVAL, " context=%u port=%u", index_of(CONTEXT, context), port);
	if (error)
		return error;
	const struct adapter *adapter = adapter_of(context->device);
	const typeof(*adapter->port) *p = &adapter->port[port - 1];
	uint16_t lid = lid_of(context->device, port);
	struct ibv_port_attr attr = { .state = p->state, .max_mtu = IBV_MTU_4096, .active_mtu = p->mtu,
		.gid_tbl_len = model.gid_count, .pkey_tbl_len = model.pkey_count, .max_msg_sz = 1u << 30, .lid = lid, .sm_lid = lid ? adapter->sm_lid : 0,
		.port_cap_flags = adapter->link == ROCE ? IBV_PORT_IP_BASED_GIDS : 0, .active_width = p->width, .active_speed = adapter->speed,
		.phys_state = p->physical_state,
		.link_layer = is_ethernet(adapter) ? IBV_LINK_LAYER_ETHERNET :
			adapter->link == UNSPECIFIED ? IBV_LINK_LAYER_UNSPECIFIED : IBV_LINK_LAYER_INFINIBAND,
		.flags = adapter->link == ROCE || adapter->link == INFINIBAND_GRH ? IBV_QPF_GRH_REQUIRED : 0 };
	memset(out, 0, size);
	memcpy(out, &attr, size < sizeof attr ? size : sizeof attr);
	return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *out)
{
	return query_port(context, port, (void *)out, offsetof(struct ibv_port_attr, flags) + 1);
}

/* The IP addresses come from the ranges set aside for documentation (2001:db8::/32) and benchmarks (198.18.0.0/15). */
int gid_at(const struct ibv_device *device, unsigned port, unsigned index, struct ibv_gid_entry *entry)
{
	*entry = (struct ibv_gid_entry){ .gid_index = index, .port_num = port };
	if (!is_port(port) || index >= (unsigned)model.gid_count)
		return EINVAL;
	if (model.described) {
		entry->gid = adapter_of(device)->gid;
		entry->gid_type = adapter_of(device)->link == ROCE ? IBV_GID_TYPE_ROCE_V2 : IBV_GID_TYPE_IB;
		return 0;
	}
	uint64_t high = 0, low = port_of(device, port)->number;
	switch (model.gids[index].form) {
	case GID_EMPTY: return ENODATA;
	case GID_LINK_LOCAL: high = 0xfe80ull << 48; break;
	case GID_IPV6: high = 0x20010db8ull << 32; break;
	case GID_IPV4: low |= 0xffffc6120000; break;
	case GID_MAC: high = 2ull << 56 | low << 16, low = 0; break;
	}
	entry->gid = (union ibv_gid){ .global = { htobe64(high), htobe64(low) } };
	entry->gid_type = model.gids[index].type;
	return 0;
}

static int query_gid(struct ibv_context *context, unsigned port, unsigned index, struct ibv_gid_entry *entry, bool allow_empty)
{
	int error = gid_at(context->device, port, index, entry);
	return record_call("query_gid", error == ENODATA && allow_empty ? 0 : error, " context=%u port=%u index=%u",
			   index_of(CONTEXT, context), port, index);
}

/* An empty slot reads as zeros here, and is an error in the extended call. */
int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
	struct ibv_gid_entry entry;
	return query_gid(context, port, index, &entry, true) ? -1 : (*gid = entry.gid, 0);
}

int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port, uint32_t index, struct ibv_gid_entry *entry,
		      uint32_t flags, size_t size)
{
	return flags || size < sizeof *entry ? EINVAL : query_gid(context, port, index, entry, false);
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t room, uint32_t flags, size_t size)
{
	struct ibv_gid_entry entry;
	size_t count = 0;
	int error = flags || size < sizeof entry ? EINVAL : 0;
	for (int port = 1; port <= model.ports; port++)
		for (int index = 0; index < model.gid_count && !error; index++)
			if (!gid_at(context->device, port, index, &entry) && !(error = count < room ? 0 : EINVAL))
				memcpy((char *)entries + size * count++, &entry, sizeof entry);
	error = record_call("query_gid_table", error, " context=%u", index_of(CONTEXT, context));
	return error ? -error : (ssize_t)count;
}

int ibv_query_pkey(struct ibv_context *context, uint8_t port, int index, __be16 *pkey)
{
	if (record_call("query_pkey", is_port(port) && index >= 0 && index < model.pkey_count ? 0 : EINVAL,
			" context=%u port=%u index=%d", index_of(CONTEXT, context), port, index))
		return -1;
	return *pkey = htobe16(model.pkeys[index]), 0;
}

int ibv_get_pkey_index(struct ibv_context *context, uint8_t port, __be16 pkey)
{
	int index = 0;
	while (index < model.pkey_count && model.pkeys[index] != be16toh(pkey))
		index++;
	return record_call("get_pkey_index", is_port(port) && index < model.pkey_count ? 0 : EINVAL,
			   " context=%u port=%u pkey=%#x", index_of(CONTEXT, context), port, be16toh(pkey)) ? -1 : index;
}
